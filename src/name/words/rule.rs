//! A listed word, and whether a reading of it in a name counts.

use super::letters::{LONG_WORD, Letters};
use super::trail::{Doubts, Trail};
use super::unit::{Role, Unit, is_hangul_key};
use super::{Accents, Match, Matching};
use crate::name::error::NameError;

/// A word with fewer letters is too short to be distinguished from a part of an innocent word.
const DISTINCT_WORD: usize = 4;

pub(super) struct Rule {
    matching: Matching,
    pub(super) refusal: NameError,
    length: usize,
    /// A short word of loose Hangul letters matches only loose letters, so `ㅂㅓ` does not ban the syllable `버`.
    is_loose_only: bool,
}

impl Rule {
    pub(super) fn new(mut matching: Matching, refusal: NameError, word: &Letters) -> Self {
        let length = word.length();
        // Without its separator, a short word such as `s.m` would be found in many names.
        if matching.place == Match::Substring
            && length < DISTINCT_WORD
            && word.required().count() < word.units.len()
        {
            matching.place = Match::Token;
        }
        let is_loose_only = length < DISTINCT_WORD && word.required().all(Unit::is_loose);
        Self { matching, refusal, length, is_loose_only }
    }

    pub(super) fn applies(&self, name: &Letters, trail: Trail) -> bool {
        let accents =
            name.units[trail.end..].iter().take_while(|unit| unit.role == Role::Accent).count();
        let (start, end) = (trail.start, trail.end + accents);
        let doubts = if accents > 0 { trail.doubts().and(Doubts::BARE) } else { trail.doubts() };

        let (starts_word, ends_word) = (name.is_word_edge(start), name.is_word_edge(end));
        let is_token = starts_word && ends_word;
        let is_whole =
            is_token && !name.has_letter(0..start) && !name.has_letter(end..name.units.len());
        let is_long = self.length >= LONG_WORD;

        let is_in_place = match self.matching.place {
            Match::WholeName => is_whole,
            Match::Token => is_token,
            // Nobody reads a short word from one word and a part of the next.
            Match::Substring if name.crosses_words(start..end) => {
                is_token
                    || (starts_word && name.is_wide(start))
                    || (is_long && (starts_word || ends_word))
            }
            Match::Substring => true,
        };
        let has_syllable = || {
            name.units[start..end]
                .iter()
                .any(|unit| unit.spelling.starts_with(is_hangul_key) && !unit.is_loose())
        };
        // A match can start or end in the middle of a syllable, as `anus` does in `Danuše`, and `tit` in `Letiția`.
        let is_vowel = |at: usize| name.units.get(at).is_some_and(|unit| unit.is_latin_vowel());
        let runs_into_syllables = !starts_word
            && (is_vowel(start) || (self.length < DISTINCT_WORD && !ends_word && is_vowel(end)));
        let outweighs = |doubt, is_enough: bool| !doubts.has(doubt) || is_enough;
        let cuts_a_letter = name.is_inside_letter(start)
            || name.is_inside_letter(end)
            || (self.is_loose_only && has_syllable());

        is_in_place
            && !cuts_a_letter
            && spares_numbers(name, trail, is_token)
            && outweighs(Doubts::BARE, self.matching.accents == Accents::Ignored && (is_long || !runs_into_syllables))
            && outweighs(Doubts::DOUBLE, is_long || (is_token && self.length >= DISTINCT_WORD))
            && outweighs(Doubts::JOINED, is_long || is_token)
            // If a doubled letter were allowed too, `Poom` would match `porn`.
            && outweighs(Doubts::SPLIT, !doubts.has(Doubts::DOUBLE) && (is_whole || (is_token && self.matching.place == Match::Token)))
    }
}

/// Whether the reading avoids treating an ordinary number as part of a word, even if its digits look like letters.
fn spares_numbers(name: &Letters, trail: Trail, is_token: bool) -> bool {
    let (span, doubts) = (trail.start..trail.end, trail.doubts());
    let is_literal = !doubts.has(Doubts::DISGUISED);
    let [first, last] = [span.start, span.end - 1].map(|at| name.number_at(at));

    // 420 is in neither `19940420` nor `1994-04-20`.
    let has_separator = name.units[span.clone()].iter().any(|unit| unit.is_separator());
    let cuts_a_number = [&first, &last].into_iter().flatten().any(|number| {
        let is_whole = span.start <= number.start && number.end <= span.end;
        if name.is_date(number.clone()) {
            !(is_literal && is_whole)
        } else {
            is_literal && has_separator && !is_whole
        }
    });
    // `a55` is a disguised word, but the digits at the end of `Josh17` and `Ana201` are just numbers.
    let ends_in_a_number = last.is_some_and(|number| name.closes_word(&number))
        && (!is_token || doubts.has(Doubts::BROKEN_NUMBER));
    !cuts_a_number && (is_literal || (name.has_letter(span) && !ends_in_a_number))
}
