//! Renaming an owner as staff.

use crate::db::{Fingerprint, Op, Reply, Role, Wanted, call, subject_arg};
use crate::registry::operations;
use crate::types::{Change, Field, Outcome, RequestId, Result, Rules, Subject};

/// A rename by staff. By default it is a sanction. The owner then cannot take its old name again, in any case or as a
/// look-alike, until staff give it back or [lift the bar](crate::staff::Lift::of_kind). For others the name is free at
/// once, unless it is blocked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub struct ForcedRename<'a> {
    name: Option<&'a str>,
    reason: &'a str,
    is_sanction: bool,
    blocks_old_name: bool,
    clears_cooldown: bool,
}

impl<'a> ForcedRename<'a> {
    /// A rename to this name, which the policy does not check. The reason is at most 1,024 bytes.
    pub fn to(name: &'a str, reason: &'a str) -> Self {
        Self { name: Some(name), ..Self::to_placeholder(reason) }
    }

    /// A rename to a placeholder. The owner is flagged as needing a name, and may pick a name at once.
    pub fn to_placeholder(reason: &'a str) -> Self {
        Self {
            name: None,
            reason,
            is_sanction: true,
            blocks_old_name: false,
            clears_cooldown: false,
        }
    }

    /// Also blocks the old name for everyone, including its owner, until it is unblocked. With tags, no new owner can
    /// take the name part. Owners that already have the name part with another tag, or have a look-alike, lose nothing.
    pub fn blocking_old_name(mut self) -> Self {
        self.blocks_old_name = true;
        self
    }

    /// Does not bar the owner from its old name, as for a refund or a typo.
    pub fn without_sanction(mut self) -> Self {
        self.is_sanction = false;
        self
    }

    /// Also ends the owner's cooldown. To do only that, rename the owner to the name that it already has.
    pub fn clearing_cooldown(mut self) -> Self {
        self.clears_cooldown = true;
        self
    }
}

operations! {
    /// Renames an owner as staff. The subject's actor is the member of staff. The policy and the cooldown do not apply,
    /// but the name must still be unique. The owner's reservation ends.
    ///
    /// A released owner stays released, and comes back under the new name. Its change has no
    /// [`new_name`](Change::new_name), since the owner has no name until it is restored.
    ///
    /// # Errors
    ///
    /// Refused when the name is taken, blocked or held after another owner left it, or when the owner is unknown, stale
    /// or pending.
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
            force_rename(self.rulebook.of_subject(subject), subject, rename, request_id)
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
        Some(name) => Wanted::given(rules, rules.policy.adopt_to_give(name)?),
        None => Wanted::Placeholder(rules.placeholder_stem()?),
    };
    let options = [rename.blocks_old_name, !rename.is_sanction, rename.clears_cooldown];
    let request = Fingerprint::of("force_rename")
        .and(subject.existing_owner()?.as_str())
        .and_name(&wanted)
        .and(reason)
        .and([options.into_iter().rev().fold(0, |bits, is_set| bits * 2 + u8::from(is_set))])
        .request(subject.actor(), request_id, rules);

    let call = call!(force_rename(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Staff)?,
        request = request,
        wanted = &wanted,
        reason = reason,
        is_sanction = rename.is_sanction,
        blocks_old_name = rename.blocks_old_name,
        clears_cooldown = rename.clears_cooldown,
        has_tags = rules.policy.tags().is_some(),
    ));
    Ok(call.within(rules.wait_limit).row(Reply::into_outcome))
}
