//! Looking at a scene.

use lifeworld_architect::Scene;
use lifeworld_kernel::view::{View, name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ScenesView;
use crate::{Result, World};

/// Whose view of a scene, and when.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SceneQuery {
    /// An agent's id. Without one, everything is shown.
    pub viewer: Option<String>,
    /// An earlier time on the scene's own clock.
    pub at: Option<String>,
    /// How many of the latest turns to recall; all by default.
    pub turns: Option<usize>,
}

setters!(SceneQuery { ; some viewer: String, at: String, turns: usize });

impl World {
    /// The scene at its own clock, whatever the real date.
    pub fn scene(&self, query: &SceneQuery) -> Result<Scene> {
        look(&self.view()?, query)
    }
}

pub(crate) fn look(view: &View, query: &SceneQuery) -> Result<Scene> {
    let stage = view.stage(view.setup.time("at", query.at.as_deref())?)?;
    let (story, turns) = (view.story()?, query.turns.unwrap_or(usize::MAX));
    match query.viewer.as_deref().map(|id| name("viewer", id)).transpose()? {
        Some(id) => view.with_rulebook(|rules| Scene::seen_by(&id, &rules, &stage, &story, turns)),
        None => Ok(Scene::objective(&stage, &story, turns)),
    }
}
