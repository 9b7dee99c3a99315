//! Bytes on disk for each name, with indexes, as players would have made them.

use diesel::connection::SimpleConnection as _;
use diesel::dsl::sql;
use diesel::prelude::*;
use diesel::sql_types::BigInt;
use name_registry::{Actor, Namespace, Owner, PgNameRegistry, Result, Subject};

use crate::cluster::Cluster;
use crate::database::TestDatabase;
use crate::sample;
use crate::world::request;

const NAMES: u32 = 100_000;

pub fn report(cluster: &Cluster) -> Result<()> {
    let database = TestDatabase::on(&cluster.url()).migrate();
    let (names, world, conn) = (
        PgNameRegistry::default(),
        Namespace::new("world-1", "character")?,
        &mut database.connect(),
    );
    conn.batch_execute("SET synchronous_commit = off")?;

    let mut before = [0; 3];
    for (round, what) in [(0, "a creation"), (1, "a rename")] {
        for number in 0..NAMES {
            let (actor, owner) =
                (Actor::new(10_000_000 + number)?, Owner::new("character", 10_000_000 + number)?);
            let subject = if round == 0 { Subject::creation } else { Subject::existing }(
                &world, &actor, &owner,
            );
            let _ = names.claim(
                conn,
                &subject,
                &sample::name((round * NAMES + number).into()),
                &request(),
            )?;
            // As a live game would: the outbox is read, and vacuum comes by.
            if (number + 1) % 1000 == 0 {
                names.outbox_head(conn, &world)?;
            }
            if (number + 1) % 10_000 == 0 {
                conn.batch_execute("VACUUM")?;
            }
        }

        let mut added = Vec::new();
        for (table, before) in ["owners", "changes", "requests"].iter().zip(&mut before) {
            let size = sql::<BigInt>(&format!("pg_total_relation_size('name_registry.{table}')"));
            let bytes: i64 = diesel::select(size).get_result(conn)?;
            added.push(format!(
                "{} in {table}",
                (bytes - std::mem::replace(before, bytes)) / i64::from(NAMES)
            ));
        }
        println!("Bytes for {what}: {}.", added.join(", "));
    }
    Ok(())
}
