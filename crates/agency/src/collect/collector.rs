//! The ways of getting a domain's data.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use lifeworld_planner::Path;
use lifeworld_planner::workspace::Source;
use serde_json::{Value, json};

use super::{Exchange, Remote};
use crate::Result;
use crate::http::{self, Failure};
use crate::workers::Outcome;

/// The world state adds levels of its own, and may have 128.
const DEEPEST: usize = 100;

#[derive(Clone)]
pub enum Collector {
    Http(Remote),
    Price { exchange: Exchange, asset: String, currency: String },
    File(PathBuf),
    Value(Value),
    Aggregate(Vec<(String, Collector)>),
    Derived(Vec<(String, Path)>),
    Closure(Arc<dyn Fn() -> Result<Value, String> + Send + Sync>),
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub timeout: Duration,
    pub most_bytes: u64,
    /// Of a file, since it was last written.
    pub oldest: Option<Duration>,
}

impl Collector {
    pub fn new(source: &Source) -> Result<Self> {
        Ok(match source {
            Source::Url(endpoint) => Self::Http(Remote::new(endpoint)?),
            Source::Price { service, asset, currency } => Self::Price {
                exchange: Exchange::new(service)?,
                asset: asset.clone(),
                currency: currency.clone(),
            },
            Source::File(path) => Self::File(path.clone()),
            Source::Value(value) => Self::Value(value.clone()),
            Source::Derived(paths) => Self::Derived(paths.clone()),
            Source::Aggregate(parts) => {
                let parts = parts.iter().map(|(name, part)| Ok((name.clone(), Self::new(part)?)));
                Self::Aggregate(parts.collect::<Result<_>>()?)
            }
        })
    }

    /// The paths of the world state that it reads.
    pub fn paths(&self) -> Vec<&Path> {
        match self {
            Self::Derived(paths) => paths.iter().map(|(_, path)| path).collect(),
            Self::Aggregate(parts) => parts.iter().flat_map(|(_, part)| part.paths()).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it never waits, and so needs no worker.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Value(_) | Self::Derived(_) => true,
            Self::Aggregate(parts) => parts.iter().all(|(_, part)| part.is_local()),
            _ => false,
        }
    }

    /// `state` is the world state, if [`Self::paths`] has any.
    pub fn collect(&self, state: &Value, limits: Limits) -> Outcome {
        let data = self.gather(state, limits)?;
        fn members(value: &Value) -> impl Iterator<Item = &Value> {
            let fields = value.as_object().into_iter().flat_map(|map| map.values());
            value.as_array().into_iter().flatten().chain(fields)
        }
        let descend = |level: Vec<_>, _| level.into_iter().flat_map(members).collect();
        if !(0..DEEPEST).fold(vec![&data], descend).is_empty() {
            return Err(Failure::new(format!("it is nested more than {DEEPEST} deep")));
        }
        Ok(data)
    }

    fn gather(&self, state: &Value, limits: Limits) -> Outcome {
        match self {
            Self::Http(remote) => {
                let reply = remote.get(limits.timeout).most_bytes(limits.most_bytes).json()?;
                unwrapped(remote.redact(reply))
            }
            Self::Price { exchange, asset, currency } => {
                let price = exchange.prices(&[asset], currency, limits.timeout)?.pop().flatten();
                let price = price.ok_or_else(|| Failure::new("the reply has no price for it"))?;
                Ok(json!({"asset": asset, "currency": currency, "price": price}))
            }
            Self::File(path) => read(path, limits),
            Self::Value(value) => Ok(value.clone()),
            Self::Derived(paths) => {
                let found = paths.iter().filter_map(|(name, path)| Some((name, path.get(state)?)));
                Ok(found.collect())
            }
            Self::Aggregate(parts) => aggregate(parts, state, limits),
            Self::Closure(closure) => closure().map_err(Failure::new),
        }
    }
}

fn unwrapped(mut reply: Value) -> Outcome {
    let has = |field: &str| reply.get(field).is_some();
    // Taken for data, an error would violate every goal whose value it lacks.
    if reply["success"] == false && (has("data") || has("error")) {
        return Err(Failure::new("the reply says that it failed"));
    }
    Ok(if has("success") && has("data") { reply["data"].take() } else { reply })
}

fn read(path: &std::path::Path, limits: Limits) -> Outcome {
    let explain = |cause: std::io::Error| Failure::new(format!("its file: {cause}"));
    // Opening a pipe would wait for a writer.
    let metadata = path.metadata().map_err(explain)?;
    if !metadata.is_file() {
        return Err(Failure::new("its file is not a regular file"));
    }
    let age = metadata.modified().ok().and_then(|written| written.elapsed().ok());
    if let Some((_, oldest)) = age.zip(limits.oldest).filter(|(age, oldest)| age > oldest) {
        let oldest = oldest.as_millis();
        return Err(Failure::new(format!("its file was last written over {oldest} ms ago")));
    }
    let file = File::open(path).map_err(explain)?;
    http::parse(&http::read_at_most(file, limits.most_bytes, explain)?)
}

/// A part that fails fails the whole, since a goal would take its absence for a violation.
fn aggregate(parts: &[(String, Collector)], state: &Value, limits: Limits) -> Outcome {
    const AT_ONCE: usize = 16;
    let mut outcomes = Vec::new();
    for batch in parts.chunks(AT_ONCE) {
        std::thread::scope(|scope| {
            let threads = Vec::from_iter(batch.iter().map(|(_, part)| {
                std::thread::Builder::new().spawn_scoped(scope, move || part.gather(state, limits))
            }));
            outcomes.extend(threads.into_iter().map(|thread| {
                let joined = thread.ok().and_then(|thread| thread.join().ok());
                joined.unwrap_or_else(|| Err(Failure::new("its thread failed")))
            }));
        });
    }
    let retry_after = outcomes.iter().filter_map(|it| it.as_ref().err()?.retry_after).max();
    let named = parts.iter().zip(outcomes).map(|((name, _), outcome)| match outcome {
        Ok(data) => Ok((name, data)),
        Err(cause) => Err(Failure { retry_after, ..Failure::new(format!("{name}: {cause}")) }),
    });
    named.collect()
}
