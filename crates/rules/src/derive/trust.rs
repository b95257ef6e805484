//! Learning whom to trust: the runs of `stock/beliefs/trust.dl`.

use lifeworld_core::{LearntTrust, Name, Ontology, RecordedClaim, SourceRecord};
use lifeworld_datalog::value::Type::{Float, Number, Symbol};
use lifeworld_datalog::value::{to_float, to_number};

use super::Context;
use crate::pack::stock_relation;
use crate::{Datum, Pack, RulesError, Run};

/// A row of `poll_answer`: what one witness said to a question that others answered too.
#[derive(Clone, Debug)]
pub struct PollAnswer {
    subject: Name,
    predicate: Name,
    occasion: i64,
    witness: Name,
    object: Name,
    confirmed: bool,
}

impl PollAnswer {
    fn row(&self) -> [Datum<'_>; 6] {
        let Self { subject, predicate, occasion, witness, object, confirmed } = self;
        let (occasion, confirmed) = ((*occasion).into(), (*confirmed).into());
        [subject.into(), predicate.into(), occasion, witness.into(), object.into(), confirmed]
    }
}

impl Pack {
    /// As with [`Self::beliefs`], whole keys may be given apart.
    pub fn poll_answers<'a>(
        &self,
        claims: impl IntoIterator<Item = &'a RecordedClaim>,
        context: &Context<'_>,
    ) -> Result<Vec<PollAnswer>, RulesError> {
        let own = claims.into_iter().filter(|it| !it.claim.is_lent());
        let results = self.derive(own, context, &["poll_answer"])?;
        let columns = [Symbol, Symbol, Number, Symbol, Symbol, Number];
        results.read(
            "poll_answer",
            columns,
            |[subject, predicate, occasion, witness, object, confirmed]| {
                Ok(PollAnswer {
                    subject: results.name(subject),
                    predicate: results.name(predicate),
                    occasion: to_number(occasion),
                    witness: results.name(witness),
                    object: results.name(object),
                    confirmed: confirmed != 0,
                })
            },
        )
    }

    /// It starts from nothing, whatever `ontology` has learnt before.
    pub fn learn_trust(
        &self,
        answers: &[PollAnswer],
        ontology: &Ontology,
    ) -> Result<LearntTrust, RulesError> {
        let mut learnt = LearntTrust { answers: answers.len(), ..LearntTrust::default() };
        if answers.is_empty() {
            return Ok(learnt);
        }
        let whole = self.over_given_merges();
        let [given, record, rounds] =
            ["poll_answer", "source_record", "_trust_rounds"].map(|it| stock_relation(whole, it));
        let (program, wanted) = (whole.given(&[given?]), [record?, rounds?]);
        let mut ontology = Ontology { learnt_trust: learnt.by_source(), ..ontology.clone() };
        for round in 0.. {
            let mut run = Run::new(&program);
            run.load_ontology(&ontology)?;
            run.insert("poll_answer", answers.iter().map(PollAnswer::row))?;
            let results = run.evaluate(&wanted)?;
            let most = results.read("_trust_rounds", [Number], |[most]| Ok(to_number(most)))?;
            let most = most.into_iter().max().unwrap_or(0);
            if most > 0 {
                let columns = [Symbol, Number, Number, Float];
                let records =
                    results.read("source_record", columns, |[source, claims, agreed, trust]| {
                        let [claims, agreed] =
                            [claims, agreed].map(|it| to_number(it).max(0) as usize);
                        Ok((
                            results.name(source),
                            SourceRecord { claims, agreed, trust: to_float(trust) },
                        ))
                    })?;
                learnt.sources = records.into_iter().collect();
            }
            let before = std::mem::replace(&mut ontology.learnt_trust, learnt.by_source());
            if round + 1 >= most || before == ontology.learnt_trust {
                break;
            }
        }
        Ok(learnt)
    }
}
