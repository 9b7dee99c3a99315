//! The name that an owner had before its placeholder, and taking it back.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::{Match, WordRules};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

const STAR: &str = "★Star★";

#[test]
fn a_lost_name_lasts_as_long_as_the_placeholder_however_that_came() {
    type Loss = fn(&Game) -> i64;
    let losses: [Loss; 6] = [
        |game| (game.import(&world(1), [(1, STAR)]), game.reclaim_in(&world(1), 1).unwrap(), 1).2,
        |game| (game.import(&world(1), [(9, STAR), (1, STAR)]), 1).1,
        |game| {
            game.import(&world(1), [(9, STAR)]);
            game.import(&world(2), [(1, STAR)]);
            game.merge(&world(2), &world(1), 100);
            101
        },
        |game| {
            game.import(&world(1), [(1, STAR)]);
            game.release(1);
            game.import(&world(1), [(9, STAR)]);
            game.restore(1, IfTaken::Placeholder).unwrap();
            1
        },
        |game| {
            game.import(&world(1), [(9, STAR)]);
            game.import(&world(2), [(1, STAR)]);
            game.transfer(&player_in(2, 1), Transfer::to(&world(1)).if_taken(IfTaken::Placeholder))
                .unwrap();
            1
        },
        |game| {
            game.import(&world(1), [(1, STAR)]);
            game.force(1, ForcedRename::to_placeholder("a mix-up").without_sanction()).unwrap();
            1
        },
    ];
    for (index, lose) in losses.into_iter().enumerate() {
        let game = Game::with(Rules::default().with_retention(DAY));
        let id = lose(&game);
        game.rename(9, "Elder").ok();
        game.pass_time(90 * DAY);
        assert!(game.names.sweep(&mut *game.conn()).unwrap().changes > 0);
        game.release(id);
        game.restore(id, IfTaken::Refuse).unwrap();
        game.transfer(&game.player(id), Transfer::to(&world(3))).unwrap();
        game.merge(&world(3), &world(1), 1000);

        assert_eq!(game.lost_name(id + 1000).as_deref(), Some(STAR), "way {index}");
        assert_eq!(code(game.claim(&game.newcomer(5), STAR)), "character_not_allowed");
        game.rename(id + 1000, STAR).unwrap();
        assert_eq!(game.lost_name(id + 1000), None);
    }
}

#[test]
fn a_sanction_a_sale_and_another_class_leave_no_lost_name() {
    let (game, buyer, guilds) =
        (Game::new(), account(7), Namespace::new("world-1", "guild").unwrap());
    game.import(&game.world, [(1, "Rude"), (2, "Arin"), (3, "Mira"), (4, STAR)]);
    game.force(1, ForcedRename::to_placeholder("why")).unwrap();
    game.sell(&game.player(2), Sale::new("Arin", &buyer, DAY, IfLapsed::Free)).unwrap();
    game.reclaim_in(&game.world, 3).unwrap();
    game.force(3, ForcedRename::to_placeholder("why")).unwrap();
    assert_eq!([1, 2, 3].map(|id| game.lost_name(id)), [None, None, None]);

    game.create_in(&guilds, 9, "Taken");
    game.transfer(
        &game.player(4),
        Transfer::to(&guilds).with_name("Taken").if_taken(IfTaken::Placeholder),
    )
    .unwrap();
    assert_eq!(game.status_in(&guilds, 4).lost_name, None);
}

#[test]
fn an_owner_takes_its_own_name_back_as_a_restore_would() {
    let words = WordRules::builder().reserve(Match::Substring, ["faker"]).build().unwrap();
    let no_gm =
        |name: &Name| if name.display().starts_with("GM") { Err("staff_only") } else { Ok(()) };
    let rules = || {
        with_holds()
            .with_policy(NamePolicy::builder().words(words.clone()).check(no_gm).build().unwrap())
    };
    for (rules, tag) in [(rules(), ""), (with_tags(rules()), "#0001")] {
        let game = Game::with(rules);
        let names =
            ["Faker", "GM Kim", "K1m", "BOB", "Kim", "B0B"].map(|name| format!("{name}{tag}"));
        game.import(&game.world, (1..).zip(&names));

        for wait in [HOUR, 90 * DAY] {
            for (id, name) in (1..=4).zip(&names) {
                game.reclaim_in(&game.world, id).unwrap();
                game.pass_time(wait);
                assert!(game.claim(&game.newcomer(9), name).is_err());
                let token = game.token(&game.player(id), name.trim_end_matches(tag));
                assert_eq!(game.commit(&game.player(id), &token).unwrap().name(), name);
            }
        }

        // After a rename it is the owner's name too, but does not pass to its player's other character.
        game.claim(&game.player(1).with_account(&account(1)), "Other").unwrap();
        assert_eq!(code(game.create_as(&account(1), 9, &names[0])), "reserved_word");
        game.rename(1, &names[0]).unwrap();

        game.reclaim_in(&game.world, 1).unwrap();
        let token = game.token(&game.player(1), &names[0]);
        game.ban("faker");
        assert_eq!(code(game.commit(&game.player(1), &token)), "banned_word");
        assert_eq!(code(game.rename(1, &names[0])), "banned_word");
    }
}

#[test]
fn a_transfer_brings_no_disguise_in_but_a_restore_and_a_merge_keep_one() {
    let obstacles: [fn(&Game); 2] = [
        |game| drop(game.block_in(&game.world, Block::new("Admin", "why"))),
        |game| drop(game.create(9, "Admin")),
    ];
    for obstacle in obstacles {
        let (game, here) = (Game::new(), world(1));
        game.create(3, "ADM1N");
        game.release(3);
        obstacle(&game);
        game.create_in(&world(2), 1, "Adm1n");

        let to = Transfer::to(&here);
        for to in [to, to.with_name("Adm1n")] {
            assert_eq!(code(game.transfer(&player_in(2, 1), to)), "taken");
        }
        assert!(
            game.transfer(&player_in(2, 1), to.if_taken(IfTaken::Placeholder)).unwrap().needs_name
        );
        assert_eq!(
            (game.lost_name(1).as_deref(), code(game.rename(1, "Adm1n"))),
            (Some("Adm1n"), "taken")
        );

        game.restore(3, IfTaken::Refuse).unwrap();
        game.rename(3, "Other").unwrap();
        game.create_in(&world(2), 2, "Adm1n");
        game.merge(&world(2), &here, 100);
        assert_eq!(game.holder("Adm1n"), Some(102));
    }
}
