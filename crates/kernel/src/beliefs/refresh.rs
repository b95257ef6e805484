//! Keeping the stored beliefs equal to a fresh derivation, by redoing only what a write can affect.

use std::collections::BTreeMap;

use lifeworld_core::{Name, SAME_AS};
use lifeworld_rules::Merges;
use lifeworld_storage::{ClaimFilter, Transaction};

use super::derive::{aliases, canonical};
use crate::Result;
use crate::view::View;

/// Records the rules and ontology that the stored beliefs came from.
pub(super) const DERIVED_WITH: &str = "beliefs_derived_with";

/// Has all beliefs derived again by the next refresh, whatever was touched.
pub fn distrust(ledger: &Transaction) -> Result<()> {
    crate::names::distrust(ledger)?;
    Ok(ledger.set_meta(DERIVED_WITH, "")?)
}

/// With fewer keys than this, it is not worth counting the ledger to choose a method.
const MANY_KEYS: usize = 1024;

/// What a write has changed.
#[derive(Default)]
pub(crate) struct Touched {
    /// Each subject and predicate, as written, under which a claim came or went.
    pub keys: Vec<(Name, Name)>,
    pub new_claims: usize,
}

impl Touched {
    pub fn add(&mut self, subject: &Name, predicate: &Name) {
        if self.keys.last().is_none_or(|key| (&key.0, &key.1) != (subject, predicate)) {
            self.keys.push((subject.clone(), predicate.clone()));
        }
    }
}

pub(crate) fn refresh(view: &View, ledger: &Transaction, touched: Touched) -> Result<()> {
    let Touched { keys: mut touched, new_claims } = touched;
    let (pack, digest) = (view.setup.pack()?, view.setup.belief_digest()?);
    let is_current = ledger.meta(DERIVED_WITH)?.as_ref() == Some(&digest);
    if is_current && touched.is_empty() {
        return Ok(());
    }
    // One pass over the ledger beats looking up most of its keys.
    let is_mostly_new = touched.len() >= MANY_KEYS && 2 * new_claims >= ledger.claim_count()?;
    let in_full = !is_current || !pack.is_key_local() || is_mostly_new;

    let mut merges = Merges::from_iter(ledger.merged_names()?);
    let mut renamed = Vec::new();
    if in_full || touched.iter().any(|(_, predicate)| *predicate == SAME_AS) {
        let old = std::mem::replace(&mut merges, view.derive_merges()?);
        renamed.extend(
            old.keys()
                .chain(merges.keys())
                .filter(|&name| old.get(name) != merges.get(name))
                .cloned(),
        );
        for name in &renamed {
            ledger.set_merged_name(name, canonical(&merges, name))?;
        }
        if !in_full && !renamed.is_empty() {
            // Both the subject that a claim leaves and the one that it joins have changed.
            ledger.for_each_key_mentioning(&renamed, |subject, predicate, object| {
                let turned = view.setup.ontology.inverse(&predicate).map(|it| (object, it.clone()));
                for (subject, predicate) in turned.into_iter().chain([(subject, predicate)]) {
                    touched.push((canonical(&old, &subject).clone(), predicate.clone()));
                    touched.push((subject, predicate));
                }
            })?;
        }
    }

    if in_full {
        rebuild(view, ledger, &merges)?;
        Ok(ledger.set_meta(DERIVED_WITH, &digest)?)
    } else {
        refresh_keys(view, ledger, &merges, touched)
    }
}

fn rebuild(view: &View, ledger: &Transaction, merges: &Merges) -> Result<()> {
    let (mut stored, expected) = (0, ledger.claim_count()?.max(1));
    ledger.clear_beliefs()?;
    view.derive(
        merges,
        |pipeline| view.feed_all(merges, |_| true, pipeline),
        |beliefs| {
            stored += beliefs.facts.len();
            view.session.report("deriving facts", stored as f64 / expected as f64);
            Ok(ledger.insert_beliefs(&beliefs)?)
        },
    )?;
    Ok(ledger.set_fact_count(stored)?)
}

fn refresh_keys(
    view: &View,
    ledger: &Transaction,
    merges: &Merges,
    touched: Vec<(Name, Name)>,
) -> Result<()> {
    let (mut rival_groups, mut removed, mut stored) = (BTreeMap::new(), 0, 0);
    let mut keys = Vec::with_capacity(touched.len());
    for (subject, predicate) in &touched {
        let group = rival_groups
            .entry(predicate)
            .or_insert_with(|| view.setup.ontology.rival_group(predicate));
        let merged = canonical(merges, subject);
        for predicate in group.iter() {
            if merged != subject {
                // Left from before it was merged into another.
                removed += ledger.clear_beliefs_of(subject, predicate)?;
            }
            keys.push((merged, predicate.clone()));
        }
    }
    keys.sort_unstable();
    keys.dedup();

    let aliases = aliases(merges);
    let feed = |pipeline: &mut super::derive::Pipeline| {
        for (index, (subject, predicate)) in keys.iter().enumerate() {
            if index > 0 && keys[index - 1].0 != *subject {
                pipeline.boundary()?;
            }
            if index % 1024 == 0 {
                view.session.report("deriving facts", index as f64 / keys.len() as f64);
            }
            removed += ledger.clear_beliefs_of(subject, predicate)?;
            for subject in aliases.get(subject).into_iter().flatten().chain([subject]) {
                view.for_each_reading(ClaimFilter::Key { subject, predicate }, |claim| {
                    pipeline.push(claim)
                })?;
            }
        }
        Ok(())
    };
    view.derive(merges, feed, |beliefs| {
        stored += beliefs.facts.len();
        Ok(ledger.insert_beliefs(&beliefs)?)
    })?;
    Ok(ledger.set_fact_count((ledger.fact_count()? + stored).saturating_sub(removed))?)
}
