//! The schema's composite types, decoded.

use std::str::FromStr;
use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::deserialize::{self, Queryable};
use diesel::pg::Pg;
use diesel::sql_types::{self, Array, BigInt, Bool, Nullable, Record, Text, Timestamptz};
use uuid::Uuid;

use super::{Reply, ReplySql, Row};
use crate::types::{
    Change, ChangeKind, Claim, ClaimKind, CurrentName, Error, HoldAction, HoldRecord, InvalidInput,
    Peer, Result,
};

/// Lets a type that diesel can read from columns be read from a composite value too.
macro_rules! read_as_composite {
    ($type:ty, $sql:ty) => {
        impl diesel::deserialize::FromSql<diesel::sql_types::Record<$sql>, Pg> for $type {
            fn from_sql(value: diesel::pg::PgValue<'_>) -> deserialize::Result<Self> {
                <Self as Queryable<$sql, Pg>>::build(diesel::deserialize::FromSql::<
                    diesel::sql_types::Record<$sql>,
                    Pg,
                >::from_sql(value)?)
            }
        }
    };
}

pub(crate) type MaybeText = Nullable<Text>;
type MaybeString = Option<String>;

pub(crate) fn parse_optional<T: FromStr<Err = InvalidInput>>(
    text: MaybeString,
) -> Result<Option<T>, InvalidInput> {
    text.map(|text| text.parse()).transpose()
}

pub(crate) fn parse_peer(
    namespace: MaybeString,
    owner: MaybeString,
) -> Result<Option<Peer>, InvalidInput> {
    Ok(parse_optional(namespace)?
        .zip(parse_optional(owner)?)
        .map(|(namespace, owner)| Peer { namespace, owner }))
}

/// A time that has not come yet has no age.
pub(crate) fn age(microseconds: Option<i64>) -> Duration {
    Duration::from_micros(microseconds.and_then(|age| age.try_into().ok()).unwrap_or(0))
}

/// A read must not answer from keys that were made in another way.
pub(crate) fn check_key_scheme(stored: MaybeString, configured: &str) -> Result<()> {
    match stored {
        Some(stored) if stored != configured => {
            Err(Error::KeyMismatch { stored, configured: configured.to_owned() })
        }
        _ => Ok(()),
    }
}

/// The names in a merged namespace are no longer anyone's.
pub(crate) fn check_not_merged(merged_into: MaybeString) -> Result<()> {
    parse_optional(merged_into)?.map_or(Ok(()), |into| Err(Error::Merged { into }))
}

#[rustfmt::skip]
pub(crate) type ChangeSql = (
    Text, Text, BigInt, Text, MaybeText, MaybeText, Bool,
    MaybeText, MaybeText, MaybeText, MaybeText, Timestamptz, Nullable<BigInt>,
);

pub(crate) struct ChangeRow {
    pub(crate) change: Change,
    pub(crate) position: Option<i64>,
}

impl ChangeRow {
    pub(crate) fn changes(rows: Vec<Self>) -> Vec<Change> {
        rows.into_iter().map(|row| row.change).collect()
    }
}

impl Row for ChangeRow {
    type Sql = ChangeSql;
}

impl Queryable<ChangeSql, Pg> for ChangeRow {
    #[rustfmt::skip]
    type Row = (
        String, String, i64, String, MaybeString, MaybeString, bool,
        MaybeString, MaybeString, MaybeString, MaybeString, DateTime<Utc>, Option<i64>,
    );

    fn build(row: Self::Row) -> deserialize::Result<Self> {
        #[rustfmt::skip]
        let (
            namespace, owner, version, kind, old_name, new_name, needs_name,
            actor, reason, peer_namespace, peer_owner, changed_at, position,
        ) = row;
        let change = Change {
            namespace: namespace.parse()?,
            owner: owner.parse()?,
            version: version.into(),
            kind: change_kind(&kind),
            old_name,
            new_name,
            needs_name,
            actor: parse_optional(actor)?,
            reason,
            peer: parse_peer(peer_namespace, peer_owner)?,
            changed_at,
        };
        Ok(Self { change, position })
    }
}
read_as_composite!(ChangeRow, ChangeSql);

fn change_kind(label: &str) -> ChangeKind {
    match label {
        "created" => ChangeKind::Created,
        "renamed" => ChangeKind::Renamed,
        "forced" => ChangeKind::Forced,
        "released" => ChangeKind::Released,
        "restored" => ChangeKind::Restored,
        "moved_out" => ChangeKind::MovedOut,
        "moved_in" => ChangeKind::MovedIn,
        "imported" => ChangeKind::Imported,
        "merged" => ChangeKind::Merged,
        "displaced" => ChangeKind::Displaced,
        "erased" => ChangeKind::Erased,
        _ => ChangeKind::Unknown,
    }
}

pub(crate) type NameSql = (Text, Text, Bool, BigInt);

