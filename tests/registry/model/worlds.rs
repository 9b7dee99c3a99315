//! The model's worlds, and its imports, merges and changes of key options.

use name_registry::name::{NamePolicyBuilder, Separators};
use name_registry::{Name, NamePolicy, Namespace};

use super::state::{Answer, Claim, Kind, Model, Owner, State, Who, is_same, part, refuse_if};

/// A world's number rises by this when it gets the other key options.
pub const REKEYED: i64 = 1000;

fn is_strict(world: i64) -> bool {
    world / REKEYED % 2 == 1
}

pub fn strict_policy() -> NamePolicyBuilder {
    NamePolicy::builder().separators(Separators::Ignored)
}

pub fn namespace(world: i64) -> Namespace {
    Namespace::new(world, if is_strict(world) { "strict" } else { "character" }).unwrap()
}

pub fn parse(world: i64, name: &str) -> Name {
    if is_strict(world) { strict_policy().build().unwrap() } else { NamePolicy::default() }
        .adopt(name)
        .unwrap()
}

/// Who keeps a name that an owner of the target and a newcomer both have.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Incumbent,
    Newcomer,
}

fn nobodys(world: i64, owner: i64) -> Who {
    Who { world, owner, ..Who::default() }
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
                let bearer = self.bearer(world, wanted);
                let loser = bearer.filter(|&bearer| {
                    winner == Winner::Newcomer
                        && bearer < first_id
                        && !self.is_pending(world, bearer)
                });
                let is_held = holds.iter().any(|hold| {
                    !matches!(hold.kind, Kind::Reserved | Kind::Barred)
                        && hold.ends_at > self.now
                        && (is_same(&hold.name, wanted)
                            || is_same(&hold.name, &part(world, wanted)))
                });
                if is_held || bearer != loser {
                    name = None;
                } else if let Some(loser) = loser {
                    let lost = self.change(nobodys(world, loser), State::Current, None);
                    self.owner_mut(nobodys(world, loser)).lost =
                        lost.map(|name| (name, self.changes));
                }
            }

            self.change(nobodys(world, id), before.state, name.as_ref());
            let arrived = self.owner_mut(nobodys(world, id));
            arrived.lost = before.lost.map(|(name, _)| (parse(world, name.display()), 0));
            arrived.never_bore_it = before.state == State::Released;
            if before.version > 0 {
                (arrived.version, arrived.renamed_at, arrived.identity) =
                    (before.version + 1, before.renamed_at, before.identity);
            }
            let borne = name.filter(|_| before.state == State::Current);
            arrived
                .imported
                .extend(borne.map(|name| (name.name_key().to_owned(), before.version + 1)));
        }
    }

    fn claims_in(&self, world: i64) -> Vec<Claim> {
        self.claims.iter().filter(|claim| claim.world == world).cloned().collect()
    }

    /// The ids are higher than any in the world.
    pub fn import(&mut self, world: i64, rows: &[(i64, &str)], winner: Winner) {
        let arrivals = rows
            .iter()
            .map(|&(id, name)| (id, Owner { name: Some(parse(world, name)), ..Owner::default() }));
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

        let copy = |hold: Claim| {
            let owner = hold.owner.filter(|id| leavers.iter().any(|(leaver, _)| leaver == id));
            let (owner, name) = (owner.map(|id| id + offset), parse(target, hold.name.display()));
            Claim { world: target, owner, name, placed_by: None, ..hold }
        };
        let holds = self.claims_in(source).into_iter().filter(|hold| hold.kind != Kind::Reserved);
        let (own, copies): (_, Vec<_>) = (self.claims_in(target), holds.map(copy).collect());

        let arrivals = leavers.iter().map(|(id, owner)| (id + offset, owner.clone()));
        self.bring_in(target, arrivals.collect(), &own, winner);
        self.claims.extend(copies);
        for (id, _) in leavers.iter().filter(|(_, owner)| owner.state == State::Current) {
            self.change(nobodys(source, *id), State::Moved, None);
        }
    }
}
