use std::path::PathBuf;

use lifeworld::rule_tests::RuleTests;

use crate::context::{Answer, Context, Result};

/// Run the scenarios in .test files against the rules beside them
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld rules test quiet.test

where quiet.test stands beside quiet.dl, and holds
  test a project goes quiet after a month
      claim shed status active from 2026-01-01
      at 2026-03-01
      expect quiet(project, _)
          \"shed\"

Exit status: 1 if a test fails or none is found.")]
pub struct Args {
    /// Scenario files, rule files with one beside them, or folders to search
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Only the tests whose name or file contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Replace each unmet expectation with what was derived
    #[arg(long)]
    rewrite: bool,
    /// Fail if a rule never fires
    #[arg(long, conflicts_with = "filter")]
    every_rule: bool,
    /// Also write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let mut tests = RuleTests::default();
        (tests.paths, tests.filter) = (self.paths, self.filter);
        (tests.rewrite, tests.every_rule) = (self.rewrite, self.every_rule);
        let report = tests.run()?;
        super::write_junit(self.junit.as_deref(), || report.junit())?;
        context.print(&report, |screen| {
            report.to_string().lines().for_each(|line| screen.line(line))
        })?;
        Ok(if report.passed { Answer::Done } else { Answer::No })
    }
}
