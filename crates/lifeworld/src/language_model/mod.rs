//! What an optional language model is asked: to narrate, propose, advise and judge.
//!
//! A model reads only what an agent may see, its answers are held to a schema, and nothing that it
//! says becomes a fact on its word.

mod delegate;
mod judge;
mod model;
mod narrate;
mod propose;
mod schema;

pub use self::delegate::{Advice, Delegation};
pub use self::model::{LanguageModel, ModelQuestion};
pub use self::narrate::{Contradiction, Narrate, Narration};
pub use self::propose::{ProposeClaims, ProposedClaims};
