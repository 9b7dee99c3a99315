//! Current names as a relation for the host's own queries.

use diesel::prelude::*;
use diesel::sql_types::Text;

diesel::table! {
    /// A read-only view of the names that owners have now.
    ///
    /// Filter on `namespace` and on `owner` or `name_key`, which are indexed.
    ///
    /// ```
    /// # include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/support/doctest.rs"));
    /// use name_registry::schema::{current_names, owner_of};
    ///
    /// diesel::table! { characters (id) { id -> BigInt, level -> Integer } }
    /// diesel::allow_tables_to_appear_in_same_query!(characters, current_names);
    ///
    /// # fn main() -> name_registry::Result<()> { doctest(|names, conn, world, account| {
    /// # conn.batch_execute("CREATE TABLE characters AS SELECT 1001::bigint AS id, 60 AS level")?;
    /// let is_its_name = current_names::namespace
    ///     .eq(world.as_str())
    ///     .and(current_names::owner.eq(owner_of("character", characters::id.cast::<diesel::sql_types::Text>())));
    /// let ranking: Vec<(String, i32)> = characters::table
    ///     .inner_join(current_names::table.on(is_its_name))
    ///     .select((current_names::name, characters::level))
    ///     .load(conn)?;
    /// assert_eq!(ranking, [("Arin".to_owned(), 60)]);
    /// # Ok(()) }) }
    /// ```
    name_registry.current_names (namespace, owner) {
        /// As [`Namespace::as_str`](crate::Namespace::as_str) gives it.
        namespace -> Text,
        /// As [`Owner::as_str`](crate::Owner::as_str) gives it; see [`owner_of`](crate::schema::owner_of).
        owner -> Text,
        /// The owner's kind.
        owner_kind -> Text,
        /// The owner's id. Cast it to join from names to the host's table.
        owner_id -> Text,
        /// The display name.
        name -> Text,
        /// As [`Name::name_key`](crate::Name::name_key) gives it. Never show it.
        name_key -> Text,
        /// The name is a placeholder.
        needs_name -> Bool,
        /// The owner's version.
        version -> BigInt,
    }
}

/// The value of [`current_names::owner`] for a kind and an id column that is, or is cast to, text.
pub fn owner_of<Id>(
    kind: &str,
    id: Id,
) -> diesel::dsl::Concat<diesel::dsl::AsExprOf<String, Text>, Id>
where
    Id: Expression<SqlType = Text>,
{
    format!("{kind}:").into_sql::<Text>().concat(id)
}
