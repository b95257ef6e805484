//! Keeping erased rows out of a batch, whose inbox may still have them.
//!
//! Only keyed digests are kept. Whoever can read the world has the key too, and so can confirm a
//! guess at a whole row, but can neither read one back nor match it with another world's.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lifeworld_core::{
    Claim, EntityUpdate, Entry, EntryKind, Envelope, Event, Identity, RecordedClaim, RecordedEntry,
    Time, Zone,
};
use lifeworld_formats::calendar::CalendarEntry;
use lifeworld_kernel::setup::ZoneSetting;
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use siphasher::sip::SipHasher24;

use super::forms::Loss;
use crate::{Error, Result};

/// The rows of one erasure that came through a batch. It is in the ledger, so a restore has it too.
#[derive(Serialize, Deserialize)]
pub(crate) struct ErasedRows {
    erasure: usize,
    key: [u8; 16],
    /// Empty once the owner has lifted them.
    digests: Vec<u64>,
    /// A row may have several digests.
    rows: usize,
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
/// order or in a calendar, mark it as sensitive, or rename its habit.
pub(crate) fn entry_hash(entry: &Entry) -> i64 {
    let added: &[&str] = match entry.kind.as_str() {
        Event::KIND => return Entry::hash_of(&entry.kind, &entry.envelope.key),
        CalendarEntry::KIND => {
            let uid = entry.read::<CalendarEntry>().map(|it| it.uid).unwrap_or_default();
            return Entry::hash_of(&entry.kind, &uid);
        }
        EntityUpdate::KIND => &["at", "revision", "file", "sensitive", "life_area"],
        _ if ["\"edition\"", "\"sensitive\"", "\"life_area\""]
            .iter()
            .any(|it| entry.body.contains(it)) =>
        {
            &["edition", "sensitive", "life_area"]
        }
        _ => return entry.hash(),
    };
    let mut fields: Map<String, Value> = serde_json::from_str(&entry.body).unwrap_or_default();
    fields.retain(|name, _| !added.contains(&name.as_str()));
    Entry::hash_of(&entry.kind, &Value::Object(fields).to_string())
}

/// The claim as it is read where neither its row nor its export says when it was observed.
fn undated(claim: &Claim) -> Claim {
    let start = if claim.start_assumed { Time::BEGINNING } else { claim.valid_from };
    Claim { valid_from: start, observed_at: start, start_assumed: false, ..claim.clone() }
}

/// Bars those of the rows of the erasure `number` that came through a batch.
pub(super) fn bar<'a>(
    writer: &mut Writer,
    number: usize,
    claims: impl Iterator<Item = &'a RecordedClaim>,
    entries: impl Iterator<Item = &'a RecordedEntry>,
) -> Result<()> {
    let ledger = &writer.ledger;
    let (key, since) = (ledger.random_key()?, ledger.batch_rows_since()?);
    // The ledger does not say whether a claim's row or its export dated it.
    let claims = claims.map(|it| {
        let undated = undated(&it.claim);
        let forms = Loss::ALL.map(|loss| [&undated, &it.claim].map(|it| loss.claim(it)));
        ([it.id.0, undated.id().0], forms, it.recorded.write)
    });
    let entries = entries.map(|it| {
        let forms = Loss::ALL.map(|loss| [loss.entry(&it.entry); 2]);
        ([entry_hash(&it.entry); 2], forms, it.recorded.write)
    });
    // In order, since any other would tell which were claims.
    let (mut digests, mut rows) = (BTreeSet::new(), 0);
    for (hashes, forms, write) in claims.chain(entries) {
        let noted = [ledger.forget_batch_row(hashes[0])?, ledger.forget_batch_row(hashes[1])?];
        let own = Vec::from_iter(forms.as_flattened().iter().map(|&form| digest(&key, form)));
        if noted.contains(&true) || write <= since || digests.contains(&own[0]) {
            rows += usize::from(!digests.contains(&own[0]));
            digests.extend(own);
        }
    }
    if rows > 0 {
        writer.add(&ErasedRows { erasure: number, key, digests: Vec::from_iter(digests), rows })?;
    }
    Ok(())
}

