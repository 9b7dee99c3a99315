//! What the model remembers. Time is in minutes.

use std::collections::{BTreeMap, BTreeSet};

use name_registry::Name;

/// A refusal with all that it says.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct No {
    pub code: &'static str,
    /// Its time, version or quota.
    pub detail: Option<i64>,
    /// Which of several claims it is about.
    pub index: Option<usize>,
}

impl No {
    pub fn with(code: &'static str, detail: i64) -> Self {
        Self { detail: Some(detail), ..code.into() }
    }
}

impl From<&'static str> for No {
    fn from(code: &'static str) -> Self {
        Self { code, detail: None, index: None }
    }
}

pub type Answer = Result<(), No>;

pub const FOR_GOOD: i64 = i64::MAX;

pub fn refuse_if(condition: bool, code: &'static str) -> Answer {
    if condition { Err(code.into()) } else { Ok(()) }
}

pub fn collide(a: &Name, b: &Name) -> bool {
    is_same(a, b) || a.look_key() == b.look_key()
}

pub fn is_same(a: &Name, b: &Name) -> bool {
    a.name_key() == b.name_key()
}

#[derive(Clone, Copy, Debug, Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is drawn apart from the others")]
pub struct Who {
    pub world: i64,
    /// 0 is nobody, here and in `owner`.
    pub actor: i64,
    pub owner: i64,
    pub is_new: bool,
    /// The account that the host says the owner belongs to.
    pub account: Option<i64>,
    pub skips_cooldown: bool,
    pub is_staff: bool,
    /// The name was asked for earlier, so whether its subject skipped the cooldown is not known.
    pub is_deferred: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Current,
    Released,
    Moved,
    Erased,
}

#[derive(Clone)]
pub struct Loss {
    pub name: Name,
    /// The number of the change with which the owner last had it in this world.
    pub since: Option<usize>,
    pub is_from_abroad: bool,
    pub was_merged: bool,
}

#[derive(Clone, Default)]
pub struct Owner {
    pub state: State,
    /// `None` is a placeholder, or no name at all.
    pub name: Option<Name>,
    pub lost: Option<Loss>,
    pub is_unnamed: bool,
    pub version: i64,
    /// The time and the number of the change that started its cooldown.
    pub renamed: Option<(i64, usize)>,
    /// The same in every world that this character has been in.
    pub identity: usize,
    /// The number of its latest change among all changes.
    pub changed: usize,
    /// It got the name that it keeps for a restore while it was released.
    pub never_bore_it: bool,
    /// Those who have changed it here.
    pub actors: BTreeSet<i64>,
    /// Those who created or renamed it here, other than as staff.
    pub players: BTreeSet<i64>,
    /// Each actor that gave it a name here, with the name's key.
    pub givers: BTreeSet<(i64, String)>,
    /// The version at which an import or a merge gave it each of these keys, and the number of that change.
    pub imported: BTreeMap<String, (i64, usize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Current,
    Reserved,
    Prepared,
    Former,
    Vacated,
    Promised,
    Proposed,
    Granted,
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
    pub owner: Option<i64>,
    pub ends_at: i64,
    /// How many changes there were when it was placed.
    pub since: usize,
    /// The identity of the owner that a hold is for, and of the one that sold it.
    pub holder: Option<usize>,
    pub seller: Option<usize>,
    /// Who is on record for it in this world.
    pub placed_by: Option<i64>,
    pub charged_to: Option<i64>,
    pub spares_bearers: bool,
    /// Of a reservation or a prepared claim: its subject, its tokens and the word that was banned then.
    pub subject: Who,
    pub tokens: Vec<usize>,
    pub banned: Option<&'static str>,
}

impl Claim {
    pub fn new(who: Who, kind: Kind, name: &Name) -> Self {
        let actor = match kind {
            Kind::Reserved | Kind::Prepared => Some(who.actor),
            Kind::Current | Kind::Proposed | Kind::Blocked | Kind::Barred => None,
            _ => who.account,
        };
        Self {
            world: who.world,
            kind,
            name: name.clone(),
            actor,
            owner: (kind != Kind::Blocked && who.owner > 0).then_some(who.owner),
            ends_at: FOR_GOOD,
            since: 0,
            holder: None,
            seller: None,
            placed_by: None,
            charged_to: None,
            spares_bearers: false,
            subject: who,
            tokens: Vec::new(),
            banned: None,
        }
    }

    pub fn is_left(&self) -> bool {
        matches!(self.kind, Kind::Former | Kind::Vacated)
    }

    pub fn is_hold(&self) -> bool {
        (Kind::Former..=Kind::Unsold).contains(&self.kind)
    }

    pub fn is_from_sale(&self) -> bool {
        matches!(self.kind, Kind::Sold | Kind::Unsold)
    }

    /// A hold lets its holder past those of others that rank no higher.
    pub fn rank(&self) -> u8 {
        match self.kind {
            Kind::Blocked => 3,
            Kind::Sold => 2,
            _ => self.is_hold().into(),
        }
    }

