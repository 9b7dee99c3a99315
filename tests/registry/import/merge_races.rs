//! Merges in a live game, and merges that are given up.

use std::sync::Mutex;

use name_registry::import::{Decision, Import, ImportError, Stage};

use crate::crashes::crash_at;
use crate::game::*;
use crate::import::merge::{in_source, merge};
use crate::import::rows::{apply, import_error};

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

/// The source's character 2, named Secret, finds its id taken in the target.
fn merge_with_a_late_clash(game: &Game) -> Import<'static> {
    game.create(1, "Secret");
    for (id, name) in [(1, "First"), (2, "Secret"), (3, "SECRET")] {
        game.create_in(&world(2 + id / 3), id, name);
    }
    let (merge, conn) = (merge(game, 100), &mut game.connect());
    let merge = merge.merging(&world(3), |_| Ok(character(300))).unwrap();
    merge.plan_merge(conn).unwrap();
    merge
        .rank(conn, |_, entry| Ok::<_, Error>((entry.owner == Some(character(102))).into()))
        .unwrap();
    game.create(102, "Squatter");
    assert_eq!(import_error(apply(game, &merge)), ImportError::IdClashes(1));
    merge
}

fn carried_names(game: &Game) -> i64 {
    game.count("name_registry.requests WHERE (carried).new_name = 'Secret'")
}

#[test]
fn an_owner_that_waits_for_another_id_still_wins_its_name_and_can_be_erased() {
    let game = Game::new();
    let (merge, conn) = (merge_with_a_late_clash(&game), &mut game.connect());
    game.rename(1, "Mira").unwrap();
    assert_eq!(refusal(game.claim(&game.newcomer(7), "Secret")), Refusal::Taken);

    merge.decide(conn, 2.into(), Decision::Id(&character(500))).unwrap();
    assert_eq!(game.count("name_registry.requests WHERE owner = 'character:500'"), 1);
    apply(&game, &merge).unwrap();
    assert_eq!((game.holder("Secret"), carried_names(&game)), (Some(500), 1));
    game.names.erase_owner(conn, &game.world, &character(500)).unwrap();
    assert_eq!(carried_names(&game), 0);
}

#[test]
fn an_abandoned_merge_keeps_no_request_of_an_owner_that_never_came() {
    let game = Game::new();
    let merge = merge_with_a_late_clash(&game);
    assert_eq!(carried_names(&game), 1);

    // The later steps wait for this, so the source is open by then, and erasures can come.
    let mut once_open = None;
    std::thread::scope(|scope| {
        rolled_back(&mut game.connect(), |slow| {
            game.names.reserve(slow, &game.newcomer(7), "Stuck").unwrap();
            scope.spawn(|| merge.abandon(&mut game.connect()).unwrap());
            game.wait_for_lock_waiters(1);
            once_open = Some(carried_names(&game));
        });
    });
    assert_eq!(once_open, Some(0));
}

#[test]
fn retention_in_a_source_does_not_hide_a_carried_request_from_erasure() {
    let mut game = Game::with(Rules::default().with_request_lifetime(30 * DAY));
    let conn = &mut game.connect();
    game.create_in(&world(2), 1, "Secret");
    merge(&game, 100).plan_merge(conn).unwrap();
    apply(&game, &merge(&game, 100)).unwrap();

    game.names = PgNameRegistry::new(Rules::default().with_retention(DAY)).unwrap();
    game.pass_time(10 * DAY);
    game.names.sweep(conn).unwrap();
    assert_eq!(game.count("name_registry.changes WHERE kind = 'created'"), 0);
    game.names.erase_owner(conn, &game.world, &character(101)).unwrap();
    assert!(!game.dump().contains("Secret"));
}

