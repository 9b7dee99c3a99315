//! Names with tags.

use std::collections::BTreeSet;

use name_registry::name::{Case, Length, LookAlikes, NamePolicyBuilder, Tags};
use name_registry::staff::{Block, ForcedRename, MatchedKey};

use crate::game::*;

fn game_with(builder: NamePolicyBuilder, tags: Tags) -> Game {
    let rules = Rules::default().with_rename_hold(HoldLength::Exactly(DAY));
    Game::with(rules.with_policy(builder.tags(tags).build().unwrap()))
}

fn game(digits: usize) -> Game {
    game_with(NamePolicy::builder(), Tags::drawn(digits).or_chosen())
}

#[test]
fn a_crowd_shares_a_name_and_nobody_is_refused_until_the_tags_run_out() {
    let game = game(2);
    game.import(&game.world, (0..76).map(|tag| (1000 + tag, format!("Arin#{tag:02}"))));
    let racers = game.crowd(32).max(25).try_into().unwrap();
    let results = game
        .race(racers, |id, conn| game.names.claim(conn, &game.newcomer(id), "Arin", &request()));

    let (named, refused): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    let named: BTreeSet<_> =
        named.into_iter().filter_map(|it| it.unwrap().into_inner().new_name).collect();
    assert_eq!(named, (76..100).map(|tag| format!("Arin#{tag}")).collect());
    assert_eq!(refused.into_iter().map(code).collect::<Vec<_>>(), vec!["no_free_tag"; racers - 24]);
    assert_eq!((game.check("ARIN"), game.check("Mira")), (Some(Refusal::NoFreeTag), None));
}

#[test]
fn the_last_tag_is_found_among_look_alikes_holds_and_reservations_under_every_key_option() {
    let builder = NamePolicy::builder;
    for builder in
        [builder(), builder().case(Case::Sensitive), builder().look_alikes(LookAlikes::Off)]
    {
        let game = game_with(builder, Tags::drawn(2).or_chosen());
        let policy = game.names.rules(&game.world).policy();
        let twin =
            if policy.parse("B0B").unwrap().look_key() == policy.parse("BOB").unwrap().look_key() {
                "B0B"
            } else {
                "BOB"
            };
        let taken = (0..100).filter(|tag| ![10, 11, 12].contains(tag));
        game.import(
            &game.world,
            taken.map(|tag| {
                (tag + 100, format!("{}#{tag:02}", if tag < 90 { twin } else { "BOB" }))
            }),
        );
        game.token(&game.newcomer(1), "BOB#11");
        game.create(2, &format!("{twin}#12"));
        game.rename(2, "Mira").unwrap();

        assert_eq!(game.create(3, "BOB").new_name.unwrap(), "BOB#10");
        let stored = text(
            &mut game.conn(),
            "SELECT name_key || look_key FROM name_registry.owners WHERE owner = 'character:3'",
        );
        let parsed = policy.parse("BOB#10").unwrap();
        assert_eq!(stored, [parsed.name_key(), parsed.look_key()].concat());
        assert_eq!(code(game.claim(&game.newcomer(4), "BOB")), "no_free_tag");
    }
}

#[test]
fn a_chosen_tag_is_unique_on_both_keys_and_lookup_takes_the_whole() {
    let game = game(4);
    assert_eq!(game.create(1, " Kim ＃００２１ ").new_name.unwrap(), "Kim#0021");
    game.create(2, "Kim#0022");
    game.create(3, "Player#2345");
    for (name, expected) in [
        ("KIM#0021", "taken"),
        ("Kirn#0021", "taken"),
        ("K1m#0021", "taken"),
        ("Kim#21", "invalid_tag"),
        ("Kim#", "invalid_tag"),
        ("Kim#OO21", "invalid_tag"),
        ("Kim#1#0021", "character_not_allowed"),
        ("#0021", "blank"),
        ("K#0021", "too_short"),
    ] {
        assert_eq!(code(game.claim(&game.newcomer(9), name)), expected, "{name}");
    }
    game.create(4, "K1m#0023");

    assert_eq!(
        ["kim#0021", "Kim ＃0022", "Kim", "Kim#21"].map(|name| game.holder(name)),
        [Some(1), Some(2), None, None]
    );
    let conn = &mut game.connect();
    let mut found =
        |prefix| game.names.search(conn, &game.world, prefix, Page::first(9)).unwrap().len();
    assert_eq!([found("Kim"), found("Kim#0022"), found("Pla")], [2, 1, 1]);
    let others = game.names.suggest(conn, &game.world, "Kim#0021", 3).unwrap();
    assert_eq!(
        others
            .iter()
            .filter(|name| name.display().starts_with("Kim#") && name.tag().is_some())
            .count(),
        3
    );
}

