//! Keeping everyone from taking a name.

use std::time::Duration;

use crate::db::{Fingerprint, Op, Reply, Wanted, call};
use crate::holds::{Lift, Lifted, lift};
use crate::registry::operations;
use crate::types::{Actor, Field, Hold, Namespace, Outcome, RequestId, Result, Rules};

/// A name that nobody may take. The block is permanent unless it is given a length.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct Block<'a> {
    name: &'a str,
    reason: &'a str,
    length: Option<Duration>,
}

impl<'a> Block<'a> {
    /// The reason is at most 1,024 bytes.
    pub fn new(name: &'a str, reason: &'a str) -> Self {
        Self { name, reason, length: None }
    }

    /// Ends the block after this long.
    pub fn lasting(mut self, length: Duration) -> Self {
        self.length = Some(length);
        self
    }
}

operations! {
    /// Keeps everyone from taking a name or its look-alikes, even someone who has reserved the name or has it held.
    /// Blocking the name again, in any spelling, never lifts or shortens an earlier block, and the answer has the later
    /// of the two ends. In a class with tags, blocking a name without a tag blocks it with every tag.
    ///
    /// # Errors
    ///
    /// [`Taken`](crate::Refusal::Taken) when an owner has the name: use [`force_rename`](Self::force_rename).
    /// [`Pending`](crate::Refusal::Pending) when the name is prepared.
    fn block(
        &self,
        namespace: &Namespace,
        staff: &Actor,
        block: Block<'_>,
        request_id: &RequestId,
    ) -> Outcome<Hold> {
        in namespace => self::block(self.rules(namespace), namespace, staff, block, request_id)
    }

    /// Lifts every block on a name, in any spelling, but no [bar](Lift::of_kind). Pass a [`Lift`] to put a reason on
    /// record.
    ///
    /// # Errors
    ///
    /// [`NotHeld`](crate::Refusal::NotHeld).
    fn unblock<'a>(
        &self,
        namespace: &Namespace,
        staff: &Actor,
        name: impl Into<Lift<'a>>,
        request_id: &RequestId,
    ) -> Outcome<()> {
        in namespace => lift(self.rules(namespace), namespace, name.into(), Lifted::Blocks { staff }, request_id)
    }
}

fn block(
    rules: &Rules,
    namespace: &Namespace,
    staff: &Actor,
    block: Block<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Hold>>> {
    let name = rules.policy.adopt(block.name)?;
    let reason = Field::Reason.text(block.reason)?;
    let length = block.length.map(|length| Field::HoldLength.duration(length)).transpose()?;
    let request =
        Fingerprint::of("block").and(name.display()).and(reason).request(staff, request_id, rules);

    let call = call!(block(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        request = request,
        wanted = &Wanted::exact(name),
        length = length,
        reason = reason,
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}
