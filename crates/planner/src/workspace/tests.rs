use std::fs;
use std::time::Duration;

use tempfile::TempDir;

use super::*;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn lines(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(ToString::to_string).collect()
}

#[test]
fn every_mistake_is_reported_with_its_line() {
    let goals = "goals:
  - {id: green, type: Invariant, selector: a.b, operator: equals}
  - {id: green, type: Threshold, selector: a..b, min: '5'}
  - {id: mix, type: Distribution, selector: a, pattern: '('}
  - {type: Thresold}
  - just words";
    let actions = "actions:
  - id: fix
    goalId: gren
    cost: -1
    preconditions: [{path: a, operator: gt}]
    effects: [{path: a, op: add}]
  - {id: remix, goalId: mix}";
    let expected = [
        r#"actions.yaml:3:13: `goalId` "gren" names no goal; did you mean "green"?"#,
        "actions.yaml:4:11: `cost` must be a number from 0 to 1e12, not -1",
        "actions.yaml:5:41: the operator gt needs `value`",
        r#"actions.yaml:6:29: unknown op "add": it must be one of set, increment, decrement, delete"#,
        r#"goals.yaml:2:59: unknown operator "equals": it must be one of truthy, falsy, eq, neq, in, not_in, gt, gte, lt, lte, exists, not_exists"#,
        r#"goals.yaml:3:10: duplicate id: the goal "green" is already defined at goals.yaml:2"#,
        "goals.yaml:3:44: `selector` is not a path: it has an empty key",
        r#"goals.yaml:3:55: `min` must be a number, not the text "5""#,
        "goals.yaml:4:57: `pattern` is not a regular expression: unclosed group",
        "goals.yaml:5:5: `id` is missing",
        r#"goals.yaml:5:12: unknown type "Thresold": it must be one of Threshold, Invariant, Distribution, Rule; did you mean "Threshold"?"#,
        "goals.yaml:6:5: each goal must be a map of keys and values",
    ];
    assert_eq!(lines(&Workspace::from_yaml(goals, actions).unwrap_err().0), expected);
}

#[test]
fn defaults_and_other_spellings_are_read() {
    let goals = "[{id: 7, type: threshold, selector: x, max: 1, enabled: no, owner: quinn}]";
    let actions = "actions: [{id: a, meta: {agentId: quinn, topic: t}, effects: [{path: tries, type: Increment}]}]";
    let Workspace { goals, actions, warnings, .. } = Workspace::from_yaml(goals, actions).unwrap();
    assert_eq!(
        (goals[0].id.as_str(), goals[0].severity, goals[0].enabled),
        ("7", Severity::Medium, false)
    );
    let (meta, effect) = (&actions[0].meta, &actions[0].effects[0]);
    assert_eq!(
        (actions[0].tier, meta.timeout, meta.all["topic"].as_str()),
        (Tier::Reflex, Duration::from_secs(30), Some("t"))
    );
    assert_eq!(
        (effect.path.to_string(), &effect.operation),
        ("extensions.tries".to_owned(), &Operation::Add(1.0))
    );
    assert!(warnings[0].message.contains("owner"));
    let misspelt = Workspace::from_yaml("", "[{id: a, precondtions: []}]").unwrap_err().to_string();
    assert!(misspelt.contains(r#"did you mean "preconditions"?"#), "{misspelt}");
    assert!(warnings[1].message.contains("will never fire"));
}

#[test]
fn projects_add_their_own_files_once() {
    let projects = "projects: [{slug: a, projectPath: ../shop}, {projectPath: shop}, {projectPath: gone}, {slug: bare}]";
    let root = folder(&[
        ("ws/projects.yaml", projects),
        ("ws/actions.yaml", "actions: [{id: restock, goalId: stocked}]"),
        (
            "shop/workspace/goals.yml",
            "goals: [{id: stocked, type: Invariant, selector: domains.shop.data.stock}]",
        ),
        (
            "shop/workspace/domains.yaml",
            "domains: [{name: shop, file: stock.json, intervalMs: 50}]",
        ),
    ]);
    let workspace = Workspace::load(&root.path().join("ws")).unwrap();
    assert_eq!(
        (workspace.goals.len(), workspace.actions.len(), workspace.warnings.len()),
        (1, 1, 1)
    );
    let Domain { source: Source::File(file), tick, .. } = &workspace.domains[0] else { panic!() };
    assert!(file.ends_with("shop/workspace/stock.json") && *tick == Duration::from_millis(50));
    assert!(
        Workspace::load(&root.path().join("nowhere"))
            .unwrap_err()
            .to_string()
            .contains("no folder")
    );
}

#[test]
fn secrets_are_never_shown() {
    for domains in [
        "domains: [{name: a, url: 'http://x/?key=hunter2', headers: {Authorization: hunter2}}]",
        "domains: [{name: a, url: [hunter2], tickMs: hunter2, headers: hunter2, hunter2: 1}]",
        "domains: [{name: a, aggregate: {x: {url: u, headers: {k: [hunter2]}, hunter2: 1}}}]",
        "domains: [{name: a, url: *hunter2}]",
        "domains: [{hunter2: 1, hunter2: 2}]",
        "hunter2: [",
    ] {
        let root = folder(&[
            ("domains.yaml", domains),
            ("live.yaml", "{webhook: {url: hunter2, hunter2: 1}, sleepWindow: hunter2}"),
            ("projects.yaml", "projects: [{projectPath: hunter2, token: hunter2}]"),
        ]);
        let said = format!("{:?}", Workspace::load_leniently(root.path()));
        assert!(!said.contains("hunter2"), "{said}");
    }
}

#[test]
fn secrets_take_variables_from_the_environment() {
    let root =
        folder(&[("domains.yaml", "domains: [{name: a, url: 'http://${HOST}/${1 2}/${KEY}'}]")]);
    let Source::Url(Endpoint { url, .. }) =
        &Workspace::load(root.path()).unwrap().domains[0].source
    else {
        panic!()
    };
    assert_eq!(url.reveal(|name| Some(name.to_lowercase())).unwrap(), "http://host/${1 2}/key");
    assert_eq!(url.reveal(|name| (name == "HOST").then(String::new)).unwrap_err(), "KEY");
}
