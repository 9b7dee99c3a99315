//! Classes whose names are so short that placeholders run out, and owners that begin with one.

use name_registry::import::{Decision, Fate, ImportError, Stage};
use name_registry::market::{IfLapsed, Sale};
use name_registry::name::Length;
use name_registry::staff::ForcedRename;

use crate::game::*;
use crate::import::merge::merge;
use crate::import::rows::{apply, import_error, report};

fn with_longest(length: usize) -> Game {
    Game::with(Rules::default().with_policy(
        NamePolicy::builder().length(Length::code_points(1..=length)).build().unwrap(),
    ))
}

fn syllable(number: i64) -> String {
    char::from_u32(0xAC00 + u32::try_from(number).unwrap()).unwrap().to_string()
}

#[test]
fn a_plan_with_too_few_placeholders_says_so_and_pauses_nothing() {
    let game = with_longest(3);
    for number in [1, 2] {
        game.import(&world(number), (0..500).map(|id| (id, syllable(id))));
    }
    let (merge, conn) = (merge(&game, 1000), &mut game.connect());
    assert_eq!(merge.plan_merge(conn).unwrap().lacking_placeholders, 500 - 384);
    assert_eq!(import_error(apply(&game, &merge)), ImportError::TooFewPlaceholders(116));
    game.create_in(&world(2), 600, "New");

    let losers = report(&game, &merge).into_iter().filter(|entry| entry.fate == Fate::Replace);
    for loser in losers.take(116) {
        merge.decide(conn, loser.position, Decision::Rename(&format!("{}2", loser.name))).unwrap();
    }
    assert_eq!(apply(&game, &merge).unwrap().stage, Stage::Done);
    assert_eq!(game.count("name_registry.current_names WHERE needs_name"), 384);
}

#[test]
fn placeholders_that_run_out_during_a_merge_stop_it_until_some_are_free() {
    let game = with_longest(2);
    for number in [1, 2] {
        game.import(&world(number), (0..16).map(|id| (id, syllable(id))));
    }
    let merge = merge(&game, 100);
    merge.plan_merge(&mut game.connect()).unwrap();
    let guest =
        |_| drop(game.names.create_unnamed(&mut *game.conn(), &game.newcomer(50), &request()));
    assert_eq!(
        import_error(merge.apply(&mut game.connect(), guest)),
        ImportError::TooFewPlaceholders(1)
    );
    game.rename(50, "Al").unwrap();
    assert_eq!(apply(&game, &merge).unwrap().losers, 16);
}

#[test]
fn with_no_placeholder_left_every_call_is_refused_and_a_swap_works() {
    let (game, buyer) = (with_longest(2), account(7));
    game.import(
        &game.world,
        (100..116).map(|id| (id, "")).chain([(1, "Al"), (2, "Bo"), (3, "Cy")]),
    );
    game.release(3);
    game.create(4, "Cy");
    game.create_in(&world(2), 5, "Al");

    let refusals = [
        game.reclaim_in(&game.world, 1),
        game.force(1, ForcedRename::to_placeholder("why")),
        game.sell(&game.player(1), Sale::new("Al", &buyer, DAY, IfLapsed::Free)),
        game.restore(3, IfTaken::Placeholder),
        game.transfer(&player_in(2, 5), Transfer::to(&game.world).if_taken(IfTaken::Placeholder)),
        game.names
            .create_unnamed(&mut game.connect(), &game.newcomer(6), &request())
            .map(Outcome::into_inner),
    ];
    assert_eq!(refusals.map(code), ["no_free_placeholder"; 6]);

    game.swap([(1, "Bo"), (2, "Al")]).unwrap();
    assert_eq!(steps(&game.history(2)[1..]), ["Bo > -", "- > Al"]);
}

#[test]
fn an_owner_can_begin_with_a_placeholder_and_its_first_name_starts_no_cooldown() {
    let game = Game::with(with_holds().with_cooldown(DAY).with_retention(DAY));
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    let retry = Subject::creation(&game.world, &account(1), &character(2));
    let created = names.create_unnamed(conn, &game.newcomer(1), id).unwrap().into_inner();
    assert_eq!(
        (created.kind, created.needs_name, game.lost_name(1)),
        (ChangeKind::Created, true, None)
    );
    assert!(
        matches!(names.create_unnamed(conn, &retry, id), Err(Error::AlreadyCreated(first)) if *first == created)
    );
    assert_eq!(code(names.create_unnamed(conn, &game.newcomer(1), &request())), "owner_exists");
    assert_eq!(code(names.create_unnamed(conn, &game.player(2), &request())), "invalid_input");
    assert_eq!(names.export_owner(conn, &game.world, &character(1)).unwrap().claims.len(), 2);

    game.pass_time(90 * DAY);
    names.sweep(conn).unwrap();
    game.release(1);
    game.restore(1, IfTaken::Refuse).unwrap();
    game.transfer(&game.player(1), Transfer::to(&world(2))).unwrap();
    game.merge(&world(2), &game.world, 100);
    assert_eq!(game.status_in(&game.world, 101).claims, []);

    game.rename(101, "First").unwrap();
    game.rename(101, "Second").unwrap();
    assert_eq!(code(game.rename(101, "Third")), "cooldown");

    let _ = names.create_unnamed(conn, &game.newcomer(3), &request()).unwrap();
    game.transfer(&game.player(3), Transfer::to(&world(3)).with_name("First")).unwrap();
    assert_eq!(game.status_in(&world(3), 3).cooldown_until, None);
}
