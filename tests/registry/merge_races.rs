//! Merges in a live game, and merges that are given up.

use std::sync::Mutex;

use name_registry::import::{Decision, Import, ImportError, Stage};

use crate::game::*;
use crate::import::{apply, import_error};
use crate::merge::{in_source, merge};

#[test]
fn a_source_pauses_after_its_writers_finish_and_their_changes_come_along() {
    let game = Game::new();
    game.create(1, "Elder");
    for (id, name) in [(1, "Arin"), (2, "Mira"), (3, "Gone")] {
        game.create_in(&world(2), id, name);
    }
    let merge = merge(&game, 100).with_batch_size(1).unwrap();
    merge.plan_merge(&mut game.connect()).unwrap();
    game.create_in(&world(2), 4, "Elder");
    game.names.erase_owner(&mut *game.conn(), &world(2), &character(3)).unwrap();

    let (in_flight, applied) = game.overlap(
        |conn| game.names.claim(conn, &in_source(1), "Nova", &request()),
        |conn| {
            merge.apply(conn, |_| {
                assert_eq!(refusal(game.claim(&in_source(2), "Luna")), Refusal::Paused);
                assert_eq!(
                    (game.holder_in(&world(2), "Mira"), game.check("Luna")),
                    (Some(2), None)
                );
            })
        },
    );
    assert!(in_flight.unwrap().is_applied());
    assert_eq!(applied.unwrap().changed_since_plan, 2);
    assert_eq!([1, 101, 102].map(|id| game.name_of(id)), ["Elder", "Nova", "Mira"]);
    assert!(game.current(103).is_none() && game.current(104).unwrap().needs_name);
}

#[test]
fn an_old_snapshot_cannot_miss_a_pause_or_a_merged_name() {
    let game = Game::new();
    game.create(1, "Elder");
    game.create_in(&world(2), 1, "BOB");
    let merge = merge(&game, 100);
    merge.plan_merge(&mut game.connect()).unwrap();

    let mut stale = [game.connect(), game.connect()];
    for (conn, world) in stale.iter_mut().zip([world(1), world(2)]) {
        conn.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ").unwrap();
        game.names.lookup(conn, &world, "Elder").unwrap();
    }
    apply(&game, &merge).unwrap();

    assert_eq!(
        code(game.names.claim(&mut stale[0], &game.newcomer(2), "B0B", &request())),
        "conflict"
    );
    assert_eq!(
        code(game.names.claim(&mut stale[1], &in_source(1), "Mira", &request())),
        "conflict"
    );
}

#[test]
fn an_id_taken_after_the_plan_stops_the_merge_until_the_host_gives_another() {
    let game = Game::new();
    game.create(1, "Elder");
    game.create_in(&world(2), 1, "Arin");
    let (merge, conn) = (merge(&game, 100), &mut game.connect());
    merge.plan_merge(conn).unwrap();
    game.create(101, "Squatter");

    assert_eq!(import_error(apply(&game, &merge)), ImportError::IdClashes(1));
    assert_eq!(
        refusal(merge.decide(conn, 1.into(), Decision::Id(&character(1)))),
        Refusal::OwnerExists
    );
    merge.decide(conn, 1.into(), Decision::Id(&character(500))).unwrap();
    assert_eq!(apply(&game, &merge).unwrap().stage, Stage::Done);
    assert_eq!([101, 500].map(|id| game.name_of(id)), ["Squatter", "Arin"]);
}

#[test]
fn a_sources_block_holds_in_the_target_from_the_first_batch() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create(1, "Elder");
    game.create_in(&world(2), 1, "Arin");
    let _ = game
        .names
        .block(conn, &world(2), &game_master(), staff::Block::new("Rude", "why"), &request())
        .unwrap();

    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    merge.apply(conn, |_| assert_eq!(game.check("Rude"), Some(Refusal::Taken))).unwrap();
}

