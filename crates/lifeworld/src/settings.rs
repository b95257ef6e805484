//! The numbers by which a world's rules judge.

use std::collections::BTreeMap;

use lifeworld_rules::declared_settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Result, World};

/// A number that a rule file declares, and that an ontology file may set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Setting {
    pub name: String,
    /// The ontology's value, or else the default.
    pub value: f64,
    pub default: f64,
    pub least: f64,
    pub most: f64,
    /// What it may differ by, such as `predicate` or `measure`.
    pub per: Option<String>,
    /// The predicates or measures that have a value of their own.
    pub overrides: BTreeMap<String, f64>,
    pub description: String,
}

impl World {
    /// The settings of the stock rules and of the installed ones, by name.
    pub fn settings(&self) -> Result<Vec<Setting>> {
        let setup = self.view()?.setup;
        let declared = declared_settings(setup.pack()?.program())?;
        let settings = declared.into_iter().map(|it| {
            let set = setup.ontology.settings.get(&it.name).cloned().unwrap_or_default();
            Setting {
                name: it.name.to_string(),
                value: set.value.unwrap_or(it.default),
                default: it.default,
                least: it.least,
                most: it.most,
                per: it.per.map(|per| per.to_string()),
                overrides: set
                    .overrides
                    .iter()
                    .map(|(to, value)| (to.to_string(), *value))
                    .collect(),
                description: it.description,
            }
        });
        Ok(settings.collect())
    }
}
