use lifeworld::EntityState;

use crate::context::{Context, Result};

/// List the latest value and the trend of each observed metric
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld states --format csv")]
pub struct Args {}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let states = context.open()?.states()?;
        context.print(&states, |screen| {
            if states.is_empty() {
                return screen
                    .line("Nothing has been observed. Ingest observations, or use `observe`.");
            }
            let row = |state: &EntityState| {
                let alert = if state.alert { " alert" } else { "" };
                [
                    state.label(),
                    state.current_value.clone(),
                    state.caveat_text().unwrap_or(&state.trend).to_owned(),
                    (state.change_pct.map_or_else(String::new, |it| format!("{it:+.2}%")) + alert)
                        .trim()
                        .to_owned(),
                    screen.time(state.updated_at),
                ]
            };
            let rows: Vec<_> = states.iter().map(row).collect();
            screen.table(&["entity", "value", "trend", "change", "observed"], rows);
        })
    }
}
