//! What a player sees and may do on the rename screen.

use name_registry::staff::{Block, ForcedRename};

use crate::game::*;

fn game() -> Game {
    let hold = HoldLength::Between(10 * DAY, 20 * DAY);
    Game::with(Rules::default().with_cooldown(DAY).with_rename_hold(hold).with_release_hold(hold))
}

#[test]
fn a_check_for_a_subject_answers_as_reserve_would_and_writes_nothing() {
    let game = game();
    let (names, conn, me) = (&game.names, &mut game.connect(), &game.player(1));
    game.create(1, "Old");
    game.create(2, "Mira");
    game.rename(1, "Arin").unwrap();
    let _ = names.hold(conn, &game.world, &account(1), "Mine", 9 * DAY, &request()).unwrap();
    let _ = names
        .block(conn, &game.world, &game_master(), Block::new("Rude", "why"), &request())
        .unwrap();

    let tried = ["Arin", "ARIN", "Old", "Mine", "Mira", "M1ra", "Rude", "Free", "<b>", " "];
    let answers = |conn: &mut PgConnection, subject: &Subject| {
        let (before, locks) = (game.dump(), game.count("name_registry.write_locks"));
        let checked = tried.map(|name| match names.check_for(conn, subject, name).unwrap() {
            Availability::Available(_) => None,
            Availability::Unavailable(refusal) => Some(refusal),
        });
        assert_eq!((game.dump(), game.count("name_registry.write_locks")), (before, locks));
        let reserved =
            tried.map(|name| rolled_back(conn, |conn| names.reserve(conn, subject, name).err()));
        assert_eq!(checked, reserved.map(|error| error.map(|error| refusal::<()>(Err(error)))));
        checked.map(|refusal| refusal.map_or("yes", |refusal| refusal.code())).join(" ")
    };

    let invalid = "character_not_allowed blank";
    assert_eq!(
        answers(conn, me),
        format!("unchanged cooldown cooldown cooldown taken taken taken cooldown {invalid}")
    );
    game.pass_time(DAY);
    game.token(me, "Free");
    assert_eq!(answers(conn, me), format!("unchanged yes yes yes taken taken taken yes {invalid}"));
    assert_eq!(
        answers(conn, &game.newcomer(3)),
        format!("taken taken held held taken taken taken taken {invalid}")
    );
    assert!(answers(conn, &game.as_staff(1)).contains("owner_busy"));
    game.pass_time(HOUR);
    assert!(answers(conn, &game.player(3)).contains("unknown_owner"));
}

#[test]
fn one_read_gives_an_owners_name_cooldown_and_holds_and_one_an_accounts() {
    let game = game();
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Rude");
    let _ = names
        .force_rename(conn, &game.as_staff(1), ForcedRename::to("Old", "why"), &request())
        .unwrap();
    let renamed = game.claim(&game.player(1).with_account(&account(1)), "Arin").unwrap();
    let promised = names
        .hold(conn, &game.world, &account(1), "Mine", 2 * DAY, &request())
        .unwrap()
        .into_inner();

    let status = names.status(conn, &game.world, &character(1)).unwrap();
    assert_eq!(
        (status.current, status.cooldown_until),
        (game.current(1), Some(renamed.changed_at + DAY))
    );
    let listed = |claims: Vec<Claim>| -> Vec<_> {
        claims
            .into_iter()
            .map(|claim| (claim.kind, claim.name, claim.ends_at, claim.actor))
            .collect()
    };
    assert_eq!(listed(status.claims), [(ClaimKind::Former, "Old".to_owned(), None, None)]);
    assert_eq!(
        listed(names.status(conn, &game.world, &account(1)).unwrap().claims),
        [
            (ClaimKind::Promised, "Mine".to_owned(), promised.ends_at, Some(account(1))),
            (ClaimKind::Former, "Old".to_owned(), None, Some(account(1)))
        ]
    );

    game.pass_time(30 * DAY);
    let status = names.status(conn, &game.world, &character(1)).unwrap();
    assert_eq!((status.cooldown_until, status.claims), (None, vec![]));
    assert_eq!(names.status(conn, &game.world, &character(2)).unwrap().current, None);
}

#[test]
fn a_premium_ticket_skips_the_cooldown_on_every_way_and_starts_a_new_one() {
    let game = game();
    let (names, conn, premium) =
        (&game.names, &mut game.connect(), &game.player(1).skipping_cooldown());
    game.create(1, "Old");
    game.rename(1, "Arin").unwrap();

    let token = game.token(premium, "Mira");
    assert_eq!(code(game.commit(&game.player(1), &token)), "cooldown");
    game.commit(premium, &token).unwrap();
    game.claim(premium, "Nova").unwrap();
    let _ = names.claim_all(conn, &[(premium, "Luna")], &request()).unwrap();
    game.pass_time(23 * HOUR);
    let _ = names
        .transfer(conn, premium, Transfer::to(&world(2)).with_name("Sol"), &request())
        .unwrap();
    game.pass_time(2 * HOUR);
    assert_eq!(
        code(game.claim(&Subject::existing(&world(2), &account(1), &character(1)), "Vega")),
        "cooldown"
    );
}

#[test]
fn a_guild_changes_its_name_and_keeps_its_tag() {
    let game = game();
    let (names, conn, id) = (&game.names, &mut game.connect(), &request());
    game.import(&world(1), [(1, "Night Watch")]);
    game.import(&world(2), [(1, "[NW]")]);
    let at = |world: &Namespace, id| Subject::existing(world, &account(1), &character(id));
    let (name, tag) = (&at(&world(1), 1), &at(&world(2), 1));

    let unchanged = names.claim_all(conn, &[(name, "Night Watch"), (tag, "[NW]")], id);
    assert_eq!(code(unchanged), "unchanged");
    let stale = names.claim_all(
        conn,
        &[(name, "Day Watch"), (&tag.clone().expecting(9.into()), "[NW]")],
        id,
    );
    assert_eq!(code(stale), "stale_version");

    let first = names.claim_all(conn, &[(tag, "[NW]"), (name, "Day Watch")], id).unwrap();
    let Outcome::Applied(changes) = first else { panic!("{first:?}") };
    assert_eq!(steps(&changes), ["Night Watch > Day Watch"]);
    assert_eq!(
        names.claim_all(conn, &[(tag, "[NW]"), (name, "Day Watch")], id).unwrap(),
        Outcome::Replayed(changes)
    );
    // The tag's own cooldown has not started.
    game.claim(tag, "DW").unwrap();

    game.merge(&world(1), &world(3), 100);
    game.merge(&world(2), &world(4), 100);
    let again = names.claim_all(
        conn,
        &[(&at(&world(4), 101), "[NW]"), (&at(&world(3), 101), "Day Watch")],
        id,
    );
    assert!(!again.unwrap().is_applied());
}

#[test]
fn a_name_that_the_policy_refuses_can_be_taken_back_only_while_it_is_held() {
    let game = game();
    game.import(&game.world, [(1, "★Star★"), (2, "★Moon★")]);
    game.rename(1, "Arin").unwrap();
    game.rename(2, "Mira").unwrap();
    game.pass_time(DAY);

    assert_eq!(code(game.rename(1, "★STAR★")), "character_not_allowed");
    assert_eq!(code(game.rename(2, "★Star★")), "character_not_allowed");
    game.commit(&game.player(1), &game.token(&game.player(1), "★Star★")).unwrap();
    game.pass_time(30 * DAY);
    assert_eq!(code(game.rename(2, "★Moon★")), "character_not_allowed");
}
