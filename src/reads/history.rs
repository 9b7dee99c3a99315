//! The changes of an owner, and of a name.

use crate::db::{Op, call};
use crate::registry::operations;
use crate::types::{Change, Namespace, Owner, Page, Result, Rules, Version, check_limit};

operations! {
    /// An owner's changes in this namespace, newest first. After a transfer or a merge, [`Change::peer`] says where the
    /// owner's other changes are.
    ///
    /// # Errors
    ///
    /// A page limit out of range. An unknown owner has an empty history.
    fn history(&self, namespace: &Namespace, owner: &Owner, page: Page<Version>) -> Vec<Change> {
        in namespace => history(self.rules(namespace), namespace, owner, page)
    }

    /// The changes by which anyone took or left a name, newest first.
    ///
    /// # Errors
    ///
    /// [`Invalid`](crate::Refusal::Invalid) for text that cannot be a name at all.
    fn name_history(&self, namespace: &Namespace, name: &str, page: Page<&Change>) -> Vec<Change> {
        in namespace => name_history(self.rules(namespace), namespace, name, page)
    }
}

fn history(
    rules: &Rules,
    namespace: &Namespace,
    owner: &Owner,
    page: Page<Version>,
) -> Result<Op<Vec<Change>>> {
    let call = call!(history(
        namespace = namespace,
        owner = owner,
        before = page.after.map_or(i64::MAX, i64::from),
        limit = check_limit(page.limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}

fn name_history(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
    page: Page<&Change>,
) -> Result<Op<Vec<Change>>> {
    let call = call!(name_history(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        name_key = rules.policy.adopt(name)?.name_key(),
        before = page.after.map(|last| last.changed_at),
        owner = page.after.map(|last| last.owner.as_str()),
        limit = check_limit(page.limit)?,
    ));
    Ok(call.within(rules.wait_limit).list(Ok))
}
