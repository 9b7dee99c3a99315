//! Planning, applying and listing imports and merges.

use std::path::PathBuf;

use clap::Args;
use diesel::PgConnection;
use name_registry::import::{self, Entry, Fate, Import, ImportError, Stage, Summary};
use name_registry::{Error, Namespace, NamespaceState, Owner, PgNameRegistry};
use serde_json::json;

use super::query::Query;
use crate::database::{self, any_rules, page_after};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{
    Answer, SAMPLE_SIZE, count, joined, label, or_dash, progress, row, say, spinner, time,
};
use crate::spreadsheet;

#[derive(Args)]
pub struct List {
    /// Only the jobs into these namespaces
    namespaces: Vec<Namespace>,
}

impl List {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (conn, mut jobs) = (&mut options.connect()?, Vec::new());
        for namespace in database::chosen_namespaces(conn, &self.namespaces)? {
            jobs.extend(import::jobs(&any_rules(), conn, &namespace)?);
        }

        let mut answer = Answer::new(&jobs);
        answer.heading(
            jobs.len(),
            &["TARGET", "JOB", "STAGE", "FROM", "OWNERS", "PAUSED AT", "DONE AT"],
            "There are no jobs.",
        );
        for job in &jobs {
            let sources = or_dash(job.sources.first().map(|_| joined(&job.sources)));
            let owners = format!("{} of {}", job.done, job.total);
            row!(
                answer,
                job.target,
                job.name,
                label(job.stage),
                sources,
                owners,
                time(job.paused_at),
                time(job.done_at)
            );
        }
        Ok(answer)
    }
}

#[derive(Args)]
pub struct Job {
    /// The namespace that the owners come into, such as world-1:character
    target: Namespace,
    /// The job's name, by which it is applied and resumed. Each job into a namespace needs its own
    #[arg(long = "job", value_name = "NAME", default_value = "import")]
    name: String,
    /// A merge's source. Give it once for each source
    #[arg(long, value_name = "NAMESPACE")]
    from: Vec<Namespace>,
    /// What to add to each integer id of a source, so that no id is in use in the target. Give it once for each --from
    #[arg(long, value_name = "NUMBER", requires = "from", allow_negative_numbers = true)]
    id_offset: Vec<i64>,
}

impl Job {
    fn import(&self, names: &PgNameRegistry) -> Result<Import<'static>> {
        if ![0, self.from.len()].contains(&self.id_offset.len()) {
            return Err(Failure::usage(
                "usage",
                "give --id-offset once for each --from, or not at all",
            ));
        }
        let mut import = Import::new(names, &self.target, &self.name)?;
        for (index, source) in self.from.iter().enumerate() {
            let offset = i128::from(self.id_offset.get(index).copied().unwrap_or(0));
            import = import.merging(source, move |owner| match owner.id().parse::<i64>() {
                Ok(id) if offset != 0 => {
                    Owner::new(owner.kind(), (i128::from(id) + offset).to_string())
                }
                _ => Ok(owner.clone()),
            })?;
        }
        Ok(import)
    }

    pub fn abandon(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.target)?;
        let import = self.import(names)?;
        let Summary { stage, done, total, .. } = import.summary(conn)?;
        let data = json!({ "target": self.target, "job": self.name, "stage": stage, "done": done, "total": total });
        let has_begun = matches!(stage, Stage::Applying | Stage::Abandoning);
        if stage == Stage::Applying {
            let mut preview = Answer::new(&data);
            say!(
                preview,
                "The job {} is partly applied, with {done} of {} in. `apply` would finish it.",
                self.name,
                count(total, "owner")
            );
            say!(
                preview,
                "A merge would be undone. An import would leave the other owners out, and anyone could take their names."
            );
            options.confirm(&preview, "Abandon it?")?;
        }

        let _spinner = spinner("Abandoning");
        import.abandon(conn)?;
        let mut answer = Answer::new(&data);
        say!(answer, "The job {} is abandoned, and its pauses are lifted.", self.name);
        Ok(answer.following_up(if has_begun {
            "It was partly applied, so your own table must follow. `name-registry drift` shows where the two differ."
        } else {
            "It had changed no name."
        }))
    }
}

