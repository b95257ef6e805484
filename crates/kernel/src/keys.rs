//! Claims by key: one merged subject and one group of rival predicates, which is judged as a whole.
//!
//! Users' rules may make beliefs depend on other keys too. What is worked out here, such as a fact's
//! evidence and its past, then still goes by the claims of its own key.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{Beliefs, Claim, ClaimId, Fact, Name, Ontology, RecordedClaim, Time};
pub use lifeworld_rules::Judged;
use lifeworld_rules::{Context, Deadline, Merges, Pack};
use lifeworld_storage::{ClaimFilter, Transaction};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::beliefs::canonical;
use crate::setup::Setup;
use crate::view::{View, collect};

/// Keys are judged together until they have this many claims.
const CLAIMS_A_CHUNK: usize = 8192;

/// The subject, and the first predicate of the group.
pub type Key = (Name, Name);
/// The subject, predicate, object and whether it is denied.
pub type Statement = (Name, Name, Name, bool);

pub fn statement_of(fact: &Fact) -> Statement {
    (fact.subject.clone(), fact.predicate.clone(), fact.object.clone(), fact.negated)
}

/// Groups and judges the claims that it is given. It needs no world, and is cheap to make.
pub struct Judge<'a> {
    setup: &'a Setup,
    pub pack: &'a Pack,
    pub ontology: &'a Ontology,
    pub merges: Cow<'a, Merges>,
    deadline: Option<Deadline>,
    groups: RefCell<FxHashMap<Name, Rc<[Name]>>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        setup: &'a Setup,
        merges: Cow<'a, Merges>,
        deadline: Option<Deadline>,
    ) -> Result<Self> {
        let (pack, ontology) = (setup.pack()?, &setup.ontology);
        Ok(Self { setup, pack, ontology, merges, deadline, groups: RefCell::default() })
    }

    /// The predicates whose objects are each other's rivals.
    pub fn single_valued(&self) -> Result<&'a BTreeSet<Name>> {
        self.setup.single_valued(self.deadline)
    }

    /// With the same names, under other rules or another ontology.
    pub fn under<'s>(&'s self, setup: &'s Setup) -> Result<Judge<'s>> {
        Judge::new(setup, Cow::Borrowed(&self.merges), self.deadline)
    }

    /// Makes one like this on any thread.
    pub fn judges<'s>(&'s self) -> Box<dyn Fn() -> Result<Judge<'s>> + Sync + 's> {
        let (setup, merges, deadline): (&Setup, &Merges, _) =
            (self.setup, &self.merges, self.deadline);
        Box::new(move || Judge::new(setup, Cow::Borrowed(merges), deadline))
    }

    pub fn name(&self, name: &Name) -> Name {
        canonical(&self.merges, name).clone()
    }

    pub fn group(&self, predicate: &Name) -> Rc<[Name]> {
        let find = || self.ontology.rival_group(predicate).into_iter().collect();
        self.groups.borrow_mut().entry(predicate.clone()).or_insert_with(find).clone()
    }

    pub fn of(&self, subject: &Name, predicate: &Name) -> Key {
        (self.name(subject), self.group(predicate).first().unwrap_or(predicate).clone())
    }

    pub fn statement(&self, claim: &Claim) -> Statement {
        (
            self.name(&claim.subject),
            self.ontology.meant(&claim.predicate).clone(),
            self.object(&claim.predicate, &claim.object).clone(),
            claim.negated,
        )
    }

    /// The name that facts under `predicate` have for an object.
    pub fn object<'n>(&'n self, predicate: &str, object: &'n Name) -> &'n Name {
        match self.merges.get(object) {
            Some(_) if is_first_person(object) && !self.ontology.is_between_people(predicate) => {
                object
            }
            merged => merged.unwrap_or(object),
        }
    }

    /// Sorts rows into their keys, given the subject and predicate of each.
    pub fn by_key<'r, T>(
        &self,
        rows: &'r [T],
        names: impl Fn(&T) -> (&Name, &Name),
    ) -> BTreeMap<Key, Vec<&'r T>> {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for run in rows.chunk_by(|a, b| names(a) == names(b)) {
            let (subject, predicate) = names(&run[0]);
            by_key.entry(self.of(subject, predicate)).or_default().extend(run);
        }
        by_key
    }

    pub fn context(&self) -> Context<'_> {
        self.setup.context(&self.merges, self.deadline)
    }

    pub fn judge_with_spans<'c>(
        &self,
        claims: impl IntoIterator<Item = &'c RecordedClaim>,
    ) -> Result<Judged> {
        let mut claims = claims.into_iter().peekable();
        if claims.peek().is_none() && self.pack.is_key_local() {
            return Ok(Judged::default());
        }
        Ok(self.pack.judge(claims, &self.context())?)
    }

    /// Those that the ledger or a user's rule retracts, where the pack keeps stretches.
    pub(crate) fn retracted_among<'c>(
        &self,
        claims: &'c [RecordedClaim],
    ) -> Result<impl Iterator<Item = &'c RecordedClaim> + use<'c>> {
        let by_rule = self.pack.retracted_by_rules(claims, &self.context())?;
        Ok(claims.iter().filter(move |it| it.retraction.is_some() || by_rule.contains(&it.id)))
    }

    pub fn judge<'c>(
        &self,
        claims: impl IntoIterator<Item = &'c RecordedClaim>,
    ) -> Result<Beliefs> {
        Ok(self.pack.beliefs(claims, &self.context())?)
    }
}

