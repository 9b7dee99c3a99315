//! What staff can find out about blocks, holds, past bearers and listed words.

use chrono::{DateTime, TimeDelta, Utc};
use name_registry::name::{Match, Separators, WordRules};
use name_registry::staff::{Block, ForcedRename, HoldAction, HoldFilter, HoldRecord, Lift};

use crate::game::*;

fn block(game: &Game, name: &str) {
    let _ = game
        .names
        .block(&mut *game.conn(), &game.world, &game_master(), Block::new(name, "rude"), &request())
        .unwrap();
}

/// One at a time, so that every row is a page's last.
fn holds(game: &Game, filter: HoldFilter<'_>) -> Vec<String> {
    let mut all: Vec<Claim> = Vec::new();
    loop {
        let page = all.last().map_or(Page::first(1), |last| Page::after(last, 1));
        match game.names.holds(&mut *game.conn(), &game.world, filter, page).unwrap().pop() {
            Some(claim) => all.push(claim),
            None => {
                return all
                    .iter()
                    .map(|claim| format!("{:?} {}", claim.kind, claim.name))
                    .collect();
            }
        }
    }
}

fn records(game: &Game, world: &Namespace, filter: HoldFilter<'_>) -> Vec<HoldRecord> {
    let mut all: Vec<HoldRecord> = Vec::new();
    loop {
        let page = all.last().map_or(Page::first(1), |last| Page::after(last, 1));
        match game.names.hold_history(&mut *game.conn(), world, filter, page).unwrap().pop() {
            Some(record) => all.push(record),
            None => return all,
        }
    }
}

#[test]
fn holds_are_listed_in_pages_by_kind_account_owner_and_name() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (names, conn, all) = (&game.names, &mut game.connect(), HoldFilter::default());
    game.create(1, "Rude");
    let order = ForcedRename::to("Old", "why").blocking_old_name();
    let _ = names.force_rename(conn, &game.as_staff(1), order, &request()).unwrap();
    game.claim(&game.player(1).with_account(&account(1)), "Arin").unwrap();
    let _ = names.hold(conn, &game.world, &account(1), "Mine", DAY, &request()).unwrap();
    let _ = names.hold(conn, &game.world, &account(2), "Lapsed", HOUR, &request()).unwrap();
    game.pass_time(HOUR);
    game.token(&game.player(1), "Next");
    block(&game, "JOIN");
    block(&game, "join");

    assert_eq!(
        holds(&game, all),
        [
            "Blocked JOIN",
            "Blocked join",
            "Promised Mine",
            "Former Old",
            "Barred Rude",
            "Blocked Rude"
        ]
    );
    assert_eq!(
        holds(&game, all.of_kind(ClaimKind::Blocked)),
        ["Blocked JOIN", "Blocked join", "Blocked Rude"]
    );
    assert_eq!(holds(&game, all.kept_for(&account(1))), ["Promised Mine", "Former Old"]);
    assert_eq!(holds(&game, all.kept_for(&character(1))), ["Former Old", "Barred Rude"]);
    assert_eq!(holds(&game, all.on_name("ＲＵＤＥ").of_kind(ClaimKind::Barred)), ["Barred Rude"]);
    assert_eq!(holds(&game, all.of_kind(ClaimKind::Reserved)), ["Reserved Next"]);
    assert_eq!(holds(&game, all.of_kind(ClaimKind::Current)), [""; 0]);
}

