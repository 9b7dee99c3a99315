//! What players, their retries and the followers of both worlds see of a merge or an import.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::SeqCst};
use std::thread::scope;
use std::time::Duration;

use name_registry::import::{Decision, Entry, Fate, Finding, Import, Origin, Row, Stage};
use name_registry::name::Separators;
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::staff::Block;

use crate::game::*;
use crate::import::merge::{in_source, merge};
use crate::import::rows::{apply, report};

fn plan(game: &Game) -> Import<'static> {
    let merge = merge(game, 100);
    merge.plan_merge(&mut game.connect()).unwrap();
    merge
}

fn plan_rows(game: &Game, job: &str, rows: &[(i64, &str)]) -> Import<'static> {
    let import = Import::new(&game.names, &game.world, job).unwrap();
    let rows = rows.iter().map(|&(id, name)| Ok::<_, Error>(Row::new("character", id, name)));
    import.plan_rows(&mut game.connect(), rows).unwrap();
    import
}

fn entry_of(game: &Game, import: &Import<'_>, id: i64) -> Entry {
    report(game, import).into_iter().find(|entry| entry.owner == Some(character(id))).unwrap()
}

fn restore(game: &Game, subject: &Subject) -> Result<Change> {
    let restored = game.names.restore(&mut *game.conn(), subject, IfTaken::Refuse, &request());
    restored.map(Outcome::into_inner)
}

fn release_and_restore(game: &Game, subject: &Subject) {
    let _ = game.names.release(&mut *game.conn(), subject, &request()).unwrap();
    restore(game, subject).unwrap();
}

#[test]
fn a_merge_ends_while_writers_overlap_and_none_of_them_fails() {
    let game = Game::new();
    game.create(1000, "Elder");
    for id in 1..=12 {
        game.create_in(&world(2), id, &format!("Veteran {id}"));
    }
    let merge = plan(&game).with_batch_size(4).unwrap();
    let (last_id, is_over) = (AtomicI64::new(1000), AtomicBool::new(false));

    let applied = scope(|scope| {
        // Several for each gate, so that some gate is shared at all times.
        for _ in 0..game.crowd(96) {
            scope.spawn(|| {
                let conn = &mut game.connect();
                while !is_over.load(SeqCst) && last_id.load(SeqCst) < 9000 {
                    let id = last_id.fetch_add(1, SeqCst) + 1;
                    let write = conn.transaction(|conn| {
                        let _ = game.names.claim(
                            conn,
                            &game.newcomer(id),
                            &format!("New {id}"),
                            &request(),
                        )?;
                        std::thread::sleep(Duration::from_millis(fastrand::u64(150..250)));
                        Ok::<_, Error>(())
                    });
                    write.unwrap();
                }
            });
        }
        eventually("the writers are at work", || last_id.load(SeqCst) > 1200);
        let applied = apply(&game, &merge);
        is_over.store(true, SeqCst);
        applied
    });
    assert_eq!(applied.unwrap().stage, Stage::Done);
    assert!(last_id.into_inner() < 9000, "the merge waited for the traffic to stop");
}

#[test]
fn a_step_behind_a_hung_transaction_lets_players_through_and_tries_again() {
    let game = Game::new();
    game.create(1, "Elder");
    game.create_in(&world(2), 1, "Arin");
    let merge = plan(&game);

    scope(|scope| {
        let applying = rolled_back(&mut game.connect(), |hung| {
            game.names.reserve(hung, &game.newcomer(2), "Stuck").unwrap();
            let applying = scope.spawn(|| apply(&game, &merge));
            for id in 3..=5 {
                game.wait_for_lock_waiters(1);
                game.create(id, &format!("Name {id}"));
            }
            applying
        });
        assert_eq!(applying.join().unwrap().unwrap().stage, Stage::Done);
    });
}

