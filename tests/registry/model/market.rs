//! The model's rules for names that change hands, and the steps that use them.

use name_registry::market::{IfLapsed, Sale};

use super::requests::{Step, send};
use super::rules::{HOLD, Seeker};
use super::state::{Answer, Kind, Model, State, Who, collide, is_same, part, reading, refuse_if};
use super::worlds::{namespace, parse};
use super::{Merges, Request, Run, hours, subject};
use crate::game::*;

impl Model {
    fn name_of(&self, who: Who) -> Option<&Name> {
        self.owner(who)?.name.as_ref()
    }

    fn claim_both(&mut self, bids: [(Who, &Name); 2]) -> Answer {
        let is_one_world = bids[0].0.world == bids[1].0.world;
        refuse_if(is_one_world && bids[0].0.owner == bids[1].0.owner, "invalid_input")?;
        refuse_if(is_one_world && collide(bids[0].1, bids[1].1), "taken")?;
        let keeps = bids.map(|(who, name)| self.name_of(who) == Some(name));
        for (me, other) in [(0, 1), (1, 0)] {
            let ((who, name), leaver) =
                (bids[me], (is_one_world && !keeps[other]).then_some(bids[other].0.owner));
            if keeps[me] {
                self.fits(who, State::Current)
            } else {
                self.may_choose(who, name, leaver.as_slice())
            }?;
        }
        refuse_if(keeps == [true; 2], "unchanged")?;

        for (me, other) in [(0, 1), (1, 0)].into_iter().filter(|(me, _)| !keeps[*me]) {
            let meets = |model: &Self, of: usize, with: usize| {
                is_one_world
                    && model.name_of(bids[of].0).is_some_and(|borne| collide(borne, bids[with].1))
            };
            if me == 0 && !keeps[1] && meets(self, 1, 0) {
                self.rename(bids[1].0, None);
            }
            let (who, name) = bids[me];
            if meets(self, me, other) {
                drop(self.rename(who, Some(name)))
            } else {
                self.take(who, name)
            }
        }
        Ok(())
    }

    /// A party is a `Who` with only an account or only an owner.
    fn sell(
        &mut self,
        who: Who,
        sold: &Name,
        new: Option<&Name>,
        buyer: Who,
        heir: Option<Who>,
    ) -> Answer {
        self.is_allowed(sold)?;
        if let Some(new) = new {
            self.may_claim(who, new)?;
        } else {
            self.fits(who, State::Current)?;
            self.has_cooled_down(who, self.owner(who).unwrap())?;
        }
        let old = self.name_of(who).filter(|old| is_same(old, sold)).ok_or("not_borne")?.clone();
        let is_gone = |party: Who| {
            party.owner > 0 && self.owner(party).is_none_or(|it| it.state != State::Current)
        };
        refuse_if(heir.into_iter().chain([buyer]).any(is_gone), "unknown_owner")?;
        let is_outranked = self.live(who.world).any(|claim| {
            claim.rank() > 1
                && (collide(&claim.name, &old) || collide(&claim.name, &part(who.world, &old)))
        });
        let is_free = self.is_free(buyer, &old, Seeker::Player, &[who.owner]);
        if is_outranked || is_free == Err("taken") {
            is_free?;
        }
        let is_kept = |new: &Name| {
            collide(new, &old) || reading(new).is_some_and(|plain| is_same(&plain, &old))
        };
        refuse_if(new.is_some_and(is_kept), "taken")?;

        self.rename(who, new);
        self.add(buyer, Kind::Sold, &old, HOLD);
        if let Some(heir) = heir {
            self.add(heir, Kind::Unsold, &old, 2 * HOLD);
        }
        Ok(())
    }

