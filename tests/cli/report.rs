//! `report`: what the page holds, and what it must never hold.

use std::fmt::Write;
use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;

/// Sixteen weeks of Monday and Thursday walks, which move from 07:00 to 09:00, and of weights.
fn with_logs(person: &str, activity: &str) -> Sandbox {
    let sandbox = Sandbox::with_dataset("maren.csv");
    let first_monday: lifeworld::Time = "2026-02-02T00:00:00Z".parse().unwrap();
    let (mut walks, mut weights) = (String::new(), String::new());
    for (number, day) in (0..112).filter(|day| matches!(day % 7, 0 | 3)).enumerate() {
        let minute = if day < 56 { 420 } else { 540 } + number as i64 % 5 - 2;
        let [start, end] = [minute, minute + 60]
            .map(|minute| first_monday.plus((day * 1440 + minute) * lifeworld::Time::MINUTE));
        let walk = json!({"person": person, "activity": activity, "start": start, "end": end});
        let weight = json!({
            "entity": person, "observation_type": "weight", "value": "66.5 kg",
            "timestamp": start, "sensitive": true,
        });
        writeln!(walks, "{walk}").unwrap();
        writeln!(weights, "{weight}").unwrap();
    }
    sandbox.write("walks.jsonl", walks);
    sandbox.write("weights.jsonl", weights);
    sandbox.ok("ingest walks.jsonl weights.jsonl");
    sandbox.ok("consolidate");
    sandbox
}

#[track_caller]
fn section<'a>(page: &'a str, id: &str) -> &'a str {
    let (_, rest) = page.split_once(&format!("<section id=\"{id}\">")).expect(id);
    rest.split_once("</section>").unwrap().0
}

#[test]
fn every_part_of_a_life_is_drawn() {
    let sandbox = with_logs("Maren", "walk");
    let page = sandbox.ok("report --out -");
    assert!(page.contains("<h1>Maren</h1>"));
    assert!(section(&page, "areas").contains("works_at is in dispute"));
    assert!(section(&page, "conflicts").contains("Tidewater"));
    assert!(section(&page, "hypotheses").contains("Maren works_at Tidewater"));
    assert!(section(&page, "trends").contains("66.5 kg"));

    let facts = section(&page, "facts");
    let listed = sandbox.rows("facts --history", &["id"]);
    assert_eq!(facts.matches("<details class=\"fact\">").count(), listed.len());
    assert_eq!(facts.matches("<i class=\"contested\" style").count(), 2);
    for id in listed {
        let why = sandbox.json(&format!("why {id}"));
        let summary = why["summary"].as_str().unwrap().replace('"', "&quot;");
        assert!(facts.contains(&summary), "{summary}");
    }

    let days = Vec::from_iter(section(&page, "routines").split("<div class=\"day\">").skip(1));
    let walks = Vec::from_iter(days.iter().map(|day| day.contains("walk at 09:00, 1 h")));
    assert_eq!(walks, [true, false, false, true, false, false, false]);

    let drift = section(&page, "drift");
    for (class, time) in [("before", "07:00"), ("after", "09:00")] {
        assert!(drift.contains(&format!("<span class=\"{class}\">{time}<")));
        let dots = drift.split_once(&format!("dots {class}")).unwrap().1.split_once('>').unwrap().0;
        assert_eq!(dots.matches('M').count(), 16);
    }
    assert_eq!(page, sandbox.ok("report --out - -j 1"));
}

#[test]
fn what_users_wrote_stays_text_and_nothing_is_fetched() {
    let markup = "\"><script>alert(1)</script><img src=x>\u{202e}";
    let sandbox = with_logs(markup, markup);
    let claim = |predicate: &str, object: &str| json!({"subject": markup, "predicate": predicate, "object": object, "source": markup});
    let claims = [claim("works_at", markup), claim("works_at", "Tidewater"), claim(markup, "x")];
    sandbox.write("claims.json", json!(claims).to_string());
    sandbox.ok("ingest claims.json");

    let page = sandbox.ok(&format!("report --out - --title '{markup}'"));
    for id in ["areas", "facts", "conflicts", "routines", "drift", "trends", "hypotheses"] {
        assert!(section(&page, id).contains("&quot;&gt;&lt;script&gt;"), "{id}");
    }
    for forbidden in ["<script", "<img", "<link", "\u{202e}", "url(", "@import", "//"] {
        assert!(!page.contains(forbidden), "{forbidden}");
    }
    assert_eq!(page.matches("href=").count(), page.matches("href=\"#").count());
}

