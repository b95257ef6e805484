//! Rows that are observed values.

use lifeworld_core::Observation;

use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};
use crate::values::numbers;
use crate::{Kind, quoted};

pub static OBSERVATIONS: RowKind = RowKind { kind: Kind::Observations, schema: &OBSERVATION, read };

static OBSERVATION: Schema = Schema {
    noun: "an observation",
    columns: &[
        Column::subject(&["entity", "person"]),
        Column::required(&["value"]),
        Column::required(&["timestamp", "observed_at", "datetime", "time"]),
        Column::optional(&["observation_type", "measure", "metric"]),
        Column::optional(&["source"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
        Column::optional(&["unit", "units"]),
        Column::day_of(2, &["date", "day"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [entity, value, timestamp, observation_type, source, sensitive, life_area, unit, day] =
        row.fields();
    let is_missing = value.is_missing()
        || value.cell.text().is_some_and(|text| matches!(&*text, "NA" | "inf" | "-inf"));
    if is_missing && !reader.edition().retracted {
        reader.warn(format!(
            "rows with no value in {} are missing readings, and add nothing",
            quoted(value.column)
        ));
        return Ok(());
    }
    let amount = if is_missing { None } else { reader.amount(value)? }.unwrap_or_default();
    let observation = Observation {
        entity: reader.subject(entity)?,
        value: match unit.filled()?.filter(|_| numbers::has_unit(&amount) == Some(false)) {
            Some(unit) if unit == "%" => format!("{amount}%"),
            Some(unit) => format!("{amount} {unit}"),
            None => amount.into_owned(),
        },
        timestamp: timestamp.required(reader.joined([day, timestamp], Reader::time)?)?,
        observation_type: reader.optional_name(observation_type)?,
        source: reader.optional_name(source)?,
        sensitive: sensitive.boolean()?.unwrap_or(false),
        life_area: reader.optional_name(life_area)?,
        edition: reader.edition(),
    };
    reader.entry(&observation)
}
