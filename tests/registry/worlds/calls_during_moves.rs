//! What other calls get while their namespace moves.

use name_registry::outbox::{Position, Start};
use name_registry::regions::World;
use name_registry::staff::{Block, HoldFilter};
use name_registry::worlds::{Begun, Move};

use super::moves::state;
use super::{chat, rows_of};
use crate::game::*;

/// The code of each kind of call on world 1, first the reads and then the writes.
fn answers(game: &Game) -> [Vec<&'static str>; 2] {
    let (names, here, conn) = (&game.names, &game.world, &mut game.connect());
    let (me, owner, page) = (&account(1), &character(1), 9);
    macro_rules! codes {
        ($($method:ident($($argument:expr),*)),* $(,)?) => {
            vec![$(names.$method(conn, $($argument),*).err().map_or("ok", |error| error.code())),*]
        };
    }
    let reads = codes![
        lookup(here, "Arin"),
        name_of(here, owner),
        search(here, "a", Page::first(page)),
        history(here, owner, Page::first(page)),
        name_history(here, "Arin", Page::first(page)),
        bearers_at(here, "Arin", std::time::SystemTime::now().into()),
        holds(here, HoldFilter::default(), Page::first(page)),
        hold_history(here, HoldFilter::default(), Page::first(page)),
        status(here, owner),
        export_owner(here, owner),
        audit(here),
    ];
    let writes = codes![
        claim(&game.newcomer(2), "Mira", &request()),
        reserve(&game.player(1), "Mira"),
        release(&game.player(1), &request()),
        transfer(&game.player(1), Transfer::to(&world(2)), &request()),
        depart(&game.player(1), Transfer::to(&world(2)), &World::new(&database("x")), &request()),
        prepare(&game.newcomer(2), "Mira", &World::new(&database("x")), &request()),
        hold(here, me, "Mira", DAY, &request()),
        lift_hold(here, me, "Wish", &request()),
        block(here, me, Block::new("Mira", "why"), &request()),
        erase_owner(here, owner),
        throttle(here, me, &RateLimit::new("rename", 9, DAY).unwrap()),
        unsubscribe(&chat(here)),
    ];
    [reads, writes]
}

#[track_caller]
fn assert_answers(game: &Game, to_reads: &str, to_writes: &str) {
    let [reads, writes] = answers(game);
    assert_eq!((&reads, &writes), (&vec![to_reads; reads.len()], &vec![to_writes; writes.len()]));
}

#[test]
fn no_call_writes_to_a_moving_namespace_or_reads_one_that_is_not_whole() -> Result<()> {
    let old = Game::new();
    let (new, seoul) = (old.neighbour(), database("seoul"));
    old.create(1, "Arin");
    old.promise_in(&old.world, 1, "Wish");
    old.names.subscribe(&mut *old.conn(), &chat(&old.world), Start::Oldest)?;
    let order = Move::new(&old.world, &seoul);

    old.begin_move(&new, order)?;
    assert_answers(&old, "ok", "paused");
    assert_answers(&new, "paused", "paused");
    assert!(matches!(
        [state(&old), state(&new)],
        [
            NamespaceState::Moving { phase: name_registry::MovePhase::Leaving { .. }, .. },
            NamespaceState::Moving { phase: name_registry::MovePhase::Arriving, .. }
        ]
    ));
    assert!(old.names.poll(&mut *old.conn(), &chat(&old.world))?.is_none(), "a worker just waits");
    assert_eq!(code(new.names.erase_account(&mut *new.conn(), &account(1), &[])), "paused");

    old.finish_move(&new, order)?;
    assert_answers(&old, "moved", "moved");
    assert_eq!(code(old.names.poll(&mut *old.conn(), &chat(&old.world))), "moved");
    let events = old.names.read_events(&mut *old.conn(), &old.world, Position::START, 9);
    assert!(
        matches!(events, Err(Error::Moved { database, namespace, .. }) if database == seoul && namespace == old.world)
    );
    assert!(
        matches!(state(&old), NamespaceState::Moved { database, has_rows_left: false, .. } if database == seoul)
    );
    assert_eq!(state(&new), NamespaceState::Open);

    old.create_in(&world(2), 2, "Mira");
    assert_eq!(code(old.transfer(&player_in(2, 2), Transfer::to(&world(1)))), "moved");
    Ok(())
}

type Write<'a> = &'a dyn Fn(&mut PgConnection) -> Result<()>;

#[test]
fn a_move_waits_for_an_open_write_and_takes_it_along() -> Result<()> {
    let old = Game::new();
    let (new, there) = (old.neighbour(), database("there"));
    old.names.subscribe(&mut *old.conn(), &chat(&old.world), Start::Oldest)?;
    let (order, names) = (Move::new(&old.world, &there), &old.names);
    let writes: [Write<'_>; 2] =
        [&|conn| names.claim(conn, &old.newcomer(2), "Mira", &request()).map(drop), &|conn| {
            names.unsubscribe(conn, &chat(&old.world))
        }];
    for write in writes {
        names.abandon_move(&mut *old.conn(), Some(&mut *new.conn()), order)?;
        let (written, moved) =
            old.overlap(write, |conn| names.begin_move(conn, &mut new.connect(), order, |_| {}));
        assert_eq!(written.and(moved)?, Begun::Copied);
        assert_eq!(rows_of(&new, &[world(1)]), rows_of(&old, &[world(1)]));
    }
    old.finish_move(&new, order)
}

#[test]
fn a_transaction_that_began_before_the_move_cannot_write_after_it() -> Result<()> {
    let old = Game::new();
    let new = old.neighbour();
    old.create(1, "Arin");
    let [mut first, mut second] = [(); 2].map(|()| {
        let mut conn = old.connect();
        conn.batch_execute(
            "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT FROM name_registry.moves",
        )
        .unwrap();
        conn
    });
    old.move_to(&new, &old.world)?;
    assert_eq!(code(old.names.claim(&mut first, &old.newcomer(2), "Mira", &request())), "conflict");
    assert_eq!(code(old.names.unsubscribe(&mut second, &chat(&old.world))), "conflict");
    Ok(())
}
