//! A call stays cheap among many rows that are much like those that it wants.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use name_registry::name::{NamePolicyBuilder, Tags};
use name_registry::staff::{Block, HoldFilter};

use crate::costs::MOST_ROWS_READ;
use crate::costs::meter::{Meter, PLAN_MODES, pages_used_so_far, rows_read_so_far};
use crate::database::TestDatabase;
use crate::game::*;

/// Not on Citus, whose workers do the reading.
fn game_with(rules: Rules) -> Game {
    let game = Game::on(TestDatabase::migrated(), Vec::new(), rules);
    game.create(0, "First");
    game
}

/// Adds an owner with each name, from id 1,000 on. The actor `system` has created them all.
fn fill(game: &Game, names: impl Iterator<Item = String>) {
    let rows = names.zip(1000..).map(|(name, id)| {
        let name = game.names.rules(&game.world).policy().adopt(&name).unwrap();
        format!("('character:{id}', '{name}', '{}', '{}')", name.name_key(), name.look_key())
    });
    game.execute(&format!(
        "CREATE TEMPORARY TABLE crowd (owner, name, name_key, look_key) AS VALUES {};
         INSERT INTO name_registry.owners (namespace, owner, version, changed_at, state, needs_name, name, name_key, look_key)
             SELECT '{world}', owner, 1, now(), 'current', false, name, name_key, look_key FROM crowd;
         INSERT INTO name_registry.changes (namespace, owner, version, changed_at, kind, needs_name, new_name, new_key, actor)
             SELECT '{world}', owner, 1, now(), 'created', false, name, name_key, 'system' FROM crowd;
         INSERT INTO name_registry.requests (namespace, actor, request_id, part, owner, version, ends_at)
             SELECT '{world}', 'system', owner, 0, owner, 1, now() + interval '1 day' FROM crowd;
         ANALYZE",
        rows.collect::<Vec<_>>().join(", "),
        world = game.world,
    ));
}

/// Makes the call under each kind of plan, as round 1 and round 2.
#[track_caller]
fn check_rows(game: &Game, most: i64, call: impl Fn(&mut PgConnection, i64)) {
    let conn = &mut *game.conn();
    for (mode, round) in PLAN_MODES.into_iter().zip(1..) {
        conn.batch_execute(mode).unwrap();
        let before = rows_read_so_far(conn);
        call(conn, round);
        let read = rows_read_so_far(conn) - before;
        assert!(read <= most, "{read} rows read after {mode}");
    }
}

#[test]
fn a_name_with_no_free_tag_is_refused_with_no_write_and_one_look_at_its_tags() {
    let policy = NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).build().unwrap();
    let game = game_with(Rules::default().with_policy(policy));
    // Tags are in use in each way: by the name, by a look-alike and by a reservation.
    fill(
        &game,
        (1..10_000).map(|tag| format!("{}#{tag:04}", if tag < 9000 { "Kim" } else { "Kirn" })),
    );
    game.token(&game.newcomer(9), "Kim#0000");

    for name in ["Kim", "Kirn"] {
        check_rows(&game, 10_000 + MOST_ROWS_READ, |conn, id| {
            conn.test_transaction(|conn| {
                let claim = game.names.claim(conn, &game.newcomer(id), name, &request());
                assert_eq!(code(claim), "no_free_tag");
                assert_eq!(text(conn, "pg_current_xact_id_if_assigned() IS NULL"), "true");
                Ok::<_, Error>(())
            });
        });
    }
}

#[test]
fn a_name_with_many_readings_does_not_read_the_names_that_start_like_it() {
    let game = game_with(Rules::default());
    let numbered = (100_000_000..100_005_000).map(|number| format!("Guest{number}"));
    fill(&game, numbered.chain(["GuestIoooo7000", "A.b-cIoooo7ooo"].map(str::to_owned)));

    check_rows(&game, MOST_ROWS_READ, |conn, id| {
        let mut claim = |name: &str| game.names.claim(conn, &game.newcomer(id), name, &request());
        assert_eq!(code(claim("Guest100007000")), "taken");
        assert_eq!(code(claim("A.b-c100007o00")), "taken");
        assert!(claim(&format!("Guest10000600{id}")).is_ok());
        assert_eq!(game.names.suggest(conn, &game.world, "Guest10000", 3).unwrap().len(), 3);
    });
}

