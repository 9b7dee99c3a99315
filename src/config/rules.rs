//! The rules of a class. The rules of a scope or of a kind are written as changes to the rules that contain them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_untagged::UntaggedEnumVisitor;

use super::policy::PolicySettings;
use super::time::{HoldSettings, Long, NONE, OrNone, Short, written};
use super::write::{Words, Written};
use super::{Built, Result, Settings};
use crate::name::NamePolicy;
use crate::types::{HoldLength, Id, InvalidInput, Rules};

/// Text, or a world's number.
pub(super) struct Scope(String);

impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting("a scope, such as \"world-1\"")
            .string(|text| Ok(Self(text.to_owned())))
            .i128(|number| Ok(Self(number.to_string())))
            .deserialize(deserializer)
    }
}

impl From<&Scope> for Id {
    fn from(Scope(scope): &Scope) -> Self {
        scope.into()
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table of rules")]
pub(super) struct RulesSettings {
    policy: Option<PolicySettings>,
    cooldown: Option<OrNone<Long>>,
    rename_hold: Option<OrNone<Built<HoldSettings>>>,
    release_hold: Option<OrNone<Built<HoldSettings>>>,
    release_hold_quota: Option<usize>,
    hold_quota: Option<usize>,
    reservation_lifetime: Option<Short>,
    request_lifetime: Option<Long>,
    retention: Option<OrNone<Long>>,
    wait_limit: Option<Short>,
    placeholder_prefix: Option<String>,
    /// Only in an item of `scope_rules`.
    scopes: Option<Vec<Scope>>,
    #[serde(default)]
    scope_rules: Vec<Self>,
    #[serde(default)]
    kind_rules: BTreeMap<String, Self>,
}

impl Settings for RulesSettings {
    type Value = Rules;

    fn build(self) -> Result<Rules> {
        self.refuse_scopes()?;
        let class = self.over(Rules::default())?;
        let mut rules = with_kinds(&class, &[&self])?;
        for (index, settings) in self.scope_rules.iter().enumerate() {
            let with_scope = || -> Result<Rules> {
                let scopes = settings.scopes.as_ref().ok_or("list their scopes in `scopes`")?;
                if !settings.scope_rules.is_empty() {
                    return Err(InvalidInput::NestedRules.into());
                }
                let own = with_kinds(&settings.over(class.clone())?, &[&self, settings])?;
                Ok(rules.with_scope_rules(scopes, own).checked()?)
            };
            rules = with_scope().map_err(|error| format!("scope_rules[{index}]: {error}"))?;
        }
        Ok(rules)
    }
}

/// Adds the rules of each kind that any of these tables names. A later table overrides an earlier table.
fn with_kinds(base: &Rules, tables: &[&RulesSettings]) -> Result<Rules> {
    let kinds: BTreeSet<_> = tables.iter().flat_map(|table| table.kind_rules.keys()).collect();
    kinds.into_iter().try_fold(base.clone(), |rules, kind| {
        let with_kind = || -> Result<Rules> {
            let mut own = base.clone();
            for settings in tables.iter().filter_map(|table| table.kind_rules.get(kind)) {
                settings.refuse_scopes()?;
                if !settings.scope_rules.is_empty() || !settings.kind_rules.is_empty() {
                    return Err(InvalidInput::NestedRules.into());
                }
                own = settings.over(own)?;
            }
            Ok(rules.with_kind_rules(kind, own).checked()?)
        };
        with_kind().map_err(|error| format!("kind_rules.{kind}: {error}").into())
    })
}

impl RulesSettings {
    fn refuse_scopes(&self) -> Result<()> {
        match self.scopes {
            Some(_) => {
                Err("`scopes` belongs at the top of the file, or in an item of `scope_rules`"
                    .into())
            }
            None => Ok(()),
        }
    }

    /// Applies these settings on top of `rules`. It checks the rules after each field, to know which field is wrong.
    fn over(&self, mut rules: Rules) -> Result<Rules> {
        macro_rules! set {
            ($($field:ident: $pattern:pat => $value:expr;)*) => {$(
                if let Some($pattern) = &self.$field {
                    let with_field = || -> Result<Rules> { Ok(Rules { $field: $value, ..rules }.checked()?) };
                    rules = with_field().map_err(|error| format!("{}: {error}", stringify!($field)))?;
                }
            )*};
        }
        set! {
            policy: it => it.over(&rules.policy)?;
            cooldown: OrNone(it) => it.as_ref().map(|Long(it)| *it);
            rename_hold: OrNone(it) => it.as_ref().map(|Built(it)| *it);
            release_hold: OrNone(it) => it.as_ref().map(|Built(it)| *it);
            release_hold_quota: it => *it;
            hold_quota: it => *it;
            reservation_lifetime: Short(it) => *it;
            request_lifetime: Long(it) => *it;
            retention: OrNone(it) => it.as_ref().map(|Long(it)| *it);
            wait_limit: Short(it) => *it;
            placeholder_prefix: it => it.clone();
        }
        Ok(rules)
    }
}

/// What a field that is left out means: its default in a class, or the value of the enclosing rules in a variant.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Class,
    Variant,
}

#[derive(Serialize)]
struct RulesFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    scopes: Option<&'a BTreeSet<String>>,
    policy: PolicyFields<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cooldown: Option<Switched<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rename_hold: Option<Switched<HoldLength>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    release_hold: Option<Switched<HoldLength>>,
    release_hold_quota: usize,
    hold_quota: usize,
    reservation_lifetime: String,
    request_lifetime: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    retention: Option<Switched<String>>,
    wait_limit: String,
    placeholder_prefix: &'a str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    kind_rules: BTreeMap<&'a String, Self>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    scope_rules: Vec<Self>,
}

#[derive(Serialize)]
struct PolicyFields<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    preset: Option<&'static str>,
    #[serde(flatten)]
    options: Written<'a, NamePolicy>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Switched<T> {
    On(T),
    Off(&'static str),
}

impl Level {
    fn switched<T>(self, rule: Option<T>) -> Option<Switched<T>> {
        rule.map(Switched::On).or((self == Self::Variant).then_some(Switched::Off(NONE)))
    }
}

impl<'a> RulesFields<'a> {
    fn new(rules: &'a Rules, words: Words, level: Level) -> Self {
        let variant = |rules| Self::new(rules, words, Level::Variant);
        let length = |rule: Option<Duration>| level.switched(rule.map(written));
        let (kinds, scopes) = (rules.variants.by_kind.iter(), rules.variants.by_scope.iter());
        Self {
            scopes: None,
            policy: PolicyFields {
                preset: (level == Level::Variant).then_some("default"),
                options: Written(&rules.policy, words),
            },
            cooldown: length(rules.cooldown),
            rename_hold: level.switched(rules.rename_hold),
            release_hold: level.switched(rules.release_hold),
            release_hold_quota: rules.release_hold_quota,
            hold_quota: rules.hold_quota,
            reservation_lifetime: written(rules.reservation_lifetime),
            request_lifetime: written(rules.request_lifetime),
            retention: length(rules.retention),
            wait_limit: written(rules.wait_limit),
            placeholder_prefix: &rules.placeholder_prefix,
            kind_rules: kinds.map(|(kind, rules)| (kind, variant(rules))).collect(),
            scope_rules: scopes
                .map(|(scopes, rules)| Self { scopes: Some(scopes), ..variant(rules) })
                .collect(),
        }
    }
}

impl Serialize for Written<'_, Rules> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        RulesFields::new(self.0, self.1, Level::Class).serialize(serializer)
    }
}
