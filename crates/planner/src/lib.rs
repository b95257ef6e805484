//! Goals, actions and cheapest plans. No storage and no network.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.
//!
//! There are two ways in, and both end in the same grounder and the same search:
//!
//! - A [`Workspace`] of YAML files becomes a [`Planner`]. Given facts and a world state, its
//!   [`Assessment`] tells which goals the rules find violated, and makes a [`Plan`] for them.
//! - [`Pddl`] reads a classical planning task, so that the search can be held against others.

mod decimal;
mod error;
mod goap;
mod ground;
mod path;
mod pddl;
mod plan;
mod search;
pub mod workspace;

pub use decimal::Cost;
pub use error::Error;
pub use goap::{Assessment, Planner};
pub use path::Path;
pub use pddl::{Grounded, Pddl};
pub use plan::{GoalStatus, Handoff, Permission, Plan, Reason, ReasonKind, Step, Unmet};
pub use search::{Budget, Limit};
pub use workspace::{Mistakes, Severity, Tier, Workspace, WorkspaceFile};
