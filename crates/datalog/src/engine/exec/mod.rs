//! Runs a plan's steps on batches of bindings.
//!
//! A step that cannot multiply rows works on its batch in place. One that can fills a batch of its
//! own and runs the remaining steps on it whenever it is full, so memory stays bounded however
//! large a join is.

mod aggregate;
mod compute;
mod intersect;
mod join;
mod machine;
mod matches;

pub(crate) use machine::{Context, Machine, Sink};
