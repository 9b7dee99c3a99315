//! The rules of naming again, in memory and as plainly as they can be said.

use name_registry::Name;

use super::state::{
    Answer, Claim, Kind, Model, Owner, State, Who, collide, is_same, part, reading, refuse_if,
};

pub const RESERVATION: u64 = 2;
pub const HOLD: u64 = 3;
pub const COOLDOWN: u64 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Seeker {
    Player,
    Staff,
}

impl Model {
    pub fn is_allowed(&self, name: &Name) -> Answer {
        let plain = reading(name).unwrap_or_else(|| name.clone());
        refuse_if(self.banned == Some(part(1, &plain).name_key()), "banned_word")
    }

    pub fn has_cooled_down(&self, who: Who, owner: &Owner) -> Answer {
        let is_cooling = owner.renamed_at.is_some_and(|at| at + COOLDOWN > self.now);
        refuse_if(is_cooling && owner.name.is_some() && !who.skips_cooldown, "cooldown")
    }

    fn is_old_twin(&self, twin: i64, who: Who, name: &Name) -> bool {
        let twin = &self.owners[&(who.world, twin)];
        let was_imported_too =
            self.owner(who).is_some_and(|me| me.imported.contains_key(name.name_key()));
        let version = twin.name.as_ref().and_then(|name| twin.imported.get(name.name_key()));
        let came_first = self
            .owner(who)
            .and_then(|me| me.lost.as_ref())
            .is_some_and(|(lost, change)| lost == name && twin.changed < *change);
        came_first || version.is_some_and(|&version| version == twin.version || was_imported_too)
    }

    /// The names of `ignored` owners do not count.
    pub fn is_free(&self, who: Who, name: &Name, seeker: Seeker, ignored: &[i64]) -> Answer {
        if name.tag().is_some() {
            self.is_free_of(collide, who, &part(who.world, name), seeker, &[])?;
        }
        self.is_free_of(collide, who, name, seeker, ignored)
    }

    pub fn is_no_disguise(&self, who: Who, name: &Name) -> Answer {
        let is_own_hold = |claim: &Claim| {
            claim.is_hold()
                && claim.name == *name
                && (claim.is_of(who) || claim.actor == Some(who.actor))
        };
        let whole = reading(name).filter(|_| !self.live(who.world).any(is_own_hold));
        let untagged = reading(name).filter(|it| it.tag().is_some()).map(|it| part(who.world, &it));
        let answers = whole
            .iter()
            .chain(&untagged)
            .map(|plain| self.is_free_of(is_same, who, plain, Seeker::Player, &[]));
        answers.filter_map(Result::err).max_by_key(|code| *code == "taken").map_or(Ok(()), Err)
    }

    pub fn is_open_to_choose(&self, who: Who, name: &Name) -> Answer {
        self.is_free(who, name, Seeker::Player, &[]).and(self.is_no_disguise(who, name))
    }

    fn is_free_of(
        &self,
        collide: fn(&Name, &Name) -> bool,
        who: Who,
        name: &Name,
        seeker: Seeker,
        ignored: &[i64],
    ) -> Answer {
        let is_own = |claim: &Claim| match claim.kind {
            Kind::Barred => seeker == Seeker::Staff || !claim.is_of(who),
            Kind::Prepared => claim.is_of(who),
            _ => claim.is_of(who) || claim.actor == Some(who.actor),
        };
        let is_hold = Claim::is_hold;
        let (own, others): (Vec<_>, Vec<_>) = self
            .live(who.world)
            .filter(|claim| collide(name, &claim.name))
            .partition(|claim| is_own(claim));

        let is_for_a_time = |claim: &&Claim| {
            is_hold(claim) || (claim.kind == Kind::Blocked && claim.ends_at < u64::MAX)
        };
        refuse_if(!others.iter().all(is_for_a_time), "taken")?;
        let own_holds = own.iter().filter(|claim| is_hold(claim) && is_same(&claim.name, name));
        let own_rank = own_holds.map(|hold| hold.rank()).max();
        let is_in_the_way = |(owner, other): (i64, &Name)| {
            let may_stay =
                own_rank.is_some() && !is_same(name, other) && self.is_old_twin(owner, who, name);
            owner != who.owner && !ignored.contains(&owner) && collide(name, other) && !may_stay
        };
        refuse_if(self.bearers(who.world).any(is_in_the_way), "taken")?;
        refuse_if(others.iter().any(|claim| Some(claim.rank()) > own_rank), "held")
    }

