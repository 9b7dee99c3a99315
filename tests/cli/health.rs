//! What needs attention.

use name_registry::import::{Import, Row};
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::regions::{World, WorldId};

use crate::operator::*;

fn alerts(operator: &Operator, options: &str, exit: i32) -> Vec<Value> {
    let checkups = operator.json(&format!("health {options}"), exit);
    let concerns =
        checkups.as_array().unwrap().iter().flat_map(|it| it["concerns"].as_array().unwrap());
    concerns.map(|concern| concern["alert"].clone()).collect()
}

fn subscribe(operator: &Operator, id: &str) {
    let consumer = Consumer::new(&namespace("w1"), &ConsumerId::new(id).unwrap());
    library().subscribe(&mut operator.connect(), &consumer, Start::Oldest).unwrap();
}

#[test]
fn a_rehearsed_import_is_not_green() {
    let operator = Operator::new();
    operator.run("plan w1:character --job rehearsal --query 'SELECT 1 AS id, 1 AS name'", 0);
    operator.run("health", 1).says("paused by the job rehearsal into w1:character since 20");
    operator.run("audit w1:character", 1).says("paused by the job rehearsal");
    operator
        .run(&format!("block w1:character Rude {BY_STAFF}"), 1)
        .says("`name-registry health` says");
    operator.run("health", 1).says("`name-registry apply w1:character --job rehearsal`");
    operator.run("health --max-pause 1h", 0).says("paused");
    operator.pass_time(DAY);
    assert_eq!(alerts(&operator, "--max-pause 1h", 1), ["paused"]);

    operator.run("abandon w1:character --job rehearsal", 0);
    operator.run("health", 0).says("Nothing needs attention");
}

#[test]
fn a_merged_namespace_needs_attention_only_if_it_is_asked_for() {
    let operator = Operator::new();
    operator.create("w2", &["Arin"]);
    operator
        .run("merge w1:character --job season --from w2:character", 0)
        .says("had no namespace w1:character before. The nearest is w2:character");
    operator.run("apply w1:character --job season --from w2:character --yes", 0);
    operator.run("health", 0).says("merged by the job season into w1:character since 20");
    assert_eq!(alerts(&operator, "w2:character", 1), ["gone"]);
}

#[test]
fn an_import_that_has_stopped_in_a_live_world_needs_attention() {
    let (operator, world) = (Operator::new(), namespace("w1"));
    operator.run("plan w1:character --query 'SELECT 1 AS id, 1 AS name'", 0);
    operator.run("apply w1:character --yes", 0);
    let import = Import::new(&library(), &world, "more").unwrap().with_batch_size(1).unwrap();
    let rows = [7, 8, 9]
        .map(|id| Ok::<_, name_registry::Error>(Row::new("character", id, format!("Name {id}"))));
    import.plan_rows(&mut operator.connect(), rows).unwrap();
    operator.run("health", 0);

    crashing(|crash| import.apply(&mut operator.connect(), crash));
    assert_eq!(alerts(&operator, "", 1), ["unfinished_job"]);
    operator
        .run("abandon w1:character --job more", 1)
        .says("partly applied, with 1 of 3 owners in");
    operator.run("apply w1:character --job more --yes", 0);
    operator.run("health", 0);
}

#[test]
fn background_work_that_is_behind_needs_attention() {
    let operator = Operator::new();
    operator.create("w1", &["Arin", "Mira"]);
    subscribe(&operator, "mail");
    let seoul = World::new(&WorldId::new("seoul").unwrap());
    let _ = library()
        .prepare(&mut operator.connect(), &player("w1", 1), "Nova", &seoul, &request())
        .unwrap();
    operator.run("health", 0);

    operator.pass_time(8 * DAY);
    assert_eq!(alerts(&operator, "", 1), ["consumer_behind", "unsettled", "unswept"]);
    assert_eq!(
        alerts(&operator, "--max-unread 9d --max-prepared 9d --max-unswept 90m", 1),
        ["unswept"]
    );
    operator.run("consumers", 0).says("w1:character mail 2 8 days");
    operator.run("consumers w1:character --remove mial --yes", 2);
    operator.run("consumers w1:character --remove mail", 1).says("mail 2");
    operator.run("consumers w1:character --remove mail --yes", 0);
    operator.run("sweep", 0);
    assert_eq!(alerts(&operator, "", 1), ["unsettled"]);
}

#[test]
fn metrics_are_in_prometheuss_text_format() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    subscribe(&operator, "a\"b\\c\nd");
    operator.run("plan w2:character --query 'SELECT 1 AS id, 1 AS name'", 0);

    let metrics = operator.run("health --prometheus", 1).stdout;
    for sample in [
        r#"name_registry_alert{namespace="w1:character",alert="paused"} 0"#,
        r#"name_registry_alert{namespace="w2:character",alert="paused"} 1"#,
        r#"name_registry_state{namespace="w1:character",state="open"} 1"#,
        r#"name_registry_state{namespace="w2:character",state="open"} 0"#,
        r#"name_registry_pause_seconds{namespace="w1:character"} 0"#,
        r#"name_registry_consumer_unread_changes{namespace="w1:character",consumer="a\"b\\c\nd"} 1"#,
    ] {
        assert!(metrics.lines().any(|line| line == sample), "{sample}\n{metrics}");
    }
    let mut family = "";
    for line in metrics.lines().filter(|line| !line.starts_with("# HELP ")) {
        match line.strip_prefix("# TYPE ") {
            Some(rest) => family = rest.strip_suffix(" gauge").unwrap(),
            None => assert!(
                line.starts_with(&format!("{family}{{"))
                    && line.rsplit(' ').next().unwrap().parse::<f64>().is_ok(),
                "{line}"
            ),
        }
    }
}

#[test]
fn an_audit_fails_for_a_damaged_table() {
    let operator = Operator::new();
    operator.create("w1", &["Arin"]);
    operator.run("audit w1:character", 0).says("1 name");
    operator.execute("UPDATE name_registry.owners SET name = 'Edited'");
    operator.run("audit w1:character", 1).says(r#"{"history_differs":"character:1"}"#);
}
