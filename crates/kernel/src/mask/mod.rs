//! Which claims and entries a role may see. Every read goes through here, by way of a `View`.
//!
//! This is code and not rules, so that no installed or replaced rule can widen it. A [`Mask`]
//! judges a claim or an entry by its own marks, and `links` adds what it is tied to.

mod areas;
mod guarded;
mod links;
mod marks;
mod own;
mod redeclare;
mod unstored;
mod withheld;

use std::collections::BTreeMap;

use lifeworld_core::policy::{Consent, ConsentScope, ConsentValue, topic};
use lifeworld_core::{Claim, Entry, Name, Ontology, Recorded};

pub use self::areas::{Areas, claim_areas, entry_areas, field_areas};
pub(crate) use self::guarded::GUARDED;
pub use self::guarded::{ALIASES, guards};
pub use self::links::shown_to_all;
pub use self::marks::EventMark;
pub use self::unstored::Unstored;
pub use self::withheld::Withheld;
use crate::setup::Setup;

#[derive(Clone, Debug)]
pub struct Mask {
    /// None for the owner.
    role: Option<Name>,
    /// The role's global consents, by subject.
    consents: BTreeMap<Name, ConsentValue>,
    events: links::EventCache,
}

impl Mask {
    pub fn owner() -> Self {
        Self { role: None, consents: BTreeMap::new(), events: Default::default() }
    }

    /// `in_force` may hold other roles' consents too.
    pub fn new(role: &Name, in_force: Vec<Consent>) -> Self {
        let own =
            in_force.into_iter().filter(|it| it.role == *role && it.scope == ConsentScope::Global);
        Self {
            role: Some(role.clone()),
            consents: own.map(|it| (it.subject, it.value)).collect(),
            ..Self::owner()
        }
    }

    pub fn role(&self) -> Option<&Name> {
        self.role.as_ref()
    }

    pub fn hides_nothing(&self) -> bool {
        self.role.is_none()
    }

    /// False if every claim that others wrote under it is hidden, whether or not there are any.
    pub fn shows_predicate(&self, predicate: &str, ontology: &Ontology) -> bool {
        let declared = ontology.predicate(predicate);
        !declared.is_sensitive() || self.reveals(declared.life_area.as_deref())
    }

    /// By its content alone, so that no reply to a write can depend on what the ledger hides.
    fn shows_claim(&self, claim: &Claim, is_own: bool, ontology: &Ontology) -> bool {
        self.shows(claim_areas(claim, ontology), is_own)
    }

    fn shows_entry(&self, entry: &Entry, is_own: bool, setup: &Setup) -> bool {
        let kind = setup.topics.kind(&entry.kind);
        !kind.only_owner_reads
            && (is_own || !kind.only_writer_reads)
            && self.shows(entry_areas(entry, setup), is_own)
    }

    /// A role needs no consent for what it wrote itself, unless the owner has denied it the area.
    fn shows(&self, areas: Areas, is_own: bool) -> bool {
        let is_denied = |area| self.consent(area) == Some(ConsentValue::Denied);
        areas.into_iter().all(|area| if is_own { !is_denied(area) } else { self.reveals(area) })
    }

    pub fn wrote(&self, recorded: &Recorded) -> bool {
        recorded.role == self.role
    }

    fn reveals(&self, area: Option<&str>) -> bool {
        self.hides_nothing() || self.consent(area) == Some(ConsentValue::Granted)
    }

    fn consent(&self, area: Option<&str>) -> Option<ConsentValue> {
        let own = area.and_then(|area| {
            self.consents.get(area).or_else(|| self.consents.get(&topic(area).ok()?))
        });
        own.or_else(|| self.consents.get(Consent::ALL_AREAS)).copied()
    }
}
