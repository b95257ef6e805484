//! Rows that are perceptual events, with the claims, entities and memories nested in them.

use std::collections::BTreeMap;

use lifeworld_core::{
    ClaimDraft, Digest, EntityUpdate, Event, Memory, Name, Order as _, TimeWindow,
};

use super::{claims, entities, habits};
use crate::Kind;
use crate::rows::{Column, Fault, Field, Reader, Row, RowKind, Schema};

pub static EVENTS: RowKind = RowKind { kind: Kind::Events, schema: &EVENT, read };

static EVENT: Schema = Schema {
    noun: "an event",
    columns: &[
        Column::required(&["percept_id"]),
        Column::required(&["timestamp"]),
        Column::optional(&["source_component", "source"]),
        Column::optional(&["percept_type"]),
        Column::optional(&["summary_text", "summary"]),
        Column::optional(&["actors"]),
        Column::optional(&["topic_tags"]),
        Column::optional(&["time_window"]),
        Column::optional(&["location_ref"]),
        Column::optional(&["confidence_score", "confidence"]),
        Column::optional(&["raw_observation_ids"]),
        Column::optional(&["claims"]),
        Column::optional(&["entities"]),
        Column::optional(&["memories"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["value_safety_flags"]),
        Column::optional(&["life_area"]),
        Column::optional(&["salience_score"]),
        Column::optional(&["urgency_score"]),
        Column::optional(&["risk_score"]),
        Column::optional(&["opportunity_score"]),
        Column::optional(&["interpretation_chain"]),
        Column::optional(&["candidate_goal_summaries"]),
        Column::optional(&["candidate_goal_horizon"]),
        Column::optional(&["candidate_origin"]),
        Column::optional(&["metadata"]),
    ],
};

static WINDOW: Schema = Schema {
    noun: "a time window",
    columns: &[
        Column::optional(&["start"]),
        Column::optional(&["end"]),
        Column::optional(&["granularity"]),
        Column::optional(&["rrule"]),
    ],
};

static MEMORY: Schema = Schema {
    noun: "a memory",
    columns: &[
        Column::required(&["memory_id", "id"]),
        Column::optional(&["type"]),
        Column::optional(&["summary_text", "summary"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    #[rustfmt::skip]
    let [
        id, timestamp, source, percept_type, summary, actors, tags, window, place, confidence,
        raw_ids, nested_claims, nested_entities, memories, sensitive, safety_flags, life_area,
        salience, urgency, risk, opportunity, details @ ..,
    ] = row.fields::<26>();
    if reader.edition().retracted {
        let id = reader.name(id)?;
        reader.retract(crate::Target::Event(id));
        return Ok(());
    }
    let flags = reader.names(safety_flags)?;
    let mut event = Event {
        percept_id: reader.name(id)?,
        timestamp: timestamp.required(reader.time(timestamp)?)?,
        source_component: reader.optional_name(source)?.unwrap_or_else(|| Name::trusted("import")),
        percept_type: reader
            .optional_name(percept_type)?
            .unwrap_or_else(|| Name::trusted("PerceptualEvent")),
        // Adding zero turns -0 into 0, so that both have one identity.
        confidence: reader.confidence(confidence)?.unwrap_or(1.0) + 0.0,
        summary_text: summary.text()?.unwrap_or_default().into_owned(),
        actors: reader.names(actors)?,
        topic_tags: reader.names(tags)?,
        time_window: reader.nested(window, &WINDOW, read_window)?,
        location_ref: reader.optional_name(place)?,
        scores: BTreeMap::new(),
        raw_observation_ids: reader.names(raw_ids)?,
        memories: reader.each_nested(memories, &MEMORY, read_memory)?,
        entities: Vec::new(),
        nested: String::new(),
        habit: None,
        details: BTreeMap::new(),
        sensitive: sensitive.boolean()?.unwrap_or(false) || !flags.is_empty(),
        life_area: reader.optional_name(life_area)?,
    };
    event.time_window.take_if(|window| *window == TimeWindow::default());
    let scores = [
        ("salience", salience),
        ("urgency", urgency),
        ("risk", risk),
        ("opportunity", opportunity),
    ];
    for (name, field) in scores {
        event.scores.extend(field.share()?.map(|score| (name.to_owned(), score)));
    }
    for (column, field) in EVENT.columns[EVENT.columns.len() - details.len()..].iter().zip(details)
    {
        event.details.extend(entities::value(field)?.map(|it| (column.name().to_owned(), it)));
    }

    let mut declared = Vec::new();
    for (index, item) in
        entities::items(nested_entities, |item| entities::nested(item, reader, &event))
    {
        declared
            .push(item.map_err(|it| it.within(&format!("{}[{index}]", nested_entities.column)))?);
    }
    event.habit = habits::of(&event, &declared, reader.zone()).map_err(|cause| Fault {
        column: Some(format!("{}.rrule", window.column)),
        ..Fault::of_row(cause)
    })?;
    let claim_ids = read_claims(nested_claims, reader, &event, flags)?;
    event.nested = digest(claim_ids, &declared);
    event.entities = declared.iter().map(|entity| entity.id.clone()).collect();
    event.entities.order();

    // First, so that a taken id refuses the row before anything else of it is stored.
    reader.entry(&event)?;
    declared.iter().try_for_each(|entity| reader.entry(entity))
}

fn read_window(row: &Row, reader: &mut Reader) -> Result<TimeWindow, Fault> {
    let [start, end, granularity, rrule] = row.fields();
    let window = TimeWindow {
        start: reader.time(start)?,
        end: reader.end(end)?.and_then(|period| period.start.bounded()),
        granularity: reader.optional_name(granularity)?,
        rrule: rrule.filled()?.map(Into::into),
    };
    match window.start.zip(window.end) {
        Some((start, last)) if last < start => Err(end.fault("it ends before it starts")),
        _ => Ok(window),
    }
}

fn read_memory(row: &Row, reader: &mut Reader) -> Result<Memory, Fault> {
    let [id, kind, summary] = row.fields();
    Ok(Memory {
        memory_id: reader.name(id)?,
        kind: reader.optional_name(kind)?,
        summary_text: summary.text()?.unwrap_or_default().into_owned(),
    })
}

/// Adds the nested claims, and returns their ids.
fn read_claims(
    field: Field,
    reader: &mut Reader,
    event: &Event,
    mut flags: Vec<Name>,
) -> Result<Vec<i64>, Fault> {
    if event.sensitive {
        flags.push(Name::trusted("is_sensitive_domain"));
        flags.extend(event.life_area.iter().map(|area| Name::trusted(format!("life_area:{area}"))));
    }
    let mut ids = Vec::new();
    reader.each_nested(field, &claims::CLAIM, |row, reader| {
        claims::add(row, reader, |draft: &mut ClaimDraft| {
            draft.event.get_or_insert_with(|| event.percept_id.clone());
            draft.observed_at.get_or_insert(event.timestamp);
            draft.confidence.get_or_insert(event.confidence);
            draft.source.get_or_insert_with(|| event.source_component.clone());
            draft.flags.extend(flags.iter().cloned());
            // The event's digest is stored, and has never told an assumed start from a stated one.
            ids.extend(draft.clone().resolve().map(|it| it.dated_twin().unwrap_or(it.id()).0));
        })
    })?;
    Ok(ids)
}

/// The same in whatever order they were listed. Empty if there are none.
fn digest(mut claims: Vec<i64>, entities: &[EntityUpdate]) -> String {
    let json = |entity| serde_json::to_string(entity).unwrap_or_default();
    claims.extend(entities.iter().map(|entity| Digest::default().text(&json(entity)).finish()));
    claims.sort_unstable();
    if claims.is_empty() {
        String::new()
    } else {
        claims.into_iter().fold(Digest::default(), Digest::number).hex()
    }
}
