//! Tests for rules: plain-text scenarios, and properties checked on generated inputs.
//!
//! A scenario file is parsed into steps that a `Stage` plays. A property generates such steps and
//! plays them the same way, so the scenario saved for a counterexample is exactly what was run.
//! docs/testing-rules.md describes both for users.

mod coverage;
mod expectation;
mod files;
mod junit;
mod literal;
mod proof;
mod property;
mod runner;
mod scenario;
mod spelling;
mod stage;
mod step;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use lifeworld_datalog::diagnostic::counted;

use crate::RulesError;
pub use coverage::RulePlace;
#[doc(hidden)]
pub use files::{name_of, stock_folder, tidy};
pub use property::{Counterexample, PropertyOutcome, PropertyReport, RuleProperty};
pub use runner::{RuleTests, TestOutcome, TestReport};

/// Why tests could not be run at all. A test that fails is a result, not an error.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TestingError {
    #[error("cannot {action} {}: {source}", path.display())]
    Io { action: &'static str, path: PathBuf, source: std::io::Error },
    /// Mistakes in a scenario file or a request, each on a line with its place.
    #[error("{0}")]
    Invalid(String),
    /// The rules do not compile, or their evaluation passed a limit.
    #[error("{0}")]
    Rules(String),
}

impl From<RulesError> for TestingError {
    fn from(error: RulesError) -> Self {
        Self::Rules(error.to_string())
    }
}

impl TestingError {
    fn io(action: &'static str, path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

fn indented(text: &str, spaces: usize) -> String {
    text.lines().map(|line| format!("{:spaces$}{line}", "").trim_end().to_owned() + "\n").collect()
}
