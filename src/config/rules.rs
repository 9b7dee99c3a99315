//! A registry, its classes and their rules.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer};
use serde_untagged::UntaggedEnumVisitor;

use super::policy::PolicySettings;
use super::{Built, Result, Settings};
use crate::registry::PgNameRegistry;
use crate::types::{HoldLength, Rules};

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
            None if self.classes.is_empty() => PgNameRegistry::default(),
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

macro_rules! rules_settings {
    ($($field:ident: $type:ty, $pattern:pat => $with:ident($value:expr);)*) => {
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
    };
}

rules_settings! {
    policy: Built<PolicySettings>, Built(policy) => with_policy(policy);
    cooldown: Time, Time(time) => with_cooldown(time);
    rename_hold: Built<HoldSettings>, Built(length) => with_rename_hold(length);
    release_hold: Built<HoldSettings>, Built(length) => with_release_hold(length);
    release_hold_quota: usize, quota => with_release_hold_quota(quota);
    hold_quota: usize, quota => with_hold_quota(quota);
    reservation_lifetime: Time, Time(time) => with_reservation_lifetime(time);
    request_lifetime: Time, Time(time) => with_request_lifetime(time);
    retention: Time, Time(time) => with_retention(time);
    wait_limit: Time, Time(time) => with_wait_limit(time);
    placeholder_prefix: String, prefix => with_placeholder_prefix(prefix);
}

struct Time(Duration);

impl Time {
    fn parse<E: serde::de::Error>(text: &str) -> std::result::Result<Duration, E> {
        // humantime panics on a sum that is just past the longest `Duration`, and never on one term.
        let terms =
            text.as_bytes().chunk_by(|a, b| !a.is_ascii_alphabetic() || b.is_ascii_alphabetic());
        let mut lengths =
            terms.flat_map(|term| humantime::parse_duration(&String::from_utf8_lossy(term)));
        if lengths.any(|length| length.as_secs() > u32::MAX.into()) {
            return Err(E::custom(format!("{text:?} is longer than a hundred years")));
        }
        humantime::parse_duration(text).map_err(|error| {
            E::custom(format!("{text:?} is not a duration such as \"30d\": {error}"))
        })
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a duration with its unit, such as \"30d\"")
            .string(|text| Self::parse(text).map(Self))
            .deserialize(deserializer)
    }
}

pub(super) struct HoldSettings(HoldLength);

impl<'de> Deserialize<'de> for HoldSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Window {
            from: Time,
            to: Time,
        }

        UntaggedEnumVisitor::new()
            .expecting("a duration such as \"14d\", or a table with `from` and `to`")
            .string(|text| Time::parse(text).map(HoldLength::Exactly))
            .map(|table| {
                table.deserialize().map(|Window { from, to }| HoldLength::Between(from.0, to.0))
            })
            .deserialize(deserializer)
            .map(Self)
    }
}

impl Settings for HoldSettings {
    type Value = HoldLength;

    fn build(self) -> Result<HoldLength> {
        self.0.check()?;
        Ok(self.0)
    }
}
