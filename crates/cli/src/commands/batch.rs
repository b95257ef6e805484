use std::collections::BTreeMap;
use std::path::PathBuf;

use lifeworld::{Batch, BatchReport, EraseWorlds, ErasedWorlds, Input, RuleSource, WorldOutcome};
use lifeworld_core::Zone;

use super::ingest::{DialectArgs, input};
use crate::context::{Answer, Context, Result};
use crate::output::{Screen, count, notice};

/// Ingest and consolidate many worlds, and write one snapshot of them all
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lifeworld batch inbox --worlds worlds --snapshots history --world-key user
  lifeworld batch --erase-world ana bo --worlds worlds --snapshots history")]
// A quiet night has no input.
#[command(mut_arg("inputs", |inputs| inputs.required(false)))]
pub struct Args {
    /// The folder of world files; every world in it is in the snapshot
    #[arg(long, value_name = "DIR")]
    worlds: PathBuf,
    /// The folder of history
    #[arg(long, value_name = "DIR", required_unless_present_any = ["readmit", "erase_world"])]
    snapshots: Option<PathBuf>,
    /// Instead, permanently erase these worlds: their files, and their rows in every snapshot
    #[arg(long, value_name = "NAME", num_args = 1.., conflicts_with_all = ["inputs", "readmit"])]
    erase_world: Vec<String>,
    /// With --erase-world: stop looking for the history that was at this path
    #[arg(long, value_name = "DIR", requires = "erase_world")]
    forget: Vec<PathBuf>,
    /// With --erase-world: do not ask for confirmation
    #[arg(long, short, requires = "erase_world")]
    yes: bool,
    /// Instead, let later runs bring back this erased world, or the rows erased from it
    #[arg(long, value_name = "NAME", conflicts_with = "inputs")]
    readmit: Option<String>,
    /// With --readmit: only the rows of this erasure, by its number in `policy log`
    #[arg(long, value_name = "N", requires = "readmit")]
    erasure: Option<usize>,
    #[command(flatten)]
    many: ManyWorlds,
}

/// What `batch` and `derive` share.
#[derive(clap::Args)]
pub struct ManyWorlds {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The column, or the KEY=NAME folder, that names a row's world [default: world]
    #[arg(long, value_name = "COLUMN")]
    world_key: Option<String>,
    /// The ontology of every world
    #[arg(long, value_name = "FILE")]
    ontology: Option<PathBuf>,
    /// The zone of new worlds [default: UTC]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// The column that names the zone of a new world
    #[arg(long, value_name = "COLUMN")]
    timezone_key: Option<String>,
    /// A rule file for every world; may be repeated
    #[arg(long, value_name = "FILE")]
    rules: Vec<PathBuf>,
    /// A folder with goals.yaml and actions.yaml, for every world
    #[arg(long, value_name = "DIR")]
    workspace: Option<PathBuf>,
    /// Load a world's good rows, instead of failing it for a bad one
    #[arg(long)]
    skip_invalid: bool,
    #[command(flatten)]
    dialect: DialectArgs,
}

impl ManyWorlds {
    pub fn request(self, context: &Context) -> Result<(Batch, Vec<Input>)> {
        if context.options.role.as_deref().is_some_and(|role| role != "owner") {
            return Err("only the owner may work on many worlds at once; leave out --as".into());
        }
        let mut batch = Batch::default().skip_invalid(self.skip_invalid).dialect(self.dialect);
        batch.now = context.fixed_now(&Zone::named(self.timezone.as_deref().unwrap_or("UTC"))?)?;
        batch.rules = RuleSource::read(&self.rules)?;
        batch.world_key = self.world_key;
        batch.ontology = self.ontology;
        batch.timezone = self.timezone;
        batch.timezone_key = self.timezone_key;
        batch.workspace = self.workspace;
        Ok((batch, self.inputs.iter().map(|path| input(path)).collect::<Result<_>>()?))
    }
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let (batch, inputs) = self.many.request(context)?;
        if let Some(name) = &self.readmit {
            let reply = Batch::readmit(name, self.erasure, &self.worlds)?;
            let what = if reply.world {
                "every row, erased ones too,".to_owned()
            } else {
                count(reply.rows, "erased row")
            };
            return context.print(&reply, |screen| {
                screen.line(format_args!("The next run may bring back {what} of {name:?}."))
            });
        }
        if !self.erase_world.is_empty() {
            let mut request = EraseWorlds::new(self.erase_world, self.worlds).forget(self.forget);
            request.snapshots = self.snapshots;
            if !self.yes && !confirm(&Batch::preview_erasing_worlds(&request)?)? {
                return Ok(Answer::No);
            }
            return report_erased(context, &Batch::erase_worlds(&request)?);
        }
        let snapshots = self.snapshots.unwrap_or_default();
        let report = batch.run(inputs, &self.worlds, &snapshots, context.progress("worlds"))?;
        context.warn(&report.warnings);
        context.print(&report.worlds, |screen| {
            table(screen, &report);
            if report.files_skipped > 0 {
                screen.line(format_args!(
                    "Skipped {} read before.",
                    count(report.files_skipped, "file")
                ));
            }
            if let Some(snapshot) = &report.snapshot {
                screen.line(format_args!(
                    "Snapshot {} is in {}.",
                    snapshot.number,
                    snapshot.folder.display()
                ));
            }
        })?;
        Ok(failures(&report.worlds))
    }
}

