//! Files and folders that only their owner may read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::path::Path;

use crate::Result;
use crate::error::At;

/// Opens `path` for writing, creating it if need be and keeping what it holds.
pub(crate) fn file(path: &Path) -> Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create(true).truncate(false).open(path).at(path)
}

pub fn folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).at(path)
}
