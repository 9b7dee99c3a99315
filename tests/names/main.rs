//! The name policy, through its public API. Nothing here needs a database.

mod cases;
mod support;
