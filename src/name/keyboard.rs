//! What typed text can stand for: the same name from another keyboard, and a name that is still being
//! typed.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization as _;

use super::hangul::{self, Syllable};
use super::unicode::{ACCENTS, Kind, Properties, STROKED_AND_HOOKED};
use super::{MAX_KEY_BYTES, pattern};

/// Characters that keyboards give for one and the same key: apostrophes, middle dots, and the Arabic
/// and Persian yeh and kaf.
const SAME_KEY: [&[char]; 4] = [
    &['\'', '’', '‘', 'ʻ', 'ʼ', '׳', 'ꞌ'],
    &['·', '・'],
    &['\u{64A}', '\u{6CC}'],
    &['\u{643}', '\u{6A9}'],
];

const MOST_SPELLINGS: usize = 64;

/// Past this many ranges, looking each up costs more than reading the names between them.
const MOST_RANGES: usize = 1200;

fn same_key(character: char) -> Option<&'static [char]> {
    SAME_KEY.into_iter().find(|class| class.contains(&character))
}

/// The keys of this name as other keyboards type it. Where there are too many mixtures, it was typed on
/// one keyboard throughout.
pub(crate) fn other_spellings(key: &str) -> Vec<String> {
    let places = key.chars().filter_map(same_key).map(<[char]>::len);
    let mut spellings = vec![key.to_owned()];
    if places.fold(1, usize::saturating_mul) <= MOST_SPELLINGS {
        for (at, class) in key.chars().enumerate().filter_map(|(at, c)| Some((at, same_key(c)?))) {
            let with = |spelling: &String, other| {
                spelling
                    .chars()
                    .enumerate()
                    .map(|(index, c)| if index == at { other } else { c })
                    .collect()
            };
            spellings = spellings
                .iter()
                .flat_map(|it| class.iter().map(move |&other| with(it, other)))
                .collect();
        }
    } else {
        for class in SAME_KEY.into_iter().filter(|class| key.contains(*class)) {
            let with = |spelling: &String, other: char| {
                spelling.replace(class, other.encode_utf8(&mut [0; 4]))
            };
            spellings = spellings
                .iter()
                .flat_map(|it| class.iter().map(move |&other| with(it, other)))
                .collect();
        }
    }
    spellings.retain(|spelling| spelling != key);
    spellings
}

/// The letters that are made of each letter and marks.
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

/// The characters of a stored key that one typed character stands for.
#[derive(Clone)]
struct Step {
    /// The one among them that was typed, if this is a step of the text as it was typed.
    typed: Option<char>,
    others: Vec<RangeInclusive<char>>,
    /// Accents that no composed letter has can follow it.
    takes_accents: bool,
}

impl Step {
    fn of(typed: char) -> Self {
        let parts: Vec<char> = typed.nfd().collect();
        let marked = parts.first().and_then(|base| WITH_MARKS.get(base)).into_iter().flatten();
        let marked = marked
            .filter(|letter| parts[1..].iter().all(|mark| letter.nfd().any(|it| it == *mark)));
        let others =
            marked.chain(same_key(typed).unwrap_or_default()).filter(|&&other| other != typed);

        let consonant = hangul::loose_letter(typed).filter(|keys| keys.chars().count() == 1);
        let syllables = consonant.and_then(|keys| hangul::starting_with(keys.chars().next()?));
        Self {
            typed: Some(typed),
            others: others.map(|&other| other..=other).chain(syllables).collect(),
            takes_accents: parts
                .first()
                .is_some_and(|&base| base < '\u{530}' && Properties::of(base).kind == Kind::Letter),
        }
    }

    fn only(range: RangeInclusive<char>) -> Self {
        Self { typed: None, others: vec![range], takes_accents: false }
    }

    fn all(&self) -> Vec<RangeInclusive<char>> {
        self.typed.iter().map(|&typed| typed..=typed).chain(self.others.iter().cloned()).collect()
    }

    fn pattern(&self) -> String {
        let accents =
            if self.takes_accents { pattern::one_of(&[ACCENTS]) + "*" } else { String::new() };
        pattern::one_of(&self.all()) + &accents
    }
}

