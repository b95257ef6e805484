//! Small files beside the data, each replaced whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::dataset::sync;
use crate::error::At;
use crate::{Error, Result, private};

/// None if there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        json => serde_json::from_slice(&json.at(path)?)
            .map_err(|cause| Error::Damaged { path: path.to_owned(), cause: cause.to_string() }),
    }
}

/// The caller holds the lock of the folder that `path` is in.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string(value).map_err(io::Error::other).at(path)?;
    replace(path, &path.with_file_name(".draft"), &json)
}

pub(super) fn replace(path: &Path, draft: &Path, text: &str) -> Result<()> {
    let mut file = private::file(draft)?;
    file.set_len(0)
        .and_then(|()| writeln!(file, "{text}"))
        .and_then(|()| file.sync_all())
        .at(path)?;
    fs::rename(draft, path).at(path)?;
    path.parent().map_or(Ok(()), sync)
}
