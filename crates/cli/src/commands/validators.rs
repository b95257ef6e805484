use std::path::PathBuf;

use lifeworld::Validator;

use super::act::read_text;
use crate::context::{Context, Result};

/// Manage the rule files that add validators and verbs to a scene
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeworld validators load tides.dl\n  lifeworld validators unload tides"
)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Check and load a rule file, replacing any with the same name
    #[command(after_help = "Example:\n  lifeworld validators load rules/tides.dl --name tides")]
    Load {
        /// Rules for refusal, objection, verb and the other extension points; - is standard input
        file: PathBuf,
        /// What to call it [default: the file's name without its extension]
        #[arg(long, required_if_eq("file", "-"))]
        name: Option<String>,
    },
    /// Unload a rule file
    #[command(after_help = "Example:\n  lifeworld validators unload tides")]
    Unload {
        /// As `validators list` shows it
        name: String,
    },
    /// List the loaded rule files (the default)
    #[command(after_help = "Example:\n  lifeworld validators list --format json")]
    List,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        match self.action.unwrap_or(Action::List) {
            Action::Load { file, name } => {
                let stem =
                    || file.file_stem().unwrap_or_default().to_string_lossy().replace(' ', "_");
                let validator = Validator::new(name.unwrap_or_else(stem), read_text(&file)?.1);
                let loaded = context.open_or_create()?.load_validator(&validator)?;
                context.print(&loaded, |screen| {
                    screen.line(format_args!(
                        "Loaded {}, which adds to {}.",
                        loaded.name,
                        loaded.adds_to.join(", ")
                    ));
                })
            }
            Action::Unload { name } => {
                let unloaded = context.open()?.unload_validator(&name)?;
                context.print(&unloaded, |screen| screen.line(format_args!("Unloaded {name}.")))
            }
            Action::List => {
                let all = context.open()?.validators()?;
                let row = |it: &Validator| {
                    let comment = it.rules.lines().next().and_then(|line| line.strip_prefix("//"));
                    [it.name.clone(), comment.unwrap_or_default().trim().to_owned()]
                };
                context.print(&all, |screen| match all.is_empty() {
                    true => screen.line("Only the stock validators are in force."),
                    false => screen.table(&["name", "about"], all.iter().map(row)),
                })
            }
        }
    }
}
