//! Many worlds in one run: rows are routed by a key, and the worlds are worked on side by side.

mod derive;
mod erase;
mod evidence;
mod facts;
mod folder;
mod histories;
mod keys;
mod nightly;
mod query;
mod route;
mod shares;
mod side_by_side;
mod spill;
mod survey;
mod zones;

use std::path::PathBuf;

use lifeworld_core::Time;
use lifeworld_formats::Dialect;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::erase::{EraseWorlds, ErasedWorlds, Readmitted};
pub use self::query::AnswersOfWorlds;
use crate::{Consolidate, Error, Ingested, Init, Result, RuleSource, SkippedRow, World};

/// How a run over many worlds reads its input and judges it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Batch {
    /// The column that names each row's world: `world`, by default. A file without it belongs to
    /// the world that a folder such as `world=ana` in its path names.
    pub world_key: Option<String>,
    /// Load a world's good rows, instead of failing it for a bad one.
    pub skip_invalid: bool,
    pub dialect: Dialect,
    /// The ontology of every world. As with `init`, what was sensitive in one stays so.
    pub ontology: Option<PathBuf>,
    /// The zone of a world that is new.
    pub timezone: Option<String>,
    /// A column that names the zone of a new world, in place of `timezone`.
    pub timezone_key: Option<String>,
    /// Rules for every world, beside those installed in it.
    pub rules: Vec<RuleSource>,
    /// Goals and actions for every world, which are judged on its facts, with no world state.
    pub workspace: Option<PathBuf>,
    /// The time of the run, instead of the system's.
    pub now: Option<Time>,
}

setters!(Batch {
    skip_invalid: bool, dialect: Dialect, rules: Vec<RuleSource>;
    some world_key: String, ontology: PathBuf, timezone: String, timezone_key: String,
    workspace: PathBuf, now: Time
});

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct BatchReport {
    /// In the order of their names.
    pub worlds: Vec<WorldOutcome>,
    pub warnings: Vec<String>,
    /// The input files that an earlier run had read, and that have not changed.
    pub files_skipped: usize,
    /// None if no world was done.
    pub snapshot: Option<crate::Snapshot>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WorldOutcome {
    /// Empty for the rows that name no world.
    pub world: String,
    pub ok: bool,
    pub added: usize,
    pub duplicates: usize,
    pub revised: usize,
    pub retracted: usize,
    pub cancelled: usize,
    pub skipped: Vec<SkippedRow>,
    /// The claims and entries that were left out because they had been erased.
    pub erased: usize,
    /// Nothing was new or due, so its rows were carried over from the last snapshot.
    pub quiet: bool,
    pub facts: usize,
    /// Those that are open now.
    pub conflicts: usize,
    pub warnings: Vec<String>,
    pub error: Option<String>,
}

impl WorldOutcome {
    /// `loaded` is what was ingested, and how much was left out as erased.
    fn done(world: &str, loaded: (Ingested, usize), facts: usize, conflicts: usize) -> Self {
        let (ingested, erased) = loaded;
        let Ingested { added, duplicates, revised, retracted, cancelled, skipped, warnings } =
            ingested;
        let world = world.to_owned();
        Self {
            world,
            ok: true,
            added,
            duplicates,
            revised,
            retracted,
            cancelled,
            skipped,
            erased,
            warnings,
            facts,
            conflicts,
            ..Self::default()
        }
    }

    fn failed(world: &str, error: &Error) -> Self {
        Self { world: world.to_owned(), error: Some(error.to_string()), ..Self::default() }
    }
}

impl Batch {
    /// An empty world with the run's settings and its one clock. Making it finds their mistakes
    /// before any input is read.
    fn model(&self, report: &mut BatchReport) -> Result<World> {
        let mut model = World::in_memory()?;
        model.set_now(Some(self.now.unwrap_or_else(|| model.now())));
        // First, since the ontology may set what they declare.
        model.session.rules.clone_from(&self.rules);
        report.warnings = model
            .init(&Init { ontology: self.ontology.clone(), timezone: self.timezone.clone() })?
            .warnings;
        if let Some(folder) = &self.workspace {
            report.warnings.extend(model.load_workspace(folder)?);
        }
        model.view()?.setup.pack()?;
        Ok(model)
    }

    fn key(&self) -> &str {
        self.world_key.as_deref().unwrap_or("world")
    }

    fn consolidation(&self) -> Consolidate {
        Consolidate::default().rules(self.rules.clone())
    }
}
