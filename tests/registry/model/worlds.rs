//! The model's worlds, and its imports, merges and changes of key options.

use name_registry::name::Separators;
use name_registry::{Name, NamePolicy, Namespace};

use super::rules::{Answer, Claim, Kind, Model, Owner, State, Who, refuse_if};

/// A world's number rises by this when it gets the other key options.
pub const REKEYED: i64 = 1000;

fn is_strict(world: i64) -> bool {
    world / REKEYED % 2 == 1
}

pub fn strict_policy() -> NamePolicy {
    NamePolicy::builder().separators(Separators::Ignored).build().unwrap()
}

pub fn namespace(world: i64) -> Namespace {
    Namespace::new(world, if is_strict(world) { "strict" } else { "character" }).unwrap()
}

pub fn parse(world: i64, name: &str) -> Name {
    if is_strict(world) { strict_policy() } else { NamePolicy::default() }.parse(name).unwrap()
}

/// Who keeps a name that an owner of the target and a newcomer both have.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Incumbent,
    Newcomer,
}

fn nobodys(world: i64, owner: i64) -> Who {
    Who { world, actor: 0, owner, is_new: true }
}

impl Model {
    /// Brings owners in, in turn. `holds` are the target's own claims.
    fn bring_in(
        &mut self,
        world: i64,
        arrivals: Vec<(i64, Owner)>,
        holds: &[Claim],
        winner: Winner,
    ) {
        let first_id = arrivals.iter().map(|(id, _)| *id).min().unwrap_or_default();
        for (id, before) in arrivals {
            let mut name = before.name.map(|name| parse(world, name.display()));
            if let Some(wanted) = name.as_ref().filter(|_| before.state == State::Current) {
                let is_same = |other: &Name| other.name_key() == wanted.name_key();
                let is_held = holds.iter().any(|hold| {
                    hold.kind != Kind::Reserved && hold.ends_at > self.now && is_same(&hold.name)
                });
                let bearer =
                    self.bearers(world).find(|(_, other)| is_same(other)).map(|(id, _)| id);
                let gives_way = |bearer| {
                    winner == Winner::Newcomer
                        && bearer < first_id
                        && !self.is_pending(world, bearer)
                };
                if is_held || !bearer.is_none_or(gives_way) {
                    name = None;
                } else {
                    self.imported
                        .insert((world, id, wanted.name_key().to_owned()), before.version + 1);
                    bearer.map(|loser| self.change(nobodys(world, loser), State::Current, None));
                }
            }

            self.change(nobodys(world, id), before.state, name.as_ref());
            let arrived = self.owners.get_mut(&(world, id)).unwrap();
            arrived.never_bore_it = before.state == State::Released;
            if before.version > 0 {
                (arrived.version, arrived.renamed_at, arrived.identity) =
                    (before.version + 1, before.renamed_at, before.identity);
            }
        }
    }

    fn claims_in(&self, world: i64) -> Vec<Claim> {
        self.claims.iter().filter(|claim| claim.world == world).cloned().collect()
    }

    /// The ids are higher than any in the world.
    pub fn import(&mut self, world: i64, rows: &[(i64, &str)], winner: Winner) {
        let arrivals = rows.iter().map(|&(id, name)| {
            let (state, name) = (State::Current, Some(parse(world, name)));
            (
                id,
                Owner {
                    state,
                    name,
                    version: 0,
                    renamed_at: None,
                    identity: 0,
                    changed: 0,
                    never_bore_it: false,
                },
            )
        });
        self.bring_in(world, arrivals.collect(), &self.claims_in(world), winner);
    }

    pub fn may_merge(&self, source: i64) -> Answer {
        refuse_if(self.live(source).any(|claim| claim.kind == Kind::Prepared), "pending")
    }

    /// With the offset, the ids are higher than any in the target.
    pub fn merge(&mut self, source: i64, target: i64, offset: i64, winner: Winner) {
        let comes = |owner: &Owner| matches!(owner.state, State::Current | State::Released);
        let mut leavers: Vec<_> = (self.owners.iter())
            .filter(|((world, _), owner)| *world == source && comes(owner))
            .map(|((_, id), owner)| (*id, owner.clone()))
            .collect();
        leavers.sort_by_key(|(id, _)| id.to_string());

        let (mut own, mut holds) = (self.claims_in(target), self.claims_in(source));
        let own_count = own.len();
        holds.sort_by(|a, b| a.name.name_key().cmp(b.name.name_key()));
        for mut hold in holds.into_iter().filter(|hold| hold.kind != Kind::Reserved) {
            hold.owner = hold.owner.filter(|id| leavers.iter().any(|(leaver, _)| leaver == id));
            (hold.world, hold.name) = (target, parse(target, hold.name.display()));
            hold.owner = hold.owner.map(|id| id + offset);
            let key = |claim: &Claim| (claim.kind, claim.actor, claim.name.name_key().to_owned());
            match own.iter().position(|known| key(known) == key(&hold)) {
                Some(index) => {
                    own[index].ends_at = own[index].ends_at.max(hold.ends_at);
                    if index >= own_count {
                        own[index].owner = hold.owner;
                    }
                }
                None => own.push(hold),
            }
        }
        let copies = own.split_off(own_count);
        self.claims.retain(|claim| claim.world != target);
        self.claims.extend(own.clone());

        let arrivals = leavers.iter().map(|(id, owner)| (id + offset, owner.clone()));
        self.bring_in(target, arrivals.collect(), &own, winner);
        self.claims.extend(copies);
        for (id, _) in leavers.iter().filter(|(_, owner)| owner.state == State::Current) {
            self.change(nobodys(source, *id), State::Moved, None);
        }
        self.successors.insert(source, target);
    }

    /// For a hold whose owner had moved away before its world was merged.
    pub fn drop_unlinked_copies(&mut self, hold: &Claim) {
        let mut world = hold.world;
        while let Some(&next) = self.successors.get(&world) {
            self.claims.retain(|copy| {
                (copy.world, copy.kind, copy.actor, copy.owner, copy.name.display())
                    != (next, hold.kind, hold.actor, None, hold.name.display())
            });
            world = next;
        }
    }
}
