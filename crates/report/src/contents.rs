//! What a page shows: as much as a person can read, the most telling first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use lifeworld::{
    AreasQuery, Conflict, ConflictsQuery, Drift, EntityState, FactExplanation, HypothesesQuery,
    Hypothesis, LifeArea, Result, Routine, RoutinesQuery, World,
};
use lifeworld_core::{Activity, Fact, Name, Observation, Order as _, Time, Zone};

const MOST_SUBJECTS: usize = 30;
const MOST_FACTS: usize = 1000;
const FACTS_A_SUBJECT: usize = 120;
const FACTS_A_PREDICATE: usize = 30;

pub struct Contents {
    pub now: Time,
    pub zone: Zone,
    /// None for the owner.
    pub role: Option<String>,
    /// The one that was asked for, or else one that the world is plainly about.
    pub main_subject: Option<String>,
    pub facts: usize,
    pub subjects: usize,
    pub timelines: Vec<Timeline>,
    pub areas: Vec<LifeArea>,
    pub conflicts: Vec<Conflict>,
    pub hypotheses: Vec<Hypothesis>,
    pub routines: Vec<Routine>,
    pub drifts: Vec<Drift>,
    pub states: Vec<EntityState>,
    pub observations: Vec<Observation>,
    /// By subject and activity, oldest first.
    logs: BTreeMap<(String, String), Vec<Activity>>,
}

pub struct Timeline {
    pub subject: String,
    /// With those that are not shown.
    pub total: usize,
    /// By predicate and start.
    pub facts: Vec<FactExplanation>,
}

impl Contents {
    pub fn read(world: &World, subject: Option<&str>) -> Result<Self> {
        let (mut conflicts, mut hypotheses, mut habits) =
            (ConflictsQuery::default(), HypothesesQuery::default(), RoutinesQuery::default());
        let mut contents = Self::with_logs(world)?;
        if let Some(subject) = subject {
            (conflicts, hypotheses) = (conflicts.subject(subject), hypotheses.entity(subject));
            habits = habits.subject(subject);
        } else {
            contents.areas = world.areas(&AreasQuery::default().recent(3_usize))?;
        }
        contents.conflicts = world.conflicts(&conflicts)?;
        contents.hypotheses = world.hypotheses(&hypotheses)?;
        contents.routines = world.routines(&habits)?;
        contents.drifts = world.drift(&habits)?;
        contents.states = world.states()?;
        match subject {
            Some(subject) => contents.read_one_subject(world, subject)?,
            None => contents.read_subjects(world)?,
        }
        Ok(contents)
    }

    pub fn log(&self, subject: &str, activity: &str) -> &[Activity] {
        self.logs.get(&(subject.to_owned(), activity.to_owned())).map_or(&[], Vec::as_slice)
    }

    fn with_logs(world: &World) -> Result<Self> {
        let (mut activities, observations) = world.logs()?;
        activities.order_by_key(|done| (done.start, done.end));
        let mut logs = BTreeMap::<_, Vec<_>>::new();
        for done in activities {
            let habit = (done.subject.to_string(), done.activity.to_string());
            logs.entry(habit).or_default().push(done);
        }
        Ok(Self {
            now: world.now(),
            zone: Zone::named(&world.timezone()?).unwrap_or(Zone::UTC),
            role: Some(world.role().to_owned()).filter(|role| role != "owner"),
            main_subject: None,
            facts: 0,
            subjects: 0,
            timelines: Vec::new(),
            areas: Vec::new(),
            conflicts: Vec::new(),
            hypotheses: Vec::new(),
            routines: Vec::new(),
            drifts: Vec::new(),
            states: Vec::new(),
            observations,
            logs,
        })
    }

    fn read_one_subject(&mut self, world: &World, asked: &str) -> Result<()> {
        let timeline = Timeline::read(world, asked, MOST_FACTS, MOST_FACTS / 5)?;
        let subject = timeline.subject.clone();
        self.observations.retain(|seen| *seen.entity == *subject);
        self.states.retain(|state| state.entity == subject);
        if timeline.total > 0 {
            (self.facts, self.subjects) = (timeline.total, 1);
            self.timelines.push(timeline);
        }
        self.main_subject = Some(subject);
        Ok(())
    }

    /// Those with the most facts, until the page is full.
    fn read_subjects(&mut self, world: &World) -> Result<()> {
        let mut counts = Vec::from_iter(world.fact_counts()?);
        counts.order_by_key(|&(_, count)| Reverse(count));
        (self.facts, self.subjects) = (counts.iter().map(|it| it.1).sum(), counts.len());
        let runner_up = counts.get(1).map_or(0, |it| it.1);
        let main = counts.first().filter(|it| it.1 >= 2 * runner_up && it.1 >= self.facts / 10);
        self.main_subject = main.map(|it| it.0.to_string());

        let mut room = MOST_FACTS;
        for (subject, _) in counts.iter().take(MOST_SUBJECTS) {
            if room < FACTS_A_SUBJECT {
                break;
            }
            let timeline = Timeline::read(world, subject, FACTS_A_SUBJECT, FACTS_A_PREDICATE)?;
            room -= timeline.facts.len();
            self.timelines.push(timeline);
        }
        Ok(())
    }
}

impl Timeline {
    fn read(world: &World, asked: &str, most: usize, a_predicate: usize) -> Result<Self> {
        let mut total = 0;
        let mut facts = world.why_chosen(asked, &mut |facts| {
            total = facts.len();
            choose(facts, world.now(), most, a_predicate);
        })?;
        facts.sort_by_cached_key(|FactExplanation { fact, .. }| {
            (fact.predicate.clone(), fact.valid_from, fact.object.clone())
        });
        let subject = facts.first().map_or(asked.trim(), |it| &it.fact.subject).to_owned();
        Ok(Self { subject, total, facts })
    }
}

/// Predicates take turns, so that a busy one crowds out no other. Each gives what is believed now
/// first, and then its latest.
fn choose(facts: &mut Vec<Fact>, now: Time, most: usize, a_predicate: usize) {
    facts.order_by_key(|fact| {
        let is_current = fact.is_believed_at(now);
        Reverse((is_current, is_current && fact.contested, fact.valid_from))
    });
    let mut turns = HashMap::<Name, usize>::new();
    let mut ranked = Vec::new();
    for fact in facts.drain(..) {
        let turn = turns.entry(fact.predicate.clone()).or_default();
        *turn += 1;
        ranked.extend((*turn <= a_predicate).then_some((*turn, fact)));
    }
    ranked.order_by_key(|it| it.0);
    facts.extend(ranked.into_iter().take(most).map(|it| it.1));
}
