//! Finding listed words in a name, by following every way to read it through a tree of the words.

use std::ops::Range;

use super::letters::{Guise, Letters, Role, Unit};
use super::{List, Match, Screen, WordListError};
use crate::name::error::NameError;

/// Doubled in ordinary spelling, so that `Annalisa` is no stretched `anal`, nor `Good` a `god`.
const OFTEN_DOUBLED: &str = "abcdefgiklmnoprstz";

/// A word of at least this many letters is seldom found by chance.
const LONG_WORD: usize = 6;

struct Rule {
    place: Match,
    refusal: NameError,
    length: usize,
}

/// Texts that share their beginnings.
struct Tree<T> {
    nodes: Vec<Node<T>>,
}

struct Node<T> {
    /// In order of character.
    children: Vec<(char, u32)>,
    /// What ends here.
    ends: Vec<T>,
}

const ROOT: u32 = 0;

impl<T> Tree<T> {
    fn new() -> Self {
        Self { nodes: vec![Node { children: Vec::new(), ends: Vec::new() }] }
    }

    fn insert(&mut self, text: &str, value: T) -> Result<(), WordListError> {
        let mut at = ROOT;
        for character in text.chars() {
            let next = u32::try_from(self.nodes.len()).map_err(|_| WordListError::TooLarge)?;
            let children = &mut self.nodes[at as usize].children;
            at = match children.binary_search_by_key(&character, |&(key, _)| key) {
                Ok(index) => children[index].1,
                Err(index) => {
                    children.insert(index, (character, next));
                    self.nodes.push(Node { children: Vec::new(), ends: Vec::new() });
                    next
                }
            };
        }
        self.nodes[at as usize].ends.push(value);
        Ok(())
    }

    fn follow(&self, from: u32, text: &str) -> Option<u32> {
        text.chars().try_fold(from, |at, character| {
            let children = &self.nodes[at as usize].children;
            children
                .binary_search_by_key(&character, |&(key, _)| key)
                .ok()
                .map(|index| children[index].1)
        })
    }

    fn ends(&self, at: u32) -> &[T] {
        &self.nodes[at as usize].ends
    }
}

/// How much a reading has to assume. The more it is, the more of the name a match must be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    None,
    /// A letter is doubled, as it is in many names.
    Double,
    /// One letter is read as two, as m is as rn.
    Split,
    /// Both, as in `Poom` for `porn`.
    TooMuch,
}

impl Doubt {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Double, Self::Split) | (Self::Split, Self::Double) => Self::TooMuch,
            _ => self.max(other),
        }
    }
}

/// One way of reading the units from `start` on as the beginning of a word.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Trail {
    start: usize,
    node: u32,
    /// The last character that was read, and how often it has been repeated since, up to twice.
    last: char,
    repeats: u8,
    doubt: Doubt,
    /// Every unit so far is read as it is spelt.
    is_literal: bool,
}

impl Trail {
    fn doubt(self) -> Doubt {
        let is_ordinary_double = self.repeats == 1 && OFTEN_DOUBLED.contains(self.last);
        self.doubt.and(if is_ordinary_double { Doubt::Double } else { Doubt::None })
    }
}

pub(super) struct Search {
    pub(super) digest: String,
    rules: Vec<Rule>,
    refused: Tree<usize>,
    allowed: Tree<()>,
}

impl Search {
    pub(super) fn new(digest: String) -> Self {
        Self { digest, rules: Vec::new(), refused: Tree::new(), allowed: Tree::new() }
    }

    pub(super) fn refuses_any(&self) -> bool {
        !self.rules.is_empty()
    }

    pub(super) fn add(
        &mut self,
        list: List,
        word: String,
        letters: &Letters,
    ) -> Result<(), WordListError> {
        let (place, refusal) = match list {
            List::Allowed => {
                return self.allowed.insert(&letters.strictly().collect::<String>(), ());
            }
            List::Banned(place) => (place, NameError::BannedWord { word }),
            List::Reserved(place) => (place, NameError::ReservedWord { word }),
        };
        let length = letters.required().map(|unit| unit.spelling.chars().count()).sum();
        // What is left of `s.m` would be in many a name.
        let has_shrunk = length < 4 && letters.required().count() < letters.units.len();
        let place = if place == Match::Substring && has_shrunk { Match::Token } else { place };

        letters.forms().iter().try_for_each(|form| self.refused.insert(form, self.rules.len()))?;
        self.rules.push(Rule { place, refusal, length });
        Ok(())
    }

