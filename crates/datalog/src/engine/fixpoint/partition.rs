//! Splits a linear recursion into independent fixpoints.
//!
//! In `path(x, z) :- path(x, y), edge(y, z)`, `x` passes through unchanged: it is a *pivot*. Rows
//! with different pivots never meet, so a thread can take a few pivots all the way to their fixpoint
//! alone, with no locks or barriers, and with a set of seen rows small enough to stay in its cache.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::slice::ParallelSliceMut;

use super::collector::{Harvest, Worker};
use super::evaluation::{Clause, Evaluation};
use super::stratum::atoms;
use super::target::{Target, all_columns};
use crate::engine::exec::Context;
use crate::engine::guard::{Flow, Guard};
use crate::engine::plan::Plan;
use crate::engine::store::{Catalog, Chunk, Frame, Seen, Table};
use crate::engine::{RuleProfile, Tuning, tasks};
use crate::program::{Atom, Term};
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::Word;

/// A rule with one recursive atom. Relations are numbered by their place among the targets.
struct Linear<'r> {
    place: usize,
    atom: &'r Atom,
    head: &'r Atom,
    from: usize,
    to: usize,
}

/// A starting row: its pivot, its relation and its number there.
type Seed = (Word, u32, u32);

impl Evaluation<'_> {
    /// Reaches the fixpoint, unless the recursion cannot be split or is too small to gain.
    pub fn run_partitioned(
        &mut self,
        clauses: &[Clause<'_>],
        targets: &mut [Target],
    ) -> Flow<bool> {
        let read = clauses.iter().flat_map(|clause| atoms(&clause.rule));
        let largest = read.map(|(_, atom)| self.catalog[atom.relation].table.len()).max();
        let Some(rules) = linear(clauses, targets) else { return Ok(false) };
        let (Some(pivots), true) = (pivots(&rules, targets), largest >= Some(self.tuning.batch))
        else {
            return Ok(false);
        };
        let starting = targets.iter().map(|target| &self.catalog[target.relation]);
        self.guard.afford(starting.clone().map(|s| s.table.len() * (16 + 8 * s.arity)).sum())?;
        let starts: Vec<Rows> = starting.map(|stored| stored.table.to_rows(stored.arity)).collect();
        let mut seeds: Vec<Seed> = Vec::new();
        for (number, (rows, &pivot)) in (0..).zip(starts.iter().zip(&pivots)) {
            seeds.extend((0..).zip(rows.iter()).map(|(row, words)| (words[pivot], number, row)));
        }
        seeds.par_sort_unstable();
        let groups: Vec<&[Seed]> = seeds.chunk_by(|a, b| a.0 == b.0).collect();
        // With fewer pivots than threads, sharing each round keeps more of them busy.
        if groups.len() < rayon::current_num_threads().max(2) {
            return Ok(false);
        }

        let plans = clauses
            .iter()
            .zip(&rules)
            .map(|(clause, rule)| self.plan(&clause.rule, Some(rule.place)));
        let plans = plans.collect::<Flow<Vec<_>>>()?;
        for target in targets.iter_mut() {
            target.seen = None;
            self.catalog[target.relation].table = Table::default();
        }
        let job = Job {
            catalog: self.catalog,
            symbols: self.symbols,
            guard: self.guard,
            tuning: self.tuning,
            timed: self.clock().is_some(),
            rules: &rules,
            plans: &plans,
            bits: targets.iter().map(|target| &target.bits[..]).collect(),
            pivots: &pivots,
            starts: &starts,
            groups: &groups,
            claimed: AtomicUsize::new(0),
        };
        let threads = rayon::current_num_threads();
        let mut outcome = Ok(true);
        for (share, ended) in tasks::map(true, 0..threads, |_| job.work()) {
            outcome = ended.and(outcome);
            for (target, part) in targets.iter().zip(share.parts) {
                let table = &mut self.catalog[target.relation].table;
                part.finished.into_iter().for_each(|chunk| table.adopt(chunk, self.tuning));
            }
            for (clause, work) in clauses.iter().zip(share.work) {
                self.record(clause, RuleProfile { time: work.time / threads as u32, ..work });
            }
        }
        targets.iter().for_each(|target| self.catalog[target.relation].forget());
        outcome
    }
}

fn linear<'r>(clauses: &'r [Clause<'_>], targets: &[Target]) -> Option<Vec<Linear<'r>>> {
    let number = |atom: &Atom| targets.iter().position(|target| target.relation == atom.relation);
    let linear = |clause: &'r Clause<'_>| {
        let mut own = atoms(&clause.rule).filter_map(|(place, a)| Some((place, a, number(a)?)));
        let ((place, atom, from), head) = (own.next()?, &clause.rule.head);
        own.next().is_none().then_some(Linear { place, atom, head, from, to: number(head)? })
    };
    clauses.iter().map(linear).collect()
}

/// A column of each relation such that every rule copies its atom's to its head's.
fn pivots(rules: &[Linear<'_>], targets: &[Target]) -> Option<Vec<usize>> {
    (0..targets[0].bits.len()).find_map(|first| {
        let mut pivots = vec![None; targets.len()];
        pivots[0] = Some(first);
        let mut open = vec![0];
        while let Some(from) = open.pop() {
            for rule in rules.iter().filter(|rule| rule.from == from) {
                let passed @ Term::Variable(_) = rule.atom.args[pivots[from]?] else { return None };
                match pivots[rule.to] {
                    Some(pivot) if rule.head.args[pivot] == passed => {}
                    Some(_) => return None,
                    None => {
                        pivots[rule.to] = Some(rule.head.args.iter().position(|&t| t == passed)?);
                        open.push(rule.to);
                    }
                }
            }
        }
        pivots.into_iter().collect()
    })
}

/// What the threads share.
struct Job<'a> {
    catalog: &'a Catalog,
    symbols: &'a Symbols,
    guard: &'a Guard<'a>,
    tuning: Tuning,
    timed: bool,
    rules: &'a [Linear<'a>],
    plans: &'a [Plan],
    bits: Vec<&'a [u32]>,
    pivots: &'a [usize],
    starts: &'a [Rows],
    /// The seeds, pivot by pivot.
    groups: &'a [&'a [Seed]],
    claimed: AtomicUsize,
}