#[test]
fn a_role_gets_the_page_of_a_world_without_the_secrets() {
    let (with, without) = (with_logs("Maren", "walk"), Sandbox::with_dataset("maren.csv"));
    with.ok("assert Maren diagnosed_with asthma");
    without.write("walks.jsonl", fs::read(with.path("walks.jsonl")).unwrap());
    without.ok("ingest walks.jsonl");
    without.ok("consolidate");

    let masked = with.ok("report --out - --as agent");
    assert!(with.ok("report --out -").contains("asthma"));
    assert!(masked.contains("what the role") && masked.contains("walk at 09:00"));
    assert_eq!(masked, without.ok("report --out - --as agent"));
}

#[test]
fn one_subject_by_any_name_leaves_the_others_out() {
    let page = with_logs("Maren", "walk").ok("report --out - --subject 'Jonas Aerts'");
    assert!(page.contains("<h1>Jonas</h1>") && page.contains("Ghent"));
    assert!(["Tidewater", "walk", "66.5"].iter().all(|hers| !page.contains(hers)));
}

#[test]
fn a_large_world_keeps_the_page_small_and_says_what_is_left_out() {
    let sandbox = Sandbox::new();
    let mut claims = "subject,predicate,object,valid_from\nnomad,likes,tea,1700\n".to_owned();
    for number in 0..200 {
        writeln!(claims, "nomad,lives_in,town{number},{}", 1800 + number).unwrap();
        writeln!(claims, "person{number},likes,{},", "x".repeat(5000)).unwrap();
    }
    sandbox.write("claims.csv", claims);
    sandbox.ok("ingest claims.csv");
    let page = sandbox.ok("report --out -");
    assert!(page.len() < 120_000, "{} bytes", page.len());
    let facts = section(&page, "facts");
    assert!(facts.contains(">town199<") && facts.contains(">tea<") && !facts.contains(">town0<"));
    assert!(facts.contains("And 170 more") && facts.contains("And 171 more"));
}

#[test]
fn the_file_is_private_and_replaces_only_a_page() {
    let sandbox = Sandbox::new();
    assert!(sandbox.refused("report").contains("world.db"));
    sandbox.ok("init");
    sandbox.write("report.html", "<!doctype html>an older one");
    assert_eq!(sandbox.json("report")["path"], "report.html");
    assert!(fs::read_to_string(sandbox.path("report.html")).unwrap().contains("Nothing is known"));
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(sandbox.path("report.html").metadata().unwrap().mode() & 0o777, 0o600);
    }
    assert!(sandbox.refused("report --out world.db").contains("world.db: it is not an HTML page"));
    assert!(sandbox.refused("report --out absent/a.html").contains("absent/a.html: No such"));
    sandbox.ok("facts");
}

#[test]
fn a_snapshot_gives_the_same_page_as_its_world() {
    let sandbox = with_logs("Maren", "walk");
    sandbox.ok("consolidate --snapshots history");
    assert_eq!(sandbox.ok("report --out - -w history"), sandbox.ok("report --out -"));
}

#[test]
fn the_ends_of_time_and_of_numbers_have_a_place() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "claims.csv",
        "subject,predicate,object,valid_from,valid_to\na,lives_in,x,-9000,0001\n\
         a,lives_in,y,9998,\nb,likes,z,,\nc,likes,z,2020-01-01T00:00:01,2020-01-01T00:00:02\n",
    );
    sandbox.write(
        "values.csv",
        "entity,value,timestamp\nbig,1e308,0001\nbig,-1e308,2020\nflat,0,2020\nflat,0,2021\n",
    );
    sandbox.ok("ingest claims.csv values.csv");
    let page = sandbox.ok("report --out -");
    assert_eq!(section(&page, "facts").matches("class=\"track\"").count(), 4);
    assert!(section(&page, "trends").contains("flat"));
    assert!(!page.contains("NaN") && !page.contains("inf%"));
    assert!(sandbox.ok("report --out - --subject nobody").contains("known of nobody"));
}
