//! Facts and conflicts as the tables of a snapshot.

use lifeworld_core::ColumnType::{Boolean, Float, Text, Time as Timestamp};
use lifeworld_core::{ConflictMember, Fact, Ontology, Standing, Table, Time};

pub(crate) fn facts(facts: &[Fact], now: Time, ontology: &Ontology) -> Table {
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
    for fact in facts {
        table.push([
            fact.id().hex().into(),
            fact.statement_id().hex().into(),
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

pub(crate) fn conflicts(members: &[ConflictMember]) -> Table {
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
            member.group().hex().into(),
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
