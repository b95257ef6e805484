//! The vocabulary that every other crate shares. No disk, clock, SQL or Datalog.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.
//!
//! A ledger holds [`Claim`]s and, for every other kind of input, [`Entry`]s. Rules derive
//! [`Fact`]s and [`Table`]s from it. The types check themselves when they are made, so a value
//! that exists is valid.

mod activity;
mod change;
mod claim;
mod digest;
mod edition;
mod entity;
mod entry;
mod event;
mod fact;
mod name;
mod ontology;
mod order;
mod period;
pub mod policy;
mod relative;
pub mod scene;
mod setting;
pub mod spelling;
mod table;
mod time;
mod trust;
mod vocabulary;
mod zone;

pub use activity::{Activity, Observation};
pub use change::{BeliefChange, ChangeCause, Shift, Signed};
pub use claim::{
    Claim, ClaimDraft, ClaimError, ClaimId, Recorded, RecordedClaim, Retraction, SAME_AS,
};
pub use digest::Digest;
pub use edition::{Edition, Revisable, Slot, standing};
pub use entity::{EntityUpdate, NOTE};
pub use entry::{Basis, Entry, EntryKind, Envelope, FOLLOWS_EVENT, Identity, RecordedEntry};
pub use event::{Event, Habit, Memory, TimeWindow};
pub use fact::{Beliefs, ConflictMember, Fact, Rivalry, Standing, Status};
pub use name::{Name, NameError};
pub use ontology::{Cardinality, Impact, Ontology, Predicate, Source};
pub use order::Order;
pub use period::{Period, Precision, TimeError};
pub use relative::RelativeDate;
pub use setting::{SettingDeclaration, SettingValues};
pub use table::{Cell, ColumnType, Table, TableColumn};
pub use time::Time;
pub use trust::{LearntTrust, SourceRecord};
pub use zone::{UnknownZone, Zone};
