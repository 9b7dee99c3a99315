//! Forced renames, placeholders, blocks, explanations and audits.

use name_registry::name::{Case, LookAlikes, Normalization, Separators};
use name_registry::staff::{Block, ForcedRename, MatchedKey, Violation};

use crate::game::*;

fn force(game: &Game, id: i64, rename: ForcedRename<'_>) -> Result<Change> {
    game.names
        .force_rename(&mut *game.conn(), &game.as_staff(id), rename, &request())
        .map(Outcome::into_inner)
}

fn block(game: &Game, block: Block<'_>) -> Result<Outcome<Hold>> {
    game.names.block(&mut *game.conn(), &game.world, &game_master(), block, &request())
}

#[test]
fn a_forced_rename_with_a_block_can_be_reversed() {
    let game = Game::new();
    game.create(1, "Rude");
    let token = game.token(&game.player(1), "Ruder");

    let forced =
        force(&game, 1, ForcedRename::to_placeholder("reported").blocking_old_name()).unwrap();
    let placeholder = forced.new_name.unwrap();
    assert!(placeholder.starts_with("Player#") && game.current(1).unwrap().needs_name);
    assert!(matches!(
        game.check(&placeholder.replace("Player", "Other")),
        Some(Refusal::Invalid(_))
    ));
    assert_eq!(refusal(game.commit(&game.player(1), &token)), Refusal::InvalidToken);
    assert_eq!(refusal(game.rename(1, "rude")), Refusal::Taken);
    assert_eq!(refusal(force(&game, 1, ForcedRename::to("Rude", "appeal"))), Refusal::Taken);

    assert!(
        game.names
            .unblock(&mut *game.conn(), &game.world, &game_master(), "RUDE", &request())
            .unwrap()
            .is_applied()
    );
    force(&game, 1, ForcedRename::to("Rude", "appeal")).unwrap();

    let now = game.current(1).unwrap();
    assert_eq!((now.name.as_str(), now.needs_name), ("Rude", false));
    let by_staff: Vec<_> =
        game.history(1).drain(1..).map(|step| (step.kind, step.actor, step.reason)).collect();
    let step = |reason: &str| (ChangeKind::Forced, Some(game_master()), Some(reason.to_owned()));
    assert_eq!(by_staff, [step("reported"), step("appeal")]);
}

#[test]
fn staff_pass_over_policy_and_cooldown_but_not_uniqueness() {
    let game =
        Game::with(Rules::default().with_cooldown(DAY).with_rename_hold(HoldLength::Exactly(DAY)));
    game.create(2, "BOB");
    game.create(1, "Arin");
    game.rename(1, "Mira").unwrap();

    force(&game, 1, ForcedRename::to("[GM]★", "promoted")).unwrap();
    assert_eq!((game.holder("[gm]★"), game.check("Mira")), (Some(1), None));
    assert_eq!(refusal(force(&game, 1, ForcedRename::to("B0B", "why"))), Refusal::Taken);
    assert!(matches!(
        refusal(force(&game, 2, ForcedRename::to("Arin", "why"))),
        Refusal::Held { .. }
    ));
    force(&game, 1, ForcedRename::to("Arin", "its own former name")).unwrap();
    assert_eq!(
        refusal(force(&game, 3, ForcedRename::to_placeholder("why"))),
        Refusal::UnknownOwner
    );
}

#[test]
fn replacing_a_placeholder_has_no_cooldown_and_holds_nothing() {
    let game =
        Game::with(Rules::default().with_cooldown(DAY).with_rename_hold(HoldLength::Exactly(DAY)));
    game.create(1, "Arin");
    game.rename(1, "Rude").unwrap();
    force(&game, 1, ForcedRename::to_placeholder("reported")).unwrap();

    assert!(!game.rename(1, "Mira").unwrap().needs_name);
    assert_eq!(game.count("name_registry.claims WHERE name LIKE 'Player%'"), 0);
    assert!(matches!(refusal(game.rename(1, "Nova")), Refusal::Cooldown { .. }));
}

