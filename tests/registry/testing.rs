//! What a host's own tests can do inside diesel's test transaction.

use std::collections::BTreeMap;

use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::regions::{World, WorldId};
use name_registry::retry::{Isolation, Retry};
use name_registry::worlds::Move;

use crate::catalogue;
use crate::game::*;

fn in_a_test(game: &Game) -> PgConnection {
    let mut conn = game.connect();
    conn.begin_test_transaction().unwrap();
    conn
}

#[test]
fn calls_that_commit_by_themselves_work_and_leave_nothing() -> Result<()> {
    let game = Game::new();
    let (names, world, before) = (&game.names, &game.world, game.dump());
    let conn = &mut in_a_test(&game);
    let chat = &Consumer::new(world, &ConsumerId::new("chat")?);
    names.subscribe(conn, chat, Start::Now)?;
    names.throttle(conn, world, &account(1), &RateLimit::new("rename", 1, DAY)?)?;

    let token = names.reserve(conn, &game.newcomer(1), "Arin")?.token;
    let seoul = World::new(&WorldId::new("seoul")?);
    let prepared = names.prepare(conn, &game.newcomer(1), &token, &seoul, &request())?.into_inner();
    let admission = names.admit(conn, &prepared)?.into_inner();
    let serializable = Retry::default().with_isolation(Isolation::Serializable);
    let _ = serializable.transaction(conn, |conn| names.confirm(conn, &admission))?;

    assert_eq!(names.poll(conn, chat)?.unwrap().events().len(), 1);
    assert!(names.poll(conn, chat)?.is_none());
    names.pass_time(conn, world, 8 * DAY)?;
    assert!(names.poll(conn, chat)?.is_some(), "the lease has run out");
    assert_eq!(names.read_events(conn, world, Position::START, 9)?.len(), 1);
    assert_eq!((names.sweep(conn)?.rates, game.dump()), (1, before));
    Ok(())
}

#[test]
fn a_mistake_that_would_fail_in_production_fails_in_a_test() {
    let game = Game::new();
    let limit = RateLimit::new("rename", 1, DAY).unwrap();
    let throttle =
        |conn: &mut PgConnection| game.names.throttle(conn, &game.world, &account(1), &limit);
    assert_eq!(code(in_a_test(&game).transaction(throttle)), "in_transaction");
}

#[test]
fn time_passes_only_where_nothing_commits_and_only_in_one_namespace() -> Result<()> {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    let (names, elsewhere) =
        (&game.names, Subject::existing(&world(2), &account(1), &character(1)));
    game.create(1, "Arin");
    game.create_in(&world(2), 1, "Arin");
    game.rename(1, "Mira")?;
    game.claim(&elsewhere, "Mira")?;

    let pass = |conn: &mut PgConnection| names.pass_time(conn, &game.world, DAY);
    assert_eq!(code(pass(&mut game.connect())), "not_in_test_transaction");
    assert_eq!(code(game.connect().transaction(pass)), "not_in_test_transaction");

    let mut conn = in_a_test(&game);
    pass(&mut conn)?;
    let _ = names.claim(&mut conn, &game.player(1), "Nova", &request())?;
    assert_eq!(code(names.claim(&mut conn, &elsewhere, "Nova", &request())), "cooldown");
    drop(conn);
    assert_eq!(code(game.rename(1, "Luna")), "cooldown");
    Ok(())
}

/// `calm_since` is no deadline. It only says which calls began before an import ended.
#[test]
fn time_passes_for_every_stored_time() -> Result<()> {
    let game = Game::with(Rules::default());
    let (names, conn, target) = (&game.names, &mut game.connect(), &world(2));
    game.create(1, "Arin");
    game.rename(1, "Mira")?;
    game.create_in(target, 2, "Mira");
    let _ = names.hold(conn, target, &account(3), "Luna", DAY, &request())?;
    game.create(3, "Luna");
    game.merge(&game.world, target, 100);
    let _ = names.hold(conn, target, &account(1), "Nova", DAY, &request())?;
    names.throttle(conn, target, &account(1), &RateLimit::new("rename", 1, DAY)?)?;
    let chat = &Consumer::new(target, &ConsumerId::new("chat")?);
    names.subscribe(conn, chat, Start::Oldest)?;
    assert!(names.poll(conn, chat)?.is_some());

    let (elsewhere, there) = (game.neighbour(), database("there"));
    game.begin_move(&elsewhere, Move::new(target, &there))?;
    names.abandon_move(conn, None, Move::new(target, &there))?;
    game.execute("UPDATE name_registry.imports SET paused_at = done_at, carried_through = done_at");

    let columns = catalogue::lines(
        conn,
        "SELECT attname || ' FROM name_registry.' || relname FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid
         WHERE relnamespace = 'name_registry'::regnamespace AND relkind = 'r' AND atttypid = 'timestamptz'::regtype
           AND attname <> 'calm_since'
         UNION ALL SELECT '(carried).changed_at FROM name_registry.requests'",
    );
    let latest = |conn: &mut PgConnection, shift: i64| -> BTreeMap<_, _> {
        let time = |column: &String| {
            let times = format!("SELECT {column} WHERE namespace = '{target}'");
            (
                column.clone(),
                number(
                    conn,
                    &format!("SELECT extract(epoch FROM max(t)) FROM ({times}) AS times (t)"),
                ) + shift,
            )
        };
        columns.iter().map(time).collect()
    };
    let before = latest(conn, 0);
    conn.begin_test_transaction()?;
    names.pass_time(conn, target, HOUR)?;
    assert_eq!(latest(conn, 3600), before);
    Ok(())
}
