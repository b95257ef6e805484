use lifeworld::{Change, ChangesQuery};

use crate::context::{Context, Result};
use crate::output::Screen;

/// A summary lists this many changes, and counts the rest.
pub const LISTED: usize = 20;

/// Show the audit log of changes to facts and entities
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld changes --subject Maren --predicate works_at --since 2025"
)]
pub struct Args {
    /// Only about this subject, by any of its names
    #[arg(long)]
    subject: Option<String>,
    /// Only with this predicate
    #[arg(long)]
    predicate: Option<String>,
    /// Only what was recorded at this time or later
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    since: Option<String>,
    /// Show only the latest N changes
    #[arg(long, value_name = "N", default_value_t = 500)]
    limit: usize,
    /// Show every change
    #[arg(long, conflicts_with = "limit")]
    all: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut query = ChangesQuery::default();
        (query.subject, query.predicate, query.since) = (self.subject, self.predicate, self.since);
        // One more, to tell whether any were left out.
        query.limit = (!self.all).then_some(self.limit.saturating_add(1));
        let mut changes = context.open()?.changes(&query)?;
        if Some(changes.len()) == query.limit {
            changes.remove(0);
            context
                .warn([format!("these are the latest {}; --all lists every change", self.limit)]);
        }
        context.print(&changes, |screen| {
            if changes.is_empty() {
                screen.line("No changes match.")
            } else {
                table(screen, &changes)
            }
        })
    }
}

pub fn table(screen: &mut Screen, changes: &[Change]) {
    let row = |it: &Change| {
        let cause = [
            Some(match it.cause.as_str() {
                cause if cause == it.source => cause.to_owned(),
                cause => format!("{cause} from {}", it.source),
            }),
            it.event.clone(),
            it.reason.clone(),
        ];
        let [old, new] =
            [&it.old_value, &it.new_value].map(|value| value.clone().unwrap_or_default());
        let cause = Vec::from_iter(cause.into_iter().flatten()).join(", ");
        [
            screen.time(it.recorded_at),
            what(it),
            old,
            new,
            screen.time(it.valid_from),
            it.actor.clone(),
            cause,
        ]
    };
    let rows: Vec<_> = changes.iter().map(row).collect();
    screen.table(&["recorded", "what", "old", "new", "as of", "actor", "cause"], rows);
}

fn what(change: &Change) -> String {
    match (&change.predicate, &change.object) {
        (Some(predicate), Some(object)) => {
            format!("{} {predicate} {object}: {}", change.subject, change.field)
        }
        (Some(predicate), None) => format!("{} {predicate}", change.subject),
        (None, _) => format!("{}: {}", change.subject, change.field),
    }
}

/// A line each, for a summary.
pub fn lines(screen: &mut Screen, changes: &[Change]) {
    for change in changes.iter().take(LISTED) {
        screen.line(match (&change.old_value, &change.new_value) {
            (Some(old), Some(new)) => format!("~ {} {old} -> {new}", what(change)),
            (None, Some(new)) => format!("+ {} {new}", what(change)),
            (old, None) => format!("- {} {}", what(change), old.as_deref().unwrap_or_default()),
        });
    }
    rest(screen, changes.len(), "changes");
}

/// Says what a summary left out of `total`, and which command lists it.
pub fn rest(screen: &mut Screen, total: usize, command: &str) {
    if total > LISTED {
        screen.line(format_args!("  and {} more; see `lifeworld {command}`", total - LISTED));
    }
}
