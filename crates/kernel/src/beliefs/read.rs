//! A view's beliefs: the stored ones where it may read them, and otherwise derived on the spot.

use lifeworld_core::{Beliefs, ConflictMember, Fact, Name, RecordedClaim};
use lifeworld_rules::Merges;
use lifeworld_storage::{ClaimFilter, Scope, Transaction};

use super::refresh::DERIVED_WITH;
use crate::Result;
use crate::view::{View, collect};

impl View<'_> {
    /// None also when they came from other rules, as after an upgrade, since a read never writes.
    pub fn stored_beliefs(&self) -> Result<Option<&Transaction<'_>>> {
        let Some(ledger) = self.stored() else { return Ok(None) };
        Ok((ledger.meta(DERIVED_WITH)? == Some(self.setup.belief_digest()?)).then_some(ledger))
    }

    /// Each name that another stands for, with that other.
    pub fn merges(&self) -> Result<Merges> {
        match self.stored_beliefs()? {
            Some(ledger) => Ok(Merges::from_iter(ledger.merged_names()?)),
            None => self.derive_merges(),
        }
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
        match self.stored_beliefs()? {
            Some(ledger) => ledger.for_each_fact(
                scope(&self.part_meant(&self.merges()?, subject, predicate)?),
                visit,
            ),
            None => self.derive_part(subject, predicate, |beliefs| {
                beliefs.facts.into_iter().try_for_each(&mut visit)
            }),
        }
    }

    pub fn beliefs(&self, subject: Option<&Name>, predicate: Option<&Name>) -> Result<Beliefs> {
        if self.stored_beliefs()?.is_some() {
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
        collect(|keep| match self.stored_beliefs()? {
            Some(ledger) => ledger.for_each_conflict_member(
                scope(&self.part_meant(&self.merges()?, subject, predicate)?),
                keep,
            ),
            None => self.derive_part(subject, predicate, |beliefs| {
                beliefs.conflicts.into_iter().try_for_each(&mut *keep)
            }),
        })
    }

    /// Derives from the claims alone, whatever is stored.
    pub fn derive_part(
        &self,
        subject: Option<&Name>,
        predicate: Option<&Name>,
        mut visit: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        let merges = self.derive_merges()?;
        let part = self.part_meant(&merges, subject, predicate)?;
        let wanted = scope(&part);
        let (subject, predicate) =
            if self.setup.pack()?.is_key_local() { (subject, predicate) } else { (None, None) };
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
