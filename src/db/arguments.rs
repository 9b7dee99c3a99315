//! The arguments that the writing routines share.

use sha2::{Digest as _, Sha256};

use super::{Arg, composite};
use crate::name::{Name, NameError, Readings};
use crate::types::{Actor, HoldLength, Owner, RequestId, Result, Rules, Stem, Subject};

/// The rules as a routine needs them, with the length of its one possible hold drawn.
pub(crate) fn rules_arg(rules: &Rules, hold: Option<HoldLength>) -> Result<Arg> {
    let is_secret = matches!(hold, Some(HoldLength::Between(..)));
    Ok(composite!(rules(
        rules.key_scheme(),
        rules.cooldown,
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
    composite!(subject(actor, None::<&str>, None::<&str>, None::<i64>))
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
        match wanted {
            Wanted::Nothing => self.and([0]),
            Wanted::Placeholder(_) => self.and([0, 0]),
            Wanted::Chosen(name, _) | Wanted::Exact(name) | Wanted::Invalid(name, _) => {
                self.and(name.display())
            }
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

/// The name that a write asks for.
pub(crate) enum Wanted {
    Nothing,
    /// By a player, so it must not be a disguise.
    Chosen(Name, Readings),
    /// By staff or an import.
    Exact(Name),
    Placeholder(Stem),
    /// Still sent, because the request may have succeeded before the policy changed.
    Invalid(Name, NameError),
}

impl Wanted {
    pub(crate) fn parse(rules: &Rules, input: &str) -> Result<Self> {
        match rules.policy.parse(input) {
            Ok(name) => Ok(Self::chosen(rules, name)),
            Err(error) => match rules.policy.adopt(input) {
                Ok(name) => Ok(Self::Invalid(name, error)),
                Err(_) => Err(error.into()),
            },
        }
    }

    pub(crate) fn chosen(rules: &Rules, name: Name) -> Self {
        let readings = rules.policy.readings(&name);
        Self::Chosen(name, readings)
    }

    /// `db/core/readings.sql` says how readings are written into it.
    pub(crate) fn form(&self) -> Option<String> {
        Some(match self {
            Self::Nothing => return None,
            Self::Chosen(_, Readings { keys, pattern }) if !keys.is_empty() => {
                format!("exact\n{}\n{}", pattern.as_deref().unwrap_or_default(), keys.join("\n"))
            }
            Self::Chosen(..) | Self::Exact(_) => "exact".to_owned(),
            Self::Placeholder(stem) => format!("stem {}", stem.random_characters),
            Self::Invalid(..) => "invalid".to_owned(),
        })
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        match self {
            Self::Nothing => None,
            Self::Chosen(name, _)
            | Self::Exact(name)
            | Self::Placeholder(Stem { name, .. })
            | Self::Invalid(name, _) => Some(name),
        }
    }

    pub(crate) fn into_error(self) -> Option<NameError> {
        match self {
            Self::Invalid(_, error) => Some(error),
            _ => None,
        }
    }
}

impl From<&Wanted> for Arg {
    fn from(wanted: &Wanted) -> Self {
        wanted_arg(wanted.name(), wanted.form().as_deref())
    }
}

impl From<&Name> for Arg {
    fn from(name: &Name) -> Self {
        wanted_arg(Some(name), Some("exact"))
    }
}

fn wanted_arg(name: Option<&Name>, form: Option<&str>) -> Arg {
    composite!(wanted(
        name.map(Name::display),
        name.map(Name::name_key),
        name.map(Name::look_key),
        form
    ))
}
