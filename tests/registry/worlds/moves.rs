//! Moving a namespace to another database.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use diesel::connection::InstrumentationEvent;
use name_registry::import::{Import, Row};
use name_registry::name::Separators;
use name_registry::outbox::{Position, Start};
use name_registry::regions::World;
use name_registry::staff::{Block, HoldFilter};

use name_registry::worlds::{Begun, ExpectedNames, Move, MoveError, Progress};

use super::{chat, lived_in, rows_of, tables_of, tables_with_a_namespace};
use crate::game::*;

#[track_caller]
pub fn problem<T: std::fmt::Debug>(result: Result<T>) -> MoveError {
    match result {
        Err(Error::Move(problem)) => problem,
        other => panic!("expected a problem with the move, got {other:?}"),
    }
}

fn takes_writes(game: &Game) -> bool {
    let create =
        |conn: &mut PgConnection| game.names.claim(conn, &game.newcomer(999), "Probe", &request());
    match rolled_back(&mut game.conn(), create) {
        Ok(_) => true,
        Err(Error::Refused(Refusal::Paused) | Error::Moved { .. }) => false,
        Err(other) => panic!("{other:?}"),
    }
}

fn state(game: &Game) -> NamespaceState {
    game.names.health(&mut *game.conn(), &game.world).unwrap().state
}

#[test]
fn every_row_of_every_table_arrives_whatever_the_sessions_settings() -> Result<()> {
    let old = lived_in()?;
    let (new, group) = (old.neighbour(), &[world(1), world(3)]);
    old.create_in(&world(2), 1, "Stays");
    let (before, staying) = (rows_of(&old, group), rows_of(&old, &[world(2)]));
    assert_eq!(
        tables_of(&before),
        tables_with_a_namespace(&old),
        "the scene must fill every table"
    );

    old.execute(
        "SET DateStyle = 'SQL, DMY'; SET TimeZone = 'Asia/Seoul'; SET bytea_output = 'escape'",
    );
    new.execute("SET DateStyle = 'SQL, MDY'; SET array_nulls = off");
    old.move_to(&new, &world(1))?;
    for game in [&old, &new] {
        game.execute("RESET ALL");
    }

    assert_eq!(rows_of(&new, group), before);
    assert_eq!(rows_of(&old, &[world(2)]), staying);
    assert_eq!(
        Vec::from_iter(tables_of(&rows_of(&old, group))),
        ["admissions", "effects", "namespaces"]
    );
    Ok(())
}

#[test]
fn tokens_requests_and_consumers_go_on_in_the_target() -> Result<()> {
    let old = Game::new();
    let (new, names, id) = (old.neighbour(), &old.names, &request());
    names.subscribe(&mut *old.conn(), &chat(&old.world), Start::Oldest)?;
    let _ = names.claim(&mut *old.conn(), &old.newcomer(1), "Arin", id)?;
    let batch = names.poll(&mut *old.conn(), &chat(&old.world))?.unwrap();
    names.acknowledge(&mut *old.conn(), &batch)?;
    let (unread, token) = (old.create(2, "Mira"), old.token(&old.newcomer(3), "Nova"));

    old.move_to(&new, &old.world)?;
    assert!(matches!(
        names.claim(&mut *new.conn(), &old.newcomer(1), "Arin", id),
        Err(Error::AlreadyCreated(_))
    ));
    let committed = new.commit(&old.newcomer(3), &token)?;
    let batch = names.poll(&mut *new.conn(), &chat(&old.world))?.unwrap();
    let events = batch.events().iter().map(|event| (event.position, event.change.clone()));
    assert_eq!(events.collect::<Vec<_>>(), [(2.into(), unread), (3.into(), committed)]);
    Ok(())
}

