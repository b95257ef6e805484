use crate::context::{Context, Result};

/// Show entities, notes and relations in the MCP memory server's format
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeworld memory Maren\n  lifeworld memory --search cello --format json"
)]
pub struct Args {
    /// Only these entities
    #[arg(value_name = "NAME", conflicts_with = "search")]
    names: Vec<String>,
    /// Only entities with this text in their name, type or notes
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let world = context.open()?;
        let graph = match &self.search {
            Some(text) => world.memory().search_nodes(text)?,
            None if self.names.is_empty() => world.memory().read_graph()?,
            None => world.memory().open_nodes(&self.names)?,
        };
        context.print(&graph, |screen| {
            if graph.entities.is_empty() {
                screen.line("No entities match.");
            }
            for entity in &graph.entities {
                screen.line(
                    format!("{} {}", entity.name, super::graph::in_brackets(&entity.entity_type))
                        .trim_end(),
                );
                entity.observations.iter().for_each(|note| screen.line(format_args!("  {note}")));
            }
            for relation in &graph.relations {
                screen.line(format_args!(
                    "{} {} {}",
                    relation.from, relation.relation_type, relation.to
                ));
            }
        })
    }
}
