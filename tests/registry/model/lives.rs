//! The model's rules for the rest of an owner's life: releases, moves, staff and erasure.

use std::cmp::Reverse;

use name_registry::{IfTaken, Name};

use super::judge::{Asker, Objection, Role, Wish};
use super::state::{
    Answer, Claim, FOR_GOOD, Kind, Loss, Model, No, State, Who, collide, is_same, refuse_if,
};
use super::worlds::{part, reading};

pub const RELEASE_HOLD_QUOTA: usize = 1;

#[derive(Clone, Copy)]
pub enum Fallback {
    Refuse,
    Placeholder,
    Rename(&'static str),
}

impl Fallback {
    /// For the model and for the registry.
    pub fn any(random: &mut fastrand::Rng, text: &'static str) -> (Self, IfTaken<'static>) {
        match random.u8(..3) {
            0 => (Self::Refuse, IfTaken::Refuse),
            1 => (Self::Placeholder, IfTaken::Placeholder),
            _ => (Self::Rename(text), IfTaken::Rename(text)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Order {
    pub is_sanction: bool,
    pub blocks_old_name: bool,
    pub clears_cooldown: bool,
}

impl Model {
    pub fn release(&mut self, who: Who, state: State) -> Answer {
        self.fits(who, State::Current)?;
        let before = self.owner(who).unwrap().clone();
        if let Some(old) =
            self.change(who, state, before.name.as_ref().filter(|_| state == State::Released))
        {
            self.hold_left(who, Kind::Vacated, &old);
        }
        if !who.is_staff && (before.players.contains(&who.actor) || who.account == Some(who.actor))
        {
            self.charge_holds(who, Some(who.account.unwrap_or(who.actor)));
        }
        Ok(())
    }

    fn charge_holds(&mut self, who: Who, payer: Option<i64>) {
        let is_left_behind = |claim: &&mut Claim| {
            claim.is_of(who) && (claim.is_left() || claim.kind == Kind::Proposed)
        };
        if self.claims.iter_mut().filter(is_left_behind).map(|hold| hold.charged_to = payer).count()
            == 0
        {
            return;
        }
        let owner = |hold: &Claim| &self.owners[&(who.world, hold.owner.unwrap())];
        let mut holds: Vec<_> = self
            .live(who.world)
            .filter(|hold| hold.charged_to == payer && owner(hold).state != State::Current)
            .cloned()
            .collect();
        holds.sort_by_key(|hold| {
            (
                Reverse(owner(hold).changed),
                hold.kind != Kind::Vacated,
                hold.kind,
                hold.name.name_key().to_owned(),
            )
        });
        let place =
            |hold: &Claim| (hold.world, hold.kind, hold.owner, hold.charged_to, hold.name.clone());
        self.remove(|claim| {
            holds.iter().skip(RELEASE_HOLD_QUOTA).any(|old| place(old) == place(claim))
        });
    }

    fn bars(&self, who: Who) -> Vec<Name> {
        let bars =
            self.claims.iter().filter(|claim| claim.kind == Kind::Barred && claim.is_of(who));
        bars.map(|bar| bar.name.clone()).collect()
    }

    fn is_own_doing(&self, asker: &Asker, wish: &Wish) -> bool {
        let Who { world, actor, .. } = asker.who;
        self.rights_on(asker, wish).into_iter().any(|(_, claim)| {
            let owner = claim.owner.and_then(|owner| self.owners.get(&(world, owner)));
            let gave = owner.is_some_and(|owner| {
                owner.givers.contains(&(actor, claim.name.name_key().to_owned()))
            });
            let counts = claim.is_hold() || matches!(claim.kind, Kind::Current | Kind::Prepared);
            counts
                && !asker.owns(&claim)
                && (gave || [claim.actor, claim.placed_by].contains(&Some(actor)))
        })
    }

    /// The name that an owner gets as it comes from `from` to `to`, and whether that is a rename.
    fn choose(
        &self,
        (from, to): (Who, Who),
        typed: Option<&str>,
        fallback: Fallback,
    ) -> Result<(Option<Name>, bool), No> {
        let (me, moves) = (self.owner(from).unwrap(), from.world != to.world);
        let asker = &Asker {
            identity: moves.then_some(me.identity),
            bars: if moves { self.bars(from) } else { Vec::new() },
            own_name: self.loss_of(from).map(|loss| if moves { loss.abroad() } else { loss }),
            ..to.into()
        };
        let is_own = |wish: &Wish| me.name.as_ref() == Some(&wish.name);
        let as_typed = |text| {
            let wish = self.wish(to, text);
            Wish { needs_tag: wish.needs_tag && !is_own(&wish), ..wish }
        };
        let own = me.name.as_ref().map(|name| Wish {
            objection: self.objection_to(name).filter(|_| !from.is_staff),
            reading: reading(to.world, name).filter(|_| moves && !from.is_staff),
            ..Wish::exact(name)
        });
        let first = typed.map(as_typed).or(own);
        let second =
            if let Fallback::Rename(text) = fallback { Some(as_typed(text)) } else { None };

        let attempt = |wish: &Wish| {
            let wish = self.draw(asker, wish.clone(), &self.bars(from));
            self.judge(asker, &wish).map(|()| wish.name)
        };
        let [first_try, second_try] = [&first, &second].map(|wish| wish.as_ref().map(attempt));
        let is_invalid = |wish: &Option<Wish>, attempt: &Option<Result<Name, No>>| {
            let code = wish.as_ref().and_then(|wish| wish.objection).map(Objection::code);
            attempt
                .as_ref()
                .is_some_and(|attempt| attempt.as_ref().is_err_and(|no| Some(no.code) == code))
        };
        let (is_first_invalid, has_no_fallback) =
            (is_invalid(&first, &first_try), matches!(fallback, Fallback::Refuse));
        if is_invalid(&second, &second_try)
            || (is_first_invalid && (has_no_fallback || !first.as_ref().is_some_and(is_own)))
        {
            let blamed =
                [first.as_ref().filter(|_| typed.is_some()), second.as_ref(), first.as_ref()];
            return Err(blamed
                .into_iter()
                .flatten()
                .find_map(|wish| wish.objection)
                .unwrap()
                .code()
                .into());
        }

        let (Some(first), Some(first_try)) = (first, first_try) else { return Ok((None, false)) };
        let name = match (first_try, second_try) {
            (Ok(name), _) | (_, Some(Ok(name))) => Some(name),
            // A draw comes last.
            (Err(no), Some(Err(other))) => {
                return Err(if no.code == "no_free_tag" { no } else { other });
            }
            (Err(no), None) if has_no_fallback => return Err(no),
            (Err(_), None) => None,
        };
        let is_chosen = (name.is_none() || name != me.name)
            && (!is_own(&first) || self.is_own_doing(asker, &first));
        if is_chosen {
            self.has_cooled_down(from)?;
        }
        Ok((name.clone(), is_chosen && name.is_some()))
    }

    pub fn restore(&mut self, who: Who, fallback: Fallback) -> Answer {
        self.fits(who, State::Released)?;
        let ((name, is_rename), loss) =
            (self.choose((who, who), None, fallback)?, self.loss_of(who));
        let before = self.owner(who).unwrap().clone();
        self.change(who, State::Current, name.as_ref());
        self.owner_mut(who).lost = loss.or(before.lost.clone()).filter(|_| name.is_none());
        if is_rename {
            self.start_cooldown(who, &before);
        }
        Ok(())
    }

    pub fn transfer(
        &mut self,
        who: Who,
        there: Who,
        typed: Option<&str>,
        fallback: Fallback,
    ) -> Answer {
        self.fits(who, State::Current)?;
        let before = self.owner(who).unwrap().clone();
        refuse_if(self.is_pending(there.world, there.owner), "pending")?;
        let is_anothers = self
            .owner(there)
            .is_some_and(|known| known.identity != before.identity || known.state != State::Moved);
        refuse_if(is_anothers, "owner_exists")?;
        let (name, is_rename) = self.choose((who, there), typed, fallback)?;

        for bar in self.bars(who) {
            self.add(there, Kind::Barred, &bar, FOR_GOOD);
        }
        let loss = self.loss_of(who).or(before.lost.clone()).filter(|_| name.is_none());
        self.release(who, State::Moved)?;
        self.change(there, State::Current, name.as_ref());
        let arrived = self.owner_mut(there);
        (arrived.lost, arrived.is_unnamed) =
            (loss.map(Loss::abroad), before.is_unnamed && name.is_none());
        (arrived.version, arrived.renamed, arrived.identity) =
            (before.version + 1, before.renamed, before.identity);
        self.link_holds(there);
        if is_rename {
            self.start_cooldown(there, &before);
        }
        Ok(())
    }

    pub fn force(&mut self, who: Who, text: Option<&str>, order: Order) -> Answer {
        let (who, world) = (Who { is_staff: true, ..who }, who.world);
        let is_released = self.owner(who).is_some_and(|owner| owner.state == State::Released);
        let (state, asker) = (
            if is_released { State::Released } else { State::Current },
            &Asker { role: Role::Staff, ..who.into() },
        );
        let wish = text.map(|text| self.draw(asker, self.wish(who, text), &[]));
        match wish.as_ref().map_or(self.fits(who, state), |wish| self.may_name(asker, wish, state))
        {
            Err(no)
                if no.code == "unchanged"
                    && order.clears_cooldown
                    && self.owner(who).unwrap().renamed.is_some() => {}
            answer => answer?,
        }

        let (name, loss) = (wish.as_ref().map(|wish| &wish.name), self.loss_of(who));
        let is_unchanged = name.is_some() && self.owner(who).unwrap().name.as_ref() == name;
        let holds = self.remove(|claim| is_unchanged && claim.is_hold());
        let old = self.change(who, state, name);
        self.claims.extend(holds);
        let owner = self.owner_mut(who);
        owner.renamed.take_if(|_| order.clears_cooldown);
        owner.lost = owner.lost.take().or(loss).filter(|_| name.is_none() && !order.is_sanction);
        let is_kept = |claim: &Claim| {
            is_released && old.as_ref().is_some_and(|old| is_same(old, &claim.name))
        };
        for hold in
            self.remove(|claim| claim.is_of(who) && claim.kind == Kind::Vacated && is_kept(claim))
        {
            self.claims.extend(name.map(|name| Claim { name: name.clone(), ..hold }));
        }

        let is_like_the_new = |other: &Name| {
            name.is_some_and(|name| collide(name, other) || collide(&part(world, name), other))
        };
        self.remove(|claim| {
            claim.is_of(who) && claim.kind == Kind::Barred && is_like_the_new(&claim.name)
        });
        let Some(whole) = old else { return Ok(()) };
        let old =
            if is_like_the_new(&part(world, &whole)) { whole.clone() } else { part(world, &whole) };
        if order.is_sanction {
            self.remove(|claim| {
                claim.is_of(who)
                    && claim.kind == Kind::Barred
                    && has_the_same_keys(&claim.name, &old)
            });
            if !is_like_the_new(&old) {
                self.add(who, Kind::Barred, &old, FOR_GOOD);
            }
        }
        let is_nobody_elses =
            |name: &Name| self.bearer(world, name).is_none_or(|owner| owner == who.owner);
        if let Some(closed) =
            [old, whole].into_iter().find(is_nobody_elses).filter(|_| order.blocks_old_name)
        {
            self.place_block(who, &closed, FOR_GOOD, true);
        }
        Ok(())
    }

    /// Of the blocks of one sort, the one that ends last stays.
    fn place_block(&mut self, who: Who, name: &Name, length: i64, spares_bearers: bool) {
        self.add(who, Kind::Blocked, name, length).spares_bearers = spares_bearers;
        let alike = self.remove(|claim| {
            (claim.world, claim.kind, claim.spares_bearers)
                == (who.world, Kind::Blocked, spares_bearers)
                && has_the_same_keys(&claim.name, name)
        });
        self.claims.extend(alike.into_iter().max_by_key(|block| block.ends_at));
    }

    pub fn block(&mut self, who: Who, name: &Name, length: i64) -> Answer {
        let is_prepared =
            |claim: &Claim| claim.kind == Kind::Prepared && is_same(&claim.name, name);
        refuse_if(self.live(who.world).any(is_prepared), "pending")?;
        refuse_if(self.bearer(who.world, name).is_some(), "taken")?;
        self.place_block(who, name, length, false);
        Ok(())
    }

    pub fn erase(&mut self, who: Who) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        let identity = self.owner(who).ok_or("unknown_owner")?.identity;
        for ((world, id), owner) in
            self.owners.clone().into_iter().filter(|(_, owner)| owner.identity == identity)
        {
            let who = Who { world, owner: id, actor: 0, ..who };
            refuse_if(self.is_pending(world, id), "pending")?;
            self.remove(|claim| claim.is_of(who) || claim.holder == Some(identity));
            if owner.state != State::Erased {
                self.change(who, State::Erased, None);
            }
        }
        self.claims
            .iter_mut()
            .filter(|claim| claim.seller == Some(identity))
            .for_each(|sale| sale.placed_by = None);
        Ok(())
    }

    pub fn erase_account(&mut self, actor: i64, listed: Option<Who>) -> Answer {
        let is_prepared =
            |claim: &Claim| claim.kind == Kind::Prepared && claim.actor == Some(actor);
        refuse_if(self.claims.iter().any(is_prepared), "pending")?;
        if let Some(who) = listed {
            self.erase(who).or_else(|no| refuse_if(no.code != "unknown_owner", no.code))?;
            self.remove(|claim| claim.is_of(who));
        }

        for claim in &mut self.claims {
            for account in [&mut claim.placed_by, &mut claim.charged_to, &mut claim.subject.account]
            {
                account.take_if(|id| *id == actor);
            }
            if claim.is_left() && claim.owner.is_some() {
                claim.actor.take_if(|id| *id == actor);
            }
        }
        self.remove(|claim| claim.actor == Some(actor));
        for owner in self.owners.values_mut() {
            owner.actors.remove(&actor);
            owner.players.remove(&actor);
            owner.givers.retain(|(giver, _)| *giver != actor);
        }
        Ok(())
    }
}

impl Loss {
    fn abroad(self) -> Self {
        Self { since: None, is_from_abroad: true, ..self }
    }
}

fn has_the_same_keys(a: &Name, b: &Name) -> bool {
    is_same(a, b) && a.look_key() == b.look_key()
}
