//! tokio-postgres, alone or from deadpool-postgres.

use std::error::Error as _;

use bytes::{BufMut as _, BytesMut};
use tokio_postgres::types::{IsNull, ToSql, Type, accepts, to_sql_checked};
use tokio_postgres::{Error, Row};

use super::{AsyncConnection, TokioPostgres};
use crate::db::{Column, ColumnType, Columns, Driver, Length, Nesting, Statement, Value};
use crate::types::DriverError;

/// The type of a connection says whether it is in a transaction.
macro_rules! connection {
    ($connection:ty: $nesting:ident, $query:ident, $transaction:ident) => {
        impl AsyncConnection<TokioPostgres> for $connection {}

        impl Driver<TokioPostgres> for $connection {
            type Error = Error;
            type Transaction<'a> = $transaction::Transaction<'a>;

            fn nesting(&mut self) -> Result<Nesting, Error> {
                Ok(Nesting::$nesting)
            }

            async fn send_statement(
                &mut self,
                statement: &Statement,
            ) -> Result<Vec<Columns>, Error> {
                let values: Vec<_> = statement.values().map(typed).collect();
                $query!(self, statement.text(), values)?.iter().map(columns).collect()
            }

            async fn send_script(&mut self, script: &str) -> Result<(), Error> {
                self.batch_execute(script).await
            }

            async fn transact<T, E: From<Error>>(
                &mut self,
                work: impl AsyncFnOnce(&mut Self::Transaction<'_>) -> Result<T, E>,
            ) -> Result<T, E> {
                // Dropping the transaction sends the rollback at once.
                let mut transaction = self.transaction().await?;
                let value = work(&mut transaction).await?;
                transaction.commit().await?;
                Ok(value)
            }
        }
    };
}

/// A bare client has nowhere to keep a prepared statement, so the server plans each call anew.
macro_rules! unprepared {
    ($conn:expr, $text:expr, $values:expr) => {
        $conn.query_typed($text, &$values).await
    };
}

connection!(tokio_postgres::Client: Outside, unprepared, tokio_postgres);
connection!(tokio_postgres::Transaction<'_>: Inside, unprepared, tokio_postgres);

#[cfg(feature = "deadpool-postgres")]
macro_rules! cached {
    ($conn:expr, $text:expr, $values:expr) => {{
        let (values, types): (Vec<_>, Vec<_>) = $values.into_iter().unzip();
        let prepared = $conn.prepare_typed_cached($text, &types).await?;
        $conn.query(&prepared, &values).await
    }};
}

#[cfg(feature = "deadpool-postgres")]
connection!(deadpool_postgres::Client: Outside, cached, deadpool_postgres);
#[cfg(feature = "deadpool-postgres")]
connection!(deadpool_postgres::ClientWrapper: Outside, cached, deadpool_postgres);
#[cfg(feature = "deadpool-postgres")]
connection!(deadpool_postgres::Transaction<'_>: Inside, cached, deadpool_postgres);

fn typed(value: &Value) -> (&(dyn ToSql + Sync), Type) {
    match value {
        Value::Text(it) => (it, Type::TEXT),
        Value::Texts(it) => (it, Type::TEXT_ARRAY),
        Value::Bytes(it) => (it, Type::BYTEA),
        Value::ByteStrings(it) => (it, Type::BYTEA_ARRAY),
        Value::Bool(it) => (it, Type::BOOL),
        Value::Integer(it) => (it, Type::INT4),
        Value::BigInt(it) => (it, Type::INT8),
        Value::BigInts(it) => (it, Type::INT8_ARRAY),
        Value::Interval(it) => (it, Type::INTERVAL),
        Value::Intervals(it) => (it, Type::INTERVAL_ARRAY),
        Value::Time(it) => (it, Type::TIMESTAMPTZ),
        Value::Uuid(it) => (it, Type::UUID),
        #[cfg(feature = "import")]
        Value::Uuids(it) => (it, Type::UUID_ARRAY),
    }
}

fn columns(row: &Row) -> Result<Columns, Error> {
    let read = |(index, column): (usize, &tokio_postgres::Column)| {
        // Reading a column of any other type as text gives the driver's own error for it.
        Ok(match ColumnType::of(column.type_().oid()).unwrap_or(ColumnType::Text) {
            ColumnType::Text => row.try_get::<_, Option<_>>(index)?.map(Column::Text),
            ColumnType::Bool => row.try_get::<_, Option<_>>(index)?.map(Column::Bool),
            ColumnType::BigInt => row.try_get::<_, Option<_>>(index)?.map(Column::BigInt),
            ColumnType::Time => row.try_get::<_, Option<_>>(index)?.map(Column::Time),
            ColumnType::Uuid => row.try_get::<_, Option<_>>(index)?.map(Column::Uuid),
        })
    };
    row.columns().iter().enumerate().map(read).collect::<Result<_, _>>().map(Vec::into_iter)
}

/// The driver has no type for an interval, which is microseconds, days and months.
impl ToSql for Length {
    fn to_sql(
        &self,
        _: &Type,
        out: &mut BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Send + Sync>> {
        out.put_i64(self.microseconds());
        out.put_i32(0);
        out.put_i32(0);
        Ok(IsNull::No)
    }

    accepts!(INTERVAL);
    to_sql_checked!();
}

impl DriverError for Error {
    fn sqlstate(&self) -> Option<String> {
        Some(self.code()?.code().to_owned())
    }

    fn constraint(&self) -> Option<&str> {
        self.as_db_error()?.constraint()
    }

    fn is_from_postgres(&self) -> bool {
        self.as_db_error().is_some_and(|error| error.routine().is_some())
    }

    fn has_no_connection(&self) -> bool {
        self.is_closed() || self.source().is_some_and(<dyn std::error::Error>::is::<std::io::Error>)
    }
}
