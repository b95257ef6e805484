//! Three stories from start to end: a project, a habit and a hypothesis.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Writes rows of any kind as `rows.jsonl`.
pub fn write_rows(sandbox: &Sandbox, rows: &[Value]) {
    sandbox.write("rows.jsonl", rows.iter().map(|row| format!("{row}\n")).collect::<String>());
}

pub fn event(id: &str, day: &str, summary: &str, more: Value) -> Value {
    let mut event = json!({
        "percept_id": id, "timestamp": format!("{day}T09:00:00Z"), "source_component": "chat",
        "percept_type": "StateChangeEvent", "summary_text": summary, "actors": ["maren"],
    });
    event.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    event
}

pub fn says(subject: &str, predicate: &str, object: &str) -> Value {
    json!({"subject": subject, "predicate": predicate, "object": object})
}

/// Each row of a query on the world file, with its values joined by spaces.
pub fn sql(sandbox: &Sandbox, query: &str) -> Vec<String> {
    use rusqlite::types::Value::{Integer, Real, Text};
    let connection = rusqlite::Connection::open(sandbox.path("world.db")).unwrap();
    let mut select = connection.prepare(query).unwrap();
    let columns = select.column_count();
    let rows = select.query_map([], |row| {
        let cells = (0..columns).map(|column| match row.get(column).unwrap() {
            Text(text) => text,
            Integer(number) => number.to_string(),
            Real(number) => number.to_string(),
            _ => "null".to_owned(),
        });
        Ok(cells.collect::<Vec<_>>().join(" "))
    });
    rows.unwrap().map(Result::unwrap).collect()
}

#[test]
fn a_project_takes_its_place_in_the_graph_and_its_life_area() {
    let sandbox = Sandbox::new();
    sandbox.ok("entity set maren --type User");
    let entities = json!([
        {"id": "portfolio", "type": "Project", "title": "Design portfolio", "status": "active", "tags": ["design"]},
        {"id": "new_job", "type": "Goal", "origin": "user", "horizon": "quarter"},
    ]);
    let claims = [
        says("portfolio", "OWNED_BY", "maren"),
        says("new_job", "OWNED_BY", "maren"),
        says("portfolio", "HAS_GOAL", "new_job"),
        says("portfolio", "AFFECTS_LIFE_AREA", "Work"),
    ];
    let wish = event(
        "p1",
        "2026-05-04",
        "Wants a portfolio",
        json!({"entities": entities, "claims": claims}),
    );
    write_rows(&sandbox, &[wish]);
    let summary = sandbox.json("perceive rows.jsonl");
    assert_eq!(summary["entities_created"], json!(["new_job", "portfolio"]));
    assert_eq!(
        (&summary["entities_updated"], summary["changes"].as_array().unwrap().len()),
        (&json!(["maren"]), 4)
    );

    let tasks = json!([{"id": "draft", "type": "Task"}, {"id": "print", "type": "Task", "due_on": "2026-05-28"}]);
    let claims = [
        says("draft", "part_of", "portfolio"),
        says("print", "part_of", "portfolio"),
        says("draft", "status", "done"),
    ];
    write_rows(
        &sandbox,
        &[event(
            "p2",
            "2026-05-20",
            "The draft is done",
            json!({"entities": tasks, "claims": claims}),
        )],
    );
    sandbox.ok("ingest rows.jsonl");

    let work = &sandbox.json("areas work")[0];
    let project = json!({
        "id": "portfolio", "title": "Design portfolio", "status": "active", "schedule": null,
        "active_tasks": 1, "last_activity_at": "2026-05-20T09:00:00Z",
    });
    assert_eq!(
        (&work["projects"], &work["goals"][0]["id"]),
        (&json!([project]), &json!("new_job"))
    );
    assert_eq!(
        (&work["signals"][0]["kind"], &work["signals"][0]["subject"]),
        (&json!("overdue"), &json!("print"))
    );
    assert_eq!(work["recent_facts"][0]["evidence"][0]["event"], "p2");

    let nodes = |line: &str| {
        Vec::from_iter(
            sandbox.json(line)["nodes"].as_array().unwrap().iter().map(|it| it["id"].clone()),
        )
    };
    assert_eq!(
        nodes("graph portfolio"),
        ["portfolio", "Work", "draft", "maren", "new_job", "print"]
    );
    assert_eq!(nodes("graph 'Design portfolio' --predicate has_goal"), ["portfolio", "new_job"]);

    sandbox.ok("consolidate");
    assert_eq!(
        sql(&sandbox, "SELECT * FROM wm_projects_by_life_area"),
        ["portfolio work active 1 2 1 2026-05-20T09:00:00Z"]
    );
    let index = "SELECT fact_id, object_type, is_current, life_area_ids, confidence_bucket
                 FROM wm_world_facts_index WHERE predicate = 'has_goal'";
    let id = &sandbox.rows("facts --predicate has_goal", &["id"])[0];
    assert_eq!(sql(&sandbox, index), [format!("{id} Goal 1 [\"work\"] high")]);
}

