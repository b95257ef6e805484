use lifeworld_datalog::diagnostic::nearest;

use crate::context::{Context, Result};

/// Print a stock or an installed rule file, or list them all
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld rules show
  lifeworld rules show stock/present.dl

To change a stock file, save a copy under the first line `// replaces stock/present.dl`, and install it.")]
pub struct Args {
    name: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let files = super::world_if_any(context)?.rule_files()?;
        let names: Vec<&str> = files.iter().map(|file| file.name.as_str()).collect();
        let Some(name) = &self.name else {
            return context.print(&names, |screen| names.iter().for_each(|name| screen.line(name)));
        };
        let file = files.iter().rfind(|file| file.name == *name).ok_or_else(|| {
            let near =
                nearest(name, names.iter().copied()).map(|near| format!("did you mean {near}?"));
            let hint = near.unwrap_or_else(|| "`lifeworld rules show` lists them".to_owned());
            format!("there is no rule file {name:?}; {hint}")
        })?;
        // The screen would spell a tab out, and a saved copy would then not compile.
        let lines = file.text.trim_start_matches('\u{feff}').lines();
        context.print(file, |screen| lines.for_each(|line| screen.line(line.replace('\t', "    "))))
    }
}
