//! Importing the host's table.

use name_registry::import::{
    self, Decision, Entry, Fate, Finding, Import, ImportError, Row, Stage, Summary,
};
use name_registry::regions::{World, WorldId};

use crate::game::*;

/// Character `n` has the `n`th name.
fn rows(names: &[&str]) -> Vec<Result<Row>> {
    (1..).zip(names).map(|(id, name)| Ok(Row::new("character", id, *name))).collect()
}

fn job(game: &Game) -> Import<'static> {
    Import::new(&game.names, &game.world, "launch").unwrap()
}

pub fn apply(game: &Game, import: &Import<'_>) -> Result<Summary> {
    import.apply(&mut game.connect(), |_| {})
}

pub fn report(game: &Game, import: &Import<'_>) -> Vec<Entry> {
    import.report(&mut game.conn(), Page::first(1000)).unwrap()
}

#[track_caller]
pub fn import_error<T: std::fmt::Debug>(result: Result<T>) -> ImportError {
    match result {
        Err(Error::Import(error)) => error,
        other => panic!("expected an import error, got {other:?}"),
    }
}

fn imported(game: &Game, rows: Vec<Result<Row>>) -> Vec<Entry> {
    let import = job(game);
    import.plan_rows(&mut game.connect(), rows).unwrap();
    assert_eq!(apply(game, &import).unwrap().stage, Stage::Done);
    report(game, &import)
}

#[test]
fn of_exact_duplicates_the_hosts_choice_keeps_the_name_and_nobody_is_dropped() {
    let game = Game::new();
    let ranked = [(1, "Bob", 10), (2, "bob", 30), (3, "Ｂob", 20), (4, "Arin", 0)];
    let report = imported(
        &game,
        ranked.map(|(id, name, rank)| Ok(Row::new("character", id, name).with_rank(rank))).into(),
    );

    assert_eq!(
        report.iter().map(|entry| entry.fate).collect::<Vec<_>>(),
        [Fate::Replace, Fate::Keep, Fate::Replace]
    );
    assert_eq!((game.holder("Bob"), game.holder("Arin")), (Some(2), Some(4)));
    for (id, entry) in [(1, &report[0]), (3, &report[2])] {
        let now = game.current(id).unwrap();
        assert!(now.needs_name && entry.new_name == Some(now.name));
        assert_eq!(game.history(id)[0].old_name.as_ref(), Some(&entry.name));
    }
    assert_eq!(
        game.names
            .name_history(&mut *game.conn(), &game.world, "BOB", Page::first(9))
            .unwrap()
            .len(),
        3
    );
    assert_eq!(refusal(game.claim(&game.newcomer(5), "BOB")), Refusal::Taken);
}

#[test]
fn twins_both_keep_their_names_and_keep_a_third_out() {
    let game = Game::new();
    let report = imported(&game, rows(&["MINT", "MlNT"]));
    assert!(report.len() == 2 && report.iter().all(|entry| entry.findings == [Finding::LookAlike]));
    assert_eq!((game.holder("mint"), game.holder("mlnt")), (Some(1), Some(2)));

    game.rename(2, "mlnt").unwrap();
    for id in [1, 2] {
        assert_eq!(refusal(game.claim(&game.newcomer(3), "M1NT")), Refusal::Taken);
        game.release(id);
    }
    game.create(3, "M1NT");
}

#[test]
fn names_that_break_the_policy_are_kept_unless_they_are_blank() {
    let game = Game::new();
    let long = "a".repeat(40);
    let report = imported(&game, rows(&["★별★", &long, "\u{3164}"]));

    assert_eq!((game.holder("★별★"), game.holder(&long)), (Some(1), Some(2)));
    assert!(game.current(3).unwrap().needs_name);
    let findings: Vec<_> = report.iter().map(|entry| &entry.findings[0]).collect();
    assert!(matches!(
        findings[..],
        [Finding::BreaksPolicy { .. }, Finding::BreaksPolicy { .. }, Finding::UnusableName { .. }]
    ));
}

