//! One client, which does at random whatever players and staff can.

use std::time::{Duration, SystemTime};

use diesel::prelude::*;
use name_registry::market::{IfLapsed, Sale};
use name_registry::regions::{Choice, World};
use name_registry::retry::{Isolation, Retry};
use name_registry::schema::current_names;
use name_registry::staff::{Block, ForcedRename, Lift};
use name_registry::{
    Actor, Change, ClaimKind, Error, HoldLength, IfTaken, Namespace, Outcome, Owner, Page, Party,
    RequestId, Result, Subject, Transfer,
};

use crate::game::{self, Database, Game, WAIT_LIMIT, any_name, id_at_home, record};
use crate::link::{Link, Links, in_time};
use crate::log::{Entry, Log};
use crate::regions;

/// How many owners a world should have, so that about half the names are free.
const OWNERS: usize = 10;
const GLOBAL_OWNERS: u32 = 12;
const ACTORS: u32 = 24;
const HOLD: Duration = Duration::from_millis(60);

/// Gives the changes that it made, the one to acknowledge last.
type Write<'a> = &'a (dyn Fn(&mut PgConnection, &RequestId) -> Result<Outcome<Vec<Change>>> + Sync);

fn one(outcome: Result<Outcome<Change>>) -> Result<Outcome<Vec<Change>>> {
    Ok(outcome?.map(|change| vec![change]))
}

/// A rename in a side world, to be sent again to the home world after the merge.
struct Keepsake {
    side: i64,
    actor: Actor,
    owner: Owner,
    name: &'static str,
    id: RequestId,
}

pub struct Player<'a> {
    game: &'a Game,
    log: &'a Log,
    random: fastrand::Rng,
    authority: Link<'a>,
    second: Link<'a>,
    worlds: Links<'a>,
    released: Option<Subject>,
    keepsake: Option<Keepsake>,
}

impl<'a> Player<'a> {
    pub fn new(game: &'a Game, log: &'a Log, seed: u64) -> Self {
        Self {
            game,
            log,
            random: fastrand::Rng::with_seed(seed),
            authority: Link::new(game, log, Database::Authority),
            second: Link::new(game, log, Database::Authority),
            worlds: Links::new(game, log),
            released: None,
            keepsake: None,
        }
    }

    /// Looks who is there, and then makes a few moves.
    pub fn play(&mut self) -> Result<()> {
        let side = self.authority.call(game::open_side)?;
        let mut worlds = [self.game.home.clone(), game::side(side)?];
        if self.random.u8(..3) == 0 {
            worlds.reverse();
        }
        let [here, there] = &worlds;
        let owners = self.owners_in(here)?;

        if let Some(keepsake) = self.keepsake.take_if(|keepsake| keepsake.side < side) {
            self.send_again_at_home(&keepsake).ok();
        }
        for _ in 0..12 {
            let (actor, known) =
                (Actor::new(self.random.u32(..ACTORS))?, self.random.choice(&owners));
            let known = known.filter(|_| owners.len() >= OWNERS || self.random.u8(..5) > 0);
            let is_new = known.is_none();
            let subject = match known {
                Some(owner) => Subject::existing(here, &actor, &owner.parse()?),
                None => Subject::creation(here, &actor, &self.new_owner()?),
            };
            let subject = if self.random.bool() { subject.with_account(&actor) } else { subject };
            let subject =
                if self.random.u8(..8) == 0 { subject.skipping_cooldown() } else { subject };
            // Errors are logged where they happen.
            match self.random.u8(..124) {
                116.. => self.ask_staff(&subject, is_new),
                108..116 => self.rename_with_a_tag(&actor),
                100..108 if !is_new => self.trade(&subject, &owners),
                0..12 => self.rename_globally(&actor),
                12..15 => self.change_at_the_authority(&actor),
                15..76 => self.rename(&subject, is_new, side),
                _ if is_new => Ok(()),
                _ => self.change_a_life(&subject, there, owners.len()),
            }
            .ok();
        }
        Ok(())
    }

    fn owners_in(&mut self, namespace: &Namespace) -> Result<Vec<String>> {
        let rows = current_names::table.filter(current_names::namespace.eq(namespace.as_str()));
        self.authority.call(|conn| Ok(rows.select(current_names::owner).load(conn)?))
    }

    fn new_owner(&mut self) -> Result<Owner> {
        Ok(Owner::new("character", self.random.u32(..))?)
    }

