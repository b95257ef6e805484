//! Running cargo and the command that it builds.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::Result;

pub fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}

pub fn cargo(args: &[&str]) -> Command {
    let mut command = in_root(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(args);
    command
}

/// A program that runs in the project's root, and may start cargo.
pub fn in_root(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    // Build scripts watch these, so inheriting xtask's own would rebuild them on every switch.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| {
            name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")
        }) {
            command.env_remove(name);
        }
    }
    command.current_dir(root());
    command
}

pub fn run(command: &mut Command) -> Result {
    let status = command.status().map_err(|cause| format!("{}: {cause}", name(command)))?;
    if status.success() {
        Ok(())
    } else {
        Err(format!("{} failed ({status})", name(command)).into())
    }
}

/// Its standard output. Standard error goes to ours.
pub fn output(command: &mut Command) -> Result<String> {
    let done = command
        .stderr(Stdio::inherit())
        .output()
        .map_err(|cause| format!("{}: {cause}", name(command)))?;
    if !done.status.success() {
        return Err(format!("{} failed ({})", name(command), done.status).into());
    }
    Ok(String::from_utf8(done.stdout)?)
}

fn name(command: &Command) -> String {
    let program = Path::new(command.get_program()).file_name().unwrap_or_default();
    let words: Vec<_> = std::iter::once(program)
        .chain(command.get_args().take(1))
        .map(|word| word.to_string_lossy())
        .collect();
    format!("`{}`", words.join(" "))
}

/// Which `lifeworld` command a task runs.
#[derive(clap::Args)]
pub struct Binary {
    /// Run this `lifeworld` command, and build none
    #[arg(long, env = "LIFEWORLD_BINARY", value_name = "FILE")]
    binary: Option<PathBuf>,
}

impl Binary {
    /// Where it is, once built under a cargo profile if need be.
    pub fn path(&self, profile: &str) -> Result<PathBuf> {
        match &self.binary {
            Some(path) => {
                Ok(path.canonicalize().map_err(|cause| format!("{}: {cause}", path.display()))?)
            }
            None => build(&["--package", "lifeworld-cli", "--profile", profile]),
        }
    }
}

/// Builds the one executable that `args` select, and returns where it is.
pub fn build(args: &[&str]) -> Result<PathBuf> {
    let mut build = cargo(&["build", "--message-format=json-render-diagnostics"]);
    let messages = output(build.args(args))?;
    let executable = |line| {
        Some(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?.into())
    };
    Ok(messages.lines().rev().find_map(executable).ok_or("cargo built no executable")?)
}