#[test]
fn an_abandoned_merge_leaves_the_targets_own_holds_and_blocks() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)));
    let conn = &mut game.connect();
    let block = |number| {
        let rude = staff::Block::new("Rude", "why");
        let _ = game
            .names
            .block(&mut *game.conn(), &world(number), &game_master(), rude, &request())
            .unwrap();
    };
    game.create(1, "Arin");
    game.create_in(&world(2), 1, "Arin");
    block(2);
    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    merge.decide(conn, 1.into(), Decision::Keep).unwrap();
    game.release(1);

    let abandoned = merge.apply(conn, |_| {
        assert_eq!(game.holder("Arin"), Some(101));
        block(1);
        merge.abandon(&mut game.connect()).unwrap();
    });
    assert_eq!(import_error(abandoned), ImportError::UnknownJob);
    assert_eq!(["Arin", "Rude"].map(|name| game.check(name).unwrap().code()), ["held", "taken"]);
    let restored = game.names.restore(conn, &game.player(1), IfTaken::Refuse, &request()).unwrap();
    assert_eq!(restored.into_inner().new_name.unwrap(), "Arin");
}

#[test]
fn late_rows_that_another_operator_has_staged_are_planned_before_the_first_batch() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create_in(&world(2), 1, "Arin");
    merge(&game, 100).plan_merge(conn).unwrap();
    game.create_in(&world(2), 2, "Mira");

    // The other operator's rows land after this one's first step, and before it looks for changes.
    let (_, applied) = game.overlap(
        |other| {
            other.batch_execute(
                "LOCK name_registry.owners;
                 INSERT INTO name_registry.import_rows (namespace, job, position, rank, origin, fate, is_late,
                     is_reported, owner, name, name_key, look_key, peer_namespace, peer_owner, version)
                 SELECT namespace, job, 2, 0, 'current', 'keep', true,
                     true, 'character:102', 'Mira', 'mira', 'rnira', sources[1], 'character:2', 1
                 FROM name_registry.imports",
            )
        },
        |conn| merge(&game, 100).apply(conn, |_| {}),
    );
    assert_eq!((applied.unwrap().total, game.holder("Mira")), (2, Some(102)));
}

#[test]
fn a_merge_that_crashes_again_and_again_ends_and_has_every_request_of_every_source() -> Result<()> {
    let game = Game::new();
    let create = |namespace: &Namespace, id: i64, known_as: i64| {
        let subject = Subject::creation(namespace, &account(id), &character(known_as));
        game.names.claim(
            &mut *game.conn(),
            &subject,
            &format!("Name {id}"),
            &RequestId::new("first")?,
        )
    };
    for id in 1..=40 {
        assert!(create(&world(2 + i64::from(id > 25)), id, id)?.is_applied());
    }
    let with_offset =
        |owner: &Owner| Owner::new(owner.kind(), owner.id().parse::<i64>().unwrap() + 100);
    let merge = merge(&game, 100).merging(&world(3), with_offset)?.with_batch_size(1)?;
    merge.plan_merge(&mut game.conn())?;

    // No attempt lives for as many batches as there are requests.
    let attempt = || crash_at([&game, &game], 20, |conn, _| merge.apply(conn, |_| {}).map(drop));
    let crashes = (0..30).take_while(|_| !attempt()).count();
    assert!((3..30).contains(&crashes), "{crashes}");
    for id in 1..=40 {
        assert_eq!(code(create(&game.world, id, id + 100)), "already_created");
    }
    Ok(())
}

#[test]
fn deleting_the_report_of_an_interrupted_merge_still_tells_the_sources_followers() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create_in(&world(2), 1, "Arin");
    merge(&game, 100).plan_merge(conn).unwrap();
    game.execute("ALTER FUNCTION name_registry.r3_import_departures RENAME TO out_of_reach");
    assert_eq!(code(apply(&game, &merge(&game, 100))), "not_migrated");
    game.execute("ALTER FUNCTION name_registry.out_of_reach RENAME TO r3_import_departures");

    Import::new(&game.names, &game.world, "merge").unwrap().delete_report(conn).unwrap();
    assert_eq!(game.count("name_registry.current_names"), 1);
}
