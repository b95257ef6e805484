//! `mcp` in the place of the reference memory server.

use serde_json::{Value, json};

use super::clients::{Mcp, column};
use crate::sandbox::Sandbox;

fn said(mcp: &mut Mcp, name: &str, arguments: Value) -> (String, Value) {
    let mut result = mcp.result(name, arguments);
    (result["content"][0]["text"].as_str().unwrap().to_owned(), result["structuredContent"].take())
}

#[test]
fn the_nine_tools_answer_as_that_server_does() {
    let sandbox = Sandbox::new();
    let mcp = &mut Mcp::start(&sandbox, "--only memory");
    assert_eq!(mcp.tools().len(), 9);

    let ada = json!({ "name": "Ada", "entityType": "person", "observations": ["Plays cello"] });
    let created = said(mcp, "create_entities", json!({ "entities": [ada], "unknown": 1 }));
    assert_eq!(created, (json!([ada]).to_string(), json!({ "entities": [ada] })));
    assert_eq!(
        mcp.call("create_entities", json!({ "entities": [ada] })),
        json!({ "entities": [] })
    );

    let relations =
        json!({ "relations": [{ "from": "Ada", "to": "Bo", "relationType": "knows" }] });
    assert_eq!(mcp.call("create_relations", relations.clone()), relations);
    let notes = json!([{ "entityName": "Ada", "contents": ["Plays cello", "Is left-handed"] }]);
    assert_eq!(
        mcp.call("add_observations", json!({ "observations": notes })),
        json!({ "results": [{ "entityName": "Ada", "addedObservations": ["Is left-handed"] }] })
    );
    let notes = json!({ "observations": [{ "entityName": "Cy", "contents": ["Sings"] }] });
    assert!(mcp.refused("add_observations", notes).contains("no entity \"Cy\""));

    let found = mcp.call("search_nodes", json!({ "query": "CELLO" }));
    assert_eq!(found["relations"], relations["relations"]);
    assert_eq!(mcp.call("open_nodes", json!({ "names": ["Ada", "Cy"] })), found);

    let deletions = json!([{ "entityName": "Ada", "observations": ["Is left-handed"] }]);
    let message = "Deleted 1 of 1 observations from the graph.";
    assert_eq!(
        said(mcp, "delete_observations", json!({ "deletions": deletions })),
        (message.to_owned(), json!({ "success": true, "message": message }))
    );
    mcp.call("delete_relations", relations);
    assert_eq!(mcp.call("read_graph", json!({})), json!({ "entities": [ada], "relations": [] }));
    assert_eq!(sandbox.rows("facts", &["object"]), ["Plays cello"]);
    mcp.call("delete_entities", json!({ "entityNames": ["Ada"] }));
    assert_eq!(mcp.call("read_graph", json!({}))["entities"], json!([]));
}

#[test]
fn the_graph_is_a_masked_resource_that_tells_of_writes() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada allergic_to nuts");
    let mut mcp = Mcp::start(&sandbox, "");
    let listed = mcp.request("resources/list", json!({}));
    assert_eq!(column(&listed["result"]["resources"], "uri"), ["memory://knowledge-graph"]);

    let graph = json!({ "uri": "memory://knowledge-graph" });
    mcp.request("resources/subscribe", graph.clone());
    let relations = json!([{ "from": "Ada", "to": "Bo", "relationType": "knows" }]);
    mcp.call("create_relations", json!({ "relations": relations }));
    let read = mcp.request("resources/read", graph);
    let read: Value = read["result"]["contents"][0]["text"].as_str().unwrap().parse().unwrap();
    assert_eq!(read["relations"], relations);
    assert_eq!(mcp.notifications, ["notifications/resources/updated"]);
}

#[test]
fn it_ends_cleanly_with_its_input() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.ok("mcp"), "");
    let mut mcp = Mcp::start(&sandbox, "");
    mcp.call("assert_fact", super::clients::claim("Ada", "likes", "tea"));
    drop(mcp.process.0.stdin.take());
    assert!(mcp.process.0.wait().unwrap().success());
    assert_eq!(sandbox.rows("facts", &["object"]), ["tea"]);
}
