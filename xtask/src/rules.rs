//! Checks, tests and property-tests a folder of rules.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use crate::{Result, shell};

#[derive(clap::Args)]
pub struct Args {
    /// Rule files and their scenarios [default: the stock pack]
    folder: Option<PathBuf>,
    /// The seed of the generated inputs [default: a new one each time]
    #[arg(long)]
    seed: Option<u64>,
    #[command(flatten)]
    binary: shell::Binary,
}

pub fn run(args: &Args) -> Result {
    let stock = shell::root().join("rules");
    let folder = args.folder.as_ref().unwrap_or(&stock);
    let mut files = Vec::new();
    collect(folder, &mut files).map_err(|cause| format!("{}: {cause}", folder.display()))?;
    files.sort();
    let with_extension = |wanted: &'static str| {
        files.iter().filter(move |file| file.extension().is_some_and(|it| it == wanted))
    };

    let binary = args.binary.path("dev")?;
    let rules = |name: &str| {
        let mut command = Command::new(&binary);
        command.args(["rules", name]);
        command
    };
    // The stock pack is the library against which files are checked; its tests compile it.
    let is_stock = fs::canonicalize(folder)?.starts_with(fs::canonicalize(&stock)?);
    if !is_stock && with_extension("dl").next().is_some() {
        shell::run(rules("check").args(with_extension("dl")))?;
    }
    shell::run(rules("test").arg(folder).args(is_stock.then_some("--every-rule")))?;
    let states_a_property =
        |text: String| text.lines().any(|line| line.trim_start().starts_with("property "));
    if with_extension("test").any(|file| fs::read_to_string(file).is_ok_and(states_a_property)) {
        shell::run(rules("prop").arg(folder).args(args.seed.map(|seed| format!("--seed={seed}"))))
    } else {
        println!("No scenario file states a property.");
        Ok(())
    }
}

fn collect(folder: &Path, files: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), files)?;
        } else {
            files.push(entry.path());
        }
    }
    Ok(())
}
