//! Files as every topic takes them, and what came of a write.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;

/// A file to read. Its format and kind are told from its content.
#[derive(Clone, Debug)]
pub struct Input(Source);

#[derive(Clone, Debug)]
enum Source {
    Path(PathBuf),
    Open(lifeworld_formats::Input),
}

impl Input {
    pub fn path(path: impl AsRef<Path>) -> Self {
        Self(Source::Path(path.as_ref().to_owned()))
    }

    /// A file's content, with the name that messages should call it by.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self(Source::Open(lifeworld_formats::Input::from_bytes(&name.into(), bytes)))
    }

    /// Reads `reader` to its end, into a temporary file if it is large.
    pub fn reader(name: &str, reader: impl std::io::Read) -> Result<Self> {
        Ok(Self(Source::Open(lifeworld_formats::Input::from_reader(name, reader)?)))
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        if let Source::Path(path) = &self.0 { Some(path) } else { None }
    }

    pub(crate) fn open(self) -> Result<(String, lifeworld_formats::Input)> {
        let input = match self.0 {
            Source::Path(path) => lifeworld_formats::Input::open(path)?,
            Source::Open(input) => input,
        };
        Ok((input.name().to_owned(), input))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ingested {
    /// Claims and other entries that were new.
    pub added: usize,
    /// Those that the ledger had already.
    pub duplicates: usize,
    /// Observations, activities and entities that replace what an earlier ingest said.
    #[serde(default)]
    pub revised: usize,
    /// Claims and other entries that were taken back.
    #[serde(default)]
    pub retracted: usize,
    /// Events of a calendar that were cancelled, in whole or in part.
    #[serde(default)]
    pub cancelled: usize,
    pub skipped: Vec<SkippedRow>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct SkippedRow {
    pub file: String,
    /// From 1. In Parquet, the row's number.
    pub line: u64,
    /// The column, the value and the cause.
    pub reason: String,
}
