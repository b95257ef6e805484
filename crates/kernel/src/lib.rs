//! What every topic of lifeworld is built on: one way in, one way out, and the stored beliefs.
//!
//! Every write goes through a [`write::Writer`] and every read through a [`view::View`], both opened
//! from a [`Session`]. The kernel knows no topic: each describes itself with a [`Topic`].

pub mod beliefs;
pub mod changes;
pub mod conclude;
mod current;
mod digests;
mod error;
pub mod feeds;
pub mod focus;
pub mod index;
pub mod installed;
pub mod keys;
mod lookup;
pub mod mask;
mod memo;
pub mod names;
pub mod order;
pub mod packs;
pub mod policy;
mod pool;
mod progress;
mod reading;
mod repeats;
mod request;
pub mod rule_source;
mod session;
pub mod setup;
mod statements;
pub mod statistics;
pub mod step;
pub mod topic;
pub mod view;
pub mod write;

pub use error::{Error, ErrorKind, Result};
pub use progress::Progress;
pub use request::Request;
pub use rule_source::RuleSource;
pub use session::{AGENT, Session};
pub use topic::Topic;
