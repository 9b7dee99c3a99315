//! The one list of SQL files. Installing them, their settings and Citus all follow from it.

use self::Kind::{Anywhere, Bulk, Helpers, OneNamespace, Scan};

macro_rules! files {
    ($($path:literal => $kind:expr,)*) => {
        &[$(File { kind: $kind, sql: include_str!(concat!("../", $path, ".sql")) }),*]
    };
}

/// A type must come before whatever names it, and a helper before a function in `LANGUAGE sql` that calls it.
pub(super) const FILES: &[File] = files![
    "db/replies" => Helpers,
    "db/deadline" => Helpers,
    "db/whereabouts" => Helpers,
    "db/gates" => Helpers,
    "db/locks" => Helpers,
    "db/durability" => Helpers,
    "db/requests" => Helpers,
    "db/begin_write" => Helpers,
    "db/lock_across" => OneNamespace,
    "rights/names" => Helpers,
    "rights/owners" => Helpers,
    "rights/finding" => Helpers,
    "rights/twins" => Helpers,
    "rights/judge" => Helpers,
    "rights/placeholders" => Helpers,
    "rights/tag_draws" => Helpers,
    "rights/first_look" => Helpers,
    "rights/holds" => Helpers,
    "rights/redeeming" => Helpers,
    "rights/other_databases" => Helpers,
    "rights/changes" => Helpers,
    "rights/lineage" => Helpers,
    "player/reservations" => Helpers,
    "player/cancel" => OneNamespace,
    "player/check" => OneNamespace,
    "player/claim" => OneNamespace,
    "player/commit" => OneNamespace,
    "player/create_unnamed" => OneNamespace,
    "player/reserve" => OneNamespace,
    "player/throttle" => OneNamespace,
    "player/bids" => Helpers,
    "player/claim_all" => Anywhere,
    "lifecycle/fallbacks" => Helpers,
    "lifecycle/left_holds" => Helpers,
    "lifecycle/journeys" => Helpers,
    "lifecycle/release" => OneNamespace,
    "lifecycle/restore" => OneNamespace,
    "lifecycle/transfer" => Anywhere,
    "holds/hold" => OneNamespace,
    "holds/lift" => OneNamespace,
    "market/merged_owners" => Anywhere,
    "market/reclaim" => OneNamespace,
    "market/replay_sale" => Anywhere,
    "market/sell" => OneNamespace,
    "reads/current" => OneNamespace,
    "reads/history" => OneNamespace,
    "reads/namespaces" => Anywhere,
    "reads/search" => OneNamespace,
    "reads/status" => OneNamespace,
    "outbox/lags" => Helpers,
    "outbox/numbering" => Helpers,
    "outbox/consumers" => OneNamespace,
    "outbox/lock_outbox" => OneNamespace,
    "outbox/read_events" => OneNamespace,
    "effect/mark_effect" => OneNamespace,
    "regions/confirm" => OneNamespace,
    "regions/give_verdict" => OneNamespace,
    "regions/prepare" => OneNamespace,
    "regions/notices" => OneNamespace,
    "regions/overdue" => OneNamespace,
    "regions/withdraw" => OneNamespace,
    "staff/approve" => OneNamespace,
    "staff/audit" => Scan,
    "staff/bearers_at" => Anywhere,
    "staff/block" => OneNamespace,
    "staff/explain" => OneNamespace,
    "staff/force_rename" => OneNamespace,
    "staff/hold_history" => Anywhere,
    "staff/list_holds" => OneNamespace,
    "staff/names_after" => OneNamespace,
    "privacy/accounts" => Helpers,
    "privacy/blanking" => Helpers,
    "privacy/erase" => Anywhere,
    "privacy/export" => Anywhere,
    "upkeep/health" => Anywhere,
    "upkeep/retention" => OneNamespace,
    "upkeep/sweep" => OneNamespace,
    "testing/pass_time" => OneNamespace,
    "testing/test_database" => Anywhere,
    "import/sql/jobs" => Helpers,
    "import/sql/rows" => Helpers,
    "import/sql/contests" => Helpers,
    "import/sql/staged_holds" => Helpers,
    "import/sql/close_gates" => OneNamespace,
    "import/sql/take_positions" => OneNamespace,
    "import/sql/drift" => Bulk,
    "import/sql/import_abandon" => Anywhere,
    "import/sql/import_analyse" => Bulk,
    "import/sql/import_batch" => Anywhere,
    "import/sql/import_begin" => Anywhere,
    "import/sql/import_decide" => Anywhere,
    "import/sql/import_departures" => Anywhere,
    "import/sql/import_finish" => Anywhere,
    "import/sql/import_holds" => Anywhere,
    "import/sql/import_stage_holds" => Anywhere,
    "import/sql/import_open" => Anywhere,
    "import/sql/import_report" => Anywhere,
    "import/sql/import_requests" => Anywhere,
    "import/sql/import_sources" => Anywhere,
    "import/sql/list_jobs" => OneNamespace,
    "worlds/sql/passports" => Anywhere,
    "worlds/sql/depart" => Anywhere,
    "worlds/sql/arrive" => Anywhere,
    "worlds/sql/moves" => Helpers,
    "worlds/sql/pages" => Helpers,
    "worlds/sql/read_page" => OneNamespace,
    "worlds/sql/source" => Anywhere,
    "worlds/sql/target" => Anywhere,
    "worlds/sql/clearing" => Anywhere,
];

