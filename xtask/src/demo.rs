//! The main job on an invented year, told as a story.

use std::fs;
use std::path::Path;
use std::process::Command;

use jiff::civil::Date;
use serde_json::Value;

use crate::generate::{self, FILES, NOW, PLANTED, ZONE};
use crate::{Result, shell};

/// A weekly habit cannot be dated much more closely.
const DAYS_OFF: i64 = 14;

const STORY: &[(&str, &str)] = &[
    ("Notes about Maren arrive from several sources, in no order.", "ingest maren.csv"),
    (
        "She moved twice. Each move ends the one before, and a rumour ends nothing.",
        "facts --subject Maren --predicate lives_in --history",
    ),
    ("Two sources outvote a third on her date of birth.", "why Maren born_on 1991-12-04"),
    ("Who employs her matters too much to guess, so that conflict is held open.", "conflicts"),
    ("Then comes a year of her logs, her diary and her calendar.", "ingest FILES"),
    ("Consolidation mines them, and writes it all to Parquet.", "consolidate --snapshots history"),
    ("These are her routines.", "routines --subject Maren"),
    ("This is what changed. The clocks changing did not count, nor two unlogged weeks.", "drift"),
    ("Serious drift becomes a question to ask her.", "hypotheses"),
    (
        "Her calendar still plans a run on Mondays. That is intent, not what happened.",
        "activities --from 2025-12-15T07:00 --to 2025-12-16 --subject Maren",
    ),
    ("Which days were like that one at the coast?", "similar day 2025-08-23 -k 3"),
    ("Which project is like her current one?", "similar project 'Shop relaunch'"),
    ("What might she enjoy?", "suggest Maren"),
    ("Values are picked out of what she says.", "observe 'ETH is at $2,290 and I am exhausted'"),
    ("An assistant is told what moves, but nothing of her mood or weight.", "insights --as agent"),
    ("All of it fits on one page.", "report --out maren.html"),
];

pub fn run(binary: &shell::Binary) -> Result {
    let binary = binary.path("dev")?;
    let folder = shell::root().join("target/demo");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    generate::write(&folder, 1)?;
    fs::copy(shell::root().join("datasets/maren.csv"), folder.join("maren.csv"))?;
    let lifeworld = |line: &str| command(&binary, &folder, line);
    shell::output(&mut lifeworld(&format!("init --timezone {ZONE}")))?;
    for (caption, line) in STORY {
        let line = line.replace("FILES", FILES);
        println!("\n{caption}\n$ lifeworld {line}");
        shell::run(&mut lifeworld(&line))?;
    }
    score(&serde_json::from_str::<Vec<Value>>(&shell::output(&mut lifeworld(
        "drift --format json",
    ))?)?)?;
    println!(
        "The world, its history and the page are in target/demo; ask it more with --now {NOW}."
    );
    Ok(())
}

/// `line` is split at spaces, except inside single quotes.
fn command(binary: &Path, folder: &Path, line: &str) -> Command {
    let mut command = Command::new(binary);
    command.current_dir(folder).env_remove("LIFEWORLD_WORLD").args(["--now", NOW]);
    for (part, is_quoted) in line.split('\'').zip([false, true].into_iter().cycle()) {
        command.args(if is_quoted { vec![part] } else { part.split_whitespace().collect() });
    }
    command
}

/// Fails if a planted change is not among the drifts.
fn score(drifts: &[Value]) -> Result {
    let is_found = |(what, aspect, day): &&(&str, &str, Date)| {
        drifts.iter().any(|drift| {
            let at = drift["at"].as_str().and_then(|at| at.get(..10)?.parse::<Date>().ok());
            let is_near =
                at.is_some_and(|at| at.duration_since(*day).as_hours().abs() <= 24 * DAYS_OFF);
            drift["activity"] == *what && drift["aspect"] == *aspect && is_near
        })
    };
    let (found, missed): (Vec<&(_, _, _)>, Vec<_>) = PLANTED.iter().partition(is_found);
    let (found, others) = (found.len(), drifts.len() - found.len());
    println!("\nFound {found} of the {} planted changes, and {others} others.", PLANTED.len());
    if missed.is_empty() { Ok(()) } else { Err(format!("missed {missed:?}").into()) }
}
