//! The player's path, beside the designs that a host could write instead.

use diesel::connection::SimpleConnection as _;
use name_registry::{Error, NameRegistry as _, Refusal};

use crate::baselines::{self, Routines, Textbook, floor};
use crate::measure::{Contender, Figures, Work, alternate, print_row};
use crate::sample;
use crate::world::{MOST_CLIENTS, World, request};

const BORNE: &str = "Storm Knight";
const LOOK_ALIKE: &str = "Storrn Knight";
const RESERVED: &str = "Shadow";

/// The rate of each contender.
pub type Rates = Vec<(&'static str, Figures)>;

/// Gives the baselines their tables, with the same names as the registry has.
pub fn prepare(world: &World) -> Result<(), Error> {
    let conn = &mut world.database.connect();
    let _ = world.names.claim(conn, &world.subject(1), BORNE, &request())?;
    conn.batch_execute(baselines::SCHEMA)?;
    // The baselines' requests start empty, and a plan that is cached then would scan them ever after.
    conn.batch_execute(&format!(
        "ALTER DATABASE {} SET enable_seqscan = off",
        world.database.name()
    ))?;
    world.settle()
}

/// Run it before any rename, so that every name is taken.
pub fn check(world: &World) -> Rates {
    let any_taken = || sample::name(fastrand::u64(MOST_CLIENTS..world.size));
    let World { names, namespace, .. } = world;
    let works: [Work<'_>; 2] = [
        &|conn, _| assert!(!names.check(conn, namespace, &any_taken()).unwrap().is_available()),
        &|conn, _| assert!(names.lookup(conn, namespace, &any_taken()).unwrap().is_some()),
    ];
    let url = &world.database.url();
    ["ours", "lookup"]
        .into_iter()
        .zip(alternate(8, works.map(|work| Contender { url, work })))
        .collect()
}

fn four_designs(url: &str, clients: u64, works: [Work<'_>; 4]) -> Rates {
    let figures = alternate(clients, works.map(|work| Contender { url, work }));
    ["ours", "textbook", "routines", "floor"].into_iter().zip(figures).collect()
}

pub fn renames(world: &World, url: &str, clients: u64) -> Rates {
    let wish = |client| (world.any_subject(client), world.parse(&world.fresh_name()));
    four_designs(
        url,
        clients,
        [
            &|conn, client| world.rename(conn, client),
            &|conn, client| {
                let (subject, name) = wish(client);
                let token = Textbook::new(&subject).reserve(conn, &name, &request()).unwrap();
                Textbook::new(&subject).commit(conn, &name, &token, &request()).unwrap();
            },
            &|conn, client| {
                let (subject, name) = wish(client);
                let token = Routines::new(&subject).reserve(conn, &name, &request()).unwrap();
                Routines::new(&subject).commit(conn, &name, &token, &request()).unwrap();
            },
            &|conn, _| floor(conn, &world.parse(&world.fresh_name())).unwrap(),
        ],
    )
}

pub fn hot(world: &World) -> Rates {
    crowd(world, &sample::name(0), &sample::name(0))
}

/// The floor has one key and knows no look-alikes, so it is refused the name itself.
pub fn twin(world: &World) -> Rates {
    crowd(world, LOOK_ALIKE, BORNE)
}

pub fn rush(world: &World) -> Rates {
    let (conn, first) = (&mut world.database.connect(), world.subject(2));
    world.names.reserve(conn, &first, RESERVED).unwrap();
    Textbook::new(&first).reserve(conn, &world.parse(RESERVED), &request()).unwrap();
    Routines::new(&first).reserve(conn, &world.parse(RESERVED), &request()).unwrap();
    floor(conn, &world.parse(RESERVED)).unwrap();
    crowd(world, RESERVED, RESERVED)
}

fn crowd(world: &World, name: &str, name_for_the_floor: &str) -> Rates {
    let refused = |error: Error| assert_eq!(error.refusal(), Some(&Refusal::Taken));
    let subject = |client| world.any_subject(client);
    four_designs(
        &world.database.url(),
        MOST_CLIENTS,
        [
            &|conn, client| refused(world.names.reserve(conn, &subject(client), name).unwrap_err()),
            &|conn, client| {
                refused(
                    Textbook::new(&subject(client))
                        .reserve(conn, &world.parse(name), &request())
                        .unwrap_err(),
                )
            },
            &|conn, client| {
                refused(
                    Routines::new(&subject(client))
                        .reserve(conn, &world.parse(name), &request())
                        .unwrap_err(),
                )
            },
            &|conn, _| refused(floor(conn, &world.parse(name_for_the_floor)).unwrap_err()),
        ],
    )
}

/// Beside each peer, how many times its rate ours is.
pub fn print(case: &str, rates: &Rates) {
    let [(who, ours), peers @ ..] = &rates[..] else { return };
    print_row(case, who, ours, "");
    for (who, peer) in peers {
        print_row(
            "",
            who,
            peer,
            &format!("ours is {:.2} times this", ours.per_second / peer.per_second),
        );
    }
}