    pub fn is_of(&self, who: Who) -> bool {
        (self.world, self.owner) == (who.world, Some(who.owner))
    }
}

#[derive(Clone, Default)]
pub struct Model {
    pub now: i64,
    pub has_tags: bool,
    pub owners: BTreeMap<(i64, i64), Owner>,
    pub claims: Vec<Claim>,
    pub banned: Option<&'static str>,
    pub changes: usize,
    /// The names that the registry has just given. The model cannot know which of the open tags was drawn.
    pub given: Vec<String>,
}

impl Model {
    pub fn live(&self, world: i64) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.world == world && claim.ends_at > self.now)
    }

    pub fn bearers(&self, world: i64) -> impl Iterator<Item = (i64, &Name)> {
        let current = self
            .owners
            .range((world, 0)..(world + 1, 0))
            .filter(|(_, owner)| owner.state == State::Current);
        current.filter_map(|(key, owner)| Some((key.1, owner.name.as_ref()?)))
    }

    pub fn bearer(&self, world: i64, name: &Name) -> Option<i64> {
        self.bearers(world).find(|(_, other)| is_same(name, other)).map(|(owner, _)| owner)
    }

    pub fn owner(&self, who: Who) -> Option<&Owner> {
        self.owners.get(&(who.world, who.owner))
    }

    pub fn owner_mut(&mut self, who: Who) -> &mut Owner {
        self.owners.get_mut(&(who.world, who.owner)).unwrap()
    }

    pub fn current_name(&self, who: Who) -> Option<&Name> {
        self.owner(who).filter(|owner| owner.state == State::Current)?.name.as_ref()
    }

    pub fn is_pending(&self, world: i64, owner: i64) -> bool {
        self.live(world).any(|claim| claim.kind == Kind::Prepared && claim.owner == Some(owner))
    }

    pub fn add(&mut self, who: Who, kind: Kind, name: &Name, length: i64) -> &mut Claim {
        let mut claim = Claim::new(who, kind, name);
        (claim.ends_at, claim.since) = (self.now.saturating_add(length), self.changes);
        claim.holder = self.owner(who).filter(|_| claim.is_hold()).map(|owner| owner.identity);
        self.claims.push(claim);
        self.claims.last_mut().unwrap()
    }

    pub fn remove(&mut self, is_it: impl Fn(&Claim) -> bool) -> Vec<Claim> {
        self.claims.extract_if(.., |claim| is_it(claim)).collect()
    }

    /// The right to take back the name that the owner has or keeps, in the same world.
    pub fn loss_of(&self, who: Who) -> Option<Loss> {
        let owner = self.owner(who)?;
        let since = match owner.state {
            State::Current => Some(self.changes + 1),
            _ => Some(owner.changed).filter(|_| !owner.never_bore_it),
        };
        Some(Loss { name: owner.name.clone()?, since, is_from_abroad: false, was_merged: false })
    }

    /// Returns the name that the owner had.
    pub fn change(&mut self, who: Who, state: State, name: Option<&Name>) -> Option<Name> {
        self.changes += 1;
        let blank = Owner { identity: self.owners.len(), ..Owner::default() };
        let owner = self.owners.entry((who.world, who.owner)).or_insert(blank);
        let was_released = owner.state == State::Released;
        (owner.state, owner.version) = (state, owner.version + 1);
        (owner.changed, owner.never_bore_it) =
            (self.changes, was_released && state == State::Released);
        if name.is_some() || matches!(state, State::Moved | State::Erased) {
            (owner.lost, owner.is_unnamed) = (None, false);
        }

        let taken = name.filter(|_| state == State::Current);
        owner.actors.insert(who.actor);
        owner.givers.extend(taken.map(|name| (who.actor, name.name_key().to_owned())));
        let old = std::mem::replace(&mut owner.name, name.cloned());
        let now = self.now;
        self.remove(|claim| {
            let is_void = match claim.kind {
                Kind::Reserved | Kind::Prepared => true,
                Kind::Vacated => {
                    was_released
                        && state == State::Current
                        && old.as_ref().is_some_and(|old| is_same(old, &claim.name))
                }
                Kind::Barred => state == State::Moved,
                _ => false,
            };
            let is_used_up = claim.world == who.world
                && taken.is_some_and(|name| is_same(name, &claim.name))
                && claim.ends_at > now
                && (claim.is_hold() || claim.actor == Some(who.actor));
            is_used_up || (is_void && claim.is_of(who))
        });
        old
    }

    /// Has the holds that are for an owner name it by this id.
    pub fn link_holds(&mut self, who: Who) {
        let identity = Some(self.owner(who).unwrap().identity);
        let its_holds = self
            .claims
            .iter_mut()
            .filter(|claim| (claim.world, claim.holder) == (who.world, identity));
        its_holds.for_each(|hold| hold.owner = Some(who.owner));
    }

    pub fn sweep(&mut self) {
        self.claims.retain(|claim| claim.ends_at > self.now);
    }
}
