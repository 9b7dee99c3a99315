//! The default rules in detail, the options that change them, and policies that cannot be built.

use std::ops::RangeInclusive;

use name_registry::name::{Length, NamePolicy, Permission, PolicyError, Script};

use crate::support::assert_outcomes;

#[test]
fn scripts_mix_only_as_languages_do() {
    assert_outcomes(
        &NamePolicy::default(),
        &[
            ("金민수Kim", "ok"),
            ("桜さくらサクラSakura", "ok"),
            ("王ㄅㄆwang", "ok"),
            ("Иван·7・Петров", "ok"),
            ("민수さくら", "mixed_scripts"),
            ("Kim 민수 サ", "mixed_scripts"),
            ("Ivan Иван", "mixed_scripts"),
            ("Иван王", "mixed_scripts"),
            ("abー", "ok"),
            ("ab\u{94D}", "mixed_scripts"),
        ],
    );
}

#[test]
fn marks_sit_on_letters_and_do_not_pile_up() {
    assert_outcomes(
        &NamePolicy::default(),
        &[
            ("Kq\u{300}\u{301}\u{302}\u{303}m", "ok"),
            ("K1\u{301}", "misplaced_mark"),
            ("K \u{301}a", "misplaced_mark"),
            ("Kq\u{301}\u{301}", "stacked_marks"),
            ("Ké\u{301}", "stacked_marks"),
            ("น\u{E49}\u{E49}า", "stacked_marks"),
            ("Ka\u{20DD}", "character_not_allowed"),
        ],
    );
}

#[test]
fn joiners_need_a_reason() {
    assert_outcomes(
        &NamePolicy::default(),
        &[
            ("क्\u{200C}ष", "ok"),
            ("അവന്\u{200D}", "ok"),
            ("क्\u{200D}\u{200D}ष", "misplaced_joiner"),
            ("क\u{200C}ष", "misplaced_joiner"),
            ("علی\u{200D}رضا", "misplaced_joiner"),
            ("علی\u{200C}", "misplaced_joiner"),
            ("\u{200C}علی", "misplaced_joiner"),
        ],
    );
}

#[test]
fn length_is_measured_on_the_display_name() {
    let longest = format!("  {}  ", "e\u{301}".repeat(32));
    assert_outcomes(
        &NamePolicy::default(),
        &[(&longest, "ok"), ("ㅋ", "too_short"), ("あ", "too_short")],
    );
    let policy = NamePolicy::builder().length(Length::code_points(2..=3)).build().unwrap();
    assert_outcomes(&policy, &[("王", "too_short"), ("王王王", "ok"), ("a  bc", "too_long")]);
}

#[test]
fn wide_characters_weigh_two() {
    let policy = NamePolicy::builder().length(Length::weighted(4..=4)).build().unwrap();
    let names = ["기사", "기ab", "王様", "ルー", "ㅋㅋ", "ＡＢ", "ｶｲﾄｰ", "Иван", "Zoë1"];
    assert_outcomes(&policy, &names.map(|name| (name, "ok")));
}

#[test]
fn the_ascii_preset_takes_nothing_else() {
    let policy = NamePolicy::ascii();
    let taken: String = ('!'..='\u{FFFF}')
        .filter(|c| policy.parse(&format!("aq{c}z")).is_ok_and(|name| name.display().contains(*c)))
        .collect();
    assert_eq!(taken, "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz");
    assert_outcomes(
        &policy,
        &[("ab", "too_short"), (" a b ", "space_not_allowed"), ("Zoë", "script_not_allowed")],
    );
}

#[test]
fn the_korean_preset() {
    assert_outcomes(
        &NamePolicy::korean(),
        &[
            ("기사", "ok"),
            ("Dark기사99", "ok"),
            ("\u{1112}\u{1161}\u{11AB}글", "ok"),
            ("별", "too_short"),
            ("가나다라마바사아", "ok"),
            ("가나다라마바사아1", "too_long"),
            ("기사ㅋㅋ", "loose_jamo"),
            ("기사\u{FFBB}", "loose_jamo"),
            ("검은 기사", "space_not_allowed"),
            ("검은_기사", "character_not_allowed"),
            ("騎士", "script_not_allowed"),
            ("기사１", "script_not_allowed"),
        ],
    );
}

#[test]
fn listed_characters_join_any_script() {
    let builder =
        NamePolicy::builder().punctuation("[]").extra_characters("★").extra_characters("Ω");
    assert_outcomes(
        &builder.build().unwrap(),
        &[
            ("[GM]★별★", "ok"),
            ("Ωmega", "ok"),
            ("a_b", "character_not_allowed"),
            ("★★", "no_letter_or_digit"),
        ],
    );
}

#[test]
fn host_checks_run_last_and_in_order() {
    let policy = NamePolicy::builder()
        .check(|name| if name.name_key().starts_with('x') { Err("no_x") } else { Ok(()) })
        .check(|name| if name.display().ends_with('9') { Err("no_nine") } else { Ok(()) })
        .build()
        .unwrap();
    assert_outcomes(
        &policy,
        &[("X9", "no_x"), ("a9", "no_nine"), ("x", "too_short"), ("ab", "ok")],
    );
    assert!(policy.adopt("X9").is_ok());
}

#[test]
fn a_policy_that_contradicts_itself_is_not_built() {
    let builder = NamePolicy::builder;
    for range in [0..=5, RangeInclusive::new(6, 5), 1..=513] {
        let error = builder().length(Length::code_points(range)).build().unwrap_err();
        assert!(matches!(error, PolicyError::LengthRange { .. }));
    }
    let no_jamo = builder().loose_jamo(Permission::Refused);
    for (options, expected) in [
        (builder().scripts([] as [Script; 0]), PolicyError::NoScripts),
        (builder().punctuation("-a"), PolicyError::NotPunctuation('a')),
        (no_jamo.extra_characters("ㅋ"), PolicyError::JamoRefused('ㅋ')),
        (builder().extra_characters("\u{2126}"), PolicyError::NotNormalized('\u{2126}')),
        (builder().extra_characters("\u{A7CE}"), PolicyError::Unassigned('\u{A7CE}')),
        (builder().extra_characters("＃"), PolicyError::PlaceholderMark('＃')),
    ] {
        assert_eq!(options.build().unwrap_err(), expected);
    }
}

#[test]
fn a_policy_that_allows_an_invisible_character_is_not_built() {
    for character in
        "\0\t \u{A0}\u{AD}\u{200D}\u{202E}\u{2800}\u{3164}\u{FE0F}\u{E000}\u{1D159}".chars()
    {
        let (builder, text) = (NamePolicy::builder, character.to_string());
        for options in [builder().extra_characters(&text), builder().punctuation(&text)] {
            let error = options.build().unwrap_err();
            assert_eq!(error, PolicyError::Invisible(character));
            assert!(error.to_string().starts_with("U+"));
        }
    }
}
