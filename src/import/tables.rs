//! The columns that imports copy into and read. An enum column reads as its label.

diesel::table! {
    name_registry.import_rows (namespace, job, position) {
        namespace -> Text,
        job -> Text,
        position -> BigInt,
        rank -> BigInt,
        origin -> Text,
        owner -> Nullable<Text>,
        name -> Nullable<Text>,
        name_key -> Nullable<Text>,
        look_key -> Nullable<Text>,
        peer_namespace -> Nullable<Text>,
        peer_owner -> Nullable<Text>,
        version -> Nullable<BigInt>,
        renamed_at -> Nullable<Timestamptz>,
        needs_name -> Bool,
        fault -> Nullable<Text>,
        fault_message -> Nullable<Text>,
        id_conflict -> Nullable<Text>,
        name_conflict -> Nullable<Text>,
        has_twin -> Bool,
        is_late -> Bool,
        new_name -> Nullable<Text>,
        fate -> Text,
        given_name -> Nullable<Text>,
        is_reported -> Bool,
        target_is_live -> Bool,
    }
}

diesel::table! {
    name_registry.owners (namespace, owner) {
        namespace -> Text,
        owner -> Text,
        version -> BigInt,
        state -> Text,
        name -> Nullable<Text>,
        needs_name -> Bool,
        renamed_at -> Nullable<Timestamptz>,
    }
}

diesel::table! {
    name_registry.claims (namespace, name_key, kind, actor) {
        namespace -> Text,
        name_key -> Text,
        kind -> Text,
        actor -> Text,
        name -> Text,
    }
}

diesel::table! {
    name_registry.imports (namespace, job) {
        namespace -> Text,
        job -> Text,
        label -> Text,
    }
}
