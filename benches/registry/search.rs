//! A friend list while the player types, beside `lookup`.

use diesel::PgConnection;
use name_registry::Page;
use unicode_normalization::UnicodeNormalization as _;

use crate::measure::{Contender, Work, alternate, print_row};
use crate::sample;
use crate::world::World;

const PAGE: usize = 20;

fn start_of(name: &str) -> String {
    name.chars().take(fastrand::usize(1..=name.chars().count())).collect()
}

/// The last syllable can lack its final consonant, or its vowel too.
fn half_typed(name: &str) -> String {
    start_of(&name.nfd().collect::<String>()).nfc().collect()
}

fn initials(name: &str) -> String {
    start_of(&name.chars().filter_map(|syllable| syllable.nfd().next()).collect::<String>())
}

pub fn in_either_script(world: &World, conn: &mut PgConnection) {
    let prefix = half_typed(&world.any_first_name());
    world.names.search(conn, &world.namespace, &prefix, Page::first(PAGE)).unwrap();
}

pub fn report(world: &World) {
    let url = &world.database.url();
    // The Korean names have the even numbers.
    let any = |parity| sample::name(fastrand::u64(..world.size / 2) * 2 + parity);
    let search = |conn: &mut PgConnection, prefix: String| {
        let found = world.names.search(conn, &world.namespace, &prefix, Page::first(PAGE)).unwrap();
        assert!(!found.is_empty(), "{prefix}");
    };

    let works: [Work<'_>; 4] = [
        &|conn, _| world.lookup(conn),
        &|conn, _| search(conn, start_of(&any(1))),
        &|conn, _| search(conn, half_typed(&any(0))),
        &|conn, _| search(conn, initials(&any(0))),
    ];
    let [lookup, searches @ ..] = alternate(1, works.map(|work| Contender { url, work }));
    print_row("search", "lookup", &lookup, &format!("1 client, {} names", world.size));
    for (typed, figures) in ["Latin", "Hangul", "initials"].iter().zip(searches) {
        let ratio = figures.p99.as_secs_f64() / lookup.p50.as_secs_f64();
        print_row("", typed, &figures, &format!("a p99 of {ratio:.1} times the p50 of lookup"));
    }
}
