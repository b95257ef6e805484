//! A view's beliefs: the stored ones where it may read them, and otherwise derived on the spot.

use lifeworld_core::{Beliefs, ConflictMember, Fact, Name, RecordedClaim, Time};
use lifeworld_rules::Merges;
use lifeworld_storage::{ClaimFilter, Scope, Transaction};

use super::derive::Pipeline;
use super::refresh::DERIVED_WITH;
use crate::Result;
use crate::keys::Keys;
use crate::view::{View, collect};

type Keep<'a> = &'a mut dyn FnMut(Fact) -> Result<()>;

impl View<'_> {
    /// None also when they came from other rules, as after an upgrade, since a read never writes.
    pub fn stored_beliefs(&self) -> Result<Option<&Transaction<'_>>> {
        Ok(self.shared_beliefs()?.filter(|_| self.mask.hides_nothing()))
    }

    /// The same for any role, which may use all but the keys that are [`Keys::unstored`].
    pub fn shared_beliefs(&self) -> Result<Option<&Transaction<'_>>> {
        struct IsShared(bool);
        let Some(ledger) = self.shared() else { return Ok(None) };
        let is_shared = self.once(|| {
            let is_current = ledger.meta(DERIVED_WITH)? == Some(self.setup.belief_digest()?);
            Ok(IsShared(
                is_current && (self.mask.hides_nothing() || self.setup.pack()?.is_key_local()),
            ))
        })?;
        Ok(is_shared.0.then_some(ledger))
    }

    /// Each name that another stands for, with that other.
    pub fn merges(&self) -> Result<Merges> {
        let merges = self.once(|| match self.shared_beliefs()? {
            Some(ledger) if !self.hides_names()? => Ok(Merges::from_iter(ledger.merged_names()?)),
            _ => self.derive_merges(),
        })?;
        Ok(Merges::clone(&merges))
    }

    pub fn derive_merges(&self) -> Result<Merges> {
        let pack = self.setup.pack()?;
        let filter = if pack.is_key_local() { ClaimFilter::SameAs } else { ClaimFilter::All };
        self.merges_with_aliases(&self.claims(filter)?)
    }

    /// The claims about `subject` under any of its names: all, or those that bear on one predicate.
    /// They are as written, so a two-way relation may have it as their object.
    pub fn claims_about(
        &self,
        merges: &Merges,
        subject: &Name,
        predicate: Option<&Name>,
    ) -> Result<Vec<RecordedClaim>> {
        let merged = &self.name_meant(merges, subject)?;
        let names =
            merges.iter().filter(|&(_, it)| it == merged).map(|(alias, _)| alias).chain([merged]);
        let group = predicate.map(|predicate| self.setup.ontology.rival_group(predicate));
        let (mut claims, mut seen) = (Vec::new(), std::collections::HashSet::new());
        for subject in names {
            let predicates = group.iter().flatten().map(|it| Some(it.as_str()));
            for predicate in predicates.chain(group.is_none().then_some(None)) {
                claims.extend(self.claims_read_as(Some(subject), predicate)?);
            }
        }
        claims.retain(|it| seen.insert(it.id));
        Ok(claims)
    }

    /// A request's subject and predicate, as facts have them.
    fn part_meant(
        &self,
        merges: &Merges,
        subject: Option<&Name>,
        predicate: Option<&Name>,
    ) -> Result<[Option<Name>; 2]> {
        let subject = subject.map(|it| self.name_meant(merges, it)).transpose()?;
        Ok([subject, predicate.map(|it| self.setup.ontology.meant(it).clone())])
    }

    /// Every standing, in the order of [`Fact::sort_key`]. Any of a subject's names will do.
    pub fn for_each_fact(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        mut visit: impl FnMut(Fact) -> Result<()>,
    ) -> Result<()> {
        self.visit_facts(subject, predicate, &mut visit)
    }

    fn visit_facts(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        mut visit: &mut dyn FnMut(Fact) -> Result<()>,
    ) -> Result<()> {
        let Some(ledger) = self.shared_beliefs()? else {
            return self.derive_part(subject, predicate, |beliefs| {
                beliefs.facts.into_iter().try_for_each(&mut visit)
            });
        };
        self.amended(subject, predicate, |scope, keep| ledger.for_each_fact(scope, keep), visit)
    }

    /// Every standing of one statement, affirmed or denied, by its start.
    pub fn facts_of(&self, subject: &Name, predicate: &Name, object: &Name) -> Result<Vec<Fact>> {
        self.facts_of_since(subject, predicate, object, None)
    }

    /// The same, but it may leave out what came before a stretch of belief that ended by `since`.
    pub fn facts_of_since(
        &self,
        subject: &Name,
        predicate: &Name,
        object: &Name,
        since: Option<Time>,
    ) -> Result<Vec<Fact>> {
        let keys = Keys::new(self)?;
        let (subject, meant) =
            (&self.name_meant(&keys.merges, subject)?, keys.ontology.meant(predicate));
        let object = keys.object(predicate, object);
        let statement = [subject, meant, object].map(Name::as_str);
        let mut facts = collect(|keep| match self.shared_beliefs()? {
            Some(ledger) => {
                let stored = |_: Scope, keep: Keep| match since {
                    Some(at) => ledger.for_each_late_fact_stating(statement, at, keep),
                    None => ledger.for_each_fact_stating(statement, keep),
                };
                self.amended(Some(subject), Some(predicate), stored, keep)
            }
            None => self.for_each_fact(Some(subject), Some(predicate), keep),
        })?;
        facts.retain(|fact| fact.object == *object);
        Ok(facts)
    }

    /// Every standing of the statements with this object, in the order of [`Fact::sort_key`].
    pub fn facts_naming(&self, object: &Name) -> Result<Vec<Fact>> {
        let object = self.name_meant(&self.merges()?, object)?;
        collect(|keep| {
            let keep = |fact: Fact| if fact.object == object { keep(fact) } else { Ok(()) };
            match self.shared_beliefs()? {
                Some(ledger) => self.amended(
                    None,
                    None,
                    |_, keep| ledger.for_each_fact_naming(&object, keep),
                    keep,
                ),
                None => self.for_each_fact(None, None, keep),
            }
        })
    }

    /// Visits the facts of a part that `stored` gives in order, with those of the part's unstored
    /// keys derived in their place.
    pub(crate) fn amended(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        stored: impl FnOnce(Scope, Keep) -> Result<()>,
        mut visit: impl FnMut(Fact) -> Result<()>,
    ) -> Result<()> {
        let (merges, ontology) = (self.merges()?, &self.setup.ontology);
        let part = self.part_meant(&merges, subject, predicate)?;
        let scope = scope(&part);
        if self.mask.hides_nothing() {
            return stored(scope, &mut visit);
        }
        let keys = Keys::new(self)?;
        let unstored = keys.unstored(part[0].as_ref(), predicate)?;
        let derived = keys.derive_keys(unstored.keys.iter().cloned())?.facts.into_iter();
        let mut derived =
            derived.filter(|it| scope.contains(&it.subject, &it.predicate)).peekable();
        if predicate.is_none_or(|it| self.mask.shows_predicate(it, ontology)) {
            stored(scope, &mut |fact| {
                if unstored.covers(self, &fact.subject, &fact.predicate) {
                    return Ok(());
                }
                while let Some(earlier) = derived.next_if(|it| it.sort_key() < fact.sort_key()) {
                    visit(earlier)?;
                }
                visit(fact)
            })?;
        }
        derived.try_for_each(visit)
    }

    pub fn beliefs(&self, subject: Option<&Name>, predicate: Option<&Name>) -> Result<Beliefs> {
        if self.shared_beliefs()?.is_some() {
            let facts = collect(|keep| self.for_each_fact(subject, predicate, keep))?;
            return Ok(Beliefs { facts, conflicts: self.conflict_members(subject, predicate)? });
        }
        let mut all = Beliefs::default();
        self.derive_part(subject, predicate, |part| {
            all.facts.extend(part.facts);
            all.conflicts.extend(part.conflicts);
            Ok(())
        })?;
        Ok(all)
    }

    pub fn conflict_members(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
    ) -> Result<Vec<ConflictMember>> {
        let Some(ledger) = self.shared_beliefs()? else {
            return collect(|keep| {
                self.derive_part(subject, predicate, |beliefs| {
                    beliefs.conflicts.into_iter().try_for_each(&mut *keep)
                })
            });
        };
        let keys = Keys::new(self)?;
        let part = self.part_meant(&keys.merges, subject, predicate)?;
        let scope = scope(&part);
        let unstored = keys.unstored(part[0].as_ref(), predicate)?;
        let mut members = collect(|keep| ledger.for_each_conflict_member(scope, keep))?;
        members.retain(|it| !unstored.covers(self, &it.subject, &it.predicate));
        if !unstored.keys.is_empty() {
            let derived = keys.derive_keys(unstored.keys)?.conflicts.into_iter();
            members.extend(derived.filter(|it| scope.contains(&it.subject, &it.predicate)));
        }
        members.sort();
        Ok(members)
    }

    /// Derives from the claims alone, whatever is stored.
    pub fn derive_part(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        mut visit: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        self.visit_derived(subject, predicate, &mut visit)
    }

    /// Rules that look beyond a key derive everything, so a view does that only once.
    fn part_of_all(&self, subject: Option<&Name>, predicate: Option<&Name>) -> Result<Beliefs> {
        struct Everything(Merges, Beliefs);
        let Everything(merges, all) = &*self.once(|| {
            let (merges, mut all) = (self.derive_merges()?, Beliefs::default());
            let feed = |pipeline: &mut Pipeline| self.feed_all(&merges, |_| true, pipeline);
            self.derive(&merges, feed, |part| {
                all.facts.extend(part.facts);
                all.conflicts.extend(part.conflicts);
                Ok(())
            })?;
            Ok(Everything(merges, all))
        })?;
        let part = self.part_meant(merges, subject, predicate)?;
        let wanted = scope(&part);
        let facts = all.facts.iter().filter(|it| wanted.contains(&it.subject, &it.predicate));
        let members = all.conflicts.iter().filter(|it| wanted.contains(&it.subject, &it.predicate));
        Ok(Beliefs { facts: facts.cloned().collect(), conflicts: members.cloned().collect() })
    }

    fn visit_derived(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        visit: &mut dyn FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        if !self.setup.pack()?.is_key_local() {
            return visit(self.part_of_all(subject, predicate)?);
        }
        let merges = self.derive_merges()?;
        let part = self.part_meant(&merges, subject, predicate)?;
        let wanted = scope(&part);
        let group = predicate.map(|predicate| self.setup.ontology.rival_group(predicate));
        self.derive(
            &merges,
            |pipeline| match subject {
                Some(subject) => (self.setup.ontology)
                    .readings(self.claims_about(&merges, subject, predicate)?)
                    .into_iter()
                    .try_for_each(|it| pipeline.push(it)),
                None => self.feed_all(
                    &merges,
                    |it| group.as_ref().is_none_or(|group| group.contains(it)),
                    pipeline,
                ),
            },
            |mut beliefs| {
                beliefs.facts.retain(|fact| wanted.contains(&fact.subject, &fact.predicate));
                beliefs
                    .conflicts
                    .retain(|member| wanted.contains(&member.subject, &member.predicate));
                visit(beliefs)
            },
        )
    }
}

fn scope([subject, predicate]: &[Option<Name>; 2]) -> Scope<'_> {
    Scope { subject: subject.as_deref(), predicate: predicate.as_deref() }
}