#[test]
fn asking_again_is_no_way_to_a_better_tag() {
    let game = game_with(NamePolicy::builder(), Tags::drawn(6));
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    assert_eq!(code(game.claim(&game.newcomer(1), "Arin#000001")), "tag_not_allowed");
    let [first, second] = [(); 2].map(|()| game.reserve(&game.newcomer(1), "Arin").unwrap());
    assert_eq!((&first.name, first.ends_at), (&second.name, second.ends_at));
    assert_eq!(game.commit(&game.newcomer(1), &first.token).unwrap().new_name.unwrap(), first.name);

    assert_eq!(code(game.rename(1, "Arin")), "unchanged");
    game.rename(1, "Mira").unwrap();
    assert_eq!(game.rename(1, "Arin").unwrap().new_name.unwrap(), first.name);
    assert_eq!(game.rename(1, "ARIN").unwrap().new_name.unwrap(), first.name.to_uppercase());

    let [held, again] = [(); 2].map(|()| {
        names.hold(conn, &game.world, &account(2), "Nova", DAY, id).unwrap().into_inner()
    });
    assert_eq!((&held, game.create(2, "Nova").new_name.unwrap()), (&again, held.name.clone()));
}

#[test]
fn blocks_bars_and_words_apply_to_the_name_part_on_every_way() {
    let game = game(4);
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Admin#0001");
    game.create(2, "Rude#0002");
    game.create_in(&world(2), 3, "Admin#0003");
    let _ = names
        .block(conn, &game.world, &game_master(), Block::new("Admin", "why"), &request())
        .unwrap();
    let _ = names
        .force_rename(conn, &game.as_staff(2), ForcedRename::to("Nice", "why"), &request())
        .unwrap();
    game.ban("ass");

    assert!(game.name_of(2).starts_with("Nice#"));
    for name in ["Admin", "admin#0009", "Adrnin", "ADM1N", "ADM1N#0009", "Rude", "RUDE#0009"] {
        assert_eq!(code(game.rename(2, name)), "taken", "{name}");
    }
    assert_eq!(code(game.rename(2, "Bass#0009")), "banned_word");
    game.create(4, "Rude");
    game.create(5, "Ana#5500");
    let obstacles = names.explain(conn, &game.world, "Admin#0009").unwrap().obstacles;
    assert_eq!(
        (obstacles.len(), obstacles[0].key, &obstacles[0].reading),
        (1, MatchedKey::Both, &None)
    );

    let traveller = Subject::existing(&world(2), &account(3), &character(3));
    assert_eq!(
        code(names.transfer(conn, &traveller, Transfer::to(&game.world), &request())),
        "taken"
    );
    let to = Transfer::to(&game.world).if_taken(IfTaken::Rename("Mira"));
    let _ = names.transfer(conn, &traveller, to, &request()).unwrap();
    assert!(game.name_of(3).starts_with("Mira#"));
    game.import(&game.world, [(6, "Admin#0006")]);
    assert_eq!(
        (game.name_of(1).as_str(), game.current(6).unwrap().needs_name),
        ("Admin#0001", true)
    );
}

#[test]
fn a_block_on_a_name_part_waits_for_a_claim_in_flight_and_stops_the_next() {
    let game = game(4);
    let (_, late) = game.overlap(
        |conn| {
            game.names
                .block(conn, &game.world, &game_master(), Block::new("Arin", "why"), &request())
                .unwrap()
        },
        |conn| game.names.claim(conn, &game.newcomer(1), "Arin#0001", &request()),
    );
    assert_eq!(code(late), "taken");
}

