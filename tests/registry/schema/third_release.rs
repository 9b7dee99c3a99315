//! What 0.3.0 stored is whole in this build.
//!
//! Its files in `tests/fixtures` are frozen. If a test here fails, the fix is a migration or a new
//! routine, never an edit to them.

use name_registry::NamespaceState;
use name_registry::import::{self, Fate, Import, ImportError, Row};
use name_registry::market::{IfLapsed, Sale};
use name_registry::regions::World;
use name_registry::staff::{ForcedRename, HoldFilter};
use name_registry::worlds::Move;

use crate::database::TestDatabase;
use crate::game::*;
use crate::releases::{THIRD, install};
use crate::support::journeys::database;

/// The rows of 0.2.0's dump after an upgrade. World 20 then got those of `send_requests`, and the worlds after it
/// a global name with a notice, a merge that is planned, a move that is done and one that is not.
const DUMP: &str = include_str!("../../fixtures/format-3.sql");

const CENTURY: std::time::Duration = DAY.saturating_mul(36_000);

fn game_on(database: TestDatabase) -> Game {
    let rules = Rules::default()
        .with_request_lifetime(CENTURY)
        .with_release_hold(HoldLength::Exactly(CENTURY));
    let mut game = Game::on(database, Vec::new(), rules);
    game.world = world(20);
    game
}

fn opened() -> Game {
    game_on(install(DUMP, install(THIRD, TestDatabase::empty())).migrate())
}

/// Returns whether each was applied now.
fn send_requests(game: &Game) -> Result<Vec<bool>> {
    let (names, conn, id) = (&game.names, &mut game.connect(), RequestId::new);
    let (seller, buyer) = (character(1), account(9));
    let sale =
        Sale::new("Star", &buyer, CENTURY / 2, IfLapsed::HeldFor(Party::Owner(&seller), DAY));
    let sanction = ForcedRename::to_placeholder("report 3");
    let idle = [(character(5), 1.into())];
    let (far, its_database) = (world(99), World::new(&database("far")));
    Ok(vec![
        names.sell(conn, &game.player(1), sale, &id("sell")?)?.is_applied(),
        names.force_rename(conn, &game.as_staff(2), sanction, &id("force")?)?.is_applied(),
        names.hold_for(conn, &game.player(3), "Wish", CENTURY, &id("propose")?)?.is_applied(),
        names
            .hold_for(conn, &game.as_staff(4).as_staff("partner"), "★", CENTURY, &id("grant")?)?
            .is_applied(),
        names
            .reclaim(
                conn,
                &game.world,
                &game_master(),
                &idle,
                HoldLength::Exactly(CENTURY),
                "inactive",
            )?
            .remove(0)?
            .is_applied(),
        names
            .depart(conn, &game.player(6), Transfer::to(&far), &its_database, &id("depart")?)?
            .is_applied(),
    ])
}

fn merge(game: &Game) -> Import<'static> {
    let map_id = |owner: &Owner| Ok(character(owner.id_as::<i64>()? + 100));
    Import::new(&game.names, &world(22), "merge").unwrap().merging(&world(23), map_id).unwrap()
}

#[test]
fn it_opens_with_the_catalogue_of_a_fresh_database_and_its_requests_replay() -> Result<()> {
    let game = opened();
    crate::catalogue::assert_is_fresh(&mut game.conn());
    assert_eq!(send_requests(&game)?, [false; 6]);
    for number in [1, 8, 20, 21, 22, 23] {
        assert_eq!(game.names.audit(&mut *game.conn(), &world(number))?.violations, []);
    }
    Ok(())
}

#[test]
fn its_rights_mean_what_they_did() -> Result<()> {
    let game = opened();
    let holds =
        game.names.holds(&mut *game.conn(), &game.world, HoldFilter::default(), Page::first(99))?;
    let kinds: Vec<_> = holds.iter().map(|hold| format!("{:?} {}", hold.kind, hold.name)).collect();
    assert_eq!(
        kinds,
        ["Former Idle", "Barred Rude", "Sold Star", "Unsold Star", "Proposed Wish", "Granted ★"]
    );

    assert_eq!(game.lost_name(5).as_deref(), Some("Idle"));
    assert_eq!(
        [(2, "Rude"), (6, "Stay")].map(|(id, name)| code(game.rename(id, name))),
        ["taken", "pending"]
    );
    assert!(game.current(7).unwrap().needs_name);
    game.rename(4, "★")?;
    game.create_as(&account(9), 9, "Star").map(drop)
}

#[test]
fn its_notices_jobs_passports_and_moves_go_on() -> Result<()> {
    let game = opened();
    let (names, conn) = (&game.names, &mut game.connect());
    assert_eq!(game.heed_notices(&world(21))[0].name(), "Kind");

    let again = Import::new(names, &world(22), "first")?.with_input("another table");
    let refused = again.plan_rows(conn, std::iter::empty::<Result<Row>>());
    assert!(matches!(refused, Err(Error::Import(ImportError::OtherInput))));
    assert_eq!(import::jobs(names, conn, &world(22))?.len(), 2);
    let summary = merge(&game).apply(conn, |_| {})?;
    assert_eq!((summary.losers, summary.ended_holds), (1, 1));
    assert!(merge(&game).report(conn, Page::first(9))?.iter().any(|entry| entry.fate == Fate::End));

    let passports = names.export_owner(conn, &game.world, &character(6))?.passports;
    assert_eq!(names.ids_with(conn, passports[0])?[0].owner, character(6));
    assert!(matches!(names.health(conn, &world(24))?.state, NamespaceState::Moved { .. }));
    names.abandon_move(conn, None, Move::new(&world(25), &database("there")))?;
    assert_eq!(game.holder_in(&world(25), "Arin"), Some(1));
    Ok(())
}
