//! Moves that crash or are given up.

use name_registry::worlds::{Begun, ExpectedNames, Move, MoveError};

use super::moves::{problem, takes_writes};
use super::rows_of;
use crate::crashes::crash_at;
use crate::game::*;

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
