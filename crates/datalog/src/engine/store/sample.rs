//! Estimates from a sample of a table.

use super::Table;
use super::packing::{mix, scatter};

/// How many rows share the `columns` of a typical row, that row included.
///
/// This is the chance that two rows agree, times the rows, so a few heavy keys weigh as much as they
/// will in a join. A sample of a few times √n rows has enough pairs to see one agreement in n.
pub(super) fn rows_per_key(table: &Table, columns: &[usize]) -> f64 {
    let len = table.len();
    let size = (3 * len.isqrt()).min(len).max(1);
    // One row from each of `size` equal stretches: no row twice, and no rhythm to resonate with.
    let mut keys: Vec<u64> = (0..size)
        .map(|stretch| {
            let (start, end) = (stretch * len / size, (stretch + 1) * len / size);
            let row = start + (scatter(stretch as u64 + 1) >> 32) as usize % (end - start);
            let (chunk, row) = table.locate(row);
            columns.iter().fold(0, |hash, &column| mix(hash, chunk.columns()[column].get(row)))
        })
        .collect();
    keys.sort_unstable();
    let agreeing: usize = keys.chunk_by(|a, b| a == b).map(|run| run.len() * (run.len() - 1)).sum();
    let scattered = agreeing as f64 / (size * (size - 1)).max(1) as f64 * (len - 1) as f64;
    1.0 + scattered.max(neighbours(table, columns))
}

/// The same, for keys whose rows are adjacent, which one row a stretch would never see.
fn neighbours(table: &Table, columns: &[usize]) -> f64 {
    const TRIALS: usize = 32;
    let agrees = |&trial: &usize| {
        let (chunk, row) = table.locate((scatter(trial as u64 + 1) >> 32) as usize % table.len());
        let same = |&c: &usize| chunk.columns()[c].get(row) == chunk.columns()[c].get(row - 1);
        row > 0 && columns.iter().all(same)
    };
    let agreeing = (0..TRIALS).filter(agrees).count();
    (agreeing as f64 / (TRIALS + 1 - agreeing) as f64).min((table.len() - 1) as f64)
}
