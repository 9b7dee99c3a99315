//! Banned, reserved and allowed words.

use std::thread;

use name_registry::name::{
    Accents, Case, LookAlikes, Match, NameError, NamePolicy, WordRules, WordRulesBuilder,
};

use crate::support::{assert_outcomes, refusal};

pub fn ban(place: Match, words: &[&str]) -> WordRulesBuilder {
    WordRules::builder().ban(place, words)
}

/// Both lists are split at commas.
#[track_caller]
pub fn assert_splits(words: WordRulesBuilder, refused: &str, accepted: &str) {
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
    assert_splits(ban(Match::WholeName, &["сука"]), "cyka,CYKA", "cuka");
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
fn a_short_word_with_an_accent_is_spared_where_it_runs_into_other_syllables() {
    assert_splits(
        ban(Match::Substring, &["anus", "tit", "fuck"]),
        "Ánus,ánusx,BigÁnus,xtítx,títi,motherfúcker",
        "Danuše,Hanúsek,Letiția",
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
        "Diana1999,Josh17,Matt17,Anna55,Ana1999,Josh17Kim,Josh17_x,Josh17TV",
    );
}

#[test]
fn a_year_or_a_date_is_only_itself() {
    let words = ban(Match::Substring, &["anal", "420", "69", "88", "1488", "1984", "18놈"])
        .ban(Match::WholeName, ["mail"]);
    assert_splits(
        words,
        "Max1488,Max14888,Kim420,4.2.0,Kim42069,Kim88,Kim1984,Ana1,Mai1,a1990nal",
        "Ana2001,Ana201,Mai2001,Mai21,Kim19940210,Kim19860901,Kim19940420,Kim940420,Kim1969,Kim1988,Kim609,Kim19840101,1908놈,\
         Kim14042001,Kim04201994,Kim1994-04-20,Ana2001Lee,Ana12BR",
    );
}

#[test]
fn an_rn_after_a_vowel_is_mostly_just_that() {
    assert_splits(
        ban(Match::Substring, &["bum", "mom", "moron", "admin", "cum", "woman", "shemale"]),
        "Adrnin,xAdrninx,rnoron,xrnoronx,rnom,Big Curn,wornan,xshernalex",
        "Hepburn,Morning Star,Burnett,Curnow,Bürnett",
    );
}

#[test]
fn a_short_word_is_not_read_from_one_word_and_a_part_of_the_next() {
    assert_splits(
        ban(Match::Substring, &["tit", "boob", "whore", "fuck", "asshole", "blow job"]),
        "f u c k,fu ck,fu_ck,My fu ck you,f u c k e r,xf_u_c_kx,f_ucker,xfu.ckx,ass holes,blow jobs",
        "Let It Be,let it be,Boo Bear,Who Remains,Let_It_Be,boo_bear,Boo-Bear,Who.Remains",
    );
}

#[test]
fn a_short_entry_in_loose_letters_bans_only_loose_typing() {
    assert_splits(
        ban(Match::Substring, &["ㅂㅓ", "ㅈㅗㅈ", "ㅅㅣㅂㅏㄹ"]),
        "ㅂㅓ,실ㅂㅓ,ㅈㅗㅈ,시발,ㅅㅣ발",
        "실버,주황버섯,조ㅈ",
    );
}

#[test]
fn a_list_can_say_that_its_accents_count() {
    let vietnamese = Match::Token.with_accents(Accents::Significant);
    assert_splits(
        WordRules::builder()
            .ban(vietnamese, ["ngu", "cu", "đụ", "cứt trâu"])
            .ban(Match::Token, ["shit"]),
        "Mèo Ngu,NGU,n.g.u,nguuu,Cu Long,Đụ,ĐU\u{323},Cứt Trâu,Shít",
        "Mèo Ngủ,Cửu Long,Cụ Long,Du,Đu,Dụ,Cut Trau,Nguú",
    );
    assert_splits(ban(Match::Token, &["ngu"]), "Mèo Ngủ", "Nguyen");
}

#[test]
fn a_long_word_is_found_without_its_accents_and_a_short_one_is_not() {
    assert_splits(
        ban(Match::Substring, &["cabrón", "ёбаный", "obciągać", "pierdoła", "göt", "coño"]),
        "Cabron,CABRÒN,xcabronx,Ебаный,obciagać,pierdola,Göt,Coño",
        "Forgotten,Got Milk,Conor",
    );
}

#[test]
fn both_kana_are_one_and_so_are_both_forms_of_han() {
    assert_splits(
        ban(Match::Substring, &["バカ", "死ね", "ちんこ", "贱货", "幹你娘"]).allow(["ばかり"]),
        "ばか,ﾊﾞｶ,ばカ,おおばか,死ネ,チンコ,賤貨,贱貨,干你娘",
        "はか,パカ,ばかり,死の,百貨",
    );
}

#[test]
fn digits_stand_for_cyrillic_letters_too() {
    assert_splits(
        ban(Match::Substring, &["пизда", "сучка", "ебало", "говно"]),
        "пи3да,су4ка,ПИ3ДА,е6ало,г0вн0,го8но,3бало,пи3д4",
        "Пи3,Ручка",
    );
}

#[test]
fn vowel_points_and_stretching_hide_no_arabic_or_hebrew_word() {
    let policy = NamePolicy::builder().extra_characters("\u{640}\u{5B8}\u{5B9}").build().unwrap();
    policy.set_words(ban(Match::Substring, &["حمار", "كَلْب", "זונה", "احمق"]).build().unwrap());
    let refused = ["حِمار", "حِمَارٌ", "حمـــار", "كلب", "كِلب", "זוֹנָה", "أحمق"];
    assert_outcomes(&policy, &refused.map(|name| (name, "banned_word")));
    assert_outcomes(&policy, &[("حماد", "ok")]);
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
