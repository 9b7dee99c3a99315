//! The commands. The doc comments here and on their arguments are the program's `--help`.

#![allow(clippy::doc_markdown, reason = "they are shown as plain text")]

mod audit;
mod check;
mod consumers;
mod health;
mod holds;
mod jobs;
mod lists;
mod moves;
mod privacy;
mod prometheus;
mod query;
mod reads;
mod reclaim;
mod reconcile;
mod rename;
mod screen;
mod setup;
mod states;
mod upkeep;
mod wipe;

use clap::Subcommand;
use name_registry::ClaimKind;

use crate::failure::Result;
use crate::options::Options;
use crate::output::Answer;

/// The text under a command's options.
macro_rules! example {
    ($($line:literal),+) => { concat!("Example:", $("\n  name-registry ", $line),+) };
}
use example;

#[derive(Subcommand)]
pub enum Command {
    /// List the namespaces, and whether each takes writes
    Namespaces,
    /// Show what needs attention, and fail if anything does
    #[command(after_help = example!("health", "health --prometheus"))]
    Health(health::Health),
    /// Check a namespace's invariants, and fail if one is broken or it is paused
    #[command(after_help = example!("audit world-1:character"))]
    Audit(audit::Audit),
    /// List the readers of the outbox and how far behind they are, or remove one
    #[command(after_help = example!("consumers", "consumers world-1:character --remove old-mailer"))]
    Consumers(consumers::Consumers),

    /// Say who has a name
    #[command(after_help = example!("lookup world-1:character Arin 'Dream Walker'"))]
    Lookup(reads::Lookup),
    /// List the names that start with some text, as a player's search finds them
    #[command(after_help = example!("search world-1:character dream"))]
    Search(reads::Search),
    /// Show an owner's name, cooldown, holds and bars, or an account's holds
    #[command(after_help = example!("status world-1:character character:1001", "status world-1:character --account 7"))]
    Status(reads::Status),
    /// Say why a name is unavailable, and fail if it is
    #[command(after_help = example!("explain world-1:character Arin"))]
    Explain(reads::Explain),
    /// List an owner's changes, newest first, back through transfers and merges
    #[command(after_help = example!("history world-1:character character:1001"))]
    History(reads::History),
    /// List the blocks that are in force
    #[command(after_help = example!("blocks world-1:character --history"))]
    Blocks(lists::Listing),
    /// List the holds, blocks and bars that are in force
    #[command(after_help = example!("holds world-1:character --owner character:1001"))]
    Holds(lists::Listing),

