//! Waking the readers of the outbox.

use super::catalogue::exists;
use super::upgrade::{ShortWaits, end_autovacuum};
use crate::db::Driver;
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

const TRIGGER: &str = "FROM pg_catalog.pg_trigger WHERE tgrelid = 'name_registry.changes'::regclass AND tgname = 'notify_of_change'";

/// An `AFTER` trigger would queue an event for each row of an import.
const TURN_ON: &str =
    "CREATE OR REPLACE TRIGGER notify_of_change BEFORE INSERT ON name_registry.changes
    FOR EACH ROW EXECUTE FUNCTION name_registry.notify_of_change()";

const TURN_OFF: &str = "DROP TRIGGER IF EXISTS notify_of_change ON name_registry.changes";

pub(super) async fn set<C: Driver<D>, D>(conn: &mut C, wanted: Notifications) -> Result<()> {
    let statement = match (wanted, exists(conn, TRIGGER).await?) {
        (Notifications::On, false) => TURN_ON,
        (Notifications::Off, true) => TURN_OFF,
        _ => return Ok(()),
    };
    let script = end_autovacuum("changes") + statement;
    giving_way(conn, async move |conn, _| {
        conn.transact(async move |conn| {
            let short_waits = ShortWaits::begin(conn).await?;
            conn.send_script(&script).await.map_err(Error::from_own_query)?;
            short_waits.end(conn).await
        })
        .await
    })
    .await
}
