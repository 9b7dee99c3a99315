//! What 0.2.0 stored is whole in this build.
//!
//! Its files in `tests/fixtures` are frozen. If a test here fails, the fix is a migration or a new
//! routine, never an edit to them.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::Tags;
use name_registry::staff::{Block, ForcedRename, HoldFilter, Lift};

use crate::database::TestDatabase;
use crate::game::*;
use crate::releases::{BY_MIGRATE, BY_SCRIPT, second_with, upgrade_whole};

/// The rows of 0.1.0's dump after an upgrade, and those that `send_requests` and a merge then added.
const DUMP: &str = include_str!("../../fixtures/format-2.sql");

fn game_on(database: TestDatabase) -> Game {
    let century = 36_000 * DAY;
    let rules = Rules::default()
        .with_request_lifetime(century)
        .with_rename_hold(HoldLength::Exactly(century));
    let tagged = NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).build().unwrap();
    let mut game = Game::on(database, Vec::new(), rules.clone());
    game.names = game.names.clone().with_class("account", rules.with_policy(tagged)).unwrap();
    game.world = world(8);
    game
}

fn opened() -> Game {
    game_on(second_with(DUMP).migrate())
}

/// Returns whether each was applied now.
fn send_requests(game: &Game) -> Result<Vec<bool>> {
    let (names, conn, here, id) = (&game.names, &mut game.connect(), &game.world, RequestId::new);
    let (staff, century, [seller, buyer]) = (&game_master(), 36_000 * DAY, [3, 4].map(character));
    let swap = [(&game.player(1), "Moon"), (&game.player(2), "Sun")];
    let sale = Sale::new("Star", &buyer, century, IfLapsed::HeldFor(Party::Owner(&seller), DAY));
    let (idle, window) = ([(character(5), 1.into())], HoldLength::Between(35_999 * DAY, century));
    Ok(vec![
        names.claim_all(conn, &swap, &id("swap")?)?.is_applied(),
        names.sell(conn, &game.player(3), sale, &id("sell")?)?.is_applied(),
        names.reclaim(conn, here, staff, &idle, window, "inactive")?.remove(0)?.is_applied(),
        names
            .force_rename(
                conn,
                &game.as_staff(6),
                ForcedRename::to("Kind", "report 2"),
                &id("force")?,
            )?
            .is_applied(),
        names
            .claim(conn, &game.player(7).with_account(&account(7)), "Later", &id("rename")?)?
            .is_applied(),
        names.block(conn, here, staff, Block::new("Oops", "mistake"), &id("block")?)?.is_applied(),
        names
            .unblock(conn, here, staff, Lift::new("Oops", "appeal"), &id("unblock")?)?
            .is_applied(),
    ])
}

#[test]
fn migrate_and_the_script_keep_every_row_and_give_the_catalogue_of_a_fresh_database() {
    for upgrade in [BY_MIGRATE, BY_SCRIPT] {
        upgrade_whole(&second_with(DUMP), upgrade);
    }
}

#[test]
fn its_requests_replay_even_if_a_merge_carried_them() -> Result<()> {
    let game = opened();
    assert_eq!(send_requests(&game)?, [false; 7]);

    let merged = Subject::existing(&game.world, &account(1), &character(101));
    let replay = game.names.claim(
        &mut *game.conn(),
        &merged,
        "Carried",
        &RequestId::new("before the merge")?,
    )?;
    assert!(!replay.is_applied());
    Ok(())
}

#[test]
fn its_sales_holds_bars_tags_and_records_mean_what_they_did() -> Result<()> {
    let game = opened();
    let (names, conn) = (&game.names, &mut game.connect());
    assert_eq!(["Sun", "Moon"].map(|name| game.holder(name)), [Some(2), Some(1)]);
    assert_eq!(game.holder_in(&world(1), "검은기사"), Some(1));
    assert_eq!(game.holder_in(&Namespace::new("all", "account")?, "arin#0042"), Some(1));
    assert_eq!(
        names
            .hold_history(conn, &game.world, HoldFilter::default().on_name("Oops"), Page::first(9))?
            .len(),
        2
    );

    assert_eq!(game.check("Idle"), Some(Refusal::Held { until: None }));
    assert_eq!(
        [(3, "Star"), (6, "Nasty")].map(|(id, name)| code(game.rename(id, name))),
        ["held", "taken"]
    );
    game.rename(4, "Star")?;
    game.rename(5, "Idle")?;
    game.claim(&Subject::creation(&game.world, &account(7), &character(70)), "Earlier").map(drop)
}
