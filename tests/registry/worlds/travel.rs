//! Transferring an owner to another database.

use name_registry::regions::World;
use name_registry::staff::ForcedRename;
use name_registry::worlds::{Departure, Move};

use crate::game::*;

/// World 1 is in the first, and world 2 in the second.
fn two_databases() -> (Game, Game) {
    let home = Game::with(with_holds().with_cooldown(DAY));
    let mut away = home.neighbour();
    away.world = world(2);
    (home, away)
}

#[test]
fn the_cooldown_the_bars_and_the_version_come_along() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Rude");
    home.force(1, ForcedRename::to("Arin", "why"))?;
    let renamed = home.rename(1, "Mira")?;

    let arrival = home.send(&away, &home.player(1), Transfer::to(&away.world))?;
    assert_eq!(
        (arrival.name(), arrival.version),
        ("Mira", (i64::from(renamed.version) + 1).into())
    );
    assert_eq!(arrival.peer, Some(Peer { namespace: world(1), owner: character(1) }));
    assert_eq!(
        refusal(away.rename(1, "Nova")),
        Refusal::Cooldown { until: renamed.changed_at + DAY }
    );
    away.pass_time(DAY);
    assert_eq!(refusal(away.rename(1, "Rude")), Refusal::Taken);
    assert_eq!((home.holder("Mira"), home.check("Mira").unwrap().code()), (None, "held"));
    Ok(())
}

#[test]
fn a_placeholder_and_its_lost_name_go_there_and_back() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Arin");
    away.create(2, "Arin");
    assert_eq!(
        refusal(home.send(&away, &home.player(1), Transfer::to(&away.world))),
        Refusal::Taken
    );

    let new_id = character(7);
    let to = Transfer::to(&away.world).with_owner(&new_id).if_taken(IfTaken::Placeholder);
    assert!(home.send(&away, &home.player(1), to)?.needs_name);
    assert_eq!(away.lost_name(7).as_deref(), Some("Arin"));

    // Its old id is its own, and so is the hold that it left.
    let back =
        away.send(&home, &away.player(7), Transfer::to(&home.world).with_owner(&character(1)))?;
    assert!(back.needs_name);
    let by_another_account = Subject::existing(&home.world, &account(99), &character(1));
    assert_eq!(home.claim(&by_another_account, "Arin")?.name(), "Arin");
    Ok(())
}

#[test]
fn an_id_that_another_owner_has_left_is_not_free() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Arin");
    away.create(2, "Mira");
    home.send(&away, &home.player(1), Transfer::to(&away.world))?;
    let to_its_old_id =
        away.send(&home, &away.player(2), Transfer::to(&home.world).with_owner(&character(1)));
    assert_eq!(refusal(to_its_old_id), Refusal::OwnerExists);
    Ok(())
}

#[test]
fn every_step_can_be_sent_again_and_the_owner_is_frozen_meanwhile() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Arin");
    let (names, id, there) = (&home.names, &request(), &World::new(&database("there")));
    let depart =
        || names.depart(&mut *home.conn(), &home.player(1), Transfer::to(&away.world), there, id);

    let departure = depart()?.into_inner();
    assert_eq!(depart()?, Outcome::Replayed(departure.clone()));
    let as_sent: Departure =
        serde_json::from_value(serde_json::to_value(&departure).unwrap()).unwrap();
    assert_eq!(as_sent, departure);
    assert_eq!(refusal(home.rename(1, "Mira")), Refusal::Pending);
    assert_eq!(refusal(home.depart(&home.player(1), Transfer::to(&world(3)))), Refusal::Pending);
    assert_eq!(
        refusal(names.erase_owner(&mut *home.conn(), &home.world, &character(1))),
        Refusal::Pending
    );

    rolled_back(&mut away.conn(), |conn| names.arrive(conn, &departure).map(drop))?;
    let Outcome::Applied(arrival) = names.arrive(&mut *away.conn(), &departure)? else { panic!() };
    away.rename(1, "Nova")?;
    assert_eq!(names.arrive(&mut *away.conn(), &departure)?, Outcome::Replayed(arrival.clone()));
    let back_too_soon =
        away.send(&home, &away.player(1), Transfer::to(&home.world).with_owner(&character(5)));
    assert_eq!(refusal(back_too_soon), Refusal::Pending);

    let Outcome::Applied(left) = names.confirm(&mut *home.conn(), &arrival.admission)? else {
        panic!()
    };
    let settled = depart()?.into_inner();
    let again = names.arrive(&mut *away.conn(), &settled)?;
    assert_eq!((again.is_applied(), &again.into_inner().change), (false, &arrival.change));
    assert_eq!(names.confirm(&mut *home.conn(), &arrival.admission)?, Outcome::Replayed(left));
    assert_eq!((home.current(1), away.name_of(1).as_str()), (None, "Nova"));
    Ok(())
}

