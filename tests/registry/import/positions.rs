//! The outbox positions of an import's changes.

use name_registry::import::{Import, Row};
use name_registry::outbox::{Consumer, ConsumerId, Start};

use crate::game::*;
use crate::import::rows::apply;

/// Character `n` is to have the name `Name n`.
fn planned(game: &Game, rows: i64, batch_size: usize) -> Import<'static> {
    let import = Import::new(&game.names, &game.world, "launch").unwrap();
    let row = |id| Ok::<_, Error>(Row::new("character", id, format!("Name {id}")));
    import.plan_rows(&mut game.connect(), (1..=rows).map(row)).unwrap();
    import.with_batch_size(batch_size).unwrap()
}

/// After this only the batches could wait for the outbox, since no later import pauses the namespace.
fn live_game() -> Game {
    let game = Game::new();
    game.import(&game.world, [(0, "Arin")]);
    game
}

/// As a reader or a sweep does for a moment.
fn lock_outbox(conn: &mut PgConnection) {
    let row = format!("name_registry.namespaces WHERE namespace = '{}'", world(1));
    conn.batch_execute(&format!("SELECT FROM {row} FOR NO KEY UPDATE")).unwrap();
}

fn unnumbered(game: &Game) -> i64 {
    game.count("name_registry.changes WHERE position IS NULL")
}

/// The new name of each change, in the order of the outbox, which must have no holes.
fn outbox(game: &Game) -> Vec<String> {
    let events = game.names.read_events(&mut *game.conn(), &game.world, 0.into(), 100).unwrap();
    assert!((1..).zip(&events).all(|(position, event)| event.position == position.into()));
    events.into_iter().filter_map(|event| event.change.new_name).collect()
}

#[test]
fn a_batch_numbers_its_changes_after_those_that_came_before_it() {
    let game = live_game();
    let import = planned(&game, 4, 2);
    game.rename(0, "Before").unwrap();
    let meanwhile = |now: import::Progress| {
        if now.done == 2 {
            game.rename(1, "Between").unwrap();
        }
    };
    import.apply(&mut game.connect(), meanwhile).unwrap();

    assert_eq!(unnumbered(&game), 0);
    assert_eq!(
        outbox(&game),
        ["Arin", "Before", "Name 1", "Name 2", "Between", "Name 3", "Name 4"]
    );
}

#[test]
fn a_batch_does_not_wait_for_a_reader_that_has_the_outbox_locked_and_the_next_catches_up() {
    let game = live_game();
    let (import, reader) = (planned(&game, 4, 2), &mut game.connect());
    game.rename(0, "Before").unwrap();
    reader.batch_execute("BEGIN").unwrap();
    lock_outbox(reader);

    let meanwhile = |now: import::Progress| {
        if now.done == 2 {
            assert_eq!(unnumbered(&game), 3);
            reader.batch_execute("ROLLBACK").unwrap();
        }
    };
    import.apply(&mut game.connect(), meanwhile).unwrap();

    assert_eq!(unnumbered(&game), 0);
    assert_eq!(outbox(&game), ["Arin", "Before", "Name 1", "Name 2", "Name 3", "Name 4"]);
}

#[test]
fn a_batch_leaves_a_long_backlog_to_the_readers_and_does_not_pass_it() {
    let game = live_game();
    for name in ["One", "Two", "Three"] {
        game.rename(0, name).unwrap();
    }
    apply(&game, &planned(&game, 2, 1)).unwrap();

    assert_eq!(unnumbered(&game), 5);
    assert_eq!(outbox(&game), ["Arin", "One", "Two", "Three", "Name 1", "Name 2"]);
}

/// One reader had the outbox locked throughout the import.
fn game_with_backlog(rows: i64) -> Game {
    let game = live_game();
    let import = planned(&game, rows, 5_000);
    rolled_back(&mut game.connect(), |reader| {
        lock_outbox(reader);
        apply(&game, &import).unwrap();
    });
    assert_eq!(unnumbered(&game), rows);
    game
}

#[test]
fn the_head_is_past_all_that_an_import_left_unnumbered() {
    let game = game_with_backlog(10_500);
    assert_eq!(game.names.outbox_head(&mut *game.conn(), &game.world).unwrap(), 10_501.into());
}

#[test]
fn a_consumer_that_starts_now_passes_all_that_an_import_left_unnumbered() {
    let game = game_with_backlog(2_100);
    let (chat, conn) =
        (Consumer::new(&game.world, &ConsumerId::new("chat").unwrap()), &mut game.connect());
    game.names.subscribe(conn, &chat, Start::Now).unwrap();
    assert!(game.names.poll(conn, &chat).unwrap().is_none());
}
