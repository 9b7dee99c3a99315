//! sqlx, whose connections keep their prepared statements.

use std::task::{Context, Waker};

use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::types::PgInterval;
use sqlx::postgres::{PgArgumentBuffer, PgDatabaseError, PgHasArrayType, PgRow, PgTypeInfo};
use sqlx::{
    AssertSqlSafe, Column as _, Connection as _, Encode, Error, PgConnection, Postgres, Row as _,
    Type,
};

use super::{AsyncConnection, Sqlx};
use crate::db::{Column, ColumnType, Columns, Driver, Length, Nesting, Statement, Value};
use crate::types::DriverError;

impl<C: AsMut<PgConnection> + Send> AsyncConnection<Sqlx> for C {}

impl<C: AsMut<PgConnection> + Send> Driver<Sqlx> for C {
    type Error = Error;
    type Transaction<'a> = PgConnection;

    fn nesting(&mut self) -> sqlx::Result<Nesting> {
        Ok(if self.as_mut().is_in_transaction() { Nesting::Inside } else { Nesting::Outside })
    }

    async fn send_statement(&mut self, statement: &Statement) -> sqlx::Result<Vec<Columns>> {
        let query = sqlx::query(AssertSqlSafe(statement.text()));
        let query = statement.values().fold(query, |query, value| match value {
            Value::Text(it) => query.bind(it),
            Value::Texts(it) => query.bind(it),
            Value::Bytes(it) => query.bind(it),
            Value::ByteStrings(it) => query.bind(it),
            Value::Bool(it) => query.bind(it),
            Value::Integer(it) => query.bind(it),
            Value::BigInt(it) => query.bind(it),
            Value::BigInts(it) => query.bind(it),
            Value::Interval(it) => query.bind(it),
            Value::Intervals(it) => query.bind(it),
            Value::Time(it) => query.bind(it),
            Value::Uuid(it) => query.bind(it),
            #[cfg(feature = "import")]
            Value::Uuids(it) => query.bind(it),
        });
        query.fetch_all(self.as_mut()).await?.iter().map(columns).collect()
    }

    async fn send_script(&mut self, script: &str) -> sqlx::Result<()> {
        sqlx::raw_sql(AssertSqlSafe(script)).execute(self.as_mut()).await.map(drop)
    }

    async fn transact<T, E: From<Error>>(
        &mut self,
        work: impl AsyncFnOnce(&mut PgConnection) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut outer =
            Outer { is_at_risk: self.as_mut().is_in_transaction(), conn: self.as_mut() };
        let mut transaction = outer.conn.begin().await?;
        outer.is_at_risk = false;

        let result = work(&mut transaction).await;
        if result.is_ok() {
            transaction.commit().await?;
        } else {
            // Dropping the transaction would keep its locks until the connection is next used. An error of the rollback
            // is ignored, because the first error says more.
            transaction.rollback().await.ok();
        }
        result
    }
}

/// If a savepoint's future is dropped while it begins, sqlx also rolls back the transaction around it. The host's later
/// statements would then commit one by one, and its own commit would succeed. So this guard begins an aborted
/// transaction in place of the lost one.
struct Outer<'a> {
    conn: &'a mut PgConnection,
    is_at_risk: bool,
}

impl Drop for Outer<'_> {
    fn drop(&mut self) {
        const ABORTED: &str = "BEGIN; DO $$ BEGIN RAISE serialization_failure
            USING MESSAGE = 'the transaction was rolled back, because a savepoint was dropped as it began'; END $$";

        if self.is_at_risk && !self.conn.is_in_transaction() {
            // One poll queues the statement. The future is then leaked, because dropping it would undo the statement.
            let mut beginning = Box::pin(self.conn.begin_with(ABORTED));
            drop(beginning.as_mut().poll(&mut Context::from_waker(Waker::noop())));
            std::mem::forget(beginning);
        }
    }
}

fn columns(row: &PgRow) -> sqlx::Result<Columns> {
    let read = |(index, column): (usize, &sqlx::postgres::PgColumn)| {
        let oid = column.type_info().oid().unwrap_or_default().0;
        Ok(match ColumnType::of(oid).map_err(Error::Decode)? {
            ColumnType::Text => row.try_get::<Option<_>, _>(index)?.map(Column::Text),
            ColumnType::Bool => row.try_get::<Option<_>, _>(index)?.map(Column::Bool),
            ColumnType::BigInt => row.try_get::<Option<_>, _>(index)?.map(Column::BigInt),
            ColumnType::Time => row.try_get::<Option<_>, _>(index)?.map(Column::Time),
            ColumnType::Uuid => row.try_get::<Option<_>, _>(index)?.map(Column::Uuid),
        })
    };
    row.columns().iter().enumerate().map(read).collect::<sqlx::Result<_>>().map(Vec::into_iter)
}

impl Type<Postgres> for Length {
    fn type_info() -> PgTypeInfo {
        PgInterval::type_info()
    }
}

impl PgHasArrayType for Length {
    fn array_type_info() -> PgTypeInfo {
        PgInterval::array_type_info()
    }
}

impl Encode<'_, Postgres> for Length {
    fn encode_by_ref(&self, out: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
        PgInterval { months: 0, days: 0, microseconds: self.microseconds() }.encode_by_ref(out)
    }
}

impl DriverError for Error {
    fn sqlstate(&self) -> Option<String> {
        Some(self.as_database_error()?.code()?.into_owned())
    }

    fn constraint(&self) -> Option<&str> {
        self.as_database_error()?.constraint()
    }

    fn has_no_connection(&self) -> bool {
        matches!(self, Self::Io(_) | Self::PoolTimedOut)
    }

    fn is_from_postgres(&self) -> bool {
        let error = self.as_database_error().and_then(|error| error.try_downcast_ref());
        error.and_then(PgDatabaseError::routine).is_some()
    }
}
