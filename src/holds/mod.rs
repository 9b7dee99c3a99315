//! Holds for accounts and owners, and ending any hold early.

mod lift;

use std::time::Duration;

pub use self::lift::Lift;
pub(crate) use self::lift::{Lifted, lift};
use crate::db::{
    Arg, Fingerprint, Op, Reply, Role, Verdict, Wanted, call, claim_label, cooldown, subject_as,
};
use crate::registry::operations;
use crate::types::{
    Actor, ClaimKind, Field, Hold, Namespace, Outcome, Party, Refusal, RequestId, Result, Rules,
    Subject,
};

operations! {
    /// Keeps a name for an account that has no character yet, as in a pre-launch event. The account takes the name
    /// later with an ordinary `claim` or `reserve`. Holding the same name again sets a new end.
    ///
    /// # Errors
    ///
    /// Refused when the name is invalid, taken or held, or with
    /// [`QuotaReached`](crate::Refusal::QuotaReached); see
    /// [`Rules::with_hold_quota`](crate::Rules::with_hold_quota).
    fn hold(
        &self,
        namespace: &Namespace,
        account: &Actor,
        name: &str,
        length: Duration,
        request_id: &RequestId,
    ) -> Outcome<Hold> {
        in namespace => hold(self.rules(namespace), &Subject::of_account(namespace, account), name, length, request_id)
    }

    /// Keeps a name for the subject's owner. If the subject is a creation, it keeps the name for the subject's
    /// [account](Subject::with_account) instead, or for the actor if the subject names no account. An account redeems
    /// the name by being the actor of a `claim`.
    ///
    /// | Subject | Kind of hold | It is for |
    /// |---|---|---|
    /// | An existing owner | [`Proposed`](ClaimKind::Proposed) | A name that waits until staff [`approve`](Self::approve) it. It must pass as a rename would, and replaces the owner's last proposal. |
    /// | A creation | [`Promised`](ClaimKind::Promised) | The same as [`hold`](Self::hold). |
    /// | Either, [as staff](Subject::as_staff) | [`Granted`](ClaimKind::Granted) | A name that the policy or the quota refuses. Its holder can redeem it all the same, letter for letter. |
    ///
    /// # Errors
    ///
    /// The refusals of [`hold`](Self::hold) and, for an existing owner, of [`claim`](Self::claim).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// # const DAY: std::time::Duration = std::time::Duration::from_secs(24 * 60 * 60);
    /// let arin = Owner::new("character", 1001)?;
    /// let by_staff = Subject::existing(world, &Actor::new("gm-3")?, &arin).as_staff("won auction 12");
    /// let _ = names.hold_for(conn, &by_staff, "왕", 7 * DAY, &RequestId::new(1)?)?;
    ///
    /// let _ = names.claim(conn, &Subject::existing(world, account, &arin), "왕", &RequestId::new(2)?)?;
    /// # Ok(()) }) }
    /// ```
    fn hold_for(&self, subject: &Subject, name: &str, length: Duration, request_id: &RequestId) -> Outcome<Hold> {
        in subject.namespace() => hold(self.rulebook.of_subject(subject), subject, name, length, request_id)
    }
}

fn hold(
    rules: &Rules,
    subject: &Subject,
    name: &str,
    length: Duration,
    request_id: &RequestId,
) -> Result<Op<Outcome<Hold>>> {
    let (actor, wanted) = (subject.actor(), Wanted::typed(rules, subject, name)?);
    let account = subject.account().unwrap_or(actor);
    let (party, kind, holder) = match subject.existing_owner().ok() {
        Some(owner) => (Party::Owner(owner), ClaimKind::Proposed, (actor, Some(owner))),
        None => (Party::Account(account), ClaimKind::Promised, (account, None)),
    };
    let kind = if subject.is_staff() { ClaimKind::Granted } else { kind };
    // The length is left out, because a host may work it out from a launch date on each attempt.
    let mut fingerprint = Fingerprint::of("hold").and_name(&wanted);
    if (party, kind) != (Party::Account(actor), ClaimKind::Promised) {
        fingerprint = fingerprint.and(claim_label(kind)).and_party(Some(party));
    }
    let quota = rules.hold_quota;

    let call = call!(hold(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_as(subject, Role::Player, holder.0, holder.1)?,
        request = fingerprint.request(actor, request_id, rules),
        kind = Arg::Label(Some(claim_label(kind))),
        cooldown = cooldown(rules, subject),
        length = Field::HoldLength.duration(length)?,
        quota = quota,
    ));
    Ok(call.within(rules.wait_limit).naming(rules, wanted, move |reply: Reply<Hold>| {
        match reply.verdict {
            Some(Verdict::QuotaReached) => Err(Refusal::QuotaReached { quota }.into()),
            _ => reply.into_outcome().map(Op::ready),
        }
    }))
}
