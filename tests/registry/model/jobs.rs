//! The steps that run an import, a merge or a change of key options.

use name_registry::import::{Import, Origin, Row};

use super::Run;
use super::state::Answer;
use super::worlds::{REKEYED, Winner, namespace};
use crate::game::*;

impl Run {
    pub(super) fn any_job(&mut self) -> (&'static str, Answer, Result<()>) {
        let (side, winner) = (self.random.usize(..2), [Winner::Incumbent, Winner::Newcomer]);
        let (source, target, winner) =
            (self.worlds[side], self.worlds[1 - side], winner[self.random.usize(..2)]);
        let offset =
            100 * (1 + self.model.owners.keys().map(|(_, id)| id / 100).max().unwrap_or(0));
        let is_known = |world| self.model.owners.keys().any(|key| key.0 == world);
        let are_known = is_known(source) && is_known(target);

        match self.random.u8(..4) {
            0 | 1 if are_known => {
                let expected = self.model.may_merge(source);
                let actual = self.merge(source, target, offset, winner);
                if actual.is_ok() {
                    self.worlds[side] = source.max(target) + 1;
                }
                ("merge", expected, actual)
            }
            // Both at once, so that transfers stay within a class.
            2 if are_known && self.prepared.is_empty() => {
                let rekey = |world| self.merge(world, world + REKEYED, 0, Winner::Incumbent);
                let actual = [source, target].into_iter().try_for_each(rekey);
                self.worlds = self.worlds.map(|world| world + REKEYED);
                ("rekey", Ok(()), actual)
            }
            _ => {
                let rows = [1, 2].map(|id| (offset + id, self.any_name()));
                self.model.import(target, &rows, winner);
                let (import, conn) = (self.job(target), &mut self.game.connect());
                let rows = rows.map(|(id, name)| Ok::<_, Error>(Row::new("character", id, name)));
                import.plan_rows(conn, rows).unwrap();
                ("import", Ok(()), finish(&import, conn, winner))
            }
        }
    }

    fn job(&mut self, target: i64) -> Import<'static> {
        let import = Import::new(&self.game.names, &namespace(target), request().as_str());
        import.unwrap().with_batch_size(self.random.usize(1..40)).unwrap()
    }

    fn merge(&mut self, source: i64, target: i64, offset: i64, winner: Winner) -> Result<()> {
        let map_id =
            move |owner: &Owner| Ok(character(owner.id().parse::<i64>().unwrap() + offset));
        let merge = self.job(target).merging(&namespace(source), map_id)?;
        let conn = &mut self.game.connect();
        merge.plan_merge(conn)?;
        finish(&merge, conn, winner).inspect_err(|_| merge.abandon(conn).unwrap())?;

        self.model.merge(source, target, offset, winner);
        self.merges.insert(source, (target, offset));
        Ok(())
    }
}

fn finish(job: &Import<'_>, conn: &mut PgConnection, winner: Winner) -> Result<()> {
    if winner == Winner::Newcomer {
        job.rank(conn, |_, entry| Ok::<_, Error>(-i64::from(entry.origin == Origin::Incumbent)))?;
    }
    job.apply(conn, |_| {}).map(drop)
}
