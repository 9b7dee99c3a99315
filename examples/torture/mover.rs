//! Moves the roaming world from East to West and back, and picks up where a killed mover stopped.

use std::time::{Duration, SystemTime};

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::Integer;
use name_registry::Result;
use name_registry::worlds::{Begun, Move};

use crate::game::{Database, Game, move_plan};
use crate::link::Links;
use crate::log::{Entry, Log};
use crate::residents;

pub struct Mover<'a> {
    game: &'a Game,
    log: &'a Log,
    random: fastrand::Rng,
    sources: Links<'a>,
    targets: Links<'a>,
}

impl<'a> Mover<'a> {
    pub fn new(game: &'a Game, log: &'a Log, seed: u64) -> Self {
        let (sources, targets) = (Links::new(game, log), Links::new(game, log));
        Self { game, log, random: fastrand::Rng::with_seed(seed), sources, targets }
    }

    /// Leaves the world open in one database, and then gives the players time to write there.
    pub fn round(&mut self) -> Result<()> {
        let (source, _) = self.sources.to(Database::Authority).call(read_plan)?;
        if self.begin(source)? == Begun::Copied && self.random.u8(..4) == 0 {
            self.abandon(source)?;
        } else {
            self.finish(source)?;
        }
        std::thread::sleep(Duration::from_millis(self.random.u64(100..600)));
        Ok(())
    }

    /// Moves the world, so that the other database says where it is. That one knows nothing of the world before
    /// a first move, and answers `paused` while it has the copy of a move that was abandoned.
    pub fn make_whole_move(&mut self) -> Result<()> {
        let (source, _) = self.sources.to(Database::Authority).call(read_plan)?;
        let _ = self.begin(source)?;
        self.finish(source)
    }

    fn begin(&mut self, source: Database) -> Result<Begun> {
        let Game { names, roaming, .. } = self.game;
        self.save_plan(source, true)?;
        let begun =
            self.step(source, |from, to, order| names.begin_move(from, to, order, |_| {}))?;
        if begun == Begun::Copied {
            self.log_open(None);
            self.step(source, |from, to, _| Ok(residents::copy_all(from, to, roaming)?))?;
        }
        Ok(begun)
    }

    fn finish(&mut self, source: Database) -> Result<()> {
        let (Game { names, roaming, .. }, target) = (self.game, source.other_world());
        self.log_open(Some(target));
        self.step(source, |from, to, order| names.finish_move(from, to, order, |_| {}))?;
        self.sources.to(source).call(|conn| Ok(residents::remove_all(conn, roaming)?))?;
        self.save_plan(target, false)?;
        self.log.count("move_done");
        Ok(())
    }

    fn abandon(&mut self, source: Database) -> Result<()> {
        let (Game { names, roaming, .. }, tells_target) = (self.game, self.random.bool());
        self.step(source, |_, to, _| Ok(residents::remove_all(to, roaming)?))?;
        self.log_open(Some(source));
        self.step(source, |from, to, order| {
            names.abandon_move(from, tells_target.then_some(to), order)
        })?;
        self.save_plan(source, false)?;
        self.log.count("move_abandoned");
        Ok(())
    }

    /// Repeats a step until it has an answer. The run's own faults seldom hit so short a moment, so
    /// some attempts have one of their connections cut as well.
    fn step<T>(
        &mut self,
        source: Database,
        step: impl Fn(&mut PgConnection, &mut PgConnection, Move<'_>) -> Result<T>,
    ) -> Result<T> {
        let (game, target) = (self.game, source.other_world());
        let destination = target.id()?;
        self.sources.to(source).call_with(self.targets.to(target), |from, to| {
            std::thread::scope(|scope| {
                if self.random.u8(..4) == 0 {
                    let (database, victim) =
                        if self.random.bool() { (source, &mut *from) } else { (target, &mut *to) };
                    let pid =
                        diesel::select(sql::<Integer>("pg_backend_pid()")).get_result(victim)?;
                    let delay = Duration::from_millis(self.random.u64(..200));
                    scope.spawn(move || cut_after(delay, game, database, pid));
                }
                let result = step(from, to, Move::new(&game.roaming, &destination));
                if result.as_ref().is_err_and(name_registry::Error::is_retryable) {
                    self.log.count("move_interrupted");
                }
                result
            })
        })
    }

    fn save_plan(&mut self, source: Database, is_announced: bool) -> Result<()> {
        let plan = (move_plan::source.eq(source.name()), move_plan::is_announced.eq(is_announced));
        let save = |conn: &mut PgConnection| {
            Ok(diesel::update(move_plan::table).set(plan).execute(conn)?)
        };
        self.sources.to(Database::Authority).call(save).map(drop)
    }

    fn log_open(&self, database: Option<Database>) {
        self.log.write(&Entry::OpenIn { database, at: SystemTime::now() });
    }
}

/// Where the world is, and whether its next move is announced.
pub fn read_plan(conn: &mut PgConnection) -> Result<(Database, bool)> {
    let (source, is_announced): (String, bool) = move_plan::table.first(conn)?;
    Ok((Database::named(&source), is_announced))
}

fn cut_after(delay: Duration, game: &Game, database: Database, pid: i32) {
    std::thread::sleep(delay);
    // A server that is down has cut it already.
    if let Ok(mut conn) = game.connect(database) {
        conn.batch_execute(&format!("SELECT pg_terminate_backend({pid})")).ok();
    }
}
