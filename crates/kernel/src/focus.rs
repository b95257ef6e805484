//! The part of a world that a question can read, so that the rest need not be loaded.

use std::collections::BTreeSet;

use lifeworld_core::{Beliefs, Claim, Name, RecordedClaim};
use lifeworld_datalog::compile::Pattern;
use lifeworld_datalog::demand::demand;
use lifeworld_datalog::program::{Program, RelationId};
use lifeworld_storage::ClaimFilter;

use crate::Result;
use crate::topic::Topics;
use crate::view::View;

/// A subject and a predicate, either of which may be any.
type Part = (Option<Name>, Option<Name>);

/// For stock relations by name, the parts that are read. The default reads everything.
#[derive(Default)]
pub struct Focus(Option<Vec<(String, Part)>>);

impl Focus {
    /// On what `wanted` can depend on.
    pub fn of(topics: Topics, program: &Program, wanted: &[RelationId]) -> Self {
        Self::on(program, &demand(program, wanted, &crate::feeds::fed(topics, program)).reads)
    }

    /// `reads` are those that the demand transformation found for `program`.
    pub fn on(program: &Program, reads: &[Pattern]) -> Self {
        let read = |Pattern { relation, columns }: &Pattern| {
            let relation = &program.relations[*relation];
            let constant = |name: &str| {
                let column = relation.columns.iter().position(|column| column.name == name)?;
                Some(Name::trusted(program.symbols.get(columns[column]? as usize)?.as_str()))
            };
            (relation.name.clone(), (constant("subject"), constant("predicate")))
        };
        Self(Some(
            reads.iter().filter(|read| program.is_library(read.relation)).map(read).collect(),
        ))
    }

    /// What is read of any of `relations`. No part lies within another.
    pub fn parts(&self, relations: &[&str]) -> Vec<Part> {
        let Some(reads) = &self.0 else { return vec![(None, None)] };
        let reads = reads.iter().filter(|read| relations.contains(&read.0.as_str()));
        let parts: BTreeSet<Part> = reads.map(|read| read.1.clone()).collect();
        let is_within_another = |part: &Part| {
            let wider = [(None, None), (part.0.clone(), None), (None, part.1.clone())];
            wider.iter().any(|wider| wider != part && parts.contains(wider))
        };
        parts.iter().filter(|part| !is_within_another(part)).cloned().collect()
    }
}

/// Only stored facts are indexed by predicate, so any other lookup by predicate alone passes over
/// the whole world. With more than so many, one pass serves all.
const MOST_PASSES: usize = 3;

/// The predicates that are read of every subject.
fn of_everyone(parts: &[Part]) -> impl Iterator<Item = &Name> {
    parts.iter().filter(|part| part.0.is_none()).filter_map(|part| part.1.as_ref())
}

impl View<'_> {
    /// The beliefs in `parts`, a batch at a time.
    pub fn beliefs_in(
        &self,
        parts: &[Part],
        mut take: impl FnMut(Beliefs) -> Result<()>,
    ) -> Result<()> {
        let predicates: BTreeSet<&Name> = of_everyone(parts).collect();
        let one_pass = predicates.len() > MOST_PASSES && self.stored_beliefs()?.is_none();
        if one_pass {
            let mut beliefs =
                Beliefs { facts: Vec::new(), conflicts: self.conflict_members(None, None)? };
            self.for_each_fact(None, None, |fact| {
                beliefs
                    .facts
                    .extend(Some(fact).filter(|fact| predicates.contains(&fact.predicate)));
                Ok(())
            })?;
            take(beliefs)?;
        }
        let mut rest = parts.iter().filter(|part| !one_pass || part.0.is_some());
        rest.try_for_each(|(subject, predicate)| {
            take(self.beliefs(subject.as_ref(), predicate.as_ref())?)
        })
    }

    /// The claims that are in `parts` or bear on the beliefs there, some perhaps twice.
    pub fn claims_behind(&self, parts: &[Part]) -> Result<Vec<RecordedClaim>> {
        let rivals = |predicate| self.setup.ontology.rival_group(predicate);
        let predicates: BTreeSet<Name> = of_everyone(parts).flat_map(rivals).collect();
        let is_wide = parts.contains(&(None, None)) || predicates.len() > MOST_PASSES;
        if is_wide || !self.setup.pack()?.is_key_local() {
            return self.claims(ClaimFilter::All);
        }
        let (merges, mut claims) = (self.merges()?, self.claims(ClaimFilter::SameAs)?);
        for predicate in &predicates {
            claims.extend(self.claims_read_as(None, Some(predicate))?);
        }
        for (subject, predicate) in parts {
            if let Some(subject) = subject {
                claims.extend(self.claims_about(&merges, subject, predicate.as_ref())?);
            }
        }
        // A marriage is judged on the spouse's side too, and so are its rivals there.
        let (ontology, mut fetched, mut seen) = (&self.setup.ontology, BTreeSet::new(), 0);
        for _ in 0..2 {
            let two_way =
                claims[seen..].iter().filter(|it| ontology.inverse(&it.claim.predicate).is_some());
            let readings = ontology.readings(Vec::from_iter(two_way.cloned()));
            seen = claims.len();
            for Claim { predicate, object, .. } in readings.into_iter().map(|it| it.claim) {
                if ontology.needs_other_side(&predicate)
                    && fetched.insert((object.clone(), predicate.clone()))
                {
                    claims.extend(self.claims_about(
                        &merges,
                        &object,
                        ontology.inverse(&predicate),
                    )?);
                }
            }
        }
        Ok(claims)
    }
}
