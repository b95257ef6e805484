//! Keeping the ledger's indexes of spellings and readings up to date.

use lifeworld_core::{Claim, ClaimId, Digest, EntityUpdate, EntryKind, Name, Ontology, spelling};
use lifeworld_storage::{ClaimFilter, EntryFilter, Reading, Spelling, Transaction};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Result;
use crate::view::decode;

/// An erasure deletes it, through a trigger.
const INDEXED_WITH: &str = "names_indexed_with";
/// Raise it whenever `spelling::form` or the inflections change.
const VERSION: i64 = 1;
const CLAIMS_A_PIECE: usize = 65_536;

fn stamp(ontology: &Ontology) -> String {
    ontology.readings_digest().number(VERSION).hex()
}

/// False only between an upgrade and the next write.
pub(super) fn is_current(ledger: &Transaction, ontology: &Ontology) -> Result<bool> {
    Ok(ledger.meta(INDEXED_WITH)? == Some(stamp(ontology)))
}

pub(crate) fn distrust(ledger: &Transaction) -> Result<()> {
    Ok(ledger.set_meta(INDEXED_WITH, "")?)
}

pub(super) fn form_of(name: &str) -> Option<i64> {
    spelling::form(name).map(|form| Digest::default().text(&form).finish())
}

/// Adds to the indexes what has just been stored.
pub(crate) struct Indexer<'a> {
    ledger: &'a Transaction<'a>,
    ontology: &'a Ontology,
    /// Names whose earlier claims are still to be found.
    new_variants: Vec<Name>,
    /// Those that it has added from claims, with whether each was then a variant.
    claimed: FxHashMap<Name, bool>,
    may_merge: bool,
}

impl<'a> Indexer<'a> {
    /// First indexes the whole ledger, if that is needed.
    pub fn new(ledger: &'a Transaction<'a>, ontology: &'a Ontology) -> Result<Self> {
        let mut indexer = Self {
            ledger,
            ontology,
            new_variants: Vec::new(),
            claimed: FxHashMap::default(),
            may_merge: false,
        };
        if !is_current(ledger, ontology)? {
            indexer.rebuild()?;
        }
        Ok(indexer)
    }

    fn rebuild(&mut self) -> Result<()> {
        let (ledger, mut piece) = (self.ledger, Vec::new());
        ledger.clear_name_indexes()?;
        ledger.sample_all_witnesses()?;
        ledger.for_each_entry(EntryFilter::Kind(EntityUpdate::KIND), |stored| {
            self.add_entity(&decode(stored)?.entry)
        })?;
        let mut add = |piece: &mut Vec<(ClaimId, Claim)>| {
            self.add_claims(&Vec::from_iter(piece.iter().map(|it| (it.0, &it.1))))?;
            piece.clear();
            Result::<()>::Ok(())
        };
        ledger.for_each_claim(ClaimFilter::All, |stored| {
            piece.push((stored.id, stored.claim));
            if piece.len() < CLAIMS_A_PIECE { Ok(()) } else { add(&mut piece) }
        })?;
        add(&mut piece)?;
        Ok(ledger.set_meta(INDEXED_WITH, &stamp(self.ontology))?)
    }

    pub fn add_entity(&mut self, update: &EntityUpdate) -> Result<()> {
        for name in update.aliases.iter().chain([&update.id]) {
            form_of(name).map(|form| self.add_name(form, name, false)).transpose()?;
        }
        Ok(())
    }

    /// Fastest in the order of subject and predicate.
    pub fn add_claims(&mut self, claims: &[(ClaimId, &Claim)]) -> Result<()> {
        let (mut names, mut readings) = (FxHashSet::default(), Vec::new());
        for key in
            claims.chunk_by(|a, b| (&a.1.subject, &a.1.predicate) == (&b.1.subject, &b.1.predicate))
        {
            let Claim { subject, predicate, .. } = key[0].1;
            names.insert(subject);
            names.extend(key.iter().map(|it| &it.1.object));
            if let Some(predicate) = self.ontology.alias_of(predicate) {
                readings.extend(key.iter().map(|&claim| Reading {
                    name: subject,
                    predicate,
                    claim,
                }));
            }
            if let Some(predicate) = self.ontology.inverse(predicate) {
                readings.extend(key.iter().map(|&claim| Reading {
                    name: &claim.1.object,
                    predicate,
                    claim,
                }));
            }
        }
        let mut variants = FxHashSet::default();
        for name in names {
            let is_variant = match self.claimed.get(name) {
                Some(&is_variant) => is_variant,
                None => {
                    let Some(form) = form_of(name) else { continue };
                    let is_variant = self.add_name(form, name, true)?;
                    self.claimed.insert(name.clone(), is_variant);
                    is_variant
                }
            };
            variants.extend(is_variant.then_some(name));
        }
        let mentions =
            claims.iter().filter(|it| !variants.is_empty() && variants.contains(&it.1.object));
        readings.extend(mentions.map(|&claim| Reading {
            name: &claim.1.object,
            predicate: "",
            claim,
        }));
        Ok(self.ledger.add_readings(&readings)?)
    }

    /// Returns whether it is a variant.
    fn add_name(&mut self, form: i64, name: &Name, is_claimed: bool) -> Result<bool> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.ledger.spellings(Some(form))?.into_iter().partition(|it| it.name == *name);
        let is_variant = !others.is_empty() || spelling::is_first_person(name);
        if own.first().is_none_or(|it| is_claimed && !it.is_claimed) {
            self.ledger
                .set_spelling(form, &Spelling { name: name.clone(), is_claimed, is_variant })?;
            self.may_merge |= is_variant;
        }
        for other in others.into_iter().filter(|it| !it.is_variant) {
            self.new_variants.extend(other.is_claimed.then(|| other.name.clone()));
            self.ledger.set_spelling(form, &Spelling { is_variant: true, ..other })?;
        }
        Ok(is_variant)
    }

    /// Returns whether the merged names may have changed.
    pub fn finish(self) -> Result<bool> {
        if !self.new_variants.is_empty() {
            self.ledger.index_objects(&self.new_variants)?;
        }
        Ok(self.may_merge)
    }
}
