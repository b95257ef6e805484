//! One thing said in several ways: predicates, both ends of a relation, spellings and the first person.

use crate::sandbox::Sandbox;

const STATEMENT: &[&str] = &["subject", "predicate", "object"];

fn with(claims: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    claims.iter().for_each(|claim| drop(sandbox.ok(&format!("assert {claim}"))));
    sandbox
}

#[test]
fn an_alias_is_judged_asked_and_retracted_as_its_predicate() {
    let sandbox =
        with(&["Ines lives_in Porto --valid-from 2015", "Ines resides_in Faro --valid-from 2019"]);
    assert_eq!(sandbox.rows("facts --predicate live_in", STATEMENT), ["Ines lives_in Faro"]);
    assert_eq!(
        sandbox.rows("query claim(predicate:p,object:o)", &["p", "o"])[1],
        "resides_in Faro"
    );
    sandbox.ok("retract INES moved_to faro");
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Ines lives_in Porto"]);
}

#[test]
fn an_alias_of_a_sensitive_predicate_is_hidden_and_a_near_miss_is_named() {
    let sandbox = with(&["Ines has_allergy bees"]);
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Ines allergic_to bees"]);
    assert!(sandbox.rows("--as agent facts", STATEMENT).is_empty());
    let reply = sandbox.json("assert Ines wroks_at Quill");
    assert!(reply["warnings"][0].as_str().unwrap().contains("\"works_at\""), "{reply}");
}

#[test]
fn a_relation_is_found_from_either_end_and_listed_once() {
    let sandbox = with(&["Tomas sibling_of Ines", "Leo child_of Ines", "Ines parent_of Leo"]);
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Ines parent_of Leo", "Tomas sibling_of Ines"]);
    let hers = ["Ines parent_of Leo", "Ines sibling_of Tomas"];
    assert_eq!(sandbox.rows("facts --subject Ines", STATEMENT), hers);
    sandbox.ok("retract Leo child_of Ines");
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Tomas sibling_of Ines"]);
}

#[test]
fn a_third_party_disputes_a_marriage_for_both_spouses() {
    let sandbox = with(&[
        "Ines married_to Tomas --valid-from 2015 --source registry",
        "Eva married_to Tomas --valid-from 2022 --source chat",
    ]);
    assert_eq!(sandbox.rows("facts --subject Ines", &["object", "contested"]), ["Tomas true"]);
    assert_eq!(sandbox.rows("conflicts", &["subject"]), ["Tomas"]);
    assert_eq!(sandbox.rows("conflicts --subject Ines", &["subject"]), ["Tomas"]);
    sandbox.ok("assert Tomas married_to Eva --valid-from 2022 --confirmed");
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Eva married_to Tomas"]);
    sandbox.ok("doctor");
}

#[test]
fn a_hidden_spelling_is_never_the_one_shown() {
    let sandbox = with(&["Ines allergic_to Peanuts", "Bo likes peanuts"]);
    assert_eq!(sandbox.rows("facts --subject bo", STATEMENT), ["Bo likes Peanuts"]);
    assert_eq!(sandbox.rows("--as agent facts", STATEMENT), ["Bo likes peanuts"]);
    sandbox.ok("erase --entity INES --yes");
    assert_eq!(sandbox.rows("facts", STATEMENT), ["Bo likes peanuts"]);
}

#[test]
fn the_first_person_becomes_the_user_once_there_is_one() {
    let sandbox = with(&["I lives_in Braga", "Bo friend_of me", "Bo home_state ME"]);
    sandbox.ok("entity set Ines --type User");
    let hers = ["Ines friend_of Bo", "Ines lives_in Braga"];
    assert_eq!(sandbox.rows("facts --subject user", STATEMENT), hers);
    assert_eq!(sandbox.rows("facts --predicate home_state", STATEMENT), ["Bo home_state ME"]);
}

#[test]
fn a_question_takes_aliases_and_other_spellings() {
    let sandbox = with(&["Ines lives_in Faro", "Bo friend_of Ines", "Bo home_state ME"]);
    sandbox.ok("entity set Ines --type User");
    let output = |command: &str, question: &str| {
        let output = sandbox.command(command).arg(question).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    for (question, answer) in [
        (r#"holds("INES", "resides_in", x)"#, "Faro"),
        (r#"holds("the user", "liveIn", x)"#, "Faro"),
        (r#"fact(subject: x, predicate: "moved_to", object: "faro")"#, "Ines"),
        (r#"holds(x, "friend", "me")"#, "Bo"),
        (r#"holds(x, "home_state", "ME")"#, "Bo"),
        (r#"x = count : { holds("ines", "live_in", _) }"#, "1"),
    ] {
        assert_eq!(output("--format csv query", question), format!("x\n{answer}\n"), "{question}");
    }
    let proof = output("why", r#"holds("ines", "resides_in", "FARO")"#);
    assert!(proof.starts_with(r#"holds("Ines", "lives_in", "Faro")"#), "{proof}");

    sandbox.write("r.dl", ".decl home(x: symbol)\nhome(x) :- holds(_, \"resides_in\", x).");
    let warning = output("query --rules r.dl", "home(x)");
    assert!(warning.contains("`resides_in` is an alias of the predicate `lives_in`"), "{warning}");
}

#[test]
fn an_observation_in_the_future_gets_a_warning_and_a_plan_does_not() {
    let sandbox = Sandbox::new();
    let warnings = |line: &str| sandbox.json(line)["warnings"].to_string();
    let warned = warnings("assert Ines lives_in Faro --valid-from 2020 --observed-at 2099");
    assert!(warned.contains("observed_at in the future (2099-01-01)"), "{warned}");
    let header = "subject,predicate,object,valid_from,observed_at";
    sandbox.write("plan.csv", format!("{header}\nBo,lives_in,Oslo,2099,\n"));
    assert_eq!(warnings("ingest plan.csv"), "[]");
    sandbox.write("slip.csv", format!("{header}\nBo,likes,tea,,2099\nBo,likes,jam,2020,2099\n"));
    assert!(warnings("ingest slip.csv").contains("as has 1 other claim"));
}
