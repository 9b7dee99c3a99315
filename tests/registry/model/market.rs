//! The model's rules for names that change hands, and the steps that use them.

use name_registry::market::{IfLapsed, Sale};

use super::judge::{Asker, Role, Wish};
use super::requests::{Step, send};
use super::rules::{COOLDOWN, HOLD};
use super::state::{Answer, Kind, Model, No, State, Who, collide, is_same, refuse_if};
use super::worlds::{namespace, parse, reading};
use super::{Merges, Request, Run, minutes, subject};
use crate::game::*;

/// A tie goes to the cooldown, since a little real time has passed too.
fn redeem_by(opens_at: i64, length: i64, cooled_at: Option<i64>) -> i64 {
    cooled_at.filter(|end| 2 * end >= 2 * opens_at + length).unwrap_or(opens_at) + length
}

impl Model {
    fn claim_both(&mut self, bids: [(Who, &str); 2]) -> Answer {
        let [a, b] = bids.map(|(who, _)| who);
        let (whos, is_one_world) = ([a, b], a.world == b.world);
        refuse_if(is_one_world && a.owner == b.owner, "invalid_input")?;
        let meet = |[a, b]: &[Wish; 2]| {
            is_one_world && !a.needs_tag && !b.needs_tag && collide(&a.name, &b.name)
        };
        let of_second = |code| No { index: Some(1), ..No::from(code) };
        let wishes = bids.map(|(who, text)| self.wish(who, text));
        refuse_if(meet(&wishes), "taken").map_err(|no| of_second(no.code))?;

        let mut wishes = [0, 1].map(|me| self.with_kept_tag(whos[me], wishes[me].clone()));
        let mut keeps = [0, 1].map(|me| {
            !wishes[me].needs_tag && self.current_name(whos[me]) == Some(&wishes[me].name)
        });
        keeps[1] &= !keeps[0];
        let leaves = |model: &Self, who: usize| {
            model.current_name(whos[who]).filter(|_| is_one_world && !keeps[who]).cloned()
        };
        for (me, other) in [(0, 1), (1, 0)] {
            let wish = wishes[me].clone();
            let others = Vec::from_iter(
                Some(wishes[other].name.clone())
                    .filter(|_| is_one_world && !wishes[other].needs_tag),
            );
            let is_swapped = leaves(self, other).is_some_and(|name| is_same(&name, &wish.name))
                && !others.iter().any(|it| collide(it, &wish.name));
            wishes[me] = if wish.needs_tag && is_swapped {
                wish.with_tag(whos[me].world, None)
            } else {
                self.draw(&whos[me].into(), wish, &others)
            };
            if !keeps[me] && !self.given.is_empty() {
                self.given.remove(0);
            }
        }

        for (me, other) in [(0, 1), (1, 0)] {
            let asker =
                Asker { leaver: leaves(self, other).map(|_| whos[other].owner), ..whos[me].into() };
            let answer = if keeps[me] {
                self.fits(whos[me], State::Current)
            } else {
                refuse_if(me == 1 && meet(&wishes), "taken")
                    .and_then(|()| self.may_name(&asker, &wishes[me], State::Current))
            };
            answer.map_err(|no| No { index: Some(me), ..no })?;
        }

        for (me, other) in [(0, 1), (1, 0)].into_iter().filter(|(me, _)| !keeps[*me]) {
            let is_wanted = |model: &Self, of, by: usize| {
                leaves(model, of).is_some_and(|name| collide(&name, &wishes[by].name))
            };
            if me == 0 && is_wanted(self, 1, 0) {
                self.change(b, State::Current, None);
            }
            if is_wanted(self, me, other) {
                self.rename(whos[me], Some(&wishes[me].name));
            } else {
                self.take(whos[me], &wishes[me].name);
            }
        }
        Ok(())
    }

    /// When the last cooldown ends among the owners that a party is or has acted for.
    fn party_cooled_at(&self, party: Who) -> Option<i64> {
        let here = self
            .owners
            .iter()
            .filter(|(key, owner)| key.0 == party.world && owner.state == State::Current);
        let its_own = here.filter(|(key, owner)| {
            party.account.map_or(key.1 == party.owner, |id| owner.actors.contains(&id))
        });
        its_own.filter_map(|(_, owner)| self.cooled_at(owner)).max()
    }

