//! Delivering changes.

use name_registry::outbox::{Consumer, ConsumerId, Event, Position, Start};

use crate::cache::NameCache;
use crate::game::*;

fn subscribe(game: &Game, name: &str, start: Start) -> Consumer {
    let consumer = Consumer::new(&game.world, &ConsumerId::new(name).unwrap());
    game.names.subscribe(&mut *game.conn(), &consumer, start).unwrap();
    consumer
}

fn summary(events: &[Event]) -> Vec<String> {
    steps(&events.iter().map(|event| event.change.clone()).collect::<Vec<_>>())
}

fn drain(game: &Game, consumer: &Consumer) -> Vec<String> {
    let (conn, mut seen) = (&mut game.connect(), Vec::new());
    while let Some(batch) = game.names.poll(conn, consumer).unwrap() {
        seen.extend(summary(batch.events()));
        game.names.acknowledge(conn, &batch).unwrap();
    }
    seen
}

#[test]
fn freeing_a_name_is_delivered_before_taking_it() {
    let game = Game::new();
    game.create(9, "Arin");
    game.create(1, "Mira");
    let chat = subscribe(&game, "chat", Start::Now).with_batch_size(1);

    // The taker's transaction is the older one, and its owner sorts first.
    let taken = game.connect().transaction(|conn| {
        game.names.reserve(conn, &game.player(1), "Luna")?;
        game.rename(9, "Nova")?;
        game.names.claim(conn, &game.player(1), "Arin", &request())
    });
    assert!(taken.unwrap().is_applied());
    assert_eq!(drain(&game, &chat), ["Arin > Nova", "Mira > Arin"]);
}

#[test]
fn a_late_commit_is_delivered_and_a_rollback_is_not() {
    let game = Game::new();
    let chat = subscribe(&game, "chat", Start::Oldest);
    let _ = rolled_back(&mut game.connect(), |conn| {
        game.names.claim(conn, &game.newcomer(3), "Never", &request())
    });

    let slow = game.connect().transaction(|conn| {
        let _ = game.names.claim(conn, &game.newcomer(1), "Slow", &request())?;
        game.create(2, "Quick");
        assert_eq!(drain(&game, &chat), ["- > Quick"]);
        game.names.claim(conn, &game.player(1), "Slower", &request())
    });
    assert!(slow.unwrap().is_applied());
    assert_eq!(drain(&game, &chat), ["- > Slow", "Slow > Slower"]);
}

#[test]
fn a_crashed_workers_batch_is_delivered_again() {
    let game = Game::new();
    game.create(1, "Arin");
    let (chat, conn) = (subscribe(&game, "chat", Start::Oldest), &mut game.connect());

    let crashed = game.names.poll(conn, &chat).unwrap().unwrap();
    assert!(game.names.poll(conn, &chat).unwrap().is_none());
    game.pass_time(HOUR);
    let second = game.names.poll(conn, &chat).unwrap().unwrap();
    assert_eq!(summary(second.events()), summary(crashed.events()));
    assert_eq!(code(game.names.acknowledge(conn, &crashed)), "lease_lost");

    game.names.give_back(conn, &second).unwrap();
    assert_eq!(drain(&game, &chat), ["- > Arin"]);
    assert_eq!(drain(&game, &subscribe(&game, "chat", Start::Oldest)), [""; 0]);
}

#[test]
fn several_workers_of_one_consumer_see_each_change_once_and_in_order() {
    let game = Game::new();
    let chat = subscribe(&game, "chat", Start::Oldest).with_batch_size(3);
    let seen = std::sync::Mutex::new(Vec::new());

    game.race(6, |racer, conn| {
        if racer <= 3 {
            for id in (0..20).map(|number| racer * 100 + number) {
                let _ = game
                    .names
                    .claim(conn, &game.newcomer(id), &format!("Name {id}"), &request())
                    .unwrap();
            }
        }
        eventually("every change is seen", || {
            if let Some(batch) = game.names.poll(conn, &chat).unwrap() {
                seen.lock()
                    .unwrap()
                    .extend(batch.events().iter().map(|event| i64::from(event.position)));
                game.names.acknowledge(conn, &batch).unwrap();
            }
            seen.lock().unwrap().len() >= 60
        });
    });
    assert_eq!(seen.into_inner().unwrap(), (1..=60).collect::<Vec<_>>());
}

