//! Generates the look-alike table.

use std::collections::{BTreeMap, HashSet};

use super::{array, escaped, ucd};

pub(super) fn source() -> String {
    // The look key decomposes first, so it never asks about a character that decomposes.
    let decomposing: HashSet<u32> = ucd::rows("UnicodeData.txt")
        .iter()
        .filter(|row| !row[5].is_empty())
        .map(|row| ucd::code_point(&row[0]))
        .collect();
    let prototypes: BTreeMap<String, String> = ucd::rows("confusables.txt")
        .iter()
        .filter(|row| !decomposing.contains(&ucd::code_point(&row[0])))
        .map(|row| (ucd::text(&row[0]), ucd::text(&row[1])))
        .collect();
    let items: Vec<_> = prototypes
        .iter()
        .map(|(source, prototype)| format!("('{}', \"{}\")", escaped(source), escaped(prototype)))
        .collect();
    let doc = "Each character and the text it can be mistaken for, in order of character.";
    array(doc, "PROTOTYPES", "(char, &str)", &items, 4)
}
