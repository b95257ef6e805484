//! Entities, their names, the graph between them, and the memory server's view of both.

use lifeworld::World;
use lifeworld::memory::{Entity, Observations, Relation};
use serde_json::json;

use crate::sandbox::Sandbox;
use crate::walkthroughs::{event, says, sql, write_rows};

#[test]
fn an_alias_resolves_whenever_it_arrives_until_it_fits_two() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Sam likes jazz");
    sandbox.ok("entity set sam_k --type Person --alias Sam");
    assert_eq!(sandbox.rows("facts", &["subject"]), ["sam_k"]);
    assert_eq!(sandbox.json("entity set Sam --field city=Ghent")["id"], "sam_k");

    assert!(sandbox.run("entity set sam_r --alias Sam").stderr.contains("who keeps the facts"));
    assert_eq!(sandbox.rows("facts", &["subject"]), ["sam_k"]);
    for line in ["assert Sam likes tea", "entity relate Sam knows maren"] {
        assert!(sandbox.refused(line).contains("\"sam_k\", \"sam_r\""), "{line}");
    }
    write_rows(&sandbox, &[event("e1", "2026-05-01", "Lunch", json!({"actors": ["Sam"]}))]);
    assert_eq!(
        sandbox.json("perceive rows.jsonl")["ambiguous"],
        json!([{"name": "Sam", "entities": ["sam_k", "sam_r"]}])
    );

    // The second Sam never takes the first one's facts.
    sandbox.ok("entity set sam_k --remove-alias Sam");
    assert_eq!(sandbox.rows("facts", &["subject"]), ["Sam"]);
}

#[test]
fn an_upsert_keeps_who_said_what_and_when() {
    let sandbox = Sandbox::new();
    sandbox.write("ontology.yaml", "types: {Allotment: Project}");
    sandbox.ok("init --ontology ontology.yaml");
    let first = sandbox
        .json("--now 2026-01-05 entity set plot --type Allotment --field size=9 --source crm");
    assert_eq!(sandbox.json("entity set plot --field size=9 --source crm")["changed"], false);
    let second = sandbox.json("entity set plot --field size= --field soil=clay --source diary");
    assert_eq!(
        [&second["created_at"], &second["created_by_component"]],
        ["2026-01-05T00:00:00Z", "crm"]
    );
    assert_eq!(
        (&second["last_updated_by_component"], &second["fields"]),
        (&json!("diary"), &json!({"soil": "clay"}))
    );
    assert_eq!([&first["provenance_score"], &second["provenance_score"]], [0.5, 0.75]);
    assert_eq!(sandbox.rows("entities --type activity", &["id"]), ["plot"]);
    assert_eq!(
        sandbox.rows("changes --since 2026-02", &["field", "old_value", "new_value", "source"]),
        ["size 9 null diary", "soil null clay diary"]
    );
    assert!(
        sandbox.run("entity set shed --type Projcet").stderr.contains("did you mean \"Project\"")
    );

    assert_eq!(sandbox.json("entity relate plot owned_by maren")["added"], 1);
    assert_eq!(sandbox.json("--now 2026-07 entity relate plot owned_by maren")["added"], 0);
    assert_eq!(sandbox.json("entity remove plot")["retracted"], 1);
    assert_eq!(
        (sandbox.rows("entities", &["id"]), sandbox.json("facts")),
        (vec!["shed".to_owned()], json!([]))
    );
}

#[test]
fn an_event_id_cannot_be_used_for_other_content() {
    let sandbox = Sandbox::new();
    for (drink, status) in [("tea", 0), ("tea", 0), ("coffee", 2)] {
        write_rows(
            &sandbox,
            &[event(
                "e1",
                "2026-05-01",
                "Chat",
                json!({"claims": [says("maren", "likes", drink)]}),
            )],
        );
        assert_eq!(sandbox.run("ingest rows.jsonl").status, status);
    }
    assert_eq!(sandbox.rows("facts", &["object"]), ["tea"]);
}

#[test]
fn neighbourhoods_go_by_radius_relation_and_time() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "people.csv",
        "subject,predicate,object,valid_from,valid_to\nada,friend_of,bo,2020,\nbo,sibling_of,cy,2020,\n\
         di,works_with,ada,2018,2021\nada,works_on,kiln,2024,\nbo,works_on,kiln,2024,\nada,works_on,loom,2024,\n\
         kiln,status,active,2024,\nraft,status,active,2024,\n",
    );
    sandbox.ok("ingest people.csv");
    let nodes = |line: &str| {
        let graph = sandbox.json(&format!("graph {line}"));
        Vec::from_iter(
            graph["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| format!("{}{}", it["id"].as_str().unwrap(), it["distance"])),
        )
        .join(" ")
    };
    assert_eq!(nodes("ada --radius 0"), "ada0");
    assert_eq!(nodes("ada --radius 99"), "ada0 bo1 kiln1 loom1 active2 cy2");
    assert_eq!(nodes("active"), "active0 kiln1 raft1");
    assert_eq!(nodes("ada --at 2019"), "ada0 di1");
    assert_eq!(
        nodes("ada --from 2019 --to 2022 --radius 2 --predicate works_with,friend_of"),
        "ada0 bo1 di1"
    );
    assert_eq!(nodes("ada --egonet"), "ada0 bo1 kiln1");
    assert!(sandbox.ok("graph cy --dot").contains("n1 -> n0 [label=\"sibling_of\"];"));
    assert!(sandbox.refused("graph nobody").contains("nothing is called \"nobody\""));

    sandbox.ok("consolidate");
    let egonets = sql(
        &sandbox,
        "SELECT person_id, relationships, family, friends, centrality FROM wm_social_egonets",
    );
    assert_eq!(egonets, ["ada 1 0 1 0.5", "bo 2 1 1 1", "cy 1 1 0 0.5"]);
}

