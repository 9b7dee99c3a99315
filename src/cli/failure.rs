//! Why a command did not succeed, in an operator's words, and the exit code that says so.

use std::fmt::Display;
use std::path::Path;

use name_registry::import::ImportError;
use name_registry::worlds::MoveError;
use name_registry::{Error, InvalidInput, Refusal};
use serde_json::{Value, json};

use crate::output::{self, Answer, Format, printable};
use crate::passwords;

pub type Result<T = ()> = std::result::Result<T, Failure>;

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Success = 0,
    /// A refusal too.
    Finding = 1,
    /// A bad file too.
    Usage = 2,
    Failure = 3,
}

pub struct Failure {
    pub exit: Exit,
    pub code: &'static str,
    message: String,
    /// What to do about it.
    hint: Option<String>,
    /// What would have been done, if it had been confirmed.
    preview: Option<Value>,
}

impl Failure {
    pub fn new(exit: Exit, code: &'static str, message: impl Display) -> Self {
        let message = passwords::hide_those_in_arguments(&message.to_string());
        Self { exit, code, message, hint: None, preview: None }
    }

    pub fn usage(code: &'static str, message: impl Display) -> Self {
        Self::new(Exit::Usage, code, message)
    }

    pub fn not_confirmed(message: &str, preview: &Answer) -> Self {
        Self::new(Exit::Finding, "not_confirmed", message).showing(preview)
    }

    pub fn in_file(file: &Path, error: impl Display) -> Self {
        Self::usage("bad_file", format!("{}: {error}", file.display()))
    }

    /// An error that the operator's own SQL has raised is the operator's, and no fault of the database.
    pub fn of_query(error: diesel::result::Error) -> Self {
        match Error::from(error) {
            error @ (Error::Database(_) | Error::ReadOnly(_)) => {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                Self::usage("bad_query", format!("the query failed: {}", cause.unwrap_or_default()))
            }
            error => error.into(),
        }
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// For a hint that only one command can give.
    pub fn with_hint_for(self, code: &str, hint: &str) -> Self {
        if self.code == code { self.with_hint(hint) } else { self }
    }

    /// Says which of a command's databases it is about.
    pub fn about(&self, what: impl Display) -> Self {
        Self {
            message: format!("{what}: {}", self.message),
            hint: self.hint.clone(),
            preview: None,
            ..*self
        }
    }

    pub fn showing(mut self, preview: &Answer) -> Self {
        self.preview = serde_json::from_str(preview.json()).ok();
        self
    }

    /// With its hint, for an answer that lists it.
    pub fn in_one_line(&self) -> String {
        let hint = self.hint.as_ref().map(|hint| format!(" {hint}")).unwrap_or_default();
        format!("{}.{hint}", self.message.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    pub fn print(&self, format: Format) -> Exit {
        let message = format!("error: {}", self.message.trim_end());
        for line in message.lines().chain(self.hint.as_deref()) {
            output::to_stderr(&format!("{}\n", printable(&line.replace('\t', " "))));
        }
        if format == Format::Json {
            let Self { code, message, hint, preview, .. } = self;
            let error =
                json!({ "code": code, "message": message, "hint": hint, "preview": preview });
            Answer::new(&json!({ "error": error })).print(format).ok();
        }
        self.exit
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use ImportError::{OtherInput, OtherMapping, OtherSources, UnknownJob, UnknownSource};

        let exit = match &error {
            Error::InvalidInput(_)
            | Error::KeyMismatch { .. }
            | Error::Import(
                UnknownJob | UnknownSource(_) | OtherSources | OtherInput | OtherMapping { .. },
            ) => Exit::Usage,
            Error::Refused(_)
            | Error::Merged { .. }
            | Error::Moved { .. }
            | Error::Move(_)
            | Error::Import(_) => Exit::Finding,
            _ => Exit::Failure,
        };
        let message = match &error {
            // The library's own words for these name its functions.
            Error::NotMigrated(_) => {
                "the registry is not installed in this database, or is not up to date".to_owned()
            }
            Error::Import(OtherSources) => {
                "a job of that name was planned with another --from, or without one".to_owned()
            }
            Error::Refused(Refusal::NotHeld) => {
                "the name has no such hold, block or bar".to_owned()
            }
            Error::Refused(Refusal::Taken) => "the name is taken or blocked".to_owned(),
            Error::Refused(Refusal::Paused) => "the namespace is paused".to_owned(),
            Error::Import(OtherMapping { owner, planned, .. }) => {
                format!("the plan gives {owner} the id {planned}, which is another offset")
            }
            Error::ConnectionLost(cause) => {
                format!("the connection to the database was lost: {cause}")
            }
            error => error.to_string(),
        };
        Self { hint: hint(&error).map(str::to_owned), ..Self::new(exit, error.code(), message) }
    }
}

fn hint(error: &Error) -> Option<&'static str> {
    Some(match error {
        Error::NotMigrated(_) => {
            "Check that it is the right database, and then run `name-registry migrate`."
        }
        Error::KeyMismatch { .. } => {
            "Check that --rules names the file that this world's servers read."
        }
        Error::Refused(Refusal::Paused) => {
            "`name-registry health` says what has paused the namespace."
        }
        Error::Refused(Refusal::Pending) => {
            "A change between two databases is not settled yet. If that lasts, run `name-registry reconcile`."
        }
        Error::Refused(Refusal::Taken | Refusal::Held { .. }) => {
            "`name-registry explain` says what is in the way."
        }
        Error::Refused(Refusal::NotHeld) => {
            "`name-registry holds` lists the holds, blocks and bars."
        }
        Error::Import(ImportError::UnknownJob) => {
            "Name the job with --job. `name-registry jobs` lists them."
        }
        Error::Import(ImportError::OtherSources | ImportError::OtherMapping { .. }) => {
            "Give the same --from and --id-offset as for the plan, or another --job for a new job. `name-registry jobs` lists them."
        }
        Error::Import(ImportError::OtherInput) => {
            "Nothing was planned. Give it another name with --job."
        }
        Error::Import(ImportError::IdClashes(_)) => {
            "Plan the merge again with a larger --id-offset."
        }
        Error::Move(MoveError::InUse(_)) => {
            "Check that --target-url is not the source itself. If both databases have a world of that name, add --new-namespace."
        }
        Error::Move(MoveError::OtherMove { .. }) => {
            "`name-registry health` gives the options of that move."
        }
        _ => return None,
    })
}

impl From<InvalidInput> for Failure {
    fn from(error: InvalidInput) -> Self {
        Error::from(error).into()
    }
}

impl From<diesel::result::Error> for Failure {
    fn from(error: diesel::result::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        let text = error.to_string();
        let message = text
            .strip_prefix("error: ")
            .map_or_else(|| format!("give a command\n\n{text}"), str::to_owned);
        Self::usage("usage", message)
    }
}
