//! The arguments that the writing routines share.

use std::time::Duration;

use sha2::{Digest as _, Sha256};

use super::{Arg, Wanted, composite};
use crate::types::{Actor, HoldLength, Owner, Party, RequestId, Result, Rules, Subject};

/// The rules as a routine needs them, with the length of its one possible hold drawn.
pub(crate) fn rules_arg(rules: &Rules, hold: Option<HoldLength>) -> Result<Arg> {
    rules_with_cooldown(rules, rules.cooldown, hold)
}

/// [`rules_arg`] for a write that can give the subject's owner a name of its player's choice.
pub(crate) fn naming_rules(
    rules: &Rules,
    subject: &Subject,
    hold: Option<HoldLength>,
) -> Result<Arg> {
    rules_with_cooldown(rules, rules.cooldown.filter(|_| !subject.skips_cooldown()), hold)
}

fn rules_with_cooldown(
    rules: &Rules,
    cooldown: Option<Duration>,
    hold: Option<HoldLength>,
) -> Result<Arg> {
    let is_secret = matches!(hold, Some(HoldLength::Between(..)));
    Ok(composite!(rules(
        rules.key_scheme(),
        cooldown,
        hold.map(HoldLength::draw).transpose()?,
        is_secret
    )))
}

impl From<&Subject> for Arg {
    fn from(subject: &Subject) -> Self {
        composite!(subject(
            subject.actor(),
            subject.owner().map(Owner::as_str),
            subject.creation_kind(),
            subject.expected_version().map(i64::from),
        ))
    }
}

/// The account that the subject's holds are also kept for. The empty text is none.
pub(crate) fn account_arg(subject: &Subject) -> &str {
    subject.account().map_or("", Actor::as_str)
}

/// The subject of a write that concerns no owner.
pub(crate) fn actor_arg(actor: &Actor) -> Arg {
    Some(Party::Account(actor)).into()
}

impl From<Option<Party<'_>>> for Arg {
    fn from(party: Option<Party<'_>>) -> Self {
        let (account, owner) = match party {
            Some(Party::Account(account)) => (Some(account.as_str()), None),
            Some(Party::Owner(owner)) => (None, Some(owner.as_str())),
            None => (None, None),
        };
        composite!(subject(account, owner, None::<&str>, None::<i64>))
    }
}

/// What a request asks for, so that its id cannot be reused for something else.
///
/// Fingerprints are stored: what goes into one never changes between releases.
#[derive(Clone)]
pub(crate) struct Fingerprint(Vec<u8>);

impl Fingerprint {
    pub(crate) fn of(operation: &str) -> Self {
        Self(Vec::new()).and(operation)
    }

    pub(crate) fn and(mut self, part: impl AsRef<[u8]>) -> Self {
        let part = part.as_ref();
        self.0.extend((part.len() as u64).to_be_bytes().iter().chain(part));
        self
    }

    /// Leaves out a new owner's id, which a retry draws again, and the expected version, which a
    /// retry may read again.
    pub(crate) fn and_subject(self, subject: &Subject) -> Self {
        match subject.creation_kind() {
            Some(kind) => self.and(kind),
            None => self.and(subject.owner().map_or("", Owner::as_str)),
        }
    }

    pub(crate) fn and_name(self, wanted: &Wanted) -> Self {
        match (wanted, wanted.name()) {
            (Wanted::Placeholder(_), _) => self.and([0, 0]),
            (_, Some(name)) => self.and(name.display()),
            (_, None) => self.and([0]),
        }
    }

    pub(crate) fn and_party(self, party: Option<Party<'_>>) -> Self {
        match party {
            Some(Party::Account(account)) => self.and([1]).and(account.as_str()),
            Some(Party::Owner(owner)) => self.and([2]).and(owner.as_str()),
            None => self.and([0]),
        }
    }

    pub(crate) fn request(self, id: &RequestId, rules: &Rules) -> Arg {
        self.request_part(id, 0, rules)
    }

    pub(crate) fn request_part(self, id: &RequestId, part: i32, rules: &Rules) -> Arg {
        // Only the digest is stored. The parts let a request be recognised under its ids before a merge.
        let fingerprint = [Sha256::digest(&self.0).as_slice(), &self.0].concat();
        composite!(request(id.as_str(), part, fingerprint, rules.request_lifetime))
    }
}
