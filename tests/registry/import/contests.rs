//! Names that owners and holds both have a right to when worlds meet. World 2 is merged into world 1.

use name_registry::import::{Decision, Entry, Fate, Finding, Import, ImportError, Origin};
use name_registry::market::{IfLapsed, Sale};
use name_registry::name::Separators;
use name_registry::staff::{Block, ForcedRename};

use crate::game::*;
use crate::import::merge::merge;
use crate::import::rows::{apply, import_error, report};

const BUYER: i64 = 7;

/// Each way in which a name comes to be held, by what character 1 does or for account 7.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Held {
    Reclaimed,
    Renamed,
    Released,
    Transferred,
    Sold,
    Promised,
    Proposed,
    Granted,
}

const LEFT: [Held; 4] = [Held::Reclaimed, Held::Renamed, Held::Released, Held::Transferred];
const ASKED_FOR: [Held; 4] = [Held::Sold, Held::Promised, Held::Proposed, Held::Granted];

fn hold(game: &Game, number: i64, how: Held, name: &str) {
    let (here, player, buyer) = (&world(number), &player_in(number, 1), &account(BUYER));
    game.create_in(here, 1, if LEFT.contains(&how) || how == Held::Sold { name } else { "Holder" });
    match how {
        Held::Reclaimed => drop(game.reclaim_in(here, 1).unwrap()),
        Held::Renamed => drop(game.claim(player, "Holder").unwrap()),
        Held::Released => game.release_as(player),
        Held::Transferred => drop(game.transfer(player, Transfer::to(&world(9))).unwrap()),
        Held::Sold => {
            drop(game.sell(player, Sale::new(name, buyer, 9 * DAY, IfLapsed::Free)).unwrap())
        }
        Held::Promised => game.promise_in(here, BUYER, name),
        Held::Proposed => drop(game.hold_for(player, name, DAY).unwrap()),
        Held::Granted => drop(game.hold_for(&player.clone().as_staff("why"), name, DAY).unwrap()),
    }
}

/// The holder takes the name after the merge. `id` is what character 1 has become.
fn redeem(game: &Game, how: Held, id: i64, name: &str) -> Result<Change> {
    match how {
        Held::Sold | Held::Promised => game.claim(&game.newcomer(BUYER), name),
        Held::Released => game.restore(id, IfTaken::Refuse),
        Held::Transferred => {
            game.transfer(&player_in(9, 1), Transfer::to(&game.world).with_owner(&character(500)))
        }
        _ => game.rename(id, name),
    }
}

fn plan(game: &Game) -> Import<'static> {
    let merge = merge(game, 100);
    merge.plan_merge(&mut game.connect()).unwrap();
    merge
}

fn entry(game: &Game, merge: &Import<'_>, is_hold: bool) -> Entry {
    report(game, merge).into_iter().find(|entry| entry.hold.is_some() == is_hold).unwrap()
}

/// The world of the hold and that of the owner, and the ids that character 1 and character 2 get.
const SIDES: [(i64, i64, i64, i64); 2] = [(1, 2, 1, 102), (2, 1, 101, 2)];

/// The owner has the name, the hold is reported, and it does not come back when the owner leaves the name.
fn assert_owner_won(game: &Game, merge: &Import<'_>, how: Held, holder: i64, owner: i64) {
    let summary = apply(game, merge).unwrap();
    let ended = entry(game, merge, true);
    assert_eq!(
        (game.holder("Arin"), summary.losers, summary.ended_holds),
        (Some(owner), 0, 1),
        "{how:?}"
    );
    assert_eq!((ended.name.as_str(), ended.fate), ("Arin", Fate::End));

    game.rename(owner, "Other").unwrap();
    assert_eq!(code(redeem(game, how, holder, "Arin")), "held", "{how:?}");
    game.rename(owner, "Arin").unwrap();
}

fn assert_hold_won(game: &Game, merge: &Import<'_>, how: Held, holder: i64, owner: i64) {
    let summary = apply(game, merge).unwrap();
    assert_eq!((summary.losers, summary.ended_holds, game.holder("Arin")), (1, 0, None), "{how:?}");
    assert_eq!(game.lost_name(owner).as_deref(), Some("Arin"));
    assert_eq!(redeem(game, how, holder, "Arin").unwrap().name(), "Arin");
}

fn meeting(how: Held, hold_in: i64, owner_in: i64) -> Game {
    let game = Game::with(with_holds());
    hold(&game, hold_in, how, "Arin");
    game.create_in(&world(owner_in), 2, "Arin");
    game
}

