//! The rules again, in memory and as plainly as they can be said. Time is in whole hours.

use std::collections::BTreeMap;

use name_registry::Name;

pub const RESERVATION: u64 = 2;
pub const HOLD: u64 = 3;
pub const COOLDOWN: u64 = 2;

/// A refusal is its code.
pub type Answer = Result<(), &'static str>;

#[derive(Clone, Copy, Debug)]
pub struct Who {
    pub world: i64,
    pub actor: i64,
    pub owner: i64,
    pub is_new: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Current,
    Released,
    Moved,
    Erased,
}

#[derive(Clone)]
pub struct Owner {
    pub state: State,
    /// `None` is a placeholder.
    pub name: Option<Name>,
    pub version: i64,
    pub renamed_at: Option<u64>,
    /// The same in every world that this character has been in.
    pub identity: usize,
    /// The number of its latest change among all changes.
    pub changed: usize,
    /// It got the name that it keeps for a restore while it was released.
    pub never_bore_it: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Reserved,
    Prepared,
    Former,
    Vacated,
    Promised,
    Blocked,
}

#[derive(Clone)]
pub struct Claim {
    pub world: i64,
    pub kind: Kind,
    pub name: Name,
    pub actor: Option<i64>,
    pub owner: Option<i64>,
    is_new: bool,
    pub ends_at: u64,
    tokens: Vec<usize>,
}

#[derive(Clone, Default)]
pub struct Model {
    pub now: u64,
    pub owners: BTreeMap<(i64, i64), Owner>,
    pub claims: Vec<Claim>,
    /// The world, owner and key of each name that an import or a merge gave, and the version.
    pub imported: BTreeMap<(i64, i64, String), i64>,
    /// Where each merged world went.
    pub successors: BTreeMap<i64, i64>,
    changes: usize,
}

fn collide(a: &Name, b: &Name) -> bool {
    a.name_key() == b.name_key() || a.look_key() == b.look_key()
}

pub fn refuse_if(condition: bool, code: &'static str) -> Answer {
    if condition { Err(code) } else { Ok(()) }
}

