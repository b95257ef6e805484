//! Storing new beliefs, spans and changes: for the whole world, for whole keys, or for stretches.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use lifeworld_core::{Beliefs, ClaimId, Fact, Recorded, RecordedClaim};
use lifeworld_storage::{ObjectKeys, Transaction};
use rustc_hash::FxHashMap;

use super::rows::Rows;
use super::{Axis, Stretch, spans_of};
use crate::Result;
use crate::changes::{Act, Behind, Past, Told, describe};
use crate::keys::{Judge, Key, Keys};
use crate::pool::side_by_side;

/// Keys are judged together until they have this many claims.
const CLAIMS_A_JOB: usize = 4096;
/// Looking up the places of more claims than this costs more than reading their key.
const MOST_PLACED: usize = 1024;

/// Derives every key, and tells what the writes of `past` changed.
pub(super) fn rebuild(keys: &Keys, ledger: &Transaction, past: &Past) -> Result<()> {
    let (view, judges) = (keys.view, keys.judges());
    let (mut stored, expected) = (0, ledger.claim_count()?.max(1));
    let mut objects = ObjectKeys::default();
    ledger.clear_beliefs()?;
    if past.is_whole() {
        ledger.clear_changes()?;
    }
    side_by_side(
        |start| view.all_in_chunks(&keys.merges, start),
        |claims: Vec<_>| Rows::of(&judges()?, &claims, past),
        |rows| {
            stored += rows.insert_among(ledger, &mut objects)?;
            view.session.report("deriving facts", stored as f64 / expected as f64);
            Ok(())
        },
    )?;
    objects.store(ledger)?;
    Ok(ledger.set_fact_count(stored)?)
}

/// The same for some keys.
pub(super) fn retell(
    keys: &Keys,
    ledger: &Transaction,
    chosen: impl IntoIterator<Item = Key>,
    past: &Past,
) -> Result<()> {
    let (judges, mut removed, mut stored) = (keys.judges(), 0, 0);
    let feed = |start: &mut dyn FnMut(_) -> _| {
        let mut claims = Vec::new();
        for key in chosen {
            for_each_part(keys, &key, None, |subject, predicate, _| {
                removed += ledger.clear_beliefs_of(subject, predicate)?;
                Ok(())
            })?;
            for subject in keys.names(&key.0) {
                ledger.clear_changes_of(&subject, &key.1, past.first_write)?;
            }
            claims.extend(keys.claims(&key)?);
            if claims.len() >= CLAIMS_A_JOB {
                start(std::mem::take(&mut claims))?;
            }
        }
        Ok(claims)
    };
    let work = |claims: Vec<_>| Rows::of(&judges()?, &claims, past);
    side_by_side(feed, work, |rows| rows.insert(ledger).map(|facts| stored += facts))?;
    Ok(ledger.set_fact_count((ledger.fact_count()? + stored).saturating_sub(removed))?)
}

/// A key that the current write has touched, with what was stored of it before.
struct Touch {
    key: Key,
    /// None for the whole key.
    stretch: Option<Stretch>,
    claims: Vec<RecordedClaim>,
    was_busy: bool,
    old: Beliefs,
}

/// What is to be deleted of a key before its new rows are stored.
struct Outdated {
    key: Key,
    stretch: Option<Stretch>,
    has_conflicts: bool,
    /// Only those that do not stay as they are.
    facts: Vec<Fact>,
}

/// What came of some touches.
#[derive(Default)]
struct Advanced {
    outdated: Vec<Outdated>,
    rows: Rows,
    /// The keys whose stretch did not fit, which have no rows.
    misfits: Vec<Key>,
}

