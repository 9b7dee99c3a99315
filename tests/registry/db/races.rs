//! Rivals at the same moment, at every isolation level.

use std::sync::atomic::{AtomicU32, Ordering};

use name_registry::retry::{Isolation, Retry};

use crate::game::*;

const LEVELS: [Isolation; 3] =
    [Isolation::ReadCommitted, Isolation::RepeatableRead, Isolation::Serializable];

#[test]
fn of_two_players_who_saw_a_name_free_one_gets_it() {
    let game = Game::new();
    assert_eq!((game.check("Arin"), game.check("ARIN")), (None, None));

    let (won, lost) = game.overlap(
        |conn| game.names.claim(conn, &game.newcomer(4711), "Arin", &request()),
        |conn| game.names.claim(conn, &game.newcomer(2), "ARIN", &request()),
    );
    assert!(won.unwrap().is_applied());
    let lost = lost.unwrap_err();
    assert_eq!(format!("{lost} {lost:?}"), "that name is taken Refused(Taken)");
}

#[test]
fn a_crowd_after_twins_has_one_winner_at_each_level() {
    let game = Game::new();
    for (round, level) in (0..).zip(LEVELS) {
        let results = game.race(8, |racer, conn| {
            let name = format!("{}-{round}", if racer % 2 == 0 { "BOB" } else { "B0B" });
            let (subject, id) = (game.newcomer(round * 100 + racer), request());
            Retry::default()
                .with_isolation(level)
                .transaction(conn, |conn| game.names.claim(conn, &subject, &name, &id))
        });

        let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(refusal).collect();
        assert_eq!(refusals, vec![Refusal::Taken; 7], "{level:?}");
    }
}

#[test]
fn a_snapshot_that_hides_a_rival_is_a_conflict_which_a_retry_settles() {
    let game = Game::new();
    game.create(99, "Elder");
    for (round, level) in (0..).zip([Isolation::RepeatableRead, Isolation::Serializable]) {
        for (case, wanted) in [(0, "BOB"), (1, "B0B"), (2, "B0B")] {
            let (id, mut attempts) = (round * 10 + case * 2, Vec::new());
            if case == 2 {
                // Now the name's lock rows are there already, and the rival only updates them.
                game.token(&game.newcomer(id), &format!("BOB{id}"));
                game.pass_time(HOUR);
            }
            let result =
                Retry::default().with_isolation(level).transaction(&mut game.connect(), |conn| {
                    game.names.lookup(conn, &game.world, "Elder")?;
                    if attempts.is_empty() {
                        game.create(id, &format!("BOB{id}"));
                        // The lock rows that give the rival away must survive this.
                        game.names.sweep(&mut *game.conn())?;
                    }
                    let result = game.names.claim(
                        conn,
                        &game.newcomer(id + 1),
                        &format!("{wanted}{id}"),
                        &request(),
                    );
                    attempts.push(result.as_ref().map_or_else(Error::code, |_| "applied"));
                    result
                });
            assert_eq!(attempts, ["conflict", "taken"]);
            assert_eq!(refusal(result), Refusal::Taken);
        }
    }
}

#[test]
fn retries_are_bounded_and_never_happen_inside_an_outer_transaction() {
    let game = Game::new();
    let attempts = AtomicU32::new(0);
    let run = |conn: &mut PgConnection, condition: &str| {
        let result = Retry::default().with_retries(3).transaction(conn, |conn| {
            attempts.fetch_add(1, Ordering::Relaxed);
            Ok(conn.batch_execute(&format!("DO $$ BEGIN RAISE {condition}; END $$"))?)
        });
        (code(result), attempts.swap(0, Ordering::Relaxed))
    };

    let conn = &mut game.connect();
    assert_eq!(run(conn, "serialization_failure"), ("conflict", 4));
    assert_eq!(run(conn, "deadlock_detected"), ("conflict", 4));
    assert_eq!(run(conn, "undefined_table"), ("database", 1));
    assert_eq!(rolled_back(conn, |conn| run(conn, "deadlock_detected")), ("conflict", 1));
}

#[test]
fn two_owners_take_each_others_expired_reservations_without_deadlock() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    for round in 0..20 {
        let name = |id: i64| format!("Name {round} of {id}");
        game.token(&game.player(1), &name(1));
        game.token(&game.player(2), &name(2));
        game.pass_time(HOUR);

        game.race(2, |id, conn| {
            let token = game.names.reserve(conn, &game.player(id), &name(3 - id)).unwrap().token;
            assert!(
                game.names.commit(conn, &game.player(id), &token, &request()).unwrap().is_applied()
            );
        });
    }
}

#[test]
fn a_sweep_during_a_commit_leaves_the_name() {
    let game =
        Game::with(Rules::default().with_reservation_lifetime(std::time::Duration::from_secs(2)));
    let reservation = game.reserve(&game.newcomer(1), "Arin").unwrap();

    let committed = game.connect().transaction(|conn| {
        let outcome = game.names.commit(conn, &game.newcomer(1), &reservation.token, &request())?;
        game.wait_past(reservation.ends_at);
        assert_eq!(game.names.sweep(&mut *game.conn())?.claims, 0);
        Ok::<_, Error>(outcome)
    });
    assert!(committed.unwrap().is_applied());
    game.names.sweep(&mut *game.conn()).unwrap();
    assert_eq!(game.holder("Arin"), Some(1));
}

#[test]
fn a_rival_waits_for_a_commit_whose_deadline_passes_meanwhile() {
    let game =
        Game::with(Rules::default().with_reservation_lifetime(std::time::Duration::from_secs(2)));
    let reservation = game.reserve(&game.newcomer(1), "BOB").unwrap();

    let ((), rival) = game.overlap(
        |conn| {
            assert!(
                game.names
                    .commit(conn, &game.newcomer(1), &reservation.token, &request())
                    .unwrap()
                    .is_applied()
            );
            game.wait_past(reservation.ends_at);
        },
        |conn| game.names.claim(conn, &game.newcomer(2), "B0B", &request()),
    );
    assert_eq!(refusal(rival), Refusal::Taken);
}

#[test]
fn a_hung_rival_costs_a_waiter_a_retryable_error_and_others_nothing() {
    let game = Game::new();
    game.create(9, "Elder");
    rolled_back(&mut game.connect(), |hung| {
        game.names.reserve(hung, &game.newcomer(1), "Arin").unwrap();

        game.create(3, "Mira");
        // Without the registry's own limit this would end as a cancelled statement.
        game.execute("SET statement_timeout = '30s'");
        let error = game.claim(&game.newcomer(2), "Arin").unwrap_err();
        assert!(matches!(error, Error::LockTimeout(_)) && error.is_retryable(), "{error:?}");
    });
    game.create(2, "Arin");
}

#[test]
fn a_taken_name_is_refused_without_waiting_for_its_owner() {
    let game = Game::new();
    game.create(1, "Arin");
    rolled_back(&mut game.connect(), |hung| {
        game.names.reserve(hung, &game.player(1), "ARIN").unwrap();
        assert_eq!(refusal(game.claim(&game.newcomer(2), "Arin")), Refusal::Taken);
    });
}
