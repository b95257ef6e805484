//! A life, and a call of each operation that makes sense in it.

use lifeworld::Time;
use lifeworld_operations::{Operation, table};
use serde_json::{Value, json};

use super::NOW;

pub fn claim(subject: &str, predicate: &str, object: &str) -> Value {
    json!({ "subject": subject, "predicate": predicate, "object": object })
}

pub fn with(mut row: Value, more: Value) -> Value {
    row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    row
}

/// Ada's last `days`: readings, a walk and three talks a day, and something sensitive now and then.
pub fn life(days: i64) -> Vec<Value> {
    let mut rows = vec![
        with(claim("Ada", "lives_in", "Ghent"), json!({ "valid_from": "2015" })),
        json!({ "entity_id": "Ada", "type": "User", "aliases": ["Adeline"] }),
        json!({ "entity_id": "shed", "type": "Project" }),
        json!({ "entity_id": "roof", "type": "Task", "status": "open" }),
    ];
    for day in 1..=days {
        let at = |hour: i64| {
            NOW.parse::<Time>()
                .unwrap()
                .plus((hour - 12 - 24 * day) * 60 * Time::MINUTE)
                .to_string()
        };
        for (measure, hour) in [("temperature", 6), ("temperature", 18), ("glucose", 8)] {
            let value = (20 + (day * 7 + hour) % 3).to_string();
            rows.push(json!({ "entity": "Ada", "observation_type": measure, "value": value, "timestamp": at(hour) }));
        }
        rows.push(json!({ "person": "Ada", "activity": "walk", "start": at(7), "end": at(8) }));
        for hour in [9, 13, 18] {
            let (friend, id) = (format!("friend{}", day / 3), format!("talk{day}x{hour}"));
            let claims = [
                claim("Ada", "currently_in", &format!("place{}", (day + hour) % 9)),
                claim("Ada", "note", &format!("heard of item{day}x{hour}")),
                claim(&friend, "likes", ["choirs", "bicycles"][hour as usize % 2]),
            ];
            rows.push(json!({
                "percept_id": id, "timestamp": at(hour), "source_component": "chat",
                "summary_text": format!("A talk about item{day}x{hour}"), "actors": ["Ada", friend], "claims": claims,
            }));
        }
        rows.push(json!({ "entity_id": format!("book{day}"), "type": "Book" }));
        if day % 5 == 0 {
            rows.push(json!({ "person": "Ada", "activity": "therapy", "start": at(16), "sensitive": true }));
            rows.push(with(
                claim("Ada", "has_symptom", &format!("ache{day}")),
                json!({ "valid_from": at(0) }),
            ));
        }
    }
    rows
}

/// Every operation that needs only a world, in an order in which each call succeeds. `round` makes
/// what they write new.
pub fn calls(round: usize) -> Vec<(Operation, Value)> {
    let new = |name: &str| format!("{name}{round}");
    let home = claim("Ada", "lives_in", "Ghent");
    let (guest, ada) = (new("guest"), json!({ "person_id": "Ada" }));
    let relations =
        json!({ "relations": [{ "from": guest, "to": "friend2", "relationType": "met" }] });
    let arguments = |name: &str| match name {
        "assert_fact" => claim("Ada", "currently_in", &new("cafe")),
        "retract_fact" => claim("Ada", "currently_in", &new("cafe")),
        "ingest_perceptual_event" => {
            json!({ "percept_id": new("tea"), "timestamp": NOW, "summary_text": "Tea", "actors": ["Ada"] })
        }
        "ingest" => json!({ "content": claim("Ada", "note", &new("a thought")).to_string() }),
        "get_facts" | "get_changes" => json!({ "limit": 10 }),
        "get_fact_explanation" => home.clone(),
        "upsert_entity" | "remove_entity" => json!({ "id": new("shelf") }),
        "upsert_relation" => claim("Ada", "currently_in", &new("park")),
        "get_entities" => json!({ "type": "Project" }),
        "get_entity" => json!({ "id": "friend2" }),
        "get_neighbourhood" => json!({ "seeds": ["friend2"], "radius": 1 }),
        "get_egonet" | "get_routines_for_person" | "suggest_related_hobbies_or_routines" => {
            ada.clone()
        }
        "open_hypothesis" => {
            json!({ "hypothesis_id": new("move"), "description": new("Ada may move ") })
        }
        "update_hypothesis" => json!({ "hypothesis_id": new("move"), "new_evidence": ["boxes"] }),
        "observe" => json!({ "text": format!("Bitcoin is at $6{round},000") }),
        "find_similar_days" => json!({ "reference_day_id": "2029-12-30" }),
        "find_similar_projects" => json!({ "project_id": "shed" }),
        "find_similar" => json!({ "kind": "project", "id": "shed" }),
        "query" => json!({ "question": r#"holds("Ada", "lives_in", town)"# }),
        "explain" => json!({ "question": r#"holds("Ada", "lives_in", "Ghent")"# }),
        "check_rules" => json!({ "rules": [] }),
        "submit_intent" => {
            let place = ["kitchen", "hall"][round % 2];
            json!({ "intent": { "type": "action", "actorId": "wren", "verb": "move", "targetIds": [place] } })
        }
        "simulate" => json!({ "claims": [claim("Ada", "lives_in", "Bern")] }),
        "on_user_turn" => {
            json!({ "user_id": "Ada", "message": "hello", "conversation_id": new("chat") })
        }
        "decorate_prompt" => json!({ "user_id": "Ada", "message": "What about item7x9?" }),
        "propose_proactive_message" => {
            json!({ "user_id": "Ada", "content": new("Hello "), "dry_run": true })
        }
        "add_commitment" => json!({ "owner": "Ada", "description": new("call") }),
        "close_commitment" => json!({ "id": new("call") }),
        "register_task" => json!({ "id": new("tidy") }),
        "report_task" => json!({ "id": new("tidy"), "outcome": "completed" }),
        "set_activity_state" => json!({ "activity": new("reading") }),
        "check_policy" | "request_permit" => json!({ "target": "send_mail" }),
        "set_consent" => json!({ "role": new("coach"), "subject": "health", "value": "granted" }),
        "create_entities" => json!({ "entities": [{ "name": guest, "entityType": "Person" }] }),
        "create_relations" | "delete_relations" => relations.clone(),
        "add_observations" => {
            json!({ "observations": [{ "entityName": "Ada", "contents": [new("hums")] }] })
        }
        "delete_observations" => {
            json!({ "deletions": [{ "entityName": "Ada", "observations": [new("hums")] }] })
        }
        "delete_entities" => json!({ "entityNames": [guest] }),
        "search_nodes" => json!({ "query": "item7x9" }),
        "recall" => json!({ "query": "item7x9 at place3", "limit": 5 }),
        "open_nodes" => json!({ "names": ["friend2"] }),
        "remember" => {
            json!({ "text": new("I like plums "), "facts": [claim("Ada", "likes", &new("plums")), claim("Ada", "currently_in", "orchard")] })
        }
        "forget" => claim("Ada", "likes", &new("plums")),
        "confirm" => home.clone(),
        _ => json!({}),
    };
    let offered = table().into_iter().filter(|operation| operation.need.is_none());
    offered
        .map(|operation| (arguments(operation.name), operation))
        .map(|(arguments, it)| (it, arguments))
        .collect()
}
