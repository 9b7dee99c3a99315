//! The plain spellings that a name could be a disguise of, such as `admin` for `ADM1N`.
//!
//! The look key cannot treat i and l as equal, because that would merge Maria and Marla. So a name that a player
//! chooses is also looked up by its readings. This works in one direction only, since a plain name has no readings. The
//! exception is the order of Thai and Lao marks, which is read in both directions, because no reader can tell which
//! order is the plain one.

use super::keyed::Name;
use super::mark_order::{self, Stack};
use super::mixing;
use super::pattern;
use super::plain;
use super::scheme::{KeyScheme, LookAlikes};
use super::script::{Script, ScriptSet};
use super::unicode::{Kind, Properties, is_capital};

/// If there are more readings than this, only the first part of each is listed, and a pattern describes the rest.
const MOST_LISTED: usize = 32;

/// Katakana, each with a Han character or hiragana that looks like it.
const KANA_TWINS: [(char, char); 16] = [
    ('チ', '千'),
    ('オ', '才'),
    ('ミ', '三'),
    ('カ', '力'),
    ('エ', '工'),
    ('タ', '夕'),
    ('ト', '卜'),
    ('ニ', '二'),
    ('ハ', '八'),
    ('ロ', '口'),
    ('ー', '一'),
    ('ヒ', '匕'),
    ('メ', '乂'),
    ('ム', '厶'),
    ('リ', 'り'),
    ('ヘ', 'へ'),
];

/// The name keys that a name can be read as, apart from its own.
#[derive(Debug, Default)]
pub(crate) struct Readings {
    /// Whole keys or, if there is a pattern, the possible beginnings of the keys that match it.
    pub(crate) keys: Vec<String>,
    pub(crate) pattern: Option<String>,
}

impl Readings {
    pub(super) fn of(name: &Name, scheme: KeyScheme) -> Self {
        if scheme.look_alikes == LookAlikes::Off {
            return Self::default();
        }
        let text = Text::new(name.display());
        let turned = text.with_digits_at_the_other_end();
        if turned.is_none() && text.is_plain(scheme) {
            return Self::default();
        }
        let choices = text.choices(scheme);

        let (mut keys, mut pattern) = (vec![String::new()], None);
        for choice in &choices {
            if keys.len() * choice.len() > MOST_LISTED {
                let parts: String = choices.iter().map(|choice| pattern::any_of(choice)).collect();
                pattern = Some(format!("^{parts}$"));
                break;
            }
            keys = joined(&keys, choice);
        }
        if pattern.is_none() {
            keys.retain(|key| key != name.name_key());
            keys.extend(turned.map(|other| plain::name_key(&other, scheme)));
        }
        Self { keys, pattern }
    }
}

fn joined(starts: &[String], ends: &[String]) -> Vec<String> {
    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}"))).collect()
}

struct Text {
    /// The characters in their usual widths.
    characters: Vec<char>,
    typed: Vec<char>,
    /// The scripts of the letters that belong to only one script.
    scripts: ScriptSet,
}

impl Text {
    fn new(display: &str) -> Self {
        let typed: Vec<char> = display.chars().collect();
        let scripts = typed
            .iter()
            .map(|&c| Properties::of(c).scripts)
            .filter(|scripts| scripts.is_one_script());
        Self {
            characters: typed.iter().map(|&c| plain::usual_width(c)).collect(),
            scripts: scripts.fold(ScriptSet::EMPTY, ScriptSet::or),
            typed,
        }
    }

    /// Whether each character stands only for itself, as in most names.
    fn is_plain(&self, scheme: KeyScheme) -> bool {
        (0..self.typed.len())
            .all(|at| self.stand_ins(at).next().is_none() && self.group_at(at, scheme).1.is_empty())
    }

    /// Splits the name into pieces. Each piece is a list of the keys that it can stand for, starting with its own key.
    fn choices(&self, scheme: KeyScheme) -> Vec<Vec<String>> {
        let (mut pieces, mut at) = (Vec::<Vec<String>>::new(), 0);
        while at < self.typed.len() {
            let (length, as_a_whole) = self.group_at(at, scheme);
            let each = (at..at + length).map(|index| self.spellings_of(index));
            let mut piece = each.fold(vec![String::new()], |starts, ends| joined(&starts, &ends));
            piece.extend(as_a_whole);

            // A mark or a vowel composes with what it follows, so they are folded together.
            let joins = plain::may_compose(self.typed[at]);
            match pieces.last_mut() {
                Some(last)
                    if (joins && last.len() * piece.len() <= MOST_LISTED)
                        || last.len() * piece.len() == 1 =>
                {
                    *last = joined(last, &piece);
                }
                _ => pieces.push(piece),
            }
            at += length;
        }

        for piece in &mut pieces {
            for spelling in std::mem::take(piece) {
                let key = plain::fold(&spelling, scheme);
                piece.extend((!piece.contains(&key)).then_some(key));
            }
        }
        pieces
    }

