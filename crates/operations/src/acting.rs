//! Goals, plans, and intents in a scene.

use lifeworld::{Act, Intent, Noise, PlanQuery, SceneQuery};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Access::{Adds, Reads};
use super::{Call, Need, Object, Operation};

pub fn planning() -> Vec<Operation> {
    vec![
        Operation::new(
            Reads,
            "get_goals",
            "Which goals of the workspace are violated, and why.",
            |call, InState { state }| {
                suppose(call, state)?;
                call.world.goals()
            },
        )
        .needing(Need::Workspace),
        Operation::new(
            Reads,
            "plan",
            "The cheapest steps that would meet the violated goals, within policy. Nothing is done.",
            |call, PlanInState { state, timeout_seconds, max_nodes }| {
                suppose(call, state)?;
let mut query = PlanQuery::default();
(query.timeout_seconds, query.max_nodes) = (timeout_seconds, max_nodes);
call.bound_searches(&mut query, 1);
                call.world.plan(&query)
            },
        )
        .needing(Need::Workspace),
    ]
}

pub fn scenes() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "submit_intent",
            "Have the rules judge what an agent of the scene means to do, say or think. A valid \
             action is applied; an invalid one comes back with the reason.",
            |call, Submission { intent, override_objections, noise, judge_durations, judge_aliases }| {
                let mut request = Act::default().judge_durations(judge_durations).judge_aliases(judge_aliases);
                (request.override_objections, request.noise) = (override_objections, noise);
                call.world.act_with_model(&intent, &request)
            },
        ),
        Operation::new(
            Reads,
            "get_scene",
            "The scene, whole or as one of its agents sees it.",
            |call, query: SceneQuery| call.world.scene(&query),
        ),
    ]
}

/// For this call only: a worker's state is set again before each.
fn suppose(call: &mut Call, state: Option<Object>) -> lifeworld::Result<()> {
    state.map_or(Ok(()), |state| call.world.set_state(state.into()))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InState {
    /// The world state, as `{"domains": {NAME: {"data": …}}}`. By default the live loop's, if any.
    state: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PlanInState {
    /// The world state, as `{"domains": {NAME: {"data": …}}}`. By default the live loop's, if any.
    state: Option<Object>,
    /// How long to search; 10 by default, and always within a server's time limit.
    timeout_seconds: Option<f64>,
    /// How many states may be generated; a million by default, and 5 million at most.
    max_nodes: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Submission {
    intent: Intent,
    /// Go ahead despite the objections of soft validators. Hard ones never yield.
    #[serde(default, rename = "override")]
    override_objections: bool,
    #[serde(default)]
    noise: Noise,
    /// Have the language model say how long an action with a verb takes.
    #[serde(default)]
    judge_durations: bool,
    /// Have the language model word what an agent calls a stranger.
    #[serde(default)]
    judge_aliases: bool,
}
