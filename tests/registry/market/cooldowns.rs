//! A sale waits for a cooldown, and never shortens one.

use std::time::Duration;

use name_registry::market::{IfLapsed, Sale};

use crate::game::*;

const COOLDOWN: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const WEEK: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Character 1 has `Arin`, and character 2 has just been renamed.
fn game() -> Game {
    let game = Game::with(Rules::default().with_cooldown(COOLDOWN));
    game.create(1, "Arin");
    game.create(2, "First");
    game.rename(2, "Second").unwrap();
    game
}

/// It cannot during its cooldown, and nobody else can, but it can for the whole of a week afterwards.
fn assert_can_redeem_after(game: &Game, id: i64, cooldown: Duration) {
    game.pass_time(cooldown.saturating_sub(HOUR));
    assert_eq!(
        [code(game.rename(id, "Arin")), code(game.claim(&game.newcomer(9), "Arin"))],
        ["cooldown", "held"]
    );
    game.pass_time(WEEK);
    assert_eq!(game.check("Arin").unwrap().code(), "held");
    game.rename(id, "Arin").unwrap();
}

#[test]
fn a_buyer_in_its_cooldown_redeems_when_that_ends() {
    let (owner, its_account) = (character(2), account(2));
    for buyer in [Party::Owner(&owner), Party::Account(&its_account)] {
        let game = game();
        game.sell(
            &game.player(1).skipping_cooldown(),
            Sale::new("Arin", buyer, WEEK, IfLapsed::Free),
        )
        .unwrap();
        assert_can_redeem_after(&game, 2, COOLDOWN);
    }
}

#[test]
fn a_sale_to_an_account_waits_for_a_cooldown_that_came_through_merges() {
    let (me, stranger) = (account(2), account(7));
    let sales = [
        Sale::new("Arin", &me, WEEK, IfLapsed::Free),
        Sale::new("Arin", &stranger, DAY, IfLapsed::HeldFor(Party::Account(&me), WEEK)),
    ];
    for (sale, merges) in sales.into_iter().flat_map(|sale| [(sale, 1), (sale, 2)]) {
        let mut game = game();
        for number in 1..=merges {
            game.merge(&world(number), &world(number + 1), 100);
        }
        game.world = world(merges + 1);
        game.sell(&game.player(100 * merges + 1).skipping_cooldown(), sale).unwrap();

        let mine = game.acting(2, 100 * merges + 2);
        game.pass_time(COOLDOWN.saturating_sub(HOUR));
        assert_eq!(code(game.claim(&mine, "Arin")), "cooldown");
        game.pass_time(WEEK);
        assert_eq!(game.check("Arin").unwrap().code(), "held");
        game.claim(&mine, "Arin").unwrap();
    }
}

#[test]
fn a_sale_to_an_account_does_not_wait_for_the_cooldown_of_its_owner_in_another_world() {
    let (mut game, me) = (game(), account(2));
    game.merge(&world(1), &world(2), 100);
    game.world = world(3);
    game.create(102, "Star");
    game.sell(&game.player(102), Sale::new("Star", &me, WEEK, IfLapsed::Free)).unwrap();
    game.pass_time(WEEK + HOUR);
    assert_eq!(game.check("Star"), None);
}

#[test]
fn a_seller_gets_an_unsold_name_back_whether_it_was_renamed_in_the_sale_or_after_it() {
    let (seller, buyer) = (character(1), account(7));
    let sale = Sale::new("Arin", &buyer, WEEK, IfLapsed::HeldFor(Party::Owner(&seller), WEEK));
    for sale in [sale, sale.with_new_name("Other")] {
        let game = game();
        if game.sell(&game.player(1), sale).unwrap().needs_name {
            game.pass_time(DAY);
            game.rename(1, "Other").unwrap();
        }
        assert_can_redeem_after(&game, 1, COOLDOWN);
    }
}

#[test]
fn a_sale_to_oneself_is_no_way_to_a_second_rename() {
    let (game, me) = (game(), account(1));
    game.sell(&game.player(1), Sale::new("Arin", &me, WEEK, IfLapsed::Free).with_new_name("Other"))
        .unwrap();
    assert_can_redeem_after(&game, 1, COOLDOWN);
}

