use lifeworld::{FactOutcome, NewClaim, Remember};

use crate::context::{Context, Result};
use crate::output::Screen;

/// Store what the user said and the facts drawn from it
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "Examples:
  lifeworld remember 'The spare key is with the neighbours'
  lifeworld remember 'I moved to Ghent last month' --fact Maren lives_in Ghent --from 'last month'"
)]
pub struct Args {
    /// What was said. It is the evidence for the facts
    #[arg(required_unless_present = "fact")]
    text: Option<String>,
    /// A fact; may be repeated
    #[arg(long, num_args = 3, value_names = ["SUBJECT", "PREDICATE", "OBJECT"])]
    fact: Vec<String>,
    /// When the facts became true: a date, or words such as yesterday [default: now]
    #[arg(long, value_name = "TIME", requires = "fact", allow_hyphen_values = true)]
    from: Option<String>,
    /// When they stopped being true
    #[arg(long, value_name = "TIME", requires = "fact", allow_hyphen_values = true)]
    to: Option<String>,
    /// Deny the facts
    #[arg(long, requires = "fact")]
    negated: bool,
    /// Who said it
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = Remember::default();
        (request.text, request.user_id) = (self.text, self.user);
        for [subject, predicate, object] in self.fact.as_chunks().0 {
            let mut fact = NewClaim::new(subject, predicate, object).negated(self.negated);
            (fact.valid_from, fact.valid_to) = (self.from.clone(), self.to.clone());
            request.facts.push(fact);
        }
        let reply = context.open_or_create()?.remember(&request)?;
        context.print(&reply, |screen| {
            reply
                .text_id
                .iter()
                .for_each(|id| screen.line(format_args!("Kept the words as {id}.")));
            reply.outcomes.iter().for_each(|outcome| describe(screen, outcome));
        })
    }
}

pub(super) fn describe(screen: &mut Screen, outcome: &FactOutcome) {
    screen.line(format_args!("{}: {}", outcome.fact, outcome.status.as_str()));
    outcome.ended.iter().for_each(|fact| screen.line(format_args!("  It ended {fact}.")));
    outcome.rivals.iter().for_each(|fact| screen.line(format_args!("  Against it: {fact}.")));
    outcome.next.iter().for_each(|step| screen.line(format_args!("  {}", step.advice)));
}
