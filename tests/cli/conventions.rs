//! What holds for every command.

use std::collections::BTreeSet;
use std::process::Stdio;

use name_registry::import::{Import, Row};

use crate::operator::*;

/// One use of each command that works on an existing namespace, which is written `NS`.
const IN_A_NAMESPACE: [(&str, i32); 26] = [
    ("health NS", 0),
    ("audit NS", 0),
    ("consumers NS", 0),
    ("lookup NS Arin", 0),
    ("search NS a", 0),
    ("status NS character:1", 0),
    ("explain NS Nova", 0),
    ("history NS character:1", 0),
    ("block NS Rude BY", 0),
    ("blocks NS", 0),
    ("unblock NS Rude BY", 0),
    ("hold NS Wish --account 9 --for 1d BY", 0),
    ("holds NS --history", 0),
    ("lift NS Wish --account 9 BY", 0),
    ("rename NS character:1 --to Aria BY", 0),
    ("screen NS --words words.txt", 0),
    ("reclaim NS --query 'SELECT 2 AS id' --yes", 0),
    ("export NS character:1", 0),
    ("erase NS character:1 --yes BY", 0),
    ("jobs NS", 0),
    ("drift NS --query 'SELECT 1 AS id, 1 AS name'", 1),
    ("reconcile NS", 0),
    ("move abandon NS --to seoul", 0),
    ("merge w2:character --from NS", 0),
    ("wipe NS BY", 1),
    ("apply w2:character --from NS", 1),
];

const OTHERS: [&str; 8] = [
    "abandon w2:character",
    "namespaces",
    "check --class guild Arin",
    "plan w3:character --query 'SELECT 1 AS id, 1 AS name'",
    "sweep",
    "upkeep",
    "migrate",
    "completions bash",
];

fn uses(namespace: &str) -> impl Iterator<Item = (String, i32)> {
    IN_A_NAMESPACE
        .iter()
        .map(move |(line, exit)| (line.replace("NS", namespace).replace("BY", BY_STAFF), *exit))
}

fn operator() -> Operator {
    let operator = Operator::new();
    operator.create("w1", &["Arin", "Mira"]);
    operator.write("words.txt", "rude");
    operator
}

#[test]
fn every_command_has_help_and_answers_in_json() {
    let (operator, mut tried) = (operator(), BTreeSet::from(["help".to_owned()]));
    for (line, exit) in uses("w1:character").chain(OTHERS.map(|line| (line.to_owned(), 0))) {
        let answer = operator.json(&line, exit);
        assert!(answer.is_object() || answer.is_array(), "{line}");
        let command = line.split(' ').next().unwrap();
        Ran::of(&mut program(&format!("{command} --help")), 0).says("Usage:");
        tried.insert(command.to_owned());
    }

    let help = Ran::of(&mut program("--help"), 0).stdout;
    let list = help.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let listed = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    assert_eq!(tried, listed.filter(|name| !name.is_empty()).map(str::to_owned).collect());
}

#[test]
fn a_namespace_that_the_database_has_never_had_is_an_error_that_names_the_nearest() {
    let operator = operator();
    for world in ["w2", "asia-east", "europe-west"] {
        operator.create(world, &["Arin"]);
    }
    for (line, _) in uses("wl:character").chain([("abandon wl:character".to_owned(), 0)]) {
        let ran = operator.run(&line, 2);
        ran.says("no namespace wl:character. The nearest are w1:character, w2:character, ")
            .never_says("europe");
    }
    assert_eq!(operator.json("namespaces", 0).as_array().unwrap().len(), 4);

    operator.run(&format!("block w9:character Rude {BY_STAFF}"), 2).says("--create");
    operator.run(&format!("block w9:character Rude --create {BY_STAFF}"), 0);
    operator.run("explain w9:character Rude", 1).says("blocked");
}

#[test]
fn a_command_asks_for_the_rules_only_if_it_needs_them() {
    let operator = operator();
    let run = |line: &str, exit| Ran::of(operator.command(line).env_remove("NAME_RULES"), exit);
    for line in
        ["lookup w1:character Arin", "sweep", "upkeep", "reconcile", "check", "apply w1:character"]
    {
        run(line, 2).says("needs the game's rules: give --rules FILE");
    }
    for line in [
        "health",
        "namespaces",
        "jobs",
        "audit w1:character",
        "history w1:character character:1",
        "migrate",
    ] {
        run(line, 0);
    }
    run("--rules names.toml lookup w1:character Arin", 0);
    run("lookup w1:character Arin --rules missing.toml", 2).says("missing.toml: ");

    for (text, place) in
        [("# Secrets\nPASSWORD=hunter2", "line 2: "), ("password = 'hunter2'", "password: ")]
    {
        operator.write("secrets", text);
        run("check --rules secrets", 2).says(&format!("secrets: {place}")).never_says("hunter2");
    }

    operator.write("other.toml", "[classes.character.policy]\nseparators = 'ignored'");
    run("lookup w1:character Arin --rules other.toml", 2).says("Check that --rules names the file");
}

