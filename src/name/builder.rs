//! Configuring a policy, and refusing one that makes no sense.

use std::fmt;
use std::sync::Arc;

use super::error::Quoted;
use super::keyed::Name;
use super::length::{Length, LengthUnit};
use super::policy::NamePolicy;
use super::scheme::{Case, KeyScheme, LookAlikes, Normalization, Separators};
use super::script::Script;
use super::tags::{self, Tags};
use super::unicode::{Kind, Properties};
use super::validate::{Permission, Validation};
use super::words::{WordRules, WordSource};
use super::{MAX_NAME_BYTES, PLACEHOLDER_MARK, plain};

/// Builds a [`NamePolicy`], starting from the defaults or, through [`NamePolicy::to_builder`],
/// from a preset.
///
/// You can change the validation options at any time, and names that are already taken stay. The four key options
/// ([`case`](Self::case), [`normalization`](Self::normalization), [`separators`](Self::separators) and
/// [`look_alikes`](Self::look_alikes)) are recorded with a namespace when it is first used.
///
/// ```
/// use name_registry::name::{Length, NamePolicy, Script, Separators};
///
/// let policy = NamePolicy::builder()
///     .length(Length::code_points(3..=16))
///     .scripts([Script::Latin, Script::Cyrillic])
///     .extra_characters("★")
///     .separators(Separators::Ignored)
///     .build()?;
///
/// assert_eq!(policy.parse("★Dark_Knight★")?.name_key(), "★darkknight★");
/// assert_eq!(policy.parse("검은기사").unwrap_err().code(), "script_not_allowed");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct NamePolicyBuilder {
    pub(super) validation: Validation,
    pub(super) scheme: KeyScheme,
    pub(super) words: WordSource,
    pub(super) tags: Option<Tags>,
    pub(super) checks: Vec<HostCheck>,
}

type CheckFn = dyn Fn(&Name) -> Result<(), &'static str> + Send + Sync;

#[derive(Clone)]
pub(super) struct HostCheck(pub(super) Arc<CheckFn>);

impl PartialEq for HostCheck {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for HostCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HostCheck")
    }
}

impl NamePolicyBuilder {
    /// Sets how long a name may be. Default: 2 to 32 code points, or one syllable.
    pub fn length(mut self, length: Length) -> Self {
        self.validation.length = length;
        self
    }

    /// Allows only these scripts, and the digits 0 to 9. Default: every [`Script`].
    ///
    /// Each name must still use only one script, or Latin with Korean, Japanese or Chinese writing, unless
    /// [`mixed_scripts`](Self::mixed_scripts) allows more.
    pub fn scripts(mut self, scripts: impl IntoIterator<Item = Script>) -> Self {
        self.validation.scripts = scripts.into_iter().collect();
        self
    }

    /// Sets whether a name may have Latin words beside words in one other script. Default: refused. Whatever this says,
    /// Latin can be mixed with Korean, Japanese and Chinese writing, and cannot be mixed with a right-to-left script.
    ///
    /// The script may change only where a word starts, and each part in one script needs at least two letters. A word
    /// starts after a space, punctuation or a digit, and at a capital beside a small letter. It also starts at either
    /// edge of a frame of x's, as in `xXВАСЯXx`.
    ///
    /// ```
    /// use name_registry::name::{NamePolicy, Permission};
    ///
    /// let policy = NamePolicy::builder().mixed_scripts(Permission::Allowed).build()?;
    /// assert!(policy.parse("DJ Вася").is_ok());
    /// assert!(policy.parse("xXВасяXx").is_ok());
    /// // The third letter is Cyrillic.
    /// assert_eq!(policy.parse("Knіght").unwrap_err().code(), "mixed_scripts");
    /// # Ok::<(), name_registry::name::PolicyError>(())
    /// ```
    pub fn mixed_scripts(mut self, permission: Permission) -> Self {
        self.validation.mixed_scripts = permission;
        self
    }

    /// Sets whether a name may have spaces inside. Default: allowed. Spaces at either end are always removed.
    pub fn spaces(mut self, permission: Permission) -> Self {
        self.validation.spaces = permission;
        self
    }

