//! The game under torture: its rules, its names and its own tables.

use std::path::PathBuf;
use std::time::Duration;

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::name::Tags;
use name_registry::outbox::{Consumer, ConsumerId, Start};
use name_registry::worlds::WorldId;
use name_registry::{
    HoldLength, InvalidInput, NamePolicy, Namespace, Owner, PgNameRegistry, RequestId, Rules,
    schema,
};
use serde::{Deserialize, Serialize};

use crate::Result;

/// Few, and most of them the same as another, its twin or its disguise.
const NAMES: [&str; 25] = [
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
    "M1ra",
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

pub const WAIT_LIMIT: Duration = Duration::from_secs(2);

// The host's tables have no unique index on a name or a request, so that a fault shows as rows.
diesel::table! { characters (owner) { owner -> Text, name -> Text } }
diesel::table! {
    receipts (request) { request -> Text, namespace -> Text, owner -> Text, version -> BigInt }
}
diesel::table! { rewards (position) { position -> BigInt } }
diesel::table! { open_side (number) { number -> BigInt } }
diesel::table! { showings (since) { since -> Timestamp, owner -> Text, name -> Text } }
diesel::table! { residents (owner) { owner -> Text, name -> Text, version -> BigInt } }
diesel::table! { move_plan (source) { source -> Text, is_announced -> Bool } }

/// East and West each have half the owners of the global namespace, and the roaming world in turn.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Database {
    /// Every namespace but the roaming world, and all their owners but the global ones.
    Authority,
    /// On the authority's server.
    East,
    /// On the second server.
    West,
}

impl Database {
    pub const ALL: [Self; 3] = [Self::Authority, Self::East, Self::West];

    pub fn name(self) -> &'static str {
        match self {
            Self::Authority => "authority",
            Self::East => "east",
            Self::West => "west",
        }
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|it| it.name() == name).expect("the run gave this name")
    }

    pub fn id(self) -> name_registry::Result<WorldId> {
        Ok(WorldId::new(self.name())?)
    }

    pub fn other_world(self) -> Self {
        if self == Self::East { Self::West } else { Self::East }
    }
}

pub struct Game {
    pub names: PgNameRegistry,
    /// The world that one side world after another is merged into.
    pub home: Namespace,
    pub global: Namespace,
    /// Its names have tags of one digit, so that they run out.
    pub tagged: Namespace,
    /// The world that moves between East and West.
    pub roaming: Namespace,
    /// The world that exchanges owners with the roaming one.
    pub fixed: Namespace,
    /// Where the two servers have their sockets. The logs are in the first.
    pub folders: [PathBuf; 2],
}

impl Game {
    pub fn at(folders: [PathBuf; 2]) -> Result<Self> {
        let moment = Duration::from_millis(40);
        let rules = Rules::default()
            .with_cooldown(moment / 4)
            .with_release_hold_quota(1)
            .with_wait_limit(WAIT_LIMIT)
            .with_reservation_lifetime(moment)
            .with_rename_hold(HoldLength::Between(moment / 8, moment))
            .with_release_hold(HoldLength::Exactly(moment / 4));
        let with_tags =
            rules.clone().with_policy(NamePolicy::builder().tags(Tags::drawn(1)).build()?);
        Ok(Self {
            names: PgNameRegistry::new(rules)?.with_class("tagged", with_tags)?,
            tagged: Namespace::new("home", "tagged")?,
            home: Namespace::new("home", "character")?,
            global: Namespace::new("global", "character")?,
            roaming: Namespace::new("roaming", "character")?,
            fixed: Namespace::new("fixed", "character")?,
            folders,
        })
    }

    pub fn install(&self) -> Result {
        for database in Database::ALL {
            PgConnection::establish(&self.url(database, "postgres"))?
                .batch_execute(&format!("CREATE DATABASE {}", database.name()))?;
            let conn = &mut self.connect(database)?;
            schema::migrate(conn)?;
            conn.batch_execute(
                "CREATE TABLE characters (owner text PRIMARY KEY, name text NOT NULL);
                 CREATE TABLE receipts (request text, namespace text, owner text, version bigint);
                 CREATE TABLE rewards (position bigint NOT NULL);
                 CREATE TABLE open_side AS SELECT 1::bigint AS number;
                 CREATE TABLE showings (since timestamp, owner text, name text);
                 CREATE TABLE residents (owner text PRIMARY KEY, name text, version bigint);
                 CREATE TABLE move_plan AS SELECT 'east' AS source, false AS is_announced;",
            )?;
        }
        for (database, consumer) in [
            (Database::Authority, consumer(&self.home, "rewards")?),
            (Database::Authority, consumer(&self.fixed, "departures")?),
            (Database::East, consumer(&self.roaming, "departures")?),
        ] {
            self.names.subscribe(&mut self.connect(database)?, &consumer, Start::Oldest)?;
        }
        Ok(())
    }

    pub fn connect(&self, database: Database) -> ConnectionResult<PgConnection> {
        PgConnection::establish(&self.url(database, database.name()))
    }

    fn url(&self, on_server_of: Database, name: &str) -> String {
        let folder = &self.folders[usize::from(on_server_of == Database::West)];
        format!("host={} port=5432 user=postgres dbname={name}", folder.display())
    }

    pub fn load_everywhere<T>(
        &self,
        load: impl Fn(&mut PgConnection) -> QueryResult<Vec<T>>,
    ) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        for database in Database::ALL {
            rows.extend(load(&mut self.connect(database)?)?);
        }
        Ok(rows)
    }
}

pub fn consumer(namespace: &Namespace, id: &str) -> name_registry::Result<Consumer> {
    Ok(Consumer::new(namespace, &ConsumerId::new(id)?).with_lease(Duration::from_millis(300)))
}

pub fn side(number: i64) -> name_registry::Result<Namespace> {
    Ok(Namespace::new(format!("side-{number}"), "character")?)
}

pub fn open_side(conn: &mut PgConnection) -> name_registry::Result<i64> {
    Ok(open_side::table.select(open_side::number).first(conn)?)
}

/// The id that a merge gives an owner of this side world.
pub fn id_at_home(owner: &Owner, side: i64) -> std::result::Result<Owner, InvalidInput> {
    Owner::new(owner.kind(), format!("{}-{side}", owner.id()))
}

pub fn any_name(random: &mut fastrand::Rng) -> &'static str {
    NAMES[random.usize(..NAMES.len())]
}

/// The host's side of a change, such as spending a ticket.
pub fn record(
    conn: &mut PgConnection,
    request: &RequestId,
    (namespace, owner, version): (&Namespace, &Owner, i64),
) -> QueryResult<()> {
    let receipt = (
        receipts::request.eq(request.as_str()),
        receipts::namespace.eq(namespace.as_str()),
        receipts::owner.eq(owner.as_str()),
        receipts::version.eq(version),
    );
    diesel::insert_into(receipts::table).values(receipt).execute(conn).map(drop)
}
