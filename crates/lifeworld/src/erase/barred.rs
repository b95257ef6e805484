//! Keeping erased rows out of a batch, whose inbox may still have them.
//!
//! Only keyed digests are kept. Whoever can read the world has the key too, and so can confirm a
//! guess at a whole row, but can neither read one back nor match it with another world's.

use std::collections::{BTreeMap, HashSet};

use lifeworld_core::{
    Claim, EntityUpdate, Entry, EntryKind, Envelope, Event, Identity, RecordedClaim, RecordedEntry,
    Time, Zone,
};
use lifeworld_kernel::setup::ZoneSetting;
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

/// The same for an entry as it was read and as it was stored. Storing may give it a place in an
/// order, or rename its habit.
pub(crate) fn entry_hash(entry: &Entry) -> i64 {
    let added: &[&str] = match entry.kind.as_str() {
        EntityUpdate::KIND => &["at", "revision"],
        Event::KIND => &["habit"],
        _ if entry.body.contains("\"edition\"") => &["edition"],
        _ => return entry.hash(),
    };
    let mut fields: Map<String, Value> = serde_json::from_str(&entry.body).unwrap_or_default();
    fields.retain(|name, _| !added.contains(&name.as_str()));
    Entry::hash_of(&entry.kind, &Value::Object(fields).to_string())
}

/// The id that a claim has without the date that its file's export gave it.
fn undated(claim: &Claim) -> i64 {
    let is_implied = claim.valid_from == claim.observed_at;
    let valid_from = if is_implied { Time::BEGINNING } else { claim.valid_from };
    Claim { valid_from, observed_at: Time::BEGINNING, ..claim.clone() }.id().0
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
    let claims =
        claims.flat_map(|it| [(it.id.0, it.recorded.write), (undated(&it.claim), i64::MAX)]);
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

/// What a world keeps out.
pub(crate) struct Barred {
    /// The keys and digests in force, by the number of their erasure.
    erasures: BTreeMap<usize, ([u8; 16], HashSet<u64>)>,
    zone: Zone,
    /// In these, the same row was read as other instants.
    former_zones: Vec<Zone>,
}

impl Barred {
    pub fn of(view: &View) -> Result<Self> {
        let entries = view.entries::<ErasedRows>(None)?.into_iter().map(|it| it.entry);
        let mut erasures = BTreeMap::from_iter(
            entries.map(|it| (it.erasure, (it.key, HashSet::from_iter(it.digests)))),
        );
        erasures.retain(|_, (_, digests)| !digests.is_empty());

        let (zone, settings) = (view.setup.zone.clone(), view.entries::<ZoneSetting>(None)?);
        let began_in_utc = settings.first().is_some_and(|it| it.recorded.write > 1);
        let named = settings.iter().filter_map(|it| Zone::named(&it.entry.timezone).ok());
        let mut former_zones = Vec::from_iter(named.chain(began_in_utc.then_some(Zone::UTC)));
        former_zones.retain(|it| *it != zone && !erasures.is_empty());
        Ok(Self { erasures, zone, former_zones })
    }

    fn has(&self, row: i64) -> bool {
        self.erasures.values().any(|(key, digests)| digests.contains(&digest(key, row)))
    }

    fn as_read_in(&self, zone: &Zone, time: Time) -> Time {
        time.bounded().map_or(time, |time| zone.instant(self.zone.wall(time)))
    }

    /// The same for a claim in every export of its file. This one was made at `exported_at`.
    pub fn claim_hash(claim: &Claim, exported_at: Option<Time>) -> i64 {
        if Some(claim.observed_at) == exported_at { undated(claim) } else { claim.id().0 }
    }

    /// `hash` is its [`Self::claim_hash`].
    pub fn has_claim(&self, claim: &Claim, hash: i64) -> bool {
        let in_former = |zone: &Zone| {
            let [valid_from, valid_to, observed_at] =
                [claim.valid_from, claim.valid_to, claim.observed_at]
                    .map(|time| self.as_read_in(zone, time));
            self.has(Claim { valid_from, valid_to, observed_at, ..claim.clone() }.id().0)
        };
        self.has(hash) || self.former_zones.iter().any(in_former)
    }

    /// `hash` is its [`entry_hash`].
    pub fn has_entry(&self, entry: &Entry, hash: i64) -> bool {
        let in_former = |zone: &Zone| {
            let mut fields: Map<String, Value> =
                serde_json::from_str(&entry.body).unwrap_or_default();
            for field in fields.values_mut() {
                let instant = field.as_str().filter(|text| text.ends_with('Z'));
                if let Some(Ok(time)) = instant.map(str::parse::<Time>) {
                    *field = self.as_read_in(zone, time).to_string().into();
                }
            }
            self.has(entry_hash(&Entry {
                body: Value::Object(fields).to_string(),
                ..entry.clone()
            }))
        };
        self.has(hash) || self.former_zones.iter().any(in_former)
    }

    /// Lets the rows of one erasure, or of all, come back. Returns how many there are.
    pub fn lift(writer: &mut Writer, only: Option<usize>) -> Result<usize> {
        let (all, mut rows) = (Self::of(&writer.view()?)?.erasures, 0);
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
