//! The `lifeworld` command. Each subcommand is a thin adapter over one library operation.
//!
//! Internal to lifeworld: the command line is a stable interface, and this library is not.

mod commands;
mod context;
mod help;
#[cfg(feature = "embeddings")]
mod model_hub;
mod output;
mod progress;
mod servers;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser};

use crate::commands::Command;
use crate::context::{Answer, Context, GlobalOptions};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// lifeworld stores dated claims from many sources, and works out what is true and what is disputed.
#[derive(Parser)]
#[command(
    name = "lifeworld",
    bin_name = "lifeworld",
    version,
    after_help = "\
Example:
  lifeworld ingest claims.csv
  lifeworld facts --at 2024

Run `lifeworld COMMAND --help` for the options and an example of a command.
The exit status is 0 on success, 1 if the answer is no, and 2 on any error."
)]
struct Arguments {
    #[command(flatten)]
    options: GlobalOptions,
    #[command(subcommand)]
    command: Command,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect()).into()
}

/// Runs a command line, whose first word is the program's name, and returns the exit status.
pub fn run(arguments: Vec<OsString>) -> u8 {
    let Arguments { options, command } =
        Arguments::from_arg_matches(&help::command().get_matches_from(arguments))
            .unwrap_or_else(|error| error.format(&mut help::command()).exit());
    let run = |context: Context| command.run(&context).inspect_err(|_| context.clean_up());
    match Context::new(options).and_then(run) {
        Ok(Answer::Done) => 0,
        Ok(Answer::No) => 1,
        Ok(Answer::Failed) => 2,
        Err(error) => {
            output::notice("error", &error.to_string());
            2
        }
    }
}
