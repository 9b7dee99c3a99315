//! Creating an owner before it has a name.

use super::naming_result;
use crate::db::{Fingerprint, Op, Role, Wanted, call, subject_arg};
use crate::registry::operations;
use crate::types::{Change, InvalidInput, Outcome, RequestId, Result, Rules, Subject};

operations! {
    /// Creates an owner with a placeholder, such as a guest that is named after the tutorial. Give it its first name
    /// with [`Subject::existing`]. That first name starts no cooldown, just as a creation does not.
    ///
    /// # Errors
    ///
    /// [`OwnerExists`](crate::Refusal::OwnerExists),
    /// [`NoFreePlaceholder`](crate::Refusal::NoFreePlaceholder). A replay is
    /// [`Error::AlreadyCreated`](crate::Error::AlreadyCreated).
    example:
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// let guest = Owner::new("character", 1002)?;
    /// let created = names.create_unnamed(conn, &Subject::creation(world, account, &guest), &RequestId::new(1)?)?;
    /// assert!(created.into_inner().needs_name);
    ///
    /// let _ = names.claim(conn, &Subject::existing(world, account, &guest), "Mira", &RequestId::new(2)?)?;
    /// # Ok(()) }) }
    /// ```
    fn create_unnamed(&self, subject: &Subject, request_id: &RequestId) -> Outcome<Change> {
        in subject.namespace() => create_unnamed(self.rulebook.of_subject(subject), subject, request_id)
    }
}

fn create_unnamed(
    rules: &Rules,
    subject: &Subject,
    request_id: &RequestId,
) -> Result<Op<Outcome<Change>>> {
    subject.identified_owner()?;
    subject.creation_kind().ok_or(InvalidInput::CreationNeeded)?;
    let fingerprint = Fingerprint::of("create_unnamed").and_subject(subject);

    let call = call!(create_unnamed(
        namespace = subject.namespace(),
        key_scheme = rules.key_scheme(),
        subject = subject_arg(subject, Role::Player)?,
        request = fingerprint.request(subject.actor(), request_id, rules),
        stem = &Wanted::Placeholder(rules.placeholder_stem()?),
    ));
    Ok(call.within(rules.wait_limit).row(naming_result(subject)))
}
