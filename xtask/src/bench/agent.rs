//! An agent's everyday calls over MCP, in a life of one year and in one of ten.

use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write as _};
use std::path::Path;
use std::process::Stdio;

use jiff::ToSpan;
use serde_json::{Value, json};
use wait4::Wait4;

use super::Bench;
use super::cost::{measure, measure_into};
use super::inputs::NOW;
use super::sheet::Sheet;
use crate::Result;

const DAYS: usize = 365;
/// A process answers this many calls, and the time of one that answers half as many is taken off.
const CALLS: usize = 60;

fn calls(number: usize) -> [(&'static str, Value); 12] {
    let claim =
        |predicate, object| json!({ "subject": "Ada", "predicate": predicate, "object": object });
    let event = json!({ "percept_id": format!("tea{number}"), "timestamp": NOW, "summary_text": "Tea", "actors": ["Ada"] });
    [
        ("decorate_prompt", json!({ "user_id": "Ada", "message": "What became of item7x9?" })),
        ("on_user_turn", json!({ "user_id": "Ada", "message": "Good morning" })),
        ("ingest_perceptual_event", event),
        ("assert_fact", claim("note", format!("thought {number}"))),
        ("get_facts", json!({ "limit": 10 })),
        ("get_fact_explanation", claim("lives_in", "Ghent".to_owned())),
        ("get_changes", json!({ "limit": 10 })),
        ("get_states", json!({})),
        ("get_open_loops", json!({})),
        ("get_routines_for_person", json!({ "person_id": "Ada" })),
        ("get_entity", json!({ "id": "friend2" })),
        ("open_nodes", json!({ "names": ["friend2"] })),
    ]
}

/// A reading an hour, a walk and three talks a day, and a symptom every ten days.
fn life(days: usize) -> Result<String> {
    let today: jiff::civil::Date = NOW[..10].parse()?;
    let claim = |subject: &str, predicate, object: String| json!({ "subject": subject, "predicate": predicate, "object": object });
    let mut rows = vec![claim("Ada", "lives_in", "Ghent".to_owned())];
    for day in 1..=days {
        let date = today.checked_sub((day as i64).days())?;
        let at = |hour: usize| format!("{date}T{hour:02}:00:00Z");
        rows.extend((0..24).map(|hour| {
            let value = (19 + (day * 5 + hour * 7) % 4).to_string();
            json!({ "entity": "flat", "observation_type": "temperature", "value": value, "timestamp": at(hour) })
        }));
        rows.push(json!({ "person": "Ada", "activity": "walk", "start": at(7), "end": at(8) }));
        rows.extend([9, 13, 18].map(|hour| {
            let (friend, item) = (format!("friend{}", day / 3), format!("item{day}x{hour}"));
            let claims = [
                claim("Ada", "currently_in", format!("place{}", (day + hour) % 9)),
                claim("Ada", "note", format!("heard of {item}")),
                claim(&friend, "likes", format!("hobby{hour}")),
            ];
            json!({ "percept_id": item, "timestamp": at(hour), "summary_text": format!("A talk about {item}"), "actors": ["Ada", friend], "claims": claims })
        }));
        rows.extend((day % 10 == 0).then(|| claim("Ada", "has_symptom", format!("ache{day}"))));
    }
    Ok(rows.iter().map(|row| format!("{row}\n")).collect())
}

/// The CPU seconds of a server that answers `count` calls of one kind, on a copy of the world.
fn session(bench: &Bench, folder: &Path, which: usize, count: usize) -> Result<f64> {
    let client = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
    let mut lines = format!(
        "{}\n{}\n",
        json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": client }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })
    );
    for number in 1..=count {
        let (name, arguments) = &calls(number)[which];
        let params = json!({ "name": name, "arguments": arguments });
        writeln!(
            lines,
            "{}",
            json!({ "jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params })
        )?;
    }
    let scratch = tempfile::tempdir()?;
    fs::copy(folder.join("life.db"), scratch.path().join("life.db"))?;
    let mut server = bench.command(scratch.path(), NOW, "-w life.db --as agent mcp");
    let mut server = server.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output) =
        (server.stdin.take().ok_or("no input")?, server.stdout.take().ok_or("no output")?);
    let mut replies = BufReader::new(output).lines();
    for line in lines.lines() {
        writeln!(input, "{line}")?;
        if line.contains("\"id\":") {
            let reply: Value = serde_json::from_str(&replies.next().ok_or("the server stopped")??)?;
            if reply["result"].is_null() || reply["result"]["isError"] == true {
                return Err(format!("{line} failed: {reply}").into());
            }
        }
    }
    drop(input);
    let usage = server.wait4()?.rusage;
    Ok((usage.utime + usage.stime).as_secs_f64())
}

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result {
    let (days, mut times) = (bench.scaled(DAYS), Vec::new());
    for days in [days, 10 * days] {
        let folder = tempfile::tempdir()?;
        let folder = folder.path();
        fs::write(folder.join("life.jsonl"), life(days)?)?;
        measure(&mut bench.command(folder, NOW, "-w life.db ingest life.jsonl"))?;
        measure_into(&mut bench.command(folder, NOW, "-w life.db consolidate"), Stdio::null())?;
        for which in 0..calls(0).len() {
            let one = |_| {
                Ok(session(bench, folder, which, CALLS)?
                    - session(bench, folder, which, CALLS / 2)?)
            };
            let mut runs = (0..bench.runs).map(one).collect::<Result<Vec<_>>>()?;
            runs.sort_by(f64::total_cmp);
            times.push(runs[runs.len() / 2].max(0.0) / (CALLS / 2) as f64);
        }
    }
    let (young, old) = times.split_at(times.len() / 2);
    for ((name, _), (&young, &old)) in calls(0).into_iter().zip(young.iter().zip(old)) {
        sheet.call(name, [(days, young), (10 * days, old)]);
    }
    Ok(())
}
