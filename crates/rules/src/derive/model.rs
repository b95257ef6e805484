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
    live: Vec<Said>,
    retracted: Vec<Claim>,
}

const UNNAMED: &str = "import";
const DEFAULT_TRUST: f64 = 0.8;
const VOTE_MARGIN: f64 = 2.25;
const UNDATED_MARGIN: f64 = 1.5;
const LEAST_SHARE: f64 = 0.01;
const CONFIRMED_VOTES: f64 = 2.25;
/// In ten-thousandths.
const DOUBT_MARGIN: i64 = 3000;
const HIGH_IMPACT_DOUBT: i64 = 2000;

/// A claim, and who stands behind it.
#[derive(Clone)]
struct Said {
    claim: Claim,
    statement: Statement,
    witness: Name,
    by_role: bool,
}

/// All that one witness says for one statement at one instant.
struct Word<'a> {
    statement: &'a Statement,
    witness: &'a Name,
    confidence: f64,
    observed: Time,
    /// The latest observation among the claims that state their start.
    dated: Time,
    confirmed: bool,
}

/// What makes two statements rivals. All statements with one such group are rivals of each other.
#[derive(Clone, PartialEq)]
struct Group {
    /// As the first of the two sees it.
    kind: Rivalry,
    high: bool,
    vetoed: bool,
    fixed: bool,
    half_life: f64,
}

impl Group {
    fn fades(&self) -> bool {
        !self.high && !self.fixed
    }

