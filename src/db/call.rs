//! The statement `SELECT name_registry.routine(..)` and its arguments.
//!
//! Unlike `sql_query`, diesel caches it, and it is the only form of call that Citus delegates.

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use diesel::QueryResult;
use diesel::data_types::PgInterval;
use diesel::pg::Pg;
use diesel::query_builder::{AstPass, QueryFragment};
use diesel::sql_types::{
    self, Array, BigInt, Binary, Bool, Integer, Interval, Nullable, Text, Timestamptz,
};
use uuid::Uuid;

use super::op::Body;
use super::{Op, Row};
use crate::types::{Actor, DEFAULT_WAIT_LIMIT, Error, Namespace, Owner, Result, TokenHash};

/// Calls a routine with arguments of any types that convert to [`Arg`].
macro_rules! call {
    ($routine:ident($($arg:expr),* $(,)?)) => {
        $crate::db::Call::new(stringify!($routine), vec![$($arg.into()),*])
    };
}

/// A value of one of the schema's composite types.
macro_rules! composite {
    ($type:ident($($field:expr),* $(,)?)) => {
        $crate::db::Arg::Composite(stringify!($type), vec![$($field.into()),*])
    };
}
pub(crate) use {call, composite};

#[derive(Clone)]
pub(crate) struct Call {
    select: &'static str,
    routine: &'static str,
    args: Arc<Vec<Arg>>,
    wait: Option<Wait>,
}

/// In milliseconds, as `lock_timeout` is.
#[derive(Clone, Copy)]
struct Wait {
    limit: i32,
    spent: i32,
}

fn milliseconds(duration: Duration) -> i32 {
    duration.as_millis().try_into().unwrap_or(i32::MAX)
}

impl Call {
    pub(crate) fn new(routine: &'static str, args: Vec<Arg>) -> Self {
        Self { select: "SELECT name_registry.", routine, args: args.into(), wait: None }
    }

    pub(super) fn and(mut self, arg: Arg) -> Self {
        Arc::make_mut(&mut self.args).push(arg);
        self
    }

    /// For a routine that can wait for a lock, and so takes `p_wait`.
    pub(crate) fn within(mut self, wait_limit: Duration) -> Self {
        self.wait = Some(Wait { limit: milliseconds(wait_limit), spent: 0 });
        self
    }

    pub(super) fn wait_limit(&self) -> Duration {
        let limit = |wait: Wait| Duration::from_millis(wait.limit.unsigned_abs().into());
        self.wait.map_or(DEFAULT_WAIT_LIMIT, limit)
    }

    pub(super) fn having_waited(mut self, waited: Duration) -> Self {
        self.wait = self.wait.map(|wait| Wait { spent: milliseconds(waited), ..wait });
        self
    }

    /// For a routine that returns one value.
    pub(crate) fn decode<R: Row, T>(
        self,
        decode: impl FnOnce(R) -> Result<T> + Send + 'static,
    ) -> Op<R, T> {
        self.then(|row| decode(row).map(Op::Ready))
    }

    /// For a routine whose value can lead to another call.
    pub(crate) fn then<R: Row, T>(
        self,
        next: impl FnOnce(R) -> Result<Op<R, T>> + Send + 'static,
    ) -> Op<R, T> {
        Op::ask(Body::Call(self), |mut rows| {
            next(rows.pop().ok_or_else(|| Error::UnexpectedReply("no row".to_owned()))?)
        })
    }

    /// For a routine that returns a table.
    pub(crate) fn decode_table<R: Row, T>(
        mut self,
        decode: impl FnOnce(Vec<R>) -> Result<T> + Send + 'static,
    ) -> Op<R, T> {
        self.select = "SELECT * FROM name_registry.";
        Op::ask(Body::Call(self), |rows| decode(rows).map(Op::Ready))
    }
}

impl QueryFragment<Pg> for Call {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        out.push_sql(self.select);
        out.push_sql(self.routine);
        let Some(wait) = &self.wait else { return push_list(&mut out, "(", &self.args, ")") };

        // By name, so that a later revision can put more arguments before it.
        push_list(&mut out, "(", &self.args, ", p_wait => name_registry.wait_limit(")?;
        out.push_bind_param::<Integer, _>(&wait.limit)?;
        out.push_sql(", ");
        out.push_bind_param::<Integer, _>(&wait.spent)?;
        out.push_sql("))");
        Ok(())
    }
}

