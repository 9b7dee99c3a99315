//! Checking a namespace's invariants.

use clap::Args;
use name_registry::Namespace;
use serde_json::json;

use super::states::{describe, pause};
use crate::database::{self, any_rules};
use crate::failure::Result;
use crate::options::Options;
use crate::output::{Answer, count, say, spinner};

#[derive(Args)]
pub struct Audit {
    /// The world and the class, such as world-1:character. The audit reads all of it, and locks nothing
    namespace: Namespace,
}

impl Audit {
    pub fn run(&self, options: &Options) -> Result<Answer> {
        let Self { namespace } = self;
        let conn = &mut options.connect_for(namespace)?;
        let _spinner = spinner("Auditing");
        let (audit, state) =
            (any_rules().audit(conn, namespace)?, database::state(conn, namespace)?);

        let mut data = json!(audit);
        data["state"] = json!(state);
        let mut answer = Answer::new(&data);
        say!(answer, "{namespace} is {}.", describe(&state));
        say!(
            answer,
            "It has {} and {}.",
            count(audit.names, "name"),
            count(audit.overdue, "overdue claim")
        );
        answer.heading(
            audit.violations.len(),
            &["These invariants are broken:"],
            "No invariant is broken.",
        );
        audit.violations.iter().for_each(|violation| say!(answer, "  {}", json!(violation)));
        Ok(answer.finding_if(!audit.violations.is_empty() || pause(&state).is_some()))
    }
}