    /// A party is a `Who` with only an account or only an owner.
    fn sell(
        &mut self,
        who: Who,
        sold: &Name,
        new: Option<&str>,
        buyer: Who,
        heir: Option<Who>,
    ) -> Answer {
        let own = Vec::from_iter(self.owner(who).and_then(|owner| owner.name.clone()));
        let new = new.map(|text| self.draw(&who.into(), self.wish(who, text), &own));
        match &new {
            Some(new) => self.may_name(&who.into(), new, State::Current)?,
            None => self.fits(who, State::Current).and(self.has_cooled_down(who))?,
        }
        let old = own.first().filter(|old| is_same(old, sold)).ok_or("not_borne")?;
        let is_gone = |party: Who| {
            party.owner > 0 && self.owner(party).is_none_or(|it| it.state != State::Current)
        };
        refuse_if(heir.into_iter().chain([buyer]).any(is_gone), "unknown_owner")?;

        let wish = Wish {
            objection: self.objection_to(old),
            reading: reading(who.world, old),
            ..Wish::exact(old)
        };
        let answer = self
            .judge(&Asker { role: Role::Buyer, leaver: Some(who.owner), ..buyer.into() }, &wish);
        let blamed = new.as_ref().and_then(|new| new.objection);
        answer.map_err(|no| {
            blamed.filter(|_| no.code.ends_with("_word")).map_or(no, |it| it.code().into())
        })?;
        refuse_if(new.as_ref().is_some_and(|new| new.is_like(old)), "taken")?;

        self.rename(who, new.as_ref().map(|new| &new.name));
        self.remove(|claim| {
            claim.world == who.world && claim.is_hold() && is_same(&claim.name, old)
        });
        let (seller, mut opens_at) = (Some(self.owner(who).unwrap().identity), self.now);
        for (party, kind) in
            [(buyer, Kind::Sold)].into_iter().chain(heir.map(|heir| (heir, Kind::Unsold)))
        {
            opens_at = redeem_by(opens_at, HOLD, self.party_cooled_at(party));
            let sale = self.add(party, kind, old, HOLD);
            (sale.ends_at, sale.seller, sale.placed_by) = (opens_at, seller, Some(who.actor));
        }
        Ok(())
    }

    /// The owner has just started its cooldown, and had last done so with this change.
    pub fn let_sales_wait(&mut self, who: Who, renamed_before: Option<usize>) {
        let (world, now) = (who.world, self.now);
        let sales = self.live(world).filter(|claim| {
            claim.is_from_sale()
                && (claim.is_of(who) || claim.actor == Some(who.actor))
                && renamed_before <= Some(claim.since)
        });
        let mut sales: Vec<_> = sales.cloned().collect();
        sales.sort_by_key(|sale| sale.kind);
        for own in sales {
            let own = self
                .live(world)
                .find(|sale| sale.kind == own.kind && sale.name == own.name)
                .unwrap()
                .clone();
            let before = self.live(world).filter(|claim| {
                (claim.kind, own.kind) == (Kind::Sold, Kind::Unsold)
                    && is_same(&claim.name, &own.name)
            });
            let opens_at = before.map(|sale| sale.ends_at).max().unwrap_or(now);
            let delay = (redeem_by(opens_at, own.ends_at - opens_at, Some(now + COOLDOWN))
                - own.ends_at)
                .max(0);
            for claim in
                self.claims.iter_mut().filter(|claim| claim.world == world && claim.ends_at > now)
            {
                if [own.kind, Kind::Unsold].contains(&claim.kind) && is_same(&claim.name, &own.name)
                {
                    claim.ends_at += delay;
                }
            }
        }
    }

    fn reclaim(&mut self, who: Who, version: i64) -> Answer {
        self.fits(who, State::Current)?;
        let current = self.owner(who).unwrap().version;
        refuse_if(current != version, "stale_version").map_err(|no| No::with(no.code, current))?;
        let loss = self.loss_of(who).ok_or("unchanged")?;
        self.is_not_busy(Who { actor: 0, ..who })?;
        self.change(who, State::Current, None);
        self.hold_left(Who { account: None, ..who }, Kind::Former, &loss.name);
        self.owner_mut(who).lost = Some(loss);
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
            self.model.current_name(who).filter(|_| self.random.u8(..4) > 0).map(Name::to_string);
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
            && self.model.current_name(second).is_some_and(|it| it.display() == a);
        let expected = self.model.claim_both([(first, &a), (second, &b)]);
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
        let new = Some(self.any_name()).filter(|_| self.random.bool());
        let expected = self.model.sell(who, &sold, new, buyer, heir);

        let ids = [buyer, heir.unwrap_or(buyer)]
            .map(|party| (account(party.actor), character(party.owner)));
        let send = send!(sell(&subject(who), {
            let if_lapsed = heir.map_or(IfLapsed::Free, |heir| {
                IfLapsed::HeldFor(as_party(heir, &ids[1]), minutes(HOLD))
            });
            let sale = Sale::new(&text, as_party(buyer, &ids[0]), minutes(HOLD), if_lapsed);
            new.map_or(sale, |new| sale.with_new_name(new))
        }));
        ("sell", expected, send)
    }

    pub(super) fn any_reclaim(&mut self) -> (&'static str, Answer, Result<()>) {
        let who = Who { is_new: false, ..self.anyone() };
        let version = self.model.owner(who).map_or(1, |owner| owner.version)
            + i64::from(self.random.u8(..4) == 0);
        let (batch, hold) =
            ([(character(who.owner), version.into())], HoldLength::Exactly(minutes(HOLD)));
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
