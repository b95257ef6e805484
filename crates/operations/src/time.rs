//! Trends, routines, drift and likeness.

use lifeworld::{ActivitiesQuery, Observe, RoutinesQuery, SimilarKind, SimilarQuery, SuggestQuery};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Access::{Adds, Reads};
use super::{Nothing, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "observe",
            "Find prices, metrics and the user's state in what was said, and add them to the timeline.",
            |call, request: Observe| call.world.observe(&request),
        )
        .under("observations"),
        Operation::listing(
            "states",
            "get_states",
            "Each observed entity's latest value and trend.",
            |call, Nothing {}| call.world.states(),
        ),
        Operation::new(
            Reads,
            "get_insights",
            "Current values, alerts and recent drift, as text for a prompt.",
            |call, Nothing {}| call.world.insights(),
        ),
        Operation::listing(
            "activities",
            "get_activities",
            "Logged and planned activities in a window, by default a week either side of now.",
            |call, query: ActivitiesQuery| call.world.activities(&query),
        )
        .calling("subject", "person_id")
        .grouping(&["from", "to"], "time_range"),
        Operation::listing(
            "routines",
            "get_routines_for_person",
            "Routines found in the activity log, with their schedule, stability and timeline.",
            |call, query: RoutinesQuery| call.world.routines(&query),
        )
        .calling("subject", "person_id"),
        Operation::listing(
            "drifts",
            "detect_drifts",
            "How routines and measured series have changed, oldest first.",
            |call, query: RoutinesQuery| call.world.drift(&query),
        )
        .calling("subject", "entity_id")
        .calling("activity", "pattern_spec"),
        Operation::new(
            Reads,
            "find_similar_days",
            "The days most like one day, and what they have in common.",
            |call, LikeDay { reference_day_id, person_id, k }| {
                let mut query = SimilarQuery::new(SimilarKind::Day, reference_day_id);
                (query.subject, query.limit) = (person_id, k);
                call.world.similar(&query)
            },
        )
        .under("similar"),
        Operation::new(
            Reads,
            "find_similar_projects",
            "The projects most like one project, and how each stands.",
            |call, LikeProject { project_id, k }| {
                let mut query = SimilarQuery::new(SimilarKind::Project, project_id);
                query.limit = k;
                call.world.similar(&query)
            },
        )
        .under("similar"),
        Operation::new(
            Reads,
            "find_similar",
            "The people, hobbies, routines, days or projects most like one of them.",
            |call, query: SimilarQuery| call.world.similar(&query),
        )
        .calling("subject", "person_id")
        .calling("limit", "k")
        .under("similar"),
        Operation::new(
            Reads,
            "suggest_related_hobbies_or_routines",
            "Hobbies and routines that a person lacks, and that are like their own or belong to \
             people like them.",
            |call, query: SuggestQuery| call.world.suggest(&query),
        )
        .calling("person", "person_id")
        .calling("limit", "k")
        .under("suggestions"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LikeDay {
    /// A date, or `today`.
    reference_day_id: String,
    /// Only this person's days.
    person_id: Option<String>,
    /// How many to list; 5 by default.
    k: Option<usize>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LikeProject {
    project_id: String,
    /// How many to list; 5 by default.
    k: Option<usize>,
}
