//! Installing the registry, and databases that are not ready for it.

use diesel::migration::MigrationConnection;
use name_registry::name::Case;

use crate::cluster::Cluster;
use crate::database::{TestDatabase, connect, with_parameter};
use crate::game::*;

#[test]
fn servers_migrate_at_once_as_a_role_that_only_owns_the_schema() {
    // A server of its own, because roles belong to the whole server.
    let cluster = Cluster::start(&[]);
    let admin = &mut connect(&cluster.url());
    admin.setup().unwrap();
    admin
        .batch_execute(
            "INSERT INTO __diesel_schema_migrations (version) VALUES ('20261231000000');
             CREATE ROLE game LOGIN; CREATE SCHEMA name_registry AUTHORIZATION game;",
        )
        .unwrap();

    let url = with_parameter(&cluster.url(), "user", "game");
    let start = std::sync::Barrier::new(8);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                let conn = &mut connect(&url);
                conn.batch_execute(
                    "SET search_path = host; SET default_transaction_isolation = serializable",
                )
                .unwrap();
                start.wait();
                schema::migrate(conn).unwrap();
                assert_eq!(text(conn, "current_setting('search_path')"), "host");
            });
        }
    });

    assert_eq!(
        text(admin, "SELECT string_agg(version, ',') FROM __diesel_schema_migrations"),
        "20261231000000"
    );
    let (names, conn) = (PgNameRegistry::default(), &mut connect(&url));
    let subject = Subject::creation(&world(1), &account(1), &character(1));
    assert!(names.claim(conn, &subject, "Arin", &request()).unwrap().is_applied());
    eventually("an ordinary role sweeps lock rows", || names.sweep(conn).unwrap().locks > 0);
}

#[test]
fn a_call_before_migrate_says_to_migrate() {
    let database = TestDatabase::empty();
    let (names, conn) = (PgNameRegistry::default(), &mut database.connect());
    let subject = Subject::creation(&world(1), &account(1), &character(1));

    for error in [
        names.lookup(conn, &world(1), "Arin").unwrap_err(),
        names.reserve(conn, &subject, "Arin").unwrap_err(),
        schema::verify(conn).unwrap_err(),
    ] {
        assert!(
            matches!(error, Error::NotMigrated(_)) && error.to_string().contains("schema::migrate"),
            "{error:?}"
        );
    }
    assert_eq!(
        number(conn, "SELECT count(*) FROM pg_namespace WHERE nspname = 'name_registry'"),
        0
    );
}

#[test]
fn a_server_with_other_key_settings_gets_an_error_from_every_call() {
    let game = Game::new();
    game.create(1, "Arin");
    let policy = NamePolicy::builder().case(Case::Sensitive).build().unwrap();
    let other = PgNameRegistry::new(Rules::default().with_policy(policy)).unwrap();
    let (conn, world) = (&mut game.connect(), &game.world);

    for error in [
        other.check(conn, world, "Mira").unwrap_err(),
        other.lookup(conn, world, "Arin").unwrap_err(),
        other.lookup_many(conn, world, &["Mira"]).unwrap_err(),
        other.search(conn, world, "zz", Page::first(1)).unwrap_err(),
        other.name_history(conn, world, "Arin", Page::first(1)).unwrap_err(),
        other.explain(conn, world, "Arin").unwrap_err(),
        other.reserve(conn, &game.newcomer(2), "arin").unwrap_err(),
        other.claim(conn, &game.newcomer(2), "ARIN", &request()).unwrap_err(),
    ] {
        assert!(matches!(error, Error::KeyMismatch { .. }), "{error:?}");
        assert!(error.to_string().contains("configure the same key options"));
    }
}

#[test]
fn a_standby_answers_reads_and_gives_writes_a_typed_error() {
    let primary = Cluster::start(&[]);
    let game = Game::on(TestDatabase::on(&primary.url()).migrate(), Vec::new(), Rules::default());
    game.create(1, "Arin");
    let token = game.token(&game.player(1), "Mira");
    let standby = primary.standby();
    let (names, conn) = (
        &game.names,
        &mut connect(&with_parameter(&standby.url(), "dbname", game.database.name())),
    );

    assert!(names.lookup(conn, &game.world, "arin").unwrap().is_some());
    assert!(names.check(conn, &game.world, "Nova").unwrap().is_available());
    assert_eq!(names.search(conn, &game.world, "a", Page::first(5)).unwrap().len(), 1);
    schema::verify(conn).unwrap();

    for error in [
        names.reserve(conn, &game.newcomer(2), "Nova").unwrap_err(),
        names.reserve(conn, &game.newcomer(2), "Arin").unwrap_err(),
        names.claim(conn, &game.newcomer(2), "Arin", &request()).unwrap_err(),
        names.claim(conn, &game.newcomer(2), "<b>", &request()).unwrap_err(),
        names.commit(conn, &game.player(1), &token, &request()).unwrap_err(),
        names.cancel(conn, &game.player(1), &token).unwrap_err(),
        names.release(conn, &game.player(5), &request()).unwrap_err(),
        names.erase_owner(conn, &game.world, &character(1)).unwrap_err(),
    ] {
        assert!(matches!(error, Error::ReadOnly(_)) && !error.is_retryable(), "{error:?}");
    }
}

