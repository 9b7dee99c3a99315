//! The name that a write asks for, and what the server knows about it that the database does not.

use super::{Arg, Value, composite};
use crate::name::{Name, NameError, Readings, Screen};
use crate::types::{Result, Rules, Stem};

pub(crate) enum Wanted {
    Nothing,
    Valid {
        name: Name,
        /// Only for a name that a player chooses, which must not be a disguise.
        readings: Readings,
        tag_to_draw: Option<TagToDraw>,
    },
    Placeholder(Stem),
    /// Still sent, because the request may have succeeded before the policy changed.
    Invalid(Name, NameError),
    /// Invalid, but not for a word or a host's rule. A subject that has a right to this very name may still take it.
    Retired(Name, NameError),
}

pub(crate) struct TagToDraw {
    digits: usize,
    /// What 0 and 1 are in a look key.
    look_of_digits: String,
}

impl Wanted {
    /// A name that a player has typed.
    pub(crate) fn parse(rules: &Rules, input: &str) -> Result<Self> {
        match rules.policy.parse(input) {
            Ok(name) => Ok(Self::chosen(rules, name)),
            Err(error) => match rules.policy.adopt(input) {
                Ok(name) => Ok(Self::Invalid(name, error)),
                Err(_) => Err(error.into()),
            },
        }
    }

    /// For the calls that redeem holds.
    pub(crate) fn or_retired(self, rules: &Rules) -> Self {
        let has_no_word =
            |name: &Name| rules.policy.words().check(name.display(), Screen::New).is_ok();
        match self {
            Self::Invalid(_, NameError::HostRule { .. }) => self,
            Self::Invalid(name, error) if has_no_word(&name) => Self::Retired(name, error),
            other => other,
        }
    }

    pub(crate) fn chosen(rules: &Rules, name: Name) -> Self {
        Self::Valid {
            readings: rules.policy.readings(&name),
            tag_to_draw: tag_to_draw(rules, &name),
            name,
        }
    }

    /// A name that staff give.
    pub(crate) fn given(rules: &Rules, name: Name) -> Self {
        Self::Valid { readings: Readings::default(), tag_to_draw: tag_to_draw(rules, &name), name }
    }

    pub(crate) fn exact(name: Name) -> Self {
        Self::Valid { name, readings: Readings::default(), tag_to_draw: None }
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        match self {
            Self::Nothing => None,
            Self::Valid { name, .. }
            | Self::Placeholder(Stem { name, .. })
            | Self::Invalid(name, _)
            | Self::Retired(name, _) => Some(name),
        }
    }

    /// The name, unless the database is still to add a tag to it.
    pub(crate) fn whole_name(&self) -> Option<&Name> {
        self.name().filter(|_| !matches!(self, Self::Valid { tag_to_draw: Some(_), .. }))
    }

    pub(crate) fn into_error(self) -> Option<NameError> {
        match self {
            Self::Invalid(_, error) | Self::Retired(_, error) => Some(error),
            _ => None,
        }
    }
}

fn tag_to_draw(rules: &Rules, name: &Name) -> Option<TagToDraw> {
    let tags = rules.policy.tags().filter(|_| name.tag().is_none())?;
    let look_of_digits = rules.policy.adopt("01").ok()?.look_key().to_owned();
    Some(TagToDraw { digits: tags.digits, look_of_digits })
}

impl From<&Wanted> for Arg {
    fn from(wanted: &Wanted) -> Self {
        let (form, readings, to_draw, look_of_digits) = match wanted {
            Wanted::Nothing => (None, None, None, None),
            Wanted::Valid { readings, tag_to_draw: None, .. } => {
                (Some("whole"), Some(readings), None, None)
            }
            Wanted::Valid { readings, tag_to_draw: Some(tag), .. } => (
                Some("untagged"),
                Some(readings),
                Some(tag.digits),
                Some(tag.look_of_digits.as_str()),
            ),
            Wanted::Placeholder(stem) => (Some("stem"), None, Some(stem.random_characters), None),
            Wanted::Invalid(..) => (Some("invalid"), None, None, None),
            Wanted::Retired(..) => (Some("retired"), None, None, None),
        };
        let (name, readings) = (wanted.name(), readings.filter(|it| !it.keys.is_empty()));
        composite!(wanted(
            name.map(Name::display),
            name.map(Name::name_key),
            name.map(Name::look_key),
            Arg::Form(form),
            Value::Texts(readings.map(|it| it.keys.iter().cloned().map(Some).collect())),
            readings.and_then(|it| it.pattern.as_deref()),
            Value::Integer(to_draw.and_then(|count| count.try_into().ok())),
            look_of_digits,
        ))
    }
}
