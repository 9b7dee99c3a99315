//! The name that a write asks for, and what the server knows about it that the database does not.

use super::{Arg, composite};
use crate::name::{Name, NameError, Readings, Screen};
use crate::types::{Result, Rules, Stem};

pub(crate) enum Wanted {
    Nothing,
    Valid {
        name: Name,
        /// Only for a name that a player chooses, which must not be a disguise.
        readings: Readings,
        /// What the database needs to draw its tag, as `db/core/tags.sql` describes.
        tag_to_draw: Option<String>,
    },
    Placeholder(Stem),
    /// Still sent, because the request may have succeeded before the policy changed.
    Invalid(Name, NameError),
    /// Invalid, but not for a word or a host's rule. A subject that has a right to this very name may still take it.
    Retired(Name, NameError),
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

    /// `db/core/readings.sql` says how readings are written into it.
    pub(crate) fn form(&self) -> Option<String> {
        Some(match self {
            Self::Nothing => return None,
            Self::Valid { readings: Readings { keys, pattern }, tag_to_draw, .. } => {
                let first_line = format!("exact{}", tag_to_draw.as_deref().unwrap_or_default());
                if keys.is_empty() {
                    return Some(first_line);
                }
                format!(
                    "{first_line}\n{}\n{}",
                    pattern.as_deref().unwrap_or_default(),
                    keys.join("\n")
                )
            }
            Self::Placeholder(stem) => format!("stem {}", stem.random_characters),
            Self::Invalid(..) => "invalid".to_owned(),
            Self::Retired(..) => "retired".to_owned(),
        })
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

fn tag_to_draw(rules: &Rules, name: &Name) -> Option<String> {
    let tags = rules.policy.tags().filter(|_| name.tag().is_none())?;
    Some(format!("#{}{}", tags.digits, rules.policy.adopt("01").ok()?.look_key()))
}

impl From<&Wanted> for Arg {
    fn from(wanted: &Wanted) -> Self {
        wanted_arg(wanted.name(), wanted.form().as_deref())
    }
}

impl From<&Name> for Arg {
    fn from(name: &Name) -> Self {
        wanted_arg(Some(name), Some("exact"))
    }
}

fn wanted_arg(name: Option<&Name>, form: Option<&str>) -> Arg {
    composite!(wanted(
        name.map(Name::display),
        name.map(Name::name_key),
        name.map(Name::look_key),
        form
    ))
}
