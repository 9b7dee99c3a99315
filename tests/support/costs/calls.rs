//! The calls about one name, one owner or a short page.

use std::time::SystemTime;

use diesel::PgConnection;
use name_registry::market::{IfLapsed, Sale};
use name_registry::outbox::{Consumer, ConsumerId, Position, Start};
use name_registry::regions::{Verdict, World, WorldId};
use name_registry::staff::{Block, ForcedRename, HoldFilter};
use name_registry::{
    ClaimKind, Error, HoldLength, IfTaken, Page, PgNameRegistry, RateLimit, Rules, Subject,
    Transfer, effect, import,
};

use super::meter::{Cost, Gauge, Meter, measure};
use super::scene::{DAY, FULL_NAME_PART, Scene, game_master, request, world};

const PAGE: usize = 20;

/// Makes each once, for new players, and always in the same order.
pub fn every_call(scene: &Scene, conn: &mut PgConnection, gauge: Gauge) -> Vec<Cost> {
    let (names, mut meter) = (&scene.names, Meter::new(conn, gauge));
    let chat = &Consumer::new(&scene.world, &ConsumerId::new("chat").unwrap());
    measure!(meter, names.subscribe(chat, Start::Now));
    for part in [reads, naming, creating, spellings, tags, holds, staff, global_names, journeys] {
        part(scene, &mut meter);
    }
    outbox_and_upkeep(scene, &mut meter, chat);
    meter.costs
}

fn creation(scene: &Scene) -> Subject {
    let (account, owner) = scene.newcomer();
    Subject::creation(&scene.world, &account, &owner)
}

/// A new character, and its name.
fn player(scene: &Scene, meter: &mut Meter<'_>) -> (Subject, String) {
    let ((account, owner), name) = (scene.newcomer(), scene.free_name(meter.conn));
    let creation = Subject::creation(&scene.world, &account, &owner);
    let _ = scene.names.claim(meter.conn, &creation, &name, &request()).unwrap();
    (Subject::existing(&scene.world, &account, &owner), name)
}

fn as_staff(player: &Subject) -> Subject {
    Subject::existing(player.namespace(), &game_master(), player.owner().unwrap())
}

fn reads(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, world, (player, _)) = (&scene.names, &scene.world, player(scene, meter));
    let (owner, borne) = (player.owner().unwrap(), [(); 6].map(|()| scene.borne_name()));
    let typed: String = borne[5].chars().take(2).collect();

    measure!(meter, names.name_of(world, owner));
    measure!(meter, names.lookup(world, &borne[0]));
    measure!(meter, names.check(world, &borne[1]), "taken");
    measure!(meter, names.suggest(world, "Arin", 3));
    measure!(meter, names.search(world, &typed, Page::first(PAGE)));
    measure!(meter, names.search(world, "ㄱㅁㅅ", Page::first(PAGE)), "three initials");
    measure!(meter, names.status(world, owner), "owner");
    measure!(meter, names.status(world, player.actor()), "account");
    measure!(meter, names.history(world, owner, Page::first(PAGE)));
    measure!(meter, names.name_history(world, &borne[2], Page::first(PAGE)));
    measure!(meter, names.explain(world, &borne[3]));
    measure!(meter, names.bearers_at(world, &borne[4], SystemTime::now().into()));
    measure!(meter, names.namespaces(Page::first(PAGE)));
}

fn naming(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, world, (player, _)) = (&scene.names, &scene.world, &player(scene, meter));
    let free = [(); 5].map(|()| scene.free_name(meter.conn));
    let (limit, borne) = (&RateLimit::new("check", 9, DAY).unwrap(), &scene.borne_name());

    measure!(meter, names.throttle(world, player.actor(), limit));
    measure!(meter, names.check(world, &free[0]), "free");
    measure!(meter, names.check_for(player, &free[0]));
    let token = measure!(meter, names.reserve(player, &free[0])).token;
    measure!(meter, names.cancel(player, &token));
    let token = names.reserve(meter.conn, player, &free[1]).unwrap().token;
    let _ = measure!(meter, names.commit(player, &token, &request()));
    let _ = measure!(
        meter,
        names.claim(&player.clone().skipping_cooldown(), &free[2], &request()),
        "rename"
    );
    let _ = meter.measure("claim", "taken", |conn| names.claim(conn, player, borne, &request()));
    let _ = measure!(
        meter,
        names.claim_all(&[(&creation(scene), &free[3]), (&creation(scene), &free[4])], &request()),
        "two"
    );
    let _ = measure!(meter, names.release(player, &request()));
    let _ = measure!(meter, names.restore(player, IfTaken::Placeholder, &request()));
    let _ = measure!(meter, names.create_unnamed(&creation(scene), &request()));
}

