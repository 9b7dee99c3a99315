//! An operator's tool, to copy into your own game. `cargo run --example admin -- --help` lists its
//! commands. Unlike the other examples, it works on the database that you name.

#[path = "admin/jobs.rs"]
mod jobs;
#[path = "admin/live.rs"]
mod live;
#[path = "admin/output.rs"]
mod output;
mod rules;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use diesel::{Connection as _, PgConnection};
use name_registry::outbox::ConsumerLag;
use name_registry::{
    ClaimKind, MAX_LIST_LENGTH, Namespace, Owner, Page, Peer, PgNameRegistry, schema,
};

use self::jobs::{Job, Query, Review};
use self::live::{Listing, Reclaim, Screen};
use self::output::{or_dash, say};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Looks after a name registry. A namespace is `scope:class`, and an owner is `kind:id`.
#[derive(Parser)]
struct Arguments {
    /// The database that has the registry
    #[arg(long, env = "DATABASE_URL", hide_env_values = true)]
    database_url: String,
    /// The file of rules that the game's servers read
    #[arg(long, env = "NAME_RULES", default_value = rules::DEFAULT_FILE)]
    rules: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Install or upgrade the registry
    Migrate {
        /// Print the SQL instead
        #[arg(long)]
        print: bool,
    },
    /// Plan the import of a query's rows. This pauses naming in a namespace that is still empty
    Plan {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        query: Query,
        #[command(flatten)]
        review: Review,
    },
    /// Plan the merge of another namespace, given with --from
    #[command(mut_arg("from", |from| from.required(true)))]
    Merge {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        review: Review,
    },
    /// Carry out a planned import or merge, or resume one. Give the same --from and --id-offset
    Apply {
        #[command(flatten)]
        job: Job,
        #[command(flatten)]
        review: Review,
    },
    /// Give up an unfinished import or merge, and lift its pauses
    Abandon(Job),
    /// Compare a query's rows with the registry, and fail if they differ
    Drift {
        namespace: Namespace,
        #[command(flatten)]
        query: Query,
    },
    /// Say why a name is unavailable
    Explain { namespace: Namespace, name: String },
    /// List an owner's changes, newest first, back through transfers and merges
    History { namespace: Namespace, owner: Owner },
    /// List the blocks that are in force
    Blocks(Listing),
    /// List the holds, blocks and bars that are in force
    Holds(Listing),
    /// List the names that have a word from a file, and fail if there are any
    Screen(Screen),
    /// Free the names of the owners that a query finds. Run it again to resume
    Reclaim(Reclaim),
    /// Check a namespace's invariants, and fail if one is broken
    Audit { namespace: Namespace },
    /// Show how far the consumers, the reconciler and the sweeper are behind
    Health { namespace: Namespace },
    /// Delete what has lapsed
    Sweep,
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // An error in the file of rules shows its line.
            for line in format!("error: {error}").lines() {
                eprintln!("{}", output::printable(line));
            }
            ExitCode::FAILURE
        }
    }
}

