//! The relations that rules and questions can use.

use lifeworld_core::Order as _;
use lifeworld_datalog::program::Column;
use lifeworld_kernel::Request;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RuleSource;
use crate::{Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ListRelations {
    /// Only those with this in their name, a column's name or their comment, in any case.
    pub containing: Option<String>,
    /// Those whose name starts with `_` too. The stock ones among them may change in any release.
    pub internal: bool,
    /// Rules to apply beside the installed ones.
    pub rules: Vec<RuleSource>,
}

setters!(ListRelations { internal: bool, rules: Vec<RuleSource>; some containing: String });

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RelationInfo {
    pub name: String,
    pub columns: Vec<RelationColumn>,
    /// The comment above its declaration.
    pub doc: String,
    pub file: String,
    pub line: usize,
    pub stock: bool,
    /// Whether it has `.output`.
    pub output: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RelationColumn {
    pub name: String,
    /// As declared, such as `symbol`, `float` or `Time`.
    #[serde(rename = "type")]
    pub type_name: String,
}

impl RelationColumn {
    pub(super) fn of(column: &Column) -> Self {
        Self { name: column.name.clone(), type_name: column.type_name.clone() }
    }
}

impl World {
    /// File by file, from `holds` and its kin to the users' own. A stock relation that a user's hides is left out.
    pub fn relations(&self, request: &ListRelations) -> Result<Vec<RelationInfo>> {
        let view = self.session.view_for(Request::with_rules(&request.rules))?;
        let program = view.setup.pack()?.program();
        let wanted = request.containing.as_deref().unwrap_or_default().to_lowercase();
        let mut listed = Vec::new();
        for (id, relation) in program.relations.iter().enumerate() {
            let internal = relation.name.starts_with('_') && !request.internal;
            let hidden =
                relation.is_generated() || program.relation_named(&relation.name) != Some(id);
            let texts = [relation.signature(), relation.doc.clone()];
            if internal || hidden || !texts.iter().any(|text| text.to_lowercase().contains(&wanted))
            {
                continue;
            }
            let file = &program.files[relation.span.file];
            listed.push(RelationInfo {
                name: relation.name.clone(),
                columns: relation.columns.iter().map(RelationColumn::of).collect(),
                doc: relation.doc.clone(),
                file: file.name.clone(),
                line: file.position(relation.span.start).0,
                stock: program.is_library(id),
                output: !relation.outputs.is_empty(),
            });
        }
        listed.order_by_key(|relation| relation.file != "stock/present.dl");
        Ok(listed)
    }
}
