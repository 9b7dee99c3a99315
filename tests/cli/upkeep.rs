//! Sweeping and reconciling.

use std::io::{BufRead as _, BufReader};
use std::process::Stdio;

use name_registry::regions::{World, WorldId};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::operator::*;

const FORGETFUL: &str = "[classes.character]\nretention = '30d'\nwait_limit = '100ms'";

fn changes(operator: &Operator, world: &str) -> usize {
    library()
        .history(&mut operator.connect(), &namespace(world), &character(1), Page::first(9))
        .unwrap()
        .len()
}

#[test]
fn a_sweep_by_the_wrong_rules_shows_the_history_that_it_would_delete() {
    let operator = Operator::new();
    operator.create("w1", &["Arin", "Mira"]);
    operator.write("test.toml", FORGETFUL);
    operator.run("sweep --rules test.toml", 0).says("0 old changes");
    operator.run("upkeep --rules test.toml --every 1h", 1).says("w1:character 30 days 0 0");

    operator.pass_time(40 * DAY);
    for command in ["sweep", "upkeep"] {
        operator
            .run(&format!("{command} --rules test.toml"), 1)
            .says("retention in test.toml")
            .says("w1:character 30 days 2 0")
            .says("Mira");
        operator.run(command, 0).says("0 old changes");
    }
    assert_eq!(changes(&operator, "w1"), 1);
    assert_eq!(operator.json("sweep --rules test.toml --yes", 0)["swept"]["changes"], 2);
    assert_eq!(changes(&operator, "w1"), 0);
}

#[test]
fn a_sweep_goes_on_past_a_namespace_that_is_locked() {
    let operator = Operator::new();
    operator.write("names.toml", FORGETFUL);
    operator.create("w1", &["Arin"]);
    operator.create("w2", &["Arin"]);
    operator.pass_time(40 * DAY);
    let blocker = &mut operator.connect();
    blocker.batch_execute("BEGIN; SELECT FROM name_registry.namespaces WHERE namespace = 'w1:character' FOR UPDATE").unwrap();
    operator.run("upkeep --yes", 1).says("kept the sweep from w1:character");
    assert_eq!([changes(&operator, "w1"), changes(&operator, "w2")], [1, 0]);
}

#[test]
fn open_claims_are_settled_by_their_own_worlds() {
    let [authority, seoul] = [Operator::new(), Operator::new()];
    let (names, world) = (library(), World::new(&WorldId::new("seoul").unwrap()));
    let [admitted, _] = [(1, "Arin"), (2, "Mira")].map(|(id, name)| {
        let subject = Subject::creation(&namespace("all"), &account(id), &character(id));
        names
            .prepare(&mut authority.connect(), &subject, name, &world, &request())
            .unwrap()
            .into_inner()
    });
    let _ = names.admit(&mut seoul.connect(), &admitted).unwrap();
    authority.run("reconcile", 0).says("Confirmed 0");
    authority
        .run("reconcile --world seoul=host=/nowhere", 1)
        .says("Could not reach the world seoul");

    authority.pass_time(DAY);
    authority.run("reconcile", 1).says("Could not settle 2 claims").says("--world seoul=URL");
    authority.run("upkeep --world seoul=host=/nowhere", 1).says("the world seoul: cannot connect");
    let world = format!("--world 'seoul={}'", seoul.database.url());
    authority
        .run(&format!("reconcile {world} --world seoul=host=/nowhere"), 2)
        .says("two databases");
    let round = authority.json(&format!("upkeep {world}"), 0);
    assert_eq!(
        round["reconciled"],
        json!({ "confirmed": 1, "withdrawn": 1, "waiting": {}, "unreachable": [] })
    );
    assert_eq!(authority.holder("all", "Arin"), Some(1));
    authority.run("explain all:character Mira", 0);
}

#[test]
fn upkeep_outlasts_a_failure_and_ends_cleanly_on_a_signal() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let operator = Operator::new();
        let mut command = operator.command("upkeep --every 50ms --json");
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().take(2000);
        let mut rounds = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        assert!(rounds.any(|round| round["swept"].is_object()));

        let server = &mut crate::database::connect(&std::env::var("DATABASE_URL").unwrap());
        let allow = format!("ALTER DATABASE {} ALLOW_CONNECTIONS", operator.database.name());
        server.batch_execute(&format!("{allow} false")).unwrap();
        assert!(rounds.any(|round| round["error"]["code"] == "no_connection"));
        server.batch_execute(&format!("{allow} true")).unwrap();
        assert!(rounds.any(|round| round["swept"].is_object()));

        kill(Pid::from_raw(child.id().try_into().unwrap()), signal).unwrap();
        assert_eq!(rounds.last(), Some(json!({ "stopped": true })));
        assert_eq!(child.wait().unwrap().code(), Some(0));
    }
}