fn run(Arguments { database_url, rules, command }: Arguments) -> Result {
    let (names, conn) = (&rules::read(&rules)?, &mut PgConnection::establish(&database_url)?);
    match command {
        Command::Migrate { print: true } => {
            print!("{}", schema::pending_sql(conn)?.unwrap_or_default())
        }
        Command::Migrate { print: false } => schema::migrate(conn)?,
        Command::Plan { job, query, review } => {
            let import = job.import(names)?;
            query.read(&database_url, |rows| import.plan_rows(conn, rows))?;
            review.write(conn, &import)?;
        }
        Command::Merge { job, review } => {
            let import = job.import(names)?;
            import.plan_merge(conn)?;
            review.write(conn, &import)?;
        }
        Command::Apply { job, review } => {
            let import = job.import(names)?;
            jobs::apply(conn, &import)?;
            review.write(conn, &import)?;
        }
        Command::Abandon(job) => job.import(names)?.abandon(conn)?,
        Command::Drift { namespace, query } => {
            let drift = query.read(&database_url, |rows| {
                name_registry::import::drift(names, conn, &namespace, rows)
            })?;
            for one in &drift.differences {
                let (owner, host, registry) =
                    (one.owner.as_ref(), one.in_host.as_ref(), one.in_registry.as_ref());
                say!("{}: table {}, registry {}", or_dash(owner), or_dash(host), or_dash(registry));
            }
            conclude(drift.total, "differences")?;
        }
        Command::Explain { namespace, name } => explain(names, conn, &namespace, &name)?,
        Command::History { namespace, owner } => history(names, conn, Peer { namespace, owner })?,
        Command::Blocks(listing) => listing.print(names, conn, Some(ClaimKind::Blocked))?,
        Command::Holds(listing) => listing.print(names, conn, None)?,
        Command::Screen(screen) => conclude(screen.run(names, conn)?, "names with a listed word")?,
        Command::Reclaim(reclaim) => reclaim.run(names, conn)?,
        Command::Audit { namespace } => {
            let audit = names.audit(conn, &namespace)?;
            say!("{} names, {} overdue prepared claims", audit.names, audit.overdue);
            audit.violations.iter().for_each(|violation| say!("{violation:?}"));
            conclude(audit.violations.len() as u64, "violations")?;
        }
        Command::Health { namespace } => {
            let health = names.health(conn, &namespace)?;
            for ConsumerLag { consumer, unread, oldest_unread, .. } in &health.consumers {
                say!("consumer {consumer} has {unread} unread, for {oldest_unread:.0?}");
            }
            say!("the oldest prepared claim has waited {:.0?}", health.oldest_prepared);
            say!("the sweeper is {:.0?} behind", health.oldest_unswept);
        }
        Command::Sweep => say!("{:?}", names.sweep(conn)?),
    }
    Ok(())
}

fn explain(
    names: &PgNameRegistry,
    conn: &mut PgConnection,
    namespace: &Namespace,
    name: &str,
) -> Result {
    let explanation = names.explain(conn, namespace, name)?;
    explanation.refusals.iter().for_each(|refusal| say!("refused: {refusal}"));
    for obstacle in &explanation.obstacles {
        let claim = &obstacle.claim;
        say!(
            "{:?} as {} (match: {:?}), owner {}, kept for {}, until {}, reason {}",
            claim.kind,
            claim.name,
            obstacle.key,
            or_dash(claim.owner.as_ref()),
            or_dash(claim.actor.as_ref()),
            or_dash(claim.ends_at),
            or_dash(claim.reason.as_ref()),
        );
    }
    if explanation.refusals.is_empty() && explanation.obstacles.is_empty() {
        say!("available");
    }
    Ok(())
}

/// Versions rise across moves, so going on below the last one shown never loops.
fn history(names: &PgNameRegistry, conn: &mut PgConnection, mut at: Peer) -> Result {
    let mut page = Page::first(MAX_LIST_LENGTH);
    while let changes @ [_, ..] = &names.history(conn, &at.namespace, &at.owner, page)?[..] {
        for change in changes {
            say!(
                "{} {} {} v{} {:?}: {} -> {}, by {}, reason {}",
                change.changed_at,
                change.namespace,
                change.owner,
                change.version,
                change.kind,
                or_dash(change.old_name.as_ref()),
                or_dash(change.new_name.as_ref()),
                or_dash(change.actor.as_ref()),
                or_dash(change.reason.as_ref()),
            );
            page = Page::after(change.version, MAX_LIST_LENGTH);
            if let (Some(origin), Some(_)) = (&change.peer, &change.new_name) {
                at = origin.clone();
                break;
            }
        }
    }
    Ok(())
}

fn conclude(count: u64, what: &str) -> Result {
    if count > 0 {
        return Err(format!("{count} {what}").into());
    }
    say!("no {what}");
    Ok(())
}

#[cfg(test)]
#[path = "admin/tests.rs"]
mod tests;
