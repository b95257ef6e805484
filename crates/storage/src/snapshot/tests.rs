use std::fs::{self, File};
use std::path::Path;

use arrow_schema::{DataType, TimeUnit};
use lifeworld_core::{Cell, ColumnType, Table, Time};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;

use super::*;
use crate::{Error, Result};

fn started(folder: &LockedFolder) -> SnapshotWriter<'_> {
    let at = Time::from_micros(0);
    let mut writer = SnapshotWriter::begin(folder, at, "r".into(), "o".into()).unwrap();
    for (name, world) in [("facts", "a"), ("facts", "b"), ("facts", "c"), ("claims", "a")] {
        let mut table =
            Table::new(name, &[("valid_to", ColumnType::Time), ("world", ColumnType::Integer)]);
        table.push([Time::FOREVER.into(), 7.into()]);
        writer.write(&Part::new(&table, world, at).unwrap()).unwrap();
    }
    writer
}

fn facts(history: &Path, worlds: Worlds) -> Result<Vec<Vec<Cell>>> {
    let mut rows = Vec::new();
    read_table(history, "facts", 1, worlds, |part| {
        rows.extend(part.to_table().rows().map(<[Cell]>::to_vec));
        Result::<()>::Ok(())
    })?;
    Ok(rows)
}

#[test]
fn a_snapshot_has_real_types_and_says_how_it_was_made() {
    let history = tempfile::tempdir().unwrap();
    let manifest = started(&LockedFolder::lock(history.path()).unwrap()).commit().unwrap();
    assert_eq!(manifest.tables["facts"], 3);
    assert_eq!(Manifest::read(history.path(), 1).unwrap(), manifest);

    let file = File::open(history.path().join("facts/snapshot=1/part-0.parquet")).unwrap();
    let schema = ParquetRecordBatchReaderBuilder::try_new(file).unwrap().schema().clone();
    assert_eq!(schema.metadata()["lifeworld.rules_hash"], "r");
    assert_eq!(
        schema.field(2).data_type(),
        &DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into()))
    );
    assert_eq!(schema.field(3).name(), "world_");

    let row = |world: &str| vec![world.into(), Time::from_micros(0).into(), Cell::Null, 7.into()];
    assert_eq!(facts(history.path(), Worlds::Before("b")).unwrap(), [row("a")]);
    assert_eq!(facts(history.path(), Worlds::Only("b")).unwrap(), [row("b")]);
    assert_eq!(facts(history.path(), Worlds::After("a")).unwrap(), [row("b"), row("c")]);
}

#[test]
fn an_unfinished_snapshot_leaves_nothing_and_takes_no_number() {
    let history = tempfile::tempdir().unwrap();
    let folder = LockedFolder::lock(history.path()).unwrap();
    drop(started(&folder));
    assert!(!history.path().join("facts").exists() && !history.path().join(".staging").exists());

    // As after a kill between moving a table and writing the manifest.
    fs::create_dir_all(history.path().join("other/snapshot=1")).unwrap();
    assert_eq!(started(&folder).commit().unwrap().snapshot, 1);
    assert!(!history.path().join("other/snapshot=1").exists());
    assert_eq!(started(&folder).commit().unwrap().snapshot, 2);
}

#[test]
fn pruning_keeps_the_ledger_and_the_views_follow() {
    let history = tempfile::tempdir().unwrap();
    let folder = LockedFolder::lock(history.path()).unwrap();
    started(&folder).commit().unwrap();
    started(&folder).commit().unwrap();
    folder.prune(1).unwrap();
    folder.write_views().unwrap();
    let views = fs::read_to_string(history.path().join("views.sql")).unwrap();
    for (partition, is_kept) in
        [("facts/snapshot=1", false), ("facts/snapshot=2", true), ("claims/snapshot=1", true)]
    {
        assert_eq!(
            (history.path().join(partition).exists(), views.contains(partition)),
            (is_kept, is_kept)
        );
    }
}

#[test]
fn a_truncated_file_is_named() {
    let history = tempfile::tempdir().unwrap();
    started(&LockedFolder::lock(history.path()).unwrap()).commit().unwrap();
    let file = history.path().join("facts/snapshot=1/part-0.parquet");
    File::options().write(true).open(&file).unwrap().set_len(100).unwrap();
    assert!(
        matches!(facts(history.path(), Worlds::All), Err(Error::Damaged { path, .. }) if path == file)
    );
}
