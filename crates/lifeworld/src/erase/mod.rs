//! Erasure: leaving a world and its history as if something had never been ingested.
//!
//! One transaction takes it out of the ledger, derives again what it went into, and notes which files
//! still hold its bytes. `sweep` then cleans those without knowing what was erased, so an erasure
//! that is cut short can be finished although no trace of its target is kept.

mod barred;
mod forks;
mod forms;
mod mentions;
mod select;
mod sweep;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use easy_ext::ext;
use lifeworld_core::{EntryKind, Envelope, Identity};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::topic::{Kind, Topic};
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::barred::{Barred, entry_hash};
pub(crate) use self::select::Rows;
use self::select::Selection;
pub use self::sweep::Unreached;
pub(crate) use self::sweep::unfinished;
use crate::{Error, ErrorKind, Result, World};

pub(crate) const TOPIC: Topic = Topic {
    kinds: &[Kind::owners(ErasureRecord::KIND), Kind::owners(barred::ErasedRows::KIND)],
    ..Topic::EMPTY
};

/// Names one of a claim, an event, an entity, a source and a role.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Erase {
    /// The event, and all that cites it or came with it.
    pub event: Option<String>,
    /// All that names the entity by any of its names, and the events behind those claims.
    pub entity: Option<String>,
    /// All that the source said.
    pub source: Option<String>,
    /// One claim by its id, and the words that gave it.
    pub claim: Option<String>,
    /// All that the role alone wrote.
    pub role: Option<String>,
    /// Also what only mentions the entity inside longer text.
    pub mentions: bool,
    /// A preview's fingerprint. The erasure is refused if it would no longer take just that.
    pub previewed: Option<String>,
    #[serde(skip)]
    pub(crate) rows: Option<Rows>,
}

setters!(Erase { mentions: bool; some previewed: String });

impl Erase {
    pub fn event(id: impl Into<String>) -> Self {
        Self { event: Some(id.into()), ..Self::default() }
    }

    pub fn claim(id: impl Into<String>) -> Self {
        Self { claim: Some(id.into()), ..Self::default() }
    }

    pub fn role(name: impl Into<String>) -> Self {
        Self { role: Some(name.into()), ..Self::default() }
    }

    pub fn entity(name: impl Into<String>) -> Self {
        Self { entity: Some(name.into()), ..Self::default() }
    }

    pub fn source(name: impl Into<String>) -> Self {
        Self { source: Some(name.into()), ..Self::default() }
    }
}

/// What an erasure takes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Erasure {
    /// The entity's names.
    pub names: Vec<String>,
    pub claims: usize,
    /// How many other entries, by kind.
    pub entries: BTreeMap<String, usize>,
    /// The reasons of retractions that mention the entity. Their claims stay retracted.
    pub reasons: usize,
    /// The first few of the claims and entries, for a person to check.
    pub examples: Vec<String>,
    /// Claims and entries that mention the entity inside longer text, and stay.
    pub mentions_kept: usize,
    /// The folders of history that it reaches. A copy of a world does not reach the original's.
    pub snapshot_folders: Vec<PathBuf>,
    /// The backups that this world made and that still exist. They are left as they are.
    pub backups: Vec<PathBuf>,
    /// The folders of history that are left as they are too, each with the world file that keeps it.
    #[serde(default)]
    pub other_folders: BTreeMap<PathBuf, PathBuf>,
    pub fingerprint: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Erased {
    #[serde(flatten)]
    pub erasure: Erasure,
    /// Stored tables that only a consolidation with their rules or workspace can derive again.
    pub dropped_tables: Vec<String>,
    /// Where erased content may remain. [`World::resume_erasure`] tries those again.
    pub unreached: Vec<Unreached>,
}

/// All that is kept of an erasure.
#[derive(Serialize, Deserialize)]
pub(crate) struct ErasureRecord {
    number: usize,
}

impl EntryKind for ErasureRecord {
    const KIND: &'static str = "erasure";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope { key: self.number.to_string(), ..Envelope::default() }
    }
}

