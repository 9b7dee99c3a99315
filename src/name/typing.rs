//! What the text in a search box can be the beginning of.

use std::collections::HashMap;
use std::iter::once;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization as _;
use unicode_normalization::char::compose;

use super::automaton::{Automaton, Characters, Ways};
use super::hangul::{self, Syllable};
use super::unicode::{
    ACCENTS, Kind, Properties, STROKED_AND_HOOKED, TATWEEL, VOWEL_POINTS, is_vowel_point,
    other_kana,
};
use super::{PLACEHOLDER_MARK, keyboard, plain};

/// Longer text is searched only as it was typed, since every character adds to the automaton.
const MOST_CHARACTERS: usize = 64;

/// Letters that writers use in place of each other. They have different keys, so `lookup` does not treat them as equal.
const SAME_LETTER: [&str; 10] = [
    "её",
    "ЕЁ",
    "şș",
    "ŞȘ",
    "ţț",
    "ŢȚ",
    "\u{627}\u{622}\u{623}\u{625}\u{671}",
    "\u{647}\u{629}\u{6C0}\u{6C1}\u{6C3}\u{6BE}\u{6D5}",
    "\u{64A}\u{6CC}\u{649}",
    "#＃﹟",
];

const SMALL_KANA: [(char, char); 12] = [
    ('あ', 'ぁ'),
    ('い', 'ぃ'),
    ('う', 'ぅ'),
    ('え', 'ぇ'),
    ('お', 'ぉ'),
    ('か', 'ゕ'),
    ('け', 'ゖ'),
    ('つ', 'っ'),
    ('や', 'ゃ'),
    ('ゆ', 'ゅ'),
    ('よ', 'ょ'),
    ('わ', 'ゎ'),
];

/// What a kana becomes when a phone's key for marks is pressed a second time.
const NEXT_MARK: [(char, char); 7] = [
    ('ば', 'ぱ'),
    ('び', 'ぴ'),
    ('ぶ', 'ぷ'),
    ('べ', 'ぺ'),
    ('ぼ', 'ぽ'),
    ('っ', 'づ'),
    ('ぅ', 'ゔ'),
];

/// The strokes of each vowel on a Cheonjiin keypad, in Unicode's order of the vowels.
const STROKES: [&str; 21] = [
    "|.", "|.|", "|..", "|..|", ".|", ".||", "..|", "..||", ".-", ".-|.", ".-|.|", ".-|", "..-",
    "-.", "-..|", "-..||", "-.|", "-..", "-", "-|", "|",
];

const VIETNAMESE_TONES: [char; 5] = ['\u{300}', '\u{301}', '\u{303}', '\u{309}', '\u{323}'];

static SEPARATORS: LazyLock<Vec<char>> =
    LazyLock::new(|| once(' ').chain(plain::SEPARATORS).flat_map(keyboard::on_same_key).collect());

/// For each base letter, the letters that consist of that letter and marks.
static WITH_MARKS: LazyLock<HashMap<char, Vec<char>>> = LazyLock::new(|| {
    let mut letters = HashMap::<_, Vec<_>>::new();
    let composed = ('\u{C0}'..='\u{1FFF}').chain('\u{3041}'..='\u{30FF}');
    let composed = composed.filter(|&c| Properties::of(c).kind == Kind::Letter);
    let decomposed = composed
        .filter_map(|letter| Some((letter.nfd().next().filter(|&base| base != letter)?, letter)));
    for (base, letter) in decomposed.chain(STROKED_AND_HOOKED) {
        letters.entry(base).or_default().push(letter);
    }
    letters
});

/// The beginnings of the keys that a player who has typed this key may mean.
pub(crate) fn beginnings(key: &str) -> Automaton {
    let typed = essential_characters(key);
    let end = typed.len();
    if !(1..=MOST_CHARACTERS).contains(&end) {
        return Automaton::default();
    }

    let mut ways = Ways::through(end);
    for (at, &character) in typed.iter().enumerate() {
        ways.add(at, at + 1, vec![meanings(character)]);
        ways.add(at, at + 1, joined_initials(character).unwrap_or_default());
        if let Some(&next) = typed.get(at + 1) {
            ways.add(at, at + 2, with_tone_moved(character, next).unwrap_or_default());
        }
    }
    // No keyboard leaves more than three characters unfinished.
    for at in end.saturating_sub(3)..end {
        let (done, rest) = typed.split_at(at);
        for ending in ENDINGS {
            ways.add(at, end, ending(done, rest).unwrap_or_default());
        }
    }
    let optional: Characters = each(SEPARATORS.iter().copied())
        .chain([ACCENTS, TATWEEL..=TATWEEL])
        .chain(VOWEL_POINTS)
        .collect();
    Automaton::new(&ways, &optional)
}

