//! The loop itself: one thread that owns the world, and takes a turn whenever there is work.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use lifeworld::{ErrorKind, GoalStatus, Time, World};
use lifeworld_core::{Order as _, Zone};
use lifeworld_planner::Workspace;
use serde_json::{Value, json};

use crate::collect::{Collector, Domain, Domains};
use crate::dispatch::Pending;
use crate::handle::Message;
use crate::jobs::Jobs;
use crate::saved::Saved;
use crate::scheduler::{Job, Scheduler};
use crate::timing::{SleepWindow, between};
use crate::workers::{Outcome, Workers};
use crate::{Error, Event, Handle, Result};

/// How soon it notices a time-out, or a write by another process.
const LONGEST_NAP: Duration = Duration::from_millis(200);
/// So that the world file alone is the whole world, even if the loop is killed.
const BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(1);
/// How long the webhook may delay a stop.
const LAST_CALL: Duration = Duration::from_secs(2);

/// The live loop of one world. Set it up, take a [`Handle`], and [`run`](Self::run) it.
pub struct Live {
    pub(crate) world: World,
    pub(crate) workspace: Arc<Workspace>,
    clock: Box<dyn Fn() -> Time + Send>,
    /// False once the user has chosen the time.
    is_system_clock: bool,
    /// The clock, read at the start of a turn and after long work.
    pub(crate) now: Time,
    /// During a step, time stands still.
    is_running: bool,
    pub(crate) sleep: SleepWindow,
    pub(crate) scheduler: Scheduler,
    pub(crate) workers: Workers,
    pub(crate) domains: Domains,
    pub(crate) jobs: Jobs,
    pub(crate) pending: Pending,
    pub(crate) saved: Saved,
    /// As the world file has it.
    stored: Saved,
    pub(crate) goals: Vec<GoalStatus>,
    pub(crate) needs_review: bool,
    pub(crate) is_state_changed: bool,
    /// None before the first turn.
    ledger_version: Option<i64>,
    /// Held back until the state that they report is saved.
    events: Vec<Event>,
    warned: BTreeSet<String>,
    handle: Handle,
    inbox: Receiver<Message>,
    _lock: Box<dyn Send>,
}

impl Live {
    /// Resumes from the world file, under the world's role and with the workspace that it has
    /// [loaded](World::load_workspace), if any. A world can have one loop at a time.
    ///
    /// If the world's clock [is set](World::set_now), the loop's starts there and runs on.
    pub fn new(world: World) -> Result<Self> {
        let workspace = Arc::new(world.workspace().cloned().unwrap_or_default());
        if world.workspace().is_some() {
            // Mistakes in its Datalog show only now.
            world.goals()?;
        }
        let (domains, jobs) = (Domains::new(&workspace)?, Jobs::new(&workspace.settings)?);
        let lock = world.lock_live()?;
        let saved: Saved = match world.live_state()? {
            Some(json) => serde_json::from_str(&json).map_err(|cause| {
                let cure = "`DELETE FROM live_state` in the world file starts it afresh";
                let message = format!("the loop's saved state is damaged: {cause}; {cure}");
                Error::new(ErrorKind::Storage, message)
            })?,
            None => Saved::default(),
        };
        let zone = Zone::named(&world.timezone()?).unwrap_or(Zone::UTC);
        let (sender, inbox) = channel();
        let now = world.now();
        let is_system_clock = !world.has_set_clock();
        let offset = now.micros().saturating_sub(system_time().micros());
        let offset = if is_system_clock { 0 } else { offset };
        let mut live = Self {
            clock: Box::new(move || system_time().plus(offset)),
            is_system_clock,
            now,
            is_running: false,
            sleep: SleepWindow { zone, minutes: workspace.settings.sleep_window },
            scheduler: Scheduler::new(workspace.settings.hourly_budget),
            workers: Workers::default(),
            domains,
            jobs,
            pending: Pending::default(),
            stored: saved.clone(),
            saved,
            goals: Vec::new(),
            needs_review: true,
            is_state_changed: true,
            ledger_version: None,
            events: Vec::new(),
            warned: BTreeSet::new(),
            handle: Handle::new(world.role(), sender),
            inbox,
            _lock: Box::new(lock),
            world,
            workspace,
        };
        // There must be a row for an erasure to mark.
        live.store()?;
        live.forget_removed_actions();
        live.update_status();
        Ok(live)
    }

    /// Adds the domain `name`, or stands in for the source that the workspace gives it.
    ///
    /// `collect` is called every `tick`, off the loop's thread. Its error is shown in events.
    pub fn add_collector(
        &mut self,
        name: &str,
        tick: Duration,
        collect: impl Fn() -> Result<Value, String> + Send + Sync + 'static,
    ) {
        let (collector, tick) =
            (Collector::Closure(Arc::new(collect)), tick.max(Duration::from_millis(1)));
        let index = self.domains.add(Domain::new(name, collector, tick), &self.workspace);
        if self.ledger_version.is_some() {
            self.schedule_poll(index, self.now);
        }
    }

