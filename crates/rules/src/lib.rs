//! The bridge between the world's types and the Datalog engine.
//!
//! Internal to lifeworld: nothing here is a stable interface.
//!
//! A [`Pack`] is the stock rules compiled together with a user's. A [`Run`] fills its input
//! relations with typed values, and its [`Results`] give typed rows back. What is concluded is up
//! to the rules alone: no code here knows which claim wins.

mod additions;
mod calendar;
mod deadline;
mod derive;
mod disk;
mod error;
mod includes;
mod load;
mod locality;
mod pack;
mod replaced;
mod run;
mod settings;
pub mod testing;
mod wording;

pub use additions::idle_additions;
pub use calendar::with_calendar;
pub use deadline::Deadline;
pub use derive::trust::PollAnswer;
pub use derive::{ClaimSpan, Context, Judged, Merges};
pub use disk::files_under;
pub use error::RulesError;
pub use lifeworld_rule_pack::{FILES as STOCK_FILES, ONTOLOGY as STOCK_ONTOLOGY};
pub use load::ONTOLOGY_RELATIONS;
pub use pack::{Pack, RuleFile, stock_ontology};
pub use run::{Datum, Results, Run, column_type};
pub use settings::{declared_settings, setting_default};
pub use wording::WorldWording;
