//! Whole files through the crate's front door, and helpers for every module's tests.

mod columnar;
mod events;
mod json;
mod maps;
mod tables;
mod trackers;

use lifeworld_core::{Activity, Claim, Entry, Observation, Time, Zone};
use proptest::test_runner::{Config, RngSeed};

use crate::{Batch, Input, Options};

/// The same cases on every run, unless `PROPTEST_CASES` and `PROPTEST_RNG_SEED` ask for others.
pub fn seeded(cases: u32) -> Config {
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => Config::default(),
        None => Config { cases, rng_seed: RngSeed::Fixed(7), ..Config::default() },
    }
}

pub fn options() -> Options {
    Options::new(Zone::UTC, "2026-01-01".parse().unwrap())
}

/// With a dialect given as JSON.
pub fn options_with(dialect: &str) -> Options {
    Options { dialect: serde_json::from_str(dialect).unwrap(), ..options() }
}

pub fn read_with(content: impl Into<Vec<u8>>, options: &Options) -> Result<Batch, String> {
    crate::read(&Input::from_bytes("f", content), options).map_err(|problem| problem.to_string())
}

#[track_caller]
pub fn read(content: impl Into<Vec<u8>>) -> Batch {
    read_with(content, &options()).unwrap()
}

#[track_caller]
pub fn refusal(content: impl Into<Vec<u8>>) -> String {
    read_with(content, &options()).unwrap_err()
}

/// Of a file that has no bad rows.
#[track_caller]
pub fn claims(content: impl Into<Vec<u8>>) -> Vec<Claim> {
    let batch = read(content);
    assert_eq!(batch.bad_rows, []);
    batch.claims.into_iter().map(|it| it.value).collect()
}

pub fn shown(items: &[impl ToString]) -> Vec<String> {
    items.iter().map(ToString::to_string).collect()
}

/// What a file gives, a row a line, and then its bad rows. Times are in UTC, to the minute.
#[track_caller]
pub fn rows(content: impl Into<Vec<u8>>, options: &Options) -> Vec<String> {
    let batch = read_with(content, options).unwrap();
    let minute =
        |time: Time| time.to_string().chars().take(16).collect::<String>().replace("T00:00", "");
    let entry = |entry: &Entry| match (entry.read::<Observation>(), entry.read::<Activity>()) {
        (Ok(it), _) => {
            let measure = it.observation_type.as_deref().unwrap_or("-");
            format!("{} {measure} {} at {}", it.entity, it.value, minute(it.timestamp))
        }
        (_, Ok(it)) => {
            let end = it.end.map_or(String::new(), |end| format!(" to {}", minute(end)));
            format!("{} {} from {}{end}", it.subject, it.activity, minute(it.start))
        }
        _ => entry.body.clone(),
    };
    let claims = batch
        .claims
        .iter()
        .map(|it| format!("{} {} {}", it.value.subject, it.value.predicate, it.value.object));
    claims
        .chain(batch.entries.iter().map(|it| entry(&it.value)))
        .chain(shown(&batch.bad_rows))
        .collect()
}

/// Two claims that the tests write again in every other way.
pub const TIDY: &str = "subject,predicate,object,valid_from,confidence,confirmed\n\
                        Renée,lives_in,Århus,2021-06-14,0.85,true\n\
                        Noor,works_at,Café Azul,2022-10-03,0.5,false\n";
