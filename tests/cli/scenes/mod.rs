//! Scenes: the example game through the command, and the rest through the library.

mod invariants;
mod library;

use crate::sandbox::{Sandbox, project};

fn lighthouse() -> Sandbox {
    let sandbox = Sandbox::with_dataset("lighthouse/scenario.yaml");
    sandbox.write("verbs.dl", std::fs::read(project("datasets/lighthouse/verbs.dl")).unwrap());
    sandbox.ok("validators load verbs.dl");
    sandbox
}

/// Each turn is what wren tries, and a part of the refusal if it is to be refused.
#[track_caller]
fn play(sandbox: &Sandbox, turns: &[(&str, Option<&str>)]) {
    for (words, refusal) in turns {
        let outcome = sandbox.run(&format!("act --actor wren {words}"));
        assert_eq!(outcome.status, i32::from(refusal.is_some()), "{words}: {outcome:?}");
        assert!(outcome.stdout.contains(refusal.unwrap_or_default()), "{words}: {outcome:?}");
    }
}

#[test]
fn the_example_can_be_won() {
    let sandbox = lighthouse();
    play(
        &sandbox,
        &[
            ("move kitchen", None),
            ("move store", Some("locked")),
            ("ask keeper key", Some("stranger")),
        ],
    );
    let view = sandbox.ok("scene --viewer wren");
    assert!(
        view.contains("the stranger (grey beard, splinted leg) [keeper]")
            && !view.contains("Osric"),
        "{view}"
    );
    play(
        &sandbox,
        &[
            ("greet keeper", None),
            ("ask keeper key", None),
            ("unlock store", None),
            ("move store", None),
            ("take oil", None),
            ("move kitchen", None),
            ("move gallery", Some("--override")),
            ("move gallery --override", None),
            ("light lamp", None),
        ],
    );
    let view = sandbox.ok("scene --viewer wren");
    assert!(
        view.contains("safely past the reef")
            && view.contains("Osric Vane")
            && !view.contains("drinking"),
        "{view}"
    );
    assert_eq!(sandbox.rows("query 'scene_place(\"oil\", place)'", &["place"]), ["gallery"]);
}

#[test]
fn an_intent_comes_as_json_and_mistakes_say_what_to_do() {
    let sandbox = lighthouse();
    let intent = r#"{"type": "action", "actorId": "wren", "targetIds": [], "content": "I wave"}"#;
    let outcome = sandbox.run_with_input("act - --format json", intent);
    assert_eq!(outcome.status, 1);
    assert!(
        outcome.stdout.contains("needs a judge") && outcome.stdout.contains("unlock"),
        "{outcome:?}"
    );
    assert!(sandbox.refused("scene --viewer wern").contains(r#"did you mean "wren"?"#));
    assert!(sandbox.refused("act --actor wren wait --mishap 2").contains("between 0 and 1"));
    sandbox.ok("validators unload verbs");
    play(&sandbox, &[("greet keeper", Some("there is no verb greet"))]);
    assert!(Sandbox::with_dataset("maren.csv").refused("scene").contains("ingest a scenario"));
}
