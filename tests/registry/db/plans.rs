//! No call reads more of a table than it needs, by PostgreSQL's own counts.

use std::collections::BTreeSet;
use std::path::Path;

use crate::cluster::Cluster;
pub use crate::costs::meter::rows_read_so_far;
use crate::costs::meter::{Cost, Gauge, PLAN_MODES, pages_used_so_far, statistic};
use crate::costs::scene::{Scene, made_up_names};
use crate::costs::{LEFT_OUT, MOST_ROWS_READ, NO_FREE_TAG, every_call, every_list_call};
use crate::game::{DAY, PgConnection, SimpleConnection as _, Subject, request};

const NO_GAUGE: Gauge = |_| 0;

/// A server of its own, where no other test's snapshot keeps dead index entries, which count as read.
fn start() -> (Scene, Cluster) {
    let cluster = Cluster::start(&["fsync=off", "autovacuum=off"]);
    (Scene::new(&cluster.url(), made_up_names()), cluster)
}

fn wasteful_calls(scene: &Scene, conn: &mut PgConnection) -> Vec<Cost> {
    let mut costs = every_call(scene, conn, rows_read_so_far);
    costs.retain(|cost| cost.amount > MOST_ROWS_READ && cost.case != NO_FREE_TAG);
    costs
}

fn check_plans(names: usize) {
    let (mut scene, _cluster) = start();
    let conn = &mut scene.database.connect();

    // Plans are cached at their sixth use: here, while the tables are known to be near-empty.
    for round in 1..=8 {
        every_call(&scene, conn, NO_GAUGE);
        if round == 1 {
            conn.batch_execute("VACUUM ANALYZE").unwrap();
        }
    }
    scene.fill(names);

    assert_eq!(wasteful_calls(&scene, conn), [], "with plans cached before the tables grew");
    assert_eq!(wasteful_calls(&scene, &mut scene.database.connect()), [], "with stale statistics");
    conn.batch_execute("ANALYZE").unwrap();
    for mode in PLAN_MODES {
        conn.batch_execute(mode).unwrap();
        assert_eq!(wasteful_calls(&scene, conn), [], "with fresh statistics, after {mode}");
    }
}

#[test]
fn every_call_uses_an_index_even_when_planned_on_empty_tables() {
    check_plans(20_000);
}

#[test]
#[ignore = "takes minutes"]
fn every_call_uses_an_index_at_a_million_names() {
    check_plans(1_000_000);
}

#[test]
fn the_work_on_a_list_is_in_proportion_to_the_list() {
    const MOST_ROWS_FOR_AN_ITEM: i64 = 30;
    let (mut scene, _cluster) = start();
    scene.fill(30_000);
    let conn = &mut scene.database.connect();
    conn.batch_execute("ANALYZE").unwrap();

    for mode in PLAN_MODES {
        conn.batch_execute(mode).unwrap();
        for cost in every_list_call(&scene, conn, rows_read_so_far, 100) {
            assert!(cost.amount <= 100 * MOST_ROWS_FOR_AN_ITEM, "{cost:?} after {mode}");
        }
    }
    let [short, long] =
        [100, 1000].map(|items| every_list_call(&scene, conn, pages_used_so_far, items));
    for (short, long) in short.iter().zip(long) {
        assert!(long.amount <= 15 * short.amount, "{short:?} and {long:?}");
    }
}

/// How many statements of routines were planned since the connection set `log_planner_stats`.
fn plans_so_far(conn: &mut PgConnection) -> i64 {
    let log = "pg_read_file(current_setting('data_directory') || '/../server.log')";
    statistic(conn, &format!("regexp_count({log}, 'CONTEXT: +SQL statement')"))
}

/// PostgreSQL plans a statement again on every call while it thinks that knowing the arguments makes the plan cheaper.
/// Planning can take longer than the rest of the call.
#[test]
fn no_players_call_is_planned_anew_each_time() {
    const OF_STAFF_AND_WORKERS: &str = "holds hold_history export_owner export_account erase_owner erase_account \
        sweep_batch expired_history";
    let (mut scene, _cluster) = start();
    scene.fill(20_000);
    let conn = &mut scene.database.connect();
    conn.batch_execute("ANALYZE").unwrap();
    for _ in 0..8 {
        every_call(&scene, conn, NO_GAUGE);
    }

    conn.batch_execute("SET log_planner_stats = on").unwrap();
    // A statement that few names reach can still be new in one round.
    let [first, mut again] = [(); 2].map(|()| every_call(&scene, conn, plans_so_far));
    again.retain(|cost| cost.amount > 0 && first.contains(cost));
    let (of_others, of_players): (Vec<_>, Vec<_>) = again
        .into_iter()
        .partition(|cost| OF_STAFF_AND_WORKERS.split(' ').any(|it| it == cost.method));
    assert_eq!(of_players, []);
    assert_ne!(of_others, [], "the lists of holds ask for a new plan, so the log must show some");
}

