//! What a snapshot was derived with beside the ledger, kept so that it can be derived again.

use std::path::Path;

use lifeworld_kernel::Session;
use lifeworld_kernel::installed::{Installation, file_name};
use lifeworld_kernel::write::Writer;
use lifeworld_planner::WorkspaceFile;
use lifeworld_storage::snapshot::Manifest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorKind, Result, RuleSource};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Given {
    pub rules: Vec<RuleSource>,
    /// The goals and actions.
    pub workspace: Vec<WorkspaceFile>,
}

impl Given {
    pub fn new(session: &Session, rules: &[RuleSource]) -> Self {
        Self { rules: rules.to_vec(), workspace: crate::planning::stateless_files(session) }
    }

    pub fn of(manifest: &Manifest) -> Result<Self> {
        let given = Option::deserialize(&manifest.given).map_err(|cause| {
            let fault =
                format!("the manifest of snapshot {} is damaged: {cause}", manifest.snapshot);
            Error::new(ErrorKind::Storage, fault)
        })?;
        Ok(given.unwrap_or_default())
    }

    pub fn to_json(&self) -> Value {
        if *self == Self::default() { Value::Null } else { serde_json::json!(self) }
    }

    /// Each rule file stands in for an installed one of its name, as it did when it was given.
    pub fn install_rules(&self, writer: &mut Writer) -> Result<()> {
        let name = |file: &RuleSource| file_name(Path::new(&file.name));
        for name_of_one in self.rules.iter().map(name) {
            let files = self.rules.iter().filter(|it| name(it) == name_of_one).cloned().collect();
            writer.add(&Installation { name: name_of_one, files })?;
        }
        Ok(())
    }
}
