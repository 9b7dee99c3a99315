//! From typed text to a name.

use std::sync::Arc;
use std::{fmt, mem};

use super::builder::NamePolicyBuilder;
use super::disguise::Readings;
use super::error::{CharacterAt, NameError};
use super::fast::FastPath;
use super::keyed::Name;
use super::length::Length;
use super::scheme::{KeyScheme, LookAlikes};
use super::script::Script;
use super::tags;
use super::unicode::Properties;
use super::validate::{Permission, Validation};
use super::words::{CurrentWords, Screen, WordRules, WordSource};
use super::{MAX_KEY_BYTES, MAX_NAME_BYTES, PLACEHOLDER_MARK, plain};

/// Decides which names are acceptable and which of them are the same. Build a policy at start-up. Clones are cheap.
///
/// The default accepts 2 to 32 letters, digits, inner spaces and a little punctuation, in any one modern script or in
/// Latin with Korean, Japanese or Chinese writing.
///
/// ```
/// use name_registry::name::NamePolicy;
///
/// let policy = NamePolicy::default();
/// assert_eq!(policy.parse("Dark기사")?.name_key(), "dark기사");
///
/// // The third letter is Cyrillic.
/// assert_eq!(
///     policy.parse("Knіght").unwrap_err().to_string(),
///     "'і' (U+0456) at position 3 is from a different script than the characters before it",
/// );
/// # Ok::<(), name_registry::name::NameError>(())
/// ```
#[derive(Clone)]
pub struct NamePolicy(Arc<Shared>);

struct Shared {
    /// Its `words` have moved to the field below.
    options: NamePolicyBuilder,
    words: Arc<CurrentWords>,
    /// The validation of `options`, for the part of a name before any tag.
    validation: Validation,
    /// Only for the default keys.
    fast: Option<FastPath>,
}

impl fmt::Debug for NamePolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NamePolicy")
            .field("validation", &self.0.options.validation)
            .field("key_scheme", &self.key_scheme().as_str())
            .finish_non_exhaustive()
    }
}

impl Default for NamePolicy {
    fn default() -> Self {
        Self::new(Self::builder())
    }
}

impl NamePolicy {
    pub(super) fn new(options: NamePolicyBuilder) -> Self {
        let has_default_keys = options.scheme == KeyScheme::default();
        let fast = has_default_keys.then(|| FastPath::new(&options.validation));
        Self::with_fast_path(options, fast)
    }

    fn with_fast_path(mut options: NamePolicyBuilder, fast: Option<FastPath>) -> Self {
        let words = Arc::new(CurrentWords::new(mem::take(&mut options.words)));
        let validation = options.validation_of_part();
        Self(Arc::new(Shared { options, words, validation, fast }))
    }

    /// A copy that always takes the plain pipeline, for this crate's tests and benchmarks.
    #[doc(hidden)]
    #[must_use]
    pub fn without_fast_path(&self) -> Self {
        Self::with_fast_path(self.to_builder(), None)
    }

    /// Starts from the default policy.
    pub fn builder() -> NamePolicyBuilder {
        NamePolicyBuilder::default()
    }

    /// For a game in ASCII: 3 to 16 of `A-Z a-z 0-9 _ -`, with the default keys.
    pub fn ascii() -> Self {
        Self::new(
            Self::builder()
                .length(Length::code_points(3..=16))
                .scripts([Script::Ascii])
                .spaces(Permission::Refused)
                .punctuation("_-"),
        )
    }

    /// For a Korean game: whole Hangul syllables and `A-Z a-z 0-9`, with a length of 4 to 16 where a syllable counts as
    /// two, and the default keys.
    pub fn korean() -> Self {
        Self::new(
            Self::builder()
                .length(Length::weighted(4..=16))
                .scripts([Script::Hangul, Script::Ascii])
                .spaces(Permission::Refused)
                .loose_jamo(Permission::Refused)
                .punctuation(""),
        )
    }

