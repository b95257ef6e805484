//! How the drift, the routines and the users' outputs of two snapshots differ.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::Cell;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::History;
use crate::Result;

/// A table, the columns that identify a row, and those in which a change is news. The rest, such
/// as how often a routine was kept, move every night. An output's row is identified by all of it.
const COMPARED: [(&str, &[&str], &[&str]); 2] = [
    (
        "wm_drift",
        &["subject", "activity", "aspect", "at"],
        &["before", "after", "serious", "until"],
    ),
    ("wm_routines", &["routine_id"], &["schedule", "status", "place"]),
];

type Row = Map<String, Value>;

/// A row that came, went or changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RowDifference {
    /// `wm_drift`, `wm_routines` or `rule_<name>`.
    pub table: String,
    pub world: String,
    /// None if it is new.
    pub before: Option<Row>,
    /// None if it is gone.
    pub after: Option<Row>,
}

impl History {
    /// As [`Self::diff`], for drift, routines and the outputs of users' rules.
    pub fn diff_rows(
        &self,
        before: u64,
        after: u64,
        world: Option<&str>,
    ) -> Result<Vec<RowDifference>> {
        let compared = |table: &str| COMPARED.iter().find(|it| it.0 == table);
        let wanted = |table: &str| compared(table).is_some() || table.starts_with("rule_");
        let (mut rows, mut unknown) = (BTreeMap::<_, [Option<Row>; 2]>::new(), BTreeSet::new());
        for (side, number) in [before, after].into_iter().enumerate() {
            unknown.extend(self.for_each_part(number, world, &wanted, |part| {
                let table = part.to_table();
                for cells in table.rows() {
                    let world = cells[0].as_text().map(ToString::to_string).unwrap_or_default();
                    let fields = table.columns.iter().zip(cells).skip(2);
                    let row: Row =
                        fields.map(|(it, cell)| (it.name.clone(), value(cell))).collect();
                    let key = match compared(&table.name) {
                        Some((_, key, _)) => json!(picked(&row, key)),
                        None => json!(row),
                    };
                    rows.entry((world, table.name.clone(), key.to_string())).or_default()[side] =
                        Some(row);
                }
                Ok(())
            })?);
        }
        let differences = rows.into_iter().filter_map(|((world, table, _), [before, after])| {
            let news = compared(&table).map_or(&[][..], |it| it.2);
            let [old, new] = [&before, &after].map(|row| row.as_ref().map(|it| picked(it, news)));
            (old != new && !unknown.contains(&world)).then_some(RowDifference {
                table,
                world,
                before,
                after,
            })
        });
        Ok(differences.collect())
    }
}

fn picked(row: &Row, columns: &[&str]) -> Vec<Option<Value>> {
    columns.iter().map(|&column| row.get(column).cloned()).collect()
}

fn value(cell: &Cell) -> Value {
    match cell {
        Cell::Null => Value::Null,
        Cell::Text(text) => json!(text),
        Cell::Integer(integer) => json!(integer),
        Cell::Float(float) => json!(float),
        Cell::Boolean(boolean) => json!(boolean),
        Cell::Time(time) => json!(time),
    }
}
