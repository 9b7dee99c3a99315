//! Calls outside any transaction where the database has a stricter default, and nested levels.

use diesel_async::{AsyncConnection as _, AsyncPgConnection, SimpleAsyncConnection as _};
use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::retry::{Isolation, Retry};

use crate::game::*;

const DEFAULTS: [&str; 2] =
    [REPEATABLE_READ_BY_DEFAULT, "SET default_transaction_isolation = 'serializable'"];

#[test]
fn lone_calls_never_end_in_a_conflict() {
    for default in DEFAULTS {
        let game = Game::new();
        let (names, limit) = (&game.names, &RateLimit::new("check", 1000, DAY).unwrap());
        let chat = &Consumer::new(&game.world, &ConsumerId::new("chat").unwrap());

        let winners = game.race(8, |racer, conn| {
            conn.batch_execute(default).unwrap();
            names.subscribe(conn, chat, Start::Oldest).unwrap();
            let mut wins = 0;
            for id in (0..12).map(|round| round * 10 + racer) {
                names.throttle(conn, &game.world, &account(1), limit).unwrap();
                let _ = names
                    .claim(conn, &game.newcomer(id), &format!("Name {id}"), &request())
                    .unwrap();
                match names.claim(conn, &game.player(id), &format!("Wish {}", id / 10), &request())
                {
                    Ok(_) => wins += 1,
                    refused => assert_eq!(code(refused), "taken"),
                }
                names.read_events(conn, &game.world, Position::START, 1000).unwrap();
                if let Some(batch) = names.poll(conn, chat).unwrap() {
                    names.acknowledge(conn, &batch).unwrap();
                }
                names.sweep(conn).unwrap();
            }
            wins
        });
        assert_eq!(winners.into_iter().sum::<i32>(), 12);
    }
}

#[test]
fn a_lone_async_call_that_waited_for_its_rival_is_refused() {
    for default in DEFAULTS {
        let game = Game::new();
        game.create(9, "Elder");
        let (_, second) = game.overlap(
            |conn| game.names.claim(conn, &game.newcomer(1), "BOB", &request()).unwrap(),
            |_| {
                tokio::runtime::Runtime::new().unwrap().block_on(async {
                    let conn =
                        &mut AsyncPgConnection::establish(&game.database.url()).await.unwrap();
                    conn.batch_execute(default).await.unwrap();
                    let names = AsyncPgNameRegistry::from(game.names.clone());
                    names.claim(conn, &game.newcomer(2), "B0B", &request()).await
                })
            },
        );
        assert_eq!(refusal(second), Refusal::Taken);
    }
}

#[test]
fn a_nested_retry_runs_at_the_outer_level_unless_that_is_weaker() {
    use Isolation::{ReadCommitted, RepeatableRead, Serializable};
    let levels = [ReadCommitted, RepeatableRead, Serializable];
    let game = Game::new();
    let at = |level| Retry::default().with_isolation(level);

    for (outer_rank, outer) in levels.into_iter().enumerate() {
        for (inner_rank, inner) in levels.into_iter().enumerate() {
            let result = at(outer).transaction(&mut *game.conn(), |conn| {
                let check = |conn: &mut PgConnection| game.names.check(conn, &game.world, "Arin");
                check(conn)?;
                let nested = at(inner).transaction(conn, check);
                check(conn).map(|_| nested.map(drop).map_err(|error| error.code()))
            });
            let expected = if inner_rank <= outer_rank { Ok(()) } else { Err("weaker_isolation") };
            assert_eq!(result.unwrap(), expected, "{inner:?} in {outer:?}");
        }
    }
}
