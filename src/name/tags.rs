//! Names with tags, such as `Arin#4821`.

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization as _;

use super::PLACEHOLDER_MARK;
use super::error::NameError;
use super::validate::Permission;

/// A longer tag could be mistaken for a placeholder that the first release made.
pub(super) const DIGITS: RangeInclusive<usize> = 1..=6;

/// Lets many owners share a name, each with its own number after a `#`.
///
/// The whole name with its tag is unique, on both keys. The policy's other options, word rules and blocks apply to the
/// name part. A name that comes without a tag gets a random tag.
///
/// ```
/// use name_registry::name::{NamePolicy, Tags};
///
/// let policy = NamePolicy::builder().tags(Tags::drawn(4).or_chosen()).build()?;
/// assert_eq!(policy.parse("Arin ＃４８２１")?.display(), "Arin#4821");
/// assert_eq!(policy.parse("Arin#48").unwrap_err().code(), "invalid_tag");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tags {
    pub(crate) digits: usize,
    pub(super) choice: Permission,
}

impl Tags {
    /// Tags of this many digits, from 1 to 6, which the registry draws.
    pub const fn drawn(digits: usize) -> Self {
        Self { digits, choice: Permission::Refused }
    }

    /// Also lets a player ask for a particular tag.
    #[must_use]
    pub const fn or_chosen(self) -> Self {
        Self { choice: Permission::Allowed, ..self }
    }

    /// How many digits a tag has.
    pub const fn digits(&self) -> usize {
        self.digits
    }

    /// Whether a player may ask for a particular tag.
    pub fn can_be_chosen(&self) -> bool {
        self.choice == Permission::Allowed
    }

    /// The name part of typed text and, if a `#` follows it, the tag in plain digits.
    pub(super) fn split(self, input: &str) -> (&str, Option<Result<String, NameError>>) {
        let Some((part, tag)) = input.rsplit_once([PLACEHOLDER_MARK, '＃', '﹟']) else {
            return (input, None);
        };
        let tag: String = tag.trim().nfkc().collect();
        let fits = tag.len() == self.digits && is_tag(&tag);
        (part, Some(fits.then_some(tag).ok_or(NameError::InvalidTag { digits: self.digits })))
    }
}

fn is_tag(text: &str) -> bool {
    DIGITS.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The name part of a display name, and its tag if it has one.
pub(crate) fn parts(display: &str) -> (&str, Option<&str>) {
    match display.rsplit_once(PLACEHOLDER_MARK) {
        Some((part, tag)) if is_tag(tag) => (part, Some(tag)),
        _ => (display, None),
    }
}
