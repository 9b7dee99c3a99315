//! Imports and merges.

use crate::operator::*;

const PLAN: &str = "plan w1:character --query 'SELECT id, name, last_login AS rank FROM characters -- all of them'";

fn operator() -> Operator {
    let operator = Operator::new();
    operator.execute(
        r"CREATE TABLE characters (id, name, last_login) AS VALUES
          (1, '별빛', 10), (2, '별빛', 20), (3, '=1+1', 0), (4, E'Red\x1b[31m', 0), (5, NULL, NULL), (6, 'a;=1+1;b', 0)",
    );
    operator
}

#[test]
fn a_table_is_imported_only_after_a_preview_and_a_yes() {
    let operator = operator();
    operator
        .run(PLAN, 0)
        .says("0 of 6 owners")
        .says("lose their names 2")
        .says("Nobody can take a name in w1:character until");

    operator
        .run("apply w1:character", 1)
        .says("lose their names 2")
        .says("character:1 별빛")
        .says("add --yes");
    let preview = &operator.json("apply w1:character", 1)["error"]["preview"];
    assert_eq!(
        (&preview["summary"]["total"], &preview["sample"][0]["name"]),
        (&json!(6), &json!("별빛"))
    );
    for reply in ["no\n", "\n", "yesterday\n"] {
        assert_eq!(operator.on_terminal("apply w1:character", reply).0, 1);
    }
    assert_eq!(operator.json("jobs", 0)[0]["stage"], "planned");

    let (exit, shown) = operator.on_terminal("apply w1:character", "yes\n");
    assert!(
        exit == 0
            && shown.contains("Bring 6 owners into w1:character?")
            && shown.contains("Applying"),
        "{shown}"
    );
    assert_eq!(operator.holder("w1", "별빛"), Some(2));
    operator
        .run("apply w1:character", 0)
        .says("6 of 6")
        .says("Your own table must follow")
        .never_says("Applying");
    operator.run("jobs", 0).says("w1:character import done - 6 of 6");
    operator
        .run("drift w1:character --query 'SELECT * FROM characters;'", 1)
        .says("character:1 별빛 Player#")
        .says("2 differences");
}

#[test]
fn a_report_stays_text_in_a_spreadsheet() {
    let operator = operator();
    operator
        .run("plan w1:character --query 'SELECT * FROM characters' --report report.csv", 0)
        .says("no rank");
    operator.run(&format!("{PLAN} --report report.csv"), 0).never_says("no rank");
    let text = operator.read("report.csv");
    assert!(text.starts_with('\u{FEFF}') && !text.contains('\x1b'));
    let rows = csv::Reader::from_reader(text.as_bytes()).into_records();
    let names: Vec<_> = rows.map(|row| row.unwrap()[3].to_owned()).collect();
    assert_eq!(names, ["별빛", "별빛", "'=1+1", r"Red\u{1b}[31m", "", "a;'=1+1;b"]);

    // As a spreadsheet reads it where the separator is `;`.
    let mut reader = csv::ReaderBuilder::new();
    for row in reader.delimiter(b';').flexible(true).from_reader(text.as_bytes()).into_records() {
        assert!(
            !row.unwrap().iter().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@']))
        );
    }
}

#[test]
fn a_finished_jobs_name_cannot_be_used_for_other_rows() {
    let operator = operator();
    operator.run("plan w1:character --query 'SELECT * FROM characters WHERE id = 1'", 0);
    operator.run("plan w1:character --query 'SELECT * FROM characters WHERE id = 2'", 0);
    operator.run("apply w1:character --yes", 0);
    operator
        .run("plan w1:character --query 'SELECT *  FROM characters WHERE id = 2;'", 0)
        .says("nothing was planned");

    let elsewhere = format!("WHERE id = 2' --source-url '{}'", operator.database.url());
    for other in ["WHERE id = 3'", "WHERE id = 2' --kind pet", &elsewhere] {
        operator
            .run(&format!("plan w1:character --query 'SELECT * FROM characters {other}"), 2)
            .says("another name with --job");
    }
    operator.run("plan w1:character --query 'SELECT * FROM characters WHERE id = 3' --job more", 0);
    operator.run("apply w1:character --yes", 2).says("Add --job more");
    operator.run("apply w1:character --job more --yes", 0).says("1 of 1 owner");
}

#[test]
fn a_plan_that_cannot_start_pauses_nothing() {
    let operator = operator();
    operator.run("plan w1:character --query 'SELECT id, nmae FROM characters'", 2).says("nmae");
    operator.run("plan w1:character --query 'DELETE FROM characters RETURNING *'", 2);
    operator.run(&format!("{PLAN} --report missing/report.csv"), 2).says("missing/report.csv: ");
    operator.run(&PLAN.replace(":character", ":charcter"), 2).says("has no rules");
    operator.run(&format!("{PLAN} --report names.toml"), 2).says("not overwritten");
    assert_eq!(operator.json("namespaces", 0), json!([]));

    let failing = "plan w1:character --query 'SELECT id, 1 / (3 - id) AS name FROM characters'";
    operator.run(failing, 2).says("division by zero").says("until you apply or abandon");
    operator.run("apply w1:character --yes", 1).says("Staging");
}

#[test]
fn worlds_are_merged_with_an_offset_for_each() {
    let operator = Operator::new();
    for (world, names) in
        [("w1", ["Arin", "One"]), ("w2", ["ARIN", "Two"]), ("w3", ["Mira", "Three"])]
    {
        operator.create(world, &names);
    }
    operator.run("merge w1:character --from w2:character", 1).says("cannot be applied");
    operator
        .run("apply w1:character --from w2:character", 1)
        .says("larger --id-offset")
        .never_says("--yes");
    operator.run("abandon w1:character", 0);
    operator.run("merge w1:character --from w2:character --from w3:character --id-offset 100", 2);

    let job = "w1:character --job all --from w2:character --id-offset 100 --from w3:character --id-offset 200";
    operator
        .run(&format!("merge {job}"), 0)
        .says("character:101 ARIN")
        .never_says("Nobody can take");
    operator.run("apply w1:character --yes", 2).says("Name the job with --job");
    operator.run("apply w1:character --job all --yes", 2).says("same --from");
    operator
        .run(&format!("apply {} --yes", job.replace("200", "300")), 2)
        .says("same --from and --id-offset");
    operator.run(&format!("apply {job} --yes"), 0).says("Your own tables must follow");

    assert_eq!(
        ["Arin", "Two", "Three"].map(|name| operator.holder("w1", name)),
        [Some(1), Some(102), Some(202)]
    );
    assert_eq!(
        operator.json("jobs w1:character", 0)[0]["sources"],
        json!(["w2:character", "w3:character"])
    );
    let history = operator.json("history w1:character character:102", 0);
    assert_eq!(
        [&history[0]["kind"], &history[1]["kind"], &history[1]["namespace"]],
        ["merged", "created", "w2:character"]
    );
    operator.run("lookup w2:character Two", 1).says("merged into \"w1:character\"");
}
