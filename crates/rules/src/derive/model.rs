//! docs/beliefs.md as a slow, direct program: every pair of claims, one instant at a time.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::{
    Cardinality, Claim, Name, Ontology, RecordedClaim, Rivalry, SAME_AS, Standing, Time,
};

use super::Merges;

/// Subject, predicate, object, and whether it is denied.
pub type Statement = (Name, Name, Name, bool);

/// How a statement stands at one instant.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub standing: Standing,
    /// In ten-thousandths. Left out for a retracted statement, whose figure covers a whole run.
    pub confidence: Option<i64>,
    /// Its groups of believed rivals, and whether each is of high impact.
    pub conflicts: BTreeSet<(Rivalry, bool)>,
}

pub struct Model<'a> {
    ontology: &'a Ontology,
    vetoed: &'a [Name],
    /// Merged and ended.
    live: Vec<Claim>,
    retracted: Vec<Claim>,
}

pub fn merges(claims: &[RecordedClaim]) -> Merges {
    let links: Vec<&Claim> = claims
        .iter()
        .filter(|it| it.retraction.is_none() && it.claim.predicate == SAME_AS)
        .map(|it| &it.claim)
        .collect();
    let pair = |claim: &Claim| BTreeSet::from([claim.subject.clone(), claim.object.clone()]);
    let mut classes: Vec<BTreeSet<Name>> = Vec::new();
    for link in &links {
        let denied = links
            .iter()
            .any(|it| it.negated && pair(it) == pair(link) && it.observed_at >= link.observed_at);
        if !denied && (link.confirmed || link.confidence >= 0.8) {
            let touched: Vec<_> =
                classes.extract_if(.., |class| !class.is_disjoint(&pair(link))).collect();
            classes.push(touched.into_iter().flatten().chain(pair(link)).collect());
        }
    }
    let entries = classes
        .iter()
        .flat_map(|class| class.iter().skip(1).zip(std::iter::repeat(class.first().unwrap())));
    entries.map(|(name, smallest)| (name.clone(), smallest.clone())).collect()
}

impl<'a> Model<'a> {
    pub fn new(claims: &[RecordedClaim], ontology: &'a Ontology, vetoed: &'a [Name]) -> Self {
        let merges = merges(claims);
        let mut model = Self { ontology, vetoed, live: Vec::new(), retracted: Vec::new() };
        for recorded in claims.iter().filter(|it| it.claim.predicate != SAME_AS) {
            let mut claim = recorded.claim.clone();
            for name in [&mut claim.subject, &mut claim.object] {
                *name = merges.get(name).unwrap_or(name).clone();
            }
            if ontology.predicate(&claim.predicate).cardinality() == Cardinality::Fixed {
                (claim.valid_from, claim.valid_to) = (Time::BEGINNING, Time::FOREVER);
            }
            if recorded.retraction.is_some() { &mut model.retracted } else { &mut model.live }
                .push(claim);
        }
        model.live = model
            .live
            .iter()
            .map(|claim| Claim { valid_to: model.end(claim), ..claim.clone() })
            .collect();
        model
    }

    /// The kind of rivalry as `a` sees it, and whether its impact is high.
    fn rivalry(&self, a: &Statement, b: &Statement) -> Option<(Rivalry, bool)> {
        let (of_a, of_b) = (self.ontology.predicate(&a.1), self.ontology.predicate(&b.1));
        let affirmed = !a.3 && !b.3;
        let kind = match (a.0 == b.0, a.1 == b.1, a.2 == b.2) {
            (true, true, true) if a.3 != b.3 => Rivalry::Denial,
            (true, true, false) if affirmed && of_a.cardinality() != Cardinality::Many => {
                Rivalry::Values
            }
            (true, false, true)
                if affirmed
                    && (of_a.excludes().contains(&b.1) || of_b.excludes().contains(&a.1)) =>
            {
                Rivalry::Exclusion(b.1.clone())
            }
            _ => return None,
        };
        let vetoed = self.vetoed.contains(&a.1) || self.vetoed.contains(&b.1);
        Some((kind, vetoed || of_a.is_high_impact() || of_b.is_high_impact()))
    }

