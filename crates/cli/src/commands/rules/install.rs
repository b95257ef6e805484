use std::path::PathBuf;

use lifeworld::{CheckRules, RuleSource, Severity};

use crate::context::{Context, Result};

/// Copy rule files into the world, which applies them from then on
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld rules install projects.dl

A file takes the place of an installed one of the same name. `consolidate` stores each relation
that has `.output` as the table rule_<name>.")]
pub struct Args {
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        // Before the world is created, so that a mistake leaves nothing behind.
        let request = CheckRules::default().rules(RuleSource::read(&self.files)?);
        let problems = super::world_if_any(context)?.check_rules(&request)?;
        let (errors, warnings): (Vec<_>, Vec<_>) =
            problems.iter().partition(|it| it.severity == Severity::Error);
        if !errors.is_empty() {
            return Err(errors
                .iter()
                .map(|it| &*it.rendered)
                .collect::<Vec<_>>()
                .join("\n\n")
                .into());
        }
        let reply = context.open_or_create()?.install_rules(&self.files)?;
        context.warn(warnings.iter().map(|warning| &warning.rendered));
        context.print(&reply, |screen| match reply.changed.join(", ").as_str() {
            "" => screen.line("The same rules are installed already."),
            changed => screen.line(format_args!("Installed {changed}.")),
        })
    }
}
