//! Topics depend on each other in one direction only, and none of them knows SQL.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// They gather all topics, and so are none.
const FRONT: [&str; 3] = ["lib", "world", "testing"];

/// The text of a file, or of those under a folder, without tests.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = std::fs::read_to_string(path).unwrap();
    let is_test = path.ends_with("tests.rs") || path.ends_with("promises.rs");
    text.split("#[cfg(test)]\nmod tests {").next().filter(|_| !is_test).unwrap_or("").to_owned()
}

fn topics() -> BTreeMap<String, String> {
    let paths = Path::new(env!("CARGO_MANIFEST_DIR")).join("src").read_dir().unwrap();
    let named = paths
        .map(|it| it.unwrap().path())
        .map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), code(&path)));
    named.filter(|(name, _)| !FRONT.contains(&name.as_str())).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

#[test]
fn topics_depend_on_each_other_one_way() {
    let topics = topics();
    // A topic is reached by its name, or through a type that the crate's root exports from it.
    let mut owners = BTreeMap::new();
    for (topic, code) in &topics {
        let declared =
            code.lines().filter(|it| it.starts_with("pub struct") || it.starts_with("pub enum"));
        let is_at_root = topic != "memory";
        owners.extend(
            declared.filter(|_| is_at_root).filter_map(|it| Some((words(it).nth(2)?, topic))),
        );
        owners.insert(topic, topic);
    }
    let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
    for (topic, code) in &topics {
        let code =
            Vec::from_iter(code.lines().filter(|it| !it.trim().starts_with("//"))).join("\n");
        for rest in code.split("crate::").skip(1) {
            let named = match rest.strip_prefix('{') {
                Some(list) => Vec::from_iter(words(list.split('}').next().unwrap())),
                None => Vec::from_iter(words(rest).next()),
            };
            let others = named.into_iter().filter_map(|it| owners.get(it).copied());
            uses.entry(topic).or_default().extend(others.filter(|other| *other != topic));
        }
    }
    assert!(uses.values().map(BTreeSet::len).sum::<usize>() > topics.len(), "too few were found");

    // Whatever uses nothing that is left, or is used by nothing that is left, is on no cycle.
    loop {
        let before = uses.clone();
        uses.values_mut().for_each(|others| others.retain(|it| before.contains_key(it)));
        uses.retain(|topic, others| {
            !others.is_empty() && before.values().any(|it| it.contains(topic))
        });
        if uses == before {
            break;
        }
    }
    assert!(uses.is_empty(), "these use each other: {uses:#?}");
}

#[test]
fn no_topic_knows_sql() {
    for (topic, code) in topics() {
        let found = ["rusqlite", "\"SELECT ", "\"INSERT ", "\"DELETE ", "\"UPDATE ", "\"PRAGMA "];
        assert_eq!(found.iter().find(|it| code.contains(**it)), None, "{topic}");
    }
}
