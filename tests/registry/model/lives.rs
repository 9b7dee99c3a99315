//! The model's rules for the rest of an owner's life: releases, moves, staff and erasure.

use std::cmp::Reverse;

use name_registry::Name;

use super::rules::{HOLD, Seeker};
use super::state::{
    Answer, Claim, Kind, Model, Owner, State, Who, collide, is_same, part, reading, refuse_if,
};

pub const RELEASE_HOLD_QUOTA: usize = 1;

#[derive(Clone, Copy)]
pub enum Fallback<'a> {
    Refuse,
    Placeholder,
    Rename(&'a Name),
}

impl Model {
    pub fn release(&mut self, who: Who, state: State) -> Answer {
        self.fits(who, State::Current)?;
        let before = self.owner(who).unwrap().clone();
        if let Some(old) = self.change(who, state, before.name.as_ref()) {
            self.add(who, Kind::Vacated, &old, HOLD);
        }
        if before.players.contains(&who.actor) || who.account == Some(who.actor) {
            self.count_holds_against_player(who);
        }
        Ok(())
    }

    fn count_holds_against_player(&mut self, who: Who) {
        let its_holds =
            self.claims.iter_mut().filter(|claim| claim.is_of(who) && claim.is_left_by_owner());
        if its_holds.map(|hold| hold.placed_by = Some(who.actor)).count() == 0 {
            return;
        }
        let owner = |hold: &Claim| &self.owners[&(who.world, hold.owner.unwrap())];
        let counts = |hold: &&Claim| {
            hold.is_left_by_owner()
                && hold.placed_by == Some(who.actor)
                && owner(hold).state != State::Current
        };
        let mut holds: Vec<_> = self.live(who.world).filter(counts).cloned().collect();
        holds.sort_by_key(|hold| Reverse((owner(hold).changed, hold.kind)));
        self.remove(|claim| {
            holds
                .iter()
                .skip(RELEASE_HOLD_QUOTA)
                .any(|old| (old.world, old.id) == (claim.world, claim.id))
        });
    }

    fn bars(&self, who: Who) -> Vec<Name> {
        let bars =
            self.claims.iter().filter(|claim| claim.kind == Kind::Barred && claim.is_of(who));
        bars.map(|bar| bar.name.clone()).collect()
    }

    fn is_own_doing(&self, who: Who, name: &Name) -> bool {
        let gave = |owner: i64, borne: &Name| {
            let givers = self.owners.get(&(who.world, owner)).map(|owner| &owner.givers);
            givers.is_some_and(|givers| givers.contains(&(who.actor, borne.name_key().to_owned())))
        };
        let claims = self
            .live(who.world)
            .filter(|claim| !matches!(claim.kind, Kind::Barred | Kind::Reserved));
        let claims = claims.filter_map(|claim| {
            Some((
                claim.owner?,
                &claim.name,
                claim.kind == Kind::Prepared && claim.actor == Some(who.actor),
            ))
        });
        let mut all =
            claims.chain(self.bearers(who.world).map(|(owner, name)| (owner, name, false)));
        all.any(|(owner, other, is_own)| {
            owner != who.owner && collide(name, other) && (is_own || gave(owner, other))
        })
    }

    /// The name that an owner gets as it comes from `from` to `to`, and whether that is a rename.
    fn choose(
        &self,
        (from, to): (Who, Who),
        wanted: Option<&Name>,
        fallback: Fallback<'_>,
    ) -> Result<(Option<Name>, bool), &'static str> {
        let me = self.owner(from).unwrap();
        wanted.map_or(Ok(()), |name| self.is_allowed(name))?;
        if let Fallback::Rename(name) = fallback {
            self.is_allowed(name)?;
        }
        let Some(first) = wanted.or(me.name.as_ref()) else { return Ok((None, false)) };

        let is_open = |name: &Name| {
            let is_kept = me.name.as_ref() == Some(name);
            let plain = reading(name).filter(|_| !is_kept);
            let is_barred = |bar: &Name| {
                collide(bar, &part(to.world, name))
                    || plain.iter().any(|it| is_same(bar, &part(to.world, it)))
            };
            refuse_if(self.bars(from).iter().any(is_barred), "taken")?;
            self.is_allowed(name)?;
            let is_old_twin = |twin: &i64| {
                me.state == State::Released
                    && !me.never_bore_it
                    && is_kept
                    && self.owners[&(to.world, *twin)].changed < me.changed
            };
            let twins: Vec<_> = self
                .bearers(to.world)
                .filter(|(_, other)| !is_same(name, other))
                .map(|(id, _)| id)
                .filter(is_old_twin)
                .collect();
            self.is_free(to, name, Seeker::Player, &twins)?;
            if is_kept { Ok(()) } else { self.is_no_disguise(to, name) }
        };
        let name = match (is_open(first), fallback) {
            (Ok(()), _) => Some(first),
            (Err(code), Fallback::Refuse) => return Err(code),
            (Err(_), Fallback::Placeholder) => None,
            (Err(_), Fallback::Rename(name)) => is_open(name).map(|()| Some(name))?,
        };

