use lifeworld::{Edge, Graph, GraphQuery};

use crate::context::{Answer, Context, Result};
use crate::output::{Screen, count, printable, to_stdout};

/// Show the graph around some entities, as a table, DOT or Mermaid
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld graph Maren --radius 2 --predicate knows --predicate works_with
  lifeworld graph Maren --egonet --dot | dot -Tsvg > maren.svg")]
pub struct Args {
    /// The names to start from
    #[arg(required = true, value_name = "NAME")]
    names: Vec<String>,
    /// How many edges to follow, in either direction [default: 1]
    #[arg(long, value_name = "N")]
    radius: Option<usize>,
    /// Only edges with this predicate; may be repeated
    #[arg(
        long = "predicate",
        visible_alias = "relation",
        value_name = "PREDICATE",
        value_delimiter = ','
    )]
    predicates: Vec<String>,
    /// The edges that were true then [default: now]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    at: Option<String>,
    /// The edges that were true at some time from this one on
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, conflicts_with = "at")]
    from: Option<String>,
    /// The edges that were true at some time before this one
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, conflicts_with = "at")]
    to: Option<String>,
    /// Use only what had been recorded by this time
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    known_at: Option<String>,
    /// Show one person's contacts, the ties among them, and their shared activities and goals
    #[arg(long, conflicts_with_all = ["radius", "predicates", "at", "from", "to", "known_at"])]
    egonet: bool,
    /// Print it for Graphviz
    #[arg(long, conflicts_with = "mermaid")]
    dot: bool,
    /// Print it as a Mermaid flowchart
    #[arg(long)]
    mermaid: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let world = context.open()?;
        let graph = match &self.names[..] {
            [person] if self.egonet => world.egonet(person)?,
            _ if self.egonet => return Err("--egonet takes one name".into()),
            _ => {
                let mut query = GraphQuery::default().seeds(self.names).predicates(self.predicates);
                (query.radius, query.at, query.known_at) = (self.radius, self.at, self.known_at);
                (query.from, query.to) = (self.from, self.to);
                world.graph(&query)?
            }
        };
        if !self.dot && !self.mermaid {
            return context.print(&graph, |screen| table(screen, &graph));
        }
        let drawing = if self.dot { graph.to_dot() } else { graph.to_mermaid() };
        to_stdout(|out| drawing.lines().try_for_each(|line| writeln!(out, "{}", printable(line))))?;
        Ok(Answer::Done)
    }
}

fn table(screen: &mut Screen, graph: &Graph) {
    let types: std::collections::HashMap<_, _> =
        graph.nodes.iter().filter_map(|it| Some((&it.id, it.kind.as_ref()?))).collect();
    let typed = |id: &String| {
        types.get(id).map_or(id.clone(), |kind| format!("{id} {}", in_brackets(kind)))
    };
    let row = |edge: &Edge| {
        let confidence =
            format!("{:.2}{}", edge.confidence, if edge.contested { ", contested" } else { "" });
        [
            typed(&edge.subject),
            edge.predicate.clone(),
            typed(&edge.object),
            screen.time(edge.valid_from),
            screen.time(edge.valid_to),
            confidence,
        ]
    };
    let rows: Vec<_> = graph.edges.iter().map(row).collect();
    if !rows.is_empty() {
        screen.table(&["subject", "predicate", "object", "from", "to", "confidence"], rows);
    }
    screen.line(format_args!(
        "{}, {}.",
        count(graph.nodes.len(), "node"),
        count(graph.edges.len(), "edge")
    ));
}

/// Nothing for an empty text.
pub fn in_brackets(text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("({text})") }
}
