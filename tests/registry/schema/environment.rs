//! Upgrades among what else a real database has: autovacuum, roles, and objects of the host's.

use crate::catalogue;
use crate::cluster::Cluster;
use crate::database::{TestDatabase, connect, with_parameter};
use crate::game::*;
use crate::releases::{self, BY_MIGRATE, BY_SCRIPT, FIRST, SECOND};

fn create(conn: &mut PgConnection) {
    let newcomer = Subject::creation(&world(1), &account(1), &character(1));
    assert!(
        PgNameRegistry::default().claim(conn, &newcomer, "Arin", &request()).unwrap().is_applied()
    );
}

#[test]
fn an_upgrade_gets_past_an_autovacuum() {
    let cluster = Cluster::start(&["fsync=off", "autovacuum_naptime=1"]);
    let conn = &mut connect(&cluster.url());
    conn.batch_execute(SECOND).unwrap();
    // It rests after each page, and so takes minutes.
    conn.batch_execute(
        "ALTER TABLE name_registry.claims SET (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1);
         INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor)
             SELECT 'world-1:character', 'blocked', n, n, n, '' FROM generate_series(1, 20000) AS n;
         SELECT pg_stat_force_next_flush()",
    )
    .unwrap();
    let at_work = "SELECT count(*) FROM pg_stat_progress_vacuum WHERE relid = 'name_registry.claims'::regclass";
    eventually("autovacuum is at work", || number(conn, at_work) == 1);

    schema::migrate(conn).unwrap();
    create(conn);
}

#[test]
fn the_owner_of_the_schema_owns_what_a_dba_installs() {
    let cluster = Cluster::start(&["fsync=off"]);
    connect(&cluster.url()).batch_execute("CREATE ROLE game LOGIN").unwrap();
    let not_the_games = "SELECT count(*) FROM (
        SELECT relnamespace, relowner FROM pg_class UNION ALL SELECT pronamespace, proowner FROM pg_proc
        UNION ALL SELECT typnamespace, typowner FROM pg_type
    ) AS objects (schema, owner) WHERE schema = 'name_registry'::regnamespace AND owner <> 'game'::regrole";

    for release in ["SELECT", FIRST, SECOND] {
        let database = TestDatabase::on(&cluster.url());
        let (dba, game) = (
            &mut database.connect(),
            &mut connect(&with_parameter(&database.url(), "user", "game")),
        );
        dba.batch_execute(
            "CREATE SCHEMA name_registry AUTHORIZATION game; ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC",
        )
        .unwrap();
        game.batch_execute(release).unwrap();

        BY_SCRIPT(dba);
        assert_eq!(number(dba, not_the_games), 0);
        schema::migrate(game).unwrap();
        create(game);
    }
}

#[test]
fn a_role_that_was_granted_the_old_tables_and_routines_can_use_the_new_ones() {
    let cluster = Cluster::start(&["fsync=off"]);
    let database = TestDatabase::on(&cluster.url());
    let admin = &mut database.connect();
    admin
        .batch_execute("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
        .unwrap();
    admin.batch_execute(FIRST).unwrap();
    admin
        .batch_execute(
            "CREATE ROLE game LOGIN;
             GRANT USAGE ON SCHEMA name_registry TO game;
             GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA name_registry TO game;
             GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA name_registry TO game",
        )
        .unwrap();

    schema::migrate(admin).unwrap();
    let conn = &mut connect(&with_parameter(&database.url(), "user", "game"));
    schema::migrate(conn).unwrap();
    create(conn);
}

#[test]
fn an_upgrade_drops_only_what_the_crate_installed() {
    let hosts = ["top_names()", "r2_of_the_host()", "unsubscribe(text, text, boolean)"];
    for release in [FIRST, SECOND] {
        let database = releases::install(release, TestDatabase::empty());
        let conn = &mut database.connect();
        for function in hosts {
            let create =
                format!("CREATE FUNCTION name_registry.{function} RETURNS void LANGUAGE sql AS ''");
            conn.batch_execute(&create).unwrap();
        }
        // What a release that is no longer served has left.
        conn.batch_execute(
            "CREATE FUNCTION name_registry.r2_retired() RETURNS void LANGUAGE sql AS '';
             COMMENT ON FUNCTION name_registry.r2_retired IS 'name-registry, revision 2'",
        )
        .unwrap();

        BY_MIGRATE(conn);
        for function in hosts {
            conn.batch_execute(&format!("DROP FUNCTION name_registry.{function}")).unwrap();
        }
        catalogue::assert_is_fresh(conn);
    }
}

#[test]
fn an_old_function_that_the_host_depends_on_stays() {
    let database = releases::first_with_rows();
    let conn = &mut database.connect();
    conn.batch_execute("CREATE VIEW gates AS SELECT name_registry.gate_count()").unwrap();

    BY_MIGRATE(conn);
    assert_eq!(number(conn, "SELECT gate_count FROM gates"), 32);
    conn.batch_execute("DROP FUNCTION name_registry.gate_count CASCADE").unwrap();
    catalogue::assert_is_fresh(conn);
}

#[test]
fn a_view_on_the_kinds_of_claims_stops_the_upgrade_with_the_step_to_take() {
    let database = releases::install(SECOND, TestDatabase::empty());
    let conn = &mut database.connect();
    conn.batch_execute("CREATE VIEW holds AS SELECT name, kind FROM name_registry.claims").unwrap();
    let before = catalogue::of(conn);

    assert!(schema::migrate(conn).unwrap_err().to_string().contains("drop your views"));
    assert!(catalogue::of(conn) == before);
    conn.batch_execute("DROP VIEW holds").unwrap();
    BY_MIGRATE(conn);
}

#[test]
fn notifications_outlast_an_upgrade() {
    let database = releases::install(SECOND, TestDatabase::empty());
    let conn = &mut database.connect();
    schema::set_notifications(conn, schema::Notifications::On).unwrap();

    BY_MIGRATE(conn);
    conn.batch_execute("LISTEN name_registry").unwrap();
    create(conn);
    assert_eq!(conn.notifications_iter().next().unwrap().unwrap().payload, "world-1:character");
}