        let is_new_name = name.is_none() || name != me.name.as_ref();
        let is_chosen =
            is_new_name && (Some(first) != me.name.as_ref() || self.is_own_doing(to, first));
        if is_chosen {
            self.has_cooled_down(from, me)?;
        }
        Ok((name.cloned(), is_chosen && name.is_some()))
    }

    pub fn restore(&mut self, who: Who, fallback: Fallback<'_>) -> Answer {
        self.fits(who, State::Released)?;
        let ((name, is_rename), now) = (self.choose((who, who), None, fallback)?, self.now);
        self.change(who, State::Current, name.as_ref());
        if is_rename {
            self.owner_mut(who).renamed_at = Some(now);
        }
        Ok(())
    }

    pub fn transfer(
        &mut self,
        who: Who,
        there: Who,
        wanted: Option<&Name>,
        fallback: Fallback<'_>,
    ) -> Answer {
        self.fits(who, State::Current)?;
        let Owner { version, renamed_at, identity, .. } = *self.owner(who).unwrap();
        refuse_if(self.is_pending(there.world, there.owner), "pending")?;
        let is_another = |known: &Owner| known.identity != identity || known.state != State::Moved;
        refuse_if(self.owner(there).is_some_and(is_another), "owner_exists")?;
        let (name, is_rename) = self.choose((who, there), wanted, fallback)?;

        for bar in self.bars(who) {
            self.add(there, Kind::Barred, &bar, u64::MAX);
        }
        let lost = self.owner(who).unwrap().lost.clone().filter(|_| name.is_none());
        self.release(who, State::Moved)?;
        self.change(there, State::Current, name.as_ref());
        let renamed_at = if is_rename { Some(self.now) } else { renamed_at };
        let arrived = self.owner_mut(there);
        arrived.lost = lost.map(|(name, _)| (name, 0));
        (arrived.version, arrived.renamed_at, arrived.identity) =
            (version + 1, renamed_at, identity);
        Ok(())
    }

    pub fn force(&mut self, who: Who, name: Option<&Name>, block_old: bool) -> Answer {
        let is_released = self.owner(who).is_some_and(|owner| owner.state == State::Released);
        let state = if is_released { State::Released } else { State::Current };
        name.map_or(Ok(()), |name| self.may_try(who, name, Seeker::Staff))?;
        self.fits(who, state)?;
        if let Some(name) = name {
            let old = self.owner(who).unwrap().name.as_ref();
            refuse_if(old == Some(name), "unchanged")?;
            if is_released
                || !old.is_some_and(|old| is_same(old, name) && old.look_key() == name.look_key())
            {
                self.is_free(who, name, Seeker::Staff, &[])?;
            }
        }

        let (old, now) = (self.change(who, state, name), self.now);
        self.owner_mut(who).lost = None;
        if let Some(name) = name {
            let is_spent = |claim: &Claim| {
                (claim.world == who.world
                    && claim.ends_at > now
                    && (claim.actor == Some(who.actor) || claim.is_from_sale()))
                    || (claim.is_of(who) && claim.kind == Kind::Former)
            };
            self.remove(|claim| is_same(&claim.name, name) && is_spent(claim));
        }
        for hold in self.remove(|claim| claim.is_of(who) && claim.kind == Kind::Vacated) {
            let moved = name.map(|name| Claim { name: name.clone(), ..hold });
            self.claims.extend(moved);
        }

        let old = old.map(|old| part(who.world, &old));
        if let Some(old) = &old {
            self.add(who, Kind::Barred, old, u64::MAX);
        }
        self.remove(|claim| {
            claim.is_of(who)
                && claim.kind == Kind::Barred
                && name.is_some_and(|name| collide(&part(who.world, name), &claim.name))
        });
        let is_others =
            |old: &Name| self.bearer(who.world, old).is_some_and(|owner| owner != who.owner);
        if let Some(old) = old.filter(|old| block_old && !is_others(old)) {
            self.add(who, Kind::Blocked, &old, u64::MAX);
        }
        Ok(())
    }

    pub fn block(&mut self, who: Who, name: &Name, hours: u64) -> Answer {
        let is_prepared =
            |claim: &Claim| claim.kind == Kind::Prepared && is_same(&claim.name, name);
        refuse_if(self.live(who.world).any(is_prepared), "pending")?;
        refuse_if(self.bearer(who.world, name).is_some(), "taken")?;

        let is_earlier = |claim: &&Claim| {
            claim.kind == Kind::Blocked
                && is_same(&claim.name, name)
                && claim.name.look_key() == name.look_key()
        };
        let earlier =
            self.live(who.world).filter(is_earlier).max_by_key(|block| block.ends_at).cloned();
        let block = self.add(who, Kind::Blocked, name, hours);
        if let Some(earlier) = earlier.filter(|earlier| earlier.ends_at > block.ends_at) {
            *block = earlier;
        }
        Ok(())
    }

    pub fn erase(&mut self, who: Who) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        let identity = self.owner(who).ok_or("unknown_owner")?.identity;
        for ((world, id), owner) in
            self.owners.clone().into_iter().filter(|(_, owner)| owner.identity == identity)
        {
            let who = Who { world, owner: id, ..who };
            refuse_if(self.is_pending(world, id), "pending")?;
            for hold in self.remove(|claim| claim.is_of(who)) {
                self.remove(|copy| copy.id == hold.id);
            }
            if owner.state != State::Erased {
                self.change(who, State::Erased, None);
            }
        }
        Ok(())
    }

    pub fn erase_account(&mut self, actor: i64, listed: Option<Who>) -> Answer {
        let is_prepared =
            |claim: &Claim| claim.kind == Kind::Prepared && claim.actor == Some(actor);
        refuse_if(self.claims.iter().any(is_prepared), "pending")?;
        if let Some(who) = listed {
            self.erase(who).or_else(|code| refuse_if(code != "unknown_owner", code))?;
            self.remove(|claim| claim.is_of(who));
        }

        for claim in &mut self.claims {
            claim.placed_by.take_if(|id| *id == actor);
            if claim.is_left_by_owner() && claim.owner.is_some() {
                claim.actor.take_if(|id| *id == actor);
            }
        }
        self.remove(|claim| claim.actor == Some(actor));
        for owner in self.owners.values_mut() {
            owner.players.remove(&actor);
            owner.givers.retain(|(giver, _)| *giver != actor);
        }
        Ok(())
    }
}
