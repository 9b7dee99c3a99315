//! Free names to offer in place of a taken one.

use super::check::check_names;
use crate::db::{Op, Reply};
use crate::name::{Name, NamePolicy};
use crate::registry::operations;
use crate::types::{Availability, Field, Namespace, Result, Rules, random};

const MAX_SUGGESTIONS: usize = 20;

/// How many numbers of each length are tried for each suggestion wanted.
const TRIES_PER_LENGTH: usize = 2;

operations! {
    /// Up to `count` names like this one, at most 20, that pass the policy and are free just now:
    /// the name with a random number after it, shortened where it must be, shortest number first.
    /// For a name with a tag, they are the name with other tags.
    ///
    /// ```
    /// # include!("../../tests/support/doctest.rs");
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let suggestions = names.suggest(conn, world, "Arin", 3)?;
    /// assert_eq!(suggestions.len(), 3);
    /// assert!(suggestions[0].display().starts_with("Arin"));
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) when the policy refuses the name itself.
    fn suggest(&self, namespace: &Namespace, name: &str, count: usize) -> Vec<Name> {
        in namespace => suggest(self.rules(namespace), namespace, name, count)
    }
}

fn suggest(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    count: usize,
) -> Result<Op<Vec<Reply>, Vec<Name>>> {
    Field::Limit.count(count, MAX_SUGGESTIONS)?;
    let policy = &rules.policy;
    let base = policy.parse(name)?;

    let mut candidates: Vec<Name> = Vec::new();
    for smallest in [1, 10, 100, 1_000, 100_000] {
        for _ in 0..count * TRIES_PER_LENGTH {
            let candidate = match (policy.part_of(&base), base.tag()) {
                (Some(part), Some(tag)) => policy.with_tag(&part, &any_tag(tag.len())?).ok(),
                _ => {
                    with_number(policy, base.display(), smallest + random::up_to(9 * smallest - 1)?)
                }
            };
            candidates.extend(candidate.filter(|new| {
                candidates
                    .iter()
                    .all(|old| old.name_key() != new.name_key() && old.look_key() != new.look_key())
            }));
        }
    }

    Ok(check_names(rules, namespace, candidates, move |answers| {
        let free = answers.into_iter().filter_map(|answer| match answer {
            Availability::Available(name) => Some(name),
            Availability::Unavailable(_) => None,
        });
        Ok(Op::Ready(free.take(count).collect()))
    }))
}

fn any_tag(digits: usize) -> Result<String> {
    (0..digits).map(|_| Ok(random::up_to(9)?.to_string())).collect()
}

/// Keeps as much of the base as the policy has room for, and at least one character of it.
fn with_number(policy: &NamePolicy, base: &str, number: u64) -> Option<Name> {
    let number = number.to_string();
    base.char_indices().rev().take(number.len() + 1).find_map(|(start, last)| {
        policy.parse(&format!("{}{number}", &base[..start + last.len_utf8()])).ok()
    })
}
