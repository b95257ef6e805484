//! The keys whose stored results a role may not use, and so derives from the claims that it sees.
//!
//! The belief rules never look beyond a key. So a key's stored facts are the role's too, unless it
//! holds a hidden claim, or names something that the role merges otherwise than the owner.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use lifeworld_core::{Beliefs, Claim, ClaimDraft, Name, Ontology, Order as _};
use lifeworld_rules::Merges;
use lifeworld_storage::Scope;

use crate::keys::{Key, Keys};
use crate::view::View;
use crate::{Error, Result};

/// A merged subject and the first predicate of a group, either of which may be any.
type Part = (Option<Name>, Option<Name>);

/// Of one part of the world. For the owner it is empty.
#[derive(Default)]
pub struct Unstored {
    /// Those that may hold a visible claim.
    pub keys: BTreeSet<Key>,
    /// The same, with each predicate of each group.
    members: BTreeSet<(Name, Name)>,
    shared: Rc<Shared>,
}

/// What holds for every part.
#[derive(Default)]
struct Shared {
    /// Every name of what this view merges otherwise than the owner.
    renamed: BTreeSet<Name>,
    /// The written predicates of claims with flags, and of the role's own that others' are hidden under.
    flagged: Vec<Name>,
    own: Vec<Name>,
    parts: RefCell<HashMap<Part, Rc<BTreeSet<Key>>>>,
}

/// The keys that a view has derived so far.
#[derive(Default)]
struct Derived(RefCell<HashMap<Key, Beliefs>>);

impl Unstored {
    /// Whether `view` must not use what is stored under a subject and a predicate of the part.
    pub fn covers(&self, view: &View, subject: &Name, predicate: &Name) -> bool {
        !view.mask.hides_nothing()
            && (!view.mask.shows_predicate(predicate, &view.setup.ontology)
                || self.shared.renamed.contains(subject)
                || !self.keys.is_empty()
                    && self.members.contains(&(subject.clone(), predicate.clone())))
    }

    /// Whether it covers only its keys and the predicates that are hidden.
    pub fn keeps_names(&self) -> bool {
        self.shared.renamed.is_empty()
    }
}

