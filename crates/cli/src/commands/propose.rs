use std::path::Path;

use lifeworld::ProposeClaims;

use super::model::ModelOptions;
use crate::context::{Context, Result};
use crate::output::count;

/// Use a language model to extract claims from a text, as hypotheses
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld propose 'I have moved to Oslo' --user Maren --llm llama3.2 --llm-url http://localhost:11434/v1")]
pub struct Args {
    /// The text; - is standard input
    text: String,
    /// The person that "I" refers to
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// The event that it comes from
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    #[command(flatten)]
    model: ModelOptions,
}

/// An argument itself, or standard input for `-`.
pub fn text_or_input(text: String) -> Result<String> {
    if text == "-" { Ok(super::act::read_text(Path::new("-"))?.1) } else { Ok(text) }
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        // Before a world is created for it.
        let model = self.model.client()?.ok_or("name a language model with --llm and --llm-url")?;
        let mut request = ProposeClaims::new(text_or_input(self.text)?);
        (request.user_id, request.event) = (self.user, self.event);
        let mut world = context.open_or_create()?;
        world.set_language_model(model);
        let reply = world.propose_claims(&request)?;
        context.warn(reply.discarded.iter().map(|cause| format!("discarded {cause}")));
        context.print(&reply, |screen| {
            if !reply.hypotheses.is_empty() {
                super::hypotheses::table(screen, &reply.hypotheses);
            } else if reply.hidden == 0 {
                screen.line("Nothing new was proposed.");
            }
            for it in &reply.hypotheses {
                it.contradicts
                    .iter()
                    .for_each(|fact| screen.line(format!("{} goes against {fact}.", it.id)));
            }
            reply.known.iter().for_each(|it| screen.line(format_args!("Known already: {it}.")));
            if reply.hidden > 0 {
                screen.line(format_args!(
                    "Hidden from this role: {}.",
                    count(reply.hidden, "proposal")
                ));
            }
        })
    }
}
