//! Why a name is unavailable.

use crate::db::{Op, Reply, Right, Verdict, Wanted, call};
use crate::registry::operations;
use crate::types::{Claim, Error, Namespace, Refusal, Rules};

/// Every reason why a name is unavailable. Both lists are empty when it is available to everyone.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Explanation {
    /// The reasons that have nothing to do with a right to the name: the policy, a pause, or that every tag is in use.
    pub refusals: Vec<Refusal>,
    /// The live claims on either key of the name, and on the names that it is a disguise of.
    pub obstacles: Vec<Obstacle>,
}

/// A claim that makes a name unavailable.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Obstacle {
    /// Who has the claim, and until when. A secret end is shown too.
    pub claim: Claim,
    /// How the claim matches the name.
    pub key: MatchedKey,
    /// If the name is a disguise of this claim's name, this is the key of the plain name that it reads as: `admin` for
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

fn explain(rules: &Rules, namespace: &Namespace, name: &str) -> Op<Explanation> {
    let mut refusals = Vec::from_iter(rules.policy.parse(name).err().map(Refusal::from));
    let Ok(name) = rules.policy.adopt(name) else {
        return Op::ready(Explanation { refusals, obstacles: Vec::new() });
    };

    let wanted = Wanted::chosen(rules, name.clone());
    let part = rules.policy.part_of(&name);
    let obstacle = move |right: Right| {
        // A block on a name part has no tag.
        let is_on_part = !right.name_key.contains(crate::name::PLACEHOLDER_MARK);
        let name = part.as_ref().filter(|_| is_on_part).unwrap_or(&name);
        let looks_alike = right.look_key.as_deref() == Some(name.look_key());
        let (key, reading) = match (right.name_key == name.name_key(), looks_alike) {
            (true, true) => (MatchedKey::Both, None),
            (true, false) => (MatchedKey::Name, None),
            (false, true) => (MatchedKey::Look, None),
            (false, false) => (MatchedKey::Look, Some(right.name_key.clone())),
        };
        Obstacle { claim: right.into_claim(), key, reading }
    };

    let call =
        call!(explain(namespace = namespace, key_scheme = rules.key_scheme(), wanted = &wanted));
    call.within(rules.wait_limit).rows(move |rows: Vec<Reply<Right>>| {
        let mut obstacles = Vec::new();
        for row in rows {
            match Verdict::check(row.verdict) {
                Ok(()) => obstacles.extend(row.value.map(&obstacle)),
                Err(Error::Refused(refusal)) => refusals.push(refusal),
                Err(error) => return Err(error),
            }
        }
        Ok(Explanation { refusals, obstacles })
    })
}
