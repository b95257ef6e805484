//! The `lifeworld` command. Each subcommand is a thin adapter over one library operation.
//!
//! Internal to lifeworld: the command line is a stable interface, and this library is not.

mod commands;
mod context;
#[cfg(feature = "embeddings")]
mod model_hub;
mod output;
mod progress;
mod servers;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::context::{Answer, Context, GlobalOptions};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A world model: dated, uncertain claims in; what is true, and what is in dispute, out.
#[derive(Parser)]
#[command(
    name = "lifeworld",
    bin_name = "lifeworld",
    version,
    after_help = "\
Example:
  lifeworld ingest claims.csv
  lifeworld facts --at 2024

Exit status: 0 done, 1 the answer is no, 2 bad input or any other error."
)]
struct Arguments {
    #[command(flatten)]
    options: GlobalOptions,
    #[command(subcommand)]
    command: Command,
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Arguments { options, command } = Arguments::parse();
    let run = |context: Context| command.run(&context).inspect_err(|_| context.clean_up());
    match Context::new(options).and_then(run) {
        Ok(Answer::Done) => ExitCode::SUCCESS,
        Ok(Answer::No) => ExitCode::from(1),
        Ok(Answer::Failed) => ExitCode::from(2),
        Err(error) => {
            output::notice("error", &error.to_string());
            ExitCode::from(2)
        }
    }
}
