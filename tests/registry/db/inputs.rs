//! What is refused before the database, and what never reaches it or a log.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use diesel::connection::InstrumentationEvent;
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

/// Each statement that a connection sends, with its bind values.
fn watched(game: &Game) -> (PgConnection, Arc<Mutex<Vec<String>>>) {
    let (mut conn, sent) = (game.connect(), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&sent);
    conn.set_instrumentation(move |event: InstrumentationEvent<'_>| {
        if let InstrumentationEvent::StartQuery { query, .. } = event {
            log.lock().unwrap().push(query.to_string());
        }
    });
    (conn, sent)
}

#[test]
fn input_past_a_limit_never_reaches_the_database() {
    let game = Game::new();
    let (mut conn, sent) = watched(&game);
    let (names, conn, world) = (&game.names, &mut conn, &game.world);

    for name in ["a".repeat(10 << 20), "Ar\0in".to_owned()] {
        assert!(!names.check(conn, world, &name).unwrap().is_available());
        for refused in [
            refusal(names.reserve(conn, &game.newcomer(1), &name)),
            refusal(names.claim(conn, &game.newcomer(1), &name, &request())),
            refusal(names.lookup(conn, world, &name)),
            refusal(names.search(conn, world, &name, Page::first(1))),
            refusal(names.force_rename(
                conn,
                &game.as_staff(1),
                ForcedRename::to(&name, "why"),
                &request(),
            )),
        ] {
            assert!(matches!(refused, Refusal::Invalid(_)) && refused.to_string().len() < 200);
        }
    }

    let unborn = Subject::creation_of_kind(world, &account(1), "character").unwrap();
    for invalid in [
        code(names.names_of(conn, world, &vec![character(1); 1001])),
        code(names.lookup_many(conn, world, &["Arin"; 1001])),
        code(names.search(conn, world, "a", Page::first(0))),
        code(names.history(conn, world, &character(1), Page::first(usize::MAX))),
        code(names.suggest(conn, world, "Arin", 21)),
        code(names.claim_all(conn, &[], &request())),
        code(names.claim(conn, &unborn, "Arin", &request())),
        code(names.release(conn, &game.newcomer(1), &request())),
        code(names.hold(conn, world, &account(1), "Arin", Duration::MAX, &request())),
        code(names.block(
            conn,
            world,
            &game_master(),
            Block::new("Arin", "why").lasting(Duration::ZERO),
            &request(),
        )),
        code(names.block(conn, world, &game_master(), Block::new("Arin", ""), &request())),
        code(names.transfer(conn, &game.player(1), Transfer::to(world), &request())),
    ] {
        assert_eq!(invalid, "invalid_input");
    }
    assert_eq!(*sent.lock().unwrap(), [""; 0]);
}

#[test]
fn a_bad_id_names_its_cause() {
    let message = |error: InvalidInput| error.to_string();
    assert_eq!(message(Actor::new("a\0b").unwrap_err()), "the actor contains a NUL character");
    assert_eq!(message(Owner::new("character", "").unwrap_err()), "the owner id is empty");
    assert_eq!(message(Owner::new("a:b", 1).unwrap_err()), "the owner kind contains ':'");
    assert_eq!(
        message(RequestId::new("x".repeat(129)).unwrap_err()),
        "the request id is longer than 128 bytes"
    );
    assert_eq!(Namespace::new("w\0", "character").unwrap_err(), InvalidInput::Nul(Field::Scope));
    assert_eq!(
        "world-1".parse::<Namespace>().unwrap_err(),
        InvalidInput::MissingColon(Field::Class)
    );
}

#[test]
fn impossible_rules_are_refused_when_the_registry_is_built() {
    for rules in [
        Rules::default().with_reservation_lifetime(Duration::ZERO),
        Rules::default().with_request_lifetime(Duration::MAX),
        Rules::default().with_cooldown(Duration::MAX),
        Rules::default().with_retention(Duration::ZERO),
        Rules::default().with_rename_hold(HoldLength::Between(DAY, HOUR)),
        Rules::default().with_release_hold(HoldLength::Exactly(Duration::ZERO)),
        Rules::default().with_hold_quota(0),
        Rules::default().with_placeholder_prefix(""),
    ] {
        assert_eq!(code(PgNameRegistry::new(rules.clone())), "invalid_input");
        assert_eq!(code(PgNameRegistry::default().with_class("guild", rules)), "invalid_input");
    }
    assert!(RateLimit::new("rename", 0, HOUR).is_err());
}

