//! Reading another namespace as the rows of an import.

use chrono::{DateTime, Utc};
use diesel::prelude::*;

use super::staging::{Staged, Stager};
use super::tables::{claims, owners};
use super::{Import, read_committed};
use crate::db::call;
use crate::types::{InvalidInput, Namespace, Owner, Result};

const ROWS_PER_PAGE: i64 = 5_000;

type MapId<'a> = dyn Fn(&Owner) -> Result<Owner, InvalidInput> + Send + Sync + 'a;

pub(super) struct Source<'a> {
    pub(super) namespace: Namespace,
    pub(super) map_id: Box<MapId<'a>>,
}

#[derive(Queryable, Selectable)]
#[diesel(table_name = owners)]
struct SourceOwner {
    owner: String,
    version: i64,
    state: String,
    name: Option<String>,
    needs_name: bool,
    renamed_at: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    InPlan,
    Late,
}

impl Source<'_> {
    pub(super) fn stage_all(&self, conn: &mut PgConnection, stager: &mut Stager<'_>) -> Result<()> {
        self.for_each_page(conn, |conn, page| {
            page.iter().try_for_each(|owner| self.stage(conn, stager, owner, Arrival::InPlan))
        })
    }

    /// Returns whether any owner is not as the plan has it.
    pub(super) fn stage_changes(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        job: &str,
        stager: &mut Stager<'_>,
    ) -> Result<bool> {
        let mut has_changed = false;
        self.for_each_page(conn, |conn, page| {
            let (owners, versions): (Vec<_>, Vec<_>) =
                page.iter().map(|row| (row.owner.clone(), row.version)).unzip();
            let call =
                call!(import_unstaged(&import.target, job, &self.namespace, owners, versions));
            let unstaged = import.step(conn, &call)?;
            for index in unstaged.number_list() {
                has_changed = true;
                self.stage(
                    conn,
                    stager,
                    unstaged.required(page.get::<usize>(index))?,
                    Arrival::Late,
                )?;
            }
            Ok(())
        })?;
        Ok(has_changed)
    }

    fn for_each_page(
        &self,
        conn: &mut PgConnection,
        mut read: impl FnMut(&mut PgConnection, &[SourceOwner]) -> Result<()>,
    ) -> Result<()> {
        let mut after = String::new();
        loop {
            let query = owners::table
                .filter(owners::namespace.eq(self.namespace.as_str()).and(owners::owner.gt(&after)))
                .order(owners::owner)
                .limit(ROWS_PER_PAGE)
                .select(SourceOwner::as_select());
            let mut page = read_committed(conn, |conn| Ok(query.load(conn)?))?;
            read(conn, &page)?;
            match page.pop() {
                Some(last) => after = last.owner,
                None => return Ok(()),
            }
        }
    }

    fn stage(
        &self,
        conn: &mut PgConnection,
        stager: &mut Stager<'_>,
        row: &SourceOwner,
        arrival: Arrival,
    ) -> Result<()> {
        // An owner that has moved away or been erased has no name, and does not come.
        let Some(name) = &row.name else { return Ok(()) };
        let incoming = Staged {
            origin: if row.state == "released" { "released" } else { "current" },
            owner: Some((self.map_id)(&row.owner.parse()?)?.to_string()),
            peer_namespace: Some(self.namespace.to_string()),
            peer_owner: Some(row.owner.clone()),
            version: Some(row.version),
            renamed_at: row.renamed_at,
            needs_name: row.needs_name,
            is_late: arrival == Arrival::Late,
            ..Staged::default()
        };
        stager.push(conn, incoming, name)
    }

    pub(super) fn carry_requests(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        job: &str,
    ) -> Result<()> {
        let (mut after, limit) = (None::<DateTime<Utc>>, import.slow_batch_size());
        loop {
            let call = call!(import_requests(&import.target, job, &self.namespace, after, limit));
            after = import.step(conn, &call)?.moment;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    /// Reservations stay behind: their tokens are bound to the source.
    pub(super) fn carry_holds(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        job: &str,
    ) -> Result<()> {
        let mut after = String::new();
        loop {
            // A page ends with a whole key, since several holds can share one.
            let in_source =
                claims::namespace.eq(self.namespace.as_str()).and(claims::name_key.gt(&after));
            let next =
                claims::table.filter(in_source).order(claims::name_key).limit(ROWS_PER_PAGE / 10);
            let keys = next.select(claims::name_key);
            let Some(last) = read_committed(conn, |conn| Ok(keys.load::<String>(conn)?))?.pop()
            else {
                return Ok(());
            };
            let page = claims::table.filter(in_source.and(claims::name_key.le(&last))).select((
                claims::name_key,
                claims::kind,
                claims::actor,
                claims::name,
            ));
            // Where two holds become one in the target, the first gives it its spelling.
            let page = page.order((claims::name_key, claims::kind, claims::actor));
            let page: Vec<(String, String, String, String)> =
                read_committed(conn, |conn| Ok(page.load(conn)?))?;

            let (source_keys, kinds, actors, name_keys, look_keys): (
                Vec<_>,
                Vec<_>,
                Vec<_>,
                Vec<_>,
                Vec<_>,
            ) = page
                .into_iter()
                .filter(|(_, kind, ..)| kind != "reserved")
                .filter_map(|(old_key, kind, actor, name)| {
                    // A name with no key in the target is one that nobody can take there.
                    let name = import.rules.policy.adopt(&name).ok()?;
                    Some((
                        old_key,
                        kind,
                        actor,
                        name.name_key().to_owned(),
                        name.look_key().to_owned(),
                    ))
                })
                .collect();
            import.step(
                conn,
                &call!(import_holds(
                    &import.target,
                    job,
                    &self.namespace,
                    source_keys,
                    kinds,
                    actors,
                    name_keys,
                    look_keys
                )),
            )?;
            after = last;
        }
    }
}
