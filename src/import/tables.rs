//! The columns that imports copy into.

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
        mapped_as -> Nullable<Text>,
        version -> Nullable<BigInt>,
        renamed_at -> Nullable<Timestamptz>,
        needs_name -> Bool,
        fault -> Nullable<Text>,
        fault_message -> Nullable<Text>,
        is_late -> Bool,
        fate -> Text,
        is_reported -> Bool,
        target_is_live -> Bool,
    }
}
