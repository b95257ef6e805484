//! The examples in the README and docs/, run as a reader would run them.
//!
//! A fence such as "```datalog file=a.dl" writes that file, and one with `append=a.dl` adds to it.
//! In a "```console" fence, each `$ lifeworld …` line is run, and the lines after it must be its
//! output, where `...` stands for any lines. With `UPDATE_DOCS=1`, output that differs is rewritten.

use std::fs;

use crate::sandbox::{Sandbox, project};

macro_rules! pages {
    ($($test:ident: $page:literal,)*) => {$(
        #[test]
        fn $test() {
            follow($page);
        }
    )*};
}

pages! {
    readme: "../README.md",
    agency: "agency.md",
    claims: "claims.md",
    entities: "entities.md",
    formats: "formats.md",
    guide_batch: "guide-batch.md",
    guide_memory: "guide-memory.md",
    guide_rules: "guide-rules.md",
    language: "language.md",
    memory: "memory.md",
    ontology: "ontology.md",
    policy: "policy.md",
    privacy: "privacy.md",
    rules: "rules.md",
    scenes: "scenes.md",
    simulation: "simulation.md",
    testing_rules: "testing-rules.md",
    time: "time.md",
}

#[path = "../../crates/lifeworld/examples/assistant.rs"]
mod assistant;

#[test]
fn the_library_example() {
    assistant::main().unwrap();
}

fn follow(page: &str) {
    let path = project("docs").join(page);
    let text = fs::read_to_string(&path).unwrap();
    let (sandbox, mut lines) = (Sandbox::new(), text.lines());
    if text.contains(" datasets/") {
        sandbox.copy(&project("datasets"), "datasets");
    }
    let (mut updated, mut commands, mut differences) = (Vec::new(), 0, String::new());
    while let Some(line) = lines.next() {
        updated.push(line.to_owned());
        let Some(info) = line.strip_prefix("```") else { continue };
        let mut block: Vec<String> =
            lines.by_ref().take_while(|line| *line != "```").map(str::to_owned).collect();
        let content = block.join("\n") + "\n";
        if let Some((_, name)) = info.split_once(" file=") {
            sandbox.write(name, content);
        } else if let Some((_, name)) = info.split_once(" append=") {
            sandbox.write(name, fs::read_to_string(sandbox.path(name)).unwrap() + "\n" + &content);
        } else if info == "console" {
            let mut actual = Vec::new();
            for example in block.chunk_by(|_, next| !next.starts_with("$ ")) {
                let outcome = sandbox
                    .run(example[0].strip_prefix("$ lifeworld ").expect("a lifeworld command"));
                let output: Vec<String> = (outcome.stderr + &outcome.stdout)
                    .lines()
                    .map(|it| it.trim_end().to_owned())
                    .collect();
                commands += 1;
                if matches(&example[1..], &output) {
                    actual.extend_from_slice(example);
                } else {
                    differences += &format!(
                        "\n{}\n--- but it printed:\n{}\n",
                        example.join("\n"),
                        output.join("\n")
                    );
                    actual.extend([example[0].clone()].into_iter().chain(output));
                }
            }
            block = actual;
        }
        updated.extend(block.into_iter().chain(["```".to_owned()]));
    }
    assert!(commands > 0, "{page} has no commands to run");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, updated.join("\n") + "\n").unwrap();
    } else {
        assert!(
            differences.is_empty(),
            "{page} is out of date; UPDATE_DOCS=1 rewrites it:\n{differences}"
        );
    }
}

fn matches(expected: &[String], actual: &[String]) -> bool {
    match expected {
        [] => actual.is_empty(),
        [gap, rest @ ..] if gap.trim() == "..." => {
            (0..=actual.len()).any(|skipped| matches(rest, &actual[skipped..]))
        }
        [first, rest @ ..] => actual.first() == Some(first) && matches(rest, &actual[1..]),
    }
}
