//! How each write changed beliefs.
//!
//! The changes are a function of the ledger, which `replay` computes: each write is judged by the
//! rules and ontology of its time, with names merged as they are now. The writer stores them as it
//! makes them, so that only an erasure, a merge or something hidden from a role needs a replay.

mod describe;
mod differences;
mod past;
mod read;
mod replay;

pub(crate) use describe::{Act, Behind, describe};
pub(crate) use past::Past;
pub use read::ChangeScope;
pub(crate) use replay::Told;
