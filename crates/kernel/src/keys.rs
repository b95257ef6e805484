//! Claims by key: one merged subject and one group of rival predicates, which is judged as a whole.
//!
//! Users' rules may make beliefs depend on other keys too. What is worked out here, such as a fact's
//! evidence and its past, then still goes by the claims of its own key.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use lifeworld_core::spelling::is_first_person;
use lifeworld_core::{Beliefs, Claim, Fact, Name, Ontology, RecordedClaim};
use lifeworld_rules::{Context, Deadline, Merges, Pack};
use lifeworld_storage::ClaimFilter;

use crate::Result;
use crate::beliefs::canonical;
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
    pack: &'a Pack,
    pub ontology: &'a Ontology,
    vetoed: &'a [Name],
    pub merges: Cow<'a, Merges>,
    deadline: Option<Deadline>,
    groups: RefCell<HashMap<Name, Rc<[Name]>>>,
}

impl<'a> Judge<'a> {
    pub fn new(
        pack: &'a Pack,
        ontology: &'a Ontology,
        vetoed: &'a [Name],
        merges: Cow<'a, Merges>,
    ) -> Self {
        Self { pack, ontology, vetoed, merges, deadline: None, groups: RefCell::default() }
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

    pub fn context(&self) -> Context<'_> {
        Context {
            ontology: self.ontology,
            merges: &self.merges,
            vetoed: self.vetoed,
            deadline: self.deadline,
        }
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
        let (setup, merges, mut aliases) =
            (&view.setup, view.merges()?, BTreeMap::<_, Vec<_>>::new());
        merges
            .iter()
            .for_each(|(name, into)| aliases.entry(into.clone()).or_default().push(name.clone()));
        Ok(Self {
            view,
            judge: Judge {
                deadline: view.deadline,
                ..Judge::new(setup.pack()?, &setup.ontology, &setup.vetoed, Cow::Owned(merges))
            },
            aliases,
        })
    }

    /// Every name of what `name` means.
    pub fn names(&self, name: &Name) -> Vec<Name> {
        let merged = self.name(name);
        self.aliases.get(&merged).into_iter().flatten().cloned().chain([merged.clone()]).collect()
    }

    /// As they are read in this key, retracted ones too.
    pub fn claims(&self, (subject, first): &Key) -> Result<Vec<RecordedClaim>> {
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

    /// Hands over distinct `keys` with their claims, as many at a time as are worth judging together.
    pub fn in_chunks(
        &self,
        keys: impl IntoIterator<Item = Key>,
        mut visit: impl FnMut(Vec<(Key, Vec<RecordedClaim>)>) -> Result<()>,
    ) -> Result<()> {
        let (mut chunk, mut size) = (Vec::new(), 0);
        for key in keys {
            let claims = self.claims(&key)?;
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
