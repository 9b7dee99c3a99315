//! The name that a write asks for, and what the server knows about it that the database does not.

use super::{Arg, Value, composite};
use crate::name::{Name, NameError, NamePolicy, Readings};
use crate::types::{Result, Rules, Stem, Subject};

/// Searching a longer text for words and readings can take many times as long as the call.
const MOST_BYTES_SCREENED_AT_ONCE: usize = 64;

pub(crate) enum Wanted {
    Nothing,
    Name {
        name: Name,
        /// Only for a name that a player chooses, which must not be a disguise.
        readings: Readings,
        tag_to_draw: Option<TagToDraw>,
        /// The name is sent even if the policy objects. A right to the name can excuse the objection, and the request
        /// may have succeeded before the policy changed.
        objection: Option<(Objection, NameError)>,
    },
    Placeholder(Stem),
}

pub(crate) struct TagToDraw {
    digits: usize,
    /// What 0 and 1 are in a look key.
    look_of_digits: String,
}

/// How serious the policy's worst objection to a name is.
#[derive(Clone, Copy)]
pub(crate) enum Objection {
    /// The policy has an objection, but how serious it is has not been checked yet.
    Unscreened,
    Spelling,
    Reserved,
    Banned,
}

impl Objection {
    /// The policy's worst objection to a name, together with `error`, which is the first rule that the name breaks.
    fn to(
        policy: &NamePolicy,
        kinds: &[NamePolicy],
        name: &Name,
        error: NameError,
    ) -> (Self, NameError) {
        let worst =
            Self::to_meaning(policy, kinds, name).map_or(Self::Spelling, |(worst, _)| worst);
        (worst, error)
    }

    /// The objection to a name that an owner already has. Any tag is accepted.
    pub(super) fn to_borne(policy: &NamePolicy, name: &Name) -> Option<(Self, NameError)> {
        let error = policy.parse_with_any_tag(name.display()).err()?;
        Some(Self::to(policy, &[], name, error))
    }

    /// The objection of the word lists or of the host's checks. A spelling that only other `kinds` of owner may have
    /// counts as reserved, so that a hold cannot give a guild's long name to a character.
    pub(super) fn to_meaning(
        policy: &NamePolicy,
        kinds: &[NamePolicy],
        name: &Name,
    ) -> Option<(Self, NameError)> {
        let parse = |policy: &NamePolicy| policy.parse_with_any_tag(name.display());
        let error = policy.check_meaning(name).err().or_else(|| {
            let is_anyones = kinds.iter().any(|it| parse(it).is_ok());
            is_anyones.then(|| parse(policy).err())?
        })?;
        let is_banned = matches!(error, NameError::BannedWord { .. });
        Some((if is_banned { Self::Banned } else { Self::Reserved }, error))
    }

    pub(super) fn arg(objection: Option<&(Self, NameError)>) -> Arg {
        let label = objection.map(|(objection, _)| match objection {
            Self::Unscreened => "unscreened",
            Self::Spelling => "spelling",
            Self::Reserved => "reserved",
            Self::Banned => "banned",
        });
        Arg::VaryingLabel("objection", label)
    }
}

impl Wanted {
    /// A name that a subject has typed.
    pub(crate) fn of(rules: &Rules, subject: &Subject, input: &str) -> Result<Self> {
        Ok(Self::typed(rules, subject, input)?.screened(rules))
    }

    /// [`of`](Self::of), but a long text that the policy refuses is left unscreened. Send it with
    /// [`Call::naming`](super::Call::naming).
    pub(crate) fn typed(rules: &Rules, subject: &Subject, input: &str) -> Result<Self> {
        let policy = &rules.policy;
        if subject.is_staff() {
            return Ok(Self::given(rules, policy.adopt_to_give(input)?));
        }
        let error = match policy.parse(input) {
            Ok(name) => return Ok(Self::chosen(rules, name)),
            Err(error) => error,
        };

        // A player may have a right to any stored name. But if a tag is to be added, the name must have room for it.
        let whole = policy.adopt(input).ok().filter(|name| name.tag().is_some());
        let Some(name) = whole.or_else(|| policy.adopt_to_give(input).ok()) else {
            return Err(error.into());
        };
        let (tag_to_draw, objection) = (tag_to_draw(rules, &name), (Objection::Unscreened, error));
        let wanted = Self::Name {
            name,
            readings: Readings::default(),
            tag_to_draw,
            objection: Some(objection),
        };
        Ok(if input.len() > MOST_BYTES_SCREENED_AT_ONCE { wanted } else { wanted.screened(rules) })
    }

