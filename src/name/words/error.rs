//! What can be wrong with an entry of a word list.

use crate::name::MAX_NAME_BYTES;
use crate::name::error::Quoted;

/// What is wrong with a list or with an entry. `TooLong`, `NoLetterOrDigit` and `NeedsSymbol` are
/// [warnings](super::WordRules::warnings), and the others stop [`build`](super::WordRulesBuilder::build). The first two
/// also stop it if most entries of a list are left out.
///
/// `entry` counts from 1 in the call that gave the word, so for a file's `lines()` it is the line number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum WordListError {
    /// The entry is longer than any name, and was left out.
    #[error("{list} word {entry} is longer than {MAX_NAME_BYTES} bytes")]
    TooLong { list: WordList, entry: usize },
    /// The entry contains NUL or U+FFFD, which is a sign that the text was read in the wrong encoding.
    #[error("{list} word {entry} holds NUL or U+FFFD; save the list as UTF-8")]
    WrongEncoding { list: WordList, entry: usize },
    /// The entry contains several lines or columns, like a file that was not split into lines, or a row of a
    /// spreadsheet.
    #[error("{list} word {entry} holds several lines or columns; give one word per entry")]
    SeveralFields { list: WordList, entry: usize },
    /// The entry is all symbols, and was left out.
    #[error("{list} word {entry} has no letter or digit, so it would never match")]
    NoLetterOrDigit { list: WordList, entry: usize },
    /// The lists have more than four billion letters.
    #[error("the word lists are too large to compile")]
    TooLarge,
    /// The entry has a symbol that the default policy refuses, so it matches only a name that has that symbol.
    #[error("{list} word {entry} matches only a name that has {}", Quoted(*symbol))]
    NeedsSymbol { list: WordList, entry: usize, symbol: char },
    /// The entry has a comment or a wildcard, or many entries have this symbol, which suggests JSON, YAML or a pattern.
    #[error(
        "{list} word {entry} has {}, as in a comment, a pattern, a numbered list, JSON or YAML; give plain words, one per entry",
        Quoted(*symbol)
    )]
    OtherFormat { list: WordList, entry: usize, symbol: char },
    /// A list of banned or reserved words has no words, as when its file was cut short.
    #[error("a list of {list} words is empty; leave the list out if that is meant")]
    Empty { list: WordList },
}

/// The list that a [`WordListError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WordList {
    /// Given to [`ban`](super::WordRulesBuilder::ban).
    Banned,
    /// Given to [`reserve`](super::WordRulesBuilder::reserve).
    Reserved,
    /// Given to [`allow`](super::WordRulesBuilder::allow).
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
