//! Who can get a name.

mod disguises;
mod loopholes;
mod lost_names;
mod placeholders;
mod sanctions;
mod tags;
mod ways;