#[test]
fn a_memory_file_loads_and_replays() {
    let sandbox = Sandbox::new();
    let entity = json!({"type": "entity", "name": "Maren", "entityType": "person", "observations": ["Plays the cello, badly"]});
    let relation =
        json!({"type": "relation", "from": "Maren", "to": "Ghent", "relationType": "lives in"});
    sandbox.write("memory.json", format!("{relation}\n{entity}"));
    assert_eq!([0, 1].map(|_| sandbox.json("ingest memory.json")["added"].clone()), [3, 0]);
    assert_eq!(sandbox.rows("entities --type Person", &["id"]), ["Maren"]);
    let expected = json!({
        "entities": [{"name": "Maren", "entityType": "person", "observations": ["Plays the cello, badly"]}],
        "relations": [{"from": "Maren", "to": "Ghent", "relationType": "lives_in"}],
    });
    assert_eq!(sandbox.json("memory --search CELLO"), expected);
}

#[test]
fn the_memory_operations_undo_each_other() {
    let mut world = World::in_memory().unwrap();
    world.set_now("2026".parse().ok());
    let memory = world.memory();
    let person = |name: &str| Entity {
        name: name.into(),
        entity_type: "person".into(),
        observations: vec!["tall".into()],
    };
    let knows = [Relation { from: "ada".into(), to: "bo".into(), relation_type: "knows".into() }];
    let notes = |name: &str| {
        [Observations { entity_name: name.into(), contents: vec!["tall".into(), "kind".into()] }]
    };

    for _ in 0..2 {
        assert_eq!(
            memory.create_entities(&[person("ada"), person("ada")]).unwrap(),
            [person("ada")]
        );
        assert_eq!([0, 1].map(|_| memory.create_relations(&knows).unwrap().len()), [1, 0]);
        assert_eq!(memory.add_observations(&notes("ada")).unwrap()[0].added_observations, ["kind"]);
        assert!(memory.add_observations(&notes("cy")).is_err());
        assert_eq!(memory.open_nodes(&["ada".into()]).unwrap().relations, knows);

        memory.delete_observations(&notes("ada")).unwrap();
        memory.delete_relations(&knows).unwrap();
        let graph = memory.read_graph().unwrap();
        assert_eq!(
            (graph.entities.len(), graph.entities[0].observations.len(), graph.relations.len()),
            (1, 0, 0)
        );
        memory.create_relations(&knows).unwrap();
        memory.delete_entities(&["ada".into(), "nobody".into()]).unwrap();
        assert_eq!(memory.read_graph().unwrap(), Default::default());
    }
}

#[test]
fn a_list_shows_no_alias_that_waits_for_the_owner() {
    let folder = Sandbox::new();
    folder.ok("assert ANN lives_in Leeds --confirmed --from 2020");
    folder.ok("assert ann lives_in York --from 2010");
    folder.ok("assert ann status x --confirmed");
    folder.ok("entity set ANN --type Person");
    folder.ok("--as agent entity set Di --alias ann");
    assert_eq!(folder.json("entities --search Di")[0]["aliases"], serde_json::json!([]));
}

#[test]
fn a_roles_removal_leaves_what_is_hidden_from_it() {
    let folder = Sandbox::new();
    folder.ok("entity set Ada --type Person --field city=Oslo");
    folder.ok("entity set Ada --field salary=5000");
    folder.ok("--as agent entity remove Ada");
    folder.refused("--as agent entity show Ada");
    let fields = folder.json("entity show Ada")["fields"].clone();
    assert_eq!(Vec::from_iter(fields.as_object().unwrap().keys()), ["salary"]);
    folder.ok("entity remove Ada");
    folder.refused("entity show Ada");
}

#[test]
fn only_the_owners_new_entity_respells_a_name() {
    let folder = Sandbox::new();
    folder.ok("assert Ada works_at IKEA");
    folder.ok("--as agent entity set ada --type Person");
    folder.ok("--as agent assert Bo likes Ikea");
    folder.ok("entity set IKEA --type Organisation");
    assert_eq!(folder.rows("facts", &["subject", "object"]), ["Ada IKEA", "Bo IKEA"]);
}

#[test]
fn an_update_follows_one_from_a_clock_that_ran_ahead() {
    let folder = Sandbox::new();
    let by_the_clock = |line: &str| {
        assert!(folder.bare_command().args(line.split(' ')).output().unwrap().status.success())
    };
    folder.ok("--now 2999-01-02 entity set Ada --type Person --field city=Oslo");
    by_the_clock("entity set Ada --field city=Ghent");
    assert_eq!(folder.json("entity show Ada")["fields"]["city"], "Ghent");
    by_the_clock("entity remove Ada");
    by_the_clock("entity set Ada --type Person");
}
