//! Single values, in the many ways that people and programs write them.

pub mod cell;
pub mod conventions;
pub mod dates;
pub mod numbers;
