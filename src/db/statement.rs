//! What a driver sends: SQL text, and the values that go into it.

use std::fmt::Write as _;
use std::ops::Range;
use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

use super::{Decode, SelectList};

#[derive(Clone)]
pub(crate) enum Value {
    Text(Option<String>),
    Texts(Option<Vec<Option<String>>>),
    Bytes(Vec<u8>),
    ByteStrings(Vec<Vec<u8>>),
    Bool(bool),
    Integer(Option<i32>),
    BigInt(Option<i64>),
    BigInts(Vec<i64>),
    Interval(Option<Length>),
    Intervals(Vec<Length>),
    Time(Option<DateTime<Utc>>),
    Uuid(Option<Uuid>),
    #[cfg(feature = "import")]
    Uuids(Vec<Uuid>),
}

impl Value {
    /// The SQL literal, for a flag or a null. These have so few values that they can go into the text.
    pub(super) fn as_literal(&self) -> Option<&'static str> {
        match self {
            Self::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            Self::Text(None)
            | Self::Texts(None)
            | Self::Integer(None)
            | Self::BigInt(None)
            | Self::Interval(None)
            | Self::Time(None)
            | Self::Uuid(None) => Some("NULL"),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Length(pub(super) Duration);

impl Length {
    /// An interval is sent only as microseconds, so that a day is 24 hours in every time zone.
    pub(crate) fn microseconds(self) -> i64 {
        self.0.as_micros().try_into().unwrap_or(i64::MAX)
    }
}

/// Text with the parameters `$1`, `$2` and so on, and their values.
#[derive(Clone)]
pub struct Statement {
    text: String,
    /// Each value, with the place of its parameter in the text.
    values: Vec<(Range<usize>, Value)>,
}

impl Statement {
    /// This text closes the bracket of the routine's arguments, or of the query.
    pub(super) const END: &str = ") AS reply";

    /// `SELECT … FROM `, with the columns of an `R` in what is to be called `reply`.
    pub(super) fn selecting<R: Decode>() -> Self {
        let mut statement = Self { text: SelectList::of::<R>(), values: Vec::with_capacity(24) };
        statement.push(" FROM ");
        statement
    }

    pub(super) fn push(&mut self, sql: &str) -> &mut Self {
        self.text.push_str(sql);
        self
    }

    pub(super) fn bind(&mut self, value: Value) -> &mut Self {
        let start = self.text.len();
        write!(self.text, "${}", self.values.len() + 1).ok();
        self.values.push((start..self.text.len(), value));
        self
    }

    /// The same call with an earlier deadline. This relies on the deadline being the last argument.
    pub(super) fn having_spent(&self, spent: Duration) -> Self {
        let mut again = self.clone();
        again.text.truncate(self.text.len() - Self::END.len());
        again.push(" - ").bind(Value::Interval(Some(Length(spent)))).push(Self::END);
        again
    }

    #[cfg(any(feature = "sqlx", feature = "tokio-postgres"))]
    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    #[cfg(any(feature = "sqlx", feature = "tokio-postgres"))]
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.values.iter().map(|(_, value)| value)
    }

    /// Each piece of the text between parameters, with the value that follows it. diesel numbers the parameters itself.
    #[cfg(feature = "diesel")]
    pub(crate) fn pieces(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        let end = self.text.len();
        let places = self.values.iter().map(|(place, value)| (place.clone(), Some(value)));
        places.chain([(end..end, None)]).scan(0, |start, (place, value)| {
            Some((&self.text[std::mem::replace(start, place.end)..place.start], value))
        })
    }
}
