//! Waking on `LISTEN`.

use name_registry::schema::{Notifications, set_notifications};

use crate::database::TestDatabase;
use crate::game::*;

/// Not on Citus, which takes no trigger.
fn game() -> (Game, PgConnection) {
    let game = Game::on(TestDatabase::migrated(), Vec::new(), Rules::default());
    let mut listener = game.connect();
    listener.batch_execute(&format!("LISTEN {}", outbox::CHANNEL)).unwrap();
    (game, listener)
}

/// Notifications come in the order of commits, so all are there once a last one of our own is.
fn heard(listener: &mut PgConnection) -> Vec<String> {
    listener.batch_execute(&format!("NOTIFY {}, 'end'", outbox::CHANNEL)).unwrap();
    let mut payloads = Vec::new();
    eventually("the last notification comes", || {
        payloads.extend(listener.notifications_iter().map(|it| it.unwrap().payload));
        payloads.pop_if(|last| last == "end").is_some()
    });
    payloads
}

#[test]
fn a_commit_notifies_once_for_each_namespace_and_only_if_the_host_asked() -> Result<()> {
    let (game, mut listener) = game();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    assert_eq!(heard(&mut listener), [""; 0]);

    set_notifications(conn, Notifications::On)?;
    game.token(&game.player(1), "Mira");
    let _ = rolled_back(conn, |conn| names.claim(conn, &game.player(1), "Nova", &request()))?;
    assert_eq!(heard(&mut listener), [""; 0]);

    game.import(&game.world, [(2, "Luna"), (3, "Sol")]);
    assert_eq!(heard(&mut listener), ["world-1:character"]);
    let _ = names.transfer(conn, &game.player(1), Transfer::to(&world(2)), &request())?;
    let mut both = heard(&mut listener);
    both.sort();
    assert_eq!(both, ["world-1:character", "world-2:character"]);

    set_notifications(conn, Notifications::Off)?;
    game.rename(2, "Vega")?;
    assert_eq!(heard(&mut listener), [""; 0]);
    Ok(())
}

#[test]
fn the_setting_outlasts_an_upgrade_and_repeating_it_waits_for_nobody() -> Result<()> {
    let (game, mut listener) = game();
    let conn = &mut game.connect();
    set_notifications(conn, Notifications::On)?;
    game.execute("UPDATE name_registry.ledger SET revision = 1 WHERE entry = 'routines'");
    schema::migrate(conn)?;

    game.connect().transaction(|open| {
        let _ = game.names.claim(open, &game.newcomer(1), "Arin", &request())?;
        set_notifications(conn, Notifications::On)
    })?;
    assert_eq!(heard(&mut listener), ["world-1:character"]);

    let unmigrated = set_notifications(&mut TestDatabase::empty().connect(), Notifications::On);
    assert_eq!(code(unmigrated), "not_migrated");
    Ok(())
}
