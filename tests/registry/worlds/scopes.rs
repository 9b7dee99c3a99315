//! Listed scopes, and rules that differ by scope or by the kind of owner.

use name_registry::name::{Length, Separators};

use crate::game::*;

fn guild(id: i64) -> Subject {
    Subject::existing(&world(1), &account(id), &Owner::new("guild", id).unwrap())
}

fn new_guild(id: i64) -> Subject {
    Subject::creation(&world(1), &account(id), guild(id).owner().unwrap())
}

fn at_most(length: usize) -> NamePolicy {
    NamePolicy::builder().length(Length::code_points(2..=length)).build().unwrap()
}

fn invalid<T: std::fmt::Debug>(result: Result<T>) -> InvalidInput {
    match result {
        Err(Error::InvalidInput(invalid)) => invalid,
        other => panic!("expected invalid input, got {other:?}"),
    }
}

#[test]
fn a_mistyped_scope_starts_no_second_world() -> Result<()> {
    let mut game = Game::new();
    game.names = game.names.clone().with_scopes(["world-1"])?.with_scopes(["world-2"])?;
    let typo = &Namespace::new("world-l", "character")?;
    game.create(1, "Arin");

    let (names, conn) = (&game.names, &mut game.connect());
    let creation =
        names.claim(conn, &Subject::creation(typo, &account(2), &character(2)), "Arin", &request());
    assert!(matches!(invalid(creation), InvalidInput::UnknownScope(scope) if scope == "world-l"));
    assert_eq!(code(names.check(conn, typo, "Arin")), "invalid_input");
    assert_eq!(code(game.transfer(&game.player(1), Transfer::to(typo))), "invalid_input");
    assert_eq!(code(game.depart(&game.player(1), Transfer::to(typo))), "invalid_input");
    assert!(import::Import::new(names, typo, "launch").is_err());
    assert_eq!(names.namespaces(conn, Page::first(9))?, [world(1)]);
    game.transfer(&game.player(1), Transfer::to(&world(2))).map(drop)
}

#[test]
fn a_name_that_the_targets_policy_refuses_triggers_the_fallback() -> Result<()> {
    let korean = Rules::default().with_policy(NamePolicy::korean());
    let home = Game::with(Rules::default().with_scope_rules(["world-2"], korean));
    let (away, there) = (home.neighbour(), &world(2));

    for (first_id, is_abroad) in [(1, true), (11, false)] {
        let home = if is_abroad { &home } else { &home.neighbour() };
        let go = |id, if_taken| {
            let (player, to) = (home.player(first_id + id), Transfer::to(there).if_taken(if_taken));
            if is_abroad { home.send(&away, &player, to) } else { home.transfer(&player, to) }
        };
        for (id, name) in [(0, "Jürgen"), (1, "Günther"), (2, "Arin")] {
            home.create(first_id + id, name);
        }

        assert_eq!(code(go(0, IfTaken::Refuse)), "script_not_allowed");
        assert_eq!(go(0, IfTaken::Rename("별빛"))?.name(), "별빛");
        assert!(go(1, IfTaken::Placeholder)?.needs_name);
        let target = if is_abroad { &away } else { home };
        assert_eq!(
            code(target.claim(&player_in(2, first_id + 1), "Günther")),
            "script_not_allowed"
        );
        assert_eq!(go(2, IfTaken::Refuse)?.name(), "Arin");
    }
    Ok(())
}

