//! What a new world's rows say that bears on its facts, gathered with no ledger.

use std::collections::{HashMap, HashSet};

use lifeworld_core::{
    Activity, Claim, EntityUpdate, Entry, EntryKind, Event, Observation, Recorded, RecordedClaim,
};
use lifeworld_formats::calendar::is_calendar_kind;
use lifeworld_kernel::setup::Setup;

use super::route::Routed;
use crate::beliefs::Cautions;
use crate::events::{implied_claims, separate_habits};
use crate::ingest::ROWS_SHOWN;
use crate::{Error, Ingested, Result, SkippedRow};

#[derive(Default)]
pub(super) struct Evidence {
    /// Distinct, with those that the events imply.
    pub claims: Vec<RecordedClaim>,
    /// The events and the updates of entities. Logs and calendars bear on no fact.
    pub entries: Vec<Entry>,
    /// Of those two.
    pub ingested: Ingested,
    /// Some row undoes or clashes with another, which only a ledger keeps track of, or the world fails.
    pub needs_ledger: bool,
}

impl Evidence {
    pub fn of(routed: &Routed, world: &str, setup: &Setup) -> Result<Self> {
        let mut it =
            Self { needs_ledger: routed.unreadable.contains_key(world), ..Self::default() };
        let (mut claims, mut cautions, mut seen) =
            (Vec::new(), Cautions::default(), HashSet::new());
        let mut events = HashMap::new();
        routed.spill.replay(world, |file, mut rows| {
            separate_habits(None, &mut rows)?;
            claims.extend(rows.claims.into_iter().map(|row| row.value));
            for entry in rows.entries.into_iter().map(|row| row.value) {
                match entry.kind.as_str() {
                    Event::KIND => {
                        let event: Event = entry.read().map_err(Error::input)?;
                        let known = events.insert(event.percept_id.clone(), event);
                        it.needs_ledger |= known.is_some() && !seen.contains(&entry.hash());
                    }
                    EntityUpdate::KIND => {
                        it.needs_ledger |=
                            entry.read::<EntityUpdate>().map_err(Error::input)?.removed;
                    }
                    kind => {
                        let is_log = [Activity::KIND, Observation::KIND].contains(&kind);
                        it.needs_ledger |= !is_log && !is_calendar_kind(kind);
                        continue;
                    }
                }
                let is_new = seen.insert(entry.hash());
                it.count(is_new);
                it.entries.extend(is_new.then_some(entry));
            }
            it.ingested.skipped.extend(rows.bad_rows.iter().map(|row| SkippedRow {
                file: routed.files.get(file).cloned().unwrap_or_default(),
                line: row.line,
                reason: row.reason(),
            }));
            Ok(())
        })?;
        it.needs_ledger |= !it.ingested.skipped.is_empty() && !routed.batch.skip_invalid;

        let recorded = Recorded { write: 1, at: routed.now, role: None };
        let mut add = |it: &mut Self, claim: Claim| {
            let (id, recorded) = (claim.id(), recorded.clone());
            let is_new = seen.insert(id.0);
            it.claims.extend(is_new.then_some(RecordedClaim {
                id,
                claim,
                recorded,
                retraction: None,
            }));
            is_new
        };
        for claim in claims {
            cautions.note(&claim, routed.now);
            let is_new = add(&mut it, claim);
            it.count(is_new);
        }
        for claim in implied_claims(setup, &Vec::from_iter(events.into_values()))? {
            add(&mut it, claim);
        }
        it.ingested.warnings.extend(cautions.warnings(setup).take(ROWS_SHOWN));
        Ok(it)
    }

    fn count(&mut self, is_new: bool) {
        *if is_new { &mut self.ingested.added } else { &mut self.ingested.duplicates } += 1;
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::batch::{BatchReport, facts};
    use crate::testing::{ingest, world};
    use crate::{Batch, Input};

    /// The facts of `rows` with no ledger, unless they need one.
    fn judged(rows: &[Value]) -> Option<Vec<lifeworld_core::Fact>> {
        let batch = Batch::default().now(world().now());
        let model = batch.model(&mut BatchReport::default()).unwrap();
        let input =
            Input::bytes("rows.jsonl", String::from_iter(rows.iter().map(|it| format!("{it}\n"))));
        let routed = Routed::read(&batch, vec![input], &model, None, &mut Vec::new()).unwrap();
        let setup = model.view().unwrap().setup;
        let evidence =
            Some(Evidence::of(&routed, "", &setup).unwrap()).filter(|it| !it.needs_ledger)?;
        let (_, beliefs) = facts::judge(evidence, "", &setup, routed.now).unwrap();
        Some(beliefs.into_iter().flat_map(|it| it.facts).collect())
    }

    fn event(id: &str, summary: &str) -> Value {
        json!({
            "percept_id": id, "timestamp": "2026-03-02T07:00:00Z", "summary_text": summary, "actors": ["Bram"],
            "time_window": {"start": "2026-03-02T07:00:00Z", "rrule": "FREQ=DAILY"},
        })
    }

    #[test]
    fn events_and_entities_give_the_facts_that_they_give_in_a_ledger() {
        let mut rows = vec![
            event("e1", "Morning run"),
            event("e1", "Morning run"),
            json!({"entity_id": "Ada", "type": "User", "aliases": ["Addy"]}),
            json!({"entity_id": "Cy", "type": "Person", "aliases": ["p3"], "sensitive": true}),
            json!({"subject": "Addy", "predicate": "likes", "object": "tea"}),
            json!({"subject": "me", "predicate": "likes", "object": "jam"}),
            json!({"person": "Ada", "activity": "walk", "start": "2026-03-01T10:00:00Z"}),
        ];
        for (n, source) in (0..30).zip(["s", "t", "liar"].into_iter().cycle()) {
            let object = if source == "liar" { "1970" } else { "1990" };
            rows.push(json!({"subject": format!("p{}", n / 3), "predicate": "born_on", "object": object, "source": source}));
        }
        let world = world();
        ingest(&world, &rows);
        world.consolidate(&Default::default()).unwrap();
        let stored = world.view().unwrap().beliefs(None, None).unwrap().facts;
        assert!(stored.iter().any(|it| it.object == "morning_run_bram"));
        assert_eq!(judged(&rows), Some(stored));
    }

    #[test]
    fn rows_that_clash_or_undo_others_are_left_to_a_ledger() {
        assert_eq!(judged(&[event("e1", "Morning run"), event("e1", "Evening swim")]), None);
        let taken_back =
            json!({"subject": "a", "predicate": "likes", "object": "b", "retracted": true});
        assert_eq!(judged(&[taken_back]), None);
    }
}
