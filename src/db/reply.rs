//! What a routine answered. Every outcome that the SQL can give is spelt here and nowhere else.

use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::deserialize::{self, FromSql, FromSqlRow};
use diesel::pg::{Pg, PgValue};
use diesel::sql_types::{self, Array, BigInt, Nullable, Record, Text, Timestamptz};
use uuid::Uuid;

use super::Row;
use super::rows::{ChangeRow, ChangeSql};
use crate::name::NameError;
use crate::types::{Change, Error, Outcome, Refusal, Result};
#[cfg(feature = "import")]
use crate::types::{ImportError, Stage};

pub(crate) type ReplySql = Record<(
    Text,
    Nullable<Array<Nullable<Text>>>,
    Nullable<Array<BigInt>>,
    Nullable<Timestamptz>,
    Nullable<sql_types::Uuid>,
    Nullable<Array<Record<ChangeSql>>>,
)>;

#[derive(FromSqlRow)]
pub(crate) enum Reply {
    Applied(Fields),
    Replayed(Fields),
    /// Nothing stands in the name's way.
    Available,
    /// More changes must be numbered before a consumer can start from now.
    Backlog,
    /// The world has given the opposite verdict.
    Outvoted,
    /// The request is new, so the policy's refusal of its name stands.
    InvalidName(Option<NameError>),
    /// The word lists must be asked about this name.
    Unscreened(String),
    Failed(Error),
}

impl Reply {
    fn read(fields: Fields) -> Result<Self> {
        let refused = |refusal| Self::Failed(Error::Refused(refusal));
        #[cfg(feature = "import")]
        let stopped = |error| Self::Failed(Error::Import(error));

        Ok(match fields.outcome.as_str() {
            "applied" => Self::Applied(fields),
            "replayed" => Self::Replayed(fields),
            "available" => Self::Available,
            "backlog" => Self::Backlog,
            "outvoted" => Self::Outvoted,
            "invalid" => Self::InvalidName(None),
            "unscreened" => Self::Unscreened(fields.text()?.to_owned()),

            "taken" => refused(Refusal::Taken),
            "held" => refused(Refusal::Held { until: fields.moment }),
            "unchanged" => refused(Refusal::Unchanged),
            "cooldown" => refused(Refusal::Cooldown { until: fields.required(fields.moment)? }),
            "invalid_token" => refused(Refusal::InvalidToken),
            "expired" => refused(Refusal::Expired),
            "owner_busy" => refused(Refusal::OwnerBusy),
            "unknown_owner" => refused(Refusal::UnknownOwner),
            "owner_exists" => refused(Refusal::OwnerExists),
            "released" => refused(Refusal::Released),
            "not_released" => refused(Refusal::NotReleased),
            "stale_version" => refused(Refusal::StaleVersion { current: fields.number()? }),
            "request_mismatch" => refused(Refusal::RequestMismatch),
            "erased" => refused(Refusal::Erased),
            "quota_reached" => refused(Refusal::QuotaReached { quota: fields.number()? }),
            "not_borne" => refused(Refusal::NotBorne),
            "no_free_tag" => refused(Refusal::NoFreeTag),
            "not_held" => refused(Refusal::NotHeld),
            "rate_limited" => refused(Refusal::RateLimited {
                retry_after: Duration::from_micros(fields.number()?),
            }),
            "paused" => refused(Refusal::Paused),
            "pending" => refused(Refusal::Pending),
            "revoked" => refused(Refusal::Revoked),

            "key_mismatch" => {
                let [stored, configured] = fields.texts()?.map(str::to_owned);
                Self::Failed(Error::KeyMismatch { stored, configured })
            }
            "merged" => Self::Failed(Error::Merged { into: fields.text()?.parse()? }),
            "unknown_consumer" => Self::Failed(Error::UnknownConsumer),
            "lease_lost" => Self::Failed(Error::LeaseLost),
            "gap" => {
                let [oldest, newest] = fields.numbers()?;
                Self::Failed(Error::OutboxGap { oldest, newest })
            }
            "unknown_prepared_claim" => Self::Failed(Error::UnknownPreparedClaim),

            #[cfg(feature = "import")]
            "wrong_stage" => stopped(match fields.text() {
                Ok(stage) => ImportError::WrongStage(Stage::from_label(stage)?),
                Err(_) => ImportError::UnknownJob,
            }),
            #[cfg(feature = "import")]
            "other_job" => {
                let [namespace, job] = fields.texts()?;
                stopped(ImportError::OtherJob {
                    namespace: namespace.parse()?,
                    job: job.to_owned(),
                })
            }
            #[cfg(feature = "import")]
            "other_sources" => stopped(ImportError::OtherSources),
            #[cfg(feature = "import")]
            "unknown_source" => stopped(ImportError::UnknownSource(fields.text()?.parse()?)),
            #[cfg(feature = "import")]
            "id_clashes" => stopped(ImportError::IdClashes(fields.number()?)),
            #[cfg(feature = "import")]
            "impossible_decision" => stopped(ImportError::ImpossibleDecision),

            _ => Self::Failed(Error::UnexpectedReply(fields.outcome)),
        })
    }