#[test]
fn a_decision_outlasts_a_release_and_a_restore() {
    for rules in [Rules::default(), with_holds()] {
        let game = Game::with(rules);
        for (id, name) in [(1, "Arin"), (2, "Mira"), (3, "Nova")] {
            game.create(id, name);
            game.create_in(&world(2), id, name);
        }
        let (merge, conn) = (plan(&game), &mut game.connect());
        for (id, decision) in [
            (101, Decision::Keep),
            (1, Decision::Rename("Arin of Old")),
            (102, Decision::Rename("Mira of Two")),
            (103, Decision::Keep),
        ] {
            merge.decide(conn, entry_of(&game, &merge, id).position, decision).unwrap();
        }

        for subject in [in_source(1), in_source(2), game.player(1)] {
            release_and_restore(&game, &subject);
        }
        game.release(3);
        apply(&game, &merge).unwrap();

        let names = [101, 1, 102, 2, 103].map(|id| game.name_of(id));
        assert_eq!(names, ["Arin", "Arin of Old", "Mira of Two", "Mira", "Nova"]);
        assert!(restore(&game, &game.player(3)).unwrap().needs_name);
        assert_eq!(game.current(101).unwrap().version, 4.into());
    }
}

#[test]
fn a_rename_after_the_plan_drops_the_decision_on_the_name_but_not_on_the_id() {
    let game = Game::new();
    game.create(101, "Arin");
    game.create_in(&world(2), 1, "Arin");
    let (merge, conn) = (plan(&game), &mut game.connect());
    merge.decide(conn, 1.into(), Decision::Id(&character(500))).unwrap();
    merge.decide(conn, 1.into(), Decision::Placeholder).unwrap();

    game.claim(&in_source(1), "Paid").unwrap();
    assert_eq!(apply(&game, &merge).unwrap().changed_since_plan, 1);
    assert_eq!([101, 500].map(|id| game.name_of(id)), ["Arin", "Paid"]);
}

#[test]
fn a_name_that_is_still_to_come_is_closed_to_newcomers() {
    let game = Game::new();
    game.create(1, "Elder");
    for (id, name) in [(1, "First"), (2, "BOB"), (3, "Elder"), (4, "Gone")] {
        game.create_in(&world(2), id, name);
    }
    let _ = game.names.release(&mut *game.conn(), &in_source(4), &request()).unwrap();
    let merge = plan(&game).with_batch_size(1).unwrap();
    merge.decide(&mut game.connect(), 3.into(), Decision::Rename("Chosen")).unwrap();
    let token = game.token(&game.newcomer(8), "BOB");

    let applied = merge.apply(&mut game.connect(), |progress| {
        if progress.done == 1 {
            for name in ["bob", "B0B", "Chosen"] {
                assert_eq!(refusal(game.claim(&game.newcomer(7), name)), Refusal::Taken);
                assert_eq!(game.check(name), Some(Refusal::Taken));
            }
            assert_eq!(refusal(game.commit(&game.newcomer(8), &token)), Refusal::Taken);
            assert_eq!((game.check("Gone"), game.check("Other")), (None, None));
        }
    });
    assert_eq!(applied.unwrap().losers, 1);
    assert_eq!([102, 103].map(|id| game.name_of(id)), ["BOB", "Chosen"]);
}

#[test]
fn a_later_import_keeps_the_namespace_open_and_its_names_closed_even_after_delete_report() {
    let game = Game::new();
    let conn = &mut game.connect();
    for (job, first_id) in [("launch", 10), ("second", 20), ("third", 30)] {
        let late = format!("Late {job}");
        let rows = [(first_id, job), (first_id + 1, &late)];
        let import = plan_rows(&game, job, &rows).with_batch_size(1).unwrap();
        let applied = import.apply(conn, |_| {
            let expected =
                if job == "launch" { ["paused"; 2].map(Some) } else { [None, Some("taken")] };
            assert_eq!(["Other", &late].map(|name| game.check(name).map(|no| no.code())), expected);
        });
        applied.unwrap();
        import.delete_report(conn).unwrap();
    }
}

