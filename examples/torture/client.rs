//! A client process: eight players and a thread of upkeep, which all carry on after any fault.

use std::path::Path;
use std::time::{Duration, Instant, SystemTime};

use diesel::prelude::*;
use name_registry::outbox::Position;
use name_registry::regions::{World, WorldId};
use name_registry::retry::{Isolation, Retry};
use name_registry::staff::ForcedRename;
use name_registry::{
    Actor, Change, Error, IfTaken, NameRegistry, Outcome, Owner, RequestId, Result, Subject, effect,
};

use crate::game::{Database, Game, NAMES, record, rewards};
use crate::log::{Entry, Log};

const PLAYERS: u64 = 8;
const OWNERS: u32 = 12;
const ACTORS: u32 = 24;

pub fn run_process(folder: &Path, seed: u64, end: Instant) -> crate::Result {
    let (game, log) = (&Game::at(folder)?, &Log::create(folder, seed)?);
    std::thread::scope(|scope| {
        for number in 0..=PLAYERS {
            let mut client = Client::new(game, log, seed.wrapping_add(number));
            scope.spawn(move || {
                while Instant::now() < end {
                    // Errors are logged where they happen.
                    if number < PLAYERS { client.play() } else { client.keep_up() }.ok();
                }
            });
        }
    });
    Ok(())
}

/// Settles and delivers whatever the killed clients left.
pub fn finish_upkeep(game: &Game, folder: &Path) -> crate::Result {
    let log = Log::create(folder, 0)?;
    let mut client = Client::new(game, &log, 0);
    for _ in 0..600 {
        client.keep_up()?;
        let conn = &mut game.connect(Database::Authority)?;
        if game.names.audit(conn, &game.local)?.consumers[0].unread == 0
            && game.names.audit(conn, &game.global)?.overdue == 0
        {
            return Ok(());
        }
    }
    Err("the outbox or the reconciler never caught up".into())
}

/// A connection that is made again after it breaks.
struct Link<'a> {
    game: &'a Game,
    log: &'a Log,
    database: Database,
    conn: Option<PgConnection>,
}

impl Link<'_> {
    /// Calls until the answer is certain, as a client does that has had no reply.
    fn call<T>(&mut self, mut call: impl FnMut(&mut PgConnection) -> Result<T>) -> Result<T> {
        for _ in 0..1000 {
            let Some(mut conn) = self.conn.take().or_else(|| self.game.connect(self.database).ok())
            else {
                std::thread::sleep(Duration::from_millis(30));
                continue;
            };
            let result = call(&mut conn);
            let error = result.as_ref().err();
            self.log.write(&Entry::Call(error.map_or("ok", Error::code).to_owned()));

            match error {
                Some(Error::ConnectionLost(_)) => {}
                Some(Error::Conflict(_) | Error::LockTimeout(_)) => self.conn = Some(conn),
                None | Some(Error::Refused(_) | Error::AlreadyCreated(_) | Error::LeaseLost) => {
                    self.conn = Some(conn);
                    return result;
                }
                Some(other) => self.log.write(&Entry::Unexpected(format!("{other:?}"))),
            }
        }
        self.log.write(&Entry::Unexpected("a call never got an answer".to_owned()));
        std::process::exit(1)
    }
}

type Write<'a> = &'a (dyn Fn(&mut PgConnection, &RequestId) -> Result<Outcome<Change>> + Sync);

struct Client<'a> {
    game: &'a Game,
    log: &'a Log,
    random: fastrand::Rng,
    authority: Link<'a>,
    second: Link<'a>,
    world: Link<'a>,
    cache_position: Option<Position>,
}

impl<'a> Client<'a> {
    fn new(game: &'a Game, log: &'a Log, seed: u64) -> Self {
        let link = |database| Link { game, log, database, conn: None };
        let (authority, second, world) =
            (link(Database::Authority), link(Database::Authority), link(Database::World));
        Self {
            game,
            log,
            random: fastrand::Rng::with_seed(seed),
            authority,
            second,
            world,
            cache_position: None,
        }
    }

    fn play(&mut self) -> Result<()> {
        let (names, choice) = (&self.game.names, self.random.u8(..100));
        let name = NAMES[self.random.usize(..NAMES.len())];
        let namespace = if choice < 15 { &self.game.global } else { &self.game.local };
        let (actor, owner) = (
            Actor::new(self.random.u32(..ACTORS))?,
            Owner::new("character", self.random.u32(..OWNERS))?,
        );
        let existing = &Subject::existing(namespace, &actor, &owner);
        let creation = &Subject::creation(namespace, &actor, &owner);
        let subject = if self.random.u8(..10) == 0 { creation } else { existing };

        match choice {
            0..15 => self.rename_globally(subject, name),
            15..55 => {
                let token = &self.authority.call(|conn| names.reserve(conn, subject, name))?.token;
                match self.random.u8(..10) {
                    0 => return self.authority.call(|conn| names.cancel(conn, subject, token)),
                    1 => std::thread::sleep(Duration::from_millis(self.random.u64(..60))),
                    _ => {}
                }
                self.write(&|conn, id| names.commit(conn, subject, token, id))
            }
            55..82 => self.write(&|conn, id| names.claim(conn, subject, name, id)),
            82..85 => self.write(&|conn, id| names.release(conn, existing, id)),
            85..93 => {
                self.write(&|conn, id| names.restore(conn, existing, IfTaken::Placeholder, id))
            }
            93..96 => self.write(&|conn, id| {
                names.force_rename(conn, existing, ForcedRename::to(name, "why"), id)
            }),
            _ => self.authority.call(|conn| names.lookup(conn, namespace, name)).map(drop),
        }
    }

