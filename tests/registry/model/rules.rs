//! The model's rules for creations, renames, reservations and holds.

use name_registry::Name;

use super::judge::{Asker, Wish};
use super::state::{
    Answer, Claim, FOR_GOOD, Kind, Model, No, Owner, State, Who, collide, is_same, refuse_if,
};
use super::worlds::reading;

/// Each is five minutes short of whole hours, so that no deadline falls on an hour, where the clock stops.
pub const RESERVATION: i64 = 115;
pub const HOLD: i64 = 175;
pub const COOLDOWN: i64 = 115;

impl Who {
    pub fn obeys_cooldown(self) -> bool {
        !self.skips_cooldown && !self.is_staff
    }
}

impl Model {
    pub fn cooled_at(&self, owner: &Owner) -> Option<i64> {
        owner.name.as_ref()?;
        owner.renamed.map(|(at, _)| at + COOLDOWN).filter(|end| *end > self.now)
    }

    pub fn has_cooled_down(&self, who: Who) -> Answer {
        let end = self
            .owner(who)
            .and_then(|owner| self.cooled_at(owner))
            .filter(|_| who.obeys_cooldown());
        end.map_or(Ok(()), |end| Err(No::with("cooldown", end)))
    }

    pub fn fits(&self, who: Who, wanted: State) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        match self.owner(who).map(|owner| owner.state) {
            state if who.is_new => refuse_if(state.is_some(), "owner_exists"),
            Some(state) if state == wanted => Ok(()),
            Some(State::Current) => Err("not_released".into()),
            Some(State::Released) => Err("released".into()),
            _ => Err("unknown_owner".into()),
        }
    }

    /// For a wish whose tag is drawn.
    pub fn may_name(&self, asker: &Asker, wish: &Wish, state: State) -> Answer {
        let (who, owner) = (asker.who, self.owner(asker.who));
        let is_unchanged =
            !wish.needs_tag && owner.is_some_and(|owner| owner.name.as_ref() == Some(&wish.name));
        if !(is_unchanged && self.current_name(who).is_some()) {
            self.judge(asker, wish)?;
        }
        self.fits(who, state)?;
        refuse_if(is_unchanged, "unchanged")?;
        self.has_cooled_down(who)
    }

    /// Returns the whole name.
    pub fn may_claim(&self, who: Who, text: &str) -> Result<Name, No> {
        let wish = self.draw(&who.into(), self.wish(who, text), &[]);
        self.may_name(&who.into(), &wish, State::Current).map(|()| wish.name)
    }

    /// Returns the name that the owner had.
    pub fn rename(&mut self, who: Who, name: Option<&Name>) -> Option<Name> {
        let before = self.owner(who).cloned();
        let old = self.change(who, State::Current, name);
        self.owner_mut(who).players.extend((!who.is_staff).then_some(who.actor));
        before.inspect(|before| self.start_cooldown(who, before));
        old
    }

    pub fn start_cooldown(&mut self, who: Who, before: &Owner) {
        if !before.is_unnamed {
            self.owner_mut(who).renamed = Some((self.now, self.changes));
            if who.obeys_cooldown() || who.is_deferred {
                self.let_sales_wait(who, before.renamed.map(|(_, change)| change));
            }
        }
    }

    pub fn hold_left(&mut self, who: Who, kind: Kind, old: &Name) {
        self.remove(|claim| claim.is_of(who) && claim.kind == kind);
        self.add(who, kind, old, HOLD);
    }

    pub fn take(&mut self, who: Who, name: &Name) {
        if let Some(old) = self.rename(who, Some(name)).filter(|old| !is_same(old, name)) {
            self.hold_left(who, Kind::Former, &old);
        }
    }

    pub fn create_unnamed(&mut self, who: Who) -> Answer {
        self.fits(who, State::Current)?;
        self.rename(who, None);
        self.owner_mut(who).is_unnamed = true;
        Ok(())
    }

    pub fn is_not_busy(&self, who: Who) -> Answer {
        let is_rivals = |claim: &Claim| {
            claim.kind == Kind::Reserved && claim.is_of(who) && claim.actor != Some(who.actor)
        };
        refuse_if(self.live(who.world).any(is_rivals), "owner_busy")
    }

    fn take_reservation(&mut self, who: Who) -> Option<Claim> {
        self.remove(|claim| {
            (claim.world, claim.kind, claim.actor) == (who.world, Kind::Reserved, Some(who.actor))
        })
        .pop()
    }

    pub fn reserve(&mut self, who: Who, text: &str, token: usize) -> Answer {
        let name = &self.may_claim(who, text)?;
        self.is_not_busy(who)?;

        let (now, banned) = (self.now, self.banned);
        let renewed =
            self.take_reservation(who).filter(|old| collide(&old.name, name) && old.ends_at > now);
        let claim = self.add(who, Kind::Reserved, name, RESERVATION);
        (claim.tokens, claim.banned) = (vec![token], banned);
        if let Some(old) = renewed {
            claim.ends_at = old.ends_at;
            if (&old.name, old.owner, old.subject.is_new) == (name, Some(who.owner), who.is_new) {
                claim.tokens.extend(old.tokens.iter().take(3));
            }
        }
        Ok(())
    }

    /// The reservation that the token opens.
    fn reservation(&self, who: Who, token: usize) -> Option<&Claim> {
        self.claims.iter().find(|claim| {
            claim.tokens.contains(&token)
                && claim.is_of(who)
                && (claim.actor, claim.subject.is_new) == (Some(who.actor), who.is_new)
        })
    }

    pub fn cancel(&mut self, who: Who, token: usize) {
        if self.reservation(who, token).is_some() {
            self.take_reservation(who);
        }
    }

    pub fn commit(&mut self, who: Who, token: usize, only_prepare: bool) -> Answer {
        let Claim { name, ends_at, banned, .. } =
            self.reservation(who, token).ok_or("invalid_token")?.clone();
        refuse_if(ends_at <= self.now, "expired")?;
        let objection = self.objection_to(&name).filter(|_| banned != self.banned && !who.is_staff);
        self.may_name(&who.into(), &Wish { objection, ..Wish::exact(&name) }, State::Current)?;

        self.take_reservation(who);
        if only_prepare {
            self.prepare(who, &name);
        } else {
            self.take(who, &name);
        }
        Ok(())
    }

    pub fn prepare(&mut self, who: Who, name: &Name) {
        self.remove(|claim| {
            let is_used = (claim.world, claim.actor) == (who.world, Some(who.actor))
                && is_same(&claim.name, name);
            claim.kind == Kind::Reserved && (is_used || (claim.is_of(who) && !claim.subject.is_new))
        });
        self.add(who, Kind::Prepared, name, FOR_GOOD);
    }

    pub fn settle(&mut self, who: Who, is_admitted: bool) {
        let claim = self.remove(|claim| claim.kind == Kind::Prepared && claim.is_of(who)).remove(0);
        if is_admitted {
            self.take(Who { is_deferred: true, ..claim.subject }, &claim.name);
        }
    }

    /// For a creation it is for the account.
    pub fn hold(&mut self, who: Who, text: &str) -> Answer {
        let account = who.account.unwrap_or(who.actor);
        let (party, kind) = if who.is_new {
            (Who { actor: account, account: Some(account), owner: 0, ..who }, Kind::Promised)
        } else {
            (Who { account: None, ..who }, Kind::Proposed)
        };
        let (asker, kind) = (&Asker::from(party), if who.is_staff { Kind::Granted } else { kind });
        let wish = self.draw(asker, self.wish(who, text), &[]);
        self.may_name(asker, &wish, State::Current)?;

        let name = &wish.name;
        if let Some(objection) = wish.objection {
            refuse_if(kind == Kind::Promised, objection.code())?;
        }
        let sales = self.live(who.world).filter(|claim| {
            claim.is_from_sale() && asker.owns(claim) && is_same(&claim.name, name)
        });
        sales.map(|sale| sale.ends_at).max().map_or(Ok(()), |end| Err(No::with("held", end)))?;
        let is_its_like = |claim: &Claim| {
            (claim.world, claim.kind) == (who.world, kind)
                && if who.is_new { claim.actor == Some(account) } else { claim.is_of(who) }
        };
        if kind == Kind::Promised
            && self.live(who.world).any(|claim| is_its_like(claim) && !is_same(&claim.name, name))
        {
            return Err(No::with("quota_reached", 1));
        }

        self.remove(|claim| {
            is_its_like(claim) && (kind == Kind::Proposed || is_same(&claim.name, name))
        });
        self.add(party, kind, name, HOLD).placed_by = Some(who.actor);
        Ok(())
    }

    pub fn approve(&mut self, who: Who, name: &Name) -> Answer {
        let is_it =
            |claim: &Claim| claim.kind == Kind::Proposed && claim.is_of(who) && claim.name == *name;
        refuse_if(!self.live(who.world).any(is_it), "not_held")?;
        self.may_name(
            &who.into(),
            &Wish { reading: reading(who.world, name), ..Wish::exact(name) },
            State::Current,
        )?;
        self.take(Who { is_deferred: true, ..who }, name);
        Ok(())
    }

    pub fn lift(&mut self, world: i64, is_it: impl Fn(&Claim) -> bool) -> Answer {
        let is_prepared = |name| {
            self.live(world).any(|claim| claim.kind == Kind::Prepared && is_same(&claim.name, name))
        };
        refuse_if(
            self.live(world)
                .any(|claim| claim.is_from_sale() && is_it(claim) && is_prepared(&claim.name)),
            "pending",
        )?;
        let now = self.now;
        refuse_if(
            self.remove(|claim| claim.world == world && claim.ends_at > now && is_it(claim))
                .is_empty(),
            "not_held",
        )
    }
}
