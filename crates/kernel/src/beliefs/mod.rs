//! From claims to facts: deriving them, keeping the stored ones current, and reading them.

mod derive;
mod read;
mod refresh;

pub use derive::{Chunk, Pipeline, canonical};
pub use refresh::distrust;
pub(crate) use refresh::{Touched, refresh};
