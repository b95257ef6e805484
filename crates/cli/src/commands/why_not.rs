use lifeworld::{Explain, RuleSource, World};
use lifeworld_core::Name;
use lifeworld_datalog::syntax::quote;

use super::query::Setting;
use crate::context::{Answer, Context, Result};

/// Explain why a fact or a row is not derived
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    override_usage = "lifeworld why-not [OPTIONS] <SUBJECT PREDICATE OBJECT | ATOM>",
    after_help = r#"Examples:
  lifeworld why-not Maren lives_in Leeds
  lifeworld why-not 'holds("Maren", "works_at", _)'
  lifeworld why-not 'stale("garden")' --rules projects.dl

Exits with 1, and shows the proof, if the atom does hold."#
)]
pub struct Args {
    /// A subject, a predicate and an object; or an atom, with `_` for any value; or several
    /// premises joined by commas
    #[arg(required = true, num_args = 1..=3, value_name = "WHAT")]
    what: Vec<String>,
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
        let question = match &self.what[..] {
            [atom] => atom.clone(),
            [subject, predicate, object] => {
                let names = [Name::new(subject), Name::predicate(predicate), Name::new(object)];
                let mut constants = Vec::new();
                for (name, text) in names.into_iter().zip(&self.what) {
                    constants.push(quote(&name.map_err(|cause| format!("{text:?}: {cause}"))?));
                }
                format!("holds({})", constants.join(", "))
            }
            _ => {
                return Err(
                    "give a subject, a predicate and an object; or an atom in quotes".into()
                );
            }
        };
        self.options.explain(context, &question, false)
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