pub(super) struct File {
    pub(super) kind: Kind,
    pub(super) sql: &'static str,
}

/// What a file's routines are like. Rust calls a `routine.name`, and only SQL calls a `helper.name`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// It has no routine.
    Helpers,
    /// Its routines stay in the namespace `p_namespace`, so on Citus they run on that namespace's worker.
    OneNamespace,
    /// Its routines may use several namespaces, so on Citus they run on the coordinator.
    Anywhere,
    /// Like `Anywhere`, but the routines join whole namespaces, whose size the planner does not know.
    Bulk,
    /// Like `Anywhere`, but the routines read whole tables, in whichever way the planner likes.
    Scan,
}

impl File {
    /// The names that follow this text, such as `CREATE TYPE helper.`.
    pub(super) fn names_after(&self, start: &'static str) -> impl Iterator<Item = &'static str> {
        self.sql.split(start).skip(1).filter_map(|rest| rest.split(['(', ' ']).next())
    }

    pub(super) fn routines(&self) -> impl Iterator<Item = &'static str> {
        self.names_after("CREATE FUNCTION routine.")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use sha2::{Digest as _, Sha256};

    use super::*;
    use crate::revision::REVISION;

    #[test]
    fn no_two_functions_share_a_name_and_only_helpers_have_no_routine() {
        let mut names = HashSet::new();
        for file in FILES {
            assert_eq!(file.kind == Helpers, file.routines().next().is_none());
            for name in file.routines().chain(file.names_after("CREATE FUNCTION helper.")) {
                assert!(names.insert(name), "{name}");
            }
        }
    }

    /// Compiling a variable of a table's row type locks that table, before any statement has run.
    #[test]
    fn a_routine_limits_its_waits_before_it_can_meet_a_lock() {
        let routines =
            FILES.iter().flat_map(|file| file.sql.split("CREATE FUNCTION routine.").skip(1));
        for routine in routines {
            let declarations =
                routine.split_once("DECLARE\n").unwrap().1.split_once("BEGIN\n").unwrap().0;
            let first = declarations.lines().next().unwrap();
            assert!(first.ends_with("boolean := helper.limit_waits(p_deadline);"), "{routine}");
            assert!(!declarations.contains("name_registry."), "{routine}");
        }
    }

    /// A backslash means something else without `standard_conforming_strings`, and FIPS mode has no MD5.
    #[test]
    fn no_file_needs_a_backslash_or_md5() {
        for file in FILES {
            assert!(
                !["\\", "U&'", "md5("].iter().any(|text| file.sql.contains(text)),
                "{}",
                file.sql
            );
        }
    }

    #[test]
    fn an_edit_to_a_routine_comes_with_a_revision() {
        let digest = Sha256::digest(crate::schema::script::install_routines());
        assert_eq!(
            // Unit tests are built as the next revision.
            (REVISION - 1, format!("{:02x?}", &digest[..4])),
            (3, "[6f, 6d, 49, b3]".to_owned()),
            "if this revision has been released, raise it; then put the new digest here"
        );
    }
}
