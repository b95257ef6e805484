//! `serve --worlds` under load, on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use super::Bench;
use super::cost::{Cost, measure_into};
use super::inputs::{self, LOGGED_DAYS, NEXT_NIGHT, NOW};
use super::sheet::{Sheet, grouped};
use crate::Result;

const WORLDS: usize = 1_000;
const CLIENTS: usize = 4;
const CALLS_A_WORLD: usize = 8;
/// One call in this many is a write.
const WRITES: usize = 5;

pub fn run(bench: &Bench, sheet: &mut Sheet) -> Result {
    let (count, folder) = (bench.scaled(WORLDS), tempfile::tempdir()?);
    let folder = folder.path();
    inputs::inbox(&folder.join("inbox"), &Vec::from_iter(0..count), 0..LOGGED_DAYS)?;
    let night = "batch inbox --worlds worlds --snapshots history";
    measure_into(&mut bench.command(folder, NOW, night), Stdio::null())?;
    let mut lines = Vec::new();
    for file in folder.join("worlds").read_dir()? {
        if let Some(world) = file?.file_name().to_string_lossy().strip_suffix(".db") {
            lines.push(format!("{world} agent {}\n", token(lines.len())));
        }
    }
    // The folder is private, and so are the tokens in it.
    std::fs::write(folder.join("tokens"), lines.concat())?;

    // With every world in use, most calls must first open theirs. With a few, none must.
    for used in [lines.len(), lines.len().min(32)] {
        let line = "serve --port 0 --worlds worlds --tokens tokens";
        let mut server = bench.command(folder, NEXT_NIGHT, line).stderr(Stdio::piped()).spawn()?;
        let mut said = BufReader::new(server.stderr.take().ok_or("no standard error")?).lines();
        let address = said
            .by_ref()
            .map_while(|line| line.ok())
            .find_map(|line| Some(line.strip_prefix("note: listening on http://")?.to_owned()));
        let (started, calls) = (Instant::now(), count * CALLS_A_WORLD);
        let timed = address.ok_or("it did not start".into()).and_then(|it| load(&it, used, calls));
        let seconds = started.elapsed().as_secs_f64();
        Command::new("kill").arg(server.id().to_string()).status()?;
        let usage = server.wait4()?.rusage;

        let what = format!("serve {} worlds, {} in use", grouped(lines.len()), grouped(used));
        let timed = timed?;
        for (name, is_write) in [("get_facts", false), ("assert_fact", true)] {
            let times = timed.iter().filter(|it| it.0 == is_write).map(|it| it.1);
            sheet.latency(format!("{what}: {name}"), times.collect());
        }
        let cpu_seconds = (usage.utime + usage.stime).as_secs_f64();
        let cost =
            Cost { seconds, cpu_seconds, mebibytes: usage.maxrss as f64 / f64::from(1 << 20) };
        sheet.cost(format!("{what}: {} calls from {CLIENTS} clients", grouped(calls)), cost);
    }
    Ok(())
}

fn token(world: usize) -> String {
    format!("benchmark-{world:012}")
}

/// Whether each call was a write, and its seconds. A client sends its next when it has a reply.
fn load(address: &str, worlds: usize, calls: usize) -> Result<Vec<(bool, f64)>> {
    let client = |first: usize| -> std::io::Result<Vec<_>> {
        let mut stream = BufReader::new(TcpStream::connect(address)?);
        let one = |number: usize| {
            let (started, is_write) = (Instant::now(), number.is_multiple_of(WRITES));
            let world = number.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(24) % worlds;
            let note =
                format!(r#"{{"subject":"me","predicate":"note","object":"{worlds} {number}"}}"#);
            let (name, body) = if is_write { ("assert_fact", &*note) } else { ("get_facts", "{}") };
            post(&mut stream, name, &token(world), body)?;
            Ok((is_write, started.elapsed().as_secs_f64()))
        };
        (first..calls).step_by(CLIENTS).map(one).collect()
    };
    std::thread::scope(|scope| {
        let threads = Vec::from_iter((0..CLIENTS).map(|first| scope.spawn(move || client(first))));
        let mut all = Vec::new();
        for thread in threads {
            all.extend(thread.join().map_err(|_| "a client failed")??);
        }
        Ok(all)
    })
}

fn post(
    stream: &mut BufReader<TcpStream>,
    name: &str,
    token: &str,
    body: &str,
) -> std::io::Result<()> {
    let request = format!(
        "POST /v1/{name} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    stream.get_mut().write_all(request.as_bytes())?;
    let (mut head, mut reply) = (String::new(), String::new());
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    stream.take(length.unwrap_or(0)).read_to_string(&mut reply)?;
    let failure = || std::io::Error::other(format!("{name}: {head}{reply}"));
    head.starts_with("HTTP/1.1 200").then_some(()).ok_or_else(failure)
}