#[test]
fn a_recurring_event_becomes_a_habit_with_its_evidence() {
    let sandbox = Sandbox::new();
    sandbox.ok("init --timezone Europe/Brussels");
    let window = json!({"start": "2026-05-04T05:00:00Z", "end": "2026-05-04T05:35:00Z", "rrule": "FREQ=WEEKLY;BYDAY=MO,WE,SA"});
    let details = json!({
        "source_component": "calendar", "topic_tags": ["exercise"], "location_ref": "canal", "time_window": window,
        "raw_observation_ids": ["ics-9"], "memories": [{"memory_id": "m4", "type": "episodic", "summary_text": "New shoes"}],
    });
    write_rows(&sandbox, &[event("cal-9", "2026-05-03", "Morning run", details)]);
    sandbox.ok("ingest rows.jsonl");

    assert_eq!(
        sandbox.rows("facts", &["subject", "predicate", "object"]),
        [
            "maren has_habit morning_run_maren",
            "morning_run_maren affects_life_area health",
            "morning_run_maren has_schedule_pattern Mon, Wed, Sat at 07:00, 35 min",
            "morning_run_maren located_in canal",
        ]
    );
    assert_eq!(
        sandbox.rows("entities", &["id", "type"]),
        ["canal Place", "maren Person", "morning_run_maren Habit"]
    );
    assert_eq!(
        sandbox.json("areas health")[0]["habits"][0]["schedule"],
        "Mon, Wed, Sat at 07:00, 35 min"
    );

    let id = &sandbox.rows("facts --predicate has_schedule_pattern", &["id"])[0];
    let event = &sandbox.json(&format!("why {id}"))["events"][0];
    assert_eq!(
        [
            &event["percept_id"],
            &event["memories"][0]["memory_id"],
            &event["raw_observation_ids"][0]
        ],
        ["cal-9", "m4", "ics-9"]
    );

    let replay = sandbox.json("perceive rows.jsonl");
    assert_eq!((&replay["added"], &replay["changes"]), (&json!(0), &json!([])));
    sandbox.ok("retract --event cal-9 --reason misread");
    sandbox.ok("consolidate");
    assert_eq!(sandbox.json("facts"), json!([]));
}

#[test]
fn weak_signals_open_a_hypothesis_that_the_user_confirms() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert maren works_at Harbour --from 2021 --observed-at 2021");
    write_rows(
        &sandbox,
        &[
            event("s1", "2026-03-02", "Talks less with colleagues", json!({})),
            event("s2", "2026-03-12", "Browsed job listings", json!({})),
        ],
    );
    assert_eq!(sandbox.json("perceive rows.jsonl")["hypotheses"], json!([]));
    write_rows(
        &sandbox,
        &[event("s3", "2026-03-25", "Says she is tired of her current job", json!({}))],
    );
    let opened = &sandbox.json("perceive rows.jsonl")["hypotheses"][0];
    assert_eq!([&opened["id"], &opened["after"]], ["job_change:maren", "open"]);

    let hypothesis = sandbox.json("hypothesis show job_change");
    assert_eq!(
        (&hypothesis["basis"], &hypothesis["affected_entities"]),
        (&json!(["s1", "s2", "s3"]), &json!(["maren", "work"]))
    );
    assert_eq!(
        hypothesis["clarification_goal"],
        "Find out whether this is so: maren is considering changing jobs"
    );
    assert_eq!(
        sandbox.rows("curiosity", &["kind", "target_ref"])[0],
        "hypothesis job_change:maren"
    );
    assert!(sandbox.ok("consolidate").contains("Hypothesis job_change:maren was opened"));

    let offer = event(
        "s5",
        "2026-05-11",
        "Signed with Tidewater",
        json!({"claims": [says("maren", "works_at", "Tidewater")]}),
    );
    write_rows(&sandbox, &[event("s4", "2026-04-06", "Had a job interview", json!({})), offer]);
    assert_eq!(sandbox.json("perceive rows.jsonl")["conflicts"].as_array().unwrap().len(), 1);
    assert_eq!(
        sandbox.rows("hypotheses", &["status", "confidence"]),
        ["open 0.5", "needs_user_confirmation 0.8"]
    );

    sandbox.refused("--as agent hypothesis confirm job_change:maren");
    assert_eq!(
        sandbox.json("hypothesis confirm job_change:maren")["settled"][0]["object"],
        "Tidewater"
    );
    assert_eq!(
        sandbox.rows("facts --history", &["object", "status", "contested"]),
        ["Harbour past false", "Tidewater current false"]
    );
    assert_eq!(sandbox.rows("hypotheses", &["status"]), ["confirmed", "confirmed"]);
    assert_eq!(
        sandbox.json("why maren works_at Tidewater")["hypotheses"][1]["id"],
        "job_change:maren"
    );

    assert!(sandbox.ok("consolidate").contains("Hypothesis job_change:maren is now confirmed"));
    assert_eq!(sandbox.json("consolidate")["changed_tables"], json!([]));
    assert!(sandbox.ok("consolidate").contains("Nothing is new"));
}
