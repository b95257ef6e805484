//! Rows of entities. One with no date that says something new of a known entity is dated by its write.

use lifeworld_core::{Digest, EntityUpdate};
use lifeworld_kernel::names::undone_by;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;

use super::corrections::{Place, Rows, Tally};
use crate::Result;
use crate::entities::next_revision;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Duplicate,
    Unmatched,
    Added,
    Revised,
    Retracted,
}

/// `rows` are all that one ingest says of one entity.
pub(super) fn store(
    writer: &mut Writer,
    view: &View,
    rows: &[(Place, EntityUpdate)],
    tally: &mut Tally,
) -> Result<()> {
    // A row's further columns follow it as an update with no type, and count with it.
    for row in rows.chunk_by(|a, b| a.0 == b.0 && b.1.kind.is_none() && !b.1.removed) {
        let mut outcome = Outcome::Duplicate;
        for (place, update) in row {
            outcome = outcome.max(store_one(
                writer,
                view,
                place,
                update.clone(),
                rows,
                &mut tally.still_shown,
            )?);
        }
        match outcome {
            Outcome::Duplicate => tally.duplicates += 1,
            Outcome::Unmatched => tally.unmatched.note(&row[0].0, 1),
            Outcome::Added => tally.added += 1,
            Outcome::Revised => tally.revised += 1,
            Outcome::Retracted => tally.retracted += 1,
        }
    }
    Ok(())
}

fn store_one(
    writer: &mut Writer,
    view: &View,
    place: &Place,
    mut update: EntityUpdate,
    rows: &[(Place, EntityUpdate)],
    still_shown: &mut Rows,
) -> Result<Outcome> {
    let stored = view.entries::<EntityUpdate>(Some(&update.id))?;
    // An entity that only marked rows have told of does not come to light through an unmarked one.
    let earlier =
        Vec::from_iter(stored.iter().filter(|it| it.recorded.write < writer.recorded.write));
    if let Some(last) = earlier.last()
        && earlier.iter().all(|it| it.entry.sensitive)
        && !update.sensitive
    {
        (update.sensitive, update.life_area) = (true, last.entry.life_area.clone());
    }
    let is_shown =
        |it: &EntityUpdate| !it.sensitive && it.kind == update.kind && it.fields == update.fields;
    if update.sensitive && !update.removed && earlier.iter().any(|it| is_shown(&it.entry)) {
        still_shown.note(place, 1);
    }
    if update.at.is_some() && !update.removed {
        return Ok(if writer.add(&update)? { Outcome::Added } else { Outcome::Duplicate });
    }
    let path = std::path::absolute(&*place.0).unwrap_or_default();
    let file =
        update.at.is_none().then(|| Digest::default().text(&path.to_string_lossy()).finish());
    // What the file itself said in between, and no longer says.
    let is_edited_out = |it: &EntityUpdate| {
        file.is_some()
            && it.file == file
            && overrides(it, &update)
            && rows.iter().all(|(_, row)| !was_stored_as(row, it))
    };
    if let Some(last) = stored.iter().rposition(|it| was_stored_as(&update, &it.entry))
        && !stored[last..].iter().any(|it| is_edited_out(&it.entry))
    {
        return Ok(Outcome::Duplicate);
    }
    let role = &writer.recorded.role;
    let is_foreign = role.is_some() && stored.iter().any(|it| it.recorded.role != *role);
    if update.removed && (stored.is_empty() || is_foreign) {
        return Ok(Outcome::Unmatched);
    }
    let is_known = stored.iter().any(|it| it.recorded.write < writer.recorded.write);
    if is_known || update.removed {
        let latest = stored.iter().filter_map(|it| it.entry.at).max();
        update.at = update.at.or(latest.max(Some(writer.recorded.at)));
        update.revision = next_revision(&stored, update.at);
        update.file = file.filter(|_| is_known);
        update.undoes = undone_by(role.as_ref().filter(|_| update.removed), &stored);
    }
    Ok(match (writer.add(&update)?, update.removed, is_known) {
        (false, ..) => Outcome::Duplicate,
        (_, true, _) => Outcome::Retracted,
        (_, _, true) => Outcome::Revised,
        _ => Outcome::Added,
    })
}

fn was_stored_as(row: &EntityUpdate, stored: &EntityUpdate) -> bool {
    EntityUpdate {
        at: row.at.and(stored.at),
        revision: 0,
        file: None,
        undoes: None,
        ..stored.clone()
    } == *row
}

fn overrides(later: &EntityUpdate, earlier: &EntityUpdate) -> bool {
    later.removed != earlier.removed
        || later.kind.as_ref().zip(earlier.kind.as_ref()).is_some_and(|(a, b)| a != b)
        || later.fields.iter().any(|(name, a)| earlier.fields.get(name).is_some_and(|b| a != b))
}