#[test]
fn a_batch_sees_what_the_writers_it_waited_for_did_at_any_default_isolation() {
    let game = Game::new();
    game.create(1, "Elder");
    game.create_in(&world(2), 2, "Arin");
    let merge = merge(&game, 100);
    merge.plan_merge(&mut game.connect()).unwrap();

    let (newcomer, applied) = game.overlap(
        |conn| game.names.claim(conn, &game.newcomer(7), "Arin", &request()),
        |conn| {
            conn.batch_execute(REPEATABLE_READ_BY_DEFAULT).unwrap();
            merge.apply(conn, |_| {})
        },
    );
    assert!(newcomer.unwrap().is_applied());
    assert_eq!(applied.unwrap().losers, 1);
    assert!(game.current(102).unwrap().needs_name);
}

#[test]
fn an_erasure_during_the_plan_leaves_no_name_in_the_report() {
    let game = Game::new();
    game.create(1, "Secret");
    game.create_in(&world(2), 2, "SECRET");
    let eraser = Mutex::new(game.connect());
    eraser.lock().unwrap().batch_execute("BEGIN").unwrap();
    let erase_meanwhile = |owner: &Owner| {
        game.names.erase_owner(&mut *eraser.lock().unwrap(), &game.world, &character(1)).unwrap();
        Ok(owner.clone())
    };

    let merge = Import::new(&game.names, &game.world, "merge")
        .unwrap()
        .merging(&world(2), erase_meanwhile)
        .unwrap();
    merge.plan_merge(&mut game.connect()).unwrap();
    eraser.lock().unwrap().batch_execute("COMMIT").unwrap();
    apply(&game, &merge).unwrap();
    assert!(!game.dump().contains("Secret"));
    assert_eq!(game.name_of(2), "SECRET");
}

#[test]
fn an_abandoned_merge_is_undone_and_the_next_brings_what_has_changed_since() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create(1, "Arin");
    for (id, name) in [(1, "ARIN"), (2, "Mira"), (3, "Luna")] {
        game.create_in(&world(2), id, name);
    }
    let _ = game
        .names
        .block(conn, &world(2), &game_master(), staff::Block::new("Rude", "why"), &request())
        .unwrap();
    let merge = merge(&game, 0).with_batch_size(2).unwrap();
    let plan = |conn: &mut PgConnection| {
        merge.plan_merge(conn).unwrap();
        merge.decide(conn, 1.into(), Decision::Id(&character(900))).unwrap();
        merge.decide(conn, 1.into(), Decision::Keep).unwrap();
    };

    plan(conn);
    let abandoned = merge.apply(conn, |_| {
        assert_eq!(game.holder("Arin"), Some(900));
        merge.abandon(&mut game.connect()).unwrap();
    });
    assert_eq!(import_error(abandoned), ImportError::UnknownJob);
    assert_eq!(
        (game.holder("Arin"), game.check("Mira"), game.check("Rude")),
        (Some(1), None, None)
    );
    game.claim(&in_source(2), "Paid").unwrap();

    plan(conn);
    apply(&game, &merge).unwrap();
    assert_eq!([900, 2, 3].map(|id| game.name_of(id)), ["ARIN", "Paid", "Luna"]);
    assert_eq!(game.names.audit(conn, &game.world).unwrap().names, 4);
}

#[test]
fn an_abandoned_merge_gives_no_name_back_beside_a_new_look_alike() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create(1, "BOB");
    game.create_in(&world(2), 1, "BOB");
    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    merge.decide(conn, 1.into(), Decision::Keep).unwrap();

    let abandoned = merge.apply(conn, |_| {
        game.rename(101, "Mira").unwrap();
        game.create(2, "B0B");
        merge.abandon(&mut game.connect()).unwrap();
    });
    assert_eq!(import_error(abandoned), ImportError::UnknownJob);
    assert!(game.current(1).unwrap().needs_name);
}
