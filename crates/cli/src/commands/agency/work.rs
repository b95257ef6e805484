use lifeworld::{Lifecycle, RegisterTask, SetActivity, Task, TaskOutcome, TaskReport, TasksQuery};
use serde_json::Value;

use super::{Privacy, word};
use crate::context::{Context, Result};
use crate::output::Screen;

/// Register a task for the scheduler of `run`
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld agency register tidy-notes --skill summarise --lifecycle sleep --every 86400"
)]
pub struct Register {
    /// A task replaces the one with its id
    id: String,
    /// What it is for [default: its id]
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The goal that it serves
    #[arg(long, value_name = "ID")]
    goal: Option<String>,
    /// The skill that carries it out
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// What to hand that skill
    #[arg(long, value_name = "JSON", value_parser = str::parse::<Value>)]
    payload: Option<Value>,
    /// The higher runs first
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    priority: i64,
    /// The work that it is expected to take [default: 1]
    #[arg(long, value_name = "SECONDS")]
    cost: Option<f64>,
    /// When it may run: any, awake or sleep
    #[arg(long, value_parser = word::<Lifecycle>, default_value = "any")]
    lifecycle: Lifecycle,
    /// When it is first due [default: now]
    #[arg(long, value_name = "TIME")]
    not_before: Option<String>,
    /// Do not start it at or after this time
    #[arg(long, value_name = "TIME")]
    deadline: Option<String>,
    /// Run it this often, instead of once
    #[arg(long, value_name = "SECONDS")]
    every: Option<u64>,
    /// How long to wait for the skill's reply
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    #[command(flatten)]
    privacy: Privacy,
}

impl Register {
    pub fn run(self, context: &Context) -> Result {
        let mut request = RegisterTask::new(self.id)
            .payload(self.payload.unwrap_or_default())
            .priority(self.priority)
            .lifecycle(self.lifecycle)
            .sensitive(self.privacy.sensitive);
        (request.description, request.goal_id) = (self.description, self.goal);
        (request.skill, request.cost) = (self.skill, self.cost);
        (request.not_before, request.deadline) = (self.not_before, self.deadline);
        (request.every_seconds, request.timeout_seconds) = (self.every, self.timeout);
        request.life_area = self.privacy.life_area;
        let task = context.open_or_create()?.register_task(&request)?;
        context.print(&task, |screen| table(screen, std::slice::from_ref(&task)))
    }
}

/// List the registered tasks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld agency tasks --due")]
pub struct Tasks {
    /// Only the tasks that are due
    #[arg(long)]
    due: bool,
}

impl Tasks {
    pub fn run(self, context: &Context) -> Result {
        let tasks = context.open()?.tasks(&TasksQuery::default().due(self.due))?;
        context.print(&tasks, |screen| table(screen, &tasks))
    }
}

/// Record the outcome of a task's run, or cancel the task
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld agency report tidy-notes cancelled")]
pub struct Report {
    /// The task's id
    id: String,
    /// completed, failed, skipped, throttled or cancelled
    #[arg(value_parser = word::<TaskOutcome>)]
    outcome: TaskOutcome,
    /// Why, or with what result
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

impl Report {
    pub fn run(self, context: &Context) -> Result {
        let mut request = TaskReport::new(self.id, self.outcome);
        request.note = self.note;
        let task = context.open()?.report_task(&request)?;
        context.print(&task, |screen| table(screen, std::slice::from_ref(&task)))
    }
}

fn table(screen: &mut Screen, tasks: &[Task]) {
    if tasks.is_empty() {
        return screen.line("No tasks match.");
    }
    let rows = Vec::from_iter(tasks.iter().map(|it| {
        let outcome = it.last_outcome.map_or("", TaskOutcome::as_str).to_owned();
        [
            it.id.clone(),
            it.status.clone(),
            it.priority.to_string(),
            screen.time(it.next_run),
            outcome,
        ]
    }));
    screen.table(&["task", "status", "priority", "next run", "last outcome"], rows);
}

/// Show what the agent is doing, with its room and posture, or set it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  lifeworld agency activity\n  lifeworld agency activity reading --room garden"
)]
pub struct Activity {
    /// Such as working, reading, sleeping or idle
    activity: Option<String>,
    /// The goal that it serves
    #[arg(long, value_name = "ID", requires = "activity")]
    goal: Option<String>,
    /// In place of the activity's usual room
    #[arg(long, requires = "activity")]
    room: Option<String>,
    /// When the agent goes idle
    #[arg(long, value_name = "TIME", requires = "activity")]
    until: Option<String>,
}

impl Activity {
    pub fn run(self, context: &Context) -> Result {
        let state = match self.activity {
            None => context.open()?.activity_state()?,
            Some(activity) => {
                let mut request = SetActivity::new(activity);
                (request.goal_id, request.room, request.until) = (self.goal, self.room, self.until);
                context.open_or_create()?.set_activity(&request)?
            }
        };
        context.print(&state, |screen| {
            let goal = state.goal_id.as_ref().map(|goal| format!(", for {goal}"));
            let (activity, goal) = (&state.activity, goal.unwrap_or_default());
            screen.line(format_args!("{activity}{goal}: {}, {}", state.room, state.posture));
        })
    }
}
