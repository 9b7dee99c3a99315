//! Whether each namespace takes writes, and what would open it again.

use std::time::{Duration, SystemTime};

use chrono::{DateTime, Utc};
use name_registry::worlds::WorldId;
use name_registry::{MovePhase, Namespace, NamespaceState};
use serde_json::json;

use crate::database;
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, row, time};

pub fn describe(state: &NamespaceState) -> String {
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
        NamespaceState::Moving { since: start, phase, .. } => {
            let doing = match phase {
                MovePhase::Leaving { database, namespace, .. } => {
                    format!("leaving for the database {database}, as {namespace},")
                }
                MovePhase::Arriving => "arriving from another database".to_owned(),
                _ => "being wiped".to_owned(),
            };
            doing + &since(Some(*start))
        }
        NamespaceState::Moved { database, namespace, since: start, .. } => {
            format!("moved to the database {database}, as {namespace},{}", since(Some(*start)))
        }
        _ => "unknown".to_owned(),
    }
}

/// For how long a job, a move or a wipe that has not ended has kept a namespace closed.
pub fn pause(state: &NamespaceState) -> Option<Duration> {
    let since = match state {
        NamespaceState::Paused { since, .. } => *since,
        NamespaceState::Moving { since, .. }
        | NamespaceState::Moved { since, has_rows_left: true, .. } => Some(*since),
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

/// What to run for a namespace whose job, move or wipe has not ended.
pub fn remedy(namespace: &Namespace, state: &NamespaceState) -> Option<String> {
    Some(match state {
        NamespaceState::Paused { target, job, .. } => {
            let job = job.as_deref().unwrap_or("NAME");
            format!("Finish the job with `name-registry apply {target} --job {job}`, or give it up with `abandon` in place of `apply`.")
        }
        NamespaceState::Moving { phase: MovePhase::Leaving { database, namespace: there, .. }, .. } => format!(
            "Go on with `name-registry move begin {}` and then `move finish`, or call it off with `move abandon`.",
            route(namespace, database, there)
        ),
        NamespaceState::Moving { phase: MovePhase::Arriving, .. } => {
            "This database is the move's target. Run `name-registry health` on its source, and finish or abandon the move there.".to_owned()
        }
        NamespaceState::Moving { .. } => format!("Finish that with `name-registry wipe {namespace}`."),
        NamespaceState::Moved { database, namespace: there, has_rows_left: true, .. } => format!(
            "Its rows are still here. Run `name-registry move finish {}`.",
            route(namespace, database, there)
        ),
        _ => return None,
    })
}

fn route(namespace: &Namespace, database: &WorldId, there: &Namespace) -> String {
    let new_name =
        if there == namespace { String::new() } else { format!(" --new-namespace {there}") };
    format!("{namespace} --to {database}{new_name}")
}
