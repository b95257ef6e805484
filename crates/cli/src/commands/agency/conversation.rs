use std::collections::BTreeMap;

use lifeworld::{DecoratePrompt, EmotionState, ProactiveMessage, UserTurn};

use super::Privacy;
use crate::commands::propose::text_or_input;
use crate::commands::workspace::WorkspaceOptions;
use crate::context::{Answer, Context, Result};

/// Record a user's message, their emotion and the values that they state
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld agency turn Maren 'I slept 5 hours' --emotion tired --valence -0.2"
)]
pub struct Turn {
    /// Who spoke
    user: String,
    /// What they said; - is standard input
    message: String,
    /// The host's id for the conversation
    #[arg(long, value_name = "ID")]
    conversation: Option<String>,
    /// How the user feels, in a word
    #[arg(long, value_name = "LABEL")]
    emotion: Option<String>,
    /// How pleasant that is, from -1 to 1
    #[arg(long, allow_negative_numbers = true)]
    valence: Option<f64>,
    /// How intense it is, from 0 to 1
    #[arg(long)]
    arousal: Option<f64>,
    /// An item in the host's memory that the turn drew on; may be repeated
    #[arg(long = "memory", value_name = "ID")]
    memories: Vec<String>,
    /// Keep the message, as an event
    #[arg(long)]
    remember: bool,
    #[command(flatten)]
    privacy: Privacy,
    #[command(flatten)]
    workspace: WorkspaceOptions,
}

impl Turn {
    pub fn run(self, context: &Context) -> Result {
        let mut emotion = EmotionState::default();
        (emotion.label, emotion.valence, emotion.arousal) =
            (self.emotion, self.valence, self.arousal);
        let mut request = UserTurn::new(self.user, text_or_input(self.message)?)
            .emotion_state(emotion)
            .memory_context(self.memories)
            .remember(self.remember)
            .sensitive(self.privacy.sensitive);
        (request.conversation_id, request.life_area) = (self.conversation, self.privacy.life_area);
        let world = self.workspace.attach(context, context.open_or_create()?)?;
        let reply = world.on_user_turn(&request)?;
        context.print(&reply, |screen| {
            let event = reply.event.as_ref().map(|id| format!(", as the event {id}"));
            screen.line(format_args!("Noted{}.", event.unwrap_or_default()));
            for it in &reply.observed {
                screen.line(format_args!("  observed: {} {}", it.entity, it.value));
            }
            if reply.distressed {
                screen.line(format_args!("  {} is in distress", request.user_id));
            }
            for it in &reply.commitments {
                screen.line(format_args!("  {}: {}", it.urgency.replace('_', " "), it.description));
            }
            reply
                .violated_goals
                .iter()
                .for_each(|it| screen.line(format_args!("  unmet: {}", it.id)));
        })
    }
}

/// Print a masked block of context for a prompt
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld agency prompt 'Where shall we eat?' --user Maren --max-chars 1000"
)]
pub struct Prompt {
    /// The user's message, which selects the facts; - is standard input
    message: Option<String>,
    /// Whom the agent is talking to
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// The goal that the agent is pursuing
    #[arg(long, value_name = "ID")]
    goal: Option<String>,
    /// A step of its plan; may be repeated
    #[arg(long = "step", value_name = "TEXT")]
    steps: Vec<String>,
    /// The skill that it is using
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// The most characters that the block may have [default: 2000]
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    #[command(flatten)]
    workspace: WorkspaceOptions,
}

impl Prompt {
    pub fn run(self, context: &Context) -> Result {
        let message = text_or_input(self.message.unwrap_or_default())?;
        let mut request = DecoratePrompt::default().message(message).plan(self.steps);
        (request.user_id, request.goal_id) = (self.user, self.goal);
        (request.skill, request.max_chars) = (self.skill, self.max_chars);
        let reply = self.workspace.open(context)?.decorate_prompt(&request)?;
        context.print(&reply, |screen| reply.text.lines().for_each(|line| screen.line(line)))
    }
}

/// Check whether an agent may send an unrequested message, and count it if so
#[derive(clap::Args)]
#[command(after_help = "Example:
  lifeworld agency message Maren 'Shall we plan the week?' --goal planning

Exits with 1 if it may not be sent.")]
pub struct Message {
    /// Whom it is for
    user: String,
    /// What it says
    content: String,
    /// The goal that it serves
    #[arg(long, value_name = "ID")]
    goal: Option<String>,
    /// What it is about; may be repeated
    #[arg(long = "life-area", value_name = "AREA")]
    life_areas: Vec<String>,
    /// A tag for policy, such as urgent or requested; may be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// How close the agent and the user are, from 0 to 1
    #[arg(long)]
    closeness: Option<f64>,
    /// How far the user trusts the agent, from 0 to 1
    #[arg(long)]
    trust: Option<f64>,
    /// The most unrequested messages in a day
    #[arg(long, value_name = "N")]
    max_initiative: Option<u32>,
    /// Only show the decision
    #[arg(long)]
    dry_run: bool,
}

impl Message {
    pub fn run(self, context: &Context) -> Result {
        let measures = [("closeness", self.closeness), ("trust", self.trust)].into_iter();
        let measures = measures.filter_map(|(name, value)| Some((name.to_owned(), value?)));
        let mut request = ProactiveMessage::new(self.user, self.content)
            .life_areas(self.life_areas)
            .tags(self.tags)
            .relationship(BTreeMap::from_iter(measures))
            .dry_run(self.dry_run);
        (request.goal_id, request.max_initiative) = (self.goal, self.max_initiative);
        let reply = context.open()?.propose_proactive_message(&request)?;
        let decision = &reply.decision;
        context.print(&reply, |screen| {
            screen.line(decision.effect);
            for it in &decision.reasons {
                screen.line(format_args!("  {} says {}: {}", it.rule, it.effect, it.message));
            }
            if let Some(time) = decision.retry_at {
                screen.line(format!("  not before {}", screen.time(time)));
            }
        })?;
        Ok(if decision.is_allowed() { Answer::Done } else { Answer::No })
    }
}
