//! The commands for a game that is running: lists for staff, screening, and freeing inactive names.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::{Array, Text};
use indicatif::{ProgressBar, ProgressStyle};
use name_registry::name::{Match, WordRules};
use name_registry::staff::HoldFilter;
use name_registry::{
    Actor, ClaimKind, HoldLength, MAX_LIST_LENGTH, Namespace, Owner, Page, PgNameRegistry,
};

use crate::Result;
use crate::output::{or_dash, say};

fn counter(what: &str) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template(&format!("{{spinner}} {{human_pos}} {what} in {{elapsed}}"))?;
    Ok(ProgressBar::no_length().with_style(style))
}

#[derive(Args)]
pub struct Listing {
    namespace: Namespace,
    /// Only those on this name
    #[arg(long)]
    name: Option<String>,
    /// Only those that are kept for this account
    #[arg(long, conflicts_with = "owner")]
    account: Option<Actor>,
    /// Only those that are kept for this owner, or barred to it
    #[arg(long)]
    owner: Option<Owner>,
    /// List who placed and lifted them instead, newest first
    #[arg(long)]
    history: bool,
}

impl Listing {
    pub fn print(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        kind: Option<ClaimKind>,
    ) -> Result {
        let filter = kind.into_iter().fold(HoldFilter::default(), HoldFilter::of_kind);
        let filter = self.name.as_deref().into_iter().fold(filter, HoldFilter::on_name);
        let filter = self.account.iter().fold(filter, HoldFilter::kept_for);
        let filter = self.owner.iter().fold(filter, HoldFilter::kept_for);
        if self.history {
            return self.print_history(names, conn, filter);
        }

        let mut holds = names.holds(conn, &self.namespace, filter, Page::first(MAX_LIST_LENGTH))?;
        while let Some(last) = holds.last() {
            for hold in &holds {
                say!(
                    "{:?} {}, owner {}, account {}, until {}, by {}, reason {}",
                    hold.kind,
                    hold.name,
                    or_dash(hold.owner.as_ref()),
                    or_dash(hold.actor.as_ref()),
                    or_dash(hold.ends_at),
                    or_dash(hold.placed_by.as_ref()),
                    or_dash(hold.reason.as_ref()),
                );
            }
            holds =
                names.holds(conn, &self.namespace, filter, Page::after(last, MAX_LIST_LENGTH))?;
        }
        Ok(())
    }

    fn print_history(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        filter: HoldFilter<'_>,
    ) -> Result {
        let mut records =
            names.hold_history(conn, &self.namespace, filter, Page::first(MAX_LIST_LENGTH))?;
        while let Some(last) = records.last() {
            for record in &records {
                let (actor, reason) =
                    (or_dash(record.actor.as_ref()), or_dash(record.reason.as_ref()));
                say!(
                    "{} {:?}: {:?} {}, by {actor}, reason {reason}",
                    record.recorded_at,
                    record.action,
                    record.kind,
                    record.name
                );
            }
            records = names.hold_history(
                conn,
                &self.namespace,
                filter,
                Page::after(last, MAX_LIST_LENGTH),
            )?;
        }
        Ok(())
    }
}

#[derive(Args)]
pub struct Screen {
    namespace: Namespace,
    /// A UTF-8 file with one word on each line
    #[arg(long)]
    words: PathBuf,
    /// Count a word only where it stands as a word of the name
    #[arg(long)]
    whole_words: bool,
    /// Resume after this owner
    #[arg(long)]
    after: Option<Owner>,
}

impl Screen {
    /// Returns how many names it listed.
    pub fn run(self, names: &PgNameRegistry, conn: &mut PgConnection) -> Result<u64> {
        let list = std::fs::read_to_string(&self.words)
            .map_err(|error| format!("{}: {error}", self.words.display()))?;
        if !list.contains(char::is_alphanumeric) {
            return Err(format!("{}: the file has no words", self.words.display()).into());
        }
        let place = if self.whole_words { Match::Token } else { Match::Substring };
        let words = WordRules::builder().ban(place, list.lines()).build()?;
        words.warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));

        let (bar, mut after, mut found) = (counter("names screened")?, self.after, 0);
        loop {
            let page = after
                .as_ref()
                .map_or(Page::first(MAX_LIST_LENGTH), |last| Page::after(last, MAX_LIST_LENGTH));
            let page = names.screen(conn, &self.namespace, &words, page)?;
            for flagged in &page.flagged {
                bar.suspend(|| {
                    say!("{} {}: {}", flagged.current.owner, flagged.current.name, flagged.word)
                });
                found += 1;
            }
            bar.inc(page.looked_at as u64);
            after = page.next;
            if after.is_none() {
                bar.finish_and_clear();
                return Ok(found);
            }
        }
    }
}