    pub(super) fn check(&self, display: &str, screen: Screen) -> Result<(), NameError> {
        let name = Letters::of(display);
        // The trails that have come to each of the next three units.
        let mut ahead: [Vec<Trail>; 3] = Default::default();
        for (at, unit) in name.units.iter().enumerate() {
            ahead.rotate_left(1);
            let [trails, next, after_next] = &mut ahead;
            after_next.clear();
            trails.push(Trail {
                start: at,
                node: ROOT,
                last: '\0',
                repeats: 0,
                doubt: Doubt::None,
                is_literal: true,
            });
            trails.sort_unstable();
            trails.dedup();

            let mut found = None;
            let mut reach = |trail: Trail, end: usize| {
                found = found.or_else(|| self.rule_met(&name, trail, end, screen));
                if end == at + 1 { next.push(trail) } else { after_next.push(trail) }
            };
            unit.for_each_reading(|text, guise| {
                for trail in trails.iter() {
                    self.advance(*trail, unit, text, guise).for_each(|trail| reach(trail, at + 1));
                }
            });
            if let Some(letter) = as_one_letter(&name.units[at..]) {
                for trail in trails.iter() {
                    self.advance(*trail, unit, letter, Guise::Look)
                        .for_each(|trail| reach(trail, at + 2));
                }
            }
            if let Some(rule) = found {
                return Err(rule.refusal.clone());
            }
            next.extend(
                trails.iter().filter(|trail| trail.node != ROOT && unit.is_filler(trail.last)),
            );
        }
        Ok(())
    }

    /// The trail with the text as the word's next letter, and as a repeat of its last.
    fn advance(
        &self,
        trail: Trail,
        unit: &Unit,
        text: &str,
        guise: Guise,
    ) -> impl Iterator<Item = Trail> {
        let last = text.chars().next_back().unwrap_or_default();
        let is_split = guise == Guise::Look && text.len() > 1 && text.is_ascii();
        let added = if is_split { Doubt::Split } else { Doubt::None };
        let is_literal = trail.is_literal && guise == Guise::Spelling;

        let next = self.refused.follow(trail.node, text);
        let next = next.map(|node| Trail {
            node,
            last,
            repeats: 0,
            doubt: trail.doubt().and(added),
            is_literal,
            ..trail
        });
        let is_repeat = last == trail.last
            && text.len() == last.len_utf8()
            && unit.is_letter()
            && guise != Guise::Look;
        let repeated = Trail { repeats: (trail.repeats + 1).min(2), ..trail };
        next.into_iter().chain(is_repeat.then_some(repeated))
    }

    fn rule_met(&self, name: &Letters, trail: Trail, end: usize, screen: Screen) -> Option<&Rule> {
        let mut rules = self.refused.ends(trail.node).iter().map(|&index| &self.rules[index]);
        rules.find(|rule| {
            let counts =
                screen == Screen::New || matches!(rule.refusal, NameError::BannedWord { .. });
            counts && rule.applies(name, trail, end) && !self.is_allowed(name, trail.start..end)
        })
    }

    fn is_allowed(&self, name: &Letters, span: Range<usize>) -> bool {
        (0..=span.start).any(|start| {
            let nodes = name.strictly().skip(start).scan(ROOT, |node, text| {
                *node = self.allowed.follow(*node, text)?;
                Some(*node)
            });
            nodes.skip(span.end - start - 1).any(|node| !self.allowed.ends(node).is_empty())
        })
    }
}

/// The letter that the first two units look like together.
fn as_one_letter(units: &[Unit]) -> Option<&'static str> {
    match [units.first()?, units.get(1)?].map(|unit| unit.spelling.as_str()) {
        ["r", "n"] => Some("m"),
        ["v", "v"] => Some("w"),
        _ => None,
    }
}

impl Rule {
    fn applies(&self, name: &Letters, trail: Trail, end: usize) -> bool {
        let (starts_word, ends_word) = (name.is_word_edge(trail.start), name.is_word_edge(end));
        let is_token = starts_word && ends_word;
        let is_whole =
            is_token && !name.has_letter(0..trail.start) && !name.has_letter(end..name.units.len());

        // A number alone is a number, and so is one after a name, whatever its digits look like.
        let ends_in_number =
            name.units[end - 1].role == Role::Digit && name.is_in_closing_number(end - 1);
        if !trail.is_literal
            && (!name.has_letter(trail.start..end) || (ends_in_number && !is_token))
        {
            return false;
        }

        // Nobody reads a word from the tail of one word and the head of the next.
        let straddles = name.has_space(trail.start..end) && !starts_word && !ends_word;
        let is_in_place = match self.place {
            Match::WholeName => is_whole,
            Match::Token => is_token,
            Match::Substring => !straddles,
        };
        is_in_place
            && match trail.doubt() {
                Doubt::None => true,
                Doubt::TooMuch => false,
                Doubt::Double => self.length >= LONG_WORD || (is_token && self.length > 3),
                Doubt::Split => is_whole || (is_token && self.place == Match::Token),
            }
    }
}
