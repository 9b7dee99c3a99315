//! A friend list while the player types, beside `lookup`.

use diesel::PgConnection;
use name_registry::Page;
use unicode_normalization::UnicodeNormalization as _;

use crate::measure::{Contender, Work, alternate_all, print_row};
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

fn initials(name: &str, count: usize) -> String {
    name.chars().filter_map(|syllable| syllable.nfd().next()).take(count).collect()
}

fn initial_and_syllable(name: &str) -> String {
    initials(name, 1).chars().chain(name.chars().nth(1)).collect()
}

/// A name that lacks the separator is found only by the walk.
fn with_separator(name: &str) -> String {
    format!("{}_{}{}", &name[..2], &name[2..3], start_of(&name[3..]))
}

/// A syllable, a consonant and the dot of a Cheonjiin keypad.
fn with_dot(name: &str) -> String {
    name.chars().take(1).chain(initials(name, 2).chars().skip(1)).chain(['ㆍ']).collect()
}

pub fn in_either_script(world: &World, conn: &mut PgConnection) {
    let prefix = half_typed(&world.any_first_name());
    world.names.search(conn, &world.namespace, &prefix, Page::first(PAGE)).unwrap();
}

pub fn report(world: &World) {
    let url = &world.database.url();
    // The Korean names have the even numbers.
    let any = |parity| sample::name(fastrand::u64(..world.size / 2) * 2 + parity);
    let kinds: [(&str, &(dyn Fn() -> String + Sync)); 10] = [
        ("Latin", &|| start_of(&any(1))),
        ("separator", &|| with_separator(&any(1))),
        ("Hangul", &|| half_typed(&any(0))),
        ("Cheonjiin", &|| with_dot(&any(0))),
        ("initial+syllable", &|| initial_and_syllable(&any(0))),
        ("1 or 2 initials", &|| initials(&any(0), fastrand::usize(1..=2))),
        ("3 initials", &|| initials(&any(0), 3)),
        ("4 initials", &|| initials(&any(0), 4)),
        ("60 letters", &|| any(1).repeat(5)),
        ("512 bytes", &|| format!("{:a<512}", any(1))),
    ];
    let searches = kinds.map(|(_, prefix)| {
        move |conn: &mut PgConnection, _| {
            world.names.search(conn, &world.namespace, &prefix(), Page::first(PAGE)).unwrap();
        }
    });

    let lookup: Work<'_> = &|conn, _| world.lookup(conn);
    let works = std::iter::once(lookup).chain(searches.iter().map(|search| search as Work<'_>));
    let figures = alternate_all(1, works.map(|work| Contender { url, work }));
    let (lookup, searches) = figures.split_first().unwrap();
    print_row("search", "lookup", lookup, &format!("1 client, {} names", world.size));
    for ((typed, _), figures) in kinds.iter().zip(searches) {
        let ratio = figures.p99.as_secs_f64() / lookup.p50.as_secs_f64();
        print_row("", typed, figures, &format!("a p99 of {ratio:.1} times the p50 of lookup"));
    }
}