/// The characters that a search must match. A separator counts only at either end of the text, where the player has
/// typed nothing else to show what comes there.
fn essential_characters(key: &str) -> Vec<char> {
    let is_separator = |character: char| SEPARATORS.contains(&character);
    let key = key.replace(|c| c == TATWEEL || is_vowel_point(c), "");
    let inner: Vec<char> = key.chars().filter(|&c| !is_separator(c)).collect();
    let leading = key.chars().next().filter(|&c| is_separator(c) && !inner.is_empty());
    let awaits_tag = inner.last() == Some(&PLACEHOLDER_MARK);
    let trailing = key.chars().next_back().filter(|&c| is_separator(c) && !awaits_tag);
    leading.into_iter().chain(inner).chain(trailing).collect()
}

fn each(characters: impl IntoIterator<Item = char>) -> impl Iterator<Item = RangeInclusive<char>> {
    characters.into_iter().map(|character| character..=character)
}

/// The characters of a key that one typed character stands for.
fn meanings(typed: char) -> Characters {
    if SEPARATORS.contains(&typed) {
        return each(SEPARATORS.iter().copied().chain([PLACEHOLDER_MARK])).collect();
    }
    let same_letter = SAME_LETTER.into_iter().filter(|letters| letters.contains(typed));
    let letters = keyboard::on_same_key(typed)
        .chain(keyboard::same_digit(typed))
        .chain(same_letter.flat_map(str::chars))
        .chain(paired_with(typed, &SMALL_KANA))
        .flat_map(|letter| once(letter).chain(other_kana(letter)));
    let syllables = lone_consonant(typed).and_then(hangul::starting_with);
    each(letters.flat_map(with_more_marks)).chain(syllables).collect()
}

/// The letter, and the letters that have all its marks and more marks too.
fn with_more_marks(letter: char) -> impl Iterator<Item = char> {
    let mut parts = letter.nfd();
    let marked = parts.next().and_then(|base| WITH_MARKS.get(&base));
    let marks: Vec<char> = parts.collect();
    let has_marks = move |other: &char| marks.iter().all(|&mark| other.nfd().any(|it| it == mark));
    once(letter).chain(marked.into_iter().flatten().copied().filter(has_marks))
}

fn paired_with(kana: char, pairs: &[(char, char)]) -> Option<char> {
    let other = other_kana(kana)?;
    pairs.iter().find(|(first, _)| [kana, other].contains(first)).map(|&(_, second)| second)
}

fn hangul_keys(letter: char) -> Option<&'static str> {
    hangul::loose_letter(plain::usual_width(letter))
}

fn lone_consonant(letter: char) -> Option<char> {
    hangul_keys(letter)?.parse().ok().filter(|&key| !hangul::is_vowel(key))
}

/// Some keyboards join two initials into one letter, as ㅄ.
fn joined_initials(letter: char) -> Option<Vec<Characters>> {
    let keys = hangul_keys(letter).filter(|keys| keys.chars().count() == 2)?;
    keys.chars().map(|key| Some(vec![hangul::starting_with(key)?])).collect()
}

/// A vowel without its Vietnamese tone, and that tone.
fn split_tone(vowel: char) -> Option<(char, char)> {
    let mut parts = vowel.nfd();
    let (base, tone) = (parts.next()?, parts.next()?);
    (VIETNAMESE_TONES.contains(&tone) && parts.next().is_none()).then_some((base, tone))
}

/// The vowels that can follow this vowel and share its tone. Vietnamese writes that tone on either vowel.
fn tone_partners(vowel: char) -> &'static str {
    match vowel {
        'o' | 'O' => "aeAE",
        'u' | 'U' => "yY",
        _ => "",
    }
}

/// `òa` for `oà`, and the reverse.
fn with_tone_moved(first: char, second: char) -> Option<Vec<Characters>> {
    let moved = match (split_tone(first), split_tone(second)) {
        (Some((first, tone)), None) if tone_partners(first).contains(second) => {
            [first, compose(second, tone)?]
        }
        (None, Some((second, tone))) if tone_partners(first).contains(second) => {
            [compose(first, tone)?, second]
        }
        _ => return None,
    };
    Some(moved.map(meanings).into())
}

/// Takes the finished text and the rest, and says what more key presses could turn the rest into.
type Ending = fn(&[char], &[char]) -> Option<Vec<Characters>>;

const ENDINGS: [Ending; 7] = [
    grown_syllable,
    split_syllable,
    cheonjiin_dots,
    cheonjiin_vowel,
    pending_romaji,
    next_kana_mark,
    tone_on_next_vowel,
];

