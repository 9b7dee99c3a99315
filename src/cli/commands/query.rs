//! Reading the host's table through the operator's query, and comparing it with the registry.

use clap::Args;
use diesel::pg::PgRowByRowLoadingMode;
use diesel::prelude::*;
use diesel::sql_types::{BigInt, Nullable, Text};
use name_registry::Namespace;
use name_registry::import::{self, Row};

use crate::arguments::{DEFAULT_KIND, as_subquery, not_blank};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, count, counter, or_dash, row, say};
use crate::{database, passwords};

#[derive(Args)]
pub struct Query {
    /// SQL with the columns id and name, and optionally rank. Of two owners with one name, the higher rank keeps it
    #[arg(long = "query", value_name = "SQL", value_parser = not_blank)]
    sql: String,
    /// The kind of the owners
    #[arg(long, default_value = DEFAULT_KIND)]
    kind: String,
    /// The database to run the query on, if it is not the registry's
    #[arg(long, value_name = "URL", env = "SOURCE_DATABASE_URL", hide_env_values = true, value_parser = not_blank)]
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

/// What was made of a query's rows.
pub struct Read<T> {
    pub result: T,
    /// Whether any of the rows had a rank.
    pub has_ranks: bool,
}

impl Query {
    /// It is the same for a script that is run again, even with a new password.
    pub fn description(&self) -> String {
        let source = self.source_url.as_deref().map(|url| passwords::hide(url, url));
        let sql =
            self.sql.trim().trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{}\n{}\n{sql}", source.unwrap_or_default(), self.kind)
    }

    /// Streams the rows on a connection of their own.
    pub fn read<T>(
        &self,
        options: &Options,
        consume: impl FnOnce(&mut dyn Iterator<Item = Result<Row>>) -> Result<T>,
    ) -> Result<Read<T>> {
        let conn =
            &mut self.source_url.as_deref().map_or_else(|| options.connect(), database::connect)?;
        // The outer rank stands in when the query has none.
        let query = format!(
            "SELECT host.* FROM (SELECT NULL::bigint AS rank) AS fallback,
             LATERAL (SELECT id::text, name::text, rank::bigint FROM {}) AS host",
            as_subquery(&self.sql)
        );

        let mut has_ranks = false;
        let result = conn.build_transaction().read_only().run(|conn| {
            let rows = diesel::sql_query(query).load_iter::<HostRow, PgRowByRowLoadingMode>(conn);
            let read = counter("rows read");
            let mut rows = rows.map_err(Failure::of_query)?.inspect(|_| read.inc(1)).map(|row| {
                let HostRow { id, name, rank } = row.map_err(Failure::of_query)?;
                has_ranks |= rank.is_some();
                let row = Row::new(&self.kind, id.unwrap_or_default(), name.unwrap_or_default());
                Ok(row.with_rank(rank.unwrap_or(i64::MIN)))
            });
            // A query that cannot even start must fail before a plan pauses the namespace.
            let first = rows.next().transpose()?;
            consume(&mut first.map(Ok).into_iter().chain(rows))
        })?;
        Ok(Read { result, has_ranks })
    }
}

#[derive(Args)]
pub struct Drift {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    #[command(flatten)]
    query: Query,
}

impl Drift {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let (names, conn) = &mut options.open(&self.namespace)?;
        let drift = self
            .query
            .read(options, |rows| import::drift(names, conn, &self.namespace, rows))?
            .result;

        let mut answer = Answer::new(&drift);
        answer.heading(
            drift.differences.len(),
            &["OWNER", "IN YOUR TABLE", "IN THE REGISTRY"],
            "There are no differences.",
        );
        for one in &drift.differences {
            row!(
                answer,
                or_dash(one.owner.as_ref()),
                or_dash(one.in_host.as_ref()),
                or_dash(one.in_registry.as_ref())
            );
        }
        if drift.total > 0 {
            say!(
                answer,
                "It found {}, and lists {}.",
                count(drift.total, "difference"),
                drift.differences.len()
            );
        }
        Ok(answer.finding_if(drift.total > 0))
    }
}
