//! Rows that are observed values.

use lifeworld_core::Observation;

use crate::Kind;
use crate::rows::{Column, Fault, Reader, Row, RowKind, Schema};

pub static OBSERVATIONS: RowKind = RowKind { kind: Kind::Observations, schema: &OBSERVATION, read };

static OBSERVATION: Schema = Schema {
    noun: "an observation",
    columns: &[
        Column::required(&["entity"]),
        Column::required(&["value"]),
        Column::required(&["timestamp", "observed_at"]),
        Column::optional(&["observation_type"]),
        Column::optional(&["source"]),
        Column::optional(&["sensitive"]),
        Column::optional(&["life_area"]),
    ],
};

fn read(row: &Row, reader: &mut Reader) -> Result<(), Fault> {
    let [entity, value, timestamp, observation_type, source, sensitive, life_area] = row.fields();
    let observation = Observation {
        entity: reader.name(entity)?,
        value: match reader.amount(value)? {
            None if reader.edition().retracted => String::new(),
            text => value.required(text)?.into_owned(),
        },
        timestamp: timestamp.required(reader.time(timestamp)?)?,
        observation_type: reader.optional_name(observation_type)?,
        source: reader.optional_name(source)?,
        sensitive: sensitive.boolean()?.unwrap_or(false),
        life_area: reader.optional_name(life_area)?,
        edition: reader.edition(),
    };
    reader.entry(&observation)
}
