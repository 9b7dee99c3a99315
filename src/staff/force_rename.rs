//! Renaming an owner as staff.

use crate::db::{Fingerprint, Op, Reply, Role, Wanted, call, subject_arg};
use crate::registry::operations;
use crate::types::{Change, Field, Outcome, RequestId, Result, Rules, Subject};

/// A rename by staff. The owner cannot take its old name again, in any case or look-alike, until staff
/// give it back or unblock it. For others the name is free at once, unless it is blocked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct ForcedRename<'a> {
    name: Option<&'a str>,
    reason: &'a str,
    blocks_old_name: bool,
}

impl<'a> ForcedRename<'a> {
    /// To this name, which the policy does not check. The reason is at most 1,024 bytes.
    pub fn to(name: &'a str, reason: &'a str) -> Self {
        Self { name: Some(name), reason, blocks_old_name: false }
    }

    /// To a placeholder. The owner is flagged as needing a name, and may pick one at once.
    pub fn to_placeholder(reason: &'a str) -> Self {
        Self { name: None, reason, blocks_old_name: false }
    }

    /// Also closes the old name to everyone, its owner included, until it is unblocked.
    pub fn blocking_old_name(mut self) -> Self {
        self.blocks_old_name = true;
        self
    }
}

operations! {
    /// Renames an owner as staff, the subject's actor. It passes over the policy and the cooldown,
    /// never uniqueness, and voids the owner's reservation.
    ///
    /// A released owner stays released, and comes back under the new name. Its change has no
    /// [`new_name`](Change::new_name), since it bears none yet.
    ///
    /// # Errors
    ///
    /// Refused when the name is taken, blocked or held after another owner, or when the owner is
    /// unknown, stale or pending.
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// use name_registry::staff::ForcedRename;
    ///
    /// let subject = Subject::existing(world, &Actor::new("gm-3")?, &Owner::new("character", 1001)?);
    /// let order = ForcedRename::to_placeholder("report 4471").blocking_old_name();
    /// assert!(names.force_rename(conn, &subject, order, &RequestId::new(1)?)?.into_inner().needs_name);
    /// assert!(!names.check(conn, world, "Arin")?.is_available());
    /// # Ok(()) }) }
    /// ```
    fn force_rename(
        &self,
        subject: &Subject,
        rename: ForcedRename<'_>,
        request_id: &RequestId,
    ) -> Outcome<Change> {
        in subject.namespace() =>
            force_rename(self.rules(subject.namespace()), subject, rename, request_id)
    }

}

fn force_rename(
    rules: &Rules,
    subject: &Subject,
    rename: ForcedRename<'_>,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    let reason = Field::Reason.text(rename.reason)?;
    let wanted = match rename.name {
        Some(name) => Wanted::given(rules, rules.policy.adopt(name)?),
        None => Wanted::Placeholder(rules.placeholder_stem()?),
    };
    let request = Fingerprint::of("force_rename")
        .and(subject.existing_owner()?.as_str())
        .and_name(&wanted)
        .and(reason)
        .and([u8::from(rename.blocks_old_name)])
        .request(subject.actor(), request_id, rules);

    let call = call!(force_rename(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Staff)?,
        request = request,
        wanted = &wanted,
        reason = reason,
        block_old = rename.blocks_old_name,
        has_tags = rules.policy.tags().is_some(),
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}
