//! The one scheduler: which work starts now, by its time, its priority and what it would use.
//!
//! It runs nothing and reads no clock. A job leaves when it starts, and is added again when it ends.

use std::collections::BTreeMap;
use std::time::Duration;

use lifeworld_core::{Order as _, Time};

use crate::timing::between;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Job {
    /// Of the domain with this index.
    Poll(usize),
    Webhook,
    /// Asking the model about the queued step with this key.
    Advice(String),
    Prices,
    Prefetch,
    States,
    Consolidation,
    Task(String),
}

/// What a job occupies for as long as it runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Needs {
    #[default]
    Nothing,
    Worker,
    /// A place among the requests in progress.
    Request,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub due: Time,
    /// It is skipped if it has not started by then.
    pub expires: Time,
    /// Higher goes first.
    pub priority: f64,
    /// What it takes from the budget when it starts.
    pub cost: Duration,
    pub needs: Needs,
}

impl Entry {
    /// One that is free and never expires.
    pub fn new(due: Time, priority: f64, needs: Needs) -> Self {
        Self { due, expires: Time::FOREVER, priority, cost: Duration::ZERO, needs }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Start,
    Skipped,
    /// Given once for each wait, with what is lacking.
    Throttled(&'static str),
}

/// How many more of each may be taken.
#[derive(Clone, Copy, Debug)]
pub struct Free {
    pub workers: usize,
    pub requests: usize,
}

pub struct Scheduler {
    /// With whether it is known to be throttled.
    entries: BTreeMap<Job, (Entry, bool)>,
    /// The budget refills by this many seconds in an hour, and holds no more.
    hourly: f64,
    /// Negative after a job that overran.
    balance: f64,
    /// None before the first pass.
    last_pass: Option<Time>,
}

impl Scheduler {
    pub fn new(hourly_budget: Duration) -> Self {
        let hourly = hourly_budget.as_secs_f64();
        Self { entries: BTreeMap::new(), hourly, balance: hourly, last_pass: None }
    }

    pub fn set(&mut self, job: Job, entry: Entry) {
        let is_throttled = self.entries.get(&job).is_some_and(|known| known.1);
        self.entries.insert(job, (entry, is_throttled));
    }

    pub fn contains(&self, job: &Job) -> bool {
        self.entries.contains_key(job)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&Job) -> bool) {
        self.entries.retain(|job, _| keep(job));
    }

    pub fn due_times(&self) -> impl Iterator<Item = (&Job, Time)> {
        self.entries.iter().map(|(job, (entry, _))| (job, entry.due))
    }

    /// When the next job that is not throttled is due.
    pub fn next_due(&self) -> Time {
        let waiting = self.entries.values().filter(|(_, is_throttled)| !is_throttled);
        waiting.map(|(entry, _)| entry.due).min().unwrap_or(Time::FOREVER)
    }

    pub fn budget_seconds(&self) -> f64 {
        (self.balance.max(0.0) * 1000.0).round() / 1000.0
    }

    /// For time that a job turned out to need.
    pub fn charge(&mut self, time: Duration) {
        self.balance -= price(time, self.hourly);
    }

    /// For a job that was started, and then did not run.
    pub fn refund(&mut self, cost: Duration) {
        self.balance += price(cost, self.hourly);
    }

    /// What becomes of each job that is due, the most urgent first.
    pub fn pass(&mut self, now: Time, mut free: Free) -> Vec<(Job, Verdict)> {
        self.advance(now);
        let mut due = Vec::from_iter(self.entries.iter_mut().filter(|(_, it)| it.0.due <= now));
        due.order_by(|(_, (a, _)), (_, (b, _))| {
            b.priority.total_cmp(&a.priority).then(a.due.cmp(&b.due))
        });
        let (mut verdicts, mut is_saving_up) = (Vec::new(), false);
        for (job, (entry, is_throttled)) in due {
            let cost = price(entry.cost, self.hourly);
            // Cheaper jobs of lower priority wait with a dear one, or it could wait for ever.
            let is_dear = cost > 0.0 && (is_saving_up || self.balance < cost);
            let verdict = match entry.needs {
                _ if entry.expires <= now => Verdict::Skipped,
                Needs::Worker if free.workers == 0 => Verdict::Throttled("workers"),
                Needs::Request if free.requests == 0 => Verdict::Throttled("requests"),
                _ if is_dear => Verdict::Throttled("budget"),
                needs => {
                    free.workers -= usize::from(needs == Needs::Worker);
                    free.requests -= usize::from(needs == Needs::Request);
                    self.balance -= cost;
                    Verdict::Start
                }
            };
            is_saving_up |= verdict == Verdict::Throttled("budget");
            if !matches!(verdict, Verdict::Throttled(_)) || !std::mem::replace(is_throttled, true) {
                verdicts.push((job.clone(), verdict));
            }
        }
        for (job, _) in verdicts.iter().filter(|it| !matches!(it.1, Verdict::Throttled(_))) {
            self.entries.remove(job);
        }
        verdicts
    }

    fn advance(&mut self, now: Time) {
        let last = self.last_pass.replace(now).unwrap_or(now);
        let refill = self.hourly * between(last, now).as_secs_f64() / 3600.0;
        self.balance = (self.balance + refill).min(self.hourly);
        // A clock that is set back must not hold up what recurs at intervals.
        let step = now.micros().saturating_sub(last.micros()).min(0);
        for (job, (entry, _)) in &mut self.entries {
            if !matches!(job, Job::Task(_)) && entry.expires == Time::FOREVER {
                entry.due = entry.due.plus(step);
            }
        }
    }
}

/// At most all that the budget holds. Otherwise one task that claims to cost a year, or a job during
/// which the machine slept, would hold up all the others for days.
fn price(time: Duration, hourly: f64) -> f64 {
    time.as_secs_f64().min(hourly)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FREE: Free = Free { workers: 1, requests: 9 };

    fn minute(count: i64) -> Time {
        Time::from_micros(count * Time::MINUTE)
    }

    #[test]
    fn priority_takes_the_last_worker_and_the_other_is_told_once() {
        let mut scheduler = Scheduler::new(Duration::from_secs(60));
        scheduler.set(Job::Poll(0), Entry::new(minute(0), 0.0, Needs::Worker));
        scheduler.set(Job::Poll(1), Entry::new(minute(1), 5.0, Needs::Worker));
        assert_eq!(
            scheduler.pass(minute(1), FREE),
            [(Job::Poll(1), Verdict::Start), (Job::Poll(0), Verdict::Throttled("workers"))]
        );
        assert_eq!(scheduler.pass(minute(2), Free { workers: 0, ..FREE }), []);
        assert_eq!(scheduler.pass(minute(3), FREE), [(Job::Poll(0), Verdict::Start)]);
    }

    #[test]
    fn a_dear_job_is_saved_up_for_while_free_ones_go_on() {
        let mut scheduler = Scheduler::new(Duration::from_secs(60));
        let task = |name: &str| Job::Task(name.to_owned());
        let costing = |seconds, priority| Entry {
            cost: Duration::from_secs(seconds),
            ..Entry::new(minute(0), priority, Needs::Request)
        };
        scheduler.charge(Duration::from_secs(30));
        scheduler.set(task("dear"), costing(600, 2.0));
        scheduler.set(task("cheap"), costing(1, 1.0));
        scheduler.set(task("free"), costing(0, 0.0));
        let budget = Verdict::Throttled("budget");
        assert_eq!(
            scheduler.pass(minute(0), FREE),
            [(task("dear"), budget), (task("cheap"), budget), (task("free"), Verdict::Start)]
        );
        assert_eq!(scheduler.pass(minute(29), FREE), []);
        assert_eq!(scheduler.pass(minute(31), FREE), [(task("dear"), Verdict::Start)]);
        assert_eq!(scheduler.budget_seconds(), 0.0);
        assert_eq!(scheduler.pass(minute(33), FREE), [(task("cheap"), Verdict::Start)]);
    }

    #[test]
    fn a_job_that_the_machine_slept_through_is_soon_paid_for() {
        let mut scheduler = Scheduler::new(Duration::from_secs(60));
        let entry = Entry::new(minute(0), 0.0, Needs::Nothing);
        scheduler.set(Job::States, Entry { cost: Duration::from_secs(1), ..entry });
        scheduler.charge(Duration::from_hours(8));
        assert_eq!(scheduler.pass(minute(0), FREE), [(Job::States, Verdict::Throttled("budget"))]);
        assert_eq!(scheduler.pass(minute(2), FREE), [(Job::States, Verdict::Start)]);
    }

    #[test]
    fn a_clock_that_is_set_back_delays_no_poll() {
        let mut scheduler = Scheduler::new(Duration::from_secs(60));
        scheduler.set(Job::Poll(0), Entry::new(minute(101), 0.0, Needs::Nothing));
        assert_eq!(scheduler.pass(minute(100), FREE), []);
        assert_eq!(scheduler.pass(minute(40), FREE), []);
        assert_eq!(scheduler.pass(minute(41), FREE), [(Job::Poll(0), Verdict::Start)]);
    }
}
