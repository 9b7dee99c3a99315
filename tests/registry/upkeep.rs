//! The rate limit and the sweeper.

use crate::game::*;

#[test]
fn attempts_count_across_servers_though_the_host_rolls_back() {
    let game = Game::new();
    game.create(9, "Arin");
    let limit = RateLimit::new("rename", 5, 5 * HOUR).unwrap();
    let throttle = |conn: &mut PgConnection, id| {
        PgNameRegistry::default().throttle(conn, &game.world, &account(id), &limit)
    };

    let attempts = game.race(12, |_, conn| {
        throttle(conn, 1)?;
        conn.transaction(|conn| game.names.claim(conn, &game.newcomer(1), "Arin", &request()))
    });
    let mut codes: Vec<_> = attempts.into_iter().map(code).collect();
    codes.sort_unstable();
    assert_eq!(codes, [["rate_limited"; 7].as_slice(), &["taken"; 5]].concat());

    let conn = &mut game.connect();
    let Refusal::RateLimited { retry_after } = refusal(throttle(conn, 1)) else { panic!() };
    assert!(retry_after <= HOUR && retry_after > HOUR / 2);
    throttle(conn, 2).unwrap();

    game.pass_time(HOUR);
    throttle(conn, 1).unwrap();
    assert_eq!(code(throttle(conn, 1)), "rate_limited");
    assert_eq!(rolled_back(conn, |conn| code(throttle(conn, 2))), "in_transaction");
}

#[test]
fn a_sweep_takes_what_has_lapsed_in_bounded_batches() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)));
    let conn = &mut game.connect();
    for id in 1..=5 {
        game.create(id, &format!("Name {id}"));
        game.token(&game.player(id), &format!("Wish {id}"));
    }
    game.release(5);
    let _ = game
        .names
        .block(conn, &world(2), &game_master(), staff::Block::new("Admin", "why"), &request())
        .unwrap();
    game.names
        .throttle(conn, &world(3), &account(1), &RateLimit::new("check", 5, DAY).unwrap())
        .unwrap();
    let counts = |swept: Swept| [swept.claims, swept.requests, swept.rates, swept.changes];
    assert_eq!(counts(game.names.sweep(conn).unwrap()), [0; 4]);

    game.pass_time(8 * DAY);
    game.token(&game.newcomer(6), "Fresh");
    assert_eq!(counts(game.names.sweep_batch(conn, &game.world, 2).unwrap()), [2, 2, 0, 0]);
    assert_eq!(counts(game.names.sweep(conn).unwrap()), [3, 5, 1, 0]);

    assert_eq!((game.count("name_registry.claims"), game.count("name_registry.changes")), (2, 6));
    assert_eq!((game.holder("Name 1"), game.check("Fresh")), (Some(1), Some(Refusal::Taken)));
    eventually("the lock rows are swept", || {
        game.names.sweep(conn).unwrap();
        game.count("name_registry.locks") == 0
    });
}
