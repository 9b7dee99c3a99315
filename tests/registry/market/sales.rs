//! Swaps and sales.

use name_registry::market::{IfLapsed, Sale};
use name_registry::outbox::Position;
use name_registry::regions::{World, WorldId};
use name_registry::staff::{Block, ForcedRename, Lift};

use crate::game::*;

fn game() -> Game {
    let game = Game::with(
        Rules::default().with_cooldown(HOUR).with_rename_hold(HoldLength::Exactly(9 * DAY)),
    );
    game.import(&game.world, [(1, "Arin"), (2, "★Mira★"), (3, "Nova")]);
    game
}

fn swap(
    game: &Game,
    conn: &mut PgConnection,
    claims: [(i64, &str); 2],
) -> Result<Outcome<Vec<Change>>> {
    let [(a, first), (b, second)] = claims.map(|(id, name)| (game.player(id), name));
    game.names.claim_all(conn, &[(&a, first), (&b, second)], &request())
}

fn sell(game: &Game, seller: i64, sale: Sale<'_>) -> Result<Change> {
    game.names
        .sell(&mut *game.conn(), &game.player(seller), sale, &request())
        .map(Outcome::into_inner)
}

#[test]
fn a_swap_is_one_request_whose_changes_never_show_a_name_twice() {
    let game = game();
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    let claims = [(&game.player(1), "★Mira★"), (&game.player(2), "Arin")];
    let changes = names.claim_all(conn, &claims, id).unwrap().into_inner();
    assert_eq!(names.claim_all(conn, &claims, id).unwrap(), Outcome::Replayed(changes));
    assert_eq!([1, 2].map(|id| game.name_of(id)), ["★Mira★", "Arin"]);

    let events = names.read_events(conn, &game.world, Position::START, 9).unwrap();
    let seen: Vec<_> = events[3..]
        .iter()
        .map(|event| (event.change.owner.id(), event.change.needs_name))
        .collect();
    assert_eq!(seen, [("2", true), ("1", false), ("2", false)]);
    assert_eq!(game.count("name_registry.claims"), 0, "neither keeps a hold on what it gave away");
}

#[test]
fn names_go_round_three_owners() {
    let game = game();
    let [a, b, c] = [1, 2, 3].map(|id| game.player(id));
    let _ = game
        .names
        .claim_all(&mut game.connect(), &[(&a, "Nova"), (&b, "Arin"), (&c, "★Mira★")], &request())
        .unwrap();
    assert_eq!([1, 2, 3].map(|id| game.name_of(id)), ["Nova", "Arin", "★Mira★"]);
}

#[test]
fn a_swap_obeys_cooldowns_bars_bans_and_look_alikes() {
    let game = game();
    let conn = &mut game.connect();
    let force = |id, name| {
        game.names.force_rename(
            &mut *game.conn(),
            &game.as_staff(id),
            ForcedRename::to(name, "why"),
            &request(),
        )
    };
    let _ = force(3, "Luna").unwrap();
    game.rename(1, "Nova").unwrap();
    assert_eq!(code(swap(&game, conn, [(1, "★Mira★"), (2, "Nova")])), "cooldown");
    game.pass_time(HOUR);
    assert_eq!(code(swap(&game, conn, [(1, "Luna"), (3, "Nova")])), "taken");
    assert_eq!(code(swap(&game, conn, [(1, "Luna"), (1, "Nova")])), "invalid_input");
    assert_eq!(code(swap(&game, conn, [(1, "Luna"), (3, "Luna")])), "taken");

    game.import(&game.world, [(4, "N0va")]);
    assert_eq!(code(swap(&game, conn, [(1, "★Mira★"), (2, "Nova")])), "taken");
    game.ban("mira");
    assert_eq!(code(swap(&game, conn, [(3, "★Mira★"), (2, "Luna")])), "character_not_allowed");
    assert_eq!([1, 2, 3].map(|id| game.name_of(id)), ["Nova", "★Mira★", "Luna"]);
}

#[test]
fn opposite_swaps_never_deadlock_and_rivals_never_get_either_name() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    let swaps = game.race(6, |racer, conn| {
        let turn = |_| match racer {
            1 => swap(&game, conn, [(1, "Mira"), (2, "Arin")]).map(drop),
            2 => swap(&game, conn, [(2, "Mira"), (1, "Arin")]).map(drop),
            _ => game
                .names
                .claim(
                    conn,
                    &game.newcomer(racer),
                    ["Arin", "MIRA"][usize::from(racer > 4)],
                    &request(),
                )
                .map(drop),
        };
        (0..40)
            .map(turn)
            .map(|result| result.map_or_else(|error| error.code(), |()| "ok"))
            .collect::<Vec<_>>()
    });
    assert!(swaps[..2].concat().contains(&"ok"));
    assert!(
        swaps[..2].concat().iter().all(|code| ["ok", "unchanged", "taken"].contains(code)),
        "{swaps:?}"
    );
    assert_eq!(swaps[2..].concat(), ["taken"; 160]);
}

