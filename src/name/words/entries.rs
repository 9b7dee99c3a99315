//! Reading the lines of one list.

use super::letters::Letters;
use super::{WordList, WordListError, formats};
use crate::name::{MAX_NAME_BYTES, plain};

pub(super) struct Entry {
    pub(super) line: usize,
    pub(super) word: String,
    pub(super) letters: Letters,
}

/// Returns the entries that can match, and adds a warning for each of the others.
pub(super) fn read(
    list: WordList,
    lines: &[String],
    warnings: &mut Vec<WordListError>,
) -> Result<Vec<Entry>, WordListError> {
    // A word can have a comma, but if every line has one, the file is a table.
    let mut rows =
        lines.iter().filter(|line| !line.trim().is_empty() && !formats::is_comment(line));
    let is_table = rows.all(|line| line.contains([',', ';']));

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

        if !has_lines && formats::is_comment(&word) {
            warnings.extend(letters.unusual_symbol().map(|symbol| WordListError::NeedsSymbol {
                list,
                entry,
                symbol,
            }));
        } else if has_lines || has_columns || formats::has_several_words(&word) {
            return Err(WordListError::SeveralFields { list, entry });
        } else if let Some(symbol) = formats::annotation(&word) {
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

    match (entries.first(), formats::shared_symbol(&entries)) {
        _ if left_out.len() > entries.len() => Err(left_out.swap_remove(0)),
        (None, _) if list != WordList::Allowed => Err(WordListError::Empty { list }),
        (_, Some((entry, symbol))) => Err(WordListError::OtherFormat { list, entry, symbol }),
        (Some(first), _) if formats::are_rows(&entries) => {
            Err(WordListError::SeveralFields { list, entry: first.line })
        }
        _ => Ok(entries),
    }
}

/// A line without the characters that Windows and spreadsheets put around a word, and whether the word was in quotes.
fn first_cell(line: &str) -> (String, bool) {
    let line = plain::display(line.trim_start_matches('\u{FEFF}'));
    let line = line.trim_end_matches([',', ';', '、', '，', '\t', ' ']);
    match line.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(cell) if !cell.replace("\"\"", "").contains('"') => {
            (plain::display(&cell.replace("\"\"", "\"")), true)
        }
        _ => (line.to_owned(), false),
    }
}
