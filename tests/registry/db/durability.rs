//! No answer rests on a commit that the synchronous standby lacks.

use std::thread::scope;
use std::time::Duration;

use diesel_async::{AsyncConnection as _, AsyncPgConnection};
use name_registry::import::{Import, Row};
use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::regions::{Prepared, Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use crate::database::{connect, with_parameter};
use crate::game::*;
use crate::replicated::Replicated;

fn prepare(conn: &mut PgConnection, subject: &Subject, name: &str) -> Prepared {
    let names = PgNameRegistry::default();
    let token = names.reserve(conn, subject, name).unwrap().token;
    let seoul = World::new(&WorldId::new("seoul").unwrap()).with_grace(Duration::from_millis(1));
    names.prepare(conn, subject, &token, &seoul, &request()).unwrap().into_inner()
}

#[test]
fn an_admission_that_a_failover_loses_never_frees_the_old_name() {
    let (authority, seoul) = (Game::new(), Replicated::synchronously());
    let names = &authority.names;
    authority.create(1, "Arin");
    seoul.connect().batch_execute("CREATE TABLE characters AS SELECT 'Arin' AS name").unwrap();
    let prepared = prepare(&mut authority.conn(), &authority.player(1), "Mira");
    authority.pass_time(HOUR);

    seoul.stop_standby();
    seoul.interrupt(|conn| {
        conn.transaction(|conn| {
            let _ = names.admit(conn, &prepared)?;
            Ok(conn.batch_execute("UPDATE characters SET name = 'Mira'")?)
        })
    });
    seoul.interrupt(|conn| {
        let ask = |prepared| names.revoke(conn, &prepared);
        let mut report = names.reconcile(&mut authority.connect(), &authority.world, ask)?;
        report.waiting.pop().map_or(Ok(()), |(_, error)| Err(error))
    });
    assert_eq!(refusal(authority.claim(&authority.newcomer(2), "Arin")), Refusal::Taken);

    let promoted = &mut seoul.fail_over();
    let ask = |prepared| names.revoke(promoted, &prepared);
    let report = names.reconcile(&mut authority.connect(), &authority.world, ask).unwrap();
    assert_eq!((report.confirmed, report.withdrawn), (0, 1));
    assert_eq!(text(promoted, "SELECT name FROM characters"), "Arin");
    assert_eq!((authority.holder("Arin"), authority.check("Mira")), (Some(1), None));
}

type Call<'a> = Box<dyn Fn(&mut PgConnection) -> Result<()> + Sync + 'a>;

/// A call that commits, and a later one whose answer rests on that commit.
struct Case<'a> {
    name: &'static str,
    first: Call<'a>,
    later: Option<Call<'a>>,
}

fn call<'a, T>(call: impl Fn(&mut PgConnection) -> Result<T> + Sync + 'a) -> Call<'a> {
    Box::new(move |conn| call(conn).map(drop))
}

/// Has every first call commit on the primary alone. Then no later call may answer until the standby
/// is back. Returns the codes of those that then end in an error.
fn answers_once_durable(
    pair: &Replicated,
    cases: &[Case<'_>],
) -> Vec<(&'static str, &'static str)> {
    pair.stop_standby();
    for case in cases {
        pair.interrupt(&case.first);
    }

    let waiting = "pg_stat_activity WHERE wait_event IN ('SyncRep', 'PgSleep')";
    let (too_soon, answers) = scope(|scope| {
        let later =
            cases.iter().map(|case| (case.name, case.later.as_ref().unwrap_or(&case.first)));
        let calls: Vec<_> =
            later.map(|(name, call)| (name, scope.spawn(|| call(&mut pair.connect())))).collect();
        let finished =
            || calls.iter().filter(|(_, call)| call.is_finished()).map(|(name, _)| *name);
        eventually("every call waits or ends", || {
            usize::try_from(pair.count(waiting)).unwrap() + finished().count() == cases.len()
        });
        let too_soon: Vec<_> = finished().collect();

        pair.standby.resume();
        let errors = calls
            .into_iter()
            .filter_map(|(name, call)| Some((name, call.join().unwrap().err()?.code())));
        (too_soon, errors.collect())
    });
    assert_eq!(too_soon, [""; 0], "these answered while the standby was down");
    answers
}

/// Each case has a namespace of its own, in which account `n` plays character `n`, named Arin.
struct Stage {
    names: PgNameRegistry,
    pair: Replicated,
    players: Vec<Subject>,
}

impl Stage {
    fn new() -> Self {
        let (names, pair) = (PgNameRegistry::default(), Replicated::synchronously());
        let conn = &mut pair.connect();
        let players = (0..12).map(|n| {
            let newcomer = Subject::creation(&world(n), &account(n), &character(n));
            let _ = names.claim(conn, &newcomer, "Arin", &request()).unwrap();
            Subject::existing(&world(n), &account(n), &character(n))
        });
        Self { players: players.collect(), names, pair }
    }
}

fn again<'a, T>(
    name: &'static str,
    both: impl Fn(&mut PgConnection) -> Result<T> + Sync + 'a,
) -> Case<'a> {
    Case { name, first: call(both), later: None }
}

