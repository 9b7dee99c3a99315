//! What a refusal tells the player and the log.

use name_registry::name::{NameError, NamePolicy};

fn refuse(input: &str) -> NameError {
    NamePolicy::default().parse(input).unwrap_err()
}

#[test]
fn messages_name_the_character_and_its_position() {
    for (input, message) in [
        ("  기사<b>", "'<' (U+003C) at position 3 is not allowed in a name"),
        ("Zoe\u{308}\u{202E}", "U+202E at position 4 is an invisible or control character"),
        ("A", "the name needs at least 2 characters and has 1"),
    ] {
        assert_eq!(refuse(input).to_string(), message);
    }
}

#[test]
fn nothing_unprintable_and_no_name_reaches_a_message() {
    let unprintable = "\0\u{7}\n\r\t\u{1B}\u{7F}\u{85}\u{9B}\u{AD}\u{34F}\u{61C}\u{115F}\u{200B}\u{200D}\u{200F}\
        \u{2028}\u{202E}\u{2066}\u{2800}\u{3164}\u{FE0F}\u{FEFF}\u{FFA0}\u{E000}\u{E0041}\u{A7CE}\u{20DD}";
    for character in unprintable.chars() {
        let error = refuse(&format!("Secret{character}Name"));
        assert_eq!(error.character().unwrap().character, character);
        let printed = format!("{error} {error:?}");
        assert!(printed.chars().all(|c| matches!(c, ' '..='~')), "{printed:?}");
        assert!(!printed.contains("Secret"));
    }
}

#[test]
fn policies_and_errors_cross_threads() {
    let policy = NamePolicy::default();
    let error = std::thread::scope(|scope| scope.spawn(|| policy.parse("")).join().unwrap());
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.unwrap_err().into();
    assert_eq!(boxed.to_string(), "the name is blank");
}

#[cfg(feature = "serde")]
#[test]
fn json_has_what_a_client_needs_and_no_key() {
    use serde_json::{json, to_value};

    assert_eq!(to_value(NamePolicy::default().parse("B0B").unwrap()).unwrap(), json!("B0B"));
    assert_eq!(
        to_value(refuse("a\u{202E}")).unwrap(),
        json!({
            "code": "invisible_character",
            "message": "U+202E at position 2 is an invisible or control character",
            "character": "U+202E",
            "position": 2,
        })
    );
    assert_eq!(
        to_value(refuse("A")).unwrap(),
        json!({
            "code": "too_short",
            "message": "the name needs at least 2 characters and has 1",
            "length": 1,
            "limit": 2,
            "unit": "code_points",
        })
    );
}
