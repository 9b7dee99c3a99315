//! The statement `SELECT … FROM routine(…)`, with its arguments by name.

use std::time::Duration;

use chrono::{DateTime, NaiveDate, Utc};
use uuid::Uuid;

use super::decode::read_rows;
use super::{Columns, Decode, Length, Op, Reply, Statement, Value, Verdict};
use crate::revision::PREFIX;
use crate::types::{Actor, Namespace, Owner, Result, TokenHash};

/// Calls a routine. `name = value` is its argument `p_name`, of any type that converts to [`Arg`].
macro_rules! call {
    ($routine:ident($($name:ident = $value:expr),* $(,)?)) => {
        $crate::db::Routine::new(stringify!($routine), vec![$((stringify!($name), $value.into())),*])
    };
}

/// A value of one of the routines' composite types.
macro_rules! composite {
    ($type:ident($($field:expr),* $(,)?)) => {
        $crate::db::Arg::Composite(stringify!($type), vec![$($field.into()),*])
    };
}
pub(crate) use {call, composite};

/// A routine and all its arguments except the deadline.
#[derive(Clone)]
pub(crate) struct Routine {
    name: &'static str,
    args: Vec<(&'static str, Arg)>,
}

impl Routine {
    pub(crate) fn new(name: &'static str, args: Vec<(&'static str, Arg)>) -> Self {
        Self { name, args }
    }

    pub(crate) fn within(self, wait_limit: Duration) -> Call {
        Call { routine: self, wait_limit }
    }
}

#[derive(Clone)]
pub(crate) struct Call {
    routine: Routine,
    wait_limit: Duration,
}

impl Call {
    pub(crate) fn and(mut self, name: &'static str, arg: Arg) -> Self {
        self.routine.args.push((name, arg));
        self
    }

    /// For a routine that returns one row, which can lead to another call.
    pub(crate) fn then<R: Decode, T>(
        self,
        next: impl FnOnce(R) -> Result<Op<T>> + Send + 'static,
    ) -> Op<T> {
        self.ask(|mut rows: Vec<R>| next(R::required(rows.pop(), "a row")?))
    }

    /// For a routine that returns one row.
    pub(crate) fn row<R: Decode, T>(
        self,
        finish: impl FnOnce(R) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        self.then(|row| finish(row).map(Op::ready))
    }

    /// For a routine that returns only a verdict.
    pub(crate) fn done(self) -> Op<()> {
        self.row(|verdict: Verdict| verdict.into_outcome().map(drop))
    }

    /// For a routine that returns any number of rows. A row that has only nulls is skipped.
    pub(crate) fn rows<R: Decode, T>(
        self,
        finish: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        self.ask(|rows| finish(rows).map(Op::ready))
    }

