//! The migrations as diesel runs them.

use diesel::Connection;
use diesel::migration::MigrationSource;
use diesel::pg::Pg;
use diesel_migrations::{EmbeddedMigrations, embed_migrations};

use super::ledger::Migration;
use crate::types::Cause;

const EMBEDDED: EmbeddedMigrations = embed_migrations!();

pub(super) fn run<C: Connection<Backend = Pg> + 'static>(
    conn: &mut C,
    migration: &Migration,
) -> Result<(), Cause> {
    MigrationSource::<Pg>::migrations(&EMBEDDED)?
        .iter()
        .filter(|embedded| embedded.name().version() == migration.version.into())
        .try_for_each(|embedded| embedded.run(conn))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::ledger::MIGRATIONS;

    #[test]
    fn every_embedded_migration_is_there_as_text() {
        let migrations = MigrationSource::<Pg>::migrations(&EMBEDDED).unwrap();
        let embedded: Vec<_> =
            migrations.iter().map(|migration| migration.name().version().to_string()).collect();
        let texts: Vec<_> = MIGRATIONS.iter().map(|migration| migration.version).collect();
        assert_eq!(embedded, texts);
    }
}
