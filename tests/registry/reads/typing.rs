//! Finding names as players type them.

use name_registry::staff::ForcedRename;

use crate::game::*;
use crate::reads::lookups::{search, with_names};

#[test]
fn lookup_finds_a_name_as_another_keyboard_types_it() {
    let stored = ["O'Hara", "D’Arcy", "عل\u{6CC}", "\u{643}ر\u{64A}م", "Kaʻi", "BOB", "a'b'c'd'e"];
    let game = with_names(&stored);
    let typed = ["o’hara", "D'Arcy", "عل\u{64A}", "\u{6A9}ر\u{64A}م", "Ka'i", "B0B", "a’b’c’d’e"];
    let expected = [Some(1), Some(2), Some(3), Some(4), Some(5), None, Some(7)];

    assert_eq!(typed.map(|name| game.holder(name)), expected);
    let together = game.names.lookup_many(&mut *game.conn(), &game.world, &typed).unwrap();
    assert!(
        together
            .iter()
            .map(|found| found.as_ref().map(|it| it.owner.clone()))
            .eq(expected.map(|id| id.map(character)))
    );
}

#[test]
fn lookup_prefers_the_exact_spelling_and_never_guesses() {
    let game = Game::new();
    let (import, conn) =
        (import::Import::new(&game.names, &game.world, "twins").unwrap(), &mut game.connect());
    let rows = [(1, "O'Hara"), (2, "O’Hara")]
        .map(|(id, name)| Ok::<_, Error>(import::Row::new("character", id, name)));
    import.plan_rows(conn, rows).unwrap();
    import.apply(conn, |_| {}).unwrap();
    assert_eq!(
        ["O'Hara", "O’Hara", "O‘Hara"].map(|name| game.holder(name)),
        [Some(1), Some(2), None]
    );
}

#[test]
fn a_korean_name_is_found_at_every_state_of_the_keyboard() {
    let states = [
        ("김철수", "ㄱ 기 김 김ㅊ 김처 김철 김철ㅅ 김철수 ㄱㅊ ㄱㅊㅅ 김ㅊㅅ"),
        ("바다왕", "ㅂ 바 받 바다 바당 바다오 바다와 바다왕 ㅂㄷㅇ"),
        ("닭갈비", "다 달 닭 닭ㄱ 닭가 닭갈 닭갋 닭갈비"),
        ("의외", "으 의 읭 의오 의외"),
        ("박사", "박 밗 ㅄ ㅂㅅ"),
        ("뀨뀨123", "ㄲ 뀨 뀪 뀨뀨1 ㄲㄲ12"),
        ("Dark기사", "darkㄱ dark깃 darkㄱㅅ"),
    ];
    let game = with_names(&states.map(|(name, _)| name));
    for (name, typed) in states {
        for prefix in typed.split(' ') {
            assert!(
                search(&game, prefix, Page::first(9)).contains(&name.to_owned()),
                "{name} at {prefix}"
            );
        }
    }
    for prefix in ["긴", "깁", "김초", "ㄱㅅㅊ", "바닥", "기철", "이", "ㅃ"] {
        assert_eq!(search(&game, prefix, Page::first(9)), [""; 0], "{prefix}");
    }
}

#[test]
fn a_plain_letter_finds_its_accented_forms_and_not_the_reverse() {
    let game = with_names(&[
        "Jürgen",
        "Julia",
        "Marić",
        "D’Arcy",
        "Kaʻiulani",
        "Łukasz",
        "Nguyễn",
        "Ọ̀ṣun",
        "Γιώργος",
    ]);
    for (prefix, found) in [
        ("Ju", &["Julia", "Jürgen"][..]),
        ("Jü", &["Jürgen"]),
        ("Maric", &["Marić"]),
        ("D'A", &["D’Arcy"]),
        ("Ka'i", &["Kaʻiulani"]),
        ("luk", &["Łukasz"]),
        ("Nguyên", &["Nguyễn"]),
        ("Nguyèn", &[]),
        ("osun", &["Ọ̀ṣun"]),
        ("γιωρ", &["Γιώργος"]),
        ("J.", &[]),
        ("[a-z]", &[]),
        ("ju|", &[]),
    ] {
        assert_eq!(search(&game, prefix, Page::first(9)), found, "{prefix}");
    }
}

