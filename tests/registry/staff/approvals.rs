//! Names that wait for a moderator.

use name_registry::staff::{Block, HoldFilter};

use crate::game::*;

fn approve(game: &Game, id: i64, name: &str) -> Result<Change> {
    let moderator = game.as_staff(id).as_staff("approved");
    game.names.approve(&mut *game.conn(), &moderator, name, &request()).map(Outcome::into_inner)
}

fn waiting(game: &Game) -> Vec<(Owner, String)> {
    let filter = HoldFilter::default().of_kind(ClaimKind::Proposed);
    let listed = game.names.holds(&mut *game.conn(), &game.world, filter, Page::first(9)).unwrap();
    listed.into_iter().map(|claim| (claim.owner.unwrap(), claim.name)).collect()
}

#[test]
fn a_proposed_name_is_safe_for_days_until_a_moderator_approves_it() {
    for rules in [with_holds(), with_tags(with_holds())] {
        let game = Game::with(rules.with_cooldown(DAY));
        let (names, conn, id) = (&game.names, &mut game.connect(), &request());
        let old = game.create(1, "Arin").new_name.unwrap();
        let name = game.hold_for(&game.player(1), "Mira", 7 * DAY).unwrap().name;
        game.token(&game.player(1), "Other");
        game.create_as(&account(1), 2, "Second").unwrap();
        game.pass_time(6 * DAY);

        assert_eq!(code(game.create_as(&account(1), 3, &name)), "held");
        assert_eq!(
            (waiting(&game), game.name_of(1)),
            (vec![(character(1), name.clone())], old.clone())
        );
        assert_eq!(code(names.approve(conn, &game.player(1), &name, id)), "invalid_input");
        assert_eq!(
            [code(approve(&game, 2, &name)), code(approve(&game, 1, &name.to_uppercase()))],
            ["not_held"; 2]
        );

        let moderator = game.as_staff(1).as_staff("approved");
        let change = names.approve(conn, &moderator, &name, id).unwrap().into_inner();
        assert_eq!(
            (change.name(), &change.actor, change.reason.as_deref()),
            (&*name, &Some(game_master()), Some("approved"))
        );
        assert_eq!(names.approve(conn, &moderator, &name, id).unwrap(), Outcome::Replayed(change));
        assert_eq!((waiting(&game), code(game.rename(1, &old))), (Vec::new(), "cooldown"));
        assert_eq!(game.check(&old).unwrap().code(), "held");
    }
}

#[test]
fn a_proposal_that_is_rejected_replaced_lapsed_or_blocked_cannot_be_approved() {
    let game = Game::new();
    game.create(1, "Arin");
    let propose = |name| game.hold_for(&game.player(1), name, DAY).unwrap();

    propose("Rejected");
    game.lift(1, ClaimKind::Proposed, "Rejected").unwrap();
    propose("Replaced");
    propose("Lapsed");
    assert_eq!([game.check("Rejected"), game.check("Replaced")], [None, None]);
    game.pass_time(2 * DAY);
    assert_eq!(
        ["Rejected", "Replaced", "Lapsed"].map(|name| code(approve(&game, 1, name))),
        ["not_held"; 3]
    );

    propose("Blocked");
    game.block_in(&game.world, Block::new("Blocked", "why"));
    assert_eq!(code(approve(&game, 1, "Blocked")), "taken");

    let rejected = HoldFilter::default().on_name("Rejected");
    let records =
        game.names.hold_history(&mut *game.conn(), &game.world, rejected, Page::first(9)).unwrap();
    assert_eq!(
        records.into_iter().map(|record| record.actor.unwrap()).collect::<Vec<_>>(),
        [game_master(), account(1)]
    );
}

#[test]
fn a_proposal_must_pass_as_a_rename_would() {
    let game = Game::with(Rules::default().with_cooldown(DAY));
    game.create(1, "Arin");
    game.create(2, "Kim");
    game.create(3, "First");
    game.rename(3, "Second").unwrap();
    let refusals = [(1, "★"), (1, "K1m"), (1, "Arin"), (3, "Mira"), (4, "Mira")]
        .map(|(id, name)| code(game.hold_for(&game.player(id), name, DAY)));
    assert_eq!(
        refusals,
        ["character_not_allowed", "taken", "unchanged", "cooldown", "unknown_owner"]
    );
}

#[test]
fn of_an_approval_and_a_rejection_at_once_only_the_first_happens() {
    let game = Game::new();
    game.create(1, "Arin");
    game.hold_for(&game.player(1), "Mira", DAY).unwrap();
    let colleague = Subject::existing(&game.world, &Actor::new("gm-2").unwrap(), &character(1))
        .as_staff("approved");
    let (_, late) = game.overlap(
        |conn| game.names.lift_owners_hold(conn, &game.as_staff(1), "Mira", &request()).unwrap(),
        |conn| game.names.approve(conn, &colleague, "Mira", &request()),
    );
    assert_eq!(code(late), "not_held");
}

#[test]
fn a_new_characters_name_can_wait_too_and_deleted_ones_hoard_none() {
    let game = Game::with(Rules::default().with_cooldown(DAY).with_release_hold_quota(1));
    for id in 1..=4 {
        let new = Subject::creation(&game.world, &account(1), &character(id));
        let _ = game.names.create_unnamed(&mut *game.conn(), &new, &request()).unwrap();
        game.hold_for(&game.acting(1, id), &format!("Name {id}"), DAY).unwrap();
        if id > 1 {
            game.release_as(&game.acting(1, id));
        }
    }
    assert_eq!(
        waiting(&game).into_iter().map(|(_, name)| name).collect::<Vec<_>>(),
        ["Name 1", "Name 4"]
    );
    assert_eq!(code(approve(&game, 4, "Name 4")), "released");
    approve(&game, 1, "Name 1").unwrap();
    assert_eq!(game.status_in(&game.world, 1).cooldown_until, None);
}

#[test]
fn a_sale_ends_the_sellers_proposal_of_another_spelling() {
    let (game, buyer) = (Game::new(), account(7));
    game.create(1, "Arin");
    game.hold_for(&game.player(1), "ARIN", 7 * DAY).unwrap();
    game.sell(&game.player(1), market::Sale::new("Arin", &buyer, DAY, market::IfLapsed::Free))
        .unwrap();
    assert_eq!(waiting(&game), []);
}
