//! Deleting all of a namespace.

use clap::Args;
use diesel::dsl::sql;
use diesel::sql_types::Text;
use diesel::{PgConnection, RunQueryDsl as _};
use name_registry::worlds::{ExpectedNames, MoveError};
use name_registry::{Error, MovePhase, Namespace, NamespaceState};
use serde_json::json;

use crate::arguments::Signature;
use crate::database::{self, census};
use crate::failure::{Failure, Result};
use crate::options::Options;
use crate::output::{Answer, count, progress, row, say, to_stderr};

#[derive(Args)]
pub struct Wipe {
    /// The namespace to wipe. Those that were merged into it go too
    namespace: Namespace,
    /// How many names it has. With --yes this is needed, so that a script cannot wipe a world that has since gone live
    #[arg(long, value_name = "NUMBER")]
    names: Option<u64>,
    #[command(flatten)]
    by: Signature,
}

/// How many names a namespace has, and a preview that says what would become of them.
pub fn contents(
    conn: &mut PgConnection,
    namespace: &Namespace,
    fate: &str,
) -> Result<(u64, Answer)> {
    let database: String =
        diesel::select(sql::<Text>("current_database()::text")).get_result(conn)?;
    let (names, sample) = census(conn, namespace)?;
    let listed: Vec<_> =
        sample.iter().map(|(owner, name)| json!({ "owner": owner, "name": name })).collect();

    let mut preview = Answer::new(
        &json!({ "namespace": namespace, "database": database, "names": names, "sample": listed }),
    );
    say!(preview, "{namespace} has {} in the database {database}.", count(names, "name"));
    for (owner, name) in &sample {
        row!(preview, "", owner, name);
    }
    say!(preview, "They {fate}, with its history, holds, blocks, reports and consumers.");
    Ok((names, preview))
}

impl Wipe {
    /// Returns how many names the operator has agreed to wipe.
    fn confirm(&self, options: &Options, conn: &mut PgConnection) -> Result<u64> {
        let namespace = &self.namespace;
        let (found, mut preview) = contents(conn, namespace, "would be deleted")?;
        match database::state(conn, namespace)? {
            // It was confirmed before, and some of its names are gone since.
            NamespaceState::Moving { phase: MovePhase::Clearing, .. } => {
                return Ok(self.names.unwrap_or(found));
            }
            NamespaceState::Moving { phase: MovePhase::Arriving, .. } => say!(
                preview,
                "This is the copy of a move. If `move finish` has been started, it is the ONLY copy."
            ),
            NamespaceState::Moved { .. } => say!(
                preview,
                "It has moved away. After a wipe, a server or an open transfer that still turns here would start a second world."
            ),
            _ => {}
        }
        let unattended = format!("To go on without a terminal, add --yes --names {found}");

        if self.names.is_some_and(|expected| expected != found) {
            return Err(Failure::from(Error::from(MoveError::OtherCount(found))).showing(&preview));
        }
        if self.names.is_none() && options.yes {
            to_stderr(&preview.text());
            let message = "nothing was changed, since --yes needs --names here";
            return Err(Failure::not_confirmed(message, &preview).with_hint(unattended));
        }
        let confirmed = options.confirm(&preview, &format!("Wipe {namespace}?"));
        confirmed.map(|()| found).map_err(|failure| failure.with_hint(unattended))
    }

    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Self { namespace, by: Signature { staff, reason }, .. } = self;
        let (names, conn) = &mut options.open(namespace)?;
        let found = self.confirm(options, conn)?;
        names.wipe(conn, namespace, ExpectedNames(found), progress("Wiping"))?;
        let mut answer = Answer::new(
            &json!({ "namespace": namespace, "names": found, "staff": staff, "reason": reason }),
        );
        say!(
            answer,
            "{staff} has wiped {namespace}, which had {}. The reason is: {reason}",
            count(found, "name")
        );
        Ok(answer
            .following_up("The registry keeps no record of a wipe, so keep this answer.")
            .following_up("Your own tables must follow: delete this world's rows, empty your caches, and restart its outbox readers."))
    }
}