#[test]
fn a_large_namespace_goes_in_pages_and_shows_progress() -> Result<()> {
    let old = Game::new();
    let (new, there) = (old.neighbour(), database("there"));
    old.import(&old.world, (1..=5_200).map(|id| (id, format!("Name{id}"))));
    // More rows with one key than a page has.
    old.execute(
        "INSERT INTO name_registry.requests (namespace, actor, request_id, part, ends_at)
         SELECT 'world-1:character', 'a', n, 0, 'tomorrow' FROM generate_series(1, 2600) AS n",
    );
    let (before, order) = (rows_of(&old, &[world(1)]), Move::new(&old.world, &there));

    let mut shown: Vec<Progress> = Vec::new();
    let _ = old
        .names
        .begin_move(&mut *old.conn(), &mut *new.conn(), order, |progress| shown.push(progress))?;
    assert!(shown.windows(2).all(|pair| (0..=2_600).contains(&(pair[1].done - pair[0].done))));
    assert_eq!(shown.last().map(|last| [last.done, last.total]), Some([before.len() as u64; 2]));
    old.finish_move(&new, order)?;
    assert_eq!(rows_of(&new, &[world(1)]), before);
    Ok(())
}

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

/// Two connections whose client dies when it is about to commit for the `commits`th time.
fn doomed(games: [&Game; 2], commits: usize) -> [PgConnection; 2] {
    let seen = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(1));
    games.map(|game| {
        let (mut conn, seen) = (game.connect(), seen.clone());
        conn.set_instrumentation(move |event: InstrumentationEvent<'_>| {
            let is_commit = matches!(event, InstrumentationEvent::CommitTransaction { .. });
            if is_commit && seen.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == commits {
                resume_unwind(Box::new(()));
            }
        });
        conn
    })
}

/// Returns whether the work got to its end.
pub fn crash_at(
    games: [&Game; 2],
    commits: usize,
    work: impl FnOnce(&mut PgConnection, &mut PgConnection) -> Result<()>,
) -> bool {
    let [mut source, mut target] = doomed(games, commits);
    catch_unwind(AssertUnwindSafe(|| work(&mut source, &mut target))).map(Result::unwrap).is_ok()
}

/// All the steps that change a stage come among the first and the last. Those between each take one page.
fn crash_points(commits: usize) -> impl Iterator<Item = usize> {
    (1..=commits).filter(move |step| *step < 12 || step % 9 == 0 || commits - step < 3)
}

#[test]
fn after_a_crash_at_any_step_at_most_one_side_writes_and_the_move_can_be_finished_or_abandoned()
-> Result<()> {
    let first = Game::new();
    let (second, names, there) = (first.neighbour(), &first.names, database("there"));
    first.create(1, "Arin");
    first.promise_in(&first.world, 2, "Wish");
    let (before, order) = (rows_of(&first, &[world(1)]), Move::new(&first.world, &there));
    let begin = |source: &mut PgConnection, target: &mut PgConnection| {
        names.begin_move(source, target, order, |_| {}).map(drop)
    };
    let finish = |source: &mut PgConnection, target: &mut PgConnection| {
        names.finish_move(source, target, order, |_| {})
    };
    let [mut old, mut new] = [&first, &second];
    old.move_to(new, &first.world)?;
    new.move_to(old, &first.world)?;

    let mut too_late = 0;
    for step in crash_points(40) {
        crash_at([old, new], step, begin);
        assert!(!takes_writes(new), "at step {step}");
        if step % 2 == 0 {
            crash_at([old, new], step / 2, |source, target| {
                names.abandon_move(source, Some(target), order)
            });
            names.abandon_move(&mut *old.conn(), None, order)?;
            assert!(takes_writes(old) && !takes_writes(new), "at step {step}");
        }

        old.begin_move(new, order)?;
        crash_at([old, new], step, finish);
        assert!(!takes_writes(old), "at step {step}");
        if takes_writes(new) {
            assert_eq!(
                problem(names.abandon_move(&mut *old.conn(), Some(&mut *new.conn()), order)),
                MoveError::TooLate
            );
            assert_eq!(
                names.begin_move(&mut *old.conn(), &mut *new.conn(), order, |_| {})?,
                Begun::HandedOver
            );
            too_late += 1;
        }
        old.begin_move(new, order)?;
        old.finish_move(new, order)?;
        assert_eq!(rows_of(new, &[world(1)]), before, "at step {step}");
        assert_eq!(old.count("name_registry.owners"), 0);
        (old, new) = (new, old);
    }
    assert!(
        (1..crash_points(40).count()).contains(&too_late),
        "the crashes must fall on both sides of the decision: {too_late}"
    );
    Ok(())
}