    /// Starts another policy from this one, for example to adjust a preset. The new policy follows this policy's word
    /// lists, including later changes, until it is given lists of its own.
    ///
    /// ```
    /// use name_registry::name::NamePolicy;
    ///
    /// let policy = NamePolicy::korean().to_builder().extra_characters("★").build()?;
    /// assert!(policy.parse("★별빛★").is_ok());
    /// # Ok::<(), name_registry::name::PolicyError>(())
    /// ```
    pub fn to_builder(&self) -> NamePolicyBuilder {
        NamePolicyBuilder {
            words: WordSource::Following(self.0.words.clone()),
            ..self.0.options.clone()
        }
    }

    /// Swaps the word lists of this policy and of all the policies that follow its lists, without blocking any call.
    /// Each [`parse`](Self::parse) sees the old lists or the new, never a mix.
    ///
    /// ```
    /// use name_registry::name::{Match, NamePolicy, WordRules};
    ///
    /// let policy = NamePolicy::default();
    /// let in_a_handler = policy.clone();
    ///
    /// let file = "gm\nadmin\n";
    /// policy.set_words(WordRules::builder().reserve(Match::Token, file.lines()).build()?);
    /// assert!(in_a_handler.parse("GM Kim").is_err());
    /// # Ok::<(), name_registry::name::WordListError>(())
    /// ```
    pub fn set_words(&self, words: WordRules) {
        self.0.words.set(words);
    }

    /// The word lists that are in force now.
    pub fn words(&self) -> WordRules {
        self.0.words.get()
    }

