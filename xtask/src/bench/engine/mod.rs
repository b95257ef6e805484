//! Races the engine against other Datalog engines, each as a whole process on the same files.

mod contender;
mod table;

use std::fs;
use std::path::Path;

use self::contender::{Contender, Measurement};
use crate::Result;
use crate::shell::{build, root};

pub const WORKLOADS: [&str; 6] = ["routes", "history", "cousins", "aliases", "trios", "bookings"];
/// Small enough to write out and compare every tuple.
const CHECK_SCALE: f64 = 0.02;

pub fn run(lifeworld: &Path, workloads: &[&str], scale: f64, runs: u8) -> Result {
    let peers = build(&["--package", "lifeworld-peers", "--features", "ascent", "--release"])?;
    let contenders = Contender::all(lifeworld, &peers);
    let mut results = Vec::new();
    for &workload in workloads {
        eprintln!("{workload}: comparing answers, then timing");
        let folder = tempfile::tempdir()?;
        let generate = |scale: f64| {
            let mut command = std::process::Command::new(&peers);
            crate::shell::run(
                command.args(["generate", workload]).arg(folder.path()).arg(scale.to_string()),
            )
        };
        let program = root().join(format!("benches/peers/programs/{workload}.dl"));
        generate(CHECK_SCALE)?;
        compare_tuples(&contenders, workload, &program, folder.path())?;
        generate(scale)?;
        results.push((workload, measure(&contenders, workload, &program, folder.path(), runs)?));
    }
    table::print(&contenders, &results);
    Ok(())
}

fn compare_tuples(
    contenders: &[Contender],
    workload: &str,
    program: &Path,
    folder: &Path,
) -> Result {
    let text = fs::read_to_string(program)?;
    let relations = text.lines().filter_map(|line| line.strip_prefix(".printsize "));
    let writing = folder.join("writing.dl");
    fs::write(&writing, text.replace(".printsize", ".output"))?;
    let mut expected = None;
    for contender in contenders {
        let output = tempfile::tempdir()?;
        contender::measure(&mut contender.command(
            workload,
            &writing,
            folder,
            Some(output.path()),
        )?)?;
        let mut tuples = Vec::new();
        for relation in relations.clone() {
            let lines = fs::read_to_string(output.path().join(format!("{relation}.csv")))?;
            tuples.push(digest(&lines));
        }
        if *expected.get_or_insert_with(|| tuples.clone()) != tuples {
            return Err(format!(
                "{workload}: {} derives other tuples than {}",
                contender.name, contenders[0].name
            )
            .into());
        }
    }
    Ok(())
}

/// The same for the same lines in any order. Keeping the lines would raise this process's peak
/// memory, which its children inherit as their own.
fn digest(lines: &str) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let hash = |line| BuildHasherDefault::<DefaultHasher>::new().hash_one(line);
    lines.lines().map(hash).fold(0, u64::wrapping_add)
}

/// The median run of each contender. They take turns, so that a slow spell hits them all.
fn measure(
    contenders: &[Contender],
    workload: &str,
    program: &Path,
    folder: &Path,
    runs: u8,
) -> Result<Vec<Measurement>> {
    let commands =
        contenders.iter().map(|contender| contender.command(workload, program, folder, None));
    let mut commands = commands.collect::<Result<Vec<_>>>()?;
    let mut all = vec![Vec::new(); contenders.len()];
    for _ in 0..runs {
        for (number, command) in commands.iter_mut().enumerate() {
            let run = contender::measure(command)?;
            if all[0].first().is_some_and(|first: &Measurement| first.sizes != run.sizes) {
                return Err(format!(
                    "{workload}: {} found the sizes {:?}, but {} found {:?}",
                    contenders[number].name, run.sizes, contenders[0].name, all[0][0].sizes
                )
                .into());
            }
            all[number].push(run);
        }
    }
    let median = |mut runs: Vec<Measurement>| {
        runs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        runs.swap_remove(runs.len() / 2)
    };
    Ok(all.into_iter().map(median).collect())
}