#[test]
fn retention_waits_for_consumers_and_tells_a_cache_of_the_gap() {
    let game = Game::with(Rules::default().with_retention(DAY));
    let (mail, conn) = (subscribe(&game, "mail", Start::Oldest), &mut game.connect());
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();
    game.pass_time(30 * DAY);
    game.rename(1, "Nova").unwrap();
    game.pass_time(2 * DAY);

    assert_eq!(game.names.sweep(conn).unwrap().changes, 0);
    assert_eq!(game.names.audit(conn, &game.world).unwrap().consumers[0].unread, 3);
    assert_eq!(drain(&game, &mail).len(), 3);
    assert_eq!(
        game.names.sweep(conn).unwrap().changes,
        2,
        "the last is kept for its request's replay"
    );

    for position in [0, 1, 4] {
        let error = game.names.read_events(conn, &game.world, position.into(), 10).unwrap_err();
        assert!(
            matches!(error, Error::OutboxGap { oldest, newest, .. } if (oldest, newest) == (2.into(), 3.into()))
        );
    }
    assert_eq!(
        summary(&game.names.read_events(conn, &game.world, 2.into(), 10).unwrap()),
        ["Mira > Nova"]
    );
    assert_eq!(game.names.outbox_head(conn, &game.world).unwrap(), 3.into());
    assert_eq!(drain(&game, &subscribe(&game, "late", Start::Oldest)), ["Mira > Nova"]);
}

#[test]
fn an_effect_happens_once_however_often_its_event_comes() {
    let game = Game::new();
    game.execute("CREATE TABLE score (points integer); INSERT INTO score VALUES (0)");
    game.create(1, "Arin");
    game.create(2, "Mira");
    let events =
        game.names.read_events(&mut *game.conn(), &game.world, Position::START, 10).unwrap();
    let add = |conn: &mut PgConnection, effect, event| {
        let work = |conn: &mut PgConnection| {
            Ok::<_, Error>(conn.batch_execute("UPDATE score SET points = points + 10")?)
        };
        effect::once(conn, effect, event, work).unwrap()
    };
    let conn = &mut game.connect();

    assert!(effect::once(conn, "points", &events[0], |_| Err::<(), _>(Error::LeaseLost)).is_err());
    assert_eq!(
        (add(conn, "points", &events[0]), add(conn, "points", &events[0])),
        (Some(()), None)
    );
    let at_once = |conn: &mut PgConnection| add(conn, "points", &events[1]);
    assert_eq!(game.overlap(at_once, at_once), (Some(()), None));
    assert_eq!(add(conn, "bonus", &events[1]), Some(()));
    assert_eq!(game.count("score WHERE points = 30"), 1);
}

#[test]
fn reading_needs_a_subscription_and_a_transaction_of_its_own() {
    let game = Game::new();
    let (chat, conn) = (subscribe(&game, "chat", Start::Oldest), &mut game.connect());
    assert_eq!(rolled_back(conn, |conn| code(game.names.poll(conn, &chat))), "in_transaction");

    game.names.unsubscribe(conn, &chat).unwrap();
    assert_eq!(code(game.names.poll(conn, &chat)), "unknown_consumer");
    assert_eq!(game.names.read_events(conn, &world(9), Position::START, 10).unwrap(), []);
}

/// A game with one change that is old enough to drop, and that change.
fn with_an_old_change() -> (Game, Event) {
    let game = Game::with(Rules::default().with_retention(DAY));
    game.create(1, "Arin");
    game.pass_time(30 * DAY);
    let event = game
        .names
        .read_events(&mut *game.conn(), &game.world, Position::START, 1)
        .unwrap()
        .remove(0);
    (game, event)
}

#[test]
fn retention_cannot_miss_a_new_consumer_from_an_old_snapshot() {
    let (game, _) = with_an_old_change();
    let chat = Consumer::new(&game.world, &ConsumerId::new("chat").unwrap());
    game.overlap(
        |conn| game.names.subscribe(conn, &chat, Start::Oldest).unwrap(),
        |conn| {
            conn.batch_execute(REPEATABLE_READ_BY_DEFAULT).unwrap();
            game.names.sweep_batch(conn, &game.world, 100).ok()
        },
    );
    assert_eq!(drain(&game, &chat), ["- > Arin"]);
}

