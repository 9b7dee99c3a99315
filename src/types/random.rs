//! Numbers from the operating system's generator.

use std::time::Duration;

use super::{Error, Result};

pub(crate) fn fill(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|source| Error::Random(Box::new(source)))
}

pub(crate) fn id() -> Result<uuid::Uuid> {
    let mut bytes = [0; 16];
    fill(&mut bytes)?;
    Ok(uuid::Builder::from_random_bytes(bytes).into_uuid())
}

/// From 0 to `max`. The bounds used here are so far below 2^64 that the bias is negligible.
pub(crate) fn up_to(max: u64) -> Result<u64> {
    let mut bytes = [0; 8];
    fill(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes) % max.saturating_add(1))
}

pub(crate) fn between(shortest: Duration, longest: Duration) -> Result<Duration> {
    let spread = u64::try_from(longest.saturating_sub(shortest).as_micros()).unwrap_or(u64::MAX);
    Ok(shortest.saturating_add(Duration::from_micros(up_to(spread)?)))
}
