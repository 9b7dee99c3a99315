//! Who asks, for whom and where.

use std::sync::Arc;

use super::{Actor, Field, InvalidInput, Namespace, Owner, Result, Version};

/// A namespace, an actor and the owner that the actor acts for.
///
/// It says whether the owner exists or is being created, and the registry refuses the call if that is wrong. So a
/// mistyped id can never turn a rename into a creation, or a creation into the rename of another owner.
///
/// ```
/// # use name_registry::{Actor, Namespace, Owner, Subject};
/// let world = Namespace::new("world-1", "character")?;
/// let account = Actor::new(7)?;
///
/// let rename = Subject::existing(&world, &account, &Owner::new("character", 1001)?);
///
/// // A new character reserves its name before it has an id, and commits once it has one.
/// let to_reserve = Subject::creation_of_kind(&world, &account, "character")?;
/// let to_commit = Subject::creation(&world, &account, &Owner::new("character", 1002)?);
/// # Ok::<(), name_registry::InvalidInput>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject {
    namespace: Namespace,
    actor: Actor,
    target: Target,
    expected_version: Option<Version>,
    account: Option<Actor>,
    skips_cooldown: bool,
    staff_reason: Option<Arc<str>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Target {
    Existing(Owner),
    New(Owner),
    NewOfKind(Arc<str>),
}

impl Subject {
    /// For an owner that the registry knows.
    pub fn existing(namespace: &Namespace, actor: &Actor, owner: &Owner) -> Self {
        Self::new(namespace, actor, Target::Existing(owner.clone()))
    }

    /// For an owner that gets its first name.
    pub fn creation(namespace: &Namespace, actor: &Actor, owner: &Owner) -> Self {
        Self::new(namespace, actor, Target::New(owner.clone()))
    }

    /// For reserving, or cancelling, the first name of an owner that has no id yet.
    ///
    /// # Errors
    ///
    /// The kind is not one that [`Owner::new`] accepts.
    pub fn creation_of_kind(
        namespace: &Namespace,
        actor: &Actor,
        kind: &str,
    ) -> Result<Self, InvalidInput> {
        Ok(Self::new(namespace, actor, Target::NewOfKind(Field::OwnerKind.text(kind)?.into())))
    }

    /// For an account that has no owner in mind.
    pub(crate) fn of_account(namespace: &Namespace, account: &Actor) -> Self {
        Self::new(namespace, account, Target::NewOfKind(namespace.class().into()))
    }

    fn new(namespace: &Namespace, actor: &Actor, target: Target) -> Self {
        Self {
            namespace: namespace.clone(),
            actor: actor.clone(),
            target,
            expected_version: None,
            account: None,
            skips_cooldown: false,
            staff_reason: None,
        }
    }

    /// Makes the registry refuse a write as [stale](crate::Refusal::StaleVersion) unless the owner is still at this
    /// version. A creation has no version, so for a creation this gives [`InvalidInput::VersionOfCreation`].
    #[must_use]
    pub fn expecting(mut self, version: Version) -> Self {
        self.expected_version = Some(version);
        self
    }

    /// Names the account that the owner belongs to. A name that the owner leaves is then held for
    /// this account too, so its player can give that name to another character.
    ///
    /// Without this, the name is held only for the owner. Acting for an owner gives the actor no right to the owner's
    /// names. So leave this out for a guild, and name the player's account when staff act.
    #[must_use]
    pub fn with_account(mut self, account: &Actor) -> Self {
        self.account = Some(account.clone());
        self
    }

    /// Lets the owner be renamed during its cooldown, as for a paid rename. The rename still starts a new cooldown. Use
    /// the same subject for `reserve` and `commit`, since both check the cooldown.
    #[must_use]
    pub fn skipping_cooldown(mut self) -> Self {
        self.skips_cooldown = true;
        self
    }

    /// Says that the actor is a member of staff. The policy, the check for disguises, the cooldown and the quotas then
    /// do not apply. Someone else's right to the name, a block and a bar still do. The reason, of at most 1,024 bytes,
    /// goes into the history or the record of holds.
    #[must_use]
    #[allow(clippy::wrong_self_convention, reason = "it reads as the sentence that it is")]
    pub fn as_staff(mut self, reason: &str) -> Self {
        self.staff_reason = Some(reason.into());
        self
    }

    /// The namespace.
    pub fn namespace(&self) -> &Namespace {
        &self.namespace
    }

    /// The account that asks.
    pub fn actor(&self) -> &Actor {
        &self.actor
    }

    /// The owner, unless it has no id yet.
    pub fn owner(&self) -> Option<&Owner> {
        match &self.target {
            Target::Existing(owner) | Target::New(owner) => Some(owner),
            Target::NewOfKind(_) => None,
        }
    }

    /// The kind of the owner if this is a creation, and `None` for an existing owner.
    pub fn creation_kind(&self) -> Option<&str> {
        (!matches!(self.target, Target::Existing(_))).then(|| self.owner_kind())
    }

    pub(crate) fn owner_kind(&self) -> &str {
        match &self.target {
            Target::Existing(owner) | Target::New(owner) => owner.kind(),
            Target::NewOfKind(kind) => kind,
        }
    }

    /// What [`expecting`](Self::expecting) set.
    pub fn expected_version(&self) -> Option<Version> {
        self.expected_version
    }

    /// What [`with_account`](Self::with_account) set.
    pub fn account(&self) -> Option<&Actor> {
        self.account.as_ref()
    }

    /// Whether [`skipping_cooldown`](Self::skipping_cooldown) was called.
    pub fn skips_cooldown(&self) -> bool {
        self.skips_cooldown
    }

    /// Whether [`as_staff`](Self::as_staff) was called.
    pub fn is_staff(&self) -> bool {
        self.staff_reason.is_some()
    }

    pub(crate) fn checked_reason(&self) -> Result<Option<&str>, InvalidInput> {
        self.staff_reason.as_deref().map(|reason| Field::Reason.text(reason)).transpose()
    }

    pub(crate) fn checked_version(&self) -> Result<Option<Version>, InvalidInput> {
        match (self.expected_version, self.creation_kind()) {
            (Some(_), Some(_)) => Err(InvalidInput::VersionOfCreation),
            (version, _) => Ok(version),
        }
    }

    pub(crate) fn identified_owner(&self) -> Result<&Owner, InvalidInput> {
        self.owner().ok_or(InvalidInput::OwnerIdNeeded)
    }

    pub(crate) fn existing_owner(&self) -> Result<&Owner, InvalidInput> {
        match &self.target {
            Target::Existing(owner) => Ok(owner),
            Target::New(_) | Target::NewOfKind(_) => Err(InvalidInput::ExistingOwnerNeeded),
        }
    }
}

/// An owner or an account, where either will do. A reference to either converts into a `Party`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Party<'a> {
    /// A character or a guild, whoever acts for it.
    Owner(&'a Owner),
    /// An account, whichever owner it acts for.
    Account(&'a Actor),
}

impl<'a> From<&'a Owner> for Party<'a> {
    fn from(owner: &'a Owner) -> Self {
        Self::Owner(owner)
    }
}

impl<'a> From<&'a Actor> for Party<'a> {
    fn from(account: &'a Actor) -> Self {
        Self::Account(account)
    }
}
