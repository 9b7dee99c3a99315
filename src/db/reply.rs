//! How a call ended. Every outcome that the SQL can give is spelt here and nowhere else.

use chrono::{DateTime, Utc};

use super::{Columns, Decode, Label, SelectList, record};
use crate::name::NameError;
use crate::types::{Error, Namespace, Outcome, Refusal, Result, Version, WorldId};

pub(crate) enum Verdict {
    Applied,
    Replayed,
    /// Nothing keeps the subject from having the name.
    Available,
    /// The request is not a replay, so the policy's refusal of its name is the answer.
    InvalidName(Option<NameError>),
    /// The server must check this name against the word lists.
    Unscreened(String),
    /// The reply has no details, because the server already knows the quota.
    QuotaReached,
    Failed(Error),
}

record! {
    struct VerdictColumns {
        outcome: Label,
        until: Option<DateTime<Utc>>,
        current_version: Option<Version>,
        successor: Option<Namespace>,
        database: Option<WorldId>,
        stored_scheme: Option<String>,
        configured_scheme: Option<String>,
        unscreened_name: Option<String>,
    }
}

impl VerdictColumns {
    fn into_verdict(self) -> Result<Verdict> {
        fn given<T: Decode>(detail: Option<T>) -> Result<T> {
            T::required(detail, "the details of its outcome")
        }

        let error = match self.outcome.0.as_str() {
            "applied" => return Ok(Verdict::Applied),
            "replayed" => return Ok(Verdict::Replayed),
            "available" => return Ok(Verdict::Available),
            "invalid" => return Ok(Verdict::InvalidName(None)),
            "unscreened" => return Ok(Verdict::Unscreened(given(self.unscreened_name)?)),
            "quota_reached" => return Ok(Verdict::QuotaReached),

            "taken" => Refusal::Taken.into(),
            "held" => Refusal::Held { until: self.until }.into(),
            "unchanged" => Refusal::Unchanged.into(),
            "cooldown" => Refusal::Cooldown { until: given(self.until)? }.into(),
            "invalid_token" => Refusal::InvalidToken.into(),
            "expired" => Refusal::Expired.into(),
            "owner_busy" => Refusal::OwnerBusy.into(),
            "unknown_owner" => Refusal::UnknownOwner.into(),
            "owner_exists" => Refusal::OwnerExists.into(),
            "released" => Refusal::Released.into(),
            "not_released" => Refusal::NotReleased.into(),
            "stale_version" => {
                Refusal::StaleVersion { current: given(self.current_version)? }.into()
            }
            "request_mismatch" => Refusal::RequestMismatch.into(),
            "erased" => Refusal::Erased.into(),
            "not_borne" => Refusal::NotBorne.into(),
            "no_free_tag" => Refusal::NoFreeTag.into(),
            "no_free_placeholder" => Refusal::NoFreePlaceholder.into(),
            "not_held" => Refusal::NotHeld.into(),
            "paused" | "moving" => Refusal::Paused.into(),
            "pending" => Refusal::Pending.into(),
            "revoked" => Refusal::Revoked.into(),

            "key_mismatch" => Error::KeyMismatch {
                stored: given(self.stored_scheme)?,
                configured: given(self.configured_scheme)?,
            },
            "merged" => Error::Merged { into: given(self.successor)? },
            "moved" => {
                Error::Moved { database: given(self.database)?, namespace: given(self.successor)? }
            }
            "other_database" => Error::OtherDatabase,
            "unknown_consumer" => Error::UnknownConsumer,
            "lease_lost" => Error::LeaseLost,
            "unknown_prepared_claim" => Error::UnknownPreparedClaim,
            _ => Error::UnexpectedReply(self.outcome.0),
        };
        Ok(Verdict::Failed(error))
    }
}

impl Decode for Verdict {
    fn select(list: &mut SelectList) {
        VerdictColumns::select(list);
    }

    fn read(columns: &mut Columns) -> Result<Option<Self>> {
        VerdictColumns::read(columns)?.map(VerdictColumns::into_verdict).transpose()
    }

    fn is_replay(&self) -> bool {
        matches!(self, Self::Replayed)
    }
}

impl Verdict {
    /// Supplies what the policy said, which the database does not know.
    pub(crate) fn with_name_error(self, name_error: Option<NameError>) -> Self {
        match self {
            Self::InvalidName(known) => Self::InvalidName(name_error.or(known)),
            verdict => verdict,
        }
    }

    pub(crate) fn into_outcome(self) -> Result<Outcome<()>> {
        match self {
            Self::Applied | Self::Available => Ok(Outcome::Applied(())),
            Self::Replayed => Ok(Outcome::Replayed(())),
            Self::Failed(error) => Err(error),
            Self::InvalidName(Some(error)) => Err(error.into()),
            _ => Err(Error::UnexpectedReply("the outcome of another call".to_owned())),
        }
    }

    /// For a verdict that is there only if it is a refusal.
    pub(crate) fn check(verdict: Option<Self>) -> Result<()> {
        verdict.map_or(Ok(()), |verdict| verdict.into_outcome().map(drop))
    }
}

/// What most routines return.
pub(crate) struct Reply<T> {
    pub(crate) verdict: Option<Verdict>,
    pub(crate) value: Option<T>,
}

impl<T: Decode> Decode for Reply<T> {
    fn select(list: &mut SelectList) {
        T::select_with_verdict(list);
    }

    fn read(columns: &mut Columns) -> Result<Option<Self>> {
        Ok(Some(Self { verdict: Verdict::read(columns)?, value: T::read(columns)? }))
    }

    fn is_replay(&self) -> bool {
        self.verdict.is_replay()
    }
}

/// For the [`Reply`] of a routine that returns only a verdict.
pub(crate) enum NoValue {}

impl Decode for NoValue {
    fn select(_: &mut SelectList) {}

    fn select_with_verdict(list: &mut SelectList) {
        Verdict::select(list);
    }

    fn read(_: &mut Columns) -> Result<Option<Self>> {
        Ok(None)
    }
}

impl<T: Decode> Reply<T> {
    pub(crate) fn with_name_error(self, name_error: Option<NameError>) -> Self {
        Self { verdict: self.verdict.map(|verdict| verdict.with_name_error(name_error)), ..self }
    }

    /// For a write.
    pub(crate) fn into_outcome(self) -> Result<Outcome<T>> {
        let outcome = Verdict::required(self.verdict, "a verdict")?.into_outcome()?;
        let value = T::required(self.value, "its result")?;
        Ok(outcome.map(|()| value))
    }

    /// For a row of a read: its refusal, or else its value if it has one.
    pub(crate) fn into_item(self) -> Option<Result<T>> {
        Verdict::check(self.verdict).map(|()| self.value).transpose()
    }
}
