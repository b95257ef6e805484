//! An embedded world model for agents and personal assistants.
//!
//! A [`World`] keeps a ledger of dated, uncertain claims about someone's life. Rules derive from it
//! what is true and what is in dispute, with the same result whatever order the claims came in.
//!
//! ```
//! use lifeworld::{FactsQuery, NewClaim, World};
//!
//! let world = World::in_memory()?;
//! world.assert(&NewClaim::new("Maren", "lives_in", "Ghent").valid_from("2023"))?;
//! world.assert(&NewClaim::new("Maren", "lives_in", "Leeds").valid_from("2018"))?;
//!
//! assert_eq!(world.facts(&FactsQuery::default().at("2020"))?[0].object, "Leeds");
//! assert_eq!(world.facts(&FactsQuery::default().at("2024"))?[0].object, "Ghent");
//! # Ok::<(), lifeworld::Error>(())
//! ```
//!
//! Each operation takes a request and returns a reply, both plain serde types. Times in requests
//! are text, read in the world's zone: a year, a month, a date or an RFC 3339 time.
//!
//! | to | start at |
//! |---|---|
//! | be an assistant's memory | [`World::remember`], [`World::recall`], [`World::forget`], [`World::confirm`] |
//! | put things in | [`World::ingest`], [`World::assert`], [`World::retract`], [`World::perceive`] |
//! | ask what is true | [`World::facts`], [`World::conflicts`], [`World::why_fact`], [`World::graph`] |
//! | use rules of your own | [`World::query`], [`World::explain`], [`World::install_rules`], [`rule_tests`] |
//! | find patterns over time | [`World::consolidate`], [`World::routines`], [`World::drift`] |
//! | serve an agent | [`World::set_role`], [`World::decorate_prompt`], [`World::decide`], [`World::memory`] |
//! | plan and act | [`World::load_workspace`], [`World::plan`], [`World::act`] |
//! | keep history, or many worlds | [`History`], [`Batch`] |
//! | look after a world | [`World::backup`], [`World::checkup`], [`World::erase`] |
//!
//! # Stability
//!
//! What these pages show stays compatible, and what is hidden from them does not. Requests and
//! replies may gain fields, so start a request from `new` or `default`. Their only types and traits
//! from other projects are those of `serde`, `serde_json` and `schemars`.

// Inside there is one module a topic, each built on the `Writer` and the `View` of the kernel.

// A type in a public signature that is not exported could never be taken back.
#![warn(unnameable_types)]

#[macro_use]
mod setters;

mod areas;
mod assistant;
mod batch;
mod beliefs;
mod changes;
mod consistency;
mod consolidate;
mod curiosity;
mod entities;
mod erase;
mod events;
mod explain;
mod graph;
mod history;
mod hypotheses;
mod ingest;
mod init;
mod input;
mod language_model;
mod live;
pub mod memory;
mod new_claim;
mod news;
mod outputs;
mod perceive;
mod planning;
mod policy;
mod recall;
mod remember;
pub mod rule_tests;
mod rules;
mod scenes;
mod scratch;
mod settings;
mod simulation;
mod sources;
mod statement;
#[cfg(test)]
mod testing;
mod time;
mod upkeep;
mod world;

pub use areas::{AreaMember, AreaSignal, AreasQuery, LifeArea};
pub use assistant::*;
pub use batch::*;
pub use beliefs::*;
pub use changes::*;
pub use consistency::{CheckScope, Inconsistency};
pub use consolidate::*;
pub use curiosity::CuriositySignal;
pub use entities::*;
pub use erase::*;
pub use explain::*;
pub use graph::{Edge, Graph, GraphQuery, Node};
pub use history::*;
pub use hypotheses::{
    HypothesesQuery, Hypothesis, HypothesisChange, HypothesisEvidence, HypothesisStatus,
    OpenHypothesis, UpdateHypothesis,
};
pub use ingest::*;
pub use init::*;
pub use input::{Ingested, Input, SkippedRow};
pub use language_model::{
    Advice, Contradiction, Delegation, LanguageModel, ModelQuestion, Narrate, Narration,
    ProposeClaims, ProposedClaims,
};
pub use lifeworld_architect::{Delta, Intent, IntentType, Noise, Validator, Verdict};
pub use lifeworld_architect::{Judge, JudgeQuestion, JudgeTopic};
pub use lifeworld_architect::{Scene, SceneAttribute, SceneEntity, SceneExit};
pub use lifeworld_architect::{SceneLocation, SceneMemory};
pub use lifeworld_core::policy::{
    Autonomy, ConsentScope, ConsentValue, Effect, Lesson, LessonMode, PolicyAction,
    PolicyCondition, PolicyRule, PolicyScope, PolicySource, ProposedChange, RuleStatus, RuleType,
    ValueProfile,
};
pub use lifeworld_core::{Status, Time, TimeError};
pub use lifeworld_formats::{DateNumbers, DateOrder, DecimalMark, Dialect, Kind};
pub use lifeworld_kernel::mask::Withheld;
pub use lifeworld_kernel::{Error, ErrorKind, Progress, Result};
pub use new_claim::NewClaim;
pub use news::News;
pub use perceive::Perceived;
pub use planning::{
    Cost, GoalSeverity, GoalStatus, Goals, Handoff, Plan, PlanQuery, PlanStep, SearchLimit, Tier,
    Unmet, UnmetKind, UnmetReason, plan_pddl,
};
pub use policy::*;
pub use recall::{Recall, Recalled, RecalledKind};
pub use remember::*;
pub use rules::*;
pub use scenes::{Act, LoadedValidator, SceneQuery};
pub use settings::Setting;
pub use simulation::{Simulate, Simulated, Simulation};
pub use sources::Source;
pub use statement::Statement;
pub use time::*;
pub use upkeep::*;
pub use world::World;
