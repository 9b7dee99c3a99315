//! The steps that run an import, a merge or a change of key options.

use name_registry::import::{Entry, Import, Origin, Row};

use super::Run;
use super::checks::losses::Standings;
use super::state::Answer;
use super::worlds::{Job, REKEYED, Winner, namespace};
use crate::game::*;

impl Run {
    pub(super) fn any_job(&mut self) -> (&'static str, Answer, Result<()>) {
        let (side, winner) = (self.random.usize(..2), [Winner::Incumbent, Winner::Newcomer]);
        let (source, target, winner) =
            (self.worlds[side], self.worlds[1 - side], winner[self.random.usize(..2)]);
        let offset = self.model.unused_ids();
        let is_known = |world| self.model.owners.keys().any(|key| key.0 == world);
        let are_known = is_known(source) && is_known(target);
        let before = Standings::of_all(&self.game, &self.namespaces());

        let (what, expected, report) = match self.random.u8(..4) {
            0 | 1 if are_known => {
                let expected = self.model.may_merge(source);
                let report = self.merge(source, target, offset, winner);
                if report.is_ok() {
                    self.worlds[side] = source.max(target) + 1;
                }
                ("merge", expected, report)
            }
            // Both at once, so that transfers stay within a class.
            2 if are_known && self.prepared.is_empty() => {
                let reports = [source, target]
                    .map(|world| self.merge(world, world + REKEYED, 0, Winner::Incumbent).unwrap());
                self.worlds = self.worlds.map(|world| world + REKEYED);
                ("rekey", Ok(()), Ok(reports.concat()))
            }
            _ => {
                let rows = [1, 2].map(|id| (offset + id, self.any_name()));
                let import = self.job(target);
                let planned =
                    rows.map(|(id, name)| Ok::<_, Error>(Row::new("character", id, name)));
                import.plan_rows(&mut self.game.conn(), planned).unwrap();
                let job = self.finish(&import, target, winner).unwrap();
                self.model.import(target, &rows, &job);
                ("import", Ok(()), Ok(job.report))
            }
        };
        self.log.push(format!("{what} of {source} into {target}: {report:?}"));
        self.follow_notices();
        let check = |report: Vec<Entry>| {
            before.assert_kept_or_reported(&self.game, &self.namespaces(), &report)
        };
        (what, expected, report.map(check))
    }

    fn job(&mut self, target: i64) -> Import<'static> {
        let import = Import::new(&self.game.names, &namespace(target), request().as_str());
        import.unwrap().with_batch_size(self.random.usize(1..40)).unwrap()
    }

    fn merge(
        &mut self,
        source: i64,
        target: i64,
        offset: i64,
        winner: Winner,
    ) -> Result<Vec<Entry>> {
        let map_id =
            move |owner: &Owner| Ok(character(owner.id().parse::<i64>().unwrap() + offset));
        let merge = self.job(target).merging(&namespace(source), map_id)?;
        merge.plan_merge(&mut self.game.conn())?;
        let job = self
            .finish(&merge, target, winner)
            .inspect_err(|_| merge.abandon(&mut self.game.conn()).unwrap())?;

        self.model.merge(source, target, offset, &job);
        self.merges.insert(source, (target, self.model.ids_in(source, target)));
        Ok(job.report)
    }

    fn finish(&self, import: &Import<'_>, target: i64, winner: Winner) -> Result<Job> {
        let conn = &mut *self.game.conn();
        if winner == Winner::Newcomer {
            import.rank(conn, |_, entry| {
                Ok::<_, Error>(-i64::from(entry.origin == Origin::Incumbent))
            })?;
        }
        import.apply(conn, |_| {})?;

        let order = format!(
            "SELECT split_part(owner, ':', 2) FROM name_registry.owners WHERE namespace = '{}' ORDER BY changed_at",
            namespace(target)
        );
        let order = text(conn, &format!("array_to_string(ARRAY({order}), ' ')"));
        let order = order.split_whitespace().map(|id| id.parse().unwrap()).collect();
        Ok(Job { winner, order, report: import.report(conn, Page::first(1000))? })
    }
}
