//! Rows that are logged activities.

use lifeworld_core::Activity;

use crate::Kind;
use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};

pub static ACTIVITIES: RowKind = RowKind { kind: Kind::Activities, schema: &ACTIVITY, read };

static ACTIVITY: Schema = Schema {
    noun: "an activity",
    columns: &[
        Column::required(&["person", "subject"]),
        Column::required(&["activity"]),
        Column::required(&["start", "start_time", "started_at"]),
        Column::optional(&["end", "end_time", "ended_at"]),
        Column::optional(&["place", "location"]),
        Column::optional(&["source"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [person, activity, from, to, place, source, sensitive, life_area] = row.fields();
    let start = from.required(reader.time(from)?)?;
    let end = match reader.end(to)? {
        None => None,
        Some(end) if end.end <= start => return Err(to.fault("it ends before it starts")),
        // As with claims, a day that contains the start means the end of that day.
        Some(end) if end.start <= start && end.end > end.start.plus(1) => end.end.bounded(),
        Some(end) => end.start.bounded(),
    };
    let activity = Activity {
        subject: reader.name(person)?,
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
