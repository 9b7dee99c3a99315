//! The limits on what a host passes in, checked before anything reaches the database.

use std::fmt;
use std::time::Duration;

use super::Result;

/// The longest id, scope, class, kind or label, in bytes of UTF-8.
pub const MAX_ID_BYTES: usize = 128;

/// The longest list, page or batch that a call takes or returns.
pub const MAX_LIST_LENGTH: usize = 1000;

const MAX_REASON_BYTES: usize = 1024;
const MIN_DURATION: Duration = Duration::from_millis(1);
/// A hundred years, with their leap days.
const MAX_DURATION: Duration = Duration::from_secs(36_525 * 24 * 60 * 60);

/// An argument that no call could accept. Nothing was sent to the database.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidInput {
    /// The text is empty.
    #[error("the {0} is empty")]
    Empty(Field),
    /// The text is too long.
    #[error("the {field} is longer than {max_bytes} bytes")]
    #[non_exhaustive]
    TooLong {
        /// Which argument.
        field: Field,
        /// Its limit.
        max_bytes: usize,
    },
    /// The text contains NUL, which PostgreSQL cannot store.
    #[error("the {0} contains a NUL character")]
    Nul(Field),
    /// A class or kind contains `:`, which separates it from the scope or id.
    #[error("the {0} contains ':'")]
    Colon(Field),
    /// A namespace or owner in text form has no `:`.
    #[error(
        "the {0} is missing: a namespace is written as world-1:character, and an owner as character:1001"
    )]
    MissingColon(Field),
    /// An id is not of the type that [`Owner::id_as`](crate::Owner::id_as) or a similar method asked for.
    #[error("the {0} is not of the type that was asked for")]
    OtherType(Field),
    /// A count or the length of a list is out of range.
    #[error("the {field} must be from 1 to {max}, not {count}")]
    #[non_exhaustive]
    Count {
        /// Which argument.
        field: Field,
        /// What was given.
        count: usize,
        /// Its limit.
        max: usize,
    },
    /// A duration is shorter than a millisecond or longer than a hundred years.
    #[error("the {0} must be from a millisecond to a hundred years")]
    Duration(Field),
    /// A hold's window ends before it starts.
    #[error("the hold's longest length is less than its shortest")]
    BackwardWindow,
    /// The operation needs an owner's id, and the subject has only a kind.
    #[error("the new owner needs its id by now: use Subject::creation")]
    OwnerIdNeeded,
    /// The operation is for an existing owner, and the subject is a creation.
    #[error("this operation is not a creation: use Subject::existing")]
    ExistingOwnerNeeded,
    /// The operation creates an owner, and the subject is for an existing one.
    #[error("this operation is a creation: use Subject::creation")]
    CreationNeeded,
    /// The operation is for staff, and the subject is not [marked so](crate::Subject::as_staff).
    #[error("this operation is for staff: use Subject::as_staff")]
    StaffNeeded,
    /// The subject is a creation, and [expects a version](crate::Subject::expecting).
    #[error("a new owner has no version yet: leave out Subject::expecting")]
    VersionOfCreation,
    /// One owner appears twice in a namespace in a list, as in a swap with oneself.
    #[error("an owner can have only one name in a namespace, and is listed twice")]
    RepeatedOwner,
    /// A sale's buyer is its seller, or is also the party that gets the name if the sale lapses.
    #[error(
        "the buyer must be neither the seller nor the one who gets the name if the sale lapses"
    )]
    SameParty,
    /// A transfer or merge has its source as its target.
    #[error("the source and the target are the same namespace")]
    SameNamespace,
    /// A transfer into another class does not give a name, which that class's policy must check.
    #[error("a transfer into another class needs Transfer::with_name")]
    NameNeeded,
    /// A departure's claim was given to `admit`, which would bring no owner in.
    #[error("this claim is a departure: use arrive")]
    ArrivalNeeded,
    /// The policy's longest name has no room for `#` and one more character.
    #[error("the policy's names are too short for a placeholder: allow a length of at least 2")]
    NoRoomForPlaceholder,
    /// The registry [takes only the classes that it lists](crate::PgNameRegistry::refusing_other_classes).
    #[error(
        "the class {0:?} has no rules: check its spelling, or add it to the registry's classes"
    )]
    UnknownClass(String),
    /// The registry [takes only the scopes that it lists](crate::PgNameRegistry::with_scopes).
    #[error(
        "the scope {0:?} is not listed: check its spelling, or add it to the registry's scopes"
    )]
    UnknownScope(String),
    /// The [rules of a scope](crate::Rules::with_scope_rules) or of a kind differ from the rules of their class in
    /// something that they must share.
    #[error("the {0} must be the same as in the rules that these vary")]
    MustNotDiffer(Field),
    /// A class has rules for one scope twice.
    #[error("the scope {0:?} is given rules twice")]
    RepeatedScope(String),
    /// A class has [rules for this kind](crate::Rules::with_kind_rules), but the rules of one of its scopes have none
    /// for that kind.
    #[error("the kind {0:?} has rules of its own, so the rules of each scope need some for it too")]
    KindLeftOut(String),
    /// The rules of a scope contain rules by scope, or the rules of a kind contain rules by scope or by kind.
    #[error("only a class can have rules by scope, and only a class or a scope rules by kind")]
    NestedRules,
}

