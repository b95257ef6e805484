//! The claims and facts of one statement or one name, found without reading the rest of their keys.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{Fact, Name, RecordedClaim, Time};
use lifeworld_storage::ClaimFilter;

use crate::Result;
use crate::beliefs::{Axis, Stretch, ids_in};
use crate::keys::Keys;
use crate::view::{View, collect};

impl Keys<'_> {
    /// The claims that affirm or deny a statement, as they were written, retracted ones too. The
    /// names are those that facts have.
    pub fn claims_stating(
        &self,
        subject: &Name,
        predicate: &Name,
        object: &Name,
    ) -> Result<Vec<RecordedClaim>> {
        self.claims_of_objects(subject, predicate, &BTreeSet::from([object.clone()]))
    }

    /// The claims, as they were written, with any name of `name` as their subject or their object.
    pub fn claims_mentioning(&self, name: &Name) -> Result<Vec<RecordedClaim>> {
        let (view, names) = (self.view, self.names(name));
        let mut claims = BTreeMap::new();
        let mut keep = |stored: RecordedClaim| {
            if names.contains(&stored.claim.subject) || names.contains(&stored.claim.object) {
                claims.insert(stored.id, stored);
            }
            Ok(())
        };
        // Only under the stock rules does every claim but a link give some fact.
        if view.shared_beliefs()?.is_none() || !self.pack.keeps_stretches() {
            view.for_each_claim(ClaimFilter::All, keep)?;
            return Ok(claims.into_values().collect());
        }
        view.for_each_claim(ClaimFilter::SameAs, &mut keep)?;
        let mut objects = BTreeMap::<_, BTreeSet<_>>::new();
        for name in &names {
            view.for_each_claim(ClaimFilter::Subject(name), &mut keep)?;
        }
        for fact in view.facts_naming(name)? {
            objects.entry((fact.subject, fact.predicate)).or_default().insert(fact.object);
        }
        for ((subject, predicate), objects) in &objects {
            self.claims_of_objects(subject, predicate, objects)?
                .into_iter()
                .try_for_each(&mut keep)?;
        }
        Ok(claims.into_values().collect())
    }

    fn claims_of_objects(
        &self,
        subject: &Name,
        predicate: &Name,
        objects: &BTreeSet<Name>,
    ) -> Result<Vec<RecordedClaim>> {
        let mut claims = match self.placed_with(subject, predicate, objects)? {
            Some(claims) => claims,
            None => self.view.claims_about(&self.merges, subject, Some(predicate))?,
        };
        claims.retain(|stored| {
            self.ontology.readings(vec![stored.clone()]).iter().any(|reading| {
                let stated = self.statement(&reading.claim);
                (&stated.0, &stated.1) == (subject, predicate) && objects.contains(&stated.2)
            })
        });
        Ok(claims)
    }

    /// The claims of a busy key at the places that those about `objects` can have. None if the key
    /// has no places, or if one of those claims was written in another key.
    fn placed_with(
        &self,
        subject: &Name,
        predicate: &Name,
        objects: &BTreeSet<Name>,
    ) -> Result<Option<Vec<RecordedClaim>>> {
        let key = self.of(subject, predicate);
        let Some(ledger) = self.stored_for(&key)? else { return Ok(None) };
        if !ledger.is_busy_key(&key.0, &key.1)? {
            return Ok(None);
        }
        let (axis, mut starts) = (Axis::of(self, &key), Vec::new());
        for object in objects {
            let mut start = Time::FOREVER;
            if axis == Axis::Time {
                ledger.for_each_fact_stating(
                    [subject, predicate, object].map(Name::as_str),
                    |fact| {
                        start = start.min(fact.valid_from);
                        Result::<()>::Ok(())
                    },
                )?;
            }
            starts.push((object, start));
        }
        let (ids, mut claims) = (ids_in(ledger, &key, &Stretch::of(axis, starts))?, Vec::new());
        for name in &self.names(subject) {
            for rival in self.group(predicate).iter() {
                for &id in &ids {
                    claims.extend(self.view.claim(name, rival, id)?);
                }
            }
        }
        Ok((claims.len() == ids.len()).then_some(claims))
    }
}

impl View<'_> {
    /// Every standing of the facts of a subject and a predicate that end at `since` or later.
    pub fn facts_since(&self, subject: &Name, predicate: &Name, since: Time) -> Result<Vec<Fact>> {
        let mut facts = collect(|keep| match self.shared_beliefs()? {
            Some(ledger) => self.amended(
                Some(subject),
                Some(predicate),
                |scope, keep| {
                    let key = [scope.subject, scope.predicate].map(Option::unwrap_or_default);
                    ledger.for_each_fact_since(key, since, keep)
                },
                keep,
            ),
            None => self.for_each_fact(Some(subject), Some(predicate), keep),
        })?;
        facts.retain(|fact| fact.valid_to >= since);
        Ok(facts)
    }
}
