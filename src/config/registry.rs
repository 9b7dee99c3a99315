//! A registry, with its scopes and its classes.

use std::collections::BTreeMap;

use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};

use super::rules::{RulesSettings, Scope};
use super::write::{Words, Written};
use super::{Built, Result, Settings};
use crate::registry::{PgNameRegistry, Rulebook};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `classes`")]
pub(super) struct RegistrySettings {
    scopes: Option<Vec<Scope>>,
    #[serde(default)]
    classes: BTreeMap<String, Built<RulesSettings>>,
    other_classes: Option<Built<RulesSettings>>,
}

impl Settings for RegistrySettings {
    type Value = PgNameRegistry;

    fn build(self) -> Result<PgNameRegistry> {
        let mut registry = match self.other_classes {
            Some(Built(rules)) => PgNameRegistry::new(rules)?,
            // An empty file, as after a failed mount, must not silently turn every rule off.
            None if self.classes.is_empty() => {
                return Err("the rules are empty: add a table for a class under `classes`, or `other_classes`".into());
            }
            None => PgNameRegistry::default().refusing_other_classes(),
        };
        for (class, Built(rules)) in self.classes {
            registry = registry
                .with_class(&class, rules)
                .map_err(|error| format!("classes.{class:?}: {error}"))?;
        }
        match self.scopes {
            Some(scopes) => {
                Ok(registry.with_scopes(&scopes).map_err(|error| format!("scopes: {error}"))?)
            }
            None => Ok(registry),
        }
    }
}

fn write_registry<S: Serializer>(
    rulebook: &Rulebook,
    words: Words,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    let classes: BTreeMap<_, _> =
        rulebook.named.iter().map(|(class, rules)| (class, Written(&**rules, words))).collect();
    let mut table = serializer.serialize_map(None)?;
    if let Some(scopes) = &rulebook.scopes {
        table.serialize_entry("scopes", &**scopes)?;
    }
    table.serialize_entry("classes", &classes)?;
    if !rulebook.refuses_others {
        table.serialize_entry("other_classes", &Written(&*rulebook.others, words))?;
    }
    table.end()
}

impl Serialize for Written<'_, PgNameRegistry> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        write_registry(&self.0.rulebook, self.1, serializer)
    }
}

#[cfg(feature = "__async")]
impl Serialize for Written<'_, crate::AsyncPgNameRegistry> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        write_registry(&self.0.rulebook, self.1, serializer)
    }
}
