//! Beliefs as the tables of a snapshot. Their columns are promised: add, but never change.

use lifeworld_core::{ConflictMember, Digest, Fact, Ontology, RecordedClaim, Standing, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_rules::{ClaimSpan, Merges};
use lifeworld_storage::snapshot::{Columns, Part};

use super::Export;
use crate::{Change, Result};

pub(super) fn facts(export: &Export, facts: &[Fact], ontology: &Ontology) -> Result<Part> {
    Ok(Columns::of(facts)
        .hash("id", |it| it.id().finish())
        .hash("statement_id", |it| it.statement_id().finish())
        .name("subject", |it| &it.subject)
        .name("predicate", |it| &it.predicate)
        .name("object", |it| &it.object)
        .time("valid_from", |it| it.valid_from)
        .time("valid_to", |it| it.valid_to)
        .float("confidence", |it| it.confidence)
        .text("status", |it| Some(it.status(export.at).as_str()))
        .boolean("negated", |it| it.negated)
        .boolean("contested", |it| it.contested)
        .boolean("believed", |it| it.standing == Standing::Believed)
        .time("last_observed", |it| it.last_observed)
        .float("weight", |it| it.weight(export.at, ontology))
        .finish("facts", export.world, export.at)?)
}

pub(super) fn conflicts(export: &Export, members: &[ConflictMember]) -> Result<Part> {
    Ok(Columns::of(members)
        .hash("conflict_id", |it| it.group().finish())
        .text("kind", |it| Some(it.rivalry.kind()))
        .name("subject", |it| &it.subject)
        .name("predicate", |it| &it.predicate)
        .name("object", |it| &it.object)
        .boolean("negated", |it| it.negated)
        .time("valid_from", |it| it.valid_from)
        .time("valid_to", |it| it.valid_to)
        .boolean("high_impact", |it| it.high_impact)
        .finish("conflicts", export.world, export.at)?)
}

/// One row a claim, not one a claim and fact, of which there could be quadratically many.
pub(super) fn fact_evidence(
    export: &Export,
    claims: &[RecordedClaim],
    spans: &[ClaimSpan],
    merges: &Merges,
) -> Result<Part> {
    let mut rows = Vec::with_capacity(claims.len());
    for RecordedClaim { id, claim, .. } in claims {
        let first = spans.partition_point(|span| span.claim < *id);
        rows.extend(spans[first..].iter().take_while(|it| it.claim == *id).map(|it| (claim, it)));
    }
    Ok(Columns::of(&rows)
        .hash("statement_id", |(claim, _)| {
            let [subject, object] = [&claim.subject, &claim.object].map(|it| canonical(merges, it));
            Digest::statement(subject, &claim.predicate, object, claim.negated).finish()
        })
        .hash("claim_id", |(_, span)| span.claim.0)
        .name("subject", |(claim, _)| canonical(merges, &claim.subject))
        .time("valid_from", |(_, span)| span.valid_from)
        .time("valid_to", |(_, span)| span.valid_to)
        .float("confidence", |(claim, _)| claim.confidence)
        .name("source", |(claim, _)| &claim.source)
        .text("event", |(claim, _)| claim.event.as_deref())
        .finish("fact_evidence", export.world, export.at)?)
}

pub(super) fn belief_changes(export: &Export, changes: &[Change]) -> Result<Part> {
    Ok(Columns::of(changes)
        .text("subject", |it| Some(&*it.subject))
        .text("predicate", |it| it.predicate.as_deref())
        .time("known_at", |it| it.recorded_at)
        .text("field", |it| Some(&*it.field))
        .text("object", |it| it.object.as_deref())
        .text("before", |it| it.old_value.as_deref())
        .text("after", |it| it.new_value.as_deref())
        .time("valid_from", |it| it.valid_from.unwrap_or(Time::BEGINNING))
        .time("valid_to", |it| it.valid_to.unwrap_or(Time::FOREVER))
        .text("cause", |it| Some(it.cause.as_str()))
        .text("actor", |it| Some(&*it.actor))
        .text("source", |it| Some(&*it.source))
        .text("event", |it| it.event.as_deref())
        .text("reason", |it| it.reason.as_deref())
        .finish("belief_changes", export.world, export.at)?)
}
