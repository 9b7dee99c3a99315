//! A client that renames owners in the fixed world and the roaming one, and transfers them between
//! the two.

use std::time::{Duration, SystemTime};

use diesel::PgConnection;
use name_registry::regions::{Admission, Prepared, Verdict, World};
use name_registry::worlds::Departure;
use name_registry::{
    Actor, Change, IfTaken, Namespace, Outcome, Owner, RequestId, Result, Subject, Transfer,
};

use crate::game::{Database, Game, any_name, record};
use crate::link::Links;
use crate::log::{Entry, Log};
use crate::{mover, residents};

/// They are created before the run and never deleted, so each must end in exactly one world.
pub const OWNERS: u32 = 12;

/// So short that the reconciler often races with an arrival.
const GRACE: Duration = Duration::from_millis(40);

struct Rename {
    subject: Subject,
    name: &'static str,
    id: RequestId,
}

pub struct Traveller<'a> {
    game: &'a Game,
    log: &'a Log,
    random: fastrand::Rng,
    links: Links<'a>,
    /// To be sent again later, when the world may be in another database.
    earlier: Option<Rename>,
}

impl<'a> Traveller<'a> {
    pub fn new(game: &'a Game, log: &'a Log, seed: u64) -> Self {
        let (random, links) = (fastrand::Rng::with_seed(seed), Links::new(game, log));
        Self { game, log, random, links, earlier: None }
    }

    pub fn create_owners(&mut self) -> Result<()> {
        let Game { names, fixed, roaming, .. } = self.game;
        for (number, namespace) in (0..OWNERS).zip([fixed, roaming].into_iter().cycle()) {
            let subject = Subject::creation(namespace, &Actor::new(number)?, &owner(number)?);
            let id = self.log.new_request(&mut self.random)?;
            self.write(namespace, &id, |conn| names.create_unnamed(conn, &subject, &id))?;
        }
        Ok(())
    }

    pub fn play(&mut self) -> Result<()> {
        std::thread::sleep(Duration::from_millis(self.random.u64(..20)));
        let mut worlds = [&self.game.fixed, &self.game.roaming];
        self.random.shuffle(&mut worlds);
        let ([here, there], number) = (worlds, self.random.u32(..OWNERS));
        let subject = Subject::existing(here, &Actor::new(number)?, &owner(number)?);
        // Like a server that has not heard of the last move, or has heard too early.
        self.links.guess_roaming_database(&mut self.random);

        match self.random.u8(..40) {
            0 => self.earlier.take().map_or(Ok(()), |rename| self.rename(&rename)),
            1..16 if self.may_leave(here)? => self.travel(&subject, there),
            _ => {
                let (name, id) =
                    (any_name(&mut self.random), self.log.new_request(&mut self.random)?);
                let rename = Rename { subject, name, id };
                self.rename(&rename)?;
                self.earlier.get_or_insert(rename);
                Ok(())
            }
        }
    }

    /// A move cannot begin while a departure is unsettled, so the host stops them first.
    fn may_leave(&mut self, world: &Namespace) -> Result<bool> {
        let (_, is_move_announced) = self.links.to(Database::Authority).call(mover::read_plan)?;
        Ok(*world == self.game.fixed || !is_move_announced)
    }

    fn rename(&mut self, Rename { subject, name, id }: &Rename) -> Result<()> {
        let names = &self.game.names;
        self.write(subject.namespace(), id, |conn| names.claim(conn, subject, name, id))
    }

    /// Depart, arrive and confirm, with a stall or a stop between any two.
    fn travel(&mut self, subject: &Subject, there: &Namespace) -> Result<()> {
        let (names, id) = (&self.game.names, &self.log.new_request(&mut self.random)?);
        let if_taken = if self.random.bool() { IfTaken::Placeholder } else { IfTaken::Refuse };
        let to = Transfer::to(there).if_taken(if_taken);
        let world = World::new(&self.links.database_of(there).id()?).with_grace(GRACE);
        let departure = self
            .links
            .follow(subject.namespace(), |link| {
                link.call(|conn| names.depart(conn, subject, to, &world, id))
            })?
            .into_inner();

        match self.random.u8(..10) {
            0 => return Ok(()),
            1 | 2 => std::thread::sleep(Duration::from_millis(self.random.u64(..150))),
            _ => {}
        }
        match self.arrive(&departure, id) {
            _ if self.random.u8(..5) == 0 => Ok(()),
            Ok(admission) => self.confirm(subject.namespace(), &admission),
            Err(_) => self.call_off(&departure.prepared, there),
        }
    }

    fn arrive(&mut self, departure: &Departure, id: &RequestId) -> Result<Admission> {
        let (names, mut admission) = (&self.game.names, None);
        self.write(&departure.to.namespace, id, |conn| {
            Ok(names.arrive(conn, departure)?.map(|arrival| {
                admission = Some(arrival.admission);
                arrival.change
            }))
        })?;
        self.log.count("arrived");
        Ok(admission.expect("the owner has arrived"))
    }

    fn call_off(&mut self, prepared: &Prepared, there: &Namespace) -> Result<()> {
        let (names, here) = (&self.game.names, &prepared.namespace);
        match self.links.follow(there, |link| link.call(|conn| names.revoke(conn, prepared)))? {
            Verdict::Admitted(admission) => self.confirm(here, &admission),
            Verdict::Revoked(revocation) => {
                self.links.follow(here, |link| link.call(|conn| names.withdraw(conn, &revocation)))
            }
        }
    }

    fn confirm(&mut self, here: &Namespace, admission: &Admission) -> Result<()> {
        let names = &self.game.names;
        let moved_out = self.links.follow(here, |link| {
            link.transaction(|conn| {
                let outcome = names.confirm(conn, admission)?;
                if let Outcome::Applied(change) = &outcome {
                    residents::remove(conn, change)?;
                }
                Ok(outcome.into_inner())
            })
        })?;
        self.log.write(&Entry::Changed(moved_out));
        Ok(())
    }

    /// Sends a write with the host's part, and logs which database took it and when.
    fn write(
        &mut self,
        namespace: &Namespace,
        id: &RequestId,
        mut write: impl FnMut(&mut PgConnection) -> Result<Outcome<Change>>,
    ) -> Result<()> {
        let (outcome, at) = self.links.follow(namespace, |link| {
            link.transaction(|conn| {
                let outcome = write(conn)?;
                if let Outcome::Applied(change) = &outcome {
                    record(conn, id, (namespace, &change.owner, change.version.into()))?;
                    residents::store(conn, change)?;
                }
                // Before the commit, which a move has to wait for.
                Ok((outcome, SystemTime::now()))
            })
        })?;
        if outcome.is_applied() && *namespace == self.game.roaming {
            self.log.write(&Entry::WrittenIn { database: self.links.database_of(namespace), at });
        }
        self.log.acknowledge(id, outcome);
        Ok(())
    }
}

pub fn owner(number: u32) -> Result<Owner> {
    Ok(Owner::new("character", number)?)
}
