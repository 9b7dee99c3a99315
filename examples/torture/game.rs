//! The game under torture: its rules, its names and its own tables.

use std::path::Path;
use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::{HoldLength, Namespace, PgNameRegistry, Rules, schema};

use crate::Result;

/// Few, and most of them the same as another or its twin.
pub const NAMES: [&str; 24] = [
    "BOB",
    "bob",
    "B0B",
    "JOIN",
    "join",
    "Joln",
    "Illidan",
    "lllidan",
    "Arnie",
    "Amie",
    "coco",
    "сосо",
    "Arin",
    "ARIN",
    "용사l",
    "용사ㅣ",
    "별",
    "달",
    "해",
    "산",
    "Mira",
    "Nova",
    "Luna",
    "Sol",
];

// The host's tables have no unique index on a name or a request, so that a fault shows as rows.
diesel::table! { characters (owner) { owner -> Text, name -> Nullable<Text> } }
diesel::table! { receipts (request) { request -> Text, owner -> Text, version -> BigInt } }
diesel::table! { rewards (position) { position -> BigInt } }

#[derive(Clone, Copy)]
pub enum Database {
    /// The registry, and the owners of the local namespace.
    Authority,
    /// The owners of the global namespace.
    World,
}

pub struct Game {
    pub names: PgNameRegistry,
    pub local: Namespace,
    pub global: Namespace,
    server: String,
}

impl Game {
    pub fn at(socket_folder: &Path) -> Result<Self> {
        let moment = Duration::from_millis(40);
        let rules = Rules::default()
            .with_reservation_lifetime(moment)
            .with_rename_hold(HoldLength::Between(moment / 8, moment))
            .with_release_hold(HoldLength::Exactly(moment / 4));
        Ok(Self {
            names: PgNameRegistry::new(rules)?,
            local: Namespace::new("world-1", "character")?,
            global: Namespace::new("global", "character")?,
            server: format!("host={} port=5432 user=postgres", socket_folder.display()),
        })
    }

    pub fn install(&self) -> Result {
        for (database, name) in [(Database::Authority, "authority"), (Database::World, "world")] {
            PgConnection::establish(&format!("{} dbname=postgres", self.server))?
                .batch_execute(&format!("CREATE DATABASE {name}"))?;
            let conn = &mut self.connect(database)?;
            schema::migrate(conn)?;
            conn.batch_execute(
                "CREATE TABLE characters (owner text PRIMARY KEY, name text);
                 CREATE TABLE receipts (request text NOT NULL, owner text NOT NULL, version bigint NOT NULL);
                 CREATE TABLE rewards (position bigint NOT NULL);",
            )?;
        }
        Ok(self.names.subscribe(
            &mut self.connect(Database::Authority)?,
            &self.consumer()?,
            Start::Oldest,
        )?)
    }

    pub fn connect(&self, database: Database) -> ConnectionResult<PgConnection> {
        let name = match database {
            Database::Authority => "authority",
            Database::World => "world",
        };
        PgConnection::establish(&format!("{} dbname={name}", self.server))
    }

    pub fn consumer(&self) -> name_registry::Result<Consumer> {
        Ok(Consumer::new(&self.local, &ConsumerId::new("rewards")?)
            .with_lease(Duration::from_millis(300)))
    }
}

/// The host's side of a change.
pub fn record(
    conn: &mut PgConnection,
    request: &str,
    owner: &str,
    version: i64,
    name: Option<&str>,
) -> QueryResult<()> {
    diesel::insert_into(characters::table)
        .values((characters::owner.eq(owner), characters::name.eq(name)))
        .on_conflict(characters::owner)
        .do_update()
        .set(characters::name.eq(name))
        .execute(conn)?;
    let receipt =
        (receipts::request.eq(request), receipts::owner.eq(owner), receipts::version.eq(version));
    diesel::insert_into(receipts::table).values(receipt).execute(conn).map(drop)
}