#[test]
fn the_reconciler_leaves_each_owner_in_exactly_one_database() -> Result<()> {
    let (home, away) = two_databases();
    let departures = [(1, "Arin"), (2, "Mira")].map(|(id, name)| {
        home.create(id, name);
        home.depart(&home.player(id), Transfer::to(&away.world)).unwrap()
    });
    away.arrive(&departures[0])?;
    home.pass_time(HOUR);

    let ask = |prepared| home.names.revoke(&mut *away.conn(), &prepared);
    let reconciled = home.names.reconcile(&mut *home.conn(), &home.world, ask)?;
    assert_eq!((reconciled.confirmed, reconciled.withdrawn), (1, 1));
    assert_eq!(refusal(away.arrive(&departures[1])), Refusal::Revoked);
    assert_eq!(
        [1, 2].map(|id| [&home, &away].map(|game| game.current(id).is_some())),
        [[false, true], [true, false]]
    );
    Ok(())
}

#[test]
fn an_arrival_and_a_revocation_that_overlap_agree() -> Result<()> {
    let (home, away) = two_databases();
    let [first, second] = [(1, "Arin"), (2, "Mira")].map(|(id, name)| {
        home.create(id, name);
        home.depart(&home.player(id), Transfer::to(&away.world)).unwrap()
    });
    let names = &home.names;

    let (arrival, _) =
        away.overlap(|conn| names.arrive(conn, &first), |conn| names.revoke(conn, &first.prepared));
    assert!(arrival?.is_applied() && home.settle(&away, &first));
    let revoke = "INSERT INTO name_registry.admissions SELECT 'world-2:character', '{}', false";
    let generation =
        text(&mut home.conn(), "SELECT id FROM name_registry.claims WHERE kind = 'prepared'");
    let (_, arrival) = away.overlap(
        |conn| conn.batch_execute(&revoke.replace("{}", &generation)),
        |conn| names.arrive(conn, &second),
    );
    assert_eq!((refusal(arrival), away.current(2)), (Refusal::Revoked, None));
    assert!(!home.settle(&away, &second));
    Ok(())
}

#[test]
fn a_verdict_follows_the_target_when_that_moves_under_any_name() -> Result<()> {
    for (new_name, to_a_latecomer) in [(world(2), "moved"), (world(7), "revoked")] {
        let (home, away) = two_databases();
        let (later, there) = (away.neighbour(), database("later"));
        let [arrived, late] = [(1, "Arin"), (2, "Mira")].map(|(id, name)| {
            home.create(id, name);
            home.depart(&home.player(id), Transfer::to(&away.world)).unwrap()
        });
        away.arrive(&arrived)?;
        let ask = |game: &Game, departure: &Departure| {
            home.names.revoke(&mut *game.conn(), &departure.prepared)
        };

        let order = Move::new(&away.world, &there).with_new_namespace(&new_name);
        away.begin_move(&later, order)?;
        assert_eq!(code(ask(&away, &late)), "paused");
        away.finish_move(&later, order)?;
        assert_eq!((code(away.arrive(&late)), code(ask(&away, &late))), (to_a_latecomer, "moved"));
        assert_eq!(ask(&away, &arrived)?, ask(&later, &arrived)?);
        assert_eq!([arrived, late].map(|departure| home.settle(&later, &departure)), [true, false]);
    }
    Ok(())
}

#[test]
fn a_plain_transfer_to_a_world_that_is_known_to_be_elsewhere_is_an_error() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Arin");
    home.create(2, "Mira");
    home.send(&away, &home.player(1), Transfer::to(&away.world))?;
    assert_eq!(code(home.transfer(&home.player(2), Transfer::to(&away.world))), "other_database");
    assert_eq!(code(away.transfer(&away.player(1), Transfer::to(&home.world))), "other_database");
    Ok(())
}

#[test]
fn a_passport_leads_an_erasure_to_the_other_database() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Secret");
    home.create(2, "Bystander");
    home.send(&away, &home.player(1), Transfer::to(&away.world).with_owner(&character(7)))?;
    let names = &home.names;

    let passports = names.export_owner(&mut *away.conn(), &away.world, &character(7))?.passports;
    let erasure =
        names.erase_account(&mut *away.conn(), &account(1), &[(&away.world, &character(7))])?;
    assert_eq!((erasure.passports.len(), &erasure.passports), (1, &passports));
    let ids = names.ids_with(&mut *home.conn(), passports[0])?;
    assert_eq!(ids, [Peer { namespace: world(1), owner: character(1) }]);
    names.erase_account(&mut *home.conn(), &account(1), &[(&ids[0].namespace, &ids[0].owner)])?;
    assert!(![home.dump(), away.dump()].concat().to_lowercase().contains("secret"));
    assert_eq!(home.name_of(2), "Bystander");
    Ok(())
}

#[test]
fn an_owner_is_still_followed_when_the_world_that_it_came_from_moves_away() -> Result<()> {
    let (home, away) = two_databases();
    home.create(1, "Arin");
    home.transfer(&home.player(1), Transfer::to(&world(3)).with_owner(&character(3)))?;
    home.move_to(&away, &world(1))?;

    let back =
        home.send(&away, &player_in(3, 3), Transfer::to(&world(1)).with_owner(&character(1)))?;
    assert_eq!(back.name(), "Arin");
    Ok(())
}
