//! The logs as they are, for the report to plot. This is not part of the public interface.

use lifeworld_core::{Activity, Observation};

use super::activities::ActivitiesView;
use super::states::StatesView;
use crate::{Result, World};

impl World {
    /// What was done and observed until now, under merged names.
    #[doc(hidden)]
    pub fn logs(&self) -> Result<(Vec<Activity>, Vec<Observation>)> {
        let view = self.view()?;
        let mut activities = view.activities()?;
        activities.retain(|done| done.start <= view.now);
        Ok((activities, view.observations(view.now)?))
    }
}
