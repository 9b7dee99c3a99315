//! Who can get a name.

mod disguises;
mod loopholes;
mod tags;
mod ways;