#[test]
fn characters_and_guilds_share_names_but_not_rules() -> Result<()> {
    let guilds = with_holds().with_policy(at_most(24)).with_cooldown(30 * DAY);
    let game = Game::with(with_holds().with_policy(at_most(8)).with_kind_rules("guild", guilds));
    let (names, conn) = (&game.names, &mut game.connect());
    game.create(1, "Arin");

    assert_eq!(refusal(game.claim(&new_guild(2), "ARIN")), Refusal::Taken);
    assert_eq!(code(game.rename(1, "The Long Watch")), "too_long");
    assert!(!names.check(conn, &game.world, "The Long Watch")?.is_available());
    assert!(names.for_kind("guild").check(conn, &game.world, "The Long Watch")?.is_available());
    game.claim(&new_guild(1), "The Long Watch")?;

    game.claim(&guild(1), "The Last Watch")?;
    assert_eq!(code(game.claim(&guild(1), "Dawn")), "cooldown");
    game.rename(1, "Mira")?;
    game.rename(1, "Nova")?;

    // Neither a hold for their one account nor a swap carries the guild's spelling over to the character.
    let of_one_account = guild(1).with_account(&account(1)).skipping_cooldown();
    game.claim(&of_one_account, "The Third Watch")?;
    assert_eq!(code(game.rename(1, "The Last Watch")), "too_long");
    let swap = [(&game.player(1), "The Third Watch"), (&of_one_account, "Nova")];
    assert_eq!(code(names.claim_all(conn, &swap, &request())), "too_long");
    Ok(())
}

#[test]
fn rules_that_would_give_a_name_two_sets_of_keys_are_refused() {
    let (plain, registry) = (Rules::default, PgNameRegistry::new);
    let other_keys = || {
        plain().with_policy(NamePolicy::builder().separators(Separators::Ignored).build().unwrap())
    };
    let with_guilds = || plain().with_kind_rules("guild", plain());

    for rules in [
        plain().with_scope_rules(["kr"], other_keys()),
        plain().with_kind_rules("guild", other_keys()),
    ] {
        assert_eq!(invalid(registry(rules)), InvalidInput::MustNotDiffer(Field::KeyOptions));
    }
    let twice = plain().with_scope_rules(["kr", "jp"], plain()).with_scope_rules(["jp"], plain());
    assert_eq!(invalid(registry(twice)), InvalidInput::RepeatedScope("jp".into()));
    assert_eq!(
        invalid(registry(with_guilds().with_scope_rules(["kr"], plain()))),
        InvalidInput::KindLeftOut("guild".into())
    );
    assert_eq!(
        invalid(registry(plain().with_kind_rules("clan", with_guilds()))),
        InvalidInput::NestedRules
    );
    let mistyped = registry(plain().with_scope_rules(["kr-l"], plain()))
        .and_then(|names| names.with_scopes(["kr-1"]));
    assert_eq!(invalid(mistyped), InvalidInput::UnknownScope("kr-l".into()));
}

#[test]
fn a_file_says_only_what_differs_and_is_read_back_as_it_was_written() -> Result<()> {
    let read: PgNameRegistry = toml::from_str(
        r#"
        scopes = ["eu-1", "kr-1", "kr-2"]

        [classes.character]
        cooldown = "30d"
        rename_hold = "2w"

        [classes.character.kind_rules.guild]
        cooldown = "none"
        policy.length.max = 40

        [[classes.character.scope_rules]]
        scopes = ["kr-1", "kr-2"]
        rename_hold = "1w"
        policy.preset = "korean"
        "#,
    )
    .unwrap();
    let written: PgNameRegistry = toml::from_str(&toml::to_string(&read).unwrap()).unwrap();

    for names in [read, written] {
        let describe = |scope, kind| {
            let (names, world) =
                (names.for_kind(kind), Namespace::new(scope, "character").unwrap());
            let rules = names.rules(&world);
            let takes = ["Jürgen", "TheLongestWatchOfAllTheLongWatches"]
                .map(|name| rules.policy().parse(name).is_ok());
            let file = serde_json::to_value(rules).unwrap();
            (
                takes,
                file["cooldown"].is_string() && file["cooldown"] != "none",
                file["rename_hold"].to_string(),
            )
        };
        let [two_weeks, one_week] = ["14d", "7d"].map(|length| format!("{length:?}"));
        assert_eq!(describe("eu-1", "character"), ([true, false], true, two_weeks.clone()));
        assert_eq!(describe("eu-1", "guild"), ([true, true], false, two_weeks));
        assert_eq!(describe("kr-2", "character"), ([false, false], true, one_week.clone()));
        assert_eq!(describe("kr-2", "guild"), ([false, true], false, one_week));
        assert_eq!(
            code(names.check(
                &mut *Game::new().conn(),
                &Namespace::new("kr-3", "character")?,
                "Arin"
            )),
            "invalid_input"
        );
    }
    Ok(())
}
