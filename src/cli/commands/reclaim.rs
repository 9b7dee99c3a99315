//! Freeing the names of the owners that a query finds.

use std::time::Duration;

use clap::Args;
use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Array, Text};
use name_registry::{
    Actor, CurrentName, HoldLength, InvalidInput, Namespace, Owner, PgNameRegistry,
};
use serde::Serialize;
use serde_json::json;

use crate::arguments::{DEFAULT_KIND, as_subquery, not_blank};
use crate::database::census;
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, SAMPLE_SIZE, count, counter, row, say};

/// Few enough to keep the locks on the host's rows brief.
const OWNERS_AT_ONCE: usize = 100;

#[derive(Args)]
pub struct Reclaim {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// SQL on the registry's database, with the column id. It must be able to lock its rows, so it cannot group them
    #[arg(long = "query", value_name = "SQL", value_parser = not_blank)]
    sql: String,
    /// The kind of the owners
    #[arg(long, default_value = DEFAULT_KIND)]
    kind: String,
    /// Each name is held for its owner, and opens to others at a random time from this many days on
    #[arg(long, value_name = "DAYS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..=36_500))]
    from_days: u16,
    /// The last of the names opens after this many days
    #[arg(long, value_name = "DAYS", default_value_t = 37, value_parser = clap::value_parser!(u16).range(1..=36_500))]
    to_days: u16,
    /// Your own id as a member of staff, which goes on record
    #[arg(
        long,
        visible_alias = "actor",
        value_name = "ID",
        env = "NAME_STAFF",
        hide_env_values = true,
        default_value = "admin"
    )]
    staff: Actor,
    /// Why you do this, which goes on record
    #[arg(long, value_name = "TEXT", default_value = "inactive", value_parser = not_blank)]
    reason: String,
    /// Only show what it would do
    #[arg(long)]
    dry_run: bool,
}

#[derive(QueryableByName)]
struct IdRow {
    #[diesel(sql_type = Text)]
    id: String,
}

#[derive(Default, Serialize)]
struct Counts {
    freed: usize,
    /// The query no longer finds them, or their rows are locked.
    active_again: usize,
    /// They have a reservation, or were renamed just now.
    renaming: usize,
    without_name: usize,
}

impl Reclaim {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        if self.from_days > self.to_days {
            return Err(Failure::usage("usage", "--to-days must not be less than --from-days"));
        }
        let (names, conn) = &mut options.open(&self.namespace)?;

        // The cursor keeps the owners that the preview shows, so no others can lose their names.
        let query = as_subquery(&self.sql);
        let declare = format!(
            "DECLARE inactive SCROLL CURSOR WITH HOLD FOR SELECT DISTINCT id::text FROM {query} WHERE id IS NOT NULL"
        );
        let read_only = conn
            .build_transaction()
            .read_only()
            .run(|conn| diesel::sql_query(declare).execute(conn));
        read_only.map_err(Failure::of_query)?;
        self.still_inactive(conn, &[])?;

        let (doomed, preview) = self.preview(names, conn)?;
        if self.dry_run || doomed == 0 {
            return Ok(preview.following_up("Nothing was changed."));
        }
        options.confirm(&preview, &format!("Take {} away?", count(doomed, "name")))?;