#[test]
fn a_sold_name_is_closed_to_all_but_its_buyer_even_if_the_policy_refuses_it() {
    let game = game();
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    let (seller, buyer) = (character(2), character(3));
    let sale = Sale::new("★mira★", &buyer, DAY, IfLapsed::HeldFor(Party::Owner(&seller), DAY));
    let sold = names.sell(conn, &game.player(2), sale, id).unwrap().into_inner();
    assert_eq!((sold.kind, sold.needs_name), (ChangeKind::Renamed, true));
    assert_eq!(names.sell(conn, &game.player(2), sale, id).unwrap(), Outcome::Replayed(sold));

    assert_eq!(code(game.rename(2, "★Mira★")), "held");
    assert_eq!(code(game.rename(1, "★Mira★")), "character_not_allowed");
    game.rename(3, "Meanwhile").unwrap();
    game.pass_time(HOUR);
    assert_eq!(names.status(conn, &game.world, &buyer).unwrap().claims[1].kind, ClaimKind::Sold);
    game.commit(&game.player(3), &game.token(&game.player(3), "★Mira★")).unwrap();

    // The seller's right has gone with the sale.
    game.release(3);
    game.pass_time(DAY);
    assert_eq!(code(game.rename(2, "★Mira★")), "character_not_allowed");
}

#[test]
fn a_sale_that_lapses_or_is_called_off_goes_where_the_host_said() {
    let game = game();
    let (seller, buyer, house) = (character(1), account(7), account(8));
    let sale = |if_lapsed| Sale::new("Arin", &buyer, DAY, if_lapsed).with_new_name("Luna");
    let takers = || {
        [game.player(1).skipping_cooldown(), game.newcomer(7), game.newcomer(8), game.newcomer(9)]
            .map(|subject| {
                game.names.check_for(&mut *game.conn(), &subject, "Arin").unwrap().is_available()
            })
    };

    sell(&game, 1, sale(IfLapsed::HeldFor(Party::Owner(&seller), DAY))).unwrap();
    assert_eq!(takers(), [false, true, false, false]);
    let stretched =
        game.names.hold(&mut *game.conn(), &game.world, &buyer, "Arin", 9 * DAY, &request());
    assert_eq!(code(stretched), "held");
    game.pass_time(DAY);
    assert_eq!(takers(), [true, false, false, false]);
    game.rename(1, "Arin").unwrap();

    game.pass_time(HOUR);
    sell(&game, 1, sale(IfLapsed::HeldFor(Party::Account(&house), DAY))).unwrap();
    let _ =
        game.names.lift_hold(&mut *game.conn(), &game.world, &buyer, "Arin", &request()).unwrap();
    assert_eq!(takers(), [false, false, true, false]);
    game.pass_time(2 * DAY);
    game.rename(1, "Arin").unwrap();

    game.pass_time(HOUR);
    sell(&game, 1, sale(IfLapsed::Free)).unwrap();
    game.pass_time(DAY);
    assert_eq!(takers(), [true; 4]);
}

#[test]
fn a_sale_that_cannot_stand_changes_nothing() {
    let game = game();
    let (names, conn) = (&game.names, &mut game.connect());
    let _ = names
        .force_rename(conn, &game.as_staff(3), ForcedRename::to("Luna", "why"), &request())
        .unwrap();
    game.create(4, "Nova");
    game.create(5, "Old");
    game.rename(5, "Sol").unwrap();
    game.ban("luna");
    let (before, buyer, owners) = (game.dump(), account(7), [1, 3, 9].map(character));
    let to_account = |name| Sale::new(name, &buyer, DAY, IfLapsed::Free);

    for (seller, sale, expected) in [
        (1, to_account("Nova"), "not_borne"),
        (1, to_account("Arin").with_new_name("Nova"), "taken"),
        (1, to_account("Arin").with_new_name("ARIN"), "taken"),
        (1, to_account("Arin").with_new_name("Ar1n"), "taken"),
        (1, to_account("Arin").with_new_name("<b>"), "character_not_allowed"),
        (1, Sale::new("Arin", &owners[0], DAY, IfLapsed::Free), "invalid_input"),
        (
            1,
            Sale::new("Arin", &buyer, DAY, IfLapsed::HeldFor(Party::Account(&buyer), DAY)),
            "invalid_input",
        ),
        (1, Sale::new("Arin", &buyer, std::time::Duration::ZERO, IfLapsed::Free), "invalid_input"),
        (1, Sale::new("Arin", &owners[2], DAY, IfLapsed::Free), "unknown_owner"),
        (3, to_account("Luna"), "banned_word"),
        (4, Sale::new("Nova", &owners[1], DAY, IfLapsed::Free), "taken"),
        (5, to_account("Sol"), "cooldown"),
    ] {
        assert_eq!(code(sell(&game, seller, sale)), expected, "{sale:?}");
    }
    assert_eq!(game.dump(), before);
}

