//! Settings: the named numbers by which rules judge.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Name;

/// A setting as a rule file declares it.
#[derive(Clone, Debug, PartialEq)]
pub struct SettingDeclaration {
    pub name: Name,
    pub default: f64,
    pub least: f64,
    pub most: f64,
    /// What it may differ by, such as "predicate" or "measure". None if a world has one value.
    pub per: Option<Name>,
    pub description: String,
}

/// What an ontology sets a setting to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SettingValues {
    /// In place of the declared default.
    pub value: Option<f64>,
    /// For single predicates or measures.
    pub overrides: BTreeMap<Name, f64>,
}

impl SettingDeclaration {
    pub fn check(&self, value: f64) -> Result<f64, String> {
        let Self { name, least, most, .. } = self;
        if (least..=most).contains(&&value) {
            Ok(value)
        } else {
            Err(format!("{name} must be between {least} and {most}, not {value}"))
        }
    }

    /// The predicate or measure that `text` names, spelt as the rules will meet it.
    pub fn target(&self, text: &str) -> Result<Name, String> {
        match self.per.as_deref() {
            None => Err(format!(
                "{} has one value for the whole world, not one for {text:?}",
                self.name
            )),
            Some("predicate") => Name::predicate(text).map_err(|error| error.to_string()),
            Some(_) => Name::new(text).map_err(|error| error.to_string()),
        }
    }
}

impl SettingValues {
    pub fn extend(&mut self, other: Self) {
        self.value = other.value.or(self.value);
        self.overrides.extend(other.overrides);
    }
}
