//! Rows that are logged activities.

use lifeworld_core::{Activity, Period, Time};

use crate::Kind;
use crate::rows::{Column, Fault, Field, Reader, Row, RowKind, Schema};

pub static ACTIVITIES: RowKind = RowKind { kind: Kind::Activities, schema: &ACTIVITY, read };

static ACTIVITY: Schema = Schema {
    noun: "an activity",
    columns: &[
        Column::subject(&["person", "subject"]),
        Column::required(&["activity"]),
        Column::required(&["start", "start_time", "started_at", "time"]),
        Column::optional(&["end", "end_time", "ended_at", "stop", "stop_time"]),
        Column::optional(&["place", "location"]),
        Column::optional(&["source"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
        Column::day_of(2, &["start_date", "date", "day"]),
        Column::optional(&["end_date", "stop_date"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [person, activity, from, to, place, source, sensitive, life_area, first_day, last_day] =
        row.fields();
    let start = from.required(reader.joined([first_day, from], Reader::time)?)?;
    let end = match to.clock().filter(|_| last_day.is_missing()) {
        Some(clock) => next_at(&clock, start, to, reader)?,
        None => reader.joined([last_day, to], Reader::end)?,
    };
    let lacks_end_time = to.is_missing() && from.clock().is_some();
    let to = if to.is_missing() { last_day } else { to };
    let end = match end {
        None => None,
        Some(end) if end.end <= start => return Err(to.fault("it ends before it starts")),
        // The day that it started on says nothing of how long it took.
        Some(end) if lacks_end_time && end.start < start => None,
        // As with claims, a day that contains the start means the end of that day.
        Some(end) if end.start <= start && end.end > end.start.plus(1) => end.end.bounded(),
        Some(end) => end.start.bounded(),
    };
    let activity = Activity {
        subject: reader.subject(person)?,
        activity: reader.name(activity)?,
        start,
        end,
        place: reader.optional_name(place)?,
        source: reader.optional_name(source)?,
        sensitive: sensitive.boolean()?.unwrap_or(false),
        life_area: reader.optional_name(life_area)?,
        edition: reader.edition(),
    };
    reader.entry(&activity)
}

/// The first moment from `start` on at which the clocks show this time, so a night can pass midnight.
fn next_at(
    clock: &str,
    start: Time,
    field: Field,
    reader: &mut Reader,
) -> Result<Option<Period>, Fault> {
    let day = reader.zone().wall(start).date();
    match (reader.on_day(day, clock, field, Reader::period)?, day.tomorrow()) {
        (Some(end), Ok(next)) if end.start < start => {
            reader.on_day(next, clock, field, Reader::period)
        }
        (end, _) => Ok(end),
    }
}
