//! The past dates at which a change is tried.

use jiff::Span;
use lifeworld_core::{Time, Zone};
use lifeworld_kernel::view::View;
use lifeworld_storage::{ClaimFilter, EntryFilter};

use super::DiffRules;
use crate::{Error, Result};

const MOST_DATES: i64 = 1000;

/// Empty if the request asks for none.
pub(super) fn series(request: &DiffRules, now: Time, zone: &Zone) -> Result<Vec<Time>> {
    let read =
        |field, text| zone.parse_time(text).map_err(|cause| Error::field(field, text, cause));
    let Some(from) = request.from.as_deref() else {
        return match request.to.is_some() || request.every.is_some() {
            true => Err(Error::input("`to` and `every` need `from`")),
            false => Ok(Vec::new()),
        };
    };
    let (first, last) =
        (read("from", from)?, request.to.as_deref().map_or(Ok(now), |to| read("to", to))?);
    if first > last {
        return Err(Error::field("from", from, format!("it is after {}", zone.describe(last))));
    }
    let every = request.every.as_deref().unwrap_or("1mo");
    // A unit alone, as in `week`, is one of it.
    let step = every
        .parse()
        .or_else(|_| format!("1 {every}").parse())
        .ok()
        .filter(|it: &Span| it.is_positive());
    let step =
        step.ok_or_else(|| Error::field("every", every, "a step looks like 1d, 2w, 3mo or 1y"))?;
    // Counted from the first date, so that a short month does not shift the later ones.
    let date =
        |n| Some(zone.instant(zone.wall(first).checked_add(step.checked_mul(n).ok()?).ok()?));
    let mut dates =
        Vec::from_iter((0..=MOST_DATES).map_while(date).take_while(|&date| date <= last));
    if dates.len() as i64 > MOST_DATES {
        return Err(Error::field(
            "every",
            every,
            format!("that gives more than {MOST_DATES} dates"),
        ));
    }
    dates.dedup();
    Ok(dates)
}

/// A warning for a world whose past was loaded later, and so knew nothing at first.
pub(super) fn too_early(view: &View, dates: &[Time]) -> Result<Option<String>> {
    let Some(&first) = dates.first() else { return Ok(None) };
    let mut earliest = Time::FOREVER;
    view.for_each_claim(ClaimFilter::All, |it| {
        earliest = earliest.min(it.recorded.at);
        Ok(())
    })?;
    if earliest > first {
        view.for_each_entry(EntryFilter::All, |it| {
            // The world's set-up has no time of its own, and is the same at every date.
            if it.entry.envelope.at.is_some() {
                earliest = earliest.min(it.recorded.at);
            }
            Ok(())
        })?;
    }
    let warning =
        "nothing had been recorded by the first date; `--hindsight` uses all that is known today";
    Ok((earliest > first).then(|| warning.to_owned()))
}