#[test]
fn an_owner_beats_a_hold_that_another_left_from_either_side_whatever_the_ranks() {
    for how in LEFT {
        for (hold_in, owner_in, holder, owner) in SIDES {
            let game = meeting(how, hold_in, owner_in);
            let merge = plan(&game);
            let lowest = |_: &mut _, entry: &Entry| {
                Ok::<_, Error>(entry.hold.as_ref().map_or(i64::MIN, |_| panic!()))
            };
            merge.rank(&mut game.connect(), lowest).unwrap();
            assert_owner_won(&game, &merge, how, holder, owner);
        }
    }
}

#[test]
fn an_owner_beats_a_hold_that_is_left_after_the_plan_and_so_does_an_imported_one() {
    let game = Game::with(with_holds());
    game.create(1, "Arin");
    game.create_in(&world(2), 2, "Arin");
    let merge = plan(&game);
    game.reclaim_in(&game.world, 1).unwrap();
    assert_owner_won(&game, &merge, Held::Reclaimed, 1, 102);

    game.release(102);
    game.import(&game.world, [(3, "ARIN")]);
    assert_eq!(game.holder("Arin"), Some(3));
}

#[test]
fn the_host_can_let_a_hold_win_by_a_decision_on_either_rival() {
    for how in [Held::Reclaimed, Held::Released, Held::Transferred, Held::Sold] {
        for ((hold_in, owner_in, holder, owner), is_on_hold) in
            SIDES.into_iter().flat_map(|side| [(side, true), (side, false)])
        {
            let game = meeting(how, hold_in, owner_in);
            let (merge, decision) =
                (plan(&game), if is_on_hold { Decision::Keep } else { Decision::Placeholder });
            merge
                .decide(&mut game.connect(), entry(&game, &merge, is_on_hold).position, decision)
                .unwrap();
            assert_hold_won(&game, &merge, how, holder, owner);
        }
    }
}

#[test]
fn a_sale_a_promise_a_proposal_and_a_grant_compete_as_owners_do() {
    for how in ASKED_FOR {
        for ((hold_in, owner_in, holder, owner), source_wins) in
            SIDES.into_iter().flat_map(|side| [(side, false), (side, true)])
        {
            let game = meeting(how, hold_in, owner_in);
            let merge = plan(&game);
            if source_wins {
                let rank = |_: &mut _, entry: &Entry| {
                    Ok::<_, Error>(i64::from(entry.origin != Origin::Incumbent))
                };
                merge.rank(&mut game.connect(), rank).unwrap();
            }
            let assert =
                if (hold_in == 2) == source_wins { assert_hold_won } else { assert_owner_won };
            assert(&game, &merge, how, holder, owner);
        }
    }
}

#[test]
fn the_report_says_whose_hold_ends_and_takes_only_decisions_that_fit() {
    let game = meeting(Held::Sold, 2, 1);
    let (merge, conn) = (plan(&game), &mut game.connect());
    let [owner, sale] = [false, true].map(|is_hold| entry(&game, &merge, is_hold));
    let claim = sale.hold.unwrap();
    assert_eq!(
        (claim.namespace, claim.kind, claim.actor),
        (world(2), ClaimKind::Sold, Some(account(BUYER)))
    );
    assert_eq!(
        (sale.origin, sale.findings, owner.findings),
        (Origin::SourceHold, vec![Finding::Collision], vec![Finding::Held])
    );

    for (position, decision) in
        [(sale.position, Decision::Placeholder), (owner.position, Decision::End)]
    {
        assert_eq!(
            import_error(merge.decide(conn, position, decision)),
            ImportError::ImpossibleDecision
        );
    }
    apply(&game, &merge).unwrap();
    game.names.erase_account(conn, &account(BUYER), &[]).unwrap();
    assert!(report(&game, &merge).iter().all(|entry| entry.hold.is_none()));
}

#[test]
fn of_two_sales_one_ends_and_of_two_promises_the_first_to_come_wins() {
    let game = Game::with(with_holds());
    for (number, buyer) in [(1, account(7)), (2, account(8))] {
        game.create_in(&world(number), 1, "Arin");
        game.sell(&player_in(number, 1), Sale::new("Arin", &buyer, DAY, IfLapsed::Free)).unwrap();
        game.promise_in(&world(number), 10 + number, "Mira");
    }
    let merge = plan(&game);
    apply(&game, &merge).unwrap();
    let fates: Vec<_> = report(&game, &merge).into_iter().map(|entry| entry.fate).collect();
    assert_eq!(fates, [Fate::Keep, Fate::End, Fate::Keep, Fate::Keep]);
    assert_eq!(code(game.claim(&game.newcomer(8), "Arin")), "held");
    game.create(7, "Arin");

    game.create(12, "Mira");
    game.rename(12, "Other").unwrap();
    assert_eq!(code(game.claim(&game.newcomer(11), "Mira")), "held");
}

