//! The one table of operations that `mcp`, `serve` and the Python package offer.
//!
//! A row names a method of [`World`](lifeworld::World) and keeps its request and reply types, from which come the
//! schemas. Only the rows of [`local_table`] take paths, so a caller can make a server open no file.

mod acting;
mod agency;
mod arguments;
mod assistant;
mod bounded;
mod call;
mod facts;
mod failure;
mod graph;
mod hypotheses;
mod lenient;
mod live;
mod local;
mod memory;
mod operation;
mod policy;
mod rules;
pub mod schema;
mod simulation;
mod time;

pub use self::call::{Call, Caller, User};
pub use self::failure::{Failure, FailureKind, Outcome};
pub use self::local::local_table;
use self::operation::Nothing;
pub use self::operation::{Access, Need, Operation};

pub type Object = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Assistant,
    Facts,
    Graph,
    Hypotheses,
    Time,
    Rules,
    Planning,
    Scenes,
    Simulation,
    Agency,
    Live,
    Policy,
    Memory,
}

impl Group {
    /// Each with the name that `--only` knows it by.
    pub const ALL: &[(&str, Self)] = &[
        ("assistant", Self::Assistant),
        ("facts", Self::Facts),
        ("graph", Self::Graph),
        ("hypotheses", Self::Hypotheses),
        ("time", Self::Time),
        ("rules", Self::Rules),
        ("planning", Self::Planning),
        ("scenes", Self::Scenes),
        ("simulation", Self::Simulation),
        ("agency", Self::Agency),
        ("live", Self::Live),
        ("policy", Self::Policy),
        ("memory", Self::Memory),
    ];

    pub fn name(self) -> &'static str {
        Self::ALL.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }
}

pub fn table() -> Vec<Operation> {
    let groups = [
        (Group::Assistant, assistant::operations()),
        (Group::Facts, facts::operations()),
        (Group::Graph, graph::operations()),
        (Group::Hypotheses, hypotheses::operations()),
        (Group::Time, time::operations()),
        (Group::Rules, rules::operations()),
        (Group::Planning, acting::planning()),
        (Group::Scenes, acting::scenes()),
        (Group::Simulation, simulation::operations()),
        (Group::Agency, agency::operations()),
        (Group::Live, live::operations()),
        (Group::Policy, policy::operations()),
        (Group::Memory, memory::operations()),
    ];
    let mut table = Vec::new();
    for (group, mut operations) in groups {
        for operation in &mut operations {
            operation.group = group;
            operation.allow_skipping();
        }
        table.append(&mut operations);
    }
    table
}
