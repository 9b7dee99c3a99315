//! No call reads more of a table than it needs, by PostgreSQL's own count of rows.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Tags, WordRules};
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::regions::{Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename, HoldFilter};

use crate::database::TestDatabase;
use crate::game::*;

/// Far less than a scan of any table. No call needs 300, but while another test has a transaction open, the index
/// entries that earlier rounds have left behind are read and counted too.
const MOST_ROWS_READ: i64 = 800;

/// Fills every table with rows of world 1 that concern none of the calls below.
fn fill(game: &Game, rows: u32) {
    let (world, later) = ("'world-1:character'", "now() + interval '1 day'");
    let each = format!(
        "FROM (SELECT n, 'other:' || n AS id, md5(n::text) AS key FROM generate_series(1, {rows}) n) t"
    );
    game.execute(&format!(
        "INSERT INTO name_registry.owners (namespace, owner, version, changed_at, state, needs_name, name, name_key, look_key)
             SELECT {world}, id, 1, now(), 'current', false, key, key, key {each};
         INSERT INTO name_registry.changes (namespace, owner, version, changed_at, kind, needs_name, new_name, new_key, actor, position)
             SELECT {world}, id, 1, now(), 'created', false, key, key, id, last_position + n {each}, name_registry.namespaces
             WHERE namespace = {world};
         UPDATE name_registry.namespaces SET last_position = last_position + {rows} WHERE namespace = {world};
         UPDATE name_registry.consumers SET position = position + {rows};
         INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, owner, ends_at)
             SELECT {world}, 'former', key, '~' || key, '~' || key, id, id, {later} {each};
         INSERT INTO name_registry.requests (namespace, actor, request_id, part, ends_at) SELECT {world}, id, key, 0, {later} {each};
         INSERT INTO name_registry.hold_records (namespace, recorded_at, id, is_lift, kind, name, name_key, account, owner, left_by, actor)
             SELECT {world}, now(), key::uuid, false, 'promised', key, key, id, id, id, id {each};
         INSERT INTO name_registry.rates SELECT {world}, id, 'check', {later} {each};
         INSERT INTO name_registry.effects SELECT {world}, n, 'other' {each};
         INSERT INTO name_registry.passports SELECT key::uuid, {world}, id {each};
         INSERT INTO name_registry.admissions SELECT {world}, key::uuid, true {each};
         INSERT INTO name_registry.import_rows (namespace, job, position, rank, origin, fate, owner)
             SELECT {world}, 'other', n, 0, 'row', 'keep', id {each};
         INSERT INTO name_registry.write_locks (namespace_hash, namespace, target, was_undisturbed)
             SELECT name_registry.r3_namespace_hash({world}), {world}, n, true {each};"
    ));
}

pub fn rows_read_so_far(conn: &mut PgConnection) -> i64 {
    conn.batch_execute("SELECT pg_stat_force_next_flush()").unwrap();
    number(
        conn,
        "SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)",
    )
}

