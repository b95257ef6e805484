use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use lifeworld::{Erase, Erased, Erasure, World};

use crate::context::{Answer, Context, Result};
use crate::output::{count, notice, printable};

/// Permanently erase data from the world and its snapshots
#[derive(clap::Args)]
#[command(
    group = clap::ArgGroup::new("target").required(true).args(["claim", "event", "entity", "source", "written_by", "resume"]),
    after_help = "Examples:
  lifeworld erase --event chat-41
  lifeworld erase --entity Bram --mentions --dry-run
  lifeworld erase --resume --snapshots moved/history"
)]
pub struct Args {
    /// Erase one claim, by the id that `why` shows, and the text that it came from
    #[arg(long, value_name = "ID")]
    claim: Option<String>,
    /// Erase everything that only this role wrote
    #[arg(long, value_name = "ROLE")]
    written_by: Option<String>,
    /// Erase an event, and everything that cites it or came with it
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    /// Erase everything that names an entity or its aliases, and the events behind it
    #[arg(long, value_name = "NAME")]
    entity: Option<String>,
    /// Erase everything that a source said
    #[arg(long, value_name = "NAME")]
    source: Option<String>,
    /// Also erase texts that mention the entity
    #[arg(long, conflicts_with_all = ["claim", "event", "source", "written_by", "resume"])]
    mentions: bool,
    /// Do not ask for confirmation
    #[arg(long, short)]
    yes: bool,
    /// Show what would be erased, and erase nothing
    #[arg(long, conflicts_with_all = ["yes", "resume"])]
    dry_run: bool,
    /// Finish erasures that were interrupted or could not reach every folder
    #[arg(long)]
    resume: bool,
    /// With --resume: also clean this moved or copied folder of history, now and from now on
    #[arg(long, value_name = "DIR", conflicts_with_all = ["claim", "event", "entity", "source", "written_by"])]
    snapshots: Vec<PathBuf>,
    /// With --resume: stop looking for this folder of history, which is gone for good
    #[arg(long, value_name = "DIR", conflicts_with_all = ["claim", "event", "entity", "source", "written_by"])]
    forget: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, context: &Context) -> Result {
        let world = context.open()?;
        if self.resume {
            self.forget.iter().try_for_each(|folder| world.forget_snapshot_folder(folder))?;
            self.snapshots.iter().try_for_each(|folder| world.add_snapshot_folder(folder))?;
            let mut reply = Erased::default();
            reply.unreached = world.resume_erasure()?;
            return report(context, &reply);
        }
        let mut request = Erase::default().mentions(self.mentions);
        (request.event, request.entity, request.source) = (self.event, self.entity, self.source);
        (request.claim, request.role) = (self.claim, self.written_by);
        if self.dry_run {
            let preview = world.preview_erasure(&request)?;
            return context.print(&preview, |screen| {
                describe(&preview).iter().for_each(|line| screen.line(line))
            });
        }
        if !self.yes && !confirm(&world, &mut request)? {
            return Ok(Answer::No);
        }
        report(context, &world.erase(&request)?)
    }
}

fn confirm(world: &World, request: &mut Erase) -> Result<bool> {
    let preview = world.preview_erasure(request)?;
    let lines = describe(&preview);
    request.previewed = Some(preview.fingerprint);
    is_sure(&lines)
}

/// On standard error, so that the question is seen when the reply is piped.
pub fn is_sure(what_goes: &[String]) -> Result<bool> {
    let mut terminal = io::stderr().lock();
    what_goes.iter().try_for_each(|line| writeln!(terminal, "{}", printable(line)))?;
    write!(terminal, "This cannot be undone. Erase? [y/N] ")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !io::stdin().is_terminal() {
        writeln!(terminal)?;
    }
    let is_sure = matches!(answer.trim().to_lowercase().as_str(), "y" | "yes");
    if !is_sure {
        writeln!(terminal, "Nothing was erased. Answer yes, or pass --yes.")?;
    }
    Ok(is_sure)
}

fn describe(erasure: &Erasure) -> Vec<String> {
    let mut lines =
        vec![amount(erasure).map_or(
            "Nothing matches, but an earlier erasure is left to finish.".to_owned(),
            |it| format!("This erases {it}, such as:"),
        )];
    lines.extend(erasure.examples.iter().map(|example| format!("  {example}")));
    if erasure.names.len() > 1 {
        lines.push(format!("The entity goes by these names: {}.", erasure.names.join(", ")));
    }
    lines.extend(
        erasure
            .snapshot_folders
            .iter()
            .map(|folder| format!("The history in {} is rewritten without it.", folder.display())),
    );
    lines.extend(what_stays(erasure));
    lines
}

/// "3 claims, 1 event".
fn amount(erasure: &Erasure) -> Option<String> {
    let entries = erasure.entries.iter().map(|(kind, &number)| match kind.strip_suffix('y') {
        _ if kind == "calendar" => count(number, "calendar event"),
        Some(stem) if number != 1 => format!("{number} {stem}ies"),
        _ => count(number, &kind.replace('_', " ")),
    });
    let counted = |number, noun| (number > 0).then(|| count(number, noun));
    let parts = counted(erasure.claims, "claim")
        .into_iter()
        .chain(entries)
        .chain(counted(erasure.reasons, "retraction reason"));
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty())
}

fn what_stays(erasure: &Erasure) -> Vec<String> {
    let mentions = (erasure.mentions_kept > 0).then(|| {
        let records = count(erasure.mentions_kept, "record");
        format!("The name stays inside the text of {records}. --mentions erases those, unless they are policy, rules or the ontology.")
    });
    let backups = erasure.backups.iter().map(|it| {
        format!("The backup {} is left as it is: erase there too, or delete it.", it.display())
    });
    let folders = erasure.other_folders.iter().map(|(folder, keeper)| {
        let (folder, keeper) = (folder.display(), keeper.display());
        format!("The history in {folder} is left as it is, since it belongs to {keeper}: erase there too.")
    });
    mentions.into_iter().chain(backups).chain(folders).collect()
}

fn report(context: &Context, reply: &Erased) -> Result {
    context.print(reply, |screen| {
        match amount(&reply.erasure) {
            Some(amount) => screen.line(format_args!("Erased {amount}.")),
            None if reply.unreached.is_empty() => screen.line("Every erasure is complete."),
            None => {}
        }
        what_stays(&reply.erasure).into_iter().for_each(|line| screen.line(line));
        if !reply.dropped_tables.is_empty() {
            screen.line(format_args!(
                "Consolidate as before to get these tables back: {}.",
                reply.dropped_tables.join(", ")
            ));
        }
    })?;
    if reply.unreached.is_empty() {
        return Ok(Answer::Done);
    }
    let places: String = reply
        .unreached
        .iter()
        .map(|it| format!("\n  {}: {}", it.path.display(), it.reason))
        .collect();
    let advice = "Run `lifeworld erase --resume` to try again, with --snapshots DIR for a folder that has moved, and --forget DIR for one that is gone.";
    notice("error", &format!("erased content may remain in{places}\n{advice}"));
    Ok(Answer::Failed)
}
