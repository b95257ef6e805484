//! Rows that are claims.

use lifeworld_core::{ClaimDraft, ClaimError, Name, Order as _, Period};

use crate::Kind;
use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};

pub static CLAIMS: RowKind =
    RowKind { kind: Kind::Claims, schema: &CLAIM, read: |row, reader| add(row, reader, |_| {}) };

const VALID_FROM: Column = Column::optional(&["valid_from", "start", "start_date", "since"]);
const VALID_TO: Column = Column::optional(&["valid_to", "end", "end_date", "until", "valid_until"]);

pub static CLAIM: Schema = Schema {
    noun: "a claim",
    columns: &[
        Column::subject(&["subject", "subject_entity_id"]),
        Column::required(&["predicate"]),
        Column::required(&["object", "object_entity_id"]),
        VALID_FROM,
        VALID_TO,
        Column::optional(&["validity_interval"]),
        Column::optional(&["observed_at"]),
        Column::optional(&["confidence"]),
        Column::optional(&["source"]),
        Column::optional(&["negated"]),
        Column::optional(&["confirmed"]),
        Column::optional(&["event", "event_id"]),
        Column::optional(&["source_percept_ids"]),
        Column::optional(&["flags"]),
        Column::optional(&["value_safety_flags"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
    ],
};

static INTERVAL: Schema = Schema { noun: "an interval", columns: &[VALID_FROM, VALID_TO] };

/// Adds the claim of a row of [`CLAIM`], once `inherit` has filled in what the row leaves out.
///
/// A row that cites several events becomes one claim for each, so that each can be retracted or
/// erased alone. They have one source, so they count once.
pub fn add(
    row: &Row,
    reader: &mut Reader,
    inherit: impl FnOnce(&mut ClaimDraft),
) -> Result<(), Fault> {
    #[rustfmt::skip]
    let [
        subject, predicate, object, from, to, interval, observed_at, confidence, source,
        negated, confirmed, event, events, flags, safety_flags, sensitive, life_area,
    ] = row.fields();
    let mut draft = ClaimDraft::new(
        reader.subject(subject)?,
        reader.predicate(predicate)?,
        reader.object(object)?,
    );
    let written = (reader.period(from)?, reader.end(to)?);
    let nested = reader.nested(interval, &INTERVAL, |row, reader| {
        let [from, to] = row.fields();
        Ok((reader.period(from)?, reader.end(to)?))
    })?;
    let (nested_from, nested_to) = nested.unwrap_or_default();
    let agreed = |own: Option<Period>, nested: Option<Period>| match own.zip(nested) {
        Some((own, nested)) if own.start != nested.start => {
            Err(interval.fault("it disagrees with valid_from or valid_to"))
        }
        _ => Ok(own.or(nested)),
    };
    draft.valid_from = agreed(written.0, nested_from)?;
    draft.valid_to = agreed(written.1, nested_to)?;
    draft.observed_at = reader.time(observed_at)?;
    draft.confidence = reader.confidence(confidence)?;
    draft.source = reader.optional_name(source)?;
    draft.negated = negated.boolean()?.unwrap_or(false);
    draft.confirmed = confirmed.boolean()?.unwrap_or(false);
    draft.flags = reader.names(flags)?;
    draft.flags.append(&mut reader.names(safety_flags)?);
    if sensitive.boolean()? == Some(true) {
        draft.flags.push(Name::trusted("is_sensitive_domain"));
    }
    // As for every other kind of row, an area alone hides nothing.
    if let Some(area) = reader.optional_name(life_area)?.filter(|_| !draft.flags.is_empty()) {
        draft.flags.push(Name::trusted(format!("life_area:{area}")));
    }
    let mut other_events: Vec<Name> = reader.names(events)?;
    other_events.order();
    other_events.dedup();
    draft.event = reader.optional_name(event)?.or_else(|| other_events.pop());
    other_events.retain(|other| Some(other) != draft.event.as_ref());
    inherit(&mut draft);
    draft.observed_at = draft.observed_at.or(reader.observed_at());

    let has_source = draft.source.is_some();
    let mut claim = draft.resolve().map_err(|error| match error {
        ClaimError::Confidence => confidence.fault(error),
        ClaimError::EndsBeforeStart if nested_to.is_some() => interval.fault(error),
        ClaimError::EndsBeforeStart => to.fault(error),
    })?;
    if !has_source {
        claim.source = reader.shared_name(&claim.source, source)?;
    }
    for event in other_events {
        reader.claim(lifeworld_core::Claim { event: Some(event), ..claim.clone() });
    }
    reader.claim(claim);
    Ok(())
}
