//! From ranked items to results. A claim stands for its statement's facts, as the rules judge them.

use std::collections::{BTreeMap, BTreeSet};

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{
    Claim, EntityUpdate, Event, Fact, NOTE, Name, Order as _, RecordedClaim, Standing, Status, Time,
};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::keys::Statement;
use lifeworld_kernel::view::View;
use lifeworld_rules::Merges;

use super::dates::Dates;
use super::entries::Words;
use super::item::{Item, Terms};
use super::question::{Question, Tense};
use super::rank::{IN_PERIOD, Ranking, Score};
use super::terms::{name_terms, terms};
use super::{Recalled, RecalledKind};
use crate::entities::catalogue::text;
use crate::time::RoutinesView;
use crate::{Result, Routine};

const COMMITMENTS: [&str; 2] = ["committed_to", "follows_up"];
/// What is written with a commitment, with its description as the subject.
pub(crate) const COMMITMENT_DETAILS: [&str; 4] =
    ["status", "due_on", "promised_to", "affects_life_area"];
/// A statement that held several times gives this many results at most.
const MOST_SPANS: usize = 3;
/// A result with less of the best one's score only shares a name or a common word with the query.
const LEAST_SHARE: f64 = 0.12;
/// The most that a fact's standing and time can multiply its score by.
const MOST_GAIN: f64 = 2.0;

/// A result, with what a prompt needs to know of it besides.
#[derive(Clone)]
pub(crate) struct Hit {
    pub result: Recalled,
    pub fact: Option<Fact>,
    /// Its dates and its standing, to follow its text in brackets.
    pub remarks: Vec<String>,
}

impl Hit {
    fn new(kind: RecalledKind, id: &str, text: String) -> Self {
        let result = Recalled {
            kind,
            id: id.to_owned(),
            text,
            time: None,
            until: None,
            disputed: false,
            ended: false,
            status: None,
            people: Vec::new(),
            source: None,
            evidence: None,
            reason: String::new(),
            score: 0.0,
        };
        Self { result, fact: None, remarks: Vec::new() }
    }

    /// `claims` are some of those of its statement.
    pub fn of_fact(view: &View, fact: &Fact, claims: &[&RecordedClaim]) -> Result<Self> {
        let kind = match fact.predicate.as_str() {
            NOTE => RecalledKind::Note,
            predicate if COMMITMENTS.contains(&predicate) => RecalledKind::Commitment,
            _ => RecalledKind::Fact,
        };
        let text = match kind {
            RecalledKind::Note if !fact.negated => format!("{}: {}", fact.subject, fact.object),
            _ => stated(fact),
        };
        let known = Vec::from_iter(claims.iter().map(|it| &it.claim));
        let (dates, status) = (Dates::of_fact(view, fact, &known)?, fact.status(view.now));
        let remarks = [
            dates.in_words(status != Status::Upcoming),
            (status == Status::Past && !dates.is_one_period).then(|| "ended".to_owned()),
            (fact.standing != Standing::Believed).then(|| "not believed".to_owned()),
            (fact.confidence < 1.0).then(|| format!("{:.0}% sure", fact.confidence * 100.0)),
        ];
        let behind = claims.iter().map(|it| &it.claim).filter(|it| it.valid_from < fact.valid_to);
        let latest = behind.max_by_key(|it| it.observed_at);
        let evidence = latest.and_then(|it| it.event.as_ref()).map(|id| words_of(view, id));
        let mut hit = Self::new(kind, &fact.id().hex(), text);
        hit.result = Recalled {
            time: dates.from,
            until: dates.until,
            disputed: fact.contested,
            ended: status == Status::Past,
            // Neither side of a dispute is simply current.
            status: Some(status).filter(|it| !fact.contested || *it != Status::Current),
            source: latest.map(|it| it.source.to_string()),
            evidence: evidence.transpose()?.flatten(),
            ..hit.result
        };
        Ok(Self {
            fact: Some(fact.clone()),
            remarks: remarks.into_iter().flatten().collect(),
            ..hit
        })
    }

    fn of_moment(view: &View, item: &Item) -> Self {
        let mut hit = match item {
            Item::Event(event) => {
                let is_turn = event.percept_type == "user_turn";
                let kind = if is_turn { RecalledKind::Turn } else { RecalledKind::Event };
                let text = Some(event.summary_text.clone()).filter(|it| !it.is_empty());
                Self::new(kind, &event.percept_id, text.unwrap_or_else(|| item.prose()))
            }
            Item::Words(words) => Self::new(RecalledKind::Turn, &words.id, words.text.clone()),
            _ => Self::new(RecalledKind::Event, "", item.prose()),
        };
        let at = item.place().1;
        let minute = at.plus(-at.micros().rem_euclid(Time::MINUTE));
        hit.result.time = Some(view.setup.zone.describe(minute));
        hit.result.people = item.people().iter().map(Name::to_string).collect();
        hit.result.source = item.channel().map(Name::to_string);
        hit.remarks = hit.result.people.iter().chain(&hit.result.time).cloned().collect();
        hit
    }

