//! Export and erasure.

use name_registry::import::{Import, Row};
use name_registry::market::{IfLapsed, Sale};
use name_registry::regions::{World, WorldId};
use name_registry::staff::ForcedRename;
use name_registry::staff::Lift;

use crate::game::*;

#[test]
fn erased_accounts_leave_no_name_and_a_replay_brings_none_back() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (conn, id) = (&mut game.connect(), RequestId::new("the same for both").unwrap());
    for player in [1, 2] {
        game.create(player, &format!("Secret {player} a"));
        let _ = game
            .names
            .claim(conn, &game.player(player), &format!("Secret {player} b"), &id)
            .unwrap();
        game.token(&game.player(player), &format!("Secret {player} c"));
        let name = format!("Secret {player} d");
        let _ = game.names.hold(conn, &world(2), &account(player), &name, DAY, &request()).unwrap();
    }
    game.create(3, "Bystander");
    game.names.outbox_head(conn, &game.world).unwrap();

    for player in [1, 2] {
        let erased = game
            .names
            .erase_account(conn, &account(player), &[(&game.world, &character(player))])
            .unwrap();
        assert_eq!(
            erased.iter().map(|change| change.kind).collect::<Vec<_>>(),
            [ChangeKind::Erased]
        );
    }
    assert_eq!(
        refusal(game.names.claim(conn, &game.player(1), "Secret 1 b", &id)),
        Refusal::Erased
    );

    let kept = game.dump().to_lowercase();
    assert!(kept.contains("bystander") && !kept.contains("secret"), "{kept}");
    assert_eq!(game.count("name_registry.requests WHERE fingerprint IS NOT NULL"), 1);
    assert_eq!(game.names.read_events(conn, &game.world, 0.into(), 99).unwrap().len(), 7);
    assert_eq!(game.names.erase_owner(conn, &game.world, &character(1)).unwrap(), []);
    game.create(4, "Secret 1 b");
}

#[test]
fn erasing_an_officer_leaves_the_guild_its_name() {
    let game = Game::new();
    game.create(1, "Night Watch");
    game.claim(&Subject::existing(&game.world, &account(2), &character(1)), "Day Watch").unwrap();

    game.names.erase_account(&mut *game.conn(), &account(2), &[]).unwrap();
    assert_eq!(game.name_of(1), "Day Watch");
    assert_eq!(
        game.history(1).into_iter().map(|step| step.actor).collect::<Vec<_>>(),
        [Some(account(1)), None]
    );
}

#[test]
fn export_and_erasure_follow_an_owner_through_its_transfers() {
    let game = Game::new();
    let (conn, away, new_id) = (&mut game.connect(), world(2), character(7));
    game.create(1, "Secret a");
    game.create_in(&away, 1, "Namesake");
    let order = Transfer::to(&away).with_owner(&new_id).with_name("Secret b");
    let _ = game.names.transfer(conn, &game.player(1), order, &request()).unwrap();

    let export = game.names.export_owner(conn, &game.world, &character(1)).unwrap();
    assert_eq!(steps(&export.changes), ["- > Secret a", "Secret a > -", "Secret a > Secret b"]);
    assert_eq!(export, game.names.export_owner(conn, &away, &new_id).unwrap());

    assert_eq!(game.names.erase_owner(conn, &away, &new_id).unwrap().len(), 2);
    assert!(!game.dump().to_lowercase().contains("secret"));
    assert_eq!(game.holder_in(&away, "Namesake"), Some(1));
}

#[test]
fn an_accounts_export_has_each_record_once() {
    let game = Game::new();
    let conn = &mut game.connect();
    game.create(1, "Arin");
    game.create(2, "Bystander");
    game.token(&game.player(1), "Mira");
    game.names
        .throttle(conn, &world(2), &account(1), &RateLimit::new("check", 5, DAY).unwrap())
        .unwrap();

    let export =
        game.names.export_account(conn, &account(1), &[(&game.world, &character(1))]).unwrap();
    let claims: Vec<_> =
        export.claims.iter().map(|claim| (claim.kind, claim.name.as_str())).collect();
    assert_eq!(claims, [(ClaimKind::Current, "Arin"), (ClaimKind::Reserved, "Mira")]);
    assert_eq!(
        (export.changes.len(), export.requests.len(), export.rates[0].action.as_str()),
        (1, 1, "check")
    );
}