#[test]
fn a_repeated_write_answers_only_once_the_standby_has_the_first() -> Result<()> {
    let Stage { names, pair, players } = &Stage::new();
    let (conn, id, staff) = (&mut pair.connect(), &request(), &game_master());
    let token = &names.reserve(conn, &players[0], "Mira")?.token;
    let unwanted = &names.reserve(conn, &players[1], "Mira")?.token;
    let _ = names.hold(conn, &world(30), &account(30), "Wish", DAY, &request())?;
    let import = &Import::new(names, &world(31), "launch")?;
    import.plan_rows(conn, [Ok::<_, Error>(Row::new("character", 1, "Arin"))])?;
    names.reserve(conn, &Subject::creation(&world(32), &account(32), &character(1)), "Mira")?;

    let cases = [
        again("commit", |conn| names.commit(conn, &players[0], token, id)),
        again("cancel", |conn| names.cancel(conn, &players[1], unwanted)),
        again("claim", |conn| names.claim(conn, &players[2], "Mira", id)),
        again("claim_all", |conn| names.claim_all(conn, &[(&players[3], "Mira")], id)),
        again("release", |conn| names.release(conn, &players[4], id)),
        again("transfer", |conn| {
            names.transfer(conn, &players[5], Transfer::to(&world(0)).with_name("Nova"), id)
        }),
        again("force_rename", |conn| {
            names.force_rename(conn, &players[6], ForcedRename::to("Mira", "why"), id)
        }),
        again("block", |conn| names.block(conn, &world(7), staff, Block::new("Rude", "why"), id)),
        again("hold", |conn| names.hold(conn, &world(8), &account(8), "Wish", DAY, id)),
        again("lift_hold", |conn| names.lift_hold(conn, &world(30), &account(30), "Wish", id)),
        again("erase_owner", |conn| names.erase_owner(conn, &world(9), &character(9))),
        again("erase_account", |conn| names.erase_account(conn, &account(32), &[])),
        again("import", |conn| import.apply(conn, |_| {})),
    ];
    assert_eq!(answers_once_durable(pair, &cases), []);
    Ok(())
}

#[test]
fn a_verdict_and_its_settlement_are_reported_only_once_the_standby_has_them() -> Result<()> {
    let Stage { names, pair, players } = &Stage::new();
    let conn = &mut pair.connect();
    let claims: &Vec<_> =
        &players[..7].iter().map(|player| prepare(conn, player, "Mira")).collect();
    let admission = &names.admit(conn, &claims[5])?.into_inner();
    let Verdict::Revoked(revocation) = &names.revoke(conn, &claims[6])? else { panic!("admitted") };
    let seoul = &World::new(&WorldId::new("seoul")?).with_grace(Duration::from_millis(1));
    let [token, lost_token] =
        &[7, 8].map(|n| names.reserve(conn, &players[n], "Mira").unwrap().token);
    let id = &request();

    let admit = |n: usize| call(move |conn| conn.transaction(|conn| names.admit(conn, &claims[n])));
    let revoke = |n: usize| call(move |conn| names.revoke(conn, &claims[n]));
    let cases = [
        Case { name: "admit twice", first: admit(0), later: None },
        Case { name: "revoke twice", first: revoke(1), later: None },
        Case { name: "revoke after admit", first: admit(2), later: Some(revoke(2)) },
        Case { name: "admit after revoke", first: revoke(3), later: Some(admit(3)) },
        again("confirm", |conn| names.confirm(conn, admission)),
        again("withdraw", |conn| names.withdraw(conn, revocation)),
        again("prepare", |conn| names.prepare(conn, &players[7], token, seoul, id)),
        Case {
            name: "overdue",
            first: call(|conn| names.prepare(conn, &players[8], lost_token, seoul, id)),
            later: Some(call(|conn| names.overdue(conn, &world(8), Page::first(9)))),
        },
    ];
    assert_eq!(answers_once_durable(pair, &cases), [("admit after revoke", "revoked")]);
    Ok(())
}

#[test]
fn the_outbox_delivers_and_remembers_only_what_the_standby_has() -> Result<()> {
    let Stage { names, pair, players } = &Stage::new();
    let conn = &mut pair.connect();
    let chat = |n| Consumer::new(&world(n), &ConsumerId::new("chat").unwrap());
    for n in 1..=3 {
        names.subscribe(conn, &chat(n), Start::Oldest)?;
    }
    let batch = &names.poll(conn, &chat(2))?.unwrap();
    let event = &names.read_events(conn, &world(4), Position::START, 1)?[0];

    let rename = |n: usize| call(move |conn| names.claim(conn, &players[n], "Mira", &request()));
    let cases = [
        again("subscribe", |conn| names.subscribe(conn, &chat(0), Start::Now)),
        again("unsubscribe", |conn| names.unsubscribe(conn, &chat(1))),
        again("acknowledge", |conn| names.acknowledge(conn, batch)),
        Case {
            name: "poll",
            first: rename(3),
            later: Some(call(|conn| names.poll(conn, &chat(3)))),
        },
        again("effect", |conn| effect::once(conn, "gift", event, |_| Ok(()))),
        again("read_events", |conn| names.read_events(conn, &world(5), Position::START, 9)),
        again("outbox_head", |conn| names.outbox_head(conn, &world(6))),
    ];
    assert_eq!(answers_once_durable(pair, &cases), [("acknowledge", "lease_lost")]);
    Ok(())
}

