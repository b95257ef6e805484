//! Finding and reading the text files that rules and their tests are written in.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use lifeworld_core::Order as _;

use crate::includes::tidy;

/// Every file under `folder`, in order of name, but for hidden ones and the output of build tools.
/// Links to folders are not followed, since they could form a loop.
pub fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = tidy(&entry.path());
        if entry.file_name().as_encoded_bytes().starts_with(b".") {
            continue;
        } else if !entry.file_type()?.is_dir() {
            files.push(path);
        } else if !path.join("CACHEDIR.TAG").exists() {
            files.extend(files_under(&path)?);
        }
    }
    files.order();
    Ok(files)
}

pub fn read_text(path: &Path, most_bytes: usize) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most_bytes as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > most_bytes {
        return Err(io::Error::other(format!("it is larger than {} MiB", most_bytes >> 20)));
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        io::Error::other(format!("line {line} is not UTF-8; save the file in that encoding"))
    })?;
    // Where lines end in a carriage return alone, the first comment would swallow the file.
    Ok(if text.contains('\n') { text } else { text.replace('\r', "\n") })
}
