//! Bringing holds into a job's plan, and into its target.

use diesel::PgConnection;
use uuid::Uuid;

use super::Import;
use super::merge::ROWS_PER_PAGE;
use super::step::read_committed;
use crate::db::{Value, call, record};
use crate::name::Name;
use crate::types::{Namespace, Result};

record! {
    struct SourceClaim {
        id: Uuid,
        name: String,
        name_key: String,
    }
}

/// The claims whose keys come after `after`, up to and including `through`. Each name has the keys of the target's
/// policy.
struct ClaimPage {
    after: String,
    /// `None` for the empty page that follows the last.
    through: Option<String>,
    ids: Vec<Uuid>,
    names: Vec<Name>,
}

impl ClaimPage {
    fn keys(&self, key: fn(&Name) -> &str) -> Vec<String> {
        self.names.iter().map(|name| key(name).to_owned()).collect()
    }
}

impl Import<'_> {
    /// Stages the holds of the sources and of the target as they are now. Returns whether the plan
    /// has or had any.
    pub(super) fn stage_holds(&self, conn: &mut PgConnection, job: &str) -> Result<bool> {
        let mut has_any = false;
        for namespace in self.sources.iter().map(|source| &source.namespace).chain([&self.target]) {
            self.for_each_page_of_claims(conn, namespace, |conn, page| {
                let (mut patterns, mut readings, mut readings_of) =
                    (Vec::new(), Vec::new(), Vec::new());
                for (id, name) in page.ids.iter().zip(&page.names) {
                    let found = self.rules.policy.readings(name);
                    patterns.push(found.pattern);
                    readings_of.extend(found.keys.iter().map(|_| *id));
                    readings.extend(found.keys);
                }
                let call = call!(import_stage_holds(
                    namespace = &self.target,
                    job = job,
                    source = namespace,
                    after = page.after.as_str(),
                    through = page.through.as_deref(),
                    name_keys = page.keys(Name::name_key),
                    look_keys = page.keys(Name::look_key),
                    ids = Value::Uuids(page.ids),
                    patterns = Value::Texts(Some(patterns)),
                    readings = readings,
                    readings_of = Value::Uuids(readings_of),
                ));
                has_any |= self.step_for::<u64>(conn, &call)? > 0;
                Ok(())
            })?;
        }
        Ok(has_any)
    }

    /// Before the first batch this copies the sources' claims, and after the last it links them to
    /// their owners.
    pub(super) fn carry_holds(&self, conn: &mut PgConnection, job: &str) -> Result<()> {
        self.sources.iter().try_for_each(|source| {
            self.for_each_page_of_claims(conn, &source.namespace, |conn, page| {
                if page.ids.is_empty() {
                    return Ok(());
                }
                let call = call!(import_holds(
                    namespace = &self.target,
                    job = job,
                    source = &source.namespace,
                    name_keys = page.keys(Name::name_key),
                    look_keys = page.keys(Name::look_key),
                    ids = Value::Uuids(page.ids),
                ));
                self.step(conn, &call)
            })
        })
    }

    fn for_each_page_of_claims(
        &self,
        conn: &mut PgConnection,
        namespace: &Namespace,
        mut take: impl FnMut(&mut PgConnection, ClaimPage) -> Result<()>,
    ) -> Result<()> {
        let mut next = Some(String::new());
        while let Some(after) = next {
            let read = call!(source_claims(
                namespace = namespace,
                after = after.as_str(),
                limit = ROWS_PER_PAGE / 10
            ));
            let claims = read_committed(conn, |conn| self.read::<SourceClaim>(conn, read))?;
            next = claims.last().map(|last| last.name_key.clone());

            // If a name has no key in the target, nobody can take it there, so its claim is left out.
            let keyed =
                |claim: &SourceClaim| Some((claim.id, self.rules.policy.adopt(&claim.name).ok()?));
            let (ids, names) = claims.iter().filter_map(keyed).unzip();
            take(conn, ClaimPage { after, through: next.clone(), ids, names })?;
        }
        Ok(())
    }
}
