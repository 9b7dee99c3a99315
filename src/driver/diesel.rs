//! diesel's blocking connections, and the statements, rows and errors that diesel-async has too.

use std::future::ready;
use std::time::Duration;

use diesel::connection::{LoadConnection, TransactionManager as _, TransactionManagerStatus};
use diesel::data_types::PgInterval;
use diesel::deserialize::{self, FromSql, QueryableByName};
use diesel::expression::expression_types::Untyped;
use diesel::pg::{Pg, PgValue};
use diesel::query_builder::{AstPass, QueryFragment, QueryId};
use diesel::result::{DatabaseErrorKind, Error};
use diesel::row::{Field as _, NamedRow};
use diesel::serialize::{self, Output, ToSql};
use diesel::sql_types::{
    Array, BigInt, Binary, Bool, Integer, Interval, Nullable, Text, Timestamptz, Uuid,
};
use diesel::{QueryResult, RunQueryDsl as _};

use crate::db::{Column, ColumnType, Columns, Driver, Length, Nesting, Statement, Value, block_on};
use crate::types::DriverError;

/// The marker of this driver.
pub(crate) struct Blocking;

impl<C: LoadConnection<Backend = Pg>> Driver<Blocking> for C {
    type Error = Error;
    type Transaction<'a> = C;

    fn nesting(&mut self) -> QueryResult<Nesting> {
        let is_broken = C::TransactionManager::is_broken_transaction_manager(self);
        nesting(C::TransactionManager::transaction_manager_status_mut(self), is_broken)
    }

    fn send_statement(
        &mut self,
        statement: &Statement,
    ) -> impl Future<Output = QueryResult<Vec<Columns>>> + Send {
        let rows = Query(statement).load(self);
        ready(rows.map(|rows| rows.into_iter().map(|Row(columns)| columns).collect()))
    }

    fn send_script(&mut self, script: &str) -> impl Future<Output = QueryResult<()>> + Send {
        ready(self.batch_execute(script))
    }

    fn transact<T, E: From<Error>>(
        &mut self,
        work: impl AsyncFnOnce(&mut C) -> Result<T, E>,
    ) -> impl Future<Output = Result<T, E>> {
        ready(self.transaction(|conn| block_on(work(conn))))
    }

    fn pause_for(&mut self, length: Duration) -> impl Future<Output = ()> + Send {
        std::thread::sleep(length);
        ready(())
    }
}

/// diesel reports a connection with an open transaction as broken, unless the transaction is a test transaction. That
/// is how the two are told apart here.
pub(super) fn nesting(
    status: &mut TransactionManagerStatus,
    is_broken: bool,
) -> QueryResult<Nesting> {
    Ok(match (status.transaction_depth()?.map_or(0, u32::from), is_broken) {
        (0, false) => Nesting::Outside,
        // A future was dropped while it began a transaction, which the server may have open.
        (0, true) => return Err(Error::BrokenTransactionManager),
        (_, true) => Nesting::Inside,
        (1, false) => Nesting::Test,
        (_, false) => Nesting::InsideTest,
    })
}

/// A statement that diesel prepares once for each connection, which it does not do for `sql_query`.
pub(super) struct Query<'a>(pub(super) &'a Statement);

impl diesel::query_builder::Query for Query<'_> {
    type SqlType = Untyped;
}

impl diesel::query_dsl::RunQueryDslSupport for Query<'_> {}

