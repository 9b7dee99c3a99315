//! The health of namespaces in Prometheus's text format.

use std::fmt::Write as _;

use serde_json::json;

use super::health::{Alert, Checkup};
use super::states::pause;
use crate::output::{label, printable};

const STATES: [&str; 5] = ["open", "paused", "merged", "moving", "moved"];
const ALERTS: [Alert; 7] = [
    Alert::Paused,
    Alert::Moving,
    Alert::Gone,
    Alert::UnfinishedJob,
    Alert::ConsumerBehind,
    Alert::Unsettled,
    Alert::Unswept,
];

/// A value, with the label that it has beside the namespace.
type Sample = (Option<(&'static str, String)>, f64);

fn quoted(text: &str) -> String {
    let lines =
        text.split('\n').map(|line| printable(line).replace('\\', r"\\").replace('"', "\\\""));
    format!("\"{}\"", lines.collect::<Vec<_>>().join(r"\n"))
}

pub fn metrics(checkups: &[Checkup]) -> String {
    let mut text = String::new();
    let mut gauge = |name: &str, help: &str, samples: &dyn Fn(&Checkup) -> Vec<Sample>| {
        writeln!(text, "# HELP name_registry_{name} {help}\n# TYPE name_registry_{name} gauge")
            .ok();
        for checkup in checkups {
            for (label, value) in samples(checkup) {
                let namespace = quoted(checkup.namespace.as_str());
                let label = label.map(|(key, value)| format!(",{key}={}", quoted(&value)));
                writeln!(
                    text,
                    "name_registry_{name}{{namespace={namespace}{}}} {value}",
                    label.unwrap_or_default()
                )
                .ok();
            }
        }
    };

    gauge("alert", "1 if this needs attention.", &|it| {
        let is_raised = |alert| it.concerns.iter().any(|concern| concern.alert == alert);
        ALERTS.map(|alert| (Some(("alert", label(alert))), is_raised(alert).into())).into()
    });
    gauge("state", "1 for the state that the namespace is in.", &|it| {
        let present = json!(it.health.state);
        STATES
            .map(|state| (Some(("state", state.to_owned())), (present["is"] == state).into()))
            .into()
    });
    gauge(
        "pause_seconds",
        "For how long a job, a move or a wipe has paused the namespace.",
        &|it| vec![(None, pause(&it.health.state).unwrap_or_default().as_secs_f64())],
    );
    gauge(
        "oldest_prepared_seconds",
        "The age of the oldest open change between databases.",
        &|it| vec![(None, it.health.oldest_prepared.as_secs_f64())],
    );
    gauge("oldest_unswept_seconds", "For how long a lapsed row has waited for a sweep.", &|it| {
        vec![(None, it.health.oldest_unswept.as_secs_f64())]
    });
    gauge("consumer_unread_changes", "The changes that a consumer has not acknowledged.", &|it| {
        let unread = |count: u64| u32::try_from(count).unwrap_or(u32::MAX).into();
        it.health
            .consumers
            .iter()
            .map(|lag| (Some(("consumer", lag.consumer.to_string())), unread(lag.unread)))
            .collect()
    });
    gauge(
        "consumer_oldest_unread_seconds",
        "The age of the next change that a consumer is to read.",
        &|it| {
            let lags = it.health.consumers.iter();
            lags.map(|lag| {
                (Some(("consumer", lag.consumer.to_string())), lag.oldest_unread.as_secs_f64())
            })
            .collect()
        },
    );
    text
}
