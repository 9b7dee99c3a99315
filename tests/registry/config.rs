//! Rules from a file, and classes that are not listed.

use std::time::Duration;

use name_registry::name::{
    Case, Length, LookAlikes, Normalization, Permission, Script, Separators, Tags, WithWords,
};
use serde_json::json;

use crate::game::*;

fn from_json<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T, String> {
    serde_json::from_str(&value.to_string()).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_same(read: &Rules, built: &Rules) {
    assert_eq!(format!("{read:?}"), format!("{built:?}"));
}

#[test]
fn what_is_left_out_has_its_default() {
    assert_same(&from_json(&json!({})).unwrap(), &Rules::default());
    assert_same(
        &from_json(&json!({ "cooldown": "30d", "retention": null })).unwrap(),
        &Rules::default().with_cooldown(30 * DAY),
    );
    assert_same(
        &from_json(&json!({ "policy": { "preset": "korean", "length": { "max": 12 } } })).unwrap(),
        &Rules::default().with_policy(
            NamePolicy::korean().to_builder().length(Length::weighted(4..=12)).build().unwrap(),
        ),
    );

    let takes_one_syllable =
        |length| from_json::<NamePolicy>(&json!({ "length": length })).unwrap().parse("별").is_ok();
    let lengths =
        [json!({ "max": 9 }), json!({ "min": 2 }), json!({ "min": 2, "or_one_syllable": true })];
    assert_eq!(lengths.map(takes_one_syllable), [true, false, true]);
}

#[test]
fn every_field_does_what_its_method_does() {
    let read: Rules = toml::from_str(
        r#"
        cooldown = "30 days"
        rename_hold = "2w"
        release_hold = { from = "1d 12h", to = "2d" }
        release_hold_quota = 3
        hold_quota = 4
        reservation_lifetime = "1m"
        request_lifetime = "5d"
        retention = "400d"
        wait_limit = "250ms"
        placeholder_prefix = "모험가"

        [policy]
        length = { min = 3, max = 20, unit = "weight" }
        scripts = ["hangul", "latin"]
        spaces = "refused"
        punctuation = "_"
        loose_jamo = "refused"
        extra_characters = "★"
        tags = { digits = 3, or_chosen = true }
        case = "sensitive"
        normalization = "nfc"
        separators = "ignored"
        look_alikes = "except_rn"
        "#,
    )
    .unwrap();
    let policy = NamePolicy::builder()
        .length(Length::weighted(3..=20))
        .scripts([Script::Hangul, Script::Latin])
        .spaces(Permission::Refused)
        .punctuation("_")
        .loose_jamo(Permission::Refused)
        .extra_characters("★")
        .tags(Tags::drawn(3).or_chosen())
        .case(Case::Sensitive)
        .normalization(Normalization::Nfc)
        .separators(Separators::Ignored)
        .look_alikes(LookAlikes::ExceptRn);
    let built = Rules::default()
        .with_policy(policy.build().unwrap())
        .with_cooldown(30 * DAY)
        .with_rename_hold(HoldLength::Exactly(14 * DAY))
        .with_release_hold(HoldLength::Between(36 * HOUR, 2 * DAY))
        .with_release_hold_quota(3)
        .with_hold_quota(4)
        .with_reservation_lifetime(HOUR / 60)
        .with_request_lifetime(5 * DAY)
        .with_retention(400 * DAY)
        .with_wait_limit(Duration::from_millis(250))
        .with_placeholder_prefix("모험가");
    assert_same(&read, &built);
    assert_same(&from_json(&json!(built)).unwrap(), &built);
    assert_eq!(read.policy().parse("Arin#007").unwrap().tag(), Some("007"));
}

#[test]
fn word_lists_are_written_out_or_read_from_files() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{FEFF}시발\r\n\r\nrude,,\r\n").unwrap();
    let settings = json!({ "words": {
        "ban": { "substring": { "file": file.path() }, "token": ["ass"], "whole_name": ["null"] },
        "reserve": { "substring": ["faker"], "token": ["gm"], "whole_name": ["admin"] },
        "allow": ["시발점"],
    } });
    let policy: NamePolicy = from_json(&settings).unwrap();
    let codes = |names: [&str; 4]| {
        names.map(|name| policy.parse(name).map_or_else(|error| error.code(), |_| "ok"))
    };
    assert_eq!(codes(["시발놈", "Prudent", "Big Ass", "Null"]), ["banned_word"; 4]);
    assert_eq!(codes(["T1Fakerz", "GM Kim", "Admin", "Admin7"]), ["reserved_word"; 4]);
    assert_eq!(codes(["시발점", "Class", "Sigma", "Admin Kim"]), ["ok"; 4]);

    // "시발" as Korean Windows saves it.
    std::fs::write(&file, b"\xBD\xC3\xB9\xDF").unwrap();
    let error = from_json::<NamePolicy>(&settings).unwrap_err();
    assert!(error.contains(file.path().to_str().unwrap()) && error.contains("UTF-8"), "{error}");
}

