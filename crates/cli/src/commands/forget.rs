use lifeworld::Forget;

use crate::context::{Context, Result};

/// Permanently erase one fact, text or event, and the text that it came from
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    override_usage = "lifeworld forget <ID>\n       lifeworld forget <SUBJECT> <PREDICATE> <OBJECT>",
    after_help = "Examples:
  lifeworld forget Maren likes liquorice
  lifeworld forget words:5c1f0e7a9b3d2c48

Another role than the owner erases only what it alone wrote."
)]
pub struct Args {
    /// An id that `recall` gave, or a subject
    #[arg(value_name = "ID_OR_SUBJECT")]
    first: String,
    #[arg(requires = "object")]
    predicate: Option<String>,
    object: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let request = match self.predicate.zip(self.object) {
            Some((predicate, object)) => Forget::statement(self.first, predicate, object),
            None => Forget::id(self.first),
        };
        let reply = context.open()?.forget(&request, &mut |_| Ok(None))?;
        context.print(&reply, |screen| {
            reply.erased.iter().for_each(|it| screen.line(format_args!("Erased {it}")));
            reply.next.iter().for_each(|it| screen.line(it));
        })
    }
}
