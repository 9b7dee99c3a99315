//! Ways round holds, blocks, cooldowns and bans that a player might try.

use std::time::Duration;

use name_registry::name::{Length, Match, WordRules};
use name_registry::regions::{World, WorldId};
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;
use crate::import::merge::{in_source, merge};
use crate::import::rows::apply;

fn ban(game: &Game, word: &str) {
    let words = WordRules::builder().ban(Match::Substring, [word]).reserve(Match::Token, ["gm"]);
    game.names.rules(&game.world).policy().set_words(words.build().unwrap());
}

#[test]
fn a_guilds_former_name_is_held_for_the_guild_and_not_for_the_officer() {
    let game = Game::with(with_holds());
    game.create(1, "Night Watch");
    game.claim(&game.acting(2, 1), "Day Watch").unwrap();

    assert_eq!(code(game.create_as(&account(2), 2, "Night Watch")), "held");
    game.rename(1, "Night Watch").unwrap();
}

#[test]
fn deleting_an_owner_gives_staff_no_right_to_its_name() {
    let game = Game::with(with_holds());
    game.create(1, "Arin");
    game.create(2, "Stranger");
    game.release_as(&game.as_staff(1));

    assert_eq!(code(game.create_as(&game_master(), 3, "Arin")), "held");
    assert_eq!(code(game.force(2, ForcedRename::to("Arin", "why"))), "held");
    game.names.erase_account(&mut *game.conn(), &game_master(), &[]).unwrap();
    assert_eq!(code(game.claim(&game.newcomer(4), "Arin")), "held");
    assert_eq!(game.restore(1, IfTaken::Refuse).unwrap().new_name.unwrap(), "Arin");
}

#[test]
fn a_name_is_held_for_the_account_that_the_host_names_whichever_way_it_is_left() {
    let game = Game::with(with_holds());
    let (names, conn, me) = (&game.names, &mut game.connect(), &account(7));
    let by_staff = |id| game.as_staff(id).with_account(me);
    let seoul = World::new(&WorldId::new("seoul").unwrap());
    for id in 1..=6 {
        game.create_as(me, id, &format!("Name {id}")).unwrap();
    }

    game.release_as(&by_staff(1));
    game.transfer(&by_staff(2), Transfer::to(&world(2))).unwrap();
    game.claim(&by_staff(3), "By claim").unwrap();
    game.commit(&by_staff(4), &game.token(&by_staff(4), "By commit")).unwrap();
    let _ = names.claim_all(conn, &[(&by_staff(5), "By list")], &request()).unwrap();
    let token = game.token(&by_staff(6), "By prepare");
    let prepared = names.prepare(conn, &by_staff(6), &token, &seoul, &request()).unwrap();
    let admission = names.admit(conn, &prepared.into_inner()).unwrap().into_inner();
    let _ = names.confirm(conn, &admission).unwrap();

    for id in 1..=6 {
        let name = format!("Name {id}");
        assert_eq!(code(game.create_as(&game_master(), 20, &name)), "held");
        game.create_as(me, 10 + id, &name).unwrap();
    }
}

#[test]
fn an_owners_hold_outlasts_its_account_and_can_be_lifted() {
    let game = Game::with(with_holds());
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    game.claim(&game.player(1).with_account(&account(1)), "Mira").unwrap();
    names.erase_account(conn, &account(1), &[]).unwrap();

    let claim = names.explain(conn, &game.world, "Arin").unwrap().obstacles.remove(0).claim;
    assert_eq!(
        (claim.kind, claim.actor, claim.owner),
        (ClaimKind::Former, None, Some(character(1)))
    );
    assert_eq!(
        code(names.lift_hold(conn, &game.world, &account(1), "Arin", &request())),
        "not_held"
    );
    assert_eq!(
        code(names.unblock(conn, &game.world, &game_master(), "Arin", &request())),
        "not_held"
    );
    assert_eq!(
        code(names.lift_owners_hold(conn, &game.as_staff(2), "Arin", &request())),
        "not_held"
    );
    let _ = names.lift_owners_hold(conn, &game.as_staff(1), "arin", &request()).unwrap();
    assert_eq!(game.check("Arin"), None);
}

