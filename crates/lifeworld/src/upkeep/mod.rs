//! Keeping a world sound: checking it, repairing what is derived, and backing it up.

mod backup;
mod discard;
mod doctor;
mod probes;

pub use backup::Backup;
pub(crate) use backup::{existing_backups, noted_backups, remove_partial_backups};
pub use doctor::{Checkup, Finding};
