//! What an operator alerts on.

use std::time::Duration;

use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::regions::{World, WorldId};

use crate::game::*;

fn hours(age: Duration) -> u64 {
    (age + HOUR / 2).as_secs() / HOUR.as_secs()
}

fn health(game: &Game) -> Health {
    let read_only = |conn: &mut PgConnection| game.names.health(conn, &game.world);
    game.conn().build_transaction().read_only().run(read_only).unwrap()
}

#[test]
fn a_consumers_lag_counts_changes_with_and_without_positions() -> Result<()> {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    assert_eq!(health(&game).consumers, []);
    let [chat, mail] =
        ["chat", "mail"].map(|id| Consumer::new(&game.world, &ConsumerId::new(id).unwrap()));
    names.subscribe(conn, &mail, Start::Now)?;
    names.subscribe(conn, &chat, Start::Now)?;
    let lags = || -> Vec<_> {
        health(&game).consumers.iter().map(|it| (it.unread, hours(it.oldest_unread))).collect()
    };
    assert_eq!(lags(), [(0, 0), (0, 0)]);

    game.create(1, "Arin");
    game.pass_time(2 * HOUR);
    assert_eq!(lags(), [(1, 2), (1, 2)]);
    let batch = names.poll(conn, &chat)?.unwrap();
    names.acknowledge(conn, &batch)?;
    game.create(2, "Mira");
    game.pass_time(HOUR);
    assert_eq!(lags(), [(1, 1), (2, 3)]);
    assert_eq!(health(&game).consumers[1].consumer.as_str(), "mail");
    let audited = names.audit(conn, &game.world)?.consumers;
    assert_eq!(
        audited.iter().map(|it| (it.unread, hours(it.oldest_unread))).collect::<Vec<_>>(),
        lags()
    );
    Ok(())
}

#[test]
fn a_prepared_claim_ages_from_when_it_was_prepared_until_it_is_settled() -> Result<()> {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    let seoul = World::new(&WorldId::new("seoul")?).with_grace(9 * HOUR);
    let mut prepared = Vec::new();
    for (id, name) in [(1, "Arin"), (2, "Mira")] {
        let token = game.token(&game.newcomer(id), name);
        prepared.push(
            names.prepare(conn, &game.newcomer(id), &token, &seoul, &request())?.into_inner(),
        );
        game.pass_time(2 * HOUR);
    }

    for (prepared, age) in prepared.iter().zip([4, 2]) {
        assert_eq!(hours(health(&game).oldest_prepared), age);
        let admission = names.admit(conn, prepared)?.into_inner();
        let _ = names.confirm(conn, &admission)?;
    }
    assert_eq!(health(&game).oldest_prepared, Duration::ZERO);
    Ok(())
}

#[test]
fn the_sweeper_is_behind_by_the_oldest_lapsed_row_of_any_sort() -> Result<()> {
    let game =
        Game::with(Rules::default().with_reservation_lifetime(HOUR).with_request_lifetime(HOUR));
    let limit = RateLimit::new("rename", 1, HOUR)?;
    let writes: [&dyn Fn(); 3] = [
        &|| drop(game.token(&game.newcomer(1), "Arin")),
        &|| drop(game.create(2, "Mira")),
        &|| game.names.throttle(&mut *game.conn(), &game.world, &account(3), &limit).unwrap(),
    ];
    for write in writes {
        write();
        assert_eq!(health(&game).oldest_unswept, Duration::ZERO);
        game.pass_time(4 * HOUR);
        assert_eq!(hours(health(&game).oldest_unswept), 3);
        game.names.sweep(&mut *game.conn())?;
    }
    assert_eq!(health(&game).oldest_unswept, Duration::ZERO);
    Ok(())
}
