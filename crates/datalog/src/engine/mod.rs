//! The fast evaluator.
//!
//! Fill a [`Database`], [`evaluate`] a program over it, and read the results back. The work is
//! done by four layers, each of which knows only those listed before it:
//!
//! - `store` keeps relations as columns, 32 bits wide where the values fit, with indexes built on
//!   demand in which the rows of one key lie side by side.
//! - `plan` turns one rule into a list of steps, ordered by the sizes of the relations as they are.
//! - `exec` pushes batches of bindings through those steps, so that it interprets once a batch and
//!   spends the rest of its time in tight loops.
//! - `fixpoint` runs plans stratum by stratum, semi-naively, and shares large runs among threads.
//!
//! A relation is a set. The order in which it lists its rows depends on the plan, on the threads
//! and on symbol ids; which rows it holds depends on none of them.

mod database;
mod error;
mod exec;
mod fixpoint;
mod guard;
mod host_memory;
mod options;
mod plan;
mod profile;
mod store;
mod supervisor;
pub(crate) mod tasks;
#[cfg(test)]
pub(crate) mod tests;

pub use database::Database;
pub use error::{EvalError, Limit};
pub use fixpoint::evaluate;
pub(crate) use guard::Guard;
pub use options::{Options, Tuning};
pub use profile::{Profile, RuleProfile};
pub(crate) use store::{Chunk, Slot, Slots, mix};
pub use supervisor::Supervisor;