/// The replay is an error that rolls the host's transaction back, and a rollback waits for nobody.
#[test]
fn a_repeated_creation_answers_only_once_the_standby_has_the_first() -> Result<()> {
    let Stage { names, pair, .. } = &Stage::new();
    pair.connect().batch_execute(
        "CREATE ROLE game LOGIN; GRANT USAGE ON SCHEMA name_registry TO game;
         GRANT ALL ON ALL TABLES IN SCHEMA name_registry TO game; GRANT pg_read_all_stats TO game",
    )?;
    let (id, newcomer) =
        (&request(), |n| Subject::creation(&world(n), &account(50), &character(50)));
    let create = |n| move |conn: &mut PgConnection| names.claim(conn, &newcomer(n), "Mira", id);

    let as_game = |_: &mut PgConnection| {
        connect(&with_parameter(&pair.primary.url(), "user", "game")).transaction(create(2))
    };
    let on_tokio = |_: &mut PgConnection| {
        let (names, subject) = (AsyncPgNameRegistry::from(names.clone()), newcomer(3));
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let conn = &mut AsyncPgConnection::establish(&pair.primary.url()).await.unwrap();
            conn.transaction(async |conn| names.claim(conn, &subject, "Mira", id).await).await
        })
    };
    let cases = [
        again("alone", create(0)),
        again("in a transaction", |conn| conn.transaction(create(1))),
        Case { name: "as an ordinary role", first: call(create(2)), later: Some(call(as_game)) },
        Case { name: "async", first: call(create(3)), later: Some(call(on_tokio)) },
        again("claim_all", |conn| {
            conn.transaction(|conn| names.claim_all(conn, &[(&newcomer(4), "Mira")], id))
        }),
    ];
    let expected: Vec<_> = cases.iter().map(|case| (case.name, "already_created")).collect();
    assert_eq!(answers_once_durable(pair, &cases), expected);
    Ok(())
}

#[test]
fn a_repeated_creation_is_told_to_try_again_while_a_standby_is_connected_but_behind() {
    let (names, pair, id) = (PgNameRegistry::default(), Replicated::synchronously(), request());
    let newcomer = Subject::creation(&world(1), &account(1), &character(1));
    let create = |conn: &mut PgConnection| names.claim(conn, &newcomer, "Arin", &id);
    let receiver = text(&mut connect(&pair.standby.url()), "SELECT pid FROM pg_stat_wal_receiver");
    let signal = |signal: &str| {
        let kill = format!("kill -{signal} {receiver}");
        assert!(pair.standby.command("sh").args(["-c", &kill]).status().unwrap().success());
    };

    signal("STOP");
    pair.interrupt(create);
    let while_behind = pair.connect().transaction(create);
    signal("CONT");
    assert_eq!(code(while_behind), "lock_timeout");
    assert_eq!(code(pair.connect().transaction(create)), "already_created");
}

#[test]
fn a_role_that_cannot_see_a_synchronous_standby_is_told_which_grant_it_needs() {
    let (names, pair, id) = (PgNameRegistry::default(), Replicated::synchronously(), request());
    let impatient = PgNameRegistry::new(
        Rules::default().with_wait_limit(std::time::Duration::from_millis(100)),
    )
    .unwrap();
    let grants = "CREATE ROLE game LOGIN; GRANT USAGE ON SCHEMA name_registry TO game;
                  GRANT ALL ON ALL TABLES IN SCHEMA name_registry TO game";
    pair.connect().batch_execute(grants).unwrap();
    let conn = &mut connect(&with_parameter(&pair.primary.url(), "user", "game"));

    for result in [schema::verify(conn), schema::migrate(conn)] {
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Setup(schema::SetupError::UnseenStandby)), "{error:?}");
        assert!(error.to_string().contains("GRANT pg_read_all_stats"));
    }
    // A server that started before the standby came gives no answer that a failover could undo.
    let newcomer = Subject::creation(&world(1), &account(1), &character(1));
    assert!(names.claim(conn, &newcomer, "Arin", &id).unwrap().is_applied());
    assert_eq!(code(impatient.claim(conn, &newcomer, "Arin", &id)), "lock_timeout");

    pair.connect().batch_execute("GRANT pg_read_all_stats TO game").unwrap();
    schema::verify(conn).unwrap();
    assert_eq!(code(names.claim(conn, &newcomer, "Arin", &id)), "already_created");
}
