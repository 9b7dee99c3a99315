//! The one list of routines. Installing them, their settings and Citus all follow from it.

use self::Kind::{Anywhere, Bulk, Helpers, OneNamespace, Plain};

/// Raise it in every release that edits a routine, or databases keep the old one.
pub(super) const REVISION: i32 = 2;

/// The revision of the oldest build whose statements these routines and tables still serve.
pub(super) const OLDEST_SERVED: i32 = 1;

macro_rules! files {
    ($($path:literal => $kind:expr,)*) => {
        &[$(File { path: $path, kind: $kind, sql: include_str!(concat!("../", $path, ".sql")) }),*]
    };
}

/// A function in `LANGUAGE sql` must come after the helpers that it calls.
const FILES: &[File] = files![
    "db/core/tags" => Helpers,
    "db/core/holds" => Helpers,
    "db/core/replies" => Helpers,
    "db/core/screening" => Helpers,
    "db/core/readings" => Helpers,
    "db/core/waits" => Helpers,
    "db/core/wait_limit" => Plain,
    "db/core/gates" => Helpers,
    "db/core/enter_gate" => OneNamespace,
    "db/core/locks" => Helpers,
    "db/core/lock_targets" => OneNamespace,
    "db/core/durability" => Helpers,
    "db/core/requests" => Helpers,
    "db/core/obstacles" => Helpers,
    "db/core/subjects" => Helpers,
    "db/core/early_refusals" => Helpers,
    "db/core/names" => Helpers,
    "db/core/tag_draws" => Helpers,
    "db/core/changes" => Helpers,
    "db/core/lineage" => Helpers,
    "effect/mark_effect" => OneNamespace,
    "holds/hold" => OneNamespace,
    "holds/lift" => OneNamespace,
    "import/sql/jobs" => Helpers,
    "import/sql/rows" => Helpers,
    "import/sql/close_gates" => OneNamespace,
    "import/sql/drift" => Bulk,
    "import/sql/import_abandon" => Anywhere,
    "import/sql/import_analyse" => Bulk,
    "import/sql/import_batch" => Anywhere,
    "import/sql/import_begin" => Anywhere,
    "import/sql/import_decide" => Anywhere,
    "import/sql/import_delete" => Anywhere,
    "import/sql/import_departures" => Anywhere,
    "import/sql/import_finish" => Anywhere,
    "import/sql/import_holds" => Anywhere,
    "import/sql/import_open" => Anywhere,
    "import/sql/import_rank" => Anywhere,
    "import/sql/import_requests" => Anywhere,
    "import/sql/import_summary" => Anywhere,
    "import/sql/import_unstaged" => Anywhere,
    "lifecycle/fallbacks" => Helpers,
    "lifecycle/left_holds" => Helpers,
    "lifecycle/release" => OneNamespace,
    "lifecycle/restore" => OneNamespace,
    "lifecycle/transfer" => Anywhere,
    "market/reclaim" => OneNamespace,
    "market/sell" => OneNamespace,
    "outbox/lags" => Helpers,
    "outbox/numbering" => Helpers,
    "outbox/end_lease" => OneNamespace,
    "outbox/lock_outbox" => OneNamespace,
    "outbox/notify_of_change" => Plain,
    "outbox/outbox_head" => OneNamespace,
    "outbox/poll" => OneNamespace,
    "outbox/read_events" => OneNamespace,
    "outbox/subscribe" => OneNamespace,
    "outbox/unsubscribe" => OneNamespace,
    "player/bids" => Helpers,
    "player/reservations" => Helpers,
    "player/cancel" => OneNamespace,
    "player/check_for" => OneNamespace,
    "player/check_names" => OneNamespace,
    "player/claim_all" => Anywhere,
    "player/claim_name" => OneNamespace,
    "player/commit" => OneNamespace,
    "player/reserve" => OneNamespace,
    "player/throttle" => OneNamespace,
    "privacy/accounts" => Helpers,
    "privacy/blanking" => Helpers,
    "privacy/erase" => Anywhere,
    "privacy/export" => Anywhere,
    "privacy/export_known" => Anywhere,
    "reads/name_history" => OneNamespace,
    "reads/search" => OneNamespace,
    "reads/search_names" => OneNamespace,
    "reads/status" => OneNamespace,
    "regions/confirm" => OneNamespace,
    "regions/give_verdict" => OneNamespace,
    "regions/overdue" => Anywhere,
    "regions/prepare" => OneNamespace,
    "regions/withdraw" => OneNamespace,
    "schema/is_distributed" => Plain,
    "staff/audit" => Plain,
    "staff/bearers_at" => Anywhere,
    "staff/block" => OneNamespace,
    "staff/explain" => OneNamespace,
    "staff/force_rename" => OneNamespace,
    "staff/hold_history" => Anywhere,
    "staff/list_holds" => OneNamespace,
    "staff/names_after" => OneNamespace,
    "testing/pass_time" => OneNamespace,
    "upkeep/health" => OneNamespace,
    "upkeep/retention" => Helpers,
    "upkeep/sweep" => OneNamespace,
];

pub(super) struct File {
    path: &'static str,
    pub(super) kind: Kind,
    pub(super) sql: &'static str,
}

/// What a file defines. Any but `Helpers` defines the routine that it is named for. Unlike
/// a helper, that keeps its name and arguments from one revision to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Helpers,
    /// It stays in the namespace `p_namespace`, so on Citus it runs on that namespace's worker.
    OneNamespace,
    /// It may reach several namespaces or return several rows, so on Citus it runs on the coordinator.
    Anywhere,
    /// Like `Anywhere`, but it joins whole namespaces, whose size the planner does not know.
    Bulk,
    /// It has no settings of its own.
    Plain,
}

pub(super) fn files() -> impl Iterator<Item = &'static File> {
    FILES.iter()
}

/// The routines, by name.
pub(super) fn called() -> impl Iterator<Item = (&'static str, Kind)> {
    files()
        .filter(|file| file.kind != Helpers)
        .filter_map(|file| Some((file.path.rsplit_once('/')?.1, file.kind)))
}

#[cfg(test)]
mod tests {
    use sha2::{Digest as _, Sha256};

    use super::*;

    #[test]
    fn a_file_defines_the_routine_that_it_is_named_for_and_otherwise_only_helpers() {
        let defined: Vec<_> = files()
            .flat_map(|file| file.sql.split("FUNCTION name_registry.").skip(1))
            .filter_map(|rest| Some(rest.split_once('(')?.0))
            .collect();
        assert_eq!(defined, called().map(|(name, _)| name).collect::<Vec<_>>());
    }

    #[test]
    fn an_edit_to_a_routine_comes_with_a_revision() {
        let digest = Sha256::digest(crate::schema::script::install_routines());
        assert_eq!(
            (REVISION, format!("{:02x?}", &digest[..4])),
            (2, "[a8, 29, 8c, ce]".to_owned()),
            "if this revision has been released, raise it; then put the new digest here"
        );
    }
}
