//! Banned, reserved and allowed words.

use std::thread;

use name_registry::name::{
    Case, LookAlikes, Match, NameError, NamePolicy, WordRules, WordRulesBuilder,
};

use crate::support::{assert_outcomes, refusal};

fn ban(place: Match, words: &[&str]) -> WordRulesBuilder {
    WordRules::builder().ban(place, words)
}

/// Both lists are split at commas.
#[track_caller]
fn assert_splits(words: WordRulesBuilder, refused: &str, accepted: &str) {
    let builder = NamePolicy::builder().extra_characters("★");
    let policy = builder.words(words.build().unwrap()).build().unwrap();
    let refused = refused.split(',').map(|name| (name, "banned_word"));
    let cases: Vec<_> = refused.chain(accepted.split(',').map(|name| (name, "ok"))).collect();
    assert_outcomes(&policy, &cases);
}

#[test]
fn whole_names_match_on_both_keys_in_any_case() {
    assert_splits(
        ban(Match::WholeName, &["Admin", "administrator", "Arnie"]),
        "Admin,ADMIN,Adrnin,ADM1N,Admln,Ａｄｍｉｎ,A.d_m i-n,★Admin★,Admin7,Adm1n7,4dmin,Adm1nistrator,Amie",
        "AdminKim,Badminton,Admi,AdmLn",
    );
}

#[test]
fn the_case_of_a_listed_word_does_not_matter() {
    for word in ["kill", "KILL", "Kill"] {
        assert_splits(ban(Match::Substring, &[word]), "Killer,KILLER,K1LL,Ki11,kiII", "Kili,KLLL");
    }
}

#[test]
fn look_alikes_cross_scripts() {
    assert_splits(ban(Match::WholeName, &["bot", "СОР", "カイ"]), "ВОТ,COP,力イ,ｶｲ", "вот");
}

#[test]
fn tokens_end_at_separators_digits_capitals_and_scripts() {
    assert_splits(
        ban(Match::Token, &["gm", "game master"]),
        "GM,gm kim,Kim_GM,GMKim,KimGm,gm철수,gm01,G.M Kim,TheGameMaster",
        "Sigma,SIGMA,Gmail,Big Mike,Endgame Master",
    );
}

#[test]
fn separators_and_digits_do_not_hide_a_substring() {
    assert_splits(
        ban(Match::Substring, &["bad", "시발", "18놈"]),
        "xbadx,b.a.d,xb_a_dx,b a d,b1a2d,b4d,시1발,야시1발놈,시 발놈,시★발,이18놈,1.8.놈",
        "bead,시바,이놈,Grab a dog,홍시 발견",
    );
}

#[test]
fn a_number_is_not_read_as_a_word() {
    assert_splits(
        ban(Match::Substring, &["lol", "sea", "1488"]),
        "l0l,5e4,Kim1488",
        "Kim101,Kim534",
    );
}

#[test]
fn an_m_inside_a_name_is_not_read_as_rn() {
    assert_splits(ban(Match::Substring, &["burn", "mud"]), "Sunburnt,xrnudx", "Album,Bumblebee");
}

#[test]
fn hangul_matches_by_whole_syllables_however_typed() {
    assert_splits(
        ban(Match::Substring, &["시바", "ㅅㅂ"]),
        "시바견,ㅅㅣ바,\u{1109}\u{1175}바,ㅅㅂ,ㅅ.ㅂ",
        "시발,시밥,옷방,ㅅㅂㅏ",
    );
}

#[test]
fn a_letter_keeps_its_marks() {
    assert_splits(
        ban(Match::Substring, &["cafe", "カス", "कम"]),
        "cafes,ｶｽ,कमल",
        "café,カズ,ｶｽﾞ,कमी",
    );
}

#[test]
fn an_allowed_word_cancels_only_the_match_it_covers() {
    assert_splits(
        ban(Match::Substring, &["시발", "점수", "ass"]).allow(["시발점", "class"]),
        "시발점시발,시발시발점,시발점수,시1발점,시발.점,ClassAss,cl_ass",
        "시발점,새시발점1,CLASSIC",
    );
}

#[test]
fn the_refusal_tells_staff_the_word_and_the_player_nothing() {
    let policy = NamePolicy::default();
    policy.set_words(WordRules::builder().reserve(Match::Token, ["Admin"]).build().unwrap());
    let error = policy.parse("Adrnin Kim").unwrap_err();
    assert!(matches!(&error, NameError::ReservedWord { word, .. } if word == "Admin"));
    assert_eq!(error.to_string(), "the name, or a word in it, is reserved");
    assert_eq!(policy.adopt("Admin").unwrap().name_key(), "admin");
}

#[test]
fn key_options_do_not_weaken_word_rules() {
    let builder = NamePolicy::builder().case(Case::Sensitive).look_alikes(LookAlikes::Off);
    let policy = builder.words(ban(Match::WholeName, &["admin"]).build().unwrap()).build().unwrap();
    assert_outcomes(&policy, &[("ADMIN", "banned_word"), ("Adrnin", "banned_word")]);
}

#[test]
fn a_list_saved_on_windows_works_like_a_clean_one() {
    let file = "\u{FEFF}bad \r\n\r\n \t\r\n\u{A0}시발\u{3000}\r\n\u{FEFF}\r\n";
    assert_splits(WordRules::builder().ban(Match::WholeName, file.split('\n')), "bad,시발", "good");
}

#[test]
fn an_entry_that_cannot_match_is_reported_with_its_line() {
    for (entry, message) in [
        ("***", "banned word 3 has no letter or digit, so it would never match"),
        ("a\rb", "banned word 3 holds a line break or a tab; give one word per entry"),
        ("b\0a\0d\0", "banned word 3 holds NUL or U+FFFD; save the list as UTF-8"),
        (&"a".repeat(513), "banned word 3 is longer than 512 bytes"),
    ] {
        let error = ban(Match::Token, &["fine", "", entry]).build().unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn a_swap_reaches_every_clone_and_no_separate_policy() {
    let policy = NamePolicy::default();
    let clone = policy.clone();
    policy.set_words(ban(Match::Token, &["old"]).build().unwrap());
    let separate = policy.to_builder().build().unwrap();

    policy.set_words(ban(Match::Token, &["new"]).build().unwrap());
    assert_outcomes(&clone, &[("old", "ok"), ("new", "banned_word")]);
    assert_outcomes(&separate, &[("old", "banned_word"), ("new", "ok")]);

    clone.set_words(WordRules::default());
    assert_outcomes(&policy, &[("new", "ok")]);
}

#[test]
fn no_name_slips_through_during_a_swap() {
    let lists = ["one", "two"].map(|word| ban(Match::Token, &[word]).build().unwrap());
    let policy = NamePolicy::builder().words(lists[0].clone()).build().unwrap();
    thread::scope(|scope| {
        let player = scope.spawn(|| {
            for _ in 0..2_000 {
                assert_eq!(refusal(&policy, "one two"), "banned_word");
            }
        });
        for words in lists.iter().cycle().take_while(|_| !player.is_finished()) {
            policy.set_words(words.clone());
        }
    });
}
