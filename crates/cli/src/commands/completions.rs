use clap::CommandFactory;

use crate::context::{Answer, Context, Result};

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld completions bash > ~/.local/share/bash-completion/completions/lifeworld"
)]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn run(self, _: &Context) -> Result {
        // Through memory, because the generator panics if its writer fails.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Arguments::command(),
            "lifeworld",
            &mut script,
        );
        crate::output::to_stdout(|out| out.write_all(&script))?;
        Ok(Answer::Done)
    }
}
