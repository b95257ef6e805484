//! Why an intent could not be judged at all. A refusal is a verdict, not an error.

use lifeworld_rules::RulesError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Input(String),
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// From [`Rulebook::inputs`](crate::Rulebook::inputs).
    #[error("{0}")]
    World(Box<dyn std::error::Error + Send + Sync>),
}