    /// How many characters from this index are read together, and what they can be read as.
    fn group_at(&self, at: usize, scheme: KeyScheme) -> (usize, Vec<String>) {
        let (length, readings): (_, &[&str]) = match self.characters[at..] {
            ['v' | 'V', 'v' | 'V', 'v' | 'V', ref rest @ ..]
                if !matches!(rest, ['v' | 'V', ..]) =>
            {
                (3, &["wv", "vw", "WV", "VW"])
            }
            ['v' | 'V', 'v' | 'V', ..] => (2, &["w", "W"]),
            ['r' | 'R', 'n' | 'N', ..] if scheme.look_alikes == LookAlikes::On => (2, &["m"]),
            ['j', '\u{307}', ..] => (2, &["j"]),
            [first, ..] if mark_order::is_stacked(first) => {
                let stack = Stack::at_start_of(&self.characters[at..]);
                return (stack.typed, stack.spellings());
            }
            [first, second, ..] if self.scripts.contains(Script::Hangul) => {
                let initial = if matches!(first, '0' | 'o' | 'O') { '\u{110B}' } else { first };
                let vowel = if matches!(second, '1' | 'l' | 'I') { '\u{1175}' } else { second };
                let syllable = Some(initial)
                    .filter(|&initial| initial < '\u{1113}')
                    .and_then(|initial| unicode_normalization::char::compose(initial, vowel));
                let syllable = syllable.filter(|&c| super::unicode::is_hangul_syllable(c));
                return syllable
                    .map_or((1, Vec::new()), |syllable| (2, vec![syllable.to_string()]));
            }
            _ => (1, &[]),
        };
        (length, readings.iter().map(ToString::to_string).collect())
    }

    /// The character as it was typed, and then the letters that it can stand for.
    fn spellings_of(&self, at: usize) -> Vec<String> {
        [self.typed[at]].into_iter().chain(self.stand_ins(at)).map(String::from).collect()
    }

    fn stand_ins(&self, at: usize) -> impl Iterator<Item = char> {
        let character = self.characters[at];
        let is_beside = |script| {
            let neighbours = self.around(at, |c| matches!(c, '0' | '1'));
            neighbours
                .into_iter()
                .flatten()
                .any(|c| is_letter(c) && Properties::of(c).scripts.contains(script))
        };
        let letters = match character {
            '0' if is_beside(Script::Latin) => "oO",
            '0' if is_beside(Script::Cyrillic) => "оО",
            '0' if is_beside(Script::Greek) => "οΟ",
            '1' if is_beside(Script::Latin) => "ilI",
            '1' if is_beside(Script::Cyrillic) => "іІ",
            '1' if is_beside(Script::Greek) => "Ι",
            'l' if self.is_among_capitals(at) => "I",
            'I' if self.is_among_small_letters(at) => "l",
            _ => "",
        };

        let twin = KANA_TWINS.iter().find_map(|&(katakana, other)| match character {
            _ if character == katakana => Some(other),
            _ if character == other => Some(katakana),
            _ => None,
        });
        let twin = twin.filter(|&twin| !Properties::of(twin).scripts.and(self.scripts).is_empty());
        let mut stand_ins: Vec<char> = letters.chars().chain(twin).collect();
        if mixing::is_latin_and_another(self.scripts) {
            let letters = stand_ins.iter().copied().chain([character]).filter(|&c| is_letter(c));
            let twins: Vec<char> = letters.flat_map(|c| mixing::twins(c, self.scripts)).collect();
            stand_ins.extend(twins);
        }
        stand_ins.into_iter()
    }

    /// The characters on both sides of the run that this one is in.
    fn around(&self, at: usize, is_in_run: impl Fn(char) -> bool) -> [Option<char>; 2] {
        let (before, after) = self.characters.split_at(at);
        [before.iter().rev().find(|&&c| !is_in_run(c)), after.iter().find(|&&c| !is_in_run(c))]
            .map(Option::<&char>::copied)
    }

    /// As in `ADMlN` and `lAN`, but not in `Al` or `Bill`.
    fn is_among_capitals(&self, at: usize) -> bool {
        let [before, after] = self.around(at, |c| c == 'l');
        let word =
            self.characters[..at].iter().rev().take_while(|&&c| is_letter(c) || c.is_ascii_digit());
        let ends_a_word_of_capitals =
            word.filter(|&&c| is_capital(c) || c.is_ascii_digit()).count() >= 2;
        !before.is_some_and(is_small)
            && !after.is_some_and(is_small)
            && (after.is_some_and(is_capital) || ends_a_word_of_capitals)
    }

    /// As in `KiII` and `AIice`, but not in `Ian`.
    fn is_among_small_letters(&self, at: usize) -> bool {
        let starts_word = !self.characters[..at].last().copied().is_some_and(is_letter);
        !starts_word && self.around(at, |c| c == 'I').into_iter().flatten().any(is_small)
    }

    /// Right-to-left text can look the same whether its digits were typed at its start or at its end.
    fn with_digits_at_the_other_end(&self) -> Option<String> {
        let first = self
            .typed
            .iter()
            .position(|&c| is_letter(c))
            .filter(|_| !self.scripts.and(ScriptSet::RIGHT_TO_LEFT).is_empty())?;
        let end = self
            .typed
            .iter()
            .rposition(|&c| is_letter(c) || Properties::of(c).kind == Kind::Mark)?
            + 1;

        // The digits of a number keep their order, and any separator stays between the number and the letters.
        let turned = |edge: &[char]| -> String {
            let is_digit = |c: &char| Properties::of(*c).kind == Kind::Digit;
            edge.chunk_by(|a, b| is_digit(a) && is_digit(b)).rev().flatten().collect()
        };
        let (start, letters, rest) =
            (&self.typed[..first], &self.typed[first..end], &self.typed[end..]);
        let other =
            format!("{}{}{}", turned(rest), letters.iter().collect::<String>(), turned(start));
        other.chars().ne(self.typed.iter().copied()).then_some(other)
    }
}

fn is_letter(character: char) -> bool {
    Properties::of(character).kind == Kind::Letter
}

/// A small letter of an alphabet that has capitals.
fn is_small(character: char) -> bool {
    is_letter(character)
        && Properties::of(character).scripts.contains(Script::Latin)
        && !is_capital(character)
}