#[test]
fn an_imported_look_alike_of_a_held_name_is_reported_and_the_promise_still_works() {
    let game = Game::with(Rules::default().with_retention(DAY));
    let (names, conn) = (&game.names, &mut game.connect());
    let _ = names.hold(conn, &game.world, &account(5), "BOB", 90 * DAY, &request()).unwrap();
    let _ = names
        .block(conn, &game.world, &game_master(), Block::new("GOD", "why"), &request())
        .unwrap();

    let import = plan_rows(&game, "launch", &[(1, "B0B"), (2, "G0D"), (3, "Arin")]);
    apply(&game, &import).unwrap();
    let found: Vec<_> =
        report(&game, &import).into_iter().map(|row| (row.fate, row.findings)).collect();
    assert_eq!(found, vec![(Fate::Keep, vec![Finding::LookAlike]); 2]);

    game.pass_time(30 * DAY);
    assert_eq!(names.sweep(conn).unwrap().changes, 3);
    assert_eq!(refusal(game.claim(&game.newcomer(6), "BOB")), Refusal::Taken);
    game.create(5, "BOB");
}

#[test]
fn a_hold_is_no_way_to_two_names_that_look_alike() {
    let game = Game::new();
    let _ = game
        .names
        .hold(&mut *game.conn(), &game.world, &account(1), "BOB", DAY, &request())
        .unwrap();
    game.create(1, "B0B");
    let second = Subject::creation(&game.world, &account(1), &character(2));
    assert_eq!(refusal(game.claim(&second, "BOB")), Refusal::Taken);
}

#[test]
fn imported_twins_are_restored_whatever_retention_has_dropped() {
    for was_dropped_by_first_release in [false, true] {
        let game = Game::with(with_holds().with_retention(DAY));
        apply(&game, &plan_rows(&game, "launch", &[(1, "BOB"), (2, "B0B")])).unwrap();
        game.pass_time(20 * DAY);
        game.names.sweep(&mut *game.conn()).unwrap();
        if was_dropped_by_first_release {
            game.execute("DELETE FROM name_registry.changes");
        }

        game.release(1);
        if !was_dropped_by_first_release {
            release_and_restore(&game, &game.player(2));
        }
        assert_eq!(restore(&game, &game.player(1)).unwrap().new_name.unwrap(), "BOB");
    }
}

/// Sends the same requests to a namespace in which character 1 has this id.
fn send_requests(game: &Game, here: &Namespace, id: i64, token: &Token) -> Result<Vec<bool>> {
    let (names, conn, key) = (&game.names, &mut game.connect(), RequestId::new);
    let player = &Subject::existing(here, &account(1), &character(id));
    let by_staff = &Subject::existing(here, &game_master(), &character(id));
    let forced = staff::ForcedRename::to("Luna", "why");
    Ok(vec![
        names.commit(conn, player, token, &key("commit")?)?.is_applied(),
        names.claim(conn, player, "Nova", &key("claim")?)?.is_applied(),
        names.claim_all(conn, &[(player, "Sol")], &key("claim_all")?)?.is_applied(),
        names.release(conn, player, &key("release")?)?.is_applied(),
        names.restore(conn, player, IfTaken::Refuse, &key("restore")?)?.is_applied(),
        names.force_rename(conn, by_staff, forced, &key("force")?)?.is_applied(),
        names.hold(conn, here, &account(1), "Wish", DAY, &key("hold")?)?.is_applied(),
    ])
}

