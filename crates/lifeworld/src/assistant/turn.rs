//! Taking note of what a user has just said.

use easy_ext::ext;
use lifeworld_core::{Digest, EntryKind, Envelope, Event, Identity, Memory, Name, Time};
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::index::{ALL_TIME, Index, Order, label_each};
use lifeworld_kernel::view::{self, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::AssistantView;
use super::{OpenLoop, loops, optional_name, within};
use crate::planning::PlanningView;
use crate::recall::terms;
use crate::time::{FEELINGS_REACH, ObserveWriter};
use crate::{Error, GoalStatus, Observe, Observed, Result, World};

/// A reported emotion is as private as the facts under this predicate.
const EMOTION_PREDICATE: &str = "current_emotion";
const SOURCE: &str = "conversation";
const MOST_MEMORIES: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct UserTurn {
    /// Who spoke, by any of their names.
    pub user_id: String,
    pub conversation_id: Option<String>,
    /// What they said. Values are read from it, and it is kept only with `remember`.
    pub message: String,
    /// The ids of the items in the host's memory that the turn drew on.
    #[serde(default)]
    pub memory_context: Vec<String>,
    /// How the host judges that the user feels.
    pub emotion_state: Option<EmotionState>,
    /// Keep the message as an event, which claims can cite and rules can read.
    #[serde(default)]
    pub remember: bool,
    /// Hides the event, the emotion and the values from roles that have no consent for `life_area`.
    #[serde(default)]
    pub sensitive: bool,
    pub life_area: Option<String>,
}

setters!(UserTurn {
    memory_context: Vec<String>, remember: bool, sensitive: bool;
    some conversation_id: String, emotion_state: EmotionState, life_area: String
});

impl UserTurn {
    pub fn new(user_id: impl Into<String>, message: impl Into<String>) -> Self {
        Self { user_id: user_id.into(), message: message.into(), ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct EmotionState {
    /// Such as `calm` or `anxious`.
    pub label: Option<String>,
    /// From -1, the most unpleasant, to 1.
    pub valence: Option<f64>,
    /// From 0 to 1.
    pub arousal: Option<f64>,
}

setters!(EmotionState { ; some label: String, valence: f64, arousal: f64 });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TurnNoted {
    /// The id of the event that was kept, if one was.
    pub event: Option<String>,
    /// The values that the message states.
    pub observed: Vec<Observed>,
    /// Whether the user now counts as being in distress.
    pub distressed: bool,
    /// The user's open commitments that the message touches on, or that are pressing.
    pub commitments: Vec<OpenLoop>,
    /// Those of the loaded workspace.
    pub violated_goals: Vec<GoalStatus>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Turn {
    user: Name,
    conversation: Option<Name>,
    at: Time,
}

impl EntryKind for Turn {
    const KIND: &'static str = "user_turn";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        said_by(&self.user, self.at)
    }
}

#[derive(Serialize, Deserialize)]
struct Emotion {
    user: Name,
    at: Time,
    label: String,
    valence: f64,
    arousal: f64,
    sensitive: bool,
    life_area: Option<Name>,
}

impl EntryKind for Emotion {
    const KIND: &'static str = "emotion";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        let (sensitive, life_area) = (self.sensitive, self.life_area.clone());
        Envelope { sensitive, life_area, ..said_by(&self.user, self.at) }
    }
}

fn said_by(user: &Name, at: Time) -> Envelope {
    Envelope {
        key: user.to_string(),
        at: Some(at),
        source: Some(Name::trusted(SOURCE)),
        entities: vec![user.clone()],
        ..Envelope::default()
    }
}

pub(super) const SPEAKERS: Index = Index::of("speakers", &[Turn::KIND], |_, entries| {
    label_each(entries, |turn: Turn| [turn.user.to_string()])
});

pub(crate) const FEED: Feed = Feed {
    relations: &["user_turn", "reported_emotion"],
    fill: |demand, run| {
        let (view, merges) = (demand.view, demand.view.merges()?);
        let (mut turns, mut from) = (Vec::new(), Time::BEGINNING);
        let read = ["user_turn", "reported_emotion", "_feeling"];
        if demand.is_read_only_by(
            &read,
            &["_feeling", "_fresh_feeling", "distressed", "_attending", "_acquainted"],
        ) {
            from = demand.at.plus(-FEELINGS_REACH);
            // Of older turns, those rules ask only who has ever spoken.
            for user in view.labels(&SPEAKERS, "")? {
                view.for_each_labelled(&SPEAKERS, &user, ALL_TIME, Order::OldestFirst, |first| {
                    turns.push(view::decode::<Turn>(first)?);
                    Ok(false)
                })?;
            }
        }
        turns.extend(view.entries_during(from, Time::FOREVER)?);
        let rows = turns.iter().map(|stored| &stored.entry).map(|it| {
            let conversation = it.conversation.as_deref().unwrap_or_default();
            [canonical(&merges, &it.user).into(), conversation.into(), it.at.into()]
        });
        run.insert("user_turn", rows)?;
        if demand.needs("reported_emotion")
            && view.mask.shows_predicate(EMOTION_PREDICATE, &view.setup.ontology)
        {
            let emotions = view.entries_during::<Emotion>(from, Time::FOREVER)?;
            let rows = emotions.iter().map(|stored| &stored.entry).map(|it| {
                let user = canonical(&merges, &it.user).into();
                [user, it.at.into(), (&it.label).into(), it.valence.into(), it.arousal.into()]
            });
            run.insert("reported_emotion", rows)?;
        }
        Ok(())
    },
};

impl World {
    /// Records that the user spoke, how they feel and the values that they state, and says what
    /// the agent should have in mind when it answers.
    pub fn on_user_turn(&self, request: &UserTurn) -> Result<TurnNoted> {
        let user = view::name("user_id", &request.user_id)?;
        let conversation = optional_name("conversation_id", &request.conversation_id)?;
        let area = optional_name("life_area", &request.life_area)?;
        self.write(|writer| {
            let view = writer.view()?;
            let turn = Turn { user, conversation, at: view.now };
            writer.add(&turn)?;
            if let Some(emotion) = request.emotion(&turn, &view)? {
                writer.add(&emotion)?;
            }
            let event = request.event(&turn)?;
            event.iter().try_for_each(|event| writer.add(event).map(drop))?;
            let event = event.map(|it| it.percept_id);
            // The values are the speaker's words, so they are hidden and erased as those are.
            let (text, guard) =
                (Observe::new(&request.message), request.sensitive.then_some(&area));
            let observed = writer.observe(&text, guard, |envelope| {
                if !envelope.entities.contains(&turn.user) {
                    envelope.entities.push(turn.user.clone());
                }
                envelope.event.clone_from(&event);
            })?;
            // Inside the write, so that a turn which gets no reply is not kept.
            writer.view()?.noted(request, event, observed)
        })
    }
}

#[ext]
impl View<'_> {
    fn noted(
        &self,
        request: &UserTurn,
        event: Option<Name>,
        observed: Vec<Observed>,
    ) -> Result<TurnNoted> {
        let (user, words) = (self.user(&request.user_id)?, terms(&request.message));
        let results = self.conclude(&["distressed", "open_commitment"])?;
        let mut commitments =
            loops::listed(&results, "open_commitment", std::slice::from_ref(&user))?;
        commitments.retain(|it| {
            it.urgency != "open" || terms(&it.description).iter().any(|it| words.contains(it))
        });
        Ok(TurnNoted {
            event: event.map(|id| id.to_string()),
            observed,
            distressed: read(&results, "distressed", |row| row.name(0))?.contains(&user),
            commitments,
            violated_goals: Vec::from_iter(
                self.goals_if_any()?.into_iter().filter(|goal| goal.violated),
            ),
        })
    }
}

impl UserTurn {
    fn emotion(&self, turn: &Turn, view: &View) -> Result<Option<Emotion>> {
        // An empty report must not pass for a calm one.
        let given = self.emotion_state.as_ref().filter(|it| **it != EmotionState::default());
        let Some(state) = given else { return Ok(None) };
        let declared = view.setup.ontology.predicate(EMOTION_PREDICATE);
        let label = optional_name("emotion_state.label", &state.label)?;
        Ok(Some(Emotion {
            user: turn.user.clone(),
            at: turn.at,
            label: label.as_deref().unwrap_or_default().to_lowercase(),
            valence: within("emotion_state.valence", state.valence.unwrap_or(0.0), -1.0..=1.0)?,
            arousal: within("emotion_state.arousal", state.arousal.unwrap_or(0.0), 0.0..=1.0)?,
            sensitive: self.sensitive || declared.is_sensitive(),
            life_area: match declared.is_sensitive() {
                true => declared.life_area.clone(),
                false => optional_name("life_area", &self.life_area)?,
            },
        }))
    }

    fn event(&self, turn: &Turn) -> Result<Option<Event>> {
        if !self.remember && self.memory_context.is_empty() {
            return Ok(None);
        }
        if self.memory_context.len() > MOST_MEMORIES {
            return Err(Error::input(format!("memory_context has over {MOST_MEMORIES} items")));
        }
        let memory = |id: &String| {
            let memory_id = view::name("memory_context", id)?;
            Ok(Memory { memory_id, kind: None, summary_text: String::new() })
        };
        let conversation = turn.conversation.iter();
        let mut event = Event {
            percept_id: Name::trusted(SOURCE),
            timestamp: turn.at,
            source_component: Name::trusted(SOURCE),
            percept_type: Name::trusted("user_turn"),
            confidence: 1.0,
            summary_text: match self.remember {
                true => view::name("message", &self.message)?.to_string(),
                false => String::new(),
            },
            actors: vec![turn.user.clone()],
            topic_tags: Vec::new(),
            time_window: None,
            location_ref: None,
            scores: Default::default(),
            raw_observation_ids: Vec::new(),
            memories: self.memory_context.iter().map(memory).collect::<Result<_>>()?,
            entities: Vec::new(),
            nested: String::new(),
            habit: None,
            details: conversation
                .map(|id| ("conversation_id".into(), id.as_str().into()))
                .collect(),
            sensitive: self.sensitive,
            life_area: optional_name("life_area", &self.life_area)?,
        };
        let content = serde_json::to_string(&event).map_err(Error::input)?;
        event.percept_id =
            Name::trusted(format!("turn:{}", Digest::default().text(&content).hex()));
        Ok(Some(event))
    }
}
