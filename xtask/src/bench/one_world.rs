//! The figures of one large world.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::rc::Rc;

use serde_json::Value;
use tempfile::TempDir;

use super::Bench;
use super::cost::{Cost, measure, medians};
use super::inputs::{Claims, Mix, NEXT_NIGHT, NOW};
use super::sheet::{Sheet, grouped};
use crate::{Result, shell};

const SMALL: usize = 100_000;
const LARGE: usize = 1_000_000;
const HUGE: usize = 10_000_000;
const FOUR_GIGABYTES_IN_MEBIBYTES: f64 = 4e9 / (1 << 20) as f64;
/// A write and a read take milliseconds, so they need more runs than the rest.
const QUICK_RUNS: u8 = 15;

/// A main job that has run, and the folder with its input, world and history.
struct Job {
    claims: Claims,
    cost: Cost,
    folder: TempDir,
}

pub struct OneWorld<'a> {
    bench: &'a Bench,
    mix: Mix,
    /// Several figures need the same job, which runs once.
    jobs: Vec<Rc<Job>>,
}

impl<'a> OneWorld<'a> {
    pub fn new(bench: &'a Bench, mix: Mix) -> Self {
        Self { bench, mix, jobs: Vec::new() }
    }

    pub fn main_job(&mut self, sizes: &[usize], sheet: &mut Sheet) -> Result {
        let mut previous: Option<Rc<Job>> = None;
        for &size in sizes {
            let job = self.job(self.spread(size), sheet)?;
            let count = grouped(job.claims.count);
            if let Some(smaller) = previous {
                let what = format!("{count} claims ÷ {}", grouped(smaller.claims.count));
                let target = (job.claims.count == 10 * smaller.claims.count).then_some(13.0);
                sheet.ratio(what, job.cost.seconds / smaller.cost.seconds, target);
            }
            if job.claims.count == HUGE {
                let share = job.cost.mebibytes / FOUR_GIGABYTES_IN_MEBIBYTES;
                sheet.ratio(format!("peak memory of {count} claims ÷ 4 GB"), share, Some(1.0));
            }
            previous = Some(job);
        }
        Ok(())
    }

    pub fn floor(&mut self, sheet: &mut Sheet) -> Result {
        let job = self.job(self.spread(LARGE), sheet)?;
        let [floor] = medians(self.bench.runs, |_| {
            let scratch = tempfile::tempdir()?;
            let mut python = Command::new("python3");
            python.arg(shell::root().join("benches/sqlite_floor.py"));
            python.arg(job.folder.path().join("claims.csv")).arg(scratch.path().join("floor.db"));
            let (whole, printed) = measure(&mut python)?;
            let (seconds, cpu_seconds) = printed.trim().split_once(' ').ok_or("no times")?;
            Ok([Cost { seconds: seconds.parse()?, cpu_seconds: cpu_seconds.parse()?, ..whole }])
        })?;
        let count = grouped(job.claims.count);
        sheet.cost(format!("Python stores and indexes {count} claims in SQLite"), floor);
        let ratio = job.cost.seconds / floor.seconds;
        sheet.ratio(format!("main job ÷ Python and SQLite, {count} claims"), ratio, Some(3.0));
        Ok(())
    }

    pub fn one_key(&mut self, sheet: &mut Sheet) -> Result {
        let spread = self.job(self.spread(SMALL), sheet)?;
        for repeats in [false, true] {
            let job = self.job(Claims { people: 1, repeats, ..spread.claims }, sheet)?;
            let what = format!("{} ÷ spread out", about(job.claims));
            sheet.ratio(what, job.cost.seconds / spread.cost.seconds, Some(3.0));
        }
        Ok(())
    }

    pub fn write_and_read(&mut self, sheet: &mut Sheet) -> Result {
        let (small, large) =
            (self.job(self.spread(SMALL), sheet)?, self.job(self.spread(LARGE), sheet)?);
        let costs = medians(QUICK_RUNS, |run| {
            let once = |job: &Job| -> Result<Cost> {
                let home = format!("home{run}");
                let write = format!("assert person{run} lives_in {home}");
                let (written, _) = self.run(job.folder.path(), &write)?;
                let (read, facts) =
                    self.run(job.folder.path(), &format!("facts --subject person{run}"))?;
                // A contentious world may well believe another claim instead.
                if self.mix == Mix::Moves && !facts.contains(&home) {
                    return Err(format!("`{write}` was not read back").into());
                }
                Ok(written.then(read))
            };
            Ok([once(&small)?, once(&large)?])
        })?;
        for (job, cost) in [&small, &large].into_iter().zip(costs) {
            sheet.cost(format!("one write and read among {}", grouped(job.claims.count)), cost);
        }
        let what = "one write and read, in a world ten times the size".to_owned();
        sheet.ratio(what, costs[1].seconds / costs[0].seconds, Some(2.0));
        Ok(())
    }