/// The argument that an [`InvalidInput`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant is the name of an argument")]
pub enum Field {
    Scope,
    Class,
    OwnerKind,
    OwnerId,
    Actor,
    RequestId,
    Reason,
    Consumer,
    Effect,
    Action,
    World,
    Job,
    PlaceholderPrefix,
    ListLength,
    Limit,
    Attempts,
    HoldQuota,
    ReservationLifetime,
    RequestLifetime,
    HoldLength,
    Cooldown,
    Retention,
    Lease,
    Window,
    Grace,
    WaitLimit,
    ReleaseHoldQuota,
    Time,
    KeyOptions,
    Passport,
}

impl fmt::Display for Field {
    /// `OwnerKind` reads as "owner kind".
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, letter) in format!("{self:?}").char_indices() {
            let gap = if index > 0 && letter.is_ascii_uppercase() { " " } else { "" };
            write!(f, "{gap}{}", letter.to_ascii_lowercase())?;
        }
        Ok(())
    }
}

impl Field {
    pub(crate) fn text(self, text: &str) -> Result<&str, InvalidInput> {
        let max_bytes = if self == Self::Reason { MAX_REASON_BYTES } else { MAX_ID_BYTES };
        if text.is_empty() {
            Err(InvalidInput::Empty(self))
        } else if text.len() > max_bytes {
            Err(InvalidInput::TooLong { field: self, max_bytes })
        } else if text.contains('\0') {
            Err(InvalidInput::Nul(self))
        } else if matches!(self, Self::Class | Self::OwnerKind) && text.contains(':') {
            Err(InvalidInput::Colon(self))
        } else {
            Ok(text)
        }
    }

    pub(crate) fn count(self, count: usize, max: usize) -> Result<i32, InvalidInput> {
        i32::try_from(count)
            .ok()
            .filter(|_| (1..=max).contains(&count))
            .ok_or(InvalidInput::Count { field: self, count, max })
    }

    pub(crate) fn duration(self, duration: Duration) -> Result<Duration, InvalidInput> {
        if (MIN_DURATION..=MAX_DURATION).contains(&duration) {
            Ok(duration)
        } else {
            Err(InvalidInput::Duration(self))
        }
    }
}

/// A list may be empty, but not longer than [`MAX_LIST_LENGTH`].
pub(crate) fn check_list<T>(list: &[T]) -> Result<(), InvalidInput> {
    Field::ListLength.count(list.len().max(1), MAX_LIST_LENGTH).map(drop)
}

pub(crate) fn check_limit(limit: usize) -> Result<i32, InvalidInput> {
    Field::Limit.count(limit, MAX_LIST_LENGTH)
}

/// Which part of a long list to read. A page shorter than its limit is the last.
///
/// ```
/// # use name_registry::Page;
/// let first: Page<&str> = Page::first(50);
/// let next = Page::after("the last name of the page before", 50);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Page<Cursor> {
    pub(crate) after: Option<Cursor>,
    pub(crate) limit: usize,
}

impl<Cursor> Page<Cursor> {
    /// The first `limit` items, at most [`MAX_LIST_LENGTH`].
    pub fn first(limit: usize) -> Self {
        Self { after: None, limit }
    }

    /// The `limit` items that follow `last`, which is the last item of the previous page.
    pub fn after(last: Cursor, limit: usize) -> Self {
        Self { after: Some(last), limit }
    }
}
