//! The names of entities, which decide whose claims are judged together.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{EntityUpdate, RecordedClaim, RecordedEntry};
use lifeworld_rules::{Merges, Run};

use crate::Result;
use crate::conclude::{ids, read};
use crate::feeds::Feed;
use crate::view::View;

pub(crate) const FEED: Feed = Feed {
    relations: &["entity_name"],
    fill: |demand, run| load_names(run, &demand.view.entity_updates()?),
};

pub type Updates = Vec<RecordedEntry<EntityUpdate>>;

impl View<'_> {
    /// In the order in which they take effect, whatever order they came in.
    pub fn entity_updates(&self) -> Result<Updates> {
        let mut updates = self.entries::<EntityUpdate>(None)?;
        updates.sort_by_cached_key(|it| {
            (it.entry.at, it.entry.revision, serde_json::to_string(&it.entry).ok())
        });
        Ok(updates)
    }

    /// The names that `claims` and the aliases of entities merge away.
    pub fn merges_with_aliases(&self, claims: &[RecordedClaim]) -> Result<Merges> {
        let program = self.setup.pack()?.program();
        let mut run = Run::new(program).until(self.deadline);
        run.load_claims(claims)?;
        load_names(&mut run, &self.entity_updates()?)?;
        let results = run.evaluate(&ids(program, &["merged"])?)?;
        Ok(read(&results, "merged", |row| (row.name(0), row.name(1)))?.into_iter().collect())
    }
}

fn load_names(run: &mut Run, updates: &Updates) -> Result<()> {
    let mut names = BTreeSet::new();
    for RecordedEntry { entry, .. } in standing(updates) {
        entry.former_aliases.iter().for_each(|alias| _ = names.remove(&(&entry.id, alias)));
        names.extend(entry.aliases.iter().chain([&entry.id]).map(|name| (&entry.id, name)));
    }
    Ok(run.insert(
        "entity_name",
        names.into_iter().map(|(entity, name)| [entity.into(), name.into()]),
    )?)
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
