//! Who has a name, and which name an owner has.

use std::collections::HashMap;

use crate::db::{Op, Reply, call, record};
use crate::name::{MAX_NAME_BYTES, keyboard};
use crate::registry::operations;
use crate::types::{CurrentName, Namespace, Owner, Result, Rules, check_list};

operations! {
    /// An owner's name, or `None` if the owner is unknown or has no name.
    ///
    /// # Errors
    ///
    /// [`Merged`](crate::Error::Merged), as from every read of current names.
    fn name_of(&self, namespace: &Namespace, owner: &Owner) -> Option<CurrentName> {
        in namespace => name_of(self.rules(namespace), namespace, owner)
    }

    /// [`name_of`](Self::name_of) for each owner, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) owners.
    fn names_of(&self, namespace: &Namespace, owners: &[Owner]) -> Vec<Option<CurrentName>> {
        in namespace => names_of(self.rules(namespace), namespace, owners, Ok)
    }

    /// [`lookup`](Self::lookup) for each name, in the same order.
    ///
    /// # Errors
    ///
    /// More than [`MAX_LIST_LENGTH`](crate::MAX_LIST_LENGTH) names, or a name that `lookup` refuses.
    fn lookup_many(&self, namespace: &Namespace, names: &[&str]) -> Vec<Option<CurrentName>> {
        in namespace => lookup_many(self.rules(namespace), namespace, names, Ok)
    }
}

type Found = Vec<Option<CurrentName>>;

pub(crate) fn lookup(
    rules: &Rules,
    namespace: &Namespace,
    name: &str,
) -> Result<Op<Option<CurrentName>>> {
    let Some(key) = lookup_key(rules, name)? else { return Ok(Op::ready(None)) };
    if !keyboard::other_spellings(&key).is_empty() {
        return lookup_many(rules, namespace, &[name], |mut found| Ok(found.pop().flatten()));
    }
    let call = call!(lookup(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        name_key = key.as_str()
    ));
    Ok(call.within(rules.wait_limit).row(|reply: Reply<CurrentName>| reply.into_item().transpose()))
}

/// The exact name or, if nobody has it, the name as another keyboard types it. That needs exactly one such spelling to
/// exist.
fn pick(found: &HashMap<String, CurrentName>, key: &str, others: &[String]) -> Option<CurrentName> {
    let mut near = others.iter().filter_map(|other| found.get(other));
    found.get(key).or_else(|| near.next().filter(|_| near.next().is_none())).cloned()
}

record! {
    struct KeyedName {
        name_key: String,
        current: CurrentName,
    }
}

fn lookup_many<T>(
    rules: &Rules,
    namespace: &Namespace,
    names: &[&str],
    finish: impl FnOnce(Found) -> Result<T> + Send + 'static,
) -> Result<Op<T>> {
    check_list(names)?;
    let keys = names.iter().map(|name| lookup_key(rules, name)).collect::<Result<Vec<_>>>()?;
    let keys: Vec<_> =
        keys.into_iter().map(|key| key.map(|key| (keyboard::other_spellings(&key), key))).collect();
    let wanted: Vec<_> = keys
        .iter()
        .flatten()
        .flat_map(|(others, key)| others.iter().chain([key]))
        .cloned()
        .collect();

    let call = call!(lookup_many(
        namespace = namespace,
        key_scheme = rules.key_scheme(),
        name_keys = wanted
    ));
    Ok(call.within(rules.wait_limit).list(move |rows: Vec<KeyedName>| {
        let found = rows.into_iter().map(|row| (row.name_key, row.current)).collect();
        finish(
            keys.iter()
                .map(|key| key.as_ref().and_then(|(others, key)| pick(&found, key, others)))
                .collect(),
        )
    }))
}

/// Text with nothing visible in it is nobody's name, so it has no key. Text beyond the limits is refused.
fn lookup_key(rules: &Rules, name: &str) -> Result<Option<String>> {
    match rules.policy.adopt(name) {
        Ok(name) => Ok(Some(name.name_key().to_owned())),
        Err(error) if name.len() > MAX_NAME_BYTES || name.contains('\0') => Err(error.into()),
        Err(_) => Ok(None),
    }
}

fn name_of(rules: &Rules, namespace: &Namespace, owner: &Owner) -> Result<Op<Option<CurrentName>>> {
    names_of(rules, namespace, std::slice::from_ref(owner), |mut found| Ok(found.pop().flatten()))
}

fn names_of<T>(
    rules: &Rules,
    namespace: &Namespace,
    owners: &[Owner],
    finish: impl FnOnce(Found) -> Result<T> + Send + 'static,
) -> Result<Op<T>> {
    check_list(owners)?;
    let owners = owners.to_vec();

    let call = call!(names_of(
        namespace = namespace,
        owners = owners.iter().map(Owner::to_string).collect::<Vec<_>>()
    ));
    Ok(call.within(rules.wait_limit).list(move |names: Vec<CurrentName>| {
        let found: HashMap<_, _> =
            names.into_iter().map(|name| (name.owner.clone(), name)).collect();
        finish(owners.iter().map(|owner| found.get(owner).cloned()).collect())
    }))
}
