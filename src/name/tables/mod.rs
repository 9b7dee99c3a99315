//! Unicode 16 data, made by the `generate` module and committed.

#[rustfmt::skip]
pub(super) mod confusables;
#[rustfmt::skip]
pub(super) mod fast;
#[rustfmt::skip]
#[allow(clippy::unreadable_literal)]
pub(super) mod properties;
#[rustfmt::skip]
pub(super) mod simplified;

#[cfg(test)]
mod generate;
