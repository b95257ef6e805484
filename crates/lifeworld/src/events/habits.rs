//! Keeping apart the habits of different people that have the same name.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Entry, EntryKind, Event, Name, Standing};
use lifeworld_formats::Batch;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::write::Writer;

use super::EventsView;
use crate::{Error, Result};

/// A habit's id is made from the event's summary. Where others have that habit already, the first
/// actor's name is added to it.
pub(crate) fn separate_habits(writer: &mut Writer, batch: &mut Batch) -> Result<()> {
    let mut events = Vec::new();
    for read in batch.entries.iter_mut().filter(|read| read.value.kind == Event::KIND) {
        let event: Event = read.value.read().map_err(Error::input)?;
        let is_made_up = event.habit.as_ref().is_some_and(|it| !event.entities.contains(&it.id));
        if is_made_up && !event.actors.is_empty() {
            events.push((event, &mut read.value));
        }
    }
    if events.is_empty() {
        return Ok(());
    }
    events.sort_by_key(|(event, _)| (event.timestamp, event.percept_id.clone()));

    let view = writer.view()?;
    let (merges, mut holders) = (view.merges()?, BTreeMap::<Name, BTreeSet<Name>>::new());
    view.for_each_fact(None, Some(&Name::trusted("has_habit")), |fact| {
        if !fact.negated && fact.standing != Standing::Retracted {
            holders.entry(fact.object).or_default().insert(fact.subject);
        }
        Ok(())
    })?;
    for (mut event, entry) in events {
        let actors = BTreeSet::from_iter(event.actors.iter().map(|it| canonical(&merges, it)));
        let stored = view.event(&event.percept_id)?.and_then(|stored| stored.habit);
        let (Some(habit), Some(first)) = (&mut event.habit, actors.first()) else { continue };
        let is_theirs = |id: &Name| {
            let holders = holders.get(canonical(&merges, id));
            holders.map(|all| all.iter().any(|holder| actors.contains(holder)))
        };
        let own = format!("{}_{}", habit.id, first.to_lowercase().replace(' ', "_"));
        let own = Name::new(&own).map_err(Error::input)?;
        match stored {
            // A replay must be the same event again.
            Some(stored) => habit.id = stored.id,
            None if is_theirs(&own) == Some(true) || is_theirs(&habit.id) == Some(false) => {
                habit.id = own;
            }
            None => {}
        }
        let id = canonical(&merges, &habit.id).clone();
        holders.entry(id).or_default().extend(actors.into_iter().cloned());
        *entry = Entry::new(&event).map_err(Error::input)?;
    }
    Ok(())
}