    fn lets_revise(&self, witness: &Name) -> bool {
        !self.high || !self.vetoed && *witness != UNNAMED
    }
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
            if recorded.retraction.is_some() {
                model.retracted.push(claim);
                continue;
            }
            let role = recorded.recorded.role.clone().filter(|_| !claim.confirmed);
            let source =
                if claim.confirmed { Name::trusted(UNNAMED) } else { claim.source.clone() };
            let (statement, by_role) = (statement(&claim), role.is_some());
            model.live.push(Said { claim, statement, witness: role.unwrap_or(source), by_role });
        }
        let ends = Vec::from_iter(model.live.iter().map(|said| model.end(said)));
        model.live.iter_mut().zip(ends).for_each(|(said, end)| said.claim.valid_to = end);
        model
    }

    fn rivalry(&self, a: &Statement, b: &Statement) -> Option<Group> {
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
        Some(Group {
            kind,
            high: vetoed || of_a.is_high_impact() || of_b.is_high_impact(),
            vetoed,
            fixed: [of_a, of_b].iter().any(|it| it.cardinality() == Cardinality::Fixed),
            half_life: of_a.half_life_days().min(of_b.half_life_days()),
        })
    }

    fn trust(&self, witness: &Name, confirmed: bool) -> f64 {
        let stated = self.ontology.sources.get(witness).and_then(|it| it.trust);
        let known = stated.or(self.ontology.learnt_trust.get(witness).copied());
        known.filter(|_| !confirmed).unwrap_or(DEFAULT_TRUST)
    }

    fn discounted(&self, confidence: f64, witness: &Name, confirmed: bool) -> f64 {
        confidence * (self.trust(witness, confirmed) / DEFAULT_TRUST).min(1.0)
    }

    /// The groups in which a confirmed rival covers `at`, each with whether it has the last word.
    fn rulings(&self, said: &Said, at: Time) -> Vec<(Group, bool)> {
        let judges = self.live.iter().filter(|it| it.claim.confirmed && covers(&it.claim, at));
        let ruling = |judge: &Said| {
            let [theirs, own] = [judge, said].map(|it| it.claim.observed_at);
            let is_later = theirs > own || theirs == own && !said.claim.confirmed;
            Some((self.rivalry(&said.statement, &judge.statement)?, is_later))
        };
        judges.filter_map(ruling).collect()
    }

    fn is_overruled(&self, said: &Said, at: Time) -> bool {
        self.rulings(said, at).iter().any(|ruling| ruling.1)
    }

    /// Those in which it is overruled, or is a role's contradiction of the user.
    fn barred_in(&self, said: &Said, at: Time) -> Vec<Group> {
        let bars = |(group, is_later): &(Group, bool)| {
            *is_later || said.by_role && (group.fixed || group.kind != Rivalry::Values)
        };
        self.rulings(said, at).into_iter().filter(bars).map(|ruling| ruling.0).collect()
    }

    /// Called while `live` is still as written.
    fn end(&self, said: &Said) -> Time {
        let own = &said.claim;
        if own.valid_to != Time::FOREVER {
            return own.valid_to;
        }
        let unnamed =
            self.live.iter().filter(|it| it.witness == UNNAMED && it.statement == said.statement);
        let surest_unnamed = unnamed.map(|it| it.claim.confidence).fold(0.0, f64::max);
        let confidence = if said.witness == UNNAMED { surest_unnamed } else { own.confidence };
        let own_sure = points(self.discounted(confidence, &said.witness, own.confirmed));
        let floor = if said.witness == UNNAMED { i64::MIN } else { own_sure.min(5000) };
        let needed = floor.max(own_sure - DOUBT_MARGIN);
        let is_untouchable = own.confirmed && own.observed_at == Time::BEGINNING;
        let is_alone = |at: Time| {
            !self.live.iter().any(|it| {
                (&it.statement, it.claim.valid_to) == (&said.statement, Time::FOREVER)
                    && (it.claim.valid_from..it.claim.observed_at).contains(&at)
                    && it.witness != said.witness
            })
        };

        // The first change in each group, which may have come before it spoke.
        let mut changes = BTreeMap::new();
        let mut end = Time::FOREVER;
        for other in
            self.live.iter().filter(|it| self.barred_in(it, it.claim.valid_from).is_empty())
        {
            let (theirs, is_own) = (&other.claim, other.witness == said.witness);
            let sure = points(self.discounted(theirs.confidence, &other.witness, false));
            let is_certain = theirs.confirmed || sure >= 10_000 - DOUBT_MARGIN;
            if let Some(group) = self.rivalry(&said.statement, &other.statement) {
                let is_dated = !theirs.start_assumed;
                let is_credible = theirs.confirmed || !is_untouchable && sure >= needed;
                let is_news = theirs.confirmed || is_dated && !group.high;
                let is_revision = is_own && (theirs.confirmed || group.lets_revise(&said.witness));
                let is_likely =
                    is_dated && said.witness != UNNAMED && points(theirs.confidence) >= 5000;
                let ends_it = if is_likely && is_revision {
                    true
                } else if theirs.valid_from >= own.observed_at {
                    is_credible && (is_news || is_revision)
                } else {
                    let spoke_later = theirs.confirmed || theirs.observed_at >= own.observed_at;
                    is_dated && (is_credible && is_revision || is_news && is_certain && spoke_later)
                };
                if is_dated && is_credible && is_news && theirs.valid_from > own.valid_from {
                    let first = changes.entry(group.kind).or_insert(Time::FOREVER);
                    *first = theirs.valid_from.min(*first);
                }
                if ends_it && theirs.valid_from > own.valid_from {
                    end = end.min(theirs.valid_from);
                }
            }
            let is_meant = said.witness != UNNAMED
                || points(theirs.confidence) >= points(surest_unnamed) - DOUBT_MARGIN;
            if other.statement == said.statement
                && (is_certain || is_own && is_meant)
                && !(other.by_role && own.confirmed)
                && covers(theirs, own.valid_from)
                && own.observed_at < theirs.valid_to
            {
                end = end.min(theirs.valid_to);
            }
        }
        changes.into_values().filter(|&at| is_alone(at)).fold(end, Time::min)
    }

    pub fn at(&self, time: Time) -> BTreeMap<Statement, Verdict> {
        let mut verdicts = BTreeMap::new();
        let mut give = |statement: &Statement, standing, confidence| {
            let verdict = Verdict { standing, confidence, conflicts: BTreeSet::new() };
            verdicts.insert(statement.clone(), verdict);
        };
        for claim in self.retracted.iter().filter(|claim| covers(claim, time)) {
            give(&statement(claim), Standing::Retracted, None);
        }
        let mut by_statement = BTreeMap::<_, Vec<&Said>>::new();
        for said in self.live.iter().filter(|it| covers(&it.claim, time)) {
            by_statement.entry(&said.statement).or_default().push(said);
        }

        let mut words = Vec::new();
        for (statement, claims) in by_statement {
            let surest = claims.iter().map(|it| points(it.claim.confidence)).max();
            let bars_all = |group| claims.iter().all(|it| self.barred_in(it, time).contains(group));
            if claims.iter().all(|it| self.is_overruled(it, time)) {
                give(statement, Standing::Superseded, surest);
            } else if self.barred_in(claims[0], time).iter().any(bars_all) {
                give(statement, Standing::Hypothesis, surest);
            } else {
                let counts = |it: &&Said| it.witness != UNNAMED || !self.is_overruled(it, time);
                words.extend(words_of(claims.iter().copied().filter(counts)));
            }
        }

        let (meant, doubted): (Vec<_>, Vec<_>) =
            words.iter().partition(|word| !words.iter().any(|other| self.doubts_own(word, other)));
        let (last, revised): (Vec<&Word>, Vec<_>) =
            meant.iter().partition(|word| !meant.iter().any(|other| self.revises(word, other)));
        for word in doubted.iter().chain(&revised) {
            let same = |it: &&&Word| it.statement == word.statement;
            let surest =
                doubted.iter().chain(&revised).filter(same).map(|it| points(it.confidence)).max();
            let was_revised = revised.iter().any(|it| same(&it));
            give(
                word.statement,
                if was_revised { Standing::Superseded } else { Standing::Hypothesis },
                surest,
            );
        }

        let mut sides = BTreeMap::<_, Vec<&Word>>::new();
        last.into_iter().for_each(|word| sides.entry(word.statement).or_default().push(word));
        verdicts.extend(self.weigh(&Vec::from_iter(sides.into_values().map(Side))));
        verdicts
    }

    fn own_rivalry(&self, word: &Word, other: &Word) -> Option<Group> {
        self.rivalry(word.statement, other.statement).filter(|_| word.witness == other.witness)
    }

    fn doubts_own(&self, word: &Word, other: &Word) -> bool {
        let (own, theirs) = (points(word.confidence), points(other.confidence));
        let may = |group: Group| group.lets_revise(word.witness) || own < HIGH_IMPACT_DOUBT;
        !word.confirmed
            && theirs - own > DOUBT_MARGIN
            && self.own_rivalry(word, other).is_some_and(may)
    }

    fn revises(&self, word: &Word, other: &Word) -> bool {
        let rank = |it: &Word| (it.observed, points(it.confidence));
        !(word.confirmed && word.observed == Time::BEGINNING)
            && rank(other) > rank(word)
            && self.own_rivalry(word, other).is_some_and(|group| group.lets_revise(word.witness))
    }

    /// Before any fading.
    fn full_weight(&self, word: &Word) -> f64 {
        let credit = (self.trust(word.witness, word.confirmed) * word.confidence).max(0.0001);
        credit.powf(2.5) * if word.confirmed { CONFIRMED_VOTES } else { 1.0 }
    }

    /// The natural logarithm of a side's weight, relative to the start of 1970. Its words with no
    /// date count as observed at `undated_at`.
    fn log_weight(&self, side: &Side, group: &Group, undated_at: Time) -> f64 {
        let each = Vec::from_iter(side.0.iter().map(|word| {
            let observed =
                if word.observed == Time::BEGINNING { undated_at } else { word.observed };
            let days = (observed.micros() as f64 / Time::DAY as f64).max(-5e6);
            let halvings = if group.fades() { days / group.half_life } else { 0.0 };
            self.full_weight(word).ln() + 2.5 * halvings * 2_f64.ln()
        }));
        let most = each.iter().copied().fold(f64::MIN, f64::max);
        most + each.iter().map(|it| (it - most).exp()).sum::<f64>().ln()
    }

    fn weigh(&self, sides: &[Side]) -> Vec<(Statement, Verdict)> {
        let meeting = |a: &Side, b: &Side| self.rivalry(a.statement(), b.statement());
        let sure = |side: &Side| {
            corroborated(
                side.0.iter().map(|it| self.discounted(it.confidence, it.witness, it.confirmed)),
            )
        };
        let is_doubted = |side: &Side| {
            let doubts = |rival: &Side| {
                let may = |group: Group| !group.high || sure(side) < HIGH_IMPACT_DOUBT;
                meeting(side, rival).is_some_and(may) && sure(rival) - sure(side) > DOUBT_MARGIN
            };
            !side.is_confirmed() && sides.iter().any(doubts)
        };
        // Each group in which a side stands for a vote, with the rivals that do too.
        let polls = |side: &Side| {
            let groups = sides.iter().filter_map(|rival| meeting(side, rival));
            let poll = |group: Group| {
                let is_in =
                    |it: &&Side| !is_doubted(it) && meeting(side, it).as_ref() == Some(&group);
                let mut rivals = Vec::from_iter(sides.iter().filter(is_in));
                let is_named = side.is_named() || rivals.iter().any(|it| it.is_named());
                rivals.retain(|it| it.votes());
                (is_named && !group.high && side.votes() && !is_doubted(side))
                    .then_some((group, rivals))
            };
            Vec::from_iter(groups.filter_map(poll))
        };
        let undated_weight = |side: &Side| {
            let undated = side.0.iter().filter(|it| it.observed == Time::BEGINNING);
            undated.map(|it| self.full_weight(it)).sum::<f64>()
        };
        // Of a `rival` against `side`, in one of the latter's groups.
        let ratio = |rival: &Side, side: &Side, group: &Group| {
            let rivals = sides.iter().filter(|it| meeting(side, it).as_ref() == Some(group));
            let all = rivals.chain([side]);
            let latest = all.clone().filter(|it| !is_doubted(it)).map(Side::observed).max();
            let least = LEAST_SHARE * all.map(undated_weight).sum::<f64>();
            let [theirs, own] = [rival, side].map(|it| {
                let at = latest.filter(|_| undated_weight(it) >= least);
                self.log_weight(it, group, at.unwrap_or(Time::BEGINNING))
            });
            (theirs - own).exp()
        };
        let is_outvoted = |side: &Side| {
            polls(side).iter().any(|(group, rivals)| {
                let is_safe = group.fixed && side.is_confirmed();
                !is_safe
                    && rivals.iter().any(|rival| ratio(rival, side, group) >= VOTE_MARGIN * 0.99999)
            })
        };
        let gives_way = |side: &Side| {
            let is_news =
                |rival: &Side| side.dated() == Time::BEGINNING && rival.dated() > side.observed();
            let has_the_only_date = |rival: &Side, group: &Group| {
                group.fades()
                    && side.observed() == Time::BEGINNING
                    && rival.observed() != Time::BEGINNING
                    && ratio(rival, side, group) * UNDATED_MARGIN >= 0.99999
            };
            !side.is_confirmed()
                && !is_outvoted(side)
                && polls(side).iter().any(|(group, rivals)| {
                    let mut close = rivals.iter().filter(|it| !is_outvoted(it));
                    close.any(|it| is_news(it) || has_the_only_date(it, group))
                })
        };
        let is_beaten = |side: &Side| is_outvoted(side) || gives_way(side);
        let kept = |side: &Side| if gives_way(side) { VOTE_MARGIN.powi(-2) } else { 1.0 };

        let verdict = |side: &Side| {
            let mut confidence = corroborated(side.0.iter().map(|it| it.confidence));
            for (group, rivals) in polls(side) {
                let others = rivals.iter().map(|it| ratio(it, side, &group) * kept(it));
                let share = kept(side) / (kept(side) + others.sum::<f64>());
                confidence = confidence.min(points(share.max(LEAST_SHARE)));
            }
            let (mut standing, mut conflicts) = (Standing::Believed, BTreeSet::new());
            if is_doubted(side) {
                (standing, confidence) = (Standing::Hypothesis, confidence.min(sure(side)));
            } else if is_beaten(side) {
                standing = Standing::Superseded;
            } else {
                let left = sides.iter().filter(|it| !is_doubted(it) && !is_beaten(it));
                conflicts
                    .extend(left.filter_map(|it| meeting(side, it)).map(|it| (it.kind, it.high)));
            }
            (
                side.statement().clone(),
                Verdict { standing, confidence: Some(confidence), conflicts },
            )
        };
        sides.iter().map(verdict).collect()
    }
}

