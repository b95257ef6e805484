//! The project's runner. It starts cargo and the `lifeworld` command, and holds no product logic.

mod bench;
mod checks;
mod consolidate;
mod demo;
mod dist;
mod generate;
mod python;
mod rules;
mod series;
mod shell;

use std::process::ExitCode;

use clap::Parser;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the main job on an example, and tell what it found
    Demo(shell::Binary),
    /// Ingest your own files, consolidate, and write a snapshot
    Consolidate(consolidate::Args),
    /// Check, test and property-test a folder of rules
    Rules(rules::Args),
    /// Write a year of one invented life, with changes planted in it
    Generate(generate::Args),
    /// Run every test
    Test,
    /// Lint the Python, and run the recipes for DuckDB, Polars and pandas
    Python(shell::Binary),
    /// Build the Python wheel, and test it in a fresh environment
    Wheel(python::WheelArgs),
    /// Install PySpark, and test the Spark job on two local executors
    Spark(shell::Binary),
    /// Check formatting and lints, and run every test
    Ci,
    /// Measure time and peak memory: one large world, many small ones, and the engine
    Bench(bench::Args),
    /// Choose the method of `drift --series` on annotated series, and cross-validate it
    Series(series::Args),
    /// Install the command from its packages and from git, and run the main job with each
    Dist(dist::Args),
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Demo(binary) => demo::run(&binary),
        Task::Consolidate(args) => consolidate::run(&args),
        Task::Rules(args) => rules::run(&args),
        Task::Generate(args) => generate::run(&args),
        Task::Test => checks::test(),
        Task::Python(binary) => python::check(&binary),
        Task::Wheel(args) => python::wheel(&args),
        Task::Spark(binary) => python::spark(&binary),
        Task::Ci => checks::ci(),
        Task::Bench(args) => bench::run(&args),
        Task::Series(args) => series::run(&args),
        Task::Dist(args) => dist::check(&args),
    };
    if let Err(error) = &outcome {
        eprintln!("xtask: {error}");
    }
    ExitCode::from(if outcome.is_ok() { 0 } else { 2 })
}