/// Brings keys from the last write to `recorded`, which has added or retracted the given claims.
pub(super) fn advance(
    keys: &Keys,
    ledger: &Transaction,
    touched: BTreeMap<Key, Vec<ClaimId>>,
    recorded: &Recorded,
) -> Result<()> {
    let (judges, count, mut added) = (keys.judges(), touched.len(), 0);
    let feed = |start: &mut dyn FnMut(_) -> _| {
        let (mut job, mut size) = (Vec::new(), 0);
        for (index, (key, ids)) in touched.into_iter().enumerate() {
            let touch = Touch::read(keys, ledger, key, &ids, recorded.write)?;
            size += touch.claims.len();
            job.push(touch);
            if size >= CLAIMS_A_JOB {
                keys.view.session.report("deriving facts", index as f64 / count as f64);
                start(std::mem::take(&mut job))?;
                size = 0;
            }
        }
        Ok(job)
    };
    let mut misfits = BTreeMap::new();
    let work = |job| derive(&judges()?, job, recorded);
    side_by_side(feed, work, |advanced: Advanced| {
        misfits.extend(advanced.misfits.into_iter().map(|key| (key, Vec::new())));
        let mut gone = Vec::new();
        for Outdated { key, stretch, has_conflicts, facts } in advanced.outdated {
            gone.extend(facts);
            for_each_part(keys, &key, stretch.as_ref(), |subject, predicate, places| {
                if has_conflicts {
                    ledger.clear_conflicts_at(subject, predicate, places)?;
                }
                Ok(ledger.clear_spans_at(subject, predicate, places)?)
            })?;
        }
        ledger.delete_facts(&gone)?;
        added += advanced.rows.insert(ledger)? as isize - gone.len() as isize;
        Ok(())
    })?;
    ledger.set_fact_count(ledger.fact_count()?.saturating_add_signed(added))?;
    // With no claims named they are derived whole, which always fits.
    if misfits.is_empty() { Ok(()) } else { advance(keys, ledger, misfits, recorded) }
}

impl Touch {
    fn read(
        keys: &Keys,
        ledger: &Transaction,
        key: Key,
        ids: &[ClaimId],
        write: i64,
    ) -> Result<Self> {
        let (mut part, was_busy) = (None, ledger.is_busy_key(&key.0, &key.1)?);
        if was_busy && (1..=MOST_PLACED).contains(&ids.len()) {
            let touched = keys.claims_with_ids(&key, &ids.iter().copied().collect())?;
            let axis = Axis::of(keys, &key);
            if touched.iter().all(|it| axis.confines(it)) {
                let mut stretch = Stretch::touched_by(keys, axis, &touched);
                if axis == Axis::Time && keys.retracted_among(&touched)?.next().is_some() {
                    // A retracted fact is as sure as the surest of its run of claims, which may begin earlier.
                    let stated =
                        BTreeSet::from_iter(touched.iter().map(|it| keys.statement(&it.claim)));
                    let open = Stretch::of(axis, []);
                    let mut run = keys.claims_with_ids(&key, &ids_in(ledger, &key, &open)?)?;
                    run.retain(|it| stated.contains(&keys.statement(&it.claim)));
                    let run = keys.retracted_among(&run)?;
                    stretch = Stretch::touched_by(keys, axis, touched.iter().chain(run));
                }
                part = keys.claims_in(ledger, &key, &stretch, touched, write)?.zip(Some(stretch));
            }
        }
        let (claims, stretch) = match part {
            Some((claims, stretch)) => (claims, Some(stretch)),
            None => (keys.claims(&key)?, None),
        };
        let mut old = Beliefs::default();
        for_each_part(keys, &key, stretch.as_ref(), |subject, predicate, places| {
            Ok(ledger.read_beliefs_at(subject, predicate, places, &mut old)?)
        })?;
        Ok(Self { key, stretch, claims, was_busy, old })
    }
}

fn derive(judge: &Judge, job: Vec<Touch>, recorded: &Recorded) -> Result<Advanced> {
    let judged = judge.judge_with_spans(job.iter().flat_map(|touch| &touch.claims))?;
    let mut facts = judge.by_key(&judged.beliefs.facts, |it| (&it.subject, &it.predicate));
    let mut members = judge.by_key(&judged.beliefs.conflicts, |it| (&it.subject, &it.predicate));
    let Advanced { mut outdated, mut rows, mut misfits } = Advanced::default();
    for Touch { key, stretch, claims, was_busy, mut old } in job {
        let new = Beliefs {
            facts: facts.remove(&key).into_iter().flatten().cloned().collect(),
            conflicts: members.remove(&key).into_iter().flatten().cloned().collect(),
        };
        let (axis, new) = match &stretch {
            None => (Axis::if_busy(judge, &key, claims.iter()), Some(new)),
            Some(stretch) => {
                let place =
                    |it| stretch.axis.place_of_claim(judge, it, spans_of(it, &judged.spans));
                let stay = claims.iter().all(|it| stretch.keeps(place(it)));
                (Some(stretch.axis), stretch.splice(&old, new).filter(|_| stay))
            }
        };
        let Some(mut new) = new else {
            misfits.push(key);
            continue;
        };
        let acts = claims.iter().flat_map(Act::of);
        let mut acts = Vec::from_iter(acts.filter(|act| act.recorded.write == recorded.write));
        if !acts.is_empty() {
            let changes = describe(judge, &old.facts, &new.facts, Behind::Acts(&mut acts))?;
            rows.add_changes(Told { key: key.clone(), recorded: recorded.clone(), changes });
        }
        rows.add_spans(judge, key.clone(), axis, &claims, &judged.spans);
        // Otherwise every fact gains or loses its place.
        if was_busy == axis.is_some() {
            drop_unchanged(&mut old.facts, &mut new.facts);
        }
        rows.beliefs.facts.extend(new.facts);
        rows.beliefs.conflicts.extend(new.conflicts);
        let has_conflicts = !old.conflicts.is_empty();
        outdated.push(Outdated { key, stretch, has_conflicts, facts: old.facts });
    }
    rows.note_polls(judge, &judged.polled);
    Ok(Advanced { outdated, rows, misfits })
}

