//! Arguments that several commands take.

use std::time::Duration;

use clap::Args;
use name_registry::worlds::WorldId;
use name_registry::{Actor, HoldLength, InvalidInput, Owner, Party, RequestId};
use serde::Deserialize as _;
use serde::de::{IntoDeserializer as _, value};

use crate::failure::{Failure, Result};

pub const DEFAULT_KIND: &str = "character";

/// Who is on record for a write, and why.
#[derive(Args)]
pub struct Signature {
    /// Your own id as a member of staff, which goes on record
    #[arg(
        long,
        visible_alias = "actor",
        value_name = "ID",
        env = "NAME_STAFF",
        hide_env_values = true
    )]
    pub staff: Actor,
    /// Why you do this, such as a report's number. Keep personal data out of it
    #[arg(long, value_name = "TEXT", value_parser = not_blank)]
    pub reason: String,
}

/// A write that is carried out once, however often it is sent.
#[derive(Args)]
pub struct Request {
    #[command(flatten)]
    pub by: Signature,
    /// Give the same id again to repeat a command whose answer was lost. It is carried out only once
    #[arg(long = "request-id", value_name = "ID")]
    id: Option<RequestId>,
}

impl Request {
    pub fn send<T>(&self, write: impl FnOnce(&RequestId) -> name_registry::Result<T>) -> Result<T> {
        let id = self.id.clone().map_or_else(RequestId::random, Ok)?;
        write(&id).map_err(|error| {
            let hint = format!(
                "It may have been carried out. To be sure, run it again with --request-id {id}"
            );
            Failure::from(error).with_hint_for("connection_lost", &hint)
        })
    }
}

/// Whom a hold is for.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct Holder {
    /// The account that the name is kept for, which can then create a character with it
    #[arg(long, value_name = "ID")]
    account: Option<Actor>,
    /// The existing owner that the name is kept for
    #[arg(long)]
    owner: Option<Owner>,
}

impl Holder {
    pub fn party(&self) -> Result<Party<'_>> {
        party(self.owner.as_ref(), self.account.as_ref())
    }
}

pub fn party<'a>(owner: Option<&'a Owner>, account: Option<&'a Actor>) -> Result<Party<'a>> {
    let party = owner.map(Party::from).or(account.map(Party::from));
    party.ok_or_else(|| Failure::usage("usage", "give an owner or an account"))
}

/// A variable that was never set must not pass for an answer.
pub fn not_blank(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("it is empty") } else { Ok(text.to_owned()) }
}

/// A database's name is stored and shown to everyone, so it must not be its URL.
pub fn database_name(text: &str) -> std::result::Result<WorldId, String> {
    if text.contains("://") || text.contains(['@', '=']) {
        return Err(
            "this is a short name that you give the database, such as seoul, and not its URL"
                .to_owned(),
        );
    }
    text.parse().map_err(|error: InvalidInput| error.to_string())
}

/// Read as a rules file's are, so that `6m` is not taken for minutes where it could be months.
pub fn long_duration(text: &str) -> std::result::Result<Duration, value::Error> {
    match HoldLength::deserialize(text.into_deserializer())? {
        HoldLength::Exactly(length) => Ok(length),
        _ => Err(serde::de::Error::custom("it is not one duration")),
    }
}

/// For a time of which `5m` can only be minutes.
pub fn short_duration(text: &str) -> std::result::Result<Duration, value::Error> {
    long_duration(text).or_else(|error| long_duration(&format!("{text}in")).map_err(|_| error))
}

/// An operator's query, as what can stand in a `FROM`.
pub fn as_subquery(sql: &str) -> String {
    // The newline ends a trailing comment.
    format!("({}\n) AS query", sql.trim().trim_end_matches(';'))
}
