//! Free names to offer in place of a taken one.

use crate::db::{Op, Reply, Value, Verdict, Wanted, call};
use crate::name::{Name, NamePolicy};
use crate::registry::operations;
use crate::types::{Error, Field, Namespace, Result, Rules, random};

const MAX_SUGGESTIONS: usize = 20;

/// How many numbers of each length are tried for each suggestion wanted.
const TRIES_PER_LENGTH: usize = 2;

operations! {
    /// Up to `count` names like this one that pass the policy and are free now. `count` can be at most 20. Each
    /// suggestion is the name with a random number after it, and the name is shortened if it has to be. The shortest
    /// numbers come first. For a name with a tag, the suggestions are the same name with other tags.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) when the policy refuses the name itself.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let suggestions = names.suggest(conn, world, "Arin", 3)?;
    /// assert_eq!(suggestions.len(), 3);
    /// assert!(suggestions[0].display().starts_with("Arin"));
    /// # Ok(()) }) }
    /// ```
    fn suggest(&self, namespace: &Namespace, name: &str, count: usize) -> Vec<Name> {
        in namespace => suggest(self.rules(namespace), namespace, name, count)
    }
}

fn suggest(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    count: usize,
) -> Result<Op<Vec<Name>>> {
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

    Ok(first_available(rules, namespace, candidates, count))
}

fn first_available(
    rules: &Rules,
    namespace: &Namespace,
    names: Vec<Name>,
    count: usize,
) -> Op<Vec<Name>> {
    let Some(first) = names.first() else { return Op::ready(names) };
    let keys =
        |key: fn(&Name) -> &str| names.iter().map(|name| key(name).to_owned()).collect::<Vec<_>>();
    let (mut patterns, mut readings, mut readings_of) = (Vec::new(), Vec::new(), Vec::new());
    for name in &names {
        let found = rules.policy.readings(name);
        patterns.push(found.pattern);
        readings_of.extend(found.keys.iter().map(|_| name.name_key().to_owned()));
        readings.extend(found.keys);
    }

    let call = call!(available_names(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        like = &Wanted::chosen(rules, first.clone()),
        name_keys = keys(Name::name_key),
        look_keys = keys(Name::look_key),
        patterns = Value::Texts(Some(patterns)),
        readings = readings,
        readings_of = readings_of,
        limit = count,
    ));
    call.within(rules.wait_limit).rows(|rows: Vec<Reply<String>>| {
        let mut free = Vec::new();
        for row in rows {
            match Verdict::check(row.verdict) {
                Ok(()) => free.extend(row.value),
                // No name is available during a pause.
                Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(names.into_iter().filter(|name| free.iter().any(|key| key == name.name_key())).collect())
    })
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
