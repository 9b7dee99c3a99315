//! Word lists as people really save them. Each works, or is refused with the cause.

use name_registry::name::{Match, WordListError, WordRules};

use crate::words::{assert_splits, ban};

#[test]
fn a_list_saved_on_windows_works_like_a_clean_one() {
    let file = "\u{FEFF}bad \r\n\r\n \t\r\n\u{A0}시발\u{3000}\r\n\u{FEFF}\r\n";
    assert_splits(WordRules::builder().ban(Match::WholeName, file.split('\n')), "bad,시발", "good");
}

#[test]
fn a_list_saved_by_a_spreadsheet_works_like_a_clean_one() {
    for file in
        ["bad,,\n,,\n\"시발\",,\n", "\u{FEFF}\"bad\";\r\n시발;\r\n", "bad\t\t\r\n\t\t\r\n시발\t\t"]
    {
        let words = WordRules::builder().ban(Match::WholeName, file.lines());
        assert_eq!(words.clone().build().unwrap().warnings(), []);
        assert_splits(words, "bad,시발", "good");
    }
}

#[test]
fn a_list_that_was_read_wrongly_is_refused_with_the_line() {
    let columns = "banned word 3 holds several lines or columns; give one word per entry";
    for (entry, message) in [
        ("a\rb", columns),
        ("bad\t3", columns),
        ("bad,3", columns),
        ("b\0a\0d\0", "banned word 3 holds NUL or U+FFFD; save the list as UTF-8"),
    ] {
        let error = ban(Match::Token, &["fine,", "", entry]).build().unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn an_entry_that_cannot_match_is_a_warning_and_the_rest_counts() {
    let words = ban(Match::Token, &["bad", "🖕", "", "s&m", &"a".repeat(513)]);
    let warnings: Vec<_> =
        words.clone().build().unwrap().warnings().iter().map(ToString::to_string).collect();
    assert_eq!(
        warnings,
        [
            "banned word 2 has no letter or digit, so it would never match",
            "banned word 4 matches only a name that has '&' (U+0026)",
            "banned word 5 is longer than 512 bytes",
        ]
    );
    assert_splits(words, "bad", "good");
}

#[test]
fn no_list_is_silently_off() {
    let many = (0..200).map(|number| format!("word{number}")).collect::<Vec<_>>();
    let several = "word 1 holds several lines or columns";
    let one_line = ["\r", " ", ",", ", ", "|", "\t", "\u{2028}", "、"]
        .map(|between| (many.join(between), several));
    let others = [
        (format!("fine\n{}", many.join(" ")), "word 2 holds several lines or columns"),
        ("坏".repeat(200), "word 1 is longer than 512 bytes"),
        (r#"["bad","worse"]"#.into(), several),
        ("bad,worse\nugly,vile\nlast".into(), "word 1 has ','"),
        ("bad 31\nworse 7\nvile 2".into(), several),
        ("1. bad\n2. worse".into(), "word 1 has '.'"),
        ("{\n  \"bad\": 1,\n  \"worse\": 2,\n  \"vile\": 2\n}".into(), "word 2 has '\"'"),
        ("[\n  \"\\uc2dc\\ubc1c\",\n  \"bad\"\n]".into(), "word 2 has '\\"),
        ("words:\n  - bad\n  - worse\n  - vile\n  - ugly\n  - foul".into(), "word 2 has '-'"),
        ("'bad',\n'worse'".into(), "word 1 has '"),
        (format!("{}\nadmin # staff", many.join("\n")), "word 201 has '#'"),
        (format!("{}\n*admin*", many.join("\n")), "word 201 has '*'"),
        ("admin*\nmod*\nstaff".into(), "word 1 has '*'"),
        (r"\bbad\b".into(), "word 1 has '\\"),
        ("🖕\n💩\nbad".into(), "word 1 has no letter or digit"),
        ("admin gm moderator staff system".into(), several),
        ("下贱、下三烂、傻逼\n做爱、军妓".into(), several),
        (format!("{}\n시발,병신,지랄", many.join("\n")), "word 201 holds several"),
        (format!("{}\nvile,2", many.join("\n")), "word 201 holds several"),
        ("^admin$".into(), "word 1 has '^'"),
        ("f[uv]ck\nsh[i1]t\nvile".into(), "word 1 has '['"),
        ("bad - rude\nvile - worse".into(), "word 1 has '-'"),
        ("bad (rude)\nvile (worse)".into(), "word 1 has '('"),
        (many.join("!\n@"), "has '@'"),
        (many.join(".\n"), "word 1 has '.'"),
        (String::new(), "is empty"),
        ("\u{FEFF}\r\n \r\n".into(), "is empty"),
        ("# To do".into(), "is empty"),
    ];
    for (file, cause) in one_line.into_iter().chain(others) {
        let words =
            WordRules::builder().reserve(Match::Token, ["gm"]).ban(Match::Substring, file.lines());
        let error = words.build().map_or_else(|error| error.to_string(), |_| "it loads".into());
        assert!(error.contains(cause), "{file:.40}: {error}");
    }
}

#[test]
fn a_list_with_a_heading_brackets_or_a_few_symbols_works() {
    for file in [
        "# Insults, by length\nbad\n시발",
        "// Insults\nbad\n; In Korean\n시발",
        "bad，\n시발，",
        "bad\nb*d\n시발\n시*발\n9/11\n<GM>",
        "[\n  \"bad\",\n  \"시발\"\n]",
        "bad\n시발\nf*ck\nrule 34\nvile\nugly",
    ] {
        assert_splits(WordRules::builder().ban(Match::WholeName, file.lines()), "bad,시발", "good");
    }
    assert!(
        WordRules::builder()
            .reserve(Match::Substring, ["[GM]", "[DEV]"])
            .allow([""; 0])
            .build()
            .is_ok()
    );
    assert!(matches!(
        WordRules::builder().reserve(Match::Token, [""; 0]).build(),
        Err(WordListError::Empty { .. })
    ));
}
