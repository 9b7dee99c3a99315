//! Approving a name that waits for a moderator.

use crate::db::{Fingerprint, HoldRule, Op, Reply, Role, Wanted, call, subject_arg};
use crate::registry::operations;
use crate::types::{Change, InvalidInput, Outcome, RequestId, Result, Rules, Subject};

operations! {
    /// Gives an owner the name that was [proposed](Self::hold_for) for it. The subject's actor is the moderator, [as
    /// staff](Subject::as_staff). It counts as the player's rename, so it starts the cooldown, and the old name is held
    /// as after any rename.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld) unless the owner's proposal has exactly this spelling, with its tag. The
    /// proposal may have lapsed, or been replaced, approved or rejected. Also refused when the name, or a name that it
    /// is a disguise of, has been blocked or barred since, or when the owner is deleted, stale or pending.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// # const DAY: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
    /// let arin = Owner::new("character", 1001)?;
    /// let _ = names.hold_for(conn, &Subject::existing(world, account, &arin), "Mira", 7 * DAY, &RequestId::new(1)?)?;
    ///
    /// let moderator = Subject::existing(world, &Actor::new("gm-3")?, &arin).as_staff("approved");
    /// assert_eq!(names.approve(conn, &moderator, "Mira", &RequestId::new(2)?)?.into_inner().name(), "Mira");
    /// # Ok(()) }) }
    /// ```
    fn approve(&self, subject: &Subject, name: &str, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => approve(self.rulebook.of_subject(subject), subject, name, request_id)
    }
}

fn approve(
    rules: &Rules,
    subject: &Subject,
    name: &str,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    if !subject.is_staff() {
        return Err(InvalidInput::StaffNeeded.into());
    }
    let wanted = Wanted::exact(rules.policy.adopt(name)?).with_readings(rules);
    let fingerprint =
        Fingerprint::of("approve").and(subject.existing_owner()?.as_str()).and_name(&wanted);

    let call = call!(approve(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = fingerprint.request(subject.actor(), request_id, rules),
        wanted = &wanted,
        cooldown = rules.cooldown,
        hold = HoldRule::draw(rules.rename_hold)?,
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}
