use std::io::IsTerminal;
use std::num::NonZeroUsize;

use crate::context::{Answer, Context, Result};
use crate::output;
use crate::servers::{Service, ServiceOptions, mcp};

/// Serve the world to an MCP client, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld -w world.db mcp
  lifeworld -w world.db mcp --only everyday,graph
  lifeworld -w world.db mcp --only memory

The role is agent, unless --as gives another. Without --only, the everyday tools
are listed, and the others can be called too.")]
pub struct Args {
    #[command(flatten)]
    service: ServiceOptions,
    #[command(flatten)]
    model: super::model::ModelOptions,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let model = self.model.client()?;
        // One worker, so that a client's calls take effect in the order in which it sent them.
        let service = Service::open(context, &self.service, model.as_ref(), NonZeroUsize::MIN)?;
        if std::io::stdin().is_terminal() {
            output::notice("note", "this command is for an MCP client to start; Ctrl-D ends it");
        }
        mcp::serve(service)?;
        Ok(Answer::Done)
    }
}
