//! The sweeper, the outbox's readers, and the reconciler and the notices of the global namespace.

use std::time::Duration;

use diesel::prelude::*;
use name_registry::outbox::Position;
use name_registry::{Error, Result, effect};

use crate::game::{self, Database, Game, rewards};
use crate::link::{Link, Links};
use crate::log::{Entry, Log};
use crate::regions;

pub struct Upkeep<'a> {
    game: &'a Game,
    log: &'a Log,
    authority: Link<'a>,
    worlds: Links<'a>,
    position: Option<Position>,
}

impl<'a> Upkeep<'a> {
    pub fn new(game: &'a Game, log: &'a Log) -> Self {
        Self {
            game,
            log,
            authority: Link::new(game, log, Database::Authority),
            worlds: Links::new(game, log),
            position: None,
        }
    }

    /// Settles and delivers whatever the killed clients left.
    pub fn finish(&mut self) -> crate::Result {
        let Game { names, home, global, .. } = self.game;
        for _ in 0..600 {
            self.round()?;
            let conn = &mut self.game.connect(Database::Authority)?;
            if names.health(conn, home)?.consumers[0].unread == 0
                && names.audit(conn, global)?.overdue == 0
            {
                return Ok(());
            }
        }
        Err("the outbox or the reconciler never caught up".into())
    }

    pub fn round(&mut self) -> Result<()> {
        let Game { names, home, global, .. } = self.game;
        std::thread::sleep(Duration::from_millis(100));
        self.authority.call(|conn| names.sweep(conn))?;
        self.authority.call(|conn| {
            names.reconcile(conn, global, |prepared| {
                let world = self.worlds.to(Database::named(prepared.world.as_str()));
                world.call(|world| names.revoke(world, &prepared))
            })
        })?;
        regions::deliver_notices(self.game, &mut self.authority, &mut self.worlds)?;

        let after = match self.position {
            Some(position) => position,
            None => self.authority.call(|conn| names.outbox_head(conn, home))?,
        };
        self.position = Some(after);
        for event in self.authority.call(|conn| names.read_events(conn, home, after, 100))? {
            let after = self.position.replace(event.position).unwrap_or(after).into();
            self.log.write(&Entry::Read { after, event });
        }
        self.hand_out_rewards()
    }

    fn hand_out_rewards(&mut self) -> Result<()> {
        let (names, consumer) = (&self.game.names, game::consumer(&self.game.home, "rewards")?);
        while let Some(batch) = self.authority.call(|conn| names.poll(conn, &consumer))? {
            self.authority.call(|conn| {
                conn.transaction(|conn| {
                    batch.events().iter().try_for_each(|event| {
                        self.log.write(&Entry::Delivered(event.clone()));
                        let reward = diesel::insert_into(rewards::table)
                            .values(rewards::position.eq(i64::from(event.position)));
                        effect::once(conn, "reward", event, |conn| {
                            Ok::<_, Error>(reward.execute(conn)?)
                        })
                        .map(drop)
                    })
                })
            })?;
            self.authority.call(|conn| names.acknowledge(conn, &batch))?;
            if batch.events().len() < 100 {
                break;
            }
        }
        Ok(())
    }
}
