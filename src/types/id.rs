//! Who and where: namespaces, owners, actors and request ids.

use std::str::FromStr;

use uuid::Uuid;

/// A host's id, made with `into()` from an integer, a UUID or text.
///
/// Ids are compared as text, so `1001` and `"1001"` are one id. Implement `From<YourId> for Id` to
/// pass your own id types directly.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Id(String);

macro_rules! ids_from {
    ($($source:ty),*) => {$(
        impl From<$source> for Id {
            fn from(id: $source) -> Self {
                Self(id.to_string())
            }
        }
    )*};
}
ids_from!(i32, i64, u32, u64, Uuid, &str, &String);

impl From<String> for Id {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl Id {
    pub(crate) fn checked(&self, field: Field) -> Result<&str, InvalidInput> {
        field.text(&self.0)
    }

    pub(crate) fn into_text(self) -> String {
        self.0
    }
}

/// Declares a type that is checked text, cheap to clone, and a string to serde.
macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(std::sync::Arc<str>);

        impl $name {
            /// The text form, as the database stores it and as `parse` reads it.
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&self.0)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}

/// Declares a [`checked_text`] type that is a single [`Id`].
macro_rules! single_id {
    ($(#[$doc:meta])* $name:ident, $field:ident) => {
        $crate::types::checked_text!($(#[$doc])* $name);

        impl $name {
            /// Takes an integer, a UUID or text.
            ///
            /// # Errors
            ///
            /// The id is empty, is longer than [`MAX_ID_BYTES`](crate::MAX_ID_BYTES) or has NUL.
            pub fn new(id: impl Into<$crate::Id>) -> Result<Self, $crate::InvalidInput> {
                Ok(Self(id.into().checked($crate::Field::$field)?.into()))
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::InvalidInput;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Ok(Self($crate::Field::$field.text(text)?.into()))
            }
        }
    };
}
pub(crate) use {checked_text, single_id};

use super::{Field, InvalidInput, Result, random};

checked_text! {
    /// Where a name is unique: a scope, such as a world, and a class, such as characters.
    ///
    /// [`Rules`](crate::Rules) belong to the class. A scope needs no set-up, unless you [list your
    /// scopes](crate::PgNameRegistry::with_scopes). If a character and a guild must not have the same name, put them in
    /// one class.
    ///
    /// ```
    /// # use name_registry::Namespace;
    /// let world = Namespace::new("world-1", "character")?;
    /// assert_eq!(world.as_str(), "world-1:character");
    /// # Ok::<(), name_registry::InvalidInput>(())
    /// ```
    Namespace
}

impl Namespace {
    /// Names a namespace.
    ///
    /// # Errors
    ///
    /// A part is empty, is longer than [`MAX_ID_BYTES`](crate::MAX_ID_BYTES) or has NUL, or the
    /// class has `:`.
    pub fn new(scope: impl Into<Id>, class: &str) -> Result<Self, InvalidInput> {
        let class = Field::Class.text(class)?;
        Ok(Self(format!("{}:{class}", scope.into().checked(Field::Scope)?).into()))
    }

    /// The world, region or shard.
    pub fn scope(&self) -> &str {
        self.0.rsplit_once(':').map_or("", |(scope, _)| scope)
    }

    /// What sort of name is kept here.
    pub fn class(&self) -> &str {
        self.0.rsplit_once(':').map_or("", |(_, class)| class)
    }
}

impl FromStr for Namespace {
    type Err = InvalidInput;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (scope, class) =
            text.rsplit_once(':').ok_or(InvalidInput::MissingColon(Field::Class))?;
        Self::new(scope, class)
    }
}

checked_text! {
    /// The thing that has a name. It has a kind, and an id that never changes.
    ///
    /// ```
    /// # use name_registry::Owner;
    /// let character = Owner::new("character", 1001)?;
    /// assert_eq!(character.id_as::<i64>()?, 1001);
    /// assert_eq!(character.as_str(), "character:1001");
    /// # Ok::<(), name_registry::InvalidInput>(())
    /// ```
    Owner
}

impl Owner {
    /// Names an owner.
    ///
    /// # Errors
    ///
    /// A part is empty, is longer than [`MAX_ID_BYTES`](crate::MAX_ID_BYTES) or has NUL, or the
    /// kind has `:`.
    pub fn new(kind: &str, id: impl Into<Id>) -> Result<Self, InvalidInput> {
        let kind = Field::OwnerKind.text(kind)?;
        Ok(Self(format!("{kind}:{}", id.into().checked(Field::OwnerId)?).into()))
    }

    /// What the owner is, such as `character` or `guild`.
    pub fn kind(&self) -> &str {
        self.0.split_once(':').map_or("", |(kind, _)| kind)
    }

    /// The id as text.
    pub fn id(&self) -> &str {
        self.0.split_once(':').map_or("", |(_, id)| id)
    }

    /// The id as the integer or UUID that it was made from.
    ///
    /// # Errors
    ///
    /// The id was made from another type.
    pub fn id_as<T: FromStr>(&self) -> Result<T, InvalidInput> {
        self.id().parse().map_err(|_| InvalidInput::OtherType(Field::OwnerId))
    }
}

impl FromStr for Owner {
    type Err = InvalidInput;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (kind, id) =
            text.split_once(':').ok_or(InvalidInput::MissingColon(Field::OwnerKind))?;
        Self::new(kind, id)
    }
}

single_id! {
    /// The signed-in account that asks. The host authenticates it and checks that it may act for the owner. The
    /// registry cannot check that.
    Actor, Actor
}

impl Actor {
    /// The id as the integer or UUID that it was made from.
    ///
    /// # Errors
    ///
    /// The id was made from another type.
    pub fn id_as<T: FromStr>(&self) -> Result<T, InvalidInput> {
        self.0.parse().map_err(|_| InvalidInput::OtherType(Field::Actor))
    }
}

single_id! {
    /// The host's name for a database that owners live in. The registry only stores it and gives it back, so that the
    /// host knows which database to use.
    WorldId, World
}

/// A number that identifies an owner in every database that it has been in, whatever its ids are there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Passport(pub(crate) Uuid);

impl std::fmt::Display for Passport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Passport {
    type Err = InvalidInput;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().parse().map(Self).map_err(|_| InvalidInput::OtherType(Field::Passport))
    }
}

single_id! {
    /// An id that makes a retry harmless. The client picks a new id for each thing that it wants done, and sends the
    /// same id again if it has had no answer.
    ///
    /// It only has to be unique among one actor's requests in a namespace.
    RequestId, RequestId
}

impl RequestId {
    /// A random id, for a protocol that has no request ids. Make it once for each request, before any loop that
    /// retries. If the client itself asks again, that is a new request, which is refused and not replayed.
    ///
    /// # Errors
    ///
    /// [`Random`](crate::Error::Random).
    pub fn random() -> Result<Self> {
        Ok(Self::new(random::id()?)?)
    }
}
