//! Reading the lines of one list, and noticing when they are no list of words.

use std::collections::BTreeMap;

use super::letters::Letters;
use super::unit::Role;
use super::{WordList, WordListError};
use crate::name::{MAX_NAME_BYTES, plain};

/// No phrase that is worth listing has this many words.
const WORDS_OF_A_WHOLE_LIST: usize = 10;

/// What other formats put around their words, and no default policy takes.
const FORMAT_MARKS: &str = r#"*%#":{}\|,;<>?=/"#;

/// As in `- admin` and `1. admin`.
const BULLETS: &str = "-.)•+";

/// A list is of another format if more than one entry in this many has the same such mark.
const MARKED_SHARE: usize = 5;

pub(super) struct Entry {
    line: usize,
    pub(super) word: String,
    pub(super) letters: Letters,
}

/// Returns the entries that can match, and adds a warning for each of the others.
pub(super) fn read(
    list: WordList,
    lines: &[String],
    warnings: &mut Vec<WordListError>,
) -> Result<Vec<Entry>, WordListError> {
    let is_comment = |line: &str| line.trim_start_matches(['\u{FEFF}', ' ']).starts_with('#');
    // A word can have a comma, but not every word of a list.
    let is_table = lines
        .iter()
        .filter(|line| !line.trim().is_empty() && !is_comment(line))
        .all(|line| line.contains([',', ';']));

    let (mut entries, mut left_out) = (Vec::new(), Vec::new());
    for (line, entry) in lines.iter().zip(1..) {
        if line.contains(['\0', char::REPLACEMENT_CHARACTER]) {
            return Err(WordListError::WrongEncoding { list, entry });
        }
        let (word, is_quoted) = first_cell(line);
        let letters = Letters::of(&word);
        let has_lines =
            line.trim().contains(['\n', '\r', '\u{B}', '\u{C}', '\u{85}', '\u{2028}', '\u{2029}']);
        let has_columns =
            word.contains('\t') || (is_table && !is_quoted && word.contains([',', ';']));
        let words = word.split([' ', ',', ';', '|', '、', '，']).filter(|word| !word.is_empty());

        if !has_lines && is_comment(&word) {
            warnings.push(WordListError::NeedsSymbol { list, entry, symbol: '#' });
        } else if has_lines || has_columns || words.count() >= WORDS_OF_A_WHOLE_LIST {
            return Err(WordListError::SeveralFields { list, entry });
        } else if let Some(symbol) = annotation(&word) {
            return Err(WordListError::OtherFormat { list, entry, symbol });
        } else if line.len() > MAX_NAME_BYTES {
            left_out.push(WordListError::TooLong { list, entry });
            warnings.extend(left_out.last().cloned());
        } else if letters.spells_something() {
            warnings.extend(letters.unusual_symbol().map(|symbol| WordListError::NeedsSymbol {
                list,
                entry,
                symbol,
            }));
            entries.push(Entry { line: entry, word, letters });
        } else if !word.is_empty() {
            left_out.push(WordListError::NoLetterOrDigit { list, entry });
            warnings.extend(left_out.last().cloned());
        }
    }

    if list != WordList::Allowed {
        if left_out.len() > entries.len() {
            return Err(left_out.swap_remove(0));
        } else if entries.is_empty() {
            return Err(WordListError::Empty { list });
        }
    }
    match shared_mark(&entries) {
        Some((entry, symbol)) => Err(WordListError::OtherFormat { list, entry, symbol }),
        None if is_numbered(&entries) => {
            Err(WordListError::SeveralFields { list, entry: entries[0].line })
        }
        None => Ok(entries),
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

/// The sign of a comment after a word, or of wildcards around it. Such a word would never be found.
fn annotation(word: &str) -> Option<char> {
    let comment = ['#', '/'].into_iter().zip([" #", " //"]).find(|(_, start)| word.contains(start));
    let is_wrapped = |mark: &char| {
        word.trim_matches(*mark).contains(char::is_alphanumeric)
            && word.starts_with(*mark)
            && word.ends_with(*mark)
    };
    comment.map(|(symbol, _)| symbol).or_else(|| ['*', '%'].into_iter().find(is_wrapped))
}

/// A mark of another format that many entries have, with the line of the first.
fn shared_mark(entries: &[Entry]) -> Option<(usize, char)> {
    let mut lines_by_mark = BTreeMap::<_, Vec<_>>::new();
    for Entry { line, word, .. } in entries {
        let bullet = word
            .trim_start_matches(|it: char| it.is_ascii_digit())
            .split_once(' ')
            .and_then(|(first, _)| first.parse().ok());
        let quote = Some('\'').filter(|quote| word.starts_with(*quote) && word.ends_with(*quote));
        let mark = word
            .chars()
            .find(|it| FORMAT_MARKS.contains(*it))
            .or(bullet.filter(|it| BULLETS.contains(*it)))
            .or(quote);
        lines_by_mark.entry(mark).or_default().push(*line);
    }
    let mut marks =
        lines_by_mark.into_iter().filter(|(_, lines)| lines.len() * MARKED_SHARE > entries.len());
    marks.find_map(|(mark, lines)| Some((*lines.first()?, mark?)))
}

/// Whether each entry has a number in a column of its own, as in a list with counts or ranks.
fn is_numbered(entries: &[Entry]) -> bool {
    let is_number = |word: Option<&str>| {
        word.is_some_and(|word| Letters::of(word).units.iter().all(|unit| unit.role == Role::Digit))
    };
    let has_one = |Entry { word, .. }: &Entry| {
        is_number(word.split_once(' ').map(|(first, _)| first))
            || is_number(word.rsplit_once(' ').map(|(_, last)| last))
    };
    entries.len() > 2 && entries.iter().all(has_one)
}
