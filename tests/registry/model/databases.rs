//! The steps that cross databases. None of them may change what the rules give, so the model has little of its own.

use super::checks::losses::Standings;
use super::lives::Fallback;
use super::state::{Answer, Kind, State, Who};
use super::worlds::namespace;
use super::{Run, subject};
use crate::game::*;

impl Run {
    /// Moves both worlds to the other database, where the history goes on.
    pub(super) fn any_relocation(&mut self) -> (&'static str, Answer, Result<()>) {
        let other = self.other_database.take().unwrap_or_else(|| self.game.neighbour());
        if let Some((who, _)) = self.prepared.first() {
            let refused = self.game.move_to(&other, &namespace(who.world));
            self.other_database = Some(other);
            return ("move", Err("pending".into()), refused);
        }

        let known = self.game.names.namespaces(&mut *self.game.conn(), Page::first(999)).unwrap();
        let mut worlds = self.namespaces().into_iter().filter(|world| known.contains(world));
        let moved = worlds.try_for_each(|world| self.game.move_to(&other, &world));
        other.execute(&format!("SELECT setseed({})", self.random.f64()));
        self.other_database = Some(std::mem::replace(&mut self.game, other));
        ("move", Ok(()), moved)
    }

    /// A transfer in the three steps that two databases need. It ends the owner's reservations even if it is called off.
    pub(super) fn any_journey(&mut self) -> (&'static str, Answer, Result<()>) {
        let (who, text) = (Who { is_new: false, ..self.anyone() }, self.any_name());
        let owner =
            if self.random.bool() { self.model.unused_ids() + 1 } else { self.anyone().owner };
        let there = Who { world: self.other_world(who), owner, ..who };
        let typed = Some(self.any_name()).filter(|_| self.random.bool());
        let (fallback, if_taken) = Fallback::any(&mut self.random, text);
        let (target, id) = (namespace(there.world), character(there.owner));
        let to = Transfer::to(&target).with_owner(&id).if_taken(if_taken);

        let can_leave = self.model.fits(who, State::Current);
        let before =
            can_leave.is_ok().then(|| Standings::of_absent(&self.game, &self.namespaces()));
        let actual =
            self.game.send(&self.game, &subject(who), typed.map_or(to, |text| to.with_name(text)));
        let Some(before) = before else { return ("journey", can_leave, actual.map(drop)) };

        self.model.remove(|claim| {
            claim.kind == Kind::Reserved && claim.is_of(who) && !claim.subject.is_new
        });
        self.model.given.extend(actual.iter().map(|arrival| arrival.name().to_owned()));
        let mut after = self.model.clone();
        let expected = after.transfer(who, there, typed, fallback);
        let Ok(arrival) = actual else {
            assert_eq!(self.as_answer(actual.map(drop)), expected, "arrive");
            return ("call_off", Ok(()), Ok(()));
        };
        before.assert_kept_after(&self.game, &self.namespaces(), &arrival);
        self.model = after;
        ("journey", expected, Ok(()))
    }

    /// Whatever happens to an owner that was named through a world, that world hears of it.
    pub(super) fn follow_notices(&mut self) {
        if !self.has_prepared {
            return;
        }
        for world in self.namespaces() {
            for change in self.game.heed_notices(&world) {
                self.shown.insert((world.clone(), change.owner.clone()), change.name().to_owned());
            }
        }
        let (game, worlds) = (&self.game, self.namespaces());
        self.shown.retain(|(world, owner), shown| {
            let now = worlds
                .contains(world)
                .then(|| game.names.name_of(&mut *game.conn(), world, owner).unwrap());
            now.flatten()
                .inspect(|now| assert_eq!(now.name, *shown, "the world of {owner} was not told"))
                .is_some()
        });
    }
}
