use std::path::PathBuf;

use lifeworld::{FactDifference, FactState, History, Prune};

use crate::context::{Context, Result};
use crate::output::{Screen, count};

/// List, compare, prune and restore snapshots
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld history diff history 1 2")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the snapshots in a folder
    #[command(after_help = "Example:\n  lifeworld history list history")]
    List {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Show the facts that came, went or changed between two snapshots
    #[command(after_help = "Example:\n  lifeworld history diff history 1 2")]
    Diff {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        a: u64,
        b: u64,
    },
    /// Remove old snapshots' derived tables, and keep the ledger
    #[command(after_help = "Example:\n  lifeworld history prune history --keep 30")]
    Prune {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Keep this many of the newest
        #[arg(long, value_name = "N", required_unless_present = "before")]
        keep: Option<usize>,
        /// Prune only those taken before this time
        #[arg(long, value_name = "TIME")]
        before: Option<String>,
    },
    /// Rebuild a world from its snapshots, into the new file that -w names
    #[command(
        after_help = "Example:\n  lifeworld history restore history -w restored.db --snapshot 12"
    )]
    Restore {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        if context.options.role.as_deref().is_some_and(|role| role != "owner") {
            return Err(
                "only the owner may work on history, which holds what it was written with".into()
            );
        }
        match self.action {
            Action::List { folder } => {
                let snapshots = History::open(folder)?.snapshots()?;
                context.print(&snapshots, |screen| {
                    let rows = Vec::from_iter(snapshots.iter().map(|it| {
                        let rows = |table| {
                            it.tables.get(table).map_or("pruned".to_owned(), usize::to_string)
                        };
                        [
                            it.number.to_string(),
                            screen.time(it.snapshot_at),
                            it.worlds.to_string(),
                            rows("facts"),
                            rows("claims"),
                        ]
                    }));
                    screen
                        .table(&["snapshot", "taken (UTC)", "worlds", "facts", "new claims"], rows);
                })
            }
            Action::Diff { folder, a, b } => {
                let differences =
                    History::open(folder)?.diff(a, b, context.options.world_name.as_deref())?;
                context.print(&differences, |screen| diff(screen, &differences))
            }
            Action::Prune { folder, keep, before } => {
                let mut request = Prune::default();
                (request.keep, request.before) = (keep, before);
                let pruned = History::open(folder)?.prune(&request)?;
                context.print(&pruned, |screen| {
                    screen.line(format_args!("Pruned {}.", count(pruned.len(), "snapshot")))
                })
            }
            Action::Restore { folder } => {
                let reply = History::open(folder)?
                    .restore(&context.which_snapshot(), &mut context.open_or_create()?)?;
                context.print(&reply, |screen| {
                    let (file, claims) =
                        (context.options.world.display(), count(reply.claims, "claim"));
                    screen.line(format_args!(
                        "{file} is {:?} as of snapshot {}, with {claims}.",
                        reply.world, reply.snapshot
                    ));
                })
            }
        }
    }
}

fn diff(screen: &mut Screen, differences: &[FactDifference]) {
    if differences.is_empty() {
        return screen.line("The facts are the same.");
    }
    let state = |state: &Option<FactState>| {
        let Some(it) = state else { return "-".to_owned() };
        let until =
            it.valid_to.map_or_else(String::new, |end| format!(" until {}", screen.time(end)));
        format!(
            "{}{until}, {:.2}{}",
            it.standing,
            it.confidence,
            if it.contested { ", contested" } else { "" }
        )
    };
    let rows = Vec::from_iter(differences.iter().map(|it| {
        let statement = format!(
            "{} {}{} {}",
            it.subject,
            if it.negated { "not " } else { "" },
            it.predicate,
            it.object
        );
        [
            it.world.clone(),
            statement,
            screen.time(it.valid_from),
            state(&it.before),
            state(&it.after),
        ]
    }));
    screen.table(&["world", "statement", "from", "before", "after"], rows);
}
