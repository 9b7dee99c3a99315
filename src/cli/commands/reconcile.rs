//! Settling the claims and transfers that a crash has left open between databases.

use std::collections::{BTreeMap, HashMap};

use clap::Args;
use diesel::PgConnection;
use name_registry::regions::{Prepared, Verdict, WorldId};
use name_registry::{Error, Namespace, NamespaceState, Page, PgNameRegistry};
use serde::Serialize;

use crate::arguments::{database_name, not_blank};
use crate::database::{self, any_rules};
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{Answer, count, say};

#[derive(Args)]
pub struct Worlds {
    /// A world's database, by the name that your servers give it. Give it once for each world. The URL must be that
    /// world's own primary, since any other database would free names that the world has in use
    #[arg(long = "world", value_name = "NAME=URL", value_parser = world)]
    urls: Vec<(WorldId, String)>,
}

fn world(text: &str) -> std::result::Result<(WorldId, String), String> {
    let (name, url) = text.split_once('=').ok_or("write it as NAME=URL")?;
    Ok((database_name(name)?, not_blank(url)?))
}

#[derive(Args)]
pub struct Reconcile {
    /// Only in these namespaces
    namespaces: Vec<Namespace>,
    #[command(flatten)]
    worlds: Worlds,
}

impl Reconcile {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = (&options.rules()?, &mut options.connect()?);
        let namespaces = database::chosen_namespaces(conn, &self.namespaces)?;
        let settled = self.worlds.reconcile(names, conn, &namespaces)?;
        Ok(settled.describe(Answer::new(&settled)))
    }
}

#[derive(Default, Serialize)]
pub struct Settled {
    confirmed: usize,
    withdrawn: usize,
    /// How many claims still wait, for each cause.
    waiting: BTreeMap<String, usize>,
    /// Why a world could not be reached, even one that had no claim to settle.
    unreachable: Vec<String>,
}

impl Settled {
    pub fn describe(&self, mut answer: Answer) -> Answer {
        say!(
            answer,
            "Confirmed {} and withdrew {}.",
            count(self.confirmed, "open claim"),
            self.withdrawn
        );
        for (cause, claims) in &self.waiting {
            say!(answer, "Could not settle {}: {cause}", count(*claims, "claim"));
        }
        for cause in &self.unreachable {
            say!(answer, "Could not reach {cause}");
        }
        if self.confirmed > 0 {
            answer = answer.following_up(
                "Your own table must follow if a transfer was confirmed: delete the owner's row when the outbox says moved_out.",
            );
        }
        answer.finding_if(self.waiting.len() + self.unreachable.len() > 0)
    }
}

type Connections = HashMap<WorldId, PgConnection>;

impl Worlds {
    pub fn reconcile(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        namespaces: &[Namespace],
    ) -> Result<Settled> {
        if let Some((twice, _)) = self
            .urls
            .iter()
            .find(|(id, url)| self.urls.iter().any(|other| other.0 == *id && other.1 != *url))
        {
            return Err(Failure::usage("usage", format!("--world gives {twice} two databases")));
        }
        let (mut settled, mut connections) = (Settled::default(), Connections::new());
        for (world, url) in &self.urls {
            match database::connect(url) {
                Ok(conn) => drop(connections.insert(world.clone(), conn)),
                Err(failure) => settled
                    .unreachable
                    .push(failure.about(format!("the world {world}")).in_one_line()),
            }
        }
        for namespace in namespaces {
            // The rules need not know a namespace that has nothing to settle.
            let is_here = !matches!(
                database::state(conn, namespace)?,
                NamespaceState::Moving { .. } | NamespaceState::Moved { .. }
            );
            if !is_here || any_rules().overdue(conn, namespace, Page::first(1))?.is_empty() {
                continue;
            }
            let done =
                names.reconcile(conn, namespace, |claim| ask(names, &mut connections, &claim))?;
            settled.confirmed += done.confirmed;
            settled.withdrawn += done.withdrawn;
            for (_, failure) in done.waiting {
                *settled.waiting.entry(failure.in_one_line()).or_default() += 1;
            }
        }
        Ok(settled)
    }
}

/// Follows a world that has moved, as far as there are databases to follow it to.
fn ask(names: &PgNameRegistry, connections: &mut Connections, claim: &Prepared) -> Result<Verdict> {
    let mut world = claim.world.clone();
    for _ in 0..=connections.len() {
        let Some(conn) = connections.get_mut(&world) else {
            return Err(Failure::usage(
                "usage",
                format!("there is no connection to its world, which --world {world}=URL gives"),
            ));
        };
        match names.revoke(conn, claim) {
            Err(Error::Moved { database, .. }) => world = database,
            verdict => {
                return verdict
                    .map_err(|error| Failure::from(error).about(format!("the world {world}")));
            }
        }
    }
    Err(Failure::new(
        Exit::Finding,
        "moved",
        format!("each database says that {} has moved to another", claim.world),
    ))
}
