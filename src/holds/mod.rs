//! Holds for accounts, and ending any hold early.

use std::time::Duration;

use crate::db::{Fingerprint, Op, Reply, Wanted, actor_arg, call, rules_arg};
use crate::registry::operations;
use crate::types::{Actor, Field, Hold, Namespace, Outcome, RequestId, Result, Rules, Subject};

operations! {
    /// Keeps a name for an account that has no character yet, as in a pre-launch event. The
    /// account redeems it with an ordinary `claim` or `reserve`. Holding the same name again sets
    /// a new end.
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
        in namespace => hold(self.rules(namespace), namespace, account, name, length, request_id)
    }

    /// Ends a hold that is kept for this account, whether it was placed by [`hold`](Self::hold) or
    /// by a rule.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld).
    fn lift_hold(
        &self,
        namespace: &Namespace,
        account: &Actor,
        name: &str,
        request_id: &RequestId,
    ) -> Outcome<()> {
        in namespace => lift(self.rules(namespace), namespace, name, Lift::ForAccount(account), request_id)
    }

    /// Ends the hold on a name that the subject's owner has left, by a rename, a release or a transfer.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld).
    fn lift_owners_hold(&self, subject: &Subject, name: &str, request_id: &RequestId) -> Outcome<()> {
        in subject.namespace() =>
            lift(self.rules(subject.namespace()), subject.namespace(), name, Lift::ForOwner(subject), request_id)
    }
}

fn hold(
    rules: &Rules,
    namespace: &Namespace,
    account: &Actor,
    name: &str,
    length: Duration,
    request_id: &RequestId,
) -> Result<Op<Reply, Outcome<Hold>>> {
    let wanted = Wanted::parse(rules, name)?;
    // Without the length, which a host may work out from a launch date on each attempt.
    let request = Fingerprint::of("hold").and_name(&wanted).request(request_id, rules);
    let name = wanted.name().map(ToString::to_string).unwrap_or_default();

    let call = call!(hold(
        namespace,
        rules_arg(rules, None)?,
        actor_arg(account),
        request,
        &wanted,
        Field::HoldLength.duration(length)?,
        rules.hold_quota,
    ));
    Ok(call.within(rules.wait_limit).decode(move |reply: Reply| {
        reply
            .with_name_error(wanted.into_error())
            .into_outcome(|fields| Ok(Hold { name, ends_at: fields.moment }))
    }))
}

/// Which of the claims on a name to end.
#[derive(Clone, Copy)]
pub(crate) enum Lift<'a> {
    ForAccount(&'a Actor),
    ForOwner(&'a Subject),
    Blocks { staff: &'a Actor },
}

pub(crate) fn lift(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    which: Lift<'_>,
    request_id: &RequestId,
) -> Result<Op<Reply, Outcome<()>>> {
    let name = rules.policy.adopt(name)?;
    let about = Fingerprint::of("lift").and(name.name_key());
    let (subject, kept_for, fingerprint) = match which {
        Lift::ForAccount(account) => {
            (actor_arg(account), Some(account.as_str()), about.and(account.as_str()))
        }
        Lift::ForOwner(subject) => {
            (subject.into(), None, about.and("").and(subject.existing_owner()?.as_str()))
        }
        Lift::Blocks { staff } => (actor_arg(staff), Some(""), about.and("")),
    };

    let request = fingerprint.request(request_id, rules);
    let call = call!(lift(
        namespace,
        rules_arg(rules, None)?,
        subject,
        request,
        name.name_key(),
        kept_for
    ));
    Ok(call.within(rules.wait_limit).decode(|reply: Reply| reply.into_outcome(|_| Ok(()))))
}
