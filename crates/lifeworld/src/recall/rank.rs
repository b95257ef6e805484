//! Scoring the gathered items: BM25 for their own words, and a share of what lies next to them, in
//! a conversation or in the graph.
//!
//! BM25's size of the collection and mean length are constants here. The true ones would tell a role
//! how much is hidden from it.

use std::collections::BTreeMap;
use std::ops::Range;

use lifeworld_core::{NOTE, Name, Order as _, RecordedClaim, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_storage::Shelf;

use super::english;
use super::item::{Item, Terms};
use super::question::{Concept, Question, all_of, any_of};
use super::search::{Found, MOST_A_LOOKUP, Search};
use super::terms::{name_terms, words};
use crate::Result;

const COLLECTION: f64 = 400.0;
const USUAL_LENGTH: f64 = 16.0;
const K1: f64 = 1.0;
const B: f64 = 0.3;

/// What the two turns after a match and the two before it get of its score.
const AFTER: [f64; 2] = [0.4, 0.35];
const BEFORE: [f64; 2] = [0.25, 0.15];
/// The turn after a question is likely to be its answer.
const ANSWER: f64 = 0.8;
/// What every turn of a conversation gets of its best match for each concept.
const CONVERSATION: f64 = 0.2;
/// Moments that are further apart belong to different conversations.
const PAUSE: i64 = Time::HOUR;
/// The turns around this many of the best matches are read.
const TURNS_FOLLOWED: usize = 30;

/// What a fact gets of the score of the one that leads to it.
const STEP: f64 = 0.9;
const STEPS: usize = 2;
const FACTS_FOLLOWED: usize = 6;

/// What it is worth to be from the time that was asked about, as much as a fairly rare word.
pub const IN_PERIOD: f64 = 2.0;
/// A statement has no conversation to add to its score, and no words to spare.
const STATEMENT: f64 = 2.0;
/// For being said by, or about, someone whom the question names.
const NAMED: f64 = 1.5;

/// What is left of a match on a relation that holds the other way round than was asked.
const REVERSED: f64 = 0.1;

/// How an item came by its score.
#[derive(Clone, Default)]
pub struct Score {
    /// For each concept, and last for the meaning of the whole, what its own words earn.
    own: Vec<f64>,
    /// The most that it gets from one neighbour, and from all of them.
    best_near: Vec<f64>,
    all_near: Vec<f64>,
    /// For the concepts that name who spoke, which says nothing of the turns around.
    people: f64,
    is_named: bool,
    pub total: f64,
    /// The words of the question that it has.
    pub matched: Vec<String>,
    pub is_alike: bool,
    /// It is about whoever "I" or "my" in the question means.
    pub is_mine: bool,
    /// The fact that leads to it.
    pub through: Option<i64>,
}

impl Score {
    /// Whether that is all that it has of the question.
    pub fn is_only_mine(&self) -> bool {
        self.is_mine && self.matched.len() == 1 && self.through.is_none() && !self.is_alike
    }

    fn direct(&self) -> f64 {
        self.own.iter().sum()
    }

    fn receive(&mut self, from: &[f64], share: f64) {
        for (place, value) in from.iter().enumerate() {
            self.best_near[place] = self.best_near[place].max(share * value);
            self.all_near[place] += share * value;
        }
    }

    /// For each concept, the better of its own and the best that it was given.
    fn covered(&self) -> Vec<f64> {
        self.own.iter().zip(&self.best_near).map(|(own, near)| own.max(*near)).collect()
    }
}

pub struct Ranking<'a, 's> {
    pub search: &'a mut Search<'s>,
    question: &'a Question,
    /// Each concept's weight, by its rarity.
    weights: Vec<f64>,
    /// What an item earns by its meaning.
    likeness: BTreeMap<i64, f64>,
    /// The concepts that name someone who does much of the talking. Their name in a turn is
    /// mostly a greeting.
    is_speaker: Vec<bool>,
    scores: BTreeMap<i64, Score>,
}

impl<'a, 's> Ranking<'a, 's> {
    pub fn new(
        search: &'a mut Search<'s>,
        question: &'a Question,
        likeness: BTreeMap<i64, f64>,
    ) -> Result<Self> {
        let counts = search.gather(question)?;
        let weight = |(concept, count): (&Concept, &usize)| {
            concept.emphasis * (1.0 + COLLECTION / (*count as f64 + 0.5)).ln()
        };
        let weights = question.concepts.iter().zip(&counts).map(weight).collect();
        let is_speaker = question.concepts.iter().map(|concept| {
            let spoke =
                |it: &Found| it.item.channel().is_some() && concept.count_in(&it.terms.who) > 0;
            search.found().filter(|it| spoke(it.1)).count() >= MOST_A_LOOKUP
        });
        let is_speaker = is_speaker.collect();
        Ok(Self { search, question, weights, likeness, is_speaker, scores: BTreeMap::new() })
    }

    /// Whether the question has any concept besides "I".
    pub fn asks_for_more(&self) -> bool {
        self.question.concepts.iter().any(|it| !it.is_me())
    }

    /// "My mother" is the one who is `parent_of` me, and not one whom I am `parent_of`.
    fn weaken_if_reversed(&self, claim: &lifeworld_core::Claim, score: &mut Score) {
        let (concepts, ontology) = (&self.question.concepts, &self.search.view.setup.ontology);
        let is_named = |end: &Name| concepts.iter().any(|it| it.count_in(&name_terms(end)) > 0);
        let meant = ontology.meant(&claim.predicate);
        for (concept, own) in concepts.iter().zip(&mut score.own) {
            let (bearer, other) = match &concept.role {
                Some(role) if role == meant => (&claim.subject, &claim.object),
                Some(role) if Some(role) == ontology.inverse(meant) => {
                    (&claim.object, &claim.subject)
                }
                _ => continue,
            };
            if is_named(bearer) && !is_named(other) {
                *own *= REVERSED;
            }
        }
    }

    /// What a text outside the index would score as a statement, with the words that it matched.
    pub fn score_apart(&self, terms: &Terms) -> Score {
        let score = self.match_terms(terms, false);
        Score {
            total: score.direct() * STATEMENT * if score.is_named { NAMED } else { 1.0 },
            ..score
        }
    }

    fn match_terms(&self, terms: &Terms, is_moment: bool) -> Score {
        let zeros = vec![0.0; self.weights.len() + 1];
        let mut score = Score { best_near: zeros.clone(), all_near: zeros, ..Score::default() };
        let length = 1.0 - B + B * terms.text.len() as f64 / USUAL_LENGTH;
        let bm25 = |count: f64| count * (K1 + 1.0) / (count + K1 * length);
        for (place, concept) in self.question.concepts.iter().enumerate() {
            let (weight, is_who) = (self.weights[place], concept.count_in(&terms.who) > 0);
            let mut strength = match concept.count_in(&terms.text) {
                0 => concept.nearness(&terms.text) * bm25(1.0),
                count => bm25(count as f64),
            };
            if !is_moment {
                let named = concept.nearness(&terms.who).max(concept.nearness(&terms.relation));
                strength = strength.max(named * bm25(1.0));
            } else if self.is_speaker[place] {
                strength *= 0.2;
            }
            if is_moment && is_who {
                score.people += weight * (1.0 - strength).max(0.0);
            }
            score.is_mine |= concept.is_me() && (is_who || strength > 0.0);
            score.is_named |= is_who;
            score.own.push(weight * strength);
            if is_who || strength > 0.0 {
                let is_loose = !is_who && !self.is_speaker[place] && strength < 0.4 * bm25(1.0);
                score.matched.push(if is_loose {
                    format!("the area of {}", concept.word)
                } else {
                    concept.word.clone()
                });
            }
        }
        score.own.push(0.0);
        score
    }

    fn score(&mut self, id: i64) -> Option<&mut Score> {
        if !self.scores.contains_key(&id) {
            let found = self.search.get(id)?;
            let mut score = self.match_terms(&found.terms, found.item.channel().is_some());
            if let Item::Claim(stored) = &found.item {
                self.weaken_if_reversed(&stored.claim, &mut score);
            }
            let likeness = self.likeness.get(&id).copied().unwrap_or(0.0);
            (score.own[self.weights.len()], score.is_alike) = (likeness, likeness > 0.0);
            self.scores.insert(id, score);
        }
        self.scores.get_mut(&id)
    }

    /// The ids on a shelf with the most of some measure, the newest first among equals.
    fn best(&self, shelf: Shelf, most: usize, measure: impl Fn(i64, &Score) -> f64) -> Vec<i64> {
        let scores = self.scores.range(shelf.ids(super::search::ALL_TIME)).rev();
        let mut measured = Vec::from_iter(scores.map(|(id, score)| (*id, measure(*id, score))));
        measured.retain(|it| it.1 > 0.0);
        measured.order_by(|a, b| b.1.total_cmp(&a.1));
        measured.into_iter().take(most).map(|it| it.0).collect()
    }

    /// Every item with any score, the best first.
    pub fn finish(&mut self) -> Result<Vec<(i64, Score)>> {
        for id in Vec::from_iter(self.search.found().map(|it| it.0)) {
            self.score(id);
        }
        self.follow_turns()?;
        (0..STEPS).try_fold(None, |last, _| self.follow_facts(last).map(Some))?;
        let conversations = self.conversations();
        let mut ranked = Vec::new();
        for (id, mut score) in std::mem::take(&mut self.scores).into_iter().rev() {
            let Some(found) = self.search.get(id) else { continue };
            let covered: f64 = score.covered().iter().sum();
            score.total = match conversations.get(&id) {
                Some(shared) => {
                    let all = score.direct() + score.all_near.iter().sum::<f64>();
                    self.weigh_moment(
                        found,
                        &score,
                        0.8 * covered + 0.2 * all + score.people + shared,
                    )
                }
                None => covered * STATEMENT * if score.is_named { NAMED } else { 1.0 },
            };
            ranked.push((id, score));
        }
        ranked.order_by(|a, b| b.1.total.total_cmp(&a.1.total));
        Ok(ranked)
    }

    fn follow_turns(&mut self) -> Result<()> {
        let promise = |id, score: &Score| {
            let at = self.search.get(id).map_or(Time::BEGINNING, |it| it.item.place().1);
            score.direct() * (1.0 + self.timeliness(at))
        };
        for id in self.best(Shelf::Moments, TURNS_FOLLOWED, promise) {
            let own = self.scores[&id].own.clone();
            let asks = self.search.get(id).is_some_and(|it| it.item.prose().contains(['?', '？']));
            let after = if asks { [ANSWER, AFTER[1]] } else { AFTER };
            for (before, shares) in [(true, BEFORE), (false, after)] {
                for (other, share) in
                    self.search.beside(id, before, 2, PAUSE)?.into_iter().zip(shares)
                {
                    self.score(other).into_iter().for_each(|it| it.receive(&own, share));
                }
            }
        }
        Ok(())
    }

    /// For each moment, what its conversation adds to it.
    fn conversations(&self) -> BTreeMap<i64, f64> {
        let moments = self.scores.iter().filter_map(|(id, score)| {
            let item = &self.search.get(*id)?.item;
            Some((item.channel()?, item.place().1, *id, score))
        });
        let mut moments = Vec::from_iter(moments);
        moments.order_by_key(|it| it.0);
        let mut shared = BTreeMap::new();
        for turns in moments.chunk_by(|a, b| a.0 == b.0 && b.1 <= a.1.plus(PAUSE)) {
            let best = |place: usize| turns.iter().map(|it| it.3.own[place]).fold(0.0, f64::max);
            let sum: f64 = (0..=self.weights.len()).map(best).sum();
            shared.extend(turns.iter().map(|it| (it.2, CONVERSATION * sum)));
        }
        shared
    }

    /// The time that results should be from: the one that the question names, or all that is wanted.
    pub fn period(&self) -> Option<Range<Time>> {
        let whole = Some(self.search.during.clone()).filter(|it| *it != super::search::ALL_TIME);
        self.question.period.clone().or(whole.filter(|_| self.question.concepts.is_empty()))
    }

    /// 1 within that time, and less in the week after it, when people tell of it.
    pub fn timeliness(&self, at: Time) -> f64 {
        match self.period() {
            Some(period) if period.contains(&at) => 1.0,
            Some(period) if (period.end..period.end.plus(8 * Time::DAY)).contains(&at) => 0.7,
            _ => 0.0,
        }
    }

    /// A turn is likelier to hold an answer if it is long, says when, is about its speaker, and
    /// does not itself ask.
    fn weigh_moment(&self, found: &Found, score: &Score, matched: f64) -> f64 {
        let prose = found.item.prose();
        let said = Vec::from_iter(words(&prose));
        let has = |list: &english::List| said.iter().any(|word| list.has(word));
        let timeliness = self.timeliness(found.item.place().1);
        let factors = [
            (score.is_named, NAMED),
            (has(&english::TIME), if self.question.asks_when { 1.5 } else { 1.1 }),
            (has(&english::FIRST_PERSON), 1.1),
            (prose.contains('?'), 0.9),
            // Its facts say the same, and know whether it still holds.
            (matches!(&found.item, Item::Words(words) if !words.claims.is_empty()), 0.5),
        ];
        let factor: f64 = factors.iter().filter(|it| it.0).map(|it| it.1).product();
        let length = (1.0 + (found.terms.text.len() as f64).min(4.0 * USUAL_LENGTH)).powf(0.12);
        (matched + IN_PERIOD * timeliness) * (1.0 + timeliness) * factor * length
    }

    /// From the facts whose relation was asked for to those about their other end that have what
    /// is left of the question. `last` are the facts that the previous step reached.
    fn follow_facts(&mut self, last: Option<Vec<i64>>) -> Result<Vec<i64>> {
        let concepts = &self.question.concepts;
        let leads_on = |id, score: &Score| {
            let is_asked =
                |it: &Found| concepts.iter().any(|c| c.nearness(&it.terms.relation) > 0.5);
            let is_due = last.as_ref().is_none_or(|last| last.contains(&id));
            if is_due && self.search.get(id).is_some_and(is_asked) {
                score.covered().iter().sum()
            } else {
                0.0
            }
        };
        let (starts, mut reached) =
            (self.best(Shelf::Statements, FACTS_FOLLOWED, leads_on), Vec::new());
        if starts.is_empty() {
            return Ok(reached);
        }
        let merges = self.search.view.merges()?;
        let ends = |found: Option<&Found>| match found.map(|it| &it.item) {
            Some(Item::Claim(RecordedClaim { claim, .. }))
                if !claim.negated && claim.predicate != NOTE =>
            {
                [&claim.subject, &claim.object].map(|it| canonical(&merges, it).clone()).to_vec()
            }
            Some(Item::Claim(RecordedClaim { claim, .. })) => {
                vec![canonical(&merges, &claim.subject).clone()]
            }
            Some(Item::Entity(update)) => vec![canonical(&merges, &update.id).clone()],
            _ => Vec::new(),
        };
        for id in starts {
            let covered = self.scores[&id].covered();
            let left = Vec::from_iter(
                concepts.iter().zip(&covered).filter(|it| *it.1 == 0.0).map(|it| it.0),
            );
            let came_by =
                self.scores[&id].through.map_or(Vec::new(), |it| ends(self.search.get(it)));
            let is_open = |end: &Name| {
                !came_by.contains(end)
                    && concepts.iter().all(|it| it.count_in(&name_terms(end)) == 0)
            };
            let is_named = !ends(self.search.get(id)).iter().all(is_open);
            for end in
                ends(self.search.get(id)).into_iter().filter(|it| !left.is_empty() && is_open(it))
            {
                let names = merges.iter().filter(|it| *it.1 == end).map(|it| it.0).chain([&end]);
                let names =
                    Vec::from_iter(names.map(|it| name_terms(it)).filter(|it| !it.is_empty()));
                if names.is_empty() {
                    continue;
                }
                let wanted = any_of(left.iter().map(|it| it.wide_expression()));
                let expression =
                    format!("{} AND {wanted}", any_of(names.iter().map(|it| all_of(it))));
                let ids = self.search.ids(Shelf::Statements);
                for other in self.search.look_up(Some(&expression), ids, MOST_A_LOOKUP)? {
                    if other != id
                        && ends(self.search.get(other)).contains(&end)
                        && let Some(score) = self.score(other)
                    {
                        score.receive(&covered, STEP);
                        score.is_named |= is_named;
                        score.through.get_or_insert(id);
                        reached.push(other);
                    }
                }
            }
        }
        Ok(reached)
    }
}
