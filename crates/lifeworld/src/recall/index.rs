//! Keeping the text index level with the ledger.
//!
//! The first search builds it. After that each write adds its own rows, unless they are so many that
//! it would be held up, and then the next search does.

use lifeworld_core::{Digest, Ontology};
use lifeworld_kernel::Request;
use lifeworld_kernel::Session;
use lifeworld_kernel::setup::Setup;
use lifeworld_kernel::view::View;
use lifeworld_storage::{Shelf, TextSource, TextState, Transaction};

use super::item::{ENTRY_KINDS, Item, Terms};
use crate::{ErrorKind, Result};

/// Raise it whenever the same text would get other terms.
const VERSION: i64 = 2;
/// A write with more claims or entries than this is a bulk load.
const MOST_ROWS_A_WRITE: i64 = 5000;

fn version(ontology: &Ontology) -> String {
    Digest::default().number(VERSION).number(ontology.readings_digest().finish()).hex()
}

fn rows_behind(ledger: &Transaction, state: &TextState) -> Result<i64> {
    Ok(state.pending + ledger.last_entry()? - state.last_entry)
}

pub(crate) fn is_current(view: &View) -> Result<bool> {
    let Some(state) = view.unmasked_ledger().text_state()? else { return Ok(false) };
    Ok(state.version == version(&view.setup.ontology)
        && !state.lost_rows
        && rows_behind(view.unmasked_ledger(), &state)? == 0)
}

/// The last step of every write. An erasure's transaction thus cleans the index too.
pub(super) fn follow_write(session: &Session, ledger: &Transaction) -> Result<()> {
    let Some(state) = ledger.text_state()? else { return Ok(()) };
    if state.lost_rows {
        ledger.prune_text_index()?;
    }
    if (1..=MOST_ROWS_A_WRITE).contains(&rows_behind(ledger, &state)?) {
        let ontology = &Setup::without_rules(session, ledger)?.ontology;
        if state.version == version(ontology) {
            add(ledger, ontology, Some(state.last_entry))?;
        }
    }
    Ok(())
}

/// A view whose index is current. Where the world cannot be written at once, as when it is
/// read-only or a load is under way, the view gets an index of its own in memory.
pub(crate) fn searchable(session: &Session, request: Request) -> Result<View<'_>> {
    let view = session.view_for(request.clone())?;
    if is_current(&view)? {
        return Ok(view);
    }
    drop(view);
    session.report("indexing for recall", 0.0);
    match catch_up(session) {
        // A full disk must not stop a read.
        Err(error) if error.kind() == ErrorKind::Storage => {}
        outcome => outcome?,
    }
    let view = session.view_for(request)?;
    if !is_current(&view)? {
        let (ledger, ontology) = (view.unmasked_ledger(), &view.setup.ontology);
        ledger.create_text_index(&version(ontology), true)?;
        add(ledger, ontology, None)?;
    }
    Ok(view)
}

fn catch_up(session: &Session) -> Result<()> {
    let Some(ledger) = session.store.write_if_free()? else { return Ok(()) };
    let ontology = &Setup::without_rules(session, &ledger)?.ontology;
    let usable = ledger.text_state()?.filter(|it| it.version == version(ontology));
    match &usable {
        None => ledger.create_text_index(&version(ontology), false)?,
        Some(state) if state.lost_rows => ledger.prune_text_index()?,
        Some(_) => {}
    }
    add(&ledger, ontology, usable.map(|it| it.last_entry))?;
    Ok(ledger.commit()?)
}

/// Adds the pending claims and the entries after `last_entry`, or without it, everything.
fn add(ledger: &Transaction, ontology: &Ontology, last_entry: Option<i64>) -> Result<()> {
    ledger.for_each_claim_to_index(last_entry.is_none(), |source, object, start| {
        if let TextSource::Claim { subject, predicate, .. } = &source
            && let Some(terms) = Terms::of_claim(ontology, [subject, predicate, &object])
        {
            ledger.index_text(Shelf::Statements, start, &source, &terms.joined())?;
        }
        Result::<()>::Ok(())
    })?;
    for kind in ENTRY_KINDS {
        for sequence in ledger.entries_to_index(kind, last_entry.unwrap_or(0))? {
            if let Some(item) = ledger.entry(sequence)?.and_then(|it| Item::of_entry(&it.entry))
                && let Some(terms) = item.terms(ontology)
            {
                let (shelf, at) = item.place();
                ledger.index_text(shelf, at, &TextSource::Entry(sequence), &terms.joined())?;
            }
        }
    }
    Ok(ledger.mark_text_indexed(ledger.last_entry()?)?)
}
