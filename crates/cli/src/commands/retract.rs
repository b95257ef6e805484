use lifeworld::Retract;

use crate::context::{Context, Result};
use crate::output::count;

/// Retract wrong claims, or end a statement that is no longer true
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld retract --event chat-41 --reason misheard
  lifeworld retract Maren member_of Choir --from 2025-06")]
pub struct Args {
    #[arg(required_unless_present = "event", conflicts_with = "event", requires = "object")]
    subject: Option<String>,
    predicate: Option<String>,
    object: Option<String>,
    /// Retract every claim whose evidence is this event
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    /// Retract the claims that deny the statement instead
    #[arg(long, conflicts_with_all = ["event", "from"])]
    negated: bool,
    /// End the statement at this time, and keep it as a past fact
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    from: Option<String>,
    /// The reason, for the audit log
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let is_ending = self.from.is_some();
        let mut request = Retract::default().negated(self.negated);
        (request.subject, request.predicate, request.object) =
            (self.subject, self.predicate, self.object);
        request.event = self.event;
        request.from = self.from;
        request.reason = self.reason;
        let reply = context.open()?.retract(&request)?;
        context.print(&reply, |screen| match (reply.retracted, is_ending) {
            (_, true) => screen.line(format_args!("Ended {}.", count(reply.ended, "statement"))),
            (0, _) => screen.line("Those claims were retracted already."),
            (retracted, _) => screen.line(format_args!("Retracted {}.", count(retracted, "claim"))),
        })
    }
}