#[derive(Args)]
#[command(mut_arg("from", |from| from.hide(true)), mut_arg("id_offset", |offset| offset.hide(true)))]
pub struct Plan {
    #[command(flatten)]
    reviewed: Reviewed,
    #[command(flatten)]
    query: Query,
}

impl Plan {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        if !self.reviewed.job.from.is_empty() {
            return Err(Failure::usage("usage", "a merge is planned with `name-registry merge`"));
        }
        let mut is_ranked = false;
        let answer = self.reviewed.plan(options, |conn, import| {
            let import = import.with_input(&self.query.description());
            let read = self.query.read(options, |rows| import.plan_rows(conn, rows))?;
            is_ranked = read.has_ranks;
            Ok(read.result)
        })?;
        Ok(if is_ranked {
            answer
        } else {
            answer.following_up(
                "The query gave no rank, so of two rows with one name the earlier keeps it.",
            )
        })
    }
}

/// A job whose report the operator can read.
#[derive(Args)]
pub struct Reviewed {
    #[command(flatten)]
    job: Job,
    /// Write each collision and other finding to this CSV file
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
}

impl Reviewed {
    pub fn plan_merge(&self, options: &Options) -> Result<Answer> {
        self.plan(options, |conn, import| {
            let _spinner = spinner("Planning");
            Ok(import.plan_merge(conn)?)
        })
    }

    fn plan(
        &self,
        options: &Options,
        plan: impl FnOnce(&mut PgConnection, Import<'_>) -> Result<Summary>,
    ) -> Result<Answer> {
        let Job { target, name, from, .. } = &self.job;
        let (names, conn) = (&options.rules()?, &mut options.connect()?);
        // A path that is wrong must fail before a plan pauses the namespace.
        self.report.as_deref().map_or(Ok(()), spreadsheet::check_path)?;
        from.iter().try_for_each(|source| database::require_known(conn, source))?;
        let nearest = database::nearest_if_new(conn, target)?;

        let pause = format!(
            "Nobody can take a name in {target} until you apply or abandon the job {name}."
        );
        let is_paused = |conn: &mut _| {
            matches!(database::state(conn, target), Ok(NamespaceState::Paused { .. }))
        };
        let summary = match plan(conn, self.job.import(names)?) {
            Err(failure) if is_paused(conn) => {
                return Err(failure.with_hint_for("bad_query", &pause));
            }
            planned => planned?,
        };

        let mut answer = self.review(conn, &self.job.import(names)?, summary)?;
        if let Some(nearest) = nearest {
            answer = answer
                .following_up(format!("This database had no namespace {target} before. {nearest}"));
        }
        if let Some(source) = from.iter().find(|source| source.class() != target.class()) {
            answer = answer.following_up(format!("{source} is of another class than {target}, which is right only for new key options."));
        }
        answer = answer.following_up(match obstacle(&summary) {
            Some(failure) => format!("It cannot be applied, because {}", failure.in_one_line()),
            None if summary.stage == Stage::Done => {
                "This job was done before, so nothing was planned.".to_owned()
            }
            None => "Next, run `name-registry apply` with the same job.".to_owned(),
        });
        let answer = answer.finding_if(obstacle(&summary).is_some());
        Ok(if is_paused(conn) { answer.following_up(pause) } else { answer })
    }

    pub fn apply(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.job.target)?;
        self.job.from.iter().try_for_each(|source| database::require_known(conn, source))?;
        let import = self.job.import(names)?;
        let summary = import.summary(conn)?;
        self.report.as_deref().map_or(Ok(()), spreadsheet::check_path)?;
        if summary.stage == Stage::Done {
            // With --job forgotten, this is the first import, and its answer would pass for the new job's.
            let jobs = import::jobs(names, conn, &self.job.target)?;
            if let Some(other) = jobs.iter().find(|job| job.stage != Stage::Done) {
                let message = format!(
                    "the job {} was done before, but the job {} is not",
                    self.job.name, other.name
                );
                return Err(
                    Failure::usage("usage", message).with_hint(format!("Add --job {}", other.name))
                );
            }
        } else {
            obstacle(&summary).map_or(Ok(()), Err)?;
            let question =
                format!("Bring {} into {}?", count(summary.total, "owner"), self.job.target);
            options.confirm(&self.review(conn, &import, summary)?, &question)?;
        }

        let summary = import.apply(conn, progress("Applying"))?;
        let follow_up = match &self.job.from[..] {
            [] => "Your own table must follow: store the new names of the owners that lost theirs.",
            _ => {
                "Your own tables must follow: give the source's rows their new ids, store the new names of the owners \
                  that lost theirs, and point the source's servers at the target."
            }
        };
        Ok(self.review(conn, &import, summary)?.following_up(follow_up))
    }

