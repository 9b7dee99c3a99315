//! Imports rows into the home world and merges one side world after another into it, and picks up
//! where a killed operator stopped.

use std::time::Duration;

use diesel::prelude::*;
use name_registry::import::{Import, ImportError, Row, Stage};
use name_registry::{Error, Result};

use crate::game::{self, Database, Game, any_name, id_at_home, open_side};
use crate::link::Link;
use crate::log::Log;

pub struct Operator<'a> {
    game: &'a Game,
    log: &'a Log,
    random: fastrand::Rng,
    link: Link<'a>,
}

impl<'a> Operator<'a> {
    pub fn new(game: &'a Game, log: &'a Log, seed: u64) -> Self {
        let link = Link::new(game, log, Database::Authority);
        Self { game, log, random: fastrand::Rng::with_seed(seed), link }
    }

    pub fn round(&mut self) -> Result<()> {
        let (Game { names, home, .. }, side) = (self.game, self.link.call(game::open_side)?);
        std::thread::sleep(Duration::from_millis(self.random.u64(500..2000)));

        let import = Import::new(names, home, &format!("import-{side}"))?.with_batch_size(2)?;
        let rows: Vec<_> = (0..3)
            .map(|row| {
                Row::new("character", format!("row-{row}-{side}"), any_name(&mut self.random))
            })
            .collect();
        self.link.call(|conn| import.plan_rows(conn, rows.iter().cloned().map(Ok::<_, Error>)))?;
        self.rank_and_apply(&import)?;

        let merge = Import::new(names, home, &format!("merge-{side}"))?
            .merging(&game::side(side)?, move |owner| id_at_home(owner, side))?
            .with_batch_size(self.random.usize(3..30))?;
        let stage = self.link.call(|conn| match merge.plan_merge(conn) {
            Err(Error::Import(ImportError::UnknownSource(_))) => Ok(None),
            Err(Error::Import(ImportError::WrongStage(stage))) => Ok(Some(stage)),
            planned => Ok(Some(planned?.stage)),
        })?;
        match stage {
            None => Ok(()),
            Some(Stage::Abandoning) => self.abandon(&merge),
            Some(Stage::Planned) if self.random.u8(..5) == 0 => self.abandon_halfway(&merge),
            Some(_) => {
                self.rank_and_apply(&merge)?;
                self.log.count("merge_done");
                let next = diesel::update(open_side::table).set(open_side::number.eq(side + 1));
                self.link.call(|conn| Ok(next.clone().execute(conn)?)).map(drop)
            }
        }
    }

    fn rank_and_apply(&mut self, job: &Import<'_>) -> Result<()> {
        self.link.call(|conn| job.rank(conn, |_, _| Ok::<_, Error>(self.random.i64(..))))?;
        std::thread::sleep(Duration::from_millis(self.random.u64(..100)));
        self.link.call(|conn| job.apply(conn, |_| {})).map(drop)
    }

    fn abandon_halfway(&mut self, job: &Import<'_>) -> Result<()> {
        let mut colleague = Self::new(self.game, self.log, 0);
        self.link.call(|conn| job.rank(conn, |_, _| Ok::<_, Error>(self.random.i64(..))))?;
        self.link.call(|conn| match job.apply(conn, |_| drop(colleague.abandon(job))) {
            Err(Error::Import(ImportError::UnknownJob)) => Ok(()),
            other => other.map(drop),
        })
    }

    fn abandon(&mut self, job: &Import<'_>) -> Result<()> {
        self.link.call(|conn| match job.abandon(conn) {
            // The last attempt went through, and its reply was lost.
            Err(Error::Import(ImportError::UnknownJob)) => Ok(()),
            other => other,
        })?;
        self.log.count("merge_abandoned");
        Ok(())
    }
}
