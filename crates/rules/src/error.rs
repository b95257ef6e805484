//! What can go wrong between the rules' text and their results.

use lifeworld_datalog::diagnostic::Diagnostics;
use lifeworld_datalog::engine::EvalError;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    #[error("{0}")]
    Invalid(Diagnostics),
    #[error(transparent)]
    Evaluation(#[from] EvalError),
    #[error(
        "{file} says that it replaces {target}, but there is no such file; the stock files are {known}"
    )]
    NoSuchStockFile { file: String, target: String, known: String },
    #[error("{first} and {second} both replace {target}")]
    ReplacedTwice { first: String, second: String, target: String },
    #[error("{place}: {problem}")]
    Setting { place: String, problem: String },
    /// Only a replaced stock file can bring this about.
    #[error("the stock relation `{relation}` {problem}")]
    StockRelation { relation: String, problem: String },
}

impl From<Diagnostics> for RulesError {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Invalid(diagnostics)
    }
}

impl RulesError {
    pub(crate) fn stock(relation: &str, problem: impl Into<String>) -> Self {
        Self::StockRelation { relation: relation.to_owned(), problem: problem.into() }
    }
}