pub(crate) struct NameRow(pub(crate) CurrentName);

impl Row for NameRow {
    type Sql = NameSql;
}

impl Queryable<NameSql, Pg> for NameRow {
    type Row = (String, String, bool, i64);

    fn build((owner, name, needs_name, version): Self::Row) -> deserialize::Result<Self> {
        Ok(Self(CurrentName { owner: owner.parse()?, name, needs_name, version: version.into() }))
    }
}
read_as_composite!(NameRow, NameSql);

#[rustfmt::skip]
pub(crate) type ClaimSql = (
    Text, Text, Text, Text, Text, MaybeText, MaybeText, Nullable<Timestamptz>, Bool, MaybeText, MaybeText,
);

pub(crate) struct ClaimRow {
    pub(crate) claim: Claim,
    pub(crate) name_key: String,
    pub(crate) look_key: String,
    pub(crate) end_is_secret: bool,
}

impl ClaimRow {
    pub(crate) fn for_a_player(self) -> Claim {
        Claim { ends_at: self.claim.ends_at.filter(|_| !self.end_is_secret), ..self.claim }
    }
}

impl Queryable<ClaimSql, Pg> for ClaimRow {
    #[rustfmt::skip]
    type Row = (
        String, String, String, String, String, MaybeString, MaybeString, Option<DateTime<Utc>>, bool,
        MaybeString, MaybeString,
    );

    fn build(row: Self::Row) -> deserialize::Result<Self> {
        #[rustfmt::skip]
        let (
            namespace, kind, name, name_key, look_key, actor, owner, ends_at, end_is_secret, placed_by, reason,
        ) = row;
        let claim = Claim {
            namespace: namespace.parse()?,
            kind: claim_kind(&kind),
            name,
            actor: parse_optional(actor)?,
            owner: parse_optional(owner)?,
            ends_at,
            placed_by: parse_optional(placed_by)?,
            reason,
        };
        Ok(Self { claim, name_key, look_key, end_is_secret })
    }
}
read_as_composite!(ClaimRow, ClaimSql);

const CLAIM_KINDS: [(&str, ClaimKind); 11] = [
    ("current", ClaimKind::Current),
    ("reserved", ClaimKind::Reserved),
    ("prepared", ClaimKind::Prepared),
    ("former", ClaimKind::Former),
    ("vacated", ClaimKind::Vacated),
    ("promised", ClaimKind::Promised),
    ("sold", ClaimKind::Sold),
    ("unsold", ClaimKind::Unsold),
    ("blocked", ClaimKind::Blocked),
    ("barred", ClaimKind::Barred),
    ("released", ClaimKind::Released),
];

fn claim_kind(label: &str) -> ClaimKind {
    CLAIM_KINDS
        .iter()
        .find(|(known, _)| *known == label)
        .map_or(ClaimKind::Unknown, |(_, kind)| *kind)
}

pub(crate) fn claim_label(kind: ClaimKind) -> &'static str {
    CLAIM_KINDS.iter().find(|(_, known)| *known == kind).map_or("unknown", |(label, _)| label)
}

/// A namespace's refusal, or these rows.
pub(crate) type Listing<T> = (Option<Reply>, Vec<T>);

impl Row for Listing<NameRow> {
    type Sql = Record<(Nullable<ReplySql>, Array<Record<NameSql>>)>;
}

impl Row for Listing<ClaimRow> {
    type Sql = Record<(Nullable<ReplySql>, Array<Record<ClaimSql>>)>;
}

#[rustfmt::skip]
pub(crate) type HoldRecordSql = (
    sql_types::Uuid, Timestamptz, Text, Bool, Text, Text, MaybeText, MaybeText, Nullable<Timestamptz>, MaybeText, MaybeText,
);

pub(crate) struct HoldRecordRow(pub(crate) HoldRecord);

impl Queryable<HoldRecordSql, Pg> for HoldRecordRow {
    #[rustfmt::skip]
    type Row = (
        Uuid, DateTime<Utc>, String, bool, String, String, MaybeString, MaybeString, Option<DateTime<Utc>>,
        MaybeString, MaybeString,
    );

    fn build(row: Self::Row) -> deserialize::Result<Self> {
        #[rustfmt::skip]
        let (id, recorded_at, namespace, is_lift, kind, name, account, owner, ends_at, actor, reason) = row;
        Ok(Self(HoldRecord {
            id,
            recorded_at,
            namespace: namespace.parse()?,
            action: if is_lift { HoldAction::Lifted } else { HoldAction::Placed },
            kind: claim_kind(&kind),
            name,
            account: parse_optional(account)?,
            owner: parse_optional(owner)?,
            ends_at,
            actor: parse_optional(actor)?,
            reason,
        }))
    }
}
read_as_composite!(HoldRecordRow, HoldRecordSql);
