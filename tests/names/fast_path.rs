//! The table gives exactly what the plain pipeline gives, refusals included.

use name_registry::name::{Length, NamePolicy, Permission, Script};

use crate::support::random_strings;

struct Both(NamePolicy, NamePolicy);

impl Both {
    fn new(policy: NamePolicy) -> Self {
        let plain = policy.without_fast_path();
        Self(policy, plain)
    }

    fn assert_parse_alike(&self, input: &str) {
        assert_eq!(self.0.parse(input), self.1.parse(input), "{input:?}");
    }

    fn assert_adopt_alike(&self, input: &str) {
        assert_eq!(self.0.adopt(input), self.1.adopt(input), "{input:?}");
    }
}

#[test]
fn on_every_code_point() {
    let both = Both::new(NamePolicy::default());
    for character in '\0'..=char::MAX {
        both.assert_parse_alike(&character.to_string());
    }
}

#[test]
fn on_the_basic_plane_after_a_letter() {
    let both = Both::new(NamePolicy::default());
    for character in '\0'..='\u{FFFF}' {
        both.assert_adopt_alike(&format!("Q{character}"));
    }
}

#[test]
fn on_every_class_of_character_under_each_preset() {
    for both in [NamePolicy::ascii(), NamePolicy::korean()].map(Both::new) {
        for character in ('\0'..='\u{3400}').chain('\u{F900}'..='\u{FFFF}') {
            both.assert_parse_alike(&format!("abc{character}"));
        }
    }
}

#[test]
fn on_random_strings_under_several_policies() {
    let custom = NamePolicy::builder()
        .scripts([Script::Latin, Script::Han, Script::Hangul, Script::Tamil])
        .length(Length::weighted(3..=6))
        .loose_jamo(Permission::Refused)
        .punctuation("_’")
        .extra_characters("★ιカ\u{94D}");
    let default = Both::new(NamePolicy::default());
    let others =
        [NamePolicy::ascii(), NamePolicy::korean(), custom.build().unwrap()].map(Both::new);
    for (input, other) in random_strings(1, 30_000).zip(others.iter().cycle()) {
        default.assert_parse_alike(&input);
        default.assert_adopt_alike(&input);
        other.assert_parse_alike(&input);
    }
}

#[test]
fn on_every_short_row_of_marks_and_joiners() {
    let length = Length::code_points(2..=5).with_max_utf8_bytes(13);
    let both = Both::new(NamePolicy::builder().length(length).build().unwrap());
    for alphabet in [
        "นาำ\u{E35}\u{E38}\u{E3A}\u{E48}\u{E4C}\u{E4D}\u{200D}",
        "ක \u{DCA}\u{DCF}\u{DD9}\u{200C}\u{200D}",
        "கஒ1\u{BBE}\u{BC6}\u{BCD}\u{BD7}\u{200D}",
    ] {
        let mut rows = vec![alphabet.chars().take(1).collect::<String>()];
        for _ in 0..4 {
            let longer = |row| alphabet.chars().map(move |last| format!("{row}{last}"));
            rows = rows.iter().flat_map(longer).collect();
            for row in &rows {
                both.assert_parse_alike(row);
            }
        }
    }
}

#[test]
fn on_long_names_whose_keys_grow() {
    let both = Both::new(NamePolicy::default());
    for character in ["m", "Ю", "ㅒ", "Ǆ", "ΐ", "ガ", "ำ", "a"] {
        for count in 1..=513 / character.len() {
            both.assert_adopt_alike(&character.repeat(count));
        }
    }
}

#[test]
#[ignore = "slow: about a minute without optimisation"]
fn on_every_letter_followed_by_every_mark_or_jamo() {
    let both = Both::new(NamePolicy::default());
    let policy = &both.0;
    let small_scripts =
        || ('\0'..='\u{3200}').chain(['가', '각', '王']).chain('\u{FF00}'..='\u{FFEF}');
    let code = |text: String| policy.parse(&text).err().map(|error| error.code());
    let is_mark = |c: &char| code(c.to_string()) == Some("misplaced_mark");
    let followers: Vec<char> = small_scripts().filter(is_mark).chain('ㄱ'..='ㅣ').collect();
    let firsts = small_scripts().filter(|c| code(format!("{c}1")).is_none() || is_mark(c));
    for first in firsts {
        for second in &followers {
            both.assert_adopt_alike(&format!("q{first}{second}"));
        }
    }
}
