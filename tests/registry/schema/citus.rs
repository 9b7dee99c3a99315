//! With `CITUS_URL`, the URL of a coordinator with workers, every [`Game`] runs on Citus.

use std::io::Write as _;
use std::mem::ManuallyDrop;
use std::process::{Command, Stdio};
use std::sync::{LazyLock, Mutex, Once, PoisonError};

use diesel::dsl::sql;
use diesel::sql_types::{Array, Text};
use name_registry::retry::{Isolation, Retry};
use name_registry::schema::SetupError;

use crate::database::{TestDatabase, connect, scratch_name, with_parameter};
use crate::game::*;
use crate::releases;

const DELEGATED_ROUTINES: i64 = 52;

/// Adding a node alters the role on it, which all databases share.
static TURN: Mutex<()> = Mutex::new(());

/// A cluster in Citus is one database on each node: the coordinator's and the workers'.
type Cluster = (TestDatabase, Vec<TestDatabase>);

const TEMPLATE: &str = "name_registry_template_citus";

/// The host, port and URL of each node, the coordinator first.
static NODES: LazyLock<Vec<(String, String, String)>> = LazyLock::new(|| {
    let url = std::env::var("CITUS_URL").expect("CITUS_URL is set");
    let nodes = "ARRAY(SELECT nodename || ' ' || nodeport FROM pg_dist_node ORDER BY groupid)";
    let nodes: Vec<String> =
        diesel::select(sql::<Array<Text>>(nodes)).get_result(&mut connect(&url)).unwrap();
    let describe = |(host, port): (&str, &str)| {
        let url = with_parameter(&with_parameter(&url, "host", host), "port", port);
        (host.to_owned(), port.to_owned(), url)
    };
    nodes.iter().filter_map(|node| node.split_once(' ')).map(describe).collect()
});

fn databases(name: &str, template: &str) -> Cluster {
    let mut databases = NODES.iter().map(|(_, _, url)| TestDatabase::create(url, name, template));
    (databases.next().unwrap(), databases.collect())
}

/// The script runs before there are workers, to which Citus would send all of it for one statement.
fn cluster(name: &str, script: &str) -> Cluster {
    let (coordinator, workers) = databases(name, "template0");
    for database in workers.iter().chain([&coordinator]) {
        database.connect().batch_execute("CREATE EXTENSION citus").unwrap();
    }

    let conn = &mut coordinator.connect();
    conn.batch_execute(script).unwrap();

    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    for (index, (host, port, _)) in NODES.iter().enumerate() {
        let add = if index == 0 { "citus_set_coordinator_host" } else { "citus_add_node" };
        conn.batch_execute(&format!("SELECT {add}('{host}', {port})")).unwrap();
    }
    (coordinator, workers)
}

/// A cluster with the registry installed and distributed, if `CITUS_URL` is set.
pub fn distributed_cluster() -> Option<Cluster> {
    static FILLED: Once = Once::new();
    let on_each_node = |statement: &str| {
        NODES.iter().for_each(|(_, _, url)| connect(url).batch_execute(statement).unwrap());
    };

    std::env::var_os("CITUS_URL")?;
    FILLED.call_once(|| {
        on_each_node(&format!("DROP DATABASE IF EXISTS {TEMPLATE} WITH (FORCE)"));
        let filled = ManuallyDrop::new(cluster(TEMPLATE, "SELECT"));
        schema::migrate(&mut filled.0.connect()).unwrap();
        schema::distribute(&mut filled.0.connect()).unwrap();
        // Citus keeps a daemon connected, and a database that is in use cannot be copied.
        on_each_node(&format!("ALTER DATABASE {TEMPLATE} ALLOW_CONNECTIONS false"));
        on_each_node(&format!(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{TEMPLATE}'"
        ));
    });
    let name = scratch_name();
    let cluster = databases(&name, TEMPLATE);
    // A copy lacks the template's settings.
    let setting = format!("ALTER DATABASE {name} SET citus.use_citus_managed_tables = on");
    cluster.0.connect().batch_execute(&setting).unwrap();
    Some(cluster)
}

/// A cluster that 0.2.0 has distributed with these rows, if `CITUS_URL` is set.
pub fn cluster_of_the_second_release(rows: &str) -> Option<Cluster> {
    std::env::var_os("CITUS_URL")?;
    let (coordinator, workers) = cluster(&scratch_name(), &format!("{} {rows}", releases::SECOND));
    releases::distribute(releases::SECOND, &mut coordinator.connect());
    Some((coordinator, workers))
}

fn undistributed_game() -> Game {
    let (coordinator, workers) = cluster(&scratch_name(), "SELECT");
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
    let (coordinator, workers) = cluster(&scratch_name(), releases::FIRST);
    let game = Game::on(coordinator, workers, Rules::default());
    releases::distribute(releases::FIRST, &mut game.conn());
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
#[ignore = "needs CITUS_URL and psql"]
fn a_distributed_database_of_the_second_release_is_upgraded_by_psql() {
    let rows = include_str!("../../fixtures/format-2.sql");
    let (coordinator, _workers) = cluster_of_the_second_release(rows).expect("CITUS_URL is set");
    let script = schema::pending_sql(&mut coordinator.connect()).unwrap().unwrap();

    let mut psql = Command::new("psql")
        .args(["--quiet", "--set=ON_ERROR_STOP=1", "--output=/dev/null", &coordinator.url()])
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    psql.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    assert!(psql.wait().unwrap().success());
    schema::verify(&mut coordinator.connect()).unwrap();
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
