//! Names that are dressed up as others.

use std::collections::BTreeMap;

use name_registry::import::{Import, Row};
use name_registry::name::{Case, LookAlikes};
use name_registry::staff::{Block, ForcedRename, MatchedKey};

use crate::game::*;

const DISGUISES: [(&str, &[&str]); 19] = [
    ("Kim", &["K1m", "K1rn", "Ｋ１ｍ"]),
    ("Admin", &["Adm1n", "ADM1N", "ADMlN", "Adrn1n"]),
    ("Bolt", &["B0LT", "B01T"]),
    ("Loki", &["l0ki", "L0k1", "LOKl"]),
    ("Leon", &["1eon"]),
    ("Wolf", &["VVolf", "vv0LF"]),
    ("KILLER", &["KiIIer", "ki11er"]),
    ("Savwa", &["Savvva"]),
    ("Борис", &["Б0РИС"]),
    ("이순신", &["0l순신", "oI순신", "ㅇl순신", "0ㅣ순신"]),
    ("기사", &["ㄱl사", "ㄱ1사"]),
    ("りん", &["リん"]),
    ("チカ", &["千カ"]),
    ("オト", &["才ト"]),
    ("ミク", &["三ク"]),
    ("Raj", &["Raj\u{307}"]),
    ("דוד7", &["7דוד"]),
    ("علي99", &["99علي"]),
    ("Millionaire.illinois.lili", &["M1111ona1re.1111n01s.l111", "Millionaire.illinois.li11"]),
];

#[test]
fn a_disguise_of_a_name_in_any_state_is_refused_by_every_call() {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    for (number, expected) in [(1, "taken"), (2, "taken"), (3, "held"), (4, "taken")] {
        let (here, me) = (&world(number), &account(99));
        let newcomer = &Subject::creation(here, me, &character(99));
        for ((plain, disguises), id) in DISGUISES.into_iter().zip(1..) {
            let first = Subject::creation(here, &account(id), &character(id));
            match number {
                1 => drop(game.claim(&first, plain).unwrap()),
                2 => drop(game.token(&first, plain)),
                3 => drop(names.hold(conn, here, &account(id), plain, DAY, &request()).unwrap()),
                _ => {
                    drop(names.block(conn, here, me, Block::new(plain, "why"), &request()).unwrap())
                }
            }

            for name in disguises {
                let Availability::Unavailable(checked) = names.check(conn, here, name).unwrap()
                else {
                    panic!("{name} passes for {plain}")
                };
                let codes = [
                    checked.code(),
                    code(names.reserve(conn, newcomer, name)),
                    code(names.claim(conn, newcomer, name, &request())),
                    code(names.claim_all(conn, &[(newcomer, name)], &request())),
                    code(names.hold(conn, here, me, name, DAY, &request())),
                ];
                assert_eq!(codes, [expected; 5], "{name}");
            }
        }
    }
}

#[test]
fn different_names_and_plain_names_are_accepted() {
    let game = Game::new();
    let pairs = [
        ["Maria", "Marla"],
        ["Lan", "Ian"],
        ["Jose", "José"],
        ["Hero1", "Hero2"],
        ["K1m", "Kim"],
        ["Ai", "Al"],
        ["Millionaire.illinois.lili", "M1111ona1re-1111n01s.l111"],
        ["Millionaire.illinois.lilia", "M1111ona1re.1111n01s.l111e"],
    ];
    for (name, id) in pairs.into_iter().flatten().zip(1..) {
        game.create(id, name);
    }
}

#[test]
fn an_owner_may_dress_up_its_own_name_and_keep_the_one_that_it_has() {
    let hold = HoldLength::Exactly(DAY);
    let game = Game::with(Rules::default().with_rename_hold(hold));
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Kim");
    game.rename(1, "K1m").unwrap();
    game.pass_time(2 * DAY);
    game.create(2, "Kim");
    game.create_in(&world(2), 3, "Kim");

    game.rename(1, "Mira").unwrap();
    game.rename(1, "K1m").unwrap();
    game.release(1);
    let _ = names.restore(conn, &game.player(1), IfTaken::Refuse, &request()).unwrap();

    game.release(1);
    game.pass_time(2 * DAY);
    game.create(4, "Nova");
    let there = world(2);
    assert_eq!(
        code(names.transfer(
            conn,
            &game.player(4),
            Transfer::to(&there).with_name("k1rn"),
            &request()
        )),
        "taken"
    );
    let _ = names
        .force_rename(conn, &game.as_staff(4), ForcedRename::to("K1m", "why"), &request())
        .unwrap();
}

