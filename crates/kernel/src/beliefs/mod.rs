//! From claims to facts: deriving them, keeping the stored ones current, and reading them.

mod derive;
mod erased;
mod export;
mod new_keys;
mod read;
mod refresh;
mod rows;
mod stretch;
mod trust;
mod update;

pub use derive::canonical;
pub use export::Portion;
pub(crate) use new_keys::{Arrival, store_and_derive};
pub use refresh::distrust;
pub(crate) use refresh::{Touched, refresh};
pub(crate) use stretch::{Axis, Stretch, spans_of};
pub(crate) use update::ids_in;
