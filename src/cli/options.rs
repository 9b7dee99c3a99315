//! The options that every command takes, and what they give it: the rules, a database and consent.

use std::io::IsTerminal as _;
use std::path::{Path, PathBuf};

use clap::Args;
use diesel::PgConnection;
use name_registry::{Namespace, PgNameRegistry};

use crate::database;
use crate::failure::{Failure, Result};
use crate::output::{Answer, Format, to_stderr};

#[derive(Args)]
pub struct Options {
    /// The database that has the registry, such as "postgres://ops@db.example/game?sslmode=require". Put the
    /// password in PGPASSWORD or ~/.pgpass, where other users of the machine cannot see it
    #[arg(long, global = true, value_name = "URL", env = "DATABASE_URL", hide_env_values = true)]
    #[allow(clippy::doc_markdown, reason = "it is shown as plain text")]
    database_url: Option<String>,
    /// The TOML file of rules that the game's servers read
    #[arg(long, global = true, value_name = "FILE", env = "NAME_RULES", hide_env_values = true)]
    rules: Option<PathBuf>,
    /// Print the answer, or the error, as one line of JSON
    #[arg(long, global = true)]
    json: bool,
    /// Do what cannot be undone without asking
    #[arg(long, global = true)]
    pub yes: bool,
}

impl Options {
    pub fn format(&self) -> Format {
        if self.json { Format::Json } else { Format::Text }
    }

    pub fn database_url(&self) -> Result<&str> {
        // To libpq an empty one means the local server, which a variable that was never set must not pick.
        self.database_url.as_deref().filter(|url| !url.trim().is_empty()).ok_or_else(|| {
            Failure::usage("no_database", "say which database, with --database-url or DATABASE_URL")
        })
    }

    pub fn connect(&self) -> Result<PgConnection> {
        database::connect(self.database_url()?)
    }

    /// Connects to a database that has this namespace.
    pub fn connect_for(&self, namespace: &Namespace) -> Result<PgConnection> {
        let mut conn = self.connect()?;
        database::require_known(&mut conn, namespace)?;
        Ok(conn)
    }

    /// For a command that needs both the rules and a namespace.
    pub fn open(&self, namespace: &Namespace) -> Result<(PgNameRegistry, PgConnection)> {
        Ok((self.rules()?, self.connect_for(namespace)?))
    }

    pub fn rules_file(&self) -> Result<&Path> {
        self.rules.as_deref().ok_or_else(|| {
            Failure::usage("no_rules", "this command needs the game's rules: give --rules FILE or NAME_RULES")
                .with_hint("If your servers use the default rules, the file is the one line `[other_classes]`.")
        })
    }

    pub fn rules(&self) -> Result<PgNameRegistry> {
        let file = self.rules_file()?;
        let text = read_file(file)?;
        // toml's own message quotes the line, which in a file that was named by mistake can be a password.
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start));
            let line = before.map(|before| format!("line {}: ", before.matches('\n').count() + 1));
            Failure::in_file(file, line.unwrap_or_default() + error.message())
        })?;
        table.try_into().map_err(|error: toml::de::Error| {
            // Its later lines only name the field again.
            Failure::in_file(file, error.message().lines().next().unwrap_or_default())
        })
    }

    /// Shows what is about to be done for good, and returns only if the operator has agreed to it.
    pub fn confirm(&self, preview: &Answer, question: &str) -> Result {
        to_stderr(&preview.text());
        if self.yes {
            return Ok(());
        }

        let mut reply = String::new();
        let is_attended = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        if is_attended {
            to_stderr(&format!("{question} It cannot be undone. Type yes to go on: "));
            std::io::stdin().read_line(&mut reply).ok();
        }
        if reply.trim().eq_ignore_ascii_case("yes") {
            return Ok(());
        }
        let failure = Failure::not_confirmed("nothing was changed", preview);
        Err(if is_attended {
            failure
        } else {
            failure.with_hint("To go on, run this on a terminal, or add --yes.")
        })
    }
}

/// Without the byte order mark that some editors write.
pub fn read_file(file: &Path) -> Result<String> {
    let text = std::fs::read_to_string(file).map_err(|error| Failure::in_file(file, error))?;
    Ok(text.trim_start_matches('\u{FEFF}').to_owned())
}
