//! What a bar and a block stop, whom they leave alone, and how they end.

use name_registry::market::{IfLapsed, Sale};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

fn with_block() -> ForcedRename<'static> {
    ForcedRename::to_placeholder("why").blocking_old_name()
}

#[test]
fn unblock_ends_no_bar_and_a_bar_ends_for_one_owner() {
    for (rules, name) in [(Rules::default(), "Rude"), (with_tags(Rules::default()), "Rude#0007")] {
        let game = Game::with(rules);
        for (id, order) in [
            (1, ForcedRename::to_placeholder("why")),
            (2, ForcedRename::to("Nice", "why")),
            (3, with_block()),
        ] {
            game.create(id, name);
            game.force(id, order).unwrap();
        }
        let refusals = || {
            [1, 2, 3]
                .map(|id| game.names.check_for(&mut *game.conn(), &game.player(id), name).unwrap())
        };
        let is_open = || refusals().map(|availability| availability.is_available());

        game.unblock(name).unwrap();
        assert_eq!(
            (game.check(name), is_open(), code(game.unblock(name))),
            (None, [false; 3], "not_held")
        );
        assert_eq!(
            code(game.names.lift_owners_hold(&mut *game.conn(), &game.player(1), name, &request())),
            "not_held"
        );

        game.lift(1, ClaimKind::Barred, name).unwrap();
        assert_eq!(is_open(), [true, false, false]);
        game.force(2, ForcedRename::to(name, "appeal upheld").without_sanction()).unwrap();
        game.rename(2, "Other").unwrap();
        assert_eq!(is_open(), [true, true, false]);
    }
}

#[test]
fn no_hold_excuses_a_disguise_of_a_barred_name() {
    for (rules, tag) in [(with_holds(), ""), (with_tags(with_holds()), "#0007")] {
        let (game, me, barred) = (Game::with(rules), account(1), character(1));
        let disguise = &format!("Adm1n{tag}");
        game.create(1, &format!("Admin{tag}"));
        game.force(1, ForcedRename::to("Plain#0001", "why")).unwrap();
        game.create_as(&me, 2, disguise).unwrap();

        assert_eq!(code(game.swap([(1, disguise), (2, "Other")])), "taken");
        assert_eq!(
            code(game.sell(&game.acting(1, 2), Sale::new(disguise, &barred, DAY, IfLapsed::Free))),
            "taken"
        );
        game.release_as(&game.acting(1, 2).with_account(&me));
        assert_eq!(code(game.rename(1, disguise)), "taken");
        game.promise_in(&game.world, 1, disguise);
        assert_eq!(code(game.rename(1, disguise)), "taken");
        game.create_as(&me, 3, disguise).unwrap();
    }
}

#[test]
fn no_hold_excuses_a_disguise_of_a_name_that_is_blocked_or_sold() {
    let (game, buyer) = (Game::with(with_holds()), account(7));
    game.promise_in(&game.world, 1, "Adm1n");
    game.block_in(&game.world, Block::new("Admin", "why"));
    assert_eq!(code(game.claim(&game.newcomer(1), "Adm1n")), "taken");

    game.create(2, "K1m");
    game.rename(2, "Other").unwrap();
    game.create(3, "Kim");
    game.sell(&game.player(3), Sale::new("Kim", &buyer, DAY, IfLapsed::Free)).unwrap();
    assert_eq!(code(game.rename(2, "K1m")), "held");
    game.create(7, "Kim");
    game.rename(2, "K1m").unwrap();
}

#[test]
fn a_sanction_costs_the_owners_of_other_tags_nothing() {
    let (game, buyer, here) = (Game::with(with_tags(with_holds())), account(8), world(1));
    for id in 1..=7 {
        game.create(id, &format!("Faker#000{id}"));
    }
    game.create(9, "Other#0009");
    game.release(1);
    game.rename(2, "Other").unwrap();
    game.reclaim_in(&here, 3).unwrap();
    game.transfer(&game.player(4), Transfer::to(&world(2))).unwrap();
    game.create_in(&world(3), 10, "Faker#0010");
    game.force(7, with_block()).unwrap();

    game.restore(1, IfTaken::Refuse).unwrap();
    assert_eq!(
        [2, 3].map(|id| game.rename(id, "Faker").unwrap().new_name.unwrap()),
        ["Faker#0002", "Faker#0003"]
    );
    game.transfer(&player_in(2, 4), Transfer::to(&here)).unwrap();
    game.sell(&game.player(5), Sale::new("Faker#0005", &buyer, DAY, IfLapsed::Free)).unwrap();
    assert_eq!(game.create(8, "Faker").name(), "Faker#0005");
    game.swap([(6, "Other#0009"), (9, "Faker#0006")]).unwrap();

    for name in ["Faker", "Faker#0007", "Faker#0020"] {
        assert_eq!(
            [code(game.claim(&game.newcomer(20), name)), code(game.rename(7, name))],
            ["taken"; 2]
        );
    }
    assert_eq!(code(game.transfer(&player_in(3, 10), Transfer::to(&here))), "taken");
    game.merge(&world(3), &here, 100);
    assert_eq!(game.name_of(110), "Faker#0010");
}

#[test]
fn a_sanction_costs_an_imported_look_alike_nothing() {
    let game = Game::new();
    game.import(&game.world, [(1, "BOB"), (2, "B0B")]);
    game.release(2);
    game.force(1, with_block()).unwrap();
    assert_eq!(code(game.claim(&game.newcomer(3), "B0B")), "taken");
    game.restore(2, IfTaken::Refuse).unwrap();
}

#[test]
fn an_owner_cannot_undo_a_change_of_its_tag() {
    for blocks in [false, true] {
        let game = Game::with(with_tags(with_holds()));
        game.create(1, "Arin#1488");
        let order = ForcedRename::to("Arin#2000", "why");
        game.force(1, if blocks { order.blocking_old_name() } else { order }).unwrap();

        for name in ["Arin#1488", "ARIN#1488", "Ar1n#1488"] {
            assert_eq!(code(game.rename(1, name)), "taken");
        }
        assert_eq!(
            [game.check("Arin#1488").is_some(), game.check("Arin").is_some()],
            [blocks, false]
        );
        game.release(1);
        game.restore(1, IfTaken::Refuse).unwrap();
        game.rename(1, "Arin#3000").unwrap();

        assert_eq!(game.unblock("Arin#1488").is_ok(), blocks);
        assert_eq!(
            game.force(1, ForcedRename::to("Arin#1488", "appeal").without_sanction())
                .unwrap()
                .name(),
            "Arin#1488"
        );
    }
}

#[test]
fn a_sanction_blocks_the_whole_name_if_another_owner_has_its_name_part() {
    let game = Game::with(with_tags(Rules::default()));
    game.import(&game.world, [(1, "Faker"), (2, "Faker#0007")]);
    game.force(2, with_block()).unwrap();
    assert_eq!([game.check("Faker#0007"), game.check("Faker#0008")], [Some(Refusal::Taken), None]);
}