#[test]
fn the_exit_code_and_the_json_tell_a_refusal_from_a_mistake_and_a_failure() {
    let operator = operator();
    let code = |line: &str, exit| operator.json(line, exit)["error"]["code"].clone();
    assert_eq!(code(&format!("block w1:character Arin {BY_STAFF}"), 1), "taken");
    assert_eq!(code("block w1:character Rude", 2), "usage");
    assert_eq!(code("block w1:character Rude --staff gm --reason ' '", 2), "usage");
    assert_eq!(code("lookup w1 Arin", 2), "usage");
    assert_eq!(code("search w1:character a --limit 0", 2), "invalid_input");
    assert_eq!(code("drift w1:character --query 'SELECT nothing'", 2), "bad_query");
    assert_eq!(code("health --database-url ''", 2), "no_database");
    assert_eq!(code("health --database-url 'host=/nowhere'", 3), "no_connection");
    let ending = "SELECT pg_terminate_backend(pg_backend_pid()) AS id, 1 AS name";
    assert_eq!(code(&format!("drift w1:character --query '{ending}'"), 3), "connection_lost");

    Operator::of(TestDatabase::empty()).run("namespaces", 3).says("name-registry migrate");
    Ran::of(&mut program(""), 2).says("Commands:");
}

#[test]
fn it_has_a_version_and_completes_its_commands() {
    let version = Ran::of(&mut program("--version"), 0).stdout;
    assert_eq!(version, concat!("name-registry ", env!("CARGO_PKG_VERSION"), "\n"));
    for shell in ["bash", "zsh", "fish"] {
        Ran::of(&mut program(&format!("completions {shell}")), 0).says("block-old-name");
    }
}

#[test]
fn the_sql_that_migrate_prints_installs_the_registry() {
    let operator = Operator::of(TestDatabase::empty());
    let sql = operator.run("migrate --print", 0).stdout;
    operator.run("health", 3);
    operator.execute(&sql);
    assert_eq!(operator.json("migrate", 0), json!({ "changed": false }));
    assert_eq!(operator.run("migrate --print", 0).stdout, "");
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let operator = operator();
    for (line, exit) in [
        ("--help", 0),
        ("completions zsh", 0),
        ("search w1:character ''", 0),
        ("explain w1:character Arin --json", 1),
        ("lookup", 2),
        ("upkeep --every 10ms", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            operator.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(status.unwrap().code(), Some(exit), "{line}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_that_cannot_be_written_is_a_failure() {
    let full = Stdio::from(std::fs::File::create("/dev/full").unwrap());
    Ran::of(operator().command("export w1:character character:1").stdout(full), 3)
        .says("could not be written");
}

#[test]
fn a_players_text_stays_text_on_a_terminal() {
    const NASTY: &str = "Red\x1b[31m\x07\u{9B}\u{202E}\u{7F}x";
    let (operator, world) = (Operator::new(), namespace("w1"));
    let (import, conn) = (Import::new(&library(), &world, "old").unwrap(), &mut operator.connect());
    let rows = [(NASTY, NASTY), ("2", NASTY), ("3", "น้ำฝน"), ("4\nerror:\tno", "D'Arc ★")];
    import
        .plan_rows(
            conn,
            rows.map(|(id, name)| Ok::<_, name_registry::Error>(Row::new("character", id, name))),
        )
        .unwrap();
    import.apply(conn, |_| {}).unwrap();

    let owner = format!("w1:character 'character:{NASTY}'");
    for (line, exit) in [
        ("search w1:character ''".to_owned(), 0),
        (format!("history {owner}"), 0),
        (format!("export {owner}"), 0),
        (format!("erase {owner} {BY_STAFF}"), 1),
        ("apply w1:character --job old".to_owned(), 0),
        (format!("check --class guild '{NASTY}'"), 1),
        (format!("audit '{NASTY}:character'"), 2),
        (format!("'{NASTY}'"), 2),
    ] {
        for format in ["", " --json"] {
            let Ran { stdout, stderr } = operator.run(&format!("{line}{format}"), exit);
            let shown = stdout + &stderr;
            assert!(shown.contains("Red"), "{shown}");
            assert!(
                !shown.contains(|it: char| it.is_control() && it != '\n' || it == '\u{202E}'),
                "{shown:?}"
            );
        }
    }
    operator.run("search w1:character ''", 0).says("น้ำฝน").says(r"character:4\nerror:\tno D'Arc ★");
    assert_eq!(
        operator.json(&format!("history {owner}"), 0)[0]["owner"],
        format!("character:{NASTY}")
    );
}
