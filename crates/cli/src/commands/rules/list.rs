use std::path::PathBuf;

use lifeworld::{ListRelations, RuleSource, World};

use crate::context::{Context, Result};

/// List the relations that rules and questions can use, with their comments
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld rules list
  lifeworld rules list activity
  lifeworld rules list --rules projects.dl")]
pub struct Args {
    /// Only those with this in their name, their columns or their comment
    #[arg(value_name = "TEXT")]
    containing: Option<String>,
    /// A rule file to apply beside the installed ones; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// Add the relations whose name starts with `_`
    #[arg(long)]
    internal: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = ListRelations::default().rules(RuleSource::read(&self.rules)?);
        (request.containing, request.internal) = (self.containing, self.internal);
        list(context, &super::world_if_any(context)?, &request)
    }
}

pub fn list(context: &Context, world: &World, request: &ListRelations) -> Result {
    let relations = world.relations(request)?;
    context.print(&relations, |screen| {
        if relations.is_empty() {
            screen.line("No relation matches.");
        }
        for (index, file) in relations.chunk_by(|a, b| a.file == b.file).enumerate() {
            if index > 0 {
                screen.line("");
            }
            screen.line(&file[0].file);
            for relation in file {
                let columns =
                    relation.columns.iter().map(|it| format!("{}: {}", it.name, it.type_name));
                let (columns, mark) =
                    (columns.collect::<Vec<_>>(), if relation.output { "  .output" } else { "" });
                screen.line(format_args!("  {}({}){mark}", relation.name, columns.join(", ")));
                relation.doc.lines().for_each(|line| screen.line(format_args!("      {line}")));
            }
        }
    })
}