#[test]
fn an_unknown_owner_is_listed_and_the_rest_is_exported_and_erased() {
    let game = Game::new();
    game.create(1, "Arin");
    let conn = &mut game.connect();
    let owners = [(&game.world, &character(2)), (&game.world, &character(1))];
    let unknown = [Peer { namespace: world(1), owner: character(2) }];

    let export = game.names.export_account(conn, &account(1), &owners).unwrap();
    assert_eq!((export.changes.len(), &export.unknown[..]), (1, &unknown[..]));
    let erasure = game.names.erase_account(conn, &account(1), &owners).unwrap();
    assert_eq!((erasure.changes.len(), &erasure.unknown[..]), (1, &unknown[..]));
    assert!(!game.dump().contains("Arin"));

    assert_eq!(code(game.names.export_owner(conn, &game.world, &character(2))), "unknown_owner");
    assert_eq!(code(game.names.erase_owner(conn, &game.world, &character(2))), "unknown_owner");
}

#[test]
fn an_export_has_no_other_account_and_no_note_of_the_staffs() {
    let game = Game::with(Rules::default().with_rename_hold(HoldLength::Exactly(DAY)));
    let (names, conn) = (&game.names, &mut game.connect());
    let by =
        |actor: &str| Subject::existing(&game.world, &Actor::new(actor).unwrap(), &character(1));
    let [seller, buyer] = ["the seller", "the buyer"].map(|id| Actor::new(id).unwrap());
    game.claim(&Subject::creation(&game.world, &seller, &character(1)), "Rude").unwrap();
    let order = ForcedRename::to("Arin", "reported by account 991").blocking_old_name();
    let _ = names.force_rename(conn, &by("the game master"), order, &request()).unwrap();
    game.claim(&by("the buyer"), "Mira").unwrap();
    game.claim(&by("the seller").with_account(&seller), "Nova").unwrap();
    game.token(&by("the seller"), "Luna");

    let of_owner = names.export_owner(conn, &game.world, &character(1)).unwrap();
    let of_buyer = names.export_account(conn, &buyer, &[(&game.world, &character(1))]).unwrap();
    for export in [&of_owner, &of_buyer] {
        assert_eq!((export.changes.len(), export.claims.len()), (4, 4));
        let shown = serde_json::to_string(export).unwrap();
        assert!(
            !["seller", "master", "reported"].iter().any(|secret| shown.contains(secret)),
            "{shown}"
        );
    }
    assert_eq!(of_buyer.changes[2].actor, Some(buyer));
}

/// Every row of every table, whatever tables there are.
fn whole_database(game: &Game) -> String {
    let tables = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'name_registry'";
    let rows = |table: &String| {
        let all = format!("SELECT '{table} ' || t::text FROM name_registry.{table} AS t");
        crate::catalogue::lines(&mut game.conn(), &all)
    };
    let tables = crate::catalogue::lines(&mut game.conn(), tables);
    tables.iter().flat_map(rows).collect::<Vec<_>>().join("\n").to_lowercase()
}

