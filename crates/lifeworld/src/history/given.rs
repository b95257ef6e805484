//! What a snapshot was derived with beside the ledger, kept so that it can be derived again.

use std::path::Path;

use lifeworld_kernel::Session;
use lifeworld_kernel::installed::{Installation, file_name};
use lifeworld_kernel::write::Writer;
use lifeworld_planner::WorkspaceFile;
use lifeworld_storage::snapshot::Manifest;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, ErrorKind, Result, RuleSource, World, planning};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Given {
    pub rules: Vec<RuleSource>,
    /// The goals and actions.
    pub workspace: Vec<WorkspaceFile>,
    /// The world state. It is JSON text, since a state may be nested as deep as a manifest can be.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<String>,
}

impl Given {
    pub fn new(session: &Session, rules: &[RuleSource]) -> Self {
        let workspace = planning::workspace(session).map_or_else(Vec::new, |it| it.files.clone());
        let state = Some(planning::state(session)).filter(|it| !it.is_null());
        Self { rules: rules.to_vec(), workspace, state: state.map(Value::to_string) }
    }

    pub fn attach_to(&self, world: &mut World) -> Result<()> {
        world.attach_workspace(&self.workspace)?;
        self.parsed_state()?.map_or(Ok(()), |state| world.set_state(state))
    }

    /// Takes out of the state each key, value and item of a list that mentions what is erased.
    /// False if there is none.
    pub fn erase_in_state(&mut self, mentions: &dyn Fn(&str) -> bool) -> Result<bool> {
        let Some(mut state) = self.parsed_state()?.filter(|it| has(it, mentions)) else {
            return Ok(false);
        };
        remove(&mut state, mentions);
        self.state = Some(state.to_string());
        Ok(true)
    }

    fn parsed_state(&self) -> Result<Option<Value>> {
        let state = self.state.as_deref().map(serde_json::from_str).transpose();
        state.map_err(|it| Error::new(ErrorKind::Storage, format!("a state is damaged: {it}")))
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

fn has(value: &Value, mentions: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => mentions(text),
        Value::Array(items) => items.iter().any(|it| has(it, mentions)),
        Value::Object(map) => map.iter().any(|(key, it)| mentions(key) || has(it, mentions)),
        _ => false,
    }
}

fn remove(value: &mut Value, mentions: &dyn Fn(&str) -> bool) {
    match value {
        Value::Array(items) => items.retain(|it| !has(it, mentions)),
        Value::Object(map) => {
            map.retain(|key, it| !mentions(key) && !it.as_str().is_some_and(mentions));
            map.values_mut().for_each(|it| remove(it, mentions));
        }
        _ => {}
    }
}