    /// Whether the two policies accept the same names, as far as their options and word lists show.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.options(), other.options());
        (&ours.validation, ours.tags, &ours.checks)
            == (&theirs.validation, theirs.tags, &theirs.checks)
            && self.words().digest() == other.words().digest()
    }

    /// [`to_builder`](Self::to_builder), with the characters, length and tags of a preset.
    #[cfg(feature = "serde")]
    pub(crate) fn to_builder_like(&self, preset: &Self) -> NamePolicyBuilder {
        let NamePolicyBuilder { validation, tags, .. } = preset.options().clone();
        NamePolicyBuilder { validation, tags, ..self.to_builder() }
    }

    pub(super) fn options(&self) -> &NamePolicyBuilder {
        &self.0.options
    }

    /// The plain names that this name could be mistaken for.
    pub(crate) fn readings(&self, name: &Name) -> Readings {
        match self.part_of(name) {
            Some(part) => Readings::of(&part, self.key_scheme()),
            None => Readings::of(name, self.key_scheme()),
        }
    }

    /// The name part of a name that has a tag.
    pub(crate) fn part_of(&self, name: &Name) -> Option<Name> {
        let (part, tag) = tags::parts(name.display());
        tag.and_then(|_| self.with_keys(part).ok())
    }

    pub(crate) fn with_tag(&self, part: &Name, tag: &str) -> Result<Name, NameError> {
        self.with_keys(&format!("{part}{PLACEHOLDER_MARK}{tag}"))
    }

    /// How much longer than this text a name may be, in narrow characters. `None` if it is too long.
    pub(crate) fn room_after(&self, text: &str) -> Option<usize> {
        self.0.options.validation.length.room_after(text)
    }

    /// How this policy makes keys.
    pub fn key_scheme(&self) -> KeyScheme {
        self.0.options.scheme
    }

    /// Validates what a player typed and makes its display name and keys. It tidies spaces and composes accents, but
    /// repairs nothing else. A name is accepted as it is or refused.
    ///
    /// # Errors
    ///
    /// The first rule broken, in this order: the byte limit, characters from left to right, length,
    /// word rules, the host's checks, the tag.
    #[inline]
    pub fn parse(&self, input: &str) -> Result<Name, NameError> {
        let Shared { options, words, .. } = &*self.0;
        // Returning directly lets the compiler build the name in the caller's memory, without a copy.
        if !words.may_have_any() && options.checks.is_empty() && options.tags.is_none() {
            return self.parse_characters(input);
        }
        let name = self.parse_with_any_tag(input)?;
        if options.tags.is_some_and(|tags| tags.choice == Permission::Refused)
            && name.tag().is_some()
        {
            return Err(NameError::TagNotAllowed);
        }
        Ok(name)
    }

    /// [`parse`](Self::parse) for a name whose tag may have been drawn earlier.
    pub(crate) fn parse_with_any_tag(&self, input: &str) -> Result<Name, NameError> {
        let Some(tags) = self.tags() else { return self.parse_with_host_rules(input) };
        check_size(input)?;
        let (part, tag) = tags.split(input);
        let part = self.parse_with_host_rules(part)?;
        match tag {
            Some(tag) => self.with_tag(&part, &tag?),
            // The name must have room for the tag that it will get.
            None => self.with_tag(&part, &"0".repeat(tags.digits)).and(Ok(part)),
        }
    }

    /// What the word lists and the host's checks have against a name, whatever its characters and length.
    /// A banned word comes first.
    pub(crate) fn check_meaning(&self, name: &Name) -> Result<(), NameError> {
        let words = self.words();
        if let Err(first) = words.check(name.display(), Screen::New) {
            return words.check(name.display(), Screen::Borne).and(Err(first));
        }
        self.run_host_checks(self.tags().and_then(|_| self.part_of(name)).as_ref().unwrap_or(name))
    }

    fn run_host_checks(&self, name: &Name) -> Result<(), NameError> {
        let mut checks = self.0.options.checks.iter();
        checks.try_for_each(|check| check.0(name).map_err(|code| NameError::HostRule { code }))
    }

    fn parse_with_host_rules(&self, input: &str) -> Result<Name, NameError> {
        let name = self.parse_characters(input)?;
        self.0.words.check(name.display())?;
        self.run_host_checks(&name)?;
        Ok(name)
    }

    /// Every rule but word rules and the host's checks.
    fn parse_characters(&self, input: &str) -> Result<Name, NameError> {
        if let Some(fast) = &self.0.fast
            && let Some(name) = fast.parse(input, &self.0.validation)
        {
            return Ok(name);
        }
        self.parse_plainly(input)
    }

    #[inline(never)]
    fn parse_plainly(&self, input: &str) -> Result<Name, NameError> {
        check_size(input)?;
        // Phone keyboards add a space after each word, which is no reason to leave the fast path.
        let trimmed = input.trim_ascii();
        if trimmed.len() < input.len() && self.0.fast.is_some() {
            return self.parse_characters(trimmed);
        }
        if let Some(fast) = &self.0.fast
            && let Some(name) = fast.parse_reshaped(input, &self.0.validation)
        {
            return Ok(name);
        }
        let display = plain::display(input);
        if display.is_empty() {
            return Err(NameError::Blank);
        }
        self.0.validation.check(&display)?;
        self.with_keys(&display)
    }

    /// Makes the display name and keys without validating the name. Use it for lookups, imports and staff, and never
    /// for a name that a player chooses. Where [`parse`](Self::parse) succeeds, the result is the same.
    ///
    /// ```
    /// use name_registry::name::NamePolicy;
    ///
    /// let policy = NamePolicy::default();
    /// assert!(policy.parse("★Star★").is_err());
    /// assert_eq!(policy.adopt("★Star★")?.name_key(), "★star★");
    /// # Ok::<(), name_registry::name::NameError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Only for what cannot be stored: [`NameError::TooManyBytes`], [`NameError::ExpandsTooFar`],
    /// [`NameError::Blank`], and [`NameError::InvisibleCharacter`] for NUL.
    pub fn adopt(&self, input: &str) -> Result<Name, NameError> {
        check_size(input)?;
        if let Some((part, Some(Ok(tag)))) = self.tags().map(|tags| tags.split(input)) {
            return self.with_keys(&format!("{}{PLACEHOLDER_MARK}{tag}", storable_display(part)?));
        }
        match self.look_up(input) {
            Some(name) => Ok(name),
            None => self.with_keys(&storable_display(input)?),
        }
    }

    /// [`adopt`](Self::adopt) for a name that is about to be given, so that a lookup of its display name will find it.
    pub(crate) fn adopt_to_give(&self, input: &str) -> Result<Name, NameError> {
        let name = self.adopt(input)?;
        let Some(tags) = self.tags() else { return Ok(name) };
        match tags::parts(name.display()) {
            (part, None) => {
                self.with_tag(&name, &"0".repeat(tags.digits))?;
                self.check_end_of_part(part)?;
            }
            (part, Some(tag)) if tag.len() == tags.digits => self.check_end_of_part(part)?,
            // A number of another length is no tag here, so a lookup does not split it off.
            (_, Some(_)) => {}
        }
        Ok(name)
    }

    /// An invisible character can keep a space at the end of a name part from being trimmed. The keys of the part then
    /// lack that space, while the keys of the whole name have it.
    fn check_end_of_part(&self, part: &str) -> Result<(), NameError> {
        let (scheme, marked) = (self.key_scheme(), format!("{part}{PLACEHOLDER_MARK}"));
        let joins_cleanly = [plain::name_key, plain::look_key].iter().all(|key| {
            key(&marked, scheme).strip_suffix(PLACEHOLDER_MARK) == Some(&key(part, scheme))
        });
        let characters = part.chars().zip(1..);
        match characters.filter(|&(c, _)| !Properties::of(c).is_visible_alone()).last() {
            Some((character, position)) if !joins_cleanly => {
                Err(NameError::InvisibleCharacter(CharacterAt { character, position }))
            }
            _ => Ok(()),
        }
    }

    /// The name key of a search prefix. It may be empty, and keeps one trailing space.
    pub(crate) fn prefix_key(&self, prefix: &str) -> Result<String, NameError> {
        check_size(prefix)?;
        storable_display(prefix)?;
        let key = plain::prefix_key(prefix, self.key_scheme());
        if key.len() > MAX_KEY_BYTES {
            return Err(NameError::ExpandsTooFar);
        }
        Ok(key)
    }

    fn look_up(&self, display: &str) -> Option<Name> {
        self.0.fast.as_ref()?.adopt(display)
    }

    /// Tries the fast path's table again, for input that only needed tidying or composing.
    fn with_keys(&self, display: &str) -> Result<Name, NameError> {
        if let Some(name) = self.look_up(display) {
            return Ok(name);
        }
        let scheme = self.key_scheme();
        let name_key = plain::name_key(display, scheme);
        let look_key = match scheme.look_alikes {
            LookAlikes::Off => name_key.clone(),
            LookAlikes::On | LookAlikes::ExceptRn => plain::look_key(display, scheme),
        };
        if name_key.is_empty() || look_key.is_empty() {
            return Err(NameError::Blank);
        }
        // A display name has the same limit as input, so that a stored name can always be adopted again.
        if display.len() > MAX_NAME_BYTES || name_key.len().max(look_key.len()) > MAX_KEY_BYTES {
            return Err(NameError::ExpandsTooFar);
        }
        Ok(Name::new(display, &name_key, &look_key))
    }
}

