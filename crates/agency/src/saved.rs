//! What the loop keeps in the world file. It is a stored format: fields may be added, with defaults.
//!
//! It holds no polled data, no reply and no URL. Only the arguments of steps come from the ledger.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lifeworld_core::{Order as _, Time};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Saved {
    /// How many requests there have been.
    pub serial: u64,
    /// By goal.
    pub violations: BTreeMap<String, Violation>,
    /// By the key of their call.
    pub records: BTreeMap<String, Record>,
    /// Steps of tier_0 and tier_2, the most urgent first.
    pub queue: Vec<Call>,
    pub sequence: Option<Sequence>,
    pub requests: Vec<Request>,
    /// What effects have set.
    pub extensions: Map<String, Value>,
    /// When each recurring job is next due.
    pub due: BTreeMap<String, Time>,
}

/// An action, with values for its parameters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub action: String,
    /// None after an erasure, when it stands for every call of the action.
    pub args: Option<Vec<Value>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Violation {
    pub since: Time,
    /// What has been escalated, so that nothing is twice.
    pub escalated: BTreeSet<String>,
}

/// How a call has fared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub call: Call,
    /// Those that it was last sent for.
    pub goals: Vec<String>,
    /// Since one of those last recovered.
    pub attempts: usize,
    /// Whether the last of them did.
    pub succeeded: bool,
    pub rests_until: Time,
    /// It is given up on until then.
    pub escalated_until: Option<Time>,
    /// It did its part in a plan that broke off, so the next plan may use it at once.
    pub is_excused: bool,
    /// When it was lately sent for a fresh violation.
    pub starts: Vec<Time>,
}

/// The tier_1 plan that is being carried out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    pub goals: Vec<String>,
    pub sent: Vec<Call>,
    pub remaining: VecDeque<Call>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: String,
    pub deadline: Time,
    pub purpose: Purpose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Step(Call),
    /// By a digest of its id, which is someone's own words.
    Task(String),
}

impl Call {
    pub fn new(action: &str, args: &[Value]) -> Self {
        Self { action: action.to_owned(), args: Some(args.to_vec()) }
    }

    pub fn args(&self) -> &[Value] {
        self.args.as_deref().unwrap_or_default()
    }

    /// An action's id has no line break.
    pub fn key(&self) -> String {
        format!("{}\n{}", self.action, Value::from(self.args.clone()))
    }

    /// What an erasure leaves of it.
    pub fn impersonal(&self) -> Self {
        Self { action: self.action.clone(), args: self.args.clone().filter(Vec::is_empty) }
    }

    /// Whether the two are the same, or may have been before an erasure.
    pub fn covers(&self, other: &Self) -> bool {
        self.action == other.action && (self.args.is_none() || self.args == other.args)
    }
}

impl Saved {
    /// What an erasure leaves. Steps with arguments are planned again, and a cooldown that had
    /// arguments holds for its whole action, so that nothing fires twice.
    pub fn impersonal(&self) -> Self {
        let mut kept = Self { records: BTreeMap::new(), ..self.clone() };
        let mut records = Vec::from_iter(self.records.values());
        records.order_by_key(|record| {
            record.rests_until.max(record.escalated_until.unwrap_or(record.rests_until))
        });
        for record in records {
            let call = record.call.impersonal();
            kept.records.insert(call.key(), Record { call, ..record.clone() });
        }
        let is_plain = |call: &Call| call.args().is_empty();
        kept.queue.retain(is_plain);
        kept.sequence.take_if(|it| !it.sent.iter().chain(&it.remaining).all(is_plain));
        for request in &mut kept.requests {
            if let Purpose::Step(call) = &mut request.purpose {
                *call = call.impersonal();
            }
        }
        kept
    }

    /// Its own record, and the one that an erasure left for its whole action.
    pub fn records_of(&self, call: &Call) -> impl Iterator<Item = &Record> {
        let any = Call { action: call.action.clone(), args: None };
        [call.key(), any.key()].into_iter().filter_map(|key| self.records.get(&key))
    }

    pub fn calls_in_progress(&self) -> impl Iterator<Item = &Call> {
        self.requests.iter().filter_map(|request| match &request.purpose {
            Purpose::Step(call) => Some(call),
            Purpose::Task(_) => None,
        })
    }
}
