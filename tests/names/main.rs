//! The name policy, through its public API. Nothing here needs a database.

mod adopt;
mod cases;
mod client;
mod conformance;
mod errors;
mod evasions;
mod fast_path;
mod field_sizes;
#[path = "../support/filters.rs"]
mod filters;
mod key_options;
mod letters;
mod mark_order;
mod mixed_scripts;
mod properties;
mod real_names;
mod stability;
mod support;
mod validation;
mod word_lists;
mod words;