/// All of this owner's names start with Secret, and so do its account and the staff's notes.
fn live_a_full_life(game: &Game, me: &Actor) -> Result<()> {
    let (names, conn) = (&game.names, &mut game.connect());
    let at = |number, id| Subject::existing(&world(number), me, &character(id)).with_account(me);
    let force = |conn: &mut PgConnection, number, id, name| {
        let by_staff = Subject::existing(&world(number), &game_master(), &character(id));
        let order = ForcedRename::to(name, "Secret note").blocking_old_name();
        names.force_rename(conn, &by_staff, order, &request())
    };

    let launch = Import::new(names, &world(3), "launch")?;
    let rows = [(1, "Secret A"), (9, "Secret A"), (8, "Bystander")];
    launch
        .plan_rows(conn, rows.map(|(id, name)| Ok::<_, Error>(Row::new("character", id, name))))?;
    launch.apply(conn, |_| {})?;
    names.erase_owner(conn, &world(3), &character(9))?;
    let _ = names.claim(conn, &at(3, 1), "Secret B", &request())?;
    let _ = force(conn, 3, 1, "Secret C")?;
    let _ = names.transfer(
        conn,
        &at(3, 1),
        Transfer::to(&world(2)).with_owner(&character(2)),
        &request(),
    )?;

    let token = names.reserve(conn, &at(2, 2), "Secret D")?.token;
    let prepared =
        names.prepare(conn, &at(2, 2), &token, &World::new(&WorldId::new("seoul")?), &request())?;
    let admission = names.admit(conn, &prepared.into_inner())?.into_inner();
    let _ = names.confirm(conn, &admission)?;
    // Otherwise each later name would wait for its notice.
    game.execute("DELETE FROM name_registry.global_namespaces");
    let _ = names.release(conn, &at(2, 2), &request())?;
    let _ = force(conn, 2, 2, "Secret E")?;
    let _ = names.restore(conn, &at(2, 2), IfTaken::Refuse, &request())?;
    let _ = names.hold(conn, &world(2), me, "Secret F", DAY, &request())?;

    for source in [2, 3] {
        let merge = Import::new(names, &world(1), &format!("merge-{source}"))?;
        let merge = merge.merging(&world(source), |owner| Ok(owner.clone()))?;
        merge.plan_merge(conn)?;
        merge.apply(conn, |_| {})?;
    }
    let _ = names.claim_all(conn, &[(&at(1, 2), "Secret G")], &request())?;
    let (seller, buyer) = (character(2), account(7));
    let sale = Sale::new("Secret G", &buyer, DAY, IfLapsed::HeldFor(Party::Owner(&seller), DAY));
    let sold =
        names.sell(conn, &at(1, 2), sale.with_new_name("Secret I"), &request())?.into_inner();
    let _ = names.lift_hold(conn, &world(1), &buyer, "Secret G", &request())?;
    let _ = names.claim(conn, &at(1, 2), "Secret G", &request())?;
    let version = (i64::from(sold.version) + 1).into();
    let hold = HoldLength::Exactly(DAY);
    assert!(
        names.reclaim(
            conn,
            &world(1),
            &game_master(),
            &[(seller, version)],
            hold,
            "Secret note"
        )?[0]
            .is_ok()
    );
    let _ =
        names.lift_hold(conn, &world(1), me, Lift::new("Secret F", "Secret note"), &request())?;
    let _ = names.claim(conn, &at(1, 2), "Secret K", &request())?;
    let _ = names.hold(conn, &world(1), me, "Secret J", DAY, &request())?;
    names.reserve(conn, &at(1, 2), "Secret H")?;
    names.throttle(conn, &world(1), me, &RateLimit::new("rename", 1, DAY)?)?;
    Import::new(names, &world(4), "planned")?
        .merging(&world(1), |owner| Ok(owner.clone()))?
        .plan_merge(conn)?;
    names.outbox_head(conn, &world(1)).map(drop)
}

#[test]
fn after_erasure_only_the_blocks_names_and_the_keys_of_requests_are_left() {
    let hold = HoldLength::Exactly(90 * DAY);
    let game = Game::with(Rules::default().with_rename_hold(hold).with_release_hold(hold));
    let me = Actor::new("Secret account").unwrap();
    live_a_full_life(&game, &me).unwrap();
    let tables_with_secrets = || {
        let rows = whole_database(&game);
        let with_secrets = rows.lines().filter(|row| row.contains("secret"));
        let mut tables: Vec<_> =
            with_secrets.map(|row| row.split(' ').next().unwrap().to_owned()).collect();
        tables.dedup();
        tables
    };
    assert_eq!(
        tables_with_secrets(),
        [
            "changes",
            "claims",
            "hold_records",
            "import_holds",
            "import_rows",
            "owners",
            "rates",
            "requests"
        ]
    );

    game.names.erase_account(&mut *game.conn(), &me, &[(&world(1), &character(2))]).unwrap();
    assert_eq!(tables_with_secrets(), ["claims", "requests"]);
    for row in whole_database(&game).lines().filter(|row| row.contains("secret")) {
        let is_bare_block =
            row.contains(",blocked,") && !row.contains("note") && !row.contains("account");
        let is_bare_request = row.starts_with("requests")
            && row.matches("secret").count() == 1
            && row.ends_with(",,,,)");
        assert!(is_bare_block || is_bare_request, "{row}");
    }
    assert_eq!(
        ["Secret B", "Secret D"].map(|name| game.check(name)),
        [Some(Refusal::Taken), Some(Refusal::Taken)]
    );

    game.pass_time(8 * DAY);
    game.names.sweep(&mut *game.conn()).unwrap();
    assert_eq!(tables_with_secrets(), ["claims"]);
}