impl Model {
    pub fn live(&self, world: i64) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.world == world && claim.ends_at > self.now)
    }

    pub fn bearers(&self, world: i64) -> impl Iterator<Item = (i64, &Name)> {
        let current = self
            .owners
            .iter()
            .filter(move |(key, owner)| key.0 == world && owner.state == State::Current);
        current.filter_map(|(key, owner)| Some((key.1, owner.name.as_ref()?)))
    }

    fn is_imported_twin(&self, (twin, its_name): (i64, &Name), who: Who, name: &Name) -> bool {
        let imported_at =
            |owner, name: &Name| self.imported.get(&(who.world, owner, name.name_key().to_owned()));
        imported_at(twin, its_name).is_some_and(|&version| {
            version == self.owners[&(who.world, twin)].version
                || imported_at(who.owner, name).is_some()
        })
    }

    pub fn is_free(&self, who: Who, name: &Name, as_staff: bool) -> Answer {
        self.is_free_beside(who, name, as_staff, &[])
    }

    fn is_free_beside(&self, who: Who, name: &Name, as_staff: bool, twins: &[i64]) -> Answer {
        let is_own = |claim: &Claim| {
            (claim.actor == Some(who.actor) && claim.kind != Kind::Prepared)
                || (claim.owner == Some(who.owner) && (claim.kind != Kind::Former || as_staff))
        };
        let is_hold =
            |claim: &&Claim| matches!(claim.kind, Kind::Former | Kind::Vacated | Kind::Promised);
        let (own, others): (Vec<_>, Vec<_>) = self
            .live(who.world)
            .filter(|claim| collide(name, &claim.name))
            .partition(|claim| is_own(claim));

        refuse_if(!others.iter().all(is_hold), "taken")?;
        let has_own_hold =
            own.iter().any(|claim| is_hold(claim) && claim.name.name_key() == name.name_key());
        let is_in_the_way = |(owner, other): (i64, &Name)| {
            let may_stay = twins.contains(&owner)
                || (has_own_hold && self.is_imported_twin((owner, other), who, name));
            owner != who.owner
                && (name.name_key() == other.name_key() || (collide(name, other) && !may_stay))
        };
        refuse_if(self.bearers(who.world).any(is_in_the_way), "taken")?;
        refuse_if(!others.is_empty() && !has_own_hold, "held")
    }

    pub fn is_pending(&self, world: i64, owner: i64) -> bool {
        self.live(world).any(|claim| claim.kind == Kind::Prepared && claim.owner == Some(owner))
    }

    fn fits(&self, who: Who, wanted: State) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        match self.owners.get(&(who.world, who.owner)).map(|owner| owner.state) {
            state if who.is_new => refuse_if(state.is_some(), "owner_exists"),
            Some(state) if state == wanted => Ok(()),
            Some(State::Current) => Err("not_released"),
            Some(State::Released) => Err("released"),
            _ => Err("unknown_owner"),
        }
    }

    /// A name that another owner bears is refused before anything else is looked at.
    pub fn plainly_free(&self, who: Who, name: &Name) -> Answer {
        refuse_if(
            self.bearers(who.world)
                .any(|(owner, other)| owner != who.owner && other.name_key() == name.name_key()),
            "taken",
        )
    }

    pub fn may_take(&self, who: Who, name: &Name, as_staff: bool) -> Answer {
        self.fits(who, State::Current)?;
        if let Some(Owner { name: Some(old), renamed_at, .. }) =
            self.owners.get(&(who.world, who.owner))
        {
            refuse_if(old == name, "unchanged")?;
            refuse_if(
                !as_staff && renamed_at.is_some_and(|at| at + COOLDOWN > self.now),
                "cooldown",
            )?;
            if old.name_key() == name.name_key() && old.look_key() == name.look_key() {
                return Ok(());
            }
        }
        self.is_free(who, name, as_staff)
    }

    fn add(&mut self, who: Who, kind: Kind, name: &Name, hours: u64) -> &mut Claim {
        let actor = (kind != Kind::Blocked).then_some(who.actor);
        let owner = (!matches!(kind, Kind::Blocked | Kind::Promised)).then_some(who.owner);
        self.claims.retain(|old| {
            (old.world, old.kind, old.actor, old.name.name_key())
                != (who.world, kind, actor, name.name_key())
        });
        let (name, ends_at) = (name.clone(), self.now.saturating_add(hours));
        self.claims.push(Claim {
            world: who.world,
            kind,
            name,
            actor,
            owner,
            is_new: who.is_new,
            ends_at,
            tokens: Vec::new(),
        });
        self.claims.last_mut().unwrap()
    }

    /// Returns the name that the owner had.
    pub fn change(&mut self, who: Who, state: State, name: Option<&Name>) -> Option<Name> {
        let identity = self.owners.len();
        let blank = Owner {
            state,
            name: None,
            version: 0,
            renamed_at: None,
            identity,
            changed: 0,
            never_bore_it: false,
        };
        self.changes += 1;
        let owner = self.owners.entry((who.world, who.owner)).or_insert(blank);
        (owner.state, owner.version) = (state, owner.version + 1);
        (owner.changed, owner.never_bore_it) = (self.changes, false);

        let taken = name.filter(|_| state == State::Current).map(Name::name_key);
        self.claims.retain(|claim| {
            let is_taken = taken == Some(claim.name.name_key());
            let is_void =
                claim.owner == Some(who.owner) && (claim.kind != Kind::Former || is_taken);
            claim.world != who.world || !(is_void || (is_taken && claim.actor == Some(who.actor)))
        });
        std::mem::replace(&mut owner.name, name.cloned())
    }

    pub fn take(&mut self, who: Who, name: &Name) {
        let old = self.change(who, State::Current, Some(name));
        self.owners.get_mut(&(who.world, who.owner)).unwrap().renamed_at =
            (!who.is_new).then_some(self.now);
        if let Some(old) = old.filter(|old| old.name_key() != name.name_key()) {
            self.claims.retain(|claim| {
                (claim.world, claim.owner, claim.kind) != (who.world, Some(who.owner), Kind::Former)
            });
            self.add(who, Kind::Former, &old, HOLD);
        }
    }

    fn take_reservation(&mut self, who: Who) -> Option<Claim> {
        let is_it = |claim: &Claim| {
            (claim.world, claim.kind, claim.actor) == (who.world, Kind::Reserved, Some(who.actor))
        };
        self.claims.iter().position(is_it).map(|index| self.claims.remove(index))
    }

    pub fn reserve(&mut self, who: Who, name: &Name, token: usize) -> Answer {
        self.plainly_free(who, name)?;
        self.may_take(who, name, false)?;
        let is_rivals = |claim: &Claim| {
            claim.kind == Kind::Reserved
                && claim.owner == Some(who.owner)
                && claim.actor != Some(who.actor)
        };
        refuse_if(self.live(who.world).any(is_rivals), "owner_busy")?;

        let now = self.now;
        let same = self.take_reservation(who).filter(|old| {
            (&old.name, old.owner, old.is_new) == (name, Some(who.owner), who.is_new)
                && old.ends_at > now
        });
        let claim = self.add(who, Kind::Reserved, name, RESERVATION);
        claim.tokens.push(token);
        if let Some(old) = same {
            claim.tokens.extend(old.tokens.iter().take(3));
            claim.ends_at = old.ends_at;
        }
        Ok(())
    }

    /// Takes the reservation that the token opens. The caller undoes this on a refusal.
    pub fn redeem(&mut self, who: Who, token: usize) -> Result<(Name, u64), &'static str> {
        let opens = |claim: &Claim| {
            claim.tokens.contains(&token)
                && (claim.owner, claim.is_new) == (Some(who.owner), who.is_new)
        };
        self.take_reservation(who)
            .filter(opens)
            .map(|claim| (claim.name, claim.ends_at))
            .ok_or("invalid_token")
    }

    pub fn commit(&mut self, who: Who, token: usize, only_prepare: bool) -> Answer {
        let (name, ends_at) = self.redeem(who, token)?;
        refuse_if(ends_at <= self.now, "expired")?;
        self.may_take(who, &name, false)?;
        if only_prepare {
            self.add(who, Kind::Prepared, &name, u64::MAX);
        } else {
            self.take(who, &name);
        }
        Ok(())
    }

    pub fn settle(&mut self, who: Who, is_admitted: bool) {
        let is_it = |claim: &Claim| {
            (claim.world, claim.kind, claim.owner) == (who.world, Kind::Prepared, Some(who.owner))
        };
        let claim = self.claims.remove(self.claims.iter().position(is_it).unwrap());
        if is_admitted {
            self.take(who, &claim.name);
        }
    }

    pub fn release(&mut self, who: Who, state: State) -> Result<Owner, &'static str> {
        self.fits(who, State::Current)?;
        let before = self.owners[&(who.world, who.owner)].clone();
        if let Some(old) = self.change(who, state, before.name.as_ref()) {
            self.add(who, Kind::Vacated, &old, HOLD);
        }
        Ok(before)
    }

    fn arrive(
        &mut self,
        who: Who,
        name: Option<&Name>,
        or_placeholder: bool,
        twins: &[i64],
    ) -> Answer {
        match name.map_or(Ok(()), |name| self.is_free_beside(who, name, false, twins)) {
            Ok(()) => self.change(who, State::Current, name),
            Err(_) if or_placeholder => self.change(who, State::Current, None),
            Err(code) => return Err(code),
        };
        Ok(())
    }

    pub fn restore(&mut self, who: Who, or_placeholder: bool) -> Answer {
        self.fits(who, State::Released)?;
        let me = self.owners[&(who.world, who.owner)].clone();
        let is_old_twin = |&(other, _): &(i64, &Name)| {
            !me.never_bore_it && self.owners[&(who.world, other)].changed < me.changed
        };
        let twins: Vec<_> = self.bearers(who.world).filter(is_old_twin).map(|(id, _)| id).collect();
        self.arrive(who, me.name.as_ref(), or_placeholder, &twins)
    }

    pub fn transfer(&mut self, who: Who, there: Who, or_placeholder: bool) -> Answer {
        let mover = self.release(who, State::Moved)?;
        refuse_if(self.is_pending(there.world, there.owner), "pending")?;
        let known = self.owners.get(&(there.world, there.owner)).cloned();
        refuse_if(
            known.as_ref().is_some_and(|known| known.identity != mover.identity),
            "owner_exists",
        )?;

        self.arrive(there, mover.name.as_ref(), or_placeholder, &[])?;
        let arrived = self.owners.get_mut(&(there.world, there.owner)).unwrap();
        (arrived.version, arrived.renamed_at, arrived.identity) =
            (mover.version + 1, mover.renamed_at, mover.identity);
        Ok(())
    }

    pub fn force(&mut self, who: Who, name: Option<&Name>, block_old: bool) -> Answer {
        name.map_or(self.fits(who, State::Current), |name| self.may_take(who, name, true))?;
        if let Some(old) = self.change(who, State::Current, name).filter(|_| block_old) {
            self.add(who, Kind::Blocked, &old, u64::MAX);
        }
        Ok(())
    }

    pub fn hold(&mut self, who: Who, name: &Name) -> Answer {
        self.is_free(Who { owner: 0, ..who }, name, false)?;
        let is_another = |claim: &Claim| {
            claim.kind == Kind::Promised
                && claim.actor == Some(who.actor)
                && claim.name.name_key() != name.name_key()
        };
        refuse_if(self.live(who.world).any(is_another), "quota_reached")?;
        self.add(who, Kind::Promised, name, HOLD);
        Ok(())
    }

    pub fn block(&mut self, who: Who, name: &Name) -> Answer {
        let is_prepared = |claim: &Claim| {
            claim.kind == Kind::Prepared && claim.name.name_key() == name.name_key()
        };
        refuse_if(self.live(who.world).any(is_prepared), "pending")?;
        self.plainly_free(Who { owner: 0, ..who }, name)?;
        self.add(who, Kind::Blocked, name, u64::MAX);
        Ok(())
    }

    pub fn lift(&mut self, world: i64, kept_for: Option<i64>, name: &Name) -> Answer {
        let (now, before) = (self.now, self.claims.len());
        self.claims.retain(|claim| {
            let is_hold =
                !matches!(claim.kind, Kind::Reserved | Kind::Prepared) && claim.ends_at > now;
            !(is_hold
                && (claim.world, claim.actor, claim.name.name_key())
                    == (world, kept_for, name.name_key()))
        });
        refuse_if(self.claims.len() == before, "not_held")
    }

    pub fn erase(&mut self, who: Who) -> Answer {
        refuse_if(self.is_pending(who.world, who.owner), "pending")?;
        let identity = self.owners.get(&(who.world, who.owner)).ok_or("unknown_owner")?.identity;
        for ((world, id), owner) in
            self.owners.clone().into_iter().filter(|(_, owner)| owner.identity == identity)
        {
            refuse_if(self.is_pending(world, id), "pending")?;
            let is_its = |claim: &mut Claim| (claim.world, claim.owner) == (world, Some(id));
            for hold in self.claims.extract_if(.., is_its).collect::<Vec<_>>() {
                self.drop_unlinked_copies(&hold);
            }
            if owner.state != State::Erased {
                self.change(Who { world, owner: id, ..who }, State::Erased, None);
            }
        }
        Ok(())
    }

    pub fn erase_account(&mut self, actor: i64, owner: Option<Who>) -> Answer {
        let is_prepared =
            |claim: &Claim| claim.kind == Kind::Prepared && claim.actor == Some(actor);
        refuse_if(self.claims.iter().any(is_prepared), "pending")?;
        owner.map_or(Ok(()), |owner| self.erase(owner))?;
        self.claims.retain(|claim| claim.actor != Some(actor));
        Ok(())
    }

    pub fn sweep(&mut self) {
        self.claims.retain(|claim| claim.ends_at > self.now);
    }
}