#[test]
fn recasing_is_no_way_to_a_disguise_and_a_bar_covers_disguises() {
    let game = Game::new();
    game.create(1, "Admin");
    game.create(2, "Admln");
    assert_eq!(refusal(game.rename(2, "ADMlN")), Refusal::Taken);

    let order = ForcedRename::to_placeholder("why");
    let _ =
        game.names.force_rename(&mut *game.conn(), &game.as_staff(1), order, &request()).unwrap();
    game.release(2);
    assert_eq!(refusal(game.rename(1, "ADM1N")), Refusal::Taken);
}

#[test]
fn readings_follow_the_key_options() {
    let with = |builder: name::NamePolicyBuilder| {
        let game = Game::with(Rules::default().with_policy(builder.build().unwrap()));
        game.create(1, "Kim");
        ["K1m", "K1rn", "k1m"].map(|name| game.check(name).is_some())
    };
    assert_eq!(with(NamePolicy::builder().look_alikes(LookAlikes::Off)), [false; 3]);
    assert_eq!(with(NamePolicy::builder().look_alikes(LookAlikes::ExceptRn)), [true, false, true]);
    assert_eq!(with(NamePolicy::builder().case(Case::Sensitive)), [true, true, false]);
}

#[test]
fn explain_names_the_reading_and_no_suggestion_has_one_that_is_taken() {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Loki");
    let found = names.explain(conn, &game.world, "L0K1").unwrap().obstacles;
    assert_eq!(
        (found.len(), found[0].key, found[0].reading.as_deref()),
        (1, MatchedKey::Look, Some("loki"))
    );

    for _ in 0..5 {
        let suggestions = names.suggest(conn, &game.world, "Lok", 20).unwrap();
        assert!(suggestions.iter().all(|name| name.display() != "Lok1"));
    }
}

#[test]
#[ignore = "needs real names in NAMES_FILE"]
fn nearly_every_disguise_of_a_real_name_is_refused_and_hardly_any_real_name() {
    let file = std::fs::read_to_string(std::env::var_os("NAMES_FILE").expect("NAMES_FILE is set"))
        .unwrap();
    let (game, policy) = (Game::new(), NamePolicy::default());
    let real = file.lines().filter_map(|line| policy.parse(line.split_once('\t')?.1).ok());
    let real: BTreeMap<_, _> =
        real.map(|name| (name.name_key().to_owned(), name.to_string())).collect();
    let (import, conn) =
        (Import::new(&game.names, &game.world, "real").unwrap(), &mut game.connect());
    import
        .plan_rows(
            conn,
            real.values()
                .zip(0..)
                .map(|(name, id)| Ok::<_, Error>(Row::new("character", id, name))),
        )
        .unwrap();
    import.apply(conn, |_| {}).unwrap();

    for (letter, disguise) in
        [("i", "1"), ("I", "1"), ("I", "l"), ("O", "0"), ("m", "rn"), ("w", "vv")]
    {
        let cases = real
            .values()
            .step_by(7)
            .flat_map(|name| [name.to_lowercase(), name.to_uppercase(), name.clone()]);
        let tries = cases.filter_map(|name| {
            let places: Vec<_> = name.match_indices(letter).map(|(at, _)| at).collect();
            let at = places.get(name.len() % places.len().max(1))?;
            Some(format!("{}{disguise}{}", &name[..*at], &name[at + 1..]))
        });
        let tries: Vec<_> = tries.filter(|name| policy.parse(name).is_ok()).collect();
        let refused = tries.iter().filter(|name| game.check(name).is_some()).count();
        println!("{letter} as {disguise}: {refused} of {}", tries.len());
        assert!(refused * 100 >= tries.len() * 98);
    }

    let is_taken_for_another = |name: &&String| {
        let obstacles = game.names.explain(conn, &game.world, name).unwrap().obstacles;
        obstacles.iter().any(|it| it.reading.is_some())
            && obstacles.iter().filter(|it| it.reading.is_none()).count() == 1
    };
    let refused: Vec<_> = real.values().filter(is_taken_for_another).collect();
    println!("of {} real names, only their readings refuse {refused:?}", real.len());
    assert!(refused.len() * 10_000 <= real.len());
}