#[test]
fn a_timed_block_and_a_release_over_the_quota_read_no_other_holds() {
    let rules = Rules::default().with_release_hold(HoldLength::Exactly(DAY));
    let game = game_with(rules.with_release_hold_quota(1));
    let alt = |id| Subject::existing(&game.world, &account(0), &character(id));
    for id in 1..=2 {
        let creation = Subject::creation(&game.world, &account(0), &character(id));
        game.claim(&creation, &format!("Alt {id}")).unwrap();
    }
    game.release(0);
    game.execute(
        "INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, placed_by, ends_at)
             SELECT 'world-1:character', 'blocked', n, n, n, 'gm', now() + interval '1 day' FROM generate_series(1, 3000) n;
         INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, owner, charged_to, ends_at)
             SELECT 'world-1:character', 'vacated', -n, -n, -n, 'other:' || n, -n, now() + interval '1 day'
             FROM generate_series(1, 3000) n;
         ANALYZE",
    );

    check_rows(&game, MOST_ROWS_READ, |conn, id| {
        let block = Block::new("Rude", "why").lasting(DAY);
        let _ = game.names.block(conn, &game.world, &game_master(), block, &request()).unwrap();
        let _ = game.names.release(conn, &alt(id), &request()).unwrap();
    });
    assert_eq!(["Alt 1", "Alt 2"].map(|name| game.check(name).is_none()), [true, false]);
    game.execute("DELETE FROM name_registry.claims");
}

#[test]
fn listing_holds_of_a_rare_kind_passes_over_no_others() {
    let game = game_with(Rules::default());
    let conn = &mut game.connect();
    let _ = game
        .names
        .block(conn, &game.world, &game_master(), Block::new("Rude", "why"), &request())
        .unwrap();
    game.execute(
        "INSERT INTO name_registry.claims (namespace, kind, name, name_key, look_key, actor, ends_at)
             SELECT 'world-1:character', 'promised', n, n, n, n, now() + interval '1 day' FROM generate_series(1, 10000) n;
         INSERT INTO name_registry.hold_records (namespace, recorded_at, id, is_lift, kind, name, name_key)
             SELECT namespace, now(), id, false, kind, name, name_key FROM name_registry.claims WHERE kind = 'promised';
         ANALYZE",
    );

    let (conn, blocks) = (&mut *game.conn(), HoldFilter::default().of_kind(ClaimKind::Blocked));
    let mut meter = Meter::new(conn, pages_used_so_far);
    let holds = meter
        .measure("holds", "", |conn| game.names.holds(conn, &game.world, blocks, Page::first(9)));
    let records = meter.measure("hold_history", "", |conn| {
        game.names.hold_history(conn, &game.world, blocks, Page::first(9))
    });
    assert_eq!((holds.unwrap().len(), records.unwrap().len()), (1, 1));
    assert!(meter.costs.iter().all(|cost| cost.amount <= 30), "{:?}", meter.costs);
}

#[test]
fn erasing_an_owner_reads_no_other_request_of_the_actor_that_made_it() {
    let game = game_with(Rules::default());
    fill(&game, (0..3000).map(|number| format!("Bot {number}")));
    check_rows(&game, MOST_ROWS_READ, |conn, round| {
        game.names.erase_owner(conn, &game.world, &character(1000 + round)).unwrap();
    });
    assert_eq!(game.count("name_registry.requests WHERE owner IS NULL"), 2);
}

#[test]
fn a_long_text_that_the_policy_refuses_is_screened_only_for_a_player_with_a_right_to_it() {
    let (looks, long) = (Arc::new(AtomicUsize::new(0)), &"a1".repeat(250));
    for (tags, borne) in [(None, long.clone()), (Some(Tags::drawn(4)), format!("{long}#0007"))] {
        let counter = looks.clone();
        let policy = NamePolicy::builder().check(move |_| {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(())
        });
        let policy = tags.into_iter().fold(policy, NamePolicyBuilder::tags).build().unwrap();
        let game = game_with(
            Rules::default().with_rename_hold(HoldLength::Exactly(DAY)).with_policy(policy),
        );
        let (names, stranger, holder) = (&game.names, &game.player(0), &game.player(7));
        game.import(&game.world, [(7, &borne)]);
        game.rename(7, "Short").unwrap();

        looks.store(0, Ordering::Relaxed);
        check_rows(&game, MOST_ROWS_READ, |conn, _| {
            assert!(!names.check_for(conn, stranger, long).unwrap().is_available());
            assert_eq!(code(names.reserve(conn, stranger, long)), "too_long");
            assert_eq!(code(names.claim(conn, stranger, long, &request())), "too_long");
            assert_eq!(code(names.hold_for(conn, stranger, long, DAY, &request())), "too_long");
        });
        assert_eq!(looks.load(Ordering::Relaxed), 0);

        assert!(names.check_for(&mut *game.conn(), holder, long).unwrap().is_available());
        game.ban("a1a1");
        assert_eq!(code(game.claim(holder, long)), "too_long");
        game.ban("other");
        assert_eq!(game.claim(holder, long).unwrap().new_name, Some(borne));
    }
}
