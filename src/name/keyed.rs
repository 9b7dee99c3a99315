//! A display name together with its keys.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::{KeyScheme, plain, tags};

/// A display name with its two keys. Only a [`NamePolicy`](super::NamePolicy) makes one.
///
/// Two names conflict when either key is equal. `==` is stricter: it compares all three texts.
#[derive(Clone)]
pub struct Name {
    /// The display name, the name key and the look key in a row: one allocation. The name key, or
    /// both keys, may be left out where they equal the display name.
    text: String,
    display_end: usize,
    look_key_start: usize,
}

impl Name {
    pub(super) fn new(display: &str, name_key: &str, look_key: &str) -> Self {
        let text = [display, name_key, look_key].concat();
        Self::from_joined(text, display.len(), display.len() + name_key.len())
    }

    #[inline]
    pub(super) fn from_joined(text: String, display_end: usize, look_key_start: usize) -> Self {
        Self { text, display_end, look_key_start }
    }

    /// A name whose keys both equal its display name, as for most Korean and Chinese names.
    #[inline]
    pub(super) fn own_keys(display: &str) -> Self {
        Self::from_joined(display.to_owned(), display.len(), 0)
    }

    /// The name to show: as typed, in NFC, with its spaces tidied.
    #[inline]
    pub fn display(&self) -> &str {
        &self.text[..self.display_end]
    }

    /// Equal for spellings of one name, such as `Straße` and `STRASSE`. Never show the key, because it can read
    /// differently from the name.
    #[inline]
    pub fn name_key(&self) -> &str {
        if self.look_key_start > self.display_end {
            &self.text[self.display_end..self.look_key_start]
        } else {
            self.display()
        }
    }

    /// Equal for names that look the same, such as `BOB` and `B0B`. Never show it.
    #[inline]
    pub fn look_key(&self) -> &str {
        &self.text[self.look_key_start..]
    }

    /// The digits after the `#` of a name with a [tag](super::Tags).
    pub fn tag(&self) -> Option<&str> {
        tags::parts(self.display()).1
    }

    /// Each key scheme, with the name key that it gives this name.
    pub(crate) fn keys_by_scheme(&self) -> (Vec<String>, Vec<String>) {
        KeyScheme::all()
            .map(|scheme| (scheme.to_string(), plain::name_key(self.display(), scheme)))
            .unzip()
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
