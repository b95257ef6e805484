//! What can stop the planner from answering. "No plan" is an answer, not an error.

use lifeworld_datalog::engine::EvalError;
use lifeworld_rules::RulesError;

use crate::ground::GroundError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Ground(#[from] GroundError),
    #[error(transparent)]
    Rules(#[from] RulesError),
    /// The rules do not agree with the compiled form that the plan was found on.
    #[error("{0}")]
    Replay(String),
}

impl From<EvalError> for Error {
    fn from(error: EvalError) -> Self {
        Self::Rules(error.into())
    }
}
