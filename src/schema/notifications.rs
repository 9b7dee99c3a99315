//! Waking the readers of the outbox.

use diesel::connection::LoadConnection;
use diesel::dsl::sql;
use diesel::pg::Pg;
use diesel::prelude::*;
use diesel::sql_types::Bool;

use super::upgrade::{end_autovacuum, with_short_waits};
use crate::retry::giving_way;
use crate::types::{Error, Result};

/// Whether a commit that changes names tells the connections that listen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Notifications {
    /// It sends `NOTIFY` on [`outbox::CHANNEL`](crate::outbox::CHANNEL).
    On,
    /// It sends nothing. This is how a database starts.
    Off,
}

const IS_ON: &str = "EXISTS (
    SELECT FROM pg_catalog.pg_trigger WHERE tgrelid = 'name_registry.changes'::regclass AND tgname = 'notify_of_change'
)";

/// An `AFTER` trigger would queue an event for each row of an import.
const TURN_ON: &str =
    "CREATE OR REPLACE TRIGGER notify_of_change BEFORE INSERT ON name_registry.changes
    FOR EACH ROW EXECUTE FUNCTION name_registry.notify_of_change()";

const TURN_OFF: &str = "DROP TRIGGER IF EXISTS notify_of_change ON name_registry.changes";

/// Lets readers of the outbox wake on `LISTEN` instead of polling often. The setting belongs to the
/// database, holds for every server and outlasts upgrades. It can change while the game runs.
///
/// PostgreSQL commits transactions that notify one at a time, which slows renames. They cannot use
/// `PREPARE TRANSACTION`, and Citus refuses the trigger that this adds. The role must own the schema.
///
/// # Errors
///
/// [`Error::NotMigrated`]; [`Error::LockTimeout`] when another transaction stayed in the way for about
/// ten seconds.
pub fn set_notifications<C: LoadConnection<Backend = Pg>>(
    conn: &mut C,
    wanted: Notifications,
) -> Result<()> {
    let is_on: bool =
        diesel::select(sql::<Bool>(IS_ON)).get_result(conn).map_err(Error::from_own_query)?;
    let statement = match (wanted, is_on) {
        (Notifications::On, false) => TURN_ON,
        (Notifications::Off, true) => TURN_OFF,
        _ => return Ok(()),
    };
    let statements = end_autovacuum("changes") + statement;
    giving_way(|_| {
        conn.transaction(|conn| {
            with_short_waits(conn, |conn| {
                conn.batch_execute(&statements).map_err(Error::from_own_query)
            })
        })
    })
}