#[test]
fn an_unknown_field_or_an_impossible_value_is_an_error_that_names_it() {
    for (rules, names) in [
        (r#"cooldwon = "1d""#, "cooldwon: unknown field"),
        (
            "cooldown = 30",
            "cooldown: invalid type: integer `30`, expected a duration with its unit",
        ),
        (r#"cooldown = "30""#, r#"cooldown: "30" is not a duration"#),
        (r#"cooldown = "-1d""#, r#"cooldown: "-1d" is not a duration"#),
        (r#"retention = "0s""#, "retention: the retention must be from a millisecond"),
        (r#"cooldown = "18446744073709551615s 1000000000ns""#, "longer than a hundred years"),
        (r#"cooldown = "584542046090y 19782015s500ms 500ms""#, "longer than a hundred years"),
        (r#"wait_limit = "999999999999y""#, "wait_limit"),
        (
            r#"release_hold = { from = "2d", to = "1d" }"#,
            "release_hold: the hold's longest length is less",
        ),
        (r#"rename_hold = { from = "2d" }"#, "rename_hold: missing field `to`"),
        ("release_hold_quota = 0", "release_hold_quota: the release hold quota must be from 1"),
        ("hold_quota = -1", "hold_quota: invalid value"),
        (r#"placeholder_prefix = """#, "placeholder_prefix: the placeholder prefix is empty"),
        (r#"policy = "korean""#, "policy: invalid type"),
        (r#"policy.preset = "Korea""#, "policy.preset: unknown variant `Korea`"),
        (r#"policy.scripts = ["latin", "elvish"]"#, "policy.scripts[1]: unknown variant `elvish`"),
        ("policy.length = { min = 5, max = 4 }", "policy: the length 5..=4"),
        ("policy.tags.digits = 9", "policy: a tag must have from 1 to 6 digits"),
        (r#"policy.words.ban = ["bad"]"#, "policy.words.ban: `whole_name`, `token` or `substring`"),
        ("policy.spaces = false", r#"policy.spaces: "allowed" or "refused""#),
        (r#"policy.words.ban.token = "bad.txt""#, "policy.words.ban.token: invalid type"),
        (r#"policy.words.allow.file = "missing.txt""#, "policy.words.allow: missing.txt"),
    ] {
        let file = format!("[classes.guild]\n{rules}");
        let json = toml::from_str(&file).unwrap();
        let errors = [
            toml::from_str::<PgNameRegistry>(&file).unwrap_err().to_string(),
            from_json::<PgNameRegistry>(&json).unwrap_err(),
        ];
        for error in errors {
            // TOML puts the line between the path and the cause.
            assert!(
                error.starts_with("classes.guild")
                    && names.split(": ").all(|part| error.contains(part)),
                "{error}"
            );
        }
    }
    for (file, names) in [
        ("[class.guild]", "unknown field `class`"),
        ("[classes.'a:b']", r#""a:b": the class contains ':'"#),
    ] {
        let error = toml::from_str::<AsyncPgNameRegistry>(file).unwrap_err().to_string();
        assert!(error.contains(names), "{error}");
    }
}

#[test]
fn an_empty_file_of_rules_is_an_error() {
    for file in ["", "\u{FEFF}", " \r\n", "# Filled in at deployment.", "[classes]"] {
        let error = toml::from_str::<PgNameRegistry>(file).unwrap_err().to_string();
        assert!(error.contains("the rules are empty"), "{file:?}: {error}");
    }
    assert!(
        from_json::<AsyncPgNameRegistry>(&json!({})).unwrap_err().contains("the rules are empty")
    );
}

#[test]
fn a_unit_that_could_be_minutes_or_months_is_an_error_that_names_both() {
    for (rules, spellings) in [
        (json!({ "retention": "6m" }), r#""6 min" or "6 months""#),
        (json!({ "cooldown": " 1 m " }), r#""1 min" or "1 months""#),
        (json!({ "request_lifetime": "1y 6m" }), r#""6 min" or "6 months""#),
        (json!({ "rename_hold": "3m" }), r#""3 min" or "3 months""#),
        (json!({ "release_hold": { "from": "1d", "to": "2m15d" } }), r#""2 min" or "2 months""#),
        (json!({ "reservation_lifetime": "5M" }), r#""5 min" or "5 months""#),
        (json!({ "wait_limit": "1M" }), r#""1 min" or "1 months""#),
    ] {
        let error = from_json::<Rules>(&rules).unwrap_err();
        assert!(error.contains(spellings), "{error}");
    }

    let month = Duration::from_secs(2_630_016);
    for (text, length) in [
        ("6 min", HOUR / 10),
        ("6 months", 6 * month),
        ("6M", 6 * month),
        ("1h 30m", HOUR * 3 / 2),
        ("1d30m", DAY + HOUR / 2),
        ("500ms", HOUR / 7200),
        ("100 years", 36_525 * DAY),
    ] {
        let read = from_json(&json!({ "retention": text })).unwrap();
        assert_same(&read, &Rules::default().with_retention(length));
    }
    assert!(from_json::<Rules>(&json!({ "retention": "100 years 1d" })).is_err());
}

#[test]
fn field_sizes_and_mixed_scripts_are_read_and_written_back() {
    let file = "
        [policy]
        length = { max_utf8_bytes = 31, max_utf16_units = 16 }
        mixed_scripts = 'allowed'
        [kind_rules.guild]
        policy.preset = 'default'
        [kind_rules.pet]
        policy.length.max = 8";
    let read: PgNameRegistry = toml::from_str(&file.replace('[', "[classes.name.")).unwrap();
    let again: PgNameRegistry = toml::from_str(&toml::to_string(&read).unwrap()).unwrap();
    let namespace = Namespace::new("world-1", "name").unwrap();
    assert_same(again.rules(&namespace), read.rules(&namespace));

    let policy = again.rules(&namespace).policy();
    let length = Length::default().with_max_utf8_bytes(31).with_max_utf16_units(16);
    assert_eq!((policy.length(), policy.mixed_scripts()), (length, Permission::Allowed));
    assert!(from_json::<NamePolicy>(&json!({ "length": { "unit": "utf8_bytes" } })).is_err());
}

#[test]
fn a_registry_is_written_as_the_file_that_reads_it_back() {
    let names: PgNameRegistry =
        toml::from_str(include_str!("../../examples/rules/names.toml")).unwrap();
    let odd = Rules::default().with_cooldown(31 * DAY).with_wait_limit(Duration::from_micros(1500));
    let (names, guilds) =
        (names.with_class("odd", odd).unwrap(), Namespace::new("world-1", "guild").unwrap());

    let file = toml::to_string(&names).unwrap();
    assert!(file.contains(r#"cooldown = "31d""#) && !file.contains("admin"), "{file}");
    assert_eq!(file, toml::to_string(&AsyncPgNameRegistry::from(names.clone())).unwrap());
    let without_words: PgNameRegistry = toml::from_str(&file).unwrap();
    let with_words: PgNameRegistry =
        toml::from_str(&toml::to_string(&WithWords(&names)).unwrap()).unwrap();

    for namespace in [world(1), guilds, Namespace::new("world-1", "odd").unwrap()] {
        assert_same(without_words.rules(&namespace), names.rules(&namespace));
        assert_same(with_words.rules(&namespace), names.rules(&namespace));
    }
    let takes_gm = |names: &PgNameRegistry| names.rules(&world(1)).policy().parse("GM Kim").is_ok();
    assert_eq!([&names, &with_words, &without_words].map(takes_gm), [false, false, true]);

    let takes_others =
        |names: &PgNameRegistry| serde_json::json!(names).get("other_classes").is_some();
    assert_eq!([&with_words, &PgNameRegistry::default()].map(takes_others), [false, true]);
}

#[test]
fn a_file_that_lists_classes_refuses_others_on_every_way_in() {
    let mut game = Game::new();
    game.create(1, "Arin");
    game.names = toml::from_str("[classes.character]").unwrap();
    let (names, conn, before) = (&game.names, &mut game.connect(), game.dump());
    let typo = &Namespace::new("world-1", "charcter").unwrap();
    let (subject, owner) = (&Subject::creation(typo, &account(2), &character(2)), &character(1));

    for result in [
        names.check(conn, typo, "Mira").map(drop),
        names.claim(conn, subject, "Mira", &request()).map(drop),
        names.hold(conn, typo, &account(2), "Mira", DAY, &request()).map(drop),
        names
            .claim_all(conn, &[(&game.player(1), "Nova"), (subject, "Mira")], &request())
            .map(drop),
        names
            .transfer(conn, &game.player(1), Transfer::to(typo).with_name("Mira"), &request())
            .map(drop),
        names.export_account(conn, &account(1), &[(typo, owner)]).map(drop),
        names.erase_account(conn, &account(1), &[(typo, owner)]).map(drop),
        import::Import::new(names, typo, "job").map(drop).map_err(Error::from),
        import::drift(names, conn, typo, []).map(drop),
    ] {
        assert!(
            matches!(&result, Err(Error::InvalidInput(InvalidInput::UnknownClass(class))) if class == "charcter"),
            "{result:?}"
        );
    }
    assert_eq!((game.dump(), game.holder("Arin")), (before, Some(1)));

    for file in ["[other_classes]", "[classes.character]\n[other_classes]"] {
        assert!(toml::from_str::<PgNameRegistry>(file).unwrap().check(conn, typo, "Mira").is_ok());
    }
    // A class that is no longer listed is still swept.
    game.pass_time(30 * DAY);
    assert_eq!(
        toml::from_str::<PgNameRegistry>("[classes.guild]").unwrap().sweep(conn).unwrap().requests,
        1
    );
}

#[test]
fn each_word_list_says_whether_its_accents_count_and_is_written_back() {
    let read: NamePolicy = toml::from_str(
        r#"words.ban.token = ["shit", { words = ["ngu"], accents = "significant" }]"#,
    )
    .unwrap();
    let written: NamePolicy = from_json(&json!(WithWords(&read))).unwrap();
    for policy in [read, written] {
        let is_taken = ["Shít", "Ngu", "Mèo Ngủ"].map(|name| policy.parse(name).is_ok());
        assert_eq!(is_taken, [false, false, true]);
    }
}

#[test]
fn a_word_file_that_would_filter_nothing_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let [good, bad] = ["good.txt", "bad.txt"].map(|name| folder.path().join(name));
    std::fs::write(&good, "fine\n").unwrap();
    for (text, cause) in
        [("", "is empty"), ("- rude\n- vile\n", "YAML"), ("rude\rvile\r", "several lines")]
    {
        std::fs::write(&bad, text).unwrap();
        let words = json!({ "words": { "ban": { "token": [{ "file": good }, { "file": bad }] } } });
        let error = from_json::<NamePolicy>(&words).unwrap_err();
        assert!(error.contains("bad.txt") && error.contains(cause), "{error}");
    }
}
