//! Changes that the authority makes by itself, while a world still shows the old name.

use std::collections::BTreeSet;

use name_registry::import::{Import, Origin, Row};
use name_registry::market::{IfLapsed, Sale};
use name_registry::regions::{Notice, Notified, Receipt};
use name_registry::staff::ForcedRename;

use super::Regions;
use crate::catalogue;
use crate::game::*;

/// Character `n` lives in world `n % 2`.
impl Regions {
    fn name(&self, subject: &Subject, id: u32, name: &str) -> Result<Change> {
        let admission =
            self.admit(&self.prepare_on(&mut self.authority.connect(), id % 2, subject, name)?)?;
        self.authority
            .names
            .confirm(&mut *self.authority.conn(), &admission)
            .map(Outcome::into_inner)
    }

    fn with_names(names: &[&str]) -> Self {
        let regions = Self::new();
        for (id, name) in (1..).zip(names) {
            regions.name(&regions.authority.newcomer(id.into()), id, name).unwrap();
        }
        regions
    }

    fn shown(&self) -> Vec<String> {
        let names = |world: &crate::database::TestDatabase| {
            catalogue::lines(&mut world.connect(), "SELECT name FROM characters")
        };
        self.worlds.iter().flat_map(names).collect()
    }

    fn tell(&self, notice: &Notice) -> Result<Receipt> {
        let Change { owner, .. } = &notice.change;
        self.worlds[owner.id().parse::<usize>().unwrap() % 2].connect().transaction(|conn| {
            let outcome = self.authority.names.heed(conn, notice)?;
            if outcome.is_applied() {
                conn.batch_execute(&format!(
                    "UPDATE characters SET name = '{}' WHERE owner = '{owner}'",
                    notice.change.name()
                ))?;
            }
            Ok(outcome.into_inner())
        })
    }

    /// The worlds of the characters in `down` do not answer.
    fn notify(&self, down: &[i64]) -> Notified<()> {
        let (game, tell) = (&self.authority, |notice: Notice| {
            if down.iter().any(|id| character(*id) == notice.change.owner) {
                return Err(());
            }
            let (receipt, shown) = (self.tell(&notice).unwrap(), self.shown());
            assert_eq!(
                BTreeSet::from_iter(&shown).len(),
                shown.len(),
                "two worlds show one name: {shown:?}"
            );
            Ok(receipt)
        });
        game.names.notify_worlds(&mut game.connect(), &game.world, tell).unwrap()
    }
}

#[test]
fn no_second_world_gets_a_name_until_the_first_has_given_it_up() -> Result<()> {
    let ways: [fn(&Game) -> Result<Change>; 4] = [
        |game| game.force(1, ForcedRename::to("Mira", "why").without_sanction()),
        |game| game.rename(1, "Mira"),
        |game| game.sell(&game.player(1), Sale::new("Arin", &account(2), 9 * DAY, IfLapsed::Free)),
        |game| game.reclaim_in(&game.world, 1),
    ];
    for take_away in ways {
        let regions = Regions::with_names(&["Arin"]);
        let (game, create) =
            (&regions.authority, || regions.name(&regions.authority.newcomer(2), 2, "Arin"));
        let change = take_away(game)?;
        game.pass_time(2 * DAY);
        game.names.sweep(&mut *game.conn())?;

        assert_eq!(regions.notify(&[1]).waiting.len(), 1);
        assert_eq!(
            [create(), game.rename(1, "Nova")].map(refusal),
            [Refusal::Pending, Refusal::Pending]
        );
        assert!(game.names.health(&mut *game.conn(), &game.world)?.oldest_prepared >= 2 * DAY);

        assert_eq!(
            (regions.notify(&[]).heeded, regions.shown()),
            (1, vec![change.name().to_owned()])
        );
        assert_eq!(create()?.name(), "Arin");
    }
    Ok(())
}

