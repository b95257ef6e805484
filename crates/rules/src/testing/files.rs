//! Finding scenario files and the rules that they test.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use lifeworld_core::Zone;

use super::TestingError;
use crate::disk::{files_under, read_text};
pub use crate::includes::tidy;
use crate::{Pack, RuleFile};

const MOST_BYTES: usize = 16 << 20;

/// The scenario files and the rule files that some paths name or hold.
#[derive(Default)]
pub struct Found {
    pub scenarios: BTreeSet<PathBuf>,
    pub rules: BTreeSet<PathBuf>,
}

impl Found {
    pub fn under(paths: &[PathBuf]) -> Result<Self, TestingError> {
        let mut found = Self::default();
        for path in paths.iter().map(|path| tidy(path)) {
            if fs::metadata(&path).map_err(TestingError::io("read", &path))?.is_dir() {
                found.walk(&path)?;
            } else if has_extension(&path, "dl") {
                found
                    .scenarios
                    .extend(Some(path.with_extension("test")).filter(|beside| beside.is_file()));
                found.rules.insert(path);
            } else {
                found.scenarios.insert(path);
            }
        }
        Ok(found)
    }

    fn walk(&mut self, folder: &Path) -> Result<(), TestingError> {
        for path in files_under(folder).map_err(TestingError::io("read", folder))? {
            if has_extension(&path, "test") {
                self.scenarios.insert(path);
            } else if has_extension(&path, "dl") {
                self.rules.insert(path);
            }
        }
        Ok(())
    }
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

pub fn read(path: &Path) -> Result<String, TestingError> {
    read_text(path, MOST_BYTES).map_err(TestingError::io("read", path))
}

/// Replaces a file in one move, so that a full disk cannot leave half of it.
pub fn write(path: &Path, text: &str) -> Result<(), TestingError> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = target.with_extension(format!("{}.tmp", std::process::id()));
    let writing = fs::write(&draft, text).and_then(|()| {
        if let Ok(old) = fs::metadata(&target) {
            fs::set_permissions(&draft, old.permissions())?;
        }
        fs::rename(&draft, &target)
    });
    writing.inspect_err(|_| drop(fs::remove_file(&draft))).map_err(TestingError::io("write", path))
}

/// The folder of the stock pack's sources, if `path` is inside it. Its files then stand in for the
/// embedded ones, so that whoever edits them need not rebuild to test them.
pub fn stock_folder(path: &Path) -> Option<PathBuf> {
    let is_stock = |folder: &&Path| {
        ["ledger.dl", "beliefs/verdicts.dl"].iter().all(|file| folder.join(file).is_file())
    };
    std::path::absolute(path)
        .ok()
        .map(|path| tidy(&path))?
        .ancestors()
        .find(is_stock)
        .map(Path::to_owned)
}

/// What a compiled program calls this rule file.
pub fn name_of(path: &Path) -> String {
    let inside = || {
        let (folder, path) = (stock_folder(path)?, tidy(&std::path::absolute(path).ok()?));
        let parts: Vec<_> =
            path.strip_prefix(folder).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        Some(format!("stock/{}", parts.join("/")))
    };
    inside().unwrap_or_else(|| path.display().to_string())
}

/// Compiles the rule files at `paths`, and then `inline`, for the scenario or program at `origin`.
pub fn compile(
    origin: &Path,
    paths: &[PathBuf],
    inline: Option<RuleFile>,
    zone: &Zone,
) -> Result<Pack, TestingError> {
    let load =
        |path: &PathBuf| Ok::<_, TestingError>(RuleFile { name: name_of(path), text: read(path)? });
    let stock = match stock_folder(origin) {
        Some(folder) => {
            Found::under(&[folder])?.rules.iter().map(load).collect::<Result<_, _>>()?
        }
        None => RuleFile::stock(),
    };
    let mut files = Vec::new();
    for path in paths {
        files.extend(RuleFile::read(path, &name_of(path)).map_err(TestingError::io("read", path))?);
    }
    files.retain(|file| !stock.contains(file));
    files.extend(inline);
    Ok(Pack::compile_with(stock, &files, zone)?)
}
