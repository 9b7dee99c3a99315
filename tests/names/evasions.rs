//! Word rules with the list in `WORDS_FILE`, beside two other crates: how many evasions of its words they
//! catch, and how many of the real names in `NAMES_FILE` they refuse.

use std::{env, fs};

use name_registry::name::{Match, NamePolicy, WordRules};
use rustrict::{Censor, Trie, Type};
use unicode_normalization::UnicodeNormalization as _;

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

const EVASIONS: [(&str, Evasion); 6] = [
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

type Filter<'a> = (&'static str, Box<dyn Fn(&str) -> bool + 'a>);

fn filters<'a>(words: &'a [&'a str]) -> [Filter<'a>; 4] {
    let policy = NamePolicy::default();
    policy.set_words(WordRules::builder().ban(Match::Substring, words).build().unwrap());
    let mut trie = Trie::new();
    for word in words {
        trie.set(word, Type::PROFANE & Type::SEVERE);
    }
    let trie: &'static Trie = Box::leak(Box::new(trie));
    let cured =
        |text: &str| decancer::cure!(text).map(|cured| cured.to_string()).unwrap_or_default();
    let cured_words: Vec<_> =
        words.iter().map(|word| cured(word)).filter(|word| !word.is_empty()).collect();

    [
        (
            "name-registry",
            Box::new(move |name| {
                policy.parse(name).is_err_and(|error| error.code() == "banned_word")
            }),
        ),
        (
            "rustrict",
            Box::new(move |name| {
                Censor::from_str(name).with_trie(trie).analyze().is(Type::PROFANE)
            }),
        ),
        (
            "decancer",
            Box::new(move |name| {
                decancer::cure!(name)
                    .is_ok_and(|name| cured_words.iter().any(|word| name.contains(word)))
            }),
        ),
        (
            "substring",
            Box::new(|name| {
                let name = name.to_lowercase();
                words.iter().any(|word| name.contains(word))
            }),
        ),
    ]
}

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
        println!("{kind}, of {}: {caught:?}", tries.len());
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
    assert!(refused[0].1 * 2 <= refused[3].1 * 3 + 10);
}
