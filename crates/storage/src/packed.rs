//! Many small records in one value, since SQLite's cost is mostly by the row.

use rusqlite::types::FromSqlError;
use serde::{Deserialize, Serialize};

use crate::Result;

const USUAL_BYTES: usize = 48;

pub(crate) fn pack<T: Serialize>(records: impl IntoIterator<Item = T>) -> Vec<u8> {
    // Text and numbers always serialise.
    let append = |bytes, record| postcard::to_extend(&record, bytes).unwrap_or_default();
    let records = records.into_iter();
    let room = Vec::with_capacity(USUAL_BYTES * records.size_hint().0);
    records.fold(room, append)
}

pub(crate) fn unpack<'a, T: Deserialize<'a>>(
    mut bytes: &'a [u8],
) -> impl Iterator<Item = Result<T>> {
    std::iter::from_fn(move || {
        let rest = Some(std::mem::take(&mut bytes)).filter(|rest| !rest.is_empty())?;
        Some(match postcard::take_from_bytes(rest) {
            Ok((record, rest)) => {
                bytes = rest;
                Ok(record)
            }
            Err(cause) => Err(rusqlite::Error::from(FromSqlError::other(cause)).into()),
        })
    })
}
