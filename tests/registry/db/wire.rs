//! What serde and tracing show the outside.

use std::sync::{Arc, Mutex};

use name_registry::outbox::{Event, Position};
use name_registry::regions::{Prepared, World, WorldId};
use serde_json::{from_value, json, to_value};

use crate::game::*;

#[test]
fn what_crosses_the_wire_comes_back_whole() {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");

    let reservation: Reservation =
        from_value(to_value(game.reserve(&game.player(1), "아린").unwrap()).unwrap()).unwrap();
    let world = World::new(&WorldId::new("seoul").unwrap());
    let prepared = names
        .prepare(conn, &game.player(1), &reservation.token, &world, &request())
        .unwrap()
        .into_inner();
    assert_eq!(from_value::<Prepared>(to_value(&prepared).unwrap()).unwrap(), prepared);

    let event = names.read_events(conn, &game.world, Position::START, 1).unwrap().remove(0);
    let mut sent = to_value(&event).unwrap();
    assert_eq!(from_value::<Event>(sent.clone()).unwrap(), event);
    sent["change"]["changed_at"].take();
    let change = json!({
        "namespace": "world-1:character", "owner": "character:1", "version": 1, "kind": "created",
        "old_name": null, "new_name": "Arin", "needs_name": false, "actor": "1", "reason": null,
        "peer": null, "changed_at": null,
    });
    assert_eq!(sent, json!({ "position": 1, "change": change }));
}

#[test]
fn ids_are_checked_as_they_are_read_and_a_refusal_is_an_object_with_its_code() {
    assert!(
        from_value::<Actor>(json!("a\u{0}")).is_err()
            && from_value::<Owner>(json!("1001")).is_err()
    );
    assert_eq!(from_value::<ChangeKind>(json!("from_the_future")).unwrap(), ChangeKind::Unknown);

    let refusal =
        Refusal::OneOf { index: 1, refusal: Box::new(Refusal::QuotaReached { quota: 2 }) };
    let message = "an account can have at most 2 names held";
    assert_eq!(
        to_value(refusal).unwrap(),
        json!({ "code": "quota_reached", "message": message, "index": 1, "quota": 2 })
    );
}

#[derive(Clone, Default)]
struct Log(Arc<Mutex<Vec<u8>>>);

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_span_has_the_operation_namespace_and_outcome_and_nothing_else() {
    let (game, log) = (Game::new(), Log::default());
    let writer = log.clone();
    let subscriber = tracing_subscriber::fmt()
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
        .without_time()
        .with_level(false)
        .with_target(false)
        .with_writer(move || writer.clone());
    // With a single subscriber, tracing lets another test's thread cache "nobody listens".
    let _second =
        tracing::Dispatch::new(tracing_subscriber::fmt().with_writer(std::io::sink).finish());

    tracing::subscriber::with_default(subscriber.finish(), || {
        let (token, id) = (game.token(&game.newcomer(1), "Arin"), request());
        let _ = game.commit(&game.newcomer(1), &token).unwrap();
        for name in ["Mira", "Mira", "Nova"] {
            game.names.claim(&mut *game.conn(), &game.player(1), name, &id).ok();
        }
        game.reserve(&game.player(1), "Ar\u{200B}in").ok();
        for name in ["Nova", "MIRA", "<b>"] {
            game.check(name);
        }
        game.names.check_for(&mut *game.conn(), &game.player(1), "Mira").unwrap();
    });

    let expected = [
        ("reserve", "ok"),
        ("commit", "ok"),
        ("claim", "ok"),
        ("claim", "replayed"),
        ("claim", "request_mismatch"),
        ("reserve", "invisible_character"),
        ("check", "ok"),
        ("check", "taken"),
        ("check", "character_not_allowed"),
        ("check_for", "unchanged"),
    ];
    let line = |(operation, outcome)| {
        format!(
            "name_registry{{operation={operation:?} namespace=\"world-1:character\" outcome={outcome:?}}}: close\n"
        )
    };
    assert_eq!(
        String::from_utf8(log.0.lock().unwrap().clone()).unwrap(),
        expected.map(line).concat()
    );
}
