//! Statements and rows as diesel sends and reads them.

use std::sync::Arc;

use diesel::QueryResult;
use diesel::data_types::PgInterval;
use diesel::deserialize::{self, FromSql, QueryableByName};
use diesel::expression::expression_types::Untyped;
use diesel::pg::{Pg, PgValue};
use diesel::query_builder::{AstPass, Query, QueryFragment, QueryId};
use diesel::row::{Field as _, NamedRow};
use diesel::serialize::{self, Output, ToSql};
use diesel::sql_types::{
    Array, BigInt, Binary, Bool, Integer, Interval, Nullable, Text, Timestamptz, Uuid,
};

use super::statement::Length;
use super::{Column, Columns, Statement, Value};

/// Unlike `sql_query`, diesel prepares it once for each connection.
pub(super) struct DieselQuery(pub(super) Arc<Statement>);

impl Query for DieselQuery {
    type SqlType = Untyped;
}

impl diesel::query_dsl::RunQueryDslSupport for DieselQuery {}

/// No static id: diesel then caches by the SQL text, and one id would make it run the wrong one.
impl QueryId for DieselQuery {
    type QueryId = ();
    const HAS_STATIC_QUERY_ID: bool = false;
}

impl QueryFragment<Pg> for DieselQuery {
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
    /// In microseconds alone, so that a day is 24 hours in every time zone.
    fn to_sql<'b>(&'b self, out: &mut Output<'b, '_, Pg>) -> serialize::Result {
        let micros = self.0.as_micros().try_into()?;
        ToSql::<Interval, Pg>::to_sql(&PgInterval::from_microseconds(micros), &mut out.reborrow())
    }
}

pub(super) struct DieselRow(pub(super) Columns);

impl QueryableByName<Pg> for DieselRow {
    fn build<'a>(row: &impl NamedRow<'a, Pg>) -> deserialize::Result<Self> {
        let fields = (0..row.field_count()).filter_map(|index| diesel::row::Row::get(row, index));
        let columns = fields.map(|field| field.value().map(column).transpose());
        Ok(Self(columns.collect::<Result<Vec<_>, _>>()?.into_iter()))
    }
}

/// The ids of built-in types are the same in every PostgreSQL.
fn column(value: PgValue<'_>) -> deserialize::Result<Column> {
    Ok(match value.get_oid().get() {
        16 => Column::Bool(FromSql::<Bool, Pg>::from_sql(value)?),
        20 => Column::BigInt(FromSql::<BigInt, Pg>::from_sql(value)?),
        25 => Column::Text(FromSql::<Text, Pg>::from_sql(value)?),
        1184 => Column::Time(FromSql::<Timestamptz, Pg>::from_sql(value)?),
        2950 => Column::Uuid(FromSql::<Uuid, Pg>::from_sql(value)?),
        other => return Err(format!("a column of type {other}").into()),
    })
}