#[test]
fn a_bad_row_is_reported_with_its_position_and_stops_nothing() {
    let game = Game::new();
    let mut input = rows(&["Arin", "Nul\0", &"별".repeat(1 << 20), "", "tab\tand\\N\n"]);
    input.extend(
        [
            Row::new("character", 1, "Again"),
            Row::new("character", "\0", "Mira"),
            Row::new("character", 8, "Nova"),
        ]
        .map(Ok),
    );

    let found: Vec<_> = imported(&game, input)
        .iter()
        .map(|entry| (i64::from(entry.position), entry.fate))
        .collect();
    let (replace, skip) = (Fate::Replace, Fate::Skip);
    assert_eq!(
        found,
        [(2, replace), (3, replace), (4, replace), (5, Fate::Keep), (6, skip), (7, skip)]
    );
    assert_eq!(
        (game.name_of(1).as_str(), game.holder("Nova"), game.holder("Mira")),
        ("Arin", Some(8), None)
    );
    assert_eq!(game.history(2)[0].old_name.as_deref(), Some("Nul\u{FFFD}"));
}

#[test]
fn a_killed_import_resumes_to_the_state_of_a_clean_run() {
    let names: Vec<_> = (0..60).map(|number| format!("Name {}", number % 45)).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let end_state = |game: &Game| {
        let state = |id| {
            (
                game.current(id).map(|now| (!now.needs_name).then_some(now.name)),
                game.history(id).len(),
            )
        };
        (1..=60).map(state).collect::<Vec<_>>()
    };
    let clean = Game::new();
    imported(&clean, rows(&names));

    let game = Game::new();
    let import = job(&game).with_batch_size(10).unwrap();
    let run = |batches_until_death: Option<u32>| {
        let (conn, mut batches) = (&mut game.connect(), 0);
        let backend = number(conn, "pg_backend_pid()");
        import.plan_rows(conn, rows(&names))?;
        import.apply(conn, |_| {
            batches += 1;
            if Some(batches) == batches_until_death {
                game.execute(&format!("SELECT pg_terminate_backend({backend}, 10000)"));
            }
        })
    };
    // Once among the rows that keep their names, and once among the losers.
    for batches in [3, 5] {
        assert_eq!(code(run(Some(batches))), "connection_lost");
    }
    let summary = run(None).unwrap();
    assert_eq!((summary.total, summary.done, summary.losers), (60, 60, 15));
    assert_eq!(end_state(&game), end_state(&clean));

    let before = game.dump();
    assert_eq!((run(None).unwrap(), game.dump()), (summary, before));
}

#[test]
fn a_player_who_renames_between_plan_and_apply_is_not_overwritten() {
    let game = Game::new();
    game.create(9, "Arin");
    game.create(8, "Mira");
    let (import, conn) = (job(&game), &mut game.connect());
    import.plan_rows(conn, rows(&["Old Name", "Nova", "Arin", "Mira"])).unwrap();
    import.rank(conn, |_, entry| Ok::<_, Error>(-i64::from(entry.position))).unwrap();

    game.create(1, "New Name");
    game.create(7, "NOVA");
    game.rename(9, "Paid").unwrap();
    game.create(6, "ARIN");
    let summary = apply(&game, &import).unwrap();

    assert_eq!([1, 7, 6, 4].map(|id| game.name_of(id)), ["New Name", "NOVA", "ARIN", "Mira"]);
    assert!([2, 3, 8].iter().all(|&id| game.current(id).unwrap().needs_name));
    let late = report(&game, &import)
        .into_iter()
        .filter(|entry| entry.findings.contains(&Finding::ChangedSincePlan));
    assert_eq!(
        late.map(|entry| entry.owner.unwrap()).collect::<Vec<_>>(),
        [1, 2, 3, 9].map(character)
    );
    assert_eq!((summary.changed_since_plan, game.history(8)[1].kind), (4, ChangeKind::Displaced));
}

#[test]
fn naming_is_paused_until_a_first_import_is_done() {
    let game = Game::new();
    let import = job(&game).with_batch_size(1).unwrap();
    import.plan_rows(&mut game.connect(), rows(&["Arin", "Mira", "Nova"])).unwrap();
    assert_eq!(
        (game.check("Nova"), game.count("name_registry.owners")),
        (Some(Refusal::Paused), 0)
    );

    let mut progress = Vec::new();
    let applied = import.apply(&mut game.connect(), |now| {
        assert_eq!(refusal(game.claim(&game.newcomer(9), "Nova")), Refusal::Paused);
        assert_eq!(game.holder("Arin"), Some(1));
        progress.push((now.done, now.total));
    });
    applied.unwrap();
    assert_eq!(progress[..3], [(1, 3), (2, 3), (3, 3)]);
    assert_eq!((game.holder("Nova"), game.check("Luna")), (Some(3), None));
}

