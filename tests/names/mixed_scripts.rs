//! Latin words beside those of another script.

use name_registry::name::{
    LookAlikes, Match, NamePolicy, Permission, PolicyError, Script, WordRules,
};

use crate::support::assert_outcomes;

fn mixing() -> NamePolicy {
    NamePolicy::builder().mixed_scripts(Permission::Allowed).extra_characters("★").build().unwrap()
}

fn assert_all(policy: &NamePolicy, names: &str, outcome: &str) {
    assert_outcomes(policy, &names.split(',').map(|name| (name, outcome)).collect::<Vec<_>>());
}

#[test]
fn the_script_may_change_where_a_word_starts() {
    let names = "DJ Вася,xXВасяXx,xXВАСЯXx,XxвасяxX,Вася_pro,ProВася,ВасяPRO,Mr.Иван,вася228pro,DJ Ва\u{301}ся,DJ Νίκος,DJ สมชาย";
    assert_all(&mixing(), names, "ok");
    assert_all(&NamePolicy::default(), names, "mixed_scripts");
    assert_all(&mixing(), "vip★вася,x검은기사x", "ok");

    let listed = mixing().to_builder().scripts([Script::Latin, Script::Cyrillic]).build().unwrap();
    assert_outcomes(&listed, &[("xXВасяXx", "ok"), ("DJ Νίκος", "script_not_allowed")]);
}

#[test]
fn no_letter_hides_in_a_word_of_another_script() {
    let one_letter = "Kn\u{456}ght,\u{41A}night,Knigh\u{422},KN\u{406}GHT,Kn\u{406}ght,Kn_\u{456}_ght,\u{41A}1ng,\u{41E}'Neil,DJ B\u{430}ся,DJ Вaся";
    let several = "G\u{43E}\u{43E}gle,\u{41C}\u{430}ster,\u{41C}\u{430}xx,ADM\u{406}\u{422},Ma\u{455}\u{455},Goo\u{D20}\u{D20}";
    let no_letters = "G\u{E50}\u{E50}gle,Go \u{E50}\u{E50},Knight\u{E48}";
    for names in [one_letter, several, no_letters] {
        assert_all(&mixing(), names, "mixed_scripts");
    }
    assert_eq!(mixing().parse("Kn\u{456}ght").unwrap_err().character().unwrap().position, 3);
}

#[test]
fn only_latin_mixes_and_only_with_one_script_that_runs_left_to_right() {
    assert_all(&mixing(), "Вася Νίκος,Вася DJ Νίκος,기사 DJ Вася,DJ דוד,علي DJ", "mixed_scripts");
}

#[test]
fn a_word_in_the_other_script_does_not_pass_the_word_rules() {
    let policy = mixing();
    policy.set_words(WordRules::builder().reserve(Match::Token, ["ceo", "админ"]).build().unwrap());
    assert_all(&policy, "Kim \u{421}\u{415}\u{41E},DJ Админ,xXАдминXx", "reserved_word");
}

#[test]
fn it_needs_look_alikes() {
    let built = mixing().to_builder().look_alikes(LookAlikes::Off).build();
    assert_eq!(built.unwrap_err(), PolicyError::MixedScriptsWithoutLookAlikes);
}
