//! What `rules run` prints: the sizes that the program asks for, and the profile.

use std::io::Write;

use lifeworld_datalog::cost::costs;
use lifeworld_datalog::engine::{Database, Profile};
use lifeworld_datalog::program::Program;
use schemars::JsonSchema;
use serde::Serialize;

use crate::commands::query::print_profile;
use crate::context::{Answer, Context, Result};
use crate::output::{Format, to_stdout};

#[derive(Serialize, JsonSchema)]
struct Report<'a> {
    sizes: Vec<Size<'a>>,
    /// The slowest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Vec<Cost>>,
}

#[derive(Serialize, JsonSchema)]
struct Size<'a> {
    relation: &'a str,
    tuples: usize,
}

/// One rule as written, or one operator.
#[derive(Serialize, JsonSchema)]
struct Cost {
    relation: String,
    rule: String,
    seconds: f64,
    /// Repeats included.
    tuples: u64,
    added: u64,
}

pub fn print(
    program: &Program,
    database: &Database,
    profile: Option<&Profile>,
    context: &Context,
) -> Result {
    let counted = program.relations.iter().enumerate().filter(|(_, relation)| relation.print_size);
    let sizes =
        counted.map(|(id, relation)| Size { relation: &relation.name, tuples: database.len(id) });
    let profile = profile.map(|profile| {
        let costs = costs(program, database, profile).into_iter().map(|cost| Cost {
            relation: cost.relation,
            rule: cost.rule,
            seconds: cost.time.as_secs_f64(),
            tuples: cost.tuples,
            added: cost.added,
        });
        costs.collect()
    });
    let report = Report { sizes: sizes.collect(), profile };
    match context.options.format {
        Format::Json => return context.print(&report, |_| {}),
        Format::Csv => _ = context.print(&report.sizes, |_| {})?,
        // Soufflé's lines, which scripts split at the tab.
        Format::Table => to_stdout(|out: &mut dyn Write| {
            report
                .sizes
                .iter()
                .try_for_each(|size| writeln!(out, "{}\t{}", size.relation, size.tuples))
        })?,
    }
    if let Some(costs) = &report.profile {
        print_profile(
            costs.iter().map(|c| (c.seconds, c.tuples, c.added, &c.relation[..], &c.rule[..])),
        );
    }
    Ok(Answer::Done)
}
