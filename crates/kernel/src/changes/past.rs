//! What claims were judged by, at each past write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lifeworld_core::{ChangeCause, Name, Recorded, RecordedClaim};
use lifeworld_storage::EntryFilter;

use crate::Result;
use crate::keys::Judge;
use crate::setup::{JUDGED_BY, Setup};
use crate::view::View;

/// The writes from `first_write` to the last that a view knows of.
pub(crate) struct Past {
    pub first_write: i64,
    /// That after the last write.
    pub latest: Arc<Setup>,
    /// In order.
    pub epochs: Vec<Epoch>,
}

/// A write after which the same claims may give other facts.
pub(crate) struct Epoch {
    pub recorded: Recorded,
    pub cause: ChangeCause,
    pub before: Arc<Setup>,
    /// Where only learnt trust changed, whose.
    swayed: Option<BTreeSet<Name>>,
}

impl Epoch {
    fn new(recorded: Recorded, cause: ChangeCause, before: Arc<Setup>, after: &Setup) -> Self {
        let [old, new] = [&*before, after].map(|it| &it.ontology.learnt_trust);
        let differing = old.keys().chain(new.keys()).filter(|it| old.get(*it) != new.get(*it));
        let is_of_trust = before.has_ontology_of(after)
            && (&before.vetoed, &before.installed) == (&after.vetoed, &after.installed)
            && after.pack().is_ok_and(|it| it.has_stock_beliefs());
        Self { recorded, cause, swayed: is_of_trust.then(|| differing.cloned().collect()), before }
    }

    /// False if it changes nothing in a key merely for holding this claim.
    pub fn bears_on(&self, RecordedClaim { claim, recorded, .. }: &RecordedClaim) -> bool {
        self.swayed
            .as_ref()
            .is_none_or(|it| it.contains(recorded.role.as_ref().unwrap_or(&claim.source)))
    }
}

impl Past {
    pub fn of(view: &View, first_write: i64) -> Result<Self> {
        // Rules that an earlier release took may no longer compile. Those that came next stand in.
        let as_of = |write, next: &Arc<Setup>| {
            let setup = Setup::as_of(view, write)?;
            Result::<_>::Ok(if setup.pack().is_ok() { setup } else { next.clone() })
        };
        let (writes, mut latest, mut epochs) = (writes(view)?, view.setup.clone(), Vec::new());
        if view.known_at.is_some() || view.up_to_write.is_some() {
            let known = writes.iter().rfind(|(recorded, _)| view.knows(recorded));
            latest = as_of(known.map_or(0, |it| it.0.write), &latest)?;
        }
        let mut after = latest.clone();
        for (recorded, cause) in writes.into_iter().rev() {
            if recorded.write >= first_write && view.knows(&recorded) {
                let before = as_of(recorded.write - 1, &after)?;
                if before.belief_digest()? != after.belief_digest()? {
                    epochs.push(Epoch::new(recorded, cause, before.clone(), &after));
                    after = before;
                }
            }
        }
        epochs.reverse();
        Ok(Self { first_write, latest, epochs })
    }

    /// Whether what was stored with this digest is how things stood before the first write, in keys
    /// that are still the same. Another ontology may group predicates otherwise.
    pub fn follows(&self, digest: Option<&str>) -> Result<bool> {
        let Some(Epoch { before, .. }) = self.epochs.first() else { return Ok(false) };
        Ok(before.has_ontology_of(&self.latest) && Some(&*before.belief_digest()?) == digest)
    }

    pub fn is_whole(&self) -> bool {
        self.first_write <= 1
    }

    /// Whether `judge` judges as things were judged after the last write.
    pub fn ends_with(&self, judge: &Judge) -> bool {
        std::ptr::eq(judge.ontology, &self.latest.ontology)
    }
}

/// Those that may have changed what claims are judged by, in order.
pub(super) fn writes(view: &View) -> Result<Vec<(Recorded, ChangeCause)>> {
    let mut writes = BTreeMap::new();
    for (kind, cause) in JUDGED_BY {
        view.unmasked_ledger().for_each_entry(EntryFilter::Kind(kind), |stored| {
            writes.entry(stored.recorded.write).or_insert((stored.recorded, cause));
            Result::<()>::Ok(())
        })?;
    }
    Ok(writes.into_values().collect())
}