#[test]
fn a_swap_reaches_two_worlds_in_an_order_that_never_shows_a_name_twice() -> Result<()> {
    let regions = Regions::with_names(&["Arin", "Mira"]);
    regions.authority.swap([(1, "Mira"), (2, "Arin")])?;
    assert_eq!(regions.shown(), ["Mira", "Arin"]);

    for down in [&[1][..], &[2], &[]] {
        regions.notify(down);
    }
    assert_eq!(regions.shown(), ["Arin", "Mira"]);
    assert_eq!(regions.authority.count("name_registry.claims WHERE kind = 'shown'"), 0);
    Ok(())
}

#[test]
fn a_slow_worker_cannot_bring_back_an_earlier_name() -> Result<()> {
    let regions = Regions::with_names(&["Arin"]);
    let game = &regions.authority;
    game.force(1, ForcedRename::to("Mira", "why"))?;
    let (stalled, ()) = regions.notify(&[1]).waiting.remove(0);

    regions.notify(&[]);
    regions.name(&game.player(1), 1, "Nova")?;
    let _ = regions.tell(&stalled)?;
    assert_eq!(regions.shown(), ["Nova"]);
    Ok(())
}

#[test]
fn an_owner_that_an_import_displaces_gets_a_notice() -> Result<()> {
    let regions = Regions::with_names(&["Arin"]);
    let (game, conn) = (&regions.authority, &mut regions.authority.connect());
    let import = Import::new(&game.names, &game.world, "late")?;
    import.plan_rows(conn, [Ok::<_, Error>(Row::new("character", 2, "Arin"))])?;
    import.rank(conn, |_, entry| Ok::<_, Error>(-i64::from(entry.origin == Origin::Incumbent)))?;
    import.apply(conn, |_| {})?;

    assert_eq!((regions.notify(&[]).heeded, regions.shown()), (1, vec![game.name_of(1)]));
    assert_eq!(game.holder("Arin"), Some(2));
    Ok(())
}

#[test]
fn an_owner_that_lives_at_the_authority_needs_no_notice() -> Result<()> {
    let regions = Regions::with_names(&["Arin"]);
    let game = &regions.authority;
    game.create(3, "Mira");
    game.rename(3, "Nova")?;
    assert_eq!((game.check("Mira"), regions.notify(&[]).heeded), (None, 0));
    Ok(())
}

#[test]
fn an_owner_that_loses_its_name_on_its_way_in_gets_a_notice() -> Result<()> {
    let regions = Regions::with_names(&["Arin"]);
    let (game, target, conn) = (&regions.authority, &world(2), &mut regions.authority.connect());
    game.create_in(target, 2, "Arin");
    let merge = Import::new(&game.names, target, "merge")?
        .merging(&game.world, |owner| Ok(owner.clone()))?;
    merge.plan_merge(conn)?;
    let abandon_at_the_end = |_| {
        if game.count("name_registry.claims WHERE kind = 'shown'") > 0 {
            assert_eq!(game.heed_notices(target), []);
            merge.abandon(&mut game.connect()).unwrap();
        }
    };
    merge.apply(conn, abandon_at_the_end).unwrap_err();
    assert_eq!(game.heed_notices(target), []);

    merge.plan_merge(conn)?;
    merge.apply(conn, |_| {})?;
    game.release_as(&player_in(2, 2));
    assert_eq!(
        refusal(game.claim(&Subject::creation(target, &account(4), &character(4)), "Arin")),
        Refusal::Pending
    );
    let [notice] = &game.heed_notices(target)[..] else { panic!("one owner has lost its name") };
    assert_eq!((&notice.owner, notice.needs_name), (&character(1), true));
    game.create_in(target, 4, "Arin");
    Ok(())
}

#[test]
fn a_name_that_its_own_account_keeps_shown_gets_nobody_round_the_cooldown() -> Result<()> {
    let mut regions = Regions::with_names(&["Arin"]);
    regions.authority.names = PgNameRegistry::new(Rules::default().with_cooldown(DAY))?;
    let game = &regions.authority;
    game.rename(1, "Mira")?;
    let main = Subject::existing(&world(2), &account(1), &character(3));
    game.claim(&Subject::creation(&world(2), &account(1), &character(3)), "Before")?;
    game.claim(&main, "Arin")?;

    let to = Transfer::to(&game.world).if_taken(IfTaken::Rename("Nova"));
    assert_eq!(code(game.transfer(&main, to)), "cooldown");
    Ok(())
}