    pub fn fits(&self, who: Who, wanted: State) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        match self.owner(who).map(|owner| owner.state) {
            state if who.is_new => refuse_if(state.is_some(), "owner_exists"),
            Some(state) if state == wanted => Ok(()),
            Some(State::Current) => Err("not_released"),
            Some(State::Released) => Err("released"),
            _ => Err("unknown_owner"),
        }
    }

    pub fn bearer(&self, world: i64, name: &Name) -> Option<i64> {
        self.bearers(world).find(|(_, other)| is_same(name, other)).map(|(owner, _)| owner)
    }

    /// What stands in the way of a name that the owner does not bear comes before any other refusal.
    pub fn may_try(&self, who: Who, name: &Name, seeker: Seeker) -> Answer {
        match (self.bearer(who.world, name), seeker) {
            (Some(bearer), _) => refuse_if(bearer != who.owner, "taken"),
            (None, Seeker::Player) => self.is_open_to_choose(who, name),
            (None, Seeker::Staff) => self.is_free(who, name, seeker, &[]),
        }
    }

    pub fn may_claim(&self, who: Who, name: &Name) -> Answer {
        self.is_allowed(name)?;
        self.may_try(who, name, Seeker::Player)?;
        self.may_choose(who, name, &[])
    }

    pub fn may_choose(&self, who: Who, name: &Name, leavers: &[i64]) -> Answer {
        self.may_take(who, name, leavers).and(self.is_no_disguise(who, name))
    }

    pub fn may_take(&self, who: Who, name: &Name, leavers: &[i64]) -> Answer {
        self.is_allowed(name)?;
        self.fits(who, State::Current)?;
        if let Some(owner @ Owner { name: Some(old), .. }) = self.owner(who) {
            refuse_if(old == name, "unchanged")?;
            self.has_cooled_down(who, owner)?;
            if is_same(old, name) && old.look_key() == name.look_key() {
                return Ok(());
            }
        }
        self.is_free(who, name, Seeker::Player, leavers)
    }

    /// Returns the name that the owner had.
    pub fn rename(&mut self, who: Who, name: Option<&Name>) -> Option<Name> {
        let (old, now) = (self.change(who, State::Current, name), self.now);
        self.owner_mut(who).renamed_at = (!who.is_new).then_some(now);
        self.owner_mut(who).players.insert(who.actor);
        old
    }

    pub fn hold_former(&mut self, who: Who, old: &Name) {
        self.remove(|claim| claim.is_of(who) && claim.kind == Kind::Former);
        self.add(who, Kind::Former, old, HOLD);
    }

    pub fn take(&mut self, who: Who, name: &Name) {
        if let Some(old) = self.rename(who, Some(name)).filter(|old| !is_same(old, name)) {
            self.hold_former(who, &old);
        }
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

    pub fn reserve(&mut self, who: Who, name: &Name, token: usize) -> Answer {
        self.may_claim(who, name)?;
        self.is_not_busy(who)?;

        let now = self.now;
        let renewed =
            self.take_reservation(who).filter(|old| collide(&old.name, name) && old.ends_at > now);
        let claim = self.add(who, Kind::Reserved, name, RESERVATION);
        claim.tokens.push(token);
        if let Some(old) = renewed {
            claim.ends_at = old.ends_at;
            if (&old.name, old.owner, old.is_new) == (name, Some(who.owner), who.is_new) {
                claim.tokens.extend(old.tokens.iter().take(3));
            }
        }
        Ok(())
    }

    /// Takes the reservation that the token opens. The caller undoes this on a refusal.
    pub fn redeem(&mut self, who: Who, token: usize) -> Result<Claim, &'static str> {
        let opens = |claim: &Claim| {
            claim.tokens.contains(&token) && claim.is_of(who) && claim.is_new == who.is_new
        };
        self.take_reservation(who).filter(opens).ok_or("invalid_token")
    }

    pub fn commit(&mut self, who: Who, token: usize, only_prepare: bool) -> Answer {
        let Claim { name, ends_at, .. } = self.redeem(who, token)?;
        self.is_allowed(&name)?;
        refuse_if(ends_at <= self.now, "expired")?;
        self.may_take(who, &name, &[])?;
        if only_prepare {
            self.remove(|claim| claim.kind == Kind::Reserved && claim.is_of(who) && !claim.is_new);
            self.add(who, Kind::Prepared, &name, u64::MAX).placed_by = who.account;
        } else {
            self.take(who, &name);
        }
        Ok(())
    }

    pub fn settle(&mut self, who: Who, is_admitted: bool) {
        let claim = self.remove(|claim| claim.kind == Kind::Prepared && claim.is_of(who)).remove(0);
        if is_admitted {
            self.take(Who { account: claim.placed_by, ..who }, &claim.name);
        }
    }

    pub fn hold(&mut self, who: Who, name: &Name) -> Answer {
        self.is_allowed(name)?;
        self.is_open_to_choose(Who { owner: 0, ..who }, name)?;
        let is_own_sale = |claim: &Claim| {
            claim.is_from_sale() && claim.actor == Some(who.actor) && is_same(&claim.name, name)
        };
        refuse_if(self.live(who.world).any(is_own_sale), "held")?;
        let is_another = |claim: &Claim| {
            claim.kind == Kind::Promised
                && claim.actor == Some(who.actor)
                && !is_same(&claim.name, name)
        };
        refuse_if(self.live(who.world).any(is_another), "quota_reached")?;
        self.add(who, Kind::Promised, name, HOLD);
        Ok(())
    }

    pub fn lift(&mut self, world: i64, name: &Name, is_it: impl Fn(&Claim) -> bool) -> Answer {
        let on_name = || self.live(world).filter(|claim| is_same(&claim.name, name));
        let is_sale = on_name().any(|claim| claim.is_from_sale() && is_it(claim));
        refuse_if(is_sale && on_name().any(|claim| claim.kind == Kind::Prepared), "pending")?;

        let now = self.now;
        let is_hold = |claim: &Claim| {
            !matches!(claim.kind, Kind::Reserved | Kind::Prepared) && claim.ends_at > now
        };
        let lifted = self.remove(|claim| {
            claim.world == world && is_same(&claim.name, name) && is_hold(claim) && is_it(claim)
        });
        refuse_if(lifted.is_empty(), "not_held")
    }
}
