//! Creating and renaming inside the host's transaction.

use crate::game::*;

#[test]
fn a_rename_frees_the_old_name_and_is_recorded() {
    let game = Game::new();
    game.create(1, "Arin");
    let change =
        game.commit(&game.player(1), &game.token(&game.player(1), "  아린\u{3000}공주 ")).unwrap();

    assert_eq!(
        (change.kind, change.version, &change.actor),
        (ChangeKind::Renamed, 2.into(), &Some(account(1)))
    );
    assert_eq!(steps(&game.history(1)), ["- > Arin", "Arin > 아린 공주"]);
    assert_eq!(game.history(1)[1], change);
    assert_eq!((game.holder("아린 공주"), game.check("Arin")), (Some(1), None));
}

#[test]
fn a_refusal_leaves_the_hosts_transaction_usable() {
    let game = Game::new();
    game.create(1, "Arin");
    game.execute("CREATE TABLE log (entry text)");

    let result = game.connect().transaction(|conn| {
        conn.batch_execute("INSERT INTO log VALUES ('before')")?;
        assert_eq!(
            refusal(game.names.claim(conn, &game.newcomer(2), "Arin", &request())),
            Refusal::Taken
        );
        assert_eq!(
            refusal(game.names.claim(conn, &game.player(2), "Mira", &request())),
            Refusal::UnknownOwner
        );
        conn.batch_execute("INSERT INTO log VALUES ('after')")?;
        game.names.claim(conn, &game.newcomer(2), "Mira", &request())
    });

    assert!(result.unwrap().is_applied());
    assert_eq!((game.count("log"), game.holder("Mira")), (2, Some(2)));
}

#[test]
fn a_rollback_leaves_name_reservation_and_token_as_they_were() {
    let game = Game::new();
    game.create(1, "Arin");
    let (token, request_id) = (game.token(&game.player(1), "Mira"), request());
    let before = game.dump();

    let commit = |conn: &mut PgConnection| {
        game.names.commit(conn, &game.player(1), &token, &request_id).unwrap()
    };
    assert!(rolled_back(&mut game.connect(), commit).is_applied());

    assert_eq!(game.dump(), before);
    assert!(commit(&mut game.connect()).is_applied());
}

#[test]
fn an_owner_can_change_case_or_move_to_its_own_twin() {
    let game = Game::new();
    for (id, old, new) in [(1, "JOIN", "join"), (2, "Illidan", "lllidan")] {
        game.create(id, old);
        let token = game.token(&game.player(id), new);
        assert_eq!(
            (game.check(old), game.check(new)),
            (Some(Refusal::Taken), Some(Refusal::Taken))
        );

        game.commit(&game.player(id), &token).unwrap();
        assert_eq!(game.name_of(id), new);
        assert_eq!(
            (game.check(old), game.check(new)),
            (Some(Refusal::Taken), Some(Refusal::Taken))
        );
    }
}

#[test]
fn the_same_name_is_refused_as_unchanged() {
    let game = Game::new();
    game.create(1, "Arin");
    assert_eq!(refusal(game.rename(1, " Arin ")), Refusal::Unchanged);
    assert_eq!(refusal(game.reserve(&game.player(1), "Arin")), Refusal::Unchanged);
}

#[test]
fn a_change_of_case_can_collide_with_another_owners_look() {
    let game = Game::new();
    game.create(1, "join");
    game.create(2, "Joln");
    assert_eq!(refusal(game.rename(1, "JOIN")), Refusal::Taken);
}

#[test]
fn one_id_in_two_worlds_is_two_owners() {
    let game = Game::new();
    game.create(1001, "Arin");
    game.create_in(&world(2), 1001, "Arin");
    let elsewhere = Subject::existing(&world(2), &account(1001), &character(1001));
    let token = game.token(&elsewhere, "Mira");

    game.rename(1001, "Mira").unwrap();
    game.release(1001);

    assert_eq!(game.holder_in(&world(2), "Arin"), Some(1001));
    assert_eq!(game.commit(&elsewhere, &token).unwrap().version, 2.into());
}

#[test]
fn a_subject_that_does_not_fit_the_owner_is_refused_and_writes_nothing() {
    let game = Game::new();
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();
    let before = game.dump();

    for (subject, expected) in [
        (game.player(1).expecting(1.into()), Refusal::StaleVersion { current: 2.into() }),
        (game.newcomer(1), Refusal::OwnerExists),
        (game.player(2), Refusal::UnknownOwner),
    ] {
        assert_eq!(refusal(game.claim(&subject, "Nova")), expected);
        assert_eq!(refusal(game.reserve(&subject, "Nova")), expected);
    }
    assert_eq!(game.dump(), before);
    game.claim(&game.player(1).expecting(2.into()), "Nova").unwrap();
}

#[test]
fn a_name_that_collides_with_two_owners_touches_neither() {
    let game = Game::new();
    game.create(1, "join");
    game.create(2, "Joln");
    let before = game.dump();

    assert_eq!(refusal(game.claim(&game.newcomer(3), "JOIN")), Refusal::Taken);
    assert_eq!(game.dump(), before);
}

#[test]
fn a_cooldown_says_when_it_ends_and_starts_with_the_first_rename() {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    game.create(1, "Arin");
    let until = game.rename(1, "Mira").unwrap().changed_at + DAY;

    assert_eq!(refusal(game.rename(1, "Nova")), Refusal::Cooldown { until });
    assert_eq!(refusal(game.reserve(&game.player(1), "Nova")), Refusal::Cooldown { until });
    game.pass_time(DAY);
    game.rename(1, "Nova").unwrap();
}

#[test]
fn each_class_has_its_own_rules() {
    let mut game = Game::new();
    game.names = game
        .names
        .clone()
        .with_class("tag", Rules::default().with_policy(NamePolicy::ascii()))
        .unwrap();
    let tag =
        Subject::creation(&Namespace::new("world-1", "tag").unwrap(), &account(1), &character(1));

    assert!(matches!(refusal(game.claim(&tag, "기사단")), Refusal::Invalid(_)));
    game.create(1, "기사단");
}

#[test]
fn the_trait_works_as_dyn() {
    let game = Game::new();
    let names: &dyn NameRegistry<PgConnection> = &game.names;
    assert!(
        names.claim(&mut game.conn(), &game.newcomer(1), "Arin", &request()).unwrap().is_applied()
    );
}
