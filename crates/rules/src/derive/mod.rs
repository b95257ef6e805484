//! Claims in, beliefs out: the runs that keep a world's stored facts current.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{
    Beliefs, ClaimId, ConflictMember, Fact, Name, Ontology, RecordedClaim, Rivalry, Time,
};
use lifeworld_datalog::program::Program;
use lifeworld_datalog::value::Type::{self, Float, Number, Symbol};
use lifeworld_datalog::value::{Word, to_float, to_number};

use crate::load::STANDINGS;
use crate::pack::stock_relation;
use crate::{Deadline, Pack, Results, RulesError, Run};

#[cfg(test)]
mod model;
pub(crate) mod names;
#[cfg(test)]
mod tests;
pub(crate) mod trust;

/// Each name that was merged away, with the name that stands for it.
pub type Merges = BTreeMap<Name, Name>;

/// What beliefs depend on, besides the claims.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    pub ontology: &'a Ontology,
    pub merges: &'a Merges,
    /// The predicates whose conflicts policy forbids to resolve automatically.
    pub vetoed: &'a [Name],
    /// When to give up. It never changes a result.
    pub deadline: Option<Deadline>,
}

/// When a claim applies, once later claims have ended it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ClaimSpan {
    pub claim: ClaimId,
    pub valid_from: Time,
    pub valid_to: Time,
}

/// What follows from some claims.
#[derive(Default)]
pub struct Judged {
    pub beliefs: Beliefs,
    /// In the order of their claims' ids.
    pub spans: Vec<ClaimSpan>,
    /// Each subject and predicate with a question that several witnesses answer. Only the stock
    /// rules tell.
    pub polled: Vec<(Name, Name)>,
}

impl Pack {
    /// Those that follow from claims alone, under the stock ontology.
    pub fn merges<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
    ) -> Result<Merges, RulesError> {
        let mut run = Run::new(self.program());
        let claims = Vec::from_iter(claims);
        run.load_ontology(crate::stock_ontology())?;
        run.load_claims(claims.iter().copied())?;
        run.load_spellings(names::names_in(claims))?;
        let results = run.evaluate(&[stock_relation(self.program(), "merged")?])?;
        let pairs = results.read("merged", [Symbol; 2], |[name, into]| {
            Ok((results.name(name), results.name(into)))
        })?;
        Ok(pairs.into_iter().collect())
    }

    /// The facts and conflicts that follow from `claims`, sorted. While [`Self::is_key_local`], it is
    /// enough to give all the claims of some keys: a merged subject with a group of rival predicates.
    pub fn beliefs<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
    ) -> Result<Beliefs, RulesError> {
        let claims = Vec::from_iter(claims);
        let results =
            self.derive(claims.iter().copied(), context, &["belief", "conflict_member"])?;
        Ok(names::without_lent(results.beliefs()?, &claims, context))
    }

    /// The span of each claim that counts, by id. A fact's evidence is the claims of its statement
    /// whose spans overlap it; listing those for every fact could take quadratic space.
    pub fn spans<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
    ) -> Result<Vec<ClaimSpan>, RulesError> {
        self.derive(claims, context, &["claim_span"])?.spans()
    }

    /// The ids of the `claims` that a user's rule retracts, and perhaps of others that are retracted.
    pub fn retracted_by_rules<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
    ) -> Result<BTreeSet<ClaimId>, RulesError> {
        let is_derived = |program: &Program| {
            let retracted = program.library_relation("retracted");
            program.rules.iter().any(|it| Some(it.head.relation) == retracted)
        };
        if self.has_stock_beliefs() || !is_derived(self.program()) {
            return Ok(BTreeSet::new());
        }
        let results = self.derive(claims, context, &["retracted"])?;
        let ids = results.read("retracted", [Number], |[id]| Ok(ClaimId(to_number(id))))?;
        Ok(BTreeSet::from_iter(ids))
    }

    /// Beliefs and spans, from one evaluation.
    pub fn judge<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
    ) -> Result<Judged, RulesError> {
        let (claims, tells_polls) = (Vec::from_iter(claims), self.has_stock_beliefs());
        let mut wanted = vec!["belief", "conflict_member", "claim_span"];
        wanted.extend(tells_polls.then_some("_poll"));
        let results = self.derive(claims.iter().copied(), context, &wanted)?;
        let polled = tells_polls.then(|| {
            results.read("_poll", [Symbol, Symbol, Number], |[subject, predicate, _]| {
                Ok((results.name(subject), results.name(predicate)))
            })
        });
        Ok(Judged {
            beliefs: names::without_lent(results.beliefs()?, &claims, context),
            spans: results.spans()?,
            polled: polled.transpose()?.unwrap_or_default(),
        })
    }

    /// The predicates in one of the relations of `stock/beliefs/predicates.dl`, before any claim.
    pub fn predicates(
        &self,
        relation: &str,
        context: &Context<'_>,
    ) -> Result<BTreeSet<Name>, RulesError> {
        let results = self.derive([], context, &[relation])?;
        Ok(BTreeSet::from_iter(results.read(relation, [Symbol], |[it]| Ok(results.name(it)))?))
    }

    fn derive<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
        wanted: &[&str],
    ) -> Result<Results<'_>, RulesError> {
        let program = self.over_given_merges();
        let (mut run, mut predicates) = (Run::new(program).until(context.deadline), Vec::new());
        let claims = claims.into_iter().inspect(|&recorded| {
            let [_, predicate, _] = recorded.claim.own_names();
            predicates.extend((predicates.last() != Some(&predicate)).then_some(predicate));
        });
        if self.is_key_local() && !context.merges.is_empty() {
            // A world's merges may far outnumber these claims' names.
            let mut merges = Merges::new();
            run.load_claims(claims.inspect(|recorded| {
                let [subject, _, object] = recorded.claim.own_names();
                let names = [subject, object];
                let found = names.into_iter().filter_map(|name| context.merges.get_key_value(name));
                merges.extend(found.map(|(name, into)| (name.clone(), into.clone())));
            }))?;
            run.load_merges(&merges)?;
        } else {
            run.load_claims(claims)?;
            run.load_merges(context.merges)?;
        }
        if self.has_stock_beliefs() && !predicates.is_empty() {
            run.load_ontology_for(context.ontology, predicates)?;
        } else {
            run.load_ontology(context.ontology)?;
        }
        run.load_vetoes(context.vetoed)?;
        run.evaluate(
            &wanted
                .iter()
                .map(|name| stock_relation(program, name))
                .collect::<Result<Vec<_>, _>>()?,
        )
    }
}

