//! The three indices: what is known of each day, each entity and each routine.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{Activity, Name, Order as _, Standing, Time};
use lifeworld_kernel::view::View;
use lifeworld_signals::Quantity;
use lifeworld_signals::routine::WEEKDAYS;
use lifeworld_signals::vectors::{self, Facet, Profile, Vector};
use serde_json::Value;

use super::activities::ActivitiesView;
use super::routines::RoutinesView;
use super::rows;
use super::states::StatesView;
use super::text_model::TextModelView;
use crate::Result;

pub const DAYS: &str = "wm_day_signature_embeddings";
pub const ENTITIES: &str = "wm_entity_profile_embeddings";
pub const ROUTINES: &str = "wm_routine_pattern_embeddings";
pub const OF_EVENTS: &[&str] = &["event", "event_actor", "event_place"];

/// By id: a date, an entity's name or a routine's id.
pub type Index = BTreeMap<String, Item>;

pub struct Item {
    pub vector: Vector,
    pub kinds: BTreeSet<String>,
    /// The entities and events that it was made from.
    pub entities: BTreeSet<String>,
    /// How a project stands, which is its outcome and no part of its likeness.
    pub status: Option<String>,
    pub embedding_key: Option<String>,
}

#[derive(Default)]
struct Draft {
    profile: Profile,
    status: Option<String>,
    kinds: BTreeSet<String>,
    entities: BTreeSet<String>,
}

impl Draft {
    fn link(&mut self, label: &str, entity: &str) {
        self.profile.add(Facet::Neighbours, label, None, 1.0);
        self.entities.insert(entity.to_owned());
    }

    fn add_event(&mut self, event: &Event) {
        self.profile.add_text(&event.summary);
        self.entities.insert(event.id.clone());
    }
}

struct Event {
    id: String,
    time: Time,
    summary: String,
    /// Its actors and its place.
    names: Vec<String>,
}

#[ext(ProfilesView)]
pub(crate) impl View<'_> {
    fn date(&self, time: Time) -> String {
        self.setup.zone.wall(time).date().to_string()
    }

    /// What was done in which hours, where and with whom, and what was said. Not what was planned.
    fn day_index(&self, subject: Option<&Name>) -> Result<Index> {
        let mut days: BTreeMap<String, Draft> = BTreeMap::new();
        let mut log = self.log_so_far()?;
        log.retain(|done| subject.is_none_or(|subject| *subject == done.subject));
        let is_shared = log.iter().any(|done| done.subject != log[0].subject);
        for done in &log {
            let day = days.entry(self.date(done.start)).or_default();
            let whose = if is_shared {
                lifeworld_signals::wording::possessive(&done.subject) + " "
            } else {
                String::new()
            };
            self.add_hours(day, &format!("{whose}{}", done.activity), done);
            done.place.iter().for_each(|place| day.link(place, place));
        }
        for event in self.events_so_far()? {
            if subject.is_none_or(|subject| event.names.iter().any(|name| *subject == &**name)) {
                let day = days.entry(self.date(event.time)).or_default();
                day.add_event(&event);
                event.names.iter().for_each(|name| day.link(name, name));
            }
        }
        for seen in self.observations(self.now)? {
            let is_theirs = subject.is_none_or(|subject| *subject == seen.entity);
            if is_theirs && Quantity::parse(&seen.value).is_none() {
                let day = days.entry(self.date(seen.timestamp)).or_default();
                day.profile.add_text(&seen.value);
                day.entities.insert(seen.entity.to_string());
            }
        }
        self.finish(DAYS, days)
    }

    /// People, projects and hobbies: their neighbours in the graph, their words and their hours.
    /// With `everyone`, also every other subject of a fact, which then has no kind.
    fn entity_index(&self, everyone: bool) -> Result<Index> {
        let results = self.evaluate(self.now, &["profile_kind", "entity_field"])?;
        let mut drafts: BTreeMap<String, Draft> = BTreeMap::new();
        for (entity, kind) in rows::tuples(&results, "profile_kind")? {
            drafts.entry(entity).or_default().kinds.insert(kind);
        }
        if drafts.is_empty() && !everyone {
            return Ok(Index::new());
        }
        let mut seen = BTreeSet::new();
        self.for_each_fact(None, None, |fact| {
            let (subject, object) = (fact.subject.as_str(), fact.object.as_str());
            if everyone {
                drafts.entry(subject.to_owned()).or_default();
            }
            let counts =
                fact.standing == Standing::Believed && !fact.negated && fact.valid_from <= self.now;
            if !counts
                || !(drafts.contains_key(subject) || drafts.contains_key(object))
                || !seen.insert(fact.statement_id().finish())
            {
                return Ok(());
            }
            if let Some(draft) = drafts.get_mut(subject) {
                if fact.predicate == "status" {
                    draft.status = Some(object.to_owned())
                        .filter(|_| fact.covers(self.now))
                        .or(draft.status.take());
                } else if object.split_whitespace().count() > 3 {
                    // A phrase is something said of it, not a neighbour.
                    draft.profile.add_text(object);
                } else {
                    draft.link(&format!("{} {object}", fact.predicate), object);
                }
            }
            if let Some(draft) = drafts.get_mut(object) {
                draft.link(&format!("{subject} {}", fact.predicate), subject);
            }
            Ok(())
        })?;
        for (entity, field, value) in
            rows::tuples::<(String, String, String)>(&results, "entity_field")?
        {
            match drafts.get_mut(&entity) {
                Some(draft) if field == "status" => {
                    draft.status = draft.status.take().or(Some(value))
                }
                Some(draft) if field == "life_area" => {
                    draft.profile.add(Facet::Neighbours, &format!("{field} {value}"), None, 1.0);
                }
                Some(draft) if !matches!(&*field, "name" | "display_name") => {
                    draft.profile.add_text(&value)
                }
                _ => {}
            }
        }
        for event in self.events_so_far()? {
            for name in &event.names {
                drafts.get_mut(name).into_iter().for_each(|draft| draft.add_event(&event));
            }
        }
        for done in self.log_so_far()? {
            if let Some(draft) = drafts.get_mut(done.subject.as_str()) {
                self.add_hours(draft, &done.activity, &done);
            }
        }
        // What a person is called says nothing of them.
        for (name, draft) in drafts.iter_mut().filter(|it| !it.1.kinds.contains("person")) {
            draft.profile.add_text(name);
        }
        self.finish(ENTITIES, drafts)
    }

    /// The hours and weekdays of each routine's last phase, its places and areas, the states that
    /// were reported on its days, and its name.
    fn routine_index(&self) -> Result<Index> {
        let routines = self.routines()?;
        let (mut drafts, mut since) = (BTreeMap::new(), BTreeMap::new());
        for routine in &routines {
            let mut draft = Draft::default();
            draft.profile.add_text(&routine.activity);
            for name in routine.life_areas.iter().chain(&routine.place).chain(&routine.part_of) {
                draft.link(name, name);
            }
            let kept = routine.timeline.iter().rfind(|phase| phase.schedule.is_some());
            let from = kept.map_or(Time::BEGINNING, |phase| phase.from);
            since.insert((&*routine.subject, &*routine.activity), (routine, from));
            drafts.insert(routine.routine_id.clone(), draft);
        }
        let mut states: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for seen in self.observations(self.now)? {
            if seen.observation_type.as_deref() == Some("state") {
                states
                    .entry(self.date(seen.timestamp))
                    .or_default()
                    .insert(seen.value.to_lowercase());
            }
        }
        for done in self.log_so_far()? {
            let key = (done.subject.as_str(), done.activity.as_str());
            let Some((routine, _)) = since.get(&key).filter(|it| it.1 <= done.start) else {
                continue;
            };
            let Some(draft) = drafts.get_mut(&routine.routine_id) else { continue };
            self.add_hours(draft, "time of day", &done);
            let weekday = self.setup.zone.wall(done.start).weekday().to_monday_zero_offset();
            draft.profile.add(Facet::Weekdays, WEEKDAYS[weekday as usize], None, 1.0);
            for state in states.get(&self.date(done.start)).into_iter().flatten() {
                draft.profile.add(Facet::Feelings, state, None, 1.0);
            }
        }
        self.finish(ROUTINES, drafts)
    }
}