    pub(super) fn is_unscreened(&self) -> bool {
        matches!(self, Self::Name { objection: Some((Objection::Unscreened, _)), .. })
    }

    /// Finds how serious the policy's objection is, and finds the readings, if that has not been done yet.
    pub(super) fn screened(self, rules: &Rules) -> Self {
        let Self::Name {
            name, tag_to_draw, objection: Some((Objection::Unscreened, error)), ..
        } = self
        else {
            return self;
        };
        let objection = Objection::to(&rules.policy, &rules.variants.kinds_policies, &name, error);
        Self::Name {
            readings: rules.policy.readings(&name),
            name,
            tag_to_draw,
            objection: Some(objection),
        }
    }

    /// A name that a player could choose, whatever the policy says of it.
    pub(crate) fn chosen(rules: &Rules, name: Name) -> Self {
        Self::given(rules, name).with_readings(rules)
    }

    /// A name that staff give.
    pub(crate) fn given(rules: &Rules, name: Name) -> Self {
        let tag_to_draw = tag_to_draw(rules, &name);
        Self::Name { name, readings: Readings::default(), tag_to_draw, objection: None }
    }

    pub(crate) fn exact(name: Name) -> Self {
        Self::Name { name, readings: Readings::default(), tag_to_draw: None, objection: None }
    }

    /// Adds the readings, so that the name is also judged as a possible disguise.
    pub(crate) fn with_readings(mut self, rules: &Rules) -> Self {
        if let Self::Name { name, readings, .. } = &mut self {
            *readings = rules.policy.readings(name);
        }
        self
    }

    pub(crate) fn name(&self) -> Option<&Name> {
        match self {
            Self::Nothing => None,
            Self::Name { name, .. } | Self::Placeholder(Stem { name, .. }) => Some(name),
        }
    }

    /// The name, unless the database is still to add a tag to it.
    pub(crate) fn whole_name(&self) -> Option<&Name> {
        self.name().filter(|_| !matches!(self, Self::Name { tag_to_draw: Some(_), .. }))
    }

    /// The first rule of the policy that the name breaks.
    pub(crate) fn error(&self) -> Option<NameError> {
        match self {
            Self::Name { objection: Some((_, error)), .. } => Some(error.clone()),
            _ => None,
        }
    }
}

/// The stem of the placeholders for each kind of owner. The last stem is for all other kinds.
pub(crate) fn stems(rules: &Rules) -> Result<Arg> {
    let kinds = rules.variants.by_kind.iter().map(|(kind, rules)| (Some(kind.as_str()), rules));
    let stems = kinds.chain([(None, rules)]).map(|(kind, rules)| {
        Ok(composite!(stem(kind, &Wanted::Placeholder(rules.placeholder_stem()?))))
    });
    stems.collect::<Result<_>>().map(Arg::Array)
}

fn tag_to_draw(rules: &Rules, name: &Name) -> Option<TagToDraw> {
    let tags = rules.policy.tags().filter(|_| name.tag().is_none())?;
    let look_of_digits = rules.policy.adopt("01").ok()?.look_key().to_owned();
    Some(TagToDraw { digits: tags.digits, look_of_digits })
}

/// The keys of the readings, which are null if there is none, and their pattern.
pub(super) fn readings_args(readings: Option<&Readings>) -> (Value, Option<&str>) {
    let readings = readings.filter(|it| !it.keys.is_empty());
    (
        Value::Texts(readings.map(|it| it.keys.iter().cloned().map(Some).collect())),
        readings.and_then(|it| it.pattern.as_deref()),
    )
}

impl From<&Wanted> for Arg {
    fn from(wanted: &Wanted) -> Self {
        let (form, to_draw, look_of_digits) = match wanted {
            Wanted::Nothing => (None, None, None),
            Wanted::Name { tag_to_draw: None, .. } => (Some("whole"), None, None),
            Wanted::Name { tag_to_draw: Some(tag), .. } => {
                (Some("untagged"), Some(tag.digits), Some(tag.look_of_digits.as_str()))
            }
            Wanted::Placeholder(stem) => (Some("stem"), Some(stem.random_characters), None),
        };
        let (readings, objection) = match wanted {
            Wanted::Name { readings, objection, .. } => (Some(readings), objection.as_ref()),
            _ => (None, None),
        };
        let (name, (readings, pattern)) = (wanted.name(), readings_args(readings));
        composite!(wanted(
            name.map(Name::display),
            name.map(Name::name_key),
            name.map(Name::look_key),
            Arg::VaryingLabel("form", form),
            Objection::arg(objection),
            readings,
            pattern,
            Value::Integer(to_draw.and_then(|count| count.try_into().ok())),
            look_of_digits,
        ))
    }
}