#[test]
fn a_hold_that_nobody_could_redeem_after_the_merge_is_reported() {
    type Obstacle = fn(&Game, i64);
    let cases: [(&str, Obstacle); 5] = [
        ("Arin", |game, number| drop(game.block_in(&world(number), Block::new("Arin", "why")))),
        ("BOB", |game, number| drop(game.block_in(&world(number), Block::new("B0B", "why")))),
        ("Adm1n", |game, number| drop(game.block_in(&world(number), Block::new("Admin", "why")))),
        ("BOB", |game, number| hold(game, number, Held::Sold, "B0B")),
        ("K1m", |game, number| hold(game, number, Held::Sold, "Kim")),
    ];
    for (name, obstacle) in cases {
        for (hold_in, obstacle_in, ..) in SIDES {
            let game = Game::new();
            game.promise_in(&world(hold_in), 8, name);
            obstacle(&game, obstacle_in);
            let merge = plan(&game);
            assert_eq!(apply(&game, &merge).unwrap().ended_holds, 1, "{name}");
            let ended =
                report(&game, &merge).into_iter().find(|entry| entry.fate == Fate::End).unwrap();
            assert!(
                ended.name == name
                    && matches!(ended.findings[..], [Finding::Held | Finding::LookAlike])
            );
            assert_eq!(
                game.names.status(&mut *game.conn(), &game.world, &account(8)).unwrap().claims,
                []
            );
        }
    }

    let game = Game::new();
    game.create(1, "B0B");
    game.promise_in(&world(2), 8, "BOB");
    let ended = entry(&game, &plan(&game), true);
    assert_eq!((ended.fate, ended.findings), (Fate::End, vec![Finding::LookAlike]));
}

#[test]
fn a_hold_whose_name_is_taken_after_the_plan_is_reported_too() {
    let game = Game::with(with_holds());
    game.create(9, "Elder");
    hold(&game, 2, Held::Sold, "Arin");
    let merge = plan(&game);
    assert_eq!(report(&game, &merge), []);
    game.create(2, "Arin");
    assert_owner_won(&game, &merge, Held::Sold, 101, 2);
}

#[test]
fn a_hold_that_the_loser_leaves_while_the_merge_runs_is_reported_too() {
    let game = Game::with(with_holds());
    game.create(1, "Arin");
    game.create_in(&world(2), 1, "First");
    game.create_in(&world(2), 2, "Arin");
    let merge = plan(&game).with_batch_size(1).unwrap();
    merge.decide(&mut game.connect(), 2.into(), Decision::Keep).unwrap();
    merge.apply(&mut game.connect(), |_| drop(game.rename(1, "Holder"))).unwrap();
    assert_owner_won(&game, &merge, Held::Renamed, 1, 102);
}

#[test]
fn new_key_options_report_the_holds_that_they_join_to_another_name() {
    let mut game = Game::new();
    let stricter = NamePolicy::builder().separators(Separators::Ignored).build().unwrap();
    game.names =
        game.names.clone().with_class("v2", Rules::default().with_policy(stricter)).unwrap();
    game.create(1, "Dark Elf");
    game.promise_in(&game.world, 7, "DarkElf");
    game.block_in(&game.world, Block::new("Rude Word", "why"));
    game.promise_in(&game.world, 8, "RudeWord");
    game.create(2, "Mean Word");
    game.hold_for(&game.player(2), "MeanWord", DAY).unwrap();
    game.force(2, ForcedRename::to_placeholder("why")).unwrap();

    let rekey =
        Import::new(&game.names, &Namespace::new("world-1", "v2").unwrap(), "rekey").unwrap();
    let rekey = rekey.merging(&game.world, |owner| Ok(owner.clone())).unwrap();
    rekey.plan_merge(&mut game.connect()).unwrap();
    let summary = apply(&game, &rekey).unwrap();
    assert_eq!((summary.ended_holds, summary.losers), (3, 0));
}

#[test]
fn an_abandoned_merge_has_ended_nothing() {
    for (how, hold_in, owner_in) in [(Held::Released, 1, 2), (Held::Sold, 2, 1)] {
        let game = meeting(how, hold_in, owner_in);
        let merge = plan(&game);
        let winner = entry(&game, &merge, hold_in == 2).position;
        merge.decide(&mut game.connect(), winner, Decision::Keep).unwrap();
        let mut batches = 0;
        let abandon_at_the_end = |_| {
            batches += 1;
            if batches == 2 {
                merge.abandon(&mut game.connect()).unwrap();
            }
        };
        merge.apply(&mut game.connect(), abandon_at_the_end).unwrap_err();

        if hold_in == 1 {
            assert_eq!(game.check("Arin").unwrap().code(), "held");
            game.restore(1, IfTaken::Refuse).unwrap();
        } else {
            assert_eq!(game.holder("Arin"), Some(2));
            game.create_in(&world(2), BUYER, "Arin");
        }
    }
}

