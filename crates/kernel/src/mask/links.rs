//! Hiding what is tied to something hidden: the event behind a claim, and what came of that event.
//!
//! What a role wrote itself is not hidden by others' hidden things. Otherwise it could find them by
//! citing an id, and seeing whether its own entry vanished.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use lifeworld_core::{
    Basis, Claim, Entry, FOLLOWS_EVENT, Name, Recorded, RecordedClaim, RecordedEntry,
};
use lifeworld_storage::{ClaimFilter, EntryFilter, Transaction};

use super::{Mask, entry_areas};
use crate::Result;
use crate::setup::Setup;
use crate::view::collect;

pub(super) type EventCache = RefCell<HashMap<Name, Secrets>>;

/// Who wrote the hidden things that an event is, or is the evidence for.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Secrets {
    anyone: bool,
    this_role: bool,
}

/// Those of the owner's claims and entries that every role may see, where these are all that a
/// world has and no entry has a basis.
pub fn shown_to_all<'a>(
    claims: &'a [RecordedClaim],
    entries: &'a [Entry],
    setup: &Setup,
) -> (Vec<&'a RecordedClaim>, Vec<&'a Entry>) {
    let (mut claims, hidden): (Vec<_>, Vec<_>) =
        claims.iter().partition(|it| super::claim_areas(&it.claim, &setup.ontology).is_empty());
    let mut secret =
        HashSet::<_>::from_iter(hidden.iter().filter_map(|it| it.claim.event.as_ref()));
    let (mut entries, hidden): (Vec<_>, Vec<_>) =
        entries.iter().partition(|it| entry_areas(it, setup).is_empty());
    secret.extend(hidden.iter().filter_map(|it| it.envelope.event.as_ref()));
    claims.retain(|it| followed_event(&it.claim).is_none_or(|event| !secret.contains(event)));
    entries.retain(|it| it.envelope.event.as_ref().is_none_or(|event| !secret.contains(event)));
    (claims, entries)
}

fn followed_event(claim: &Claim) -> Option<&Name> {
    claim.event.as_ref().filter(|_| claim.flags.iter().any(|flag| *flag == FOLLOWS_EVENT))
}

impl Mask {
    pub fn admits_claim(
        &self,
        stored: &RecordedClaim,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        if self.hides_nothing() {
            return Ok(true);
        }
        self.admits(&stored.claim, self.wrote(&stored.recorded), ledger, setup)
    }

    /// Whether the role could see a signed claim, if the ledger had it already.
    pub fn admits_twin_of(
        &self,
        claim: &Claim,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        let is_signed = claim.flags.iter().any(|flag| super::own::is_signature(flag));
        self.admits(claim, is_signed, ledger, setup)
    }

    pub(super) fn admits(
        &self,
        claim: &Claim,
        is_own: bool,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        Ok(self.shows_claim(claim, is_own, &setup.ontology)
            && followed_event(claim)
                .map_or(Ok(true), |event| self.admits_event(event, is_own, ledger, setup))?)
    }

    pub fn admits_entry(
        &self,
        stored: &RecordedEntry,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        if self.hides_nothing() {
            return Ok(true);
        }
        if !self.shows_entry(&stored.entry, self.wrote(&stored.recorded), setup) {
            return Ok(false);
        }
        let envelope = &stored.entry.envelope;
        for basis in envelope.event.clone().map(Basis::Event).iter().chain(&envelope.basis) {
            if !self.admits_basis(basis, stored, ledger, setup)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// What is not in the ledger hides nothing.
    fn admits_basis(
        &self,
        basis: &Basis,
        of: &RecordedEntry,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        match basis {
            Basis::Event(event) => {
                self.admits_event(event, self.wrote(&of.recorded), ledger, setup)
            }
            Basis::Claim { subject, predicate, id } => {
                let claim = ledger.claim(subject, predicate, lifeworld_core::ClaimId(*id))?;
                claim.map_or(Ok(true), |it| self.admits_claim(&it, ledger, setup))
            }
            Basis::Entry { kind, key } => {
                let mut earlier =
                    collect(|keep| ledger.for_each_entry(EntryFilter::Key { kind, key }, keep))?;
                // Looking only backwards is why this recursion ends.
                earlier.retain(|it| it.sequence < of.sequence);
                let own =
                    earlier.iter().find(|it| self.wrote(&of.recorded) && self.wrote(&it.recorded));
                own.or(earlier.first()).map_or(Ok(true), |it| self.admits_entry(it, ledger, setup))
            }
        }
    }

    fn admits_event(
        &self,
        event: &Name,
        for_own: bool,
        ledger: &Transaction,
        setup: &Setup,
    ) -> Result<bool> {
        let known = self.events.borrow().get(event).copied();
        let secrets = known.map_or_else(|| self.secrets(event, ledger, setup), Ok)?;
        Ok(!if for_own { secrets.this_role } else { secrets.anyone })
    }

    /// Of all that cites the event or came with it, the event's own entry included.
    fn secrets(&self, event: &Name, ledger: &Transaction, setup: &Setup) -> Result<Secrets> {
        let mut secrets = Secrets::default();
        let mut note = |areas: super::Areas, recorded: &Recorded| {
            let is_hidden = !self.shows(areas, self.wrote(recorded));
            secrets.anyone |= is_hidden;
            secrets.this_role |= is_hidden && self.wrote(recorded);
            Result::<()>::Ok(())
        };
        ledger.for_each_claim(ClaimFilter::Event(event), |it| {
            note(super::claim_areas(&it.claim, &setup.ontology), &it.recorded)
        })?;
        ledger.for_each_entry(EntryFilter::Event(event), |it| {
            note(entry_areas(&it.entry, setup), &it.recorded)
        })?;
        self.events.borrow_mut().insert(event.clone(), secrets);
        Ok(secrets)
    }
}
