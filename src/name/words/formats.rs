//! Detecting lines that are not a plain list of words. Such a list would load, and then match nothing.

use std::collections::BTreeMap;

use super::entries::Entry;

/// Other formats put these characters around their words. A listed word seldom starts or ends with them.
const AT_AN_END: &str = "*%^?:=|{}\"`“”";
/// Patterns and tables have these inside their words.
const INSIDE: &str = "\\[+?:|,;\"";
const COMMAS: [char; 5] = [',', ';', '|', '、', '，'];

pub(super) fn is_comment(line: &str) -> bool {
    ["#", "//", "; "]
        .iter()
        .any(|start| line.trim_start_matches(['\u{FEFF}', ' ']).starts_with(start))
}

/// Whether one line is a list by itself, or a row of a table.
pub(super) fn has_several_words(line: &str) -> bool {
    // Single letters between commas only spell a word out.
    let cells = line.split(COMMAS).filter(|cell| cell.trim().chars().nth(1).is_some());
    let has_a_count = line
        .rsplit_once(COMMAS)
        .is_some_and(|(word, count)| is_number(count.trim()) && !is_number(word));
    cells.count() > 2 || has_a_count || line.split(' ').count() >= 10
}

/// Whether every line looks like a row of a table. Either it has more words than most phrases, or it has a count or a
/// rank beside the word.
pub(super) fn are_rows(entries: &[Entry]) -> bool {
    let all = |test: fn(&str) -> bool| entries.iter().all(|entry| test(&entry.word));
    let is_numbered = |line: &str| {
        line.split_once(' ').is_some_and(|(first, _)| is_number(first))
            || line.rsplit_once(' ').is_some_and(|(_, last)| is_number(last))
    };
    all(|line| line.split(' ').count() > 4) || (entries.len() > 2 && all(is_numbered))
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() && text.contains(|it: char| it.is_ascii_digit())
}

/// The sign of a comment after a word, or of a pattern around it. One such entry is enough to tell.
pub(super) fn annotation(word: &str) -> Option<char> {
    let comment = [" #", " //", " --"].into_iter().find(|start| word.contains(start));
    let around = [('*', '*'), ('%', '%'), ('^', '$')].into_iter().find(|(start, end)| {
        word.starts_with(*start) && word.ends_with(*end) && word.contains(char::is_alphanumeric)
    });
    comment.and_then(|start| start.chars().next_back()).or(around.map(|(start, _)| start))
}

/// A symbol that so many entries have that it must belong to the file's format, with the line of the first such entry.
pub(super) fn shared_symbol(entries: &[Entry]) -> Option<(usize, char)> {
    let find = |symbol_of: fn(&Entry) -> Option<char>, is_too_many: &dyn Fn(usize) -> bool| {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for (symbol, entry) in entries.iter().filter_map(|entry| symbol_of(entry).zip(Some(entry)))
        {
            lines.entry(symbol).or_default().push(entry.line);
        }
        lines
            .into_iter()
            .find(|(_, lines)| is_too_many(lines.len()))
            .map(|(symbol, lines)| (lines[0], symbol))
    };
    let is_a_tenth = |count| count * 10 > entries.len() && (count > 1 || entries.len() <= 2);
    // A short list of tags such as `[GM]` is meant as it is.
    let is_most = |count| count * 2 > entries.len() && count >= 20;
    find(|entry| mark_of_a_format(&entry.word), &is_a_tenth)
        .or_else(|| find(|entry| entry.letters.first_symbol(), &is_most))
}

fn mark_of_a_format(word: &str) -> Option<char> {
    let mut letters = word.chars();
    let (first, last) = (letters.next(), letters.next_back());
    let at_an_end = [first, last].into_iter().flatten().find(|end| AT_AN_END.contains(*end));
    let quote = first.filter(|first| *first == '\'' && last == Some('\''));
    // As in `- admin` and `1. admin`.
    let bullet = word
        .trim_start_matches(|it: char| it.is_ascii_digit())
        .split_once(' ')
        .and_then(|(bullet, _)| bullet.parse().ok());
    let remark = [" - ", " ("]
        .into_iter()
        .find(|start| word.contains(start))
        .and_then(|start| start.chars().nth(1));

    let inside = || letters.find(|it| INSIDE.contains(*it));
    at_an_end
        .or(quote)
        .or(bullet.filter(|it| "-.)•+".contains(*it)))
        .or(remark)
        .or_else(inside)
        .or(first.filter(|it| *it == '\\'))
}