/// Each way in which the typed key can go on to be the start of a name.
fn ways(key: &str) -> Vec<Vec<Step>> {
    let as_typed: Vec<Step> = key.chars().map(Step::of).collect();
    let mut ways = vec![as_typed.clone()];

    // Some keyboards join two initials into one letter, as ㅄ.
    let initials = |step: &Step| {
        let keys = hangul::loose_letter(step.typed?).filter(|keys| keys.chars().count() == 2)?;
        keys.chars()
            .map(|key| hangul::starting_with(key).map(Step::only))
            .collect::<Option<Vec<_>>>()
    };
    if as_typed.iter().any(|step| initials(step).is_some()) {
        ways.push(
            as_typed
                .iter()
                .flat_map(|step| initials(step).unwrap_or_else(|| vec![step.clone()]))
                .collect(),
        );
    }

    // The last syllable is not finished: it can grow, or give its last consonant to the next.
    if let Some(last) = key.chars().next_back().and_then(Syllable::of) {
        let grown = last.continuations().map(|range| vec![Step::only(range)]);
        let split = last.without_last_key().and_then(|(rest, consonant)| {
            Some(vec![Step::only(rest..=rest), Step::only(hangul::starting_with(consonant)?)])
        });
        let start = &as_typed[..as_typed.len() - 1];
        ways.extend(grown.into_iter().chain(split).map(|end| [start, &end].concat()));
    }
    ways
}

/// The keys that start with the text and then any of these characters.
fn keys_from(start: &str, next: &RangeInclusive<char>) -> Range<String> {
    let past = (*next.end()..=char::MAX)
        .nth(1)
        .map_or_else(|| char::MAX.to_string().repeat(MAX_KEY_BYTES / 4 + 1), String::from);
    format!("{start}{}", next.start())..format!("{start}{past}")
}

pub(crate) fn keys_starting_with(start: &str) -> Range<String> {
    match start.char_indices().next_back() {
        Some((at, last)) => keys_from(&start[..at], &(last..=last)),
        None => keys_from("", &('\u{1}'..=char::MAX)),
    }
}

/// The keys that a search finds beside those that start exactly as typed.
pub(crate) struct Completions {
    /// In order. Each key is in one of them, at the first character in which it differs.
    pub(crate) ranges: Vec<Range<String>>,
    pub(crate) pattern: String,
}

impl Completions {
    pub(crate) fn of(key: &str) -> Self {
        let (ways, mut ranges) = (ways(key), Vec::new());
        for way in &ways {
            let mut start = String::new();
            for (at, step) in way.iter().enumerate() {
                let next = way.get(at + 1);
                for others in &step.others {
                    // A twentieth of all Korean names have each initial, so the next step narrows them.
                    let narrowing = next.filter(|next| {
                        !step.takes_accents
                            && ranges.len() + others.clone().count() * next.all().len()
                                <= MOST_RANGES
                    });
                    let Some(seconds) = narrowing.map(Step::all) else {
                        ranges.push(keys_from(&start, others));
                        continue;
                    };
                    for first in others.clone() {
                        let start = format!("{start}{first}");
                        ranges.extend(seconds.iter().map(|second| keys_from(&start, second)));
                    }
                }
                let Some(typed) = step.typed else { break };
                start.push(typed);
                ranges.extend(
                    (step.takes_accents && next.is_some()).then(|| keys_from(&start, &ACCENTS)),
                );
            }
        }

        ranges.sort_by(|a, b| a.start.cmp(&b.start));
        ranges.dedup_by(|later, earlier| {
            let overlaps = later.start <= earlier.end;
            if overlaps && later.end > earlier.end {
                earlier.end = std::mem::take(&mut later.end);
            }
            overlaps
        });
        let ways: Vec<String> =
            ways.iter().map(|way| way.iter().map(Step::pattern).collect()).collect();
        Self {
            ranges: without(ranges, &keys_starting_with(key)),
            pattern: format!("^(?:{})", ways.join("|")),
        }
    }
}

/// What is left of the ranges outside the hole.
pub(crate) fn without(ranges: Vec<Range<String>>, hole: &Range<String>) -> Vec<Range<String>> {
    let mut left = Vec::with_capacity(ranges.len() + 1);
    for range in ranges {
        if range.end <= hole.start || hole.end <= range.start {
            left.push(range);
        } else {
            left.extend(
                [range.start..hole.start.clone(), hole.end.clone()..range.end]
                    .into_iter()
                    .filter(|part| !part.is_empty()),
            );
        }
    }
    left
}
