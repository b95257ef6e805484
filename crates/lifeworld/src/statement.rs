//! A statement as requests and replies have it.

use lifeworld_kernel::conclude::Row;
use lifeworld_kernel::view;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Statement {
    pub subject: String,
    pub predicate: String,
    pub object: String,
    #[serde(default)]
    pub negated: bool,
}

setters!(Statement { negated: bool });

impl Statement {
    pub fn new(
        subject: impl Into<String>,
        predicate: impl Into<String>,
        object: impl Into<String>,
    ) -> Self {
        Self {
            subject: subject.into(),
            predicate: predicate.into(),
            object: object.into(),
            negated: false,
        }
    }

    /// From the four columns after an id.
    pub(crate) fn in_row(row: Row) -> Self {
        Self::new(row.text(1), row.text(2), row.text(3)).negated(row.flag(4))
    }

    pub(crate) fn read(&self) -> Result<lifeworld_kernel::keys::Statement> {
        let (subject, object) =
            (view::name("subject", &self.subject)?, view::name("object", &self.object)?);
        Ok((subject, view::predicate(&self.predicate)?, object, self.negated))
    }
}

impl std::fmt::Display for Statement {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            formatter,
            "{} {}{} {}",
            self.subject,
            if self.negated { "not " } else { "" },
            self.predicate,
            self.object
        )
    }
}
