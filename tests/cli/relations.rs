//! A dispute about a two-way relation, as every command tells it from either party's side.

use crate::sandbox::Sandbox;

fn two_spouses() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ines married_to Tomas --from 2015 --source a");
    sandbox.ok("assert Eva married_to Tomas --from 2020 --source b");
    sandbox
}

#[test]
fn the_prompt_names_the_sides_of_the_other_partys_dispute() {
    let prompt = two_spouses().ok("agency prompt 'Who is Eva married to?'");
    assert!(prompt.contains("Tomas married_to Eva, or Tomas married_to Ines"), "{prompt}");
}

#[test]
fn why_and_check_see_the_other_partys_dispute() {
    let sandbox = two_spouses();
    let why = sandbox.json("why Eva married_to Tomas");
    let summary = why["summary"].as_str().unwrap();
    assert!(summary.contains("contested by \"Tomas married_to Ines\""), "{summary}");
    assert_eq!(why["tally"].as_array().unwrap().len(), 2);
    assert!(sandbox.run("check --subject Eva").stdout.contains("Tomas married_to Ines"));

    sandbox.ok("assert Bob manager_of Ann --from 2020 --source a");
    sandbox.ok("assert Cy manager_of Ann --from 2020 --source b");
    assert_eq!(sandbox.rows("conflicts --predicate manager_of", &["subject"]), ["Ann"]);
}

#[test]
fn remember_tells_what_it_ended_or_contests_on_the_other_side() {
    let sandbox = Sandbox::new();
    sandbox.ok("--as agent remember --fact Ines married_to Tomas --now 2020");
    let told = sandbox.ok("--as agent remember --fact Eva married_to Tomas --now 2021");
    assert!(told.contains("It ended") && told.contains("Tomas married_to Ines"), "{told}");

    let told = two_spouses().json("--as agent remember --fact Zoe married_to Tomas");
    assert_eq!(told["outcomes"][0]["rivals"].as_array().map(Vec::len), Some(2), "{told}");
}

#[test]
fn a_denied_relation_is_one_dispute_and_ends_as_one_statement() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ann married_to Bob --from 2015 --source a");
    sandbox.ok("assert Bob married_to Ann --negated --from 2015 --source b");
    assert_eq!(sandbox.rows("hypotheses", &["id"]).len(), 1);
    assert_eq!(sandbox.ok("agency prompt Ann").matches("In dispute").count(), 1);

    sandbox.ok("assert Bob married_to Ann --from 2015 --source c");
    assert_eq!(sandbox.json("retract Ann married_to Bob --from 2020")["ended"], 1);
}

#[test]
fn a_claim_is_evidence_once_for_each_side() {
    let sandbox = two_spouses();
    sandbox.ok("consolidate --snapshots history");
    let mut rows =
        sandbox.parquet("history/fact_evidence/snapshot=1/part-0.parquet", &["subject", "source"]);
    rows.sort();
    assert_eq!(rows, ["Eva b", "Ines a", "Tomas a", "Tomas b"]);
}

#[test]
fn a_ruling_from_either_side_settles_the_hypothesis() {
    for (ruling, status) in [
        ("confirm Tomas married_to Eva", "confirmed"),
        ("confirm Eva married_to Tomas", "confirmed"),
        ("confirm Ines married_to Tomas", "rejected"),
        ("retract Eva married_to Tomas", "rejected"),
    ] {
        let sandbox = two_spouses();
        let id = sandbox.rows("hypotheses", &["id"]).remove(0);
        sandbox.ok(&format!("{ruling} --now 2026-07"));
        let after = sandbox.rows("hypotheses --now 2026-07", &["id", "status"]);
        assert_eq!(after, [format!("{id} {status}")], "{ruling}");
    }
}

#[test]
fn rivals_on_both_sides_are_all_named_and_kept_apart() {
    let sandbox = two_spouses();
    sandbox.ok("assert Ines married_to Karl --from 2022 --source c");
    let why = sandbox.json("why Ines married_to Tomas");
    for part in ["summary", "tally"] {
        assert!(
            ["Eva", "Karl"].iter().all(|it| why[part].to_string().contains(it)),
            "{}",
            why[part]
        );
    }
    let prompt = sandbox.ok("agency prompt 'Who is Ines married to?'");
    assert_eq!(prompt.matches(", or ").count(), 2, "{prompt}");
}
