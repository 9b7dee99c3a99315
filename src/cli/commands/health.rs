//! What state the namespaces are in, and what needs attention.

use std::time::{Duration, SystemTime};

use chrono::{DateTime, Utc};
use clap::Args;
use name_registry::import::{self, Stage};
use name_registry::outbox::{Consumer, ConsumerId, ConsumerLag};
use name_registry::{Error, Namespace, NamespaceState, schema};
use serde::Serialize;
use serde_json::json;

use super::prometheus;
use crate::arguments::short_duration;
use crate::database::{self, any_rules};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, Format, count, label, length, or_dash, row, say, spinner, time};

fn describe(state: &NamespaceState) -> String {
    let by = |job: &Option<String>| {
        job.as_ref().map(|job| format!(" by the job {job}")).unwrap_or_default()
    };
    let since = |since: Option<DateTime<Utc>>| {
        since.map(|it| format!(" since {}", time(it))).unwrap_or_default()
    };
    match state {
        NamespaceState::Open => "open".to_owned(),
        NamespaceState::Paused { target, job, since: start, .. } => {
            format!("paused{} into {target}{}", by(job), since(*start))
        }
        NamespaceState::Merged { into, job, since: start, .. } => {
            format!("merged{} into {into}{}", by(job), since(*start))
        }
        NamespaceState::Moving { since: start, .. } => {
            format!("being moved or wiped{}", since(Some(*start)))
        }
        NamespaceState::Moved { database, namespace, since: start, .. } => {
            format!("moved to the database {database}, as {namespace},{}", since(Some(*start)))
        }
        _ => "unknown".to_owned(),
    }
}

/// For how long nobody has been able to take a name in a namespace that is to open again.
pub fn pause(state: &NamespaceState) -> Option<Duration> {
    let since = match state {
        NamespaceState::Paused { since, .. } => *since,
        NamespaceState::Moving { since, .. } => Some(*since),
        _ => return None,
    };
    // A pause of an earlier release has no time, and may be of any age.
    Some(SystemTime::from(since.unwrap_or_default()).elapsed().unwrap_or_default())
}

pub fn namespaces(options: &Options) -> Result<Answer> {
    let (conn, mut states) = (&mut options.connect()?, Vec::new());
    for namespace in database::namespaces(conn)? {
        states.push((database::state(conn, &namespace)?, namespace));
    }

    let data =
        states.iter().map(|(state, namespace)| json!({ "namespace": namespace, "state": state }));
    let mut answer = Answer::new(&data.collect::<Vec<_>>());
    answer.heading(states.len(), &["NAMESPACE", "STATE"], "There are no namespaces yet.");
    for (state, namespace) in &states {
        row!(answer, namespace, describe(state));
    }
    Ok(answer)
}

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
            let concerns = self.concerns(&health, &import::jobs(&any_rules(), conn, &namespace)?);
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

    fn concerns(&self, health: &name_registry::Health, jobs: &[import::Job]) -> Vec<Concern> {
        let mut concerns = Vec::new();
        let mut raise = |alert, message| concerns.push(Concern { alert, message });
        let is_long = |pause: Duration| pause >= self.max_pause.unwrap_or_default();

        let state = describe(&health.state);
        match (&health.state, pause(&health.state).is_some_and(is_long)) {
            (NamespaceState::Paused { .. }, true) => {
                raise(Alert::Paused, format!("It is {state}. Apply or abandon that job."))
            }
            (NamespaceState::Moving { .. }, true) => {
                raise(
                    Alert::Moving,
                    format!("It is {state}. Finish or abandon the move, or run the wipe again."),
                );
            }
            (NamespaceState::Merged { .. } | NamespaceState::Moved { .. }, _)
                if !self.namespaces.is_empty() =>
            {
                raise(Alert::Gone, format!("It is {state}. No server should still use it."));
            }
            (NamespaceState::Open, _) => {
                // An import into a live world pauses nothing, but keeps the names that it has yet to give.
                for job in jobs.iter().filter(|job| {
                    job.sources.is_empty()
                        && matches!(job.stage, Stage::Applying | Stage::Abandoning)
                }) {
                    let (name, doing) = (&job.name, label(job.stage));
                    raise(
                        Alert::UnfinishedJob,
                        format!(
                            "The job {name} is {doing}. If no command is at it, run that again."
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

#[derive(Args)]
pub struct Audit {
    /// The world and the class, such as world-1:character. The audit reads all of it, and locks nothing
    namespace: Namespace,
}

impl Audit {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Self { namespace } = self;
        let conn = &mut options.connect_for(namespace)?;
        let _spinner = spinner("Auditing");
        let (audit, state) =
            (any_rules().audit(conn, namespace)?, database::state(conn, namespace)?);

        let mut data = json!(audit);
        data["state"] = json!(state);
        let mut answer = Answer::new(&data);
        say!(answer, "{namespace} is {}.", describe(&state));
        say!(
            answer,
            "It has {} and {}.",
            count(audit.names, "name"),
            count(audit.overdue, "overdue claim")
        );
        answer.heading(
            audit.violations.len(),
            &["These invariants are broken:"],
            "No invariant is broken.",
        );
        audit.violations.iter().for_each(|violation| say!(answer, "  {}", json!(violation)));
        Ok(answer.finding_if(!audit.violations.is_empty() || pause(&state).is_some()))
    }
}

#[derive(Args)]
pub struct Consumers {
    /// Only the consumers of this namespace
    namespace: Option<Namespace>,
    /// Remove this consumer, which has been retired. Until then, history is kept for it
    #[arg(long, value_name = "CONSUMER", requires = "namespace")]
    remove: Option<ConsumerId>,
}

impl Consumers {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (conn, mut lags) = (&mut options.connect()?, Vec::new());
        for namespace in database::chosen_namespaces(conn, self.namespace.as_slice())? {
            let consumers = any_rules().health(conn, &namespace)?.consumers.into_iter();
            let chosen =
                consumers.filter(|lag| self.remove.as_ref().is_none_or(|id| *id == lag.consumer));
            lags.extend(chosen.map(|lag| (namespace.clone(), lag)));
        }

        let data = lags.iter().map(|(namespace, ConsumerLag { consumer, unread, oldest_unread, .. })| {
            json!({ "namespace": namespace, "consumer": consumer, "unread": unread, "oldest_unread": oldest_unread })
        });
        let mut list = Answer::new(&data.collect::<Vec<_>>());
        list.heading(
            lags.len(),
            &["NAMESPACE", "CONSUMER", "UNREAD", "OLDEST UNREAD"],
            "There are no consumers.",
        );
        for (namespace, lag) in &lags {
            row!(list, namespace, lag.consumer, lag.unread, length(lag.oldest_unread));
        }

        let (Some(namespace), Some(id)) = (&self.namespace, &self.remove) else { return Ok(list) };
        if lags.is_empty() {
            let failure = Failure::usage(
                Error::UnknownConsumer.code(),
                format!("{namespace} has no consumer {id}"),
            );
            return Err(failure.with_hint("`name-registry consumers` lists them."));
        }
        options.confirm(&list, "Remove this consumer, and forget how far it has read?")?;
        any_rules().unsubscribe(conn, &Consumer::new(namespace, id))?;
        let mut answer = Answer::new(&json!({ "namespace": namespace, "removed": id }));
        say!(answer, "The consumer {id} is removed from {namespace}.");
        Ok(answer)
    }
}
