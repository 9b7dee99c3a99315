//! Showing players' text so that it stays text, in a terminal and in a spreadsheet.

use std::io::Write as _;
use std::path::Path;

use diesel::PgConnection;
use name_registry::import::{Import, Origin};
use name_registry::{MAX_LIST_LENGTH, Page};

use crate::Result;

/// `println!` for a line with anyone's text in it.
macro_rules! say {
    ($($format:tt)*) => { println!("{}", $crate::output::printable(&format!($($format)*))) };
}
pub(crate) use say;

pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}

/// Spells out control, direction and other unprintable characters.
pub fn printable(text: &str) -> String {
    // Only where it starts a text does `escape_debug` also escape a combining mark.
    let spell = |character: char| match character {
        '"' | '\'' | '\\' => character.to_string(),
        _ => format!(" {character}").escape_debug().skip(1).collect(),
    };
    text.chars().map(spell).collect()
}

/// A spreadsheet could take a cell for a formula, a number or a date unless it starts with a letter,
/// so any other gets an apostrophe. One that splits on `;` pays no heed to this file's quotes, so
/// there each `;` starts a cell too.
fn cell(text: &str) -> String {
    let guard = |part: &str| {
        let is_safe = part.chars().next().is_none_or(char::is_alphabetic);
        if is_safe { part.to_owned() } else { format!("'{part}") }
    };
    printable(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}

pub fn write_report(conn: &mut PgConnection, import: &Import<'_>, path: &Path) -> Result {
    let mut file =
        std::fs::File::create(path).map_err(|error| format!("{}: {error}", path.display()))?;
    // Without this mark, Excel reads the file in the system's own encoding and garbles Korean.
    file.write_all("\u{FEFF}".as_bytes())?;
    let mut csv =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(file);
    csv.write_record([
        "row", "owner", "origin", "name", "fate", "new name", "findings", "name key", "look key",
    ])?;

    let mut page = Page::first(MAX_LIST_LENGTH);
    while let entries @ [.., last] = &import.report(conn, page)?[..] {
        for entry in entries {
            let origin = match (&entry.origin, &entry.hold) {
                (_, Some(hold)) => {
                    let (owner, account) =
                        (or_dash(hold.owner.as_ref()), or_dash(hold.actor.as_ref()));
                    format!(
                        "{:?} in {}, owner {owner}, account {account}",
                        hold.kind, hold.namespace
                    )
                }
                (Origin::Source(peer), _) => format!("{} {}", peer.namespace, peer.owner),
                (other, _) => format!("{other:?}"),
            };
            let texts = [
                entry.owner.as_ref().map_or("", |owner| owner.as_str()),
                &origin,
                &entry.name,
                &format!("{:?}", entry.fate),
                entry.new_name.as_deref().unwrap_or_default(),
                &entry.findings.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "),
                entry.name_key.as_deref().unwrap_or_default(),
                entry.look_key.as_deref().unwrap_or_default(),
            ];
            csv.write_record([entry.position.to_string()].into_iter().chain(texts.map(cell)))?;
        }
        page = Page::after(last.position, MAX_LIST_LENGTH);
    }
    Ok(csv.flush()?)
}
