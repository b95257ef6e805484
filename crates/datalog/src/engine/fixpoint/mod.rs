//! Evaluates a program, stratum by stratum.

mod collector;
mod equivalence;
mod evaluation;
mod factor;
mod nested;
mod partition;
mod recursion;
mod schedule;
mod stratum;
mod subsumption;
mod target;
mod widths;

pub use schedule::evaluate;
