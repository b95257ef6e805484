//! Setting a world up, and giving it rows and rules.

use std::mem::take;
use std::path::PathBuf;

use lifeworld::{Consolidate, Dialect, DiffRules, Ingest, Init, Query};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Access::{Adds, Reads, Removes};
use crate::{Nothing, Operation};

pub fn operations() -> Vec<Operation> {
    vec![
        Operation::new(
            Adds,
            "init",
            "Set the world's time zone, or its ontology from a YAML file.",
            |call, request: Init| call.world.init(&request),
        )
        .for_owner(),
        Operation::new(
            Adds,
            "ingest",
            "Add claims, events, entities, activities or observations in one transaction. One bad \
             row refuses them all, unless bad rows are skipped.",
            |call, reading: Reading| call.world.ingest(take(&mut call.inputs), &reading.into()),
        ),
        Operation::new(
            Reads,
            "preview_ingest",
            "The first rows as `ingest` would read them. Nothing is stored.",
            |call, reading: Reading| call.world.preview(take(&mut call.inputs), &reading.into()),
        ),
        Operation::new(
            Adds,
            "consolidate",
            "Bring trust, routines, drift and the other derived tables up to date, and add a \
             Parquet snapshot to a folder of history if one is named.",
            |call, request: Consolidate| call.world.consolidate(&request),
        ),
        Operation::new(
            Reads,
            "query",
            "Ask a question in Datalog (Soufflé's dialect), with rules of your own if need be. \
             `get_relations` lists what can be asked.",
            |call, request: Query| call.world.query(&request),
        ),
        Operation::new(
            Adds,
            "install_rules",
            "Copy rule files into the world, which applies them from then on.",
            |call, RuleFiles { paths }| call.world.install_rules(paths),
        )
        .for_owner(),
        Operation::new(
            Removes,
            "remove_rules",
            "Stop applying an installed rule file.",
            |call, RuleFile { name }| call.world.remove_rules(&name),
        )
        .for_owner(),
        Operation::new(
            Reads,
            "diff_rules",
            "What other rules or another ontology would change. Nothing is written.",
            |call, request: DiffRules| call.world.diff_rules(&request),
        )
        .for_owner(),
        Operation::new(
            Reads,
            "get_rule_files",
            "The stock rule files, and then the installed ones.",
            |call, Nothing {}| call.world.rule_files(),
        )
        .under("files"),
        Operation::new(
            Reads,
            "get_settings",
            "The thresholds that the rules use, which an ontology file can change.",
            |call, Nothing {}| call.world.settings(),
        )
        .under("settings"),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Reading {
    /// Load the good rows and report the bad ones.
    #[serde(default)]
    skip_invalid: bool,
    #[serde(flatten)]
    dialect: Dialect,
}

impl From<Reading> for Ingest {
    fn from(reading: Reading) -> Self {
        Self::default().skip_invalid(reading.skip_invalid).dialect(reading.dialect)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleFiles {
    /// Files, or folders of them. Each replaces any installed file of the same name.
    paths: Vec<PathBuf>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    /// The name under which it was installed.
    name: String,
}
