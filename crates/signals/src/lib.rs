//! Numbers over time. No storage, no Datalog, no clock.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.
//!
//! This crate measures and does not judge. It says that a value moved by 4.2%, or that a habit
//! starts 55 minutes later with such a confidence; whether that is an alert or a drift is for
//! rules to say. Every result is a function of the set of inputs, whatever their order.
//!
//! Series and routines share one search for changes, `partition`, and differ in the cost that
//! they give a stretch without one. A daily measure is read in order instead, by `lasting`.

#[cfg(feature = "embeddings")]
pub mod encoder;
pub mod extract;
pub mod lasting;
mod partition;
mod quantity;
mod random;
pub mod routine;
pub mod series;
pub mod stats;
pub mod timeline;
pub mod tracker;
pub mod vectors;
pub mod wording;

pub use quantity::Quantity;
pub use random::Random;
