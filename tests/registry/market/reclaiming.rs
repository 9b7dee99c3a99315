//! Freeing the names of inactive owners.

use std::collections::BTreeSet;

use name_registry::staff::HoldFilter;

use crate::game::*;

fn window() -> HoldLength {
    HoldLength::Between(10 * DAY, 17 * DAY)
}

fn batch(ids: impl IntoIterator<Item = i64>) -> Vec<(Owner, Version)> {
    ids.into_iter().map(|id| (character(id), 1.into())).collect()
}

fn reclaim(game: &Game, owners: &[(Owner, Version)]) -> Vec<&'static str> {
    let answers = game.names.reclaim(
        &mut *game.conn(),
        &game.world,
        &game_master(),
        owners,
        window(),
        "inactive",
    );
    let label = |answer: Result<Outcome<Change>, Refusal>| match answer {
        Ok(Outcome::Applied(_)) => "applied",
        Ok(Outcome::Replayed(_)) => "replayed",
        Err(refusal) => refusal.code(),
    };
    answers.unwrap().into_iter().map(label).collect()
}

#[test]
fn owners_stay_with_placeholders_and_whoever_has_stirred_is_skipped() {
    let game = Game::new();
    game.import(&game.world, [(1, "Arin"), (2, "Mira"), (3, "Nova"), (4, "Luna"), (5, "")]);
    game.rename(2, "Back Again").unwrap();
    game.token(&game.player(3), "Choosing");
    game.release(4);

    let skipped = ["stale_version", "owner_busy", "released", "unchanged", "unknown_owner"];
    assert_eq!(reclaim(&game, &batch(1..=6)), [&["applied"][..], &skipped].concat());
    let change = game.history(1).pop().unwrap();
    assert_eq!(
        (change.kind, change.needs_name, change.reason.as_deref()),
        (ChangeKind::Displaced, true, Some("inactive"))
    );

    // A run that is started again takes nothing from an owner that has come back.
    game.rename(1, "Arin").unwrap();
    assert_eq!(reclaim(&game, &batch(1..=6)), [&["replayed"][..], &skipped].concat());
    assert_eq!(game.name_of(1), "Arin");
}

#[test]
fn names_open_at_secret_times_in_the_window() {
    let game = Game::new();
    game.import(&game.world, (1..=200).map(|id| (id, format!("Name {id}"))));
    let conn = &mut game.connect();
    conn.batch_execute("BEGIN").unwrap();
    game.names
        .reclaim(conn, &game.world, &game_master(), &batch(1..=200), window(), "inactive")
        .unwrap();
    // Those with a higher `objsubid` are Citus's own, on its shards.
    let tickets = "pg_locks WHERE locktype = 'advisory' AND objsubid <= 2 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
    assert!(
        game.count_on_all_nodes(tickets) < 9,
        "a batch does not fill the server's table of locks"
    );
    game.create(999, "Bystander");
    conn.batch_execute("COMMIT").unwrap();

    let holds =
        game.names.holds(conn, &game.world, HoldFilter::default(), Page::first(999)).unwrap();
    assert_eq!(holds.iter().map(|hold| hold.ends_at).collect::<BTreeSet<_>>().len(), 200);
    assert_eq!(game.check("Name 7"), Some(Refusal::Held { until: None }));
    let open = || (1..=200).filter(|id| game.check(&format!("Name {id}")).is_none()).count();
    game.pass_time(9 * DAY + 23 * HOUR);
    assert_eq!(open(), 0);
    game.pass_time(4 * DAY);
    assert!((20..180).contains(&open()));
    game.pass_time(4 * DAY);
    assert_eq!(open(), 200);
}

#[test]
fn one_who_returns_retakes_a_name_that_is_still_free_whatever_the_cooldown_and_the_policy() {
    let game = Game::with(Rules::default().with_cooldown(365 * DAY));
    game.import(&game.world, [(1, "★Arin★"), (2, "Mira")]);
    reclaim(&game, &batch([1, 2]));
    game.pass_time(30 * DAY);
    game.create(3, "Mira");

    let lost =
        |id| game.names.status(&mut *game.conn(), &game.world, &character(id)).unwrap().lost_name;
    assert_eq!(code(game.rename(2, &lost(2).unwrap())), "taken");
    assert_eq!(code(game.rename(2, "★Arin★")), "character_not_allowed");
    game.rename(1, &lost(1).unwrap()).unwrap();
    assert_eq!((game.name_of(1).as_str(), lost(1)), ("★Arin★", None));
}

#[test]
fn a_rename_in_flight_wins() {
    let game = Game::new();
    game.create(1, "Arin");
    let (_, answers) = game.overlap(
        |conn| game.names.claim(conn, &game.player(1), "Mira", &request()).unwrap(),
        |conn| {
            game.names
                .reclaim(conn, &game.world, &game_master(), &batch([1]), window(), "inactive")
                .unwrap()
        },
    );
    assert_eq!(answers, [Err(Refusal::StaleVersion { current: 2.into() })]);
}

#[test]
fn bad_input_changes_nothing() {
    let game = Game::new();
    game.create(1, "Arin");
    let error = |owners: &[_], hold, reason| match game.names.reclaim(
        &mut *game.conn(),
        &game.world,
        &game_master(),
        owners,
        hold,
        reason,
    ) {
        Err(Error::InvalidInput(error)) => error,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        error(&batch([1]), HoldLength::Between(DAY, HOUR), "why"),
        InvalidInput::BackwardWindow
    );
    assert_eq!(error(&batch([1, 1]), window(), "why"), InvalidInput::RepeatedOwner);
    assert_eq!(error(&batch([1]), window(), ""), InvalidInput::Empty(Field::Reason));
    assert!(matches!(error(&batch(0..=1000), window(), "why"), InvalidInput::Count { .. }));
    assert_eq!((reclaim(&game, &[]).len(), game.name_of(1).as_str()), (0, "Arin"));
}

#[test]
fn an_owner_retakes_a_name_that_stood_beside_a_look_alike() {
    let game = Game::new();
    game.create(1, "Amy");
    game.import(&game.world, [(2, "Arny")]);
    assert_eq!(reclaim(&game, &batch([2])), ["applied"]);
    game.rename(2, "Arny").unwrap();
}
