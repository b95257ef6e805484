//! The one way in: a checked transaction that leaves the stored beliefs current.

use std::sync::Arc;

use lifeworld_core::{
    Claim, ClaimId, EntityUpdate, Entry, EntryKind, Order as _, Recorded, RecordedClaim,
    Retraction, SAME_AS,
};
use lifeworld_storage::{Appended, Flusher, Transaction};

use crate::beliefs::{Arrival, Touched, refresh, store_and_derive};
use crate::names::Indexer;
use crate::order::in_ledger_order;
use crate::setup::Setup;
use crate::view::View;
use crate::{Error, Request, Result, Session, policy};

/// So many fill more pages than SQLite keeps, with their facts, so it writes some before the commit.
const MANY_CLAIMS: usize = 1 << 16;

pub struct Writer<'w> {
    pub session: &'w Session,
    pub ledger: Transaction<'w>,
    request: Request,
    /// The stamp on everything that this write adds.
    pub recorded: Recorded,
    /// Since the last refresh.
    touched: Touched,
    /// As of the last refresh.
    setup: Arc<Setup>,
    /// The entries since the last refresh whose implied claims are still to be added.
    implying: Vec<Entry>,
    pub changed_ledger: bool,
    changed_policy: bool,
    /// A `same_as` claim or an alias has come or gone since the last refresh.
    changed_links: bool,
    /// The entities that were updated since the last refresh.
    updated_entities: Vec<lifeworld_core::Name>,
    /// What a role other than the owner may see, and so may be told about its write.
    masked: Option<View<'w>>,
    /// Started by the first large lot of claims.
    flusher: Option<Flusher>,
}

impl Session {
    /// Runs `work` with the world to itself, and keeps all of what it wrote or none.
    pub fn write<T>(&self, work: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        self.write_for(Request::default(), work)
    }

    pub fn write_for<T>(
        &self,
        request: Request,
        work: impl FnOnce(&mut Writer) -> Result<T>,
    ) -> Result<T> {
        let mut writer = self.begin_write_for(request)?;
        let reply = work(&mut writer)?;
        self.commit(writer).map(|()| reply)
    }

    fn commit(&self, mut writer: Writer) -> Result<()> {
        writer.refresh()?;
        if writer.changed_ledger {
            writer.ledger.set_last_write(writer.recorded.write)?;
            self.note_time(&writer.ledger, writer.recorded.at)?;
        }
        if writer.changed_policy || !writer.ledger.policy_tables_are_filled()? {
            policy::project(&writer.ledger)?;
        }
        let mut last_steps = self.topics.iter().filter_map(|topic| topic.after_write);
        last_steps.try_for_each(|step| step(self, &writer.ledger))?;
        Ok(writer.ledger.commit()?)
    }

    /// A write that is rolled back when it is dropped.
    pub fn begin_write(&self) -> Result<Writer<'_>> {
        self.begin_write_for(Request::default())
    }

    pub fn begin_write_for(&self, request: Request) -> Result<Writer<'_>> {
        let ledger = self.store.write()?;
        // The clock is read under the lock, so that later writes are recorded later.
        let recorded =
            Recorded { write: ledger.last_write()? + 1, at: self.now(), role: self.role.clone() };
        let masked = self.role.is_some().then(|| self.view_for(request.clone())).transpose()?;
        Ok(Writer {
            setup: Setup::load(self, &request, &ledger)?,
            request,
            session: self,
            ledger,
            recorded,
            touched: Touched::default(),
            implying: Vec::new(),
            changed_ledger: false,
            changed_policy: false,
            changed_links: false,
            updated_entities: Vec::new(),
            masked,
            flusher: None,
        })
    }
}

