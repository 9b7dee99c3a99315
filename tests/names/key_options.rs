//! Each key option changes what it says and leaves the rest.

use name_registry::name::{
    Case, LookAlikes, NamePolicy, NamePolicyBuilder, Normalization, Separators,
};

use crate::support::Relation::{self, Distinct, Same, Twin};
use crate::support::{random_strings, relation};

#[track_caller]
fn assert_relations(builder: NamePolicyBuilder, pairs: &[(&str, &str, Relation)]) {
    let policy = builder.build().unwrap();
    for (a, b, expected) in pairs {
        assert_eq!(relation(&policy, a, b), *expected, "{a} and {b}");
    }
}

#[test]
fn case_sensitive() {
    assert_relations(
        NamePolicy::builder().case(Case::Sensitive),
        &[
            ("Bob", "BOB", Distinct),
            ("Bob", "Ｂｏｂ", Same),
            ("BOB", "B0B", Twin),
            ("ışık", "işik", Twin),
        ],
    );
}

#[test]
fn nfc_keeps_width_variants_as_look_alikes() {
    let nfc = NamePolicy::builder().normalization(Normalization::Nfc);
    assert_relations(nfc.clone(), &[("Bob", "Ｂｏｂ", Twin), ("Zoë", "ZOE\u{308}", Same)]);
    assert_relations(nfc.look_alikes(LookAlikes::Off), &[("Bob", "Ｂｏｂ", Distinct)]);
}

#[test]
fn separators_ignored() {
    assert_relations(
        NamePolicy::builder().separators(Separators::Ignored),
        &[
            ("Knight_One", "knight one", Same),
            ("K.n-i’g·ht", "Knight", Same),
            ("Knight_0ne", "KnightOne", Twin),
            ("Dʻarc", "D'arc", Twin),
            ("ルーク", "ルク", Distinct),
            ("דויד", "דוד", Distinct),
        ],
    );
}

#[test]
fn rn_and_m_apart() {
    assert_relations(
        NamePolicy::builder().look_alikes(LookAlikes::ExceptRn),
        &[
            ("Arnie", "Amie", Distinct),
            ("Arnie", "AMie", Distinct),
            ("TOM", "ТОМ", Twin),
            ("Tom", "T0M", Twin),
        ],
    );
}

#[test]
fn without_look_alikes_the_keys_are_equal() {
    let policy = NamePolicy::builder().look_alikes(LookAlikes::Off).build().unwrap();
    assert_eq!(relation(&policy, "BOB", "B0B"), Distinct);
    for name in random_strings(8, 500).filter_map(|input| policy.adopt(&input).ok()) {
        assert_eq!(name.look_key(), name.name_key());
    }
}
