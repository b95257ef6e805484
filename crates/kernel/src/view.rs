//! The one way out: the ledger as one role saw it at one time.
//!
//! Whatever a view hides never enters a derivation, so nothing derived can leak it.
//!
//! Here and in the other modules that read, a `for_each` only hands its closure to a `visit` that
//! is not generic. All the code down to SQLite is then compiled once, and not for each caller.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use lifeworld_core::{EntryKind, Identity, Name, Recorded, RecordedClaim, RecordedEntry, Time};
use lifeworld_rules::Deadline;
use lifeworld_storage::{ClaimFilter, EntryFilter, Transaction};

use crate::mask::Mask;
use crate::memo::Memo;
use crate::setup::Setup;
use crate::{AGENT, Error, ErrorKind, Request, Result, Session, policy};

pub struct View<'w> {
    pub session: &'w Session,
    pub request: Request,
    pub setup: Arc<Setup>,
    /// The clock, read once.
    pub now: Time,
    /// Set by [`Session::view_known_at`], which also finds the vetoes and trust of that time.
    pub known_at: Option<Time>,
    /// Leaves out later writes, whatever time they were recorded at.
    pub up_to_write: Option<i64>,
    pub mask: Mask,
    /// For everything that is evaluated over this view.
    pub deadline: Option<Deadline>,
    pub(crate) memo: Memo,
    ledger: Transaction<'w>,
}

/// Attached to a session, it has every view derive what it could have read. Tests hold the two equal.
pub struct IgnoreStored;

impl Session {
    /// One consistent moment of the world. During a write, it includes what was written so far.
    pub fn view(&self) -> Result<View<'_>> {
        self.view_for(Request::default())
    }

    pub fn view_for(&self, request: Request) -> Result<View<'_>> {
        let role = self.role.clone().or_else(|| request.as_agent.then(|| Name::trusted(AGENT)));
        let ledger = self.store.read()?;
        let (setup, now) = (Setup::load(self, &request, &ledger)?, self.now());
        let view = View {
            session: self,
            request,
            setup,
            now,
            known_at: None,
            up_to_write: None,
            mask: Mask::owner(),
            deadline: None,
            memo: Memo::default(),
            ledger,
        };
        view.masked_for(role.as_ref())
    }

    /// The same, without what was recorded after the request's `known_at`.
    pub fn view_known_at(&self, request: Request, known_at: Option<&str>) -> Result<View<'_>> {
        let view = self.view_for(request)?;
        match view.time("known_at", known_at)? {
            // The mask stays today's, or asking about the past would undo a revocation.
            Some(time) => View { known_at: Some(time), ..view }.judged_as_then(),
            None => Ok(view),
        }
    }
}

impl<'w> View<'w> {
    /// Everything, whatever the role: only for keeping the owner's stored results current.
    pub fn unmasked(self) -> Self {
        Self { mask: Mask::owner(), memo: Memo::default(), ..self }
    }

