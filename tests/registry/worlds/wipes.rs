//! Emptying a namespace for a fresh start.

use name_registry::name::Separators;
use name_registry::outbox::{Position, Start};
use name_registry::worlds::{ExpectedNames, Move, MoveError};

use super::moves::problem;
use super::{chat, lived_in, rows_of, tables_of};
use crate::crashes::crash_at;
use crate::game::*;

fn wipe(game: &Game, world: &Namespace, names: u64) -> Result<()> {
    game.names.wipe(&mut *game.conn(), world, ExpectedNames(names), |_| {})
}

/// Does an effect for the first event of world 1, and returns its position.
fn give_a_gift(game: &Game) -> Result<Position> {
    let (names, chat, conn) = (&game.names, &chat(&game.world), &mut game.connect());
    names.subscribe(conn, chat, Start::Oldest)?;
    let event = names.poll(conn, chat)?.unwrap().events()[0].clone();
    assert!(
        effect::once(conn, "gift", &event, |_| Ok::<_, Error>(()))?.is_some(),
        "the effect was skipped"
    );
    Ok(event.position)
}

#[test]
fn a_wipe_needs_the_number_of_names_and_leaves_nothing_personal() -> Result<()> {
    let game = lived_in()?;
    let group = &[world(1), world(3)];
    game.create_in(&world(2), 1, "Stays");
    let (before, staying) = (rows_of(&game, group), rows_of(&game, &[world(2)]));
    let names = game.names.audit(&mut *game.conn(), &game.world)?.names;

    assert_eq!(problem(wipe(&game, &world(1), names + 1)), MoveError::OtherCount(names));
    assert_eq!(code(wipe(&game, &world(3), 0)), "merged");
    assert_eq!(rows_of(&game, group), before);

    wipe(&game, &world(1), names)?;
    assert_eq!(
        Vec::from_iter(tables_of(&rows_of(&game, group))),
        ["admissions", "effects", "namespaces"]
    );
    assert_eq!(rows_of(&game, &[world(2)]), staying);
    for world in group {
        assert_eq!(game.create_in(world, 1, "Nova").version, 1.into());
    }
    assert_eq!(
        problem(wipe(&game, &world(1), names)),
        MoveError::OtherCount(1),
        "not again after the launch"
    );
    Ok(())
}

#[test]
fn a_reader_from_before_a_wipe_is_told_and_no_effect_is_skipped() -> Result<()> {
    let game = Game::new();
    let (names, here, conn) = (&game.names, &game.world, &mut game.connect());
    game.create(1, "Arin");
    let read = give_a_gift(&game)?;

    wipe(&game, here, 1)?;
    game.create(1, "Arin");
    assert_eq!(code(names.poll(conn, &chat(here))), "unknown_consumer");
    assert_eq!(code(names.read_events(conn, here, read, 9)), "outbox_gap");
    assert!(give_a_gift(&game)? > read);
    Ok(())
}

#[test]
fn a_new_owner_of_an_old_id_has_nothing_to_do_with_the_old_one() -> Result<()> {
    let game = Game::with(with_holds());
    game.create_in(&world(2), 1, "Arin");
    game.transfer(&player_in(2, 1), Transfer::to(&world(1)))?;
    game.transfer(&player_in(1, 1), Transfer::to(&world(3)))?;
    wipe(&game, &world(1), 0)?;

    game.create(1, "Mira");
    game.transfer(&player_in(1, 1), Transfer::to(&world(3)).with_owner(&character(2)))?;
    game.names.erase_owner(&mut *game.conn(), &world(3), &character(2))?;
    assert_eq!(game.holder_in(&world(3), "Arin"), Some(1));

    // The old one is still followed past the gap.
    let erased = game.names.erase_owner(&mut *game.conn(), &world(3), &character(1))?;
    assert_eq!(
        erased.into_iter().map(|change| change.namespace).collect::<Vec<_>>(),
        [world(2), world(3)]
    );
    Ok(())
}