#[test]
fn who_placed_and_lifted_a_block_is_on_record_once_through_a_merge_until_retention_ends() {
    let game = Game::with(Rules::default().with_retention(30 * DAY));
    let (names, conn, id, lead) =
        (&game.names, &mut game.connect(), &request(), &Actor::new("lead").unwrap());
    block(&game, "Faker");
    let _ = names.hold(conn, &game.world, &account(1), "Mine", DAY, &request()).unwrap();
    game.merge(&game.world, &world(2), 0);
    for _ in 0..2 {
        let _ = names.unblock(conn, &world(2), lead, Lift::new("faker", "appeal"), id).unwrap();
    }
    let _ = names
        .lift_hold(
            conn,
            &world(2),
            &account(1),
            Lift::new("Mine", "squatting").by(lead),
            &request(),
        )
        .unwrap();

    let told = |filter| -> Vec<_> {
        let tell = |it: HoldRecord| {
            (it.action, format!("{} {} {:?}", it.name, it.actor.unwrap(), it.reason))
        };
        records(&game, &world(2), filter).into_iter().map(tell).collect()
    };
    let (placed, lifted) = (
        |text: &str| (HoldAction::Placed, text.to_owned()),
        |text: &str| (HoldAction::Lifted, text.to_owned()),
    );
    let (all, first) = (HoldFilter::default(), account(1));
    assert_eq!(
        told(all.on_name("FAKER")),
        [lifted(r#"Faker lead Some("appeal")"#), placed(r#"Faker gm Some("rude")"#)]
    );
    assert_eq!(
        told(all.kept_for(&first)),
        [lifted(r#"Mine lead Some("squatting")"#), placed("Mine 1 None")]
    );
    assert_eq!(told(all.of_kind(ClaimKind::Blocked)), told(all.on_name("Faker")));

    assert_eq!(names.sweep(conn).unwrap().hold_records, 0);
    game.pass_time(31 * DAY);
    assert_eq!((names.sweep(conn).unwrap().hold_records, told(all).len()), (4, 0));
}

#[test]
fn export_and_erasure_cover_the_record() {
    let game = Game::new();
    let (names, conn, all) = (&game.names, &mut game.connect(), HoldFilter::default());
    game.create(1, "Rude");
    block(&game, "Faker");
    let order = ForcedRename::to_placeholder("report").blocking_old_name();
    let _ = names.force_rename(conn, &game.as_staff(1), order, &request()).unwrap();
    let _ = names
        .unblock(conn, &game.world, &game_master(), Lift::new("Rude", "appeal"), &request())
        .unwrap();
    let bar = Lift::new("Rude", "appeal").of_kind(ClaimKind::Barred);
    let _ = names.lift_owners_hold(conn, &game.as_staff(1), bar, &request()).unwrap();
    assert_eq!(records(&game, &game.world, all.kept_for(&character(1))).len(), 2);

    let exported = names.export_owner(conn, &game.world, &character(1)).unwrap().hold_records;
    assert_eq!(
        exported.iter().map(|it| (&it.actor, &it.reason)).collect::<Vec<_>>(),
        [(&None, &None); 4]
    );
    assert_eq!(names.export_account(conn, &game_master(), &[]).unwrap().hold_records.len(), 5);

    names.erase_owner(conn, &game.world, &character(1)).unwrap();
    names.erase_account(conn, &game_master(), &[]).unwrap();
    let left: Vec<_> =
        records(&game, &game.world, all).into_iter().map(|it| (it.name, it.actor)).collect();
    assert_eq!(left, [("Faker".to_owned(), None)]);
}

fn bearers(game: &Game, world: &Namespace, name: &str, time: DateTime<Utc>) -> Vec<String> {
    let found = game.names.bearers_at(&mut *game.conn(), world, name, time).unwrap();
    let place = |peer: &Peer| format!("{}/{}", peer.namespace.scope(), peer.owner.id());
    let mut told: Vec<_> = found
        .iter()
        .map(|it| format!("{} {} now {}", it.name, place(&it.then), place(&it.now)))
        .collect();
    told.sort();
    told
}

#[test]
fn one_call_says_who_bore_a_name_before_merges_and_new_keys() {
    let mut game = Game::new();
    let joined = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.names =
        game.names.clone().with_class("strict", Rules::default().with_policy(joined)).unwrap();
    let (today, moment) = (&Namespace::new("today", "strict").unwrap(), TimeDelta::microseconds(1));

    let first = game.create(1, "Dark Star").changed_at;
    let rival = game.create_in(&world(2), 1, "DARK STAR").changed_at;
    let left = game.rename(1, "Mira").unwrap().changed_at;
    let second = game.create(2, "dark star").changed_at;
    let released = game.release(2).changed_at;
    game.merge(&world(2), &world(1), 100);
    game.merge(&world(1), today, 1000);

    let (one, other) = ("Dark Star world-1/1 now today/1001", "DARK STAR world-2/1 now today/1101");
    let at = |time| bearers(&game, today, "Dark Star", time);
    assert_eq!(at(first - moment), [""; 0]);
    assert_eq!(at(first), [one]);
    assert_eq!(at(rival), [other, one]);
    assert_eq!(at(left), [other]);
    assert_eq!(at(second), [other, "dark star world-1/2 now today/1002"]);
    assert_eq!(at(released), [other]);
    assert_eq!(at(released + DAY), ["DARK STAR today/1101 now today/1101"]);

    game.names.erase_owner(&mut *game.conn(), today, &character(1002)).unwrap();
    assert_eq!(at(second), [other]);
}

#[test]
fn a_bearer_is_found_after_retention_has_dropped_its_creation() {
    let game = Game::with(Rules::default().with_retention(30 * DAY));
    game.create(1, "Arin");
    game.create(2, "Mira");
    game.pass_time(60 * DAY);
    let between = game.create(3, "Nova").changed_at;
    game.rename(1, "Luna").unwrap();
    game.rename(3, "Arin").unwrap();
    assert_eq!(game.names.sweep(&mut *game.conn()).unwrap().changes, 2);

    let at = |name, time| bearers(&game, &game.world, name, time);
    assert_eq!(at("Arin", between), ["Arin world-1/1 now world-1/1"]);
    assert_eq!(at("Mira", between), ["Mira world-1/2 now world-1/2"]);
    assert_eq!([at("Luna", between), at("Arin", between - 90 * DAY)], [[""; 0]; 2]);
}

#[test]
fn screening_finds_every_name_with_a_word_and_says_which() {
    let game = Game::new();
    let names = ["★시발★", "시발 놈", "Faker1", "T1Faker", "f4ker", "Arin", "시발점", "", "Faker"];
    game.import(&game.world, (1..).zip(names));
    game.release(9);
    let words = WordRules::builder()
        .ban(Match::Substring, ["시발", "player"])
        .reserve(Match::Token, ["faker"]);
    let words = words.allow(["시발점"]).build().unwrap();

    let (mut found, mut looked_at, mut last) = (Vec::new(), 0, None);
    loop {
        let page = last.as_ref().map_or(Page::first(2), |last| Page::after(last, 2));
        let page = game.names.screen(&mut *game.conn(), &game.world, &words, page).unwrap();
        found
            .extend(page.flagged.into_iter().map(|it| format!("{}: {}", it.current.name, it.word)));
        (looked_at, last) = (looked_at + page.looked_at, page.next);
        if last.is_none() {
            break;
        }
    }
    assert_eq!(
        found,
        ["★시발★: 시발", "시발 놈: 시발", "Faker1: faker", "T1Faker: faker", "f4ker: faker"]
    );
    assert_eq!(looked_at, 8);
}
