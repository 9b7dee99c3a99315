//! Giving a call that is written once a blocking and an async form, with the same docs.

/// Declares public methods on both registries, which gain the connection as their first argument.
///
/// A body is `in namespace => op`, or the op alone when it is not about a single namespace. The op is an
/// [`Op`](crate::db::Op) or a `Result` of one: a statement and the decoding of its rows.
macro_rules! operations {
    ($(
        $(#[$doc:meta])* $(example: $(#[$example:meta])+)?
        fn $name:ident$(<$life:lifetime>)?(&$this:ident $(, $arg:ident: $type:ty)* $(,)?) -> $output:ty {
            $(in $namespace:expr =>)? $op:expr
        }
    )*) => {
        $crate::registry::both_ways! { methods $(
            $(#[$doc])* $(example: $(#[$example])+)?
            blocking: pub fn $name<$($life,)? C>(&$this, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
            {
                $crate::db::block_on($crate::registry::start!($this, conn, $name, $(in $namespace =>)? $op))
            }
            async: pub async fn $name<$($life,)? C, D>(&$this, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: $crate::driver::AsyncConnection<D>,
            {
                $crate::registry::start!($this, conn, $name, $(in $namespace =>)? $op).await
            }
        )* }
    };
}

/// The future of one operation, which does not begin if its class or its scope is unknown.
macro_rules! start {
    ($this:ident, $conn:ident, $name:ident, $(in $namespace:expr =>)? $op:expr) => {{
        let namespace = None$(.or(Some($namespace)))?;
        let admitted = $this.rulebook.admit(namespace).map_err($crate::Error::from);
        let trace = $crate::db::Trace::new(stringify!($name), namespace);
        $crate::db::run($conn, trace, admitted.and_then(|()| $op.into()))
    }};
}

/// Puts the same docs on a blocking function and its async twin, and puts each function under its features. Only the
/// blocking function shows the `example:`, which is written for it. After the word `methods`, the functions become
/// methods of the two registries.
macro_rules! both_ways {
    (methods $($(#[$doc:meta])* $(example: $(#[$example:meta])+)? blocking: $blocking:item async: $twin:item)*) => {
        #[cfg(feature = "diesel")]
        impl $crate::PgNameRegistry {
            $($(#[$doc])* $(#[doc = ""] #[doc = " # Examples"] #[doc = ""] $(#[$example])+)? $blocking)*
        }

        #[cfg(feature = "__async")]
        impl $crate::AsyncPgNameRegistry {
            $($(#[$doc])* $twin)*
        }
    };
    ($($(#[$doc:meta])* $(example: $(#[$example:meta])+)? blocking: $blocking:item async: $twin:item)*) => {$(
        #[cfg(feature = "diesel")]
        $(#[$doc])* $(#[doc = ""] #[doc = " # Examples"] #[doc = ""] $(#[$example])+)? $blocking

        #[cfg(feature = "__async")]
        $(#[$doc])* $twin
    )*};
}

pub(crate) use {both_ways, operations, start};
