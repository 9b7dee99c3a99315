//! Who can get a name.

mod disguises;
mod field_sizes;
mod loopholes;
mod lost_names;
mod mark_order;
mod mixed_scripts;
mod own_rights;
mod placeholders;
mod sanctions;
mod tags;
mod ways;
