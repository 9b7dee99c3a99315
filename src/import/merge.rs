//! Reading another namespace as the rows of an import.

use std::collections::HashSet;

use chrono::{DateTime, Utc};
use diesel::PgConnection;

use super::staging::{Staged, Stager};
use super::step::read_committed;
use super::{Import, ImportError};
use crate::db::{Label, call, record};
use crate::types::{InvalidInput, Namespace, Owner, Result};

pub(super) const ROWS_PER_PAGE: i32 = 5_000;

type MapId<'a> = dyn Fn(&Owner) -> Result<Owner, InvalidInput> + Send + Sync + 'a;

pub(super) struct Source<'a> {
    pub(super) namespace: Namespace,
    pub(super) map_id: Box<MapId<'a>>,
}

record! {
    struct SourceOwner {
        owner: String,
        version: i64,
        state: Label,
        name: Option<String>,
        needs_name: bool,
        renamed_at: Option<DateTime<Utc>>,
    }
}

record! {
    struct MappedId {
        old: Owner,
        new: Owner,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Arrival {
    InPlan,
    Late,
}

impl Source<'_> {
    pub(super) fn stage_all(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        stager: &mut Stager<'_>,
    ) -> Result<()> {
        self.for_each_page(conn, import, |conn, page| {
            page.iter().try_for_each(|owner| self.stage(conn, stager, owner, Arrival::InPlan))
        })
    }

    /// Checks that `map_id` still gives the ids in the plan. Otherwise owners that came after the plan would get a
    /// different sort of id from the rest.
    pub(super) fn check_mapping(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        job: &str,
    ) -> Result<()> {
        let mut after = None::<Owner>;
        loop {
            let next = call!(import_mapped_ids(
                namespace = &import.target,
                job = job,
                source = &self.namespace,
                after = after.as_ref().map_or("", Owner::as_str),
                limit = ROWS_PER_PAGE
            ));
            after = None;
            for MappedId { old, new: planned } in import.read(conn, next)? {
                let mapped = (self.map_id)(&old)?;
                if mapped != planned {
                    return Err(ImportError::OtherMapping { owner: old, planned, mapped }.into());
                }
                after = Some(old);
            }
            if after.is_none() {
                return Ok(());
            }
        }
    }

    /// Stages the owners that have changed since the plan. Returns whether there were any.
    pub(super) fn stage_changes(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        job: &str,
        stager: &mut Stager<'_>,
    ) -> Result<bool> {
        let mut has_changed = false;
        self.for_each_page(conn, import, |conn, page| {
            let (owners, versions): (Vec<_>, Vec<_>) =
                page.iter().map(|row| (row.owner.clone(), row.version)).unzip();
            let call = call!(import_unstaged(
                namespace = &import.target,
                job = job,
                source = &self.namespace,
                owners = owners,
                versions = versions,
            ));
            let unstaged: HashSet<String> = import.step_for_all(conn, &call)?.into_iter().collect();
            has_changed |= !unstaged.is_empty();
            let mut late = page.iter().filter(|row| unstaged.contains(&row.owner));
            late.try_for_each(|row| self.stage(conn, stager, row, Arrival::Late))
        })?;
        Ok(has_changed)
    }

    fn for_each_page(
        &self,
        conn: &mut PgConnection,
        import: &Import<'_>,
        mut read: impl FnMut(&mut PgConnection, &[SourceOwner]) -> Result<()>,
    ) -> Result<()> {
        let mut after = String::new();
        loop {
            let next = call!(source_owners(
                namespace = &self.namespace,
                after = after.as_str(),
                limit = ROWS_PER_PAGE
            ));
            let mut page = read_committed(conn, |conn| import.read::<SourceOwner>(conn, next))?;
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
        let id = Some((self.map_id)(&row.owner.parse()?)?.to_string());
        let incoming = Staged {
            origin: if row.state.0 == "released" { "released" } else { "current" },
            owner: id.clone(),
            mapped_as: id,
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
}
