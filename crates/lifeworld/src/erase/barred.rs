//! Keeping erased rows out of a batch, whose inbox may still have them.
//!
//! Only keyed digests are kept. Whoever can read the world has the key too, and so can confirm a
//! guess at a whole row, but can neither read one back nor match it with another world's.

use std::collections::{BTreeMap, HashSet};

use lifeworld_core::{
    EntityUpdate, Entry, EntryKind, Envelope, Identity, RecordedClaim, RecordedEntry,
};
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use siphasher::sip::SipHasher24;

use crate::{Error, Result};

/// The rows of one erasure that came through a batch. It is in the ledger, so a restore has it too.
#[derive(Serialize, Deserialize)]
pub(crate) struct ErasedRows {
    erasure: usize,
    key: [u8; 16],
    /// Empty once the owner has lifted them.
    digests: Vec<u64>,
}

impl EntryKind for ErasedRows {
    const KIND: &'static str = "erased_rows";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.erasure.to_string(), ..Envelope::default() }
    }
}

fn digest(key: &[u8; 16], row: i64) -> u64 {
    SipHasher24::new_with_key(key).hash(&row.to_le_bytes())
}

/// The same for an entry as it was read and as it was stored, which may add its place in an order.
pub(crate) fn entry_hash(entry: &Entry) -> i64 {
    let added: &[&str] = match entry.kind.as_str() {
        EntityUpdate::KIND => &["at", "revision"],
        _ if entry.body.contains("\"edition\"") => &["edition"],
        _ => return entry.hash(),
    };
    let mut fields: Map<String, Value> = serde_json::from_str(&entry.body).unwrap_or_default();
    fields.retain(|name, _| !added.contains(&name.as_str()));
    Entry::hash_of(&entry.kind, &Value::Object(fields).to_string())
}

/// Bars those of the rows of the erasure `number` that came through a batch.
pub(super) fn bar<'a>(
    writer: &mut Writer,
    number: usize,
    claims: impl Iterator<Item = &'a RecordedClaim>,
    entries: impl Iterator<Item = &'a RecordedEntry>,
) -> Result<()> {
    let ledger = &writer.ledger;
    let (key, since, mut digests) = (ledger.random_key()?, ledger.batch_rows_since()?, Vec::new());
    let claims = claims.map(|it| (it.id.0, it.recorded.write));
    for (row, write) in claims.chain(entries.map(|it| (entry_hash(&it.entry), it.recorded.write))) {
        if ledger.forget_batch_row(row)? || write <= since {
            digests.push(digest(&key, row));
        }
    }
    if !digests.is_empty() {
        // Their order would tell which were claims.
        digests.sort_unstable();
        writer.add(&ErasedRows { erasure: number, key, digests })?;
    }
    Ok(())
}

/// The digests in force, by the number of their erasure.
pub(crate) struct Barred(BTreeMap<usize, ([u8; 16], HashSet<u64>)>);

impl Barred {
    pub fn of(view: &View) -> Result<Self> {
        let entries = view.entries::<ErasedRows>(None)?.into_iter().map(|it| it.entry);
        let mut latest = BTreeMap::from_iter(
            entries.map(|it| (it.erasure, (it.key, HashSet::from_iter(it.digests)))),
        );
        latest.retain(|_, (_, digests)| !digests.is_empty());
        Ok(Self(latest))
    }

    /// `row` is a claim's id or an [`entry_hash`].
    pub fn has(&self, row: i64) -> bool {
        self.0.values().any(|(key, digests)| digests.contains(&digest(key, row)))
    }

    /// Lets the rows of one erasure, or of all, come back. Returns how many there are.
    pub fn lift(writer: &mut Writer, only: Option<usize>) -> Result<usize> {
        let (Self(all), mut rows) = (Self::of(&writer.view()?)?, 0);
        if let Some(number) = only.filter(|it| !all.contains_key(it) && !all.is_empty()) {
            let known = Vec::from_iter(all.keys().map(usize::to_string)).join(", ");
            return Err(Error::not_found(format!(
                "erasure {number} keeps no rows out of this world; these do: {known}"
            )));
        }
        for (erasure, (_, digests)) in
            all.into_iter().filter(|it| only.is_none_or(|only| only == it.0))
        {
            rows += digests.len();
            writer.add(&ErasedRows { erasure, key: [0; 16], digests: Vec::new() })?;
        }
        Ok(rows)
    }
}