/// The last words for one statement.
struct Side<'a>(Vec<&'a Word<'a>>);

impl Side<'_> {
    fn statement(&self) -> &Statement {
        self.0[0].statement
    }

    fn observed(&self) -> Time {
        self.0.iter().map(|it| it.observed).max().unwrap()
    }

    fn dated(&self) -> Time {
        self.0.iter().map(|it| it.dated).max().unwrap()
    }

    fn is_confirmed(&self) -> bool {
        self.0.iter().any(|it| it.confirmed)
    }

    fn is_named(&self) -> bool {
        self.0.iter().any(|it| *it.witness != UNNAMED)
    }

    fn votes(&self) -> bool {
        !self.is_confirmed() || self.observed() != Time::BEGINNING
    }
}

/// One for each witness of one statement's claims.
fn words_of<'a>(claims: impl Iterator<Item = &'a Said>) -> Vec<Word<'a>> {
    let mut words = BTreeMap::new();
    for Said { claim, statement, witness, .. } in claims {
        let [observed, dated] = [Time::BEGINNING; 2];
        let word = Word { statement, witness, confidence: 0.0, observed, dated, confirmed: false };
        let word = words.entry(witness).or_insert(word);
        word.confidence = word.confidence.max(claim.confidence);
        word.observed = word.observed.max(claim.observed_at);
        word.confirmed |= claim.confirmed;
        if !claim.start_assumed && claim.valid_from != Time::BEGINNING {
            word.dated = word.dated.max(claim.observed_at);
        }
    }
    words.into_values().collect()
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

fn corroborated(confidences: impl Iterator<Item = f64>) -> i64 {
    points(1.0 - confidences.map(|confidence| 1.0 - confidence).product::<f64>())
}
