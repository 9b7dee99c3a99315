//! Durations and hold lengths, as text with units.

use std::time::Duration;

use serde::de::{DeserializeOwned, IntoDeserializer as _};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_untagged::UntaggedEnumVisitor;

use super::{Built, Result, Settings};
use crate::types::HoldLength;

const DURATION: &str = "a duration with its unit, such as \"30d\"";
const HOLD: &str = "a duration such as \"14d\", or a table with `from` and `to`";

/// What a file says for a rule that is off.
pub(super) const NONE: &str = "none";

/// A rule that can be off.
pub(super) struct OrNone<T>(pub(super) Option<T>);

fn read_or_none<'de, T: DeserializeOwned, D: Deserializer<'de>>(
    deserializer: D,
    expected: &str,
) -> std::result::Result<OrNone<T>, D::Error> {
    UntaggedEnumVisitor::new()
        .expecting(expected)
        .string(|text| (text != NONE).then(|| T::deserialize(text.into_deserializer())).transpose())
        .map(|table| table.deserialize().map(Some))
        .deserialize(deserializer)
        .map(OrNone)
}

impl<'de> Deserialize<'de> for OrNone<Long> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        read_or_none(deserializer, DURATION)
    }
}

impl<'de> Deserialize<'de> for OrNone<Built<HoldSettings>> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        read_or_none(deserializer, HOLD)
    }
}

/// A duration that is usually days or months long.
pub(super) struct Long(pub(super) Duration);

/// A duration that is usually seconds or minutes long.
pub(super) struct Short(pub(super) Duration);

/// In humantime, `m` means minutes and `M` means months, which few people know. `misread` is the one of these two units
/// that is refused here, because the writer may well have meant the other.
fn parse<E: serde::de::Error>(text: &str, misread: &str) -> std::result::Result<Duration, E> {
    let terms =
        text.as_bytes().chunk_by(|a, b| !a.is_ascii_alphabetic() || b.is_ascii_alphabetic());
    let terms: Vec<_> = terms.map(String::from_utf8_lossy).collect();

    // humantime panics on a sum that is just past the longest `Duration`, but never on a single term, so check each
    // term first.
    let mut lengths = terms.iter().flat_map(|term| humantime::parse_duration(term));
    if lengths.any(|length| length.as_secs() > u32::MAX.into()) {
        return Err(E::custom(format!("{text:?} is longer than a hundred years")));
    }
    let length = humantime::parse_duration(text).map_err(|error| {
        E::custom(format!("{text:?} is not a duration such as \"30d\": {error}"))
    })?;

    // After days or hours, as in `1h 30m`, an `m` can only mean minutes.
    let units =
        terms.iter().map(|term| term.split_at(term.trim_end_matches(char::is_alphabetic).len()));
    let mut units = units.take_while(|(_, unit)| misread == "M" || !unit.starts_with(['d', 'h']));
    match units.find(|(_, unit)| *unit == misread).map(|(number, _)| number.trim()) {
        Some(number) => Err(E::custom(format!(
            "{text:?} could be minutes or months: write \"{number} min\" or \"{number} months\""
        ))),
        None => Ok(length),
    }
}

fn read<'de, D: Deserializer<'de>>(
    deserializer: D,
    misread: &str,
) -> std::result::Result<Duration, D::Error> {
    UntaggedEnumVisitor::new()
        .expecting(DURATION)
        .string(|text| parse(text, misread))
        .deserialize(deserializer)
}

impl<'de> Deserialize<'de> for Long {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        read(deserializer, "m").map(Self)
    }
}

impl<'de> Deserialize<'de> for Short {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        read(deserializer, "M").map(Self)
    }
}

/// Writes a duration in the largest unit that is exact. humantime would write 31 days as a month, hours and minutes.
pub(super) fn written(length: Duration) -> String {
    const SECOND: u128 = 1_000_000_000;
    const UNITS: [(u128, &str); 5] = [
        (24 * 60 * 60 * SECOND, "d"),
        (60 * 60 * SECOND, "h"),
        (60 * SECOND, "min"),
        (SECOND, "s"),
        (SECOND / 1000, "ms"),
    ];

    let nanos = length.as_nanos();
    let (size, unit) =
        UNITS.into_iter().find(|(size, _)| nanos.is_multiple_of(*size)).unwrap_or((1, "ns"));
    format!("{}{unit}", nanos / size)
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Window<T> {
    from: T,
    to: T,
}

pub(super) struct HoldSettings(HoldLength);

impl<'de> Deserialize<'de> for HoldSettings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        UntaggedEnumVisitor::new()
            .expecting(HOLD)
            .string(|text| parse(text, "m").map(HoldLength::Exactly))
            .map(|table| {
                let Window { from: Long(from), to: Long(to) } = table.deserialize()?;
                Ok(HoldLength::Between(from, to))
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

impl Serialize for HoldLength {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match *self {
            Self::Exactly(length) => written(length).serialize(serializer),
            Self::Between(from, to) => {
                Window { from: written(from), to: written(to) }.serialize(serializer)
            }
        }
    }
}
