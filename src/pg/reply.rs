//! What a routine answered, and what that means.

use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::deserialize::{self, FromSql, FromSqlRow};
use diesel::pg::{Pg, PgValue};
use diesel::sql_types::{self, Array, BigInt, Nullable, Record, Text, Timestamptz};
use uuid::Uuid;

use super::op::Row;
use super::rows::{ChangeRow, ChangeSql};
use crate::{Change, Error, NameError, Outcome, Refusal, Result, Subject};

pub(crate) type ReplySql = Record<(
    Text,
    Nullable<Array<Nullable<Text>>>,
    Nullable<Array<BigInt>>,
    Nullable<Timestamptz>,
    Nullable<sql_types::Uuid>,
    Nullable<Array<Record<ChangeSql>>>,
)>;

#[derive(FromSqlRow)]
pub(crate) struct Reply {
    pub(crate) outcome: String,
    texts: Vec<Option<String>>,
    numbers: Vec<i64>,
    pub(crate) moment: Option<DateTime<Utc>>,
    pub(crate) id: Option<Uuid>,
    pub(crate) changes: Vec<ChangeRow>,
    /// What the policy said, for a routine that answers `invalid`.
    name_error: Option<NameError>,
}

impl FromSql<ReplySql, Pg> for Reply {
    fn from_sql(value: PgValue<'_>) -> deserialize::Result<Self> {
        let (outcome, texts, numbers, moment, id, changes): (
            _,
            Option<_>,
            Option<_>,
            _,
            _,
            Option<_>,
        ) = FromSql::<ReplySql, Pg>::from_sql(value)?;
        Ok(Self {
            outcome,
            texts: texts.unwrap_or_default(),
            numbers: numbers.unwrap_or_default(),
            moment,
            id,
            changes: changes.unwrap_or_default(),
            name_error: None,
        })
    }
}

impl Row for Reply {
    type Sql = ReplySql;

    fn is_replay(&self) -> bool {
        self.outcome == "replayed"
    }
}

impl Row for Vec<Reply> {
    type Sql = Array<ReplySql>;

    fn is_replay(&self) -> bool {
        self.as_slice().first().is_some_and(Row::is_replay)
    }
}

impl Reply {
    pub(crate) fn with_name_error(mut self, name_error: Option<NameError>) -> Self {
        self.name_error = name_error;
        self
    }

    /// Succeeds for `applied` and `replayed`.
    pub(crate) fn accepted(self) -> Result<Self> {
        match self.outcome.as_str() {
            "applied" | "replayed" => Ok(self),
            _ => Err(self.into_error()),
        }
    }

    pub(crate) fn into_unit(self) -> Result<()> {
        self.accepted().map(drop)
    }

    pub(crate) fn into_outcome<T>(
        self,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Outcome<T>> {
        let mut reply = self.accepted()?;
        let value = read(&mut reply)?;
        Ok(if reply.is_replay() { Outcome::Replayed(value) } else { Outcome::Applied(value) })
    }

    pub(crate) fn into_change(self) -> Result<Outcome<Change>> {
        self.into_outcome(Self::take_last_change)
    }

    pub(crate) fn take_last_change(&mut self) -> Result<Change> {
        let row = self.changes.pop();
        self.required(row).map(|row| row.change)
    }

    pub(crate) fn text(&self, index: usize) -> Result<&str> {
        self.required(self.texts.get(index).and_then(Option::as_deref))
    }

    pub(crate) fn number<T: TryFrom<i64>>(&self, index: usize) -> Result<T> {
        self.required(self.numbers.get(index).and_then(|&number| number.try_into().ok()))
    }

    #[cfg(feature = "import")]
    pub(crate) fn numbers<T: TryFrom<i64>>(&self) -> Result<Vec<T>> {
        (0..self.numbers.len()).map(|index| self.number(index)).collect()
    }

    pub(crate) fn required<T>(&self, field: Option<T>) -> Result<T> {
        field.ok_or_else(|| Error::UnexpectedReply(self.outcome.clone()))
    }

    pub(crate) fn into_error(self) -> Error {
        self.read_error().unwrap_or_else(|unexpected| unexpected)
    }

    fn read_error(&self) -> Result<Error> {
        Ok(match self.outcome.as_str() {
            "key_mismatch" => Error::KeyMismatch {
                stored: self.text(0)?.to_owned(),
                configured: self.text(1)?.to_owned(),
            },
            "merged" => Error::Merged { into: self.text(0)?.parse()? },
            "unknown_consumer" => Error::UnknownConsumer,
            "lease_lost" => Error::LeaseLost,
            "gap" => Error::OutboxGap { oldest: self.number(0)?, newest: self.number(1)? },
            "unknown_prepared_claim" => Error::UnknownPreparedClaim,
            _ => self.read_refusal()?.into(),
        })
    }

    fn read_refusal(&self) -> Result<Refusal> {
        Ok(match self.outcome.as_str() {
            "invalid" => self.required(self.name_error.clone())?.into(),
            "taken" => Refusal::Taken,
            "held" => Refusal::Held { until: self.moment },
            "unchanged" => Refusal::Unchanged,
            "cooldown" => Refusal::Cooldown { until: self.required(self.moment)? },
            "invalid_token" => Refusal::InvalidToken,
            "expired" => Refusal::Expired,
            "owner_busy" => Refusal::OwnerBusy,
            "unknown_owner" => Refusal::UnknownOwner,
            "owner_exists" => Refusal::OwnerExists,
            "released" => Refusal::Released,
            "not_released" => Refusal::NotReleased,
            "stale_version" => Refusal::StaleVersion { current: self.number(0)? },
            "request_mismatch" => Refusal::RequestMismatch,
            "erased" => Refusal::Erased,
            "quota_reached" => Refusal::QuotaReached { quota: self.number(0)? },
            "not_held" => Refusal::NotHeld,
            "rate_limited" => {
                Refusal::RateLimited { retry_after: Duration::from_micros(self.number(0)?) }
            }
            "paused" => Refusal::Paused,
            "pending" => Refusal::Pending,
            "revoked" => Refusal::Revoked,
            _ => return self.required(None),
        })
    }
}

/// Reads the reply to a creation or a rename. The replay of a creation is an error, so that the
/// host's `?` rolls back the row that it has just inserted.
pub(crate) fn naming_result(
    subject: &Subject,
) -> impl Fn(Reply) -> Result<Outcome<Change>> + Send + use<> {
    let is_creation = subject.creation_kind().is_some();
    move |reply| match reply.into_change()? {
        Outcome::Replayed(first) if is_creation => Err(Error::AlreadyCreated(Box::new(first))),
        outcome => Ok(outcome),
    }
}