    /// Supplies what the policy said, which the database does not know.
    pub(crate) fn with_name_error(self, name_error: Option<NameError>) -> Self {
        match self {
            Self::InvalidName(known) => Self::InvalidName(name_error.or(known)),
            reply => reply,
        }
    }

    /// Succeeds for `Applied` and `Replayed`.
    pub(crate) fn into_outcome<T>(
        self,
        read: impl FnOnce(Fields) -> Result<T>,
    ) -> Result<Outcome<T>> {
        match self {
            Self::Applied(fields) => read(fields).map(Outcome::Applied),
            Self::Replayed(fields) => read(fields).map(Outcome::Replayed),
            other => Err(other.into_error()),
        }
    }

    /// For a reply that is none of those that the call takes for success.
    pub(crate) fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::InvalidName(Some(error)) => error.into(),
            _ => Error::UnexpectedReply("the outcome of another call".to_owned()),
        }
    }

    /// For the refusal that a read or a batch has beside its rows.
    pub(crate) fn unless<T>(refusal: Option<Self>, rows: T) -> Result<T> {
        refusal.map_or(Ok(rows), |refusal| Err(refusal.into_error()))
    }

    pub(crate) fn into_fields(self) -> Result<Fields> {
        self.into_outcome(Ok).map(Outcome::into_inner)
    }

    pub(crate) fn into_unit(self) -> Result<()> {
        self.into_fields().map(drop)
    }

    pub(crate) fn into_change(self) -> Result<Outcome<Change>> {
        self.into_outcome(|fields| fields.into_changes().map(|[change]| change))
    }
}

impl FromSql<ReplySql, Pg> for Reply {
    fn from_sql(value: PgValue<'_>) -> deserialize::Result<Self> {
        let (outcome, texts, numbers, moment, id, changes) =
            FromSql::<ReplySql, Pg>::from_sql(value)?;
        let fields = Fields {
            outcome,
            texts: Option::unwrap_or_default(texts),
            numbers: Option::unwrap_or_default(numbers),
            moment,
            id,
            changes: Option::unwrap_or_default(changes),
        };
        Ok(Self::read(fields).unwrap_or_else(Self::Failed))
    }
}

impl Row for Reply {
    type Sql = ReplySql;

    fn is_replay(&self) -> bool {
        matches!(self, Self::Replayed(_))
    }
}

impl Row for Vec<Reply> {
    type Sql = Array<ReplySql>;

    fn is_replay(&self) -> bool {
        self.as_slice().first().is_some_and(Row::is_replay)
    }
}

/// What comes with an outcome. Released servers fix the order of the texts and numbers, so a reader
/// names them all in one pattern: `let [oldest, newest] = fields.numbers()?`. A later revision may
/// append more, which are passed over.
pub(crate) struct Fields {
    outcome: String,
    texts: Vec<Option<String>>,
    numbers: Vec<i64>,
    pub(crate) moment: Option<DateTime<Utc>>,
    pub(crate) id: Option<Uuid>,
    pub(crate) changes: Vec<ChangeRow>,
}

impl Fields {
    pub(crate) fn texts<const N: usize>(&self) -> Result<[&str; N]> {
        self.required(leading(self.text_list()))
    }

    pub(crate) fn text_list(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map_while(Option::as_deref)
    }

    pub(crate) fn text(&self) -> Result<&str> {
        self.texts().map(|[text]| text)
    }

    /// The name with the tag that the database has drawn, or else the name that was asked for.
    pub(crate) fn name_or(&self, asked_for: String) -> String {
        self.text().map_or(asked_for, str::to_owned)
    }

    pub(crate) fn numbers<T: TryFrom<i64>, const N: usize>(&self) -> Result<[T; N]> {
        self.required(leading(self.number_list()))
    }

    pub(crate) fn number<T: TryFrom<i64>>(&self) -> Result<T> {
        self.numbers().map(|[number]| number)
    }

    /// For numbers that are a list of like things.
    pub(crate) fn number_list<T: TryFrom<i64>>(&self) -> impl Iterator<Item = T> {
        self.numbers.iter().map_while(|&number| number.try_into().ok())
    }

    pub(crate) fn into_changes<const N: usize>(self) -> Result<[Change; N]> {
        leading(self.changes.into_iter().map(|row| row.change))
            .ok_or(Error::UnexpectedReply(self.outcome))
    }

    pub(crate) fn required<T>(&self, field: Option<T>) -> Result<T> {
        field.ok_or_else(|| Error::UnexpectedReply(self.outcome.clone()))
    }
}

fn leading<T, const N: usize>(items: impl Iterator<Item = T>) -> Option<[T; N]> {
    items.take(N).collect::<Vec<_>>().try_into().ok()
}
