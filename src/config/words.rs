//! Word lists, written out or kept in files.

use std::path::PathBuf;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_untagged::UntaggedEnumVisitor;

use super::{Result, Settings};
use crate::name::{Accents, List, Match, Matching, WordRules, WordRulesBuilder};

#[derive(Serialize, Deserialize, Default)]
#[serde(default, deny_unknown_fields, expecting = "a table with `ban`, `reserve` or `allow`")]
pub(super) struct WordSettings {
    #[serde(deserialize_with = "only_a_table")]
    ban: ByPlace,
    #[serde(deserialize_with = "only_a_table")]
    reserve: ByPlace,
    allow: Lists,
}

#[derive(Serialize, Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct ByPlace {
    whole_name: Lists,
    token: Lists,
    substring: Lists,
}

/// A derived `Deserialize` would also accept a list, and then give a confusing error about its first word.
fn only_a_table<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<ByPlace, D::Error> {
    #[allow(
        clippy::redundant_closure_for_method_calls,
        reason = "the method is not general enough in its lifetime"
    )]
    UntaggedEnumVisitor::new()
        .expecting("a table with the lists `whole_name`, `token` or `substring`")
        .map(|table| table.deserialize::<ByPlace>())
        .deserialize(deserializer)
}

impl ByPlace {
    fn at(&mut self, place: Match) -> &mut Lists {
        match place {
            Match::WholeName => &mut self.whole_name,
            Match::Token => &mut self.token,
            Match::Substring => &mut self.substring,
        }
    }
}

/// All the lists for one kind of match, such as `token`.
#[derive(Default)]
struct Lists(Vec<OneList>);

#[derive(Serialize, Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
struct OneList {
    #[serde(skip_serializing)]
    file: Option<PathBuf>,
    words: Vec<String>,
    accents: Accents,
}

impl OneList {
    fn with_its_file(mut self) -> std::result::Result<Self, serde_untagged::de::Error> {
        let error = serde_untagged::de::Error::custom;
        match &self.file {
            Some(file) if self.words.is_empty() => {
                let text = std::fs::read_to_string(file)
                    .map_err(|cause| error(format!("{}: {cause}", file.display())))?;
                self.words = text.lines().map(str::to_owned).collect();
            }
            None if !self.words.is_empty() => {}
            _ => return Err(error("a list needs either `file` or `words`".to_owned())),
        }
        Ok(self)
    }
}

impl<'de> Deserialize<'de> for Lists {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        enum Item {
            Word(String),
            List(OneList),
        }

        impl<'de> Deserialize<'de> for Item {
            fn deserialize<D: Deserializer<'de>>(
                deserializer: D,
            ) -> std::result::Result<Self, D::Error> {
                UntaggedEnumVisitor::new()
                    .expecting("a word in quotes, or a table with `file` or `words`")
                    .string(|word| Ok(Self::Word(word.to_owned())))
                    .map(|table| {
                        table.deserialize().and_then(OneList::with_its_file).map(Self::List)
                    })
                    .deserialize(deserializer)
            }
        }

        let gather = |items: Vec<Item>| {
            let (mut lists, mut plain) = (Vec::new(), OneList::default());
            for item in items {
                match item {
                    Item::Word(word) => plain.words.push(word),
                    Item::List(list) => lists.push(list),
                }
            }
            Self(
                Some(plain)
                    .filter(|plain| !plain.words.is_empty())
                    .into_iter()
                    .chain(lists)
                    .collect(),
            )
        };
        UntaggedEnumVisitor::new()
            .expecting("a list of words, or a table with `file`")
            .seq(|items| items.deserialize().map(gather))
            .map(|table| {
                table.deserialize().and_then(OneList::with_its_file).map(|list| Self(vec![list]))
            })
            .deserialize(deserializer)
    }
}

impl Serialize for Lists {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match &self.0[..] {
            [OneList { words, accents: Accents::Ignored, .. }] => words.serialize(serializer),
            lists => lists.serialize(serializer),
        }
    }
}

impl Serialize for WordRules {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut settings = WordSettings::default();
        for (list, words) in self.lists().iter().filter(|(_, words)| !words.is_empty()) {
            let (lists, accents) = match *list {
                List::Banned(Matching { place, accents }) => (settings.ban.at(place), accents),
                List::Reserved(Matching { place, accents }) => {
                    (settings.reserve.at(place), accents)
                }
                List::Allowed => (&mut settings.allow, Accents::default()),
            };
            lists.0.push(OneList { file: None, words: words.clone(), accents });
        }
        settings.serialize(serializer)
    }
}

impl Settings for WordSettings {
    type Value = WordRules;

    fn build(mut self) -> Result<WordRules> {
        let mut lists: Vec<_> =
            self.allow.0.into_iter().map(|list| (List::Allowed, list)).collect();
        for (role, by_place) in
            [(List::Banned as fn(_) -> _, &mut self.ban), (List::Reserved, &mut self.reserve)]
        {
            for place in [Match::WholeName, Match::Token, Match::Substring] {
                lists.extend(
                    by_place
                        .at(place)
                        .0
                        .drain(..)
                        .map(|list| (role(place.with_accents(list.accents)), list)),
                );
            }
        }

        let add = |builder: WordRulesBuilder, (role, list): &(List, OneList)| {
            builder.extend(*role, &list.words)
        };
        let words = lists.iter().fold(WordRules::builder(), add).build().map_err(|error| {
            let faulty = lists.iter().find(|list| add(WordRules::builder(), list).build().is_err());
            let file = faulty.and_then(|(_, list)| list.file.as_ref());
            file.map_or_else(|| error.to_string(), |file| format!("{}: {error}", file.display()))
        })?;
        for warning in words.warnings() {
            tracing::warn!(%warning, "an entry of a word list has no effect on most names");
        }
        Ok(words)
    }
}