#[test]
fn a_sale_waits_for_one_rename_after_it_and_for_no_short_cooldown() {
    let (game, buyer) = (game(), character(2));
    game.pass_time(COOLDOWN.saturating_sub(DAY));
    game.sell(&game.player(1), Sale::new("Arin", &buyer, WEEK, IfLapsed::Free)).unwrap();
    let days_left = || {
        (game.status_in(&game.world, 2).claims[0].ends_at.unwrap() - game.history(1)[1].changed_at)
            .checked_add(&chrono::TimeDelta::hours(1))
            .unwrap()
            .num_days()
    };
    assert_eq!(days_left(), 7);

    for name in ["Third", "Fourth"] {
        game.pass_time(if name == "Third" { 2 * DAY } else { COOLDOWN });
        game.rename(2, name).unwrap();
        assert_eq!(days_left(), 37);
    }
}

#[test]
fn a_player_earns_no_free_fallback_by_having_its_own_name_sold_or_held() {
    let tricks: [fn(&Game); 2] = [
        |game| {
            game.create_as(&account(2), 3, "Second").unwrap();
            game.sell(&game.acting(2, 3), Sale::new("Second", &character(1), DAY, IfLapsed::Free))
                .unwrap();
        },
        |game| {
            game.create_as(&account(2), 3, "Third").unwrap();
            game.hold_for(&game.acting(2, 3), "Second", DAY).unwrap();
        },
    ];
    for trick in tricks {
        let game = game();
        game.release(2);
        trick(&game);
        assert_eq!(code(game.restore(2, IfTaken::Rename("Mira"))), "cooldown");
    }
}

#[test]
fn a_sale_waits_for_a_rename_after_it_by_any_way() {
    let renames: [fn(&Game); 4] = [
        |game| drop(game.rename(2, "Third").unwrap()),
        |game| {
            game.hold_for(&game.player(2), "Third", DAY).unwrap();
            let moderator =
                Subject::existing(&game.world, &account(2), &character(2)).as_staff("fine");
            let _ = game.names.approve(&mut *game.conn(), &moderator, "Third", &request()).unwrap();
        },
        |game| {
            game.transfer(&game.player(2), Transfer::to(&world(2))).unwrap();
            game.transfer(&player_in(2, 2), Transfer::to(&game.world).with_name("Third")).unwrap();
        },
        |game| {
            let (names, conn, seoul) = (
                &game.names,
                &mut game.connect(),
                regions::World::new(&regions::WorldId::new("seoul").unwrap()),
            );
            let prepared = names.prepare(
                conn,
                &game.player(2),
                &game.token(&game.player(2), "Third"),
                &seoul,
                &request(),
            );
            let admission =
                names.admit(conn, &prepared.unwrap().into_inner()).unwrap().into_inner();
            let _ = names.confirm(conn, &admission).unwrap();
        },
    ];
    let (owner, its_account) = (character(2), account(2));
    for (rename, buyer) in renames
        .into_iter()
        .flat_map(|rename| [(rename, Party::Owner(&owner)), (rename, Party::Account(&its_account))])
    {
        let game = game();
        game.pass_time(COOLDOWN);
        game.sell(&game.player(1), Sale::new("Arin", buyer, WEEK, IfLapsed::Free)).unwrap();
        rename(&game);
        assert_can_redeem_after(&game, 2, COOLDOWN);
    }
}

#[test]
fn a_hold_that_is_extended_as_the_name_is_taken_ends_all_the_same() {
    let (game, seller, buyer) = (game(), character(1), account(7));
    game.sell(
        &game.player(1),
        Sale::new("Arin", &buyer, WEEK, IfLapsed::HeldFor(Party::Owner(&seller), WEEK)),
    )
    .unwrap();
    let _ = game.overlap(
        |conn| game.names.claim(conn, &game.player(1), "Other", &request()).unwrap(),
        |conn| game.names.claim(conn, &game.newcomer(7), "Arin", &request()).unwrap(),
    );
    assert_eq!(game.status_in(&game.world, 1).claims, []);
}