#[test]
fn claims_in_one_call_draw_different_tags() {
    let game = game(1);
    let subjects: Vec<_> = (1..=8).map(|id| game.newcomer(id)).collect();
    let claims: Vec<_> = subjects.iter().zip(["Arin"; 7].into_iter().chain(["Arin#3"])).collect();
    let changes =
        game.names.claim_all(&mut game.connect(), &claims, &request()).unwrap().into_inner();
    assert_eq!(
        changes.into_iter().filter_map(|change| change.new_name).collect::<BTreeSet<_>>().len(),
        8
    );
}

#[test]
fn no_placeholder_is_a_tagged_name() {
    let game = game_with(NamePolicy::builder().length(Length::code_points(1..=2)), Tags::drawn(1));
    game.import(&game.world, (1..=16).map(|id| (id, "")));
    assert!((1..=16).all(|id| game.name_of(id).ends_with(char::is_alphabetic)));
}

#[test]
fn a_tag_that_its_owner_keeps_is_not_given_to_a_fellow_claim() {
    let game = game(4);
    game.import(&game.world, [(1, "Nova#0001"), (2, "Arny#1234")]);
    for wanted in ["Amy#1234", "Arny#1234"] {
        let claims = [(&game.player(1), wanted), (&game.player(2), "arny")];
        for claims in [claims, [claims[1], claims[0]]] {
            assert_eq!(code(game.names.claim_all(&mut *game.conn(), &claims, &request())), "taken");
        }
    }
}

#[test]
fn a_name_whose_part_is_blocked_for_a_time_cannot_be_sold() {
    let (game, buyer) = (game(4), account(7));
    game.create(1, "Arin#0001");
    let (names, conn) = (&game.names, &mut game.connect());
    let _ = names
        .block(
            conn,
            &game.world,
            &game_master(),
            Block::new("Arin", "why").lasting(9 * DAY),
            &request(),
        )
        .unwrap();
    let sale = market::Sale::new("Arin#0001", &buyer, DAY, market::IfLapsed::Free);
    assert_eq!(code(names.sell(conn, &game.player(1), sale, &request())), "held");
}

#[test]
fn an_old_snapshot_does_not_miss_the_block_of_a_forced_rename() {
    let game = game(4);
    game.create(1, "Rude#0002");
    game.execute("DELETE FROM name_registry.write_locks");
    let conn = &mut game.connect();
    let claimed = conn.build_transaction().repeatable_read().run(|conn| {
        assert!(game.names.check(conn, &game.world, "Rude")?.is_available());
        let order = ForcedRename::to_placeholder("why").blocking_old_name();
        let _ = game.names.force_rename(&mut *game.conn(), &game.as_staff(1), order, &request())?;
        game.names.claim(conn, &game.newcomer(2), "Rude", &request())
    });
    // Citus gives its workers no snapshot of the coordinator's.
    assert!(["conflict", "taken"].contains(&code(claimed)));
}

#[test]
fn an_owner_can_respell_a_name_part_that_was_blocked_after_it_took_it() {
    let game = game_with(NamePolicy::builder(), Tags::drawn(4));
    let tagged = game.create(1, "Arin").new_name.unwrap();
    let _ = game
        .names
        .block(
            &mut *game.conn(),
            &game.world,
            &game_master(),
            Block::new("Arin", "why"),
            &request(),
        )
        .unwrap();
    assert_eq!(game.rename(1, "arin").unwrap().new_name, Some(tagged.to_lowercase()));
    assert_eq!(code(game.claim(&game.newcomer(2), "arin")), "taken");
}

