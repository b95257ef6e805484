//! Planning tasks in PDDL: STRIPS with typing, constants, equality, negative preconditions and
//! action costs. Anything else is refused by name.
//!
//! They go through the same grounder and search as a workspace does, which lets the planner be
//! held against published tasks.

mod domain;
mod formula;
mod model;
mod problem;
mod solve;
mod syntax;
#[cfg(test)]
mod tests;

pub use model::Pddl;
pub use solve::Grounded;
