//! What the first release stored, and the calls that its servers make, keep working.
//!
//! The files in `tests/fixtures` are frozen. If a test here fails, the fix is a migration or a new
//! routine, never an edit to them.

use name_registry::import::{Import, Stage};
use name_registry::outbox::{Consumer, ConsumerId};
use name_registry::regions::{Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use crate::database::TestDatabase;
use crate::game::*;

const USED_TOKEN: &str = "JS2lgY64iKjsY-MqTi1Z1IWFGadlZPsbBn7wc7fER_A";
const LIVE_TOKEN: &str = "D9V9_3lie1UCkNWMwC8OewkOx8UkQxTRyhwTipxTVY8";
const PREPARED_TOKEN: &str = "QObli7GxoWNK_Zg-P-tlugvnpwNK4Ep6BTL4VsJGhwI";

/// The dump has a row of every kind, and deadlines a century away.
fn first_release() -> Game {
    let database = TestDatabase::empty();
    database.connect().batch_execute(include_str!("../fixtures/format-1.sql")).unwrap();
    let game = Game::on(database.migrate(), Vec::new(), Rules::default());
    schema::verify(&mut *game.conn()).unwrap();
    game
}

/// Sends the requests that made the dump, and returns whether each was applied now.
fn send_requests(game: &Game, token: &Token) -> Result<Vec<bool>> {
    let (names, conn, here, id) = (&game.names, &mut game.connect(), &game.world, RequestId::new);
    let (staff, forced) =
        (&game_master(), ForcedRename::to_placeholder("report 1").blocking_old_name());
    Ok(vec![
        names.commit(conn, &game.player(1), token, &id("commit")?)?.is_applied(),
        names.claim(conn, &game.player(2), "Illidan", &id("claim")?)?.is_applied(),
        names.claim_all(conn, &[(&game.player(2), "JOIN")], &id("claim_all")?)?.is_applied(),
        names.release(conn, &game.player(3), &id("release")?)?.is_applied(),
        names.restore(conn, &game.player(3), IfTaken::Placeholder, &id("restore")?)?.is_applied(),
        names.release(conn, &game.player(3), &id("release again")?)?.is_applied(),
        names.force_rename(conn, &game.as_staff(4), forced, &id("force")?)?.is_applied(),
        names
            .transfer(conn, &game.player(5), Transfer::to(&world(2)), &id("transfer")?)?
            .is_applied(),
        names.hold(conn, here, &account(20), "Wish", 36_000 * DAY, &id("hold")?)?.is_applied(),
        names.block(conn, here, staff, Block::new("Typo", "mistake"), &id("block")?)?.is_applied(),
        names.unblock(conn, here, staff, "Typo", &id("unblock")?)?.is_applied(),
    ])
}

#[test]
fn its_names_are_found_and_protected() {
    let game = first_release();
    let found =
        ["검은기사", "join", "★별★", "mint", "mlnt", "ｃｏｃｏ"].map(|name| game.holder(name));
    assert_eq!(found, [1, 2, 8, 9, 10, 105].map(Some));
    assert!(game.current(4).unwrap().needs_name);

    let closed = ["Joln", "сосо", "Rude", "Soon", "Global", "Arin", "Gone", "Wish"]
        .map(|name| game.check(name).unwrap().code());
    assert_eq!(closed, ["taken", "taken", "taken", "taken", "taken", "held", "held", "held"]);
    assert_eq!(
        code(game.claim(&Subject::creation(&world(2), &account(1), &character(1)), "Nova")),
        "merged"
    );
    assert_eq!(refusal(game.claim(&game.newcomer(6), "Nova")), Refusal::OwnerExists);
}

#[test]
fn its_requests_replay_and_its_tokens_commit() {
    let game = first_release();
    assert_eq!(send_requests(&game, &USED_TOKEN.parse().unwrap()).unwrap(), [false; 11]);
    game.commit(&game.newcomer(21), &LIVE_TOKEN.parse().unwrap()).unwrap();

    let (conn, seoul) = (&mut game.connect(), World::new(&WorldId::new("seoul").unwrap()));
    let (token, id) = (PREPARED_TOKEN.parse().unwrap(), RequestId::new("prepare").unwrap());
    let prepared =
        game.names.prepare(conn, &game.newcomer(22), &token, &seoul, &id).unwrap().into_inner();
    let Verdict::Admitted(admission) = game.names.revoke(conn, &prepared).unwrap() else {
        panic!("it was admitted")
    };
    assert!(game.names.confirm(conn, &admission).unwrap().is_applied());
}

#[test]
fn its_history_outbox_and_jobs_go_on() {
    let game = first_release();
    let (names, conn) = (&game.names, &mut game.connect());
    assert_eq!(steps(&game.history(3)), ["- > Gone", "Gone > -", "Gone > Gone", "Gone > -"]);
    assert_eq!(game.count("(SELECT DISTINCT kind FROM name_registry.changes) AS kinds"), 11);

    let batch = names
        .poll(conn, &Consumer::new(&game.world, &ConsumerId::new("chat").unwrap()))
        .unwrap()
        .unwrap();
    assert_eq!(batch.events()[0].position, 3.into());
    assert_eq!(
        effect::once(conn, "gift", &batch.events()[0], |_| Ok::<_, Error>(())).unwrap(),
        None
    );
    let limit = RateLimit::new("check", 1, 36_000 * DAY).unwrap();
    assert_eq!(code(names.throttle(conn, &game.world, &account(1), &limit)), "rate_limited");

    assert_eq!(
        Import::new(names, &game.world, "launch").unwrap().summary(conn).unwrap().look_alikes,
        2
    );
    assert_eq!(
        Import::new(names, &world(3), "planned").unwrap().apply(conn, |_| {}).unwrap().stage,
        Stage::Done
    );
    assert_eq!(game.holder_in(&world(3), "Later"), Some(1));
}

/// The routines that Rust calls are those with a lock timeout, and `audit`.
const INTERFACE: &str = "
    SELECT string_agg(line, E'\\n' ORDER BY line) FROM (
        SELECT format('%s(%s) -> %s', proname, pg_get_function_arguments(oid), pg_get_function_result(oid))
        FROM pg_proc
        WHERE pronamespace = 'name_registry'::regnamespace AND (proconfig IS NOT NULL OR proname = 'audit')
        UNION ALL
        SELECT format('type %s(%s)', relname, string_agg(attname || ' ' || atttypid::regtype, ', ' ORDER BY attnum))
        FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'name_registry'::regnamespace AND relkind = 'c'
        GROUP BY relname
    ) AS interface (line)";

#[test]
fn its_routines_keep_their_arguments_and_results() {
    let today =
        text(&mut TestDatabase::migrated().connect(), INTERFACE).replace("name_registry.", "");
    for released in include_str!("../fixtures/interface-1.txt").lines() {
        assert!(today.lines().any(|line| line == released), "changed: {released}");
    }
}
