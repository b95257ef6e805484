//! One integer for several columns, so that the kernels sort and compare plain numbers.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Pair;
use crate::rows::Rows;
use crate::symbols::Symbols;
use crate::value::{Type, Word};

/// Keys leave room above them for the callers' small offsets.
pub(super) const BITS: u32 = 62;

/// Below this many rows, handing work to other threads costs more than it saves.
pub(super) const PARALLEL: usize = if cfg!(test) { 64 } else { 1 << 15 };

/// More buckets than this would not stay in the cache.
const MOST_BUCKET_BITS: u32 = 16;

/// A key below `2^BITS` for each of `rows`, then each of `others`, ordered as `columns` are
/// lexicographically. Without `symbols`, symbols are told apart but their order means nothing.
pub(super) fn of(
    columns: &[Pair],
    rows: &Rows,
    others: Option<&Rows>,
    symbols: Option<&Symbols>,
) -> Vec<u64> {
    let mut keys = vec![0; rows.len() + others.map_or(0, Rows::len)];
    let mut values = Vec::new();
    let mut used = 0;
    for column in columns {
        values.clear();
        values.extend(rows.iter().map(|row| column.ty.sort_key(row[column.own])));
        if let Some(others) = others {
            values.extend(others.iter().map(|row| column.ty.sort_key(row[column.other])));
        }
        if let (Type::Symbol, Some(symbols)) = (column.ty, symbols) {
            rank_by_text(&mut values, symbols);
        }
        let mut width = start_at_zero(&mut values);
        // Ranks take at most log2(rows) bits each, so two of them always fit.
        if used + width > BITS && width > BITS / 2 {
            width = rank(&mut values);
        }
        if used + width > BITS {
            used = rank(&mut keys);
        }
        for (key, value) in keys.iter_mut().zip(&values) {
            *key = *key << width | value;
        }
        used += width;
    }
    keys
}

/// Each key with its position, in ascending order.
pub(super) fn with_positions(keys: &[u64]) -> Vec<(u64, usize)> {
    let mut sorted: Vec<_> = keys.iter().copied().zip(0..).collect();
    sort_by_key(&mut sorted, |entry| (entry.0, 0));
    sorted
}

/// Sorts by a key of two parts. The first is nearly always a dense id, so a counting pass on its
/// leading bits leaves only short runs to be sorted by comparison.
pub(super) fn sort_by_key<T: Copy + Send>(
    items: &mut Vec<T>,
    key: impl Fn(&T) -> (u64, u64) + Sync,
) {
    if items.is_sorted_by_key(&key) {
        return;
    }
    let most = items.iter().map(|item| key(item).0).max().unwrap_or(0);
    let shift = bits(most).saturating_sub(bits(items.len() as u64).min(MOST_BUCKET_BITS));
    let bucket = |item: &T| (key(item).0 >> shift) as usize;
    let mut places = vec![0; (most >> shift) as usize + 1];
    items.iter().for_each(|item| places[bucket(item)] += 1);
    let mut total = 0;
    for place in &mut places {
        total += std::mem::replace(place, total);
    }
    let mut sorted = vec![items[0]; items.len()];
    for item in items.iter() {
        let place = &mut places[bucket(item)];
        sorted[*place] = *item;
        *place += 1;
    }
    let same_bucket = |a: &T, b: &T| bucket(a) == bucket(b);
    let finish = |run: &mut [T]| match run.len() {
        ..PARALLEL => run.sort_unstable_by_key(&key),
        _ => run.par_sort_unstable_by_key(&key),
    };
    if sorted.len() < PARALLEL {
        sorted.chunk_by_mut(same_bucket).for_each(finish);
    } else {
        sorted.par_chunk_by_mut(same_bucket).for_each(finish);
    }
    *items = sorted;
}

/// The inverse of [`Type::sort_key`].
#[inline]
pub(super) fn word_of(ty: Type, key: u64) -> Word {
    const SIGN: u64 = 1 << 63;
    match ty {
        Type::Unsigned | Type::Symbol => key,
        Type::Float if key & SIGN == 0 => !key,
        Type::Number | Type::Float => key ^ SIGN,
    }
}

/// Subtracts the least value from all, and returns how many bits they then need.
fn start_at_zero(values: &mut [u64]) -> u32 {
    let (least, most) = values
        .iter()
        .fold((u64::MAX, 0), |(least, most), &value| (value.min(least), value.max(most)));
    values.iter_mut().for_each(|value| *value -= least);
    bits(most.saturating_sub(least))
}

/// Replaces each value by the number of distinct smaller ones, and returns how many bits they need.
fn rank(values: &mut [u64]) -> u32 {
    let mut last = 0;
    for (equals, rank) in with_positions(values).chunk_by(|a, b| a.0 == b.0).zip(0..) {
        equals.iter().for_each(|&(_, position)| values[position] = rank);
        last = rank;
    }
    bits(last)
}

fn rank_by_text(ids: &mut [Word], symbols: &Symbols) {
    let mut slots = FxHashMap::default();
    let mut texts = Vec::new();
    for id in ids.iter_mut() {
        *id = *slots.entry(*id).or_insert_with(|| {
            texts.push((symbols.text(*id), texts.len()));
            texts.len() as u64 - 1
        });
    }
    texts.sort_unstable();
    let mut ranks = vec![0; texts.len()];
    for ((_, slot), rank) in texts.iter().zip(0..) {
        ranks[*slot] = rank;
    }
    ids.iter_mut().for_each(|slot| *slot = ranks[*slot as usize]);
}

fn bits(most: u64) -> u32 {
    u64::BITS - most.leading_zeros()
}