#[test]
fn a_request_is_a_replay_after_a_merge_and_after_new_keys() {
    let mut game = Game::new();
    let (conn, key) = (&mut game.connect(), |text| RequestId::new(text).unwrap());
    let stricter = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.names =
        game.names.clone().with_class("v2", Rules::default().with_policy(stricter)).unwrap();
    let (names, rekeyed) = (&game.names, Namespace::new("world-1", "v2").unwrap());
    let create = |conn: &mut PgConnection, here: &Namespace, id| {
        let newcomer = Subject::creation(here, &account(1), &character(id));
        names.claim(conn, &newcomer, "Arin", &key("create"))
    };

    game.create(9, "Elder");
    let _ = create(conn, &world(2), 1).unwrap();
    let token = &game.token(&in_source(1), "Mira");
    assert_eq!(send_requests(&game, &world(2), 1, token).unwrap(), [true; 7]);

    let replays = |here: &Namespace| {
        assert_eq!(send_requests(&game, here, 101, token).unwrap(), [false; 7]);
        let Err(Error::AlreadyCreated(first)) = create(&mut game.connect(), here, 777) else {
            panic!()
        };
        assert_eq!((&first.namespace, &first.owner), (here, &character(101)));

        let send = |id, name| {
            let player = Subject::existing(here, &account(1), &character(id));
            names.claim(&mut game.connect(), &player, name, &key("claim"))
        };
        assert_eq!(steps(&[send(101, "Nova").unwrap().into_inner()]), ["Mira > Nova"]);
        assert_eq!([code(send(101, "Other")), code(send(9, "Nova"))], ["request_mismatch"; 2]);
    };
    plan(&game).apply(conn, |_| replays(&game.world)).unwrap();

    let rekey = Import::new(names, &rekeyed, "rekey").unwrap();
    let rekey = rekey.merging(&game.world, |owner| Ok(owner.clone())).unwrap();
    rekey.plan_merge(conn).unwrap();
    apply(&game, &rekey).unwrap();
    replays(&rekeyed);

    names.erase_owner(conn, &rekeyed, &character(101)).unwrap();
    assert!(!["Arin", "Mira", "Nova", "Luna", "why"].iter().any(|name| game.dump().contains(name)));
    assert_eq!(code(send_requests(&game, &rekeyed, 101, token)), "erased");
}

#[test]
fn a_request_whose_owner_stays_behind_leaves_no_name_in_the_target() {
    let game = Game::new();
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    game.create(9, "Elder");
    let create = |conn: &mut PgConnection, number| {
        let newcomer = Subject::creation(&world(number), &account(1), &character(1));
        names.claim(conn, &newcomer, "Secret", id)
    };
    let _ = create(conn, 2).unwrap();

    let abandoned = plan(&game);
    abandoned.apply(conn, |_| abandoned.abandon(&mut game.connect()).unwrap()).unwrap_err();
    assert_eq!(game.count("name_registry.requests WHERE namespace = 'world-1:character'"), 1);

    let _ = names.transfer(conn, &in_source(1), Transfer::to(&world(3)), &request()).unwrap();
    apply(&game, &plan(&game)).unwrap();
    assert_eq!(code(create(conn, 1)), "erased");
    names.erase_owner(conn, &world(3), &character(1)).unwrap();
    assert!(!game.dump().contains("Secret"));
}

#[test]
fn a_merged_source_tells_its_followers_and_gives_no_name_as_current() {
    let game = Game::new();
    let (names, conn, source) = (&game.names, &mut game.connect(), &world(2));
    game.create(1, "Arin");
    game.create_in(source, 1, "Arin");
    game.create_in(source, 2, "Mira");
    let chat = &Consumer::new(source, &ConsumerId::new("chat").unwrap());
    names.subscribe(conn, chat, Start::Now).unwrap();
    let merge = plan(&game).with_batch_size(1).unwrap();
    apply(&game, &merge).unwrap();
    apply(&game, &merge).unwrap();

    let batch = names.poll(conn, chat).unwrap().unwrap();
    let told = batch.events().iter().map(|event| &event.change);
    let told: Vec<_> = told.map(|change| (change.kind, change.peer.clone().unwrap())).collect();
    let peer = |id| Peer { namespace: world(1), owner: character(id) };
    assert_eq!(told, [101, 102].map(|id| (ChangeKind::MovedOut, peer(id))));

    for error in [
        names.name_of(conn, source, &character(2)).unwrap_err(),
        names.names_of(conn, source, &[character(2)]).unwrap_err(),
        names.lookup(conn, source, "Mira").unwrap_err(),
        names.lookup_many(conn, source, &["Mira"]).unwrap_err(),
        names.search(conn, source, "M", Page::first(9)).unwrap_err(),
    ] {
        assert!(matches!(error, Error::Merged { into, .. } if into == game.world));
    }
    assert_eq!(game.count("name_registry.current_names WHERE namespace = 'world-2:character'"), 0);

    assert!(matches!(entry_of(&game, &merge, 101).origin, Origin::Source(_)));
    let mut history =
        |here| steps(&names.name_history(conn, here, "Arin", Page::first(9)).unwrap());
    assert_eq!(history(&game.world), ["- > Arin"]);
    assert_eq!(history(source), ["Arin > -", "- > Arin"]);
}

