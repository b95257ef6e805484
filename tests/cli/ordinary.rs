//! Ordinary use in which two things could be taken for one, or one thing could get past its guard.

use serde_json::json;

use crate::sandbox::Sandbox;

#[test]
fn two_people_keep_their_own_commitments() {
    let sandbox = Sandbox::new();
    for (who, due) in [("Ada", "07-01"), ("Bram", "07-09"), ("Bram", "07-15")] {
        sandbox.ok(&format!("agency commit {who} 'pay rent' --due 2026-{due}"));
    }
    let open = || sandbox.rows("agency loops", &["id", "due"]);
    let brams = "pay rent (Bram) 2026-07-15T00:00:00Z";
    assert_eq!(open(), ["pay rent (Ada) 2026-07-01T00:00:00Z", brams]);
    assert!(sandbox.refused("agency close 'pay rent'").contains("\"pay rent (Ada)\" or"));
    sandbox.ok("agency close 'pay rent (Ada)'");
    assert_eq!(open(), [brams.replace(" (Bram)", "")]);
    sandbox.ok("agency close 'pay rent'");
    assert_eq!(open(), [""; 0]);
}

#[test]
fn a_role_neither_changes_nor_learns_of_a_hidden_commitment_in_the_same_words() {
    let sandbox = Sandbox::new();
    sandbox.ok("agency commit Ada 'pay rent' --due 2026-07-01 --sensitive");
    sandbox.ok("agency commit Cy 'pay rent' --due 2026-07-05");
    assert_eq!(
        sandbox.rows("--as agent facts --predicate committed_to", &["object"]),
        ["pay rent"]
    );
    sandbox.ok("--as agent agency commit Cy 'pay rent' --due 2026-07-09");
    sandbox.ok("--as agent agency close 'pay rent'");
    let open = sandbox.rows("agency loops", &["id", "owner", "due"]);
    assert_eq!(open, ["pay rent Ada 2026-07-01T00:00:00Z"]);
    sandbox.ok("agency close 'pay rent'");
    assert_eq!(sandbox.json("agency loops"), json!([]));
}

#[test]
fn what_is_due_this_week_or_month_is_not_overdue_in_the_middle_of_it() {
    let sandbox = Sandbox::new();
    for span in ["week", "month"] {
        sandbox.ok(&format!("agency commit Ada {span}ly --due 'this {span}'"));
    }
    let urgency = |day| sandbox.rows(&format!("agency loops --now {day}"), &["id", "urgency"]);
    assert_eq!(urgency("2026-06-03"), ["monthly due_soon", "weekly open"]);
    assert_eq!(urgency("2026-06-08"), ["monthly due_soon", "weekly overdue"]);
}

