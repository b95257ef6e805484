//! The engines, and how to run and measure one.

use std::io::read_to_string;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::{Result, shell};

/// The places of those that the summary singles out. Every later one is a peer too.
pub const TWO_THREADS: usize = 0;
pub const ONE_THREAD: usize = 1;
pub const DATAFROG: usize = 2;

pub struct Contender {
    pub name: &'static str,
    threads: &'static str,
    kind: Kind,
}

enum Kind {
    Lifeworld(PathBuf),
    /// The peers' binary, and its name for the engine.
    Peer(PathBuf, &'static str),
    Souffle,
}

#[derive(Clone)]
pub struct Measurement {
    pub seconds: f64,
    pub mebibytes: f64,
    /// The `.printsize` lines, sorted.
    pub sizes: Vec<String>,
}

impl Contender {
    pub fn all(lifeworld: &Path, peers: &Path) -> Vec<Self> {
        let ours = |name, threads| Self { name, threads, kind: Kind::Lifeworld(lifeworld.into()) };
        let peer =
            |name, threads, engine| Self { name, threads, kind: Kind::Peer(peers.into(), engine) };
        let mut all = vec![
            ours("lifeworld, 2 threads", "2"),
            ours("lifeworld, 1 thread", "1"),
            peer("datafrog", "1", "datafrog"),
            peer("crepe", "1", "crepe"),
            peer("Ascent, 1 thread", "1", "ascent"),
            peer("Ascent, 2 threads", "2", "ascent-parallel"),
        ];
        if Command::new("souffle").arg("--version").output().is_ok() {
            all.push(Self {
                name: "Soufflé, compiled, 2 threads",
                threads: "2",
                kind: Kind::Souffle,
            });
        }
        all
    }

    /// Soufflé's program is compiled here, outside the time measured.
    pub fn command(
        &self,
        workload: &str,
        program: &Path,
        facts: &Path,
        output: Option<&Path>,
    ) -> Result<Command> {
        let mut command = match &self.kind {
            Kind::Peer(peers, engine) => {
                let mut command = Command::new(peers);
                command
                    .args([engine, workload])
                    .arg(facts)
                    .args(output)
                    .env("RAYON_NUM_THREADS", self.threads);
                return Ok(command);
            }
            Kind::Lifeworld(lifeworld) => {
                let mut command = Command::new(lifeworld);
                command.args(["rules", "run"]).arg(program);
                command
            }
            Kind::Souffle => {
                let compiled = facts.join("compiled");
                shell::run(
                    Command::new("souffle")
                        .args(["-j", self.threads, "-o"])
                        .arg(&compiled)
                        .arg(program),
                )?;
                Command::new(compiled)
            }
        };
        command.args(["-j", self.threads, "-F"]).arg(facts).arg("-D").arg(output.unwrap_or(facts));
        Ok(command)
    }
}

pub fn measure(command: &mut Command) -> Result<Measurement> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let printed = child.stdout.take().map(read_to_string).transpose()?.unwrap_or_default();
    let ended = child.wait4()?;
    let seconds = started.elapsed().as_secs_f64();
    if !ended.status.success() {
        return Err(format!("{command:?} failed ({})", ended.status).into());
    }
    let mut sizes: Vec<_> = printed.lines().map(str::to_owned).collect();
    sizes.sort();
    Ok(Measurement { seconds, mebibytes: ended.rusage.maxrss as f64 / f64::from(1 << 20), sizes })
}
