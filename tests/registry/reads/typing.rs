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