/// A judge that can fetch a view's claims.
pub struct Keys<'a> {
    pub view: &'a View<'a>,
    judge: Judge<'a>,
    aliases: BTreeMap<Name, Vec<Name>>,
}

impl<'a> std::ops::Deref for Keys<'a> {
    type Target = Judge<'a>;

    fn deref(&self) -> &Judge<'a> {
        &self.judge
    }
}

impl<'a> Keys<'a> {
    pub fn new(view: &'a View<'a>) -> Result<Self> {
        Self::with_merges(view, Cow::Owned(view.merges()?))
    }

    pub(crate) fn with_merges(view: &'a View<'a>, merges: Cow<'a, Merges>) -> Result<Self> {
        let mut aliases = BTreeMap::<_, Vec<_>>::new();
        merges
            .iter()
            .for_each(|(name, into)| aliases.entry(into.clone()).or_default().push(name.clone()));
        Ok(Self { view, judge: Judge::new(&view.setup, merges, view.deadline)?, aliases })
    }

    /// The ledger, if this view may read what is stored of `key`.
    pub(crate) fn stored_for(&self, key: &Key) -> Result<Option<&Transaction<'_>>> {
        if self.is_stored(key)? { self.view.shared_beliefs() } else { Ok(None) }
    }

    /// Every name of what `name` means.
    pub fn names(&self, name: &Name) -> Vec<Name> {
        let merged = self.name(name);
        self.aliases.get(&merged).into_iter().flatten().cloned().chain([merged.clone()]).collect()
    }

    /// As they are read in this key, retracted ones too, and then those that it is lent.
    pub fn claims(&self, key: &Key) -> Result<Vec<RecordedClaim>> {
        self.with_lent(self.own_claims(key)?)
    }

    pub(crate) fn own_claims(&self, (subject, first): &Key) -> Result<Vec<RecordedClaim>> {
        let (names, group) = (self.names(subject), self.group(first));
        collect(|keep| {
            for subject in &names {
                for predicate in group.iter() {
                    self.view
                        .for_each_reading(ClaimFilter::Key { subject, predicate }, &mut *keep)?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn claims_with_ids(
        &self,
        key: &Key,
        ids: &BTreeSet<ClaimId>,
    ) -> Result<Vec<RecordedClaim>> {
        let mut found = Vec::new();
        for subject in &self.names(&key.0) {
            for predicate in self.group(&key.1).iter() {
                for &id in ids {
                    found.extend(self.view.claims(ClaimFilter::Claim {
                        subject,
                        predicate,
                        id,
                    })?);
                }
            }
        }
        // The others were written under an alias of the predicate, or the other way round.
        if found.len() < ids.len() {
            found = self.claims(key)?;
            found.retain(|it| ids.contains(&it.id));
        }
        Ok(found)
    }

    /// The key's confirmed claims that were observed at `since` or later.
    pub(crate) fn confirmed_since(&self, key: &Key, since: Time) -> Result<Vec<ClaimId>> {
        let (group, mut ids) = (self.group(&key.1), Vec::new());
        for subject in &self.names(&key.0) {
            self.view.for_each_claim(ClaimFilter::Confirmed { subject, since }, |it| {
                ids.extend(
                    group.contains(self.ontology.meant(&it.claim.predicate)).then_some(it.id),
                );
                Ok(())
            })?;
        }
        Ok(ids)
    }

    /// Hands over distinct `keys` with their claims, as many at a time as are worth judging together.
    pub fn in_chunks(
        &self,
        keys: impl IntoIterator<Item = Key>,
        visit: impl FnMut(Vec<(Key, Vec<RecordedClaim>)>) -> Result<()>,
    ) -> Result<()> {
        self.in_chunks_of(keys, |key| self.claims(key), visit)
    }

    /// The same, with the claims that `read` gives.
    pub fn in_chunks_of(
        &self,
        keys: impl IntoIterator<Item = Key>,
        read: impl Fn(&Key) -> Result<Vec<RecordedClaim>>,
        mut visit: impl FnMut(Vec<(Key, Vec<RecordedClaim>)>) -> Result<()>,
    ) -> Result<()> {
        let (mut chunk, mut size) = (Vec::new(), 0);
        for key in keys {
            let claims = read(&key)?;
            size += claims.len();
            chunk.push((key, claims));
            if size >= CLAIMS_A_CHUNK {
                size = 0;
                visit(std::mem::take(&mut chunk))?;
            }
        }
        if chunk.is_empty() { Ok(()) } else { visit(chunk) }
    }
}
