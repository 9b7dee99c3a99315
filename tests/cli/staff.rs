//! Sanctions, appeals, blocks, holds and looking things up.

use crate::operator::*;

fn claim(operator: &Operator, subject: &Subject, name: &str) -> &'static str {
    library()
        .claim(&mut operator.connect(), subject, name, &request())
        .map_or_else(|error| error.code(), |_| "ok")
}

fn newcomer(id: i64) -> Subject {
    Subject::creation(&namespace("w1"), &account(id), &character(id))
}

#[test]
fn a_sanction_is_on_record_and_its_appeal_undoes_it() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    let rename = |options: &str, exit| {
        operator.run(&format!("rename w1:character character:1 {options}"), exit)
    };

    rename(BY_STAFF, 2);
    rename(&format!("--placeholder --expect-version 7 {BY_STAFF}"), 1).says("changed meanwhile");
    rename(&format!("--placeholder --block-old-name --expect-version 1 {BY_STAFF}"), 0)
        .says("was Arin, and is now Player#")
        .says("Your own table must follow");
    assert_eq!(
        [claim(&operator, &player("w1", 1), "Arin"), claim(&operator, &newcomer(2), "Arin")],
        ["taken"; 2]
    );
    operator
        .run("status w1:character character:1", 0)
        .says("a placeholder")
        .says("barred Arin character:1");
    operator.run("explain w1:character ARIN", 1).says("blocked Arin").says("gm-4 report 4471");

    assert_eq!(claim(&operator, &newcomer(3), "Innocent"), "ok");
    operator
        .run(&format!("rename w1:character character:3 --to Arin --appeal {BY_STAFF}"), 1)
        .says("barred from. Those are: -");
    rename(&format!("--to Airn --appeal {BY_STAFF}"), 1).says("Those are: Arin");
    rename(&format!("--to Arin {BY_STAFF}"), 1).says("add --appeal");
    rename(&format!("--placeholder --block-old-name {BY_STAFF}"), 0).never_says("is blocked");
    assert_eq!(
        (operator.holder("w1", "Innocent"), claim(&operator, &newcomer(2), "Arin")),
        (Some(3), "taken")
    );

    let appeal = "--to Arin --appeal --actor gm-2 --reason upheld --request-id appeal-1";
    rename(appeal, 0)
        .says("is now Arin")
        .never_says("was a sanction")
        .never_says("earlier command");
    rename(appeal, 0).says("earlier command");
    assert_eq!(
        (operator.holder("w1", "Arin"), operator.json("holds w1:character", 0)),
        (Some(1), json!([]))
    );
    operator
        .run("history w1:character character:1", 0)
        .says("Arin gm-2 upheld")
        .says("gm-4 report 4471");
    operator.run("blocks w1:character --history", 0).says("lifted blocked Arin - - gm-2 upheld");
}

#[test]
fn an_appeal_that_is_refused_lifts_no_block() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    operator.run(&format!("block w1:character Rude {BY_STAFF}"), 0);
    operator
        .run(&format!("rename w1:character character:9 --to Rude --appeal {BY_STAFF}"), 1)
        .says("no such owner");
    assert_eq!(claim(&operator, &newcomer(2), "Rude"), "taken");
}

#[test]
fn a_name_with_a_tag_is_given_back_on_appeal() {
    let operator = Operator::new();
    operator.write("names.toml", "[classes.character.policy]\ntags = { digits = 4 }");
    operator.run("plan w1:character --query 'SELECT 1 AS id, $$Arin#0042$$ AS name'", 0);
    operator.run("apply w1:character --yes", 0);
    let rename = |options: &str| {
        operator.run(&format!("rename w1:character character:1 {options} {BY_STAFF}"), 0)
    };
    rename("--placeholder --block-old-name");
    rename("--to Arin#0042 --appeal").says("is now Arin#0042");
    assert_eq!(operator.json("holds w1:character", 0), json!([]));
}

