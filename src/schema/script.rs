//! The SQL that installs this revision's routines and types, beside those of other revisions.

use super::ledger::Entry;
use super::routines::{FILES, File, Kind};
use crate::revision::{OLDEST_SERVED, PREFIX, REVISION};

/// Because a routine has this `SET` clause, PostgreSQL restores the host's setting when the routine returns, even if
/// the routine changed it.
const LOCK_TIMEOUT: &str = "SET lock_timeout = 5000";

/// Plans are cached, and a plan that was made while a table was nearly empty would scan the whole table from then on.
const INDEXES_ONLY: &str = "SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off";

const WHOLE_JOINS: &str = "SET enable_nestloop = off SET work_mem = '64MB'";

pub(super) fn install_routines() -> String {
    let mut parts = vec![fill_in(include_str!("sql/before_routines.sql"))];
    for file in FILES {
        parts.push(with_prefix(file.sql));
        let settings = match file.kind {
            Kind::Helpers | Kind::Scan => LOCK_TIMEOUT.to_owned(),
            Kind::OneNamespace | Kind::Anywhere => format!("{LOCK_TIMEOUT} {INDEXES_ONLY}"),
            Kind::Bulk => format!("{LOCK_TIMEOUT} {INDEXES_ONLY} {WHOLE_JOINS}"),
        };
        parts.extend(
            file.routines().map(|name| format!("ALTER FUNCTION {PREFIX}{name} {settings};")),
        );
    }
    parts.push(fill_in(include_str!("sql/after_routines.sql")));
    parts.push(delegate_routines());
    parts.push(Entry::Routines(REVISION).record(REVISION));
    parts.push(Entry::NewestRoutines.record(REVISION));
    parts.push(Entry::OldestServed.record(OLDEST_SERVED));
    parts.join("\n")
}

pub(super) fn delegate_routines() -> String {
    fill_in(include_str!("sql/delegate_routines.sql"))
}

/// Replaces `helper.` and `routine.` only where a letter follows, so that a comment's sentence can end with either
/// word.
fn with_prefix(sql: &str) -> String {
    ["helper.", "routine."].into_iter().fold(sql.to_owned(), |sql, word| {
        let mut pieces = sql.split(word);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces.fold(first, |done, rest| {
            done + if rest.starts_with(char::is_alphabetic) { PREFIX } else { word } + rest
        })
    })
}

fn fill_in(template: &str) -> String {
    let functions =
        |file: &'static File| file.routines().chain(file.names_after("CREATE FUNCTION helper."));
    let types = |file: &'static File| file.names_after("CREATE TYPE helper.");
    let delegated = FILES.iter().filter(|file| file.kind == Kind::OneNamespace);
    with_prefix(template)
        .replace("{revision}", &REVISION.to_string())
        .replace("{oldest_served}", &OLDEST_SERVED.to_string())
        .replace("{functions}", &array_of(FILES.iter().flat_map(functions)))
        .replace("{types}", &array_of(FILES.iter().flat_map(types)))
        .replace("{one_namespace}", &array_of(delegated.flat_map(File::routines)))
}

fn array_of(names: impl Iterator<Item = &'static str>) -> String {
    let names: Vec<_> = names.map(|name| format!("{PREFIX}{name}")).collect();
    format!("'{{{}}}'", names.join(", "))
}
