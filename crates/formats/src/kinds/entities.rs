//! Entities: rows of their own, and those nested in an event.

use lifeworld_core::{EntityUpdate, Event, Name};
use serde_json::Value;

use crate::layout::json;
use crate::rows::{Column, Fault, Field, Reader, Row, RowKind, Schema, misspelling};
use crate::spelling::fold;
use crate::values::cell::Cell;
use crate::{Kind, limits, quoted};

pub static ENTITIES: RowKind = RowKind { kind: Kind::Entities, schema: &ENTITY, read };

static ENTITY: Schema = Schema {
    noun: "an entity",
    columns: &[
        Column::required(&["entity_id"]),
        Column::required(&["type", "entity_type"]),
        Column::optional(&["aliases"]),
        Column::optional(&["fields"]),
        Column::optional(&["updated_at", "last_updated_at"]),
        Column::optional(&["source"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
        Column::optional(&["name"]),
        Column::optional(&["title"]),
        Column::optional(&["description"]),
        Column::optional(&["status"]),
        Column::optional(&["due_on"]),
        Column::optional(&["tags"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [id, kind, aliases, fields, at, source, sensitive, life_area, common @ ..] =
        row.fields::<14>();
    let source = reader.optional_name(source)?.unwrap_or_else(|| Name::trusted("import"));
    let mut entity = EntityUpdate {
        kind: Some(reader.name(kind)?),
        aliases: reader.names(aliases)?,
        at: reader.time(at)?.or(reader.edition().exported_at),
        sensitive: sensitive.boolean()?.unwrap_or(false),
        life_area: reader.optional_name(life_area)?,
        ..EntityUpdate::new(reader.name(id)?, source)
    };
    if reader.edition().retracted {
        return reader.entry(&removal(entity, reader));
    }
    // An update of its own, since a column such as `salary` hides all of its update from roles.
    let mut rest = EntityUpdate { kind: None, aliases: Vec::new(), ..entity.clone() };
    for &field in row.others() {
        match field.cell {
            Cell::Unreadable(cause) => {
                reader.warn(format!("column {} is ignored: {cause}", quoted(field.column)));
            }
            _ => add_field(&mut rest, field)?,
        }
    }
    add_fields(&mut entity, fields)?;
    common.into_iter().try_for_each(|field| add_field(&mut entity, field))?;
    reader.entry(&entity)?;
    if rest.fields.is_empty() { Ok(()) } else { reader.entry(&rest) }
}

/// What a retracting row makes of `entity`. Its own date is that of what it takes back.
pub(super) fn removal(entity: EntityUpdate, reader: &Reader) -> EntityUpdate {
    let EntityUpdate { id, source, sensitive, life_area, .. } = entity;
    let at = reader.edition().exported_at;
    EntityUpdate { removed: true, at, sensitive, life_area, ..EntityUpdate::new(id, source) }
}

/// Reads each item of a list, or of JSON text that holds one, and gives its place too.
pub(super) fn items<T>(field: Field, read: impl FnMut(Field) -> T) -> Vec<(usize, T)> {
    let parsed = json::embedded(field.cell);
    Field { cell: parsed.as_ref().unwrap_or(field.cell), ..field }
        .items()
        .map(read)
        .enumerate()
        .collect()
}

/// A map with an `id`, in which every key that we do not know is a field.
pub(super) fn nested(
    item: Field,
    reader: &mut Reader,
    event: &Event,
) -> Result<EntityUpdate, Fault> {
    let keys = entries(item.cell).ok_or_else(|| Fault::of_row("expected an entity, as a map"))?;
    let is_id = |field: &Field| matches!(fold(field.column).as_str(), "id" | "entityid");
    let id = keys.iter().copied().find(is_id).unwrap_or(Field::absent("id"));
    let mut entity = EntityUpdate {
        at: Some(event.timestamp),
        event: Some(event.percept_id.clone()),
        sensitive: event.sensitive,
        life_area: event.life_area.clone().filter(|_| event.sensitive),
        ..EntityUpdate::new(reader.name(id)?, event.source_component.clone())
    };
    for field in keys.into_iter().filter(|field| !is_id(field)) {
        match fold(field.column).as_str() {
            "type" | "entitytype" => entity.kind = reader.optional_name(field)?,
            "aliases" => entity.aliases = reader.names(field)?,
            "fields" => add_fields(&mut entity, field)?,
            "sensitive" => entity.sensitive |= field.boolean()?.unwrap_or(false),
            "lifearea" => entity.life_area = reader.optional_name(field)?.or(entity.life_area),
            _ => match misspelling(field.column, ["sensitive", "life_area"]) {
                Some(cause) => return Err(Fault::of_row(cause)),
                None => add_field(&mut entity, field)?,
            },
        }
    }
    Ok(entity)
}

fn entries<'a>(cell: &'a Cell<'a>) -> Option<Vec<Field<'a>>> {
    let Cell::Map(entries) = cell else { return None };
    Some(entries.iter().map(|(column, cell)| Field { column, cell }).collect())
}

fn add_fields(entity: &mut EntityUpdate, map: Field) -> Result<(), Fault> {
    let parsed = json::embedded(map.cell);
    let cell = parsed.as_ref().unwrap_or(map.cell);
    let fields = entries(cell).or_else(|| cell.is_empty().then(Vec::new));
    let mut fields =
        fields.ok_or_else(|| map.fault("expected a map from names to values"))?.into_iter();
    fields.try_for_each(|field| add_field(entity, field)).map_err(|fault| fault.within(map.column))
}

fn add_field(entity: &mut EntityUpdate, field: Field) -> Result<(), Fault> {
    let Some(value) = value(field)? else { return Ok(()) };
    let name = Name::predicate(field.column)
        .map_err(|cause| field.fault(format!("not a field's name: {cause}")))?;
    entity.fields.insert(name, value);
    if entity.fields.len() > limits::COLUMNS {
        return Err(Fault::of_row(format!(
            "an entity may not have more than {} fields",
            limits::COLUMNS
        )));
    }
    Ok(())
}

/// Any value, in the one form that it has whichever format it came in. `None` if it is empty.
pub(super) fn value(field: Field) -> Result<Option<Value>, Fault> {
    fn tidy(value: Value) -> Value {
        match value {
            Value::Array(items) => items.into_iter().map(tidy).collect(),
            // A columnar file gives every row each key that any row has, as null.
            Value::Object(map) => {
                let filled = map.into_iter().filter(|(_, value)| !value.is_null());
                let mut map: serde_json::Map<_, _> =
                    filled.map(|(key, value)| (key, tidy(value))).collect();
                map.sort_keys();
                map.into()
            }
            single => single,
        }
    }
    let parsed = json::embedded(field.cell);
    match parsed.as_ref().unwrap_or(field.cell) {
        Cell::Unreadable(cause) => Err(field.fault(cause)),
        cell if cell.is_empty() => Ok(None),
        Cell::Text(text) => Ok(Some(text.trim().into())),
        cell => Ok(Some(tidy(cell.to_json()))
            .filter(|it| it.as_object().is_none_or(|map| !map.is_empty()))),
    }
}
