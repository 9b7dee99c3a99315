//! What the model remembers. Time is in whole hours.

use std::collections::{BTreeMap, BTreeSet};

use name_registry::{Name, NamePolicy};

/// A refusal is its code.
pub type Answer = Result<(), &'static str>;

pub fn refuse_if(condition: bool, code: &'static str) -> Answer {
    if condition { Err(code) } else { Ok(()) }
}

pub fn collide(a: &Name, b: &Name) -> bool {
    is_same(a, b) || a.look_key() == b.look_key()
}

pub fn is_same(a: &Name, b: &Name) -> bool {
    a.name_key() == b.name_key()
}

/// The plain name that this one is dressed up as.
pub fn reading(name: &Name) -> Option<Name> {
    let plain = name.display().replace('0', "o").replace('1', "i");
    (plain != name.display()).then(|| NamePolicy::default().adopt(&plain).unwrap())
}

/// A name without its tag, under the key options of its world.
pub fn part(world: i64, name: &Name) -> Name {
    super::worlds::parse(world, name.display().split('#').next().unwrap())
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Who {
    pub world: i64,
    pub actor: i64,
    pub owner: i64,
    pub is_new: bool,
    /// The account that the host says the owner belongs to.
    pub account: Option<i64>,
    pub skips_cooldown: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Current,
    Released,
    Moved,
    Erased,
}

#[derive(Clone, Default)]
pub struct Owner {
    pub state: State,
    /// `None` is a placeholder.
    pub name: Option<Name>,
    /// The name that the host took from it, while it has a placeholder, and the number of that change. That
    /// is 0 if it lost the name in another world.
    pub lost: Option<(Name, usize)>,
    pub version: i64,
    pub renamed_at: Option<u64>,
    /// The same in every world that this character has been in.
    pub identity: usize,
    /// The number of its latest change among all changes.
    pub changed: usize,
    /// It got the name that it keeps for a restore while it was released.
    pub never_bore_it: bool,
    /// Those who created or renamed it here.
    pub players: BTreeSet<i64>,
    /// Each actor that gave it a name here, with the name's key.
    pub givers: BTreeSet<(i64, String)>,
    /// The version at which an import or a merge gave it each of these keys.
    pub imported: BTreeMap<String, i64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Reserved,
    Prepared,
    Former,
    Vacated,
    Promised,
    Sold,
    Unsold,
    Blocked,
    Barred,
}

#[derive(Clone)]
pub struct Claim {
    pub world: i64,
    pub kind: Kind,
    pub name: Name,
    pub actor: Option<i64>,
    /// A merge's copy keeps it.
    pub id: usize,
    pub owner: Option<i64>,
    pub is_new: bool,
    pub ends_at: u64,
    pub tokens: Vec<usize>,
    /// For a hold, whose quota it counts against. For a prepared claim, the subject's account.
    pub placed_by: Option<i64>,
}

impl Claim {
    fn replaces(&self, old: &Self) -> bool {
        let is_alike = (self.world, self.kind, self.actor, self.owner)
            == (old.world, old.kind, old.actor, old.owner)
            && is_same(&self.name, &old.name);
        match self.kind {
            Kind::Promised => is_alike,
            Kind::Blocked | Kind::Barred => is_alike && self.name.look_key() == old.name.look_key(),
            _ => false,
        }
    }

    pub fn is_left_by_owner(&self) -> bool {
        matches!(self.kind, Kind::Former | Kind::Vacated)
    }

    pub fn is_hold(&self) -> bool {
        self.is_left_by_owner() || self.is_from_sale() || self.kind == Kind::Promised
    }

    pub fn is_from_sale(&self) -> bool {
        matches!(self.kind, Kind::Sold | Kind::Unsold)
    }

    /// A hold lets its holder past those of others that rank no higher.
    pub fn rank(&self) -> u8 {
        match self.kind {
            Kind::Blocked => 3,
            Kind::Sold => 2,
            _ => 1,
        }
    }

    pub fn is_of(&self, who: Who) -> bool {
        (self.world, self.owner) == (who.world, Some(who.owner))
    }
}

#[derive(Clone, Default)]
pub struct Model {
    pub now: u64,
    pub owners: BTreeMap<(i64, i64), Owner>,
    pub claims: Vec<Claim>,
    pub banned: Option<&'static str>,
    pub changes: usize,
    claims_made: usize,
}

impl Model {
    pub fn live(&self, world: i64) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.world == world && claim.ends_at > self.now)
    }

    pub fn bearers(&self, world: i64) -> impl Iterator<Item = (i64, &Name)> {
        let is_here =
            move |key: &(i64, i64), owner: &Owner| key.0 == world && owner.state == State::Current;
        let current = self.owners.iter().filter(move |(key, owner)| is_here(key, owner));
        current.filter_map(|(key, owner)| Some((key.1, owner.name.as_ref()?)))
    }

    pub fn owner(&self, who: Who) -> Option<&Owner> {
        self.owners.get(&(who.world, who.owner))
    }

    pub fn owner_mut(&mut self, who: Who) -> &mut Owner {
        self.owners.get_mut(&(who.world, who.owner)).unwrap()
    }

    pub fn is_pending(&self, world: i64, owner: i64) -> bool {
        self.live(world).any(|claim| claim.kind == Kind::Prepared && claim.owner == Some(owner))
    }

    pub fn add(&mut self, who: Who, kind: Kind, name: &Name, hours: u64) -> &mut Claim {
        let actor = match kind {
            Kind::Reserved | Kind::Prepared | Kind::Promised => Some(who.actor),
            Kind::Former | Kind::Vacated | Kind::Sold | Kind::Unsold => who.account,
            Kind::Blocked | Kind::Barred => None,
        };
        self.claims_made += 1;
        let claim = Claim {
            world: who.world,
            kind,
            name: name.clone(),
            actor,
            id: self.claims_made,
            owner: (!matches!(kind, Kind::Blocked | Kind::Promised) && who.owner > 0)
                .then_some(who.owner),
            is_new: who.is_new,
            ends_at: self.now.saturating_add(hours),
            tokens: Vec::new(),
            placed_by: None,
        };
        self.claims.retain(|old| !claim.replaces(old));
        self.claims.push(claim);
        self.claims.last_mut().unwrap()
    }

    pub fn remove(&mut self, is_it: impl Fn(&Claim) -> bool) -> Vec<Claim> {
        self.claims.extract_if(.., |claim| is_it(claim)).collect()
    }

    /// Returns the name that the owner had.
    pub fn change(&mut self, who: Who, state: State, name: Option<&Name>) -> Option<Name> {
        self.changes += 1;
        let blank = Owner { identity: self.owners.len(), ..Owner::default() };
        let owner = self.owners.entry((who.world, who.owner)).or_insert(blank);
        let stays_released = (owner.state, state) == (State::Released, State::Released);
        (owner.state, owner.version) = (state, owner.version + 1);
        (owner.changed, owner.never_bore_it) = (self.changes, stays_released);
        owner.lost.take_if(|_| name.is_some() || matches!(state, State::Moved | State::Erased));

        let taken = name.filter(|_| state == State::Current);
        owner.givers.extend(taken.map(|name| (who.actor, name.name_key().to_owned())));
        let old = std::mem::replace(&mut owner.name, name.cloned());
        let now = self.now;
        self.remove(|claim| {
            let is_taken = taken.is_some_and(|name| is_same(name, &claim.name));
            let is_void = match claim.kind {
                Kind::Former => is_taken,
                Kind::Vacated => !stays_released,
                Kind::Barred => state == State::Moved,
                _ => !claim.is_hold(),
            };
            let is_used_up = is_taken
                && claim.world == who.world
                && claim.ends_at > now
                && (claim.actor == Some(who.actor) || claim.is_from_sale());
            is_used_up || (is_void && claim.is_of(who))
        });
        old
    }

    pub fn sweep(&mut self) {
        self.claims.retain(|claim| claim.ends_at > self.now);
    }
}