#[test]
fn an_abandoned_copy_never_opens_and_is_never_taken_for_a_later_one() -> Result<()> {
    let old = Game::new();
    let (new, other, there) = (old.neighbour(), old.neighbour(), database("there"));
    old.create(1, "Arin");
    let order = Move::new(&old.world, &there);
    assert_eq!(problem(old.finish_move(&new, order)), MoveError::NotMoving);

    old.begin_move(&new, order)?;
    let elsewhere = old.begin_move(&other, Move::new(&old.world, &database("elsewhere")));
    assert!(
        matches!(problem(elsewhere), MoveError::OtherMove { database, .. } if database == there)
    );
    old.names.abandon_move(&mut *old.conn(), None, order)?;
    old.rename(1, "Mira")?;
    assert_eq!(problem(old.finish_move(&new, order)), MoveError::NotMoving);

    old.begin_move(&other, order)?;
    assert_eq!(problem(old.finish_move(&new, order)), MoveError::Incomplete);
    old.finish_move(&other, order)?;
    assert_eq!((other.name_of(1), takes_writes(&new)), ("Mira".to_owned(), false));

    new.names.wipe(&mut *new.conn(), &new.world, ExpectedNames(1), |_| {})?;
    new.names.erase_account(&mut *new.conn(), &account(1), &[])?;
    assert!(!new.dump().contains("Arin"));
    Ok(())
}

#[test]
fn of_two_whole_copies_only_one_opens() -> Result<()> {
    let old = Game::new();
    let (one, other, there) = (old.neighbour(), old.neighbour(), database("there"));
    old.create(1, "Arin");
    let order = Move::new(&old.world, &there);
    old.begin_move(&one, order)?;
    old.begin_move(&other, order)?;

    assert!(!crash_at([&old, &one], 5, |source, target| old.names.finish_move(
        source,
        target,
        order,
        |_| {}
    )));
    assert_eq!(problem(old.finish_move(&other, order)), MoveError::OtherTarget);
    old.finish_move(&one, order)?;
    assert_eq!(problem(old.finish_move(&other, order)), MoveError::OtherTarget);
    assert_eq!([&old, &one, &other].map(takes_writes), [false, true, false]);
    Ok(())
}

#[test]
fn what_stands_in_the_way_is_named_before_anything_changes() -> Result<()> {
    let old = Game::new();
    let (new, there, here) = (old.neighbour(), database("there"), &old.world);
    let order = Move::new(here, &there);
    assert_eq!(problem(old.begin_move(&new, order)), MoveError::UnknownNamespace(world(1)));
    old.create(1, "Arin");

    let into_itself = old.names.begin_move(&mut old.connect(), &mut old.connect(), order, |_| {});
    assert_eq!(problem(into_itself), MoveError::InUse(world(1)));
    new.block_in(&world(2), Block::new("Rude", "why"));
    assert_eq!(
        problem(old.begin_move(&new, order.with_new_namespace(&world(2)))),
        MoveError::InUse(world(2))
    );

    let strict = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    let other_keys = PgNameRegistry::new(Rules::default().with_policy(strict))?;
    assert_eq!(
        code(other_keys.begin_move(&mut *old.conn(), &mut *new.conn(), order, |_| {})),
        "key_mismatch"
    );
    let bare = crate::database::TestDatabase::empty();
    assert_eq!(
        code(old.names.begin_move(&mut *old.conn(), &mut bare.connect(), order, |_| {})),
        "not_migrated"
    );
    let in_transaction = old
        .connect()
        .transaction(|conn| old.names.begin_move(conn, &mut *new.conn(), order, |_| {}));
    assert_eq!(code(in_transaction), "in_transaction");

    let departure = old.depart(&old.player(1), Transfer::to(&world(5)))?;
    assert_eq!(refusal(old.begin_move(&new, order)), Refusal::Pending);
    old.settle(&new, &departure);

    let import = Import::new(&old.names, here, "late")?;
    import.plan_rows(&mut old.conn(), [Ok::<_, Error>(Row::new("character", 2, "Mira"))])?;
    assert!(
        matches!(problem(old.begin_move(&new, order)), MoveError::UnfinishedJob { job, .. } if job == "late")
    );
    import.abandon(&mut old.conn())?;

    new.execute("UPDATE name_registry.ledger SET revision = revision + 1 WHERE entry = 'routines'");
    assert!(matches!(
        old.begin_move(&new, order),
        Err(Error::Setup(schema::SetupError::NewerSchema))
    ));
    assert!(takes_writes(&old) && state(&new) == NamespaceState::Unknown);
    Ok(())
}

