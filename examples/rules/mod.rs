//! The one file of rules that every program of a game reads.

use std::path::Path;

use name_registry::PgNameRegistry;

pub const DEFAULT_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/rules/names.toml");

pub fn read(file: &Path) -> Result<PgNameRegistry, String> {
    let in_file = |error: &dyn std::error::Error| format!("{}: {error}", file.display());
    let text = std::fs::read_to_string(file).map_err(|error| in_file(&error))?;
    toml::from_str(&text).map_err(|error| in_file(&error))
}
