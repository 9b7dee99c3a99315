//! Ending a hold or a block early.

use crate::db::{Arg, Fingerprint, Op, Verdict, call, claim_label};
use crate::registry::operations;
use crate::types::{
    Actor, ClaimKind, Field, Namespace, Outcome, Party, Refusal, RequestId, Result, Rules, Subject,
};

/// A name to lift a hold, a block or a bar from, with who does it and why, for the
/// [record](crate::PgNameRegistry::hold_history). A plain name converts into a `Lift` with no reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Lift<'a> {
    name: &'a str,
    reason: Option<&'a str>,
    by: Option<&'a Actor>,
    kind: Option<ClaimKind>,
}

impl<'a> Lift<'a> {
    /// The reason is at most 1,024 bytes.
    pub fn new(name: &'a str, reason: &'a str) -> Self {
        Self { name, reason: Some(reason), by: None, kind: None }
    }

    /// Names who acts, as when staff [lift an account's hold](crate::PgNameRegistry::lift_hold). This actor replaces
    /// the call's own actor, both in the record and as the sender of the request.
    pub fn by(mut self, staff: &'a Actor) -> Self {
        self.by = Some(staff);
        self
    }

    /// Lifts only claims of this kind. [`lift_owners_hold`](crate::PgNameRegistry::lift_owners_hold) can then end a
    /// [bar](ClaimKind::Barred), which it otherwise leaves, or reject a [proposal](ClaimKind::Proposed).
    pub fn of_kind(mut self, kind: ClaimKind) -> Self {
        self.kind = Some(kind);
        self
    }
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for Lift<'a> {
    fn from(name: &'a T) -> Self {
        Self { name: name.as_ref(), reason: None, by: None, kind: None }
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

    /// Ends a hold that is kept for the subject's owner, on a name that the owner has left, bought, proposed or been
    /// granted. With [`Lift::of_kind`] it can end the owner's bar instead.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld); [`Pending`](crate::Refusal::Pending) for a sale whose name is
    /// [prepared](crate::regions); [`StaleVersion`](crate::Refusal::StaleVersion).
    fn lift_owners_hold<'a>(&self, subject: &Subject, name: impl Into<Lift<'a>>, request_id: &RequestId) -> Outcome<()> {
        in subject.namespace() =>
            lift(self.rulebook.of_subject(subject), subject.namespace(), name.into(), Lifted::ForOwner(subject), request_id)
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
    Lift { name, reason, by, kind }: Lift<'_>,
    which: Lifted<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<()>>> {
    let name = rules.policy.adopt(name)?;
    let mut reason = reason.map(|reason| Field::Reason.text(reason)).transpose()?;
    let about = match kind {
        None => Fingerprint::of("lift"),
        Some(ClaimKind::Unknown) => return Err(Refusal::NotHeld.into()),
        Some(kind) => Fingerprint::of("lift_kind").and(claim_label(kind)),
    };
    let about = about.and(name.name_key());
    let (actor, party, version, fingerprint) = match which {
        Lifted::ForAccount(account) => {
            (account, Some(Party::Account(account)), None, about.and(account.as_str()))
        }
        Lifted::ForOwner(subject) => {
            reason = reason.or(subject.checked_reason()?);
            let (owner, version) = (subject.existing_owner()?, subject.expected_version());
            (subject.actor(), Some(Party::Owner(owner)), version, about.and("").and(owner.as_str()))
        }
        Lifted::Blocks { staff } => (staff, None, None, about.and("")),
    };

    let call = call!(lift(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        request = fingerprint.request(by.unwrap_or(actor), request_id, rules),
        name_key = name.name_key(),
        party = party,
        kind = Arg::Label(kind.map(claim_label)),
        expected_version = version.map(i64::from),
        reason = reason,
    ));
    Ok(call.within(rules.wait_limit).row(Verdict::into_outcome))
}
