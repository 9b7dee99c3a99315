//! Release and restore.

use crate::game::*;

fn restore(game: &Game, id: i64, if_taken: IfTaken<'_>) -> Result<Change> {
    game.names
        .restore(&mut *game.conn(), &game.player(id), if_taken, &request())
        .map(Outcome::into_inner)
}

#[test]
fn a_restore_whose_name_has_gone_is_refused_or_falls_back() {
    let game = Game::new();
    for id in [1, 2] {
        game.create(id, "Arin");
        game.release(id);
    }
    game.create(3, "ARIN");

    assert_eq!(refusal(restore(&game, 1, IfTaken::Refuse)), Refusal::Taken);
    assert_eq!(refusal(restore(&game, 1, IfTaken::Rename("arin"))), Refusal::Taken);
    assert!(matches!(refusal(restore(&game, 1, IfTaken::Rename("<b>"))), Refusal::Invalid(_)));
    restore(&game, 1, IfTaken::Rename("Mira")).unwrap();
    assert!(restore(&game, 2, IfTaken::Placeholder).unwrap().needs_name);

    assert_eq!(steps(&game.history(1)), ["- > Arin", "Arin > -", "Arin > Mira"]);
    assert_eq!((game.holder("Arin"), game.history(3).len()), (Some(3), 1));
}

#[test]
fn a_restore_and_a_sign_up_race_to_one_winner() {
    let game = Game::new();
    let restore = |conn: &mut PgConnection| {
        game.names.restore(conn, &game.player(1), IfTaken::Refuse, &request())
    };
    let sign_up =
        |conn: &mut PgConnection| game.names.claim(conn, &game.newcomer(2), "Arin", &request());
    game.create(1, "Arin");

    game.release(1);
    assert_eq!(refusal(game.overlap(restore, sign_up).1), Refusal::Taken);
    assert_eq!(game.holder("Arin"), Some(1));

    game.release(1);
    assert_eq!(refusal(game.overlap(sign_up, restore).1), Refusal::Taken);
    assert_eq!(game.holder("Arin"), Some(2));
}

#[test]
fn a_held_name_comes_back_whoever_restores_its_owner() {
    let game = Game::with(Rules::default().with_release_hold(HoldLength::Exactly(DAY)));
    game.create(1, "Arin");
    game.release(1);
    assert!(matches!(
        refusal(game.claim(&game.newcomer(2), "Arin")),
        Refusal::Held { until: Some(_) }
    ));

    let id = request();
    let restore = || {
        game.names.restore(&mut *game.conn(), &game.as_staff(1), IfTaken::Placeholder, &id).unwrap()
    };
    let first = restore().into_inner();
    assert_eq!(restore(), Outcome::Replayed(first));
    assert_eq!((game.name_of(1).as_str(), game.count("name_registry.claims")), ("Arin", 0));
}

#[test]
fn a_released_owner_can_only_be_restored() {
    let game = Game::new();
    game.create(1, "Arin");
    assert_eq!(refusal(restore(&game, 1, IfTaken::Refuse)), Refusal::NotReleased);
    assert_eq!(refusal(restore(&game, 2, IfTaken::Refuse)), Refusal::UnknownOwner);
    let token = game.token(&game.player(1), "Mira");
    game.release(1);

    assert_eq!((game.current(1), game.check("Mira")), (None, None));
    assert_eq!(refusal(game.commit(&game.player(1), &token)), Refusal::InvalidToken);
    assert_eq!(refusal(game.rename(1, "Nova")), Refusal::Released);
    assert_eq!(refusal(game.claim(&game.newcomer(1), "Nova")), Refusal::OwnerExists);
    assert_eq!(
        refusal(game.names.release(&mut *game.conn(), &game.player(1), &request())),
        Refusal::Released
    );
}

#[test]
fn a_second_owner_of_a_name_has_a_history_of_its_own() {
    let game = Game::new();
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();
    game.create(2, "arin");

    assert_eq!(game.holder("Arin"), Some(2));
    assert_eq!(steps(&game.history(1)), ["- > Arin", "Arin > Mira"]);
    assert_eq!(steps(&game.history(2)), ["- > arin"]);

    let by_name =
        |page| game.names.name_history(&mut *game.conn(), &game.world, "ARIN", page).unwrap();
    let newest = by_name(Page::first(2));
    assert_eq!(steps(&newest), ["- > arin", "Arin > Mira"]);
    assert_eq!(steps(&by_name(Page::after(&newest[1], 2))), ["- > Arin"]);
}
