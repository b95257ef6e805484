//! Claims as the belief rules read them: under the predicate that they mean, and from both ends of
//! a relation. A *reading* is always in the key that it bears on, wherever the ledger keeps the claim.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{ClaimId, Fact, Name, RecordedClaim};
use lifeworld_storage::ClaimFilter;

use super::index;
use crate::Result;
use crate::keys::{Keys, Statement};
use crate::view::{View, collect};

/// The claims that count in another key than their own, as written, by that subject and predicate.
type Forwarded = BTreeMap<(Name, Name), Vec<RecordedClaim>>;

impl View<'_> {
    /// Like [`Self::for_each_claim`], for readings. They come in the order of their subjects only.
    pub fn for_each_reading(
        &self,
        filter: ClaimFilter,
        mut visit: impl FnMut(RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        self.visit_readings(filter, &mut visit)
    }

    fn visit_readings(
        &self,
        filter: ClaimFilter,
        visit: &mut dyn FnMut(RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        let ontology = &self.setup.ontology;
        let (name, predicate) = match filter {
            ClaimFilter::Key { subject, predicate } => (Some(subject), Some(predicate)),
            ClaimFilter::Subject(subject) => (Some(subject), None),
            ClaimFilter::Predicate(predicate) => (None, Some(predicate)),
            ClaimFilter::All => (None, None),
            _ => return ontology.readings(self.claims(filter)?).into_iter().try_for_each(visit),
        };
        let mut forwarded = Vec::new();
        self.for_each_forwarded(name, predicate, |name, predicate, mut stored| {
            let is_alias = stored.claim.predicate != predicate;
            let mirrored = ontology.read(&mut stored);
            let readings = Some(stored).filter(|_| is_alias).into_iter().chain(mirrored);
            forwarded.extend(
                readings.filter(|it| it.claim.subject == name && it.claim.predicate == predicate),
            );
            Ok(())
        })?;
        let mut forwarded = forwarded.into_iter().peekable();
        self.for_each_claim(filter, |stored| {
            while let Some(earlier) =
                forwarded.next_if(|it| it.claim.subject <= stored.claim.subject)
            {
                visit(earlier)?;
            }
            if ontology.alias_of(&stored.claim.predicate).is_none() {
                visit(stored)
            } else {
                Ok(())
            }
        })?;
        forwarded.try_for_each(visit)
    }

    /// The claims that have a reading under this name and predicate, as they were written.
    pub fn claims_read_as(
        &self,
        name: Option<&str>,
        predicate: Option<&str>,
    ) -> Result<Vec<RecordedClaim>> {
        let own = match (name, predicate) {
            (Some(subject), Some(predicate)) => ClaimFilter::Key { subject, predicate },
            (Some(subject), None) => ClaimFilter::Subject(subject),
            (None, Some(predicate)) => ClaimFilter::Predicate(predicate),
            (None, None) => return self.claims(ClaimFilter::All),
        };
        collect(|keep| {
            self.for_each_claim(own, &mut *keep)?;
            self.for_each_forwarded(name, predicate, |_, _, stored| {
                let is_listed = name.is_none_or(|it| stored.claim.subject == it)
                    && predicate.is_none_or(|it| stored.claim.predicate == it);
                if is_listed { Ok(()) } else { keep(stored) }
            })
        })
    }

    /// The claim of which this is a reading, or else itself.
    pub fn as_written(&self, reading: &RecordedClaim) -> Result<RecordedClaim> {
        let (claim, mut found) = (&reading.claim, None);
        self.for_each_forwarded(Some(&claim.subject), Some(&claim.predicate), |_, _, stored| {
            if stored.id == reading.id.written() {
                found = Some(stored);
            }
            Ok(())
        })?;
        Ok(found.unwrap_or_else(|| reading.clone()))
    }

    /// The claims that were written under an alias of their predicate, with that alias.
    pub(crate) fn aliased_claims(&self) -> Result<HashMap<ClaimId, Name>> {
        let mut aliased = HashMap::new();
        self.for_each_forwarded(None, None, |_, _, RecordedClaim { id, claim, .. }| {
            aliased.extend(
                self.setup
                    .ontology
                    .alias_of(&claim.predicate)
                    .map(|_| (id, claim.predicate.clone())),
            );
            Ok(())
        })?;
        Ok(aliased)
    }

    /// In the order of the name and the predicate that they count under.
    fn for_each_forwarded(
        &self,
        name: Option<&str>,
        predicate: Option<&str>,
        mut visit: impl FnMut(Name, Name, RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        self.visit_forwarded(name, predicate, &mut visit)
    }

    fn visit_forwarded(
        &self,
        name: Option<&str>,
        predicate: Option<&str>,
        visit: &mut dyn FnMut(Name, Name, RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        let (ledger, ontology) = (self.unmasked_ledger(), &self.setup.ontology);
        if predicate.is_some_and(|it| !ontology.predicates.contains_key(it)) {
            return Ok(());
        }
        let mut visit = |name, predicate, stored| {
            self.seen(stored)?.map_or(Ok(()), |it| visit(name, predicate, it))
        };
        let Some(forwarded) = &*self.unindexed()? else {
            return ledger.for_each_claim_read_as(name, predicate, visit);
        };
        let from = (Name::trusted(name.unwrap_or("")), Name::trusted(""));
        let keys = forwarded.range(from..).take_while(|(key, _)| name.is_none_or(|it| key.0 == it));
        for (key, claims) in keys.filter(|(key, _)| predicate.is_none_or(|it| key.1 == it)) {
            claims.iter().try_for_each(|it| visit(key.0.clone(), key.1.clone(), it.clone()))?;
        }
        Ok(())
    }

    /// What the index would hold, where that is out of date, since a read never writes.
    fn unindexed(&self) -> Result<Rc<Option<Forwarded>>> {
        self.once(|| {
            let (ledger, ontology) = (self.unmasked_ledger(), &self.setup.ontology);
            let mut found = (!index::is_current(ledger, ontology)?).then(Forwarded::new);
            if let Some(found) = &mut found {
                ledger.for_each_claim(ClaimFilter::All, |stored| {
                    let claim = &stored.claim;
                    let alias = ontology.alias_of(&claim.predicate).map(|it| (&claim.subject, it));
                    let turned = ontology.inverse(&claim.predicate).map(|it| (&claim.object, it));
                    for (name, predicate) in
                        alias.into_iter().chain(turned.filter(|it| Some(*it) != alias))
                    {
                        found
                            .entry((name.clone(), predicate.clone()))
                            .or_default()
                            .push(stored.clone());
                    }
                    Result::<()>::Ok(())
                })?;
            }
            Ok(found)
        })
    }
}

impl Keys<'_> {
    /// `facts`, with each two-way relation only the way round that [`Mirrors`] shows it.
    pub fn each_once(&self, facts: Vec<Fact>) -> Result<Vec<Fact>> {
        let (mut mirrors, mut kept) = (Mirrors::new(self), Vec::with_capacity(facts.len()));
        for fact in facts {
            if !mirrors.is_image(&fact.subject, &fact.predicate, &fact.object)? {
                kept.push(fact);
            }
        }
        Ok(kept)
    }

    /// The statement that a request's words stand for.
    pub fn statement_meant(
        &self,
        subject: &Name,
        predicate: &Name,
        object: &Name,
        negated: bool,
    ) -> Result<Statement> {
        let is_literal = is_first_person(object) && !self.ontology.is_between_people(predicate);
        let object =
            if is_literal { object.clone() } else { self.view.name_meant(&self.merges, object)? };
        Ok((
            self.view.name_meant(&self.merges, subject)?,
            self.ontology.meant(predicate).clone(),
            object,
            negated,
        ))
    }
}

/// Tells which way round a relation is shown in a list that has both its ends.
pub struct Mirrors<'a> {
    keys: &'a Keys<'a>,
    /// By key and object: whether some claim was written this way round, and some the other.
    written: HashMap<(Name, Name), HashMap<Name, [bool; 2]>>,
}

impl<'a> Mirrors<'a> {
    pub fn new(keys: &'a Keys<'a>) -> Self {
        Self { keys, written: HashMap::new() }
    }

    /// Whether such a list leaves this statement out. It shows a relation the way it was written or,
    /// if it was written both ways, the first in order.
    pub fn is_image(&mut self, subject: &Name, predicate: &Name, object: &Name) -> Result<bool> {
        let Some(inverse) = self.keys.ontology.inverse(predicate) else { return Ok(false) };
        let key = (subject.clone(), predicate.clone());
        if !self.written.contains_key(&key) {
            let mut ways = HashMap::<_, [bool; 2]>::new();
            for it in self.keys.claims(&self.keys.of(subject, predicate))? {
                if it.claim.predicate == *predicate {
                    let object = self.keys.name(&it.claim.object);
                    ways.entry(object).or_default()[usize::from(it.id.is_mirrored())] = true;
                }
            }
            self.written.insert(key.clone(), ways);
        }
        let [this_way, other_way] = self.written[&key].get(object).copied().unwrap_or_default();
        Ok(other_way && (!this_way || (object, inverse) < (subject, predicate)))
    }
}
