//! Agreement with Unicode's own data and conformance files.

use std::collections::HashMap;
use std::path::Path;
use std::{env, fs};

use name_registry::name::{Name, NamePolicy};

fn rows(file: &str) -> Vec<Vec<String>> {
    let folder = env::var_os("UCD_DIR").expect("UCD_DIR names a folder of Unicode 16.0.0 files");
    let text = fs::read_to_string(Path::new(&folder).join(file)).unwrap();
    let data = text.lines().filter_map(|line| line.split('#').next()).filter(|it| it.contains(';'));
    data.map(|line| line.split(';').map(|field| field.trim().to_owned()).collect()).collect()
}

fn decode(field: &str) -> String {
    let numbers = field.split_whitespace().map(|hex| u32::from_str_radix(hex, 16).unwrap());
    numbers.map(|number| char::from_u32(number).unwrap()).collect()
}

/// Between digits, so that trimming plays no part and nothing composes with the text.
fn adopt_inside(policy: &NamePolicy, text: &str) -> Name {
    policy.adopt(&format!("2{text}2")).unwrap()
}

#[test]
#[ignore = "needs the Unicode 16.0.0 data files in UCD_DIR"]
fn name_key_is_nfkc_casefold_apart_from_turkish_i() {
    let mut folded = HashMap::new();
    for row in rows("DerivedNormalizationProps.txt").iter().filter(|row| row[1] == "NFKC_CF") {
        let ends: Vec<char> = decode(&row[0].replace("..", " ")).chars().collect();
        folded.extend((ends[0]..=ends[ends.len() - 1]).map(|c| (c, decode(&row[2]))));
    }
    assert!(folded.len() > 10_000);

    let policy = NamePolicy::default();
    let differing: Vec<char> = ('\u{1}'..=char::MAX)
        .filter(|character| {
            let text = character.to_string();
            let expected = format!("2{}2", folded.get(character).unwrap_or(&text));
            adopt_inside(&policy, &text).name_key() != expected
        })
        .collect();
    assert_eq!(differing, ['İ', 'ı', '𝚤']);
    for character in differing {
        assert_eq!(policy.adopt(&character.to_string()).unwrap().name_key(), "i");
    }
}

#[test]
#[ignore = "needs the Unicode 16.0.0 data files in UCD_DIR"]
fn each_row_of_the_normalization_test_has_one_key_and_its_nfc_for_display() {
    let policy = NamePolicy::default();
    let rows = rows("NormalizationTest.txt");
    assert!(rows.len() > 19_000);
    for row in rows {
        let forms: Vec<String> = row[..5].iter().map(|field| decode(field)).collect();
        let names: Vec<Name> = forms.iter().map(|form| adopt_inside(&policy, form)).collect();
        let nfc = forms[1].replace(['\u{A0}', '\u{3000}'], " ");
        assert_eq!(names[0].display(), format!("2{nfc}2"), "{row:?}");
        assert!(names[..3].iter().all(|name| *name == names[0]), "{row:?}");
        assert!(names.iter().all(|name| name.name_key() == names[0].name_key()), "{row:?}");
    }
}
