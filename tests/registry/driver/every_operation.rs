//! One call of each operation beyond the player's path, on the driver of the parent module. Each runs in a
//! spawned task, so its future is `Send`. Where a read has an answer, diesel must get the same.

use name_registry::market::{IfLapsed, Sale};
use name_registry::name::WordRules;
use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::regions::{Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename, HoldFilter};
use name_registry::worlds::{ExpectedNames, Move};
use name_registry::{Error, HoldLength, IfTaken, Page, RateLimit, Result, Transfer};

use super::every_driver::host;
use crate::game::{DAY, Game, HOUR, account, character, code, game_master, request, world};

async fn spawned(test: impl Future<Output = Result<()>> + Send + 'static) {
    tokio::spawn(test).await.unwrap().unwrap();
}

#[tokio::test]
async fn a_names_life() {
    spawned(async {
        let game = Game::new();
        let ((names, mut conn), here, there) = (host(&game).await, &game.world, &world(2));
        let (conn, [one, two]) = (&mut conn, [&game.newcomer(1), &game.newcomer(2)]);

        let both = wait!(names.claim_all(conn, &[(one, "Arin"), (two, "K1m")], &request()))?;
        assert_eq!(both.into_inner(), [game.history(1), game.history(2)].concat());
        assert!(wait!(names.check_for(conn, &game.player(1), "ARIN"))?.is_available());
        assert_eq!(wait!(names.suggest(conn, here, "Arin", 3))?.len(), 3);

        let _ = wait!(names.release(conn, &game.player(1), &request()))?;
        let _ = wait!(names.restore(conn, &game.player(1), IfTaken::Refuse, &request()))?;
        let moved = wait!(names.transfer(conn, &game.player(2), Transfer::to(there), &request()))?;
        assert_eq!(moved.into_inner().arrival.peer.unwrap().namespace, *here);

        let arin = game.current(1);
        assert_eq!(wait!(names.name_of(conn, here, &character(1)))?, arin);
        assert_eq!(
            wait!(names.names_of(conn, here, &[character(2), character(1)]))?,
            [None, arin.clone()]
        );
        assert_eq!(wait!(names.lookup_many(conn, here, &["arin", "K1m"]))?, [arin.clone(), None]);
        assert_eq!(wait!(names.search(conn, here, "a", Page::first(9)))?, Vec::from_iter(arin));
        let history = wait!(names.history(conn, here, &character(1), Page::first(9)))?;
        assert_eq!(history.into_iter().rev().collect::<Vec<_>>(), game.history(1));
        assert_eq!(wait!(names.name_history(conn, here, "Arin", Page::first(9)))?.len(), 3);
        assert_eq!(wait!(names.namespaces(conn, Page::first(9)))?, [world(1), world(2)]);

        let export = wait!(names.export_owner(conn, here, &character(1)))?;
        assert_eq!(export, game.names.export_owner(&mut *game.conn(), here, &character(1))?);
        let export = wait!(names.export_account(conn, &account(2), &[(there, &character(2))]))?;
        assert_eq!(export.changes.len(), 3);
        assert_eq!(wait!(names.erase_owner(conn, here, &character(1)))?.len(), 1);
        let erasure = wait!(names.erase_account(conn, &account(2), &[(there, &character(2))]))?;
        assert_eq!((erasure.changes.len(), game.holder_in(there, "K1m")), (2, None));
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn holds_sales_and_staff() {
    spawned(async {
        let game = Game::new();
        let ((names, mut conn), here, staff) = (host(&game).await, &game.world, &game_master());
        let (conn, buyer, all) = (&mut conn, &account(2), HoldFilter::default());
        let created = game.create(1, "Arin").changed_at;

        let sale = Sale::new("Arin", buyer, DAY, IfLapsed::Free);
        assert!(
            wait!(names.sell(conn, &game.player(1), sale, &request()))?.into_inner().needs_name
        );
        assert_eq!(wait!(names.status(conn, here, buyer))?.claims.len(), 1);
        assert_eq!(
            wait!(names.explain(conn, here, "Arin"))?,
            game.names.explain(&mut *game.conn(), here, "Arin")?
        );
        let _ = wait!(names.lift_hold(conn, here, buyer, "Arin", &request()))?;
        assert_eq!(wait!(names.hold_history(conn, here, all, Page::first(9)))?.len(), 2);
        assert_eq!(wait!(names.bearers_at(conn, here, "Arin", created))?.len(), 1);

        let end =
            wait!(names.hold(conn, here, buyer, "Mira", DAY, &request()))?.into_inner().ends_at;
        assert_eq!((end.unwrap() - created).num_hours(), 24);
        assert_eq!(wait!(names.holds(conn, here, all, Page::first(9)))?[0].ends_at, end);
        let block = wait!(names.block(conn, here, staff, Block::new("Nova", "why"), &request()))?;
        assert_eq!(block.into_inner().ends_at, None);
        let _ = wait!(names.unblock(conn, here, staff, "Nova", &request()))?;

        let order = ForcedRename::to("Nova", "why");
        let forced =
            wait!(names.force_rename(conn, &game.as_staff(1), order, &request()))?.into_inner();
        let (batch, hold) = ([(forced.owner, forced.version)], HoldLength::Exactly(DAY));
        assert!(wait!(names.reclaim(conn, here, staff, &batch, hold, "why"))?[0].is_ok());
        assert_eq!(game.check("Nova").unwrap().code(), "held");
        let _ = wait!(names.lift_owners_hold(conn, &game.as_staff(1), "Nova", &request()))?;
        assert_eq!(game.check("Nova"), None);

        assert_eq!(
            wait!(names.screen(conn, here, &WordRules::default(), Page::first(9)))?.looked_at,
            1
        );
        assert_eq!(wait!(names.audit(conn, here))?.violations, []);

        assert!(
            wait!(names.create_unnamed(conn, &game.newcomer(5), &request()))?
                .into_inner()
                .needs_name
        );
        let _ = wait!(names.hold_for(conn, &game.player(5), "Luna", DAY, &request()))?;
        let _ = wait!(names.approve(conn, &game.as_staff(5).as_staff("fine"), "Luna", &request()))?;
        assert_eq!(game.name_of(5), "Luna");
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn the_outbox_and_upkeep() {
    spawned(async {
        let game = Game::new();
        let ((names, mut conn), here) = (host(&game).await, &game.world);
        let (conn, chat) = (&mut conn, &Consumer::new(here, &ConsumerId::new("chat")?));
        wait!(names.subscribe(conn, chat, Start::Now))?;
        let created = game.create(1, "Arin");

        let batch = wait!(names.poll(conn, chat))?.unwrap();
        wait!(names.give_back(conn, &batch))?;
        let batch = wait!(names.poll(conn, chat))?.unwrap();
        let event = &batch.events()[0];
        assert_eq!(
            (&event.change, event.position),
            (&created, wait!(names.outbox_head(conn, here))?)
        );
        assert_eq!(wait!(names.read_events(conn, here, Position::START, 9))?, batch.events());
        assert!(wait!(names.health(conn, here))?.consumers[0].oldest_unread < HOUR);

        let failed = once!(conn, "gift", event, |tx| Ok::<_, Error>(execute!(tx, "SELECT 1 / 0")?));
        assert_eq!(code(failed), "database");
        for expected in [Some(()), None] {
            assert_eq!(
                once!(conn, "gift", event, |tx| Ok::<_, Error>(execute!(tx, "SELECT 1")?))?,
                expected
            );
        }
        wait!(names.acknowledge(conn, &batch))?;
        assert!(wait!(names.poll(conn, chat))?.is_none());
        assert_eq!(code(in_transaction!(conn, |tx| wait!(names.poll(tx, chat)))), "in_transaction");
        wait!(names.unsubscribe(conn, chat))?;

        let limit = &RateLimit::new("rename", 1, DAY)?;
        wait!(names.throttle(conn, here, &account(1), limit))?;
        assert_eq!(code(wait!(names.throttle(conn, here, &account(1), limit))), "rate_limited");

        game.create(2, "Mira");
        game.pass_time(30 * DAY);
        assert_eq!(wait!(names.sweep_batch(conn, here, 1))?.requests, 1);
        assert_eq!(wait!(names.sweep(conn))?.requests, 1);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn history_that_has_expired() {
    spawned(async {
        let game = Game::with(name_registry::Rules::default().with_retention(DAY));
        let (names, mut conn) = host(&game).await;
        let created = game.create(1, "Arin");
        game.pass_time(30 * DAY);
        let expired = wait!(names.expired_history(&mut conn, &game.world))?.unwrap();
        assert_eq!((expired.changes, &expired.sample[0].owner), (1, &created.owner));
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn global_names() {
    spawned(async {
        let (game, seoul) = (Game::new(), Game::new());
        let ((names, mut conn), (_, mut in_seoul)) = (host(&game).await, host(&seoul).await);
        let (conn, in_seoul, world) =
            (&mut conn, &mut in_seoul, &World::new(&WorldId::new("seoul")?));

        let mut prepared = Vec::new();
        for (id, name) in [(1, "Arin"), (2, "Mira"), (3, "Nova")] {
            let (subject, token) = (game.newcomer(id), game.token(&game.newcomer(id), name));
            prepared.push(
                wait!(names.prepare(conn, &subject, &token, world, &request()))?.into_inner(),
            );
        }
        let admission = wait!(names.admit(in_seoul, &prepared[0]))?.into_inner();
        assert_eq!(wait!(names.confirm(conn, &admission))?.into_inner().name(), "Arin");
        let Verdict::Revoked(revocation) = wait!(names.revoke(in_seoul, &prepared[1]))? else {
            panic!()
        };
        wait!(names.withdraw(conn, &revocation))?;

        game.pass_time(HOUR);
        assert_eq!(wait!(names.overdue(conn, &game.world, Page::first(9)))?[0].name, "Nova");
        let ask = |prepared| answer!(seoul.names.revoke(&mut *seoul.conn(), &prepared));
        assert_eq!(wait!(names.reconcile(conn, &game.world, ask))?.withdrawn, 1);
        assert_eq!(
            ["Arin", "Mira", "Nova"].map(|name| game.check(name).is_none()),
            [false, true, true]
        );

        game.force(1, ForcedRename::to("Luna", "why"))?;
        let mut notified = wait!(names.notify_worlds(conn, &game.world, |_| answer!(Err(()))))?;
        let (notice, ()) = notified.waiting.remove(0);
        let receipt = wait!(names.heed(in_seoul, &notice))?.into_inner();
        let tell = |_| answer!(Ok::<_, ()>(receipt.clone()));
        assert_eq!(wait!(names.notify_worlds(conn, &game.world, tell))?.heeded, 1);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn worlds_in_two_databases() {
    spawned(async {
        let (home, away) = (Game::new(), Game::new());
        let ((names, mut source), (_, mut target)) = (host(&home).await, host(&away).await);
        let (source, target, seoul) = (&mut source, &mut target, &WorldId::new("seoul")?);
        home.create(1, "Rude");
        home.force(1, ForcedRename::to("Arin", "why"))?;
        home.create(2, "별빛");

        let there = &world(2);
        let departure = wait!(names.depart(
            source,
            &home.player(1),
            Transfer::to(there),
            &World::new(seoul),
            &request()
        ))?;
        let arrival = wait!(names.arrive(target, &departure.into_inner()))?.into_inner();
        let _ = wait!(names.confirm(source, &arrival.admission))?;
        let passport = wait!(names.export_owner(target, there, &character(1)))?.passports[0];
        assert_eq!(wait!(names.ids_with(source, passport))?, Vec::from_iter(arrival.change.peer));

        let order = Move::new(&home.world, seoul);
        let _ = wait!(names.begin_move(source, target, order, |_| {}))?;
        wait!(names.abandon_move(source, Some(target), order))?;
        let _ = wait!(names.begin_move(source, target, order, |_| {}))?;
        wait!(names.finish_move(source, target, order, |_| {}))?;
        assert_eq!((away.holder("별빛"), code(home.rename(2, "Mira"))), (Some(2), "moved"));
        wait!(names.wipe(target, &home.world, ExpectedNames(1), |_| {}))?;
        assert_eq!(away.holder("별빛"), None);
        Ok(())
    })
    .await;
}
