//! The calls that take a list or give a page.

use diesel::PgConnection;
use name_registry::outbox::Position;
use name_registry::staff::HoldFilter;
use name_registry::{HoldLength, Page};

use super::meter::{Cost, Gauge, Meter, measure};
use super::scene::{DAY, Scene, game_master, resident};

/// Makes each with so many items. It erases as many residents.
pub fn every_list_call(
    scene: &Scene,
    conn: &mut PgConnection,
    gauge: Gauge,
    items: usize,
) -> Vec<Cost> {
    let (names, world, mut meter) = (&scene.names, &scene.world, Meter::new(conn, gauge));
    let (numbers, (account, _)) = (scene.unlisted(items), scene.newcomer());
    let owners: Vec<_> = numbers.clone().map(resident).collect();
    let their_names: Vec<_> = scene.residents[numbers].iter().map(String::as_str).collect();
    let at_home: Vec<_> = owners.iter().map(|owner| (world, owner)).collect();
    let (words, all) = (&names.rules(world).policy().words(), HoldFilter::default());

    let found = measure!(meter, names.names_of(world, &owners));
    let versions: Vec<_> = found.into_iter().flatten().map(|it| (it.owner, it.version)).collect();
    assert_eq!(versions.len(), items);
    measure!(meter, names.lookup_many(world, &their_names));
    measure!(meter, names.search(world, "", Page::first(items)));
    measure!(meter, names.screen(world, words, Page::first(items)));
    measure!(meter, names.holds(world, all, Page::first(items)));
    measure!(meter, names.hold_history(world, all, Page::first(items)));
    measure!(meter, names.read_events(world, Position::START, items));
    measure!(
        meter,
        names.reclaim(world, &game_master(), &versions, HoldLength::Exactly(DAY), "why")
    );
    measure!(meter, names.export_account(&account, &at_home));
    measure!(meter, names.erase_account(&account, &at_home));
    meter.costs
}
