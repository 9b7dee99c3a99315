//! Moving the clock in a host's tests.

use std::time::Duration;

use crate::db::{Op, call};
use crate::registry::operations;
use crate::types::{Field, Namespace, Result, Rules};

operations! {
    /// For tests: makes it as if this much time had passed in a namespace, by moving all its stored
    /// times back. Cooldowns, holds, reservations, rate limits and leases end that much sooner.
    ///
    /// It works only after diesel's `begin_test_transaction`, which never commits, so it cannot
    /// change a live game.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let hour = std::time::Duration::from_secs(60 * 60);
    /// conn.begin_test_transaction()?;
    /// let _ = names.hold(conn, world, account, "Mira", hour, &RequestId::new(1)?)?;
    ///
    /// names.pass_time(conn, world, hour)?;
    /// assert!(names.check(conn, world, "Mira")?.is_available());
    /// # Ok(()) }) }
    /// ```
    ///
    /// # Errors
    ///
    /// [`NotInTestTransaction`](crate::Error::NotInTestTransaction).
    fn pass_time(&self, namespace: &Namespace, time: Duration) -> () {
        in namespace => pass_time(self.rules(namespace), namespace, time)
    }
}

fn pass_time(rules: &Rules, namespace: &Namespace, time: Duration) -> Result<Op<()>> {
    let call = call!(pass_time(namespace = namespace, time = Field::Time.duration(time)?));
    Ok(call.within(rules.wait_limit).done().in_test())
}