impl Keys<'_> {
    /// Whether the view may use the stored results of `key`.
    pub fn is_stored(&self, key: &Key) -> Result<bool> {
        if self.view.shared_beliefs()?.is_none() {
            return Ok(false);
        }
        let unstored = self.unstored(Some(&key.0), Some(&key.1))?;
        let is_covered = self.group(&key.1).iter().any(|it| unstored.covers(self.view, &key.0, it));
        Ok(!is_covered)
    }

    /// Only where the view has [`View::shared_beliefs`].
    pub fn unstored(&self, subject: Option<&Name>, predicate: Option<&Name>) -> Result<Unstored> {
        let Some(role) = self.view.mask.role() else { return Ok(Unstored::default()) };
        let shared = self.view.once(|| self.shared(role))?;
        let part = (subject.map(|it| self.name(it)), predicate.map(|it| self.of(it, it).1));
        let known = shared.parts.borrow().get(&part).cloned();
        let keys = match known {
            Some(keys) => keys,
            None => Rc::new(self.find_unstored(role, &shared, &part)?),
        };
        shared.parts.borrow_mut().insert(part, keys.clone());
        let whole = |(subject, first): &Key| {
            Vec::from_iter(self.group(first).iter().map(|it| (subject.clone(), it.clone())))
        };
        Ok(Unstored {
            members: keys.iter().flat_map(whole).collect(),
            keys: BTreeSet::clone(&keys),
            shared,
        })
    }

    /// The beliefs of `keys`, from the view's claims, in order.
    pub fn derive_keys(&self, keys: impl IntoIterator<Item = Key>) -> Result<Beliefs> {
        let (keys, known) = (Vec::from_iter(keys), self.view.once(|| Ok(Derived::default()))?);
        let new =
            Vec::from_iter(keys.iter().filter(|it| !known.0.borrow().contains_key(*it)).cloned());
        self.in_chunks(new, |chunk| {
            let claims = Vec::from_iter(chunk.iter().flat_map(|it| &it.1));
            let beliefs = if claims.is_empty() { Beliefs::default() } else { self.judge(claims)? };
            let mut known = known.0.borrow_mut();
            known.extend(chunk.into_iter().map(|(key, _)| (key, Beliefs::default())));
            for fact in beliefs.facts {
                known.entry(self.of(&fact.subject, &fact.predicate)).or_default().facts.push(fact);
            }
            for it in beliefs.conflicts {
                known.entry(self.of(&it.subject, &it.predicate)).or_default().conflicts.push(it);
            }
            Ok(())
        })?;
        let (mut all, known) = (Beliefs::default(), known.0.borrow());
        for beliefs in keys.iter().filter_map(|key| known.get(key)) {
            all.facts.extend_from_slice(&beliefs.facts);
            all.conflicts.extend_from_slice(&beliefs.conflicts);
        }
        all.facts.order_by(|a, b| a.sort_key().cmp(&b.sort_key()));
        all.conflicts.order();
        Ok(all)
    }

    fn shared(&self, role: &Name) -> Result<Shared> {
        let ledger = self.view.unmasked_ledger();
        let (mut flagged, mut own) =
            (ledger.predicates_with_flags()?, ledger.predicates_written_by(role)?);
        flagged.retain(|it| !self.is_hidden(it));
        own.retain(|it| self.is_hidden(it));
        let mut renamed = BTreeSet::new();
        if self.view.hides_names()? {
            let both = [&Merges::from_iter(ledger.merged_names()?), &*self.merges];
            for (name, into) in both.into_iter().flatten() {
                if both[0].get(name) != both[1].get(name) {
                    renamed.extend([name.clone(), into.clone()]);
                }
            }
        }
        Ok(Shared { renamed, flagged, own, parts: RefCell::default() })
    }

    fn is_hidden(&self, predicate: &Name) -> bool {
        !self.view.mask.shows_predicate(predicate, self.ontology)
    }

    fn find_unstored(&self, role: &Name, shared: &Shared, part: &Part) -> Result<BTreeSet<Key>> {
        let (view, ledger, mut keys) = (self.view, self.view.unmasked_ledger(), BTreeSet::new());
        let is_asked =
            |predicate: &Name| part.1.as_ref().is_none_or(|it| *it == self.of(it, predicate).1);
        let inverse = |predicate: &Name| self.ontology.inverse(predicate);
        let bears =
            |predicate: &&Name| is_asked(predicate) || inverse(predicate).is_some_and(is_asked);
        let mut add = |subject: &Name, predicate: &Name, object: &Name| {
            keys.insert(self.of(subject, predicate));
            keys.extend(inverse(predicate).map(|inverse| self.of(object, inverse)));
        };
        for predicate in shared.own.iter().filter(bears) {
            ledger
                .ends_written_by(role, predicate)?
                .iter()
                .for_each(|it| add(&it.0, predicate, &it.1));
        }
        for predicate in shared.flagged.iter().filter(bears) {
            let subjects = match part.0.as_ref().filter(|_| inverse(predicate).is_none()) {
                Some(subject) => self.names(subject).into_iter().map(Some).collect(),
                None => vec![None],
            };
            for subject in subjects {
                for ((subject, object), (flags, event, writer)) in
                    ledger.flagged_claims(predicate, subject.as_deref())?
                {
                    let draft = ClaimDraft::new(subject, predicate.clone(), object);
                    let claim = Claim { flags, event, ..draft.resolve().map_err(Error::input)? };
                    if !view.mask.admits(
                        &claim,
                        writer.as_ref() == Some(role),
                        ledger,
                        &view.setup,
                    )? {
                        add(&claim.subject, predicate, &claim.object);
                    }
                }
            }
        }
        for name in &shared.renamed {
            let mut note = |fact: lifeworld_core::Fact| {
                // The claim may have been written under any name that the owner merges into this one.
                let is_renamed = shared.renamed.contains(&fact.subject);
                let others = shared.renamed.iter().filter(|_| is_renamed);
                keys.extend(others.chain([&fact.subject]).map(|it| self.of(it, &fact.predicate)));
                Result::<()>::Ok(())
            };
            ledger.for_each_fact(Scope { subject: Some(name), predicate: None }, &mut note)?;
            ledger.for_each_fact_naming(name, note)?;
        }
        for predicate in self.rivals_of_hidden(self.ontology).filter(|it| is_asked(it)) {
            let scope = Scope { subject: part.0.as_deref(), predicate: Some(predicate) };
            ledger.for_each_fact(scope, |fact| {
                keys.insert(self.of(&fact.subject, predicate));
                Result::<()>::Ok(())
            })?;
        }
        // What is hidden in one spouse's key has gone into the other's too.
        for key in keys.clone() {
            keys.append(&mut self.borrowers(&key)?);
        }
        keys.retain(|key| part.0.as_ref().is_none_or(|it| *it == key.0) && is_asked(&key.1));
        Ok(keys)
    }

    /// The visible predicates whose claims are judged together with hidden ones.
    fn rivals_of_hidden<'o>(&self, ontology: &'o Ontology) -> impl Iterator<Item = &'o Name> {
        let excluding = ontology.predicates.iter().filter(|(_, it)| !it.excludes().is_empty());
        let rivals = excluding.flat_map(|(name, it)| it.excludes().iter().chain([name]));
        rivals
            .filter(|it| !self.is_hidden(it) && self.group(it).iter().any(|it| self.is_hidden(it)))
    }
}
