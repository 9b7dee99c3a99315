//! Merging worlds and changing key options.

use name_registry::import::{Decision, Fate, Finding, Import, ImportError, Origin, Stage};
use name_registry::name::Separators;

use crate::game::*;
use crate::import::{apply, import_error, report};

/// World 2 into world 1, adding `offset` to each id.
pub fn merge(game: &Game, offset: i64) -> Import<'static> {
    let map_id =
        move |owner: &Owner| Owner::new(owner.kind(), owner.id().parse::<i64>().unwrap() + offset);
    Import::new(&game.names, &game.world, "merge").unwrap().merging(&world(2), map_id).unwrap()
}

fn in_source(id: i64) -> Subject {
    Subject::existing(&world(2), &account(id), &character(id))
}

#[test]
fn two_worlds_merge_with_clashing_names_ids_holds_and_reservations() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (source, conn) = (world(2), &mut game.connect());
    for (id, here, there) in
        [(1, "Arin", "ARIN"), (2, "Mira", "mira"), (3, "Nova", "Former"), (4, "Luna", "Luna")]
    {
        game.create(id, here);
        game.create_in(&source, id, there);
    }
    game.claim(&in_source(3), "Sol").unwrap();
    let _ = game.names.release(conn, &in_source(4), &request()).unwrap();
    let _ = game
        .names
        .block(conn, &source, &game_master(), staff::Block::new("Rude", "why"), &request())
        .unwrap();
    let (kept_token, lost_token) =
        (game.token(&game.player(3), "Wish"), game.token(&in_source(3), "Dream"));

    assert_eq!(merge(&game, 0).plan_merge(conn).unwrap().id_clashes, 4);
    assert_eq!(import_error(apply(&game, &merge(&game, 0))), ImportError::IdClashes(4));

    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    let last_login = |entry: &import::Entry| {
        i64::from([1, 102].map(character).contains(entry.owner.as_ref().unwrap()))
    };
    merge.rank(conn, |_, entry| Ok::<_, Error>(last_login(entry))).unwrap();
    let incumbent =
        report(&game, &merge).into_iter().find(|entry| entry.owner == Some(character(2))).unwrap();
    assert_eq!((&incumbent.origin, incumbent.fate), (&Origin::Incumbent, Fate::Replace));
    merge.decide(conn, incumbent.position, Decision::Rename("Mira of Old")).unwrap();
    assert_eq!(apply(&game, &merge).unwrap().losers, 2);

    assert_eq!(
        [1, 2, 3, 4, 102, 103].map(|id| game.name_of(id)),
        ["Arin", "Mira of Old", "Nova", "Luna", "mira", "Sol"]
    );
    assert!(game.current(101).unwrap().needs_name);
    let losers = report(&game, &merge).into_iter().filter(|entry| entry.fate == Fate::Replace);
    assert_eq!(
        losers.map(|entry| entry.owner.unwrap()).collect::<Vec<_>>(),
        [101, 2].map(character)
    );

    assert!(matches!(game.check("Former"), Some(Refusal::Held { until: Some(_) })));
    assert_eq!((game.check("Rude"), game.check("Dream")), (Some(Refusal::Taken), None));
    game.commit(&game.player(3), &kept_token).unwrap();
    assert_eq!(code(game.commit(&in_source(3), &lost_token)), "merged");
    assert!(
        game.names
            .restore(conn, &game.player(104), IfTaken::Placeholder, &request())
            .unwrap()
            .into_inner()
            .needs_name
    );

    let Peer { namespace, owner } = game.history(103)[0].peer.clone().unwrap();
    assert_eq!(
        steps(&game.names.history(conn, &namespace, &owner, Page::first(9)).unwrap()),
        ["Former > Sol", "- > Former"]
    );
    game.names.erase_owner(conn, &game.world, &character(103)).unwrap();
    assert!(!game.dump().contains("Former"));
}

#[test]
fn stricter_keys_are_a_merge_into_a_new_namespace() {
    let mut game = Game::new();
    let (old, conn) = (world(1), &mut game.connect());
    game.create(1, "Knight_One");
    game.create(2, "KnightOne");
    let stricter = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.names = game
        .names
        .clone()
        .with_class("character-v2", Rules::default().with_policy(stricter))
        .unwrap();
    let new = Namespace::new("world-1", "character-v2").unwrap();

    let rekey = Import::new(&game.names, &new, "rekey")
        .unwrap()
        .merging(&old, |owner| Ok(owner.clone()))
        .unwrap();
    assert_eq!(rekey.plan_merge(conn).unwrap().losers, 1);
    assert!(report(&game, &rekey).iter().all(|entry| entry.findings == [Finding::Collision]));
    apply(&game, &rekey).unwrap();

    assert_eq!(game.holder_in(&new, "Knight One"), Some(1));
    for name in ["Mira", "KnightOne"] {
        assert!(matches!(game.rename(1, name), Err(Error::Merged { into }) if into == new));
    }
}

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
fn an_abandoned_merge_reopens_its_source_and_can_be_started_again() {
    let game = Game::new();
    game.create(1, "Elder");
    for (id, name) in [(1, "Arin"), (2, "Mira")] {
        game.create_in(&world(2), id, name);
    }
    let (merge, conn) = (merge(&game, 100).with_batch_size(1).unwrap(), &mut game.connect());
    merge.plan_merge(conn).unwrap();
    let abandoned = merge.apply(conn, |_| merge.abandon(&mut game.connect()).unwrap());
    assert_eq!(import_error(abandoned), ImportError::UnknownJob);
    game.claim(&in_source(2), "Nova").unwrap();

    assert_eq!(merge.plan_merge(conn).unwrap().id_clashes, 0);
    apply(&game, &merge).unwrap();
    assert_eq!([101, 102].map(|id| game.name_of(id)), ["Arin", "Nova"]);
}

#[test]
fn an_owner_that_once_left_the_target_gets_its_id_back() {
    let game = Game::new();
    game.create(1, "Arin");
    let _ = game
        .names
        .transfer(&mut *game.conn(), &game.player(1), Transfer::to(&world(2)), &request())
        .unwrap();

    let merge = merge(&game, 0);
    merge.plan_merge(&mut game.connect()).unwrap();
    apply(&game, &merge).unwrap();
    assert_eq!(steps(&game.history(1)), ["- > Arin", "Arin > -", "Arin > Arin"]);
}

#[test]
fn a_misspelt_source_is_an_error() {
    let game = Game::new();
    assert_eq!(
        import_error(merge(&game, 0).plan_merge(&mut game.connect())),
        ImportError::UnknownSource(world(2))
    );
}
