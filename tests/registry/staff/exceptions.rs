//! Staff who help a player: mending a name, and passing the policy and the quota.

use name_registry::name::{Match, WordRules};
use name_registry::regions::{World, WorldId};
use name_registry::staff::{Block, ForcedRename, HoldFilter};

use crate::game::*;

#[test]
fn a_refund_leaves_no_bar_and_can_clear_the_cooldown() {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    game.create(1, "Arin");
    game.rename(1, "Paid").unwrap();
    let mend = ForcedRename::to("Arin", "refund 12").without_sanction();
    let change = names.force_rename(conn, &game.as_staff(1), mend, id).unwrap().into_inner();
    assert_eq!((change.kind, change.reason.as_deref()), (ChangeKind::Forced, Some("refund 12")));
    assert_eq!(
        names.force_rename(conn, &game.as_staff(1), mend, id).unwrap(),
        Outcome::Replayed(change)
    );
    for other in [mend.clearing_cooldown(), ForcedRename::to("Arin", "refund 12")] {
        assert_eq!(
            code(names.force_rename(conn, &game.as_staff(1), other, id)),
            "request_mismatch"
        );
    }

    assert_eq!(
        [code(game.rename(1, "Paid")), code(game.force(1, mend))],
        ["cooldown", "unchanged"]
    );
    game.force(1, mend.clearing_cooldown()).unwrap();
    assert_eq!(code(game.force(1, mend.clearing_cooldown())), "unchanged");
    game.rename(1, "Paid").unwrap();
}

#[test]
fn a_cleared_cooldown_does_not_wait_in_the_world_that_the_owner_left() {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    game.create_in(&world(2), 1, "Arin");
    game.claim(&player_in(2, 1), "Paid").unwrap();
    game.transfer(&player_in(2, 1), Transfer::to(&game.world)).unwrap();
    game.force(1, ForcedRename::to("Arin", "refund").without_sanction().clearing_cooldown())
        .unwrap();
    game.transfer(&game.player(1), Transfer::to(&world(2))).unwrap();
    game.claim(&player_in(2, 1), "Paid").unwrap();
}

fn strict() -> Rules {
    let words =
        WordRules::builder().reserve(Match::Token, ["gm", "faker"]).ban(Match::Substring, ["ass"]);
    Rules::default().with_policy(
        NamePolicy::korean().to_builder().words(words.build().unwrap()).build().unwrap(),
    )
}

#[test]
fn staff_create_past_the_policy_on_record_by_every_way() {
    let game = Game::with(strict());
    let (names, conn) = (&game.names, &mut game.connect());
    let new =
        |id| Subject::creation(&game.world, &game_master(), &character(id)).as_staff("event 3");
    assert_eq!(code(game.claim(&game.newcomer(1), "GM철수")), "reserved_word");
    assert!(names.check_for(conn, &new(1), "GM철수").unwrap().is_available());

    game.claim(&new(1), "GM철수").unwrap();
    let _ = names.claim_all(conn, &[(&new(2), "GM영희")], &request()).unwrap();
    let tokens = [game.token(&new(3), "GM민수")];
    game.ban("gm");
    game.commit(&new(3), &tokens[0]).unwrap();
    let (token, seoul) = (game.token(&new(4), "GM★"), World::new(&WorldId::new("seoul").unwrap()));
    let prepared = names.prepare(conn, &new(4), &token, &seoul, &request()).unwrap().into_inner();
    let admission = names.admit(conn, &prepared).unwrap().into_inner();
    let _ = names.confirm(conn, &admission).unwrap();

    for id in 1..=4 {
        let created = game.history(id).remove(0);
        assert_eq!(
            (created.kind, created.actor, created.reason.as_deref()),
            (ChangeKind::Created, Some(game_master()), Some("event 3"))
        );
    }
    game.block_in(&game.world, Block::new("GM", "why"));
    assert_eq!(["gm철수", "GM"].map(|name| code(game.claim(&new(5), name))), ["taken"; 2]);
    assert_eq!(code(game.claim(&game.newcomer(5).as_staff(""), "Arin")), "invalid_input");
}

#[test]
fn staff_hold_past_the_policy_and_the_quota_and_the_holder_redeems() {
    for rules in [strict(), with_tags(strict())] {
        let (game, streamer) = (Game::with(rules), account(1));
        let (names, conn, id) = (&game.names, &mut game.connect(), &request());
        let for_streamer =
            Subject::creation_of_kind(&game.world, &game_master(), "character").unwrap();
        let for_streamer = for_streamer.with_account(&streamer).as_staff("partner 12");
        game.promise_in(&game.world, 1, "Mine");

        let held = names.hold_for(conn, &for_streamer, "Faker", DAY, id).unwrap().into_inner();
        assert_eq!(
            names.hold_for(conn, &for_streamer, "Faker", DAY, id).unwrap(),
            Outcome::Replayed(held.clone())
        );
        let for_another = for_streamer.clone().with_account(&account(2));
        assert_eq!(code(names.hold_for(conn, &for_another, "Faker", DAY, id)), "request_mismatch");
        let others =
            ["왕", "Bass"].map(|name| game.hold_for(&for_streamer, name, DAY).unwrap().name);

        let grants = HoldFilter::default().of_kind(ClaimKind::Granted).kept_for(&streamer);
        let record =
            names.hold_history(conn, &game.world, grants, Page::first(9)).unwrap().remove(2);
        assert_eq!(
            (record.actor, record.reason.as_deref()),
            (Some(game_master()), Some("partner 12"))
        );
        let export = names.export_account(conn, &streamer, &[]).unwrap();
        assert_eq!((export.claims.len(), format!("{export:?}").contains("partner")), (4, false));
        names.erase_account(conn, &game_master(), &[]).unwrap();

        assert_eq!(code(game.claim(&game.newcomer(2), "Faker")), "reserved_word");
        assert_eq!(code(game.create_as(&streamer, 1, "FAKER")), "reserved_word");
        assert_eq!(
            code(names.hold(conn, &game.world, &streamer, "Faker", 9 * DAY, &request())),
            "reserved_word"
        );
        for ((id, typed), whole) in
            (1..).zip(["Faker", "왕", "Bass"]).zip([&held.name, &others[0], &others[1]])
        {
            let subject = Subject::creation(&game.world, &streamer, &character(id));
            assert_eq!(game.commit(&subject, &game.token(&subject, typed)).unwrap().name(), whole);
        }
    }
}

#[test]
fn clearing_the_cooldown_alone_leaves_a_placeholder_and_its_lost_name() {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    game.create(1, "First");
    game.rename(1, "Arin").unwrap();
    let placeholder = game.reclaim_in(&game.world, 1).unwrap();
    assert!(
        game.force(1, ForcedRename::to(placeholder.name(), "why").clearing_cooldown())
            .unwrap()
            .needs_name
    );
    assert_eq!(game.lost_name(1).as_deref(), Some("Arin"));
}