    /// Replaces the punctuation that a name may have; `""` allows none. Default: `-_.'’‘·・`.
    pub fn punctuation(mut self, characters: &str) -> Self {
        self.validation.punctuation = characters.chars().collect();
        self
    }

    /// Sets whether a name may have Hangul letters outside a syllable, as in `ㅋㅋ`. Default: allowed.
    pub fn loose_jamo(mut self, permission: Permission) -> Self {
        self.validation.loose_jamo = permission;
        self
    }

    /// Also allows each of these characters, beside any script. Each call adds to the characters of earlier calls.
    pub fn extra_characters(mut self, characters: &str) -> Self {
        self.validation.extra.extend(characters.chars());
        self
    }

    /// Sets the first word lists. Default: none. [`NamePolicy::set_words`] swaps them later.
    pub fn words(mut self, words: WordRules) -> Self {
        self.words = WordSource::Own(words);
        self
    }

    /// Adds a rule of the host's own, which sees each name that has passed all the other rules. The error it returns
    /// becomes the [`code`](super::NameError::code) of the refusal. Each call adds another rule.
    ///
    /// The registry also calls the check for names that break other rules, such as imported names, so expect any
    /// character.
    ///
    /// ```
    /// use name_registry::name::NamePolicy;
    ///
    /// let policy = NamePolicy::builder()
    ///     .check(|name| match name.name_key().as_bytes() {
    ///         [b'0'..=b'9', ..] => Err("starts_with_digit"),
    ///         _ => Ok(()),
    ///     })
    ///     .build()?;
    /// assert_eq!(policy.parse("2Pac").unwrap_err().code(), "starts_with_digit");
    /// # Ok::<(), name_registry::name::PolicyError>(())
    /// ```
    pub fn check(
        mut self,
        check: impl Fn(&Name) -> Result<(), &'static str> + Send + Sync + 'static,
    ) -> Self {
        self.checks.push(HostCheck(Arc::new(check)));
        self
    }

    /// Gives names a tag, as in `Arin#4821`. Default: none. Owners that got their names before tags were turned on keep
    /// their untagged names.
    pub fn tags(mut self, tags: Tags) -> Self {
        self.tags = Some(tags);
        self
    }

    /// Key option: whether names that differ only in case are different names.
    pub fn case(mut self, case: Case) -> Self {
        self.scheme.case = case;
        self
    }

    /// Key option: whether names that differ only in width, or in other compatibility variants, are different names.
    pub fn normalization(mut self, normalization: Normalization) -> Self {
        self.scheme.normalization = normalization;
        self
    }

    /// Key option: whether names that differ only in spaces and punctuation are different names.
    pub fn separators(mut self, separators: Separators) -> Self {
        self.scheme.separators = separators;
        self
    }

    /// Key option: which names that look the same conflict.
    pub fn look_alikes(mut self, look_alikes: LookAlikes) -> Self {
        self.scheme.look_alikes = look_alikes;
        self
    }

    /// Checks the options against each other and makes the policy.
    ///
    /// # Errors
    ///
    /// A [`PolicyError`] if the options contradict each other, or would let a player use an
    /// invisible character or imitate a placeholder name.
    pub fn build(self) -> Result<NamePolicy, PolicyError> {
        let validation = &self.validation;
        let Length { min, max, .. } = validation.length;
        if min == 0 || min > max || max > MAX_NAME_BYTES {
            return Err(PolicyError::LengthRange { min, max });
        }
        if let Some(Tags { digits, .. }) = self.tags.filter(|it| !tags::DIGITS.contains(&it.digits))
        {
            return Err(PolicyError::TagDigits(digits));
        }
        if let Some(unit) = self.validation_of_part().length.limit_without_room() {
            return Err(PolicyError::NoRoom(unit));
        }
        if validation.mixed_scripts == Permission::Allowed
            && self.scheme.look_alikes == LookAlikes::Off
        {
            return Err(PolicyError::MixedScriptsWithoutLookAlikes);
        }
        if validation.scripts.is_empty() {
            return Err(PolicyError::NoScripts);
        }
        for &character in validation.punctuation.iter().chain(&validation.extra) {
            self.check_listed(character)?;
        }
        let mut punctuation = validation.punctuation.iter();
        if let Some(&other) = punctuation.find(|&&c| Properties::of(c).kind != Kind::Symbol) {
            return Err(PolicyError::NotPunctuation(other));
        }
        Ok(NamePolicy::new(self))
    }

