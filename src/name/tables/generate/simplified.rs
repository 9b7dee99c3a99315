//! Generates the table of simplified Han characters. Only word lists use it, so it may follow any Unihan.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use super::{array, ucd};

pub(super) fn source() -> String {
    let file = Path::new(&env::var_os("UCD_DIR").unwrap()).join("Unihan_Variants.txt");
    let file = fs::read_to_string(file).unwrap();
    let character = |field: &str| ucd::text(field.trim_start_matches("U+"));

    let mut simplified = BTreeMap::new();
    for line in file.lines() {
        if let [traditional, "kSimplifiedVariant", variants] =
            line.split('\t').collect::<Vec<_>>()[..]
        {
            let other = variants.split(' ').find(|variant| *variant != traditional);
            simplified.extend(other.map(|other| (character(traditional), character(other))));
        }
    }
    // A few simplified forms have been simplified again.
    let items: Vec<_> = simplified
        .iter()
        .map(|(from, to)| format!("('{from}', '{}')", simplified.get(to).unwrap_or(to)))
        .collect();
    let version = file.lines().find_map(|line| line.strip_prefix("# Unicode version: ")).unwrap();
    let doc = format!(
        "Each traditional character and its simplified form by Unihan {version}, in order of character."
    );
    array(&doc, "SIMPLIFIED", "(char, char)", &items, 12)
}
