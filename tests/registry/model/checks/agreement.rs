//! Every way to ask for a name gives the same verdict on the same state.

use crate::game::*;

fn verdict<T>(result: Result<T>) -> Option<Refusal> {
    result.err().map(|error| error.refusal().unwrap_or_else(|| panic!("{error}")).clone())
}

fn advice(availability: Result<Availability>) -> Option<Refusal> {
    match availability.unwrap() {
        Availability::Available(_) => None,
        Availability::Unavailable(refusal) => Some(refusal),
    }
}

pub fn assert_the_ways_agree(game: &Game, subject: &Subject, name: &str) {
    let (names, conn, here) = (&game.names, &mut *game.conn(), subject.namespace());
    let told = advice(names.check_for(conn, subject, name));
    let reserved = rolled_back(conn, |conn| verdict(names.reserve(conn, subject, name)));
    assert_eq!(reserved, told, "the ways disagree: reserve {name} for {subject:?}");

    // A claim voids another actor's reservation for the owner, where a second reservation must wait.
    let told = told.filter(|refusal| *refusal != Refusal::OwnerBusy);
    let claimed = rolled_back(conn, |conn| verdict(names.claim(conn, subject, name, &request())));
    let listed =
        rolled_back(conn, |conn| verdict(names.claim_all(conn, &[(subject, name)], &request())));
    assert_eq!([&claimed, &listed], [&told; 2], "the ways disagree: claim {name} for {subject:?}");

    let stranger = Subject::creation(here, &account(99), &character(-1));
    let told = advice(names.check(conn, here, name));
    assert_eq!(
        advice(names.check_for(conn, &stranger, name)),
        told,
        "the ways disagree: check {name}"
    );
    let explained = names.explain(conn, here, name).unwrap();
    let ends = explained.obstacles.iter().filter(|it| it.claim.kind != ClaimKind::Barred);
    let ends: Vec<_> = ends
        .map(|it| {
            it.claim
                .ends_at
                .filter(|_| !matches!(it.claim.kind, ClaimKind::Reserved | ClaimKind::Prepared))
        })
        .collect();
    let by_obstacles = if ends.contains(&None) {
        Some(Refusal::Taken)
    } else {
        ends.into_iter().max().map(|until| Refusal::Held { until })
    };
    assert_eq!(
        explained.refusals.first().cloned().or(by_obstacles),
        told,
        "the ways disagree: explain {name}"
    );
}
