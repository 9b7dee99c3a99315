//! What a driver sends: SQL text, and the values that go into it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use uuid::Uuid;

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
    /// For the values of which there are only a few.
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

#[derive(Clone, Default)]
pub(crate) struct Statement {
    text: String,
    /// Each with the place in the text where its parameter belongs.
    values: Vec<(usize, Value)>,
}

impl Statement {
    pub(super) fn push(&mut self, sql: &str) -> &mut Self {
        self.text.push_str(sql);
        self
    }

    pub(super) fn bind(&mut self, value: Value) -> &mut Self {
        self.values.push((self.text.len(), value));
        self
    }

    /// The last value of a call is how much of its wait limit earlier attempts have used.
    pub(super) fn set_spent(&mut self, spent: Duration) {
        if let Some((_, value)) = self.values.last_mut() {
            *value = Value::Interval(Some(Length(spent)));
        }
    }

    /// Each stretch of the text, with the value that follows it.
    pub(super) fn pieces(&self) -> impl Iterator<Item = (&str, Option<&Value>)> {
        let ends = self.values.iter().map(|(end, value)| (*end, Some(value)));
        ends.chain([(self.text.len(), None)]).scan(0, |start, (end, value)| {
            Some((&self.text[std::mem::replace(start, end)..end], value))
        })
    }
}
