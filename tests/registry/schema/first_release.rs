//! What the first release stored is whole after an upgrade.
//!
//! The files in `tests/fixtures` are frozen. If a test here fails, the fix is a migration or a new
//! routine, never an edit to them.

use name_registry::import::{Import, Stage};
use name_registry::outbox::{Consumer, ConsumerId};
use name_registry::regions::{Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;
use crate::releases::{self, BY_MIGRATE, BY_SCRIPT, upgrade_whole};

const USED_TOKEN: &str = "JS2lgY64iKjsY-MqTi1Z1IWFGadlZPsbBn7wc7fER_A";
const LIVE_TOKEN: &str = "D9V9_3lie1UCkNWMwC8OewkOx8UkQxTRyhwTipxTVY8";
const PREPARED_TOKEN: &str = "QObli7GxoWNK_Zg-P-tlugvnpwNK4Ep6BTL4VsJGhwI";

fn upgraded() -> Game {
    Game::on(releases::first_with_rows().migrate(), Vec::new(), Rules::default())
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
    let game = upgraded();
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
    let game = upgraded();
    assert_eq!(send_requests(&game, &USED_TOKEN.parse().unwrap()).unwrap(), [false; 11]);
    game.commit(&game.newcomer(21), &LIVE_TOKEN.parse().unwrap()).unwrap();

    let (conn, seoul) = (&mut game.connect(), World::new(&WorldId::new("seoul").unwrap()));
    let (token, id) = (
        PREPARED_TOKEN.parse::<name_registry::Token>().unwrap(),
        RequestId::new("prepare").unwrap(),
    );
    let prepared =
        game.names.prepare(conn, &game.newcomer(22), &token, &seoul, &id).unwrap().into_inner();
    let Verdict::Admitted(admission) = game.names.revoke(conn, &prepared).unwrap() else {
        panic!("it was admitted")
    };
    assert!(game.names.confirm(conn, &admission).unwrap().is_applied());

    // The upgrade has found the namespace to be global.
    let renamed = game.force(22, staff::ForcedRename::to("Told", "why")).unwrap();
    assert_eq!(game.heed_notices(&game.world), [renamed]);
}

#[test]
fn its_history_outbox_and_jobs_go_on() {
    let game = upgraded();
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

#[test]
fn migrate_and_the_script_keep_every_row_and_give_the_catalogue_of_a_fresh_database() {
    for upgrade in [BY_MIGRATE, BY_SCRIPT] {
        upgrade_whole(&releases::first_with_rows(), upgrade);
    }
}

#[test]
fn an_upgrade_inside_a_transaction_leaves_its_lock_timeout() {
    upgrade_whole(&releases::first_with_rows(), |conn| {
        let limit = conn.transaction(|conn| {
            conn.batch_execute("SET LOCAL lock_timeout = '1min'")?;
            schema::migrate(conn)?;
            Ok::<_, Error>(text(conn, "current_setting('lock_timeout')"))
        });
        assert_eq!(limit.unwrap(), "1min");
    });
}

#[test]
fn its_holds_stay_with_their_actors() {
    let hold = HoldLength::Exactly(DAY);
    let game = Game::on(
        releases::first_with_rows().migrate(),
        Vec::new(),
        Rules::default().with_rename_hold(hold),
    );
    let subject = |make: fn(&Namespace, &Actor, &Owner) -> Subject, actor, owner| {
        make(&game.world, &account(actor), &character(owner))
    };

    // Account 1 renamed character 1 from Arin, and account 3 deleted character 3, named Gone.
    assert_eq!(code(game.claim(&subject(Subject::existing, 50, 1), "Arin")), "held");
    game.claim(&subject(Subject::creation, 1, 51), "Arin").unwrap();
    game.claim(&subject(Subject::creation, 3, 53), "Gone").unwrap();

    game.rename(1, "Mira").unwrap();
    assert_eq!(code(game.claim(&subject(Subject::creation, 1, 52), "검은기사")), "held");
}

#[test]
fn the_reason_of_its_block_goes_with_the_owner() {
    let game = upgraded();
    game.names.erase_owner(&mut *game.conn(), &game.world, &character(4)).unwrap();
    assert!(!game.dump().contains("report 1"));
    assert_eq!(game.check("Rude"), Some(Refusal::Taken));
}
