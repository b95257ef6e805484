use lifeworld::{ActivitiesQuery, Activity, ActivityKind};

use crate::context::{Context, Result};

/// List the logged activities and calendar entries in a period
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld activities --from 2026-03-02 --to 2026-03-09")]
pub struct Args {
    /// The window's start [default: a week before its end, or before now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<String>,
    /// The window's end, excluded [default: a week after its start, or after now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    to: Option<String>,
    /// Only this person's, or this calendar's
    #[arg(long)]
    subject: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = ActivitiesQuery::default();
        query.from = self.from;
        query.to = self.to;
        query.subject = self.subject;
        let all = context.open()?.activities(&query)?;
        context.print(&all, |screen| {
            if all.is_empty() {
                return screen
                    .line("Nothing is logged or planned then. --from and --to set the window.");
            }
            let row = |it: &Activity| {
                [
                    screen.time(it.start),
                    screen.time(it.end),
                    it.subject.clone(),
                    it.activity.clone(),
                    it.place.clone().unwrap_or_default(),
                    if it.kind == ActivityKind::Planned { "planned" } else { "observed" }
                        .to_owned(),
                ]
            };
            let rows: Vec<_> = all.iter().map(row).collect();
            screen.table(&["start", "end", "subject", "activity", "place", "kind"], rows);
        })
    }
}
