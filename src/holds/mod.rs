//! Holds for accounts, and ending any hold early.

mod lift;

use std::time::Duration;

pub use self::lift::Lift;
pub(crate) use self::lift::{Lifted, lift};
use crate::db::{Fingerprint, Op, Reply, Verdict, Wanted, call};
use crate::registry::operations;
use crate::types::{Actor, Field, Hold, Namespace, Outcome, Refusal, RequestId, Result, Rules};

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
}

fn hold(
    rules: &Rules,
    namespace: &Namespace,
    account: &Actor,
    name: &str,
    length: Duration,
    request_id: &RequestId,
) -> Result<Op<Outcome<Hold>>> {
    let wanted = Wanted::parse(rules, name)?;
    // Without the length, which a host may work out from a launch date on each attempt.
    let request = Fingerprint::of("hold").and_name(&wanted).request(account, request_id, rules);
    let quota = rules.hold_quota;

    let call = call!(hold(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        request = request,
        wanted = &wanted,
        length = Field::HoldLength.duration(length)?,
        quota = quota,
    ));
    Ok(call.within(rules.wait_limit).row(move |reply: Reply<Hold>| match reply.verdict {
        Some(Verdict::QuotaReached) => Err(Refusal::QuotaReached { quota }.into()),
        _ => reply.with_name_error(wanted.into_error()).into_outcome(),
    }))
}
