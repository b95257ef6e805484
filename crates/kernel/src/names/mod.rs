//! Names and their spellings, which decide whose claims are judged together.

mod bearers;
mod declared;
mod index;
mod readings;
mod sides;
pub mod waiting;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lifeworld_core::{
    EntityUpdate, Entry, EntryKind, Name, Recorded, RecordedClaim, RecordedEntry, SAME_AS, Time,
    spelling,
};
use lifeworld_rules::{Merges, Run};
use lifeworld_storage::{ClaimFilter, EntryFilter};

pub(crate) use self::bearers::USERS;
use self::declared::{Declared, sort_by_effect};
pub use self::declared::{standing, undone_by};
pub(crate) use self::index::{Indexer, distrust};
pub use self::readings::Mirrors;
use crate::Result;
use crate::beliefs::canonical;
use crate::conclude::{ids, read};
use crate::feeds::Feed;
use crate::setup::Setup;
use crate::view::View;

pub(crate) const FEED: Feed = Feed {
    relations: &["entity_name", "declared_user", "spelling", "first_person", "_waiting_link"],
    fill: |demand, run| match FEED_OF_MERGES.iter().any(|it| demand.needs(it)) {
        true => demand.view.load_names(run, &[], demand.is_read_only_by_stock(&["entity_name"])),
        false => Ok(run
            .insert("declared_user", demand.view.declared_users()?.iter().map(|it| [it.into()]))?),
    },
};

/// Those of its relations that only the merging of names needs.
const FEED_OF_MERGES: [&str; 4] = ["entity_name", "spelling", "first_person", "_waiting_link"];

/// The one spelling in which an assistant's writes keep "I", "me" and "the user".
pub const THE_USER: &str = "user";

pub type Updates = Vec<RecordedEntry<EntityUpdate>>;