/// What a world keeps out.
pub(crate) struct Barred {
    /// The keys and digests in force, and how many rows they stand for, by the number of their erasure.
    erasures: BTreeMap<usize, ([u8; 16], HashSet<u64>, usize)>,
    zone: Zone,
    /// In these, the same row was read as other instants.
    former_zones: Vec<Zone>,
}

impl Barred {
    pub fn of(view: &View) -> Result<Self> {
        let entries = view.entries::<ErasedRows>(None)?.into_iter().map(|it| it.entry);
        let mut erasures = BTreeMap::from_iter(
            entries.map(|it| (it.erasure, (it.key, HashSet::from_iter(it.digests), it.rows))),
        );
        erasures.retain(|_, (_, digests, _)| !digests.is_empty());

        let (zone, settings) = (view.setup.zone.clone(), view.entries::<ZoneSetting>(None)?);
        let began_in_utc = settings.first().is_some_and(|it| it.recorded.write > 1);
        let named = settings.iter().filter_map(|it| Zone::named(&it.entry.timezone).ok());
        let mut former_zones = Vec::from_iter(named.chain(began_in_utc.then_some(Zone::UTC)));
        former_zones.retain(|it| *it != zone && !erasures.is_empty());
        Ok(Self { erasures, zone, former_zones })
    }

    fn has(&self, row: i64) -> bool {
        self.erasures.values().any(|(key, digests, _)| digests.contains(&digest(key, row)))
    }

    fn as_read_in(&self, zone: &Zone, time: Time) -> Time {
        time.bounded().map_or(time, |time| zone.instant(self.zone.wall(time)))
    }

    /// The same for a claim in every export of its file. This one was made at `exported_at`.
    pub fn claim_hash(claim: &Claim, exported_at: Option<Time>) -> i64 {
        if Some(claim.observed_at) == exported_at { undated(claim).id().0 } else { claim.id().0 }
    }

    /// Its export was made at `exported_at`.
    pub fn has_claim(&self, claim: &Claim, exported_at: Option<Time>) -> bool {
        let is_undated = Some(claim.observed_at) == exported_at;
        let has = |it: &Claim| {
            self.has(if is_undated { Loss::NONE.claim(&undated(it)) } else { Loss::NONE.claim(it) })
        };
        let in_former = |zone: &Zone| {
            let [valid_from, valid_to, observed_at] =
                [claim.valid_from, claim.valid_to, claim.observed_at]
                    .map(|time| self.as_read_in(zone, time));
            has(&Claim { valid_from, valid_to, observed_at, ..claim.clone() })
        };
        // World file 3 did not note that a start was assumed.
        let is_twin = || {
            claim.start_assumed
                && self.has(Loss::NONE.claim(&Claim { start_assumed: false, ..claim.clone() }))
        };
        !self.erasures.is_empty()
            && (has(claim) || is_twin() || self.former_zones.iter().any(in_former))
    }

    pub fn has_entry(&self, entry: &Entry) -> bool {
        let in_former = |zone: &Zone| {
            let mut fields: Map<String, Value> =
                serde_json::from_str(&entry.body).unwrap_or_default();
            for field in fields.values_mut() {
                let instant = field.as_str().filter(|text| text.ends_with('Z'));
                if let Some(Ok(time)) = instant.map(str::parse::<Time>) {
                    *field = self.as_read_in(zone, time).to_string().into();
                }
            }
            self.has(
                Loss::NONE
                    .entry(&Entry { body: Value::Object(fields).to_string(), ..entry.clone() }),
            )
        };
        !self.erasures.is_empty()
            && (self.has(Loss::NONE.entry(entry)) || self.former_zones.iter().any(in_former))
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
        for (erasure, (.., count)) in
            all.into_iter().filter(|it| only.is_none_or(|only| only == it.0))
        {
            rows += count;
            writer.add(&ErasedRows { erasure, key: [0; 16], digests: Vec::new(), rows: 0 })?;
        }
        Ok(rows)
    }
}
