//! Keeping the stored beliefs equal to a fresh derivation, by redoing only what a write can affect.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{ChangeCause, ClaimId, Name, Recorded, SAME_AS};
use lifeworld_rules::Merges;
use lifeworld_storage::{ObjectKeys, Transaction};

use super::derive::canonical;
use super::trust::keys_swayed;
use super::update::{advance, rebuild, retell};
use crate::Result;
use crate::changes::Past;
use crate::keys::{Key, Keys};
use crate::view::View;

/// Records the rules and ontology that the stored beliefs came from.
pub(super) const DERIVED_WITH: &str = "beliefs_derived_with";

/// Has all beliefs and their changes derived again by the next refresh, whatever was touched.
pub fn distrust(ledger: &Transaction) -> Result<()> {
    crate::names::distrust(ledger)?;
    Ok(ledger.set_meta(DERIVED_WITH, "")?)
}

/// With fewer keys than this, it is not worth counting the ledger to choose a method.
const MANY_KEYS: usize = 1024;

/// What a write has changed.
#[derive(Default)]
pub(crate) struct Touched {
    /// Each subject and predicate, before any merge, with the readings that came or went under it.
    pub keys: Vec<(Name, Name, Vec<ClaimId>)>,
    /// How many readings those are.
    readings: usize,
    /// What the keys that are derived already have yet to add to the index of objects.
    pub objects: ObjectKeys,
    /// Something other than a `same_as` claim may have changed which names are merged.
    pub names: bool,
}

impl Touched {
    pub fn add(&mut self, subject: &Name, predicate: &Name, claim: ClaimId) {
        self.readings += 1;
        match self.keys.last_mut().filter(|key| (&key.0, &key.1) == (subject, predicate)) {
            Some(key) => key.2.push(claim),
            None => self.keys.push((subject.clone(), predicate.clone(), vec![claim])),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && !self.names
    }
}

/// `recorded` is the write's stamp. It may call this more than once.
pub(crate) fn refresh(
    view: &View,
    ledger: &Transaction,
    mut touched: Touched,
    recorded: &Recorded,
) -> Result<()> {
    std::mem::take(&mut touched.objects).store(ledger)?;
    let (digest, stored_with) = (view.setup.belief_digest()?, ledger.meta(DERIVED_WITH)?);
    let is_current = stored_with.as_ref() == Some(&digest);
    if is_current && touched.is_empty() {
        return Ok(());
    }
    let in_full = !is_current || !view.setup.pack()?.is_key_local();
    let old = Merges::from_iter(ledger.merged_names()?);
    let (mut merges, mut renamed) = (Cow::Borrowed(&old), Vec::new());
    if in_full || touched.names || touched.keys.iter().any(|key| key.1 == SAME_AS) {
        merges = Cow::Owned(view.derive_merges()?);
        let names = old.keys().chain(merges.keys());
        renamed.extend(names.filter(|&name| old.get(name) != merges.get(name)).cloned());
        for name in &renamed {
            ledger.set_merged_name(name, canonical(&merges, name))?;
        }
    }
    let keys = Keys::with_merges(view, merges)?;

    // One pass over the ledger beats looking up most of its keys.
    if in_full || touched.keys.len() >= MANY_KEYS && 2 * touched.readings >= ledger.claim_count()? {
        let is_local = touched.is_empty() && keys.pack.is_key_local();
        drop(touched);
        let mut past = Past::of(view, recorded.write)?;
        let has_past =
            renamed.is_empty() && (is_current || past.follows(stored_with.as_deref())?);
        if !has_past {
            past = Past::of(view, 0)?;
        }
        match &past.epochs[..] {
            [only] if has_past && is_local && only.cause == ChangeCause::Trust => {
                retell(
                    &keys,
                    ledger,
                    keys.with_borrowers(keys_swayed(&keys, &only.before)?)?,
                    &past,
                )?;
            }
            _ => rebuild(&keys, ledger, &past)?,
        }
        return Ok(ledger.set_meta(DERIVED_WITH, &digest)?);
    }

    // Changes are told under today's names, so a key whose names change has its past told again.
    let mut retold = BTreeSet::new();
    if !renamed.is_empty() {
        ledger.for_each_key_mentioning(&renamed, |subject, predicate, object| {
            for (subject, predicate) in keys.ends(&subject, &predicate, &object) {
                // Both the subject that a claim leaves and the one that it joins have changed.
                retold.extend([canonical(&old, subject), subject].map(|it| keys.of(it, predicate)));
            }
        })?;
        retold = keys.with_borrowers(retold)?;
        retell(&keys, ledger, retold.iter().cloned(), &Past::of(view, 0)?)?;
    }
    let mut fresh = BTreeMap::<Key, Vec<ClaimId>>::new();
    for (subject, predicate, claims) in touched.keys {
        fresh.entry(keys.of(&subject, &predicate)).or_default().extend(claims);
    }
    for key in Vec::from_iter(fresh.keys().cloned()) {
        fresh.extend(keys.borrowers(&key)?.into_iter().map(|it| (it, Vec::new())));
    }
    fresh.retain(|key, _| !retold.contains(key));

    // What is stored of these is no longer how they stood before this write.
    let mut again = Vec::new();
    for key in fresh.keys() {
        again.extend(ledger.has_changes_of(&key.0, &key.1, recorded.write)?.then(|| key.clone()));
    }
    if !again.is_empty() {
        again.iter().for_each(|key| drop(fresh.remove(key)));
        retell(&keys, ledger, again, &Past::of(view, recorded.write)?)?;
    }
    if fresh.is_empty() { Ok(()) } else { advance(&keys, ledger, fresh, recorded) }
}
