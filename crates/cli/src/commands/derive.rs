use std::path::{Path, PathBuf};

use super::batch::{ManyWorlds, failures, table};
use crate::context::{Answer, Context, Result};
use crate::output::Pipe;

/// Derive Parquet tables straight from input files, without a world file
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld derive claims.parquet --out tables
  producer | lifeworld derive - --out - --table conflicts | consumer")]
pub struct Args {
    /// The folder for Parquet tables; - is an Arrow stream on standard output
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// With --out -, the table to stream [default: facts]
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Only split the rows by world into this many files, for other runs of derive to read
    #[arg(long, value_name = "SHARES", conflicts_with = "table")]
    split: Option<std::num::NonZeroU32>,
    /// Only list the zones that --timezone-key gives, as an input for other runs of --split
    #[arg(long, requires = "timezone_key", conflicts_with_all = ["table", "split"])]
    list_zones: bool,
    #[command(flatten)]
    many: ManyWorlds,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let is_stream = self.out == Path::new("-");
        if self.table.is_some() && !is_stream {
            return Err("--table goes with --out -; a folder gets every table".into());
        }
        let (batch, inputs) = self.many.request(context)?;
        if self.split.is_some() || self.list_zones {
            if is_stream {
                return Err("with --split or --list-zones, --out must be a folder".into());
            }
            let (report, what) = match self.split {
                Some(count) => (batch.split(inputs, &self.out, count)?, "shares"),
                None => (batch.list_zones(inputs, &self.out)?, "zones"),
            };
            context.warn(&report.warnings);
            return context.print(&report.worlds, |screen| {
                screen.line(format_args!("The {what} are in {}.", self.out.display()));
            });
        }
        if is_stream {
            let (table, mut pipe) = (self.table.as_deref().unwrap_or("facts"), Pipe::new());
            let report = match batch.derive_stream(inputs, table, &mut pipe) {
                Err(_) if pipe.is_closed => return Ok(Answer::Done),
                outcome => outcome?,
            };
            let skipped = report.worlds.iter().flat_map(|world| &world.skipped);
            context.warn(
                skipped
                    .map(|row| format!("skipped {}, line {}: {}", row.file, row.line, row.reason)),
            );
            context.warn(&report.warnings);
            return Ok(failures(&report.worlds));
        }
        let report = batch.derive(inputs, &self.out, context.progress("worlds"))?;
        context.warn(&report.warnings);
        context.print(&report.worlds, |screen| {
            table(screen, &report);
            screen.line(format_args!("The tables are in {}.", self.out.display()));
        })?;
        Ok(failures(&report.worlds))
    }
}