/// Takes out of both lists the facts that are in both.
fn drop_unchanged(old: &mut Vec<Fact>, new: &mut Vec<Fact>) {
    let places = FxHashMap::from_iter(old.iter().map(Fact::sort_key).zip(0..));
    let mut stays = vec![false; old.len()];
    new.retain(|fact| {
        let same = places.get(&fact.sort_key()).filter(|&&place: &&usize| old[place] == *fact);
        same.inspect(|&&place| stays[place] = true).is_none()
    });
    let mut stays = stays.into_iter();
    old.retain(|_| stays.next() == Some(false));
}

/// Visits each subject, predicate and range of places under which a key's rows may be stored.
fn for_each_part(
    keys: &Keys,
    key: &Key,
    stretch: Option<&Stretch>,
    mut visit: impl FnMut(&str, &str, Option<&RangeInclusive<i64>>) -> Result<()>,
) -> Result<()> {
    keys.group(&key.1).iter().try_for_each(|predicate| match stretch {
        Some(stretch) => {
            stretch.places.iter().try_for_each(|it| visit(&key.0, predicate, Some(it)))
        }
        // Some may be left under a name that has just been merged into this one.
        None => keys.names(&key.0).iter().try_for_each(|name| visit(name, predicate, None)),
    })
}

/// The claims of a busy key that are stored at the places of `stretch`.
pub(crate) fn ids_in(
    ledger: &Transaction,
    key: &Key,
    stretch: &Stretch,
) -> Result<BTreeSet<ClaimId>> {
    let mut ids = BTreeSet::new();
    for places in &stretch.places {
        for row in ledger.spans_at((&key.0, &key.1), places)? {
            row.unpack().try_for_each(|it| it.map(|(id, _)| _ = ids.insert(id)))?;
        }
    }
    Ok(ids)
}

impl Keys<'_> {
    /// Adds to `claims` those of a busy key that are stored at the places of `stretch`. None if
    /// they are not enough to judge it around `write`.
    fn claims_in(
        &self,
        ledger: &Transaction,
        key: &Key,
        stretch: &Stretch,
        mut claims: Vec<RecordedClaim>,
        write: i64,
    ) -> Result<Option<Vec<RecordedClaim>>> {
        let (known, ids) =
            (BTreeSet::from_iter(claims.iter().map(|it| it.id)), ids_in(ledger, key, stretch)?);
        claims.extend(self.claims_with_ids(key, &(&ids - &known))?);
        if stretch.has_late_import(&claims) {
            return Ok(None);
        }
        let confirmed = match stretch.overrulable_from(self, &claims, write) {
            Some(since) => self.confirmed_since(key, since)?,
            None => Vec::new(),
        };
        Ok(confirmed.iter().all(|id| ids.contains(id) || known.contains(id)).then_some(claims))
    }

    /// Enough of a key's claims to judge some of its `facts` again: all, unless the key is busy.
    pub fn claims_behind<'f>(
        &self,
        key: &Key,
        facts: impl IntoIterator<Item = &'f Fact>,
    ) -> Result<Vec<RecordedClaim>> {
        let facts = Vec::from_iter(facts.into_iter().map(|it| (&it.object, it.valid_from)));
        let part = match self.stored_for(key)? {
            Some(ledger) if facts.len() <= MOST_PLACED && ledger.is_busy_key(&key.0, &key.1)? => {
                let stretch = Stretch::of(Axis::of(self, key), facts);
                self.claims_in(ledger, key, &stretch, Vec::new(), i64::MAX)?
            }
            _ => None,
        };
        part.map_or_else(|| self.claims(key), Ok)
    }
}