    fn reclaim(&mut self, who: Who, version: i64) -> Answer {
        self.fits(who, State::Current)?;
        refuse_if(self.owner(who).unwrap().version != version, "stale_version")?;
        refuse_if(self.name_of(who).is_none(), "unchanged")?;
        self.is_not_busy(Who { actor: 0, ..who })?;
        let old = self.change(who, State::Current, None).unwrap();
        self.hold_former(Who { account: None, ..who }, &old);
        self.owner_mut(who).lost = Some((old, self.changes));
        Ok(())
    }
}

fn as_party(who: Who, ids: &(Actor, Owner)) -> Party<'_> {
    if who.owner > 0 { Party::Owner(&ids.1) } else { Party::Account(&ids.0) }
}

impl Run {
    /// Mostly the name that this owner has.
    fn name_near(&mut self, who: Who) -> String {
        let borne =
            self.model.name_of(who).filter(|_| self.random.u8(..4) > 0).map(Name::to_string);
        borne.unwrap_or_else(|| self.any_name().to_owned())
    }

    /// Two claims in one world or in two, which often keep or swap names.
    pub(super) fn any_two_claims(&mut self, first: Who) -> Step {
        let second = self.anyone();
        let [a, b] = match self.random.u8(..4) {
            0 => [self.name_near(first), self.any_name().to_owned()],
            1 => [(); 2].map(|()| self.any_name().to_owned()),
            _ => [self.name_near(second), self.name_near(first)],
        };
        let is_swap = first.world == second.world
            && self.model.name_of(second).is_some_and(|it| it.display() == a);
        let expected = self
            .model
            .claim_both([(first, &parse(first.world, &a)), (second, &parse(second.world, &b))]);
        let what = if is_swap { "swap" } else { "claim_all" };
        (what, expected, send!(claim_all(&[(&subject(first), &a), (&subject(second), &b)])))
    }

    pub(super) fn any_sale(&mut self, who: Who) -> Step {
        let party = |actor, owner| Who {
            world: who.world,
            actor,
            owner,
            account: Some(actor).filter(|id| *id > 0),
            ..Who::default()
        };
        let other = Some(self.anyone().owner).filter(|id| *id != who.owner && self.random.bool());
        let buyer = other.map_or(party(self.random.i64(1..=3), 0), |id| party(0, id));
        let heir = [None, Some(party(0, who.owner)), Some(party(4, 0))][self.random.usize(..3)];

        let text = self.name_near(who);
        let sold = parse(who.world, &text);
        let new = Some(self.any_name())
            .filter(|_| self.random.bool() && self.model.is_allowed(&sold).is_ok());
        let expected =
            self.model.sell(who, &sold, new.map(|new| parse(who.world, new)).as_ref(), buyer, heir);

        let ids = [buyer, heir.unwrap_or(buyer)]
            .map(|party| (account(party.actor), character(party.owner)));
        let send = send!(sell(&subject(who), {
            let if_lapsed = heir.map_or(IfLapsed::Free, |heir| {
                IfLapsed::HeldFor(as_party(heir, &ids[1]), hours(HOLD) + HOUR / 2)
            });
            let sale = Sale::new(&text, as_party(buyer, &ids[0]), hours(HOLD), if_lapsed);
            new.map_or(sale, |new| sale.with_new_name(new))
        }));
        ("sell", expected, send)
    }

    pub(super) fn any_reclaim(&mut self) -> (&'static str, Answer, Result<()>) {
        let who = Who { is_new: false, ..self.anyone() };
        let version = self.model.owner(who).map_or(1, |owner| owner.version)
            + i64::from(self.random.u8(..4) == 0);
        let (batch, hold) =
            ([(character(who.owner), version.into())], HoldLength::Exactly(hours(HOLD)));
        let send = || {
            let conn = &mut *self.game.conn();
            Ok(self
                .game
                .names
                .reclaim(conn, &namespace(who.world), &account(who.actor), &batch, hold, "why")?
                .remove(0)?)
        };
        let actual = send().map(|first: Outcome<Change>| {
            assert_eq!(send().ok(), Some(Outcome::Replayed(first.into_inner())))
        });
        ("reclaim", self.model.reclaim(who, version), actual)
    }
}
