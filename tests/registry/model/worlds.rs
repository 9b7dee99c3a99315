//! The model's worlds, and its imports, merges and changes of key options.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use name_registry::import::{Entry, Fate};
use name_registry::name::{NamePolicyBuilder, Separators};
use name_registry::{Name, NamePolicy, Namespace};

use super::state::{Answer, Claim, Kind, Loss, Model, Owner, State, Who, is_same, refuse_if};
use crate::game::{account, character};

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
    static POLICIES: LazyLock<[NamePolicy; 2]> =
        LazyLock::new(|| [NamePolicy::default(), strict_policy().build().unwrap()]);
    POLICIES[usize::from(is_strict(world))].adopt(name).unwrap()
}

/// A name without its tag.
pub fn part(world: i64, name: &Name) -> Name {
    parse(world, name.display().split('#').next().unwrap())
}

/// The plain name that this one is dressed up as.
pub fn reading(world: i64, name: &Name) -> Option<Name> {
    let (part, tag) =
        name.display().split_at(name.display().find('#').unwrap_or(name.display().len()));
    let plain = part.replace('0', "o").replace('1', "i");
    (plain != part).then(|| parse(world, &(plain + tag)))
}

/// Who keeps a name that an owner of the target and a newcomer both have.
#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    Incumbent,
    Newcomer,
}

/// What the model takes from a job that the registry has run.
pub struct Job {
    pub winner: Winner,
    /// Which holds end, and so who wins a name that is held.
    pub report: Vec<Entry>,
    /// The owners of the target, by the time of their latest change. That depends on the job's batches.
    pub order: Vec<i64>,
}

impl Job {
    fn ends(&self, claim: &Claim) -> bool {
        let ended = self
            .report
            .iter()
            .filter(|entry| entry.fate == Fate::End)
            .filter_map(|entry| entry.hold.as_ref());
        ended.into_iter().any(|hold| {
            (
                &hold.namespace,
                format!("{:?}", hold.kind),
                hold.name.as_str(),
                &hold.actor,
                &hold.owner,
            ) == (
                &namespace(claim.world),
                format!("{:?}", claim.kind),
                claim.name.display(),
                &claim.actor.map(account),
                &claim.owner.map(character),
            )
        })
    }

    fn replaces(&self, id: i64) -> bool {
        self.report
            .iter()
            .any(|entry| entry.fate == Fate::Replace && entry.owner == Some(character(id)))
    }
}

fn nobodys(world: i64, owner: i64) -> Who {
    Who { world, owner, ..Who::default() }
}

impl Model {
    /// No owner has an id from here on.
    pub fn unused_ids(&self) -> i64 {
        100 * (1 + self.owners.keys().map(|(_, id)| id / 100).max().unwrap_or(0))
    }

    /// For each id that one world has known, the id that the same owner now has in another.
    pub fn ids_in(&self, one: i64, other: i64) -> BTreeMap<i64, i64> {
        let of = |world| self.owners.range((world, 0)..(world + 1, 0));
        let present = || {
            of(other).filter(|(_, owner)| matches!(owner.state, State::Current | State::Released))
        };
        of(one)
            .filter_map(|(old, owner)| {
                Some((old.1, present().find(|(_, it)| it.identity == owner.identity)?.0.1))
            })
            .collect()
    }

    /// Which of these owners keeps the name that they all have, if no hold is on it. The incumbent
    /// is the last.
    fn winner_among(&self, world: i64, name: &Name, rivals: &[i64], winner: Winner) -> Option<i64> {
        let is_closed = self.live(world).any(|claim| match claim.kind {
            Kind::Prepared => is_same(&claim.name, name),
            Kind::Blocked => {
                is_same(&claim.name, name)
                    || (is_same(&claim.name, &part(world, name)) && !claim.spares_bearers)
            }
            _ => false,
        });
        let incumbent = self.bearer(world, name);
        let stays = is_closed
            || incumbent
                .is_some_and(|id| winner == Winner::Incumbent || self.is_pending(world, id));
        if stays { incumbent } else { rivals.first().copied() }
    }

