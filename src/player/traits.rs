//! The player's path, as a blocking and an async trait.

/// [`operations!`](crate::registry::operations), for the methods that the two traits have too.
macro_rules! players_path {
    ($(
        $(#[$doc:meta])* $(example: $(#[$example:meta])+)?
        fn $name:ident(&$this:ident, $($arg:ident: $type:ty),*) -> $output:ty { $($body:tt)* }
    )*) => {
        $crate::registry::operations! {$(
            $(#[$doc])* $(example: $(#[$example])+)?
            fn $name(&$this, $($arg: $type),*) -> $output { $($body)* }
        )*}

        /// What a player does with names, over a connection `C`. You only need to import this trait to be generic over
        /// it, for example in a handler whose unit tests pass a fake. It can be used as `dyn`.
        ///
        /// [`PgNameRegistry`](crate::PgNameRegistry) implements it for every diesel PostgreSQL connection, pooled or
        /// not. Any method can fail with a database [`Error`]. The docs of each method list only its refusals.
        pub trait NameRegistry<C: ?Sized> {$(
            $(#[$doc])*
            fn $name(&self, conn: &mut C, $($arg: $type),*) -> Result<$output>;
        )*}

        /// [`NameRegistry`] for async code, with futures that are `Send`.
        ///
        /// [`AsyncPgNameRegistry`](crate::AsyncPgNameRegistry) implements it for every connection `C` of the
        /// [driver](crate::driver) `D`, which you can leave out for diesel-async. A fake implements it with
        /// plain `async fn`s. Be generic over it, since it cannot be used as `dyn`.
        ///
        /// ```
        /// use name_registry::{AsyncNameRegistry, Namespace, Result};
        ///
        /// async fn is_free<C, D>(names: &impl AsyncNameRegistry<C, D>, conn: &mut C, world: &Namespace) -> Result<bool> {
        ///     Ok(names.check(conn, world, "Arin").await?.is_available())
        /// }
        /// ```
        #[cfg(feature = "__async")]
        #[diagnostic::on_unimplemented(
            note = "a bound must name any driver but diesel-async, as in `AsyncNameRegistry<{C}, name_registry::driver::Sqlx>`"
        )]
        pub trait AsyncNameRegistry<C: ?Sized, D = $crate::driver::DieselAsync>: Send + Sync {$(
            $(#[$doc])*
            fn $name(&self, conn: &mut C, $($arg: $type),*) -> impl Future<Output = Result<$output>> + Send;
        )*}

        #[cfg(feature = "diesel")]
        impl<C> NameRegistry<C> for $crate::PgNameRegistry
        where
            C: diesel::connection::LoadConnection<Backend = diesel::pg::Pg>,
        {$(
            fn $name(&self, conn: &mut C, $($arg: $type),*) -> Result<$output> {
                // The inherent method.
                Self::$name(self, conn, $($arg),*)
            }
        )*}

        #[cfg(feature = "__async")]
        impl<C: $crate::driver::AsyncConnection<D>, D> AsyncNameRegistry<C, D> for $crate::AsyncPgNameRegistry {$(
            fn $name(&self, conn: &mut C, $($arg: $type),*) -> impl Future<Output = Result<$output>> + Send {
                Self::$name(self, conn, $($arg),*)
            }
        )*}
    };
}
pub(super) use players_path;
