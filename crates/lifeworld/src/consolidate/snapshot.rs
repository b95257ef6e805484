//! Writing a consolidation's results to a folder of history.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use lifeworld_core::{ConflictMember, Fact, Table};
use lifeworld_storage::snapshot::SnapshotWriter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::beliefs::tables;
use crate::view::View;
use crate::{Error, Result, World};

const FACTS_A_PART: usize = 8192;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Snapshot {
    pub folder: PathBuf,
    /// Each table is in `<folder>/<table>/snapshot=<number>/`.
    pub number: u64,
    /// The number of rows in each table.
    pub tables: BTreeMap<String, usize>,
}

/// Notes the folder in the world before anything is written to it, so that no crash can leave
/// history where an erasure would not look.
pub(super) fn register(world: &World, folder: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(folder)
        .map_err(|cause| Error::field("snapshots", &folder.to_string_lossy(), cause))?;
    world.write(|writer| Ok(writer.ledger.remember_snapshot_folder(&absolute)?))?;
    Ok(folder.to_owned())
}

pub(super) struct Draft<'a> {
    view: &'a View<'a>,
    folder: &'a Path,
    writer: SnapshotWriter,
    facts: Vec<Fact>,
}

impl<'a> Draft<'a> {
    pub fn begin(view: &'a View<'a>, folder: &'a Path) -> Result<Self> {
        let (rules, ontology) =
            (view.setup.pack()?.digest().hex(), view.setup.ontology.digest().hex());
        let writer = SnapshotWriter::begin(folder, &view.world.name, view.now, rules, ontology)?;
        Ok(Self { view, folder, writer, facts: Vec::new() })
    }

    pub fn add_fact(&mut self, fact: Fact) -> Result<()> {
        self.facts.push(fact);
        if self.facts.len() < FACTS_A_PART { Ok(()) } else { self.flush_facts() }
    }

    fn flush_facts(&mut self) -> Result<()> {
        self.writer.write(&tables::facts(&self.facts, self.view.now, &self.view.setup.ontology))?;
        self.facts.clear();
        Ok(())
    }

    pub fn commit(mut self, conflicts: &[ConflictMember], others: &[Table]) -> Result<Snapshot> {
        self.flush_facts()?;
        self.writer.write(&tables::conflicts(conflicts))?;
        others.iter().try_for_each(|table| self.writer.write(table))?;
        let manifest = self.writer.commit()?;
        Ok(Snapshot {
            folder: self.folder.to_owned(),
            number: manifest.snapshot,
            tables: manifest.tables,
        })
    }
}
