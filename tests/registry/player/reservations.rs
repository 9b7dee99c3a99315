//! Tokens and their deadlines.

use std::time::Duration;

use crate::game::*;

fn short_lived() -> Game {
    Game::with(Rules::default().with_reservation_lifetime(Duration::from_secs(2)))
}

#[test]
fn a_reserved_name_is_closed_to_others_and_not_found_by_lookup() {
    let game = Game::new();
    game.token(&game.newcomer(1), "BOB");
    for name in ["bob", "B0B"] {
        assert_eq!(refusal(game.claim(&game.newcomer(2), name)), Refusal::Taken);
    }
    assert_eq!(game.holder("BOB"), None);
}

#[test]
fn every_misuse_of_a_token_gets_one_refusal_and_harms_nothing() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    game.create_in(&world(2), 1, "Arin");
    let token = game.token(&game.player(1), "Nova");

    for stranger in [
        Subject::existing(&game.world, &account(2), &character(1)),
        Subject::existing(&game.world, &account(1), &character(2)),
        Subject::existing(&world(2), &account(1), &character(1)),
        game.newcomer(1),
    ] {
        assert_eq!(refusal(game.commit(&stranger, &token)), Refusal::InvalidToken);
        game.names.cancel(&mut *game.conn(), &stranger, &token).unwrap();
    }
    assert_eq!(
        refusal(game.commit(&game.player(1), &Token::generate().unwrap())),
        Refusal::InvalidToken
    );
    for malformed in [
        "",
        "nonsense",
        &token.expose()[1..],
        &format!("{}A", token.expose()),
        &"A".repeat(1 << 20),
    ] {
        assert_eq!(malformed.parse::<Token>().unwrap_err(), Refusal::InvalidToken);
    }

    game.commit(&game.player(1), &format!(" {}\r\n", token.expose()).parse().unwrap()).unwrap();
    assert_eq!(refusal(game.commit(&game.player(1), &token)), Refusal::InvalidToken);
}

#[test]
fn a_deadline_that_passes_during_the_hosts_transaction_expires() {
    let game = short_lived();
    let reservation = game.reserve(&game.newcomer(1), "Arin").unwrap();

    let result = game.connect().transaction(|conn| {
        game.names.lookup(conn, &game.world, "Arin")?;
        game.wait_past(reservation.ends_at);
        game.names.commit(conn, &game.newcomer(1), &reservation.token, &request())
    });
    assert_eq!(refusal(result), Refusal::Expired);
}

#[test]
fn a_deadline_that_passes_during_a_lock_wait_expires() {
    let game = short_lived();
    let reservation = game.reserve(&game.newcomer(1), "Arin").unwrap();

    let result = std::thread::scope(|scope| {
        let commit = rolled_back(&mut game.connect(), |conn| {
            // Refused, but it keeps the owner's lock until its transaction ends.
            game.names.release(conn, &game.player(1), &request()).ok();
            let commit = scope.spawn(|| {
                game.names.commit(
                    &mut game.connect(),
                    &game.newcomer(1),
                    &reservation.token,
                    &request(),
                )
            });
            game.wait_for_lock_waiters(1);
            game.wait_past(reservation.ends_at);
            commit
        });
        commit.join().unwrap()
    });
    assert_eq!(refusal(result), Refusal::Expired);
}

#[test]
fn an_expired_reservation_needs_no_sweep() {
    let game = Game::new();
    let late = game.token(&game.newcomer(1), "Arin");
    game.pass_time(HOUR);

    game.create(2, "Arin");
    assert_eq!(refusal(game.commit(&game.newcomer(1), &late)), Refusal::Expired);
    let next = game.token(&game.newcomer(1), "Mira");
    assert_eq!(refusal(game.commit(&game.newcomer(1), &late)), Refusal::InvalidToken);
    game.commit(&game.newcomer(1), &next).unwrap();
}

#[test]
fn reserving_twice_gives_two_tokens_for_one_commit_and_one_deadline() {
    let game = Game::new();
    for (id, name, used) in [(1, "Arin", 0), (2, "Mira", 1)] {
        let both = [(); 2].map(|()| game.reserve(&game.newcomer(id), name).unwrap());
        assert_eq!(both[0].ends_at, both[1].ends_at);

        game.commit(&game.newcomer(id), &both[used].token).unwrap();
        assert_eq!(
            refusal(game.commit(&game.newcomer(id), &both[1 - used].token)),
            Refusal::InvalidToken
        );
    }
}

#[test]
fn only_the_latest_four_tokens_work() {
    let game = Game::new();
    let tokens = [(); 5].map(|()| game.token(&game.newcomer(1), "Arin"));
    assert_eq!(refusal(game.commit(&game.newcomer(1), &tokens[0])), Refusal::InvalidToken);
    game.commit(&game.newcomer(1), &tokens[1]).unwrap();
}

#[test]
fn losing_the_race_for_a_second_name_keeps_the_first() {
    let game = Game::new();
    let first = game.token(&game.newcomer(1), "Arin");

    let (_, lost) = game.overlap(
        |conn| game.names.reserve(conn, &game.newcomer(2), "Mira").unwrap(),
        |conn| game.names.reserve(conn, &game.newcomer(1), "Mira"),
    );
    assert_eq!(refusal(lost), Refusal::Taken);
    assert_eq!(game.commit(&game.newcomer(1), &first).unwrap().new_name.unwrap(), "Arin");
}

#[test]
fn a_token_commits_only_the_spelling_it_was_issued_for() {
    let game = Game::new();
    let lower = game.token(&game.newcomer(1), "arin");
    let upper = game.token(&game.newcomer(1), "ARIN");

    assert_eq!(refusal(game.commit(&game.newcomer(1), &lower)), Refusal::InvalidToken);
    assert_eq!(game.commit(&game.newcomer(1), &upper).unwrap().new_name.unwrap(), "ARIN");
}

#[test]
fn a_new_reservation_frees_the_actors_old_one() {
    let game = Game::new();
    game.token(&game.newcomer(1), "Arin");
    game.token(&Subject::creation(&game.world, &account(1), &character(2)), "Mira");
    assert_eq!((game.check("Arin"), game.check("Mira")), (None, Some(Refusal::Taken)));
}

#[test]
fn an_owner_has_one_reservation_and_any_change_voids_it() {
    let game = Game::new();
    game.create(1, "Arin");
    let token = game.token(&game.player(1), "Mira");
    let officer = Subject::existing(&game.world, &account(2), &character(1));

    assert_eq!(refusal(game.reserve(&officer, "Nova")), Refusal::OwnerBusy);
    game.claim(&officer, "Nova").unwrap();
    assert_eq!(refusal(game.commit(&game.player(1), &token)), Refusal::InvalidToken);
    assert_eq!(game.check("Mira"), None);
}

#[test]
fn cancelling_frees_the_name_and_can_be_repeated() {
    let game = Game::new();
    let unborn = Subject::creation_of_kind(&game.world, &account(1), "character").unwrap();
    let token = game.token(&unborn, "Arin");
    for _ in 0..2 {
        game.names.cancel(&mut *game.conn(), &unborn, &token).unwrap();
    }
    assert_eq!(game.check("Arin"), None);
    assert_eq!(refusal(game.commit(&game.newcomer(1), &token)), Refusal::InvalidToken);
}

#[test]
fn a_reservation_without_an_id_is_bound_to_its_kind() {
    let game = Game::new();
    let token =
        game.token(&Subject::creation_of_kind(&game.world, &account(1), "guild").unwrap(), "Arin");
    assert_eq!(refusal(game.commit(&game.newcomer(1), &token)), Refusal::InvalidToken);
}
