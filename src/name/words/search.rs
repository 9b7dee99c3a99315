//! Finding listed words in a name, by following every way to read it through a tree of the words.

use std::cell::OnceCell;

use super::letters::Letters;
use super::rule::Rule;
use super::trail::{Doubts, Trail};
use super::tree::{ROOT, Tree};
use super::unit::Unit;
use super::{List, Screen, WordListError};
use crate::name::error::NameError;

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
        let (matching, refusal) = match list {
            List::Allowed => {
                return self.allowed.insert(&letters.strictly().collect::<String>(), ());
            }
            List::Banned(matching) => (matching, NameError::BannedWord { word }),
            List::Reserved(matching) => (matching, NameError::ReservedWord { word }),
        };
        letters
            .forms(matching.accents)
            .iter()
            .try_for_each(|form| self.refused.insert(form, self.rules.len()))?;
        self.rules.push(Rule::new(matching, refusal, letters));
        Ok(())
    }

    pub(super) fn check(&self, display: &str, screen: Screen) -> Result<(), NameError> {
        // Most names have no listed word in any reading, and need no closer look.
        let name = OnceCell::new();
        let (mut units, mut previous) =
            (display.chars().filter_map(Unit::of).enumerate().peekable(), None);
        // The trails that have reached this unit come first, and the trails that they lead to are appended. Each of the
        // two groups is in order of `start`.
        let mut trails = Vec::with_capacity(16);

        while let Some((at, unit)) = units.next() {
            let pair = units.peek().and_then(|(_, next)| as_one_letter(previous, unit, next));
            trails.push(Trail::starting_at(at));

            let arrived = trails.len();
            for index in 0..arrived {
                let trail = trails[index];
                if trail.end > at {
                    trails.push(trail);
                    continue;
                }
                let its_first = trails.len();
                for reading in &unit.readings {
                    if let Some(node) =
                        self.refused.follow(trail.node, reading.text.iter().copied())
                        && let Some(longer) = trail.reading(unit, reading, node)
                    {
                        trails.push(longer);
                    }
                    if let Some(stretched) = trail.repeating(unit, reading) {
                        trails.push(stretched);
                    }
                }
                if let Some((letter, doubts)) = pair {
                    trails.extend(
                        self.refused
                            .follow(trail.node, [letter])
                            .map(|node| trail.joining(letter, doubts, node)),
                    );
                }

                for trail in trails[its_first..]
                    .iter()
                    .filter(|trail| !self.refused.ends(trail.node).is_empty())
                {
                    self.judge(name.get_or_init(|| Letters::of(display)), *trail, screen)?;
                }
                if trail.node != ROOT
                    && let Some(padded) = trail.passing_over(unit)
                    && !previous.is_some_and(|previous| unit.continues(previous))
                {
                    trails.push(padded);
                }
            }
            keep_distinct_from(&mut trails, arrived);
            previous = Some(unit);
        }
        Ok(())
    }

    /// For a trail that has read a whole word.
    fn judge(&self, name: &Letters, trail: Trail, screen: Screen) -> Result<(), NameError> {
        let mut rules = self.refused.ends(trail.node).iter().map(|&index| &self.rules[index]);
        let met = rules.find(|rule| {
            let counts =
                screen == Screen::New || matches!(rule.refusal, NameError::BannedWord { .. });
            counts && rule.applies(name, trail) && !self.is_allowed(name, trail)
        });
        met.map_or(Ok(()), |rule| Err(rule.refusal.clone()))
    }

    fn is_allowed(&self, name: &Letters, trail: Trail) -> bool {
        (0..=trail.start).any(|start| {
            let nodes = name.strictly().skip(start).scan(ROOT, |node, text| {
                *node = self.allowed.follow(*node, text.chars())?;
                Some(*node)
            });
            nodes.skip(trail.end - start - 1).any(|node| !self.allowed.ends(node).is_empty())
        })
    }
}

/// The letter that two units look like together.
#[inline]
fn as_one_letter(previous: Option<&Unit>, first: &Unit, second: &Unit) -> Option<(char, Doubts)> {
    match (first.spelling.as_bytes(), second.spelling.as_bytes()) {
        (b"r", b"n") if previous.is_some_and(Unit::is_latin_vowel) => Some(('m', Doubts::JOINED)),
        (b"r", b"n") => Some(('m', Doubts::default())),
        (b"v", b"v") => Some(('w', Doubts::default())),
        _ => None,
    }
}

/// Drops the trails before `first`, and any copies among the others.
#[inline]
fn keep_distinct_from(trails: &mut Vec<Trail>, first: usize) {
    let mut kept = 0;
    for index in first..trails.len() {
        let trail = trails[index];
        if !trails[..kept]
            .iter()
            .rev()
            .take_while(|other| other.start == trail.start)
            .any(|other| *other == trail)
        {
            trails[kept] = trail;
            kept += 1;
        }
    }
    trails.truncate(kept);
}
