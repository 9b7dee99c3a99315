//! Who may have a name, and with which tag.

use name_registry::Name;

use super::state::{
    Answer, Claim, FOR_GOOD, Kind, Loss, Model, No, Who, collide, is_same, refuse_if,
};
use super::worlds::{parse, part, reading};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    #[default]
    Player,
    Staff,
    Buyer,
}

/// From the least grave on.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Objection {
    Spelling,
    Reserved,
    Banned,
}

impl Objection {
    pub fn code(self) -> &'static str {
        ["character_not_allowed", "reserved_word", "banned_word"][self as usize]
    }
}

#[derive(Clone)]
pub struct Wish {
    pub name: Name,
    /// After the draw, this means that there was none to be had.
    pub needs_tag: bool,
    /// The plain name that it is dressed up as, if that counts.
    pub reading: Option<Name>,
    pub objection: Option<Objection>,
}

impl Wish {
    pub fn exact(name: &Name) -> Self {
        Self { name: name.clone(), needs_tag: false, reading: None, objection: None }
    }

    pub fn with_tag(&self, world: i64, tag: Option<&str>) -> Self {
        let tagged =
            |part: &Name| tag.map_or(part.clone(), |tag| parse(world, &format!("{part}#{tag}")));
        Self {
            name: tagged(&self.name),
            needs_tag: false,
            reading: self.reading.as_ref().map(tagged),
            ..*self
        }
    }

    /// Whether it is this name, a look-alike or a disguise.
    pub fn is_like(&self, other: &Name) -> bool {
        collide(&self.name, other)
            || self.reading.as_ref().is_some_and(|plain| is_same(plain, other))
    }
}

#[derive(Clone, Default)]
pub struct Asker {
    pub who: Who,
    pub role: Role,
    /// An owner that gives its name up in the same call.
    pub leaver: Option<i64>,
    /// Of an owner that is restored or transferred: its identity, its bars, and its right to its name.
    pub identity: Option<usize>,
    pub bars: Vec<Name>,
    pub own_name: Option<Loss>,
}

impl From<Who> for Asker {
    fn from(who: Who) -> Self {
        Self { who, ..Self::default() }
    }
}

impl Asker {
    fn is_for_its_owner(&self, claim: &Claim) -> bool {
        claim.is_of(self.who) || (claim.holder.is_some() && claim.holder == self.identity)
    }

