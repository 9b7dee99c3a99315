//! Stored keys must outlive every update. If a test here fails, keys have changed: restore them,
//! or give the scheme a new revision. Never just paste in the new value.

use std::fmt::Write;

use name_registry::name::NamePolicy;
use sha2::{Digest, Sha256};

use crate::support::{characters, every_scheme};

fn digest<'a>(cases: impl Iterator<Item = (&'a NamePolicy, String)>) -> String {
    let mut hasher = Sha256::new();
    for (policy, input) in cases {
        hasher.update(match policy.adopt(&input) {
            Ok(name) => format!("{name}\0{}\0{}\0", name.name_key(), name.look_key()),
            Err(error) => format!("{}\0", error.code()),
        });
    }
    hasher.finalize()[..16].iter().fold(String::new(), |mut hex, byte| {
        write!(hex, "{byte:02x}").unwrap();
        hex
    })
}

/// Runs of neighbouring code points keep this quick, and bring in composition and reordering.
fn runs(characters: impl Iterator<Item = char>) -> Vec<String> {
    let characters: Vec<char> = characters.filter(|&c| c != '\0').collect();
    characters.chunks(16).map(String::from_iter).collect()
}

#[test]
fn default_keys_of_every_character_are_pinned() {
    let policy = NamePolicy::default();
    let cases = runs('\0'..=char::MAX).into_iter().map(|run| (&policy, run));
    assert_eq!(digest(cases), "a400323c7f1e3af6171ddb285afd6882");
}

#[test]
fn keys_of_every_scheme_are_pinned() {
    let policies = every_scheme();
    let runs = runs(('\0'..='\u{33FF}').chain('\u{FB00}'..='\u{FFFF}'));
    let cases =
        policies.iter().flat_map(|policy| runs.iter().map(move |run| (policy, run.clone())));
    assert_eq!(digest(cases), "c8dcca7be20b99f3ac591b60390c737c");
}

#[test]
fn scheme_texts_are_pinned() {
    let texts: Vec<_> = every_scheme().iter().map(|it| it.key_scheme().to_string()).collect();
    let mut expected = Vec::new();
    for start in [
        "u16/r1/nfkc/fold/sep",
        "u16/r1/nfkc/fold/nosep",
        "u16/r1/nfkc/case/sep",
        "u16/r1/nfkc/case/nosep",
        "u16/r1/nfc/fold/sep",
        "u16/r1/nfc/fold/nosep",
        "u16/r1/nfc/case/sep",
        "u16/r1/nfc/case/nosep",
    ] {
        expected.extend(["look", "look-rn", "nolook"].map(|end| format!("{start}/{end}")));
    }
    assert_eq!(texts, expected);
    for preset in [NamePolicy::default(), NamePolicy::ascii(), NamePolicy::korean()] {
        assert_eq!(preset.key_scheme().as_str(), "u16/r1/nfkc/fold/sep/look");
    }
}

#[test]
fn characters_newer_than_unicode_16_pass_through_as_starters() {
    // Later versions give U+A7CE a small letter, U+A7F1 a decomposition, and U+1ADD a combining
    // class that would let the acute reach the e.
    for policy in every_scheme() {
        for input in ["a\u{A7CE}", "a\u{A7F1}", "e\u{1ADD}\u{301}", "x\u{301}\u{1ADD}"] {
            let name = policy.adopt(input).unwrap();
            assert_eq!([name.display(), name.name_key(), name.look_key()], [input; 3]);
        }
    }
}

#[test]
fn no_character_that_a_player_may_use_imitates_a_placeholder() {
    let policy = NamePolicy::default();
    let suspects = runs(characters()).into_iter().filter(|run| has_mark(&policy, run));
    let mut found = 0;
    for run in suspects {
        for text in run.chars().map(String::from).filter(|text| has_mark(&policy, text)) {
            assert!(policy.parse(&format!("Player{text}48273659")).is_err(), "{text}");
            assert!(NamePolicy::builder().extra_characters(&text).build().is_err(), "{text}");
            assert!(NamePolicy::builder().punctuation(&text).build().is_err(), "{text}");
            found += 1;
        }
    }
    assert_eq!(found, 3, "# and its small and full-width forms");
}

fn has_mark(policy: &NamePolicy, text: &str) -> bool {
    policy
        .adopt(text)
        .is_ok_and(|name| name.name_key().contains('#') || name.look_key().contains('#'))
}