#[test]
fn an_effect_on_a_dropped_change_neither_repeats_nor_passes_as_done() {
    let (game, event) = with_an_old_change();
    let once = |conn: &mut PgConnection, effect| {
        effect::once(conn, effect, &event, |_| Ok::<_, Error>(()))
    };
    let conn = &mut game.connect();

    let stalled = game.connect().build_transaction().repeatable_read().run(|stalled| {
        game.names.lookup(stalled, &game.world, "Arin")?;
        assert_eq!(once(conn, "gift")?, Some(()));
        assert_eq!(game.names.sweep(conn)?.changes, 1);
        once(stalled, "gift")
    });
    assert_eq!(code(stalled), "conflict");

    eventually("the mark is swept", || game.names.sweep(conn).unwrap().effects == 1);
    assert_eq!([code(once(conn, "gift")), code(once(conn, "never done"))], ["outbox_gap"; 2]);
}

#[test]
fn a_consumer_that_starts_now_passes_a_long_backlog() {
    let game = Game::new();
    let import = import::Import::new(&game.names, &game.world, "launch").unwrap();
    let rows =
        (0..2100).map(|id| Ok::<_, Error>(import::Row::new("character", id, format!("Name {id}"))));
    import.plan_rows(&mut game.connect(), rows).unwrap();
    import.apply(&mut game.connect(), |_| {}).unwrap();

    let chat = subscribe(&game, "chat", Start::Now);
    game.rename(1, "Arin").unwrap();
    assert_eq!(drain(&game, &chat), ["Name 1 > Arin"]);
}

#[test]
fn an_acknowledgement_in_an_open_transaction_holds_up_no_reader() {
    let game = Game::new();
    let (chat, mail) = (subscribe(&game, "chat", Start::Now), subscribe(&game, "mail", Start::Now));
    game.create(1, "Arin");
    let batch = game.names.poll(&mut *game.conn(), &chat).unwrap().unwrap();
    game.pass_time(HOUR);
    game.create(2, "Mira");

    rolled_back(&mut game.connect(), |worker| {
        game.names.acknowledge(worker, &batch).unwrap();
        assert!(game.names.poll(&mut *game.conn(), &chat).unwrap().is_none());
        assert_eq!(drain(&game, &mail), ["- > Arin", "- > Mira"]);
    });
    assert_eq!(drain(&game, &chat), ["- > Arin", "- > Mira"]);
}

#[test]
fn readers_go_on_with_what_is_numbered_while_an_erasure_hangs() {
    let game = Game::new();
    let chat = subscribe(&game, "chat", Start::Now);
    game.create(1, "Arin");
    game.names.outbox_head(&mut *game.conn(), &game.world).unwrap();
    game.create(2, "Mira");

    rolled_back(&mut game.connect(), |hung| {
        game.names.erase_owner(hung, &game.world, &character(1)).unwrap();
        assert_eq!(drain(&game, &chat), ["- > Arin"]);
    });
    assert_eq!(drain(&game, &chat), ["- > Mira"]);
}

#[test]
fn the_head_is_past_every_committed_change() {
    let game = Game::new();
    let (import, conn) =
        (import::Import::new(&game.names, &game.world, "launch").unwrap(), &mut game.connect());
    let row = |id| Ok::<_, Error>(import::Row::new("character", id, format!("Name {id}")));
    import.plan_rows(conn, (1..=10_500).map(row)).unwrap();
    import.apply(conn, |_| {}).unwrap();
    game.create(0, "Arin");

    let head = game.names.outbox_head(conn, &game.world).unwrap();
    assert_eq!(head, 10_501.into());
    assert_eq!(game.names.read_events(conn, &game.world, head, 9).unwrap(), []);
    let last = game.names.read_events(conn, &game.world, 10_500.into(), 9).unwrap();
    assert_eq!(summary(&last), ["- > Arin"]);
}

#[test]
fn a_cache_ends_like_the_registry_whatever_happens_while_it_loads() {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(3, "Mira");
    game.create(4, "Secret");

    let mut cache = NameCache::at_head(names, conn, &game.world).unwrap();
    game.create(1, "Arin");
    game.release(1);
    game.create(2, "Arin");
    cache.load(conn).unwrap();
    game.rename(3, "Nova").unwrap();
    names.erase_owner(conn, &game.world, &character(4)).unwrap();

    cache.catch_up(names, conn).unwrap();
    let expected = [(character(2), "Arin".to_owned()), (character(3), "Nova".to_owned())];
    assert_eq!(cache.names, expected.into());
}
