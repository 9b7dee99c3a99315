//! With `CITUS_URL`, the URL of a coordinator with workers, every [`Game`] runs on Citus.

use std::sync::{Mutex, PoisonError};

use diesel::dsl::sql;
use diesel::sql_types::{Array, Text};
use name_registry::retry::{Isolation, Retry};
use name_registry::schema::SetupError;

use crate::database::{TestDatabase, connect, with_parameter};
use crate::game::*;
use crate::releases;

const DELEGATED_ROUTINES: i64 = 40;

/// Adding a node alters the role on it, which all databases share.
static TURN: Mutex<()> = Mutex::new(());

/// A cluster in Citus is one database on each node. Returns the coordinator's and the workers'.
pub fn new_cluster() -> Option<(TestDatabase, Vec<TestDatabase>)> {
    let url = std::env::var("CITUS_URL").ok()?;
    let nodes = "ARRAY(SELECT nodename || ' ' || nodeport FROM pg_dist_node ORDER BY groupid)";
    let nodes: Vec<String> =
        diesel::select(sql::<Array<Text>>(nodes)).get_result(&mut connect(&url)).unwrap();

    let coordinator = TestDatabase::on(&url);
    let conn = &mut coordinator.connect();
    conn.batch_execute("CREATE EXTENSION citus").unwrap();

    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut nodes = nodes.iter().map(|node| node.split_once(' ').unwrap());
    let (host, port) = nodes.next().unwrap();
    conn.batch_execute(&format!("SELECT citus_set_coordinator_host('{host}', {port})")).unwrap();
    let add_worker = |(host, port)| {
        let server = with_parameter(&with_parameter(&url, "host", host), "port", port);
        let worker = TestDatabase::named(&server, coordinator.name());
        worker.connect().batch_execute("CREATE EXTENSION citus").unwrap();
        conn.batch_execute(&format!("SELECT citus_add_node('{host}', {port})")).unwrap();
        worker
    };
    let workers = nodes.map(add_worker).collect();
    Some((coordinator, workers))
}

fn undistributed_game() -> Game {
    let (coordinator, workers) = new_cluster().expect("CITUS_URL is set");
    Game::on(coordinator.migrate(), workers, Rules::default())
}

#[test]
fn distributing_needs_citus() {
    let result = schema::distribute(&mut TestDatabase::migrated().connect());
    assert!(matches!(result, Err(Error::Setup(SetupError::NoCitus))));
}

#[test]
#[ignore = "needs CITUS_URL"]
fn a_live_registry_is_distributed_with_its_data_and_can_be_migrated_again() {
    let game = undistributed_game();
    for number in 1..=8 {
        game.create_in(&world(number), 1, "Arin");
    }
    let (token, before) = (game.token(&game.player(1), "Mira"), game.dump());

    for _ in 0..2 {
        schema::distribute(&mut game.connect()).unwrap();
    }
    schema::migrate(&mut game.connect()).unwrap();
    schema::verify(&mut game.connect()).unwrap();

    assert_eq!(game.dump(), before);
    assert_eq!(game.count("pg_dist_object WHERE force_delegation"), DELEGATED_ROUTINES);
    game.commit(&game.player(1), &token).unwrap();
    let shards = "SELECT count(DISTINCT nodeport) FROM pg_dist_shard_placement WHERE shardid IN (SELECT \
        get_shard_id_for_distribution_column('name_registry.owners', 'world-' || n || ':character') FROM generate_series(1, 8) n)";
    assert_eq!(number(&mut game.conn(), shards), 2);
}

#[test]
#[ignore = "needs CITUS_URL"]
fn a_distributed_database_of_the_first_release_is_upgraded_and_gives_way_on_its_workers() {
    let (coordinator, workers) = new_cluster().expect("CITUS_URL is set");
    let game = Game::on(releases::install(releases::FIRST, coordinator), workers, Rules::default());
    releases::distribute(&mut game.conn());
    assert_eq!(releases::reserve(&mut game.conn(), 1, "아린").unwrap(), "applied");

    let hung = &mut game.connect();
    hung.batch_execute("BEGIN").unwrap();
    releases::commit(hung, 1).unwrap();
    std::thread::scope(|scope| {
        let upgrade = scope.spawn(|| schema::migrate(&mut game.connect()));
        let waiting =
            "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'";
        eventually("the upgrade waits", || {
            upgrade.is_finished() || game.count_on_all_nodes(waiting) > 0
        });
        assert_eq!(releases::reserve(&mut game.conn(), 2, "미라").unwrap(), "applied");
        assert_eq!(releases::commit(&mut game.conn(), 2).unwrap(), "applied");
        hung.batch_execute("COMMIT").unwrap();
        upgrade.join().unwrap().unwrap();
    });

    schema::verify(&mut game.connect()).unwrap();
    assert_eq!(game.count("pg_dist_object WHERE force_delegation"), DELEGATED_ROUTINES);
    assert!(releases::reserve(&mut game.conn(), 3, "아린").is_err());
    assert_eq!(game.check("아린"), Some(Refusal::Taken));
    game.rename(2, "Mira").unwrap();
}

#[test]
#[ignore = "needs CITUS_URL"]
fn a_table_that_citus_does_not_know_is_refused() {
    let game = undistributed_game();
    let is_refused = |result: Result<()>| matches!(result, Err(Error::Setup(SetupError::UnmanagedTables(tables))) if tables.len() == 1);
    game.execute("CREATE TABLE characters (id bigint)");
    assert!(is_refused(schema::distribute(&mut game.connect())));

    game.execute("SELECT citus_add_local_table_to_metadata('characters')");
    schema::distribute(&mut game.connect()).unwrap();
    game.connect().batch_execute("CREATE TABLE guilds (id bigint)").unwrap();
    schema::verify(&mut game.connect()).unwrap();

    game.execute("SET citus.use_citus_managed_tables = off; CREATE TABLE pets (id bigint)");
    assert!(is_refused(schema::verify(&mut game.connect())));
}

/// The host's commit fails at the very end, after Citus has begun to commit on the workers.
#[test]
fn a_host_commit_that_fails_takes_the_name_with_it() {
    let game = Game::new();
    game.create(9, "Elder");
    game.execute("CREATE TABLE seats (id integer, taken boolean); INSERT INTO seats VALUES (1, false), (2, false)");
    let take_seat = |conn: &mut PgConnection, seat| {
        number(conn, "SELECT count(*) FROM seats WHERE taken");
        conn.batch_execute(&format!("UPDATE seats SET taken = true WHERE id = {seat}"))
    };
    let serializable = Retry::default().with_retries(0).with_isolation(Isolation::Serializable);

    let mut reached_commit = false;
    let result = serializable.transaction(&mut game.connect(), |conn| {
        let _ = game.names.claim(conn, &game.newcomer(1), "Arin", &request())?;
        take_seat(conn, 1)?;
        serializable.transaction(&mut game.connect(), |rival| take_seat(rival, 2))?;
        reached_commit = true;
        Ok(())
    });
    assert_eq!((code(result), reached_commit, game.holder("Arin")), ("conflict", true, None));
}
