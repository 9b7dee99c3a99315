//! A search reads rows in proportion to its answer, however many names start in a like way.

use crate::costs::MOST_ROWS_READ;
use crate::database::TestDatabase;
use crate::db::plans::rows_read_so_far;
use crate::game::*;

/// Not on Citus, whose workers do the reading.
fn game_with(rules: Rules) -> Game {
    Game::on(TestDatabase::migrated(), Vec::new(), rules)
}

/// Adds an owner for each `key` of the query.
fn fill(game: &Game, are_placeholders: bool, keys: &str) {
    game.execute(&format!(
        "INSERT INTO name_registry.owners (namespace, owner, version, changed_at, state, needs_name, name, name_key, look_key)
         SELECT 'world-1:character', 'other:' || md5(key), 1, now(), 'current', {are_placeholders}, key, key, key
         FROM ({keys}) AS keys;
         INSERT INTO name_registry.changes (namespace, owner, version, changed_at, kind, needs_name, new_name, new_key, actor)
         SELECT 'world-1:character', 'other:' || md5(key), 1, now(), 'created', {are_placeholders}, key, key, 'other'
         FROM ({keys}) AS keys"
    ));
}

/// It asks often enough for the connection to settle on a plan.
fn check_cost(game: &Game, prefix: &str, page: Page<&str>, expected: usize) {
    let conn = &mut game.conn();
    for _ in 0..7 {
        let before = rows_read_so_far(conn);
        let found = game.names.search(&mut **conn, &game.world, prefix, page).unwrap();
        let read = rows_read_so_far(conn) - before;
        assert_eq!(found.len(), expected, "{prefix}");
        assert!(read <= MOST_ROWS_READ, "{prefix} read {read} rows");
    }
}

#[test]
fn a_search_passes_over_the_placeholders_of_any_stem() {
    for (rules, first) in
        [(Rules::default(), ["4", "b"]), (with_tags(Rules::default()), ["b", "k"])]
    {
        let game = game_with(rules);
        game.create(1, "Playerz");
        for stem in ["player", "plain guild"] {
            for first in first {
                let keys =
                    format!("SELECT '{stem}#{first}' || n AS key FROM generate_series(1, 900) n");
                fill(&game, true, &keys);
            }
        }
        fill(&game, false, "SELECT 'player#0042' AS key");
        for (prefix, expected) in [("pla", 2), ("Player#", 1), ("Player #", 1), ("Player#b", 0)] {
            check_cost(&game, prefix, Page::first(20), expected);
        }
    }
}

#[test]
fn a_search_by_initials_reads_prefixes_and_not_names() {
    let game = game_with(Rules::default());
    game.create(1, "김철수");
    fill(
        &game,
        false,
        "SELECT chr(44032 + a * 43) || chr(ascii('차') + b * 43) || '이' || n AS key
         FROM generate_series(0, 12) a, generate_series(0, 12) b, generate_series(1, 60) n",
    );
    for (prefix, expected) in
        [("ㄱ", 20), ("ㄱ철", 1), ("ㄱㅊㅅ", 1), ("ㄱㅊㅇ", 20), ("ㄱㅊㅇㅎ", 0)]
    {
        check_cost(&game, prefix, Page::first(20), expected);
    }
    check_cost(&game, "ㄱㅊㅇ", Page::after("기", 20), 0);
}

#[test]
fn a_later_page_and_a_long_text_read_no_more() {
    let game = game_with(Rules::default());
    game.create(1, "Gu Est");
    game.create(2, "Güest");
    fill(&game, false, "SELECT 'guest' || n AS key FROM generate_series(1, 5000) n");
    check_cost(&game, "guest", Page::after("Gu Est", 20), 1);
    check_cost(&game, "g uest", Page::after("guest4", 20), 20);
    for long in ["guest".repeat(12), "g".repeat(512), "ㄱ".repeat(170), "g ".repeat(256)] {
        check_cost(&game, &long, Page::first(20), 0);
    }
}
