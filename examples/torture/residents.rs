//! The host's rows for the owners that travel between the fixed world and the roaming one.

use diesel::prelude::*;
use name_registry::{Change, Namespace};

use crate::game::{receipts, residents};

/// Keeps a statement under PostgreSQL's limit on parameters.
const ROWS_AT_ONCE: usize = 5000;

/// An owner can come back before the row of its last stay is deleted.
pub fn store(conn: &mut PgConnection, change: &Change) -> QueryResult<()> {
    let row = (residents::name.eq(change.name()), residents::version.eq(i64::from(change.version)));
    diesel::insert_into(residents::table)
        .values((residents::owner.eq(change.owner.as_str()), row))
        .on_conflict(residents::owner)
        .do_update()
        .set(row)
        .execute(conn)
        .map(drop)
}

/// Spares the row of an owner that has come back since it left.
pub fn remove(conn: &mut PgConnection, moved_out: &Change) -> QueryResult<()> {
    diesel::delete(residents::table.find(moved_out.owner.as_str()))
        .filter(residents::version.lt(i64::from(moved_out.version)))
        .execute(conn)
        .map(drop)
}

/// The host's part of a move.
pub fn copy_all(
    source: &mut PgConnection,
    target: &mut PgConnection,
    namespace: &Namespace,
) -> QueryResult<()> {
    let residents: Vec<Resident> = residents::table.load(source)?;
    let receipts: Vec<Receipt> =
        receipts::table.filter(receipts::namespace.eq(namespace.as_str())).load(source)?;

    remove_all(target, namespace)?;
    diesel::insert_into(residents::table).values(residents).execute(target)?;
    for chunk in receipts.chunks(ROWS_AT_ONCE) {
        diesel::insert_into(receipts::table).values(chunk).execute(target)?;
    }
    Ok(())
}

pub fn remove_all(conn: &mut PgConnection, namespace: &Namespace) -> QueryResult<()> {
    diesel::delete(residents::table).execute(conn)?;
    let its_receipts = receipts::table.filter(receipts::namespace.eq(namespace.as_str()));
    diesel::delete(its_receipts).execute(conn).map(drop)
}

#[derive(Queryable, Insertable)]
struct Resident {
    owner: String,
    name: String,
    version: i64,
}

#[derive(Queryable, Insertable)]
struct Receipt {
    request: String,
    namespace: String,
    owner: String,
    version: i64,
}
