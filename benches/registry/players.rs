//! The player's path, beside the designs that a host could write instead.

use diesel::PgConnection;
use diesel::connection::SimpleConnection as _;
use name_registry::{Error, Refusal};

use crate::baselines::{self, Routines, Textbook, floor, floor_of_a_claim};
use crate::measure::{Contender, Figures, alternate_all, print_row};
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

/// What one client does once, in each design.
pub type Designs<'a> = Vec<(&'static str, Box<dyn Fn(&mut PgConnection, u64) + Sync + 'a>)>;

pub fn race(url: &str, clients: u64, designs: &Designs<'_>) -> Rates {
    let contenders = designs.iter().map(|(_, work)| Contender { url, work });
    designs.iter().map(|(who, _)| *who).zip(alternate_all(clients, contenders)).collect()
}

/// Run it before any rename, so that every name is taken.
pub fn checks(world: &World) -> Designs<'_> {
    let any_taken = || sample::name(fastrand::u64(MOST_CLIENTS..world.size));
    let World { names, namespace, .. } = world;
    vec![
        (
            "ours",
            Box::new(move |conn, _| {
                assert!(!names.check(conn, namespace, &any_taken()).unwrap().is_available())
            }),
        ),
        (
            "lookup",
            Box::new(move |conn, _| {
                assert!(baselines::lookup(conn, namespace, &world.parse(&any_taken())).unwrap())
            }),
        ),
        (
            "our lookup",
            Box::new(move |conn, _| {
                assert!(names.lookup(conn, namespace, &any_taken()).unwrap().is_some())
            }),
        ),
    ]
}

pub fn renames(world: &World) -> Designs<'_> {
    let wish = |client| (world.any_subject(client), world.parse(&world.fresh_name()));
    vec![
        ("ours", Box::new(|conn, client| world.rename(conn, client))),
        (
            "textbook",
            Box::new(move |conn, client| {
                let (subject, name) = wish(client);
                let token = Textbook::new(&subject).reserve(conn, &name, &request()).unwrap();
                Textbook::new(&subject).commit(conn, &name, &token, &request()).unwrap();
            }),
        ),
        (
            "routines",
            Box::new(move |conn, client| {
                let (subject, name) = wish(client);
                let token = Routines::new(&subject).reserve(conn, &name, &request()).unwrap();
                Routines::new(&subject).commit(conn, &name, &token, &request()).unwrap();
            }),
        ),
        ("floor", Box::new(|conn, _| floor(conn, &world.parse(&world.fresh_name())).unwrap())),
    ]
}

pub fn creations(world: &World) -> Designs<'_> {
    let name = || world.parse(&world.fresh_name());
    vec![
        (
            "ours",
            Box::new(|conn, _| {
                let outcome =
                    world.names.claim(conn, &world.newcomer(), &world.fresh_name(), &request());
                assert!(outcome.unwrap().is_applied());
            }),
        ),
        (
            "textbook",
            Box::new(move |conn, _| {
                Textbook::new(&world.newcomer()).create(conn, &name(), &request()).unwrap()
            }),
        ),
        (
            "routines",
            Box::new(move |conn, _| {
                Routines::new(&world.newcomer()).create(conn, &name(), &request()).unwrap()
            }),
        ),
        ("floor", Box::new(move |conn, _| floor_of_a_claim(conn, &name()).unwrap())),
    ]
}

pub fn hot(world: &World) -> Designs<'_> {
    refusals(world, &world.first_name, &world.first_name)
}

/// The floor has one key and knows no look-alikes, so it is refused the name itself.
pub fn twin(world: &World) -> Designs<'_> {
    refusals(world, LOOK_ALIKE, BORNE)
}

pub fn rush(world: &World) -> Designs<'_> {
    let (conn, first) = (&mut world.database.connect(), world.subject(2));
    world.names.reserve(conn, &first, RESERVED).unwrap();
    Textbook::new(&first).reserve(conn, &world.parse(RESERVED), &request()).unwrap();
    Routines::new(&first).reserve(conn, &world.parse(RESERVED), &request()).unwrap();
    floor(conn, &world.parse(RESERVED)).unwrap();
    refusals(world, RESERVED, RESERVED)
}

fn refusals<'a>(world: &'a World, name: &'a str, name_for_the_floor: &'a str) -> Designs<'a> {
    let refused = |error: Error| assert_eq!(error.refusal(), Some(&Refusal::Taken));
    let subject = |client| world.any_subject(client);
    vec![
        (
            "ours",
            Box::new(move |conn, client| {
                refused(world.names.reserve(conn, &subject(client), name).unwrap_err())
            }),
        ),
        (
            "textbook",
            Box::new(move |conn, client| {
                refused(
                    Textbook::new(&subject(client))
                        .reserve(conn, &world.parse(name), &request())
                        .unwrap_err(),
                );
            }),
        ),
        (
            "routines",
            Box::new(move |conn, client| {
                refused(
                    Routines::new(&subject(client))
                        .reserve(conn, &world.parse(name), &request())
                        .unwrap_err(),
                );
            }),
        ),
        (
            "floor",
            Box::new(move |conn, _| {
                refused(floor(conn, &world.parse(name_for_the_floor)).unwrap_err())
            }),
        ),
    ]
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
