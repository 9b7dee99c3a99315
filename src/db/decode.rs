//! Reading a reply. Each type names the columns that it needs, and then reads only those columns.
//!
//! So a routine can return nested composites, and a driver still sees only flat columns of five types.

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::Verdict;
use crate::types::{Cause, Error, Result};

/// One value of a reply that is not null.
pub enum Column {
    Text(String),
    Bool(bool),
    BigInt(i64),
    Time(DateTime<Utc>),
    Uuid(Uuid),
}

pub(crate) enum ColumnType {
    Text,
    Bool,
    BigInt,
    Time,
    Uuid,
}

impl ColumnType {
    /// The ids of built-in types are the same in every PostgreSQL.
    pub(crate) fn of(oid: u32) -> Result<Self, Cause> {
        Ok(match oid {
            16 => Self::Bool,
            20 => Self::BigInt,
            25 => Self::Text,
            1184 => Self::Time,
            2950 => Self::Uuid,
            other => return Err(format!("a column of type {other}").into()),
        })
    }
}

/// What is still to be read of one row.
pub type Columns = std::vec::IntoIter<Option<Column>>;

pub(crate) trait Decode: Sized + Send + 'static {
    /// Adds the columns that hold a value of this type.
    fn select(list: &mut SelectList);

    /// Reads a value from its columns. Returns `None` if they are all null.
    fn read(columns: &mut Columns) -> Result<Option<Self>>;

    fn required(value: Option<Self>, what: &str) -> Result<Self> {
        value.ok_or_else(|| Error::UnexpectedReply(format!("a reply without {what}")))
    }

    /// Adds the columns of a verdict, and then those of a value that comes with it.
    fn select_with_verdict(list: &mut SelectList) {
        list.field("verdict", |verdict: &Verdict| verdict);
        list.field("value", |value: &Self| value);
    }

    /// Used only to record the outcome in the call's span.
    fn is_replay(&self) -> bool {
        false
    }
}

/// Reads the rows, and skips any row that has only nulls.
pub(super) fn read_rows<R: Decode>(rows: Vec<Columns>) -> Result<Vec<R>> {
    rows.into_iter().filter_map(|mut row| R::read(&mut row).transpose()).collect()
}

/// The columns so far, and the fields that lead to the value whose columns come next.
pub(crate) struct SelectList {
    sql: String,
    path: Vec<&'static str>,
}

impl SelectList {
    /// `SELECT …`, for a routine or a query that is called `reply` in the statement.
    pub(super) fn of<R: Decode>() -> String {
        let mut list = Self { sql: String::with_capacity(1536), path: Vec::new() };
        R::select(&mut list);
        list.sql
    }

    fn column(&mut self, before: &str, after: &str) {
        self.sql.extend([if self.sql.is_empty() { "SELECT " } else { ", " }, before]);
        // Each field after the first needs brackets around the path before it, as in `(reply.verdict).outcome`.
        self.sql.extend(self.path.iter().skip(1).map(|_| '('));
        self.sql.push_str("reply");
        for (depth, field) in self.path.iter().enumerate() {
            self.sql.push_str(if depth == 0 { "." } else { ")." });
            self.sql.push_str(field);
        }
        self.sql.push_str(after);
    }

    /// The getter is there only to give the field's type.
    pub(crate) fn field<R, F: Decode>(&mut self, name: &'static str, _: fn(&R) -> &F) {
        self.path.push(name);
        F::select(self);
        self.path.pop();
    }
}

/// Reads a struct from the composite value whose fields have the same names. It declares the struct too, if
/// the fields are given with their types.
macro_rules! record {
    ($(#[$doc:meta])* $visible:vis struct $name:ident$(<$value:ident>)? { $($shown:vis $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        $visible struct $name$(<$value>)? { $($shown $field: $type),* }
        $crate::db::record!($name$(<$value>)? { $($field),* });
    };
    ($name:ident$(<$value:ident>)? { $($field:ident),* $(,)? } $($more:item)?) => {
        impl$(<$value: $crate::db::Decode>)? $crate::db::Decode for $name$(<$value>)? {
            fn select(list: &mut $crate::db::SelectList) {
                $(list.field(stringify!($field), |record: &Self| &record.$field);)*
            }

            fn read(columns: &mut $crate::db::Columns) -> $crate::Result<Option<Self>> {
                $(let $field = $crate::db::Decode::read(columns)?;)*
                if true $(&& Option::is_none(&$field))* {
                    return Ok(None);
                }
                Ok(Some(Self { $($field: $crate::db::Decode::required($field, stringify!($field))?),* }))
            }

            $($more)?
        }
    };
}

/// Implements reading for types that are converted from one stored type.
macro_rules! parsed {
    ($($type:ty: |$value:ident: $stored:ty| $convert:expr;)*) => {$(
        impl $crate::db::Decode for $type {
            fn select(list: &mut $crate::db::SelectList) {
                <$stored as $crate::db::Decode>::select(list);
            }

            fn read(columns: &mut $crate::db::Columns) -> $crate::Result<Option<Self>> {
                let Some($value) = <$stored as $crate::db::Decode>::read(columns)? else { return Ok(None) };
                Ok(Some($convert))
            }
        }
    )*};
}

/// Reads an enum from its labels. Any other label is an error, unless `_` names a variant for it.
macro_rules! labels {
    ($type:ty { $($label:literal => $variant:ident),* $(, _ => $other:ident)? $(,)? }) => {
        $crate::db::parsed! {
            $type: |label: $crate::db::Label| match label.0.as_str() {
                $($label => Self::$variant,)*
                _ => None$(.or(Some(Self::$other)))?.ok_or($crate::Error::UnexpectedReply(label.0))?,
            };
        }
    };
}
pub(crate) use {labels, parsed, record};

macro_rules! columns {
    ($($type:ty: [$before:literal $after:literal] $variant:ident($value:ident) => $convert:expr;)*) => {$(
        impl Decode for $type {
            fn select(list: &mut SelectList) {
                list.column($before, $after);
            }

            fn read(columns: &mut Columns) -> Result<Option<Self>> {
                match columns.next() {
                    Some(None) => Ok(None),
                    Some(Some(Column::$variant($value))) => Ok(Some($convert)),
                    _ => Err(Error::UnexpectedReply(format!("a column that is no {}", stringify!($type)))),
                }
            }
        }
    )*};
}

/// The label of an enum, whose type a driver need not know.
pub(crate) struct Label(pub(crate) String);

columns! {
    String: ["" ""] Text(text) => text;
    Label: ["" "::text"] Text(label) => Self(label);
    bool: ["" ""] Bool(flag) => flag;
    i64: ["" ""] BigInt(number) => number;
    u64: ["" ""] BigInt(count) => count.try_into().unwrap_or(0);
    usize: ["" "::bigint"] BigInt(count) => count.try_into().unwrap_or(0);
    DateTime<Utc>: ["" ""] Time(time) => time;
    Uuid: ["" ""] Uuid(id) => id;
    // A time that has not come yet has no age.
    Duration: ["(extract(epoch FROM " ") * 1000000)::bigint"] BigInt(micros) =>
        Self::from_micros(micros.try_into().unwrap_or(0));
}

impl<T: Decode> Decode for Option<T> {
    fn select(list: &mut SelectList) {
        T::select(list);
    }

    fn read(columns: &mut Columns) -> Result<Option<Self>> {
        Ok(T::read(columns)?.map(Some))
    }

    fn required(value: Option<Self>, _: &str) -> Result<Self> {
        Ok(value.flatten())
    }

    fn is_replay(&self) -> bool {
        self.as_ref().is_some_and(T::is_replay)
    }
}
