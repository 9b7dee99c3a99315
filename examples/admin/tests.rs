#[path = "../../tests/support/database.rs"]
mod database;

use clap::Parser as _;
use diesel::connection::SimpleConnection as _;
use name_registry::staff::HoldFilter;
use name_registry::{Page, PgNameRegistry};

use self::database::TestDatabase;
use crate::{Arguments, Result, output, run};

fn admin(database: &TestDatabase, arguments: &[&str]) -> Result {
    run(Arguments::try_parse_from(
        [&["admin", "--database-url", &database.url()], arguments].concat(),
    )?)
}

fn holder(database: &TestDatabase, name: &str) -> String {
    let found = PgNameRegistry::default().lookup(
        &mut database.connect(),
        &"1:character".parse().unwrap(),
        name,
    );
    found.unwrap().unwrap().owner.id().to_owned()
}

#[test]
fn a_table_is_imported_and_merged_with_a_report_that_stays_text() {
    let database = TestDatabase::empty();
    let table = r"CREATE TABLE characters (id, name, last_login) AS VALUES
        (1, '별빛', 10), (2, '별빛', 20), (3, '=1+1', 0), (4, E'Red\x1b[31m', 0), (5, NULL, NULL), (6, 'a;=1+1;b', 0)";
    database.connect().batch_execute(table).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report.csv");

    admin(&database, &["migrate"]).unwrap();
    let ranked = "SELECT id, name, last_login AS rank FROM characters -- all of them";
    admin(
        &database,
        &["plan", "1:character", "--query", ranked, "--report", report.to_str().unwrap()],
    )
    .unwrap();
    admin(&database, &["apply", "1:character"]).unwrap();
    assert_eq!(holder(&database, "별빛"), "2");

    let text = std::fs::read_to_string(&report).unwrap();
    assert!(text.starts_with('\u{FEFF}') && !text.contains('\x1b'));
    let rows = csv::Reader::from_reader(text.as_bytes()).into_records();
    let names: Vec<_> = rows.map(|row| row.unwrap()[3].to_owned()).collect();
    assert_eq!(names, ["별빛", "별빛", "'=1+1", r"Red\u{1b}[31m", "", "a;'=1+1;b"]);
    // As a spreadsheet reads it where the separator is `;`.
    let mut reader = csv::ReaderBuilder::new();
    let rows = reader.delimiter(b';').flexible(true).from_reader(text.as_bytes()).into_records();
    for row in rows.map(|row| row.unwrap()) {
        assert!(!row.iter().any(|cell| cell.trim_start().starts_with(['=', '+', '-', '@'])));
    }

    let unranked = "SELECT id, 'Name ' || id AS name FROM characters;";
    admin(&database, &["plan", "2:character", "--query", unranked]).unwrap();
    admin(&database, &["apply", "2:character"]).unwrap();
    admin(&database, &["drift", "2:character", "--query", unranked]).unwrap();
    assert_eq!(
        admin(&database, &["drift", "1:character", "--query", ranked]).unwrap_err().to_string(),
        "2 differences"
    );

    let merge = ["1:character", "--job", "merge", "--from", "2:character", "--id-offset", "100"];
    for step in ["merge", "abandon", "merge", "apply"] {
        admin(&database, &[&[step], &merge[..]].concat()).unwrap();
    }
    assert_eq!(holder(&database, "Name 3"), "103");
    admin(&database, &["history", "1:character", "character:103"]).unwrap();
    admin(&database, &["audit", "1:character"]).unwrap();
    admin(&database, &["health", "1:character"]).unwrap();
    let misspelt = admin(&database, &["plan", "1:charcter", "--query", ranked]).unwrap_err();
    assert!(misspelt.to_string().starts_with("the class \"charcter\" has no rules"));
}

#[test]
fn a_live_game_is_screened_and_its_inactive_names_are_freed() {
    let database = TestDatabase::migrated();
    let table = "CREATE TABLE characters AS SELECT id, 'Name ' || id AS name, id AS last_login FROM generate_series(1, 250) id;
                 UPDATE characters SET name = '★시발★' WHERE id = 250";
    database.connect().batch_execute(table).unwrap();
    admin(&database, &["plan", "1:character", "--query", "SELECT * FROM characters"]).unwrap();
    admin(&database, &["apply", "1:character"]).unwrap();

    let words = tempfile::NamedTempFile::new().unwrap();
    let empty = words.path().to_str().unwrap();
    for (arguments, cause) in [
        (["screen", "1:character", "--words", empty], ": the file "),
        (["--rules", empty, "health", "1:character"], "the rules are empty"),
    ] {
        assert!(admin(&database, &arguments).unwrap_err().to_string().contains(cause));
    }
    std::fs::write(&words, "\u{FEFF}시발\r\n\r\nfaker\r\n").unwrap();
    let screened =
        admin(&database, &["screen", "1:character", "--words", words.path().to_str().unwrap()]);
    assert_eq!(screened.unwrap_err().to_string(), "1 names with a listed word");

    let reclaim =
        ["reclaim", "1:character", "--query", "SELECT id FROM characters WHERE last_login <= 220;"];
    let held = || {
        let (names, world) = (PgNameRegistry::default(), "1:character".parse().unwrap());
        names
            .holds(&mut database.connect(), &world, HoldFilter::default(), Page::first(999))
            .unwrap()
            .len()
    };
    admin(&database, &[&reclaim[..], &["--dry-run"]].concat()).unwrap();
    assert!(admin(&database, &[&reclaim[..], &["--from-days", "40"]].concat()).is_err());
    assert_eq!(held(), 0);
    for _ in 0..2 {
        admin(&database, &reclaim).unwrap();
        assert_eq!((held(), holder(&database, "Name 221").as_str()), (220, "221"));
    }
    admin(&database, &["holds", "1:character", "--owner", "character:7"]).unwrap();
    admin(&database, &["blocks", "1:character", "--history"]).unwrap();
}

#[test]
fn a_terminal_gets_no_control_character_and_every_letter() {
    assert_eq!(
        output::printable("a\x1b]0;x\x07\r\n\u{202E}\u{9B}"),
        r"a\u{1b}]0;x\u{7}\r\n\u{202e}\u{9b}"
    );
    for name in ["★별★", "น้ำฝน", "D'Arc \"\\\""] {
        assert_eq!(output::printable(name), name);
    }
}
