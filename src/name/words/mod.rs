//! The host's lists of banned and reserved words. They refuse names and never affect a key.

mod reading;
mod search;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arc_swap::ArcSwapOption;
use sha2::{Digest as _, Sha256};

use super::error::NameError;
use super::{MAX_NAME_BYTES, plain};
use reading::Reading;
use search::{Rule, Search};

/// Where in a name a listed word counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Match {
    /// As the whole name, separators and digits aside: `admin` refuses `Ad_min7` but not `AdminKim`.
    WholeName,
    /// As a word of the name. Words end at separators, digits, a change of script, and a capital
    /// that starts a new one: `gm` refuses `GM Kim`, `GMKim` and `GM철수` but not `Sigma`.
    Token,
    /// Anywhere. Expect to need an [allow list](WordRulesBuilder::allow).
    Substring,
}

/// Compiled lists of banned, reserved and allowed words. The crate ships none. Clones are cheap.
///
/// A word is found in any case or width, in look-alike characters, with digits for letters (`b4d`),
/// and with separators or digits between its letters (`b.a.d`, `시1발`). Hangul matches by whole
/// syllables. The policy's key options make no difference.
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
pub struct WordRules(Option<Arc<Search>>);

impl WordRules {
    /// Starts with empty lists.
    pub fn builder() -> WordRulesBuilder {
        WordRulesBuilder::default()
    }

    /// The same on every server that has the same lists. `None` when they refuse nothing.
    pub(crate) fn digest(&self) -> Option<&str> {
        self.0.as_ref().map(|search| search.digest.as_str())
    }

    pub(crate) fn check(&self, display: &str, screen: Screen) -> Result<(), NameError> {
        self.0.as_ref().map_or(Ok(()), |search| search.check(&Reading::of(display), screen))
    }
}

/// Leaves the words out: there may be thousands, and they are not for logs.
impl fmt::Debug for WordRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WordRules").finish_non_exhaustive()
    }
}

/// Which lists a name is held against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// A name that a player chooses.
    New,
    /// One that an owner has borne. It may be a reserved word that staff gave it.
    Borne,
}

/// Which list a word is on.
#[derive(Clone, Copy, Debug)]
enum List {
    Banned(Match),
    Reserved(Match),
    Allowed,
}

/// Collects [`WordRules`]. Each method takes the `lines()` of a file as they are: blank entries,
/// outer white space and a byte order mark are ignored. Calls add up.
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct WordRulesBuilder {
    /// Each word with its list and its position in the call that gave it.
    entries: Vec<(List, usize, String)>,
}

impl WordRulesBuilder {
    /// Refuses these words with [`NameError::BannedWord`].
    pub fn ban(self, place: Match, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.extend(List::Banned(place), words)
    }

    /// Refuses these words with [`NameError::ReservedWord`]. Staff get such a name through
    /// [`NamePolicy::adopt`](super::NamePolicy::adopt).
    pub fn reserve(self, place: Match, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.extend(List::Reserved(place), words)
    }

    /// Cancels any match that lies wholly inside one of these words, and no other. An allowed word
    /// must be spelt as listed, in any case or width: disguises do not count for it.
    pub fn allow(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.extend(List::Allowed, words)
    }

    fn extend(mut self, list: List, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let numbered = words.into_iter().zip(1..);
        self.entries.extend(numbered.map(|(word, entry)| (list, entry, word.as_ref().to_owned())));
        self
    }

    /// Compiles the lists. Do it once for each change of lists, not for each name.
    ///
    /// # Errors
    ///
    /// A [`WordListError`] for the first entry that could never match, or if the lists are too
    /// large to compile.
    pub fn build(self) -> Result<WordRules, WordListError> {
        let (mut rules, mut allowed) = (Vec::new(), Vec::new());
        let digest = format!("{:02x?}", &Sha256::digest(format!("{:?}", self.entries))[..8]);
        for (list, entry, word) in self.entries {
            let name = list.name();
            if word.len() > MAX_NAME_BYTES {
                return Err(WordListError::TooLong { list: name, entry });
            }
            if word.contains(['\0', char::REPLACEMENT_CHARACTER]) {
                return Err(WordListError::WrongEncoding { list: name, entry });
            }
            let word = plain::display(word.trim_start_matches('\u{FEFF}'));
            if word.contains(['\n', '\r', '\t']) {
                return Err(WordListError::SeveralFields { list: name, entry });
            }
            let reading = Reading::of(&word);
            match list {
                _ if reading.is_blank() => {}
                _ if !reading.spells_something() => {
                    return Err(WordListError::NoLetterOrDigit { list: name, entry });
                }
                List::Allowed => allowed.push(reading),
                List::Banned(place) => {
                    rules.push(Rule::new(&reading, place, NameError::BannedWord { word }));
                }
                List::Reserved(place) => {
                    rules.push(Rule::new(&reading, place, NameError::ReservedWord { word }));
                }
            }
        }
        if rules.is_empty() {
            return Ok(WordRules(None));
        }
        let search = Search::new(rules, &allowed, digest).map_err(|_| WordListError::TooLarge)?;
        Ok(WordRules(Some(Arc::new(search))))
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

/// Why word lists cannot be compiled. `entry` counts
/// from 1 in the call that gave the word, so for a file's `lines()` it is the line number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum WordListError {
    /// The entry is longer than any name.
    #[error("{list} word {entry} is longer than {MAX_NAME_BYTES} bytes")]
    TooLong { list: WordList, entry: usize },
    /// The entry holds NUL or U+FFFD, as text does that was read in the wrong encoding.
    #[error("{list} word {entry} holds NUL or U+FFFD; save the list as UTF-8")]
    WrongEncoding { list: WordList, entry: usize },
    /// The entry holds a line break or a tab, as an unsplit file or a spreadsheet row does.
    #[error("{list} word {entry} holds a line break or a tab; give one word per entry")]
    SeveralFields { list: WordList, entry: usize },
    /// The entry is all symbols, which matching skips.
    #[error("{list} word {entry} has no letter or digit, so it would never match")]
    NoLetterOrDigit { list: WordList, entry: usize },
    /// The lists are past the size that the matcher can index, which is in the gigabytes.
    #[error("the word lists are too large to compile")]
    TooLarge,
}

/// The list that a [`WordListError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WordList {
    /// Given to [`WordRulesBuilder::ban`].
    Banned,
    /// Given to [`WordRulesBuilder::reserve`].
    Reserved,
    /// Given to [`WordRulesBuilder::allow`].
    Allowed,
}

impl std::fmt::Display for WordList {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Banned => "banned",
            Self::Reserved => "reserved",
            Self::Allowed => "allowed",
        })
    }
}

/// The rules in force, which every clone of a policy shares.
#[derive(Default)]
pub(super) struct CurrentWords {
    search: ArcSwapOption<Search>,
    /// Spares a policy that has never had words the cost of loading `search`.
    ever_set: AtomicBool,
}

impl CurrentWords {
    pub(super) fn set(&self, words: WordRules) {
        if words.0.is_some() {
            self.ever_set.store(true, Ordering::Release);
        }
        self.search.store(words.0);
    }

    pub(super) fn get(&self) -> WordRules {
        WordRules(self.search.load_full())
    }

    #[inline]
    pub(super) fn may_have_any(&self) -> bool {
        self.ever_set.load(Ordering::Acquire)
    }

    pub(super) fn check(&self, display: &str) -> Result<(), NameError> {
        match &*self.search.load() {
            Some(search) => search.check(&Reading::of(display), Screen::New),
            None => Ok(()),
        }
    }
}
