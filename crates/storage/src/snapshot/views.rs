//! The generated file of DuckDB views over a folder's committed snapshots.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use super::dataset::parquet_files;
use super::folder::partition;
use super::{LEDGER_TABLES, LOG_TABLES, Listing, Manifest, WorldRecord};
use crate::Result;
use crate::error::At;
use crate::tables::quoted;

const HEADER: &str = "\
-- Written by lifeworld with each snapshot. In DuckDB: .read views.sql
-- The views read the folder that this file was written with, or an exact copy of it. They look in
-- and just below the working directory, and where it was written.
-- To name the folder yourself, first: SET VARIABLE history = 'where it is now';
-- A table's view holds every committed snapshot, and latest_<table> each world's newest.
-- claims, retractions, entries, belief_changes, world_timeline and activities hold each row once.
";

/// Hive partitioning would also take values from any `key=value` folder above the history.
const READING: &str = "hive_partitioning = false, union_by_name = true, filename = '.file'";
const SNAPSHOT: &str = r#"regexp_extract(".file", '(\d+)[/\\][^/\\]*$', 1)::BIGINT AS snapshot"#;
const STANDING: &str = " QUALIFY row_id IS NULL OR (NOT withdrawn \
     AND snapshot = max(snapshot) OVER (PARTITION BY world, row_id))";

/// `marker` names a file that only this version of the history and its copies have.
pub(super) fn sql(history: &Path, marker: &str) -> Result<String> {
    let Some(latest) = Manifest::latest(history)? else { return Ok(HEADER.to_owned()) };
    let (mut files, mut has_row_ids) = (BTreeMap::<String, Vec<String>>::new(), BTreeSet::new());
    for number in Manifest::numbers(history)? {
        let listing = Listing::read(history, number)?;
        for table in listing.tables.into_keys() {
            let count = parquet_files(&partition(history, &table, number))?.len();
            has_row_ids.extend((listing.format_version > 1 && count > 0).then(|| table.clone()));
            let relative = (0..count)
                .map(|index| literal(&format!("/{table}/snapshot={number}/part-{index}.parquet")));
            let relative: Vec<_> = relative.collect();
            files.entry(table).or_default().extend(relative);
        }
    }

    let mut sql = format!("{HEADER}\n{}", locating(history, marker)?);
    let current_ledger = starting_from(&latest, |record| record.ledger_from);
    let current_logs = starting_from(&latest, |it| it.logs.map_or(it.snapshot, |logs| logs.from));
    let newest = newest_of_each_world(&latest);
    for (table, files) in files.iter().filter(|(_, files)| !files.is_empty()) {
        let list = Vec::from_iter(files.iter().map(|it| format!("\n  history_folder() || {it}")));
        let rows = format!(
            "(SELECT * EXCLUDE (\".file\"), {SNAPSHOT} FROM read_parquet([{}\n], {READING}))",
            list.join(",")
        );
        let name = quoted(table);
        let (all, latest) = if LEDGER_TABLES.contains(&table.as_str()) {
            (format!("FROM {rows}{current_ledger}"), None)
        } else if !LOG_TABLES.contains(&table.as_str()) {
            (format!("FROM {rows}"), Some(format!("FROM {name} WHERE {newest}")))
        } else if has_row_ids.contains(table) {
            let all = format!("SELECT * EXCLUDE (withdrawn) FROM {rows}{current_logs}{STANDING}");
            (all, Some(format!("FROM {name}")))
        } else {
            (format!("FROM {rows}{current_logs}"), Some(format!("FROM {name}")))
        };
        let _ = writeln!(sql, "\nCREATE OR REPLACE VIEW {name} AS {all};");
        if let Some(latest) = latest {
            let name = quoted(&format!("latest_{table}"));
            let _ = writeln!(sql, "CREATE OR REPLACE VIEW {name} AS {latest};");
        }
    }
    Ok(sql)
}

/// SQL cannot ask where its own file is. But any folder with the marker holds the same rows, so a
/// copy's views never show what has happened to the original since.
fn locating(history: &Path, marker: &str) -> Result<String> {
    let absolute = history.canonicalize().at(history)?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let written = absolute.to_string_lossy();
    let [here, below, there] = [".", &format!("./{name}"), &*written].map(|folder| {
        let marker = literal(&format!("{folder}/{marker}"));
        format!("(SELECT any_value({}) FROM glob({marker}))", literal(folder))
    });
    let (renamed, written) = (literal(&format!("./*/{marker}")), literal(&written));
    let lost = literal(
        "cannot find the folder of this views.sql; first run: SET VARIABLE history = 'DIR'",
    );
    Ok(format!(
        "SET VARIABLE history_found = coalesce(\n  getvariable('history'),\n  {here},\n  {below},\n  \
         {there},\n  (SELECT min(parse_dirpath(file)) FROM glob({renamed})),\n  error({lost}));\n\
         CREATE OR REPLACE MACRO history_folder() AS\n  \
         coalesce(getvariable('history'), getvariable('history_found'), {written});\n"
    ))
}

fn newest_of_each_world(latest: &Manifest) -> String {
    let mut condition = format!("snapshot = {}", latest.snapshot);
    for (snapshot, names) in latest.left_behind() {
        let names = Vec::from_iter(names.into_iter().map(literal)).join(", ");
        let _ = write!(condition, " OR (snapshot = {snapshot} AND world IN ({names}))");
    }
    condition
}

/// Leaves out each world's rows from before the snapshot in which they were exported afresh.
fn starting_from(latest: &Manifest, first: impl Fn(&WorldRecord) -> u64) -> String {
    let mut starts = BTreeMap::<_, Vec<_>>::new();
    for (name, record) in latest.worlds.iter().filter(|(_, record)| first(record) > 1) {
        starts.entry(first(record)).or_default().push(literal(name));
    }
    let stale = starts
        .iter()
        .map(|(from, names)| format!("(snapshot < {from} AND world IN ({}))", names.join(", ")));
    if starts.is_empty() {
        String::new()
    } else {
        format!(" WHERE NOT ({})", stale.collect::<Vec<_>>().join(" OR "))
    }
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