#[test]
fn the_script_for_a_dba_installs_what_migrate_does() {
    let database = TestDatabase::empty();
    let conn = &mut database.connect();
    assert_eq!(schema::pending_sql(conn).unwrap(), Some(schema::sql()));

    conn.batch_execute(&schema::sql()).unwrap();
    schema::verify(conn).unwrap();
    assert_eq!(schema::pending_sql(conn).unwrap(), None);
    Game::on(database, Vec::new(), Rules::default()).create(1, "Arin");
}

#[test]
fn a_database_that_cannot_hold_every_name_is_refused() {
    let cluster = Cluster::start(&[]);
    connect(&cluster.url())
        .batch_execute("CREATE DATABASE old TEMPLATE template0 ENCODING 'EUC_KR'")
        .unwrap();
    let error = schema::migrate(&mut connect(&with_parameter(&cluster.url(), "dbname", "old")))
        .unwrap_err();
    assert!(matches!(error, Error::Setup(schema::SetupError::Encoding(name)) if name == "EUC_KR"));
}

#[test]
fn a_call_leaves_the_hosts_settings_as_they_were() {
    let game = Game::new();
    let settings = "SELECT string_agg(name || setting, ',' ORDER BY name) FROM pg_settings WHERE name !~ '^plpgsql'";
    rolled_back(&mut game.connect(), |conn| {
        conn.batch_execute("SET LOCAL lock_timeout = '1min'").unwrap();
        let before = text(conn, settings);
        assert!(
            game.names.claim(conn, &game.newcomer(1), "Arin", &request()).unwrap().is_applied()
        );
        assert_eq!(text(conn, settings), before);
    });
}

#[test]
fn a_crash_of_the_server_is_a_lost_connection_and_the_request_can_be_sent_again() {
    let cluster = Cluster::start(&[]);
    let database = TestDatabase::on(&cluster.url()).migrate();
    let (names, id) = (PgNameRegistry::default(), request());
    let claim = |conn: &mut PgConnection| {
        names.claim(conn, &Subject::creation(&world(1), &account(1), &character(1)), "Arin", &id)
    };
    let [mut used, mut fresh, mut in_transaction] = [(); 3].map(|()| database.connect());
    assert!(claim(&mut used).unwrap().is_applied());

    let at_commit = in_transaction.transaction(|_| {
        cluster.crash();
        Ok(())
    });
    assert_eq!(
        [code(at_commit), code(claim(&mut used)), code(claim(&mut fresh))],
        ["connection_lost"; 3]
    );
    assert_eq!(code(used.transaction(claim)), "connection_lost");

    cluster.resume();
    assert_eq!(code(claim(&mut database.connect())), "already_created");
}

#[test]
fn a_build_is_turned_away_once_the_database_no_longer_serves_it() {
    let database = TestDatabase::migrated();
    let conn = &mut database.connect();
    let ours = number(conn, "SELECT revision FROM name_registry.ledger WHERE entry = 'routines'");
    let upgrade_to_serve = |oldest: i64| {
        format!(
            "UPDATE name_registry.ledger SET revision = 1000 WHERE entry = 'routines';
             UPDATE name_registry.ledger SET revision = {oldest} WHERE entry = 'oldest_served'"
        )
    };

    conn.batch_execute(&upgrade_to_serve(ours)).unwrap();
    schema::migrate(conn).unwrap();

    conn.batch_execute(&upgrade_to_serve(ours + 1)).unwrap();
    for result in [schema::migrate(conn), schema::verify(conn), schema::pending_sql(conn).map(drop)]
    {
        let error = result.unwrap_err();
        assert!(
            matches!(error, Error::Setup(schema::SetupError::BuildTooOld { oldest_served, .. })
                if i64::from(oldest_served) == ours + 1),
            "{error:?}"
        );
        assert!(!error.is_retryable() && error.to_string().contains("deploy a newer one"));
    }
}

#[test]
fn a_script_that_is_applied_too_late_leaves_a_newer_release_alone() {
    let database = TestDatabase::migrated();
    let conn = &mut database.connect();
    conn.batch_execute("DELETE FROM name_registry.ledger WHERE entry LIKE 'routines _'").unwrap();
    let script = schema::pending_sql(conn).unwrap().unwrap();
    conn.batch_execute(
        "UPDATE name_registry.ledger SET revision = 1000 WHERE entry = 'oldest_served'",
    )
    .unwrap();
    let before = crate::catalogue::of(conn);

    // As psql does, go on after the error.
    let (upgrade, clearing_up) = script.split_once("COMMIT;").unwrap();
    assert!(conn.batch_execute(upgrade).unwrap_err().to_string().contains("a newer version"));
    conn.batch_execute(&format!("COMMIT; {clearing_up}")).unwrap();
    assert!(crate::catalogue::of(conn) == before);
}

#[test]
fn it_installs_and_works_where_a_backslash_in_a_string_is_an_escape() {
    let database = TestDatabase::empty();
    let setting =
        format!("ALTER DATABASE {} SET standard_conforming_strings = off", database.name());
    database.connect().batch_execute(&setting).unwrap();
    let game = Game::on(database.migrate(), Vec::new(), Rules::default());

    game.create(1, "Arini");
    assert_eq!(code(game.claim(&game.newcomer(2), "Arin1")), "taken");
    game.create(2, "Mira1");
    game.create(3, "A1b1c1d1e1f1g1h1");
}
