//! The host's lists of banned and reserved words. They can refuse a name, but never affect its keys.

mod current;
mod entries;
mod error;
mod formats;
mod letters;
mod rule;
mod search;
mod trail;
mod tree;
mod unit;

use std::fmt;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

pub(super) use self::current::{CurrentWords, WordSource};
pub use self::error::{WordList, WordListError};
use self::search::Search;
use super::error::NameError;
use super::tags;

/// Where in a name a listed word counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Match {
    /// As the whole name, ignoring separators and digits: `admin` refuses `Ad_min7` but not `AdminKim`.
    WholeName,
    /// As a word of the name. Words end at separators, digits, a change of script, and a capital that starts a new
    /// word: `gm` refuses `GM Kim`, `GMKim` and `GM철수` but not `Sigma`.
    Token,
    /// Anywhere. Expect to need an [allow list](WordRulesBuilder::allow).
    Substring,
}

impl Match {
    /// Says how the list's accents count, as in `ban(Match::Token.with_accents(Accents::Significant), words)`.
    pub fn with_accents(self, accents: Accents) -> Matching {
        Matching { place: self, accents }
    }
}

/// Whether a listed word with different accents counts as a different word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "snake_case")
)]
pub enum Accents {
    /// A word is also found with added accents. A word of six letters or more is also found without its own accents.
    #[default]
    Ignored,
    /// A word is found only with the accents that it is listed with. In Vietnamese, `ngu` then does not match `ngủ`.
    Significant,
}

/// How the words of a list are looked for. A [`Match`] converts into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matching {
    pub(crate) place: Match,
    pub(crate) accents: Accents,
}

impl From<Match> for Matching {
    fn from(place: Match) -> Self {
        place.with_accents(Accents::default())
    }
}

/// Compiled lists of banned, reserved and allowed words. The crate comes with no lists. Clones are cheap.
///
/// A word is found in any case or width, in look-alike characters, with added accents or repeated
/// letters, with digits for letters (`b4d`), and with separators or digits between its letters
/// (`b.a.d`, `시1발`). Hangul is found in loose letters too (`시바ㄹ`), but never in part of a syllable.
/// Hiragana and katakana count as one, and so do traditional and simplified Han. The policy's key options make no difference.
///
/// ```
/// use name_registry::name::{Match, NamePolicy, WordRules};
///
/// let words = WordRules::builder()
///     .reserve(Match::WholeName, ["admin"])
///     .ban(Match::Substring, ["시발"])
///     .allow(["시발점"])
///     .build()?;
/// let policy = NamePolicy::builder().words(words).build()?;
///
/// assert_eq!(policy.parse("Adrnin").unwrap_err().code(), "reserved_word");
/// assert_eq!(policy.parse("시1발").unwrap_err().code(), "banned_word");
/// assert!(policy.parse("시발점").is_ok());
/// assert!(policy.parse("시발점시발").is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
pub struct WordRules {
    search: Option<Arc<Search>>,
    warnings: Arc<[WordListError]>,
    /// The entries as they were given.
    #[cfg(feature = "serde")]
    lists: Arc<[(List, Vec<String>)]>,
}

impl WordRules {
    /// Starts with empty lists.
    pub fn builder() -> WordRulesBuilder {
        WordRulesBuilder::default()
    }

    /// The entries that can match no name, or no name that the default policy accepts. Log them when you load a list.
    pub fn warnings(&self) -> &[WordListError] {
        &self.warnings
    }

    /// The same on every server that has the same lists. `None` when they refuse nothing.
    pub(crate) fn digest(&self) -> Option<&str> {
        self.search.as_ref().map(|search| search.digest.as_str())
    }

    #[cfg(feature = "serde")]
    pub(crate) fn lists(&self) -> &[(List, Vec<String>)] {
        &self.lists
    }

    pub(crate) fn check(&self, display: &str, screen: Screen) -> Result<(), NameError> {
        self.search.as_ref().map_or(Ok(()), |search| search.check(tags::parts(display).0, screen))
    }
}

/// Leaves the words out: there may be thousands, and they are not for logs.
impl fmt::Debug for WordRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordRules").finish_non_exhaustive()
    }
}

/// Which lists a name is checked against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// A name that a player chooses.
    New,
    /// A name that an owner has had. Only banned words count, because staff may have given the owner a reserved word.
    Borne,
}

/// Which list a word is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum List {
    Banned(Matching),
    Reserved(Matching),
    Allowed,
}

/// Collects [`WordRules`]. Each method takes the `lines()` of a file as they are: blank entries, outer white space, a
/// byte order mark, and a spreadsheet's quotes and empty columns are ignored. Each call adds to the words of earlier
/// calls.
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct WordRulesBuilder {
    /// The entries of each call.
    lists: Vec<(List, Vec<String>)>,
}

impl WordRulesBuilder {
    /// Refuses these words with [`NameError::BannedWord`].
    pub fn ban(
        self,
        place: impl Into<Matching>,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.extend(List::Banned(place.into()), words)
    }

    /// Refuses these words with [`NameError::ReservedWord`]. Staff get such a name through
    /// [`NamePolicy::adopt`](super::NamePolicy::adopt).
    pub fn reserve(
        self,
        place: impl Into<Matching>,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.extend(List::Reserved(place.into()), words)
    }

    /// Cancels any match that lies completely inside one of these words. Other matches in the name still count. An
    /// allowed word must be spelt as listed, in any case or width. A disguise of an allowed word cancels nothing.
    pub fn allow(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.extend(List::Allowed, words)
    }

    pub(crate) fn extend(
        mut self,
        list: List,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        self.lists.push((list, words.into_iter().map(|word| word.as_ref().to_owned()).collect()));
        self
    }

    /// Compiles the lists. Do it once for each change of lists, not for each name.
    ///
    /// # Errors
    ///
    /// A [`WordListError`] when a list is empty, is in the wrong encoding, or is anything but one word on each
    /// line. A few entries that cannot match are only [warnings](WordRules::warnings).
    pub fn build(self) -> Result<WordRules, WordListError> {
        let digest = format!("{:02x?}", &Sha256::digest(format!("{:?}", self.lists))[..8]);
        let (mut search, mut warnings) = (Search::new(digest), Vec::new());
        for (list, lines) in &self.lists {
            for entry in entries::read(list.name(), lines, &mut warnings)? {
                search.add(*list, entry.word, &entry.letters)?;
            }
        }
        Ok(WordRules {
            search: search.refuses_any().then(|| Arc::new(search)),
            warnings: warnings.into(),
            #[cfg(feature = "serde")]
            lists: self.lists.into(),
        })
    }
}

impl List {
    fn name(self) -> WordList {
        match self {
            Self::Banned(_) => WordList::Banned,
            Self::Reserved(_) => WordList::Reserved,
            Self::Allowed => WordList::Allowed,
        }
    }
}