    /// Takes the time from `clock`, for the loop and for its world.
    pub fn set_clock(&mut self, clock: impl Fn() -> Time + Send + 'static) {
        (self.clock, self.is_system_clock) = (Box::new(clock), false);
    }

    pub fn handle(&self) -> Handle {
        self.handle.clone()
    }

    /// Does all that is due at this moment, waiting for the polls that it starts but for no reply.
    /// With [a clock of your own](Self::set_clock), that makes a run repeatable.
    pub fn step(&mut self) -> Result<()> {
        let now = self.read_clock();
        let mut messages = Vec::new();
        loop {
            self.turn(now, std::mem::take(&mut messages))?;
            let mut outcomes = Vec::new();
            while self.workers.busy() > 0 {
                let arrived = Vec::from_iter(self.inbox.recv_timeout(LONGEST_NAP));
                messages.extend(self.sort_out(arrived, &mut outcomes));
            }
            outcomes.order_by(|a, b| a.0.cmp(&b.0));
            let is_idle = outcomes.is_empty() && !self.has_work();
            outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome));
            messages.extend(self.inbox.try_iter());
            if is_idle && messages.is_empty() {
                return Ok(());
            }
        }
    }

    /// Runs until it is [stopped](Handle::stop), or for as long as `limit`. It does not wait for
    /// replies: their requests are still in progress when the loop is next started.
    ///
    /// It fails only if the world file does. Any other trouble is an event.
    pub fn run(mut self, limit: Option<Duration>) -> Result<()> {
        let (started, mut messages) = (Instant::now(), Vec::new());
        let mut checkpointed = started;
        self.is_running = true;
        loop {
            self.turn(self.read_clock(), messages)?;
            let left = limit.map_or(Duration::MAX, |limit| limit.saturating_sub(started.elapsed()));
            if left.is_zero() || self.handle.is_stopping() {
                return self.wind_down();
            }
            if checkpointed.elapsed() >= BETWEEN_CHECKPOINTS {
                self.world.checkpoint()?;
                checkpointed = Instant::now();
            }
            let until_due = between(self.read_clock(), self.scheduler.next_due());
            let nap = if self.has_work() { Duration::ZERO } else { until_due.min(LONGEST_NAP) };
            messages = Vec::from_iter(self.inbox.recv_timeout(nap.min(left)));
        }
    }

    pub(crate) fn read_clock(&self) -> Time {
        (self.clock)()
    }

    /// After long work, which must not count against the time-out of a request that follows it.
    pub(crate) fn catch_up(&mut self) {
        if self.is_running {
            self.now = self.read_clock();
            self.tell_world_the_time();
        }
    }

    fn tell_world_the_time(&mut self) {
        match self.is_system_clock {
            true => self.world.hold_clock(self.now),
            false => self.world.set_now(Some(self.now)),
        }
    }

    fn has_work(&self) -> bool {
        !self.handle.is_stopping() && (self.needs_review || self.scheduler.next_due() <= self.now)
    }

    fn turn(&mut self, now: Time, messages: Vec<Message>) -> Result<()> {
        let is_set_back = now < std::mem::replace(&mut self.now, now);
        self.tell_world_the_time();
        if is_set_back || self.ledger_version.is_none() {
            self.limit_waits();
            (self.needs_review, self.jobs.look_for_tasks_at) = (true, now);
        }
        if self.ledger_version.is_none() {
            self.emit("world.loop.started", json!({"resumed": self.saved.requests.len()}));
            (0..self.domains.len()).for_each(|index| self.schedule_poll(index, now));
            self.schedule_recurring_jobs();
        }
        let version = Some(self.world.ledger_version()?);
        if std::mem::replace(&mut self.ledger_version, version) != version {
            if self.world.live_state_is_erased()? {
                self.store()?;
            }
            self.needs_review = true;
            self.jobs.look_for_tasks_at = now;
        }
        // A reply may be to a task from before a restart.
        self.look_for_tasks();
        // Before the time-outs, so that a reply which waited behind a long job is not late.
        self.receive(messages);
        self.mark_stale_domains();
        self.time_out_requests();
        if !self.handle.is_stopping() {
            self.dispatch();
            self.look_for_tasks();
            self.run_due_jobs()?;
        }
        self.show_activity();
        self.flush()
    }

    fn receive(&mut self, mut messages: Vec<Message>) {
        messages.extend(self.inbox.try_iter());
        let mut outcomes = Vec::new();
        let others = self.sort_out(messages, &mut outcomes);
        outcomes.into_iter().for_each(|(job, outcome)| self.finish_job(job, outcome));
        for message in others {
            match message {
                Message::Reply(reply) => self.take_reply(reply, false),
                Message::Publish(topic, payload) => self.emit(&topic, payload),
                Message::Done(..) | Message::Wake => {}
            }
        }
    }

    /// Adds what has become of workers to `outcomes`, and returns the other messages.
    fn sort_out(&mut self, all: Vec<Message>, outcomes: &mut Vec<(Job, Outcome)>) -> Vec<Message> {
        let mut others = Vec::new();
        for message in all.into_iter().chain(self.inbox.try_iter()) {
            match message {
                Message::Done(job, outcome) => {
                    outcomes.extend(self.workers.finish(&job).then_some((job, outcome)));
                }
                other => others.push(other),
            }
        }
        outcomes.extend(self.workers.abandon_overdue());
        others
    }

    /// Lets the webhook catch up, takes the replies that were accepted, and accepts no more.
    fn wind_down(mut self) -> Result<()> {
        self.handle.stop();
        let end = Instant::now() + LAST_CALL;
        let left = || end.saturating_duration_since(Instant::now());
        while self.hurry_webhook(left()) {
            let messages = Vec::from_iter(self.inbox.recv_timeout(left().min(LONGEST_NAP)));
            self.turn(self.read_clock(), messages)?;
        }
        let messages = {
            let _no_more_replies = self.handle.status_mut();
            Vec::from_iter(std::mem::replace(&mut self.inbox, channel().1).try_iter())
        };
        self.turn(self.read_clock(), messages)?;
        self.emit("world.loop.stopped", json!({"inProgress": self.saved.requests.len()}));
        self.flush()?;
        self.drain_webhook(end);
        self.flush()
    }

    pub(crate) fn spawn(
        &mut self,
        job: Job,
        timeout: Duration,
        work: impl FnOnce() -> Outcome + Send + 'static,
    ) {
        if let Err(failure) = self.workers.spawn(&job, timeout, &self.handle, work) {
            self.finish_job(job, Err(failure));
        }
    }

    pub(crate) fn state(&self) -> Value {
        self.domains.state(&self.saved.extensions)
    }

    pub(crate) fn emit(&mut self, topic: &str, payload: Value) {
        self.events.push(Event { topic: topic.to_owned(), timestamp: self.now, payload });
    }

    /// Each message is given once, since its cause is often met on every turn.
    pub(crate) fn warn(&mut self, message: impl Display) {
        const REMEMBERED: usize = 1000;
        if self.warned.len() == REMEMBERED {
            self.warned.clear();
        }
        let message = message.to_string();
        if self.warned.insert(message.clone()) {
            self.emit("world.loop.warning", json!({"message": message}));
        }
    }

    /// A request is on disk before anyone hears of it, so no crash can make it fire twice.
    pub(crate) fn flush(&mut self) -> Result<()> {
        if self.saved != self.stored {
            self.store()?;
        }
        self.update_status();
        for event in std::mem::take(&mut self.events) {
            self.handle.tell_listeners(&event);
            self.offer_to_webhook(event);
        }
        Ok(())
    }

    fn store(&mut self) -> Result<()> {
        let impersonal = self.saved.impersonal();
        let [whole, rest] = [&self.saved, &impersonal].map(|state| json!(state).to_string());
        if !self.world.save_live_state(&whole, &rest)? {
            (self.saved, self.pending, self.needs_review) = (impersonal, Pending::default(), true);
        }
        self.stored = self.saved.clone();
        Ok(())
    }

    fn update_status(&mut self) {
        let state = std::mem::take(&mut self.is_state_changed).then(|| self.state());
        let requests = self.saved.requests.iter().map(|it| self.describe_request(it)).collect();
        let due = self.scheduler.due_times().map(|(job, due)| (self.job_name(job), due));
        let schedule = due.filter(|(_, due)| !due.is_open()).collect();
        let planned = self.saved.sequence.as_ref().map_or(0, |sequence| sequence.remaining.len());

        let mut status = self.handle.status_mut();
        if let Some(state) = state {
            status.state = state;
        }
        status.goals.clone_from(&self.goals);
        (status.requests, status.schedule) = (requests, schedule);
        status.queued = self.saved.queue.len() + planned;
        status.budget_seconds = self.scheduler.budget_seconds();
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.handle.close();
    }
}

impl std::fmt::Debug for Live {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Live").field("world", &self.world).finish_non_exhaustive()
    }
}

fn system_time() -> Time {
    let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    Time::from_micros(since_1970.as_micros() as i64)
}
