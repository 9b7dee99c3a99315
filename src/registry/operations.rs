//! Giving an operation, written once, a blocking and an async method.

/// Declares public methods on both registries, which gain the connection as their first argument.
///
/// A body is `in namespace => op`, or the op alone when it has no one namespace. The op is an
/// [`Op`](crate::db::Op) or a `Result` of one: a statement and the decoding of its rows.
macro_rules! operations {
    ($(
        $(#[$doc:meta])*
        fn $name:ident$(<$life:lifetime>)?(&$this:ident, $($arg:ident: $type:ty),* $(,)?) -> $output:ty {
            $(in $namespace:expr =>)? $op:expr
        }
    )*) => {
        impl $crate::PgNameRegistry {$(
            $(#[$doc])*
            pub fn $name<$($life,)? C>(&$this, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
            {
                let (trace, op) = $crate::registry::traced!($this, $name, $(in $namespace =>)? $op);
                $crate::db::blocking::run(conn, &trace, op)
            }
        )*}

        $crate::registry::async_operations! {
            PgNameRegistry: $(fn $name$(<$life>)?(&$this, $($arg: $type),*) -> $output { $(in $namespace =>)? $op })*
        }
    };
}

/// The async half of [`operations!`]. Its docs point at the methods of `$blocking`.
macro_rules! async_operations {
    ($blocking:ident: $(
        fn $name:ident$(<$life:lifetime>)?(&$this:ident, $($arg:ident: $type:ty),*) -> $output:ty {
            $(in $namespace:expr =>)? $op:expr
        }
    )*) => {
        #[cfg(feature = "async")]
        impl $crate::AsyncPgNameRegistry {$(
            #[doc = concat!(
                "[`", stringify!($name), "`](crate::", stringify!($blocking), "::", stringify!($name),
                ") on a `diesel-async` connection.\n\n# Errors\n\nThe same.",
            )]
            pub async fn $name<$($life,)? C>(&$this, conn: &mut C, $($arg: $type),*) -> $crate::Result<$output>
            where
                C: diesel_async::AsyncConnection<Backend = diesel::pg::Pg>,
            {
                let (trace, op) = $crate::registry::traced!($this, $name, $(in $namespace =>)? $op);
                $crate::db::asynchronous::run(conn, &trace, op).await
            }
        )*}
    };
}

/// The span of a call, and its op unless its class is unknown.
macro_rules! traced {
    ($this:ident, $name:ident, $(in $namespace:expr =>)? $op:expr) => {{
        let namespace = None$(.or(Some($namespace)))?;
        let admitted = $this.rulebook.admit(namespace).map_err($crate::Error::from);
        ($crate::db::Trace::new(stringify!($name), namespace), admitted.and_then(|()| $op.into()))
    }};
}

pub(crate) use {async_operations, operations, traced};
