//! Ends the transfers that travellers left half done: the reconciler settles each departure, and a
//! reader of the outbox deletes the row of an owner that has left.

use std::time::Duration;

use name_registry::regions::Prepared;
use name_registry::{ChangeKind, Namespace, Result};

use crate::game::{self, Game};
use crate::link::Links;
use crate::log::Log;
use crate::residents;

pub struct Departures<'a> {
    game: &'a Game,
    log: &'a Log,
    sources: Links<'a>,
    targets: Links<'a>,
}

impl<'a> Departures<'a> {
    pub fn new(game: &'a Game, log: &'a Log) -> Self {
        Self { game, log, sources: Links::new(game, log), targets: Links::new(game, log) }
    }

    /// Settles and deletes whatever the killed clients left.
    pub fn finish(&mut self) -> crate::Result {
        let Game { names, fixed, roaming, .. } = self.game;
        for _ in 0..600 {
            self.round()?;
            let mut left = 0;
            for world in [fixed, roaming] {
                let audit = self
                    .sources
                    .follow(world, |link| link.call(|conn| names.audit(conn, world)))?;
                left += audit.overdue + audit.consumers[0].unread;
            }
            if left == 0 {
                return Ok(());
            }
        }
        Err("the departures were never all settled".into())
    }

    pub fn round(&mut self) -> Result<()> {
        let Game { fixed, roaming, .. } = self.game;
        std::thread::sleep(Duration::from_millis(50));
        for world in [fixed, roaming] {
            self.reconcile(world)?;
            self.remove_those_who_left(world)?;
        }
        Ok(())
    }

    fn reconcile(&mut self, world: &Namespace) -> Result<()> {
        let names = &self.game.names;
        let mut ask_target = |prepared: Prepared| {
            let there = prepared.destination.as_ref().expect("it is a departure");
            self.targets.follow(there, |link| link.call(|conn| names.revoke(conn, &prepared)))
        };
        let report = self.sources.follow(world, |link| {
            link.call(|conn| names.reconcile(conn, world, &mut ask_target))
        })?;
        (0..report.confirmed).for_each(|_| self.log.count("departure_reconciled"));
        (0..report.withdrawn).for_each(|_| self.log.count("departure_withdrawn"));
        Ok(())
    }

    fn remove_those_who_left(&mut self, world: &Namespace) -> Result<()> {
        let (names, consumer) = (&self.game.names, game::consumer(world, "departures")?);
        self.sources.follow(world, |link| {
            let Some(batch) = link.call(|conn| names.poll(conn, &consumer))? else { return Ok(()) };
            link.transaction(|conn| {
                for event in batch.events() {
                    if event.change.kind == ChangeKind::MovedOut {
                        residents::remove(conn, &event.change)?;
                    }
                }
                names.acknowledge(conn, &batch)
            })
        })
    }
}
