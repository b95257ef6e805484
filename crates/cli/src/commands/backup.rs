use std::path::PathBuf;

use crate::context::{Context, Result};

/// Copy the world to a new file, even while it is in use
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld backup june.db\n  lifeworld -w june.db facts")]
pub struct Args {
    /// The file to write, which must not exist yet
    file: PathBuf,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let backup = context.open()?.backup(&self.file)?;
        context.warn(&backup.warnings);
        context.print(&backup, |screen| {
            screen.line(format_args!("Wrote {} ({} bytes).", backup.path.display(), backup.bytes))
        })
    }
}
