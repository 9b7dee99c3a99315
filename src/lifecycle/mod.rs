//! Deleting, restoring and moving owners.

mod transfer;

pub(crate) use self::transfer::Terms;
pub use self::transfer::{Transfer, Transferred};
use crate::db::{
    Fingerprint, HoldRule, Op, Reply, Role, Screening, Wanted, call, cooldown, subject_arg,
};
use crate::registry::operations;
use crate::types::{Change, Outcome, RequestId, Result, Rules, Subject};

/// What to do when an owner that is restored or transferred cannot have its name, because the name is taken, held,
/// blocked or banned. After a transfer the name may also be a disguise, or break the target's different policy.
///
/// The cooldown does not apply to the fallback, unless the actor itself has given the old name to another owner.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum IfTaken<'a> {
    /// Refuse, and change nothing.
    #[default]
    Refuse,
    /// Take this name instead. The policy checks it even if it turns out not to be needed.
    Rename(&'a str),
    /// Take a placeholder, and flag the owner as needing a name. The old name becomes the owner's
    /// [`lost_name`](crate::Status::lost_name).
    Placeholder,
}

impl IfTaken<'_> {
    fn wanted(self, rules: &Rules, subject: &Subject) -> Result<Wanted> {
        match self {
            Self::Refuse => Ok(Wanted::Nothing),
            Self::Rename(name) => Wanted::of(rules, subject, name),
            Self::Placeholder => rules.placeholder_stem().map(Wanted::Placeholder),
        }
    }
}

operations! {
    /// Deletes an owner in a way that can be undone. Its name is free at once, or held under
    /// [`Rules::with_release_hold`]. Its history stays, and its id cannot be created again.
    ///
    /// # Errors
    ///
    /// Refused when the owner is unknown, released already, stale or pending.
    fn release(&self, subject: &Subject, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => release(self.rulebook.of_subject(subject), subject, request_id)
    }

    /// Undoes a release. The owner gets its old name if that name is still free and has no banned word. If there are
    /// word lists, this takes a second round trip.
    ///
    /// # Errors
    ///
    /// [`Taken`](crate::Refusal::Taken) or [`Held`](crate::Refusal::Held) when neither the old name
    /// nor the fallback is free; [`Invalid`](crate::Refusal::Invalid) for a banned name with no
    /// fallback; [`Cooldown`](crate::Refusal::Cooldown);
    /// [`NotReleased`](crate::Refusal::NotReleased); an unknown or stale owner.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let arin = Subject::existing(world, account, &Owner::new("character", 1001)?);
    /// let _ = names.release(conn, &arin, &RequestId::new(1)?)?;
    ///
    /// let newcomer = Subject::creation(world, &Actor::new(8)?, &Owner::new("character", 1002)?);
    /// let _ = names.claim(conn, &newcomer, "Arin", &RequestId::new(2)?)?;
    ///
    /// let change = names.restore(conn, &arin, IfTaken::Placeholder, &RequestId::new(3)?)?;
    /// assert!(change.into_inner().needs_name);
    /// # Ok(()) }) }
    /// ```
    fn restore(
        &self,
        subject: &Subject,
        if_taken: IfTaken<'_>,
        request_id: &RequestId,
    ) -> Outcome<Change> {
        in subject.namespace() =>
            restore(self.rulebook.of_subject(subject), subject, if_taken, request_id)
    }

}

fn release(
    rules: &Rules,
    subject: &Subject,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    let request = Fingerprint::of("release").and(subject.existing_owner()?.as_str()).request(
        subject.actor(),
        request_id,
        rules,
    );

    let call = call!(release(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::of(subject))?,
        request = request,
        hold = HoldRule::draw(rules.release_hold)?,
        quota = rules.release_hold_quota,
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}

fn restore(
    rules: &Rules,
    subject: &Subject,
    if_taken: IfTaken<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    let fallback = if_taken.wanted(rules, subject)?;
    let request = Fingerprint::of("restore")
        .and(subject.existing_owner()?.as_str())
        .and_name(&fallback)
        .request(subject.actor(), request_id, rules);

    let call = call!(restore(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = request,
        fallback = &fallback,
        cooldown = cooldown(rules, subject),
    ));
    Ok(call.within(rules.wait_limit).screened(Screening::for_words(rules, subject), move |reply| {
        reply.with_name_error(fallback.error()).into_outcome()
    }))
}
