//! A client that dies in the middle of long work.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use diesel::connection::InstrumentationEvent;

use super::game::*;

/// Two connections whose client dies when it is about to commit for the `commits`th time.
fn doomed(games: [&Game; 2], commits: usize) -> [PgConnection; 2] {
    let seen = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(1));
    games.map(|game| {
        let (mut conn, seen) = (game.connect(), seen.clone());
        conn.set_instrumentation(move |event: InstrumentationEvent<'_>| {
            let is_commit = matches!(event, InstrumentationEvent::CommitTransaction { .. });
            if is_commit && seen.fetch_add(1, std::sync::atomic::Ordering::Relaxed) == commits {
                resume_unwind(Box::new(()));
            }
        });
        conn
    })
}

/// Returns whether the work got to its end.
pub fn crash_at(
    games: [&Game; 2],
    commits: usize,
    work: impl FnOnce(&mut PgConnection, &mut PgConnection) -> Result<()>,
) -> bool {
    let [mut source, mut target] = doomed(games, commits);
    catch_unwind(AssertUnwindSafe(|| work(&mut source, &mut target))).map(Result::unwrap).is_ok()
}