#[test]
fn an_owner_that_a_world_creates_during_the_pause_is_not_overwritten() {
    let game = Game::new();
    let (subject, conn) = (game.newcomer(2), &mut game.connect());
    let (token, east) = (game.token(&subject, "Global"), World::new(&WorldId::new(1).unwrap()));
    let prepared = game.names.prepare(conn, &subject, &token, &east, &request()).unwrap();
    let import = job(&game);
    import.plan_rows(conn, rows(&["Arin", "Mira", "Nova"])).unwrap();

    let admission = conn.transaction(|conn| game.names.admit(conn, &prepared.into_inner()));
    let _ = game.names.confirm(conn, &admission.unwrap().into_inner()).unwrap();
    let summary = apply(&game, &import).unwrap();

    assert_eq!([1, 2, 3].map(|id| game.name_of(id)), ["Arin", "Global", "Nova"]);
    assert_eq!((summary.skipped, summary.changed_since_plan), (1, 1));
}

#[test]
fn before_the_import_a_contested_name_was_its_winners() {
    let (game, before) = (Game::new(), std::time::SystemTime::now() - HOUR);
    imported(&game, rows(&["Bob", "BOB"]));
    let bearers = game.names.bearers_at(&mut *game.conn(), &game.world, "bob", before.into());
    assert_eq!(bearers.unwrap()[0].then.owner, character(1));
}

#[test]
fn the_host_can_override_a_plan() {
    let game = Game::new();
    let (import, conn) = (job(&game), &mut game.connect());
    import.plan_rows(conn, rows(&["Bob", "bob", "BOB", "Rude", "Arin", ""])).unwrap();
    for (position, decision) in [
        (2, Decision::Keep),
        (3, Decision::Keep),
        (1, Decision::Rename("Bob the First")),
        (2, Decision::Rename("Arin")),
        (4, Decision::Placeholder),
    ] {
        import.decide(conn, position.into(), decision).unwrap();
    }
    for position in [6, 99] {
        assert_eq!(
            import_error(import.decide(conn, position.into(), Decision::Keep)),
            ImportError::ImpossibleDecision
        );
    }
    apply(&game, &import).unwrap();

    assert_eq!([1, 3, 5].map(|id| game.name_of(id)), ["Bob the First", "BOB", "Arin"]);
    assert!(game.current(2).unwrap().needs_name && game.current(4).unwrap().needs_name);
    assert_eq!(
        import_error(import.decide(conn, 1.into(), Decision::Keep)),
        ImportError::WrongStage(Stage::Done)
    );
}

#[test]
fn a_blocked_name_is_not_imported() {
    let game = Game::new();
    let block = staff::Block::new("Admin", "reserved");
    let _ = game
        .names
        .block(&mut *game.conn(), &game.world, &game_master(), block, &request())
        .unwrap();
    let report = imported(&game, rows(&["ADMIN"]));
    assert_eq!((&report[0].findings[..], report[0].fate), (&[Finding::Held][..], Fate::Replace));
}

#[test]
fn a_broken_stream_cannot_be_applied_and_its_pause_can_be_lifted() {
    let game = Game::new();
    let (import, conn) = (job(&game), &mut game.connect());
    assert_eq!(import_error(apply(&game, &import)), ImportError::UnknownJob);

    let broken = rows(&["Arin"]).into_iter().chain([Err(Error::LeaseLost)]);
    assert_eq!(code(import.plan_rows(conn, broken)), "lease_lost");
    assert_eq!(import_error(apply(&game, &import)), ImportError::WrongStage(Stage::Staging));
    let other = Import::new(&game.names, &game.world, "other").unwrap();
    assert!(matches!(import_error(other.plan_rows(conn, rows(&[]))), ImportError::OtherJob { .. }));

    import.abandon(conn).unwrap();
    game.create(9, "Arin");
}

#[test]
fn importing_a_table_again_adds_only_what_is_new() {
    let game = Game::new();
    imported(&game, rows(&["Arin", "Mira"]));
    job(&game).delete_report(&mut game.conn()).unwrap();
    game.rename(2, "Luna").unwrap();

    let report = imported(&game, rows(&["Arin", "Mira", "Nova"]));
    assert_eq!([1, 2, 3].map(|id| game.name_of(id)), ["Arin", "Luna", "Nova"]);
    assert!(matches!(&report[..], [entry] if entry.findings == [Finding::AlreadyRegistered]));
}

