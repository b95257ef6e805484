use lifeworld::{Narrate, WhyFact};

use super::hypotheses::STATEMENT;
use super::model::ModelOptions;
use super::workspace::WorkspaceOptions;
use crate::context::{Context, Result};

/// Use a language model to describe a likely future or explain a fact
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld narrate 'How would my week change?' --user Maren --suppose Maren lives_in Oslo
  lifeworld narrate --explain Maren lives_in Ghent --llm llama3.2 --llm-url http://localhost:11434/v1")]
pub struct Args {
    /// What to ask
    #[arg(required_unless_present_any = ["suppose", "explain"])]
    question: Option<String>,
    /// The person whose future to describe
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// A claim whose consequences the model is told; may be repeated
    #[arg(long, num_args = 3, value_names = STATEMENT)]
    suppose: Vec<String>,
    /// A statement whose reasons the model is told
    #[arg(long, num_args = 3, value_names = STATEMENT, conflicts_with = "suppose", action = clap::ArgAction::Set)]
    explain: Vec<String>,
    #[command(flatten)]
    workspace: WorkspaceOptions,
    #[command(flatten)]
    model: ModelOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = Narrate::default().suppose(super::simulate::claims(&self.suppose));
        (request.question, request.user_id) = (self.question, self.user);
        if let [subject, predicate, object] = &self.explain[..] {
            request = request.explain(WhyFact::statement(subject, predicate, object));
        }
        let mut world = self.workspace.open(context)?;
        self.model.attach(&mut world)?;
        let reply = world.narrate(&request)?;
        context.warn(reply.contradictions.iter().map(|it| {
            format!("the model takes it that {}, but the fact is that {}", it.stated, it.believed)
        }));
        context.print(&reply, |screen| reply.text.lines().for_each(|line| screen.line(line)))
    }
}
