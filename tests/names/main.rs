//! The name policy, through its public API. Nothing here needs a database.

mod adopt;
mod cases;
mod conformance;
mod errors;
mod fast_path;
mod key_options;
mod properties;
mod real_names;
mod stability;
mod support;
mod validation;
mod words;
