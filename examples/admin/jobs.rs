//! The arguments and steps of imports and merges.

use std::path::PathBuf;

use clap::Args;
use diesel::pg::PgRowByRowLoadingMode;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable, Text};
use indicatif::{ProgressBar, ProgressStyle};
use name_registry::import::{Import, Row};
use name_registry::{Namespace, Owner, PgNameRegistry};

use crate::Result;
use crate::output::{self, say};

#[derive(Args)]
pub struct Job {
    /// The namespace that the owners come into
    target: Namespace,
    /// The job's name, by which it is applied and resumed
    #[arg(long = "job", default_value = "import")]
    label: String,
    /// A merge's source
    #[arg(long)]
    from: Option<Namespace>,
    /// Added to each integer id of the source
    #[arg(long, default_value_t = 0, requires = "from")]
    id_offset: i64,
}

impl Job {
    pub fn import(&self, names: &PgNameRegistry) -> Result<Import<'static>> {
        let import = Import::new(names, &self.target, &self.label)?;
        let Some(source) = &self.from else { return Ok(import) };
        let offset = i128::from(self.id_offset);
        Ok(import.merging(source, move |owner| match owner.id().parse::<i64>() {
            Ok(id) if offset != 0 => {
                Owner::new(owner.kind(), (i128::from(id) + offset).to_string())
            }
            _ => Ok(owner.clone()),
        })?)
    }
}

#[derive(Args)]
pub struct Query {
    /// SQL with the columns id and name, and optionally rank: the highest keeps a contested name
    #[arg(long = "query")]
    sql: String,
    /// The kind of the owners
    #[arg(long, default_value = "character")]
    kind: String,
    /// The database to run the query on, if it is not the registry's
    #[arg(long, env = "SOURCE_DATABASE_URL", hide_env_values = true)]
    source_url: Option<String>,
}

#[derive(QueryableByName)]
struct HostRow {
    #[diesel(sql_type = Nullable<Text>)]
    id: Option<String>,
    #[diesel(sql_type = Nullable<Text>)]
    name: Option<String>,
    #[diesel(sql_type = Nullable<BigInt>)]
    rank: Option<i64>,
}

impl Query {
    /// Streams the rows on a connection of their own.
    pub fn read<T>(
        &self,
        registry_url: &str,
        consume: impl FnOnce(&mut dyn Iterator<Item = Result<Row>>) -> Result<T>,
    ) -> Result<T> {
        let conn =
            &mut PgConnection::establish(self.source_url.as_deref().unwrap_or(registry_url))?;
        // The outer rank stands in when the query has none. The newline ends a trailing comment.
        let query = format!(
            "SELECT host.* FROM (SELECT NULL::bigint AS rank) AS fallback,
             LATERAL (SELECT id::text, name::text, rank::bigint FROM ({}\n) AS query) AS host",
            self.sql.trim().trim_end_matches(';')
        );

        conn.build_transaction().read_only().run(|conn| {
            let mut rows = diesel::sql_query(query)
                .load_iter::<HostRow, PgRowByRowLoadingMode>(conn)?
                .map(|row| {
                    let HostRow { id, name, rank } = row?;
                    let row =
                        Row::new(&self.kind, id.unwrap_or_default(), name.unwrap_or_default());
                    Ok(row.with_rank(rank.unwrap_or(i64::MIN)))
                });
            consume(&mut rows)
        })
    }
}

#[derive(Args)]
pub struct Review {
    /// Write the collisions and other findings to this CSV file
    #[arg(long)]
    report: Option<PathBuf>,
}

impl Review {
    pub fn write(&self, conn: &mut PgConnection, import: &Import<'_>) -> Result {
        let summary = import.summary(conn)?;
        say!("{:?}: {} of {} owners are in", summary.stage, summary.done, summary.total);
        for (count, what) in [
            (summary.losers, "lose their names"),
            (summary.look_alikes, "have a look-alike"),
            (summary.policy_breaches, "break the policy"),
            (summary.skipped, "are left out"),
            (summary.ended_holds, "holds end"),
            (summary.lacking_placeholders, "can get no placeholder"),
            (summary.id_clashes, "have an id that is in use"),
            (summary.changed_since_plan, "changed after the plan"),
        ] {
            say!("{count:>9} {what}");
        }
        self.report.as_deref().map_or(Ok(()), |path| output::write_report(conn, import, path))
    }
}

pub fn apply(conn: &mut PgConnection, import: &Import<'_>) -> Result {
    let bar = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} {eta}")?);
    import.apply(conn, |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.done);
    })?;
    bar.finish_and_clear();
    Ok(())
}
