//! Settling the claims and transfers that a crash has left open between databases.

use std::collections::{BTreeMap, HashMap};

use clap::Args;
use diesel::PgConnection;
use name_registry::regions::{Prepared, Verdict, WorldId};
use name_registry::{Error, Namespace, NamespaceState, Page, PgNameRegistry};
use serde::Serialize;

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

fn world(text: &str) -> std::result::Result<(WorldId, String), &'static str> {
    let parts =
        text.split_once('=').filter(|(name, url)| !name.contains("://") && !url.trim().is_empty());
    let (name, url) = parts.ok_or("write it as NAME=URL")?;
    Ok((name.parse().map_err(|_| "the name is empty or too long")?, url.to_owned()))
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
        if self.confirmed > 0 {
            answer = answer.following_up(
                "Your own table must follow if a transfer was confirmed: delete the owner's row when the outbox says moved_out.",
            );
        }
        answer.finding_if(!self.waiting.is_empty())
    }
}

/// Each world is connected to once, so one that is down costs one wait.
type Connections = HashMap<WorldId, Result<PgConnection>>;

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
        for namespace in namespaces {
            // The rules need not know a namespace that has nothing to settle.
            let is_here = !matches!(
                database::state(conn, namespace)?,
                NamespaceState::Moving { .. } | NamespaceState::Moved { .. }
            );
            if !is_here || any_rules().overdue(conn, namespace, Page::first(1))?.is_empty() {
                continue;
            }
            let done = names
                .reconcile(conn, namespace, |claim| self.ask(names, &mut connections, &claim))?;
            settled.confirmed += done.confirmed;
            settled.withdrawn += done.withdrawn;
            for (_, failure) in done.waiting {
                *settled.waiting.entry(failure.message().to_owned()).or_default() += 1;
            }
        }
        Ok(settled)
    }

    /// Follows a world that has moved, as far as there are databases to follow it to.
    fn ask(
        &self,
        names: &PgNameRegistry,
        connections: &mut Connections,
        claim: &Prepared,
    ) -> Result<Verdict> {
        let mut world = claim.world.clone();
        for _ in 0..=self.urls.len() {
            let in_world = |failure: &Failure| {
                Failure::new(
                    failure.exit,
                    failure.code,
                    format!("the world {world}: {}", failure.message()),
                )
            };
            let conn = connections.entry(world.clone()).or_insert_with(|| self.connect(&world));
            match names.revoke(conn.as_mut().map_err(|failure| in_world(failure))?, claim) {
                Err(Error::Moved { database, .. }) => world = database,
                verdict => return verdict.map_err(|error| in_world(&error.into())),
            }
        }
        Err(Failure::new(
            Exit::Finding,
            "moved",
            format!("the databases each say that {} has moved to another", claim.world),
        ))
    }

    fn connect(&self, world: &WorldId) -> Result<PgConnection> {
        match self.urls.iter().find(|(id, _)| id == world) {
            Some((_, url)) => database::connect(url),
            None => {
                Err(Failure::usage("usage", format!("say where it is, with --world {world}=URL")))
            }
        }
    }
}
