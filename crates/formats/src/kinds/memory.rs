//! The rows of the MCP memory server's file. It keeps no dates, so what it says holds since always.

use lifeworld_core::{ClaimDraft, Edition, EntityUpdate, NOTE, Name};

use super::entities;
use crate::Kind;
use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};

pub static ENTITIES: RowKind = RowKind { kind: Kind::Memory, schema: &ENTITY, read: read_entity };
pub static RELATIONS: RowKind =
    RowKind { kind: Kind::Memory, schema: &RELATION, read: read_relation };

const SOURCE: &str = "memory";

static ENTITY: Schema = Schema {
    noun: "a memory entity",
    columns: &[
        Column::required(&["name"]),
        Column::required(&["entityType"]),
        Column::optional(&["observations"]),
        Column::optional(&["type"]),
    ],
};

static RELATION: Schema = Schema {
    noun: "a memory relation",
    columns: &[
        Column::required(&["from"]),
        Column::required(&["to"]),
        Column::required(&["relationType"]),
        Column::optional(&["type"]),
    ],
};

fn read_entity(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [name, kind, observations, _] = row.fields();
    let (name, kind) = (reader.name(name)?, reader.optional_name(kind)?);
    // Item by item, since an observation is a sentence and may have commas.
    let texts = entities::items(observations, |item| {
        item.text()?.map(|text| reader.shared_name(&text, item)).transpose()
    });
    for (_, text) in texts {
        if let Some(text) = text? {
            add(reader, ClaimDraft::new(name.clone(), Name::trusted(NOTE), text))?;
        }
    }
    let Edition { exported_at: at, retracted, .. } = reader.edition();
    let entity = EntityUpdate { kind, at, ..EntityUpdate::new(name, Name::trusted(SOURCE)) };
    reader.entry(&if retracted { entities::removal(entity, reader) } else { entity })
}

fn read_relation(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [from, to, relation, _] = row.fields();
    let draft = ClaimDraft::new(reader.name(from)?, reader.predicate(relation)?, reader.name(to)?);
    add(reader, draft)
}

fn add(reader: &mut Reader, draft: ClaimDraft) -> Result<(), Fault> {
    let draft = ClaimDraft {
        source: Some(Name::trusted(SOURCE)),
        observed_at: reader.observed_at(),
        ..draft
    };
    reader.claim(draft.resolve().map_err(Fault::of_row)?);
    Ok(())
}
