//! Freeing the names of inactive owners.

use crate::operator::*;

const INACTIVE: &str =
    "reclaim w1:character --query 'SELECT id FROM characters WHERE last_login <= 220;'";

fn operator() -> Operator {
    let operator = Operator::new();
    operator.execute("CREATE TABLE characters AS SELECT id, 'Name ' || id AS name, id AS last_login FROM generate_series(1, 250) id");
    operator.run("plan w1:character --query 'SELECT * FROM characters'", 0);
    operator.run("apply w1:character --yes", 0);
    operator
}

fn held(operator: &Operator) -> usize {
    operator.json("holds w1:character", 0).as_array().unwrap().len()
}

#[test]
fn a_forgotten_where_is_shown_and_takes_nothing() {
    let operator = operator();
    let ran = operator.run("reclaim w1:character --query 'SELECT id FROM characters'", 1);
    ran.says("250 of the 250 names").says("EVERY name").says("nothing was changed");
    assert_eq!(ran.stderr.matches(" Name ").count(), 10);

    operator
        .run(&format!("{INACTIVE} --dry-run --yes"), 0)
        .says("220 of the 250 names")
        .never_says("EVERY");
    operator.run(&format!("{INACTIVE} --yes --from-days 40"), 2);
    operator
        .run("reclaim w1:character --query 'SELECT id FROM characters GROUP BY id'", 2)
        .says("GROUP BY");
    assert_eq!(held(&operator), 0);
}

#[test]
fn inactive_names_are_freed_once() {
    let operator = operator();
    library().reserve(&mut operator.connect(), &player("w1", 5), "Back Again").unwrap();
    let counts = operator.json(&format!("{INACTIVE} --yes {BY_STAFF}"), 0);
    assert_eq!(
        counts,
        json!({ "freed": 219, "active_again": 0, "renaming": 1, "without_name": 0 })
    );
    assert_eq!(operator.json(&format!("{INACTIVE} --yes"), 0)["without_name"], 219);
    assert_eq!((held(&operator), operator.holder("w1", "Name 221")), (219, Some(221)));
    assert!(
        operator.json("status w1:character character:7", 0)["claims"][0]["ends_at"].is_string()
    );
    operator.run(&format!("{INACTIVE} --kind charcter"), 0).says("--kind charcter");
    operator
        .run("history w1:character character:7", 0)
        .says("displaced Name 7")
        .says("gm-4 report 4471");
}

#[test]
fn a_player_who_is_logging_in_keeps_the_name() {
    let operator = operator();
    let login = &mut operator.connect();
    login.batch_execute("BEGIN; UPDATE characters SET last_login = 999 WHERE id = 7").unwrap();
    operator
        .run(&format!("{INACTIVE} --yes"), 0)
        .says("219 have lost")
        .says("1 have come back")
        .says("Your own table must follow");
    assert_eq!(operator.holder("w1", "Name 7"), Some(7));
}