#[test]
fn owners_of_two_merged_worlds_both_keep_their_holds_on_one_name() {
    for first in [1, 101] {
        let game = Game::with(with_holds());
        game.create(1, "Arin");
        game.create_in(&world(2), 1, "Arin");
        game.release_as(&game.player(1));
        game.release_as(&in_source(1));
        merge(&game, 100).plan_merge(&mut game.connect()).unwrap();
        apply(&game, &merge(&game, 100)).unwrap();

        game.restore(first, IfTaken::Refuse).unwrap();
        assert_eq!(refusal(game.restore(102 - first, IfTaken::Refuse)), Refusal::Taken);
    }
}

#[test]
fn a_player_keeps_only_the_latest_ten_names_held_and_staff_cost_nobody_one() {
    let window = HoldLength::Between(DAY, 30 * DAY);
    let game = Game::with(Rules::default().with_release_hold(window));
    let held = |ids: std::ops::Range<i64>| {
        ids.filter(|id| game.check(&format!("Name {id}")).is_some()).collect::<Vec<_>>()
    };
    for id in 0..60 {
        game.create_as(&account(1), id, &format!("Name {id}")).unwrap();
        if id >= 30 {
            game.release_as(&game.as_staff(id).with_account(&account(1)));
        } else if id % 3 == 0 {
            game.transfer(&game.acting(1, id), Transfer::to(&world(2))).unwrap();
        } else {
            game.release_as(&game.acting(1, id));
        }
    }
    assert_eq!(held(0..60), (20..60).collect::<Vec<_>>());
}

#[test]
fn renaming_before_deleting_hoards_no_names_either() {
    let rules =
        Rules::default().with_rename_hold(HoldLength::Exactly(DAY)).with_release_hold_quota(2);
    let game = Game::with(rules);
    for id in 0..6 {
        game.create_as(&account(1), id, &format!("Name {id}")).unwrap();
        game.claim(&game.acting(1, id), &format!("Other {id}")).unwrap();
        if id > 0 {
            game.release_as(&game.acting(1, id));
        }
    }
    let held = [0, 1, 2, 3, 4, 5].map(|id| game.check(&format!("Name {id}")).is_some());
    assert_eq!(held, [true, false, false, false, true, true]);
}

#[test]
fn no_renewal_moves_a_reservations_deadline() {
    let game = Game::new();
    let first = game.reserve(&game.newcomer(1), "BOB").unwrap();
    let for_another = Subject::creation_of_kind(&game.world, &account(1), "guild").unwrap();
    for (subject, name) in [
        (&game.newcomer(1), "bob"),
        (&game.newcomer(1), "BOB"),
        (&for_another, "BOB"),
        (&for_another, "B0B"),
    ] {
        assert_eq!(game.reserve(subject, name).unwrap().ends_at, first.ends_at, "{name}");
    }
    assert!(game.reserve(&game.newcomer(1), "Mira").unwrap().ends_at > first.ends_at);
    assert_eq!(refusal(game.commit(&game.newcomer(1), &first.token)), Refusal::InvalidToken);
}

#[test]
fn a_block_never_reopens_or_shortens_another_and_unblock_lifts_them_all() {
    let game = Game::new();
    // Each of these looks like one spelling only.
    let twins = || ["Joln", "joɩn"].map(|name| game.check(name).is_some());
    game.block_in(&game.world, Block::new("JOIN", "for good"));
    let shorter = Block::new("JOIN", "by mistake").lasting(Duration::from_millis(50));
    assert_eq!(game.block_in(&game.world, shorter).ends_at, None);
    game.block_in(&game.world, Block::new("join", "another spelling").lasting(DAY));
    assert_eq!(twins(), [true; 2]);

    game.pass_time(2 * DAY);
    assert_eq!((game.check("join"), twins()), (Some(Refusal::Taken), [true, false]));
    let explained = game.names.explain(&mut *game.conn(), &game.world, "JOIN").unwrap();
    assert_eq!(explained.obstacles[0].claim.reason.as_deref(), Some("for good"));

    game.block_in(&game.world, Block::new("join", "again"));
    game.unblock("Join").unwrap();
    assert_eq!((game.check("join"), twins()), (None, [false; 2]));
}

#[test]
fn a_merge_and_a_forced_rename_keep_the_look_alikes_of_an_earlier_block_closed() {
    let game = Game::new();
    game.block_in(&game.world, Block::new("JOIN", "why"));
    game.create_in(&world(2), 1, "join");
    let order = ForcedRename::to_placeholder("why").blocking_old_name();
    let by_staff = Subject::existing(&world(2), &game_master(), &character(1));
    let _ = game.names.force_rename(&mut *game.conn(), &by_staff, order, &request()).unwrap();
    merge(&game, 100).plan_merge(&mut game.connect()).unwrap();
    apply(&game, &merge(&game, 100)).unwrap();

    assert_eq!(
        ["Joln", "joɩn"].map(|name| game.check(name)),
        [Some(Refusal::Taken), Some(Refusal::Taken)]
    );
}

