//! The routines, in the order in which they are installed.

/// The routines' row in the ledger.
pub(super) const ENTRY: &str = "routines";

/// Raise it in every release that edits a routine, or databases keep the old one.
pub(super) const REVISION: i32 = 1;

macro_rules! sql_files {
    ($($path:literal,)*) => { &[$(include_str!(concat!("../pg/sql/", $path, ".sql"))),*] };
}

pub(super) const FILES: &[&str] = sql_files![
    "shared/replies",
    "shared/gates",
    "shared/locks",
    "shared/requests",
    "shared/obstacles",
    "shared/subjects",
    "shared/names",
    "shared/changes",
    "shared/lineage",
    "shared/outbox",
    "calls/audit",
    "calls/block",
    "calls/cancel",
    "calls/check",
    "calls/claim",
    "calls/claim_all",
    "calls/commit",
    "calls/erase",
    "calls/explain",
    "calls/export",
    "calls/force_rename",
    "calls/hold",
    "calls/lift",
    "calls/name_history",
    "calls/outbox",
    "calls/prepare",
    "calls/release",
    "calls/reserve",
    "calls/restore",
    "calls/search",
    "calls/settle",
    "calls/sweep",
    "calls/throttle",
    "calls/transfer",
    "import/job",
    "import/plan",
    "import/review",
    "import/apply",
    "import/holds",
    "import/abandon",
    "import/drift",
    "settings",
    "citus/routines",
];

#[cfg(test)]
mod tests {
    use sha2::{Digest as _, Sha256};

    #[test]
    fn an_edit_to_a_routine_comes_with_a_revision() {
        let digest = Sha256::digest(super::FILES.concat());
        assert_eq!(
            (super::REVISION, format!("{:02x?}", &digest[..4])),
            (1, "[d4, 58, 40, 7d]".to_owned()),
            "if this revision has been released, raise it; then put the new digest here"
        );
    }
}