/// Makes every call once, and returns those that read too much.
#[allow(clippy::too_many_lines, reason = "one line for each call")]
fn wasteful_calls(
    game: &Game,
    conn: &mut PgConnection,
    round: i64,
) -> Result<Vec<(&'static str, i64)>> {
    let (names, world, id) = (&game.names, &game.world, round * 10);
    let (me, owner, player) = (&account(id), &character(id), &game.player(id).skipping_cooldown());
    let name = |word: &str| format!("{word} {round}");
    let (chat, seoul) =
        (&Consumer::new(world, &ConsumerId::new("chat")?), &World::new(&WorldId::new("seoul")?));

    let mut wasteful = Vec::new();
    macro_rules! call {
        ($method:ident($($argument:expr),*)) => {{
            let before = rows_read_so_far(conn);
            let result = names.$method(conn, $($argument),*)?;
            let read = rows_read_so_far(conn) - before;
            wasteful.extend((read > MOST_ROWS_READ).then_some((stringify!($method), read)));
            result
        }};
    }

    call!(subscribe(chat, Start::Oldest));
    call!(throttle(world, me, &RateLimit::new("check", 9, DAY)?));
    let _ = call!(hold(world, me, &name("Held"), DAY, &request()));
    let _ = call!(lift_hold(world, me, &name("Held"), &request()));
    let _ = call!(claim_all(&[(&game.newcomer(id), &name("Arin"))], &request()));
    let token = call!(reserve(player, &name("Mira"))).token;
    let _ = call!(commit(player, &token, &request()));
    call!(cancel(player, &token));
    let _ = call!(claim(player, &name("Nova"), &request()));
    let _ = call!(release(player, &request()));
    let _ = call!(restore(player, IfTaken::Placeholder, &request()));
    let _ = call!(force_rename(
        &game.as_staff(id),
        ForcedRename::to_placeholder("why").blocking_old_name(),
        &request()
    ));
    let _ = call!(unblock(world, &game_master(), &name("Nova"), &request()));
    let _ = call!(block(world, &game_master(), Block::new(&name("Rude"), "why"), &request()));

    let _ = call!(create_unnamed(&game.newcomer(id + 2), &request()));
    let _ = call!(hold_for(&game.player(id + 2), &name("Wish"), DAY, &request()));
    let _ = call!(approve(&game.as_staff(id + 2).as_staff("fine"), &name("Wish"), &request()));

    let _ = call!(claim(player, &name("Sold"), &request()));
    let _ = call!(sell(
        player,
        Sale::new(&name("Sold"), me, DAY, IfLapsed::HeldFor(owner.into(), DAY)),
        &request()
    ));
    call!(status(world, owner));
    call!(status(world, me));
    call!(check_for(player, &name("Sold")));
    let (all, rude) = (HoldFilter::default(), &name("Rude"));
    for filter in [
        all,
        all.of_kind(ClaimKind::Blocked),
        all.kept_for(me),
        all.kept_for(owner),
        all.on_name(rude),
    ] {
        call!(holds(world, filter, Page::first(9)));
        call!(hold_history(world, filter, Page::first(9)));
    }
    let version = call!(claim(player, &name("Sold"), &request())).into_inner().version;
    call!(reclaim(
        world,
        &game_master(),
        &[(owner.clone(), version)],
        HoldLength::Exactly(DAY),
        "why"
    ));
    call!(bearers_at(world, &name("Sold"), std::time::SystemTime::now().into()));
    call!(screen(world, &WordRules::default(), Page::first(9)));

    let token = call!(reserve(player, &name("Luna"))).token;
    let prepared = call!(prepare(player, &token, seoul, &request())).into_inner();
    call!(health(world));
    call!(overdue(world, Page::first(9)));
    let _ = call!(admit(&prepared));
    let Verdict::Admitted(admission) = call!(revoke(&prepared)) else { panic!("it was admitted") };
    let _ = call!(confirm(&admission));

    let _ = call!(prepare(&game.newcomer(id + 3), &name("Vega"), seoul, &request()));
    let _ =
        call!(force_rename(&game.as_staff(id), ForcedRename::to(&name("Told"), "why"), &request()));
    call!(notify_worlds(world, |notice| names
        .heed(&mut *game.conn(), &notice)
        .map(Outcome::into_inner)));

    let _ = call!(claim(&game.newcomer(id + 4), &name("Rigel"), &request()));
    let elsewhere = &crate::game::world(3);
    let (there, back) = (Transfer::to(elsewhere), Transfer::to(world));
    for (traveller, to) in [(game.player(id + 4), there), (player_in(3, id + 4), back)] {
        let departure = call!(depart(&traveller, to, seoul, &request())).into_inner();
        let admission = call!(arrive(&departure)).into_inner().admission;
        let _ = call!(confirm(&admission));
    }

    call!(check(world, &name("Luna")));
    call!(suggest(world, "Arin", 3));
    call!(explain(world, &name("Luna")));
    call!(lookup(world, &name("Luna")));
    call!(lookup_many(world, &["Arin", "Mira"]));
    call!(name_of(world, owner));
    call!(names_of(world, &[1, 2].map(character)));
    call!(search(world, "a", Page::first(9)));
    call!(history(world, owner, Page::first(9)));
    call!(name_history(world, &name("Mira"), Page::first(9)));

    let _ = call!(transfer(player, Transfer::to(&crate::game::world(2)), &request()));
    call!(export_account(me, &[(world, owner)]));
    call!(erase_account(me, &[(world, owner)]));
    let batch = call!(poll(chat)).expect("there are changes");
    call!(acknowledge(&batch));
    call!(read_events(world, 1.into(), 9));

    // With one digit, the later rounds find most tags taken.
    let tagged = NamePolicy::builder().tags(Tags::drawn(1)).build().unwrap();
    let names = PgNameRegistry::new(Rules::default().with_policy(tagged))?;
    let before = rows_read_so_far(conn);
    let _ = names.claim(conn, &game.newcomer(id + 1), "Tagged", &request());
    let read = rows_read_so_far(conn) - before;
    wasteful.extend((read > MOST_ROWS_READ).then_some(("a drawn tag", read)));
    Ok(wasteful)
}

fn check_plans(rows: u32) {
    // Not on Citus, whose workers do the reading.
    let game = Game::on(
        TestDatabase::migrated(),
        Vec::new(),
        Rules::default()
            .with_rename_hold(HoldLength::Exactly(DAY))
            .with_cooldown(std::time::Duration::from_millis(1)),
    );
    let conn = &mut game.connect();
    game.execute(
        "DO $$ DECLARE t text; BEGIN
             FOR t IN SELECT tablename FROM pg_tables WHERE schemaname = 'name_registry' LOOP
                 EXECUTE format('ALTER TABLE name_registry.%I SET (autovacuum_enabled = off)', t);
             END LOOP;
         END $$",
    );

    // Plans are cached at their sixth use: here, while the tables are known to be near-empty.
    for round in 1..=8 {
        wasteful_calls(&game, conn, round).unwrap();
        if round == 1 {
            conn.batch_execute("VACUUM ANALYZE").unwrap();
        }
    }
    fill(&game, rows);
    rows_read_so_far(&mut game.conn());

    let routines = |conn: &mut PgConnection, round| wasteful_calls(&game, conn, round).unwrap();
    assert_eq!(routines(conn, 9), [], "with plans cached before the tables grew");
    assert_eq!(routines(&mut game.connect(), 10), [], "with stale statistics");
    conn.batch_execute("ANALYZE").unwrap();
    assert_eq!(routines(conn, 11), [], "with fresh statistics");
}

#[test]
fn every_call_uses_an_index_even_when_planned_on_empty_tables() {
    check_plans(10_000);
}

#[test]
#[ignore = "takes minutes"]
fn every_call_uses_an_index_at_a_million_names() {
    check_plans(1_000_000);
}
