//! Reading the semicolon-separated files of the Unicode Character Database.

use std::ops::RangeInclusive;
use std::path::Path;
use std::{env, fs};

/// The trimmed fields of each line that holds data.
pub fn rows(file: &str) -> Vec<Vec<String>> {
    let folder = env::var_os("UCD_DIR").expect("UCD_DIR names a folder of Unicode 16.0.0 files");
    let path = Path::new(&folder).join(file);
    let text = fs::read_to_string(&path).unwrap_or_else(|e| panic!("{}: {e}", path.display()));
    // Only UnicodeData.txt has no header to tell its version by.
    let is_version_16 = text.lines().take(10).any(|line| line.contains("16.0"));
    assert!(is_version_16 || file == "UnicodeData.txt", "{file} is not from Unicode 16");
    text.trim_start_matches('\u{FEFF}')
        .lines()
        .map(|line| line.split_once('#').map_or(line, |(data, _)| data))
        .filter(|data| !data.trim().is_empty())
        .map(|data| data.split(';').map(|field| field.trim().to_owned()).collect())
        .collect()
}

/// `0041` or `0041..005A`.
pub fn range(field: &str) -> RangeInclusive<u32> {
    let (first, last) = field.split_once("..").unwrap_or((field, field));
    code_point(first)..=code_point(last)
}

/// `0041 0301`.
pub fn text(field: &str) -> String {
    let character = |hex| char::from_u32(code_point(hex)).unwrap();
    field.split_whitespace().map(character).collect()
}

pub fn code_point(hex: &str) -> u32 {
    u32::from_str_radix(hex, 16).unwrap()
}
