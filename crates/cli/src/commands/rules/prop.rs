use std::path::PathBuf;

use lifeworld::rule_tests::RuleProperty;

use crate::context::{Answer, Context, Result};

/// Search generated inputs for one that breaks a property of your rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld rules prop bookings.dl --never double_booked --assume-no backwards
  lifeworld rules prop my-rules/

Exit status: 1 if there is a counterexample, or nothing could be checked.")]
pub struct Args {
    /// A rule file, with --never; else scenario files that state properties, or a folder of them
    #[arg(default_value = ".", value_name = "PATH")]
    path: PathBuf,
    /// The relation that must stay empty
    #[arg(long, value_name = "RELATION")]
    never: Option<String>,
    /// Only inputs for which this has a row
    #[arg(long, value_name = "RELATION", requires = "never")]
    assume: Vec<String>,
    /// Only inputs for which this is empty
    #[arg(long, value_name = "RELATION", requires = "never")]
    assume_no: Vec<String>,
    /// Generate rows of this relation directly, instead of its inputs
    #[arg(long, value_name = "RELATION", requires = "never")]
    generate: Vec<String>,
    /// Compare pairs of inputs, of which the second has more rows here
    #[arg(long, value_name = "RELATION", requires = "never")]
    grow: Vec<String>,
    /// Compare pairs of inputs, of which the second has other rows here
    #[arg(long, value_name = "RELATION", requires = "never")]
    vary: Vec<String>,
    /// How many inputs to try [default: 500]
    #[arg(long, value_name = "N")]
    cases: Option<usize>,
    /// The most rows to generate for one relation [default: 8]
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The same seed gives the same cases [default: a new one each time]
    #[arg(long)]
    seed: Option<u64>,
    /// An ontology that extends the stock one
    #[arg(long, value_name = "FILE")]
    ontology: Option<PathBuf>,
    /// Only the written properties whose name or file contains this
    #[arg(long, value_name = "TEXT", conflicts_with = "never")]
    filter: Option<String>,
    /// Do not save a counterexample as a test
    #[arg(long)]
    no_save: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut property = RuleProperty::written_in(self.path);
        (property.never, property.filter) = (self.never, self.filter);
        (property.assume, property.assume_no) = (self.assume, self.assume_no);
        (property.generate, property.grow, property.vary) = (self.generate, self.grow, self.vary);
        (property.cases, property.size) = (self.cases, self.size);
        property.seed = self.seed.unwrap_or(property.seed);
        (property.ontology, property.save) = (self.ontology, !self.no_save);
        let report = property.check()?;
        super::write_junit(self.junit.as_deref(), || report.junit())?;
        context.print(&report, |screen| {
            report.to_string().lines().for_each(|line| screen.line(line))
        })?;
        Ok(if report.passed { Answer::Done } else { Answer::No })
    }
}
