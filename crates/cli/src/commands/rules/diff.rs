use std::path::PathBuf;

use lifeworld::{DiffRules, History, RuleSource, RulesDiff};

use crate::context::{Context, Result};
use crate::output::{Screen, count};

/// Preview the effect of a change to the rules or the ontology
#[derive(clap::Args)]
#[command(
    group(clap::ArgGroup::new("change").required(true).multiple(true)),
    after_help = "Examples:
  lifeworld rules diff --ontology stricter.yaml
  lifeworld rules diff --rules quiet.dl --from 2026-01-01 --every 1mo
  lifeworld -w history/ rules diff --rules quiet.dl

It compares facts, conflicts, drifts and outputs. On a folder of snapshots it covers every world."
)]
pub struct Args {
    /// Rules as `rules install` would add them; may be repeated
    #[arg(long, value_name = "PATH", group = "change")]
    rules: Vec<PathBuf>,
    /// An ontology as `init --ontology` would set it
    #[arg(long, value_name = "FILE", group = "change")]
    ontology: Option<PathBuf>,
    /// Compare this relation too; may be repeated
    #[arg(long = "relation", value_name = "NAME")]
    relations: Vec<String>,
    /// Compare at past dates from this one, each with only what was known then
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The last date [default: now]
    #[arg(long, value_name = "TIME", requires = "from")]
    to: Option<String>,
    /// The step between dates, such as 1d, 2w or 3mo [default: 1mo]
    #[arg(long, value_name = "SPAN", requires = "from")]
    every: Option<String>,
    /// At past dates, use all that is known today
    #[arg(long, requires = "from")]
    hindsight: bool,
    /// How many examples of each difference to show [default: 3]
    #[arg(long, value_name = "N")]
    examples: Option<usize>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut request = DiffRules::default().rules(RuleSource::read(&self.rules)?);
        (request.ontology, request.relations) = (self.ontology, self.relations);
        (request.from, request.to, request.every) = (self.from, self.to, self.every);
        (request.hindsight, request.examples) = (self.hindsight, self.examples);
        let options = &context.options;
        let is_owner = options.role.as_deref().is_none_or(|role| role == "owner");
        let diff = if options.world.is_dir() && options.world_name.is_none() && is_owner {
            request.at.clone_from(&options.now);
            History::open(&options.world)?.diff_rules(&request, options.snapshot)?
        } else {
            context.open()?.diff_rules(&request)?
        };
        context.warn(&diff.warnings);
        context.print(&diff, |screen| show(screen, &diff))
    }
}

fn show(screen: &mut Screen, diff: &RulesDiff) {
    let (is_dated, is_many) = (!diff.dates.is_empty(), diff.worlds > 1);
    let worlds =
        if is_many { format!(" in {}", count(diff.worlds, "world")) } else { String::new() };
    let dates =
        if is_dated { format!(" at {}", count(diff.dates.len(), "date")) } else { String::new() };
    if diff.differences.is_empty() {
        return screen
            .line(format_args!("No fact, conflict, drift or output would change{worlds}{dates}."));
    }
    let shown =
        [is_dated, true, true, true, diff.differences.iter().any(|it| it.change > 0), is_many];
    let pick = |cells: [String; 6]| -> Vec<String> {
        cells.into_iter().zip(shown).filter_map(|(cell, shown)| shown.then_some(cell)).collect()
    };
    let rows = diff.differences.iter().map(|it| {
        let [come, go, change, worlds] =
            [it.come, it.go, it.change, it.worlds].map(|n| n.to_string());
        pick([screen.time(it.at), it.name.clone(), come, go, change, worlds])
    });
    let rows = Vec::from_iter(rows);
    let header = pick(["at", "what", "come", "go", "change", "worlds"].map(String::from));
    screen.table(&Vec::from_iter(header.iter().map(String::as_str)), rows);
    if is_many {
        screen.line(format_args!(
            "{} of {} would change.",
            diff.worlds_changed,
            count(diff.worlds, "world")
        ));
    }
    for difference in diff.differences.iter().filter(|it| !it.examples.is_empty()) {
        let date = difference.at.map(|at| format!(" at {}", screen.time(at))).unwrap_or_default();
        screen.line("");
        screen.line(format_args!("{}{date}:", difference.name));
        for example in &difference.examples {
            let world = if is_many { format!("{}: ", example.world) } else { String::new() };
            screen.line(format_args!("{} {world}{}", example.effect.sign(), example.text));
            screen.line(format_args!("    {}", example.reason));
        }
        let rest = difference.come + difference.go + difference.change - difference.examples.len();
        if rest > 0 {
            screen.line(format_args!("… and {rest} more"));
        }
    }
}