#[test]
fn a_bar_can_be_lifted_and_a_correction_leaves_none() {
    let operator = Operator::new();
    operator.create("w1", &["Arin", "Mria"]);
    operator.run(&format!("rename w1:character character:1 --to Plain {BY_STAFF}"), 0);
    operator
        .run(&format!("lift w1:character Arin --owner character:1 {BY_STAFF}"), 1)
        .says("no such hold");
    operator.run(&format!("lift w1:character Arin --owner character:1 --bar {BY_STAFF}"), 0);
    assert_eq!(claim(&operator, &player("w1", 1), "Arin"), "ok");
    operator.run("status w1:character character:1", 0).says("cooldown ends");

    operator.run(
        &format!(
            "rename w1:character character:1 --to Aria --no-sanction --clear-cooldown {BY_STAFF}"
        ),
        0,
    );
    operator
        .run("status w1:character character:1", 0)
        .never_says("cooldown")
        .says("No name is held for it or barred");
}

#[test]
fn names_are_blocked_and_held_for_a_time() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    let write = |line: &str, exit| operator.run(&format!("{line} {BY_STAFF}"), exit);
    write("block w1:character Arin", 1).says("rename --block-old-name");
    write("block w1:character Rude --for 6m", 2).says("minutes or months");
    write("block w1:character Rude --for 1d", 0).says("your own table");
    write("block w1:character Worse", 0).says("until it is lifted");
    write("hold w1:character Faker --account 7 --for 30d", 0).says("held for the account 7");
    write("hold w1:character Wish --account 8 --for 30d", 0);
    write("hold w1:character Next --owner character:1 --for 30d", 0);
    operator.run("status w1:character --account 7", 0).says("granted Faker - 7");
    assert_eq!(operator.json("holds w1:character", 0).as_array().unwrap().len(), 5);
    assert_eq!(operator.json("blocks w1:character --name RUDE", 0)[0]["placed_by"], "gm-4");
    assert_eq!(
        ["Rude", "Worse", "Wish", "Next"].map(|name| claim(&operator, &newcomer(2), name) == "ok"),
        [false; 4]
    );

    operator.pass_time(2 * DAY);
    write("unblock w1:character worse", 0);
    write("unblock w1:character worse", 1);
    write("lift w1:character Wish --account 8", 0);
    write("lift w1:character Next --owner character:1", 0);
    for (id, name) in [(2, "Rude"), (3, "Worse"), (4, "Wish"), (5, "Next"), (7, "Faker")] {
        assert_eq!(claim(&operator, &newcomer(id), name), "ok", "{name}");
    }
    operator
        .run("holds w1:character --account 8 --history", 0)
        .says("lifted granted Wish - 8 gm-4 report 4471");
}

#[test]
fn names_are_looked_up_searched_and_screened() {
    let operator = Operator::new();
    operator.create("w1", &["Dream Walker", "Dreamer", "김철수", "Faker Two"]);
    operator
        .run("lookup w1:character 'dream walker'", 0)
        .says("character:1 Dream Walker version 1");
    operator.run("lookup w1:character Dreamer Nova", 1).says("character:2").says("nobody Nova");
    operator.run("search w1:character ㄱㅊ", 0).says("김철수");
    operator.run("search w1:character dream --limit 1", 0).says("Dream Walker").says("--after");
    operator
        .run("search w1:character dream --after 'Dream Walker'", 0)
        .says("Dreamer")
        .never_says("Walker");
    operator.run("explain w1:character Drearner", 1).says("a look-alike of Dreamer");
    operator.run("explain w1:character Nova", 0).says("available");
    operator.run("status w1:character character:9", 1);
    operator.run("history w1:character character:9", 1);

    operator.write("words.txt", "\u{FEFF}faker\r\n\r\nwalk\r\n");
    operator.run("screen w1:character --words words.txt", 1).says("2 of 4 names");
    operator
        .run("screen w1:character --words words.txt --whole-words", 1)
        .says("character:4 Faker Two faker")
        .says("1 of 4");
    operator.write("words.txt", "");
    operator.run("screen w1:character --words words.txt", 2).says("words.txt: ");
}

#[test]
fn a_list_is_read_past_its_first_page() {
    let operator = Operator::new();
    operator.execute("CREATE TABLE characters AS SELECT id, 'Name ' || id AS name FROM generate_series(1, 1001) id");
    operator.run("plan w1:character --query 'SELECT * FROM characters'", 0);
    operator.run("apply w1:character --yes", 0);
    operator.write("words.txt", "name");
    operator.run("screen w1:character --words words.txt", 1).says("1001 of 1001");
    operator.run("reclaim w1:character --query 'SELECT id FROM characters' --yes", 0);
    assert_eq!(operator.json("holds w1:character", 0).as_array().unwrap().len(), 1001);
}