        let mut counts = Counts::default();
        for_each_batch(conn, "owners done", |conn, ids| {
            conn.transaction(|conn| self.free(names, conn, ids, &mut counts))
        })?;
        let mut answer = Answer::new(&counts);
        row!(answer, counts.freed, "have lost their names");
        row!(answer, counts.active_again, "have come back, and keep them");
        row!(answer, counts.renaming, "are changing their names, and keep them");
        row!(answer, counts.without_name, "had no name to free");
        Ok(answer.following_up(
            "Your own table must follow: these owners have placeholders now. Store those, unless a reader of the outbox does that.",
        ))
    }

    fn preview(&self, names: &PgNameRegistry, conn: &mut PgConnection) -> Result<(usize, Answer)> {
        let (mut found, mut doomed, mut sample) = (0, 0, Vec::new());
        for_each_batch(conn, "owners counted", |conn, ids| {
            let current = self.names_to_free(names, conn, ids)?;
            (found, doomed) = (found + ids.len(), doomed + current.len());
            sample.extend(current);
            sample.truncate(SAMPLE_SIZE.into());
            Ok(())
        })?;
        let (total, _) = census(conn, &self.namespace)?;

        let mut preview = Answer::new(
            &json!({ "found": found, "would_free": doomed, "names": total, "sample": sample }),
        );
        let (namespace, share) = (&self.namespace, 100 * doomed as u64 / total.max(1));
        say!(
            preview,
            "The query finds {}. {doomed} of the {total} names in {namespace} would be freed, which is {share}%.",
            count(found, "owner")
        );
        if found > 0 && doomed == 0 {
            say!(
                preview,
                "Either their names are freed already, or they are not of the --kind {} in this namespace.",
                self.kind
            );
        }
        if share == 100 {
            say!(preview, "That is EVERY name. Does the query lack its WHERE?");
        }
        for current in &sample {
            row!(preview, "", current.owner, current.name);
        }
        Ok((doomed, preview))
    }

    fn names_to_free(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        ids: &[String],
    ) -> Result<Vec<CurrentName>> {
        let owners: std::result::Result<Vec<_>, InvalidInput> =
            ids.iter().map(|id| Owner::new(&self.kind, id)).collect();
        let current = names.names_of(conn, &self.namespace, &owners?)?;
        Ok(current.into_iter().flatten().filter(|it| !it.needs_name).collect())
    }

    /// Asks the query again with the rows locked, so that nobody who has logged in since loses a name.
    fn still_inactive(&self, conn: &mut PgConnection, ids: &[String]) -> Result<Vec<String>> {
        // A literal takes the type of the host's ids, so that their index is used.
        let quoted = sql::<Text>("quote_literal(").bind::<Array<Text>, _>(ids).sql(")");
        let (ids, query) =
            (diesel::select(quoted).get_result::<String>(conn)?, as_subquery(&self.sql));
        let again =
            format!("SELECT id::text FROM {query} WHERE id = ANY ({ids}) FOR SHARE SKIP LOCKED");
        let rows = diesel::sql_query(again).load::<IdRow>(conn).map_err(Failure::of_query)?;
        let mut ids = rows.into_iter().map(|row| row.id).collect::<Vec<_>>();
        ids.sort();
        ids.dedup();
        Ok(ids)
    }

    fn free(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        ids: &[String],
        counts: &mut Counts,
    ) -> Result {
        let inactive = self.still_inactive(conn, ids)?;
        let current = self.names_to_free(names, conn, &inactive)?;
        let batch: Vec<_> = current.into_iter().map(|it| (it.owner, it.version)).collect();
        let [from, to] = [self.from_days, self.to_days]
            .map(|days| u32::from(days) * Duration::from_secs(24 * 60 * 60));
        let answers = names.reclaim(
            conn,
            &self.namespace,
            &self.staff,
            &batch,
            HoldLength::Between(from, to),
            &self.reason,
        )?;

        let freed = answers.iter().flatten().count();
        counts.freed += freed;
        counts.renaming += batch.len() - freed;
        counts.without_name += inactive.len() - batch.len();
        counts.active_again += ids.len().saturating_sub(inactive.len());
        Ok(())
    }
}

/// Goes through the cursor from its start.
fn for_each_batch(
    conn: &mut PgConnection,
    things: &str,
    mut work: impl FnMut(&mut PgConnection, &[String]) -> Result,
) -> Result {
    conn.batch_execute("MOVE ABSOLUTE 0 IN inactive")?;
    let done = counter(things);
    loop {
        let rows = diesel::sql_query(format!("FETCH {OWNERS_AT_ONCE} FROM inactive"))
            .load::<IdRow>(conn)?;
        let ids: Vec<_> = rows.into_iter().map(|row| row.id).collect();
        if ids.is_empty() {
            return Ok(());
        }
        work(conn, &ids)?;
        done.inc(ids.len() as u64);
    }
}
