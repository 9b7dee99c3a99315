//! Exporting and erasing what is kept about an owner or an account.
//!
//! The calls are [`export_owner`](crate::PgNameRegistry::export_owner),
//! [`export_account`](crate::PgNameRegistry::export_account),
//! [`erase_owner`](crate::PgNameRegistry::erase_owner) and
//! [`erase_account`](crate::PgNameRegistry::erase_account).
//!
//! The registry knows which account acted for an owner, but not which account the owner belongs to. For example, an
//! officer who renamed a guild does not own it. So the host must list an account's own characters.

mod erase;
mod export;

pub use self::erase::Erasure;
pub use self::export::{Export, KeptRate, KeptRequest};
use crate::types::{Namespace, Owner, Result, check_list};

/// The namespaces and the owners as two lists, as the routines take them.
fn columns(owners: &[(&Namespace, &Owner)]) -> Result<(Vec<String>, Vec<String>)> {
    check_list(owners)?;
    Ok(owners.iter().map(|(namespace, owner)| (namespace.to_string(), owner.to_string())).unzip())
}
