//! Nothing is lost silently: whoever could have a name before still can, or was told otherwise.

use std::time::Duration;

use name_registry::import::{Entry, Fate};
use name_registry::staff::HoldFilter;

use crate::game::*;

#[derive(Debug)]
enum Holder {
    Account(Actor),
    /// By any of its ids.
    Owner(Peer),
}

/// That someone has a name, or has it held and could take it.
#[derive(Debug)]
struct Standing {
    holder: Holder,
    /// Which of the two open worlds.
    side: usize,
    name: String,
    hold: Option<Claim>,
}

pub struct Standings {
    worlds: [Namespace; 2],
    names: Vec<Standing>,
    lost: Vec<(Peer, String)>,
}

fn claims(game: &Game, world: &Namespace, filter: HoldFilter<'_>) -> Vec<Claim> {
    game.names.holds(&mut *game.conn(), world, filter, Page::first(999)).unwrap()
}

/// Where an owner is now, with its name or the one that it keeps for a restore.
fn whereabouts(game: &Game, worlds: &[Namespace; 2], id: &Peer) -> Option<Claim> {
    let export = game.names.export_owner(&mut *game.conn(), &id.namespace, &id.owner).unwrap();
    let is_it = |claim: &Claim| {
        matches!(claim.kind, ClaimKind::Current | ClaimKind::Released)
            && worlds.contains(&claim.namespace)
    };
    export.claims.into_iter().find(is_it)
}

/// Tries it, by a restore or a transfer if need be, and undoes that. Reservations soon lapse, so
/// they do not count.
fn can_have(
    game: &Game,
    worlds: &[Namespace; 2],
    holder: &Holder,
    world: &Namespace,
    name: &str,
) -> bool {
    let (names, new_id, anyone) = (&game.names, &character(-1), &account(99));
    let now = match holder {
        Holder::Account(_) => None,
        Holder::Owner(id) => match whereabouts(game, worlds, id) {
            Some(now)
                if (now.kind, &now.namespace, now.name.as_str())
                    == (ClaimKind::Current, world, name) =>
            {
                return true;
            }
            None => return false,
            now => now,
        },
    };
    let attempt = |conn: &mut PgConnection| {
        conn.batch_execute("DELETE FROM name_registry.claims WHERE kind = 'reserved'")?;
        let subject = match (holder, now) {
            (Holder::Account(account), _) => Subject::creation(world, account, new_id),
            (Holder::Owner(_), now) => {
                let Claim { kind, namespace, owner, .. } = now.unwrap();
                let mut subject =
                    Subject::existing(&namespace, anyone, &owner.unwrap()).skipping_cooldown();
                if kind == ClaimKind::Released {
                    let _ = names.restore(conn, &subject, IfTaken::Placeholder, &request())?;
                }
                if namespace != *world {
                    let to = Transfer::to(world).with_owner(new_id).if_taken(IfTaken::Placeholder);
                    let _ = names.transfer(conn, &subject, to, &request())?;
                    subject = Subject::existing(world, anyone, new_id).skipping_cooldown();
                }
                subject
            }
        };
        match names.claim(conn, &subject, name, &request()) {
            Err(Error::Refused(Refusal::Unchanged)) => Ok(true),
            other => other.map(|change| change.into_inner().name() == name),
        }
    };
    rolled_back(&mut game.conn(), attempt)
        .unwrap_or_else(|error| error.refusal().map_or_else(|| panic!("{error}"), |_| false))
}

impl Standings {
    fn of(game: &Game, worlds: &[Namespace; 2], mut counts: impl FnMut(&Standing) -> bool) -> Self {
        let (mut names, mut lost) = (Vec::new(), Vec::new());
        for (side, world) in worlds.iter().enumerate() {
            let id = |owner: &Owner| Peer { namespace: world.clone(), owner: owner.clone() };
            for now in game.names.search(&mut *game.conn(), world, "", Page::first(999)).unwrap() {
                names.extend((!now.needs_name).then(|| Standing {
                    holder: Holder::Owner(id(&now.owner)),
                    side,
                    name: now.name,
                    hold: None,
                }));
            }
            for hold in claims(game, world, HoldFilter::default())
                .into_iter()
                .filter(|hold| hold.kind != ClaimKind::Barred)
            {
                // A hold that an owner left is that owner's. The account that it names only shares it.
                let is_left = matches!(hold.kind, ClaimKind::Former | ClaimKind::Vacated);
                let account = hold.actor.clone().filter(|_| !is_left).map(Holder::Account);
                let holder = hold.owner.as_ref().map(|owner| Holder::Owner(id(owner))).or(account);
                names.extend(holder.map(|holder| Standing {
                    holder,
                    side,
                    name: hold.name.clone(),
                    hold: Some(hold),
                }));
            }
            let losses = claims(game, world, HoldFilter::default().of_kind(ClaimKind::Lost));
            lost.extend(losses.into_iter().map(|loss| (id(&loss.owner.unwrap()), loss.name)));
        }
        names.retain(|it| {
            counts(it)
                && (it.hold.is_none()
                    || can_have(game, worlds, &it.holder, &worlds[it.side], &it.name))
        });
        Self { worlds: worlds.clone(), names, lost }
    }

