use std::path::PathBuf;

use lifeworld::{
    Conflict, FactState, GoalStatus, Ingest, NewClaim, Plan, Simulate, Simulated, Simulation,
    Statement,
};

use super::hypotheses::STATEMENT;
use super::ingest::{DialectArgs, input};
use super::workspace::WorkspaceOptions;
use crate::context::{Context, Result};
use crate::output::Screen;

/// Show what some claims would change, without storing them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld simulate offer.csv --workspace workspace
  lifeworld simulate --claim Maren lives_in Oslo")]
pub struct Args {
    /// Files, as for ingest; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "claims")]
    files: Vec<PathBuf>,
    /// A claim, made now; may be repeated
    #[arg(long = "claim", num_args = 3, value_names = STATEMENT)]
    claims: Vec<String>,
    /// Use the good rows and list the bad ones, instead of refusing everything
    #[arg(long)]
    skip_invalid: bool,
    /// Stop each search for a plan after this long [default: 10]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    workspace: WorkspaceOptions,
    #[command(flatten)]
    dialect: DialectArgs,
}

/// From the words of a flag that takes three.
pub fn claims(words: &[String]) -> Vec<NewClaim> {
    let claim =
        |[subject, predicate, object]: &[String; 3]| NewClaim::new(subject, predicate, object);
    words.as_chunks().0.iter().map(claim).collect()
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let inputs = self.files.iter().map(|path| input(path)).collect::<Result<Vec<_>>>()?;
        let reading = Ingest::default().skip_invalid(self.skip_invalid).dialect(self.dialect);
        let mut request = Simulate::default().claims(claims(&self.claims));
        request.plan.timeout_seconds = self.timeout;
        let reply = self.workspace.open(context)?.simulate_files(inputs, &reading, &request)?;
        context.warn(&reply.warnings);
        context.print(&reply, |screen| show(screen, &reply))
    }
}

fn show(screen: &mut Screen, Simulation { facts, conflicts, goals, plan, .. }: &Simulation) {
    let state = |state: &Option<FactState>| {
        let Some(it) = state else { return "-".to_owned() };
        let until =
            it.valid_to.map_or_else(String::new, |end| format!(" until {}", screen.time(end)));
        let standing = if it.contested { "contested" } else { &it.standing };
        format!("{standing}{until}, {:.2}", it.confidence)
    };
    let rows = Vec::from_iter(facts.iter().map(|it| {
        let statement = Statement::new(&it.subject, &it.predicate, &it.object).negated(it.negated);
        [statement.to_string(), screen.time(it.valid_from), state(&it.before), state(&it.after)]
    }));
    if rows.is_empty() {
        screen.line("No fact would change.");
    } else {
        screen.table(&["statement", "from", "now", "would be"], rows);
    }
    for Simulated { before, after, .. } in conflicts {
        match (before, after) {
            (Some(old), None) => screen.line(format_args!("Conflict ends: {}", sides(old))),
            (None, Some(new)) => screen.line(format_args!("Conflict opens: {}", sides(new))),
            (_, new) => {
                new.iter().for_each(|it| screen.line(format!("Conflict changes: {}", sides(it))))
            }
        }
    }
    for (old, new) in goals.iter().filter_map(|it| it.before.as_ref().zip(it.after.as_ref())) {
        screen.line(format_args!("Goal {}: {} -> {}", new.id, standing(old), standing(new)));
    }
    if let Some(Simulated { before: Some(old), after: Some(new), .. }) = plan {
        screen.line(format_args!("Plan: {} -> {}", steps(old), steps(new)));
    }
}

fn sides(conflict: &Conflict) -> String {
    let sides = conflict.facts.iter().map(|it| {
        Statement::new(&it.subject, &it.predicate, &it.object).negated(it.negated).to_string()
    });
    Vec::from_iter(sides).join(", or ")
}

fn standing(goal: &GoalStatus) -> String {
    match (goal.unknown, goal.violated) {
        (true, _) => "unknown".to_owned(),
        (_, true) => format!("violated ({})", goal.reasons.join("; ")),
        _ => "met".to_owned(),
    }
}

fn steps(plan: &Plan) -> String {
    let steps = Vec::from_iter(plan.steps.iter().map(super::plan::called));
    match (plan.found(), steps.is_empty()) {
        (false, _) => "none".to_owned(),
        (_, true) => "nothing to do".to_owned(),
        _ => steps.join(", "),
    }
}
