//! The benchmarks. Each times whole processes on generated files, and prints Markdown.

mod agent;
mod cost;
mod engine;
mod inputs;
mod many_worlds;
mod one_world;
mod serve;
mod sheet;

use std::path::{Path, PathBuf};
use std::process::Command;

use self::inputs::Mix;
use self::one_world::OneWorld;
use self::sheet::Sheet;
use crate::Result;
use crate::shell::Binary;

const FIGURES: [&str; 11] = [
    "main-job",
    "floor",
    "one-key",
    "write-read",
    "small-change",
    "second-ingest",
    "agent",
    "nightly",
    "derive",
    "serve",
    "engine",
];

#[derive(clap::Args)]
pub struct Args {
    /// Only these figures, or workloads of the engine [default: all]
    #[arg(value_name = "FIGURE", value_parser = [&FIGURES[..], &engine::WORKLOADS].concat())]
    figures: Vec<String>,
    /// The size of the inputs; the work grows about in step
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
    /// Report the median of this many runs
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// The numbers of claims for main-job
    #[arg(long, value_delimiter = ',', value_parser = count, default_value = "100k,1M,10M")]
    claims: Vec<usize>,
    /// What the claims of one world are like
    #[arg(long, value_enum, default_value_t = Mix::Moves)]
    mix: Mix,
    #[command(flatten)]
    binary: Binary,
}

fn count(text: &str) -> std::result::Result<usize, std::num::ParseIntError> {
    text.replace('k', "000").replace('M', "000000").parse()
}

/// What the figures of the command share.
struct Bench {
    binary: PathBuf,
    scale: f64,
    runs: u8,
}

impl Bench {
    fn scaled(&self, count: usize) -> usize {
        ((count as f64 * self.scale).round() as usize).max(10)
    }

    /// `line` is split at spaces.
    fn command(&self, folder: &Path, now: &str, line: &str) -> Command {
        let mut command = Command::new(&self.binary);
        command.current_dir(folder).env_remove("LIFEWORLD_WORLD");
        command.args(["--now", now]).args(line.split(' '));
        command
    }
}

pub fn run(args: &Args) -> Result {
    let named = |name: &str| args.figures.iter().any(|figure| figure == name);
    let chosen = |name: &str| args.figures.is_empty() || named(name);
    let bench = Bench { binary: args.binary.path("release")?, scale: args.scale, runs: args.runs };
    let mut sheet = Sheet::default();
    let mut one_world = OneWorld::new(&bench, args.mix);
    let outcome = FIGURES.into_iter().filter(|name| chosen(name)).try_for_each(|name| match name {
        "main-job" => one_world.main_job(&args.claims, &mut sheet),
        "floor" => one_world.floor(&mut sheet),
        "one-key" => one_world.one_key(&mut sheet),
        "write-read" => one_world.write_and_read(&mut sheet),
        "small-change" => one_world.small_change(&mut sheet),
        "second-ingest" => one_world.second_ingest(&mut sheet),
        "agent" => agent::run(&bench, &mut sheet),
        "nightly" => many_worlds::nightly(&bench, &mut sheet),
        "derive" => many_worlds::derive(&bench, &mut sheet),
        "serve" => serve::run(&bench, &mut sheet),
        _ => Ok(()),
    });
    // What was measured before a failure took long enough to be worth showing.
    sheet.print();
    outcome?;

    let workloads: Vec<_> =
        engine::WORKLOADS.into_iter().filter(|name| chosen("engine") || named(name)).collect();
    if workloads.is_empty() {
        return Ok(());
    }
    engine::run(&bench.binary, &workloads, args.scale, args.runs)
}
