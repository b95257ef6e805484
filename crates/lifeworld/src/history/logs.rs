//! Holding each observation and activity once: a snapshot has the rows that came or went.
//!
//! A row can go, since a reading may be corrected or its entity renamed. It is then written once
//! more, as withdrawn.

use std::collections::{HashMap, HashSet};

use lifeworld_core::{Cell, ColumnType, Digest, Order as _, Table};
use lifeworld_storage::snapshot::{LOG_TABLES, Logs, Tally, WorldRecord};

use super::export::derived_tables;
use crate::{Result, World};

fn is_log(table: &str) -> bool {
    LOG_TABLES.contains(&table)
}

/// Leaves in the logs among `tables` only how they differ from what `previous` exported. If the
/// ledger as it was then no longer gives that, they start afresh with this `snapshot`.
pub(super) fn keep_changes(
    world: &World,
    tables: &mut [Table],
    snapshot: u64,
    previous: Option<&WorldRecord>,
) -> Result<Logs> {
    let standing = tally(tables);
    let (mut from, mut before) = (snapshot, Vec::new());
    if let Some((logs, write)) = previous.and_then(|it| it.logs.zip(it.last_write)) {
        let then = if logs.standing == standing {
            tables.iter().filter(|it| is_log(&it.name)).cloned().collect()
        } else {
            derived_tables(&world.view()?.rewound(None, write, world.now())?, &is_log)?
        };
        if tally(&then) == logs.standing {
            (from, before) = (logs.from, then);
        }
    }
    for table in tables.iter_mut().filter(|it| is_log(&it.name)) {
        *table = changes(before.iter().find(|it| it.name == table.name), table);
    }
    Ok(Logs { from, standing })
}

/// Gives the logs among `tables` the columns that they have in a snapshot, with every row new.
pub(super) fn keep_all(tables: &mut [Table]) {
    tables.iter_mut().filter(|it| is_log(&it.name)).for_each(|it| *it = changes(None, it));
}

fn changes(before: Option<&Table>, after: &Table) -> Table {
    let columns = after.columns.iter().map(|it| (it.name.as_str(), it.ty));
    let added = [("row_id", ColumnType::Text), ("withdrawn", ColumnType::Boolean)];
    let mut table = Table::new(&after.name, &Vec::from_iter(columns.chain(added)));

    let old: Vec<_> = before.into_iter().flat_map(identified).collect();
    let mut gone: HashSet<_> = old.iter().map(|it| it.0).collect();
    let new = identified(after).filter(|it| !gone.remove(&it.0)).map(|it| (it, false));
    let mut rows = Vec::from_iter(new);
    rows.extend(old.into_iter().filter(|it| gone.contains(&it.0)).map(|it| (it, true)));
    // Each is sorted by its first column.
    rows.order_by_key(|((_, row), _)| row.first().and_then(Cell::as_text));
    for ((id, row), withdrawn) in rows {
        table.push(row.iter().cloned().chain([Cell::hash(id), withdrawn.into()]));
    }
    table
}

fn tally(tables: &[Table]) -> Tally {
    let mut tally = Tally::default();
    for (id, _) in tables.iter().filter(|it| is_log(&it.name)).flat_map(identified) {
        tally += Tally::row(id);
    }
    tally
}

/// Each row with a hash of its values, and of how many equal rows came before it.
fn identified(table: &Table) -> impl Iterator<Item = (i64, &[Cell])> {
    let mut repeats = HashMap::new();
    table.rows().map(move |row| {
        let values = row.iter().fold(Digest::default(), |digest, cell| match cell {
            Cell::Null => digest.text("\0"),
            Cell::Text(value) => digest.text(value),
            Cell::Integer(value) => digest.number(*value),
            Cell::Float(value) => digest.number(value.to_bits() as i64),
            Cell::Boolean(value) => digest.number((*value).into()),
            Cell::Time(value) => digest.number(value.micros()),
        });
        let repeat = repeats.entry(values.finish()).and_modify(|it| *it += 1).or_insert(0);
        (values.number(*repeat).finish(), row)
    })
}
