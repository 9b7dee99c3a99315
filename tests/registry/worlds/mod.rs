//! Worlds in separate databases, and rules that differ between worlds.

mod calls_during_moves;
mod interrupted_moves;
mod merges;
mod moves;
mod scopes;
mod travel;
mod wipes;

use std::collections::BTreeSet;

use name_registry::market::{IfLapsed, Sale};
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::regions::World;
use name_registry::staff::{Block, ForcedRename};

use crate::catalogue;
use crate::game::*;

/// Those that each database keeps for itself.
const LOCAL_TABLES: [&str; 3] = ["moves", "write_gates", "write_locks"];

fn tables_with_a_namespace(game: &Game) -> BTreeSet<String> {
    let mut tables = catalogue::lines(
        &mut game.conn(),
        "SELECT relname::text FROM pg_attribute JOIN pg_class AS c ON c.oid = attrelid
         WHERE relnamespace = 'name_registry'::regnamespace AND relkind = 'r' AND attname = 'namespace'",
    );
    tables.retain(|table| !LOCAL_TABLES.contains(&table.as_str()));
    tables
}

/// Every row of these worlds, each after the name of its table.
fn rows_of(game: &Game, worlds: &[Namespace]) -> BTreeSet<String> {
    let worlds = worlds.iter().map(Namespace::as_str).collect::<Vec<_>>().join("', '");
    let rows = |table: &String| {
        let query = format!(
            "SELECT '{table} ' || t::text FROM name_registry.{table} AS t WHERE namespace IN ('{worlds}')"
        );
        catalogue::lines(&mut game.conn(), &query)
    };
    tables_with_a_namespace(game).iter().flat_map(rows).collect()
}

fn tables_of(rows: &BTreeSet<String>) -> BTreeSet<String> {
    rows.iter().map(|row| row.split(' ').next().unwrap().to_owned()).collect()
}

fn chat(world: &Namespace) -> Consumer {
    Consumer::new(world, &ConsumerId::new("chat").unwrap())
}

/// World 1 has rows in every table, with text that needs quoting, and world 3 was merged into it.
fn lived_in() -> Result<Game> {
    let game = Game::with(with_holds().with_cooldown(DAY));
    let (names, here, conn) = (&game.names, &game.world, &mut game.connect());
    names.subscribe(conn, &chat(here), Start::Oldest)?;
    for (id, name) in [(1, "Arin"), (2, "Rude"), (3, "Sold"), (4, "Gone"), (5, "별빛")] {
        game.create(id, name);
    }
    game.create_in(&world(3), 1, "Arin");
    game.promise_in(&world(3), 8, "Wish");
    game.promise_in(&world(3), 9, "Rude");
    game.merge(&world(3), here, 100);

    game.rename(1, "Mira")?;
    game.force(2, ForcedRename::to_placeholder("a \"note\", with {braces}, a \\ and NULL"))?;
    game.sell(&game.player(3), Sale::new("Sold", &account(7), DAY, IfLapsed::Free))?;
    game.release(4);
    game.block_in(here, Block::new("Nova", "NULL"));
    game.send(&game.neighbour(), &game.player(5), Transfer::to(&world(9)))?;
    names.throttle(conn, here, &Actor::new("it's, \"me\"")?, &RateLimit::new("rename", 1, DAY)?)?;

    let seoul = World::new(&database("seoul"));
    let prepared = names.prepare(conn, &game.newcomer(6), "Luna", &seoul, &request())?.into_inner();
    let admission = names.admit(conn, &prepared)?.into_inner();
    let _ = names.confirm(conn, &admission)?;

    let batch = names.poll(conn, &chat(here))?.unwrap();
    effect::once(conn, "gift", &batch.events()[0], |_| Ok::<_, Error>(()))?;
    names.acknowledge(conn, &batch)?;
    Ok(game)
}
