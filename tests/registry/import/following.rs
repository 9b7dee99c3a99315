//! An owner's rights, bars and requests follow it under whatever ids it gets.

use name_registry::market::{IfLapsed, Sale};
use name_registry::staff::ForcedRename;

use crate::game::*;
use crate::import::merge::merge;
use crate::import::rows::{apply, report};

#[test]
fn an_owner_that_moved_keeps_its_name_when_the_worlds_merge_either_way() {
    for (from, to, id) in [(1, 2, 101), (2, 1, 1)] {
        let game = Game::with(with_holds());
        game.create_in(&world(from), 1, "Arin");
        game.transfer(&player_in(from, 1).with_account(&account(1)), Transfer::to(&world(to)))
            .unwrap();
        let merge = merge(&game, 100);
        merge.plan_merge(&mut game.connect()).unwrap();
        apply(&game, &merge).unwrap();

        assert_eq!((game.holder("Arin"), report(&game, &merge)), (Some(id), Vec::new()));
        assert_eq!(
            game.names.status(&mut *game.conn(), &game.world, &account(1)).unwrap().claims,
            []
        );
    }
}

/// Character 1 has a hold of each kind in world 1 and a bar, and then moves to world 2.
fn an_owner_with_rights() -> Game {
    let (game, me) = (Game::with(with_holds()), character(1));
    game.create(1, "Rude");
    game.force(1, ForcedRename::to("Former", "why")).unwrap();
    game.rename(1, "Vacated").unwrap();
    game.create(2, "Sold");
    game.sell(&game.player(2), Sale::new("Sold", &me, 9 * DAY, IfLapsed::Free)).unwrap();
    game.hold_for(&game.player(1), "Proposed", 9 * DAY).unwrap();
    game.hold_for(&game.as_staff(1).as_staff("why"), "★", 9 * DAY).unwrap();
    game.transfer(&game.player(1), Transfer::to(&world(2)).with_name("Abroad")).unwrap();
    game
}

#[test]
fn every_right_and_bar_is_the_owners_again_wherever_the_two_meet() {
    type Way = fn(&Game) -> (i64, i64);
    fn come_to(game: &Game, from: &Subject, number: i64) -> (i64, i64) {
        game.transfer(from, Transfer::to(&world(number)).with_owner(&character(77))).unwrap();
        (number, 77)
    }
    let ways: [Way; 7] = [
        |game| come_to(game, &player_in(2, 1), 1),
        |game| (game.transfer(&player_in(2, 1), Transfer::to(&world(1))).unwrap(), (1, 1)).1,
        |game| (game.merge(&world(2), &world(1), 100), (1, 101)).1,
        |game| (game.merge(&world(1), &world(2), 100), (2, 1)).1,
        |game| (game.merge(&world(1), &world(3), 100), come_to(game, &player_in(2, 1), 3)).1,
        |game| {
            (game.merge(&world(1), &world(3), 100), game.merge(&world(2), &world(3), 200), (3, 201))
                .2
        },
        |game| {
            (game.merge(&world(1), &world(3), 100), game.merge(&world(3), &world(2), 200), (2, 1)).2
        },
    ];
    for (index, way) in ways.into_iter().enumerate() {
        let game = an_owner_with_rights();
        let (number, id) = way(&game);
        let held: Vec<_> =
            game.status_in(&world(number), id).claims.into_iter().map(|claim| claim.name).collect();
        assert_eq!(held, ["Former", "Proposed", "Sold", "Vacated", "★"], "way {index}");
        assert_eq!(code(game.claim(&player_in(number, id), "Rude")), "taken");
        for name in held {
            rolled_back(&mut game.connect(), |conn| {
                game.names.claim(conn, &player_in(number, id), &name, &request()).map(drop)
            })
            .unwrap();
        }
    }
}

#[test]
fn an_owner_can_arrive_under_a_new_id_with_a_name_that_is_held_for_it() {
    for name in ["Vacated", "Sold", "★"] {
        let (game, id) = (an_owner_with_rights(), character(77));
        let arrival = game
            .transfer(&player_in(2, 1), Transfer::to(&game.world).with_owner(&id).with_name(name));
        assert_eq!(arrival.unwrap().name(), name);
    }
}

