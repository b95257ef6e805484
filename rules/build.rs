//! Lists every rule file of this package, so that a new one needs no registering.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let mut names = Vec::new();
    collect(&root, "", &mut names)?;
    names.sort();
    let entry = |name| {
        format!(
            "(\"stock/{name}\", include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{name}\"))),\n"
        )
    };
    let entries: String = names.iter().map(entry).collect();
    fs::write(Path::new(&env::var("OUT_DIR")?).join("files.rs"), format!("&[\n{entries}]"))?;
    Ok(())
}

fn collect(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() && name != "target" {
            collect(&entry.path(), &format!("{name}/"), names)?;
        } else if name.ends_with(".dl") {
            names.push(name);
        }
    }
    Ok(())
}
