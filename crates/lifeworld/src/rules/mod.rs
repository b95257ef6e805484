//! Users' own rules: checking, installing, asking and explaining them, and storing what they derive.

mod check;
mod explain;
mod focus;
mod install;
mod list;
mod outputs;
mod query;
mod source;

pub use check::{CheckRules, RuleProblem, Severity};
pub use explain::{Explain, Explanation, ExplanationLine};
pub(crate) use focus::Focus;
pub use install::InstalledRules;
pub(crate) use install::in_force;
pub use list::{ListRelations, RelationColumn, RelationInfo};
pub(crate) use outputs::{output_tables, store_outputs};
pub use query::{Answers, Query, RuleCost};
pub use source::RuleSource;
