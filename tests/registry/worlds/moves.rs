//! Moving a namespace to another database.

use std::time::Duration;

use name_registry::import::{Import, Row};
use name_registry::name::Separators;
use name_registry::outbox::Start;
use name_registry::staff::Block;
use name_registry::worlds::{Move, MoveError, Progress};

use super::{chat, lived_in, rows_of, tables_of, tables_with_a_namespace};
use crate::game::*;

#[track_caller]
pub fn problem<T: std::fmt::Debug>(result: Result<T>) -> MoveError {
    match result {
        Err(Error::Move(problem)) => problem,
        other => panic!("expected a problem with the move, got {other:?}"),
    }
}

pub fn takes_writes(game: &Game) -> bool {
    let create =
        |conn: &mut PgConnection| game.names.claim(conn, &game.newcomer(999), "Probe", &request());
    match rolled_back(&mut game.conn(), create) {
        Ok(_) => true,
        Err(Error::Refused(Refusal::Paused) | Error::Moved { .. }) => false,
        Err(other) => panic!("{other:?}"),
    }
}

pub fn state(game: &Game) -> NamespaceState {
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
