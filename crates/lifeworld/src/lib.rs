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
mod language_model;
mod live;
pub mod memory;
mod news;
mod planning;
mod policy;
pub mod rule_tests;
mod rules;
mod scenes;
mod scratch;
mod simulation;
#[cfg(test)]
mod testing;
mod time;
mod upkeep;
mod world;

pub use areas::{AreaMember, AreaSignal, AreasQuery, LifeArea};
pub use assistant::{
    ActivityState, CloseCommitment, CommitmentKind, DecoratePrompt, EmotionState, Lifecycle,
    NewCommitment, OpenLoop, OpenLoopsQuery, PreferenceTrend, PreferencesQuery, ProactiveMessage,
    ProactiveOutcome, PromptContext, RegisterTask, SetActivity, Task, TaskOutcome, TaskReport,
    TasksQuery, TurnNoted, UserTurn,
};
pub use batch::{Batch, BatchReport, WorldOutcome};
pub use beliefs::{
    Conflict, ConflictKind, ConflictsQuery, Evidence, Fact, FactsQuery, NewClaim, Retract,
    Retracted,
};
pub use changes::{Change, ChangeCause, ChangesQuery};
pub use consistency::{CheckScope, Inconsistency};
pub use consolidate::{Consolidate, Consolidated};
pub use curiosity::CuriositySignal;
pub use entities::{
    AmbiguousName, EntitiesQuery, Entity, EntityRemoved, EntityUpserted, UpsertEntity,
};
pub use erase::{Erase, Erased, Erasure, Unreached};
pub use events::Perceived;
pub use explain::{FactExplanation, Rival, TracedClaim, TracedEvent, TracedMemory, WhyFact};
pub use graph::{Edge, Graph, GraphQuery, Node};
pub use history::{FactDifference, FactState, History, Prune, Restore, Restored, Snapshot};
pub use hypotheses::{
    HypothesesQuery, Hypothesis, HypothesisChange, HypothesisEvidence, HypothesisStatus,
    OpenHypothesis, Statement, UpdateHypothesis,
};
pub use ingest::{Ingest, Ingested, Input, SkippedRow};
pub use init::{Init, Initialised};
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
pub use news::News;
pub use planning::{
    Cost, GoalSeverity, GoalStatus, Goals, Handoff, Plan, PlanQuery, PlanStep, SearchLimit, Tier,
    Unmet, UnmetKind, UnmetReason, plan_pddl,
};
pub use policy::{
    ConsentRecord, Decision, LessonRecord, LessonStatus, Policy, PolicyChange, PolicySet, Proposal,
    Reason, SetConsent,
};
pub use rules::{
    Answers, CheckRules, Explain, Explanation, ExplanationLine, InstalledRules, ListRelations,
    Query, RelationColumn, RelationInfo, RuleCost, RuleProblem, RuleSource, Severity,
};
pub use scenes::{Act, LoadedValidator, SceneQuery};
pub use simulation::{Simulate, Simulated, Simulation};
#[cfg(feature = "embeddings")]
pub use time::MiniLm;
pub use time::{
    ActivitiesQuery, Activity, ActivityKind, Drift, DriftEvidence, EntityState, Insights, Observe,
    Observed, Routine, RoutinePhase, RoutinesQuery, SeriesChange, SeriesChanges, Similar,
    SimilarKind, SimilarQuery, SuggestQuery, Suggestion, TextModel, series_changes,
};
pub use upkeep::{Backup, Checkup, Finding};
pub use world::World;