impl World {
    /// When each erasure was made, whatever the role: only for dropping copies kept in memory.
    #[doc(hidden)]
    pub fn erasure_times(&self) -> Result<Vec<lifeworld_core::Time>> {
        let erasures = lifeworld_storage::EntryFilter::Kind(ErasureRecord::KIND);
        let ledger = self.session.store.read()?;
        lifeworld_kernel::view::collect(|keep| {
            ledger.for_each_entry(erasures, |it| keep(it.recorded.at))
        })
    }

    /// Differs for the world that takes an erased one's place: only for dropping such copies too.
    #[doc(hidden)]
    pub fn id(&self) -> Result<String> {
        Ok(self.session.store.read()?.world_id()?)
    }

    /// What [`Self::erase`] would take. Nothing is changed.
    pub fn preview_erasure(&self, request: &Erase) -> Result<Erasure> {
        self.require_owner("erase")?;
        let view = self.view()?;
        match Selection::new(&view, request) {
            Ok(selection) => selection.describe(&view),
            Err(error) => self.preview_in_forks(request, error),
        }
    }

    /// Erases for good, from the world's files and from every folder of history that it wrote to.
    ///
    /// It also finishes any earlier erasure that was cut short, even if nothing matches now.
    pub fn erase(&self, request: &Erase) -> Result<Erased> {
        self.require_owner("erase")?;
        let erased = self.without_text_model(|| self.erase_from_ledger(request));
        let mut reply = erased.or_else(|error| self.schedule_for_forks(request, error))?;
        reply.unreached = self.sweep(Some((request, &reply.erasure.names)))?;
        Ok(reply)
    }

    fn erase_from_ledger(&self, request: &Erase) -> Result<Erased> {
        self.write(|writer| {
            let view = writer.view()?;
            let selection = Selection::new(&view, request)?;
            let erasure = selection.describe(&view)?;
            if request.previewed.as_ref().is_some_and(|seen| *seen != erasure.fingerprint) {
                return Err(Error::input(
                    "the world has changed since the preview, so nothing was erased; look again",
                ));
            }
            if selection.is_empty() {
                return Ok(Erased { erasure, ..Erased::default() });
            }
            let first_that_taught = selection.first_write_that_taught(&view)?;
            writer.erasing(&selection.changed_claims(), |writer| {
                writer.unlearning(first_that_taught, || selection.delete(&view))
            })?;
            lifeworld_kernel::policy::project(&writer.ledger)?;
            writer.ledger.erase_live_state()?;
            let number = view.entries::<ErasureRecord>(None)?.len() + 1;
            writer.add(&ErasureRecord { number })?;
            selection.bar_from_batches(writer, number)?;
            sweep::schedule(writer)?;
            let dropped_tables = match writer.ledger.may_tables_reflect(selection.first_write())? {
                true => writer.derive_tables_again()?,
                false => Vec::new(),
            };
            Ok(Erased { erasure, dropped_tables, unreached: Vec::new() })
        })
    }
}

#[ext(EraseWriter)]
pub(crate) impl Writer<'_> {
    /// Discards all that was derived, and derives from the ledger what it alone can give.
    /// Returns the names of the tables that are then missing.
    fn derive_again(&mut self) -> Result<Vec<String>> {
        lifeworld_kernel::beliefs::distrust(&self.ledger)?;
        lifeworld_kernel::policy::project(&self.ledger)?;
        self.derive_tables_again()
    }

    /// The same for the tables alone.
    fn derive_tables_again(&mut self) -> Result<Vec<String>> {
        let mut missing = self.ledger.table_names()?;
        missing.iter().try_for_each(|name| self.ledger.drop_table(name))?;
        for (names, derive) in self.session.topics.steps().filter_map(Step::tables) {
            if missing.iter().any(|name| names.contains(&name.as_str())) {
                for table in derive(&self.view()?)? {
                    self.ledger.replace_table(&table)?;
                    missing.retain(|name| *name != table.name);
                }
            }
        }
        if !missing.is_empty() {
            // An installed rule that runs past a limit must not stand in the way of an erasure.
            match crate::outputs::store_outputs(self, &mut Vec::new()) {
                Err(error) if error.kind() == ErrorKind::Rules => {}
                outputs => {
                    outputs?.iter().for_each(|table| missing.retain(|name| *name != table.name))
                }
            }
        }
        Ok(missing)
    }
}
