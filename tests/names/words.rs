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
fn an_accent_hides_no_word_but_a_mark_that_spells_does() {
    assert_splits(
        ban(Match::Substring, &["cafe", "shit", "été", "カス", "कम"]),
        "cafes,café,shít,SHÎT,xs\u{323}hïtx,shɨt,ÉTÉ,ｶｽ,कमल",
        "Pete,カズ,ｶｽﾞ,कमी",
    );
}

#[test]
fn a_stretched_word_is_found_and_a_double_letter_in_a_name_is_spared() {
    assert_splits(
        ban(Match::Substring, &["fuck", "anal", "god", "bastard"]),
        "fuuck,xfuuckx,ffuucckk,FUCCK,xannnalx,Annal,goood,xbasstardx",
        "Annalisa,Good,Goodwin",
    );
    assert_splits(ban(Match::WholeName, &["admin"]), "aadmin,Admiiin,adminn", "Admin Kim");
}

#[test]
fn digits_are_letters_or_padding_within_one_word() {
    assert_splits(
        ban(Match::Substring, &["shit", "big", "wolf"]),
        "8i9,s1h1t,5h17,s2h3i4t,VVolf",
        "Bing",
    );
}

#[test]
fn a_number_after_a_name_is_a_number() {
    assert_splits(
        ban(Match::Substring, &["anal", "shit", "tit", "ass", "bad"]),
        "sh1t,a55,b4dguy7,BigA55,sh1t99,xx_a55_xx,ba55face",
        "Diana1999,Josh17,Matt17,Anna55,Ana1999,Josh17Kim,Josh17_x",
    );
}

#[test]
fn hangul_is_found_when_it_is_split_or_drawn_out() {
    assert_splits(
        ban(Match::Substring, &["시발", "병신"]),
        "시ㅡ발,시ㅣ발,시丶발,시이이발,시바ㄹ,ㅅ1발,ㅅl발,ㅅㅣㅂㅏㄹ,벼ㅇ시ㄴ,벼0신",
        "시바라,시바,시아발,병시",
    );
}

#[test]
fn an_entry_never_shrinks_to_a_shorter_word() {
    let words = ["s&m", "a$$", "^^/발", "이=스", "f..k", "t.v", "g-spot"];
    assert_splits(
        ban(Match::Substring, &words),
        "gspot,G.Spot,My TV",
        "Smith,Anna,출발,에이스,Kafka,Latvia",
    );

    let policy = NamePolicy::builder().extra_characters("$@&").build().unwrap();
    policy.set_words(ban(Match::Substring, &["s&m", "bad", "ass"]).build().unwrap());
    assert_outcomes(&policy, &["S&M", "b@d", "a$$"].map(|name| (name, "banned_word")));
}

#[test]
fn an_allowed_word_keeps_its_dotless_i() {
    assert_splits(
        ban(Match::Substring, &["sik"]).allow(["sık"]),
        "sik,sikko,SİK,sıksik",
        "sık,Sıkıcı",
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
fn a_swap_reaches_every_clone_and_derived_policy_that_has_no_lists_of_its_own() {
    let list = |word| ban(Match::Token, &[word]).build().unwrap();
    let policy = NamePolicy::default();
    let (clone, derived) = (policy.clone(), policy.to_builder().build().unwrap());
    let derived_again = derived.to_builder().build().unwrap();
    let with_own = policy.to_builder().words(list("own")).build().unwrap();

    policy.set_words(list("new"));
    for follower in [&clone, &derived, &derived_again] {
        assert_outcomes(follower, &[("own", "ok"), ("new", "banned_word")]);
    }
    assert_outcomes(&with_own, &[("own", "banned_word"), ("new", "ok")]);

    derived.set_words(WordRules::default());
    assert_outcomes(&derived_again, &[("new", "ok")]);
    assert_outcomes(&policy, &[("new", "banned_word")]);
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

#[test]
fn the_manual_is_right_about_what_is_caught() {
    let policy = NamePolicy::default();
    let list = ["bad", "fuck", "시바", "시발"];
    policy.set_words(WordRules::builder().ban(Match::Substring, list).build().unwrap());
    for name in ["xbadx", "b.a.d", "b4d", "bäd", "baaad", "시1바", "ㅅㅣ바", "시ㅡ바", "ㅅl바"]
    {
        assert_eq!(policy.parse(name).unwrap_err().code(), "banned_word", "{name}");
    }
    for name in ["fcuk", "fck", "phuck", "씨발", "ㅅㅂ"] {
        assert!(policy.parse(name).is_ok(), "{name}");
    }
}