#[test]
fn further_columns_of_entities_are_fields_and_hide_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.csv", "entity_id,type,Hair colour,salary\nAda,Person,red,\nBo,Person,,41250\n");
    let reply = sandbox.json("ingest a.csv");
    assert_eq!([&reply["added"], &reply["warnings"]], [&json!(2), &json!([])]);
    assert_eq!(sandbox.json("ingest a.csv")["duplicates"], 2);
    let told = |role| sandbox.rows(&format!("--as {role} entities"), &["id", "fields"]);
    assert_eq!(told("owner"), [r#"Ada {"hair_colour":"red"}"#, r#"Bo {"salary":"41250"}"#]);
    assert_eq!(told("agent"), [r#"Ada {"hair_colour":"red"}"#, "Bo {}"]);
}

#[test]
fn two_people_keep_their_own_habits() {
    let sandbox = Sandbox::new();
    for (who, day) in [("Ada", 2), ("Bram", 7), ("Bram", 8)] {
        let start = format!("2026-03-0{day}T08:00:00Z");
        let event = json!({"percept_id": start, "timestamp": start, "summary_text": "Morning run",
            "actors": [who], "time_window": {"start": start, "rrule": "FREQ=WEEKLY"}});
        sandbox.write(&format!("{day}.json"), event.to_string());
        sandbox.ok(&format!("ingest {day}.json"));
    }
    assert_eq!(sandbox.json("ingest 8.json 7.json 2.json")["added"], 0);
    assert_eq!(
        sandbox.rows("facts --predicate has_schedule_pattern", &["subject", "object"]),
        ["morning_run_ada Mon at 08:00", "morning_run_bram Sun at 08:00"]
    );
}

#[test]
fn a_meeting_in_two_calendars_of_one_name_is_listed_once() {
    let sandbox = Sandbox::new();
    for id in ["home", "work"] {
        let event = "BEGIN:VEVENT\nUID:1\nSUMMARY:Lunch\nDTSTART:20260602T120000Z\nEND:VEVENT";
        let head = format!("X-WR-CALNAME:Calendar\nX-WR-RELCALID:{id}");
        sandbox.write(id, format!("BEGIN:VCALENDAR\n{head}\n{event}\nEND:VCALENDAR\n"));
        sandbox.ok(&format!("ingest {id}"));
    }
    assert_eq!(sandbox.rows("activities", &["activity"]), ["Lunch"]);
}

#[test]
fn hidden_distress_holds_a_role_back_and_is_not_told() {
    let sandbox = Sandbox::new();
    sandbox.ok("agency turn Ada 'I feel overwhelmed'");
    let held = sandbox.run("--as agent agency message Ada 'Your budget?'");
    let told = "block\n  hidden says block: this is not a good time\n";
    assert_eq!((held.status, held.stdout.as_str()), (1, told));
}

#[test]
fn a_policy_rule_holds_under_every_name() {
    let sandbox = Sandbox::new();
    let rule =
        "{id: no_way, type: hard_rule, condition: {entity: Robert}, action: {effect: block}}";
    sandbox.write("policy.yaml", format!("rules: [{rule}]"));
    sandbox.ok("policy add policy.yaml");
    sandbox.ok("entity set Robert --alias Bob --alias Rob");
    sandbox.ok("entity set Robin --alias Rob");
    sandbox.ok("assert Bert same_as Robert --flag private");
    let status =
        |name| sandbox.run(&format!("--as agent policy check plan x --entity {name}")).status;
    assert_eq!(["Bob", "robert", "Rob", "Bert", "Robin"].map(status), [1, 1, 1, 1, 0]);
}

#[test]
fn a_change_of_zone_makes_no_row_new() {
    let sandbox = Sandbox::new();
    let claim = |object, from| json!({"subject": "Ada", "predicate": "lives_in", "object": object, "valid_from": from});
    let rows = [
        claim("Leeds", "2014"),
        claim("Ghent", "2023-08"),
        json!({"person": "Ada", "activity": "run", "start": "2026-05-30T07:00"}),
        json!({"percept_id": "e", "timestamp": "2012-03-01", "summary_text": "A move",
            "actors": ["Ada"], "time_window": {"rrule": "FREQ=YEARLY;COUNT=2"},
            "claims": [claim("Bath", "2012")]}),
    ];
    sandbox.write("rows.jsonl", rows.map(|row| format!("{row}\n")).concat());
    sandbox.ok("ingest rows.jsonl");
    sandbox.ok("retract Ada lives_in Ghent");
    for zone in ["Europe/Brussels", "America/Lima"] {
        sandbox.ok(&format!("init --timezone {zone}"));
        assert_eq!(sandbox.json("ingest rows.jsonl")["added"], 0, "{zone}");
    }
    assert_eq!(sandbox.rows("facts", &["object"]), ["Leeds"]);
}

/// Files cannot grow at all, as on a disk with no block left.
#[test]
#[cfg(unix)]
fn a_full_disk_can_still_be_read() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada likes tea --from 2020");
    let run = |line: &str| {
        let (own, mut shell) = (sandbox.command(line), std::process::Command::new("sh"));
        shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh"]).arg(own.get_program());
        let done = shell.args(own.get_args()).current_dir(sandbox.path("")).output().unwrap();
        String::from_utf8([done.stdout, done.stderr].concat()).unwrap()
    };
    let (read, refusal) = (run("-w world.db facts"), run("-w world.db assert Ada likes jam"));
    assert!(read.contains("tea") && refusal.contains("free some space"), "{read}{refusal}");
    sandbox.ok("assert Ada likes jam");
}

#[test]
fn an_installed_guard_sees_what_the_role_cannot() {
    let sandbox = Sandbox::new();
    let body = r#"proposal(p, "message", _), holds("Ada", "diagnosed_with", what)"#;
    sandbox.write("ill.dl", format!(r#"policy_effect(p, what, "block", what) :- {body}."#));
    sandbox.ok("rules install ill.dl");
    sandbox.ok("--as agent policy check message hello");
    sandbox.ok("--as agent agency message Ada Hello --tag requested");
    sandbox.ok("assert Ada diagnosed_with zebrapox");
    let held = sandbox.run("--as agent policy check message hello");
    assert!(held.status == 1 && !held.stdout.contains("zebra"), "{held:?}");
}

#[test]
fn a_roles_link_waits_for_the_owner_if_it_would_change_a_confirmed_fact() {
    for link in ["assert Ada same_as bram", "assert Aa same_as Bram"] {
        let sandbox = Sandbox::new();
        sandbox.ok("assert Ada lives_in Leeds --from 2020");
        sandbox.ok("assert Bram lives_in Ghent --from 2020 --confirmed");
        let homes = || sandbox.rows("facts", &["subject", "object"]);
        let before = homes();
        sandbox.ok(&format!("--as agent {link}"));
        sandbox.ok("--as agent assert Bram same_as Brammetje");
        assert_eq!(homes(), before, "{link}");
        assert_eq!(sandbox.rows("facts --subject Brammetje", &["object"]), ["Ghent"]);
        let [id] = &sandbox.rows("hypotheses", &["id"])[..] else { panic!("{link}") };
        sandbox.ok(&format!("hypothesis confirm {id}"));
        assert_ne!(homes(), before, "{link}");
    }
}

#[test]
fn a_roles_alias_takes_no_facts_from_whoever_has_the_name() {
    let sandbox = Sandbox::new();
    sandbox.ok("assert Ada lives_in Leeds --from 2020");
    sandbox.ok("assert Bram lives_in Ghent --from 2020 --confirmed");
    let homes = || sandbox.rows("facts", &["subject", "object"]);
    let before = homes();
    assert!(sandbox.run("--as agent entity set Ada --alias Bram").stderr.contains("stay apart"));
    assert_eq!(homes(), before);
}

#[test]
fn a_role_can_neither_undo_a_hidden_confirmed_fact_nor_find_it_by_trying() {
    let attempts = [
        "assert Ada allergic_to nuts --negated",
        "assert nuts same_as air",
        "assert Ada likes nuts",
        "facts --history",
        "hypotheses",
    ];
    let told = [true, false].map(|is_there| {
        let sandbox = Sandbox::new();
        sandbox.ok("assert Ada lives_in Leeds --from 2020");
        if is_there {
            sandbox.ok("assert Ada allergic_to nuts --from 2020 --confirmed");
        }
        let told = attempts.map(|line| format!("{:?}", sandbox.run(&format!("--as agent {line}"))));
        let allergies = sandbox.rows("query 'holds(_, \"allergic_to\", to)'", &["to"]);
        assert_eq!(allergies, Vec::from_iter(is_there.then_some("nuts")));
        told
    });
    assert_eq!(told[0], told[1]);
}

#[test]
fn a_commitment_in_another_case_is_no_less_its_owners() {
    let sandbox = Sandbox::new();
    sandbox.ok("agency commit Ada 'pay rent' --due 2026-07-01");
    sandbox.ok("agency commit Bram 'Pay rent' --due 2026-07-09");
    sandbox.ok("agency close 'pay rent (Bram)'");
    assert_eq!(sandbox.rows("agency loops", &["id", "due"]), ["pay rent 2026-07-01T00:00:00Z"]);
}

fn calendar(events: &[(&str, &str)]) -> String {
    let event = |(uid, more): &(&str, &str)| {
        format!(
            "BEGIN:VEVENT\nUID:{uid}\nSUMMARY:{uid}\nDTSTART:20260602T120000Z\n{more}END:VEVENT\n"
        )
    };
    let events = String::from_iter(events.iter().map(event));
    format!("BEGIN:VCALENDAR\nX-WR-CALNAME:Calendar\n{events}END:VCALENDAR\n")
}

#[test]
fn two_peoples_calendars_with_much_in_common_cancel_nothing_of_each_other() {
    let apart = ["ingest ada.ics --subject Ada", "ingest bo.ics --subject Bo"];
    for lines in [&["ingest ada.ics bo.ics"][..], &apart] {
        let sandbox = Sandbox::new();
        for own in ["ada", "bo"] {
            sandbox.write(&format!("{own}.ics"), calendar(&[("a", ""), ("b", ""), (own, "")]));
        }
        lines.iter().for_each(|line| assert_eq!(sandbox.json(line)["cancelled"], 0));
        lines.iter().for_each(|line| assert!(sandbox.ok(line).starts_with("0 added, ")));
        let listed = sandbox.rows("activities", &["activity"]);
        assert!(listed.contains(&"ada".into()) && listed.contains(&"bo".into()), "{listed:?}");
    }
}

#[test]
fn a_correction_keeps_a_mark_and_a_later_mark_hides_what_it_corrects() {
    let plain = "person,activity,start,place\nAda,zebra,2026-05-30,Clinic\n".to_owned();
    let marked = "person,activity,start,sensitive\nAda,zebra,2026-05-30,true\n".to_owned();
    let events = ["", "CLASS:PRIVATE\n"].map(|class| calendar(&[("zebra", class)]));
    let entities = ["type,sensitive\nzebra,Place,true", "type,status\nzebra,Place,open"];
    for (files, question) in [
        ([plain.clone(), marked.clone()], "activities"),
        ([marked, plain], "activities"),
        (events, "activities"),
        (entities.map(|it| format!("entity_id,{it}\n")), "entities"),
    ] {
        let sandbox = Sandbox::new();
        for file in &files {
            sandbox.write("in", file);
            sandbox.ok("ingest in");
        }
        assert_eq!(sandbox.json("ingest in")["duplicates"], 1, "{files:?}");
        let told = |role| sandbox.ok(&format!("--as {role} {question}")).matches("zebra").count();
        assert_eq!([told("owner"), told("agent")], [1, 0], "{files:?}");
    }
}

#[test]
fn a_guard_on_a_predicate_a_score_or_a_target_holds_under_its_other_names() {
    for (rule, proposal) in [
        ("condition: {predicate: works_at}", "x --predicate employer"),
        ("condition: {predicate: employer}", "x --predicate works_at"),
        ("condition: {life_area: health}", "x --predicate has_diagnosis"),
        ("condition: {above: {max_cost: 5}}", "x --score maxCost=9"),
        ("target: BookFlight", "book_flight"),
    ] {
        let sandbox = Sandbox::new();
        let rule = format!("{{id: p, type: hard_rule, {rule}, action: {{effect: block}}}}");
        sandbox.write("policy.yaml", format!("rules: [{rule}]"));
        sandbox.ok("policy add policy.yaml");
        let status = |it| sandbox.run(&format!("policy check plan {it}")).status;
        assert_eq!([status(proposal), status("x")], [1, 0], "{rule}");
    }
    let sandbox = Sandbox::new();
    sandbox.ok("policy veto resides_in");
    sandbox.ok("assert Ada resides_in Leeds --from 2010");
    sandbox.ok("assert Ada resides_in Ghent --from 2020");
    assert_eq!(sandbox.rows("facts", &["contested"]), ["true"; 2]);
}

#[test]
fn neither_the_case_of_a_role_nor_a_second_ontology_leaves_a_secret_in_sight() {
    let sandbox = Sandbox::new();
    sandbox.write("1.yaml", "predicates: {sees: {sensitive: true, life_area: health}}");
    sandbox.write("2.yaml", "predicates: {sees: {life_area: work}}");
    for line in [
        "init --ontology 1.yaml",
        "assert Ada sees zebra",
        "consent grant coach health",
        "consent revoke Coach all",
        "consent grant coach work",
        "init --ontology 2.yaml",
    ] {
        sandbox.ok(line);
    }
    assert_eq!(sandbox.json("--as coach facts"), json!([]));
}

#[test]
fn a_role_cannot_part_a_hidden_fact_from_its_person_by_undoing_the_owners_link() {
    for (link, undoing) in [
        ("entity set Ada --alias Addy", "entity remove Ada"),
        ("assert Ada same_as Addy", "retract Ada same_as Addy"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.ok(link);
        let refusal = sandbox.refused(&format!("--as agent {undoing}"));
        sandbox.ok("assert Addy allergic_to nuts --confirmed --from 2010");
        assert_eq!(sandbox.refused(&format!("--as agent {undoing}")), refusal);
        assert_eq!(sandbox.rows("facts --subject Ada", &["object"]), ["nuts"]);

        for line in [link, undoing] {
            sandbox.ok(&format!("--as agent {}", line.replace("Ad", "Ed")));
        }
    }
}

#[test]
fn marking_a_claim_or_an_entity_afterwards_says_that_it_stays_in_sight() {
    for [header, row] in
        [["subject,predicate,object", "Ada,likes,tea"], ["entity_id,type", "Ada,Person"]]
    {
        let sandbox = Sandbox::new();
        let warnings = [false, true].map(|mark| {
            sandbox.write("in.csv", format!("{header},sensitive\n{row},{mark}\n"));
            sandbox.run("ingest in.csv").stderr.contains("roles can still read")
        });
        assert_eq!(warnings, [false, true], "{row}");
    }
}

/// World file 3 stored such an event as if its claim had stated its start.
#[test]
fn an_event_is_the_same_whether_its_claim_states_its_start_or_assumes_it() {
    let sandbox = Sandbox::new();
    let added = [Some("2026-03-01"), None].map(|from| {
        let claim = json!({"subject": "Ada", "predicate": "lives_in", "object": "Ghent", "valid_from": from});
        let event = json!({"percept_id": "e", "timestamp": "2026-03-01", "claims": [claim]});
        sandbox.write("e.json", event.to_string());
        sandbox.json("ingest e.json")["added"].clone()
    });
    assert_eq!(added, [2, 0]);
}