    pub fn of_all(game: &Game, worlds: &[Namespace; 2]) -> Self {
        Self::of(game, worlds, |_| true)
    }

    /// Only the holds whose owners are in another world, since a transfer could bring them back.
    pub fn of_absent(game: &Game, worlds: &[Namespace; 2]) -> Self {
        Self::of(game, worlds, |it| match &it.holder {
            Holder::Owner(id) if it.hold.is_some() => {
                whereabouts(game, worlds, id).is_some_and(|now| now.namespace != id.namespace)
            }
            _ => false,
        })
    }

    fn assert_kept(
        &self,
        game: &Game,
        worlds: &[Namespace; 2],
        was_told: impl Fn(&Standing) -> bool,
    ) {
        for it in self.names.iter().filter(|it| !was_told(it)) {
            let world = &self.worlds[it.side];
            let lookup = game.names.name_of(&mut *game.conn(), world, &character(1));
            let world =
                &if let Err(Error::Merged { into, .. }) = lookup { into } else { world.clone() };
            let now = || game.names.explain(&mut *game.conn(), world, &it.name);
            assert!(
                can_have(game, worlds, &it.holder, world, &it.name),
                "lost silently: {it:?}, now {:?}",
                now()
            );
        }
        for (id, name) in &self.lost {
            let now = whereabouts(game, worlds, id).unwrap();
            let status =
                game.names.status(&mut *game.conn(), &now.namespace, &now.owner.unwrap()).unwrap();
            let is_kept = status.current.is_none_or(|current| !current.needs_name)
                || status.lost_name.as_ref() == Some(name);
            assert!(is_kept, "lost silently: the lost name {name} of {id:?}");
        }
    }

    /// After a job.
    pub fn assert_kept_or_reported(&self, game: &Game, worlds: &[Namespace; 2], report: &[Entry]) {
        self.assert_kept(game, worlds, |it| {
            report.iter().any(|entry| match (&it.hold, &entry.hold, &it.holder) {
                (Some(a), Some(b), _) => {
                    entry.fate == Fate::End
                        && (&a.namespace, a.kind, &a.name, &a.actor, &a.owner)
                            == (&b.namespace, b.kind, &b.name, &b.actor, &b.owner)
                }
                (_, None, Holder::Owner(id)) => {
                    entry.fate == Fate::Replace
                        && entry.name == it.name
                        && entry.owner == whereabouts(game, worlds, id).and_then(|now| now.owner)
                }
                _ => false,
            })
        });
    }

    /// After a transfer, whose answer says which name it took.
    pub fn assert_kept_after(&self, game: &Game, worlds: &[Namespace; 2], arrival: &Change) {
        let policy = game.names.rules(&arrival.namespace).policy();
        let taken = policy.adopt(arrival.name()).unwrap();
        self.assert_kept(game, worlds, |it| {
            let name = policy.adopt(&it.name).unwrap();
            self.worlds[it.side] != arrival.namespace
                || name.name_key() == taken.name_key()
                || name.look_key() == taken.look_key()
        });
        if arrival.needs_name && !arrival.old_name.as_ref().unwrap().starts_with("Player#") {
            let status =
                game.names.status(&mut *game.conn(), &arrival.namespace, &arrival.owner).unwrap();
            assert_eq!(status.lost_name, arrival.old_name, "lost silently in a transfer");
        }
    }
}

pub fn assert_retention_costs_nothing(game: &Game, worlds: &[Namespace; 2]) {
    let before = Standings::of_all(game, worlds);
    let moment = Duration::from_millis(1);
    let forgetful =
        PgNameRegistry::new(Rules::default().with_request_lifetime(moment).with_retention(moment))
            .unwrap();
    game.pass_time(Duration::from_secs(1));
    let stored = |world| game.count(&format!("name_registry.changes WHERE namespace = '{world}'"));
    let foretold = worlds.each_ref().map(|world| {
        let expired = forgetful.expired_history(&mut *game.conn(), world).unwrap().unwrap();
        stored(world) - i64::try_from(expired.changes).unwrap()
    });
    forgetful.sweep(&mut *game.conn()).unwrap();
    for (world, least_kept) in worlds.iter().zip(foretold) {
        assert!(stored(world) >= least_kept, "the sweep deleted more of {world} than it foretold");
    }
    let kept = format!(
        "name_registry.changes WHERE namespace IN ('{}', '{}') AND kind = 'renamed'",
        worlds[0], worlds[1]
    );
    assert_eq!(game.count(&kept), 0);
    before.assert_kept(game, worlds, |_| false);
}
