//! The names and types that the updates of entities add up to.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{EntityUpdate, Name, Ontology, RecordedEntry};
use lifeworld_rules::Run;

use super::Updates;
use super::bearers::is_user;
use crate::Result;

#[derive(Default)]
pub(super) struct Declared {
    /// Each entity with its id and each of its aliases.
    pub names: BTreeSet<(Name, Name)>,
    types: BTreeMap<Name, Name>,
}

impl Declared {
    pub fn of(updates: &Updates) -> Self {
        let mut declared = Self::default();
        for RecordedEntry { entry, .. } in standing(updates) {
            let pair = |name: &Name| (entry.id.clone(), name.clone());
            entry.former_aliases.iter().for_each(|alias| _ = declared.names.remove(&pair(alias)));
            declared.names.extend(entry.aliases.iter().chain([&entry.id]).map(pair));
            declared.types.extend(entry.kind.as_ref().map(pair));
        }
        declared
    }

    /// Fills `entity_name` and `declared_user`.
    pub fn load(&self, run: &mut Run, ontology: &Ontology) -> Result<()> {
        run.insert(
            "entity_name",
            self.names.iter().map(|(entity, name)| [entity.into(), name.into()]),
        )?;
        let users = self.types.iter().filter(|it| is_user(ontology, it.1));
        Ok(run.insert("declared_user", users.map(|it| [it.0.into()]))?)
    }
}

/// The updates that no removal has undone.
pub fn standing(updates: &Updates) -> impl Iterator<Item = &RecordedEntry<EntityUpdate>> {
    let removals = updates.iter().enumerate().filter(|(_, it)| it.entry.removed);
    let removed: BTreeMap<_, _> = removals.map(|(place, it)| (&it.entry.id, place)).collect();
    updates
        .iter()
        .enumerate()
        .filter(move |(place, it)| removed.get(&it.entry.id).is_none_or(|last| last < place))
        .map(|it| it.1)
}

/// Into the order in which they take effect, whatever order they came in.
pub(super) fn sort_by_effect(updates: &mut Updates) {
    updates.sort_by_cached_key(|it| {
        (it.entry.at, it.entry.revision, serde_json::to_string(&it.entry).ok())
    });
}
