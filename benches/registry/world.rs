//! A world of named characters, and what its players do.

use std::sync::atomic::{AtomicU64, Ordering};

use diesel::connection::SimpleConnection as _;
use diesel::prelude::*;
use name_registry::import::{Import, Row};
use name_registry::{Actor, Error, Name, Namespace, Owner, PgNameRegistry, RequestId, Subject};

use crate::cluster::Cluster;
use crate::database::TestDatabase;
use crate::sample;

pub const NAMES: u64 = 200_000;
pub const MOST_CLIENTS: u64 = 32;

pub struct World {
    pub names: PgNameRegistry,
    pub namespace: Namespace,
    pub size: u64,
    /// That of character 0, which is never renamed.
    pub first_name: String,
    pub database: TestDatabase,
    next_name: AtomicU64,
}

impl World {
    /// Character `n` has the sample name `n`.
    pub fn new(cluster: &Cluster, size: u64) -> Result<Self, Error> {
        let (names, namespace) =
            (PgNameRegistry::default(), Namespace::new("world-1", "character")?);
        let database = TestDatabase::on(&cluster.url()).migrate();
        let conn = &mut database.connect();

        let import = Import::new(&names, &namespace, "fill")?;
        import.plan_rows(
            conn,
            (0..size).map(|id| Ok::<_, Error>(Row::new("character", id, sample::name(id)))),
        )?;
        assert_eq!(import.apply(conn, |_| {})?.losers, 0);
        let world = Self {
            names,
            namespace,
            size,
            first_name: sample::name(0),
            database,
            next_name: AtomicU64::new(size),
        };
        world.settle()?;
        Ok(world)
    }

    pub fn settle(&self) -> Result<(), Error> {
        ["VACUUM ANALYZE", "CHECKPOINT"]
            .iter()
            .try_for_each(|step| Ok(self.database.connect().batch_execute(step)?))
    }

    /// No two clients share an owner, and the first few owners are never renamed.
    pub fn any_subject(&self, client: u64) -> Subject {
        self.subject(fastrand::u64(1..self.size / MOST_CLIENTS) * MOST_CLIENTS + client)
    }

    pub fn subject(&self, id: u64) -> Subject {
        Subject::existing(
            &self.namespace,
            &Actor::new(id).unwrap(),
            &Owner::new("character", id).unwrap(),
        )
    }

    pub fn newcomer(&self) -> Subject {
        let id = self.next_name.fetch_add(2, Ordering::Relaxed);
        Subject::creation(
            &self.namespace,
            &Actor::new(id).unwrap(),
            &Owner::new("character", id).unwrap(),
        )
    }

    pub fn fresh_name(&self) -> String {
        sample::name(self.next_name.fetch_add(1, Ordering::Relaxed))
    }

    /// It is borne, unless its owner has been renamed.
    pub fn any_first_name(&self) -> String {
        sample::name(fastrand::u64(..self.size))
    }

    pub fn parse(&self, name: &str) -> Name {
        self.names.rules(&self.namespace).policy().parse(name).unwrap()
    }

    pub fn rename(&self, conn: &mut PgConnection, client: u64) {
        let subject = self.any_subject(client);
        let token = self.names.reserve(conn, &subject, &self.fresh_name()).unwrap().token;
        assert!(self.names.commit(conn, &subject, &token, &request()).unwrap().is_applied());
    }

    pub fn claim(&self, conn: &mut PgConnection, client: u64) {
        let outcome =
            self.names.claim(conn, &self.any_subject(client), &self.fresh_name(), &request());
        assert!(outcome.unwrap().is_applied());
    }

    pub fn lookup(&self, conn: &mut PgConnection) {
        self.names.lookup(conn, &self.namespace, &self.any_first_name()).unwrap();
    }
}

pub fn request() -> RequestId {
    RequestId::new(uuid::Uuid::from_u128(fastrand::u128(..))).unwrap()
}
