//! The Python in the project: its checks, and a virtual environment under `target/` to run them in.

use std::path::PathBuf;
use std::process::Command;

use crate::Result;
use crate::shell::{Binary, in_root, root, run};

/// Lints all Python, and runs the recipes and the checks of the tables' documentation.
pub fn check(binary: &Binary) -> Result {
    install("checks")?;
    run(&mut tool("ruff check"))?;
    run(&mut tool("ruff format --check"))?;
    run(&mut tool("mypy"))?;
    test("--ignore tests/python/test_spark.py", binary)
}

#[derive(clap::Args)]
pub struct WheelArgs {
    /// Build an optimised wheel, as `pip install .` does
    #[arg(long)]
    release: bool,
    /// Test this wheel, and build none
    #[arg(long, value_name = "FILE", conflicts_with = "release")]
    wheel: Option<PathBuf>,
}

/// Installs the wheel in a new environment outside the checkout, and runs `python/tests` on it.
pub fn wheel(args: &WheelArgs) -> Result {
    install("checks")?;
    let wheel = match &args.wheel {
        Some(path) => {
            path.canonicalize().map_err(|cause| format!("{}: {cause}", path.display()))?
        }
        None => build_wheel(if args.release { "release" } else { "dev" })?,
    };
    let elsewhere = tempfile::tempdir()?;
    let fresh = elsewhere.path();
    run(tool("python -m venv --without-pip").arg(fresh))?;
    let pip = || {
        let mut pip = tool("pip --disable-pip-version-check --python");
        pip.arg(fresh).args(["install", "--quiet", "--no-compile"]);
        pip
    };
    run(pip().arg(&wheel))?;
    // Before anything else is installed, since the package must need nothing else.
    run(Command::new(fresh.join("bin/lifeworld")).arg("--version"))?;
    run(pip().args(["--group", "examples"]))?;
    run(Command::new(fresh.join("bin/pytest"))
        .current_dir(fresh)
        .arg(root().join("python/tests")))?;
    println!("{} passes its tests.", wheel.display());
    Ok(())
}

fn build_wheel(profile: &str) -> Result<PathBuf> {
    let out = root().join("target/wheels").join(profile);
    if out.exists() {
        std::fs::remove_dir_all(&out)?;
    }
    run(tool(&format!("maturin build --profile {profile} --out")).arg(&out))?;
    Ok(out.read_dir()?.next().ok_or("maturin built no wheel")??.path())
}

pub fn spark(binary: &Binary) -> Result {
    let java = std::env::var_os("JAVA_HOME").map(|home| PathBuf::from(home).join("bin/java"));
    if Command::new(java.unwrap_or("java".into())).arg("-version").output().is_err() {
        return Err("Spark needs Java 17 or later, on the PATH or in JAVA_HOME".into());
    }
    install("spark")?;
    // Only now does mypy see PySpark's own types.
    run(&mut tool("mypy spark"))?;
    test("tests/python/test_spark.py", binary)
}

fn test(which: &str, binary: &Binary) -> Result {
    run(tool(&format!("pytest {which}")).env("LIFEWORLD_BINARY", binary.path("dev")?))
}

/// `group` is one of the dependency groups in pyproject.toml.
fn install(group: &str) -> Result {
    if !environment().join("bin/pip").exists() {
        run(Command::new("python3").args(["-m", "venv"]).arg(environment()))?;
    }
    // Dependency groups are newer than the pip that most Pythons bring.
    run(&mut tool("pip install --quiet --disable-pip-version-check pip>=25.1"))?;
    run(&mut tool(&format!(
        "pip install --quiet --disable-pip-version-check --no-compile --group {group}"
    )))
}

fn environment() -> PathBuf {
    root().join("target/python")
}

/// One of the environment's programs. `line` is split at spaces.
fn tool(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = in_root(environment().join("bin").join(words.next().unwrap_or(line)));
    command.args(words);
    command
}
