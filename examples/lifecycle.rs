//! One name's life, from before launch to erasure. Run it with `cargo run --example lifecycle`.

#[path = "../tests/support/database.rs"]
mod database;

use std::time::Duration;

use name_registry::staff::ForcedRename;
use name_registry::{
    Actor, HoldLength, IfTaken, Namespace, Owner, Page, PgNameRegistry, RequestId, Result, Rules,
    Subject, Transfer,
};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

fn expect_refusal<T: std::fmt::Debug>(what: &str, code: &str, result: Result<T>) {
    let error = result.expect_err(what);
    println!("   {what}: {error}");
    assert_eq!(error.code(), code);
}

fn main() -> Result<()> {
    let database = database::TestDatabase::migrated();
    let conn = &mut database.connect();
    let names = PgNameRegistry::new(
        Rules::default()
            .with_cooldown(30 * DAY)
            .with_rename_hold(HoldLength::Exactly(14 * DAY))
            .with_release_hold(HoldLength::Between(30 * DAY, 37 * DAY)),
    )?;
    let (world, next_world) =
        (Namespace::new("world-1", "character")?, Namespace::new("world-2", "character")?);
    let (account, character) = (Actor::new(7)?, Owner::new("character", 1001)?);
    let player = Subject::existing(&world, &account, &character);
    let rival = Subject::creation(&world, &Actor::new(8)?, &Owner::new("character", 1002)?);
    let id = RequestId::new;

    println!(
        "1. Six weeks before launch, account 7 has \"Arin\" held. On the day it creates the character."
    );
    let _ = names.hold(conn, &world, &account, "Arin", 42 * DAY, &id("hold")?)?;
    expect_refusal("a rival", "held", names.claim(conn, &rival, "ARIN", &id("snipe")?));
    let _ = names.claim(
        conn,
        &Subject::creation(&world, &account, &character),
        "Arin",
        &id("create")?,
    )?;
    let suggestions = names.suggest(conn, &world, "Arin", 3)?;
    println!(
        "   the rival is offered {}, {} and {}",
        suggestions[0], suggestions[1], suggestions[2]
    );

    println!("2. The player renames. The old name stays held, and a cooldown starts.");
    let _ = names.claim(conn, &player, "Rude Word", &id("rename")?)?;
    expect_refusal("the rival", "held", names.claim(conn, &rival, "Arin", &id("snipe")?));
    expect_refusal("another rename", "cooldown", names.claim(conn, &player, "Mira", &id("again")?));

    println!(
        "3. A game master takes the name away and blocks it. The next rename has no cooldown."
    );
    let as_staff = Subject::existing(&world, &Actor::new("gm-3")?, &character);
    let order = ForcedRename::to_placeholder("report 4471").blocking_old_name();
    assert!(
        names.force_rename(conn, &as_staff, order, &id("report-4471")?)?.into_inner().needs_name
    );
    expect_refusal("the old name", "taken", names.claim(conn, &player, "rude word", &id("back")?));
    let block = names.explain(conn, &world, "Rude Word")?.obstacles.remove(0).claim;
    println!("   staff see why: {:?}, {:?}", block.kind, block.reason.unwrap_or_default());
    let _ = names.claim(conn, &player, "아린", &id("new-name")?)?;

    println!(
        "4. The character is deleted. Nobody is told when its name will be free. Then it is restored."
    );
    let _ = names.release(conn, &player, &id("delete")?)?;
    expect_refusal("the rival", "held", names.claim(conn, &rival, "아린", &id("snipe")?));
    let _ = names.restore(conn, &player, IfTaken::Refuse, &id("restore")?)?;

    println!("5. It moves to world 2. Its history in world 1:");
    let _ = names.transfer(conn, &player, Transfer::to(&next_world), &id("move")?)?;
    let history = names.history(conn, &world, &character, Page::first(20))?;
    for change in history.iter().rev() {
        let kind = format!("{:?}", change.kind);
        println!("   {} {kind:<9} {}", change.version, change.new_name.as_deref().unwrap_or("-"));
    }
    assert_eq!(history.len(), 7);

    println!("6. The account asks to be forgotten. Both worlds lose its names.");
    names.erase_account(conn, &account, &[(&next_world, &character)])?;
    let kept = names.export_owner(conn, &world, &character)?;
    assert!(kept.claims.is_empty() && kept.changes.iter().all(|change| change.new_name.is_none()));
    assert!(names.claim(conn, &rival, "Arin", &id("snipe")?)?.is_applied());
    println!("   the rival gets \"Arin\" at last");
    Ok(())
}
