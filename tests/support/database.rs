// A database of one's own on the server behind `DATABASE_URL`, dropped afterwards.

use diesel::connection::SimpleConnection;
use diesel::{Connection, PgConnection};

pub struct TestDatabase {
    server_url: String,
    name: String,
}

#[allow(dead_code, reason = "each program that shares this file uses a part of it")]
impl TestDatabase {
    pub fn empty() -> Self {
        let remedy = "DATABASE_URL is not set: run this through cargo from the crate's folder, or under \
                      scripts/with-postgres, or set it to a PostgreSQL role that may create databases";
        Self::on(&std::env::var("DATABASE_URL").expect(remedy))
    }

    pub fn migrated() -> Self {
        Self::empty().migrate()
    }

    pub fn migrate(self) -> Self {
        name_registry::schema::migrate(&mut self.connect()).expect("the registry installs");
        self
    }

    pub fn on(server_url: &str) -> Self {
        Self::named(server_url, &format!("name_registry_scratch_{:016x}", fastrand::u64(..)))
    }

    pub fn named(server_url: &str, name: &str) -> Self {
        connect(server_url)
            .batch_execute(&format!("CREATE DATABASE {name} TEMPLATE template0 ENCODING 'UTF8'"))
            .expect("the role in DATABASE_URL may create databases");
        Self { server_url: server_url.to_owned(), name: name.to_owned() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn url(&self) -> String {
        with_parameter(&self.server_url, "dbname", &self.name)
    }

    pub fn connect(&self) -> PgConnection {
        connect(&self.url())
    }
}

impl Drop for TestDatabase {
    fn drop(&mut self) {
        if let Ok(mut server) = PgConnection::establish(&self.server_url) {
            server.batch_execute(&format!("DROP DATABASE {} WITH (FORCE)", self.name)).ok();
        }
    }
}

pub fn connect(url: &str) -> PgConnection {
    PgConnection::establish(url).unwrap_or_else(|error| {
        panic!("no PostgreSQL answers: start it, or unset DATABASE_URL to get a throw-away one ({error})")
    })
}

/// A later parameter overrides an earlier one, in a URL and in `key=value` form alike.
pub fn with_parameter(url: &str, key: &str, value: &str) -> String {
    let separator = match (url.contains("://"), url.contains('?')) {
        (false, _) => ' ',
        (true, false) => '?',
        (true, true) => '&',
    };
    format!("{url}{separator}{key}={value}")
}
