//! One change to a scene.

use lifeworld_core::Time;
use lifeworld_core::scene::SceneFact;
use lifeworld_core::scene::ScenePredicate::{self, *};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Stage;

/// One change that a valid action makes. Deltas are objective: they are not for a viewer's eyes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Delta {
    #[non_exhaustive]
    Time { minutes_to_advance: u32, explanation: String },
    #[non_exhaustive]
    Position { entity_id: String, from: Option<String>, to: String },
    #[non_exhaustive]
    Ownership { entity_id: String, from: Option<String>, to: Option<String> },
    /// With no value, the attribute is removed.
    #[non_exhaustive]
    Attribute { entity_id: String, name: String, value: Option<String>, public: bool },
    /// A viewer may now see a private attribute.
    #[non_exhaustive]
    Disclosure { entity_id: String, name: String, viewer_id: String },
    #[non_exhaustive]
    Alias { viewer_id: String, target_id: String, alias: String },
}

impl Delta {
    pub(crate) fn apply(&self, stage: &mut Stage) {
        match self {
            Self::Time { minutes_to_advance, .. } => {
                stage.clock = stage.clock.plus(i64::from(*minutes_to_advance) * Time::MINUTE);
                for world in Vec::from_iter(stage.all(Clock).map(|it| it.thing.clone())) {
                    stage.set(Clock, &world, "", Some(&stage.clock.to_string()));
                }
            }
            Self::Position { entity_id, to, .. } => stage.set(Place, entity_id, "", Some(to)),
            Self::Ownership { entity_id, to, .. } => stage.set(Owner, entity_id, "", to.as_deref()),
            Self::Attribute { entity_id, name, value, public } => {
                stage.set(ScenePredicate::Attribute, entity_id, name, value.as_deref());
                stage.mark(SceneFact::new(Public, entity_id, "", name), *public && value.is_some());
                if value.is_none() {
                    stage.set(Shown, entity_id, name, None);
                }
            }
            Self::Disclosure { entity_id, name, viewer_id } => {
                stage.mark(SceneFact::new(Shown, entity_id, name, viewer_id), true);
            }
            Self::Alias { viewer_id, target_id, alias } => {
                stage.set(ScenePredicate::Alias, viewer_id, target_id, Some(alias));
            }
        }
    }
}
