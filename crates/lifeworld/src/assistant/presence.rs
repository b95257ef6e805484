//! What the agent is doing, for a host to show.

use easy_ext::ext;
use lifeworld_core::policy::topic;
use lifeworld_core::{EntryKind, Envelope, Identity, Name, Time};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AssistantView;
use super::optional_name;
use crate::{Error, ErrorKind, Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SetActivity {
    /// Such as `working`, `reading`, `sleeping` or `idle`.
    pub activity: String,
    /// The goal that it serves.
    pub goal_id: Option<String>,
    /// In place of the activity's usual room, as when the user has moved the avatar.
    pub room: Option<String>,
    /// When the agent goes idle, unless another activity is set first.
    pub until: Option<String>,
}

setters!(SetActivity { ; some goal_id: String, room: String, until: String });

impl SetActivity {
    pub fn new(activity: impl Into<String>) -> Self {
        Self { activity: activity.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ActivityState {
    pub activity: String,
    pub room: String,
    pub posture: String,
    pub goal_id: Option<String>,
    pub since: Option<Time>,
}

#[derive(Serialize, Deserialize)]
struct Doing {
    activity: Name,
    goal: Option<Name>,
    room: Option<Name>,
    since: Time,
    until: Option<Time>,
}

impl EntryKind for Doing {
    const KIND: &'static str = "agent_activity";
    const IDENTITY: Identity = Identity::Latest;

    fn envelope(&self) -> Envelope {
        let entities = self.goal.iter().chain(&self.room).cloned().collect();
        Envelope { at: Some(self.since), entities, ..Envelope::default() }
    }
}

pub(crate) const FEED: Feed = Feed {
    relations: &["reported_activity"],
    fill: |demand, run| {
        let Some(it) = demand.view.doing(demand.at)? else { return Ok(()) };
        let [goal, room] = [&it.goal, &it.room].map(|name| name.as_deref().unwrap_or_default());
        let until = it.until.unwrap_or(Time::FOREVER);
        let row = [(&it.activity).into(), goal.into(), room.into(), it.since.into(), until.into()];
        Ok(run.insert("reported_activity", [row])?)
    },
};

impl World {
    /// What the agent is doing now, with the room and the posture that show it.
    pub fn activity_state(&self) -> Result<ActivityState> {
        self.view()?.activity_state()
    }

    /// Setting what is already so writes nothing.
    pub fn set_activity(&self, request: &SetActivity) -> Result<ActivityState> {
        let activity = topic(&request.activity)
            .map_err(|cause| Error::field("activity", &request.activity, cause))?;
        let (goal, room) =
            (optional_name("goal_id", &request.goal_id)?, optional_name("room", &request.room)?);
        self.write(|writer| {
            let view = writer.view()?;
            let (since, until) = (view.now, view.optional_time("until", &request.until)?);
            let is_set = view.doing(since)?.is_some_and(|old| {
                (&old.activity, &old.goal, &old.room, old.until) == (&activity, &goal, &room, until)
            });
            if !is_set || view.activity_state()?.activity != *activity {
                writer.add(&Doing { activity, goal, room, since, until })?;
            }
            // To the earlier view the indexes are now out of date, and it would label every entry.
            writer.view()?.activity_state()
        })
    }
}

#[ext]
impl View<'_> {
    fn doing(&self, at: Time) -> Result<Option<Doing>> {
        let all = self.entries::<Doing>(None)?.into_iter().map(|stored| stored.entry);
        Ok(all.rev().find(|it| it.since <= at))
    }

    fn activity_state(&self) -> Result<ActivityState> {
        let states =
            read(&self.conclude(&["agent_activity"])?, "agent_activity", |row| ActivityState {
                activity: row.text(0),
                room: row.text(1),
                posture: row.text(2),
                goal_id: row.optional(3),
                since: row.time(4),
            })?;
        let missing = || Error::new(ErrorKind::Rules, "the rules give `agent_activity` no row");
        states.into_iter().next().ok_or_else(missing)
    }
}
