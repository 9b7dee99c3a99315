//! Finding listed words in a name.

use std::ops::Range;

use aho_corasick::{AhoCorasick, BuildError};

use super::reading::{Form, Reading, Skip, Span};
use super::{Match, Screen};
use crate::name::error::NameError;

pub(super) struct Rule {
    place: Match,
    refusal: NameError,
    spelling: String,
    units: usize,
    /// How the word looks in small letters, and as listed where that is another shape.
    looks: Vec<String>,
}

impl Rule {
    pub(super) fn new(word: &Reading, place: Match, refusal: NameError) -> Self {
        let spelling = word.view(Form::Spelling, Skip::Separators);
        let look = |reading: &Reading| reading.view(Form::Look, Skip::Separators).text;
        let mut looks = vec![look(&Reading::of(&spelling.text)), look(word)];
        looks.dedup_by_key(|look| merge_strokes(look));
        Self { place, refusal, looks, units: spelling.len_in_units(), spelling: spelling.text }
    }

    fn applies(&self, name: &Reading, span: &Span) -> bool {
        let starts_word = name.is_word_edge(span.units.start);
        let ends_word = name.is_word_edge(span.units.end);
        let is_whole = starts_word && ends_word && !name.has_letter_outside(span.units.clone());
        match self.place {
            Match::WholeName => is_whole,
            Match::Token => starts_word && ends_word,
            Match::Substring => {
                // Inside a longer name nobody reads an m as rn, nor a word from the tail of one
                // word and the head of the next.
                let letter_for_letter = span.kept >= self.units;
                let straddles = name.has_space(span.units.clone()) && !starts_word && !ends_word;
                is_whole || letter_for_letter && !straddles
            }
        }
    }
}

pub(super) struct Search {
    pub(super) digest: String,
    rules: Vec<Rule>,
    /// One pattern for each rule.
    spellings: AhoCorasick,
    /// Every rule's looks with i, l and L merged, and for each the index of its rule and look.
    looks: AhoCorasick,
    look_rules: Vec<(usize, usize)>,
    allowed: AhoCorasick,
}

impl Search {
    pub(super) fn new(
        rules: Vec<Rule>,
        allowed: &[Reading],
        digest: String,
    ) -> Result<Self, BuildError> {
        let mut look_rules = Vec::new();
        for (index, Rule { looks, .. }) in rules.iter().enumerate() {
            look_rules.extend((0..looks.len()).map(|look| (index, look)));
        }
        let looks = look_rules.iter().map(|&(rule, look)| merge_strokes(&rules[rule].looks[look]));
        let allowed = allowed.iter().map(|word| word.view(Form::Spelling, Skip::Nothing).text);
        Ok(Self {
            spellings: AhoCorasick::new(rules.iter().map(|rule| &rule.spelling))?,
            looks: AhoCorasick::new(looks)?,
            allowed: AhoCorasick::new(allowed)?,
            digest,
            look_rules,
            rules,
        })
    }

    pub(super) fn check(&self, name: &Reading, screen: Screen) -> Result<(), NameError> {
        const VIEWS: [(Form, Skip); 5] = [
            (Form::Spelling, Skip::Separators),
            (Form::Look, Skip::Separators),
            (Form::Spelling, Skip::SeparatorsAndDigits),
            (Form::Look, Skip::SeparatorsAndDigits),
            (Form::DigitsAsLetters, Skip::Separators),
        ];
        let views = if name.has_digit() { &VIEWS } else { &VIEWS[..2] };
        let mut allowed = None;
        for &(form, skip) in views {
            let view = name.view(form, skip);
            for (rule, bytes) in self.candidates(form, &view.text) {
                let Some(span) = view.span(bytes) else {
                    continue;
                };
                // A number alone is a number, whatever its digits look like.
                let is_word = form == Form::Spelling || name.has_letter(span.units.clone());
                let counts =
                    screen == Screen::New || matches!(rule.refusal, NameError::BannedWord { .. });
                if counts && is_word && rule.applies(name, &span) {
                    let allowed = allowed.get_or_insert_with(|| self.allowed_spans(name));
                    let Range { start, end } = span.units;
                    if !allowed.iter().any(|cover| cover.start <= start && end <= cover.end) {
                        return Err(rule.refusal.clone());
                    }
                }
            }
        }
        Ok(())
    }

    fn candidates(&self, form: Form, text: &str) -> Vec<(&Rule, Range<usize>)> {
        if form == Form::Spelling {
            let found = self.spellings.find_overlapping_iter(text);
            return found.map(|it| (&self.rules[it.pattern()], it.range())).collect();
        }
        self.looks
            .find_overlapping_iter(&merge_strokes(text))
            .filter_map(|found| {
                let (rule, look) = self.look_rules[found.pattern()];
                let rule = &self.rules[rule];
                strokes_agree(&rule.looks[look], &text[found.range()])
                    .then_some((rule, found.range()))
            })
            .collect()
    }

    fn allowed_spans(&self, name: &Reading) -> Vec<Range<usize>> {
        let view = name.view(Form::Spelling, Skip::Nothing);
        let found = self.allowed.find_overlapping_iter(&view.text);
        found.filter_map(|it| view.span(it.range())).map(|span| span.units).collect()
    }
}

/// A look key keeps i, l and L apart, but a word may come in any mix of cases. So the search merges
/// the three, and [`strokes_agree`] sorts out what it finds.
fn merge_strokes(look: &str) -> Vec<u8> {
    look.bytes().map(|byte| if matches!(byte, b'i' | b'L') { b'l' } else { byte }).collect()
}

/// A bare stroke (I, l or 1) can be either letter. A dotted i is never an l, nor a capital L an i.
fn strokes_agree(word: &str, found: &str) -> bool {
    word.bytes().zip(found.bytes()).all(|pair| !matches!(pair, (b'l' | b'L', b'i') | (b'i', b'L')))
}
