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
        Self::on(&server_url())
    }

    pub fn migrated() -> Self {
        static TEMPLATE: std::sync::LazyLock<String> =
            std::sync::LazyLock::new(|| template("fresh", migrate));
        Self::copy_of(&TEMPLATE)
    }

    pub fn copy_of(template: &str) -> Self {
        Self::create(&server_url(), &scratch_name(), template)
    }

    pub fn migrate(self) -> Self {
        migrate(&mut self.connect());
        self
    }

    pub fn on(server_url: &str) -> Self {
        Self::create(server_url, &scratch_name(), "template0")
    }

    pub fn create(server_url: &str, name: &str, template: &str) -> Self {
        connect(server_url)
            .batch_execute(&format!("CREATE DATABASE {name} TEMPLATE {template} ENCODING 'UTF8'"))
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

fn server_url() -> String {
    std::env::var("DATABASE_URL").expect(
        "DATABASE_URL is not set: run this through cargo from the crate's folder, or under \
         scripts/with-postgres, or set it to a PostgreSQL role that may create databases",
    )
}

pub fn scratch_name() -> String {
    format!("name_registry_scratch_{:016x}", fastrand::u64(..))
}

fn migrate(conn: &mut PgConnection) {
    name_registry::schema::migrate(conn).expect("the registry installs");
}

/// The name of a database that `fill` has filled, since copying one is much quicker than installing.
/// It stays on the server for other test programs, and is made anew when the registry's SQL changes.
pub fn template(label: &str, fill: impl FnOnce(&mut PgConnection)) -> String {
    use std::hash::{BuildHasher as _, BuildHasherDefault, DefaultHasher};

    use diesel::{RunQueryDsl as _, dsl::sql, sql_types::Bool};

    let name = format!("name_registry_template_{label}");
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(name_registry::schema::sql());
    let server = &mut connect(&server_url());
    server.batch_execute(&format!("SELECT pg_advisory_lock(hashtext('{name}'))")).unwrap();

    let is_current = format!(
        "EXISTS (SELECT FROM pg_database WHERE datname = '{name}' AND shobj_description(oid, 'pg_database') = '{digest}')"
    );
    if !diesel::select(sql::<Bool>(&is_current)).get_result::<bool>(server).unwrap() {
        server.batch_execute(&format!("DROP DATABASE IF EXISTS {name} WITH (FORCE)")).unwrap();
        let database =
            std::mem::ManuallyDrop::new(TestDatabase::create(&server_url(), &name, "template0"));
        fill(&mut database.connect());
        server.batch_execute(&format!("COMMENT ON DATABASE {name} IS '{digest}'")).unwrap();
    }
    name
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
