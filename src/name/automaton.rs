//! The beginnings of keys that a search accepts, as a table that guides the database's walk through an index.

use std::ops::RangeInclusive;

pub(super) type Characters = Vec<RangeInclusive<char>>;

/// A place in the table is a state times this, plus a code point. `search.sql` has the same number.
const PLACES_PER_STATE: i64 = 1 << 21;

/// The target of an edge after which a key may go on in any way.
const ACCEPTED: i64 = -1;

/// The ways to read typed text, as a graph. Node `n` is the place before character `n` of the text.
pub(super) struct Ways {
    /// For each node, the characters of a key that lead on from it, and the node that they lead to.
    steps: Vec<Vec<(Characters, usize)>>,
    end: usize,
}

impl Ways {
    pub(super) fn through(length: usize) -> Self {
        Self { steps: vec![Vec::new(); length + 1], end: length }
    }

    /// Adds a way to read the typed characters `from..to`: as one character from each of the sets, in order.
    pub(super) fn add(&mut self, mut from: usize, to: usize, mut sets: Vec<Characters>) {
        let Some(last) = sets.pop() else { return };
        for set in sets {
            let between = self.steps.len();
            self.steps.push(Vec::new());
            self.steps[from].push((set, between));
            from = between;
        }
        self.steps[from].push((last, to));
    }
}

/// A deterministic automaton, as its edges in the order of their places. It starts at place 0.
#[derive(Default)]
pub(crate) struct Automaton {
    pub(crate) firsts: Vec<i64>,
    pub(crate) lasts: Vec<i64>,
    /// The first place of the state that each edge leads to.
    pub(crate) targets: Vec<i64>,
}

impl Automaton {
    /// A key may have `optional` characters anywhere along the ways.
    pub(super) fn new(ways: &Ways, optional: &[RangeInclusive<char>]) -> Self {
        let (mut automaton, mut states, mut done) = (Self::default(), vec![vec![0]], 0);
        while let Some(nodes) = states.get(done).cloned() {
            let steps = nodes.iter().flat_map(|&node| &ways.steps[node]);
            let steps = steps.flat_map(|(set, to)| set.iter().map(|range| (range, Some(*to))));
            let here = first_place(done);
            for_each_run(steps.chain(optional.iter().map(|range| (range, None))), |run, next| {
                let target = if next.is_empty() {
                    here
                } else if next.contains(&ways.end) {
                    ACCEPTED
                } else {
                    first_place(states.iter().rposition(|state| state == next).unwrap_or_else(
                        || {
                            states.push(next.to_vec());
                            states.len() - 1
                        },
                    ))
                };
                automaton.push(here + run.start(), here + run.end(), target);
            });
            done += 1;
        }
        automaton
    }

    fn push(&mut self, first: i64, last: i64, target: i64) {
        match self.lasts.last_mut() {
            Some(end) if *end + 1 == first && self.targets.last() == Some(&target) => *end = last,
            _ => {
                self.firsts.push(first);
                self.lasts.push(last);
                self.targets.push(target);
            }
        }
    }
}

fn first_place(state: usize) -> i64 {
    i64::try_from(state).unwrap_or_default() * PLACES_PER_STATE
}

/// Cuts overlapping ranges into runs of code points, each with the nodes that it leads to, if any.
fn for_each_run<'a>(
    ranges: impl Iterator<Item = (&'a RangeInclusive<char>, Option<usize>)>,
    mut visit: impl FnMut(RangeInclusive<i64>, &[usize]),
) {
    let code = |character: &char| i64::from(u32::from(*character));
    let mut borders = Vec::new();
    for (range, node) in ranges {
        borders.extend([(code(range.start()), true, node), (code(range.end()) + 1, false, node)]);
    }
    borders.sort_unstable_by_key(|&(at, ..)| at);

    let (mut open, mut nodes, mut start) = (Vec::new(), Vec::new(), 0);
    for (at, opens, node) in borders {
        if start < at && !open.is_empty() {
            nodes.clear();
            nodes.extend(open.iter().flatten());
            nodes.sort_unstable();
            nodes.dedup();
            visit(start..=at - 1, &nodes);
        }
        start = at;
        if opens {
            open.push(node);
        } else if let Some(index) = open.iter().position(|&it| it == node) {
            open.swap_remove(index);
        }
    }
}
