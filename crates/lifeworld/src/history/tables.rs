//! Beliefs as the tables of a snapshot. Their columns are promised: add, but never change.

use lifeworld_core::ColumnType::{Boolean, Float, Text, Time as Timestamp};
use lifeworld_core::{
    Cell, ConflictMember, Digest, Fact, Ontology, RecordedClaim, Standing, Table, Time,
};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_rules::{ClaimSpan, Merges};

use crate::Change;

pub(super) fn facts(facts: &[Fact], now: Time, ontology: &Ontology) -> Table {
    let mut table = Table::new(
        "facts",
        &[
            ("id", Text),
            ("statement_id", Text),
            ("subject", Text),
            ("predicate", Text),
            ("object", Text),
            ("valid_from", Timestamp),
            ("valid_to", Timestamp),
            ("confidence", Float),
            ("status", Text),
            ("negated", Boolean),
            ("contested", Boolean),
            ("believed", Boolean),
            ("last_observed", Timestamp),
            ("weight", Float),
        ],
    );
    table.reserve(facts.len());
    for fact in facts {
        table.push([
            Cell::hash(fact.id().finish()),
            Cell::hash(fact.statement_id().finish()),
            (&fact.subject).into(),
            (&fact.predicate).into(),
            (&fact.object).into(),
            fact.valid_from.into(),
            fact.valid_to.into(),
            fact.confidence.into(),
            fact.status(now).as_str().into(),
            fact.negated.into(),
            fact.contested.into(),
            (fact.standing == Standing::Believed).into(),
            fact.last_observed.into(),
            fact.weight(now, ontology).into(),
        ]);
    }
    table
}

pub(super) fn conflicts(members: &[ConflictMember]) -> Table {
    let mut table = Table::new(
        "conflicts",
        &[
            ("conflict_id", Text),
            ("kind", Text),
            ("subject", Text),
            ("predicate", Text),
            ("object", Text),
            ("negated", Boolean),
            ("valid_from", Timestamp),
            ("valid_to", Timestamp),
            ("high_impact", Boolean),
        ],
    );
    for member in members {
        table.push([
            Cell::hash(member.group().finish()),
            member.rivalry.kind().into(),
            (&member.subject).into(),
            (&member.predicate).into(),
            (&member.object).into(),
            member.negated.into(),
            member.valid_from.into(),
            member.valid_to.into(),
            member.high_impact.into(),
        ]);
    }
    table
}

/// One row a claim, not one a claim and fact, of which there could be quadratically many.
pub(super) fn fact_evidence(
    claims: &[RecordedClaim],
    spans: &[ClaimSpan],
    merges: &Merges,
) -> Table {
    let mut table = Table::new(
        "fact_evidence",
        &[
            ("statement_id", Text),
            ("claim_id", Text),
            ("subject", Text),
            ("valid_from", Timestamp),
            ("valid_to", Timestamp),
            ("confidence", Float),
            ("source", Text),
            ("event", Text),
        ],
    );
    table.reserve(spans.len());
    for RecordedClaim { id, claim, .. } in claims {
        let (subject, object) =
            (canonical(merges, &claim.subject), canonical(merges, &claim.object));
        let first = spans.partition_point(|span| span.claim < *id);
        for span in spans[first..].iter().take_while(|span| span.claim == *id) {
            table.push([
                Cell::hash(
                    Digest::statement(subject, &claim.predicate, object, claim.negated).finish(),
                ),
                Cell::hash(id.0),
                subject.into(),
                span.valid_from.into(),
                span.valid_to.into(),
                claim.confidence.into(),
                (&claim.source).into(),
                claim.event.as_ref().into(),
            ]);
        }
    }
    table
}

pub(super) fn belief_changes(changes: impl IntoIterator<Item = Change>) -> Table {
    let mut table = Table::new(
        "belief_changes",
        &[
            ("subject", Text),
            ("predicate", Text),
            ("known_at", Timestamp),
            ("field", Text),
            ("object", Text),
            ("before", Text),
            ("after", Text),
            ("valid_from", Timestamp),
            ("valid_to", Timestamp),
            ("cause", Text),
            ("actor", Text),
            ("source", Text),
            ("event", Text),
            ("reason", Text),
        ],
    );
    for change in changes {
        table.push([
            change.subject.into(),
            change.predicate.into(),
            change.recorded_at.into(),
            change.field.into(),
            change.object.into(),
            change.old_value.into(),
            change.new_value.into(),
            change.valid_from.into(),
            change.valid_to.into(),
            change.cause.as_str().into(),
            change.actor.into(),
            change.source.into(),
            change.event.into(),
            change.reason.into(),
        ]);
    }
    table
}