#[test]
fn erasure_reaches_an_imports_report() {
    let game = Game::new();
    imported(&game, rows(&["★Secret★"]));
    game.names.erase_owner(&mut *game.conn(), &game.world, &character(1)).unwrap();
    assert!(!game.dump().to_lowercase().contains("secret"));
}

#[test]
fn drift_finds_what_is_missing_different_or_extra() {
    let game = Game::new();
    for (id, name) in [(1, "Zoë"), (2, "Mira"), (4, "Extra"), (5, "Gone")] {
        game.create(id, name);
    }
    game.release(5);
    let before = game.dump();

    let drift = import::drift(
        &game.names,
        &mut game.connect(),
        &game.world,
        rows(&["Zoe\u{308} ", "MIRA", "Nova"]),
    )
    .unwrap();
    let found: Vec<_> = drift
        .differences
        .iter()
        .map(|one| (one.in_host.as_deref(), one.in_registry.as_deref()))
        .collect();
    assert_eq!(found, [(Some("MIRA"), Some("Mira")), (Some("Nova"), None), (None, Some("Extra"))]);
    assert_eq!((drift.total, game.dump()), (3, before));
}

#[test]
fn a_plan_that_another_replaces_fails_and_leaves_no_rows() {
    let game = Game::new();
    let overtaken = rows(&["Secret", "Mira"]).into_iter().inspect(|_| {
        job(&game).plan_rows(&mut game.connect(), rows(&["Arin"])).unwrap();
    });
    assert_eq!(
        import_error(job(&game).plan_rows(&mut game.connect(), overtaken)),
        ImportError::UnknownJob
    );
    assert!(!game.dump().contains("Secret"));
    assert_eq!(apply(&game, &job(&game)).unwrap().total, 1);
}

#[test]
fn a_newcomers_reservation_yields_to_an_old_name() {
    let game = Game::new();
    let token = game.token(&game.newcomer(9), "Arin");
    imported(&game, rows(&["Arin"]));
    assert_eq!(
        (game.holder("Arin"), refusal(game.commit(&game.newcomer(9), &token))),
        (Some(1), Refusal::Taken)
    );
}

#[test]
fn an_imported_twin_can_be_restored_beside_its_old_twin_but_not_beside_a_new_one() {
    let game = Game::new();
    imported(&game, rows(&["용사l", "용사ㅣ"]));
    let restore =
        || game.names.restore(&mut *game.conn(), &game.player(1), IfTaken::Refuse, &request());

    game.release(1);
    assert_eq!(restore().unwrap().into_inner().new_name.unwrap(), "용사l");

    game.release(1);
    game.release(2);
    game.create(3, "용사1");
    assert_eq!(refusal(restore()), Refusal::Taken);
}

#[test]
fn an_applied_job_is_listed_and_refuses_another_input() {
    let game = Game::new();
    let plan = |import: Import<'_>| import.plan_rows(&mut game.connect(), rows(&["Arin", "Mira"]));
    plan(job(&game).with_input("the rehearsal")).unwrap();
    plan(job(&game).with_input("the table")).unwrap();
    apply(&game, &job(&game)).unwrap();

    assert_eq!(plan(job(&game).with_input("the table")).unwrap().stage, Stage::Done);
    assert_eq!(plan(job(&game)).unwrap().stage, Stage::Done);
    assert_eq!(import_error(plan(job(&game).with_input("the rehearsal"))), ImportError::OtherInput);

    let list = || import::jobs(&game.names, &mut game.conn(), &game.world).unwrap();
    let [done] = &list()[..] else { panic!() };
    assert_eq!(
        (&*done.name, done.stage, done.done, done.sources.len()),
        ("launch", Stage::Done, 2, 0)
    );
    assert!(done.paused_at.is_some() && done.paused_at < done.done_at);
    job(&game).delete_report(&mut game.conn()).unwrap();
    assert_eq!(list(), []);
}

#[test]
fn drift_does_not_take_a_namespace_that_has_gone_for_an_empty_one() {
    let game = Game::new();
    let other = game.neighbour();
    for number in [2, 3] {
        game.create_in(&world(number), 1, "Arin");
    }
    game.merge(&world(2), &world(1), 100);
    game.move_to(&other, &world(3)).unwrap();
    let drift = |number| {
        code(import::drift(&game.names, &mut game.connect(), &world(number), rows(&["Arin"])))
    };
    assert_eq!([2, 3].map(drift), ["merged", "moved"]);
}