#[test]
fn an_interrupted_wipe_keeps_the_namespace_closed_until_it_is_repeated() -> Result<()> {
    let mut game = Game::new();
    for step in [2, 3, 4, 6, 12, 19] {
        game.create(1, "Arin");
        assert!(!crash_at([&game, &game], step, |conn, _| game.names.wipe(
            conn,
            &game.world,
            ExpectedNames(1),
            |_| {}
        )));
        assert_eq!(
            refusal(game.claim(&game.newcomer(2), "Mira")),
            Refusal::Paused,
            "at step {step}"
        );
        wipe(&game, &game.world, 1)?;
    }

    let other_keys = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.create(1, "Arin");
    game.names = PgNameRegistry::new(Rules::default().with_policy(other_keys))?;
    wipe(&game, &game.world, 1)?;
    game.create(1, "Arin");
    Ok(())
}

#[test]
fn a_scope_can_be_used_again_after_its_world_has_moved_but_not_while_it_moves() -> Result<()> {
    let old = Game::new();
    let (new, there) = (old.neighbour(), database("there"));
    old.create(1, "Arin");
    old.begin_move(&new, Move::new(&old.world, &there))?;
    assert_eq!(refusal(wipe(&old, &old.world, 1)), Refusal::Paused);

    old.finish_move(&new, Move::new(&old.world, &there))?;
    wipe(&old, &old.world, 0)?;
    old.create(1, "Mira");
    assert_eq!(new.name_of(1), "Arin");
    Ok(())
}

#[test]
fn no_effect_is_skipped_for_the_marks_of_another_world_of_that_name() -> Result<()> {
    let (there, here) = (database("there"), &world(1));
    let [beta, young, unused] = &[(); 3].map(|()| Game::new());
    young.create(1, "Arin");
    beta.create(1, "Arin");
    give_a_gift(beta)?;

    beta.begin_move(unused, Move::new(here, &there))?;
    beta.names.abandon_move(
        &mut *beta.conn(),
        Some(&mut *unused.conn()),
        Move::new(here, &there),
    )?;
    unused.create(1, "Mira");
    give_a_gift(unused)?;

    wipe(beta, here, 1)?;
    young.move_to(beta, here)?;
    give_a_gift(beta).map(drop)
}

#[test]
fn wiping_a_predecessor_that_has_moved_leaves_its_successor_closed() -> Result<()> {
    let old = lived_in()?;
    old.move_to(&old.neighbour(), &old.world)?;
    wipe(&old, &world(3), 0)?;
    old.create_in(&world(3), 1, "Vega");
    assert_eq!(code(old.claim(&old.newcomer(9), "Vega")), "moved");
    Ok(())
}

#[test]
fn a_source_whose_target_can_no_longer_answer_is_emptied_and_stays_closed() -> Result<()> {
    let old = Game::new();
    let (new, there) = (old.neighbour(), database("there"));
    old.create(1, "Arin");
    let order = Move::new(&old.world, &there);
    old.begin_move(&new, order)?;
    assert!(!crash_at([&old, &new], 6, |source, target| old.names.finish_move(
        source,
        target,
        order,
        |_| {}
    )));
    wipe(&new, &new.world, 1)?;
    assert_eq!(problem(old.finish_move(&new, order)), MoveError::OtherTarget);

    wipe(&old, &old.world, 1)?;
    old.names.erase_account(&mut *old.conn(), &account(1), &[])?;
    assert_eq!((old.count("name_registry.owners"), code(old.rename(1, "Mira"))), (0, "moved"));
    Ok(())
}

#[test]
fn a_move_does_not_take_over_an_interrupted_wipe() -> Result<()> {
    let (old, new, there) = (Game::new(), Game::new(), database("there"));
    let order = Move::new(&old.world, &there);
    old.create(1, "Arin");
    old.begin_move(&old.neighbour(), order)?;
    old.names.abandon_move(&mut *old.conn(), None, order)?;

    new.create(1, "Mira");
    assert!(!crash_at([&new, &new], 2, |conn, _| new.names.wipe(
        conn,
        &new.world,
        ExpectedNames(1),
        |_| {}
    )));
    assert_eq!(problem(old.begin_move(&new, order)), MoveError::InUse(world(1)));
    Ok(())
}