    pub fn owns(&self, claim: &Claim) -> bool {
        self.is_for_its_owner(claim)
            || (claim.actor == Some(self.who.actor) && claim.kind != Kind::Prepared)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum On {
    Name,
    Part,
    Reading,
    PartsReading,
}

impl Model {
    /// What the word lists have against a name.
    pub fn objection_to(&self, name: &Name) -> Option<Objection> {
        let plain = part(1, &reading(1, name).unwrap_or_else(|| name.clone()));
        let reserved = plain.name_key().starts_with("gm ").then_some(Objection::Reserved);
        (self.banned == Some(plain.name_key())).then_some(Objection::Banned).or(reserved)
    }

    pub fn wish(&self, who: Who, text: &str) -> Wish {
        let name = parse(who.world, text);
        let wish = Wish { needs_tag: self.has_tags && name.tag().is_none(), ..Wish::exact(&name) };
        if who.is_staff {
            return wish;
        }
        let objection =
            self.objection_to(&name).or(text.contains('★').then_some(Objection::Spelling));
        Wish { reading: reading(who.world, &name), objection, ..wish }
    }

    pub fn rights_on(&self, asker: &Asker, wish: &Wish) -> Vec<(On, Claim)> {
        let (who, world) = (asker.who, asker.who.world);
        let has_part = wish.needs_tag || wish.name.tag().is_some();
        let (own_part, plain_part) =
            (part(world, &wish.name), wish.reading.as_ref().map(|plain| part(world, plain)));
        let places = |name: &Name, closes: bool| {
            let places = [
                (On::Name, !wish.needs_tag && collide(name, &wish.name)),
                (On::Part, closes && has_part && collide(name, &own_part)),
                (
                    On::Reading,
                    !wish.needs_tag
                        && wish.reading.as_ref().is_some_and(|plain| is_same(name, plain)),
                ),
                (
                    On::PartsReading,
                    closes
                        && has_part
                        && plain_part.as_ref().is_some_and(|plain| is_same(name, plain)),
                ),
            ];
            places.into_iter().filter_map(|(on, is_on)| is_on.then_some(on))
        };

        let mut rights = Vec::new();
        for (owner, name) in self.bearers(world) {
            let places =
                places(name, false).filter(|on| (*on, Some(owner)) != (On::Name, asker.leaver));
            rights.extend(
                places.map(|on| (on, Claim::new(Who { owner, ..who }, Kind::Current, name))),
            );
        }
        let bars: Vec<_> =
            asker.bars.iter().map(|name| Claim::new(who, Kind::Barred, name)).collect();
        for claim in self.live(world).chain(&bars) {
            rights.extend(
                places(&claim.name, claim.kind >= Kind::Blocked).map(|on| (on, claim.clone())),
            );
        }
        rights
    }

    fn is_imported_twin(
        &self,
        twin: i64,
        who: Who,
        name: &Name,
        held_since: Option<usize>,
    ) -> bool {
        let twin = &self.owners[&(who.world, twin)];
        let was_imported_too =
            self.owner(who).is_some_and(|me| me.imported.contains_key(name.name_key()));
        let version = twin.name.as_ref().and_then(|name| twin.imported.get(name.name_key()));
        version.is_some_and(|&(version, change)| {
            version == twin.version
                || was_imported_too
                || held_since.is_some_and(|since| since < change)
        })
    }

    pub fn judge(&self, asker: &Asker, wish: &Wish) -> Answer {
        let (who, name, rights) = (asker.who, &wish.name, self.rights_on(asker, wish));
        let own = || rights.iter().filter(|(_, claim)| asker.owns(claim));
        let own_holds = || {
            own().filter(|(on, claim)| *on == On::Name && claim.is_hold() && claim.name == *name)
        };
        let own_rank = |name: &Name| {
            own()
                .filter(|(_, claim)| is_same(&claim.name, name))
                .map(|(_, claim)| claim.rank())
                .max()
                .unwrap_or(0)
        };

        let losses =
            asker.own_name.iter().chain(self.owner(who).and_then(|owner| owner.lost.as_ref()));
        let loss = losses.into_iter().find(|loss| loss.name == *name && !wish.needs_tag);
        let takes_back = loss.is_some_and(|loss| !loss.is_from_abroad);
        let has_a_hold = asker.role == Role::Buyer || own_holds().count() > 0;
        let is_granted = own_holds().any(|(_, hold)| hold.kind == Kind::Granted);
        let is_swapped = asker.role == Role::Player
            && asker
                .leaver
                .is_some_and(|owner| self.current_name(Who { owner, ..who }) == Some(name));
        let has_the_keys = !wish.needs_tag
            && self
                .current_name(who)
                .is_some_and(|own| is_same(own, name) && own.look_key() == name.look_key());

        if let Some(objection) = wish.objection {
            let is_excused = match objection {
                Objection::Spelling if has_a_hold || is_swapped => true,
                Objection::Spelling | Objection::Reserved if loss.is_some() => true,
                Objection::Reserved
                    if own_holds()
                        .any(|(_, hold)| hold.is_left() && asker.is_for_its_owner(hold)) =>
                {
                    true
                }
                _ => is_granted,
            };
            refuse_if(!is_excused, objection.code())?;
        }

        let held_since = own()
            .filter(|(on, claim)| *on == On::Name && claim.is_hold() && is_same(&claim.name, name))
            .map(|(_, hold)| hold.since)
            .min();
        let was_merged = takes_back && loss.is_some_and(|loss| loss.was_merged);
        let is_in_the_way = |(on, claim): &&(On, Claim)| {
            let is_twin = *on == On::Name && !is_same(&claim.name, name);
            let is_spared = takes_back && (is_twin || *on == On::Part)
                || *on == On::Part && (has_a_hold || is_swapped || asker.role == Role::Staff);
            let may_stay = |twin| {
                loss.and_then(|loss| loss.since)
                    .is_some_and(|since| self.owners[&(who.world, twin)].changed < since)
                    || ((held_since.is_some() || was_merged)
                        && self.is_imported_twin(twin, who, name, held_since))
            };
            match (on, claim.kind) {
                (On::Name | On::Part, _) if has_the_keys => false,
                (On::Reading | On::PartsReading, _) if takes_back || is_granted => false,
                (On::Reading, kind)
                    if has_a_hold && ![Kind::Blocked, Kind::Barred, Kind::Sold].contains(&kind) =>
                {
                    false
                }
                (_, Kind::Blocked) => !(claim.spares_bearers && is_spared),
                (_, Kind::Barred) => {
                    claim.is_of(who) && asker.role != Role::Staff && loss.is_none()
                }
                _ if asker.owns(claim) => false,
                (_, Kind::Current) => !(is_twin && may_stay(claim.owner.unwrap())),
                (_, Kind::Reserved | Kind::Prepared) => true,
                _ if asker.role == Role::Buyer && claim.rank() == 1 => false,
                _ => claim.rank() > own_rank(if *on == On::Name { name } else { &claim.name }),
            }
        };
        let end = |(_, claim): &(On, Claim)| {
            if claim.kind == Kind::Reserved { FOR_GOOD } else { claim.ends_at }
        };
        match rights.iter().filter(is_in_the_way).map(end).max() {
            Some(FOR_GOOD) => Err("taken".into()),
            Some(until) => Err(No::with("held", until)),
            None => refuse_if(wish.needs_tag, "no_free_tag"),
        }
    }

    pub fn with_kept_tag(&self, who: Who, wish: Wish) -> Wish {
        match self.current_name(who) {
            Some(own) if wish.needs_tag && is_same(&part(who.world, own), &wish.name) => {
                wish.with_tag(who.world, own.tag())
            }
            _ => wish,
        }
    }

    /// Completes a name with a tag that the asker has a right to, or else with any that is open and
    /// unlike `others`.
    pub fn draw(&self, asker: &Asker, wish: Wish, others: &[Name]) -> Wish {
        let (who, world) = (asker.who, asker.who.world);
        let gives_it_up = others.iter().any(|other| collide(&part(world, other), &wish.name));
        let wish = if gives_it_up { wish } else { self.with_kept_tag(who, wish) };
        if !wish.needs_tag {
            return wish;
        }

        let asker = &Asker { who, role: asker.role, identity: asker.identity, ..Asker::default() };
        let is_open = |it: &Wish| {
            !others.iter().any(|other| it.is_like(other)) && self.judge(asker, it).is_ok()
        };
        let is_given = |it: &&Wish| self.given.iter().any(|given| given == it.name.display());
        let is_asked_for = |claim: &&Claim| claim.kind < Kind::Prepared || claim.is_hold();
        let claims = self
            .live(world)
            .filter(is_asked_for)
            .filter(|claim| asker.owns(claim))
            .map(|claim| &claim.name);
        let own = claims.chain(self.owner(who).and_then(|owner| Some(&owner.lost.as_ref()?.name)));
        let own = own.filter(|name| is_same(&part(world, name), &wish.name));
        let mut open: Vec<_> =
            own.map(|name| wish.with_tag(world, name.tag())).filter(is_open).collect();
        if open.is_empty() {
            let any = (0..10).map(|tag| wish.with_tag(world, Some(&tag.to_string())));
            // Staff can give back a name that the owner had without a tag.
            let untagged = Some(wish.with_tag(world, None))
                .filter(|it| asker.role == Role::Staff && is_given(&it));
            open = any.chain(untagged).filter(is_open).collect();
        }
        let first_given =
            self.given.iter().find_map(|given| open.iter().find(|it| it.name.display() == given));
        first_given.or(open.last()).cloned().unwrap_or(wish)
    }
}
