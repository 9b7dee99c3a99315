//! A registry, its classes and their rules.

use std::collections::BTreeMap;

use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};

use super::policy::PolicySettings;
use super::time::{HoldSettings, Long, Short, written};
use super::write::{Words, Written};
use super::{Built, Result, Settings};
use crate::registry::{PgNameRegistry, Rulebook};
use crate::types::Rules;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `classes`")]
pub(super) struct RegistrySettings {
    #[serde(default)]
    classes: BTreeMap<String, Built<RulesSettings>>,
    other_classes: Option<Built<RulesSettings>>,
}

impl Settings for RegistrySettings {
    type Value = PgNameRegistry;

    fn build(self) -> Result<PgNameRegistry> {
        let mut registry = match self.other_classes {
            Some(Built(rules)) => PgNameRegistry::new(rules)?,
            // An empty file, as after a failed mount, must not turn every rule off.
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
        Ok(registry)
    }
}

fn write_registry<S: Serializer>(
    rulebook: &Rulebook,
    words: Words,
    serializer: S,
) -> std::result::Result<S::Ok, S::Error> {
    let classes: BTreeMap<_, _> =
        rulebook.named.iter().map(|(class, rules)| (class, Written(rules, words))).collect();
    let mut table = serializer.serialize_map(None)?;
    table.serialize_entry("classes", &classes)?;
    if !rulebook.refuses_others {
        table.serialize_entry("other_classes", &Written(&rulebook.others, words))?;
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

/// Each line has a field of the file, the method that sets it, and what is written for it, if anything.
macro_rules! rules_settings {
    (|$rules:ident, $words:ident| $($field:ident: $type:ty, $pattern:pat => $with:ident($value:expr), $written:expr;)*) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table of rules")]
        pub(super) struct RulesSettings {
            $($field: Option<$type>,)*
        }

        impl Settings for RulesSettings {
            type Value = Rules;

            /// Checks after each field, to know which one is at fault.
            fn build(self) -> Result<Rules> {
                let mut rules = Rules::default();
                $(if let Some($pattern) = self.$field {
                    rules = rules.$with($value).checked().map_err(|error| format!("{}: {error}", stringify!($field)))?;
                })*
                Ok(rules)
            }
        }

        impl Serialize for Written<'_, Rules> {
            fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                let Self($rules, $words) = *self;
                let mut table = serializer.serialize_map(None)?;
                $(if let Some(value) = $written {
                    table.serialize_entry(stringify!($field), &value)?;
                })*
                table.end()
            }
        }
    };
}

rules_settings! {
    |rules, words|
    policy: Built<PolicySettings>, Built(it) => with_policy(it), Some(Written(&rules.policy, words));
    cooldown: Long, Long(it) => with_cooldown(it), rules.cooldown.map(written);
    rename_hold: Built<HoldSettings>, Built(it) => with_rename_hold(it), rules.rename_hold;
    release_hold: Built<HoldSettings>, Built(it) => with_release_hold(it), rules.release_hold;
    release_hold_quota: usize, it => with_release_hold_quota(it), Some(rules.release_hold_quota);
    hold_quota: usize, it => with_hold_quota(it), Some(rules.hold_quota);
    reservation_lifetime: Short, Short(it) => with_reservation_lifetime(it), Some(written(rules.reservation_lifetime));
    request_lifetime: Long, Long(it) => with_request_lifetime(it), Some(written(rules.request_lifetime));
    retention: Long, Long(it) => with_retention(it), rules.retention.map(written);
    wait_limit: Short, Short(it) => with_wait_limit(it), Some(written(rules.wait_limit));
    placeholder_prefix: String, it => with_placeholder_prefix(it), Some(&rules.placeholder_prefix);
}
