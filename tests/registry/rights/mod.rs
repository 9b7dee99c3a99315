//! Who can get a name.

mod disguises;
mod loopholes;
mod lost_names;
mod own_rights;
mod placeholders;
mod sanctions;
mod tags;
mod ways;