    pub fn small_change(&mut self, sheet: &mut Sheet) -> Result {
        let job = self.job(self.spread(LARGE), sheet)?;
        let folder = job.folder.path();
        let costs = medians(self.bench.runs, |run| {
            let after_a_claim = |object: &str, line: &str| -> Result<Cost> {
                self.run(folder, &format!("assert person0 lives_in {object}{run}"))?;
                Ok(self.run(folder, line)?.0)
            };
            let changed = after_a_claim("flat", "consolidate")?;
            let unchanged = self.run(folder, "consolidate")?.0;
            Ok([unchanged, changed, after_a_claim("house", "consolidate --snapshots history")?])
        })?;
        let cases = ["with no change", "after one more", "and snapshot after one more"];
        for (case, cost) in cases.into_iter().zip(costs) {
            sheet.cost(format!("consolidate {} claims {case}", grouped(job.claims.count)), cost);
        }
        let what = "consolidation after one claim ÷ the main job".to_owned();
        sheet.ratio(what, costs[1].seconds / job.cost.seconds, None);
        Ok(())
    }

    /// A tenth as many claims again, which touch most keys.
    pub fn second_ingest(&mut self, sheet: &mut Sheet) -> Result {
        let job = self.job(self.spread(LARGE), sheet)?;
        let (folder, count, more) = (job.folder.path(), job.claims.count, job.claims.count / 10);
        job.claims.write_numbered(&folder.join("more.csv"), count..count + more)?;
        let [cost] = medians(self.bench.runs, |_| {
            let copy = tempfile::tempdir()?;
            fs::copy(folder.join("more.csv"), copy.path().join("more.csv"))?;
            fs::copy(folder.join("world.db"), copy.path().join("world.db"))?;
            fs::File::open(copy.path().join("world.db"))?.sync_all()?;
            Ok([self.run(copy.path(), "ingest more.csv")?.0])
        })?;
        sheet.cost(format!("ingest {} more claims into {}", grouped(more), grouped(count)), cost);
        Ok(())
    }

    /// Ten claims a person.
    fn spread(&self, count: usize) -> Claims {
        let count = self.bench.scaled(count);
        Claims { count, people: count / 10, mix: self.mix, repeats: false }
    }

    /// On the day after the main job.
    fn run(&self, folder: &Path, line: &str) -> Result<(Cost, String)> {
        measure(&mut self.bench.command(folder, NEXT_NIGHT, line))
    }

    fn job(&mut self, claims: Claims, sheet: &mut Sheet) -> Result<Rc<Job>> {
        if let Some(job) = self.jobs.iter().find(|job| job.claims == claims) {
            return Ok(job.clone());
        }
        let mut folder = tempfile::tempdir()?;
        claims.write(&folder.path().join("claims.csv"))?;
        let [cost, ingest, consolidate] = medians(self.bench.runs, |_| {
            let fresh = tempfile::tempdir()?;
            fs::rename(folder.path().join("claims.csv"), fresh.path().join("claims.csv"))?;
            folder = fresh;
            let run = |line| measure(&mut self.bench.command(folder.path(), NOW, line));
            let (ingest, reply) = run("ingest claims.csv --format json")?;
            if serde_json::from_str::<Value>(&reply)?["added"] != claims.count {
                return Err(format!("{} claims went in, but: {reply}", claims.count).into());
            }
            let (consolidate, _) = run("consolidate --snapshots history")?;
            Ok([ingest.then(consolidate), ingest, consolidate])
        })?;
        sheet.cost(format!("main job: {} claims, {}", grouped(claims.count), about(claims)), cost);
        sheet.cost("… its ingest".to_owned(), ingest);
        sheet.cost("… its consolidation and snapshot".to_owned(), consolidate);
        let job = Rc::new(Job { claims, cost, folder });
        self.jobs.push(job.clone());
        Ok(job)
    }
}

fn about(claims: Claims) -> String {
    match claims {
        Claims { people: 1, repeats: true, .. } => "one person, repeating".to_owned(),
        Claims { people: 1, .. } => "one person, ever changing".to_owned(),
        Claims { people, .. } => format!("{} people", grouped(people)),
    }
}
