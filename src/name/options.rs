//! Reading a policy's options, as a client does to tell a player which names are allowed.

use super::{Length, NamePolicy, Permission, Script, Tags};

impl NamePolicy {
    /// How long a name may be.
    pub fn length(&self) -> Length {
        self.options().validation.length
    }

    /// The scripts that the policy is limited to, or `None` if it allows all scripts.
    pub fn scripts(&self) -> Option<Vec<Script>> {
        self.options().validation.scripts.listed()
    }

    /// Whether a name may have Latin words beside those of another script.
    pub fn mixed_scripts(&self) -> Permission {
        self.options().validation.mixed_scripts
    }

    /// Whether a name may have spaces inside.
    pub fn spaces(&self) -> Permission {
        self.options().validation.spaces
    }

    /// The punctuation that a name may have.
    pub fn punctuation(&self) -> &[char] {
        &self.options().validation.punctuation
    }

    /// Whether a name may have Hangul letters outside a syllable.
    pub fn loose_jamo(&self) -> Permission {
        self.options().validation.loose_jamo
    }

    /// The extra characters that the policy allows beside any script.
    pub fn extra_characters(&self) -> &[char] {
        &self.options().validation.extra
    }

    /// The tags that names have, if any.
    pub fn tags(&self) -> Option<Tags> {
        self.options().tags
    }
}
