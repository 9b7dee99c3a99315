//! Reading a reply. A type names the columns that it needs, and then reads just those.
//!
//! So a routine can return nested composites, and a driver still sees only flat columns of five types.

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use crate::types::{Error, Result};

pub(crate) enum Column {
    Text(String),
    Bool(bool),
    BigInt(i64),
    Time(DateTime<Utc>),
    Uuid(Uuid),
}

/// What is still to be read of one row.
pub(crate) type Columns = std::vec::IntoIter<Option<Column>>;

pub(crate) trait Decode: Sized + Send + 'static {
    /// Adds the columns that hold the value of the SQL expression `path`.
    fn select(path: &str, list: &mut SelectList);

    /// `None` if they are all null.
    fn read(columns: &mut Columns) -> Result<Option<Self>>;

    fn required(value: Option<Self>, what: &str) -> Result<Self> {
        value.ok_or_else(|| Error::UnexpectedReply(format!("a reply without {what}")))
    }

    /// Only for the span.
    fn is_replay(&self) -> bool {
        false
    }
}

pub(crate) struct SelectList(String);

impl SelectList {
    pub(super) fn of<R: Decode>(path: &str) -> String {
        let mut list = Self(String::with_capacity(1024));
        R::select(path, &mut list);
        list.0
    }

    pub(crate) fn column(&mut self, parts: &[&str]) {
        self.0.push_str(if self.0.is_empty() { "" } else { ", " });
        self.0.extend(parts.iter().copied());
    }

    /// The getter is there only to give the field's type.
    pub(crate) fn field<R, F: Decode>(&mut self, path: &str, name: &str, _: fn(&R) -> &F) {
        F::select(&["(", path, ").\"", name, "\""].concat(), self);
    }
}

/// Reads a struct from the composite value whose fields have the same names. It declares the struct too, if
/// the fields are given with their types.
macro_rules! record {
    ($(#[$doc:meta])* $visible:vis struct $name:ident { $($shown:vis $field:ident: $type:ty),* $(,)? }) => {
        $(#[$doc])*
        $visible struct $name { $($shown $field: $type),* }
        $crate::db::record!($name { $($field),* });
    };
    ($name:ident { $($field:ident),* $(,)? } $($more:item)?) => {
        impl $crate::db::Decode for $name {
            fn select(path: &str, list: &mut $crate::db::SelectList) {
                $(list.field(path, stringify!($field), |record: &Self| &record.$field);)*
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

/// Reads types that are made from one other.
macro_rules! parsed {
    ($($type:ty: |$value:ident: $stored:ty| $convert:expr;)*) => {$(
        impl $crate::db::Decode for $type {
            fn select(path: &str, list: &mut $crate::db::SelectList) {
                <$stored as $crate::db::Decode>::select(path, list);
            }

            fn read(columns: &mut $crate::db::Columns) -> $crate::Result<Option<Self>> {
                let Some($value) = <$stored as $crate::db::Decode>::read(columns)? else { return Ok(None) };
                Ok(Some($convert))
            }
        }
    )*};
}

/// Reads an enum from its labels. Any other label is an error, unless it is given a variant.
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
    ($($type:ty: [$($sql:tt)*] $variant:ident($value:ident) => $convert:expr;)*) => {$(
        impl Decode for $type {
            fn select(path: &str, list: &mut SelectList) {
                list.column(&[$(columns!(@part path $sql)),*]);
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
    (@part $path:ident it) => { $path };
    (@part $path:ident $sql:literal) => { $sql };
}

/// The label of an enum, whose type a driver need not know.
pub(crate) struct Label(pub(crate) String);

columns! {
    String: [it] Text(text) => text;
    Label: [it "::text"] Text(label) => Self(label);
    bool: [it] Bool(flag) => flag;
    i64: [it] BigInt(number) => number;
    u64: [it] BigInt(count) => count.try_into().unwrap_or(0);
    usize: [it "::bigint"] BigInt(count) => count.try_into().unwrap_or(0);
    DateTime<Utc>: [it] Time(time) => time;
    Uuid: [it] Uuid(id) => id;
    // A time that has not come yet has no age.
    Duration: ["(extract(epoch FROM " it ") * 1000000)::bigint"] BigInt(micros) =>
        Self::from_micros(micros.try_into().unwrap_or(0));
}

impl<T: Decode> Decode for Option<T> {
    fn select(path: &str, list: &mut SelectList) {
        T::select(path, list);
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