    /// The rules for what comes before a tag, which must leave room for the tag.
    pub(super) fn validation_of_part(&self) -> Validation {
        let tag = self.tags.map_or(0, |tags| PLACEHOLDER_MARK.len_utf8() + tags.digits);
        Validation {
            length: self.validation.length.leaving_room_for(tag),
            ..self.validation.clone()
        }
    }

    fn check_listed(&self, character: char) -> Result<(), PolicyError> {
        let properties = Properties::of(character);
        let text = character.to_string();
        // The default look key is used in place of the policy's own, because it merges the most characters.
        let keys =
            [plain::name_key(&text, self.scheme), plain::look_key(&text, KeyScheme::default())];
        let jamo_refused = self.validation.loose_jamo == Permission::Refused;
        Err(match properties.kind {
            Kind::WhiteSpace | Kind::Invisible => PolicyError::Invisible(character),
            Kind::Unassigned => PolicyError::Unassigned(character),
            _ if plain::display(&text) != text => PolicyError::NotNormalized(character),
            _ if keys.iter().any(|key| key.contains(PLACEHOLDER_MARK)) => {
                PolicyError::PlaceholderMark(character)
            }
            _ if jamo_refused && properties.has(Properties::JAMO) => {
                PolicyError::JamoRefused(character)
            }
            _ => return Ok(()),
        })
    }
}

/// Why a policy cannot be built.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PolicyError {
    /// The length range is empty, starts at zero or ends past [`MAX_NAME_BYTES`].
    #[error("the length {min}..={max} must be a non-empty range within 1..={MAX_NAME_BYTES}")]
    #[non_exhaustive]
    LengthRange {
        /// The start of the range.
        min: usize,
        /// The end of the range.
        max: usize,
    },
    /// The limit in UTF-8 bytes or UTF-16 units is too small for the shortest name together with its tag.
    #[error("the limit in {0} leaves no room for the shortest name and any tag")]
    NoRoom(LengthUnit),
    /// Scripts may be mixed while look-alikes are off, so a word could be replaced by its look-alike in another script.
    #[error(
        "mixed scripts would let one name imitate another; refuse them, or turn look-alikes on"
    )]
    MixedScriptsWithoutLookAlikes,
    /// A tag has too few digits or too many.
    #[error("a tag must have from 1 to 6 digits, not {0}")]
    TagDigits(usize),
    /// The list of scripts is empty.
    #[error("the policy allows no script; list at least one")]
    NoScripts,
    /// A listed character is white space, invisible or for private use. An emoji pasted with its
    /// variation selector (U+FE0F), or a list with spaces between its characters, is the usual cause.
    #[error("{} is white space, invisible or for private use; take it off the list", Quoted(*.0))]
    Invisible(char),
    /// A listed character is newer than Unicode 16, so nothing is known of how it looks.
    #[error("{} is not assigned in Unicode 16", Quoted(*.0))]
    Unassigned(char),
    /// A listed character never occurs in a display name, because NFC replaces it.
    #[error("{} is replaced by NFC and never occurs in a name; list its NFC form", Quoted(*.0))]
    NotNormalized(char),
    /// A listed character is `#` or a variant of it, which only placeholder names may have.
    #[error("{} would let a player imitate a placeholder name", Quoted(*.0))]
    PlaceholderMark(char),
    /// The punctuation contains a letter, a mark or a digit.
    #[error("{} is not punctuation; list it among the extra characters", Quoted(*.0))]
    NotPunctuation(char),
    /// A loose jamo is listed while loose jamo are refused.
    #[error("{} is listed, but loose jamo are refused", Quoted(*.0))]
    JamoRefused(char),
}