    /// Writes the report, and sums it up.
    fn review(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        summary: Summary,
    ) -> Result<Answer> {
        if let Some(file) = &self.report {
            spreadsheet::write_report(conn, import, file)?;
        }
        let sample = sample_of_losses(conn, import, &summary)?;
        let entries = sample.iter().map(|entry| {
            let findings: Vec<_> = entry.findings.iter().map(ToString::to_string).collect();
            json!({ "row": entry.position, "owner": entry.owner, "name": entry.name, "new_name": entry.new_name, "findings": findings })
        });

        let Job { target, name, .. } = &self.job;
        let mut answer = Answer::new(
            &json!({ "target": target, "job": name, "summary": summary, "sample": entries.collect::<Vec<_>>() }),
        );
        let Summary { stage, done, total, .. } = summary;
        say!(
            answer,
            "The job {name} into {target} is at the stage {}, with {done} of {} in.",
            label(stage),
            count(total, "owner")
        );
        row!(answer, "  Owners that lose their names", summary.losers);
        row!(answer, "  Rows that are left out", summary.skipped);
        row!(answer, "  Holds that end", summary.ended_holds);
        row!(answer, "  Names that are kept beside a look-alike", summary.look_alikes);
        row!(answer, "  Names that are kept against the policy", summary.policy_breaches);
        row!(answer, "  Owners whose id is in use", summary.id_clashes);
        row!(answer, "  Owners that can get no placeholder", summary.lacking_placeholders);
        row!(answer, "  Rows that changed after the plan", summary.changed_since_plan);
        if !sample.is_empty() {
            say!(
                answer,
                "These are the first rows that are affected. --report FILE lists them all."
            );
        }
        for entry in &sample {
            let new_name = entry.new_name.as_ref().map(|name| format!("now {name}"));
            row!(
                answer,
                "",
                or_dash(entry.owner.as_ref()),
                entry.name,
                new_name.unwrap_or_default(),
                joined(&entry.findings)
            );
        }
        Ok(answer)
    }
}

/// What `apply` would fail with, so that nobody is asked to confirm it.
fn obstacle(summary: &Summary) -> Option<Failure> {
    let error = match *summary {
        Summary { stage: Stage::Applying | Stage::Done, .. } => return None,
        Summary { stage: stage @ (Stage::Staging | Stage::Abandoning), .. } => {
            ImportError::WrongStage(stage)
        }
        Summary { id_clashes: clashes @ 1.., .. } => ImportError::IdClashes(clashes),
        Summary { lacking_placeholders: lacking @ 1.., .. } => {
            ImportError::TooFewPlaceholders(lacking)
        }
        _ => return None,
    };
    Some(Error::from(error).into())
}

fn sample_of_losses(
    conn: &mut PgConnection,
    import: &Import<'_>,
    summary: &Summary,
) -> Result<Vec<Entry>> {
    let losses = summary.losers + summary.skipped + summary.ended_holds;
    let wanted = SAMPLE_SIZE.min(losses.try_into().unwrap_or(u8::MAX)).into();
    let (mut sample, mut last) = (Vec::new(), None);
    while sample.len() < wanted {
        let entries = import.report(conn, page_after(last))?;
        last = entries.last().map(|entry| entry.position);
        if last.is_none() {
            break;
        }
        sample.extend(entries.into_iter().filter(|entry| entry.fate != Fate::Keep));
    }
    sample.truncate(wanted);
    Ok(sample)
}
