//! A display name together with its keys.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

/// A display name with its two keys. Only a [`NamePolicy`](super::NamePolicy) makes one.
///
/// Two names conflict when either key is equal. `==` is stricter: it compares all three texts.
#[derive(Clone)]
pub struct Name {
    /// The display name, then the keys: one allocation. A key may share the display name's bytes.
    text: String,
    display_len: usize,
    name_key: Range<usize>,
    look_key: Range<usize>,
}

impl Name {
    pub(super) fn new(mut display: String, name_key: &str, look_key: &str) -> Self {
        let display_len = display.len();
        let name_key_end = display_len + name_key.len();
        display.reserve_exact(name_key.len() + look_key.len());
        display.push_str(name_key);
        display.push_str(look_key);
        Self {
            display_len,
            name_key: display_len..name_key_end,
            look_key: name_key_end..display.len(),
            text: display,
        }
    }

    /// The name to show: as typed, in NFC, with its spaces tidied.
    #[inline]
    pub fn display(&self) -> &str {
        &self.text[..self.display_len]
    }

    /// Equal for spellings of one name, such as `Straße` and `STRASSE`. Never show it: it can read
    /// differently from the name.
    #[inline]
    pub fn name_key(&self) -> &str {
        &self.text[self.name_key.clone()]
    }

    /// Equal for names that look the same, such as `BOB` and `B0B`. Never show it.
    #[inline]
    pub fn look_key(&self) -> &str {
        &self.text[self.look_key.clone()]
    }

    fn texts(&self) -> [&str; 3] {
        [self.display(), self.name_key(), self.look_key()]
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.texts() == other.texts()
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.texts().hash(state);
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Name")
            .field("display", &self.display())
            .field("name_key", &self.name_key())
            .field("look_key", &self.look_key())
            .finish()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.display())
    }
}

/// Serialises as the display name alone, so that no key reaches a client.
#[cfg(feature = "serde")]
impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.display())
    }
}