    pub fn of_routine(view: &View, routine: &Routine) -> Self {
        let Routine { subject, activity, schedule, .. } = routine;
        let place = routine.place.as_ref().map_or_else(String::new, |it| format!(", at {it}"));
        let text = format!("{subject}: {activity}, {schedule}{place}");
        let mut hit = Self::new(RecalledKind::Routine, &routine.routine_id, text);
        let day = |time| view.setup.zone.wall(time).date().to_string();
        hit.result.ended = routine.status == "stopped";
        let until = hit.result.ended.then(|| day(routine.last_seen));
        let dates = Dates { from: Some(day(routine.first_seen)), until, ..Dates::default() };
        hit.remarks = dates.in_words(true).into_iter().collect();
        (hit.result.time, hit.result.until) = (dates.from, dates.until);
        hit
    }

    /// The entity as its updates leave it. None if it was removed.
    fn of_entity(view: &View, id: &Name) -> Result<Option<Self>> {
        let mut updates = view.entries::<EntityUpdate>(Some(id))?;
        updates.order_by_key(|it| (it.entry.at, it.entry.revision));
        let (mut kind, mut aliases, mut fields, mut last) =
            (None, BTreeSet::new(), BTreeMap::new(), None);
        for update in lifeworld_kernel::names::standing(&updates).map(|it| &it.entry) {
            kind = update.kind.as_ref().or(kind);
            aliases.retain(|alias| !update.former_aliases.contains(alias));
            aliases.extend(update.aliases.iter().cloned());
            fields.extend(&update.fields);
            last = Some(update);
        }
        let Some(last) = last else { return Ok(None) };
        let aliases = aliases.iter().map(|it| format!("also called {it}"));
        let fields = fields
            .iter()
            .filter(|it| !it.1.is_null())
            .map(|it| format!("{}: {}", it.0, text(it.1)));
        let parts = [id.to_string()]
            .into_iter()
            .chain(kind.map(Name::to_string))
            .chain(aliases)
            .chain(fields);
        let mut hit = Self::new(RecalledKind::Entity, id, Vec::from_iter(parts).join("; "));
        hit.result.time = last.at.map(|at| view.setup.zone.wall(at).date().to_string());
        Ok(Some(hit))
    }
}

pub(crate) fn stated(fact: &Fact) -> String {
    crate::Statement::new(&*fact.subject, &*fact.predicate, &*fact.object)
        .negated(fact.negated)
        .to_string()
}

fn words_of(view: &View, event: &Name) -> Result<Option<String>> {
    if let Some(words) = view.entries::<Words>(Some(event))?.pop() {
        return Ok(Some(words.entry.text));
    }
    let event = view.entries::<Event>(Some(event))?.pop();
    Ok(event.map(|it| it.entry.summary_text).filter(|it| !it.is_empty()))
}

/// What a claim states, as its facts have it.
pub(crate) fn statement(view: &View, merges: &Merges, claim: &Claim) -> Statement {
    let (ontology, subject) = (&view.setup.ontology, canonical(merges, &claim.subject));
    let is_name = !is_first_person(&claim.object) || ontology.is_between_people(&claim.predicate);
    let object = if is_name { canonical(merges, &claim.object) } else { &claim.object };
    (subject.clone(), ontology.meant(&claim.predicate).clone(), object.clone(), claim.negated)
}

/// The times at which a statement is believed, each whole, or failing those its other standings.
/// A span has the confidence and the contest of its part that is nearest to now.
/// With `since`, the spans of an affirmed statement that ended by then may be left out.
pub(crate) fn spans(
    view: &View,
    (subject, predicate, object, negated): &Statement,
    since: Option<Time>,
) -> Result<Vec<Fact>> {
    let (mut own, opposite): (Vec<_>, Vec<_>) = view
        .facts_of_since(subject, predicate, object, since.filter(|_| !negated))?
        .into_iter()
        .partition(|it| it.negated == *negated);
    let is_believed = |it: &Fact| it.standing == Standing::Believed;
    if !own.iter().any(is_believed) {
        own.retain(|it| it.standing != Standing::Retracted);
        return Ok(own.pop().into_iter().collect());
    }
    // A denial that only ended something is told as that end.
    let only_ends = |it: &Fact| {
        !it.contested
            && opposite.iter().any(|other| is_believed(other) && other.valid_to == it.valid_from)
    };
    own.retain(|it| is_believed(it) && !(*negated && only_ends(it)));
    own.order_by_key(|it| it.valid_from);
    let whole = |parts: &[Fact]| {
        let nearest = parts.iter().rfind(|it| it.valid_from <= view.now).unwrap_or(&parts[0]);
        let (valid_from, valid_to) = (parts[0].valid_from, parts[parts.len() - 1].valid_to);
        Fact { valid_from, valid_to, ..nearest.clone() }
    };
    Ok(own.chunk_by(|a, b| a.valid_to == b.valid_from).map(whole).collect())
}