#[test]
fn a_namespace_can_get_another_name_on_its_way() -> Result<()> {
    let old = lived_in()?;
    let (new, there, renamed) = (old.neighbour(), database("there"), &world(7));
    new.create(1, "Mira");
    let order = Move::new(&old.world, &there).with_new_namespace(renamed);
    let as_its_predecessor = old.begin_move(&new, order.with_new_namespace(&world(3)));
    assert_eq!(problem(as_its_predecessor), MoveError::InUse(world(3)));
    old.begin_move(&new, order)?;
    old.finish_move(&new, order)?;

    assert_eq!([&world(1), renamed].map(|world| new.holder_in(world, "Mira")), [Some(1), Some(1)]);
    assert!(
        matches!(old.rename(1, "Nova"), Err(Error::Moved { namespace, .. }) if namespace == *renamed)
    );
    assert!(
        matches!(new.claim(&player_in(3, 1), "Vega"), Err(Error::Merged { into, .. }) if into == *renamed)
    );
    let export = new.names.export_owner(&mut *new.conn(), renamed, &character(101))?;
    assert!(export.changes.iter().any(|change| change.namespace == world(3)), "{export:?}");
    assert_eq!(
        new.names.export_owner(&mut *new.conn(), &world(1), &character(1))?.changes.len(),
        1
    );
    Ok(())
}

#[test]
fn a_move_that_cannot_get_its_locks_leaves_the_players_alone() -> Result<()> {
    let old = Game::with(Rules::default().with_wait_limit(Duration::from_millis(50)));
    let new = old.neighbour();
    old.create(1, "Arin");
    old.connect().transaction(|conn| {
        let _ = old.names.claim(conn, &old.player(1), "Mira", &request())?;
        assert_eq!(code(old.move_to(&new, &old.world)), "lock_timeout");
        Ok::<_, Error>(())
    })?;
    assert!(takes_writes(&old));
    Ok(())
}

#[test]
fn the_steps_that_the_other_database_rests_on_are_committed_durably() -> Result<()> {
    let old = Game::on(crate::database::TestDatabase::migrated(), Vec::new(), Rules::default());
    let new = Game::on(crate::database::TestDatabase::migrated(), Vec::new(), Rules::default());
    old.create(1, "Arin");
    for game in [&old, &new] {
        game.execute(
            "SET synchronous_commit = off;
             CREATE FUNCTION check_commit() RETURNS trigger LANGUAGE plpgsql AS $$
                 BEGIN ASSERT current_setting('synchronous_commit') <> 'off'; RETURN NULL; END $$;
             CREATE CONSTRAINT TRIGGER check_commit AFTER UPDATE ON name_registry.moves INITIALLY DEFERRED FOR EACH ROW
                 WHEN (new.stage <> old.stage OR (new.stage = 'arriving' AND new.part IS NULL)) EXECUTE FUNCTION check_commit()",
        );
    }
    old.move_to(&new, &old.world)
}

#[test]
fn halves_of_two_owners_transfers_that_moves_bring_together_are_not_one_owner() -> Result<()> {
    let [first, second, third] = &[(); 3].map(|()| Game::new());
    for (game, name) in [(first, "Arin"), (second, "Stranger")] {
        game.create(1, name);
        game.transfer(&game.player(1), Transfer::to(&world(2)))?;
    }
    second.move_to(third, &world(1))?;
    first.move_to(second, &world(1))?;

    second.names.erase_owner(&mut *second.conn(), &world(1), &character(1))?;
    assert_eq!(second.holder_in(&world(2), "Stranger"), Some(1));
    Ok(())
}
