//! The name policy, through its public API. Nothing here needs a database.

mod adopt;
mod cases;
mod client;
mod conformance;
mod errors;
mod evasions;
mod fast_path;
mod key_options;
mod letters;
mod properties;
mod real_names;
mod stability;
mod support;
mod validation;
mod words;
