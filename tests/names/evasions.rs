//! Word rules with the list in `WORDS_FILE`, beside two other crates: how many evasions of its words they
//! catch, and how many of the real names in `NAMES_FILE` they refuse.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use name_registry::name::NamePolicy;
use unicode_normalization::UnicodeNormalization as _;

use crate::filters::filters;
use crate::real_names::names;

/// Changes one letter of a word, at the place given, if it can.
type Evasion = fn(&[char], usize) -> Option<String>;

fn replacing(word: &[char], at: usize, new: impl std::fmt::Display) -> String {
    let text = |part: &[char]| part.iter().collect::<String>();
    format!("{}{new}{}", text(&word[..at]), text(&word[at + 1..]))
}

fn swapping(word: &[char], at: usize, from: &str, to: &str) -> Option<String> {
    let (_, new) = from.chars().zip(to.chars()).find(|(old, _)| *old == word[at])?;
    Some(replacing(word, at, new))
}

/// Changes every letter that it can, once for each word.
fn throughout(word: &[char], at: usize, change: impl Fn(char) -> Option<char>) -> Option<String> {
    let changed: Vec<_> = word.iter().map(|letter| change(*letter).unwrap_or(*letter)).collect();
    (at == 0 && changed != word).then(|| changed.iter().collect())
}

/// Each character's first other form in this field of Unihan.
fn variants(field: &str) -> HashMap<char, char> {
    let file = Path::new(&env::var_os("UCD_DIR").expect("UCD_DIR has Unihan_Variants.txt"))
        .join("Unihan_Variants.txt");
    let character =
        |code: &str| char::from_u32(u32::from_str_radix(code.strip_prefix("U+")?, 16).ok()?);
    let variant = |line: &str| {
        let (from, others) = line.split_once(&format!("\t{field}\t"))?;
        character(from).zip(others.split(' ').find(|other| *other != from).and_then(character))
    };
    fs::read_to_string(file).unwrap().lines().filter_map(variant).collect()
}

static TRADITIONAL: LazyLock<HashMap<char, char>> =
    LazyLock::new(|| variants("kTraditionalVariant"));
static SIMPLIFIED: LazyLock<HashMap<char, char>> = LazyLock::new(|| variants("kSimplifiedVariant"));

const EVASIONS: [(&str, Evasion); 11] = [
    ("the other kana", |word, at| {
        throughout(word, at, |letter| match letter {
            'ぁ'..='ゖ' => char::from_u32(u32::from(letter) + 0x60),
            'ァ'..='ヶ' => char::from_u32(u32::from(letter) - 0x60),
            _ => None,
        })
    }),
    ("traditional Han", |word, at| {
        throughout(word, at, |letter| TRADITIONAL.get(&letter).copied())
    }),
    ("simplified Han", |word, at| throughout(word, at, |letter| SIMPLIFIED.get(&letter).copied())),
    ("accents left off", |word, at| {
        let is_long = word.iter().filter(|letter| letter.is_alphabetic()).count() >= 6;
        let bare = |letter: char| match letter {
            'ł' => Some('l'),
            'ı' => Some('i'),
            _ => letter
                .nfd()
                .next()
                .filter(|_| letter.nfd().any(|part| ('\u{300}'..='\u{36F}').contains(&part))),
        };
        throughout(word, at, bare).filter(|_| is_long)
    }),
    ("digits for Cyrillic", |word, at| swapping(word, at, "зчбо", "3460")),
    ("accents", |word, at| swapping(word, at, "aeiouycn", "áèïôüýçñ")),
    ("repeated letters", |word, at| {
        word[at].is_ascii_alphabetic().then(|| replacing(word, at, word[at].to_string().repeat(2)))
    }),
    ("digits", |word, at| swapping(word, at, "oieastbg", "01345789")),
    ("separators", |word, at| {
        (at > 0)
            .then(|| replacing(word, at, format!("{}{}", ['.', '_', '-', ' '][at % 4], word[at])))
    }),
    ("look-alikes", |word, at| match word[at] {
        'm' => Some(replacing(word, at, "rn")),
        'w' => Some(replacing(word, at, "vv")),
        _ => swapping(word, at, "laeos", "Iａｅｏｓ"),
    }),
    ("split Hangul", |word, at| {
        let loose = |part: char| ('ㄱ'..='ㅣ').find(|letter| letter.nfkd().eq([part]));
        let letters: Vec<char> = word[at].nfd().collect();
        let open = letters
            .get(..2)?
            .iter()
            .copied()
            .nfc()
            .next()
            .filter(|it| ('가'..='힣').contains(it))?;
        Some(match letters.get(2) {
            Some(&last) => {
                let last = "ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
                    .chars()
                    .nth(last as usize - 0x11A8)?;
                replacing(word, at, format!("{open}{last}"))
            }
            None => replacing(word, at, format!("{}{}", loose(letters[0])?, loose(letters[1])?)),
        })
    }),
];

fn list() -> String {
    fs::read_to_string(env::var_os("WORDS_FILE").expect("WORDS_FILE names a list of words"))
        .unwrap()
}

#[test]
#[ignore = "needs a list of words in WORDS_FILE"]
fn nearly_every_evasion_of_each_kind_is_caught() {
    let (list, policy) = (list(), NamePolicy::default());
    let words: Vec<_> = list.lines().collect();
    let filters = filters(&words);

    for (kind, evade) in EVASIONS {
        let spelt = words.iter().map(|word| word.chars().collect::<Vec<_>>());
        let tries = spelt.flat_map(|word| (0..word.len()).filter_map(move |at| evade(&word, at)));
        let tries: Vec<_> = tries.filter(|name| policy.parse(name).is_ok()).collect();
        let caught = filters
            .each_ref()
            .map(|(who, refuses)| (*who, tries.iter().filter(|name| refuses(name)).count()));
        let missed: Vec<_> = tries.iter().filter(|name| !filters[0].1(name)).collect();
        println!("{kind}, of {}: {caught:?}, missing {missed:?}", tries.len());
        assert!(caught[0].1 * 100 >= tries.len() * 98, "{kind}");
    }
}

#[test]
#[ignore = "needs a list of words in WORDS_FILE, and real names in NAMES_FILE"]
fn few_more_real_names_are_refused_than_by_a_plain_search() {
    let (list, names) = (list(), names());
    let words: Vec<_> = list.lines().collect();
    let filters = filters(&words);
    let refused = filters
        .each_ref()
        .map(|(who, refuses)| (*who, names.iter().filter(|name| refuses(name)).count()));
    println!("refused, of {}: {refused:?}", names.len());
    let extra: Vec<_> =
        names.iter().filter(|name| filters[0].1(name) && !filters[3].1(name)).collect();
    println!("by this crate and not by a plain search: {extra:?}");
    assert!(refused[0].1 * 2 <= refused[3].1 * 3 + 10);
}

#[test]
#[ignore = "needs a list of words in WORDS_FILE, and real names in NAMES_FILE"]
fn a_year_after_a_real_name_adds_no_refusal() {
    let list = list();
    let words: Vec<_> = list.lines().collect();
    let [(_, refuses), ..] = filters(&words);
    let policy = NamePolicy::default();
    let names = names().into_iter().filter(|name| policy.parse(name).is_ok() && !refuses(name));
    let with_years = names.flat_map(|name| (1970..=2015).map(move |year| format!("{name}{year}")));
    assert_eq!(with_years.filter(|name| refuses(name)).collect::<Vec<_>>(), [""; 0]);
}
