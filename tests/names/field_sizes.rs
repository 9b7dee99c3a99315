//! Limits in UTF-8 bytes and UTF-16 units.

use name_registry::name::{Length, LengthUnit, NameError, NamePolicy, PolicyError, Tags};

use crate::support::{assert_outcomes, random_strings};

fn with(length: Length) -> NamePolicy {
    NamePolicy::builder().length(length).build().unwrap()
}

#[test]
fn each_limit_counts_the_display_name_in_its_own_unit() {
    let bytes = with(Length::code_points(2..=20).with_max_utf8_bytes(31));
    let units = with(Length::default().with_max_utf16_units(16));
    let excess = |policy: &NamePolicy, name: &str| match policy.parse(name) {
        Err(NameError::TooLong { length, max, unit, .. }) => Some((length, max, unit)),
        other => other.map(|_| None).unwrap(),
    };
    assert_eq!(excess(&bytes, "Екатерина Васильева"), Some((37, 31, LengthUnit::Utf8Bytes)));
    assert_eq!(excess(&bytes, &"a".repeat(21)), Some((21, 20, LengthUnit::CodePoints)));
    assert_eq!(excess(&bytes, "  Екатерина   Василь "), None);
    assert_eq!(excess(&units, "Екатерина Васильева"), Some((19, 16, LengthUnit::Utf16Units)));
    assert_eq!(excess(&units, &"𠮷".repeat(9)), Some((18, 16, LengthUnit::Utf16Units)));
    assert_eq!(excess(&units, &"𠮷".repeat(8)), None);
}

#[test]
fn a_name_leaves_room_for_its_tag() {
    let builder = with(Length::default().with_max_utf8_bytes(13)).to_builder();
    let policy = builder.tags(Tags::drawn(4).or_chosen()).build().unwrap();
    assert_outcomes(
        &policy,
        &[("Вася", "ok"), ("Вася#0001", "ok"), ("Вася1", "too_long"), ("Вася1#0001", "too_long")],
    );
    assert!(policy.to_builder().build().unwrap().parse("Вася").is_ok());
}

#[test]
fn nothing_that_is_accepted_is_over_a_limit() {
    let policy = with(Length::default().with_max_utf8_bytes(9).with_max_utf16_units(4));
    for name in random_strings(7, 20_000).filter_map(|input| policy.parse(&input).ok()) {
        let shown = name.display();
        assert!(shown.len() <= 9 && shown.encode_utf16().count() <= 4, "{name:?}");
    }
}

#[test]
fn a_limit_that_no_name_can_keep_is_refused() {
    let builder = |length| NamePolicy::builder().length(length);
    let no_bytes = builder(Length::default().with_max_utf8_bytes(0));
    assert_eq!(no_bytes.build().unwrap_err(), PolicyError::NoRoom(LengthUnit::Utf8Bytes));
    let only_a_tag = builder(Length::default().with_max_utf16_units(5)).tags(Tags::drawn(4));
    assert_eq!(only_a_tag.build().unwrap_err(), PolicyError::NoRoom(LengthUnit::Utf16Units));
    assert!(with(Length::weighted(4..=16).with_max_utf16_units(2)).parse("기사").is_ok());
}