#[test]
fn a_blocks_reason_is_erased_even_when_retention_has_dropped_the_rename() {
    let game = Game::with(Rules::default().with_retention(DAY));
    let conn = &mut game.connect();
    game.create(1, "Rude");
    let order = ForcedRename::to_placeholder("report 4471").blocking_old_name();
    let _ = game.names.force_rename(conn, &game.as_staff(1), order, &request()).unwrap();
    game.pass_time(30 * DAY);
    assert_eq!(game.names.sweep(conn).unwrap().changes, 2);

    game.names.erase_owner(conn, &game.world, &character(1)).unwrap();
    assert!(!game.dump().contains("report 4471"));
    assert_eq!(game.check("Rude"), Some(Refusal::Taken));
}

#[test]
fn erasure_finds_the_requests_and_records_of_writes_that_changed_no_name() {
    let game = Game::with(with_holds());
    let (names, conn, helper) = (&game.names, &mut game.connect(), &Actor::new("helper").unwrap());
    let by_helper = |id| Subject::existing(&game.world, helper, &character(id));
    game.create_as(&account(1), 4242, "Secret A").unwrap();
    game.claim(&game.acting(1, 4242), "Secret B").unwrap();
    game.create(2, "Other");

    let _ = names.lift_owners_hold(conn, &by_helper(4242), "Secret A", &request()).unwrap();
    let _ = names
        .claim_all(conn, &[(&by_helper(4242), "Secret B"), (&by_helper(2), "Another")], &request())
        .unwrap();
    game.hold_for(&by_helper(4242), "Secret C", DAY).unwrap();
    game.lift(4242, ClaimKind::Proposed, "Secret C").unwrap();
    game.hold_for(&by_helper(4242).as_staff("Secret note"), "Secret D", DAY).unwrap();
    let (token, seoul) = (
        game.token(&by_helper(4242), "Secret E"),
        regions::World::new(&regions::WorldId::new("seoul").unwrap()),
    );
    let prepared =
        names.prepare(conn, &by_helper(4242), &token, &seoul, &request()).unwrap().into_inner();
    let regions::Verdict::Revoked(revocation) = names.revoke(conn, &prepared).unwrap() else {
        panic!()
    };
    names.withdraw(conn, &revocation).unwrap();

    // Its hold is copied to a world that it is not in, and is lifted there.
    game.transfer(&game.acting(1, 4242).with_account(&account(1)), Transfer::to(&world(2)))
        .unwrap();
    game.create_in(&world(3), 9, "Secret D");
    game.merge(&game.world, &world(3), 100);
    let _ = names.lift_hold(conn, &world(3), &account(1), "Secret B", &request()).unwrap();

    names.erase_owner(conn, &world(2), &character(4242)).unwrap();
    names.erase_owner(conn, &world(3), &character(9)).unwrap();
    for row in whole_database(&game)
        .lines()
        .filter(|row| row.contains("secret") || row.contains("character:4242"))
    {
        assert!(
            !row.contains("secret") && (row.starts_with("owners") || row.starts_with("changes")),
            "{row}"
        );
    }
}

#[test]
fn erasure_finds_the_record_of_an_unblock_under_new_keys() {
    let mut game = Game::new();
    let stricter = NamePolicy::builder().separators(name::Separators::Ignored).build().unwrap();
    game.names =
        game.names.clone().with_class("v2", Rules::default().with_policy(stricter)).unwrap();
    let (rekeyed, conn) = (Namespace::new("world-1", "v2").unwrap(), &mut game.connect());
    game.create(1, "Rude Name");
    game.force(1, staff::ForcedRename::to_placeholder("why").blocking_old_name()).unwrap();
    game.merge(&game.world, &rekeyed, 0);
    let _ = game
        .names
        .unblock(
            conn,
            &rekeyed,
            &game_master(),
            staff::Lift::new("Rude Name", "Secret"),
            &request(),
        )
        .unwrap();

    game.names.erase_owner(conn, &rekeyed, &character(1)).unwrap();
    assert!(!game.dump().contains("Secret"));
}
