//! What a topic tells the kernel about itself.

use lifeworld_core::{Claim, Entry, EntryKind, Name, Zone};
use lifeworld_rules::RuleFile;
use lifeworld_storage::Transaction;

use crate::feeds::Feed;
use crate::index::Index;
use crate::mask::{ALIASES, EventMark, GUARDED};
use crate::repeats::Repeat;
use crate::setup::Setup;
use crate::step::Step;
use crate::{Result, Session};

/// Start from [`Topic::EMPTY`], and fill in what the topic has.
pub struct Topic {
    /// Its kinds of entry that need more than the default [`Kind`].
    pub kinds: &'static [Kind],
    pub feeds: &'static [Feed],
    pub indexes: &'static [Index],
    /// What it does in a consolidation, in order.
    pub steps: &'static [Step],
    /// Adds its own rule files to those in force.
    pub rules: Option<AddRules>,
    /// Brings a store of its own up to date, as the last step of every write.
    pub after_write: Option<AfterWrite>,
}

type AddRules = fn(&Session, Vec<RuleFile>, &Zone) -> Result<Vec<RuleFile>>;
type AfterWrite = fn(&Session, &Transaction) -> Result<()>;
type ImpliedClaims = fn(&Setup, &[Entry]) -> Result<Vec<Claim>>;

impl Topic {
    pub const EMPTY: Self =
        Self { kinds: &[], feeds: &[], indexes: &[], steps: &[], rules: None, after_write: None };
}

/// A kind of entry: who may write and see it, and what follows from it.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    pub only_owner_writes: bool,
    /// No consent shows it to another role.
    pub only_owner_reads: bool,
    /// No consent shows it to a role that did not write it.
    pub only_writer_reads: bool,
    /// The predicates of what an entry states. It is hidden as claims under them would be.
    pub stated_predicates: Option<fn(&Entry) -> Vec<Name>>,
    /// The claims that entries of this kind bring with them.
    pub implied_claims: Option<ImpliedClaims>,
}

impl Kind {
    /// Any role may write it, and see it unless it is sensitive.
    pub const fn open(name: &'static str) -> Self {
        Self {
            name,
            only_owner_writes: false,
            only_owner_reads: false,
            only_writer_reads: false,
            stated_predicates: None,
            implied_claims: None,
        }
    }

    /// It says how the world is judged, and not what happened in it.
    pub const fn setting(name: &'static str) -> Self {
        Self { only_owner_writes: true, ..Self::open(name) }
    }

    /// Any role may write it, and only the owner sees it.
    pub const fn private(name: &'static str) -> Self {
        Self { only_owner_reads: true, ..Self::open(name) }
    }

    /// Any role may write it, and only that role and the owner see it.
    pub const fn writers(name: &'static str) -> Self {
        Self { only_writer_reads: true, ..Self::open(name) }
    }

    /// Only the owner writes and sees it.
    pub const fn owners(name: &'static str) -> Self {
        Self { only_owner_writes: true, ..Self::private(name) }
    }
}

/// The topics of a session, and the kernel's own parts.
#[derive(Clone, Copy)]
pub struct Topics(pub &'static [Topic]);

const OWN: &[Topic] = &[
    Topic { kinds: crate::setup::KINDS, feeds: crate::feeds::FEEDS, ..Topic::EMPTY },
    Topic {
        kinds: &[Kind::private(EventMark::KIND), Kind::private(Repeat::KIND)],
        indexes: &[GUARDED, ALIASES, crate::names::USERS],
        ..Topic::EMPTY
    },
];

impl Topics {
    pub fn iter(self) -> impl Iterator<Item = &'static Topic> {
        OWN.iter().chain(self.0)
    }

    pub fn feeds(self) -> impl Iterator<Item = &'static Feed> {
        self.iter().flat_map(|topic| topic.feeds)
    }

    pub fn indexes(self) -> impl Iterator<Item = &'static Index> {
        self.iter().flat_map(|topic| topic.indexes)
    }

    pub fn steps(self) -> impl Iterator<Item = &'static Step> {
        self.iter().flat_map(|topic| topic.steps)
    }

    pub fn kinds(self) -> impl Iterator<Item = &'static Kind> {
        self.iter().flat_map(|topic| topic.kinds)
    }

    pub fn kind(self, name: &str) -> Kind {
        self.kinds().find(|kind| kind.name == name).copied().unwrap_or(Kind::open(""))
    }
}
