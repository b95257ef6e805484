//! Keeping apart the habits of different people that have the same name.

use lifeworld_core::{Entry, EntryKind, Event, FOLLOWS_EVENT, Name, spelling};
use lifeworld_formats::Batch;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use lifeworld_storage::ClaimFilter;

use super::EventsView;
use crate::{Error, Result};

/// Adds the first actor's name to each habit id that was made from an event's summary. Nobody
/// else's events have a part in it, so it does not tell of one that is hidden or was erased.
/// With no `writer`, the world has nothing stored.
pub(crate) fn separate_habits(writer: Option<&mut Writer>, batch: &mut Batch) -> Result<()> {
    let mut events = Vec::new();
    for read in batch.entries.iter_mut().filter(|read| read.value.kind == Event::KIND) {
        let event: Event = read.value.read().map_err(Error::input)?;
        let is_made_up = event.habit.as_ref().is_some_and(|it| !event.entities.contains(&it.id));
        if let Some(holder) = holder(&event).filter(|_| is_made_up) {
            events.push((event, holder, &mut read.value));
        }
    }
    if events.is_empty() {
        return Ok(());
    }
    let view = writer.map(Writer::view).transpose()?;
    for (mut event, holder, entry) in events {
        let stored = view.as_ref().map(|it| it.event(&event.percept_id)).transpose()?.flatten();
        let Some(habit) = &mut event.habit else { continue };
        let is_plain = |view| has_plain_id(view, &event.actors[0], &holder, &habit.id);
        if let Some(stored) = stored.and_then(|it| it.habit) {
            habit.id = stored.id;
        } else if !view.as_ref().map_or(Ok(false), is_plain)? {
            habit.id = Name::new(&format!("{}_{holder}", habit.id)).map_err(Error::input)?;
        }
        *entry = Entry::new(&event).map_err(Error::input)?;
    }
    Ok(())
}

/// As it is written in an id. None for the user, and where the event names nobody.
fn holder(event: &Event) -> Option<String> {
    let first = event.actors.first().filter(|it| !spelling::is_first_person(it))?;
    Some(Vec::from_iter(first.split_whitespace()).join("_").to_lowercase())
}

/// Whether an event of theirs has the habit under this very id, as those from world file 3 do.
fn has_plain_id(view: &View, actor: &Name, name: &str, habit: &Name) -> Result<bool> {
    let key = ClaimFilter::Key { subject: actor, predicate: &Name::trusted("has_habit") };
    for claim in view.claims(key)?.into_iter().map(|it| it.claim) {
        if claim.object == *habit
            && claim.flags.iter().any(|flag| *flag == FOLLOWS_EVENT)
            && let Some(id) = &claim.event
            && view.event(id)?.as_ref().and_then(holder).as_deref() == Some(name)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
