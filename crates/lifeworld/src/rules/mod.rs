//! Users' own rules: checking, trying, installing, asking and explaining them, and storing what they derive.

mod check;
mod diff;
mod explain;
mod install;
mod list;
mod query;
mod question;

pub use lifeworld_kernel::RuleSource;

pub use check::{CheckRules, RuleEnvironment, RuleProblem, Severity};
pub use diff::{DiffRules, RuleDifference, RuleEffect, RuleExample, RulesDiff};
pub use explain::{Explain, Explanation, ExplanationLine};
pub use install::InstalledRules;
pub use list::{ListRelations, RelationColumn, RelationInfo};
pub use query::{Answers, Query, RuleCost};