#[test]
fn a_placeholder_has_the_keys_that_its_policy_would_give_it() {
    let mut game = Game::new();
    let builder = NamePolicy::builder;
    let policies = [
        builder(),
        builder().case(Case::Sensitive).normalization(Normalization::Nfc),
        builder().separators(Separators::Ignored),
        builder().look_alikes(LookAlikes::Off),
    ];
    for (class, policy) in ["a", "b", "c", "d"].into_iter().zip(policies) {
        let rules = Rules::default()
            .with_policy(policy.build().unwrap())
            .with_placeholder_prefix("임시 Name");
        game.names = PgNameRegistry::new(rules).unwrap();
        game.world = Namespace::new("world-1", class).unwrap();
        game.create(1, "Arin");
        for _ in 0..20 {
            let name =
                force(&game, 1, ForcedRename::to_placeholder("why")).unwrap().new_name.unwrap();
            let explained = game.names.explain(&mut *game.conn(), &game.world, &name).unwrap();
            assert_eq!(explained.obstacles[0].key, MatchedKey::Both, "{name}");
        }
    }
}

#[test]
fn a_block_outweighs_a_reservation_but_takes_no_owners_name() {
    let game = Game::new();
    game.create(1, "Arin");
    assert_eq!(refusal(block(&game, Block::new("arin", "why"))), Refusal::Taken);

    let token = game.token(&game.newcomer(2), "B0B");
    let until =
        block(&game, Block::new("BOB", "event name").lasting(DAY)).unwrap().into_inner().ends_at;
    assert_eq!(refusal(game.commit(&game.newcomer(2), &token)), Refusal::Held { until });
    game.pass_time(DAY);
    assert_eq!(game.check("BOB"), None);
}

#[test]
fn explain_names_every_obstacle_and_its_key() {
    let game = Game::new();
    game.create(1, "join");
    let deadline = game.reserve(&game.newcomer(2), "Joln").unwrap().ends_at;
    let _ = block(&game, Block::new("<b>", "markup")).unwrap();
    let explain = |name| game.names.explain(&mut *game.conn(), &game.world, name).unwrap();

    let found: Vec<_> = (explain("JOIN").obstacles.into_iter())
        .map(|obstacle| {
            (obstacle.key, obstacle.claim.kind, obstacle.claim.owner, obstacle.claim.ends_at)
        })
        .collect();
    assert_eq!(
        found,
        [
            (MatchedKey::Name, ClaimKind::Current, Some(character(1)), None),
            (MatchedKey::Look, ClaimKind::Reserved, Some(character(2)), Some(deadline)),
        ]
    );

    let markup = explain("<b>");
    assert!(matches!(markup.refusals[..], [Refusal::Invalid(_)]));
    let claim = &markup.obstacles[0].claim;
    assert_eq!((&claim.placed_by, claim.reason.as_deref()), (&Some(game_master()), Some("markup")));
    assert_eq!((explain("Mira").refusals, explain("Mira").obstacles), (vec![], vec![]));
}

#[test]
fn audit_finds_damage() {
    let game = Game::new();
    game.create(1, "Arin");
    game.create(2, "Mira");
    game.token(&game.newcomer(3), "Nova");
    game.names.outbox_head(&mut *game.conn(), &game.world).unwrap();
    assert_eq!(game.names.audit(&mut *game.conn(), &game.world).unwrap().names, 2);

    for (damage, found) in [
        (
            "DROP INDEX name_registry.owners_one_per_name; UPDATE name_registry.owners SET name_key = 'same'",
            Violation::SharedName(character(1)),
        ),
        ("UPDATE name_registry.owners SET look_key = 'same'", Violation::SharedLook(character(2))),
        (
            "UPDATE name_registry.owners SET name = 'Other' WHERE name = 'Mira'",
            Violation::HistoryDiffers(character(2)),
        ),
        (
            "UPDATE name_registry.owners SET look_key = NULL WHERE name = 'Mira'",
            Violation::MisshapenOwner(character(2)),
        ),
        (
            "UPDATE name_registry.claims SET kind = 'blocked'",
            Violation::MisshapenClaim("Nova".to_owned()),
        ),
        (
            "UPDATE name_registry.claims SET world = 'sold'",
            Violation::MisshapenClaim("Nova".to_owned()),
        ),
        (
            "UPDATE name_registry.claims SET actor = NULL",
            Violation::MisshapenClaim("Nova".to_owned()),
        ),
        ("UPDATE name_registry.namespaces SET last_position = 3", Violation::OutboxHole),
        (
            "UPDATE name_registry.claims SET kind = 'prepared', world = 'seoul', token_hashes = NULL, name_key = 'arin'",
            Violation::PreparedNameTaken(character(3)),
        ),
    ] {
        rolled_back(&mut game.connect(), |conn| {
            damage.split(';').try_for_each(|statement| conn.batch_execute(statement)).unwrap();
            assert_eq!(game.names.audit(conn, &game.world).unwrap().violations, [found]);
        });
    }
}
