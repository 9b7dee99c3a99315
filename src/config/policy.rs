//! A policy, as changes to a preset.

use serde::Deserialize;

use super::words::WordSettings;
use super::{Built, Result, Settings};
use crate::name::{
    Case, Length, LengthUnit, LookAlikes, NamePolicy, Normalization, Permission, Script,
    Separators, Tags,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { preset = \"korean\" }")]
pub(super) struct PolicySettings {
    preset: Option<Preset>,
    length: Option<LengthSettings>,
    scripts: Option<Vec<Script>>,
    mixed_scripts: Option<Allowance>,
    spaces: Option<Allowance>,
    punctuation: Option<String>,
    loose_jamo: Option<Allowance>,
    extra_characters: Option<String>,
    tags: Option<TagSettings>,
    words: Option<Built<WordSettings>>,
    case: Option<Case>,
    normalization: Option<Normalization>,
    separators: Option<Separators>,
    look_alikes: Option<LookAlikes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Preset {
    Default,
    Ascii,
    Korean,
}

/// A wrapper whose error message says what to write in place of `true` or `false`.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected \"allowed\" or \"refused\"")]
enum Allowance {
    Named(Permission),
}

impl Settings for PolicySettings {
    type Value = NamePolicy;

    fn build(self) -> Result<NamePolicy> {
        self.over(&NamePolicy::default())
    }
}

impl PolicySettings {
    /// Applies these settings on top of `base`. A preset does not change the word lists or the key options of `base`.
    pub(super) fn over(&self, base: &NamePolicy) -> Result<NamePolicy> {
        let preset = match self.preset {
            None => base.clone(),
            Some(Preset::Default) => NamePolicy::default(),
            Some(Preset::Ascii) => NamePolicy::ascii(),
            Some(Preset::Korean) => NamePolicy::korean(),
        };
        let mut builder = base.to_builder_like(&preset);
        macro_rules! set {
            ($($option:ident: $value:expr,)*) => {$(
                if let Some(value) = $value {
                    builder = builder.$option(value);
                }
            )*};
        }
        set! {
            length: self.length.as_ref().map(|length| length.over(preset.length())),
            scripts: self.scripts.clone(),
            mixed_scripts: self.mixed_scripts.map(|Allowance::Named(permission)| permission),
            spaces: self.spaces.map(|Allowance::Named(permission)| permission),
            punctuation: self.punctuation.as_deref(),
            loose_jamo: self.loose_jamo.map(|Allowance::Named(permission)| permission),
            extra_characters: self.extra_characters.as_deref(),
            tags: self.tags.as_ref().map(TagSettings::tags),
            words: self.words.as_ref().map(|Built(words)| words.clone()),
            case: self.case,
            normalization: self.normalization,
            separators: self.separators,
            look_alikes: self.look_alikes,
        }
        Ok(builder.build()?)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `min` and `max`")]
struct LengthSettings {
    min: Option<usize>,
    max: Option<usize>,
    unit: Option<RangeUnit>,
    or_one_syllable: Option<bool>,
    max_utf8_bytes: Option<usize>,
    max_utf16_units: Option<usize>,
}

/// The units that `min` and `max` can count.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RangeUnit {
    CodePoints,
    Weight,
}

impl LengthSettings {
    fn over(&self, preset: Length) -> Length {
        Length {
            min: self.min.unwrap_or(preset.min),
            max: self.max.unwrap_or(preset.max),
            unit: match self.unit {
                None => preset.unit,
                Some(RangeUnit::CodePoints) => LengthUnit::CodePoints,
                Some(RangeUnit::Weight) => LengthUnit::Weight,
            },
            // If the file gives its own minimum, it does not inherit the preset's exception for one syllable.
            one_syllable_is_enough: self
                .or_one_syllable
                .unwrap_or(preset.one_syllable_is_enough && self.min.is_none()),
            max_utf8_bytes: self.max_utf8_bytes.or(preset.max_utf8_bytes),
            max_utf16_units: self.max_utf16_units.or(preset.max_utf16_units),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `digits`")]
struct TagSettings {
    digits: usize,
    #[serde(default)]
    or_chosen: bool,
}

impl TagSettings {
    fn tags(&self) -> Tags {
        let tags = Tags::drawn(self.digits);
        if self.or_chosen { tags.or_chosen() } else { tags }
    }
}
