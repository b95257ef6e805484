use std::path::{Path, PathBuf};

use lifeworld::{Dialect, Drift, SeriesChange};

use super::ingest::{SpellingArgs, input};
use super::routines::Filter;
use crate::context::{Context, Result};

/// List the changes in routines and metrics that the last consolidation found
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeworld drift --activity sleep\n  lifeworld drift --series weight.csv"
)]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Find the changes in the `value` column of a table instead; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["subject", "activity"])]
    series: Option<PathBuf>,
    #[command(flatten)]
    dialect: SpellingArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        if let Some(file) = &self.series {
            return series(context, file, &self.dialect.into());
        }
        let drifts = context.open()?.drift(&self.filter.into())?;
        context.print(&drifts, |screen| {
            if drifts.is_empty() {
                return screen.line("Nothing had drifted at the last consolidation.");
            }
            let row = |it: &Drift| {
                let serious = if it.serious { ", serious" } else { "" };
                let evidence = it.evidence.as_ref().map_or_else(String::new, |seen| {
                    format!("{} days before, {} after", seen.days_before, seen.days_after)
                });
                let confidence = format!("{:.3}{serious}", it.confidence);
                [
                    screen.time(it.at),
                    it.aspect.clone(),
                    it.description.clone(),
                    confidence,
                    evidence,
                ]
            };
            let rows: Vec<_> = drifts.iter().map(row).collect();
            screen.table(&["since", "aspect", "change", "confidence", "evidence"], rows);
        })
    }
}

fn series(context: &Context, file: &Path, dialect: &Dialect) -> Result {
    let found = lifeworld::series_changes(input(file)?, dialect)?;
    context.warn(&found.warnings);
    context.print(&found, |screen| {
        if found.changes.is_empty() {
            return screen.line("The series does not change.");
        }
        let row = |it: &SeriesChange| {
            let per = if it.aspect == "trend" { " a row" } else { "" };
            let [before, after] = [it.before, it.after].map(|value| format!("{value}{per}"));
            [it.row.to_string(), it.aspect.clone(), before, after, format!("{:.3}", it.confidence)]
        };
        screen.table(
            &["row", "aspect", "before", "after", "confidence"],
            found.changes.iter().map(row),
        );
    })
}