/// With no static id, diesel caches each statement by its SQL text. With one id for all, it would run the wrong
/// statement.
impl QueryId for Query<'_> {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl QueryFragment<Pg> for Query<'_> {
    fn walk_ast<'b>(&'b self, mut out: AstPass<'_, 'b, Pg>) -> QueryResult<()> {
        for (sql, value) in self.0.pieces() {
            out.push_sql(sql);
            match value {
                None => {}
                Some(Value::Text(it)) => out.push_bind_param::<Nullable<Text>, _>(it)?,
                Some(Value::Texts(it)) => {
                    out.push_bind_param::<Nullable<Array<Nullable<Text>>>, _>(it)?
                }
                Some(Value::Bytes(it)) => out.push_bind_param::<Binary, _>(it)?,
                Some(Value::ByteStrings(it)) => out.push_bind_param::<Array<Binary>, _>(it)?,
                Some(Value::Bool(it)) => out.push_bind_param::<Bool, _>(it)?,
                Some(Value::Integer(it)) => out.push_bind_param::<Nullable<Integer>, _>(it)?,
                Some(Value::BigInt(it)) => out.push_bind_param::<Nullable<BigInt>, _>(it)?,
                Some(Value::BigInts(it)) => out.push_bind_param::<Array<BigInt>, _>(it)?,
                Some(Value::Interval(it)) => out.push_bind_param::<Nullable<Interval>, _>(it)?,
                Some(Value::Intervals(it)) => out.push_bind_param::<Array<Interval>, _>(it)?,
                Some(Value::Time(it)) => out.push_bind_param::<Nullable<Timestamptz>, _>(it)?,
                Some(Value::Uuid(it)) => out.push_bind_param::<Nullable<Uuid>, _>(it)?,
                #[cfg(feature = "import")]
                Some(Value::Uuids(it)) => out.push_bind_param::<Array<Uuid>, _>(it)?,
            }
        }
        Ok(())
    }
}

impl ToSql<Interval, Pg> for Length {
    fn to_sql<'b>(&'b self, out: &mut Output<'b, '_, Pg>) -> serialize::Result {
        let interval = PgInterval::from_microseconds(self.microseconds());
        ToSql::<Interval, Pg>::to_sql(&interval, &mut out.reborrow())
    }
}

pub(super) struct Row(pub(super) Columns);

impl QueryableByName<Pg> for Row {
    fn build<'a>(row: &impl NamedRow<'a, Pg>) -> deserialize::Result<Self> {
        let fields = (0..row.field_count()).filter_map(|index| diesel::row::Row::get(row, index));
        let columns = fields.map(|field| field.value().map(column).transpose());
        Ok(Self(columns.collect::<Result<Vec<_>, _>>()?.into_iter()))
    }
}

fn column(value: PgValue<'_>) -> deserialize::Result<Column> {
    Ok(match ColumnType::of(value.get_oid().get())? {
        ColumnType::Text => Column::Text(FromSql::<Text, Pg>::from_sql(value)?),
        ColumnType::Bool => Column::Bool(FromSql::<Bool, Pg>::from_sql(value)?),
        ColumnType::BigInt => Column::BigInt(FromSql::<BigInt, Pg>::from_sql(value)?),
        ColumnType::Time => Column::Time(FromSql::<Timestamptz, Pg>::from_sql(value)?),
        ColumnType::Uuid => Column::Uuid(FromSql::<Uuid, Pg>::from_sql(value)?),
    })
}

impl DriverError for Error {
    fn sqlstate(&self) -> Option<String> {
        match self {
            Self::DatabaseError(_, info) => Some(info.sqlstate()?.to_string()),
            Self::RollbackErrorOnCommit { commit_error, .. } => commit_error.sqlstate(),
            _ => None,
        }
    }

    fn constraint(&self) -> Option<&str> {
        match self {
            Self::DatabaseError(_, info) => info.constraint_name(),
            _ => None,
        }
    }

    fn has_no_connection(&self) -> bool {
        use DatabaseErrorKind::{ClosedConnection, UnableToSendCommand, Unknown};

        match self {
            Self::DatabaseError(ClosedConnection, _) | Self::BrokenTransactionManager => true,
            // Every error from the server has an SQLSTATE. An error without it means that the driver gave up.
            Self::DatabaseError(UnableToSendCommand | Unknown, info) => info.sqlstate().is_none(),
            Self::RollbackErrorOnCommit { commit_error, .. } => commit_error.has_no_connection(),
            _ => false,
        }
    }
}
