//! The main job on the example in `datasets/`, told as a story.

use std::fs;
use std::process::Command;

use crate::{Result, shell};

const STORY: &[(&str, &str)] = &[
    ("Notes about Maren arrive from several sources, in no order.", "ingest maren.csv"),
    (
        "She moved twice. Each move ends the one before, and a rumour ends nothing.",
        "facts --predicate lives_in --history",
    ),
    (
        "Two sources give her birthday. The later one supersedes the other, which is kept.",
        "facts --predicate born_on --history",
    ),
    ("Who employs her matters too much to guess, so that conflict is held open.", "conflicts"),
    ("Consolidation writes it all to Parquet.", "consolidate --snapshots history"),
];

pub fn run() -> Result {
    let binary = shell::build_lifeworld("dev")?;
    let folder = shell::root().join("target/demo");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    fs::copy(shell::root().join("datasets/maren.csv"), folder.join("maren.csv"))?;
    for (caption, command) in STORY {
        println!("\n{caption}\n$ lifeworld {command}");
        shell::run(
            Command::new(&binary)
                .current_dir(&folder)
                .env_remove("LIFEWORLD_WORLD")
                .args(command.split(' ')),
        )?;
    }
    println!("\nThe world and its history are in target/demo.");
    Ok(())
}
