//! Time: observed values, activities and calendars, routines, drift and similarity.
//!
//! `lifeworld-signals` measures, `rules/time/` decides, and this module carries rows between them.
//! Mining is the costly part, so consolidation stores its measurements, and rules run over those.

mod activities;
mod drift;
mod feeds;
mod insights;
mod logs;
mod measure;
mod measured_for_roles;
#[cfg(feature = "embeddings")]
mod minilm;
mod observe;
mod profile_steps;
mod profiles;
mod readings;
mod routines;
mod rows;
mod series;
mod settings;
mod similar;
mod states;

mod text_model;

use lifeworld_core::{Activity as Logged, EntryKind, Observation};
use lifeworld_kernel::step::Step;
use lifeworld_kernel::topic::Topic;

pub(crate) use self::activities::reconcile_calendars;
pub use self::activities::{ActivitiesQuery, Activity, ActivityKind};
pub use self::drift::{Drift, DriftEvidence};
pub(crate) use self::feeds::{ACTIVITIES, FEELINGS_REACH, MEASUREMENTS, OBSERVATIONS};
pub use self::insights::Insights;
pub(crate) use self::insights::insights;
#[cfg(feature = "embeddings")]
pub use self::minilm::MiniLm;
pub(crate) use self::observe::ObserveWriter;
pub use self::observe::{Observe, Observed};
use self::profile_steps::{DAY_INDEX, ENTITY_INDEX, ROUTINE_INDEX};
pub(crate) use self::routines::RoutinesView;
pub use self::routines::{Routine, RoutinePhase, RoutinesQuery};
pub use self::series::{SeriesChange, SeriesChanges, series_changes};
pub use self::similar::{Similar, SimilarKind, SimilarQuery, SuggestQuery, Suggestion};
pub use self::states::EntityState;
pub use self::text_model::TextModel;
pub(crate) use self::text_model::text_model;

pub(crate) const TOPIC: Topic = Topic {
    feeds: &[ACTIVITIES, OBSERVATIONS, MEASUREMENTS],
    indexes: &[readings::SERIES, readings::LASTING],
    steps: &[
        MEASURE,
        measured_for_roles::STEP,
        LOG,
        TIMELINE,
        ROUTINES,
        DAY_INDEX,
        ENTITY_INDEX,
        ROUTINE_INDEX,
    ],
    ..Topic::EMPTY
};

/// Comes before any step whose rules read routines or drift.
const MEASURE: Step = Step::Kept {
    names: measure::TABLES,
    derive: measure::tables,
    inputs: |view| view.digest_of_entries(&[Logged::KIND, Observation::KIND]).map(Some),
};

const LOG: Step = Step::Kept {
    names: &["activities"],
    derive: |view| Ok(vec![activities::table(&activities::ActivitiesView::activities(view)?)]),
    inputs: |view| view.digest_of_entries(&[Logged::KIND]).map(Some),
};

pub(crate) const TIMELINE: Step =
    Step::Kept { names: states::TABLES, derive: states::tables, inputs: states::inputs };

const ROUTINES: Step = Step::Tables {
    names: &["wm_routines", "wm_routine_groups", "wm_drift"],
    derive: |view| Ok([routines::tables(view)?, vec![drift::table(view)?]].concat()),
};