#[test]
fn a_name_from_before_the_tags_is_given_as_it_is_to_whoever_has_a_right_to_it() {
    let (mut game, buyer) = (Game::with(with_holds()), account(9));
    for (id, name) in (1..).zip(["Sun", "Moon", "Sold", "Lost", "Former", "Moved", "Rude"]) {
        game.create(id, name);
    }
    game.names = PgNameRegistry::new(with_tags(with_holds())).unwrap();
    let name = |change: Result<Change>| change.unwrap().new_name.unwrap();

    game.swap([(1, "Moon"), (2, "Sun")]).unwrap();
    assert_eq!(
        [game.name_of(1), game.name_of(2), name(game.rename(1, "MOON"))],
        ["Moon", "Sun", "MOON"]
    );
    assert_eq!(code(game.rename(2, "Sun")), "unchanged");
    assert_eq!(game.swap([(2, "Sun"), (1, "Sun")]).unwrap().len(), 1);
    assert!(game.name_of(1).starts_with("Sun#"));

    game.sell(&game.player(3), market::Sale::new("Sold", &buyer, DAY, market::IfLapsed::Free))
        .unwrap();
    game.rename(5, "Other").unwrap();
    assert_eq!(
        [name(game.claim(&game.newcomer(9), "Sold")), name(game.rename(5, "Former"))],
        ["Sold", "Former"]
    );
    game.reclaim_in(&game.world, 4).unwrap();
    game.pass_time(90 * DAY);
    assert_eq!(name(game.rename(4, "Lost")), "Lost");
    assert_eq!(
        name(game.transfer(&game.player(6), Transfer::to(&world(2)).with_name("Moved"))),
        "Moved"
    );
    game.force(7, ForcedRename::to_placeholder("why")).unwrap();
    assert_eq!(name(game.force(7, ForcedRename::to("Rude", "appeal upheld"))), "Rude");
}

#[test]
fn a_disguise_gets_a_tag_whenever_one_is_open() {
    for (plain, disguise) in [("Loki", "Lok1"), ("Millionaire.illinois", "M1111ona1re.1111no1s")] {
        let game = game(3);
        game.import(&game.world, (3..1000).map(|tag| (1000 + tag, format!("{plain}#{tag:03}"))));
        let tags: BTreeSet<_> =
            (1..=3).map(|id| game.create(id, disguise).name().replace(disguise, "")).collect();
        assert_eq!(Vec::from_iter(tags), ["#000", "#001", "#002"]);
        assert_eq!(code(game.claim(&game.newcomer(4), disguise)), "no_free_tag");
        let explained = game.names.explain(&mut *game.conn(), &game.world, disguise).unwrap();
        assert_eq!(explained.refusals, [Refusal::NoFreeTag]);
    }
}

#[test]
fn those_who_race_for_a_tag_by_any_way_are_not_refused_while_one_is_open() {
    let game = game(2);
    game.race(8, |racer, conn| {
        for id in (0..12).map(|round| 100 * racer + round) {
            assert!(game.names.check_for(conn, &game.newcomer(id), "Loki").unwrap().is_available());
            assert!(game.names.check(conn, &game.world, "Loki").unwrap().is_available());
            let name = if racer % 4 == 0 { "Lok1" } else { "Loki" };
            let _ = game.names.claim_all(conn, &[(&game.newcomer(id), name)], &request()).unwrap();
        }
    });
}

#[test]
fn a_name_that_staff_give_is_refused_or_found_as_it_is_shown() {
    let game = game(4);
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Mira");
    let mut give = |name: &str| {
        let order = ForcedRename::to(name, "why");
        let change = names.force_rename(conn, &game.as_staff(1), order, &request())?;
        let shown = change.into_inner().new_name.unwrap();
        Ok::<_, Error>(names.lookup(conn, &game.world, &shown)?.is_some())
    };
    for name in ["Kim \u{200B}", "Kim\u{3000}\u{3164}", "Kim\t\u{FEFF} ", "Kim \u{200B}#1234"] {
        assert_eq!(code(give(name)), "invisible_character", "{name:?}");
        assert_eq!(code(game.rename(1, name)), "invisible_character", "{name:?}");
        assert_eq!(code(game.claim(&game.as_staff(1), name)), "invisible_character", "{name:?}");
    }
    assert_eq!(code(give(&"a".repeat(510))), "expands_too_far");
    for name in
        ["Kim\u{200B}", "\u{200B} Lee", "A \u{200B} B", "Kim #12", "Kim#1234\u{200B}", "Kim¨"]
    {
        assert!(give(name).unwrap(), "{name:?}");
    }
}