#[test]
fn a_sale_is_a_replay_under_the_ids_that_merges_give_its_seller_buyer_and_heir() {
    let (game, id) = (Game::new(), request());
    let sell = |number, offset, buyer: i64| {
        let [buyer, heir] = [buyer, 3].map(|id| character(id + offset));
        let sale = Sale::new("Arin", &buyer, DAY, IfLapsed::HeldFor(Party::Owner(&heir), DAY));
        let seller = Subject::existing(&world(number), &account(1), &character(1 + offset));
        game.names.sell(&mut *game.conn(), &seller, sale, &id)
    };
    for (id, name) in [(1, "Arin"), (2, "Buyer"), (3, "Heir"), (4, "Other")] {
        game.create(id, name);
    }
    assert!(sell(1, 0, 2).unwrap().is_applied());

    for (number, offset) in [(2, 100), (3, 200)] {
        game.merge(&world(number - 1), &world(number), 100);
        assert!(!sell(number, offset, 2).unwrap().is_applied());
        assert_eq!(code(sell(number, offset, 4)), "request_mismatch");
    }
}

#[test]
fn a_request_is_a_replay_where_its_owner_went_before_the_merge() {
    let (game, [rename, proposal]) = (Game::new(), [request(), request()]);
    let send = |number, id| {
        let (subject, conn) =
            (Subject::existing(&world(number), &account(1), &character(id)), &mut *game.conn());
        let renamed = game.names.claim(conn, &subject, "Mira", &rename).unwrap().is_applied();
        [renamed, game.names.hold_for(conn, &subject, "Nova", DAY, &proposal).unwrap().is_applied()]
    };
    game.create(1, "Arin");
    assert_eq!(send(1, 1), [true; 2]);
    game.transfer(&game.player(1), Transfer::to(&world(2)).with_owner(&character(77))).unwrap();
    game.merge(&world(1), &world(2), 100);
    assert_eq!(send(2, 77), [false; 2]);
}

#[test]
fn an_owner_has_its_rights_as_soon_as_it_arrives_and_keeps_its_bars_if_it_stays() {
    let game = Game::with(with_holds().with_cooldown(DAY));
    game.create(9, "Elder");
    for (id, name) in [(1, "Deleted"), (2, "Reclaimed"), (4, "Rude")] {
        game.create_in(&world(2), id, name);
    }
    game.release_as(&player_in(2, 1));
    game.reclaim_in(&world(2), 2).unwrap();
    let conn = &mut game.connect();
    let _ = game
        .names
        .create_unnamed(conn, &Subject::creation(&world(2), &account(3), &character(3)), &request())
        .unwrap();
    let _ = game
        .names
        .force_rename(conn, &player_in(2, 4), ForcedRename::to_placeholder("why"), &request())
        .unwrap();

    let merge = merge(&game, 100);
    merge.plan_merge(conn).unwrap();
    let meanwhile = |_| {
        game.restore(101, IfTaken::Refuse).unwrap();
        assert_eq!(game.lost_name(102).as_deref(), Some("Reclaimed"));
        for (id, name) in [(102, "Reclaimed"), (103, "First"), (103, "Second"), (104, "Polite")] {
            game.rename(id, name).unwrap();
        }
        merge.abandon(&mut game.connect()).unwrap();
    };
    merge.apply(conn, meanwhile).unwrap_err();
    assert_eq!(code(game.claim(&game.player(104).skipping_cooldown(), "Rude")), "taken");
}

#[test]
fn a_right_beside_a_look_alike_outlasts_a_merge() {
    let game = Game::new();
    game.import(&world(2), [(1, "BOB"), (2, "B0B")]);
    game.reclaim_in(&world(2), 1).unwrap();
    game.pass_time(2 * DAY);
    game.merge(&world(2), &game.world, 100);

    game.rename(101, "BOB").unwrap();

    let game = Game::with(with_holds());
    game.promise_in(&game.world, 7, "GOD");
    game.import(&game.world, [(3, "G0D")]);
    game.release(3);
    game.restore(3, IfTaken::Refuse).unwrap();
    game.create(7, "GOD");
}

#[test]
fn a_hold_that_gets_its_owners_new_id_as_the_name_is_taken_ends_all_the_same() {
    let (game, new_id) = (Game::with(with_holds()), character(77));
    game.create(1, "Arin");
    game.transfer(
        &game.player(1).with_account(&account(1)),
        Transfer::to(&world(2)).with_name("Abroad"),
    )
    .unwrap();
    let by_staff = Subject::existing(&world(2), &game_master(), &character(1));
    let _ = game.overlap(
        |conn| {
            game.names
                .transfer(
                    conn,
                    &by_staff,
                    Transfer::to(&game.world).with_owner(&new_id),
                    &request(),
                )
                .unwrap()
        },
        |conn| {
            game.names
                .claim(
                    conn,
                    &Subject::creation(&game.world, &account(1), &character(2)),
                    "Arin",
                    &request(),
                )
                .unwrap()
        },
    );
    assert_eq!(game.status_in(&game.world, 77).claims, []);
}