    fn overruled(&self, claim: &Claim, at: Time) -> bool {
        self.live.iter().any(|judge| {
            let later = judge.observed_at > claim.observed_at
                || judge.observed_at == claim.observed_at && !claim.confirmed;
            judge.confirmed
                && later
                && covers(judge, at)
                && self.rivalry(&statement(claim), &statement(judge)).is_some()
        })
    }

    /// Called while `live` is still as written.
    fn end(&self, claim: &Claim) -> Time {
        if claim.valid_to != Time::FOREVER {
            return claim.valid_to;
        }
        let own = statement(claim);
        let overall = corroborated(self.live.iter().filter(|other| statement(other) == own));
        let mut end = Time::FOREVER;
        for other in &self.live {
            let too_weak = !other.confirmed && overall - points(other.confidence) > 3000;
            if too_weak || self.overruled(other, other.valid_from) {
                continue;
            }
            let succeeds = self
                .rivalry(&own, &statement(other))
                .is_some_and(|(_, high)| !high || other.confirmed);
            if succeeds && other.valid_from > claim.valid_from {
                end = end.min(other.valid_from);
            }
            if statement(other) == own
                && covers(other, claim.valid_from)
                && claim.observed_at < other.valid_to
            {
                end = end.min(other.valid_to);
            }
        }
        end
    }

    pub fn at(&self, time: Time) -> BTreeMap<Statement, Verdict> {
        let verdict =
            |standing, confidence| Verdict { standing, confidence, conflicts: BTreeSet::new() };
        let mut verdicts = BTreeMap::new();
        for claim in self.retracted.iter().filter(|claim| covers(claim, time)) {
            verdicts.insert(statement(claim), verdict(Standing::Retracted, None));
        }
        let mut remaining: BTreeMap<Statement, Vec<&Claim>> = BTreeMap::new();
        for claim in self.live.iter().filter(|claim| covers(claim, time)) {
            if self.overruled(claim, time) {
                let best = verdicts
                    .get(&statement(claim))
                    .and_then(|it| it.confidence)
                    .max(Some(points(claim.confidence)));
                verdicts.insert(statement(claim), verdict(Standing::Superseded, best));
            } else {
                remaining.entry(statement(claim)).or_default().push(claim);
            }
        }

        let sure = |it: &Statement| corroborated(remaining[it].iter().copied());
        let rank =
            |it: &Statement| (remaining[it].iter().map(|claim| claim.observed_at).max(), sure(it));
        let doubts = |it: &Statement, rival: &Statement| {
            let weak_enough =
                self.rivalry(it, rival).is_some_and(|(_, high)| !high || sure(it) < 2000);
            weak_enough
                && sure(rival) - sure(it) > 3000
                && remaining[it].iter().all(|claim| !claim.confirmed)
        };
        let credible: Vec<_> = remaining
            .keys()
            .filter(|it| !remaining.keys().any(|rival| doubts(it, rival)))
            .collect();
        let supersedes = |it, rival| {
            self.rivalry(it, rival).is_some_and(|(_, high)| !high) && rank(rival) > rank(it)
        };
        let left: Vec<_> = credible
            .iter()
            .filter(|it| !credible.iter().any(|rival| supersedes(it, rival)))
            .collect();
        for it in remaining.keys() {
            let mut outcome = verdict(Standing::Believed, Some(sure(it)));
            if !credible.contains(&it) {
                outcome.standing = Standing::Hypothesis;
            } else if !left.contains(&&it) {
                outcome.standing = Standing::Superseded;
            } else {
                outcome.conflicts.extend(left.iter().filter_map(|rival| self.rivalry(it, rival)));
            }
            verdicts.insert(it.clone(), outcome);
        }
        verdicts
    }
}

fn statement(claim: &Claim) -> Statement {
    (claim.subject.clone(), claim.predicate.clone(), claim.object.clone(), claim.negated)
}

fn covers(claim: &Claim, time: Time) -> bool {
    claim.valid_from <= time && time < claim.valid_to
}

pub fn points(confidence: f64) -> i64 {
    (confidence * 10_000.0).round() as i64
}

fn corroborated<'a>(claims: impl Iterator<Item = &'a Claim>) -> i64 {
    let mut best: BTreeMap<&Name, f64> = BTreeMap::new();
    for claim in claims {
        let entry = best.entry(&claim.source).or_default();
        *entry = entry.max(claim.confidence);
    }
    points(1.0 - best.values().map(|confidence| 1.0 - confidence).product::<f64>())
}