#[test]
fn a_sale_goes_through_a_merge_and_yields_to_a_block() {
    let game = game();
    let (seller, buyer) = (character(1), character(3));
    sell(&game, 1, Sale::new("Arin", &buyer, DAY, IfLapsed::HeldFor(Party::Owner(&seller), DAY)))
        .unwrap();
    game.merge(&game.world, &world(2), 100);
    let claim =
        |id| game.claim(&Subject::existing(&world(2), &account(id), &character(id)), "Arin");
    assert_eq!(code(claim(101)), "held");

    let block = Block::new("Arin", "why").lasting(HOUR);
    let _ =
        game.names.block(&mut *game.conn(), &world(2), &game_master(), block, &request()).unwrap();
    assert_eq!(code(claim(103)), "held");
    game.pass_time(HOUR);
    claim(103).unwrap();
}

#[test]
fn a_rival_that_meets_a_sale_in_flight_is_refused() {
    let (game, buyer) = (game(), account(7));
    let conn = &mut game.connect();
    conn.batch_execute("BEGIN").unwrap();
    let _ = game
        .names
        .sell(conn, &game.player(1), Sale::new("Arin", &buyer, DAY, IfLapsed::Free), &request())
        .unwrap();
    assert_eq!(code(game.claim(&game.newcomer(9), "Arin")), "taken");
    conn.batch_execute("COMMIT").unwrap();
    assert_eq!(code(game.claim(&game.newcomer(9), "Arin")), "held");
}

#[test]
fn a_sale_is_never_both_called_off_and_redeemed() {
    let (game, buyer, staff) = (game(), account(7), game_master());
    let call_off = |conn: &mut PgConnection, name| {
        game.names.lift_hold(
            conn,
            &game.world,
            &buyer,
            Lift::new(name, "refund").by(&staff),
            &request(),
        )
    };
    for (seller, name) in [(1, "Arin"), (3, "Nova")] {
        sell(
            &game,
            seller,
            Sale::new(name, &buyer, DAY, IfLapsed::HeldFor(Party::Account(&account(8)), DAY)),
        )
        .unwrap();
    }

    let (_, redeemed) = game.overlap(
        |conn| call_off(conn, "Arin").unwrap(),
        |conn| game.names.claim(conn, &game.newcomer(7), "Arin", &request()),
    );
    assert_eq!(code(redeemed), "held");

    let (token, seoul) =
        (game.token(&game.newcomer(7), "Nova"), World::new(&WorldId::new("seoul").unwrap()));
    let _ = game
        .names
        .prepare(&mut *game.conn(), &game.newcomer(7), &token, &seoul, &request())
        .unwrap();
    assert_eq!(code(call_off(&mut game.conn(), "Nova")), "pending");
}

#[test]
fn a_merge_does_not_demote_a_sale() {
    let (game, buyer, target) = (game(), account(7), &world(2));
    let seller = character(1);
    let if_lapsed = IfLapsed::HeldFor(Party::Owner(&seller), DAY);
    sell(&game, 1, Sale::new("Arin", &buyer, DAY, if_lapsed)).unwrap();
    let _ =
        game.names.hold(&mut *game.conn(), target, &buyer, "Arin", 2 * DAY, &request()).unwrap();
    game.merge(&game.world, target, 100);

    let player = |id| Subject::existing(target, &account(id), &character(id));
    assert_eq!(code(game.claim(&player(101), "Arin")), "held");
    game.create_in(target, 7, "Arin");
}

#[test]
fn a_name_that_the_hosts_own_rule_refuses_does_not_change_hands() {
    let no_staff =
        |name: &Name| if name.display().starts_with("GM") { Err("staff_only") } else { Ok(()) };
    let game = Game::with(
        Rules::default().with_policy(NamePolicy::builder().check(no_staff).build().unwrap()),
    );
    game.import(&game.world, [(1, "GM_Kim"), (2, "Mira")]);
    assert_eq!(code(swap(&game, &mut game.connect(), [(1, "Mira"), (2, "GM_Kim")])), "staff_only");
    assert_eq!(
        code(sell(&game, 1, Sale::new("GM_Kim", &account(7), DAY, IfLapsed::Free))),
        "staff_only"
    );
}

#[test]
fn the_hosts_rule_refuses_a_name_whatever_else_is_wrong_with_it() {
    let no_staff =
        |name: &Name| if name.display().starts_with("GM") { Err("staff_only") } else { Ok(()) };
    let rules = with_holds().with_policy(NamePolicy::builder().check(no_staff).build().unwrap());
    for (rules, name) in [(rules.clone(), "GM★Bob"), (with_tags(rules), "GM★Bob#0001")] {
        let game = Game::with(rules);
        game.import(&game.world, [(1, name), (2, "Mira")]);
        for typed in [name, &name.to_lowercase()] {
            assert_eq!(
                code(sell(&game, 1, Sale::new(typed, &account(7), DAY, IfLapsed::Free))),
                "staff_only"
            );
        }
        assert!(matches!(
            refusal(game.swap([(1, "Mira"), (2, name)])),
            Refusal::OneOf { index: 1, .. }
        ));
        game.release_as(&game.player(1).with_account(&account(1)));
        assert!(matches!(refusal(game.create_as(&account(1), 3, name)), Refusal::Invalid(_)));
    }
}
