use std::path::PathBuf;

use lifeworld::Consolidate;

use crate::context::{Context, Result};
use crate::output::count;

/// Update trust, routines and drift, and optionally write a Parquet snapshot
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld consolidate --snapshots history")]
pub struct Args {
    /// Add a Parquet snapshot to this folder
    #[arg(long, value_name = "DIR")]
    snapshots: Option<PathBuf>,
    /// A rule file to apply beside the installed ones; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    workspace: super::workspace::WorkspaceOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = Consolidate::default();
        request.snapshots = self.snapshots;
        request.rules = lifeworld::RuleSource::read(&self.rules)?;
        let reply = self.workspace.attach(context, context.open()?)?.consolidate(&request)?;
        context.print(&reply, |screen| {
            let (facts, conflicts) =
                (count(reply.facts, "fact"), count(reply.conflicts, "open conflict"));
            screen.line(format_args!("The world has {facts} in its history, and {conflicts}."));
            if context.options.role.as_deref().is_none_or(|role| role == "owner") {
                super::news::print(screen, &reply.news);
            }
            if let Some(snapshot) = &reply.snapshot {
                let (number, folder) = (snapshot.number, snapshot.folder.display());
                screen.line(format_args!("Wrote snapshot {number} to {folder}."));
            }
        })
    }
}
