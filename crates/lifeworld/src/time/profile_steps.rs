//! The three indices as stored tables.

use lifeworld_core::ColumnType::Text;
use lifeworld_core::{Activity, Digest, EntryKind, Event, Observation, Table};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::view::View;
use serde_json::json;

use super::profiles::ProfilesView;
use super::profiles::{DAYS, ENTITIES, Index, OF_EVENTS, ROUTINES};
use super::routines::RoutinesView;
use crate::Result;

pub(crate) const DAY_INDEX: Step = Step::Kept {
    names: &[DAYS],
    derive: |view| Ok(vec![table(DAYS, "day", &view.day_index(None)?)]),
    inputs: |view| {
        let is_known = view.follows_from(OF_EVENTS, &crate::events::FEED)?;
        is_known
            .then(|| inputs(view, &[Activity::KIND, Observation::KIND, Event::KIND]))
            .transpose()
    },
};

pub(crate) const ENTITY_INDEX: Step = Step::Tables {
    names: &[ENTITIES],
    derive: |view| Ok(vec![table(ENTITIES, "entity_id", &view.entity_index(false)?)]),
};

pub(crate) const ROUTINE_INDEX: Step = Step::Kept {
    names: &[ROUTINES],
    derive: |view| Ok(vec![table(ROUTINES, "routine_id", &view.routine_index()?)]),
    inputs: |view| {
        let routines = json!(view.routines()?).to_string();
        Ok(Some(inputs(view, &[Activity::KIND, Observation::KIND])?.text(&routines)))
    },
};

fn inputs(view: &View, kinds: &[&str]) -> Result<Digest> {
    let model = super::text_model::text_model(view);
    Ok(view.digest_of_entries(kinds)?.text(model.as_ref().map_or("", |model| model.name())))
}

fn table(name: &str, id: &str, index: &Index) -> Table {
    let columns = [id, "entities", "vector", "embedding_key", "embedding"];
    let mut table = Table::new(name, &columns.map(|column| (column, Text)));
    for (id, item) in index {
        let embedding =
            item.vector.embedding.as_ref().and_then(|it| serde_json::to_string(it).ok());
        table.push([
            id.as_str().into(),
            json!(item.entities).to_string().into(),
            json!(item.vector.dimensions()).to_string().into(),
            item.embedding_key.clone().into(),
            embedding.into(),
        ]);
    }
    table
}
