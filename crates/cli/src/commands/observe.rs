use std::path::PathBuf;

use lifeworld::{Input, Observe, Observed};

use crate::context::{Context, Result};
use crate::output::count;

/// Extract prices, metrics and feelings from a message, and record them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld observe 'I slept 6 hours and ETH is at $2,150'
  lifeworld observe --set-patterns patterns.yaml")]
pub struct Args {
    /// The message; - is standard input
    #[arg(required_unless_present = "set_patterns")]
    text: Option<String>,
    /// When it was said [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,
    /// Where it was said [default: conversation]
    #[arg(long)]
    source: Option<String>,
    /// Only show what would be recorded
    #[arg(long)]
    dry_run: bool,
    /// Keep the patterns in this YAML file, for this and every later message
    #[arg(long, value_name = "FILE", conflicts_with = "dry_run")]
    set_patterns: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let world = if self.dry_run { context.open()? } else { context.open_or_create()? };
        let kept = self.set_patterns.map(|file| world.set_extraction_patterns(Input::path(file)));
        let kept = kept.transpose()?.unwrap_or(0);
        let Some(mut text) = self.text else {
            let summary = format!("The world has {} of its own.", count(kept, "pattern"));
            return context.print(&Vec::<Observed>::new(), |screen| screen.line(summary));
        };
        if text == "-" {
            text = super::act::read_text("-".as_ref())?.1;
        }
        let mut request = Observe::new(text).dry_run(self.dry_run);
        request.at = self.at;
        request.source = self.source;
        let found = world.observe(&request)?;
        context.print(&found, |screen| {
            if found.is_empty() {
                return screen.line("The message states no value to record.");
            }
            let row =
                |it: &Observed| [it.entity.clone(), it.value.clone(), it.observation_type.clone()];
            screen.table(&["entity", "value", "type"], found.iter().map(row));
        })
    }
}
