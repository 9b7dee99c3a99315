//! Requests that are sent more than once.

use diesel::dsl::sql;
use diesel::sql_types::BigInt;

use crate::game::*;

fn paid_rename(
    game: &Game,
    conn: &mut PgConnection,
    token: &Token,
    request_id: &RequestId,
) -> Outcome<Change> {
    conn.transaction(|conn| {
        let outcome = game.names.commit(conn, &game.player(1), token, request_id)?;
        if outcome.is_applied() {
            conn.batch_execute("UPDATE wallet SET tickets = tickets - 1")?;
        }
        Ok::<_, Error>(outcome)
    })
    .unwrap()
}

#[test]
fn a_request_sent_twice_spends_one_ticket() {
    let game = Game::new();
    game.create(1, "Arin");
    game.execute("CREATE TABLE wallet (tickets integer); INSERT INTO wallet VALUES (5)");

    let (token, request_id) = (game.token(&game.player(1), "Mira"), request());
    let send = |conn: &mut PgConnection| paid_rename(&game, conn, &token, &request_id);
    let in_turn = (send(&mut game.connect()), send(&mut game.connect()));

    let (token, request_id) = (game.token(&game.player(1), "Nova"), request());
    let send = |conn: &mut PgConnection| paid_rename(&game, conn, &token, &request_id);
    let at_once = game.overlap(send, send);

    for (first, second) in [in_turn, at_once] {
        assert!(first.is_applied());
        assert_eq!(second, Outcome::Replayed(first.into_inner()));
    }
    assert_eq!(game.count("wallet WHERE tickets = 3"), 1);
}

#[test]
fn a_request_id_belongs_to_one_input_and_one_actor() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    let id = request();
    let claim = |player, name| game.names.claim(&mut *game.conn(), &game.player(player), name, &id);
    assert!(claim(1, "Nova").unwrap().is_applied());

    assert_eq!(refusal(claim(1, "Luna")), Refusal::RequestMismatch);
    assert_eq!(refusal(claim(1, "Mira")), Refusal::RequestMismatch);
    assert_eq!(
        refusal(game.names.release(&mut *game.conn(), &game.player(1), &id)),
        Refusal::RequestMismatch
    );
    assert_eq!(refusal(claim(2, "Nova")), Refusal::Taken);
    assert!(claim(2, "Luna").unwrap().is_applied());
}

#[test]
fn a_replay_gives_the_first_result_whatever_has_happened_since() {
    let game = Game::new();
    game.create(1, "Arin");
    let id = request();
    let subject = game.player(1).expecting(1.into());
    let first = game.names.claim(&mut *game.conn(), &subject, "기사", &id).unwrap().into_inner();
    game.rename(1, "Nova").unwrap();
    game.create(2, "기사");

    let stricter = PgNameRegistry::new(Rules::default().with_policy(NamePolicy::ascii())).unwrap();
    for names in [&game.names, &stricter] {
        assert_eq!(
            names.claim(&mut *game.conn(), &subject, "기사", &id).unwrap(),
            Outcome::Replayed(first.clone())
        );
    }
    assert_eq!(game.name_of(1), "Nova");
}

#[test]
fn a_refusal_is_not_recorded() {
    let game = Game::new();
    game.create(1, "Arin");
    let id = request();
    let claim = || game.names.claim(&mut *game.conn(), &game.newcomer(2), "Arin", &id);

    assert_eq!(refusal(claim()), Refusal::Taken);
    game.release(1);
    assert!(claim().unwrap().is_applied());
}

#[test]
fn a_creation_sent_twice_leaves_one_character() {
    let game = Game::new();
    game.execute("CREATE TABLE characters (id bigserial PRIMARY KEY)");
    let unborn = Subject::creation_of_kind(&game.world, &account(1), "character").unwrap();
    let (token, request_id) = (game.token(&unborn, "Arin"), request());
    assert_eq!(refusal(game.claim(&game.newcomer(9), "Arin")), Refusal::Taken);

    let create = |conn: &mut PgConnection| {
        let created = conn.transaction(|conn| {
            conn.batch_execute("INSERT INTO characters DEFAULT VALUES")?;
            let id =
                diesel::select(sql::<BigInt>("currval('characters_id_seq')")).get_result(conn)?;
            let subject = Subject::creation(&game.world, &account(1), &character(id));
            game.names.commit(conn, &subject, &token, &request_id)
        });
        match created {
            Err(Error::AlreadyCreated(first)) => first.owner,
            other => other.unwrap().into_inner().owner,
        }
    };
    assert_eq!(game.overlap(create, create), (character(1), character(1)));
    assert_eq!(create(&mut game.connect()), character(1));
    assert_eq!(game.count("characters"), 1);
}

#[test]
fn a_duplicate_waits_for_its_first_copy_though_an_obstacle_has_come_since() {
    let (game, id) = (Game::new(), request());
    game.create(1, "Arin");
    let claim = |conn: &mut PgConnection| game.names.claim(conn, &game.player(1), "K1m", &id);
    let (first, second) = game.overlap(
        |conn| {
            let first = claim(conn);
            game.create(2, "Kim");
            first
        },
        claim,
    );
    assert_eq!(second.unwrap(), Outcome::Replayed(first.unwrap().into_inner()));
}

/// A long transaction has no places left in the queue, which is where a duplicate looks for it first.
#[test]
fn a_duplicate_of_a_disguise_waits_for_its_first_copy_however_long_that_transaction_is() {
    type Claim = fn(&Game, &mut PgConnection, &RequestId) -> Result<bool>;
    let ways: [Claim; 2] = [
        |game, conn, id| Ok(game.names.claim(conn, &game.player(1), "K1m", id)?.is_applied()),
        |game, conn, id| {
            Ok(game.names.claim_all(conn, &[(&game.player(1), "K1m")], id)?.is_applied())
        },
    ];
    for (claim, calls_before) in ways.into_iter().flat_map(|claim| [(claim, 0), (claim, 40)]) {
        let (game, id) = (Game::new(), &request());
        game.create(1, "Arin");
        let (first, duplicate) = game.overlap(
            |conn| {
                for other in 100..100 + calls_before {
                    let _ = game
                        .names
                        .claim(conn, &game.newcomer(other), &format!("Name {other}"), &request())
                        .unwrap();
                }
                let first = claim(&game, conn, id);
                game.create(2, "Kim");
                first
            },
            |conn| claim(&game, conn, id),
        );
        assert_eq!((first.unwrap(), duplicate.unwrap()), (true, false));
    }
}
