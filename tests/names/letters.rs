//! The letters that people really write their names with.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use name_registry::name::NamePolicy;

use crate::support::{Relation, assert_outcomes, relation};

#[test]
fn rare_letters_of_real_names_are_accepted() {
    let names = [
        "〇〇",
        "ג׳ני",
        "צה״ל",
        "র\u{200D}্যাব",
        "Mª José",
        "葛\u{E0100}城",
        "Ɔsɛe",
        "Ɗanjuma",
        "Ɓello",
        "ໝາກ",
    ];
    assert_outcomes(&NamePolicy::default(), &names.map(|name| (name, "ok")));
}

#[test]
fn they_open_no_new_disguise() {
    let policy = NamePolicy::default();
    assert_eq!(relation(&policy, "葛\u{E0100}城", "葛城"), Relation::Same);
    assert_eq!(relation(&policy, "Mª José", "Ma José"), Relation::Same);
    for (name, twin) in [("Admɩn", "Admin"), ("AƖice", "Alice"), ("Lʋna", "Luna"), ("〇〇", "OO")]
    {
        assert_eq!(relation(&policy, name, twin), Relation::Twin, "{name}");
    }
    assert_outcomes(
        &policy,
        &[
            ("Kim\u{E0100}", "invisible_character"),
            ("葛\u{E0100}\u{E0100}城", "invisible_character"),
            ("葛\u{FE0F}城", "invisible_character"),
            ("র\u{200D}\u{200D}্যাব", "misplaced_joiner"),
            ("র\u{200D}যাব", "misplaced_joiner"),
            ("علی\u{200C}\u{200C}رضا", "misplaced_joiner"),
            ("Kim׳", "mixed_scripts"),
            ("׳׳", "no_letter_or_digit"),
        ],
    );
}

/// Each main letter of CLDR's that is refused in a script that is on by default, with the reason.
const REFUSED: [(&str, &str); 9] = [
    ("ǀ", "a click that looks like | or l"),
    ("ǁ", "a click that looks like || or ll"),
    ("ǃ", "a click that looks like !"),
    ("ʔ", "a glottal stop that looks like ?"),
    ("ଅ:", "spelt with an ASCII colon for the visarga, and accepted with the visarga itself"),
    ("ଆ:", "the same"),
    ("ଏ:", "the same"),
    ("\u{200C}", "invisible, so accepted only beside a virama or between Arabic letters"),
    ("\u{200D}", "invisible, so accepted only beside a virama"),
];

/// Unicode lists these for limited use, and they are a source of disguises.
const OFF_BY_DEFAULT: [&str; 10] = [
    "Adlam",
    "Canadian_Aboriginal",
    "Chakma",
    "Cherokee",
    "Nko",
    "Ol_Chiki",
    "Syriac",
    "Tifinagh",
    "Vai",
    "Yi",
];

fn read(file: &str) -> String {
    let folder = env::var_os("UCD_DIR").expect("UCD_DIR names a folder of Unicode's files");
    fs::read_to_string(Path::new(&folder).join(file)).unwrap()
}

fn character(hex: &str) -> char {
    char::from_u32(u32::from_str_radix(hex.trim(), 16).unwrap()).unwrap()
}

#[test]
#[ignore = "needs Scripts.txt and CLDR's main exemplars, as cldr-exemplars.tsv, in UCD_DIR"]
fn every_main_letter_of_a_default_script_is_accepted_but_a_few() {
    let (policy, scripts, exemplars) =
        (NamePolicy::default(), read("Scripts.txt"), read("cldr-exemplars.tsv"));
    let rows = scripts.lines().filter_map(|line| line.split('#').next()?.split_once(';'));
    let off: Vec<_> = (rows.filter(|(_, script)| OFF_BY_DEFAULT.contains(&script.trim())))
        .map(|(range, _)| range.split_once("..").unwrap_or((range, range)))
        .map(|(first, last)| character(first)..=character(last))
        .collect();

    let mut refused = BTreeSet::new();
    for (_, letters) in exemplars.lines().filter_map(|line| line.split_once('\t')) {
        let letters: Vec<String> =
            letters.split(',').map(|it| it.split_whitespace().map(character).collect()).collect();
        if letters
            .iter()
            .flat_map(|it| it.chars())
            .any(|c| off.iter().any(|range| range.contains(&c)))
        {
            continue;
        }
        // A mark needs a letter of its language to sit on.
        let bases: Vec<_> =
            letters.iter().filter(|it| policy.parse(&it.repeat(2)).is_ok()).take(9).collect();
        for letter in letters.iter().flat_map(|it| [it.clone(), it.to_uppercase()]) {
            if bases.iter().all(|base| policy.parse(&format!("{base}{letter}{base}")).is_err()) {
                refused.insert(letter.to_lowercase());
            }
        }
    }
    assert_eq!(refused, REFUSED.iter().map(|(letter, _)| (*letter).to_owned()).collect());
}
