//! Ending a hold or a block early.

use crate::db::{Fingerprint, Op, Reply, actor_arg, call, rules_arg};
use crate::registry::operations;
use crate::types::{Actor, Field, Namespace, Outcome, RequestId, Result, Rules, Subject};

/// A name to lift a hold or a block from, with who does it and why, for the
/// [record](crate::PgNameRegistry::hold_history). A bare name converts into one with no reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Lift<'a> {
    name: &'a str,
    reason: Option<&'a str>,
    by: Option<&'a Actor>,
}

impl<'a> Lift<'a> {
    /// The reason is at most 1,024 bytes.
    pub fn new(name: &'a str, reason: &'a str) -> Self {
        Self { name, reason: Some(reason), by: None }
    }

    /// Names who acts, as when staff [lift an account's hold](crate::PgNameRegistry::lift_hold). It takes
    /// the place of the call's own actor, in the record and as the sender of the request.
    pub fn by(mut self, staff: &'a Actor) -> Self {
        self.by = Some(staff);
        self
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Lift<'a> {
    fn from(name: &'a T) -> Self {
        Self { name: name.as_ref(), reason: None, by: None }
    }
}

operations! {
    /// Ends a hold that is kept for this account, whether [`hold`](Self::hold), a sale or a rule placed it.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld); [`Pending`](crate::Refusal::Pending) for a sale whose name is
    /// [prepared](crate::regions).
    fn lift_hold<'a>(
        &self,
        namespace: &Namespace,
        account: &Actor,
        name: impl Into<Lift<'a>>,
        request_id: &RequestId,
    ) -> Outcome<()> {
        in namespace => lift(self.rules(namespace), namespace, name.into(), Lifted::ForAccount(account), request_id)
    }

    /// Ends a hold that is kept for the subject's owner, on a name that it has left or bought.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld); [`Pending`](crate::Refusal::Pending) for a sale whose name is
    /// [prepared](crate::regions).
    fn lift_owners_hold<'a>(&self, subject: &Subject, name: impl Into<Lift<'a>>, request_id: &RequestId) -> Outcome<()> {
        in subject.namespace() =>
            lift(self.rules(subject.namespace()), subject.namespace(), name.into(), Lifted::ForOwner(subject), request_id)
    }
}

/// Which of the claims on a name to end.
#[derive(Clone, Copy)]
pub(crate) enum Lifted<'a> {
    ForAccount(&'a Actor),
    ForOwner(&'a Subject),
    Blocks { staff: &'a Actor },
}

pub(crate) fn lift(
    rules: &Rules,
    namespace: &Namespace,
    Lift { name, reason, by }: Lift<'_>,
    which: Lifted<'_>,
    request_id: &RequestId,
) -> Result<Op<Reply, Outcome<()>>> {
    let name = rules.policy.adopt(name)?;
    let reason = reason.map(|reason| Field::Reason.text(reason)).transpose()?;
    let about = Fingerprint::of("lift").and(name.name_key());
    let (subject, kept_for, fingerprint) = match which {
        Lifted::ForAccount(account) => {
            (actor_arg(by.unwrap_or(account)), Some(account.as_str()), about.and(account.as_str()))
        }
        Lifted::ForOwner(subject) => {
            let owner = subject.existing_owner()?;
            let subject = Subject::existing(namespace, by.unwrap_or(subject.actor()), owner);
            ((&subject).into(), None, about.and("").and(owner.as_str()))
        }
        Lifted::Blocks { staff } => (actor_arg(by.unwrap_or(staff)), Some(""), about.and("")),
    };

    let request = fingerprint.request(request_id, rules);
    let call = call!(lift(
        namespace,
        rules_arg(rules, None)?,
        subject,
        request,
        name.name_key(),
        kept_for,
        reason
    ));
    Ok(call.within(rules.wait_limit).decode(|reply: Reply| reply.into_outcome(|_| Ok(()))))
}