    /// Brings owners in, with their holds as they are in the source.
    fn bring_in(&mut self, world: i64, arrivals: &[(i64, Owner)], holds: Vec<Claim>, job: &Job) {
        let rekeyed = |name: &Name| parse(world, name.display());
        let newcomers = arrivals.iter().filter(|(_, owner)| owner.state == State::Current);
        let newcomers =
            newcomers.filter_map(|(id, owner)| Some((*id, rekeyed(owner.name.as_ref()?))));
        let named: Vec<_> =
            newcomers.chain(self.bearers(world).map(|(id, name)| (id, name.clone()))).collect();
        for (id, name) in &named {
            let rivals: Vec<_> =
                named.iter().filter(|(_, other)| is_same(name, other)).map(|(id, _)| *id).collect();
            let mut on_name = self
                .live(world)
                .chain(&holds)
                .filter(|claim| claim.is_hold() && is_same(&rekeyed(&claim.name), name));
            if on_name.all(Claim::is_left) {
                assert_eq!(
                    job.replaces(*id),
                    self.winner_among(world, name, &rivals, job.winner) != Some(*id),
                    "{name} of {id}"
                );
            }
        }

        let now = self.now;
        self.remove(|claim| claim.world == world && claim.ends_at > now && job.ends(claim));
        let first_change = self.changes;
        for (id, _) in named
            .iter()
            .filter(|(id, _)| job.replaces(*id) && !arrivals.iter().any(|(new, _)| new == id))
        {
            let loss = self.loss_of(nobodys(world, *id));
            self.change(nobodys(world, *id), State::Current, None);
            self.owner_mut(nobodys(world, *id)).lost = loss;
        }
        let claims = std::mem::take(&mut self.claims);
        for (id, before) in arrivals {
            self.arrive(nobodys(world, *id), before, job.replaces(*id));
        }
        self.claims = claims;
        self.remove(|claim| {
            claim.world == world
                && claim.kind == Kind::Reserved
                && arrivals.iter().any(|(id, _)| claim.owner == Some(*id))
        });
        self.take_order_of_changes(world, first_change, job);

        let copies = holds.into_iter().filter(|claim| !job.ends(claim)).map(|claim| Claim {
            world,
            name: rekeyed(&claim.name),
            owner: claim.owner.filter(|_| claim.kind == Kind::Barred),
            placed_by: None,
            charged_to: None,
            ..claim
        });
        self.claims.extend(copies);
        let present = self.owners.iter().filter(|(key, owner)| {
            key.0 == world && matches!(owner.state, State::Current | State::Released)
        });
        for (_, id) in present.map(|(key, _)| *key).collect::<Vec<_>>() {
            let (who, name) = (nobodys(world, id), self.current_name(nobodys(world, id)).cloned());
            self.link_holds(who);
            self.remove(|claim| {
                claim.is_of(who)
                    && (claim.is_left() || claim.is_from_sale())
                    && name.as_ref().is_some_and(|it| is_same(it, &claim.name))
            });
        }
    }

    fn arrive(&mut self, who: Who, before: &Owner, loses: bool) {
        let rekeyed = |name: &Name| parse(who.world, name.display());
        let (name, lost) = (before.name.as_ref().map(rekeyed), before.lost.as_ref());
        self.change(who, before.state, name.as_ref().filter(|_| !loses));
        let (change, arrived) = (self.changes, self.owner_mut(who));
        arrived.lost = match name.clone().filter(|_| loses) {
            Some(name) => {
                Some(Loss { name, since: None, is_from_abroad: false, was_merged: false })
            }
            None => lost.map(|loss| Loss {
                name: rekeyed(&loss.name),
                since: None,
                was_merged: true,
                ..*loss
            }),
        };
        (arrived.never_bore_it, arrived.is_unnamed) =
            (before.state == State::Released, before.is_unnamed);
        arrived.actors.extend(&before.actors);
        if before.version > 0 {
            (arrived.version, arrived.renamed, arrived.identity) =
                (before.version + 1, before.renamed, before.identity);
        }
        let borne = name.filter(|_| before.state == State::Current && !loses);
        arrived
            .imported
            .extend(borne.map(|name| (name.name_key().to_owned(), (before.version + 1, change))));
    }

    fn take_order_of_changes(&mut self, world: i64, after: usize, job: &Job) {
        for id in &job.order {
            let owner = self.owners.get_mut(&(world, *id)).unwrap();
            if owner.changed > after {
                self.changes += 1;
                owner.changed = self.changes;
                owner
                    .lost
                    .iter_mut()
                    .for_each(|loss| loss.since = loss.since.and(Some(owner.changed)));
            }
        }
    }

    /// The ids are higher than any in the world.
    pub fn import(&mut self, world: i64, rows: &[(i64, &str)], job: &Job) {
        let arrivals = rows
            .iter()
            .map(|&(id, name)| (id, Owner { name: Some(parse(world, name)), ..Owner::default() }));
        self.bring_in(world, &arrivals.collect::<Vec<_>>(), Vec::new(), job);
    }

    pub fn may_merge(&self, source: i64) -> Answer {
        refuse_if(self.live(source).any(|claim| claim.kind == Kind::Prepared), "pending")
    }

    /// With the offset, the ids are higher than any in the target.
    pub fn merge(&mut self, source: i64, target: i64, offset: i64, job: &Job) {
        let comes = |owner: &Owner| matches!(owner.state, State::Current | State::Released);
        let mut leavers: Vec<_> = (self.owners.iter())
            .filter(|((world, _), owner)| *world == source && comes(owner))
            .map(|((_, id), owner)| (*id, owner.clone()))
            .collect();
        leavers.sort_by_key(|(id, _)| id.to_string());

        let copied = self.live(source).filter(|claim| claim.kind != Kind::Reserved).cloned();
        let copied = copied.map(|claim| Claim {
            owner: claim.owner.map(|id| if claim.kind == Kind::Barred { id + offset } else { id }),
            ..claim
        });
        let arrivals: Vec<_> =
            leavers.iter().map(|(id, owner)| (id + offset, owner.clone())).collect();
        self.bring_in(target, &arrivals, copied.collect(), job);
        for (id, _) in leavers.iter().filter(|(_, owner)| owner.state == State::Current) {
            self.change(nobodys(source, *id), State::Moved, None);
        }
    }
}