    /// The same moment as `role` sees it: only for storing results that it would otherwise derive.
    pub fn as_role(&self, role: &Name) -> Result<View<'w>> {
        View { now: self.now, ..self.session.view_for(self.request.clone())? }
            .masked_for(Some(role))
    }

    /// Starts the clock on all that is evaluated from here on, beliefs included.
    pub fn within(self, allowed: Option<Duration>) -> Self {
        Self { deadline: allowed.map(Deadline::after), ..self }
    }

    /// What `role` saw at `now`, when `write` was the last: only for writing its snapshot again.
    pub fn rewound(self, role: Option<&Name>, write: i64, now: Time) -> Result<Self> {
        Self { up_to_write: Some(write), now, ..self }.masked_for(role)?.judged_as_then()
    }

    fn masked_for(self, role: Option<&Name>) -> Result<Self> {
        let Some(role) = role else { return Ok(self.unmasked()) };
        let consents = policy::consents_in_force(&self.ledger, self.now, |it| self.knows(it))?;
        Ok(Self { mask: Mask::new(role, consents), memo: Memo::default(), ..self })
    }

    fn judged_as_then(self) -> Result<Self> {
        let vetoed = policy::vetoed(&self.ledger, &self.setup.ontology, |it| self.knows(it))?;
        let setup = self.setup.with_vetoes(vetoed).with_trust(&self.learnt_trust()?);
        Ok(Self { setup, memo: Memo::default(), ..self })
    }

    /// Past the mask: only for masking, policy and erasure, which each answer for what they show.
    pub fn unmasked_ledger(&self) -> &Transaction<'w> {
        &self.ledger
    }

    /// The stored results, if this view hides nothing that went into them.
    pub fn stored(&self) -> Option<&Transaction<'w>> {
        self.shared().filter(|_| self.mask.hides_nothing())
    }

    /// The stored results, of which this view may use only those that nothing hidden went into.
    pub fn shared(&self) -> Option<&Transaction<'w>> {
        (self.known_at.is_none() && self.up_to_write.is_none() && !self.ignores_stored())
            .then_some(&self.ledger)
    }

    pub fn ignores_stored(&self) -> bool {
        self.session.attachments.contains::<IgnoreStored>()
    }

    /// A request's `at`, which is now unless it says otherwise.
    pub fn at(&self, text: Option<&str>) -> Result<Time> {
        Ok(self.time("at", text)?.unwrap_or(self.now))
    }

    pub fn knows(&self, recorded: &Recorded) -> bool {
        self.known_at.is_none_or(|known_at| recorded.at <= known_at)
            && self.up_to_write.is_none_or(|last| recorded.write <= last)
    }

    /// In the order of subject, predicate and id. Retracted claims are included, and marked.
    pub fn for_each_claim(
        &self,
        filter: ClaimFilter,
        mut visit: impl FnMut(RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        self.visit_claims(filter, &mut visit)
    }

    fn visit_claims(
        &self,
        filter: ClaimFilter,
        mut visit: &mut dyn FnMut(RecordedClaim) -> Result<()>,
    ) -> Result<()> {
        self.ledger.for_each_claim(filter, |stored| self.seen(stored)?.map_or(Ok(()), &mut visit))
    }

    /// A stored claim as this view has it, if it does.
    pub(crate) fn seen(&self, mut stored: RecordedClaim) -> Result<Option<RecordedClaim>> {
        if !self.knows(&stored.recorded)
            || !self.mask.admits_claim(&stored, &self.ledger, &self.setup)?
        {
            return Ok(None);
        }
        stored.retraction.take_if(|retraction| !self.knows(&retraction.recorded));
        Ok(Some(stored))
    }

    pub fn claims(&self, filter: ClaimFilter) -> Result<Vec<RecordedClaim>> {
        collect(|keep| self.for_each_claim(filter, keep))
    }

    /// In the order of arrival.
    pub fn for_each_entry(
        &self,
        filter: EntryFilter,
        mut visit: impl FnMut(RecordedEntry) -> Result<()>,
    ) -> Result<()> {
        self.visit_entries(filter, &mut visit)
    }

    fn visit_entries(
        &self,
        filter: EntryFilter,
        visit: &mut dyn FnMut(RecordedEntry) -> Result<()>,
    ) -> Result<()> {
        self.ledger.for_each_entry(filter, |stored| {
            if self.shows_entry(&stored)? { visit(stored) } else { Ok(()) }
        })
    }

    pub fn shows_entry(&self, stored: &RecordedEntry) -> Result<bool> {
        Ok(self.knows(&stored.recorded)
            && self.mask.admits_entry(stored, &self.ledger, &self.setup)?)
    }

    /// The entries of one kind, in the order of arrival: all of them, or those under one key.
    pub fn entries<T: EntryKind>(&self, key: Option<&str>) -> Result<Vec<RecordedEntry<T>>> {
        self.entries_in(
            key.map_or(EntryFilter::Kind(T::KIND), |key| EntryFilter::Key { kind: T::KIND, key }),
        )
    }

    /// Those of one kind that are dated from `from` to `to`, both included, in the order of arrival.
    pub fn entries_during<T: EntryKind>(
        &self,
        from: Time,
        to: Time,
    ) -> Result<Vec<RecordedEntry<T>>> {
        self.entries_in(EntryFilter::During { kind: T::KIND, from, to })
    }

    fn entries_in<T: EntryKind>(&self, filter: EntryFilter) -> Result<Vec<RecordedEntry<T>>> {
        // A role's copy of an entry that was hidden from it is stored too, and counts once.
        let mut seen = HashSet::new();
        collect(|keep| {
            self.for_each_entry(filter, |stored| {
                let is_new = T::IDENTITY == Identity::Latest || seen.insert(stored.entry.hash());
                if is_new { keep(decode(stored)?) } else { Ok(()) }
            })
        })
    }
}

pub fn decode<T: EntryKind>(stored: RecordedEntry) -> Result<RecordedEntry<T>> {
    let RecordedEntry { sequence, recorded, entry } = stored;
    let entry = entry.read().map_err(|cause| {
        let message =
            format!("an entry of the kind {} is damaged: {cause}; run `lifeworld doctor`", T::KIND);
        Error::new(ErrorKind::Storage, message)
    })?;
    Ok(RecordedEntry { sequence, recorded, entry })
}

/// Everything that `for_each` visits.
pub fn collect<T>(
    for_each: impl FnOnce(&mut dyn FnMut(T) -> Result<()>) -> Result<()>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    for_each(&mut |item| {
        items.push(item);
        Ok(())
    })?;
    Ok(items)
}

/// A request's `field`, as a name.
pub fn name(field: &str, text: &str) -> Result<Name> {
    Name::new(text).map_err(|cause| Error::field(field, text, cause))
}

/// A request's predicate, in its one spelling.
pub fn predicate(text: &str) -> Result<Name> {
    Name::predicate(text).map_err(|cause| Error::field("predicate", text, cause))
}