    /// Rename an owner as staff: a sanction, its appeal, or a correction
    #[command(after_help = example!(
        "rename world-1:character character:1001 --placeholder --block-old-name --staff gm-4 --reason 'report 4471'",
        "rename world-1:character character:1001 --to Arin --appeal --staff gm-2 --reason 'appeal 4471'"
    ))]
    Rename(rename::Rename),
    /// Close a name that nobody has, and its look-alikes, to everyone
    #[command(after_help = example!("block world-1:character Faker --staff gm-4 --reason 'a known player'"))]
    Block(holds::Block),
    /// Lift every block on a name
    #[command(after_help = example!("unblock world-1:character Faker --staff gm-4 --reason 'blocked by mistake'"))]
    Unblock(holds::Unblock),
    /// Keep a name for an account or an owner, who may then take it whatever the policy says
    #[command(after_help = example!("hold world-1:character Faker --account 7 --for 30d --staff gm-4 --reason 'event'"))]
    Hold(holds::Hold),
    /// End a hold early, or an owner's bar
    #[command(after_help = example!("lift world-1:character Faker --account 7 --staff gm-4 --reason 'event is over'"))]
    Lift(holds::Lift),
    /// Check a rules file, and try names against it. It needs no database
    #[command(after_help = example!("check --rules names.toml Arin ADM1N", "check --rules names.toml --names-file all.txt --refused-only"))]
    Check(check::Check),
    /// List the current names that have a word from a file, and fail if there are any
    #[command(after_help = example!("screen world-1:character --words banned.txt"))]
    Screen(screen::Screen),
    /// Free the names of the owners that a query finds. Run it again to resume
    #[command(after_help = example!(
        "reclaim world-1:character --query \"SELECT id FROM characters WHERE last_login < now() - interval '2 years'\""
    ))]
    Reclaim(reclaim::Reclaim),

    /// Print all that is kept about an account or some owners, to give to the player
    #[command(after_help = example!("export --account 7 world-1:character character:1001 --json > export.json"))]
    Export(privacy::Subjects),
    /// Erase an account or some owners for good, and free their names
    #[command(after_help = example!(
        "erase --account 7 world-1:character character:1001 world-2:character character:88 --staff dpo-1 --reason 'request 12'"
    ))]
    Erase(privacy::Erase),

    /// List the imports and merges, and how far each has come
    Jobs(jobs::List),
    /// Plan the import of a query's rows. This pauses naming in a namespace that is still empty
    #[command(after_help = example!("plan world-1:character --query 'SELECT id, name FROM characters' --report plan.csv"))]
    Plan(jobs::Plan),
    /// Plan the merge of another namespace of this database. If it is in another database, move it first
    #[command(
        mut_arg("from", |from| from.required(true)),
        after_help = example!("merge world-1:character --job merge-2 --from world-2:character --id-offset 1000000 --report plan.csv")
    )]
    Merge(jobs::Reviewed),
    /// Carry out a planned import or merge, or resume one. Give the same --job, --from and --id-offset
    #[command(after_help = example!("apply world-1:character --report result.csv"))]
    Apply(jobs::Reviewed),
    /// Give up an unfinished import or merge, and lift its pauses
    #[command(after_help = example!("abandon world-1:character --job merge-2"))]
    Abandon(jobs::Job),
    /// Compare a query's rows with the registry, and fail if they differ
    #[command(after_help = example!("drift world-1:character --query 'SELECT id, name FROM characters'"))]
    Drift(query::Drift),
    /// Move a namespace to another database: begin, copy your own tables, and finish
    #[command(subcommand)]
    Move(moves::Step),
    /// Delete all that the registry has of a namespace, as after a beta
    #[command(after_help = example!("wipe beta:character --staff ops-1 --reason 'the beta is over'"))]
    Wipe(wipe::Wipe),

    /// Delete what has lapsed, and the history that the rules no longer keep
    Sweep,
    /// Settle the claims and transfers between databases that a crash has left open
    #[command(after_help = example!("reconcile --world seoul=postgres://ops@seoul.example/game"))]
    Reconcile(reconcile::Reconcile),
    /// Sweep and reconcile every namespace, once or at an interval
    #[command(after_help = example!("upkeep --every 1min --world seoul=postgres://ops@seoul.example/game"))]
    Upkeep(upkeep::Upkeep),
    /// Install or upgrade the registry in a database
    Migrate(setup::Migrate),
    /// Print a script that completes these commands in your shell
    #[command(after_help = example!("completions bash > ~/.local/share/bash-completion/completions/name-registry"))]
    Completions(setup::Completions),
}

impl Command {
    pub fn run(self, options: &Options) -> Result<Answer> {
        match self {
            Self::Namespaces => states::namespaces(options),
            Self::Health(command) => command.run(options),
            Self::Audit(command) => command.run(options),
            Self::Consumers(command) => command.run(options),
            Self::Lookup(command) => command.run(options),
            Self::Search(command) => command.run(options),
            Self::Status(command) => command.run(options),
            Self::Explain(command) => command.run(options),
            Self::History(command) => command.run(options),
            Self::Blocks(listing) => listing.run(options, Some(ClaimKind::Blocked)),
            Self::Holds(listing) => listing.run(options, None),
            Self::Rename(command) => command.run(options),
            Self::Block(command) => command.run(options),
            Self::Unblock(command) => command.run(options),
            Self::Hold(command) => command.run(options),
            Self::Lift(command) => command.run(options),
            Self::Check(command) => command.run(options),
            Self::Screen(command) => command.run(options),
            Self::Reclaim(command) => command.run(options),
            Self::Export(subjects) => subjects.export(options),
            Self::Erase(command) => command.run(options),
            Self::Jobs(command) => command.run(options),
            Self::Plan(command) => command.run(options),
            Self::Merge(job) => job.plan_merge(options),
            Self::Apply(job) => job.apply(options),
            Self::Abandon(job) => job.abandon(options),
            Self::Drift(command) => command.run(options),
            Self::Move(step) => step.run(options),
            Self::Wipe(command) => command.run(options),
            Self::Sweep => upkeep::sweep(options),
            Self::Reconcile(command) => command.run(options),
            Self::Upkeep(command) => command.run(options),
            Self::Migrate(command) => command.run(options),
            Self::Completions(command) => Ok(command.run()),
        }
    }
}