/// The spans of a statement that last beyond `since`, and the few before those.
fn latest_spans(view: &View, statement: &Statement, since: Time) -> Result<Vec<Fact>> {
    let ended = |spans: &[Fact]| spans.partition_point(|it| it.valid_to <= since);
    let mut found = spans(view, statement, Some(since))?;
    // The first one that is read may lack its start, so one more is read than is kept.
    while (1..=MOST_SPANS).contains(&ended(&found)) {
        let more = spans(view, statement, Some(found[0].valid_from))?;
        if more == found {
            break;
        }
        found = more;
    }
    Ok(found.split_off(ended(&found).saturating_sub(MOST_SPANS)))
}

/// The commitment of which a statement gives the due date, the status or the like, if any.
pub(crate) fn commitment_behind(
    view: &View,
    subject: &Name,
    predicate: &Name,
) -> Result<Option<Statement>> {
    if !COMMITMENT_DETAILS.contains(&predicate.as_str()) {
        return Ok(None);
    }
    let mut naming = view.facts_naming(subject)?.into_iter();
    let taken = naming.find(|it| COMMITMENTS.contains(&&*it.predicate) && !it.negated);
    Ok(taken.as_ref().map(lifeworld_kernel::keys::statement_of))
}

/// What a fact's standing and dates make of its statement's score.
fn weigh(ranking: &Ranking, question: &Question, fact: &Fact, score: f64) -> f64 {
    let view = ranking.search.view;
    let by_status = match (fact.status(view.now), question.tense) {
        (Status::Current, Tense::Earlier) => 0.8,
        (Status::Current, _) | (Status::Past, Tense::Earlier) => 1.0,
        (Status::Past, Tense::Any) => 0.98,
        (Status::Upcoming, _) => 0.9,
        (Status::Past, Tense::Present) => 0.7,
        _ => 0.5,
    };
    let timed = match ranking.period() {
        Some(period) if period.contains(&fact.valid_from) => (score + IN_PERIOD) * MOST_GAIN,
        Some(period) if fact.valid_from < period.end && period.start < fact.valid_to => score * 1.5,
        _ => score,
    };
    timed * by_status * (0.8 + 0.2 * fact.confidence)
}

fn reason(ranking: &Ranking, score: &Score, is_timely: bool) -> String {
    if score.is_only_mine() && ranking.asks_for_more() {
        return "only about the same person: it matches nothing else in the query".to_owned();
    }
    let through = score.through.and_then(|id| ranking.search.get(id));
    let reasons = [
        (!score.matched.is_empty()).then(|| format!("matches {}", score.matched.join(", "))),
        through.map(|it| format!("through {}", it.item.prose())),
        is_timely.then(|| "fits the time asked about".to_owned()),
        score.is_alike.then(|| "near in meaning".to_owned()),
    ];
    let reasons = Vec::from_iter(reasons.into_iter().flatten());
    if reasons.is_empty() {
        "beside a match in its conversation".to_owned()
    } else {
        reasons.join("; ")
    }
}