    fn new_request(&mut self) -> Result<RequestId> {
        let id = RequestId::new(self.random.u64(..))?;
        self.log.write(&Entry::Sent { request: id.to_string(), at: SystemTime::now() });
        Ok(id)
    }

    /// Sends a write in a host's transaction: once, twice in turn, twice at once, or to be rolled back.
    fn write(&mut self, write: Write<'_>) -> Result<()> {
        let (id, log) = (&self.new_request()?, self.log);
        let levels = [
            Isolation::ReadCommitted,
            Isolation::ReadCommitted,
            Isolation::RepeatableRead,
            Isolation::Serializable,
        ];
        let retry = Retry::default().with_isolation(levels[self.random.usize(..levels.len())]);

        let with_the_hosts_part = |conn: &mut PgConnection| {
            let outcome = write(conn, id)?;
            if let Outcome::Applied(Change { owner, version, new_name, .. }) = &outcome {
                record(conn, id.as_str(), owner.as_str(), (*version).into(), new_name.as_deref())?;
            }
            Ok(outcome)
        };
        let send = |link: &mut Link<'_>| {
            let outcome = match link.call(|conn| retry.transaction(conn, with_the_hosts_part)) {
                Err(Error::AlreadyCreated(first)) => Outcome::Replayed(*first),
                other => other?,
            };
            acknowledge(log, id, outcome);
            Ok(())
        };

        match self.random.u8(..10) {
            0 => send(&mut self.authority).and(send(&mut self.authority)),
            1 => std::thread::scope(|scope| {
                scope.spawn(|| send(&mut self.second));
                send(&mut self.authority)
            }),
            2 => {
                log.write(&Entry::RolledBack { request: id.to_string() });
                let give_up = Err(name_registry::Refusal::Revoked);
                self.authority.call(|conn| {
                    retry.transaction(conn, |conn| {
                        with_the_hosts_part(conn).and(Ok(give_up.clone()?))
                    })
                })
            }
            _ => send(&mut self.authority),
        }
    }

    /// Prepare, admit and confirm, with a stall or a stop between any two.
    fn rename_globally(&mut self, subject: &Subject, name: &str) -> Result<()> {
        let names = &self.game.names;
        let token = self.authority.call(|conn| names.reserve(conn, subject, name))?.token;
        let (id, world) = (
            self.new_request()?,
            World::new(&WorldId::new("world")?).with_grace(Duration::from_millis(20)),
        );
        let prepared = self
            .authority
            .call(|conn| names.prepare(conn, subject, &token, &world, &id))?
            .into_inner();

        match self.random.u8(..10) {
            0 => return Ok(()),
            1 | 2 => std::thread::sleep(Duration::from_millis(self.random.u64(..150))),
            _ => {}
        }
        let admit = |conn: &mut PgConnection| {
            let outcome = names.admit(conn, &prepared)?;
            if outcome.is_applied() {
                record(conn, id.as_str(), prepared.owner.as_str(), 0, Some(&prepared.name))?;
            }
            Ok(outcome.into_inner())
        };
        let admission = self.world.call(|conn| conn.transaction(admit))?;

        if self.random.u8(..10) > 0 {
            acknowledge(
                self.log,
                &id,
                self.authority.call(|conn| names.confirm(conn, &admission))?,
            );
        }
        Ok(())
    }

    /// One round of the sweeper, the reconciler, a consumer's worker and a cache.
    fn keep_up(&mut self) -> Result<()> {
        let Game { names, local, global, .. } = self.game;
        std::thread::sleep(Duration::from_millis(50));
        self.authority.call(|conn| names.sweep(conn))?;
        self.authority.call(|conn| {
            names.reconcile(conn, global, |prepared| {
                self.world.call(|world| names.revoke(world, &prepared))
            })
        })?;

        let after = match self.cache_position {
            Some(position) => position,
            None => self.authority.call(|conn| names.outbox_head(conn, local))?,
        };
        self.cache_position = Some(after);
        for event in self.authority.call(|conn| names.read_events(conn, local, after, 100))? {
            let after = self.cache_position.replace(event.position).unwrap_or(after).into();
            self.log.write(&Entry::Read { after, event });
        }

        let consumer = self.game.consumer()?;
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

fn acknowledge(log: &Log, id: &RequestId, outcome: Outcome<Change>) {
    let is_replay = !outcome.is_applied();
    log.write(&Entry::Acknowledged {
        request: id.to_string(),
        is_replay,
        change: outcome.into_inner(),
        at: SystemTime::now(),
    });
}
