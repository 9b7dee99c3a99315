//! Finding the current names that have a listed word.

use std::path::PathBuf;

use clap::Args;
use name_registry::name::{Match, WordRules};
use name_registry::{Namespace, Owner};
use serde_json::json;

use crate::database::page_after;
use crate::failure::{Failure, Result};
use crate::options::{Options, read_file};
use crate::output::{Answer, count, counter, row, say};

#[derive(Args)]
pub struct Screen {
    /// The world and the class, such as world-1:character
    namespace: Namespace,
    /// A UTF-8 file with one word on each line
    #[arg(long, value_name = "FILE")]
    words: PathBuf,
    /// Count a word only where it stands as a word of the name
    #[arg(long)]
    whole_words: bool,
    /// Start after this owner
    #[arg(long, value_name = "OWNER")]
    after: Option<Owner>,
}

impl Screen {
    pub fn run(self, options: &Options) -> Result<Answer> {
        let place = if self.whole_words { Match::Token } else { Match::Substring };
        let words = WordRules::builder().ban(place, read_file(&self.words)?.lines()).build();
        let words = words.map_err(|error| Failure::in_file(&self.words, error))?;
        let warnings: Vec<_> = words.warnings().iter().map(ToString::to_string).collect();
        let (names, conn) = &mut options.open(&self.namespace)?;

        let (screened, mut flagged, mut after) =
            (counter("names screened"), Vec::new(), self.after);
        loop {
            let page = names.screen(conn, &self.namespace, &words, page_after(after.as_ref()))?;
            screened.inc(page.looked_at as u64);
            flagged.extend(page.flagged);
            after = page.next;
            if after.is_none() {
                break;
            }
        }

        let screened = screened.position();
        let mut answer =
            Answer::new(&json!({ "screened": screened, "flagged": flagged, "warnings": warnings }));
        for warning in &warnings {
            say!(answer, "warning: {warning}");
        }
        answer.heading(flagged.len(), &["OWNER", "NAME", "WORD"], "No name has a listed word.");
        for it in &flagged {
            row!(answer, it.current.owner, it.current.name, it.word);
        }
        say!(answer, "It found {} of {}.", flagged.len(), count(screened, "name"));
        Ok(answer.finding_if(!flagged.is_empty()))
    }
}