#[derive(Args)]
pub struct Reclaim {
    namespace: Namespace,
    /// SQL on the registry's database, with the column id. It must be able to lock its rows, so it
    /// cannot group them
    #[arg(long = "query")]
    sql: String,
    /// The kind of the owners
    #[arg(long, default_value = "character")]
    kind: String,
    /// The names open at random times from this many days on
    #[arg(long, default_value_t = 30)]
    from_days: u32,
    /// The last of them open after this many days
    #[arg(long, default_value_t = 37)]
    to_days: u32,
    /// Who is on record for it
    #[arg(long, default_value = "admin")]
    staff: Actor,
    #[arg(long, default_value = "inactive")]
    reason: String,
    /// Count what it would do, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(QueryableByName)]
struct IdRow {
    #[diesel(sql_type = Text)]
    id: String,
}

impl Reclaim {
    pub fn run(&self, names: &PgNameRegistry, conn: &mut PgConnection) -> Result {
        // The newline ends a trailing comment.
        let query = format!("({}\n) AS query", self.sql.trim().trim_end_matches(';'));
        diesel::sql_query(format!("DECLARE inactive CURSOR WITH HOLD FOR SELECT DISTINCT id::text FROM {query} WHERE id IS NOT NULL"))
            .execute(conn)?;

        let (bar, mut counts) = (counter("owners")?, BTreeMap::new());
        while let rows @ [_, ..] =
            &diesel::sql_query("FETCH 100 FROM inactive").load::<IdRow>(conn)?[..]
        {
            conn.batch_execute("BEGIN")?;
            for outcome in self.batch(names, conn, &query, rows)? {
                *counts.entry(outcome).or_insert(0_u64) += 1;
            }
            conn.batch_execute(if self.dry_run { "ROLLBACK" } else { "COMMIT" })?;
            bar.inc(rows.len() as u64);
        }
        bar.finish_and_clear();

        for (outcome, count) in counts {
            say!("{count:>9} {outcome}");
        }
        if self.dry_run {
            say!("This was a dry run, so nothing has changed.");
        }
        Ok(())
    }

    /// Asks the query again with the rows locked, so that nobody who has logged in since loses a name.
    fn batch(
        &self,
        names: &PgNameRegistry,
        conn: &mut PgConnection,
        query: &str,
        rows: &[IdRow],
    ) -> Result<Vec<&'static str>> {
        // A literal takes the type of the host's ids, so that their index is used.
        let ids: Vec<_> = rows.iter().map(|row| &row.id).collect();
        let ids: String =
            diesel::select(sql::<Text>("quote_literal(").bind::<Array<Text>, _>(ids).sql(")"))
                .get_result(conn)?;
        let again =
            format!("SELECT id::text FROM {query} WHERE id = ANY ({ids}) FOR SHARE SKIP LOCKED");
        let still: Vec<IdRow> = diesel::sql_query(again).load(conn)?;
        let mut owners = still
            .iter()
            .map(|row| Owner::new(&self.kind, &row.id))
            .collect::<std::result::Result<Vec<_>, _>>()?;
        owners.sort();
        owners.dedup();

        let current = names.names_of(conn, &self.namespace, &owners)?.into_iter().flatten();
        let batch: Vec<_> =
            current.filter(|it| !it.needs_name).map(|it| (it.owner, it.version)).collect();
        let [from, to] =
            [self.from_days, self.to_days].map(|days| days * Duration::from_secs(24 * 60 * 60));
        let answers = names.reclaim(
            conn,
            &self.namespace,
            &self.staff,
            &batch,
            HoldLength::Between(from, to),
            &self.reason,
        )?;

        let mut outcomes: Vec<_> = answers
            .iter()
            .map(|it| if it.is_ok() { "freed" } else { "are changing their names" })
            .collect();
        outcomes.resize(owners.len(), "have no name to free");
        outcomes.resize(rows.len(), "have come back");
        Ok(outcomes)
    }
}
