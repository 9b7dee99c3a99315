//! Whether a name could be taken just now.

use crate::db::{Decode, NoValue, Op, Reply, Role, Verdict, Wanted, call, cooldown, subject_arg};
use crate::name::Name;
use crate::registry::operations;
use crate::types::{Availability, Error, Namespace, Result, Rules, Subject};

operations! {
    /// What [`reserve`](Self::reserve) would tell this subject just now, without writing
    /// anything. Unlike [`check`](Self::check), it knows the subject's own name, holds
    /// and cooldown. It works on a standby.
    ///
    /// # Errors
    ///
    /// A refusal is not an error here. It is returned as [`Availability::Unavailable`].
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// assert!(!names.check(conn, world, "ARIN")?.is_available());
    /// assert!(names.check_for(conn, &arin, "ARIN")?.is_available());
    /// # Ok(()) }) }
    /// ```
    fn check_for(&self, subject: &Subject, name: &str) -> Availability {
        in subject.namespace() => check_for(self.rulebook.of_subject(subject), subject, name)
    }
}

fn check_for(rules: &Rules, subject: &Subject, name: &str) -> Result<Op<Availability>> {
    let wanted = match Wanted::typed(rules, subject, name) {
        Err(Error::Refused(refusal)) => return Ok(answer(Availability::Unavailable(refusal))),
        wanted => wanted?,
    };
    let name = rules.policy.adopt(name)?;
    let call = call!(check_for(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        cooldown = cooldown(rules, subject),
    ));
    Ok(call.within(rules.wait_limit).naming(rules, wanted, move |reply: Reply<NoValue>| {
        availability(name, Decode::required(reply.verdict, "a verdict")?).map(answer)
    }))
}

pub(super) fn check(rules: &Rules, namespace: &Namespace, name: &str) -> Op<Availability> {
    let name = match rules.policy.parse(name) {
        Ok(name) => name,
        Err(error) => return answer(Availability::Unavailable(error.into())),
    };
    let wanted = Wanted::chosen(rules, name.clone());
    call!(check_name(namespace = namespace, key_scheme = rules.key_scheme(), wanted = &wanted))
        .within(rules.wait_limit)
        .then(|verdict| availability(name, verdict).map(answer))
}

fn availability(name: Name, verdict: Verdict) -> Result<Availability> {
    match verdict.into_outcome() {
        Ok(_) => Ok(Availability::Available(name)),
        Err(Error::Refused(refusal)) => Ok(Availability::Unavailable(refusal)),
        Err(error) => Err(error),
    }
}

fn answer(availability: Availability) -> Op<Availability> {
    let outcome = match &availability {
        Availability::Available(_) => "ok",
        Availability::Unavailable(refusal) => refusal.code(),
    };
    Op::Ready(availability, outcome)
}
