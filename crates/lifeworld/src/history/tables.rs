//! Beliefs as the tables of a snapshot. Their columns are promised: add, but never change.

use lifeworld_core::{BeliefChange, ConflictMember, Digest, Fact, Ontology, Standing};
use lifeworld_kernel::beliefs::{Portion, canonical};
use lifeworld_kernel::keys::Judge;
use lifeworld_storage::snapshot::{Columns, Part};

use super::Export;
use crate::Result;

pub(super) fn facts(export: &Export, facts: &[Fact], ontology: &Ontology) -> Result<Part> {
    let runs = facts.chunk_by(|a, b| a.predicate == b.predicate);
    let weights = Vec::from_iter(runs.flat_map(|run| {
        let declared = ontology.predicate(&run[0].predicate);
        run.iter().map(move |it| it.weight_under(declared, export.at))
    }));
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
        .floats("weight", weights)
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
pub(super) fn fact_evidence(export: &Export, portion: &Portion, judge: &Judge) -> Result<Part> {
    let rows = Vec::from_iter(portion.evidence().map(|(stored, span)| (&stored.claim, span)));
    Ok(Columns::of(&rows)
        .hash("statement_id", |(claim, _)| {
            let (subject, predicate) = (canonical(&judge.merges, &claim.subject), &claim.predicate);
            let object = judge.object(predicate, &claim.object);
            Digest::statement(subject, predicate, object, claim.negated).finish()
        })
        .hash("claim_id", |(_, span)| span.claim.written().0)
        .name("subject", |(claim, _)| canonical(&judge.merges, &claim.subject))
        .time("valid_from", |(_, span)| span.valid_from)
        .time("valid_to", |(_, span)| span.valid_to)
        .float("confidence", |(claim, _)| claim.confidence)
        .name("source", |(claim, _)| &claim.source)
        .text("event", |(claim, _)| claim.event.as_deref())
        .finish("fact_evidence", export.world, export.at)?)
}

pub(super) fn belief_changes(export: &Export, changes: &[BeliefChange]) -> Result<Part> {
    Ok(Columns::of(changes)
        .name("subject", |it| &it.subject)
        .name("predicate", |it| &it.predicate)
        .time("known_at", |it| it.recorded.at)
        .text("field", |it| Some(it.field()))
        .text("object", BeliefChange::object)
        .text("before", BeliefChange::before)
        .text("after", BeliefChange::after)
        .time("valid_from", |it| it.valid_from)
        .time("valid_to", |it| it.valid_to)
        .text("cause", |it| Some(it.cause.as_str()))
        .text("actor", |it| Some(it.recorded.role.as_deref().unwrap_or("owner")))
        .name("source", |it| &it.source)
        .text("event", |it| it.event.as_deref())
        .text("reason", |it| it.reason.as_deref())
        .finish("belief_changes", export.world, export.at)?)
}
