//! Rules as requests carry them: as text, so that answering one never opens a file.

use std::path::{Path, PathBuf};

use lifeworld_rules::{RuleFile, files_under};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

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
