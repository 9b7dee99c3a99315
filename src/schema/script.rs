//! The SQL that replaces the routines of an earlier revision, and that clears up after them.
//!
//! PostgreSQL does not lock a function that is running, so a call that began before an upgrade goes
//! on in the old routine and looks up its helpers by name. Each revision therefore has helpers of its
//! own: `helper.obstacle` in the source is `name_registry.r2_obstacle` in the database. The old ones
//! are dropped afterwards, once nothing can be using them.

use super::ledger::Entry;
use super::routines::{self, Kind, OLDEST_SERVED, REVISION};

/// They last for the call and leave no session state.
///
/// A routine sets `lock_timeout` to its wait limit, and naming it here is what puts it back. Plans
/// are cached, and one made while a table was near-empty would scan it for ever after.
const SETTINGS: &str =
    "SET lock_timeout = 5000 SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off";

const BULK_SETTINGS: &str = "SET enable_nestloop = off SET work_mem = '64MB'";

pub(super) fn install_routines() -> String {
    let helpers = format!("name_registry.{}", helper_prefix());
    let definitions = routines::files().map(|file| file.sql.replace("helper.", &helpers));
    let settings = routines::called().filter_map(|(name, kind)| match kind {
        Kind::Helpers | Kind::Plain => None,
        Kind::OneNamespace | Kind::Anywhere => {
            Some(format!("ALTER FUNCTION name_registry.{name} {SETTINGS};"))
        }
        Kind::Bulk => {
            Some(format!("ALTER FUNCTION name_registry.{name} {SETTINGS} {BULK_SETTINGS};"))
        }
    });

    let mut parts = vec![fill_in(include_str!("sql/before_routines.sql"))];
    parts.extend(definitions);
    parts.push(fill_in(include_str!("sql/after_routines.sql")));
    parts.extend(settings);
    parts.push(fill_in(include_str!("sql/delegate_routines.sql")));
    parts.push(Entry::Routines.record(REVISION));
    parts.push(Entry::OldestServed.record(OLDEST_SERVED));
    parts.join("\n")
}

/// For a transaction of its own, after the one that installed the routines.
pub(super) fn drop_old_helpers() -> String {
    fill_in(include_str!("sql/drop_old_helpers.sql"))
}

fn helper_prefix() -> String {
    format!("r{REVISION}_")
}

fn fill_in(template: &str) -> String {
    let is_current = format!(
        "(starts_with(proname, '{}') OR proname IN ({}))",
        helper_prefix(),
        routine_names(|_| true)
    );
    template
        .replace("{revision}", &REVISION.to_string())
        .replace("{has_a_current_name}", &is_current)
        .replace("{one_namespace}", &routine_names(|kind| kind == Kind::OneNamespace))
}

fn routine_names(is_wanted: impl Fn(Kind) -> bool) -> String {
    let names = routines::called().filter(|(_, kind)| is_wanted(*kind));
    names.map(|(name, _)| format!("'{name}'")).collect::<Vec<_>>().join(", ")
}
