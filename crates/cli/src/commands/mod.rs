//! One file a command. Each has an `Args` with its help, and an `Args::run`.

mod assert;
mod completions;
mod conflicts;
mod consolidate;
mod facts;
mod ingest;
mod init;
mod query;
mod retract;
mod rules;
mod why_not;

use crate::context::{Context, Result};

/// Declares each command's variant and its dispatch, in the order of `--help`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self, context: &Context) -> Result {
                match self {
                    $(Self::$variant(args) => args.run(context),)*
                }
            }
        }
    };
}

use commands;

commands! {
    Init => init,
    Ingest => ingest,
    Assert => assert,
    Retract => retract,
    Consolidate => consolidate,
    Facts => facts,
    Conflicts => conflicts,
    Query => query,
    WhyNot => why_not,
    Rules => rules,
    Completions => completions,
}