#[test]
fn the_longest_ids_and_names_fit_every_index_and_stay_text() {
    let game = Game::new();
    let mut random = fastrand::Rng::with_seed(1);
    let mut long = |start: &str| {
        let rest: String = (start.len()..MAX_ID_BYTES).map(|_| random.alphanumeric()).collect();
        format!("{start}{rest}")
    };
    let namespace = Namespace::new(long("'); DROP TABLE x; --:"), &long("{\"")).unwrap();
    let (actor, owner) =
        (Actor::new(long("\\,(")).unwrap(), Owner::new(&long("%"), long("a:b")).unwrap());
    let id = RequestId::new(long("$1")).unwrap();
    let (names, conn) = (&game.names, &mut game.connect());

    let created = names
        .claim(conn, &Subject::creation(&namespace, &actor, &owner), "x'--y", &id)
        .unwrap()
        .into_inner();
    assert_eq!((&created.namespace, &created.owner), (&namespace, &owner));

    let name: String = (0..128).map(|_| random.char('\u{20000}'..'\u{2A000}')).collect();
    let subject = Subject::existing(&namespace, &actor, &owner);
    let _ = names.force_rename(conn, &subject, ForcedRename::to(&name, "why"), &request()).unwrap();
    assert_eq!(names.lookup(conn, &namespace, &name).unwrap().unwrap().owner, owner);
}

#[test]
fn each_call_is_one_statement_and_the_token_is_in_none() {
    let game = Game::new();
    let (mut conn, sent) = watched(&game);
    let (names, conn) = (&game.names, &mut conn);

    names.check(conn, &game.world, "Arin").unwrap();
    let reservation = names.reserve(conn, &game.newcomer(1), "Arin").unwrap();
    let stored = game.dump();
    let _ = names.commit(conn, &game.newcomer(1), &reservation.token, &request()).unwrap();
    names.cancel(conn, &game.player(1), &reservation.token).unwrap();
    let _ = names.claim(conn, &game.player(1), "Mira", &request()).unwrap();
    names.lookup(conn, &game.world, "Mira").unwrap();

    let sent = sent.lock().unwrap().clone();
    assert_eq!(sent.len(), 6);
    assert_eq!(
        number(
            conn,
            "SELECT count(*) FROM pg_prepared_statements WHERE statement LIKE '%name_registry%' AND statement NOT LIKE '%pg_prepared%'"
        ),
        6
    );

    let plain = reservation.token.expose();
    let bytes =
        base64::Engine::decode(&base64::engine::general_purpose::URL_SAFE_NO_PAD, &plain).unwrap();
    let hex = bytes.iter().fold(String::new(), |hex, byte| format!("{hex}{byte:02x}"));
    let everything = format!("{sent:?} {stored} {reservation:?}");
    assert!(everything.contains("Arin"));
    for form in [plain, hex, format!("{bytes:?}")] {
        assert!(!everything.contains(&form));
    }
}

#[test]
fn the_ends_of_time_and_of_positions_get_an_empty_answer_or_a_typed_error() {
    use chrono::{DateTime, Utc};

    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    let mut bearers = |time| names.bearers_at(conn, &game.world, "Arin", time).unwrap().len();
    assert_eq!([DateTime::<Utc>::MIN_UTC, DateTime::<Utc>::MAX_UTC].map(&mut bearers), [0, 1]);

    for far in [i64::MIN, -1, i64::MAX] {
        assert_eq!(code(names.read_events(conn, &game.world, far.into(), 1)), "outbox_gap");
        let history = names.history(conn, &game.world, &character(1), Page::after(far.into(), 9));
        assert_eq!(history.unwrap().len(), usize::from(far > 0));

        let (owners, hold) = ([(character(1), far.into())], HoldLength::Exactly(DAY));
        let answers = names.reclaim(conn, &game.world, &game_master(), &owners, hold, "why");
        assert_eq!(answers.unwrap(), [Err(Refusal::StaleVersion { current: 1.into() })]);
    }
}

#[test]
fn an_expected_version_is_honoured_or_refused_by_every_call_that_takes_a_subject() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();
    let token = game.token(&game.player(1), "Nova");
    let [stale, fresh] = [1, 2].map(|version| game.player(1).expecting(version.into()));

    assert_eq!(code(names.lift_owners_hold(conn, &stale, "Arin", &request())), "stale_version");
    assert_eq!(code(names.cancel(conn, &stale, &token)), "stale_version");
    assert_eq!(["Arin", "Nova"].map(|name| game.check(name).unwrap().code()), ["held", "taken"]);

    let _ = names.lift_owners_hold(conn, &fresh, "Arin", &request()).unwrap();
    names.cancel(conn, &fresh, &token).unwrap();
    assert_eq!(["Arin", "Nova"].map(|name| game.check(name)), [None, None]);

    let newcomer = game.newcomer(2).expecting(1.into());
    for error in
        [game.claim(&newcomer, "Luna").unwrap_err(), game.reserve(&newcomer, "Luna").unwrap_err()]
    {
        assert!(matches!(error, Error::InvalidInput(InvalidInput::VersionOfCreation)), "{error:?}");
    }
}
