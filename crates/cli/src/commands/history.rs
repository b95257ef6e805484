use std::path::PathBuf;

use lifeworld::{FactDifference, FactState, History, Prune, RowDifference};
use schemars::JsonSchema;
use serde::Serialize;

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
    /// Compare the facts, drift, routines and rule outputs of two snapshots
    #[command(after_help = "Example:\n  lifeworld history diff history 1 2")]
    Diff {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        a: u64,
        b: u64,
        /// Compare only this table, such as facts, wm_drift, wm_routines or rule_NAME
        #[arg(long, value_name = "NAME")]
        table: Option<String>,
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
    /// Let the copied or restored world that -w names take over a folder of snapshots
    #[command(after_help = "Example:\n  lifeworld history adopt history -w restored.db")]
    Adopt {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum Difference<'a> {
    Fact {
        #[serde(flatten)]
        fact: &'a FactDifference,
        table: &'a str,
    },
    Row(&'a RowDifference),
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
            Action::Diff { folder, a, b, table } => {
                let (history, world) =
                    (History::open(folder)?, context.options.world_name.as_deref());
                let is_wanted = |name: &str| table.as_deref().is_none_or(|it| it == name);
                if !(["facts", "wm_drift", "wm_routines"].into_iter().any(is_wanted)
                    || table.as_deref().is_some_and(|it| it.starts_with("rule_")))
                {
                    return Err("--table is facts, wm_drift, wm_routines or rule_NAME".into());
                }
                let facts =
                    if is_wanted("facts") { history.diff(a, b, world)? } else { Vec::new() };
                let mut rows = history.diff_rows(a, b, world)?;
                rows.retain(|it| is_wanted(&it.table));
                let of_facts = facts.iter().map(|fact| Difference::Fact { fact, table: "facts" });
                let all = Vec::from_iter(of_facts.chain(rows.iter().map(Difference::Row)));
                if all.is_empty() {
                    return context.print(&facts, |screen| screen.line("Nothing differs."));
                }
                context.print(&all, |screen| {
                    diff(screen, &facts);
                    diff_rows(screen, &rows);
                })
            }
            Action::Adopt { folder } => {
                let name = History::open(&folder)?.adopt(&context.open()?)?;
                context.print(&serde_json::json!({"world": name, "folder": folder}), |screen| {
                    let (file, folder) = (context.options.world.display(), folder.display());
                    screen.line(format_args!(
                        "{file} now keeps the history of {name:?} in {folder}."
                    ));
                })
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
                    if let Some(role) = &reply.role {
                        screen.line(format_args!("It has only what the role {role:?} could see."));
                    }
                })
            }
        }
    }
}

fn diff(screen: &mut Screen, differences: &[FactDifference]) {
    if differences.is_empty() {
        return;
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

fn diff_rows(screen: &mut Screen, differences: &[RowDifference]) {
    if differences.is_empty() {
        return;
    }
    let rows = differences.iter().map(|it| {
        let shown: &[&str] = match it.table.as_str() {
            "wm_drift" => &["subject", "description", "until"],
            "wm_routines" => &["subject", "activity", "schedule", "place", "status"],
            _ => &[],
        };
        let [before, after] = [&it.before, &it.after].map(|row| {
            let Some(row) = row else { return "-".to_owned() };
            let cells = row.iter().filter(|it| shown.is_empty() || shown.contains(&it.0.as_str()));
            let texts = cells
                .filter(|it| !it.1.is_null())
                .map(|(_, value)| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            Vec::from_iter(texts).join(", ")
        });
        [it.world.clone(), it.table.clone(), before, after]
    });
    screen.table(&["world", "table", "before", "after"], Vec::from_iter(rows));
}