/// The best `limit` results.
pub fn best(ranking: &mut Ranking, question: &Question, limit: usize) -> Result<Vec<Hit>> {
    let (view, ranked) = (ranking.search.view, ranking.finish()?);
    let (ranking, merges) = (&*ranking, view.merges()?);
    let (during, period) = (&ranking.search.during, ranking.period());
    let overlaps = |range: &std::ops::Range<Time>, from, to| from < range.end && range.start < to;
    let mut claims = BTreeMap::<Statement, Vec<&RecordedClaim>>::new();
    for (_, found) in ranking.search.found() {
        if let Item::Claim(stored) = &found.item {
            claims.entry(statement(view, &merges, &stored.claim)).or_default().push(stored);
        }
    }

    let since = period.as_ref().map_or(view.now, |it| it.start).min(during.end).min(view.now);
    let mut told = BTreeSet::new();

    let mut hits = Vec::<Hit>::new();
    let keep = |hits: &mut Vec<Hit>, mut hit: Hit, total: f64, reason: String| {
        (hit.result.score, hit.result.reason) = ((total * 100.0).round() / 100.0, reason);
        let place = hits.partition_point(|it| it.result.score >= hit.result.score);
        if hit.result.score > 0.0 && place < limit {
            hits.insert(place, hit);
            hits.truncate(limit);
        }
    };
    for routine in view.routines()? {
        let text = [&routine.activity].into_iter().chain(&routine.place).chain(&routine.life_areas);
        let score = ranking.score_apart(&Terms {
            who: name_terms(&routine.subject),
            relation: terms("routine habit usual usually schedule often regular"),
            text: text.flat_map(|it| name_terms(it)).collect(),
        });
        let hit = Hit::of_routine(view, &routine);
        let end = if hit.result.ended { routine.last_seen.plus(1) } else { Time::FOREVER };
        let share = if hit.result.ended && question.tense == Tense::Present { 0.7 } else { 1.0 };
        if overlaps(during, routine.first_seen, end) {
            keep(&mut hits, hit, score.total * share, reason(ranking, &score, false));
        }
    }
    let mut entities = BTreeSet::new();
    let is_answered =
        period.is_none() && ranked.iter().any(|it| it.1.is_mine && !it.1.is_only_mine());
    for (id, score) in &ranked {
        let at_most =
            if period.is_some() { (score.total + IN_PERIOD) * MOST_GAIN } else { score.total };
        if hits
            .get(limit.saturating_sub(1))
            .is_some_and(|last| last.result.score >= at_most - 0.005)
        {
            break;
        }
        match ranking.search.get(*id).map(|it| &it.item) {
            // Beside an answer, the user's other facts would only be noise.
            Some(Item::Claim(_)) if is_answered && score.is_only_mine() => {}
            Some(Item::Claim(stored)) => {
                let statement = statement(view, &merges, &stored.claim);
                let Some(mut behind) = claims.remove(&statement) else { continue };
                let statement = match commitment_behind(view, &statement.0, &statement.1)? {
                    Some(commitment) => {
                        behind = claims.remove(&commitment).unwrap_or_default();
                        commitment
                    }
                    None => statement,
                };
                if !told.insert(statement.clone()) {
                    continue;
                }
                // Said from its other end, it is the same fact.
                if let Some(turned) = view.turned(&statement) {
                    claims.remove(&turned);
                }
                let spans = latest_spans(view, &statement, since)?.into_iter().rev();
                let spans = spans.filter(|it| overlaps(during, it.valid_from, it.valid_to));
                let mut spans = Vec::from_iter(
                    spans.map(|it| (weigh(ranking, question, &it, score.total), it)),
                );
                spans.order_by(|a, b| b.0.total_cmp(&a.0));
                for (total, fact) in spans.into_iter().take(MOST_SPANS) {
                    let is_timely = period
                        .as_ref()
                        .is_some_and(|it| overlaps(it, fact.valid_from, fact.valid_to));
                    let mut hit = Hit::of_fact(view, &fact, &behind)?;
                    if hit.result.kind == RecalledKind::Commitment && !hit.result.ended {
                        hit.result.until = detail(view, &fact.object, "due_on")?;
                        let promised = detail(view, &fact.object, "promised_to")?;
                        hit.result.text.extend(promised.map(|it| format!(", promised to {it}")));
                    }
                    keep(&mut hits, hit, total, reason(ranking, score, is_timely));
                }
            }
            Some(Item::Entity(update)) if entities.insert(&update.id) => {
                // It only says who someone is, which a fact that matches as well does better.
                let hit = Hit::of_entity(view, &update.id)?;
                hit.into_iter().for_each(|it| {
                    keep(&mut hits, it, 0.8 * score.total, reason(ranking, score, false))
                });
            }
            Some(item @ (Item::Event(_) | Item::Words(_))) => {
                let is_timely = ranking.timeliness(item.place().1) == 1.0;
                keep(
                    &mut hits,
                    Hit::of_moment(view, item),
                    score.total,
                    reason(ranking, score, is_timely),
                );
            }
            _ => {}
        }
    }
    let least = hits.first().map_or(0.0, |best| best.result.score * LEAST_SHARE);
    hits.retain(|it| it.result.score >= least);
    Ok(hits)
}

fn detail(view: &View, commitment: &Name, predicate: &str) -> Result<Option<String>> {
    let facts = view.beliefs(Some(commitment), Some(&Name::trusted(predicate)))?.facts;
    let mut current =
        facts.iter().filter(|it| !it.negated && it.status(view.now) == Status::Current);
    Ok(current.next().map(|it| it.object.to_string()))
}
