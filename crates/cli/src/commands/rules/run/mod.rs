//! `rules run`: evaluates a program over fact files, as Soufflé does.

mod files;
mod parquet;
mod report;
mod sizes;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use lifeworld_core::Zone;
use lifeworld_datalog::engine::{Database, EvalError, Limit, Options, evaluate};
use lifeworld_datalog::facts::ReadError;
use lifeworld_datalog::program::Program;
use lifeworld_rules::{Pack, RuleFile};

use crate::context::{Context, Result};
use crate::output::Format;

/// Run a Datalog program on fact files, with Soufflé's flags and formats
///
/// `.input r` reads r.facts, `.output r` writes r.csv, and `.printsize r` prints how many tuples r
/// has. The program stands alone: it sees no world and no stock rules.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  lifeworld rules run reach.dl -F facts -D out --timeout 30s")]
pub struct Args {
    /// The program, a .dl file
    program: PathBuf,
    /// Where the input files are
    #[arg(short = 'F', long, default_value = ".", value_name = "FOLDER")]
    fact_dir: PathBuf,
    /// Where the output files go; `-` is standard output
    #[arg(short = 'D', long, default_value = ".", value_name = "FOLDER")]
    output_dir: PathBuf,
    /// Stop after this long, such as 90, 500ms or 2m; a bare number is seconds
    #[arg(long, value_name = "TIME", value_parser = sizes::duration)]
    timeout: Option<Duration>,
    /// Stop at this much memory, such as 512M or 4G [default: half of what the process may use]
    #[arg(long, value_name = "SIZE", value_parser = sizes::bytes)]
    memory_limit: Option<usize>,
    /// Report the time and the tuples of each rule
    #[arg(long)]
    profile: bool,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let started = Instant::now();
        let program = self.compile()?;
        let is_wanted = |&id: &usize| {
            program.relations[id].print_size || !program.relations[id].outputs.is_empty()
        };
        let wanted: Vec<_> = (0..program.relations.len()).filter(is_wanted).collect();
        if wanted.is_empty() {
            context.warn(["the program has no `.output` or `.printsize`, so it shows nothing"]);
        }
        let options = || Options {
            timeout: self.timeout.map(|timeout| timeout.saturating_sub(started.elapsed())),
            memory_limit: self.memory_limit.or(Options::default().memory_limit),
            profile: self.profile,
            // A profile counts the rows of operators afterwards.
            wanted: (!wanted.is_empty() && !self.profile).then(|| wanted.clone()),
            ..Options::default()
        };
        let outputs = files::Outputs::prepare(&program, &self.output_dir)?;
        let shown = outputs.shown();
        if context.options.format == Format::Csv && shown.len() > 1 {
            return Err("CSV holds one relation, and this program shows several; \
                        pass --format json, or a folder to -D"
                .into());
        }

        let mut database = Database::new(&program);
        for (id, relation) in program.relations.iter().enumerate() {
            for input in &relation.inputs {
                match files::read(&self.fact_dir, input, (&program, id), &mut database, &options())
                {
                    Err(ReadError::Limit(error)) => return Err(self.explain(error).into()),
                    outcome => outcome?,
                }
            }
        }
        let profile = evaluate(&program, &mut database, &options()).map_err(|e| self.explain(e))?;
        outputs.write(&database, context)?;
        let profile = self.profile.then_some(&profile);
        let answer = report::print(&program, &database, &shown, profile, context);
        // Freeing millions of symbols one by one would only delay the exit.
        std::mem::forget(database);
        answer
    }

    fn compile(&self) -> Result<Program> {
        let name = self.program.display().to_string();
        let files = RuleFile::read(&self.program, &name)
            .map_err(|cause| format!("cannot read {name}: {cause}"))?;
        Ok(Pack::compiler(&[], &files, &Zone::UTC)?.compile()?)
    }

    fn explain(&self, mut error: EvalError) -> String {
        let flag = match &mut error.limit {
            Limit::Time(left) => {
                *left = self.timeout.unwrap_or(*left);
                "--timeout"
            }
            Limit::Memory(_) => "--memory-limit",
            Limit::IndexSize => return error.to_string(),
        };
        format!(
            "{error}\nhelp: look for a recursion that makes new values without a bound, or for atoms \
             that share no variable; if it is meant to be this large, raise {flag}"
        )
    }
}
