//! The columns that diesel's query builder reads. An enum column reads as its label.

use super::view::current_names;

diesel::table! {
    name_registry.namespaces (namespace) {
        namespace -> Text,
        key_scheme -> Text,
        state -> Text,
        successor -> Nullable<Text>,
    }
}

diesel::table! {
    name_registry.changes (namespace, owner, version) {
        namespace -> Text,
        owner -> Text,
        version -> BigInt,
        kind -> Text,
        old_name -> Nullable<Text>,
        new_name -> Nullable<Text>,
        needs_name -> Bool,
        actor -> Nullable<Text>,
        reason -> Nullable<Text>,
        peer_namespace -> Nullable<Text>,
        peer_owner -> Nullable<Text>,
        changed_at -> Timestamptz,
        position -> Nullable<BigInt>,
    }
}

diesel::allow_tables_to_appear_in_same_query!(namespaces, current_names);