impl Results<'_> {
    /// The relations `belief` and `conflict_member`, sorted.
    pub fn beliefs(&self) -> Result<Beliefs, RulesError> {
        let symbols = self.database().symbols();
        let unknown = |relation: &str, column: &str, word: Word| {
            RulesError::stock(
                relation,
                format!("has a row with the unknown {column} {:?}", symbols.text(word)),
            )
        };
        let standings = STANDINGS.map(|(standing, text)| (standing, symbols.find(text)));
        let columns =
            [Symbol, Symbol, Symbol, Number, Number, Number, Symbol, Float, Number, Number];
        let mut facts = self.read("belief", columns, |row| {
            let [
                subject,
                predicate,
                object,
                negated,
                from,
                to,
                standing,
                confidence,
                contested,
                observed,
            ] = row;
            let found = standings.iter().find(|known| known.1 == Some(standing));
            Ok(Fact {
                subject: self.name(subject),
                predicate: self.name(predicate),
                object: self.name(object),
                negated: negated != 0,
                valid_from: time(from),
                valid_to: time(to),
                standing: found.ok_or_else(|| unknown("belief", "standing", standing))?.0,
                confidence: to_float(confidence),
                contested: contested != 0,
                last_observed: time(observed),
            })
        })?;
        // Only a user's rules can give two facts one key. The longest is kept, and then the surest.
        let rest = |fact: &Fact| {
            Reverse((fact.valid_to, fact.confidence.to_bits(), fact.contested, fact.last_observed))
        };
        // They mostly come key by key, which this sort finds in one pass.
        let by_key =
            |a: &Fact, b: &Fact| (&a.subject, &a.predicate).cmp(&(&b.subject, &b.predicate));
        facts.sort_by(by_key);
        for key in facts.chunk_by_mut(|a, b| by_key(a, b).is_eq()) {
            key.sort_unstable_by(|a, b| {
                let in_full =
                    || a.sort_key().cmp(&b.sort_key()).then_with(|| rest(a).cmp(&rest(b)));
                a.valid_from.cmp(&b.valid_from).then_with(in_full)
            });
        }
        facts.dedup_by(|a, b| a.valid_from == b.valid_from && a.sort_key() == b.sort_key());

        let columns = [Symbol, Symbol, Symbol, Number, Number, Number, Symbol, Symbol, Number];
        let mut conflicts = self.read("conflict_member", columns, |row| {
            let [subject, predicate, object, negated, from, to, rivalry, rival, high_impact] = row;
            Ok(ConflictMember {
                subject: self.name(subject),
                predicate: self.name(predicate),
                object: self.name(object),
                negated: negated != 0,
                valid_from: time(from),
                valid_to: time(to),
                rivalry: match symbols.text(rivalry) {
                    "values" => Rivalry::Values,
                    "denial" => Rivalry::Denial,
                    "exclusion" => Rivalry::Exclusion(self.name(rival)),
                    _ => return Err(unknown("conflict_member", "rivalry", rivalry)),
                },
                high_impact: high_impact != 0,
            })
        })?;
        conflicts.sort_unstable();
        // Likewise for members, of which the longest comes last.
        conflicts.dedup_by(|later, kept| {
            let (valid_to, high_impact) = (later.valid_to, later.high_impact);
            let longer = ConflictMember { valid_to, high_impact, ..kept.clone() };
            (longer == *later).then(|| *kept = longer).is_some()
        });
        Ok(Beliefs { facts, conflicts })
    }

    fn spans(&self) -> Result<Vec<ClaimSpan>, RulesError> {
        let mut spans = self.read("claim_span", [Number; 3], |[claim, from, to]| {
            Ok(ClaimSpan {
                claim: ClaimId(to_number(claim)),
                valid_from: time(from),
                valid_to: time(to),
            })
        })?;
        spans.sort_unstable();
        Ok(spans)
    }

    /// The rows of a stock relation, which a replaced file may have declared otherwise.
    pub(crate) fn read<const N: usize, T>(
        &self,
        relation: &str,
        types: [Type; N],
        convert: impl Fn([Word; N]) -> Result<T, RulesError>,
    ) -> Result<Vec<T>, RulesError> {
        let id = stock_relation(self.program(), relation)?;
        if !self.program().relations[id].columns.iter().map(|column| column.ty).eq(types) {
            let types = types.map(Type::name).join(", ");
            return Err(RulesError::stock(
                relation,
                format!("must have columns of the types {types}"),
            ));
        }
        let rows = self.database().rows(id);
        let mut converted = Vec::with_capacity(rows.len());
        for &row in rows.words().as_chunks::<N>().0 {
            converted.push(convert(row)?);
        }
        Ok(converted)
    }
}

fn time(word: Word) -> Time {
    Time::from_micros(to_number(word))
}
