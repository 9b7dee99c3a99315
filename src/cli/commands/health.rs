//! What needs attention.

use std::time::Duration;

use clap::Args;
use name_registry::import::{self, Stage};
use name_registry::outbox::ConsumerLag;
use name_registry::{Namespace, NamespaceState, schema};
use serde::Serialize;

use super::prometheus;
use super::states::{describe, pause, remedy};
use crate::arguments::short_duration;
use crate::database::{self, any_rules};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, Format, count, label, length, or_dash, row, say};

#[derive(Args)]
pub struct Health {
    /// The namespaces to look at, or all if you give none. One that you name also fails if it is merged or moved
    namespaces: Vec<Namespace>,
    /// How long a namespace may be paused by a job or a move. Without this, any pause needs attention
    #[arg(long, value_name = "DURATION", value_parser = short_duration)]
    max_pause: Option<Duration>,
    /// How long a change may wait for a reader of the outbox
    #[arg(long, value_name = "DURATION", default_value = "5min", value_parser = short_duration)]
    max_unread: Duration,
    /// How long a claim, a transfer or a notice between databases may stay open
    #[arg(long, value_name = "DURATION", default_value = "5min", value_parser = short_duration)]
    max_prepared: Duration,
    /// How long a lapsed row may wait for a sweep
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = short_duration)]
    max_unswept: Duration,
    /// Print the metrics in Prometheus's text format
    #[arg(long)]
    prometheus: bool,
}

/// The operators' guide says what to do for each.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Alert {
    Paused,
    Moving,
    Gone,
    UnfinishedJob,
    ConsumerBehind,
    Unsettled,
    Unswept,
}

#[derive(Serialize)]
pub struct Concern {
    pub alert: Alert,
    message: String,
}

#[derive(Serialize)]
pub struct Checkup {
    pub namespace: Namespace,
    #[serde(flatten)]
    pub health: name_registry::Health,
    pub concerns: Vec<Concern>,
}

impl Health {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        if self.prometheus && options.format() == Format::Json {
            return Err(Failure::usage("usage", "give --prometheus or --json, but not both"));
        }
        let (conn, mut checkups) = (&mut options.connect()?, Vec::new());
        schema::verify(conn)?;
        for namespace in database::chosen_namespaces(conn, &self.namespaces)? {
            let health = any_rules().health(conn, &namespace)?;
            let concerns =
                self.concerns(&namespace, &health, &import::jobs(&any_rules(), conn, &namespace)?);
            checkups.push(Checkup { namespace, health, concerns });
        }

        let concerns = checkups.iter().map(|it| it.concerns.len()).sum::<usize>();
        let mut answer = Answer::new(&checkups).finding_if(concerns > 0);
        if self.prometheus {
            return Ok(answer.verbatim(prometheus::metrics(&checkups)));
        }
        answer.heading(
            checkups.len(),
            &["NAMESPACE", "OLDEST UNREAD", "OLDEST PREPARED", "OLDEST UNSWEPT", "STATE"],
            "There are no namespaces yet.",
        );
        for Checkup { namespace, health, .. } in &checkups {
            let unread =
                or_dash(health.consumers.iter().map(|it| it.oldest_unread).max().map(length));
            row!(
                answer,
                namespace,
                unread,
                length(health.oldest_prepared),
                length(health.oldest_unswept),
                describe(&health.state)
            );
        }
        say!(answer, "{}", if concerns == 0 { "Nothing needs attention." } else { "" });
        for Checkup { namespace, concerns, .. } in &checkups {
            for it in concerns {
                say!(answer, "{}: {namespace}: {}", label(it.alert), it.message);
            }
        }
        Ok(answer)
    }

    fn concerns(
        &self,
        namespace: &Namespace,
        health: &name_registry::Health,
        jobs: &[import::Job],
    ) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let mut raise = |alert, message| concerns.push(Concern { alert, message });
        let is_long = |pause: Duration| pause >= self.max_pause.unwrap_or_default();

        let state = describe(&health.state);
        let remedy =
            remedy(namespace, &health.state).filter(|_| pause(&health.state).is_some_and(is_long));
        match (&health.state, remedy) {
            (NamespaceState::Paused { .. }, Some(remedy)) => {
                raise(Alert::Paused, format!("It is {state}. {remedy}"))
            }
            (_, Some(remedy)) => raise(Alert::Moving, format!("It is {state}. {remedy}")),
            (NamespaceState::Merged { .. } | NamespaceState::Moved { .. }, _)
                if !self.namespaces.is_empty() =>
            {
                raise(Alert::Gone, format!("It is {state}. No server should still use it."));
            }
            (NamespaceState::Open, _) => {
                // An import into a live world pauses nothing, but keeps the names that it has yet to give.
                let is_half_done = |job: &&import::Job| match job.stage {
                    Stage::Applying => job.sources.is_empty(),
                    other => other == Stage::Abandoning,
                };
                for job in jobs.iter().filter(is_half_done) {
                    let (name, doing) = (&job.name, label(job.stage));
                    raise(
                        Alert::UnfinishedJob,
                        format!(
                            "The job {name} is {doing}. If its command has stopped, run it again."
                        ),
                    );
                }
            }
            _ => {}
        }

        for ConsumerLag { consumer, unread, oldest_unread, .. } in
            health.consumers.iter().filter(|it| it.oldest_unread > self.max_unread)
        {
            let (unread, age) = (count(*unread, "change"), length(*oldest_unread));
            raise(
                Alert::ConsumerBehind,
                format!(
                    "The consumer {consumer} has not read {unread}, for {age}. Look at its workers."
                ),
            );
        }
        if health.oldest_prepared > self.max_prepared {
            let age = length(health.oldest_prepared);
            raise(
                Alert::Unsettled,
                format!(
                    "A change between databases has been open for {age}. Run `name-registry reconcile`."
                ),
            );
        }
        if health.oldest_unswept > self.max_unswept {
            let age = length(health.oldest_unswept);
            raise(
                Alert::Unswept,
                format!("A lapsed row has waited for {age}. Run `name-registry upkeep`."),
            );
        }
        concerns
    }
}
