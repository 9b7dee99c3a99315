//! Setting up a database, and a shell.

use clap::{Args, CommandFactory as _};
use clap_complete::Shell;
use name_registry::schema;
use serde_json::json;

use crate::Arguments;
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, say, spinner};

#[derive(Args)]
pub struct Migrate {
    /// Print the SQL for a DBA instead, and change nothing
    #[arg(long)]
    print: bool,
}

impl Migrate {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let conn = &mut options.connect()?;
        let pending = schema::pending_sql(conn)?;
        if self.print {
            return Ok(
                Answer::new(&json!({ "sql": pending })).verbatim(pending.unwrap_or_default())
            );
        }

        let _spinner = spinner("Migrating");
        schema::migrate(conn)?;
        let mut answer = Answer::new(&json!({ "changed": pending.is_some() }));
        let when = if pending.is_some() { "now" } else { "already" };
        say!(answer, "The registry is {when} installed and up to date.");
        Ok(answer)
    }
}

#[derive(Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn run(&self) -> Answer {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "name-registry",
            &mut script,
        );
        let script = String::from_utf8_lossy(&script).into_owned();
        Answer::new(&json!({ "script": script })).verbatim(script)
    }
}