    /// For a routine that returns a refusal or a list.
    pub(crate) fn list<R: Decode, T>(
        self,
        finish: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Op<T> {
        self.rows(|rows: Vec<Reply<R>>| {
            finish(rows.into_iter().filter_map(Reply::into_item).collect::<Result<_>>()?)
        })
    }

    /// For a routine that returns any number of rows, which can lead to another call.
    pub(crate) fn ask<R: Decode, T>(
        self,
        next: impl FnOnce(Vec<R>) -> Result<Op<T>> + Send + 'static,
    ) -> Op<T> {
        let wait_limit = self.wait_limit;
        Op::ask(self.statement::<R>(), wait_limit, |rows: Vec<Columns>| {
            let rows = read_rows::<R>(rows)?;
            let is_replay = rows.first().is_some_and(R::is_replay);
            Ok(match next(rows)? {
                Op::Ready(value, _) if is_replay => Op::Ready(value, "replayed"),
                op => op,
            })
        })
    }

    /// Citus sends a call to a worker only in this form, with nothing else in the statement.
    fn statement<R: Decode>(self) -> Statement {
        let mut statement = Statement::selecting::<R>();
        statement.push(PREFIX).push(self.routine.name).push("(");
        for (name, arg) in self.routine.args {
            arg.write(statement.push("p_").push(name).push(" => "), Place::Alone);
            statement.push(", ");
        }
        statement.push("p_deadline => ").push(PREFIX).push("deadline(");
        statement
            .bind(Value::Interval(Some(Length(self.wait_limit))))
            .push(")")
            .push(Statement::END);
        statement
    }
}

#[derive(Clone)]
pub(crate) enum Arg {
    Value(Value),
    Namespace(String),
    /// A label of an enum, or a null of any type.
    Label(Option<&'static str>),
    /// The name of an enum and one of its labels, for a label that can differ between the items of a list.
    VaryingLabel(&'static str, Option<&'static str>),
    Composite(&'static str, Vec<Arg>),
    Array(Vec<Arg>),
}

/// Where an argument stands.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Outside a list. A label, a flag or a null is written into the SQL text, where it costs the database nothing.
    Alone,
    /// In a list. Such values are bound as parameters, because otherwise every combination would need its own prepared
    /// statement.
    InList,
}

impl Arg {
    fn write(self, out: &mut Statement, place: Place) {
        match self {
            Self::Value(value) => match value.as_literal().filter(|_| place == Place::Alone) {
                Some(literal) => out.push(literal),
                None => out.bind(value),
            },
            // Citus limits a delegated routine to exactly the constant that it was called with, and compares collations
            // too. A routine's text values take their collation from its arguments.
            Self::Namespace(value) => out.bind(Value::Text(Some(value))).push(r#" COLLATE "C""#),
            // Citus cannot send a parameter that is cast to an enum.
            Self::VaryingLabel(name, label) if place == Place::InList => out
                .push(PREFIX)
                .push("as_")
                .push(name)
                .push("(")
                .bind(Value::Text(label.map(str::to_owned)))
                .push(")"),
            Self::Label(Some(label)) | Self::VaryingLabel(_, Some(label)) => {
                out.push("'").push(label).push("'")
            }
            Self::Label(None) | Self::VaryingLabel(_, None) => out.push("NULL"),
            Self::Composite(name, fields) => {
                Self::write_all(fields, out.push("ROW("), place).push(")::").push(PREFIX).push(name)
            }
            Self::Array(items) => {
                Self::write_all(items, out.push("ARRAY["), Place::InList).push("]")
            }
        };
    }

    fn write_all(args: Vec<Self>, out: &mut Statement, place: Place) -> &mut Statement {
        for (index, arg) in args.into_iter().enumerate() {
            arg.write(out.push(if index == 0 { "" } else { ", " }), place);
        }
        out
    }
}

/// chrono has earlier times than PostgreSQL does, so this raises such a time to one that PostgreSQL accepts. No stored
/// time is that early.
fn storable(time: DateTime<Utc>) -> DateTime<Utc> {
    let earliest = NaiveDate::from_yo_opt(-4700, 1).and_then(|day| day.and_hms_opt(0, 0, 0));
    earliest.map_or(time, |earliest| time.max(earliest.and_utc()))
}

impl From<Value> for Arg {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<&Namespace> for Arg {
    fn from(namespace: &Namespace) -> Self {
        Self::Namespace(namespace.to_string())
    }
}

macro_rules! args_from {
    ($($source:ty => |$value:ident| $arg:expr,)*) => {$(
        impl From<$source> for Arg {
            fn from($value: $source) -> Self {
                $arg.into()
            }
        }
    )*};
}

args_from! {
    &str => |text| Some(text),
    Option<&str> => |text| Value::Text(text.map(str::to_owned)),
    Vec<String> => |texts| Value::Texts(Some(texts.into_iter().map(Some).collect())),
    &Owner => |owner| owner.as_str(),
    &Actor => |actor| actor.as_str(),
    TokenHash => |hash| Value::Bytes(hash.0.to_vec()),
    bool => |flag| Value::Bool(flag),
    i32 => |number| Value::Integer(Some(number)),
    usize => |count| i32::try_from(count).unwrap_or(i32::MAX),
    i64 => |number| Some(number),
    Option<i64> => |number| Value::BigInt(number),
    Vec<i64> => |numbers| Value::BigInts(numbers),
    Duration => |duration| Some(duration),
    Option<Duration> => |duration| Value::Interval(duration.map(Length)),
    Vec<Duration> => |durations| Value::Intervals(durations.into_iter().map(Length).collect()),
    Option<DateTime<Utc>> => |time| Value::Time(time.map(storable)),
    Uuid => |id| Some(id),
    Option<Uuid> => |id| Value::Uuid(id),
}
