//! The Architect: it judges what a scene's agents intend, and works out what changes.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.
//!
//! What is allowed, what an action does and who sees what are all rules, in `rules/scene/`. This
//! crate puts an intent and a [`Stage`] before them, throws the dice for noise, consults a
//! [`Judge`] about free text, and turns the outcome into claims. It stores nothing.

mod architect;
mod delta;
mod error;
mod generators;
mod hearing;
mod intent;
mod judge;
mod noise;
mod stage;
mod turn;
mod validators;
mod verdict;
mod viewpoint;

pub use architect::{Architect, Decision};
pub use delta::Delta;
pub use error::Error;
pub use hearing::Rulebook;
pub use intent::{Intent, IntentType};
pub use judge::{Judge, JudgeQuestion, JudgeTopic};
pub use noise::Noise;
pub use stage::Stage;
pub use turn::Turn;
pub use validators::{Author, Validator, ValidatorSetting, rule_files};
pub use verdict::Verdict;
pub use viewpoint::{
    Scene, SceneAttribute, SceneEntity, SceneExit, SceneLocation, SceneMemory, Story,
};