/// As a game does whose own table gives out the ids.
fn creating(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, with_id, name) = (&scene.names, &creation(scene), &scene.free_name(meter.conn));
    let without_id =
        &Subject::creation_of_kind(&scene.world, with_id.actor(), "character").unwrap();
    measure!(meter, names.check_for(without_id, name), "no id yet");
    let token = measure!(meter, names.reserve(without_id, name), "no id yet").token;
    let _ = measure!(meter, names.commit(with_id, &token, &request()), "a new owner");
}

/// A 0 or a 1 beside a letter gives a name readings, and 512 bytes are the most that can be typed.
fn spellings(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, (player, name)) = (&scene.names, &player(scene, meter));
    for (case, ending) in [("plain", ""), ("a digit", "1"), ("nine digits", "100002000")] {
        let name = &scene.free_name_ending(meter.conn, ending);
        measure!(meter, names.check_for(player, name), case);
        let _ = measure!(meter, names.claim(&creation(scene), name, &request()), case);
    }
    for (case, long) in [("512 letters", "ba".repeat(256)), ("512 with digits", "l1".repeat(256))] {
        measure!(meter, names.check(&scene.world, &long), case);
        measure!(meter, names.check_for(player, &long), case);
        measure!(meter, names.search(&scene.world, &long, Page::first(PAGE)), case);
        meter
            .measure("claim", case, |conn| names.claim(conn, player, &long, &request()))
            .unwrap_err();
        let (sale, far) =
            (Sale::new(name, player.actor(), DAY, IfLapsed::Free).with_new_name(&long), &world(2));
        meter
            .measure("claim_all", case, |conn| {
                names.claim_all(conn, &[(player, &long)], &request())
            })
            .unwrap_err();
        meter.measure("sell", case, |conn| names.sell(conn, player, sale, &request())).unwrap_err();
        meter
            .measure("transfer", case, |conn| {
                names.transfer(conn, player, Transfer::to(far).with_name(&long), &request())
            })
            .unwrap_err();
        meter
            .measure("restore", case, |conn| {
                names.restore(conn, player, IfTaken::Rename(&long), &request())
            })
            .unwrap_err();
    }
}

fn tags(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, name) = (&scene.names, &scene.free_name(meter.conn));
    let [first, second] = [(); 2].map(|()| {
        let (account, owner) = scene.newcomer();
        Subject::creation(&scene.tagged, &account, &owner)
    });
    measure!(meter, names.check(&scene.tagged, name), "a tag");
    let _ = measure!(meter, names.claim(&first, name, &request()), "a tag");
    let _ = meter.measure("claim", super::NO_FREE_TAG, |conn| {
        names.claim(conn, &second, FULL_NAME_PART, &request())
    });
}

fn holds(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, world, (seller, old_name)) = (&scene.names, &scene.world, &player(scene, meter));
    let (account, owner) = (seller.actor(), seller.owner().unwrap());
    let [promised, proposed] = [(); 2].map(|()| scene.free_name(meter.conn));

    let _ = measure!(meter, names.hold(world, account, &promised, DAY, &request()));
    let _ = measure!(meter, names.lift_hold(world, account, &promised, &request()));
    let _ = measure!(meter, names.hold_for(seller, &proposed, DAY, &request()));
    let _ =
        measure!(meter, names.approve(&as_staff(seller).as_staff("fine"), &proposed, &request()));
    let _ = measure!(meter, names.lift_owners_hold(&as_staff(seller), old_name, &request()));
    let sale = Sale::new(&proposed, account, DAY, IfLapsed::HeldFor(owner.into(), DAY));
    let _ = measure!(meter, names.sell(&seller.clone().skipping_cooldown(), sale, &request()));

    let all = HoldFilter::default();
    for (case, filter) in [
        ("all", all),
        ("of a rare kind", all.of_kind(ClaimKind::Granted)),
        ("of an account", all.kept_for(account)),
        ("of an owner", all.kept_for(owner)),
        ("on a name", all.on_name(&proposed)),
    ] {
        measure!(meter, names.holds(world, filter, Page::first(PAGE)), case);
        measure!(meter, names.hold_history(world, filter, Page::first(PAGE)), case);
    }
}