impl<'w> Writer<'w> {
    /// The world with everything written so far, as the writing role sees it.
    pub fn view(&mut self) -> Result<View<'w>> {
        self.refresh()?;
        let mut view = self.session.view_for(self.request.clone())?;
        view.now = self.recorded.at;
        Ok(view)
    }

    fn refresh(&mut self) -> Result<()> {
        self.add_implied_claims()?;
        if std::mem::take(&mut self.changed_links) && self.masked.is_some() {
            // Or each view that the check opens would label every entry itself.
            let view = self.session.view()?.unmasked();
            crate::index::refresh(&view)?;
            if self.touched.keys.iter().any(|key| key.1 == SAME_AS)
                || view.may_rename(&self.updated_entities)?
            {
                self.hold_back_links()?;
            }
        }
        // Rules that a role brings must never run over the whole ledger, or shape the owner's facts.
        let request = if self.masked.is_some() { Request::default() } else { self.request.clone() };
        let view = self.session.view_for(request)?.unmasked();
        self.setup = view.setup.clone();
        self.index_names(|_| Ok(()))?;
        crate::index::refresh(&view)?;
        self.touched.names |= view.may_rename(&std::mem::take(&mut self.updated_entities))?;
        if self.masked.is_some() && self.touched.is_empty() {
            return Ok(());
        }
        refresh(&view, &self.ledger, std::mem::take(&mut self.touched), &self.recorded)
    }

    /// Also builds the indexes again, if they are out of date.
    fn index_names(&mut self, add: impl FnOnce(&mut Indexer) -> Result<()>) -> Result<()> {
        let mut indexer = Indexer::new(&self.ledger, &self.setup.ontology)?;
        add(&mut indexer)?;
        if indexer.finish()? {
            self.touched.names = true;
        }
        Ok(())
    }

    fn add_implied_claims(&mut self) -> Result<()> {
        let mut entries = std::mem::take(&mut self.implying);
        entries.order_by(|a, b| a.kind.cmp(&b.kind));
        for entries in entries.chunk_by(|a, b| a.kind == b.kind) {
            if let Some(imply) = self.session.topics.kind(&entries[0].kind).implied_claims {
                self.add_claims(&imply(
                    &self.session.view_for(self.request.clone())?.setup,
                    entries,
                )?)?;
            }
        }
        Ok(())
    }

    /// Why the role may not write this claim, if it may not.
    pub fn check(&self, claim: &Claim) -> Result<()> {
        if claim.confirmed {
            self.session.require_owner("write a confirmed claim")?;
        }
        // It would be the freshest word until then.
        if claim.observed_at > claim.valid_from && claim.is_observed_after(self.recorded.at) {
            self.session.require_owner("write a claim whose observed_at is in the future")?;
        }
        Ok(())
    }

    /// Returns how many of them were new. To a role, all that are hidden from it are.
    pub fn add_claims<'c>(&mut self, claims: impl IntoIterator<Item = &'c Claim>) -> Result<usize> {
        self.add_claims_reporting(&Vec::from_iter(claims), &|_| {})
    }

    /// The same. `report` is told now and then how many have been stored.
    pub fn add_claims_reporting(
        &mut self,
        claims: &[&Claim],
        report: &dyn Fn(usize),
    ) -> Result<usize> {
        claims.iter().try_for_each(|claim| self.check(claim))?;
        let Some(view) = &self.masked else {
            return self.append_claims(&in_ledger_order(claims), report);
        };
        let signed = Vec::from_iter(claims.iter().map(|&claim| view.signed(claim.clone())));
        let claims = in_ledger_order(&Vec::from_iter(&signed));
        let (mut shown, mut hidden) = (Vec::new(), Vec::new());
        for keyed in claims {
            let is_shown = view.mask.admits_twin_of(keyed.1, &self.ledger, &view.setup)?;
            if is_shown { &mut shown } else { &mut hidden }.push(keyed);
        }
        self.append_claims(&hidden, &|_| {})?;
        Ok(self.append_claims(&shown, &|_| {})? + hidden.len())
    }

    /// Adds a confirmed claim whatever the role, which can then read it as its own. The caller
    /// answers for having the user's word, and has [signed](View::signed) it.
    pub fn carry_confirmation(&mut self, claim: &Claim) -> Result<()> {
        self.append_claims(&[(claim.id(), claim)], &|_| {}).map(drop)
    }

    fn append_claims(
        &mut self,
        claims: &[(ClaimId, &Claim)],
        report: &dyn Fn(usize),
    ) -> Result<usize> {
        let claims = &*self.ledger.without_dated_twins(claims)?;
        let (session, setup, recorded) = (self.session, self.setup.clone(), self.recorded.clone());
        if claims.len() >= MANY_CLAIMS {
            self.flusher.get_or_insert_with(|| session.store.flush_ahead());
        }
        let request = self.masked.is_none().then(|| self.request.clone());
        let view = || request.map(|it| Ok(session.view_for(it)?.unmasked())).transpose();
        let (ledger, mut objects) =
            (session.store.read()?, std::mem::take(&mut self.touched.objects));
        let indexer = Indexer::new(&ledger, &setup.ontology)?;
        let mut appending = Appending { writer: self, indexer, report, stored: 0, added: 0 };
        store_and_derive(view, claims, &recorded, &mut objects, &mut appending)?;
        let Appending { indexer, added, .. } = appending;
        self.touched.names |= indexer.finish()?;
        self.touched.objects = objects;
        Ok(added)
    }

    /// False if it was retracted before.
    pub fn retract(&mut self, claim: &RecordedClaim, reason: Option<&str>) -> Result<bool> {
        let (subject, predicate) = (&claim.claim.subject, &claim.claim.predicate);
        let claim = &match self.ledger.claim(subject, predicate, claim.id)? {
            Some(written) => written,
            None => self.session.view_for(self.request.clone())?.as_written(claim)?,
        };
        if claim.claim.confirmed {
            self.session.require_owner("retract a confirmed claim")?;
        }
        let retraction =
            Retraction { recorded: self.recorded.clone(), reason: reason.map(str::to_owned) };
        let retracted = self.ledger.retract_claim(claim, &retraction)?;
        if retracted {
            self.touch(claim.id, &claim.claim);
        }
        Ok(retracted)
    }

    /// Has the beliefs that `claim` bears on derived again before they are next read.
    fn touch(&mut self, id: ClaimId, claim: &Claim) {
        self.changed_ledger = true;
        self.changed_links |= claim.predicate == SAME_AS;
        self.touched.add(&claim.subject, &claim.predicate, id);
        if let Some(inverse) = self.setup.ontology.inverse(&claim.predicate) {
            self.touched.add(&claim.object, inverse, id.mirrored());
        }
    }

    pub fn add_entry(&mut self, entry: &Entry) -> Result<Appended> {
        let kind = self.session.topics.kind(&entry.kind);
        if kind.only_owner_writes {
            self.session.require_owner(&format!("write an entry of the kind {}", entry.kind))?;
        }
        let outcome = match &self.masked {
            None => self.ledger.append_entry(entry, &self.recorded)?,
            Some(view) => self.ledger.append_entry_unaware(entry, &self.recorded, |stored| {
                view.mask.admits_entry(stored, &self.ledger, &view.setup)
            })?,
        };
        self.changed_policy |= policy::PROJECTED.contains(&kind.name);
        self.changed_ledger |= outcome == Appended::New;
        match (outcome, entry.kind.as_str()) {
            (Appended::New | Appended::Duplicate, _) if kind.implied_claims.is_some() => {
                self.implying.push(entry.clone());
            }
            // An id or an alias may change which names are merged.
            (Appended::New, EntityUpdate::KIND) => {
                let update: EntityUpdate = entry.read().map_err(Error::input)?;
                self.changed_links |= update.removed
                    || !(update.aliases.is_empty() && update.former_aliases.is_empty());
                self.index_names(|index| index.add_entity(&update))?;
                self.updated_entities.push(update.id);
            }
            _ => {}
        }
        Ok(outcome)
    }

    /// False if it is a replay.
    pub fn add<T: EntryKind>(&mut self, value: &T) -> Result<bool> {
        let entry = Entry::new(value).map_err(Error::input)?;
        match self.add_entry(&entry)? {
            Appended::KeyTaken => Err(Error::input(key_taken(&entry))),
            outcome => Ok(outcome == Appended::New),
        }
    }
}

struct Appending<'a, 'w> {
    writer: &'a mut Writer<'w>,
    indexer: Indexer<'a>,
    report: &'a dyn Fn(usize),
    stored: usize,
    added: usize,
}

impl Arrival for Appending<'_, '_> {
    fn store(&mut self, claims: &[(ClaimId, &Claim)]) -> Result<bool> {
        let added = self.writer.ledger.append_claims(claims, &self.writer.recorded)?;
        if added < claims.len() {
            self.writer.note_repeats(claims)?;
        }
        if added > 0 {
            self.writer.changed_ledger = true;
            self.indexer.add_claims(claims)?;
        }
        self.added += added;
        self.stored += claims.len();
        (self.report)(self.stored);
        Ok(added > 0)
    }

    fn touch(&mut self, id: ClaimId, claim: &Claim) {
        self.writer.touch(id, claim);
    }
}

pub fn key_taken(entry: &Entry) -> String {
    if entry.envelope.key.is_empty() {
        return format!(
            "this world already has a different {}; load this one into a new world",
            entry.kind
        );
    }
    let key = lifeworld_formats::quoted(&entry.envelope.key);
    format!("the {} id {key} is already used for other content; give this one a new id", entry.kind)
}
