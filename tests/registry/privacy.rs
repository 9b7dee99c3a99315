//! Export and erasure.

use crate::game::*;

#[test]
fn erased_accounts_leave_no_name_and_a_replay_brings_none_back() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (conn, id) = (&mut game.connect(), RequestId::new("the same for both").unwrap());
    for player in [1, 2] {
        game.create(player, &format!("Secret {player} a"));
        let _ = game
            .names
            .claim(conn, &game.player(player), &format!("Secret {player} b"), &id)
            .unwrap();
        game.token(&game.player(player), &format!("Secret {player} c"));
        let name = format!("Secret {player} d");
        let _ = game.names.hold(conn, &world(2), &account(player), &name, DAY, &request()).unwrap();
    }
    game.create(3, "Bystander");
    game.names.outbox_head(conn, &game.world).unwrap();

    for player in [1, 2] {
        let erased = game
            .names
            .erase_account(conn, &account(player), &[(&game.world, &character(player))])
            .unwrap();
        assert_eq!(
            erased.iter().map(|change| change.kind).collect::<Vec<_>>(),
            [ChangeKind::Erased]
        );
    }
    assert_eq!(
        refusal(game.names.claim(conn, &game.player(1), "Secret 1 b", &id)),
        Refusal::Erased
    );

    let kept = game.dump().to_lowercase();
    assert!(kept.contains("bystander") && !kept.contains("secret"), "{kept}");
    assert_eq!(game.count("name_registry.requests WHERE fingerprint IS NOT NULL"), 1);
    assert_eq!(game.names.read_events(conn, &game.world, 0.into(), 99).unwrap().len(), 7);
    assert_eq!(game.names.erase_owner(conn, &game.world, &character(1)).unwrap(), []);
    game.create(4, "Secret 1 b");
}

#[test]
fn erasing_an_officer_leaves_the_guild_its_name() {
    let game = Game::new();
    game.create(1, "Night Watch");
    game.claim(&Subject::existing(&game.world, &account(2), &character(1)), "Day Watch").unwrap();

    game.names.erase_account(&mut *game.conn(), &account(2), &[]).unwrap();
    assert_eq!(game.name_of(1), "Day Watch");
    assert_eq!(
        game.history(1).into_iter().map(|step| step.actor).collect::<Vec<_>>(),
        [Some(account(1)), None]
    );
}

#[test]
fn export_and_erasure_follow_an_owner_through_its_transfers() {
    let game = Game::new();
    let (conn, away, new_id) = (&mut game.connect(), world(2), character(7));
    game.create(1, "Secret a");
    game.create_in(&away, 1, "Namesake");
    let order = Transfer::to(&away).with_owner(&new_id).with_name("Secret b");
    let _ = game.names.transfer(conn, &game.player(1), order, &request()).unwrap();

    let export = game.names.export_owner(conn, &game.world, &character(1)).unwrap();
    assert_eq!(steps(&export.changes), ["- > Secret a", "Secret a > -", "Secret a > Secret b"]);
    assert_eq!(export, game.names.export_owner(conn, &away, &new_id).unwrap());

    assert_eq!(game.names.erase_owner(conn, &away, &new_id).unwrap().len(), 2);
    assert!(!game.dump().to_lowercase().contains("secret"));
    assert_eq!(game.holder_in(&away, "Namesake"), Some(1));
}

#[test]
fn an_accounts_export_has_each_record_once() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create(1, "Arin");
    game.create(2, "Bystander");
    game.token(&game.player(1), "Mira");
    game.names
        .throttle(conn, &world(2), &account(1), &RateLimit::new("check", 5, DAY).unwrap())
        .unwrap();

    let export =
        game.names.export_account(conn, &account(1), &[(&game.world, &character(1))]).unwrap();
    let claims: Vec<_> =
        export.claims.iter().map(|claim| (claim.kind, claim.name.as_str())).collect();
    assert_eq!(claims, [(ClaimKind::Current, "Arin"), (ClaimKind::Reserved, "Mira")]);
    assert_eq!(
        (export.changes.len(), export.requests.len(), export.rates[0].action.as_str()),
        (1, 1, "check")
    );
}

#[test]
fn an_unknown_owner_stops_the_whole_erasure() {
    let game = Game::new();
    game.create(1, "Arin");
    let (conn, before) = (&mut game.connect(), game.dump());
    let owners = [(&game.world, &character(1)), (&game.world, &character(2))];

    assert_eq!(
        refusal(game.names.erase_account(conn, &account(1), &owners)),
        Refusal::UnknownOwner
    );
    assert_eq!(
        refusal(game.names.export_account(conn, &account(1), &owners)),
        Refusal::UnknownOwner
    );
    assert_eq!(game.dump(), before);
}

#[test]
fn erasure_and_the_outbox_do_not_deadlock() {
    let game = Game::new();
    for (id, name) in [(3, "Nova"), (2, "Mira"), (1, "Arin")] {
        game.create(id, name);
    }
    let owners = [(&game.world, &character(1)), (&game.world, &character(3))];

    std::thread::scope(|scope| {
        // Stops the numbering between owner 3's change and owner 1's.
        rolled_back(&mut game.connect(), |brake| {
            let row = "namespace = 'world-1:character' AND owner = 'character:2'";
            brake
                .batch_execute(&format!(
                    "SELECT 1 FROM name_registry.changes WHERE {row} FOR UPDATE"
                ))
                .unwrap();
            scope.spawn(|| game.names.outbox_head(&mut game.connect(), &game.world).unwrap());
            game.wait_for_lock_waiters(1);
            scope.spawn(|| {
                game.names.erase_account(&mut game.connect(), &account(1), &owners).unwrap()
            });
            game.wait_for_lock_waiters(2);
        });
    });
    assert_eq!([1, 2, 3].map(|id| game.current(id).is_some()), [false, true, false]);
}