#[ext]
impl View<'_> {
    fn events_so_far(&self) -> Result<Vec<Event>> {
        let results = self.evaluate(self.now, OF_EVENTS)?;
        let mut names: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let merges = self.merges()?;
        for relation in ["event_actor", "event_place"] {
            for (event, name) in rows::tuples::<(String, Name)>(&results, relation)? {
                names
                    .entry(event)
                    .or_default()
                    .push(merges.get(&name).unwrap_or(&name).to_string());
            }
        }
        let all = rows::tuples::<(String, Value, Value, Time, String, Value)>(&results, "event")?;
        let event = |(id, _, _, time, summary, _)| Event {
            names: names.remove(&id).unwrap_or_default(),
            id,
            time,
            summary,
        };
        Ok(all.into_iter().map(event).filter(|event| event.time <= self.now).collect())
    }

    /// In an order that does not depend on arrival, since amounts are summed as floats.
    fn log_so_far(&self) -> Result<Vec<Activity>> {
        let mut log = self.activities()?;
        log.retain(|done| done.start <= self.now);
        log.order_by_key(|done| (done.start, done.end));
        Ok(log)
    }

    fn add_hours(&self, draft: &mut Draft, label: &str, done: &Activity) {
        let wall = self.setup.zone.wall(done.start);
        let minutes = done
            .end
            .map_or(0, |end| end.micros().saturating_sub(done.start.micros()) / Time::MINUTE);
        let start = f64::from(wall.hour()) * 60.0 + f64::from(wall.minute());
        draft.profile.add_hours(label, start, minutes as f64);
        draft.entities.extend([done.subject.to_string(), done.activity.to_string()]);
    }

    fn finish(&self, table: &str, mut drafts: BTreeMap<String, Draft>) -> Result<Index> {
        self.embed(table, drafts.values_mut().map(|draft| &mut draft.profile))?;
        let keys: Vec<_> =
            drafts.values().map(|draft| self.embedding_key(&draft.profile)).collect();
        let vectors =
            vectors::index(drafts.values_mut().map(|it| std::mem::take(&mut it.profile)).collect());
        let item = |(((id, draft), vector), embedding_key): (((String, Draft), _), _)| {
            let Draft { kinds, entities, status, .. } = draft;
            (id, Item { vector, kinds, entities, status, embedding_key })
        };
        Ok(drafts.into_iter().zip(vectors).zip(keys).map(item).collect())
    }
}
