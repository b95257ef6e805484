//! Rules as requests carry them: as text, so that answering one never opens a file.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use lifeworld_core::Ontology;
use lifeworld_rules::{RuleFile, files_under};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Session};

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

    /// The files at `paths`, and those that they include. A folder stands for its `.dl` files.
    pub fn read<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Vec<Self>> {
        let mut sources = Vec::new();
        for path in rule_paths(paths)? {
            sources.extend(Self::read_as(&path, &path.to_string_lossy())?);
        }
        Ok(sources)
    }

    #[doc(hidden)]
    pub fn read_without_includes(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let read = |path: &PathBuf| Ok(Self::read_as(path, &path.to_string_lossy())?.remove(0));
        rule_paths(paths)?.iter().map(read).collect()
    }

    #[doc(hidden)]
    pub fn read_as(path: &Path, name: &str) -> Result<Vec<Self>> {
        let files = RuleFile::read(path, name).map_err(|cause| unreadable(path, cause))?;
        Ok(files.into_iter().map(Self::of).collect())
    }

    #[doc(hidden)]
    pub fn of(file: RuleFile) -> Self {
        Self { name: file.name, text: file.text }
    }

    #[doc(hidden)]
    pub fn file(&self) -> RuleFile {
        RuleFile { name: self.name.clone(), text: self.text.clone() }
    }
}

/// With the rule files under each folder in its place.
pub fn rule_paths<P: AsRef<Path>>(paths: impl IntoIterator<Item = P>) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let path = path.as_ref();
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        let mut inside = files_under(path).map_err(|cause| unreadable(path, cause))?;
        inside.retain(|file| file.extension().is_some_and(|it| it == "dl"));
        if inside.is_empty() {
            return Err(Error::input(format!("there is no .dl file in {}", path.display())));
        }
        files.append(&mut inside);
    }
    Ok(files)
}

fn unreadable(path: &Path, cause: std::io::Error) -> Error {
    Error::input(format!("cannot read {}: {cause}", path.display()))
}

/// Keeps what a request brought in force until it is dropped.
pub struct Applied<'w, T: Default = Vec<RuleSource>>(&'w RefCell<T>, T);

impl Session {
    #[must_use]
    pub fn apply_rules(&self, rules: &[RuleSource]) -> Applied<'_> {
        Applied(&self.request_rules, self.request_rules.replace(rules.to_vec()))
    }

    /// Only for the owner's reads: the ontology says what is sensitive.
    #[must_use]
    pub fn apply_ontology(&self, ontology: Option<Ontology>) -> Applied<'_, Option<Ontology>> {
        Applied(&self.request_ontology, self.request_ontology.replace(ontology))
    }
}

impl<T: Default> Drop for Applied<'_, T> {
    fn drop(&mut self) {
        self.0.replace(std::mem::take(&mut self.1));
    }
}
