// The pages of `docs/`, for rustdoc and as doctests. An ordinary build leaves this module out, so
// editing a page does not rebuild the library.
//
// A page defines its links at its end, for a git host. `links.md` defines the same labels for rustdoc,
// and comes first because the first definition of a label wins. `tests/manual.rs` keeps the two in step.

#![doc = concat!(include_str!("links.md"), "\n", include_str!("../../docs/README.md"))]

macro_rules! pages {
    ($($module:ident: $file:literal,)*) => {$(
        #[doc = concat!(include_str!("links.md"), "\n", include_str!(concat!("../../docs/", $file)))]
        pub mod $module {}
    )*};
}

pages! {
    getting_started: "getting-started.md",
    production_checklist: "production-checklist.md",
    setting_rules: "setting-rules.md",
    creating: "creating.md",
    renames: "renames.md",
    rate_limits: "rate-limits.md",
    deleting: "deleting.md",
    holds: "holds.md",
    moderation: "moderation.md",
    approvals: "approvals.md",
    swaps_and_sales: "swaps-and-sales.md",
    inactive_names: "inactive-names.md",
    tags: "tags.md",
    word_lists: "word-lists.md",
    search: "search.md",
    following_changes: "following-changes.md",
    privacy: "privacy.md",
    transfers: "transfers.md",
    global_names: "global-names.md",
    adoption: "adoption.md",
    key_options: "key-options.md",
    merging: "merging.md",
    moving: "moving.md",
    wiping: "wiping.md",
    drivers: "drivers.md",
    clients: "clients.md",
    testing: "testing.md",
    operators: "operators.md",
    setups: "setups.md",
    installing: "installing.md",
    monitoring: "monitoring.md",
    failover: "failover.md",
    sizing: "sizing.md",
    citus: "citus.md",
    guarantees: "guarantees.md",
    glossary: "glossary.md",
    rules: "rules.md",
    policy: "policy.md",
    configuration: "configuration.md",
    errors: "errors.md",
    tables: "tables.md",
    performance: "performance.md",
    architecture: "architecture.md",
    upgrading: "upgrading.md",
}