fn in_cooldown() -> Game {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    game.create(1, "First");
    game.rename(1, "Arin").unwrap();
    game
}

#[test]
fn a_name_chosen_in_a_transfer_obeys_the_cooldown_and_starts_it() {
    let (game, there) = (in_cooldown(), world(2));
    game.create_in(&there, 2, "Taken");
    let to = Transfer::to(&there);
    for choice in [to.with_name("Mira"), to.with_name("Taken").if_taken(IfTaken::Placeholder)] {
        assert_eq!(code(game.transfer(&game.player(1), choice)), "cooldown");
    }
    game.transfer(&game.player(1), to.with_name("Arin")).unwrap();

    game.pass_time(2 * DAY);
    game.transfer(&in_source(1), Transfer::to(&game.world).with_name("Mira")).unwrap();
    assert_eq!(code(game.rename(1, "Nova")), "cooldown");
}

#[test]
fn a_fallback_is_free_only_when_somebody_else_has_the_name() {
    let game = in_cooldown();
    game.release(1);
    game.create_as(&account(1), 2, "ARIN").unwrap();
    for fallback in [IfTaken::Rename("Mira"), IfTaken::Placeholder] {
        assert_eq!(code(game.restore(1, fallback)), "cooldown");
    }

    game.release_as(&game.acting(1, 2));
    game.create(3, "Arin");
    assert_eq!(game.restore(1, IfTaken::Rename("Mira")).unwrap().new_name.unwrap(), "Mira");

    game.pass_time(2 * DAY);
    game.release(1);
    game.create_as(&account(1), 4, "Mira").unwrap();
    game.restore(1, IfTaken::Rename("Nova")).unwrap();
    assert_eq!(code(game.rename(1, "Luna")), "cooldown");
}

#[test]
fn a_hold_left_by_the_players_other_character_earns_no_free_fallback() {
    let game =
        Game::with(Rules::default().with_cooldown(DAY).with_rename_hold(HoldLength::Exactly(DAY)));
    game.create(1, "First");
    game.rename(1, "Arin").unwrap();
    game.release(1);
    game.create_as(&account(1), 2, "Arin").unwrap();
    game.claim(&game.acting(1, 2), "Other").unwrap();
    assert_eq!(code(game.restore(1, IfTaken::Rename("Mira"))), "cooldown");
}

#[test]
fn a_banned_name_does_not_come_back_and_other_old_names_do() {
    let game = Game::new();
    for (id, name) in [(1, "★시발★"), (2, "시발놈"), (3, "★별★"), (4, "GM Kim")] {
        game.create(id, &format!("Name {id}"));
        game.force(id, ForcedRename::to(name, "why")).unwrap();
    }
    for id in [1, 3, 4] {
        game.release(id);
    }
    ban(&game, "시발");

    assert_eq!(code(game.restore(1, IfTaken::Refuse)), "banned_word");
    assert!(game.restore(1, IfTaken::Placeholder).unwrap().needs_name);
    let there = world(2);
    assert_eq!(code(game.transfer(&game.player(2), Transfer::to(&there))), "banned_word");
    let renamed =
        game.transfer(&game.player(2), Transfer::to(&there).if_taken(IfTaken::Rename("Mira")));
    assert_eq!(renamed.unwrap().new_name.unwrap(), "Mira");

    let kept = [3, 4].map(|id| game.restore(id, IfTaken::Refuse).unwrap().new_name.unwrap());
    assert_eq!(kept, ["★별★", "GM Kim"]);
}

#[test]
fn a_reservation_is_screened_again_when_the_word_lists_have_changed() {
    let game = Game::new();
    ban(&game, "rude");
    let tokens = [(1, "Arin"), (2, "Mira")].map(|(id, name)| game.token(&game.newcomer(id), name));
    ban(&game, "arin");

    assert_eq!(code(game.commit(&game.newcomer(1), &tokens[0])), "banned_word");
    game.commit(&game.newcomer(2), &tokens[1]).unwrap();
}