#[test]
fn a_ranking_stands_through_a_new_spelling_and_a_sale() {
    type Dodge = fn(&Game, &Subject);
    let dodges: [Dodge; 2] = [
        |game, player| drop(game.claim(player, "ARIN").unwrap()),
        |game, player| {
            drop(
                game.sell(player, Sale::new("Arin", &account(BUYER), DAY, IfLapsed::Free)).unwrap(),
            )
        },
    ];
    for (index, dodge) in dodges.into_iter().enumerate() {
        for (dodger, winner) in [(1, 1), (1, 2), (2, 1), (2, 2)] {
            let game = Game::new();
            game.create(1, "Arin");
            game.create_in(&world(2), 1, "Arin");
            let merge = plan(&game);
            let rank = |_: &mut _, entry: &Entry| {
                Ok::<_, Error>(i64::from((entry.origin == Origin::Incumbent) == (winner == 1)))
            };
            merge.rank(&mut game.connect(), rank).unwrap();
            dodge(&game, &player_in(dodger, 1));
            apply(&game, &merge).unwrap();

            if index == 1 && dodger == winner {
                game.create(BUYER, "Arin");
            } else {
                assert_eq!(
                    game.holder("Arin"),
                    Some(100 * winner - 99),
                    "{index} {dodger} {winner}"
                );
            }
        }
    }
}

#[test]
fn an_owners_hold_is_reported_though_the_sale_that_outranks_it_is_to_its_own_account() {
    for name in ["BOB", "B0B"] {
        let game = Game::with(with_holds());
        hold(&game, 1, Held::Sold, "BOB");
        game.create_in(&world(2), 2, name);
        game.release_as(&player_in(2, 2).with_account(&account(BUYER)));
        assert_eq!(apply(&game, &plan(&game)).unwrap().ended_holds, 1);
    }
}

#[test]
fn a_holds_ranking_stands_when_it_is_redeemed_or_renewed_before_the_merge() {
    let source_wins =
        |_: &mut _, entry: &Entry| Ok::<_, Error>(i64::from(entry.origin != Origin::Incumbent));
    let game = meeting(Held::Sold, 2, 1);
    let merge = plan(&game);
    merge.rank(&mut game.connect(), source_wins).unwrap();
    game.create_in(&world(2), BUYER, "Arin");
    apply(&game, &merge).unwrap();
    assert_eq!(game.holder("Arin"), Some(100 + BUYER));

    let game = meeting(Held::Promised, 1, 2);
    let merge = plan(&game);
    merge.rank(&mut game.connect(), source_wins).unwrap();
    game.promise_in(&game.world, BUYER, "ARIN");
    assert_eq!((apply(&game, &merge).unwrap().ended_holds, game.holder("Arin")), (1, Some(102)));

    let game = Game::new();
    game.create(1, "Arin");
    game.create_in(&world(2), 2, "Arin");
    let merge = plan(&game);
    merge.rank(&mut game.connect(), source_wins).unwrap();
    game.hold_for(&game.player(1), "ARIN", DAY).unwrap();
    assert_eq!((apply(&game, &merge).unwrap().ended_holds, game.holder("Arin")), (1, Some(102)));
}

#[test]
fn nobody_who_has_lost_to_a_hold_can_take_or_sell_the_name_while_the_merge_runs() {
    for is_sold_here in [true, false] {
        let (game, buyer) = (Game::with(with_holds()), account(8));
        let sell = || game.sell(&game.player(2), Sale::new("Arin", &buyer, DAY, IfLapsed::Free));
        hold(&game, 2, Held::Sold, "Arin");
        game.create(2, "Arin");
        is_sold_here.then(sell).transpose().unwrap();
        let merge = plan(&game);
        let winner = report(&game, &merge)
            .into_iter()
            .find(|entry| entry.origin == Origin::SourceHold)
            .unwrap();
        merge.decide(&mut game.connect(), winner.position, Decision::Keep).unwrap();

        let meanwhile =
            |_| assert!(game.claim(&game.newcomer(8), "Arin").is_err() && sell().is_err());
        merge.apply(&mut game.connect(), meanwhile).unwrap();
        game.create(BUYER, "Arin");
    }
}

#[test]
fn a_hold_that_is_both_a_look_alike_and_a_disguise_of_a_sanctioned_name_is_ended_and_reported() {
    let game = Game::with(with_tags(with_holds()));
    game.create(1, "BOB#0001");
    game.force(1, staff::ForcedRename::to_placeholder("why").blocking_old_name()).unwrap();
    game.create_in(&world(2), 2, "B0B#0002");
    game.claim(&player_in(2, 2), "Mira").unwrap();

    let report = plan(&game).report(&mut game.connect(), Page::first(9)).unwrap();
    let fates: Vec<_> = report.iter().map(|entry| (entry.name.as_str(), entry.fate)).collect();
    assert_eq!(fates, [("B0B#0002", Fate::End)]);
}
