//! Keys without validation, and the limits that even they have.

use name_registry::name::{MAX_NAME_BYTES, NameError, NamePolicy};

#[test]
fn takes_what_parse_refuses() {
    let policy = NamePolicy::korean();
    let long = "a".repeat(MAX_NAME_BYTES);
    for input in ["★별★", "😀", "a\tb", "a\u{1B}b", "Player#48273659", "x", "Knіght", &long]
    {
        assert!(policy.parse(input).is_err(), "{input:?}");
        assert_eq!(policy.adopt(input).unwrap().display(), input);
    }
}

#[test]
fn invisible_characters_do_not_hide_a_name() {
    let policy = NamePolicy::default();
    let clean = policy.parse("Dark Knight").unwrap();
    for input in
        ["\u{FEFF}Dark Knight\r\n", "Dark \u{200B} Knight \u{3164}", "Da\u{2065}rk\u{2003}Knight"]
    {
        let name = policy.adopt(input).unwrap();
        assert_eq!((name.name_key(), name.look_key()), (clean.name_key(), clean.look_key()));
    }
}

#[test]
fn refuses_only_what_cannot_be_stored() {
    let policy = NamePolicy::default();
    for blank in ["", "   ", "\u{3164}", "\u{3164} \u{200B}", "\t\r\n"] {
        assert_eq!(policy.adopt(blank), Err(NameError::Blank), "{blank:?}");
    }
    let nul = policy.adopt("ab\0").unwrap_err().character().unwrap();
    assert_eq!((nul.character, nul.position), ('\0', 3));
    assert_eq!(policy.adopt(&"ﷺ".repeat(32)), Err(NameError::ExpandsTooFar));
}

#[test]
fn the_byte_limit_comes_before_every_other_rule() {
    let policy = NamePolicy::default();
    for filler in ["a", " ", "\0"] {
        let input = filler.repeat(MAX_NAME_BYTES + 1);
        assert_eq!(policy.adopt(&input), Err(NameError::TooManyBytes));
        assert_eq!(policy.parse(&input), Err(NameError::TooManyBytes));
    }
}

#[test]
fn a_display_name_can_always_be_adopted_again() {
    // NFC takes this letter apart, from three bytes to six.
    let policy = NamePolicy::default();
    let longest = policy.adopt(&"\u{958}".repeat(85)).unwrap();
    assert_eq!(policy.adopt(longest.display()), Ok(longest));
    assert_eq!(policy.adopt(&"\u{958}".repeat(86)), Err(NameError::ExpandsTooFar));
}