#[test]
fn an_owner_that_cannot_have_its_name_on_arrival_or_return_is_not_seen_to_leave_it() {
    let game = Game::new();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");
    game.release(1);
    game.create(2, "ARIN");
    game.create_in(&world(2), 3, "arin");

    let _ = names.restore(conn, &game.player(1), IfTaken::Rename("Mira"), &request()).unwrap();
    let here = Transfer::to(&game.world).if_taken(IfTaken::Placeholder);
    let _ = names.transfer(conn, &in_source(3), here, &request()).unwrap();
    let history = names.name_history(conn, &game.world, "Arin", Page::first(9)).unwrap();
    assert_eq!(steps(&history), ["- > ARIN", "Arin > -", "- > Arin"]);
}

#[test]
fn a_claim_in_two_namespaces_is_a_replay_after_both_are_merged() {
    let game = Game::new();
    let (conn, id) = (&mut game.connect(), &request());
    let claim = |conn: &mut PgConnection, numbers: [i64; 2], owner, tag| {
        let [name_here, tag_here] =
            numbers.map(|number| Subject::existing(&world(number), &account(1), &character(owner)));
        game.names.claim_all(conn, &[(&name_here, "Night Watch"), (&tag_here, tag)], id)
    };
    game.create_in(&world(2), 1, "Day Watch");
    game.create_in(&world(4), 1, "DW");
    assert!(claim(conn, [2, 4], 1, "NW").unwrap().is_applied());

    for (target, source) in [(1, 2), (3, 4)] {
        let merge = Import::new(&game.names, &world(target), "merge").unwrap();
        let merge = merge.merging(&world(source), |_| Ok(character(101))).unwrap();
        merge.plan_merge(conn).unwrap();
        apply(&game, &merge).unwrap();
    }
    assert!(!claim(conn, [1, 3], 101, "NW").unwrap().is_applied());
    assert_eq!(code(claim(conn, [1, 3], 101, "XX")), "request_mismatch");
}

#[test]
fn an_imported_owners_holds_are_no_way_to_a_look_alike() {
    let game = Game::with(with_holds());
    apply(&game, &plan_rows(&game, "launch", &[(1, "BOB"), (3, "GOD")])).unwrap();
    let create = |actor, name| {
        game.claim(&Subject::creation(&game.world, &account(actor), &character(actor + 1)), name)
    };

    let own = |id| game.player(id).with_account(&account(id));
    game.claim(&own(1), "B0B").unwrap();
    assert_eq!(refusal(create(1, "BOB")), Refusal::Taken);
    game.claim(&own(1), "BOB").unwrap();
    assert_eq!(refusal(create(1, "B0B")), Refusal::Taken);

    let _ = game.names.release(&mut *game.conn(), &own(3), &request()).unwrap();
    create(3, "G0D").unwrap();
    assert_eq!(refusal(restore(&game, &game.player(3))), Refusal::Taken);
}

#[test]
fn a_merge_lets_no_released_owner_back_in_beside_a_look_alike() {
    let game = Game::new();
    game.create_in(&world(2), 1, "BOB");
    let _ = game.names.release(&mut *game.conn(), &in_source(1), &request()).unwrap();
    game.create_in(&world(2), 2, "B0B");
    apply(&game, &plan(&game)).unwrap();
    assert_eq!(refusal(restore(&game, &game.player(101))), Refusal::Taken);
}