#[test]
fn staff_rename_a_released_owner_and_its_hold_follows() {
    let game = Game::with(with_holds());
    game.create(1, "Rude");
    game.create(2, "Taken");
    game.release(1);

    assert_eq!(refusal(game.force(1, ForcedRename::to("Taken", "why"))), Refusal::Taken);
    let forced = game.force(1, ForcedRename::to("Arin", "why")).unwrap();
    assert_eq!((steps(&[forced]), game.current(1)), (vec!["Rude > -".to_owned()], None));
    assert_eq!((game.check("Rude"), game.check("Arin").unwrap().code()), (None, "held"));
    assert_eq!(game.restore(1, IfTaken::Refuse).unwrap().new_name.unwrap(), "Arin");
}

#[test]
fn a_name_that_staff_took_away_is_barred_to_that_owner_until_they_give_it_back() {
    for order in [ForcedRename::to_placeholder("why"), ForcedRename::to("Renamed", "why")] {
        let game = Game::new();
        game.create(1, "BOB");
        game.force(1, order).unwrap();

        for name in ["BOB", "bob", "B0B"] {
            assert_eq!(refusal(game.claim(&game.acting(9, 1), name)), Refusal::Taken);
        }
        assert_eq!(game.check("BOB"), None);
        let explained = game.names.explain(&mut *game.conn(), &game.world, "BOB").unwrap();
        assert_eq!(explained.obstacles[0].claim.kind, ClaimKind::Barred);

        game.force(1, ForcedRename::to("BOB", "appeal upheld")).unwrap();
        game.rename(1, "Mira").unwrap();
        game.rename(1, "Bob").unwrap();
    }
}

#[test]
fn a_bar_follows_its_owner_through_a_transfer_and_a_merge_until_it_is_lifted() {
    let (game, there) = (Game::new(), world(2));
    game.create(1, "BOB");
    game.force(1, ForcedRename::to_placeholder("why")).unwrap();

    let (new_id, to) = (character(2), Transfer::to(&there));
    assert_eq!(refusal(game.transfer(&game.player(1), to.with_name("BOB"))), Refusal::Taken);
    game.transfer(&game.player(1), to.with_owner(&new_id)).unwrap();
    assert_eq!(refusal(game.claim(&in_source(2), "BOB")), Refusal::Taken);

    merge(&game, 100).plan_merge(&mut game.connect()).unwrap();
    apply(&game, &merge(&game, 100)).unwrap();
    assert_eq!((refusal(game.rename(102, "BOB")), game.check("BOB")), (Refusal::Taken, None));
    game.lift(102, ClaimKind::Barred, "BOB").unwrap();
    game.rename(102, "BOB").unwrap();
}

#[test]
fn a_placeholder_fits_the_policys_longest_name() {
    let rules = |length| {
        Rules::default().with_policy(NamePolicy::builder().length(length).build().unwrap())
    };
    let game = Game::new();
    for (id, rules, stem, length) in [
        (1, Rules::default(), "Player#", 16),
        (2, rules(Length::code_points(2..=12)), "Player#", 12),
        (3, rules(Length::code_points(2..=8)), "Pl#", 8),
        (4, rules(Length::code_points(2..=4)), "#", 4),
        (5, rules(Length::weighted(2..=12)).with_placeholder_prefix("플레이어"), "플레이#", 9),
    ] {
        game.create(id, &format!("N{id}"));
        let (names, order) =
            (PgNameRegistry::new(rules).unwrap(), ForcedRename::to_placeholder("why"));
        let _ =
            names.force_rename(&mut *game.conn(), &game.as_staff(id), order, &request()).unwrap();
        let name = game.name_of(id);
        assert!(name.starts_with(stem) && name.chars().count() == length, "{name}");
    }
    let error = PgNameRegistry::new(rules(Length::code_points(1..=1))).unwrap_err();
    assert!(matches!(error, Error::InvalidInput(InvalidInput::NoRoomForPlaceholder)));
}

#[test]
fn the_quota_of_holds_is_the_named_accounts_and_not_the_actors() {
    let (game, service) = (Game::with(with_holds()), Actor::new("gateway").unwrap());
    for id in 0..45 {
        game.create_as(&service, id, &format!("Name {id}")).unwrap();
        let subject = Subject::existing(&game.world, &service, &character(id))
            .with_account(&account(id.min(30)));
        if id % 2 == 0 {
            game.release_as(&subject);
        } else {
            game.transfer(&subject, Transfer::to(&world(2))).unwrap();
        }
    }
    let free: Vec<_> = (0..45).filter(|id| game.check(&format!("Name {id}")).is_none()).collect();
    assert_eq!(free, [30, 31, 32, 33, 34]);
}
