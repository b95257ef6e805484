//! Keeping a world sound: checking it, and repairing what is derived.

mod discard;
mod doctor;
mod probes;

pub use doctor::{Checkup, Finding};
