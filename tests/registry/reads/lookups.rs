//! Batches, search, history, suggestions and the view.

use name_registry::schema::current_names;

use crate::game::*;

pub fn with_names(names: &[&str]) -> Game {
    let game = Game::new();
    for (id, name) in (1..).zip(names) {
        game.create(id, name);
    }
    game
}

pub fn search(game: &Game, prefix: &str, page: Page<&str>) -> Vec<String> {
    let found = game.names.search(&mut *game.conn(), &game.world, prefix, page).unwrap();
    found.into_iter().map(|current| current.name).collect()
}

#[test]
fn a_prefix_is_text_and_not_a_pattern() {
    let game = with_names(&["a_b", "axb", "1000", "Other"]);
    let rename = staff::ForcedRename::to("100%!", "why");
    let _ =
        game.names.force_rename(&mut *game.conn(), &game.as_staff(4), rename, &request()).unwrap();

    assert_eq!(search(&game, "a_", Page::first(9)), ["a_b"]);
    assert_eq!(search(&game, "100%", Page::first(9)), ["100%!"]);
    assert_eq!(search(&game, "\\", Page::first(9)), [""; 0]);
}

#[test]
fn search_pages_through_current_names_in_any_case() {
    let game = with_names(&["Knight One", "knightly", "KNIGHT", "Knave", "기사단", "Knight Gone"]);
    game.release(6);
    game.token(&game.newcomer(9), "Knight Soon");

    assert_eq!(search(&game, " ｋＮｉ", Page::first(2)), ["KNIGHT", "Knight One"]);
    assert_eq!(search(&game, "kni", Page::after("Knight One", 2)), ["knightly"]);
    assert_eq!(search(&game, "knight ", Page::first(9)), ["Knight One"]);
    assert_eq!(search(&game, "기사", Page::first(9)), ["기사단"]);
    assert_eq!(search(&game, "", Page::first(9)).len(), 5);
}

#[test]
fn batches_answer_in_the_order_asked() {
    let game = with_names(&["Arin", "BOB"]);
    let (arin, bob, conn) = (game.current(1), game.current(2), &mut game.connect());

    let by_name =
        game.names.lookup_many(conn, &game.world, &["bob", "B0B", "ARIN", " ", "bob"]).unwrap();
    assert_eq!(by_name, [bob.clone(), None, arin.clone(), None, bob.clone()]);
    let by_owner = game.names.names_of(conn, &game.world, &[2, 3, 1].map(character)).unwrap();
    assert_eq!(by_owner, [bob, None, arin]);
    assert_eq!(game.names.lookup_many(conn, &world(9), &["Arin"]).unwrap(), [None]);
    assert_eq!(game.names.names_of(conn, &game.world, &[]).unwrap(), []);
}

#[test]
fn history_pages_from_the_newest() {
    let game = with_names(&["Arin"]);
    game.rename(1, "Mira").unwrap();
    game.rename(1, "Nova").unwrap();
    let page =
        |page| game.names.history(&mut *game.conn(), &game.world, &character(1), page).unwrap();

    let newest = page(Page::first(2));
    assert_eq!(steps(&newest), ["Mira > Nova", "Arin > Mira"]);
    assert_eq!(steps(&page(Page::after(newest[1].version, 2))), ["- > Arin"]);
}

#[test]
fn every_suggestion_can_be_taken() {
    let game = Game::with(Rules::default().with_policy(NamePolicy::korean()));
    let longest =
        (1..40).map(|length| "별".repeat(length)).rfind(|name| game.check(name).is_none()).unwrap();
    for digit in 1..10 {
        game.create(digit, &format!("기사{digit}"));
    }

    let mut ids = 100..;
    for base in ["기사", &longest] {
        let suggestions = game.names.suggest(&mut *game.conn(), &game.world, base, 12).unwrap();
        assert_eq!(suggestions.len(), 12);
        for (name, id) in suggestions.iter().zip(&mut ids) {
            game.create(id, name.display());
        }
    }
    assert!(matches!(
        refusal(game.names.suggest(&mut *game.conn(), &game.world, "<b>", 3)),
        Refusal::Invalid(_)
    ));
}

#[test]
fn the_view_shows_current_names_and_takes_no_writes() {
    let game = with_names(&["Arin", "Mira"]);
    game.release(2);
    let conn = &mut game.connect();

    let columns = (current_names::owner_kind, current_names::owner_id, current_names::name);
    let rows: Vec<(String, String, String)> =
        current_names::table.select(columns).load(conn).unwrap();
    assert_eq!(rows, [("character".into(), "1".into(), "Arin".into())]);
    assert!(diesel::delete(current_names::table).execute(conn).is_err());
    assert!(
        diesel::update(current_names::table)
            .set(current_names::name.eq("x"))
            .execute(conn)
            .is_err()
    );
}
