//! The world's side of its contracts with a host's conversation, memory, scheduler and avatar.

use lifeworld::{
    CloseCommitment, DecoratePrompt, NewCommitment, OpenLoopsQuery, PreferencesQuery,
    ProactiveMessage, RegisterTask, SetActivity, TaskReport, TasksQuery, UserTurn,
};

use super::Access::{Adds, Reads, Removes};
use super::{Nothing, Operation, Outcome};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "on_user_turn",
            "Note that the user spoke, how they feel and the values that they state. Returns the \
             commitments and violated goals to have in mind when answering.",
            |call, turn: UserTurn| call.world.on_user_turn(&turn),
        ),
        Operation::new(
            Reads,
            "decorate_prompt",
            "A block of text for a prompt, within a size: the facts that bear on a message, open \
             conflicts and loops, goals and insights.",
            |call, request: DecoratePrompt| call.world.decorate_prompt(&request),
        )
        .everyday(),
        Operation::new(
            Adds,
            "propose_proactive_message",
            "Ask to message the user unprompted. Policy, consent, rate limits, autonomy, the \
             relationship and distress decide. Deliver it only if `sent` is true.",
            |call, message: ProactiveMessage| {
                let outcome = call.world.propose_proactive_message(&message)?;
                if outcome.sent {
                    call.announce("agency.proactive.trigger", &outcome)?;
                }
                Outcome::Ok(outcome)
            },
        ),
        Operation::listing(
            "open_loops",
            "get_open_loops",
            "What is unfinished: commitments, follow-ups, tasks and questions for the user.",
            |call, query: OpenLoopsQuery| call.world.open_loops(&query),
        )
        .everyday(),
        Operation::new(
            Adds,
            "add_commitment",
            "Record a promise, something to follow up, or a decision.",
            |call, request: NewCommitment| call.world.add_commitment(&request),
        )
        .everyday(),
        Operation::new(
            Removes,
            "close_commitment",
            "End a commitment or a follow-up, as done or as given up.",
            |call, request: CloseCommitment| call.world.close_commitment(&request),
        )
        .everyday(),
        Operation::listing(
            "trends",
            "get_preference_trends",
            "Tastes that are new, reversed, dropped, strengthening, fading or steady.",
            |call, query: PreferencesQuery| call.world.preference_trends(&query),
        ),
        Operation::new(
            Adds,
            "register_task",
            "Hand the scheduler a task, with its priority, cost and time of day.",
            |call, request: RegisterTask| call.world.register_task(&request),
        ),
        Operation::listing(
            "tasks",
            "get_tasks",
            "The registered tasks, with when each is next due and how it last ended.",
            |call, query: TasksQuery| call.world.tasks(&query),
        ),
        Operation::new(
            Removes,
            "report_task",
            "Say what came of a task's run, or cancel the task.",
            |call, report: TaskReport| call.world.report_task(&report),
        ),
        Operation::new(
            Reads,
            "get_activity_state",
            "What the agent is doing, with the room and the posture that show it.",
            |call, Nothing {}| call.world.activity_state(),
        ),
        Operation::new(
            Adds,
            "set_activity_state",
            "Say what the agent is doing, such as working, reading, sleeping or idle.",
            |call, request: SetActivity| {
                let state = call.world.set_activity(&request)?;
                call.announce("agency.activity.changed", &state).map(|()| state)
            },
        ),
    ]
}
