//! Sweeping, and doing all the background work at an interval.

use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use clap::Args;
use diesel::PgConnection;
use name_registry::{Error, ExpiredHistory, Namespace, PgNameRegistry, Swept};
use serde::Serialize;
use serde_json::json;

use super::reads::changes_table;
use super::reconcile::Worlds;
use crate::arguments::short_duration;
use crate::database;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{Answer, Reader, SAMPLE_SIZE, count, joined, length, row, say, spinner, time};

/// How long a round may go on after a signal. Each of its batches commits by itself, so it can end anywhere.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

/// For how long the rules are going to be swept by.
#[derive(Clone, Copy, PartialEq)]
enum Span {
    Once,
    FromNowOn,
}

/// Whether the operator has agreed to the rules' retention.
#[derive(Clone, Copy, PartialEq)]
enum Consent {
    Given,
    NotNeeded,
}

fn ask_to_delete_history(
    options: &Options,
    names: &PgNameRegistry,
    conn: &mut PgConnection,
    span: Span,
) -> Result<Consent> {
    let mut doomed: Vec<(Namespace, ExpiredHistory)> = Vec::new();
    for namespace in database::namespaces(conn)? {
        let expired = names.expired_history(conn, &namespace)?;
        let expired =
            expired.filter(|it| it.changes + it.hold_records > 0 || span == Span::FromNowOn);
        doomed.extend(expired.map(|expired| (namespace, expired)));
    }
    if doomed.is_empty() {
        return Ok(Consent::NotNeeded);
    }

    let data = doomed
        .iter()
        .map(|(namespace, expired)| json!({ "namespace": namespace, "expired": expired }));
    let mut preview = Answer::new(&data.collect::<Vec<_>>());
    say!(
        preview,
        "By the retention in {}, a sweep deletes history. Now it would delete up to this much:",
        options.rules_file()?.display()
    );
    row!(preview, "NAMESPACE", "RETENTION", "CHANGES", "RECORDS OF HOLDS");
    for (namespace, expired) in &doomed {
        row!(preview, namespace, length(expired.retention), expired.changes, expired.hold_records);
    }
    say!(preview, "");
    let sample =
        doomed.into_iter().flat_map(|(_, expired)| expired.sample).take(SAMPLE_SIZE.into());
    changes_table(&mut preview, &sample.collect::<Vec<_>>(), "No change is that old yet.");
    options.confirm(&preview, "Delete the history that is older than that?")?;
    Ok(Consent::Given)
}

#[derive(Serialize)]
struct Sweep {
    swept: Swept,
    /// The namespaces that another transaction kept it from.
    locked: Vec<Namespace>,
}

impl Sweep {
    fn run(names: &PgNameRegistry, conn: &mut PgConnection) -> Result<Self> {
        let _spinner = spinner("Sweeping");
        match names.sweep(conn) {
            Ok(swept) => Ok(Self { swept, locked: Vec::new() }),
            Err(Error::Unswept { locked, swept, .. }) => Ok(Self { swept, locked }),
            Err(error) => Err(error.into()),
        }
    }

    fn describe(&self, mut answer: Answer) -> Answer {
        let Swept { claims, requests, rates, locks, changes, effects, hold_records, .. } =
            self.swept;
        let lapsed = count(claims + requests + rates + locks + effects, "lapsed row");
        say!(
            answer,
            "Swept {lapsed}, {} and {}.",
            count(changes, "old change"),
            count(hold_records, "old hold record")
        );
        if !self.locked.is_empty() {
            say!(answer, "Another transaction kept the sweep from {}.", joined(&self.locked));
        }
        answer.finding_if(!self.locked.is_empty())
    }
}

pub fn sweep(options: &Options) -> Result<Answer> {
    let (names, conn) = (&options.rules()?, &mut options.connect()?);
    ask_to_delete_history(options, names, conn, Span::Once)?;
    let sweep = Sweep::run(names, conn)?;
    Ok(sweep.describe(Answer::new(&sweep)))
}

#[derive(Args)]
pub struct Upkeep {
    /// Go on until a signal comes, with this long between rounds, such as 1min. A round that fails is reported, and
    /// the next one tries again. The rules are read only at the start
    #[arg(long, value_name = "DURATION", value_parser = short_duration)]
    every: Option<Duration>,
    #[command(flatten)]
    worlds: Worlds,
}

impl Upkeep {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, mut conn) = (&options.rules()?, options.connect()?);
        let span = if self.every.is_some() { Span::FromNowOn } else { Span::Once };
        let mut consent = ask_to_delete_history(options, names, &mut conn, span)?;
        let signal = signals(if span == Span::Once { Exit::Failure } else { Exit::Success })?;
        let Some(interval) = self.every else { return self.round(names, &mut conn) };
        drop(conn);

        loop {
            let round = options.connect().and_then(|mut conn| {
                // A new world can have a retention where none of the others has.
                if consent == Consent::NotNeeded {
                    consent = ask_to_delete_history(options, names, &mut conn, span)?;
                }
                self.round(names, &mut conn)
            });
            let reader = match round {
                Ok(answer) => answer.send(options.format())?,
                Err(failure) if failure.exit == Exit::Failure => {
                    failure.print(options.format());
                    Reader::Listening
                }
                Err(failure) => return Err(failure),
            };
            if reader == Reader::Gone || signal.recv_timeout(interval).is_ok() {
                let mut answer = Answer::new(&json!({ "stopped": true }));
                say!(answer, "Stopped.");
                return Ok(answer);
            }
        }
    }

    /// Settling comes first, because players wait for it.
    fn round(&self, names: &PgNameRegistry, conn: &mut PgConnection) -> Result<Answer> {
        let now = time(chrono::DateTime::from(SystemTime::now()));
        let namespaces = database::namespaces(conn)?;
        let settled = self.worlds.reconcile(names, conn, &namespaces)?;
        let sweep = Sweep::run(names, conn)?;

        let mut answer = Answer::new(
            &json!({ "time": now, "reconciled": settled, "swept": sweep.swept, "locked": sweep.locked }),
        );
        say!(answer, "Upkeep at {now}:");
        Ok(sweep.describe(settled.describe(answer)))
    }
}

/// Gets a message at SIGINT, SIGTERM or SIGHUP. If the round does not end soon after, the process exits with this code.
fn signals(cut_short: Exit) -> Result<mpsc::Receiver<()>> {
    let (sender, receiver) = mpsc::channel();
    let handled = ctrlc::set_handler(move || {
        sender.send(()).ok();
        std::thread::sleep(TIME_TO_STOP);
        std::process::exit(cut_short as i32);
    });
    handled.map_err(|error| Failure::new(Exit::Failure, "no_signals", error))?;
    Ok(receiver)
}
