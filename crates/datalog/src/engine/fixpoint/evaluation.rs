//! The state of an evaluation, and how it runs one plan.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use super::collector::{Harvest, Probe, Worker};
use super::target::Target;
use crate::engine::exec::Context;
use crate::engine::guard::{Flow, Guard};
use crate::engine::plan::{Plan, Planner};
use crate::engine::store::{Catalog, Chunk, Stored};
use crate::engine::{Options, Profile, RuleProfile, Tuning, tasks};
use crate::program::{Program, RelationId, Rule};
use crate::symbols::Symbols;

pub(super) struct Evaluation<'a> {
    pub program: &'a Program,
    pub catalog: &'a mut Catalog,
    pub symbols: &'a Symbols,
    pub guard: &'a Guard<'a>,
    pub tuning: Tuning,
    pub worker: Worker,
    pub profile: Profile,
}

/// A rule as the engine runs it: the program's own, or one made from it.
pub(super) struct Clause<'a> {
    pub rule: std::borrow::Cow<'a, Rule>,
    /// The program's rule that its time counts toward.
    pub origin: Option<usize>,
}

impl<'a> Evaluation<'a> {
    pub fn new(
        program: &'a Program,
        catalog: &'a mut Catalog,
        symbols: &'a Symbols,
        guard: &'a Guard<'a>,
        options: &Options,
    ) -> Self {
        let mut profile = Profile::default();
        if options.profile {
            profile.rules.resize(program.rules.len(), RuleProfile::default());
            profile.relations.resize(program.relations.len(), Default::default());
        }
        let (tuning, worker) = (options.tuning, Worker::default());
        Self { program, catalog, symbols, guard, tuning, worker, profile }
    }

    /// A relation that lasts until the end of the current stratum.
    pub fn helper(&mut self, arity: usize) -> RelationId {
        self.catalog.push(Stored::new(arity));
        self.catalog.len() - 1
    }

    pub fn plan(&mut self, rule: &Rule, delta: Option<usize>) -> Flow<Plan> {
        Planner::plan(rule, delta, self.catalog, self.guard, self.tuning)
    }

    /// The time now, if anyone will ask how long things took.
    pub fn clock(&self) -> Option<Instant> {
        (!self.profile.rules.is_empty()).then(Instant::now)
    }

    pub fn record(&mut self, clause: &Clause<'_>, mut work: RuleProfile) {
        if clause.rule.head.relation >= self.program.relations.len() {
            (work.tuples, work.added) = (0, 0);
        }
        if let Some(total) = clause.origin.and_then(|rule| self.profile.rules.get_mut(rule)) {
            *total += work;
        }
    }

    /// Whether `plan` is known to give nothing for `target`. Most alternatives of a rule do, and
    /// finding that out costs less than hashing the rows so far to look for repeats.
    pub fn is_idle(&mut self, plan: &Plan, rows: usize, target: &Target) -> Flow<bool> {
        let (catalog, symbols, guard, tuning) =
            (&*self.catalog, self.symbols, self.guard, self.tuning);
        let held = catalog[target.relation].table.len();
        let work = rows as f64 * plan.work_per_row;
        if target.seen.is_some() || held < tuning.few || work >= tuning.parallel as f64 {
            return Ok(false);
        }
        let (table, rows) = (&catalog[plan.driver.unwrap_or(target.relation)].table, 0..rows);
        let context = Context { catalog, symbols, guard, batch: tuning.batch, plan, table, rows };
        let mut probe = Probe(false);
        self.worker.machine.run(&context, &mut probe)?;
        Ok(!probe.0)
    }

    /// Runs a plan on `rows` of the relation that it scans, and adds what is new to `target`. Rows
    /// found before a limit stops it are added too, so that the error can say how many there are.
    pub fn derive(
        &mut self,
        plan: &Plan,
        rows: Range<usize>,
        target: &mut Target,
    ) -> Flow<RuleProfile> {
        let work = rows.len() as f64 * plan.work_per_row;
        let parallel = rows.len() > 1
            && work >= self.tuning.parallel as f64
            && rayon::current_num_threads() > 1;
        let stored = &mut self.catalog[target.relation];
        let before = stored.table.len();
        if !(plan.distinct && before == 0 && target.seen.is_none()) {
            // A tuple for each row scanned is a fair guess, and costs little if it is wrong.
            let expected = rows.len().min(self.tuning.parallel);
            target.prepare(
                stored,
                parallel,
                expected,
                &mut self.worker.sieve,
                self.guard,
                self.tuning,
            )?;
        }
        let Self { symbols, guard, tuning, .. } = *self;
        let (catalog, seen) = (&*self.catalog, target.seen.as_ref());
        let table = &catalog[plan.driver.unwrap_or(target.relation)].table;
        let context =
            |rows| Context { catalog, symbols, guard, batch: tuning.batch, plan, table, rows };

        let outcome = if parallel {
            let arity = target.bits.len();
            let (chunks, produced, outcome) =
                share(rows, plan, tuning, arity, |rows, worker, harvest| {
                    worker.run(&context(rows), seen, harvest)
                });
            target.harvest.produced = produced;
            let table = &mut self.catalog[target.relation].table;
            chunks.into_iter().for_each(|chunk| table.adopt(chunk, tuning));
            outcome
        } else {
            let outcome = self.worker.run(&context(rows), seen, &mut target.harvest);
            target.harvest.store(&mut self.catalog[target.relation].table);
            outcome
        };
        let tuples = std::mem::take(&mut target.harvest.produced);
        let added = (self.catalog[target.relation].table.len() - before) as u64;
        outcome.map(|()| RuleProfile { tuples, added, ..RuleProfile::default() })
    }
}

/// Has every thread claim pieces of `rows` until none are left. The chunks come back in the order
/// of the rows that they came from, so a column that was sorted or clustered still is.
fn share(
    rows: Range<usize>,
    plan: &Plan,
    tuning: Tuning,
    arity: usize,
    run: impl Fn(Range<usize>, &mut Worker, &mut Harvest) -> Flow + Sync,
) -> (Vec<Chunk>, u64, Flow) {
    let threads = rayon::current_num_threads();
    let by_work = (8.0 * tuning.parallel as f64 / plan.work_per_row) as usize;
    let piece = (rows.len() / (8 * threads)).min(by_work).clamp(1, tuning.chunk);
    let next = AtomicUsize::new(rows.start);
    let results = tasks::map(true, 0..threads, |_| {
        let (mut worker, mut harvest) = (Worker::default(), Harvest::new(arity, tuning.chunk));
        let (mut chunks, mut outcome) = (Vec::new(), Ok(()));
        while outcome.is_ok()
            && let start = next.fetch_add(piece, Relaxed)
            && start < rows.end
        {
            outcome = run(start..rows.end.min(start + piece), &mut worker, &mut harvest);
            chunks.extend(harvest.take_chunks().into_iter().map(|chunk| (start, chunk)));
        }
        (chunks, harvest.produced, outcome)
    });
    let produced = results.iter().map(|result| result.1).sum();
    let outcome = results.iter().try_for_each(|result| result.2);
    let mut chunks: Vec<_> = results.into_iter().flat_map(|result| result.0).collect();
    chunks.sort_by_key(|&(start, _)| start);
    (chunks.into_iter().map(|(_, chunk)| chunk).collect(), produced, outcome)
}
