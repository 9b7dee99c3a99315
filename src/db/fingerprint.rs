//! What a request asks for, so that its id cannot be reused for something else.

use sha2::{Digest as _, Sha256};

use super::{Arg, Value, Wanted, composite};
use crate::types::{Actor, Owner, Party, RequestId, Rules, Subject};

/// The digest is stored in the database, so the parts of a fingerprint must never change between releases.
#[derive(Clone)]
pub(crate) struct Fingerprint(Vec<Vec<u8>>);

impl Fingerprint {
    pub(crate) fn of(operation: &str) -> Self {
        Self(Vec::new()).and(operation)
    }

    pub(crate) fn and(mut self, part: impl AsRef<[u8]>) -> Self {
        self.0.push(part.as_ref().to_vec());
        self
    }

    /// Leaves out a new owner's id, which a retry draws again, and the expected version, which a
    /// retry may read again.
    pub(crate) fn and_subject(self, subject: &Subject) -> Self {
        match subject.creation_kind() {
            Some(kind) => self.and(kind),
            None => self.and(subject.owner().map_or("", Owner::as_str)),
        }
    }

    pub(crate) fn and_name(self, wanted: &Wanted) -> Self {
        match (wanted, wanted.name()) {
            (Wanted::Placeholder(_), _) => self.and([0, 0]),
            (_, Some(name)) => self.and(name.display()),
            (_, None) => self.and([0]),
        }
    }

    pub(crate) fn and_party(self, party: Option<Party<'_>>) -> Self {
        match party {
            Some(Party::Account(account)) => self.and([1]).and(account.as_str()),
            Some(Party::Owner(owner)) => self.and([2]).and(owner.as_str()),
            None => self.and([0]),
        }
    }

    pub(crate) fn request(self, actor: &Actor, id: &RequestId, rules: &Rules) -> Arg {
        self.request_part(actor, id, 0, rules)
    }

    pub(crate) fn request_part(
        self,
        actor: &Actor,
        id: &RequestId,
        part: i32,
        rules: &Rules,
    ) -> Arg {
        let digest = self.0.iter().fold(Sha256::new(), |digest, part| {
            digest.chain_update((part.len() as u64).to_be_bytes()).chain_update(part)
        });
        // The parts let a request be recognised under the ids that it had before a merge.
        let (digest, parts) =
            (Value::Bytes(digest.finalize().to_vec()), Value::ByteStrings(self.0));
        composite!(request(actor, id.as_str(), part, digest, parts, rules.request_lifetime))
    }
}
