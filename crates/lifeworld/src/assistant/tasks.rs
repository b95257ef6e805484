//! Work that agents register for the scheduler, and what came of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::{
    Basis, Digest, EntryKind, Envelope, Identity, Name, Order as _, RecordedEntry, Time,
};
use lifeworld_formats::{did_you_mean, quoted};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::view::{self, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::AssistantView;
use super::{optional_name, within};
use crate::{Error, Result, World};

const LARGEST_PAYLOAD: usize = 65_536;
const A_YEAR: f64 = 366.0 * 86_400.0;

/// The part of the agent's day in which a task may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lifecycle {
    #[default]
    Any,
    Awake,
    /// Only in the scheduler's sleep window.
    Sleep,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RegisterTask {
    /// A task replaces the one with its id.
    pub id: String,
    /// Its id, by default.
    pub description: Option<String>,
    /// The goal that it serves.
    pub goal_id: Option<String>,
    /// The skill that carries it out.
    pub skill: Option<String>,
    /// For that skill, 64 KiB at most. Every role can read it unless the task is sensitive.
    #[serde(default)]
    pub payload: Value,
    /// The higher runs first. 0, by default.
    #[serde(default)]
    pub priority: i64,
    /// The seconds of work that it is expected to take. 1, by default.
    pub cost: Option<f64>,
    #[serde(default)]
    pub lifecycle: Lifecycle,
    /// Now, by default.
    pub not_before: Option<String>,
    /// It does not start from then on.
    pub deadline: Option<String>,
    /// It runs this often, at least a minute apart, instead of once.
    pub every_seconds: Option<u64>,
    /// How long to wait for the skill's reply.
    pub timeout_seconds: Option<u64>,
    /// Hides it from roles that have no consent for `life_area`.
    #[serde(default)]
    pub sensitive: bool,
    pub life_area: Option<String>,
}

setters!(RegisterTask {
    payload: Value, priority: i64, lifecycle: Lifecycle, sensitive: bool;
    some description: String, goal_id: String, skill: String, cost: f64, not_before: String,
    deadline: String, every_seconds: u64, timeout_seconds: u64, life_area: String
});

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TasksQuery {
    /// Only those whose time has come.
    pub due: bool,
}

setters!(TasksQuery { due: bool });

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TaskOutcome {
    Completed,
    Failed,
    /// This run is left out.
    Skipped,
    /// It had to wait, and is still due.
    Throttled,
    /// It is not to run again. Only the owner and the role that registered it may say so.
    Cancelled,
}

impl TaskOutcome {
    pub fn as_str(self) -> &'static str {
        ["completed", "failed", "skipped", "throttled", "cancelled"][self as usize]
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct TaskReport {
    pub id: String,
    pub outcome: TaskOutcome,
    pub note: Option<String>,
}

setters!(TaskReport { ; some note: String });

impl TaskReport {
    pub fn new(id: impl Into<String>, outcome: TaskOutcome) -> Self {
        Self { id: id.into(), outcome, note: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Task {
    pub id: String,
    pub description: String,
    /// `due`, `waiting`, `expired`, `finished` or `cancelled`.
    pub status: String,
    /// Whether the status is `due`.
    pub due: bool,
    pub next_run: Option<Time>,
    pub goal_id: Option<String>,
    pub skill: Option<String>,
    pub payload: Value,
    pub priority: i64,
    pub cost: f64,
    pub lifecycle: Lifecycle,
    pub deadline: Option<Time>,
    pub every_seconds: Option<u64>,
    pub timeout_seconds: Option<u64>,
    pub life_area: Option<String>,
    /// The role that policy is asked about before it runs.
    pub registered_by: String,
    pub last_outcome: Option<TaskOutcome>,
    pub last_note: Option<String>,
    pub last_reported_at: Option<Time>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Registration {
    id: Name,
    role: Name,
    /// Counts those under its id that its role could see, which tells apart those of one instant.
    round: u64,
    at: Time,
    description: Option<Name>,
    goal: Option<Name>,
    skill: Option<Name>,
    payload: Value,
    priority: i64,
    cost: f64,
    lifecycle: Lifecycle,
    not_before: Option<Time>,
    deadline: Option<Time>,
    every_seconds: Option<u64>,
    timeout_seconds: Option<u64>,
    sensitive: bool,
    life_area: Option<Name>,
}

impl EntryKind for Registration {
    const KIND: &'static str = "task";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.key(),
            at: Some(self.at),
            source: Some(self.role.clone()),
            entities: [&self.id].into_iter().chain(&self.goal).cloned().collect(),
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            ..Envelope::default()
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Report {
    task: Name,
    /// The key of the registration.
    of: String,
    number: usize,
    at: Time,
    outcome: TaskOutcome,
    /// Stored as a [`Note`].
    #[serde(skip)]
    note: Option<Name>,
    sensitive: bool,
    life_area: Option<Name>,
}

impl EntryKind for Report {
    const KIND: &'static str = "task_report";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let key = self.of.clone();
        Envelope {
            at: Some(self.at),
            sensitive: self.sensitive,
            life_area: self.life_area.clone(),
            basis: vec![Basis::Entry { kind: Name::trusted(Registration::KIND), key: key.clone() }],
            key,
            ..Envelope::default()
        }
    }
}

/// Kept apart from its report, or erasing its words would have the task run again.
#[derive(Serialize, Deserialize)]
struct Note {
    report: Report,
    role: Name,
    text: Name,
}

impl EntryKind for Note {
    const KIND: &'static str = "task_note";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope { source: Some(self.role.clone()), ..self.report.envelope() }
    }
}

/// Each task as it was last registered, with the reports on that.
type Register = BTreeMap<Name, (Registration, Vec<Report>)>;

pub(crate) const FEED: Feed = Feed {
    relations: &["registered_task", "task_report"],
    fill: |demand, run| {
        for (id, (it, reports)) in &demand.view.register()? {
            let goal = it.goal.as_deref().unwrap_or_default();
            let (start, end) =
                (it.not_before.unwrap_or(it.at), it.deadline.unwrap_or(Time::FOREVER));
            let every = it.every_seconds.unwrap_or(0) as i64 * Time::SECOND;
            let row = [id.into(), goal.into(), start.into(), end.into(), every.into()];
            run.insert("registered_task", [row])?;
            let rows =
                reports.iter().map(|it| [id.into(), it.outcome.as_str().into(), it.at.into()]);
            run.insert("task_report", rows)?;
        }
        Ok(())
    },
};

impl RegisterTask {
    pub fn new(id: impl Into<String>) -> Self {
        Self { id: id.into(), ..Self::default() }
    }

    fn read(&self, view: &View) -> Result<Registration> {
        for (field, seconds, least) in [
            ("every_seconds", self.every_seconds, 60.0),
            ("timeout_seconds", self.timeout_seconds, 1.0),
        ] {
            seconds.map(|it| within(field, it as f64, least..=A_YEAR)).transpose()?;
        }
        // Inside a list, as it will be inside an entry: what is nested too deep cannot be read back.
        let payload = format!("[{}]", self.payload);
        if payload.len() > LARGEST_PAYLOAD || serde_json::from_str::<Value>(&payload).is_err() {
            return Err(Error::input("the payload is over 64 KiB, or nested over 126 deep"));
        }
        let task = Registration {
            id: view::name("id", &self.id)?,
            role: Name::trusted(view.session.role()),
            round: 0,
            at: view.now,
            description: optional_name("description", &self.description)?,
            goal: optional_name("goal_id", &self.goal_id)?,
            skill: optional_name("skill", &self.skill)?,
            payload: self.payload.clone(),
            priority: self.priority,
            cost: within("cost", self.cost.unwrap_or(1.0), 0.0..=A_YEAR)?,
            lifecycle: self.lifecycle,
            not_before: view.optional_time("not_before", &self.not_before)?,
            deadline: view.optional_time("deadline", &self.deadline)?,
            every_seconds: self.every_seconds,
            timeout_seconds: self.timeout_seconds,
            sensitive: self.sensitive,
            life_area: optional_name("life_area", &self.life_area)?,
        };
        if task.deadline.is_some_and(|end| end <= task.not_before.unwrap_or(task.at).max(task.at)) {
            return Err(Error::input("the deadline is over before the task can start"));
        }
        Ok(task)
    }
}

impl World {
    /// Registering a task again as it stands changes nothing. Once it is over, that starts it afresh.
    pub fn register_task(&self, request: &RegisterTask) -> Result<Task> {
        self.write(|writer| {
            let view = writer.view()?;
            let mut new = request.read(&view)?;
            if let Some((old, _)) = view.register()?.remove(&new.id) {
                self.require_registrant(&old, "replace")?;
                let standing = view.task(&old)?;
                let is_same = Registration { round: old.round, at: old.at, ..new.clone() } == old;
                if is_same && standing.next_run.is_some() {
                    return Ok(standing);
                }
                new.round = old.round + 1;
            }
            writer.add(&new)?;
            view.task(&new)
        })
    }

    /// The highest priority first, then the earliest next run.
    pub fn tasks(&self, query: &TasksQuery) -> Result<Vec<Task>> {
        let mut tasks = self.view()?.tasks()?;
        tasks.retain(|task| task.due || !query.due);
        Ok(tasks)
    }

    /// Says what came of a task's run, or cancels it.
    pub fn report_task(&self, request: &TaskReport) -> Result<Task> {
        let (id, note) = (view::name("id", &request.id)?, optional_name("note", &request.note)?);
        self.write(|writer| {
            let view = writer.view()?;
            let register = view.register()?;
            let (task, reports) = register.get(&id).ok_or_else(|| {
                let hint = did_you_mean(&id, register.keys().map(Name::as_str));
                Error::not_found(format!("there is no task {}{hint}", quoted(&id)))
            })?;
            let outcome = request.outcome;
            if outcome == TaskOutcome::Cancelled {
                self.require_registrant(task, "cancel")?;
            }
            let is_lasting = matches!(outcome, TaskOutcome::Throttled | TaskOutcome::Cancelled);
            if !is_lasting || reports.last().is_none_or(|last| last.outcome != outcome) {
                let report = Report {
                    task: id.clone(),
                    of: task.key(),
                    number: reports.len(),
                    at: view.now,
                    outcome,
                    note: None,
                    sensitive: task.sensitive,
                    life_area: task.life_area.clone(),
                };
                writer.add(&report)?;
                if let Some(text) = note {
                    writer.add(&Note { report, role: Name::trusted(self.role()), text })?;
                }
            }
            view.task(task)
        })
    }

    fn require_registrant(&self, task: &Registration, verb: &str) -> Result<()> {
        if task.role == self.role() {
            return Ok(());
        }
        self.require_owner(&format!("{verb} a task that {:?} registered", task.role))
    }
}

#[ext]
impl View<'_> {
    fn register(&self) -> Result<Register> {
        let (mut register, mut places) = (Register::new(), BTreeMap::new());
        for stored in self.entries::<Registration>(None)? {
            // A role may have used the id of a task that is hidden from it, which goes on standing.
            let (task, is_owners) = (stored.entry, stored.recorded.role.is_none());
            if is_owners || register.get(&task.id).is_none_or(|old| old.0.role == task.role) {
                places.insert(task.id.clone(), stored.sequence);
                register.insert(task.id.clone(), (task, Vec::new()));
            }
        }
        for RecordedEntry { sequence, entry: report, .. } in self.entries::<Report>(None)? {
            if let Some((task, reports)) = register.get_mut(&report.task)
                && task.key() == report.of
                && places.get(&report.task).is_some_and(|&place| place < sequence)
            {
                reports.push(report);
            }
        }
        for RecordedEntry { entry: Note { report, text, .. }, .. } in self.entries::<Note>(None)? {
            let last = register.get_mut(&report.task).and_then(|(_, reports)| reports.last_mut());
            if let Some(last) = last.filter(|it| (&it.of, it.number) == (&report.of, report.number))
            {
                last.note = Some(text);
            }
        }
        Ok(register)
    }

    fn tasks(&self) -> Result<Vec<Task>> {
        let register = self.register()?;
        if register.is_empty() {
            return Ok(Vec::new());
        }
        let tasks = read(&self.conclude(&["task_status"])?, "task_status", |row| {
            let (task, reports) = register.get(&row.name(0))?;
            Some(task.shown(row.text(1), row.time(2), reports.last()))
        })?;
        let mut tasks = Vec::from_iter(tasks.into_iter().flatten());
        tasks.order_by_key(|it| (Reverse(it.priority), it.next_run.unwrap_or(Time::FOREVER)));
        Ok(tasks)
    }

    /// One that the role has just hidden from itself is told back to it as waiting.
    fn task(&self, task: &Registration) -> Result<Task> {
        let found = self.tasks()?.into_iter().find(|it| it.id == *task.id);
        let start = task.not_before.unwrap_or(task.at);
        Ok(found.unwrap_or_else(|| task.shown("waiting".to_owned(), Some(start), None)))
    }
}

impl Registration {
    /// Its own, so that its reports are not hidden or erased with another registration of the task.
    fn key(&self) -> String {
        let area = self.life_area.as_deref().unwrap_or_default();
        let digest = Digest::default().text(&self.role).text(&self.at.to_string()).text(area);
        let digest = digest.number(self.round as i64).number(self.sensitive.into());
        format!("{} {}", self.id, digest.hex())
    }

    fn shown(&self, status: String, next_run: Option<Time>, last: Option<&Report>) -> Task {
        let text = |name: &Option<Name>| name.as_ref().map(Name::to_string);
        Task {
            id: self.id.to_string(),
            description: self.description.as_ref().unwrap_or(&self.id).to_string(),
            due: status == "due",
            status,
            next_run,
            goal_id: text(&self.goal),
            skill: text(&self.skill),
            payload: self.payload.clone(),
            priority: self.priority,
            cost: self.cost,
            lifecycle: self.lifecycle,
            deadline: self.deadline,
            every_seconds: self.every_seconds,
            timeout_seconds: self.timeout_seconds,
            life_area: text(&self.life_area),
            registered_by: self.role.to_string(),
            last_outcome: last.map(|it| it.outcome),
            last_note: last.and_then(|it| text(&it.note)),
            last_reported_at: last.map(|it| it.at),
        }
    }
}
