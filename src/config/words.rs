//! Word lists, written out or kept in files.

use std::path::PathBuf;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::{Result, Settings};
use crate::name::{Match, WordRules};

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields, expecting = "a table with `ban`, `reserve` or `allow`")]
pub(super) struct WordSettings {
    ban: Lists,
    reserve: Lists,
    allow: List,
}

#[derive(Default)]
struct Lists(Vec<(Match, List)>);

/// A derived one would also take a list, and then complain of its first word.
impl<'de> Deserialize<'de> for Lists {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize, Default)]
        #[serde(default, deny_unknown_fields)]
        struct ByPlace {
            whole_name: List,
            token: List,
            substring: List,
        }

        UntaggedEnumVisitor::new()
            .expecting("a table with the lists `whole_name`, `token` or `substring`")
            .map(|table| {
                let ByPlace { whole_name, token, substring } = table.deserialize()?;
                Ok(Self(vec![
                    (Match::WholeName, whole_name),
                    (Match::Token, token),
                    (Match::Substring, substring),
                ]))
            })
            .deserialize(deserializer)
    }
}

impl Settings for WordSettings {
    type Value = WordRules;

    fn build(self) -> Result<WordRules> {
        let mut builder = WordRules::builder().allow(self.allow.0);
        for (place, List(words)) in self.ban.0 {
            builder = builder.ban(place, words);
        }
        for (place, List(words)) in self.reserve.0 {
            builder = builder.reserve(place, words);
        }

        let words = builder.build()?;
        for warning in words.warnings() {
            tracing::warn!(%warning, "an entry of a word list has no effect on most names");
        }
        Ok(words)
    }
}

#[derive(Default)]
struct List(Vec<String>);

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct InFile {
            file: PathBuf,
        }

        UntaggedEnumVisitor::new()
            .expecting("a list of words, or a table with `file`")
            .seq(|words| words.deserialize().map(Self))
            .map(|table| {
                let InFile { file } = table.deserialize()?;
                let text = std::fs::read_to_string(&file).map_err(|error| {
                    serde_untagged::de::Error::custom(format!("{}: {error}", file.display()))
                })?;
                Ok(Self(text.lines().map(str::to_owned).collect()))
            })
            .deserialize(deserializer)
    }
}
