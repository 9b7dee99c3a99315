//! Long jobs in a live game, and drawing a tag.

use std::time::{Duration, Instant};

use diesel::prelude::*;
use name_registry::import::{Import, Row};
use name_registry::name::{Match, Tags, WordRules};
use name_registry::{
    Actor, Error, HoldLength, MAX_LIST_LENGTH, NamePolicy, Namespace, Owner, Page, PgNameRegistry,
    Rules, Subject,
};

use crate::measure::{Contender, Work, alternate, print_row};
use crate::sample;
use crate::world::{World, request};

const RECLAIMED: u64 = 100_000;

/// Runs the job while a player renames, and prints how long both took.
fn beside_a_player(
    world: &World,
    case: &str,
    job: impl FnOnce(&mut PgConnection) -> Result<String, Error> + Send,
) -> Result<(), Error> {
    std::thread::scope(|scope| {
        let (start, conn, mut longest) =
            (Instant::now(), &mut world.database.connect(), Duration::ZERO);
        let job = scope.spawn(|| job(&mut world.database.connect()));
        while !job.is_finished() {
            let (subject, before) =
                (world.subject(fastrand::u64(RECLAIMED..world.size)), Instant::now());
            let _ = world.names.claim(conn, &subject, &world.fresh_name(), &request())?;
            longest = longest.max(before.elapsed());
            std::thread::sleep(Duration::from_millis(5));
        }
        let done = job.join().expect("the job does not panic")?;
        println!(
            "{case:<14} {done} in {:.1?}; a player's longest rename took {longest:.1?}",
            start.elapsed()
        );
        Ok(())
    })
}

pub fn report_jobs(world: &World) -> Result<(), Error> {
    let World { names, namespace, .. } = world;
    let words = WordRules::builder()
        .ban(Match::Substring, (0..1000).map(sample::name))
        .build()
        .expect("they are words");
    beside_a_player(world, "screen", |conn| {
        let mut page = names.screen(conn, namespace, &words, Page::first(MAX_LIST_LENGTH))?;
        let mut looked_at = page.looked_at;
        while let Some(last) = page.next {
            page = names.screen(conn, namespace, &words, Page::after(&last, MAX_LIST_LENGTH))?;
            looked_at += page.looked_at;
        }
        Ok(format!("{looked_at} names"))
    })?;

    beside_a_player(world, "audit", |conn| {
        Ok(format!("{} violations", names.audit(conn, namespace)?.violations.len()))
    })?;

    beside_a_player(world, "reclaim", |conn| {
        let (staff, mut freed) = (Actor::new("staff")?, 0);
        let window = HoldLength::Between(Duration::from_secs(3600), Duration::from_secs(7200));
        for first in (0..RECLAIMED).step_by(100) {
            let batch: Result<Vec<_>, Error> = (first..first + 100)
                .map(|id| Ok((Owner::new("character", id)?, 1.into())))
                .collect();
            freed += names
                .reclaim(conn, namespace, &staff, &batch?, window, "inactive")?
                .iter()
                .flatten()
                .count();
        }
        Ok(format!("{freed} names"))
    })
}

/// Each claim is rolled back, so that the number of free tags stays as it is.
pub fn report_tags(world: &World) -> Result<(), Error> {
    let policy = NamePolicy::builder().tags(Tags::drawn(4)).build().expect("the options fit");
    let (names, namespace) = (
        PgNameRegistry::new(Rules::default().with_policy(policy))?,
        Namespace::new("tags", "account")?,
    );
    let mut tags: Vec<_> = (0..10_000).collect();
    fastrand::shuffle(&mut tags);
    let taken = (tags[10..].iter().map(|tag| format!("Arin#{tag:04}")))
        .chain(tags.iter().map(|tag| format!("Full#{tag:04}")));

    let (import, conn) = (Import::new(&names, &namespace, "fill")?, &mut world.database.connect());
    import.plan_rows(
        conn,
        taken.zip(0..).map(|(name, id)| Ok::<_, Error>(Row::new("account", id, name))),
    )?;
    import.apply(conn, |_| {})?;
    world.settle()?;

    let draw = |conn: &mut PgConnection, name: &str| {
        let id = fastrand::u64(1 << 32..);
        let subject = Subject::creation(
            &namespace,
            &Actor::new(id).unwrap(),
            &Owner::new("account", id).unwrap(),
        );
        let drawn = conn
            .test_transaction(|conn| Ok::<_, Error>(names.claim(conn, &subject, name, &request())));
        assert_eq!(drawn.is_ok(), name != "Full");
    };
    let works: [Work<'_>; 3] =
        [&|conn, _| draw(conn, &world.fresh_name()), &|conn, _| draw(conn, "Arin"), &|conn, _| {
            draw(conn, "Full")
        }];
    let url = &world.database.url();
    let figures = alternate(1, works.map(|work| Contender { url, work }));
    for (taken, case) in ["none taken", "9,990 taken", "all taken"].iter().zip(&figures) {
        let ratio = case.p50.as_secs_f64() / figures[0].p50.as_secs_f64();
        print_row("tags", taken, case, &format!("{ratio:.2} times the p50 with none"));
    }
    Ok(())
}
