//! One file a command. Each has an `Args` with its help, and an `Args::run`.

mod act;
mod activities;
mod agency;
mod areas;
mod assert;
mod backup;
mod batch;
mod changes;
mod check;
mod completions;
mod confirm;
mod conflicts;
mod consent;
mod consolidate;
mod curiosity;
mod derive;
mod doctor;
mod drift;
mod entities;
mod erase;
mod facts;
mod forget;
mod goals;
mod graph;
mod history;
mod hypotheses;
mod ingest;
mod init;
mod insights;
mod mcp;
mod memory;
mod model;
mod narrate;
mod news;
mod observe;
mod perceive;
mod plan;
mod policy;
mod propose;
mod query;
mod recall;
mod remember;
mod report;
mod retract;
mod routines;
mod rules;
mod run;
mod scene;
mod serve;
mod settings;
mod similar;
mod simulate;
mod sources;
mod states;
mod suggest;
mod validators;
mod why;
mod why_not;
mod workspace;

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
    // An assistant's memory
    Remember => remember,
    Recall => recall,
    Forget => forget,
    Confirm => confirm,
    // Putting things in
    Init => init,
    Ingest => ingest,
    Perceive => perceive,
    Assert => assert,
    Retract => retract,
    Observe => observe,
    Propose => propose,
    Consolidate => consolidate,
    // Asking what is true
    Facts => facts,
    Conflicts => conflicts,
    Why => why,
    Sources => sources,
    Changes => changes,
    Check => check,
    Entities => entities,
    Graph => graph,
    Memory => memory,
    Areas => areas,
    Hypotheses => hypotheses,
    Curiosity => curiosity,
    Simulate => simulate,
    Narrate => narrate,
    Report => report,
    // Time
    States => states,
    Insights => insights,
    Activities => activities,
    Routines => routines,
    Drift => drift,
    Similar => similar,
    Suggest => suggest,
    // Rules
    Query => query,
    WhyNot => why_not,
    Rules => rules,
    Settings => settings,
    // Acting
    Goals => goals,
    Plan => plan,
    Run => run,
    Agency => agency,
    Scene => scene,
    Act => act,
    Validators => validators,
    Mcp => mcp,
    Serve => serve,
    // Privacy
    Consent => consent,
    Policy => policy,
    Erase => erase,
    // History and upkeep
    History => history,
    Batch => batch,
    Derive => derive,
    Doctor => doctor,
    Backup => backup,
    Completions => completions,
}
