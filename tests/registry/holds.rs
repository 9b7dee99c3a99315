//! Names that nobody bears and not everybody may take.

use std::collections::HashSet;

use crate::game::*;

fn with_rename_hold() -> Game {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    game.create(1, "BOB");
    game.rename(1, "Mira").unwrap();
    game
}

#[test]
fn a_former_name_is_held_for_its_actor_and_then_free_with_no_sweep() {
    let game = with_rename_hold();
    assert_eq!(game.holder("BOB"), None);
    for name in ["bob", "B0B"] {
        let Refusal::Held { until: Some(until) } = refusal(game.claim(&game.newcomer(2), name))
        else {
            panic!()
        };
        assert_eq!((until - game.history(1)[1].changed_at).num_minutes(), 24 * 60);
    }

    game.rename(1, "BOB").unwrap();
    assert!(matches!(game.check("Mira"), Some(Refusal::Held { .. })));
    game.pass_time(DAY);
    game.create(2, "Mira");
}

#[test]
fn only_the_latest_former_name_is_held() {
    let game = with_rename_hold();
    for number in 2..12 {
        game.rename(1, &format!("Name {number}")).unwrap();
    }
    // A change of case leaves no name behind, so it must not displace the hold.
    game.rename(1, "NAME 11").unwrap();

    let held: Vec<_> =
        (2..11).filter(|number| game.check(&format!("Name {number}")).is_some()).collect();
    assert_eq!((held, game.check("BOB")), (vec![10], None));
}

#[test]
fn a_lapsed_reservation_of_a_held_name_leaves_the_hold_as_it_was() {
    let game = with_rename_hold();
    let Some(Refusal::Held { until: Some(until) }) = game.check("BOB") else { panic!() };

    game.token(&game.player(1), "BOB");
    game.pass_time(HOUR);
    assert_eq!(game.names.sweep(&mut *game.conn()).unwrap().claims, 1);
    assert_eq!(game.check("BOB"), Some(Refusal::Held { until: Some(until - HOUR) }));
}

#[test]
fn a_hold_is_used_up_by_another_character_of_the_account_that_the_host_named() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    game.create(1, "BOB");
    game.claim(&game.player(1).with_account(&account(1)), "Mira").unwrap();
    let second = Subject::creation(&game.world, &account(1), &character(2));
    game.claim(&second, "BOB").unwrap();
    let _ = game.names.release(&mut *game.conn(), &game.as_staff(2), &request()).unwrap();
    assert_eq!(game.check("BOB"), None);
}

#[test]
fn a_random_end_lies_in_its_window_and_only_staff_see_it() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Between(DAY, 2 * DAY)));
    let mut lengths = HashSet::new();
    for id in 2..8 {
        let name = format!("Sniped {id}");
        game.create(id, &name);
        let released = game.release(id);

        assert_eq!(refusal(game.claim(&game.newcomer(99), &name)), Refusal::Held { until: None });
        let export = game.names.export_account(&mut *game.conn(), &account(id), &[]).unwrap();
        assert_eq!((export.claims[0].kind, export.claims[0].ends_at), (ClaimKind::Vacated, None));

        let explained = game.names.explain(&mut *game.conn(), &game.world, &name).unwrap();
        let length = explained.obstacles[0].claim.ends_at.unwrap() - released.changed_at;
        assert!((24..=48).contains(&length.num_hours()));
        lengths.insert(length.num_seconds());
    }
    assert!(lengths.len() > 1);
}

#[test]
fn a_name_held_before_launch_is_redeemed_without_a_token() {
    let game = Game::new();
    let id = request();
    let hold = || {
        game.names.hold(&mut *game.conn(), &game.world, &account(1), "Arin", 42 * DAY, &id).unwrap()
    };
    let first = hold().into_inner();
    assert_eq!(hold(), Outcome::Replayed(first.clone()));

    assert_eq!(
        refusal(game.claim(&game.newcomer(2), "ARIN")),
        Refusal::Held { until: first.ends_at }
    );
    game.pass_time(41 * DAY);
    game.create(1, "Arin");
    assert_eq!(game.count("name_registry.claims"), 0);
}

#[test]
fn an_account_cannot_pass_its_quota_even_in_a_race() {
    let game = Game::with(Rules::default().with_hold_quota(2));
    let hold = |conn: &mut PgConnection, name: &str| {
        game.names.hold(conn, &game.world, &account(1), name, DAY, &request())
    };

    let results = game.race(6, |racer, conn| hold(conn, &format!("Name {racer}")));
    let (granted, refused): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    assert_eq!(
        refused.into_iter().map(refusal).collect::<Vec<_>>(),
        vec![Refusal::QuotaReached { quota: 2 }; 4]
    );

    let name = granted.into_iter().next().unwrap().unwrap().into_inner().name;
    let conn = &mut game.connect();
    assert!(hold(conn, &name).unwrap().is_applied(), "a renewal is not counted twice");
    assert_eq!(
        refusal(game.names.lift_hold(conn, &game.world, &account(2), &name, &request())),
        Refusal::NotHeld
    );
    assert!(
        game.names
            .lift_hold(conn, &game.world, &account(1), &name, &request())
            .unwrap()
            .is_applied()
    );
    assert_eq!(game.check(&name), None);
    assert!(hold(conn, "Another").unwrap().is_applied());
}

#[test]
fn a_hold_needs_a_valid_and_free_name() {
    let game = Game::new();
    game.create(1, "BOB");
    let hold = |name| {
        refusal(game.names.hold(&mut *game.conn(), &game.world, &account(2), name, DAY, &request()))
    };
    assert_eq!(hold("B0B"), Refusal::Taken);
    assert!(matches!(hold("<b>"), Refusal::Invalid(_)));
}
