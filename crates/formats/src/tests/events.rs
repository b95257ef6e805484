use lifeworld_core::{EntityUpdate, Event};
use serde_json::{Value, json};

use super::read;

fn swim(changes: Value) -> String {
    let mut row = json!({
        "percept_id": "p1", "timestamp": "2026-04-06T09:00:00Z", "source_component": "calendar",
        "summary_text": "Lake swim", "actors": ["noor"], "confidence_score": 0.8, "location_ref": null,
    });
    row.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    row.to_string()
}

fn event(changes: Value) -> Event {
    read(swim(changes)).entries[0].value.read().unwrap()
}

#[test]
fn nested_claims_inherit_only_what_they_leave_out() {
    let own = json!({"subject": "noor", "predicate": "likes", "object": "tea", "confidence": 0.3, "source": "s"});
    let batch = read(swim(
        json!({"claims": [{"subject": "noor", "predicate": "likes", "object": "lakes"}, own]}),
    ));
    let shown = batch.claims.iter().map(|it| &it.value).map(|it| {
        format!("{} {} {} {}", it.event.as_ref().unwrap(), it.valid_from, it.source, it.confidence)
    });
    assert_eq!(
        Vec::from_iter(shown),
        ["p1 2026-04-06T09:00:00Z calendar 0.8", "p1 2026-04-06T09:00:00Z s 0.3"]
    );
}

#[test]
fn other_claims_make_it_other_content_but_their_order_does_not() {
    let likes = |objects: [&str; 2]| {
        event(
            json!({"claims": objects.map(|it| json!({"subject": "noor", "predicate": "likes", "object": it}))}),
        )
    };
    assert_eq!(likes(["a", "b"]), likes(["b", "a"]));
    assert_ne!(likes(["a", "b"]), likes(["a", "c"]));
}

#[test]
fn a_sensitive_event_marks_all_that_came_with_it() {
    let batch = read(swim(json!({
        "sensitive": true, "life_area": "health", "entities": [{"id": "knee", "Side Of": "left"}],
        "claims": [{"subject": "noor", "predicate": "rests", "object": "knee"}],
    })));
    assert_eq!(batch.claims[0].value.flags, ["is_sensitive_domain", "life_area:health"]);
    assert!(batch.entries.iter().all(|it| it.value.envelope.sensitive));
    assert_eq!(batch.entries[1].value.read::<EntityUpdate>().unwrap().fields["side_of"], "left");
}

#[test]
fn a_recurring_event_names_a_habit_that_ends_with_its_last_occurrence() {
    let window = json!({"start": "2026-04-07T06:30", "end": "2026-04-07T07:00", "rrule": "FREQ=WEEKLY;COUNT=2"});
    let habit = event(json!({"time_window": window})).habit.unwrap();
    assert_eq!((habit.id.as_str(), habit.schedule.as_str()), ("lake_swim", "Tue at 06:30, 30 min"));
    assert!(habit.until.unwrap().to_string().starts_with("2026-04-14T07:00"));
    let named = event(json!({"time_window": window, "entities": [{"id": "dip", "type": "Habit"}]}));
    assert_eq!(named.habit.unwrap().id, "dip");
}

#[test]
fn a_fault_is_named_by_its_path() {
    for (changes, expected) in [
        (
            json!({"time_window": {"rrule": "FREQ=OFTEN"}}),
            "time_window.rrule: cannot use \"FREQ=OFTEN\"",
        ),
        (
            json!({"entities": [{"id": "a"}, {"type": "Task"}]}),
            "entities[1].id: a value is required",
        ),
        (json!({"entities": ["a"]}), "entities[0]: expected an entity, as a map"),
        (json!({"risk_score": 7}), "risk_score \"7\": expected a number from 0 to 1"),
    ] {
        let batch = read(swim(changes));
        assert!(batch.entries.is_empty());
        assert!(batch.bad_rows[0].reason().starts_with(expected), "{}", batch.bad_rows[0]);
    }
}

#[test]
fn a_memory_file_gives_entities_notes_and_relations() {
    let batch = read(
        r#"{"type":"entity","name":"Noor","entityType":"person","observations":["Swims, even in March"]}
           {"type":"relation","from":"Noor","to":"Café Azul","relationType":"works at"}"#,
    );
    let claims =
        batch.claims.iter().map(|it| format!("{} {}", it.value.predicate, it.value.object));
    assert_eq!(Vec::from_iter(claims), ["note Swims, even in March", "works_at Café Azul"]);
    assert_eq!((batch.entries.len(), batch.warnings.len()), (1, 0));
}
