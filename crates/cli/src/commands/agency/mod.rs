//! The contracts with a host, one subcommand each.

mod conversation;
mod memory;
mod work;

use serde::de::DeserializeOwned;

use crate::context::{Context, Result};

/// Track an agent's conversations, commitments, tasks and avatar
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld agency turn Maren 'What shall I cook?' --emotion calm
  lifeworld agency prompt 'What shall I cook?' --user Maren
  lifeworld agency loops")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    Turn(conversation::Turn),
    Prompt(conversation::Prompt),
    Message(conversation::Message),
    Loops(memory::Loops),
    Commit(memory::Commit),
    Close(memory::Close),
    Preferences(memory::Preferences),
    Register(Box<work::Register>),
    Tasks(work::Tasks),
    Report(work::Report),
    Activity(work::Activity),
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        match self.action {
            Action::Turn(args) => args.run(context),
            Action::Prompt(args) => args.run(context),
            Action::Message(args) => args.run(context),
            Action::Loops(args) => args.run(context),
            Action::Commit(args) => args.run(context),
            Action::Close(args) => args.run(context),
            Action::Preferences(args) => args.run(context),
            Action::Register(args) => args.run(context),
            Action::Tasks(args) => args.run(context),
            Action::Report(args) => args.run(context),
            Action::Activity(args) => args.run(context),
        }
    }
}

#[derive(clap::Args)]
#[group(skip)]
struct Privacy {
    /// Hide it from roles without consent for the life area
    #[arg(long)]
    sensitive: bool,
    /// Its life area
    #[arg(long, value_name = "AREA")]
    life_area: Option<String>,
}

/// A variant of one of the library's enums, spelt as in JSON.
fn word<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_value(text.into())
}
