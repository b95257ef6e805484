//! What a request brings with it. Its views own a copy, so a session keeps nothing of it.

use lifeworld_core::Ontology;

use crate::RuleSource;

#[derive(Clone, Debug, Default)]
pub struct Request {
    /// They apply beside the installed ones.
    pub rules: Vec<RuleSource>,
    /// It is tried in place of the world's own. Only for the owner, since it says what is sensitive.
    pub ontology: Option<Ontology>,
    /// It reads for a prompt or a model, so even the owner's views are masked, as for `agent`.
    pub as_agent: bool,
}

impl Request {
    pub const AS_AGENT: Self = Self { rules: Vec::new(), ontology: None, as_agent: true };

    pub fn with_rules(rules: &[RuleSource]) -> Self {
        Self { rules: rules.to_vec(), ..Self::default() }
    }
}
