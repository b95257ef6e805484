//! Rules as requests carry them: as text, so that answering one never opens a file.

use std::path::Path;

use lifeworld_rules::RuleFile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, World};

/// The text of one rule file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RuleSource {
    /// What errors, proofs and `.include` call it.
    pub name: String,
    pub text: String,
}

impl RuleSource {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), text: text.into() }
    }

    /// The files at `paths`, and those that they include.
    pub fn read<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Vec<Self>> {
        let mut sources = Vec::new();
        for path in paths {
            sources.extend(Self::read_as(path.as_ref(), &path.as_ref().to_string_lossy())?);
        }
        Ok(sources)
    }

    pub(super) fn read_as(path: &Path, name: &str) -> Result<Vec<Self>> {
        let files = RuleFile::read(path, name)
            .map_err(|cause| Error::input(format!("cannot read {}: {cause}", path.display())))?;
        Ok(files.into_iter().map(Self::of).collect())
    }

    pub(super) fn of(file: RuleFile) -> Self {
        Self { name: file.name, text: file.text }
    }

    pub(super) fn file(&self) -> RuleFile {
        RuleFile { name: self.name.clone(), text: self.text.clone() }
    }
}

/// Keeps a request's rules in force until it is dropped.
pub(crate) struct Applied<'w>(&'w World, Vec<RuleSource>);

impl World {
    #[must_use]
    pub(crate) fn apply_rules(&self, rules: &[RuleSource]) -> Applied<'_> {
        Applied(self, self.passing_rules.replace(rules.to_vec()))
    }
}

impl Drop for Applied<'_> {
    fn drop(&mut self) {
        self.0.passing_rules.replace(std::mem::take(&mut self.1));
    }
}
