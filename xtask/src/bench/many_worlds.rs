//! The figures of many small worlds: `batch` and `derive`.

use std::process::Stdio;

use super::Bench;
use super::cost::{measure_into, medians};
use super::inputs::{self, LOGGED_DAYS, NEXT_NIGHT, NOW};
use super::sheet::{Sheet, grouped};
use crate::Result;

const WORLDS: usize = 5_000;
/// On the second night, one world in this many has anything new.
const ACTIVE: usize = 10;

pub fn nightly(bench: &Bench, sheet: &mut Sheet) -> Result {
    let worlds: Vec<_> = (0..bench.scaled(WORLDS)).collect();
    let active: Vec<_> = worlds.iter().copied().step_by(ACTIVE).collect();
    let inboxes = tempfile::tempdir()?;
    let (first, second) = (inboxes.path().join("first"), inboxes.path().join("second"));
    let first_rows = inputs::inbox(&first, &worlds, 0..LOGGED_DAYS)?;
    let second_rows = inputs::inbox(&second, &active, LOGGED_DAYS..LOGGED_DAYS + 1)?;
    let costs = medians(bench.runs, |_| {
        let folder = tempfile::tempdir()?;
        let night = |now, inbox| {
            let line = "batch --worlds worlds --snapshots history";
            measure_into(bench.command(folder.path(), now, line).arg(inbox), Stdio::null())
        };
        Ok([night(NOW, &first)?.0, night(NEXT_NIGHT, &second)?.0])
    })?;
    let [all, active, first_rows, second_rows] =
        [worlds.len(), active.len(), first_rows, second_rows].map(grouped);
    sheet.cost(format!("first night of {all} worlds: {first_rows} rows"), costs[0]);
    sheet.cost(format!("second night: {second_rows} rows for {active} of them"), costs[1]);
    sheet.ratio("second night ÷ first".to_owned(), costs[1].seconds / costs[0].seconds, Some(0.25));
    Ok(())
}

pub fn derive(bench: &Bench, sheet: &mut Sheet) -> Result {
    let mut peaks = Vec::new();
    for count in [WORLDS / 10, WORLDS] {
        let worlds: Vec<_> = (0..bench.scaled(count)).collect();
        let inbox = tempfile::tempdir()?;
        let rows = inputs::inbox(inbox.path(), &worlds, 0..LOGGED_DAYS)?;
        let [tables, stream] = medians(bench.runs, |_| {
            let folder = tempfile::tempdir()?;
            let derive = |line| {
                let mut command = bench.command(folder.path(), NOW, line);
                measure_into(command.arg(inbox.path()), Stdio::null())
            };
            Ok([derive("derive --out tables")?.0, derive("derive --out - --table facts")?.0])
        })?;
        let input = format!("derive {} worlds, {} rows", grouped(worlds.len()), grouped(rows));
        sheet.cost(format!("{input}: every table to Parquet"), tables);
        sheet.cost(format!("{input}: facts to an Arrow stream"), stream);
        peaks.push(tables.mebibytes);
    }
    let what = "peak memory of derive, with ten times the worlds".to_owned();
    sheet.ratio(what, peaks[1] / peaks[0], None);
    Ok(())
}