/// A null is bound with its type, so that a routine has one SQL text and one prepared statement.
#[derive(Clone)]
pub(crate) enum Arg {
    Namespace(String),
    Text(Option<String>),
    Texts(Vec<String>),
    Bytes(Vec<u8>),
    Bool(bool),
    Integer(i32),
    BigInt(Option<i64>),
    BigInts(Vec<i64>),
    Interval(Option<PgInterval>),
    Time(Option<DateTime<Utc>>),
    Uuid(Option<Uuid>),
    Composite(&'static str, Vec<Arg>),
    Array(Vec<Arg>),
}

impl Arg {
    fn push<'b>(&'b self, out: &mut AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        match self {
            // Citus keeps a delegated routine to the very constant that it was called with, and
            // compares collations too. A routine's text takes its collation from its arguments.
            Self::Namespace(value) => {
                out.push_bind_param::<Text, _>(value)?;
                out.push_sql(r#" COLLATE "C""#);
                Ok(())
            }
            Self::Text(value) => out.push_bind_param::<Nullable<Text>, _>(value),
            Self::Texts(value) => out.push_bind_param::<Array<Text>, _>(value),
            Self::Bytes(value) => out.push_bind_param::<Binary, _>(value),
            Self::Bool(value) => out.push_bind_param::<Bool, _>(value),
            Self::Integer(value) => out.push_bind_param::<Integer, _>(value),
            Self::BigInt(value) => out.push_bind_param::<Nullable<BigInt>, _>(value),
            Self::BigInts(value) => out.push_bind_param::<Array<BigInt>, _>(value),
            Self::Interval(value) => out.push_bind_param::<Nullable<Interval>, _>(value),
            Self::Time(value) => out.push_bind_param::<Nullable<Timestamptz>, _>(value),
            Self::Uuid(value) => out.push_bind_param::<Nullable<sql_types::Uuid>, _>(value),
            Self::Composite(name, fields) => {
                push_list(out, "ROW(", fields, ")::name_registry.")?;
                out.push_sql(name);
                Ok(())
            }
            Self::Array(items) => push_list(out, "ARRAY[", items, "]"),
        }
    }
}

fn push_list<'b>(
    out: &mut AstPass<'_, 'b, Pg>,
    open: &str,
    args: &'b [Arg],
    close: &str,
) -> QueryResult<()> {
    out.push_sql(open);
    for (index, arg) in args.iter().enumerate() {
        out.push_sql(if index == 0 { "" } else { ", " });
        arg.push(out)?;
    }
    out.push_sql(close);
    Ok(())
}

/// In microseconds alone, so that a day is 24 hours in every time zone.
fn interval(duration: Duration) -> PgInterval {
    PgInterval::from_microseconds(duration.as_micros().try_into().unwrap_or(i64::MAX))
}

macro_rules! args_from {
    ($($source:ty => |$value:ident| $arg:expr,)*) => {$(
        impl From<$source> for Arg {
            fn from($value: $source) -> Self {
                $arg
            }
        }
    )*};
}

args_from! {
    &str => |text| Some(text).into(),
    Option<&str> => |text| Arg::Text(text.map(str::to_owned)),
    Vec<String> => |texts| Arg::Texts(texts),
    &Namespace => |namespace| Arg::Namespace(namespace.to_string()),
    &Owner => |owner| owner.as_str().into(),
    &Actor => |actor| actor.as_str().into(),
    Vec<u8> => |bytes| Arg::Bytes(bytes),
    TokenHash => |hash| Arg::Bytes(hash.0.to_vec()),
    bool => |flag| Arg::Bool(flag),
    i32 => |number| Arg::Integer(number),
    usize => |count| Arg::Integer(count.try_into().unwrap_or(i32::MAX)),
    i64 => |number| Some(number).into(),
    Option<i64> => |number| Arg::BigInt(number),
    Vec<i64> => |numbers| Arg::BigInts(numbers),
    Duration => |duration| Some(duration).into(),
    Option<Duration> => |duration| Arg::Interval(duration.map(interval)),
    Option<DateTime<Utc>> => |time| Arg::Time(time),
    Uuid => |id| Some(id).into(),
    Option<Uuid> => |id| Arg::Uuid(id),
}
