use lifeworld::{Explain, RuleSource, World};

use super::query::Setting;
use crate::context::{Answer, Context, Result};

/// Show, for each rule that could give an atom, how far it gets and what stops it
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  lifeworld why-not 'holds("Maren", "lives_in", "Leeds")'
  lifeworld why-not 'stale("garden")' --rules projects.dl

Exits with 1, and shows the proof, if the atom does hold."#)]
pub struct Args {
    /// An atom, with `_` for any value, or several premises joined by commas
    #[arg(value_name = "ATOM")]
    question: String,
    #[command(flatten)]
    options: ExplainOptions,
}

// Shared with `why`.
#[derive(Clone, Default, clap::Args)]
pub struct ExplainOptions {
    #[command(flatten)]
    pub setting: Setting,
    /// Show every step inside the stock rules too
    #[arg(long)]
    pub full: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        self.options.explain(context, &self.question, false)
    }
}

impl ExplainOptions {
    /// Prints the proof or the reasons. The answer is no if `holds` turns out to be wrong.
    pub fn explain(&self, context: &Context, question: &str, holds: bool) -> Result {
        let request = self.request(question, RuleSource::read(&self.setting.rules)?);
        explain(context, &self.setting.workspace.open(context)?, &request, holds)
    }

    pub fn request(&self, question: &str, rules: Vec<RuleSource>) -> Explain {
        let mut request = Explain::new(question).rules(rules).full(self.full);
        (request.at, request.known_at) = (self.setting.at.clone(), self.setting.known_at.clone());
        request.timeout_seconds = self.setting.timeout;
        request
    }
}

pub fn explain(context: &Context, world: &World, request: &Explain, holds: bool) -> Result {
    let explanation = world.explain(request)?;
    let for_people = |screen: &mut crate::output::Screen| {
        match (holds, explanation.holds) {
            (_, false) => screen.line("It does not hold."),
            (false, true) => screen.line("It does hold."),
            _ => {}
        }
        explanation.tree.lines().for_each(|line| screen.line(line));
    };
    if context.options.format == crate::output::Format::Csv {
        context.print(&explanation.lines, for_people)?;
    } else {
        context.print(&explanation, for_people)?;
    }
    Ok(if explanation.holds == holds { Answer::Done } else { Answer::No })
}
