//! Events as rules see them, and the claims that rules read into them.

mod cues;
mod habits;

use std::collections::{BTreeMap, HashSet};

use easy_ext::ext;
use lifeworld_core::EntryKind;
use lifeworld_core::{Claim, Entry, Event, FOLLOWS_EVENT, Name, Time};
use lifeworld_kernel::conclude::{ids, read};
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::setup::Setup;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::view::View;
use lifeworld_rules::Run;

pub(crate) use self::habits::separate_habits;
use crate::{Error, ErrorKind, Result};

pub(crate) const TOPIC: Topic = Topic {
    kinds: &[Kind { implied_claims: Some(implied_by_entries), ..Kind::open(Event::KIND) }],
    feeds: &[FEED],
    indexes: &[cues::CUED],
    ..Topic::EMPTY
};

pub(crate) const FEED: Feed = Feed {
    relations: &[
        "event",
        "event_actor",
        "event_tag",
        "event_place",
        "event_score",
        "event_life_area",
        "event_habit",
    ],
    fill: |demand, run| {
        load(run, &cues::if_enough(demand)?.map_or_else(|| demand.view.events(), Ok)?)
    },
};

#[ext(EventsView)]
pub(crate) impl View<'_> {
    fn events(&self) -> Result<Vec<Event>> {
        // A role may have used the id of an event that was hidden from it. The first one stands.
        let mut seen = HashSet::new();
        let events = self.entries::<Event>(None)?.into_iter().map(|stored| stored.entry);
        Ok(events.filter(|event| seen.insert(event.percept_id.clone())).collect())
    }

    fn event(&self, id: &str) -> Result<Option<Event>> {
        Ok(self.entries::<Event>(Some(id))?.into_iter().next().map(|stored| stored.entry))
    }
}

fn load(run: &mut Run, events: &[Event]) -> Result<()> {
    let events_rows = events.iter().map(|it| {
        let (kind, source, summary) = (&it.percept_type, &it.source_component, &it.summary_text);
        [
            (&it.percept_id).into(),
            kind.into(),
            source.into(),
            it.timestamp.into(),
            summary.into(),
            it.confidence.into(),
        ]
    });
    run.insert("event", events_rows)?;
    let mut pairs = |relation: &str, of: fn(&Event) -> &[Name]| {
        run.insert(
            relation,
            events
                .iter()
                .flat_map(|it| of(it).iter().map(|name| [(&it.percept_id).into(), name.into()])),
        )
    };
    pairs("event_actor", |it| &it.actors)?;
    pairs("event_place", |it| it.location_ref.as_slice())?;
    pairs("event_life_area", |it| it.life_area.as_slice())?;
    let tags = events
        .iter()
        .flat_map(|it| it.topic_tags.iter().map(|tag| (&it.percept_id, tag.to_lowercase())));
    run.insert(
        "event_tag",
        Vec::from_iter(tags).iter().map(|(id, tag)| [(*id).into(), tag.into()]),
    )?;
    let scores = events.iter().flat_map(|it| {
        it.scores.iter().map(|(kind, &score)| [(&it.percept_id).into(), kind.into(), score.into()])
    });
    run.insert("event_score", scores)?;
    let habits = events.iter().filter_map(|it| {
        let habit = it.habit.as_ref()?;
        let until = habit.until.unwrap_or(Time::FOREVER);
        Some([
            (&it.percept_id).into(),
            (&habit.id).into(),
            (&habit.schedule).into(),
            habit.from.into(),
            until.into(),
        ])
    });
    Ok(run.insert("event_habit", habits)?)
}

/// The claims that follow from each event alone, so that they are the same whenever it arrives.
pub(crate) fn implied_claims(setup: &Setup, events: &[Event]) -> Result<Vec<Claim>> {
    if events.is_empty() {
        return Ok(Vec::new());
    }
    let program = setup.pack()?.over_stored_beliefs();
    let mut run = Run::new(program);
    run.load_ontology(&setup.ontology)?;
    load(&mut run, events)?;
    let results = run.evaluate(&ids(program, &["implied_claim"])?)?;
    let by_id: BTreeMap<_, _> = events.iter().map(|event| (&event.percept_id, event)).collect();
    let claims = read(&results, "implied_claim", |row| {
        let wrong = |cause: &dyn std::fmt::Display| {
            let (event, statement) =
                (row.text(0), [1, 2, 3].map(|column| row.text(column)).join(" "));
            Error::new(
                ErrorKind::Rules,
                format!("implied_claim has {statement:?} for the event {event:?}, but {cause}"),
            )
        };
        let event = by_id.get(&row.name(0)).ok_or_else(|| wrong(&"there is no such event"))?;
        let claim = Claim {
            subject: Name::new(&row.name(1))
                .map_err(|cause| wrong(&format!("of its subject, {cause}")))?,
            predicate: Name::predicate(&row.name(2))
                .map_err(|cause| wrong(&format!("of its predicate, {cause}")))?,
            object: Name::new(&row.name(3))
                .map_err(|cause| wrong(&format!("of its object, {cause}")))?,
            valid_from: row.time(4).unwrap_or(Time::BEGINNING),
            start_assumed: false,
            precision: Default::default(),
            lent: None,
            valid_to: row.time(5).unwrap_or(Time::FOREVER),
            observed_at: event.timestamp,
            confidence: event.confidence,
            source: event.source_component.clone(),
            negated: false,
            confirmed: false,
            event: Some(event.percept_id.clone()),
            flags: vec![Name::trusted(FOLLOWS_EVENT)],
        };
        if claim.valid_from < claim.valid_to {
            Ok(claim)
        } else {
            Err(wrong(&"it ends before it starts"))
        }
    })?;
    claims.into_iter().collect()
}

fn implied_by_entries(setup: &Setup, entries: &[Entry]) -> Result<Vec<Claim>> {
    let events: Result<Vec<Event>, _> = entries.iter().map(Entry::read).collect();
    implied_claims(setup, &events.map_err(Error::input)?)
}
