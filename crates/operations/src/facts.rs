//! Telling the world things, and asking what is true.

use std::borrow::Cow;

use lifeworld::{
    ChangesQuery, ConflictsQuery, Consolidate, FactsQuery, Ingest, Input, NewClaim, Retract,
    WhyFact,
};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Access::{Adds, Reads, Removes};
use super::arguments::PAGE;
use super::{Nothing, Object, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "assert_fact",
            "Record one claim, such as Maren lives_in Ghent. Nothing is overwritten: rules weigh it \
             against the other claims. A time is a year, a month, a date or RFC 3339.",
            |call, claim: NewClaim| call.world.assert(&claim),
        ),
        Operation::new(
            Removes,
            "retract_fact",
            "Mark a statement's claims, or an event's, as wrong. With `from`, the statement was \
             right and ended then.",
            |call, request: Retract| call.world.retract(&request),
        ),
        Operation::new(
            Adds,
            "ingest_perceptual_event",
            "Record something that was perceived, with the claims and entities that it is evidence \
             for. Returns the changed beliefs, conflicts and hypotheses.",
            |call, PerceptualEvent(event)| {
                let rows = Value::from(vec![Value::Object(event)]).to_string();
                call.world.perceive([Input::bytes("event", rows)], &Ingest::default())
            },
        ),
        Operation::new(
            Adds,
            "ingest",
            "Record many claims, events, activities or observations at once, from the text of a \
             CSV, JSON, JSON Lines or iCalendar file. One bad row refuses them all.",
            |call, File { content, skip_invalid }| {
                let mut request = Ingest::default();
                request.skip_invalid = skip_invalid;
                call.world.ingest([Input::bytes("content", content)], &request)
            },
        ),
        Operation::paged(
            "facts",
            "get_facts",
            "What is believed, now or at another time, with confidence, status and evidence.",
            |call, query: FactsQuery, places| call.world.facts_page(&query, places),
        )
        .calling("subject", "subject_id")
        .calling("predicate", "predicate_filter")
        .grouping(&["from", "to"], "time_range"),
        Operation::paged(
            "conflicts",
            "get_conflicting_facts",
            "Sets of facts that cannot all be true, and how to settle each.",
            |call, query: ConflictsQuery, places| call.world.conflicts_page(&query, places),
        )
        .calling("subject", "subject_id"),
        Operation::listing(
            "sources",
            "get_sources",
            "How far each source of claims is trusted, and whether that was stated or learnt.",
            |call, Nothing {}| call.world.sources(),
        ),
        Operation::new(
            Reads,
            "get_fact_explanation",
            "Why a fact is believed or not: its claims, events, memories and raw observations, and \
             the rivals that it met. Give its id, or its subject, predicate and object.",
            |call, query: WhyFact| call.world.why_fact(&query),
        )
        .preparing(|given| {
            // That is what `recall` calls it.
            if let Some(id) = given.shift_remove("id") {
                given.entry("fact_id").or_insert(id);
            }
        })
        .everyday(),
        Operation::new(
            Reads,
            "get_changes",
            "The audit log: how beliefs and entities changed, when and by whom. The latest 100, \
             unless `limit` says otherwise.",
            |call, mut query: ChangesQuery| {
                query.limit.get_or_insert(PAGE);
                call.world.changes(&query)
            },
        )
        .calling("subject", "subject_id")
        .under("changes"),
        Operation::new(
            Adds,
            "consolidate",
            "Bring the stored routines, drift, weights and other derived tables up to date.",
            |call, Nothing {}| call.world.consolidate(&Consolidate::default()),
        )
        .for_owner(),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct File {
    /// The text itself, not a path. Its format and kind are told from it.
    content: String,
    /// Load the good rows and report the bad ones.
    #[serde(default)]
    skip_invalid: bool,
}

/// It is read as a row of a file is, so that both have the same checks and identity.
#[derive(Deserialize)]
struct PerceptualEvent(Object);

impl JsonSchema for PerceptualEvent {
    fn schema_name() -> Cow<'static, str> {
        "PerceptualEvent".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let text = json!({ "type": "string" });
        let texts = json!({ "type": "array", "items": text });
        let said = |description: &str| json!({ "description": description, "type": "string" });
        let objects = |properties: Value, required: &str| {
            let item =
                json!({ "type": "object", "properties": properties, "required": [required] });
            json!({ "type": "array", "items": item })
        };
        let entities = objects(json!({ "id": text, "type": text, "aliases": texts }), "id");
        let memories =
            objects(json!({ "memory_id": text, "type": text, "summary_text": text }), "memory_id");
        let window = json!({ "start": text, "end": text, "rrule": said("If it recurs.") });
        json_schema!({
            "type": "object",
            "properties": {
                "percept_id": said("Sending the same event again adds nothing."),
                "timestamp": said("When it happened."),
                "source_component": text,
                "percept_type": text,
                "summary_text": text,
                "actors": texts,
                "topic_tags": texts,
                "location_ref": text,
                "time_window": { "type": "object", "properties": window },
                "confidence_score": { "type": "number", "minimum": 0, "maximum": 1 },
                "claims": generator.subschema_for::<Vec<NewClaim>>(),
                "entities": entities,
                "memories": memories,
                "raw_observation_ids": texts,
                "sensitive": { "type": "boolean" },
                "life_area": text,
            },
            "required": ["percept_id", "timestamp"],
        })
    }
}