fn confirm(preview: &ErasedWorlds) -> Result<bool> {
    let mut lines = vec![format!(
        "This erases {}: {}.",
        count(preview.worlds.len(), "world"),
        preview.worlds.join(", ")
    )];
    let folders = preview.snapshot_folders.iter();
    lines.extend(
        folders.map(|it| format!("The history in {} is rewritten without them.", it.display())),
    );
    super::erase::is_sure(&lines)
}

fn report_erased(context: &Context, reply: &ErasedWorlds) -> Result {
    context.warn(&reply.warnings);
    context.print(reply, |screen| {
        let (worlds, snapshots) =
            (count(reply.worlds.len(), "world"), count(reply.snapshots, "snapshot"));
        screen.line(format_args!("Erased {worlds}, with rows in {snapshots}."));
        for backup in &reply.backups {
            screen
                .line(format_args!("The backup {} is left as it is: delete it.", backup.display()));
        }
    })?;
    for place in &reply.unreached {
        notice("error", &format!("rows may remain in {}: {}", place.path.display(), place.reason));
    }
    if !reply.unreached.is_empty() {
        let advice = "run this again, with --snapshots DIR for a history that has moved, and \
                      --forget DIR for a path that one has left for good";
        notice("note", advice);
    }
    Ok(if reply.unreached.is_empty() { Answer::Done } else { Answer::Failed })
}

pub fn table(screen: &mut Screen, report: &BatchReport) {
    let rows = report.worlds.iter().map(|it| {
        let counts = [it.added, it.duplicates, it.skipped.len(), it.facts, it.conflicts];
        let cells = counts.map(|number| if it.ok { number.to_string() } else { String::new() });
        [
            it.world.clone(),
            if it.quiet {
                "quiet"
            } else if it.ok {
                "ok"
            } else {
                "failed"
            }
            .to_owned(),
        ]
        .into_iter()
        .chain(cells)
        .collect::<Vec<_>>()
    });
    screen
        .table(&["world", "outcome", "added", "duplicates", "skipped", "facts", "conflicts"], rows);
    for row in report.worlds.iter().flat_map(|world| &world.skipped) {
        screen.line(format_args!("skipped {}, line {}: {}", row.file, row.line, row.reason));
    }
    let sum = |of: fn(&WorldOutcome) -> usize| report.worlds.iter().map(of).sum::<usize>();
    let (revised, retracted, erased) =
        (sum(|it| it.revised), sum(|it| it.retracted), sum(|it| it.erased));
    if revised + retracted > 0 {
        screen.line(format_args!("Revised {}, and retracted {retracted}.", count(revised, "row")));
    }
    if erased > 0 {
        screen.line(format_args!("Left out {} erased before.", count(erased, "row")));
    }
    let failed = report.worlds.iter().filter(|world| !world.ok).count();
    screen.line(format_args!(
        "{} done, {failed} failed.",
        count(report.worlds.len() - failed, "world")
    ));
}

/// Says on standard error what the worlds warn of, and why each that failed did.
pub fn failures(worlds: &[WorldOutcome]) -> Answer {
    let (mut answer, mut warned) = (Answer::Done, BTreeMap::<_, Vec<_>>::new());
    for world in worlds {
        world.warnings.iter().for_each(|it| warned.entry(it).or_default().push(&world.world));
    }
    for (warning, names) in warned {
        let others =
            if names.len() > 1 { format!(" and {} more", names.len() - 1) } else { String::new() };
        notice("warning", &format!("world {:?}{others}: {warning}", names[0]));
    }
    for (world, error) in worlds.iter().filter_map(|it| Some((&it.world, it.error.as_ref()?))) {
        let place = if world.is_empty() { String::new() } else { format!("world {world:?}: ") };
        crate::output::notice("error", &format!("{place}{error}"));
        answer = Answer::Failed;
    }
    answer
}