impl View<'_> {
    pub fn entity_updates(&self) -> Result<Updates> {
        self.in_effect(self.entries(None)?)
    }

    /// In the order in which they take effect, whatever order they came in, less the aliases that wait.
    pub fn in_effect(&self, mut updates: Updates) -> Result<Updates> {
        self.drop_waiting_aliases(&mut updates)?;
        sort_by_effect(&mut updates);
        Ok(updates)
    }

    /// The names that `claims` and the spellings and aliases in this view merge away.
    pub fn merges_with_aliases(&self, claims: &[RecordedClaim]) -> Result<Merges> {
        self.merges_among(claims, &[])
    }

    /// The same, as if the view also had `more` spellings.
    fn merges_among(&self, claims: &[RecordedClaim], more: &[Name]) -> Result<Merges> {
        let pack = self.setup.pack()?;
        let mut run = Run::new(pack.program()).until(self.deadline);
        run.load_claims(claims)?;
        run.load_ontology(&self.setup.ontology)?;
        self.load_names(&mut run, more, pack.has_stock_beliefs())?;
        merged(run)
    }

    /// The name that stands for one in a request, which the ledger may never have had in that spelling.
    pub fn name_meant(&self, merges: &Merges, name: &Name) -> Result<Name> {
        let Some(form) = index::form_of(name).filter(|_| !merges.contains_key(name)) else {
            return Ok(canonical(merges, name).clone());
        };
        let (ledger, is_first_person) = (self.unmasked_ledger(), spelling::is_first_person(name));
        let has_no_other = !is_first_person
            && index::is_current(ledger, &self.setup.ontology)?
            && ledger.spellings(Some(form))?.iter().all(|it| it.name == *name);
        let stored = if has_no_other { Vec::new() } else { self.spellings(Some(form))? };
        if stored.contains(name) || stored.is_empty() && !is_first_person {
            return Ok(name.clone());
        }
        let with_it = self.merges_with(name, &stored)?;
        // It may spell the name better than the ledger does, but the facts are under the ledger's.
        let meant = canonical(&with_it, name);
        let known = stored.iter().find(|it| canonical(&with_it, it) == meant);
        let is_unused = known.is_none() && spelling::is_first_person(meant);
        let user = is_unused.then(|| Name::trusted(THE_USER));
        Ok(canonical(merges, known.or(user.as_ref()).unwrap_or(meant)).clone())
    }

    /// The merges if the ledger had `name` too, beside the `stored` spellings of it.
    fn merges_with(&self, name: &Name, stored: &[Name]) -> Result<Rc<Merges>> {
        #[derive(Default)]
        struct Known(RefCell<BTreeMap<Name, Rc<Merges>>>);
        let known = self.once(|| Ok(Known::default()))?;
        if let Some(merges) = known.0.borrow().get(name) {
            return Ok(merges.clone());
        }
        let more = [stored, std::slice::from_ref(name)].concat();
        let merges = Rc::new(self.merges_among(&self.claims(ClaimFilter::SameAs)?, &more)?);
        known.0.borrow_mut().insert(name.clone(), merges.clone());
        Ok(merges)
    }

    /// The names in this view's claims and entities: those of one form, or else all that may be merged.
    fn spellings(&self, form: Option<i64>) -> Result<Vec<Name>> {
        let (ledger, mut names) = (self.unmasked_ledger(), BTreeSet::new());
        let is_wanted = |name: &Name| form.is_none() || index::form_of(name) == form;
        if !index::is_current(ledger, &self.setup.ontology)? {
            self.for_each_claim(ClaimFilter::All, |RecordedClaim { claim, .. }| {
                names.extend([claim.subject, claim.object].into_iter().filter(is_wanted));
                Ok(())
            })?;
            names.extend(self.declared()?.names.iter().map(|it| it.1.clone()).filter(is_wanted));
            return Ok(Vec::from_iter(names));
        }
        for it in ledger.spellings(form)? {
            let is_seen = |stored: &RecordedClaim| self.seen(stored.clone()).map(|it| it.is_some());
            if it.is_claimed && (self.stored().is_some() || ledger.any_claim_names(&it, is_seen)?)
                || Declared::of(&self.updates_naming([&it.name])?)
                    .names
                    .iter()
                    .any(|declared| declared.1 == it.name)
            {
                names.insert(it.name);
            }
        }
        Ok(Vec::from_iter(names))
    }

    /// Whether something hidden has a part in which spellings there are, or in what they stand for.
    pub(crate) fn hides_spellings(&self) -> Result<bool> {
        let (ledger, kind) = (self.unmasked_ledger(), EntityUpdate::KIND);
        if !index::is_current(ledger, &self.setup.ontology)? {
            return Ok(true);
        }
        let is_seen = |stored: &RecordedClaim| self.seen(stored.clone()).map(|it| it.is_some());
        let variants = ledger.spellings(None)?;
        for it in &variants {
            if it.is_claimed && !ledger.any_claim_names(it, is_seen)?
                || self.hides_any(EntryFilter::Key { kind, key: &it.name })?
            {
                return Ok(true);
            }
        }
        // Any update may say who the user is.
        Ok(variants.iter().any(|it| spelling::is_first_person(&it.name))
            && self.hides_any(EntryFilter::Kind(kind))?)
    }

    fn declared(&self) -> Result<Rc<Declared>> {
        self.once(|| Ok(Declared::of(&self.entity_updates()?)))
    }

    /// With `more` spellings than the ledger has. If it is `for_stock_rules`, it may leave out the
    /// entities that have no part in any merge.
    fn load_names(&self, run: &mut Run, more: &[Name], for_stock_rules: bool) -> Result<()> {
        let spellings = [&self.spellings(None)?[..], more].concat();
        let some =
            for_stock_rules.then(|| self.updates_behind_merges(&spellings)).transpose()?.flatten();
        let declared = some.map_or_else(|| self.declared(), |it| Ok(Rc::new(Declared::of(&it))))?;
        declared.load(run, &self.setup.ontology)?;
        self.load_waiting_claims(run)?;
        Ok(run.load_spellings(spellings.iter())?)
    }
}

/// The merges of a world that has only these claims and entries of the owner's, with no ledger.
pub fn merges_of(claims: &[&RecordedClaim], entries: &[&Entry], setup: &Setup) -> Result<Merges> {
    let recorded = Recorded { write: 1, at: Time::BEGINNING, role: None };
    let mut updates = Updates::new();
    for entry in entries.iter().filter(|it| it.kind == EntityUpdate::KIND) {
        let entry = entry.read().map_err(crate::Error::input)?;
        updates.push(RecordedEntry { sequence: 0, recorded: recorded.clone(), entry });
    }
    sort_by_effect(&mut updates);
    let (declared, mut run) = (Declared::of(&updates), Run::new(setup.pack()?.program()));
    run.load_claims(claims.iter().copied().filter(|it| it.claim.predicate == SAME_AS))?;
    run.load_ontology(&setup.ontology)?;
    declared.load(&mut run, &setup.ontology)?;
    let claimed = claims.iter().flat_map(|it| [&it.claim.subject, &it.claim.object]);
    run.load_spellings(claimed.chain(declared.names.iter().map(|it| &it.1)))?;
    merged(run)
}

fn merged(run: Run) -> Result<Merges> {
    let wanted = ids(run.program(), &["merged"])?;
    let results = run.evaluate(&wanted)?;
    Ok(read(&results, "merged", |row| (row.name(0), row.name(1)))?.into_iter().collect())
}
