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
    ($($heading:literal { $($variant:ident => $module:ident,)* })+) => {
        /// Each heading of `--help`, and how many commands are under it.
        pub const HEADINGS: &[(&str, usize)] = &[$(($heading, [$(stringify!($variant)),*].len())),+];

        commands! { $($($variant => $module,)*)+ }
    };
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
    "An assistant's memory" {
        Remember => remember,
        Recall => recall,
        Forget => forget,
        Confirm => confirm,
    }
    "Loading data" {
        Init => init,
        Ingest => ingest,
        Perceive => perceive,
        Assert => assert,
        Retract => retract,
        Observe => observe,
        Propose => propose,
        Consolidate => consolidate,
    }
    "Facts and their evidence" {
        Facts => facts,
        Conflicts => conflicts,
        Why => why,
        Sources => sources,
        Changes => changes,
        Check => check,
        Report => report,
    }
    "Entities and open questions" {
        Entities => entities,
        Graph => graph,
        Memory => memory,
        Areas => areas,
        Hypotheses => hypotheses,
        Curiosity => curiosity,
        Simulate => simulate,
        Narrate => narrate,
    }
    "Metrics and routines" {
        States => states,
        Insights => insights,
        Activities => activities,
        Routines => routines,
        Drift => drift,
        Similar => similar,
        Suggest => suggest,
    }
    "Rules and queries" {
        Query => query,
        WhyNot => why_not,
        Rules => rules,
        Settings => settings,
    }
    "Servers" {
        Mcp => mcp,
        Serve => serve,
    }
    "Planning and scenes" {
        Goals => goals,
        Plan => plan,
        Run => run,
        Agency => agency,
        Scene => scene,
        Act => act,
        Validators => validators,
    }
    "Privacy" {
        Consent => consent,
        Policy => policy,
        Erase => erase,
    }
    "Many worlds" {
        Batch => batch,
        Derive => derive,
    }
    "History and maintenance" {
        History => history,
        Backup => backup,
        Doctor => doctor,
        Completions => completions,
    }
}
