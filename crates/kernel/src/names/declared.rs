//! The names and types that the updates of entities add up to.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Digest, EntityUpdate, Name, Ontology, RecordedEntry, Time};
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
    let mut removals = BTreeMap::<_, Vec<_>>::new();
    for (place, it) in updates.iter().enumerate().filter(|(_, it)| it.entry.removed) {
        removals.entry(&it.entry.id).or_default().push((place, &it.entry.undoes));
    }
    let stands = move |&(place, it): &(usize, &RecordedEntry<EntityUpdate>)| {
        let mut later =
            removals.get(&it.entry.id).into_iter().flatten().filter(|removal| removal.0 > place);
        !it.entry.removed
            && !later.any(|(_, only)| only.as_ref().is_none_or(|only| only.contains(&mark(it))))
    };
    updates.iter().enumerate().filter(stands).map(|it| it.1)
}

/// For [`EntityUpdate::undoes`], where `seen` are the entity's updates in the view of `role`.
pub fn undone_by(role: Option<&Name>, seen: &Updates) -> Option<Vec<i64>> {
    role.map(|_| seen.iter().filter(|it| !it.entry.removed).map(mark).collect())
}

/// Tells an update from any that a mask treats otherwise. It holds no value, so it outlasts an erasure.
fn mark(RecordedEntry { entry, recorded, .. }: &RecordedEntry<EntityUpdate>) -> i64 {
    let guards = (
        &recorded.role,
        &entry.event,
        entry.sensitive,
        &entry.life_area,
        Vec::from_iter(entry.fields.keys()),
    );
    Digest::default()
        .text(&serde_json::json!([entry.at.map(Time::micros), entry.revision, guards]).to_string())
        .finish()
}

/// Into the order in which they take effect, whatever order they came in.
pub(super) fn sort_by_effect(updates: &mut Updates) {
    updates.sort_by_cached_key(|it| {
        (it.entry.at, it.entry.revision, serde_json::to_string(&it.entry).ok())
    });
}
