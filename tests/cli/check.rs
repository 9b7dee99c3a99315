//! Trying a rules file with no database.

use crate::operator::*;

const RULES: &str = "
    scopes = ['w1', 'kr']
    [classes.character.policy.words]
    ban.substring = { file = 'banned.txt' }
    [classes.character.kind_rules.pet]
    policy.length.max = 4
    [[classes.character.scope_rules]]
    scopes = ['kr']
    policy.preset = 'korean'
";

fn check(files: &[(&str, &[u8])], line: &str, exit: i32) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    for (file, content) in
        [("names.toml", RULES.as_bytes()), ("banned.txt", "\u{FEFF}시발\r\nfaker\r\n".as_bytes())]
            .iter()
            .chain(files)
    {
        std::fs::write(folder.path().join(file), content).unwrap();
    }
    Ran::of(program(&format!("check --rules names.toml {line}")).current_dir(&folder), exit)
}

#[test]
fn a_designer_sees_what_a_word_list_would_refuse() {
    check(&[], "", 0).says("valid. It has rules for character.");
    check(&[], "' Ａｒｉｎ ' Jürgen", 0).says("ok Ａｒｉｎ").says("refuse 0 of 2");

    let names: [(_, &[u8]); 1] =
        [("all.txt", "\u{FEFF}Arin\r\n\r\nxxF4kerxx\r\n시발놈".as_bytes())];
    check(&names, "--names-file all.txt --refused-only", 1)
        .says("refused xxF4kerxx banned_word")
        .says("refuse 2 of 3")
        .never_says("Arin");
    let verdicts = check(&names, "--names-file all.txt --json", 1).json();
    assert_eq!(verdicts["names"][0]["typed"], "Arin");
    assert_eq!(verdicts["names"][2]["refusal"]["code"], "banned_word");
}

#[test]
fn the_rules_are_those_of_the_class_the_scope_and_the_kind() {
    check(&[], "Jürgen --scope w1", 0);
    check(&[], "Jürgen --scope kr", 1);
    check(&[], "Jürgen --kind pet", 1).says("too_long");
    check(&[], "Jürgen --scope wl", 2).says("is not listed");
    check(&[], "Jürgen --class charcter", 2).says("has no rules");

    let two: [(_, &[u8]); 1] =
        [("names.toml", b"[classes.guild]\n[classes.tag.policy]\nlength.max = 3")];
    check(&two, "Arin", 2).says("--class which rules to try: guild, tag");
    check(&two, "Arin --class tag", 1);
    check(&[("names.toml", b"[other_classes]")], "Arin --class any", 0);
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    for (file, content, cause) in [
        ("names.toml", &b""[..], "names.toml: the rules are empty"),
        ("names.toml", b"[classes.guild]\ncooldwn = '1d'", "unknown field `cooldwn`"),
        ("names.toml", b"[classes.guild]\nretention = '6m'", "minutes or months"),
        ("banned.txt", b"a, b, c, d, e, f", "banned.txt: "),
        ("all.txt", b"\xFF\xFEA\0r\0", "all.txt: stream did not contain valid UTF-8"),
        ("all.txt", b"A\0r\0", "save it as UTF-8"),
        ("all.txt", b"\n \n", "all.txt: it has no names"),
    ] {
        check(&[(file, content)], "--names-file all.txt", 2).says(cause);
    }
}

#[test]
fn an_entry_that_can_match_no_name_is_a_warning_wherever_its_list_is() {
    let rules = b"[classes.a]\n[[classes.a.scope_rules]]\nscopes = ['kr']\npolicy.words.ban.token = ['rude', '---']";
    check(&[("names.toml", rules)], "", 0)
        .says("warning: in the class a, banned word 2 has no letter");
    check(&[], "", 0).never_says("warning");
}