#[test]
fn what_starts_as_typed_comes_first_and_paging_misses_nothing() {
    let game = with_names(&["바둑", "받침", "바다", "받는이", "바나나", "바디", "밝음"]);
    let all = ["받는이", "받침", "바다", "바둑", "바디"];
    for size in 1..=5 {
        let mut seen = search(&game, "받", Page::first(size));
        while let more @ [_, ..] =
            &search(&game, "받", Page::after(&seen[seen.len() - 1], size))[..]
        {
            seen.extend_from_slice(more);
        }
        assert_eq!(seen, all);
    }
}

#[test]
fn placeholders_are_not_offered() {
    let game = with_names(&["Rude", "Player One", "Playerz"]);
    let order = ForcedRename::to_placeholder("why");
    let _ =
        game.names.force_rename(&mut *game.conn(), &game.as_staff(1), order, &request()).unwrap();

    assert_eq!(search(&game, "pla", Page::first(9)), ["Player One", "Playerz"]);
    assert_eq!(search(&game, &game.name_of(1), Page::first(9)), [""; 0]);
    assert_eq!(search(&game, "", Page::first(9)).len(), 3);
}

/// Types random names key by key, as a two-set keyboard composes them.
#[test]
fn every_state_of_typing_a_random_name_finds_it() {
    let mut random = fastrand::Rng::with_seed(6);
    let names: Vec<String> =
        (0..40).map(|_| (0..3).map(|_| random.char('가'..='힣')).collect()).collect();
    let game = with_names(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let initials: Vec<char> = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ".chars().collect();
    let finals: Vec<char> =
        " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ".chars().collect();
    let syllable = |number: usize| char::from_u32(0xAC00 + u32::try_from(number).unwrap()).unwrap();

    for name in &names {
        let (mut done, mut states) = (String::new(), Vec::new());
        for whole in name.chars() {
            let number = whole as usize - 0xAC00;
            let initial = initials[number / 588];
            // The new consonant first shows as the final of an open syllable before it.
            let last = done
                .chars()
                .next_back()
                .map(|last| last as usize - 0xAC00)
                .filter(|last| last % 28 == 0);
            if let Some((last, as_final)) = last.zip(finals.iter().position(|&it| it == initial)) {
                states.push(format!("{}{}", &done[..done.len() - 3], syllable(last + as_final)));
            }
            states.extend(
                [initial, syllable(number - number % 28), whole]
                    .map(|next| format!("{done}{next}")),
            );
            done.push(whole);
        }
        for state in states {
            assert!(search(&game, &state, Page::first(99)).contains(name), "{name} at {state}");
        }
    }
}

/// Each name is found at each of the texts after it, and at none of the last list.
fn check_found(names: &[(&str, &[&str])], unfound: &[&str]) {
    let game = Game::new();
    game.import(&game.world, (1..).zip(names.iter().map(|(name, _)| *name)));
    for (name, prefixes) in names {
        for prefix in *prefixes {
            let found = search(&game, prefix, Page::first(99));
            assert_eq!(found.iter().filter(|it| it == name).count(), 1, "{name} at {prefix}");
        }
    }
    for prefix in unfound {
        assert_eq!(search(&game, prefix, Page::first(9)), [""; 0], "{prefix}");
    }
}

#[test]
fn separators_are_optional_and_stand_for_each_other() {
    check_found(
        &[
            ("Dream Walker", &["dreamw", "dream_w", "dream-", "d r e a mwalker"]),
            ("Kyle Z", &["kyle_z", "kylez", "Kyle.Z"]),
            ("NightOwl", &["night o"]),
            ("J. R.-Émile", &["jrem", "j r e"]),
            ("_Shade_", &["shade", "-sha"]),
            ("O’Hara", &["oha", "o h"]),
            ("하늘 소년", &["하늘소", "하늘ㅅ", "ㅎㄴㅅㄴ", "하늘손", "ㅎㄴ ㅅ"]),
            ("바 다", &["받"]),
            ("ジョン・スミス", &["じょんす"]),
        ],
        &["walker", "소년", "dreamx", "nightowl ", "_dream"],
    );
}

#[test]
fn a_tag_is_found_with_spaces_around_its_mark() {
    let tags = name::Tags::drawn(4).or_chosen();
    let policy = NamePolicy::builder().tags(tags).build().unwrap();
    let game = Game::with(Rules::default().with_policy(policy));
    game.create(1, "Ava#0042");
    game.create(2, "Ava#1042");
    for prefix in ["Ava #00", "Ava# 00", "ava ＃ ００４２"] {
        assert_eq!(search(&game, prefix, Page::first(9)), ["Ava#0042"], "{prefix}");
    }
    for prefix in ["Ava ", "Ava #", "Ava # "] {
        let found = search(&game, prefix, Page::first(9));
        assert_eq!(found, ["Ava#0042", "Ava#1042"], "{prefix}");
    }
}

#[test]
fn a_name_is_found_while_a_phone_or_an_input_method_composes_it() {
    check_found(
        &[
            ("김철수", &["김ㅊ\u{318D}", "김ㅊ·", "김철스", "ㄱㅊ\u{318D}"]),
            ("김현수", &["김ㅎ\u{11A2}", "김ㅎ\u{318D}", "김ㅎ\u{318D}\u{318D}"]),
            ("바보왕", &["밥\u{318D}", "바보오", "바보외"]),
            ("고양이", &["ㄱ\u{318D}", "고이", "고아"]),
            ("ミカン", &["みか", "ﾐｶ", "みｋ", "みかn"]),
            ("さっちゃん", &["サッチ", "さつ", "さt", "さっch", "さっちや"]),
            ("パンダ", &["は", "ば", "ぱんた"]),
        ],
        &["김ㅊ\u{11A2}", "ㅂ\u{318D}", "みs", "みが", "\u{318D}"],
    );
}

#[test]
fn a_name_is_found_in_the_other_usual_spellings_of_its_language() {
    check_found(
        &[
            ("مُحَمَّد", &["محمد", "مَحمد", "مـحـم"]),
            ("فاطمة", &["فاطمه", "فَاطِمَة"]),
            ("احمد", &["أحمد"]),
            ("مصطفى", &["مصطفي", "مصطفی"]),
            ("رضا۷۷", &["رضا7", "رضا٧٧"]),
            ("שָׂרָה", &["שרה"]),
            ("Артем", &["Артём"]),
            ("Фёдор", &["Федор"]),
            ("Hòa Bình", &["Hoà", "hoàb", "hoa binh"]),
            ("Thuỷ", &["Thủy", "Thủ"]),
            ("Ștefan", &["Şte"]),
        ],
        &["Hoá", "رضا8"],
    );
}

#[test]
fn lookup_reads_the_digits_of_any_keyboard_and_never_guesses() {
    let game = Game::new();
    let stored = ["رضا۷۷", "علي12", "राम५", "สมชาย๙", "سارا۳", "سارا٣", "۴۵۶"];
    game.import(&game.world, (1..).zip(stored));
    for (typed, holder) in [
        ("رضا77", Some(1)),
        ("رضا٧7", Some(1)),
        ("علی۱۲", Some(2)),
        ("राम5", Some(3)),
        ("สมชาย9", Some(4)),
        ("سارا۳", Some(5)),
        ("سارا٣", Some(6)),
        ("سارا3", None),
        ("456", Some(7)),
        ("رضا78", None),
    ] {
        assert_eq!(game.holder(typed), holder, "{typed}");
    }
}

#[test]
fn pages_of_any_size_list_each_name_once_in_the_order_of_keys() {
    let mut random = fastrand::Rng::with_seed(9);
    let mut word = || (0..5).filter_map(|_| random.choice(['a', 'á', 'b', '-', '_'])).collect();
    let names: std::collections::BTreeSet<String> = (0..300).map(|_| word()).collect();
    let game = Game::new();
    game.import(&game.world, (1..).zip(&names));
    let all = search(&game, "", Page::first(999));
    let plain = |text: &str| text.replace(['-', '_'], "").replace('á', "a");

    for prefix in ["a", "ab", "b_a", "aab", "b-b-a"] {
        let matching = all.iter().filter(|name| plain(name).starts_with(&plain(prefix))).cloned();
        let mut expected: Vec<_> = matching.collect();
        expected.sort_by_key(|name| (!name.starts_with(prefix), name.clone()));
        for size in [1, 7, 999] {
            let mut seen = search(&game, prefix, Page::first(size));
            while let more @ [_, ..] =
                &search(&game, prefix, Page::after(&seen[seen.len() - 1], size))[..]
            {
                seen.extend_from_slice(more);
            }
            assert_eq!(seen, expected, "{prefix}");
        }
    }
}

#[test]
fn text_at_the_edges_of_unicode_is_searched_like_any_other() {
    let long = "a".repeat(200);
    check_found(
        &[
            ("a\u{D7FF}b", &["a\u{D7FF}", "a\u{D7FF} b"]),
            ("b\u{10FFFF}c", &["b", "b\u{10FFFF}", "b\u{10FFFF} c"]),
            (&long, &[&long, &long[..65]]),
        ],
        &["\u{10FFFF}", "\u{1}", "\u{64E}", &"\u{301}".repeat(60), &"ㅄ".repeat(64)],
    );
}
