//! A job's report as a CSV file, in which a player's text stays text.

use std::fs::File;
use std::io::{Read as _, Write as _};
use std::path::Path;

use diesel::PgConnection;
use name_registry::import::{Entry, Import, Origin};
use name_registry::{MAX_LIST_LENGTH, Page};

use crate::failure::{Failure, Result};
use crate::output::{joined, or_dash, printable};

const COLUMNS: [&str; 9] =
    ["row", "owner", "origin", "name", "fate", "new name", "findings", "name key", "look key"];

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

fn record(entry: &Entry) -> impl Iterator<Item = String> {
    let origin = match (&entry.origin, &entry.hold) {
        (_, Some(hold)) => {
            let (owner, account) = (or_dash(hold.owner.as_ref()), or_dash(hold.actor.as_ref()));
            format!("{:?} in {}, owner {owner}, account {account}", hold.kind, hold.namespace)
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
        &joined(&entry.findings),
        entry.name_key.as_deref().unwrap_or_default(),
        entry.look_key.as_deref().unwrap_or_default(),
    ];
    [entry.position.to_string()].into_iter().chain(texts.map(cell))
}

/// Makes sure that a report can be written there, and that it would replace nothing but an earlier report.
pub fn check_path(path: &Path) -> Result {
    let mut start = Vec::new();
    let file = File::options().create(true).read(true).append(true).open(path);
    file.and_then(|file| file.take(32).read_to_end(&mut start))
        .map_err(|error| Failure::in_file(path, error))?;
    let start = String::from_utf8_lossy(&start).replace(['\u{FEFF}', '"'], "");
    if start.is_empty() || start.starts_with(&COLUMNS[..2].join(",")) {
        return Ok(());
    }
    Err(Failure::in_file(path, "this file is no report, so it is not overwritten"))
}

pub fn write_report(conn: &mut PgConnection, import: &Import<'_>, path: &Path) -> Result {
    let in_file = |error: std::io::Error| Failure::in_file(path, error);
    let mut file = File::create(path).map_err(in_file)?;
    // Without this mark, Excel reads the file in the system's own encoding and garbles Korean.
    file.write_all("\u{FEFF}".as_bytes()).map_err(in_file)?;
    let mut csv =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(file);
    csv.write_record(COLUMNS).map_err(|error| in_file(error.into()))?;

    let mut page = Page::first(MAX_LIST_LENGTH);
    while let entries @ [.., last] = &import.report(conn, page)?[..] {
        for entry in entries {
            csv.write_record(record(entry)).map_err(|error| in_file(error.into()))?;
        }
        page = Page::after(last.position, MAX_LIST_LENGTH);
    }
    csv.flush().map_err(in_file)
}