fn staff(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, world, staff) = (&scene.names, &scene.world, &game_master());
    let ((rude, old_name), (idle, _)) = (&player(scene, meter), &player(scene, meter));
    let (blocked, words) = (&scene.free_name(meter.conn), &names.rules(world).policy().words());

    let order = ForcedRename::to_placeholder("why").blocking_old_name();
    let _ = measure!(meter, names.force_rename(&as_staff(rude), order, &request()));
    let _ = measure!(meter, names.unblock(world, staff, old_name, &request()));
    let _ = measure!(meter, names.block(world, staff, Block::new(blocked, "why"), &request()));
    let idle = names.name_of(meter.conn, world, idle.owner().unwrap()).unwrap().unwrap();
    let batch = &[(idle.owner, idle.version)];
    measure!(meter, names.reclaim(world, staff, batch, HoldLength::Exactly(DAY), "why"));
    measure!(meter, names.screen(world, words, Page::first(PAGE)));

    let owners = &[(world, rude.owner().unwrap())];
    measure!(meter, names.export_owner(world, &batch[0].0));
    measure!(meter, names.erase_owner(world, &batch[0].0));
    measure!(meter, names.export_account(rude.actor(), owners));
    measure!(meter, names.erase_account(rude.actor(), owners));
}

fn seoul() -> World {
    World::new(&WorldId::new("seoul").unwrap())
}

fn global_names(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, world, (player, _)) = (&scene.names, &scene.world, &player(scene, meter));
    let [revoked, admitted, forced] = [(); 3].map(|()| scene.free_name(meter.conn));

    let prepared =
        measure!(meter, names.prepare(&creation(scene), &revoked, &seoul(), &request()), "a name");
    let verdict = measure!(meter, names.revoke(&prepared.into_inner()));
    let Verdict::Revoked(revocation) = verdict else { panic!("it was not admitted") };
    measure!(meter, names.withdraw(&revocation));

    let token = names.reserve(meter.conn, player, &admitted).unwrap().token;
    let prepared = measure!(meter, names.prepare(player, &token, &seoul(), &request()), "a token");
    measure!(meter, names.overdue(world, Page::first(PAGE)));
    measure!(meter, names.reconcile(world, |_| Err(())), "none overdue");
    let admission = measure!(meter, names.admit(&prepared.into_inner())).into_inner();
    let _ = measure!(meter, names.confirm(&admission), "a name");

    let order = ForcedRename::to(&forced, "why");
    let _ = names.force_rename(meter.conn, &as_staff(player), order, &request()).unwrap();
    let waiting = names.notify_worlds(meter.conn, world, |_| Err(())).unwrap().waiting;
    let receipt = measure!(meter, names.heed(&waiting[0].0)).into_inner();
    measure!(meter, names.notify_worlds(world, |_| Ok::<_, ()>(receipt.clone())));
}

fn journeys(scene: &Scene, meter: &mut Meter<'_>) {
    let (names, (mover, _), (traveller, _)) =
        (&scene.names, &player(scene, meter), &player(scene, meter));
    let (near, far) = (&world(2), &world(3));
    let to = |world| Transfer::to(world).if_taken(IfTaken::Placeholder);
    let _ = measure!(meter, names.transfer(mover, to(near), &request()));

    let departure = measure!(meter, names.depart(traveller, to(far), &seoul(), &request()));
    let arrival = measure!(meter, names.arrive(&departure.into_inner())).into_inner();
    let _ = measure!(meter, names.confirm(&arrival.admission), "a departure");
    let export = names.export_owner(meter.conn, far, traveller.owner().unwrap()).unwrap();
    measure!(meter, names.ids_with(export.passports[0]));
}

fn outbox_and_upkeep(scene: &Scene, meter: &mut Meter<'_>, chat: &Consumer) {
    let (names, world) = (&scene.names, &scene.world);
    measure!(meter, names.health(world));
    let batch = measure!(meter, names.poll(chat)).expect("there are changes");
    measure!(meter, names.give_back(&batch));
    let batch = names.poll(meter.conn, chat).unwrap().expect("they were given back");
    let gift =
        |conn: &mut _| effect::once(conn, "gift", &batch.events()[0], |_| Ok::<_, Error>(()));
    meter.measure("once", "", gift).unwrap();
    measure!(meter, names.acknowledge(&batch));
    measure!(meter, names.outbox_head(world));
    measure!(meter, names.read_events(world, Position::START, PAGE));
    measure!(meter, names.unsubscribe(chat));
    measure!(meter, names.sweep_batch(world, PAGE));
    let forgetful = &PgNameRegistry::new(Rules::default().with_retention(3650 * DAY)).unwrap();
    measure!(meter, forgetful.expired_history(world), "none");
    meter.measure("jobs", "", |conn| import::jobs(names, conn, world)).unwrap();
}
