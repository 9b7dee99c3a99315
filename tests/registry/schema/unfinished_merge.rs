//! A database that 0.2.0 left in the middle of a merge of world 1 into world 2, with every kind of
//! right in both.
//!
//! World 1 has characters 1 to 9, which get 100 added to their ids. Three of them have come.

use name_registry::import::{Import, Stage};
use name_registry::name::Tags;
use name_registry::regions::{World, WorldId};
use name_registry::staff::HoldFilter;

use crate::game::*;
use crate::releases::{BY_MIGRATE, BY_SCRIPT, Upgrade, second_with, upgrade_whole};

const DUMP: &str = include_str!("../../fixtures/format-2-merging.sql");
const LIVE_TOKEN: &str = "o-Sn_2c4Biemuahdw2_YqyU8akQxKmGcGDZAa3B0chk";
const PREPARED_TOKEN: &str = "L_YLbE8rCeahy5Ec23nTHZrsejZfQGyUsG9MSOzp1_Q";

fn upgraded(upgrade: Upgrade) -> Game {
    let cluster = super::citus::cluster_of_the_second_release(DUMP);
    let (database, workers) = if let Some((coordinator, workers)) = cluster {
        (coordinator.migrate(), workers)
    } else {
        let database = second_with(DUMP);
        upgrade_whole(&database, upgrade);
        (database, Vec::new())
    };
    let rules = Rules::default().with_rename_hold(HoldLength::Exactly(DAY));
    let tagged = NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).build().unwrap();
    let mut game = Game::on(database, workers, rules.clone());
    game.names = game.names.clone().with_class("account", rules.with_policy(tagged)).unwrap();
    game.world = world(2);
    game
}

fn merge(game: &Game) -> Import<'static> {
    let map_id = |owner: &Owner| Ok(character(owner.id().parse::<i64>().unwrap() + 100));
    Import::new(&game.names, &world(2), "merge").unwrap().merging(&world(1), map_id).unwrap()
}

fn lost_name(game: &Game, id: i64) -> Option<String> {
    game.names.status(&mut *game.conn(), &game.world, &character(id)).unwrap().lost_name
}

#[test]
fn the_merge_goes_on_and_every_right_finds_its_owner() -> Result<()> {
    for upgrade in [BY_MIGRATE, BY_SCRIPT] {
        let game = upgraded(upgrade);
        let (names, conn) = (&game.names, &mut game.connect());
        let closed = |names: &[&str]| {
            names.iter().map(|name| game.check(name).unwrap().code()).collect::<Vec<_>>()
        };
        assert_eq!(closed(&["Last", "Mira", "Rude", "Join"]), ["taken"; 4]);
        assert_eq!(
            closed(&["Arin", "Gone", "Star", "Idle", "Traveller", "Wish", "Joln"]),
            ["held"; 7]
        );

        let before = names.holds(conn, &game.world, HoldFilter::default(), Page::first(99))?.len();
        let summary = merge(&game).apply(conn, |_| {})?;
        assert_eq!((summary.stage, summary.total, summary.losers), (Stage::Done, 8, 1));
        assert_eq!(
            names.holds(conn, &game.world, HoldFilter::default(), Page::first(99))?.len(),
            before
        );
        assert_eq!([3, 105].map(|id| lost_name(&game, id).unwrap()), ["Sleeper", "Idle"]);

        let first_player =
            Subject::existing(&game.world, &account(1), &character(101)).with_account(&account(1));
        assert!(
            !names.claim(conn, &first_player, "Mira", &RequestId::new("rename")?)?.is_applied()
        );
        let _ = names.unblock(conn, &game.world, &game_master(), "join", &request())?;
        assert_eq!(
            [(103, "Star"), (106, "Rude")].map(|(id, name)| code(game.rename(id, name))),
            ["held", "taken"]
        );
        for (id, name) in [(101, "Arin"), (104, "Star"), (105, "Idle"), (109, "Joln")] {
            game.rename(id, name)?;
        }
        let restored = names.restore(conn, &game.player(102), IfTaken::Refuse, &request())?;
        assert_eq!(restored.into_inner().new_name.as_deref(), Some("Gone"));
        game.claim(&game.newcomer(20), "Wish")?;
    }
    Ok(())
}

#[test]
fn the_merge_can_be_abandoned() -> Result<()> {
    let game = upgraded(BY_MIGRATE);
    merge(&game).abandon(&mut game.connect())?;
    assert_eq!(
        ["Mira", "Last", "Arin", "Star", "Rude"].map(|name| game.check(name)),
        [const { None }; 5]
    );
    game.claim(&Subject::existing(&world(1), &account(4), &character(4)), "Star").map(drop)
}

#[test]
fn an_erasure_reaches_the_copies_of_what_an_owner_left() -> Result<()> {
    let game = upgraded(BY_MIGRATE);
    let (names, conn) = (&game.names, &mut game.connect());
    merge(&game).apply(conn, |_| {})?;

    names.erase_owner(conn, &world(3), &character(7))?;
    names.erase_owner(conn, &game.world, &character(106))?;
    assert!(!game.dump().contains("Traveller") && !game.dump().contains("report 6"));
    assert_eq!(game.check("Rude"), Some(Refusal::Taken));
    Ok(())
}

#[test]
fn its_tokens_prepared_claims_and_drawn_tags_go_on() -> Result<()> {
    let game = upgraded(BY_MIGRATE);
    let (names, conn, id) = (&game.names, &mut game.connect(), RequestId::new);
    assert_eq!(
        game.commit(&game.player(2), &LIVE_TOKEN.parse()?)?.new_name.as_deref(),
        Some("Soon")
    );

    let (waiting, seoul) =
        (game.player(4).with_account(&account(44)), World::new(&WorldId::new("seoul")?));
    let prepared = names.prepare(
        conn,
        &waiting,
        &PREPARED_TOKEN.parse::<name_registry::Token>()?,
        &seoul,
        &id("prepare")?,
    )?;
    assert!(!prepared.is_applied());
    let admission = names.admit(conn, &prepared.into_inner())?.into_inner();
    assert!(names.confirm(conn, &admission)?.is_applied());
    // Its old name is held for the account that 0.2.0 was given.
    game.claim(&game.newcomer(44), "Waiting")?;

    let tagged = names.hold(
        conn,
        &Namespace::new("all", "account")?,
        &account(30),
        "Nova",
        DAY,
        &id("tag")?,
    )?;
    assert_eq!(tagged.map(|hold| hold.name), Outcome::Replayed("Nova#2674".to_owned()));
    Ok(())
}

/// Nothing tells which of two bars that are alike is whose copy.
#[test]
fn an_erasure_leaves_the_bars_of_other_owners() -> Result<()> {
    let database = second_with(DUMP);
    let bar = |world: u8, owner: u8, job: &str| {
        format!(
            "INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, owner, reason, world, copied_by)
             VALUES ('world-{world}:character', 'blocked', '욕설', '욕설', '욕설', rpad('{owner}', 129), 'character:{owner}', 'rude', '', {job});"
        )
    };
    let job = "(SELECT job FROM name_registry.imports)";
    let bars = [bar(1, 1, "NULL"), bar(1, 3, "NULL"), bar(2, 103, job), bar(2, 101, job)];
    database.connect().batch_execute(&bars.concat())?;
    let mut game = Game::on(database.migrate(), Vec::new(), Rules::default());
    game.world = world(2);
    merge(&game).apply(&mut game.connect(), |_| {})?;

    game.names.erase_owner(&mut *game.conn(), &game.world, &character(101))?;
    assert_eq!(code(game.rename(103, "욕설")), "taken");
    Ok(())
}
