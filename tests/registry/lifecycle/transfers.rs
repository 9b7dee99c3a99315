//! Writes that span namespaces.

use crate::game::*;

fn transfer(game: &Game, subject: &Subject, transfer: Transfer<'_>) -> Result<Transferred> {
    game.names.transfer(&mut *game.conn(), subject, transfer, &request()).map(Outcome::into_inner)
}

fn founder(id: i64) -> [Subject; 2] {
    let guild = Owner::new("guild", id).unwrap();
    ["guild", "tag"].map(|class| {
        Subject::creation(&Namespace::new("world-1", class).unwrap(), &account(id), &guild)
    })
}

#[test]
fn a_guild_whose_tag_is_taken_gets_neither_name() {
    let game = Game::new();
    let found = |id, name, tag| {
        let [as_name, as_tag] = founder(id);
        game.names.claim_all(&mut *game.conn(), &[(&as_name, name), (&as_tag, tag)], &request())
    };
    assert_eq!(
        steps(&found(1, "Night Watch", "NW").unwrap().into_inner()),
        ["- > Night Watch", "- > NW"]
    );
    let before = game.dump();

    assert_eq!(
        refusal(found(2, "North Wind", "nw")),
        Refusal::OneOf { index: 1, refusal: Box::new(Refusal::Taken) }
    );
    assert!(matches!(refusal(found(2, "North Wind", "<b>")), Refusal::OneOf { index: 1, .. }));
    assert_eq!(found(2, "North Wind", "nw").unwrap_err().refusal(), Some(&Refusal::Taken));
    assert_eq!(game.dump(), before);
}

#[test]
fn several_claims_replay_together() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    let second = Subject::existing(&game.world, &account(1), &character(2));
    let id = request();
    let claim = |claims: &[(&Subject, &str)]| game.names.claim_all(&mut *game.conn(), claims, &id);

    assert_eq!(code(claim(&[(&game.player(1), "BOB"), (&second, "B0B")])), "taken");
    assert_eq!(code(claim(&[(&second, "Nova"), (&second, "Luna")])), "invalid_input");
    let first = claim(&[(&game.player(1), "Nova"), (&second, "Luna")]).unwrap().into_inner();
    assert_eq!(
        claim(&[(&game.player(1), "Nova"), (&second, "Luna")]).unwrap(),
        Outcome::Replayed(first)
    );
    assert_eq!(refusal(claim(&[(&game.player(1), "Nova")])), Refusal::RequestMismatch);

    let [name, tag] = founder(1);
    let created = claim(&[(&name, "Night Watch"), (&tag, "NW")]).unwrap().into_inner();
    let again = claim(&[(&name, "Night Watch"), (&tag, "NW")]).unwrap_err();
    assert!(matches!(again, Error::AlreadyCreated(first) if *first == created[0]));
}

#[test]
fn claims_listed_in_opposite_orders_do_not_deadlock() {
    let game = Game::new();
    for round in 0..15 {
        let results = game.race(4, |racer, conn| {
            let ([name, tag], wanted) = (founder(round * 10 + racer), format!("Guild {round}"));
            let mut claims = [(&name, wanted.as_str()), (&tag, wanted.as_str())];
            claims.rotate_left(usize::from(racer % 2 == 0));
            game.names.claim_all(conn, &claims, &request())
        });
        let refusals: Vec<_> = results.into_iter().filter(Result::is_err).map(code).collect();
        assert_eq!(refusals, ["taken"; 3]);
    }
}

#[test]
fn a_transfer_to_a_taken_name_is_refused_whole_or_renames() {
    let game = Game::new();
    let target = world(2);
    game.create(1, "Arin");
    game.create_in(&target, 2, "ARIN");
    let before = game.dump();

    assert_eq!(refusal(transfer(&game, &game.player(1), Transfer::to(&target))), Refusal::Taken);
    assert_eq!(game.dump(), before);

    let id = request();
    let order = Transfer::to(&target).if_taken(IfTaken::Rename("Mira"));
    let send = || game.names.transfer(&mut *game.conn(), &game.player(1), order, &id).unwrap();
    let moved = send().into_inner();
    assert_eq!(send(), Outcome::Replayed(moved.clone()));

    assert_eq!(moved.departure.peer, Some(Peer { namespace: target.clone(), owner: character(1) }));
    assert_eq!(steps(&[moved.departure, moved.arrival]), ["Arin > -", "Arin > Mira"]);
    assert_eq!((game.current(1), game.holder_in(&target, "Mira")), (None, Some(1)));
    assert_eq!(refusal(game.rename(1, "Nova")), Refusal::UnknownOwner);
}

#[test]
fn an_owner_sent_to_two_worlds_at_once_arrives_in_one() {
    let game = Game::new();
    game.create(1, "Arin");
    let send = |conn: &mut PgConnection, to| {
        game.names.transfer(conn, &game.player(1), Transfer::to(&world(to)), &request())
    };

    assert_eq!(
        refusal(game.overlap(|conn| send(conn, 2), |conn| send(conn, 3)).1),
        Refusal::UnknownOwner
    );
    assert_eq!(
        [1, 2, 3].map(|number| game.holder_in(&world(number), "Arin")),
        [None, Some(1), None]
    );
}

#[test]
fn an_id_that_was_left_behind_is_free_only_for_its_owner() {
    let game =
        Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)).with_cooldown(DAY));
    let (home, away) = (world(1), world(2));
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();
    game.create_in(&away, 1, "Namesake");
    let abroad = |id| Subject::existing(&away, &account(id), &character(id));

    assert_eq!(
        refusal(transfer(&game, &game.player(1), Transfer::to(&away))),
        Refusal::OwnerExists
    );
    transfer(&game, &game.player(1), Transfer::to(&away).with_owner(&character(7))).unwrap();
    assert!(matches!(game.check("Mira"), Some(Refusal::Held { .. })));
    assert!(matches!(refusal(game.claim(&abroad(7), "Nova")), Refusal::Cooldown { .. }));

    assert_eq!(refusal(transfer(&game, &abroad(1), Transfer::to(&home))), Refusal::OwnerExists);
    let back = transfer(&game, &abroad(7), Transfer::to(&home).with_owner(&character(1))).unwrap();
    assert_eq!((back.arrival.version, game.holder("Mira")), (4.into(), Some(1)));
}

#[test]
fn a_transfer_into_another_class_must_name_the_name() {
    let game = Game::new();
    game.create(1, "Arin");
    let legends = Namespace::new("global", "legend").unwrap();

    assert_eq!(code(transfer(&game, &game.player(1), Transfer::to(&legends))), "invalid_input");
    transfer(&game, &game.player(1), Transfer::to(&legends).with_name("Arin the Great")).unwrap();
    assert_eq!(game.holder_in(&legends, "arin the great"), Some(1));
}
