//! Moving the clock in a host's tests.

use std::time::Duration;

use crate::db::{Op, call};
use crate::registry::operations;
use crate::types::{Error, Field, Namespace, Result, Rules, SetupError};

operations! {
    /// For tests: marks a new database as one in which [`pass_time`](Self::pass_time) may be called, on any
    /// connection. Call it after `migrate` and before the first write. Calling it again changes nothing.
    ///
    /// # Errors
    ///
    /// [`SetupError::InUse`] if the database is not marked and has been written to, as a live game's has.
    fn mark_test_database(&self) -> () {
        mark_test_database(&self.rulebook.others)
    }

    /// For tests: simulates this much time passing in a namespace, by moving all its stored times back. Cooldowns,
    /// holds, reservations, rate limits and leases end that much sooner.
    ///
    /// So that it cannot change a live game, it works only in a database that is
    /// [marked for tests](Self::mark_test_database), or after diesel's `begin_test_transaction`.
    ///
    /// # Errors
    ///
    /// [`NotInTestTransaction`](Error::NotInTestTransaction).
    example:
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
    fn pass_time(&self, namespace: &Namespace, time: Duration) -> () {
        in namespace => pass_time(self.rules(namespace), namespace, time)
    }
}

fn mark_test_database(rules: &Rules) -> Op<()> {
    call!(mark_test_database())
        .within(rules.wait_limit)
        .row(|is_marked: bool| if is_marked { Ok(()) } else { Err(SetupError::InUse.into()) })
}

fn pass_time(rules: &Rules, namespace: &Namespace, time: Duration) -> Result<Op<()>> {
    let call = call!(pass_time(namespace = namespace, time = Field::Time.duration(time)?));
    let call = call.within(rules.wait_limit);
    let check = call!(is_test_database()).within(rules.wait_limit).ask(|answers: Vec<bool>| {
        if answers.contains(&false) { Err(Error::NotInTestTransaction) } else { Ok(call.done()) }
    });
    Ok(check.outside_tests())
}
