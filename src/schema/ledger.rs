//! The registry's own record of what is installed, and so of what is missing.

use super::catalogue::exists;
use crate::db::{Driver, Op, ask, record};
use crate::revision::REVISION;
use crate::types::{Result, SetupError};

pub(super) struct Migration {
    pub(super) version: &'static str,
    /// The tables that the migration locks against players, with commas between them.
    pub(super) tables: &'static str,
    /// The migration's steps that can wait for a lock. They run separately, because diesel's error for a migration does
    /// not show that it was a timeout.
    pub(super) before: &'static str,
    pub(super) sql: &'static str,
}

pub(super) const MIGRATIONS: &[Migration] = &[
    Migration {
        version: "20261231000000",
        tables: "",
        before: "",
        sql: include_str!("../../migrations/2026-12-31-000000_registry/up.sql"),
    },
    Migration {
        version: "20270101000000",
        tables: "imports, import_rows, requests",
        before: include_str!("../../migrations/2027-01-01-000000_format_2/before.sql"),
        sql: include_str!("../../migrations/2027-01-01-000000_format_2/up.sql"),
    },
    Migration {
        version: "20270101120000",
        tables: "claims, hold_records, imports, import_rows, requests",
        before: include_str!("../../migrations/2027-01-01-120000_format_3/before.sql"),
        sql: include_str!("../../migrations/2027-01-01-120000_format_3/up.sql"),
    },
];

record! {
    struct Row {
        entry: String,
        revision: i64,
    }
}

/// A row of the ledger. A build ignores the rows that it does not know.
#[derive(Clone, Copy)]
pub(super) enum Entry {
    /// The migration of this version has run.
    Migration(&'static str),
    /// The routines of this revision are installed.
    Routines(i32),
    /// The newest revision that is installed.
    NewestRoutines,
    /// The oldest revision whose builds may still run.
    OldestServed,
}

impl Entry {
    fn name(self) -> String {
        match self {
            Self::Migration(version) => version.to_owned(),
            Self::Routines(revision) => format!("routines {revision}"),
            Self::NewestRoutines => "routines".to_owned(),
            Self::OldestServed => "oldest_served".to_owned(),
        }
    }

    /// An older build never lowers what a newer one has recorded.
    pub(super) fn record(self, revision: i32) -> String {
        format!(
            "INSERT INTO name_registry.ledger VALUES ('{}', {revision})\n\
             ON CONFLICT (entry) DO UPDATE SET revision = greatest(ledger.revision, excluded.revision);\n",
            self.name()
        )
    }
}

/// Something that an upgrade must install.
pub(super) enum Missing {
    Ledger,
    Migration(&'static Migration),
    Routines,
}

#[derive(Default)]
pub(super) struct Ledger {
    entries: Vec<Row>,
}

impl Ledger {
    /// Fails if the database no longer serves this build.
    pub(super) async fn read<C: Driver<D>, D>(conn: &mut C) -> Result<Self> {
        // This is a query and not `to_regclass`, because taking an advisory lock does not refresh the cache that
        // `to_regclass` reads.
        let table =
            "FROM pg_catalog.pg_tables WHERE schemaname = 'name_registry' AND tablename = 'ledger'";
        if !exists(conn, table).await? {
            return Ok(Self::default());
        }

        let entries = Op::query("SELECT entry, revision::bigint FROM name_registry.ledger");
        let ledger = Self { entries: ask(conn, entries).await? };
        match ledger.revision(Entry::OldestServed) {
            Some(oldest_served) if oldest_served > REVISION => {
                Err(SetupError::BuildTooOld { revision: REVISION, oldest_served }.into())
            }
            _ => Ok(ledger),
        }
    }

    pub(super) fn revision(&self, entry: Entry) -> Option<i32> {
        self.entries.iter().find(|row| row.entry == entry.name())?.revision.try_into().ok()
    }

    /// The transactions that install what is missing, in order.
    pub(super) fn missing(&self) -> Vec<Vec<Missing>> {
        let migrations = MIGRATIONS
            .iter()
            .filter(|migration| self.revision(Entry::Migration(migration.version)).is_none())
            .map(Missing::Migration);
        if self.entries.is_empty() {
            return vec![
                [Missing::Ledger]
                    .into_iter()
                    .chain(migrations)
                    .chain([Missing::Routines])
                    .collect(),
            ];
        }

        // Each migration has its own transaction, because under traffic the locks of two migrations would deadlock. The
        // routines are installed with the last migration.
        let mut transactions: Vec<_> = migrations.map(|migration| vec![migration]).collect();
        if self.revision(Entry::Routines(REVISION)).is_none() {
            let mut last = transactions.pop().unwrap_or_default();
            last.push(Missing::Routines);
            transactions.push(last);
        }
        transactions
    }
}