    fn rename(&mut self, subject: &Subject, is_new: bool, side: i64) -> Result<()> {
        let (names, name) = (&self.game.names, any_name(&mut self.random));
        if self.random.bool() {
            let id = self.write(&|conn, id| one(names.claim(conn, subject, name, id)))?;
            if *subject.namespace() != self.game.home && !is_new {
                let (actor, owner) = (subject.actor().clone(), subject.owner().cloned());
                self.keepsake = owner.map(|owner| Keepsake { side, actor, owner, name, id });
            }
            return Ok(());
        }

        let token = &self.authority.call_in_time(|conn| names.reserve(conn, subject, name))?.token;
        match self.random.u8(..10) {
            0 => return self.authority.call_in_time(|conn| names.cancel(conn, subject, token)),
            1 => std::thread::sleep(Duration::from_millis(self.random.u64(..60))),
            _ => {}
        }
        self.write(&|conn, id| one(names.commit(conn, subject, token, id))).map(drop)
    }

    fn change_a_life(&mut self, subject: &Subject, there: &Namespace, owners: usize) -> Result<()> {
        let (names, name) = (&self.game.names, any_name(&mut self.random));
        let (here, actor, id) = (subject.namespace(), subject.actor(), &self.new_request()?);
        let (owner, new_owner) = (subject.owner().expect("it exists"), &self.new_owner()?);

        let choice = if owners > 2 * OWNERS { self.random.u8(..7) } else { self.random.u8(..24) };
        match choice {
            0..6 => {
                self.released = Some(subject.clone());
                self.write(&|conn, id| one(names.release(conn, subject, id))).map(drop)
            }
            6 if self.random.u8(..8) == 0 => self
                .authority
                .call_in_time(|conn| names.erase_account(conn, actor, &[(here, owner)]))
                .map(drop),
            6 => self.authority.call_in_time(|conn| names.erase_owner(conn, here, owner)).map(drop),
            7..11 => {
                let subject = &self.released.take().unwrap_or_else(|| subject.clone());
                self.write(&|conn, id| one(names.restore(conn, subject, IfTaken::Placeholder, id)))
                    .map(drop)
            }
            11..14 => {
                let subject = &self
                    .released
                    .clone()
                    .filter(|_| choice == 11)
                    .unwrap_or_else(|| subject.clone());
                let order = ForcedRename::to(name, "why");
                let order =
                    if choice == 12 { order.without_sanction().clearing_cooldown() } else { order };
                self.write(&|conn, id| one(names.force_rename(conn, subject, order, id))).map(drop)
            }
            14..17 => {
                let to = Transfer::to(there).with_owner(new_owner).if_taken(IfTaken::Placeholder);
                let to = if self.random.bool() { to.with_name(name) } else { to };
                let write: Write<'_> = &|conn, id| {
                    let moved = names.transfer(conn, subject, to, id)?;
                    Ok(moved.map(|moved| vec![moved.departure, moved.arrival]))
                };
                self.write(write).map(drop)
            }
            17..19 => self
                .authority
                .call_in_time(|conn| names.hold(conn, here, actor, name, HOLD, id))
                .map(drop),
            19..21 => {
                let block = Block::new(name, "why").lasting(HOLD);
                let placed = self
                    .authority
                    .call_in_time(|conn| names.block(conn, here, actor, block, id))?;
                let (at, until) =
                    (SystemTime::now(), placed.into_inner().ends_at.expect("it ends").into());
                self.log.write(&Entry::Blocked {
                    namespace: here.clone(),
                    name: name.to_owned(),
                    at,
                    until,
                });
                Ok(())
            }
            21 => self
                .authority
                .call_in_time(|conn| names.lift_owners_hold(conn, subject, name, id))
                .map(drop),
            _ => self.authority.call_in_time(|conn| names.lookup(conn, here, name)).map(drop),
        }
    }

    /// A new owner begins unnamed. Any other proposes a name or is granted one, and staff approve
    /// or reject that.
    fn ask_staff(&mut self, subject: &Subject, is_new: bool) -> Result<()> {
        let (names, name, id) =
            (&self.game.names, any_name(&mut self.random), &self.new_request()?);
        if is_new {
            return self.write(&|conn, id| one(names.create_unnamed(conn, subject, id))).map(drop);
        }
        let owner = subject.owner().expect("it exists");
        let staff =
            &Subject::existing(subject.namespace(), &Actor::new(self.random.u32(..ACTORS))?, owner)
                .as_staff("why");

        let choice = self.random.u8(..5);
        let _ = self.authority.call_in_time(|conn| {
            names.hold_for(conn, if choice == 0 { staff } else { subject }, name, HOLD, id)
        })?;
        match choice {
            0 => self.write(&|conn, id| one(names.claim(conn, subject, name, id))).map(drop),
            1 => {
                let (rejection, id) =
                    (Lift::new(name, "why").of_kind(ClaimKind::Proposed), &self.new_request()?);
                self.authority
                    .call_in_time(|conn| names.lift_owners_hold(conn, staff, rejection, id))
                    .map(drop)
            }
            _ => self.write(&|conn, id| one(names.approve(conn, staff, name, id))).map(drop),
        }
    }

    /// Swaps, sells or reclaims the name of the subject's owner.
    fn trade(&mut self, subject: &Subject, owners: &[String]) -> Result<()> {
        let (names, here, seller) =
            (&self.game.names, subject.namespace(), subject.owner().expect("it exists"));
        let buyer: Owner = self.random.choice(owners).expect("the seller is one").parse()?;
        let both = [seller.clone(), buyer.clone()];
        let found = self.authority.call_in_time(|conn| names.names_of(conn, here, &both))?;
        let [Some(mine), Some(theirs)] = &found[..] else { return Ok(()) };
        if mine == theirs {
            return Ok(());
        }
        let buyers = &Subject::existing(here, &Actor::new(self.random.u32(..ACTORS))?, &buyer);

        match self.random.u8(..5) {
            0 | 1 => {
                let claims = [(subject, theirs.name.as_str()), (buyers, mine.name.as_str())];
                let log = self.log;
                let swap: Write<'_> = &|conn, id| {
                    log.write(&Entry::Swap { request: id.to_string() });
                    names.claim_all(conn, &claims, id)
                };
                self.write(swap).map(drop)
            }
            choice @ (2 | 3) => {
                let sale = Sale::new(
                    &mine.name,
                    if choice == 2 { Party::Owner(&buyer) } else { Party::Account(buyers.actor()) },
                    HOLD,
                    IfLapsed::HeldFor(Party::Owner(seller), HOLD),
                );
                self.write(&|conn, id| one(names.sell(conn, subject, sale, id)))?;
                self.write(&|conn, id| one(names.claim(conn, buyers, &mine.name, id))).map(drop)
            }
            _ => {
                let (batch, hold) = (
                    [mine, theirs].map(|it| (it.owner.clone(), it.version)),
                    HoldLength::Between(HOLD / 2, HOLD),
                );
                let answers = self.authority.call_in_time(|conn| {
                    names.reclaim(conn, here, subject.actor(), &batch, hold, "why")
                })?;
                for outcome in answers.into_iter().flatten() {
                    self.log.write(&Entry::Changed(outcome.into_inner()));
                }
                Ok(())
            }
        }
    }

    /// Forty owners want three names, two of them twins, and each has ten tags.
    fn rename_with_a_tag(&mut self, actor: &Actor) -> Result<()> {
        let (names, name) = (&self.game.names, ["BOB", "B0B", "Arin"][self.random.usize(..3)]);
        let subject = if self.random.u8(..8) == 0 { Subject::creation } else { Subject::existing };
        let subject =
            &subject(&self.game.tagged, actor, &Owner::new("character", self.random.u32(..40))?);
        if self.random.u8(..4) == 0 {
            let order = ForcedRename::to(["Sol", "Luna", "Nova"][self.random.usize(..3)], "why");
            let (id, subject) = (
                self.new_request()?,
                &Subject::existing(
                    &self.game.tagged,
                    actor,
                    subject.owner().expect("it has an id"),
                ),
            );
            self.write(&|conn, id| one(names.force_rename(conn, subject, order, id)))?;
            let bar = Lift::new(name, "why").of_kind(ClaimKind::Barred);
            return self
                .authority
                .call_in_time(|conn| names.lift_owners_hold(conn, subject, bar, &id))
                .map(drop);
        }
        self.write(&|conn, id| one(names.claim(conn, subject, name, id))).map(drop)
    }

    fn send_again_at_home(&mut self, keepsake: &Keepsake) -> Result<()> {
        let Keepsake { side, actor, owner, name, id } = keepsake;
        let (names, home) = (&self.game.names, &self.game.home);
        let subject = &Subject::existing(home, actor, &id_at_home(owner, *side)?);
        let write: Write<'_> = &|conn, id| one(names.claim(conn, subject, name, id));

        // Read first, because an erasure after the answer would hide the transfer.
        let source = &game::side(*side)?;
        let last =
            self.authority.call(|conn| names.history(conn, source, owner, Page::first(1)))?.pop();
        let went_to = last.as_ref().and_then(|change| change.peer.as_ref());
        let was_transferred = went_to.is_some_and(|peer| Some(&peer.owner) != subject.owner());
        let answer = self
            .authority
            .call(|conn| conn.transaction(|conn| with_receipt(self.log, conn, write, id)));
        match answer.map(|outcome| outcome.is_applied()).map_err(|error| error.code()) {
            // A transfer has given the owner another id.
            Err("request_mismatch") if was_transferred => {}
            Ok(false) | Err("erased") => self.log.count("replayed_after_merge"),
            other => self.log.write(&Entry::Unexpected(format!(
                "{id} after a merge: {other:?}, and before it {last:?}"
            ))),
        }
        Ok(())
    }

    fn new_request(&mut self) -> Result<RequestId> {
        self.log.new_request(&mut self.random)
    }

    /// Sends a write in a host's transaction: once, twice in turn, twice at once, or to be rolled
    /// back, now and then only after hanging for longer than anyone waits.
    fn write(&mut self, write: Write<'_>) -> Result<RequestId> {
        let (id, log) = (&self.new_request()?, self.log);
        let levels = [
            Isolation::ReadCommitted,
            Isolation::ReadCommitted,
            Isolation::RepeatableRead,
            Isolation::Serializable,
        ];
        let retry = Retry::default().with_isolation(levels[self.random.usize(..levels.len())]);
        let send = |link: &mut Link<'_>| {
            let sent = link
                .call(|conn| retry.transaction(conn, |conn| with_receipt(log, conn, write, id)));
            let outcome = match sent {
                Err(Error::AlreadyCreated(first)) => Outcome::Replayed(*first),
                other => {
                    other?.map(|mut changes| changes.pop().expect("a write changes something"))
                }
            };
            log.acknowledge(id, outcome);
            Ok(id.clone())
        };

        match self.random.u8(..10) {
            0 => send(&mut self.authority).and(send(&mut self.authority)),
            1 => std::thread::scope(|scope| {
                scope.spawn(|| send(&mut self.second));
                send(&mut self.authority)
            }),
            2 => {
                log.write(&Entry::RolledBack { request: id.to_string() });
                let mut hang = (self.random.u16(..300) == 0).then_some(WAIT_LIMIT * 2);
                self.authority.call(|conn| {
                    retry.transaction(conn, |conn| {
                        let _ = with_receipt(log, conn, write, id)?;
                        std::thread::sleep(hang.take().unwrap_or_default());
                        Err(name_registry::Refusal::Revoked.into())
                    })
                })
            }
            _ => send(&mut self.authority),
        }
    }

    /// Prepare, admit and confirm, with a stall or a stop between any two.
    fn rename_globally(&mut self, actor: &Actor) -> Result<()> {
        let (names, name) = (&self.game.names, any_name(&mut self.random));
        let subject = if self.random.u8(..10) == 0 { Subject::creation } else { Subject::existing };
        let owner = Owner::new("character", self.random.u32(..GLOBAL_OWNERS))?;
        let subject = &subject(&self.game.global, actor, &owner);

        let reserve = || self.authority.call_in_time(|conn| names.reserve(conn, subject, name));
        let reservation = self.random.bool().then(reserve).transpose()?;
        let choice =
            reservation.as_ref().map_or(Choice::Name(name), |it| Choice::Reserved(&it.token));
        let id = self.new_request()?;
        let world =
            World::new(&regions::world_of(&owner).id()?).with_grace(Duration::from_millis(20));
        let prepared = self
            .authority
            .call_in_time(|conn| names.prepare(conn, subject, choice, &world, &id))?
            .into_inner();

        match self.random.u8(..10) {
            0 => return Ok(()),
            1 | 2 => std::thread::sleep(Duration::from_millis(self.random.u64(..150))),
            _ => {}
        }
        let admission = regions::admit(self.game, &mut self.worlds, &prepared, &id)?;

        if self.random.u8(..10) > 0 {
            let confirmed = self.authority.call_in_time(|conn| names.confirm(conn, &admission))?;
            self.log.acknowledge(&id, confirmed);
        }
        Ok(())
    }

    /// A staff rename or a trade of global names, which the worlds learn of by notices.
    fn change_at_the_authority(&mut self, actor: &Actor) -> Result<()> {
        let Game { names, global, .. } = self.game;
        let owners = self.owners_in(global)?;
        let Some(owner) = self.random.choice(&owners) else { return Ok(()) };
        let subject = &Subject::existing(global, actor, &owner.parse()?);
        if self.random.u8(..3) == 0 {
            let order = ForcedRename::to(any_name(&mut self.random), "why").without_sanction();
            self.write(&|conn, id| one(names.force_rename(conn, subject, order, id)))?;
        } else {
            self.trade(subject, &owners)?;
        }
        if self.random.bool() {
            regions::deliver_notices(self.game, &mut self.authority, &mut self.worlds)?;
        }
        Ok(())
    }
}

/// The write, and the host's part if it is applied now.
fn with_receipt(
    log: &Log,
    conn: &mut PgConnection,
    write: Write<'_>,
    id: &RequestId,
) -> Result<Outcome<Vec<Change>>> {
    let outcome = in_time(log, || write(conn, id))?;
    if let Outcome::Applied(changes) = &outcome {
        for Change { namespace, owner, version, .. } in changes {
            record(conn, id, (namespace, owner, (*version).into()))?;
        }
    }
    Ok(outcome)
}