/// `달` can become `닭`.
fn grown_syllable(_: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let &[last] = rest else { return None };
    Some(vec![vec![Syllable::of(last)?.continuations()?]])
}

/// `받` can become `바다`.
fn split_syllable(_: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let &[last] = rest else { return None };
    let (left, consonant) = Syllable::of(last)?.without_last_key()?;
    Some(vec![vec![left..=left], vec![hangul::starting_with(consonant)?]])
}

/// The syllables of a consonant, in one range for each vowel, with that vowel's strokes.
fn by_vowel(consonant: char) -> Option<impl Iterator<Item = (RangeInclusive<char>, &'static str)>> {
    let syllables = hangul::starting_with(consonant)?;
    let per_vowel = syllables.clone().count() / STROKES.len();
    let lasts = syllables.clone().skip(per_vowel - 1).step_by(per_vowel);
    Some(syllables.step_by(per_vowel).zip(lasts).map(|(first, last)| first..=last).zip(STROKES))
}

fn syllables_after_strokes(consonant: char, typed: &str) -> Option<Characters> {
    let onward = by_vowel(consonant)?.filter(|(_, strokes)| strokes.starts_with(typed));
    Some(onward.map(|(syllables, _)| syllables).collect())
}

/// `ㅊㆍ` can become `처`, and `받ㆍ` can become `바도`.
fn cheonjiin_dots(_: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let (&letter, dots) = rest.split_first().filter(|(_, dots)| !dots.is_empty())?;
    let strokes = dots.iter().map(|dot| match dot {
        '\u{119E}' | '\u{318D}' | '·' => Some("."),
        '\u{11A2}' => Some(".."),
        _ => None,
    });
    let strokes: String = strokes.collect::<Option<_>>()?;
    if let Some(consonant) = lone_consonant(letter) {
        return Some(vec![syllables_after_strokes(consonant, &strokes)?]);
    }
    let (left, consonant) = Syllable::of(letter)?.without_last_key()?;
    Some(vec![vec![left..=left], syllables_after_strokes(consonant, &strokes)?])
}

/// `철스` can become `철수`. This does not apply to a first syllable, because `기` would then list every `가` before any `김`.
fn cheonjiin_vowel(done: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let ([_, ..], &[last]) = (done, rest) else { return None };
    let consonant = Syllable::of(last)?.keys().next()?;
    let (_, strokes) = by_vowel(consonant)?.find(|(syllables, _)| *syllables.start() == last)?;
    Some(vec![syllables_after_strokes(consonant, strokes)?])
}

/// A Japanese input method shows `みk` on the way to `みか`.
fn pending_romaji(done: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    done.last().filter(|&&last| last == 'ー' || other_kana(last).is_some())?;
    let rows: Vec<_> = rest.iter().map(|&letter| kana_typed_with(letter)).collect::<Option<_>>()?;
    // Any consonant can still be doubled.
    Some(vec![rows.first()?.chars().chain(['っ']).flat_map(meanings).collect()])
}

fn kana_typed_with(consonant: char) -> Option<&'static str> {
    Some(match consonant {
        'b' => "ばびぶべぼ",
        'c' => "かしくせこち",
        'd' => "だぢづでど",
        'f' => "ふ",
        'g' => "がぎぐげご",
        'h' => "はひふへほ",
        'j' => "じ",
        'k' => "かきくけこ",
        'l' | 'x' => "ぁぃぅぇぉゃゅょゎゕゖん",
        'm' => "まみむめもん",
        'n' => "なにぬねのん",
        'p' => "ぱぴぷぺぽ",
        'q' => "く",
        'r' => "らりるれろ",
        's' => "さしすせそ",
        't' => "たちつてと",
        'v' => "ゔ",
        'w' => "わゐうゑを",
        'y' => "やゆよい",
        'z' => "ざじずぜぞ",
        _ => return None,
    })
}

/// `ば` can become `ぱ`.
fn next_kana_mark(_: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let &[last] = rest else { return None };
    Some(vec![meanings(paired_with(last, &NEXT_MARK)?)])
}

/// `Hò` can become `Hoà`.
fn tone_on_next_vowel(_: &[char], rest: &[char]) -> Option<Vec<Characters>> {
    let &[last] = rest else { return None };
    let (vowel, tone) = split_tone(last).filter(|&(vowel, _)| !tone_partners(vowel).is_empty())?;
    let partners = tone_partners(vowel).chars().filter_map(|partner| compose(partner, tone));
    Some(vec![vec![vowel..=vowel], partners.flat_map(meanings).collect()])
}
