use lifeworld::GoalStatus;

use super::workspace::WorkspaceOptions;
use crate::context::{Answer, Context, Result};

/// Show which goals of a workspace are violated
#[derive(clap::Args)]
#[command(
    mut_arg("workspace", |arg| arg.required(true)),
    after_help = "Example:\n  lifeworld goals --workspace workspace --state state.json\n\nExits with 1 if any goal is violated."
)]
pub struct Args {
    #[command(flatten)]
    options: WorkspaceOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let reply = self.options.open(context)?.goals()?;
        context.warn(&reply.warnings);
        context.print(&reply.goals, |screen| match reply.goals.is_empty() {
            true => screen.line("The workspace has no enabled goals."),
            false => screen.table(
                &["goal", "status", "severity", "actual", "why"],
                reply.goals.iter().map(row),
            ),
        })?;
        Ok(if reply.goals.iter().any(|goal| goal.violated) { Answer::No } else { Answer::Done })
    }
}

fn row(goal: &GoalStatus) -> [String; 5] {
    const WIDEST: usize = 40;
    let (status, why) = match (goal.violated, goal.unknown) {
        (true, _) => ("violated", goal.reasons.join("; ")),
        (_, true) => ("unknown", "its domain is unavailable".to_owned()),
        _ => ("met", String::new()),
    };
    let mut actual = if goal.actual.is_null() { String::new() } else { goal.actual.to_string() };
    if let Some((cut, _)) = actual.char_indices().nth(WIDEST) {
        actual.replace_range(cut.., "…");
    }
    [goal.id.clone(), status.to_owned(), goal.severity.name().to_owned(), actual, why]
}
