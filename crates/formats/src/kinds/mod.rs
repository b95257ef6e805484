//! The kinds of row, one a file.

mod activities;
pub mod claims;
mod entities;
mod events;
mod habits;
mod memory;
mod observations;
mod scenario;

pub use self::observations::OBSERVATIONS;
use crate::rows::RowKind;

/// Where a row fits several equally well, the first wins.
pub static ALL: &[&RowKind] = &[
    &claims::CLAIMS,
    &activities::ACTIVITIES,
    &observations::OBSERVATIONS,
    &scenario::SCENARIOS,
    &events::EVENTS,
    &entities::ENTITIES,
    &memory::ENTITIES,
    &memory::RELATIONS,
];
