use std::path::PathBuf;

use lifeworld::{CheckRules, RuleProblem, RuleSource, Severity};

use crate::context::{Answer, Context, Result};
use crate::output::{Screen, count};

/// Report the errors and warnings in rule files
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld rules check projects.dl

The files are checked together, on top of the stock rules and the world's, if there is a world.
Exits with 2 if there is an error.")]
pub struct Args {
    /// Rule files, or folders of them [default: the installed files]
    #[arg(value_name = "PATH")]
    files: Vec<PathBuf>,
    /// Exit with 2 on a warning too
    #[arg(long)]
    strict: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let request = CheckRules::default().rules(RuleSource::read(&self.files)?);
        let world =
            if self.files.is_empty() { context.open()? } else { super::world_if_any(context)? };
        let problems = world.check_rules(&request)?;
        context.print(&problems, |screen| show(screen, &problems))?;
        let failed =
            problems.iter().any(|problem| self.strict || problem.severity == Severity::Error);
        Ok(if failed { Answer::Failed } else { Answer::Done })
    }
}

fn show(screen: &mut Screen, problems: &[RuleProblem]) {
    for problem in problems {
        problem.rendered.lines().chain([""]).for_each(|line| screen.line(line));
    }
    let errors = problems.iter().filter(|problem| problem.severity == Severity::Error).count();
    match (errors, problems.len() - errors) {
        (0, 0) => screen.line("No problems."),
        (_, warnings) => {
            screen.line(format_args!(
                "{} and {}.",
                count(errors, "error"),
                count(warnings, "warning")
            ));
        }
    }
}
