//! Many worlds at once. The caller's own world gives only its role and its clock.

use std::mem::take;
use std::path::PathBuf;

use lifeworld::{Answers, Batch, Dialect, EraseWorlds, Query, Time, WorldOutcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Access::{Adds, Reads, Removes};
use crate::{Call, Operation};

const ACTION: &str = "work on many worlds at once";

pub fn operations() -> Vec<Operation> {
    vec![
        Run::operation(Operation::new(
            Adds,
            "batch",
            "Route rows to a folder of worlds by a column, consolidate each world, and write one \
             snapshot of them all.",
            |call, Night { worlds, snapshots, run }| {
                run.batch(call)?.run(take(&mut call.inputs), worlds, snapshots, call.progress)
            },
        )),
        Run::operation(Operation::new(
            Adds,
            "derive",
            "Derive Parquet tables from the rows of many worlds, and keep no world file.",
            |call, Derivation { out, run }| {
                run.batch(call)?.derive(take(&mut call.inputs), out, call.progress)
            },
        )),
        Operation::new(
            Reads,
            "query_worlds",
            "Ask every world in a folder one Datalog question. A first column names each row's world.",
            |call, Survey { worlds, query }| {
                let (role, now) = (call.world.role(), set_clock(call));
                let reply = Batch::query(worlds, &query, |world| {
                    world.set_now(now);
                    world.set_role(role)
                });
                reply.map(|it| Surveyed { answers: it.answers, failed: it.failed })
            },
        ),
        Operation::new(
            Removes,
            "erase_worlds",
            "Permanently erase worlds: their files, and their rows in every snapshot.",
            |call, request: EraseWorlds| {
                super::require_owner(call, ACTION)?;
                Batch::erase_worlds(&request)
            },
        )
        .for_owner(),
        Operation::new(
            Adds,
            "readmit",
            "Let later batches bring back an erased world, or the rows that were erased from it.",
            |call, Readmission { name, worlds, erasure }| {
                super::require_owner(call, ACTION)?;
                Batch::readmit(&name, erasure, worlds)
            },
        )
        .for_owner(),
    ]
}

fn set_clock(call: &Call) -> Option<Time> {
    call.world.has_set_clock().then(|| call.world.now())
}

#[derive(Deserialize, JsonSchema)]
struct Run {
    #[serde(flatten)]
    batch: Batch,
    #[serde(flatten)]
    dialect: Dialect,
}

impl Run {
    /// Without the two arguments that [`Self::batch`] fills in.
    fn operation(mut operation: Operation) -> Operation {
        if let Some(Value::Object(arguments)) = operation.arguments.schema.get_mut("properties") {
            arguments.retain(|name, _| name != "dialect" && name != "now");
        }
        operation.for_owner()
    }

    fn batch(mut self, call: &Call) -> lifeworld::Result<Batch> {
        super::require_owner(call, ACTION)?;
        self.batch.now = set_clock(call);
        Ok(self.batch.dialect(self.dialect))
    }
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Night {
    /// The folder of world files. Every world in it is in the snapshot.
    worlds: PathBuf,
    /// The folder of history.
    snapshots: PathBuf,
    #[serde(flatten)]
    run: Run,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Derivation {
    /// The folder for the tables.
    out: PathBuf,
    #[serde(flatten)]
    run: Run,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Survey {
    /// The folder of world files.
    worlds: PathBuf,
    #[serde(flatten)]
    query: Query,
}

#[derive(Serialize, JsonSchema)]
struct Surveyed {
    #[serde(flatten)]
    answers: Answers,
    /// The worlds that could not be asked.
    failed: Vec<WorldOutcome>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Readmission {
    /// The world's name.
    name: String,
    /// The folder of world files.
    worlds: PathBuf,
    /// Only the rows of this erasure, by its number in the policy log.
    erasure: Option<usize>,
}