/// A plan for a null argument costs nothing, so a connection that mostly sends one would never keep a plan.
#[test]
fn calls_for_an_account_without_an_owner_keep_their_plans() {
    let (scene, _cluster) = start();
    let (names, world, conn) = (&scene.names, &scene.world, &mut scene.database.connect());
    conn.batch_execute("SET log_planner_stats = on").unwrap();
    let plans: Vec<_> = (0..12)
        .map(|_| {
            let (account, name) = (&scene.newcomer().0, &scene.free_name_ending(conn, ""));
            let without_id = &Subject::creation_of_kind(world, account, "character").unwrap();
            names.check_for(conn, without_id, name).unwrap();
            names.reserve(conn, without_id, name).unwrap();
            names.status(conn, world, account).unwrap();
            let _ = names.hold(conn, world, account, name, DAY, &request()).unwrap();
            let _ = names.lift_hold(conn, world, account, name, &request()).unwrap();
            plans_so_far(conn)
        })
        .collect();
    assert!(plans[0] > 0 && plans[8] == plans[11], "{plans:?}");
}

/// Each reader of the outbox leaves a version of that row behind, which stays while any snapshot is open.
#[test]
fn no_players_call_reads_the_namespaces_row_while_a_dump_runs() {
    const OF_STAFF_AND_WORKERS: &str = "namespaces bearers_at hold_history export_account erase_owner erase_account \
        arrive health sweep_batch expired_history subscribe unsubscribe poll give_back acknowledge once outbox_head read_events";
    let (scene, _cluster) = start();
    let (conn, dump) = (&mut scene.database.connect(), &mut scene.database.connect());
    every_call(&scene, conn, NO_GAUGE);
    dump.batch_execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT").unwrap();
    conn.batch_execute(
        &"UPDATE name_registry.namespaces SET last_position = last_position;".repeat(2000),
    )
    .unwrap();

    let pages = |conn: &mut _| {
        statistic(conn, "pg_stat_get_blocks_fetched('name_registry.namespaces'::regclass)")
    };
    let mut costs = every_call(&scene, conn, pages);
    costs.retain(|cost| {
        cost.amount > 0 && OF_STAFF_AND_WORKERS.split(' ').all(|it| it != cost.method)
    });
    assert_eq!(costs, []);
}

/// The names that the macros for public calls declare in a folder. Installing the schema is no call.
fn declared_calls(path: &Path) -> Vec<String> {
    if path.ends_with("schema") {
        return Vec::new();
    } else if let Ok(entries) = path.read_dir() {
        return entries.flat_map(|entry| declared_calls(&entry.unwrap().path())).collect();
    }
    let source = std::fs::read_to_string(path).unwrap();
    let blocks = ["\noperations! {", "\nplayers_path! {", "\nboth_ways! {"]
        .into_iter()
        .flat_map(|start| source.split(start).skip(1))
        .filter_map(|rest| rest.split("\n}").next());
    let declarations = blocks.flat_map(str::lines).filter_map(|line| {
        line.strip_prefix("    fn ").or_else(|| line.strip_prefix("    blocking: pub fn "))
    });
    declarations.filter_map(|rest| rest.split(['(', '<']).next()).map(str::to_owned).collect()
}

#[test]
fn every_public_call_is_measured_or_left_out_for_a_reason() {
    let (mut scene, _cluster) = start();
    scene.fill(10);
    let conn = &mut scene.database.connect();
    let costs = [every_call(&scene, conn, NO_GAUGE), every_list_call(&scene, conn, NO_GAUGE, 1)];
    let measured = costs.iter().flatten().map(|cost| cost.method);
    let listed: BTreeSet<_> = measured.chain(LEFT_OUT.map(|(method, _)| method)).collect();

    let declared = declared_calls(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    let declared: BTreeSet<_> = declared.iter().map(String::as_str).chain(["jobs"]).collect();
    assert_eq!(&declared ^ &listed, BTreeSet::new(), "put it in tests/support/costs/");
}
