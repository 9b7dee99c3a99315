//! Why a name is unavailable.

use crate::db::rows::{ClaimRow, Listing};
use crate::db::{Op, Reply, Wanted, call};
use crate::registry::operations;
use crate::types::{Claim, Error, Namespace, Refusal, Rules};

/// Every reason why a name is unavailable. Both lists are empty when it is available to everyone.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Explanation {
    /// What has nothing to do with a holder: the policy, or a pause.
    pub refusals: Vec<Refusal>,
    /// The live claims on either key, and on the names that it is a disguise of.
    pub obstacles: Vec<Obstacle>,
}

/// A claim that stands in a name's way.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Obstacle {
    /// Who has it and until when. A secret end is shown too.
    pub claim: Claim,
    /// How it matches.
    pub key: MatchedKey,
    /// If the name is a disguise of this claim's, the key of the plain name that it reads as: `admin` for
    /// `ADM1N`. `key` is then [`Look`](MatchedKey::Look).
    pub reading: Option<String>,
}

/// The key on which two names match.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum MatchedKey {
    /// They are the same name, but do not look alike: `JOIN` and `join`.
    Name,
    /// They are different names that look alike: `BOB` and `B0B`.
    Look,
    /// They match on both.
    Both,
}

operations! {
    /// Why a name is unavailable, who has it, until when and on which key.
    ///
    /// # Errors
    ///
    /// [`Error::Merged`] when the namespace was merged into another.
    fn explain(&self, namespace: &Namespace, name: &str) -> Explanation {
        in namespace => explain(self.rules(namespace), namespace, name)
    }
}

fn explain(rules: &Rules, namespace: &Namespace, name: &str) -> Op<Listing<ClaimRow>, Explanation> {
    let mut refusals =
        Vec::from_iter(rules.policy.parse_with_any_tag(name).err().map(Refusal::from));
    let Ok(name) = rules.policy.adopt(name) else {
        return Op::Ready(Explanation { refusals, obstacles: Vec::new() });
    };

    let wanted = if refusals.is_empty() {
        Wanted::chosen(rules, name.clone())
    } else {
        Wanted::exact(name.clone())
    };
    let part = rules.policy.part_of(&name);
    call!(explain(namespace, rules.key_scheme(), &wanted)).decode(
        move |(namespace_refusal, claims): Listing<ClaimRow>| {
            match namespace_refusal.map(Reply::into_error) {
                Some(Error::Refused(refusal)) => refusals.push(refusal),
                Some(error) => return Err(error),
                None => {}
            }
            let obstacles = claims.into_iter().map(|row| {
                // A block on a name part has no tag.
                let is_on_part = !row.name_key.contains(crate::name::PLACEHOLDER_MARK);
                let name = part.as_ref().filter(|_| is_on_part).unwrap_or(&name);
                let key = match (row.name_key == name.name_key(), row.look_key == name.look_key()) {
                    (true, true) => MatchedKey::Both,
                    (true, false) => MatchedKey::Name,
                    (false, _) => MatchedKey::Look,
                };
                let is_reading = row.name_key != name.name_key() && row.look_key != name.look_key();
                Obstacle { claim: row.claim, key, reading: is_reading.then_some(row.name_key) }
            });
            Ok(Explanation { refusals, obstacles: obstacles.collect() })
        },
    )
}