fn check_size(input: &str) -> Result<(), NameError> {
    if input.len() > MAX_NAME_BYTES {
        return Err(NameError::TooManyBytes);
    }
    Ok(())
}

/// The display form, unless it contains NUL, which PostgreSQL cannot store in text.
fn storable_display(input: &str) -> Result<String, NameError> {
    let display = plain::display(input);
    match display.chars().zip(1..).find(|&(c, _)| c == '\0') {
        Some((character, position)) => {
            Err(NameError::InvisibleCharacter(CharacterAt { character, position }))
        }
        None => Ok(display),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::name::Separators;

    #[test]
    fn a_prefix_key_keeps_one_trailing_space() {
        let policy = NamePolicy::default();
        for (prefix, key) in [
            ("", ""),
            ("  ", ""),
            ("\u{3164}", ""),
            (" DARK", "dark"),
            ("Dark\r\n", "dark"),
            ("Dark \u{3000}", "dark "),
            ("Dark   Ｋ", "dark k"),
            ("\u{1100}\u{1175}%_", "기%_"),
        ] {
            assert_eq!(policy.prefix_key(prefix).as_deref(), Ok(key), "{prefix:?}");
        }
        let joined = NamePolicy::builder().separators(Separators::Ignored);
        assert_eq!(joined.build().unwrap().prefix_key("Dark ").unwrap(), "dark");
    }

    #[test]
    fn a_prefix_has_the_limits_of_a_name() {
        let code = |prefix: &str| NamePolicy::default().prefix_key(prefix).unwrap_err().code();
        assert_eq!(code(&" ".repeat(513)), "too_many_bytes");
        assert_eq!(code("a\0"), "invisible_character");
        assert_eq!(code(&"ﷺ".repeat(32)), "expands_too_far");
    }
}
