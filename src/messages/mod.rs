//! What to tell a player about a [`Refusal`], in the player's language.
//!
//! A refusal gives a [`code`](Refusal::code) and named [`arguments`](Refusal::arguments), which suit any
//! translation system. [`ENGLISH`] and [`KOREAN`] are ready messages for [Fluent](https://projectfluent.org).
//! A language model wrote both, so have them reviewed before players see them.
//! [The manual](crate::guide::errors#messages-for-players) shows how to format one.

use std::fmt;

use chrono::{DateTime, Utc};

use crate::name::{LengthUnit, NameError};
use crate::types::Refusal;

/// A Fluent file with an English message for every code.
pub const ENGLISH: &str = include_str!("../../locales/en.ftl");

/// A Fluent file with a Korean message for every code.
pub const KOREAN: &str = include_str!("../../locales/ko.ftl");

/// The message for a code that a file lacks, such as that of a host's own rule.
pub const FALLBACK: &str = "refused";

/// A value that a message can show, or use to choose a wording. Its `Display` is a plain default that suits any
/// language.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Argument {
    /// A count, for plural rules.
    Number(u64),
    /// A time, which you may want to show in the player's time zone. It displays in UTC, rounded up to
    /// the minute.
    Time(DateTime<Utc>),
    /// Text with no control, direction or invisible character. It is not HTML.
    Text(String),
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Time(time) => {
                let minute =
                    chrono::DurationRound::duration_round_up(*time, chrono::TimeDelta::minutes(1));
                minute.unwrap_or(*time).format("%Y-%m-%d %H:%M UTC").fmt(f)
            }
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl Refusal {
    /// The values that go with the [`code`](Self::code), by name. A later release may add more.
    ///
    /// | Code | Arguments |
    /// |---|---|
    /// | `held` | `end`, which is `known` or `secret`; and `until`, if it is known |
    /// | `cooldown` | `until` |
    /// | `rate_limited` | `retry_after_seconds`, rounded up |
    /// | `quota_reached` | `quota` |
    /// | `stale_version` | `current` |
    /// | `too_short`, `too_long` | `length`, `limit`, and `unit`, which is `code_points`, `weight`, `utf8_bytes` or `utf16_units` |
    /// | `invalid_tag` | `limit`, the number of digits |
    /// | One that blames a character | `character`, as `U+200B` if it cannot be shown; and `position`, from 1 |
    ///
    /// The refusal of one of several claims also has `index`, which counts from 0.
    pub fn arguments(&self) -> Vec<(&'static str, Argument)> {
        match self {
            Self::Invalid(error) => name_arguments(error),
            Self::Held { until: Some(until) } => {
                vec![("end", text("known")), ("until", Argument::Time(*until))]
            }
            Self::Held { until: None } => vec![("end", text("secret"))],
            Self::Cooldown { until } => vec![("until", Argument::Time(*until))],
            Self::RateLimited { retry_after } => {
                vec![(
                    "retry_after_seconds",
                    number(retry_after.as_nanos().div_ceil(1_000_000_000)),
                )]
            }
            Self::QuotaReached { quota } => vec![("quota", number(*quota))],
            Self::StaleVersion { current } => vec![("current", number(i64::from(*current)))],
            Self::OneOf { index, refusal } => {
                [vec![("index", number(*index))], refusal.arguments()].concat()
            }
            _ => Vec::new(),
        }
    }
}

fn name_arguments(error: &NameError) -> Vec<(&'static str, Argument)> {
    match (error, error.character()) {
        (_, Some(at)) => {
            vec![("character", Argument::Text(at.shown())), ("position", number(at.position))]
        }
        (
            NameError::TooShort { length, min: limit, unit }
            | NameError::TooLong { length, max: limit, unit },
            _,
        ) => {
            let unit = match unit {
                LengthUnit::CodePoints => "code_points",
                LengthUnit::Weight => "weight",
                LengthUnit::Utf8Bytes => "utf8_bytes",
                LengthUnit::Utf16Units => "utf16_units",
            };
            vec![("length", number(*length)), ("limit", number(*limit)), ("unit", text(unit))]
        }
        (NameError::InvalidTag { digits }, _) => vec![("limit", number(*digits))],
        _ => Vec::new(),
    }
}

fn number(number: impl TryInto<u64>) -> Argument {
    Argument::Number(number.try_into().unwrap_or(u64::MAX))
}

fn text(text: &str) -> Argument {
    Argument::Text(text.to_owned())
}
