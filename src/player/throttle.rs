//! A rate limit that all servers share.

use std::time::Duration;

use crate::db::{Op, Reply, call};
use crate::registry::operations;
use crate::types::{Actor, Field, InvalidInput, Namespace, Refusal, Result, Rules};

const MAX_ATTEMPTS: usize = 1_000_000;

/// How often one actor may do something in a namespace.
///
/// An actor may use all its attempts at once. Used attempts become available again one by one, evenly over the window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RateLimit {
    action: String,
    attempts: i32,
    step: Duration,
}

impl RateLimit {
    /// Allows `attempts` in each `window`. Limits with different `action`s are counted separately.
    ///
    /// # Errors
    ///
    /// The action is not a valid id, the attempts are not from 1 to a million, or the window is out of range.
    pub fn new(action: &str, attempts: usize, window: Duration) -> Result<Self, InvalidInput> {
        let attempts = Field::Attempts.count(attempts, MAX_ATTEMPTS)?;
        Ok(Self {
            action: Field::Action.text(action)?.to_owned(),
            attempts,
            step: Field::Window.duration(window)? / attempts.unsigned_abs(),
        })
    }
}

operations! {
    /// Counts one attempt by the actor. Call it before the host's transaction, because a rollback would otherwise undo
    /// the count.
    ///
    /// # Errors
    ///
    /// [`RateLimited`](crate::Refusal::RateLimited), with how long to wait;
    /// [`InTransaction`](crate::Error::InTransaction).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let limit = RateLimit::new("rename", 1, std::time::Duration::from_secs(60))?;
    /// names.throttle(conn, world, account, &limit)?;
    /// assert_eq!(names.throttle(conn, world, account, &limit).unwrap_err().code(), "rate_limited");
    /// # Ok(()) }) }
    /// ```
    fn throttle(&self, namespace: &Namespace, actor: &Actor, limit: &RateLimit) -> () {
        in namespace => throttle(self.rules(namespace), namespace, actor, limit)
    }
}

fn throttle(rules: &Rules, namespace: &Namespace, actor: &Actor, limit: &RateLimit) -> Op<()> {
    let call = call!(throttle(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        actor = actor,
        action = limit.action.as_str(),
        attempts = limit.attempts,
        step = limit.step,
    ));
    let op = call.within(rules.wait_limit).row(|reply: Reply<Duration>| {
        let wait = reply.into_item().transpose()?;
        wait.map_or(Ok(()), |retry_after| Err(Refusal::RateLimited { retry_after }.into()))
    });
    op.alone()
}