/// One thread's part of the work.
struct Share {
    worker: Worker,
    /// By relation.
    parts: Vec<Part>,
    /// By rule.
    work: Vec<RuleProfile>,
}

struct Part {
    /// The rows of the pivots in hand.
    table: Table,
    seen: Seen,
    harvest: Harvest,
    finished: Vec<Chunk>,
}

impl Job<'_> {
    fn work(&self) -> (Share, Flow) {
        let part = |(bits, &pivot): (&&[u32], _)| Part {
            table: Table::default(),
            seen: Seen::new(bits, 1, Some(pivot)),
            harvest: Harvest::new(bits.len(), self.tuning.chunk),
            finished: Vec::new(),
        };
        let (parts, work) = (
            self.bits.iter().zip(self.pivots).map(part).collect(),
            vec![RuleProfile::default(); self.rules.len()],
        );
        let mut share = Share { worker: Worker::default(), parts, work };
        let fair = self.groups.len().div_ceil(rayon::current_num_threads());
        let mut claim = fair.min(self.tuning.few);
        while let first = self.claimed.fetch_add(claim, Relaxed)
            && first < self.groups.len()
        {
            let groups = &self.groups[first..self.groups.len().min(first + claim)];
            let rounds = self.seed(groups, &mut share).and_then(|()| self.saturate(&mut share));
            let mut rows = 0;
            for part in &mut share.parts {
                rows += part.table.len();
                part.finished.extend(std::mem::take(&mut part.table).into_trimmed_chunks());
                part.seen.clear(self.guard);
            }
            let Ok(rounds) = rounds else { return (share, rounds.map(drop)) };
            // Enough pivots at once to make a round worth its overhead; beyond that, no more than
            // stay in cache.
            let wanted = (self.tuning.cached / 2).max(rounds * self.tuning.batch / 16);
            claim = (claim * wanted / rows.max(1)).clamp(1, (16 * claim).min(fair));
        }
        (share, Ok(()))
    }

    fn seed(&self, groups: &[&[Seed]], share: &mut Share) -> Flow {
        let mut frame = Frame::default();
        for (number, (part, starts)) in (0..).zip(share.parts.iter_mut().zip(self.starts)) {
            let own = groups.iter().copied().flatten().filter(|seed| seed.1 == number);
            let rows: Vec<_> = own.map(|seed| starts.row(seed.2 as usize)).collect();
            for rows in rows.chunks(self.tuning.batch) {
                frame.fill(starts.arity(), rows.iter().copied());
                let (columns, sieve) = (all_columns(starts.arity()), &mut share.worker.sieve);
                part.harvest.keep(&frame, &columns, Some(&part.seen), sieve, self.guard)?;
            }
            part.harvest.store(&mut part.table);
            part.harvest.produced = 0;
        }
        Ok(())
    }

    /// Returns the number of rounds.
    fn saturate(&self, Share { worker, parts, work }: &mut Share) -> Flow<usize> {
        let Self { catalog, symbols, guard, tuning: Tuning { batch, .. }, .. } = *self;
        let mut read = vec![0; self.rules.len()];
        let (mut rounds, mut progress) = (0, true);
        while std::mem::take(&mut progress) {
            rounds += 1;
            for (number, (rule, plan)) in self.rules.iter().zip(self.plans).enumerate() {
                let rows = std::mem::replace(&mut read[number], parts[rule.from].table.len())
                    ..read[number];
                if rows.is_empty() {
                    continue;
                }
                progress = true;
                let started = self.timed.then(std::time::Instant::now);
                let table = std::mem::take(&mut parts[rule.from].table);
                let Part { seen, harvest, .. } = &mut parts[rule.to];
                let context = Context { catalog, symbols, guard, batch, plan, table: &table, rows };
                let outcome = worker.run(&context, Some(seen), harvest);
                parts[rule.from].table = table;
                let Part { table, harvest, .. } = &mut parts[rule.to];
                let before = table.len();
                harvest.store(table);
                let (tuples, added) =
                    (std::mem::take(&mut harvest.produced), (table.len() - before) as u64);
                if let Some(started) = started {
                    work[number] += RuleProfile { time: started.elapsed(), tuples, added };
                }
                outcome?;
            }
        }
        Ok(rounds)
    }
}
