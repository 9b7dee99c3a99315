//! The host's lists of banned and reserved words. They refuse names and never affect a key.

mod current;
mod error;
mod letters;
mod search;

use std::fmt;
use std::sync::Arc;

use sha2::{Digest as _, Sha256};

pub(super) use self::current::{CurrentWords, WordSource};
pub use self::error::{WordList, WordListError};
use self::letters::Letters;
use self::search::Search;
use super::error::NameError;
use super::{MAX_NAME_BYTES, plain, tags};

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
/// A word is found in any case or width, in look-alike characters, with added accents or repeated
/// letters, with digits for letters (`b4d`), and with separators or digits between its letters
/// (`b.a.d`, `시1발`). Hangul is found in loose letters too (`시바ㄹ`), but never in part of a syllable. The
/// policy's key options make no difference.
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

    /// The entries that can match no name, or none that the default policy takes. Log them when you
    /// load a list.
    pub fn warnings(&self) -> &[WordListError] {
        &self.warnings
    }

    /// The same on every server that has the same lists. `None` when they refuse nothing.
    pub(crate) fn digest(&self) -> Option<&str> {
        self.search.as_ref().map(|search| search.digest.as_str())
    }

    #[cfg(feature = "serde")]
    pub(crate) fn entries(&self, wanted: List) -> Vec<&str> {
        let lists = self.lists.iter().filter(|(list, _)| *list == wanted);
        lists.flat_map(|(_, entries)| entries).map(String::as_str).collect()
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

/// Which lists a name is held against.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Screen {
    /// A name that a player chooses.
    New,
    /// One that an owner has borne. It may be a reserved word that staff gave it.
    Borne,
}

/// Which list a word is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum List {
    Banned(Match),
    Reserved(Match),
    Allowed,
}

/// Collects [`WordRules`]. Each method takes the `lines()` of a file as they are: blank entries,
/// outer white space, a byte order mark, and a spreadsheet's quotes and empty columns are ignored.
/// Calls add up.
#[derive(Clone, Debug, Default)]
#[must_use = "a builder does nothing until `build` is called"]
pub struct WordRulesBuilder {
    /// The entries of each call.
    lists: Vec<(List, Vec<String>)>,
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
        self.lists.push((list, words.into_iter().map(|word| word.as_ref().to_owned()).collect()));
        self
    }

    /// Compiles the lists. Do it once for each change of lists, not for each name.
    ///
    /// # Errors
    ///
    /// A [`WordListError`] when a list is in the wrong encoding or has several columns. An entry that
    /// merely cannot match is a [warning](WordRules::warnings).
    pub fn build(self) -> Result<WordRules, WordListError> {
        let digest = format!("{:02x?}", &Sha256::digest(format!("{:?}", self.lists))[..8]);
        let (mut search, mut warnings) = (Search::new(digest), Vec::new());
        for (role, lines) in &self.lists {
            let list = role.name();
            // A word can have a comma, but not every word of a list.
            let is_table = lines
                .iter()
                .filter(|line| !line.trim().is_empty())
                .all(|line| line.contains([',', ';']));

            for (line, entry) in lines.iter().zip(1..) {
                if line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
                    return Err(WordListError::WrongEncoding { list, entry });
                } else if line.len() > MAX_NAME_BYTES {
                    warnings.push(WordListError::TooLong { list, entry });
                    continue;
                }
                let (word, is_quoted) = first_cell(line);
                if word.contains(['\n', '\r', '\t'])
                    || (is_table && !is_quoted && word.contains([',', ';']))
                {
                    return Err(WordListError::SeveralFields { list, entry });
                }

                let letters = Letters::of(&word);
                if letters.spells_something() {
                    let symbol = letters.unusual_symbol();
                    warnings.extend(symbol.map(|symbol| WordListError::NeedsSymbol {
                        list,
                        entry,
                        symbol,
                    }));
                    search.add(*role, word, &letters)?;
                } else if !word.is_empty() {
                    warnings.push(WordListError::NoLetterOrDigit { list, entry });
                }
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

/// A line without what Windows and spreadsheets put around a word, and whether that had quotes.
fn first_cell(line: &str) -> (String, bool) {
    let line = plain::display(line.trim_start_matches('\u{FEFF}'));
    let line = line.trim_end_matches([',', ';', '\t', ' ']);
    match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(cell) if !cell.replace("\"\"", "").contains('"') => {
            (plain::display(&cell.replace("\"\"", "\"")), true)
        }
        _ => (line.to_owned(), false),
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
