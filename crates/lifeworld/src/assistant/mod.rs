//! What an assistant's host reports and asks: turns, prompts, commitments, tasks and presence.
//!
//! The ledger holds what the host reported, and `rules/agency/` draws the conclusions.

mod audience;
mod commitments;
mod layout;
mod loops;
mod preferences;
mod presence;
mod proactive;
mod prompt;
mod tasks;
mod turn;

use easy_ext::ext;
use lifeworld_core::{Name, Time};

use lifeworld_kernel::topic::Topic;
use lifeworld_kernel::view::{self, View};

pub(crate) use self::commitments::CommitmentsView;
pub use self::commitments::{CloseCommitment, CommitmentKind, NewCommitment};
pub(crate) use self::layout::one_line;
pub use self::loops::{OpenLoop, OpenLoopsQuery};
pub use self::preferences::{PreferenceTrend, PreferencesQuery};
pub use self::presence::{ActivityState, SetActivity};
pub use self::proactive::{ProactiveMessage, ProactiveOutcome};
pub use self::prompt::{DecoratePrompt, PromptContext};
pub use self::tasks::{Lifecycle, RegisterTask, Task, TaskOutcome, TaskReport, TasksQuery};
pub use self::turn::{EmotionState, TurnNoted, UserTurn};
use crate::{Error, Result};

pub(crate) const TOPIC: Topic = Topic {
    feeds: &[turn::FEED, proactive::FEED, tasks::FEED, presence::FEED],
    indexes: &[turn::SPEAKERS],
    ..Topic::EMPTY
};

fn optional_name(field: &str, text: &Option<String>) -> Result<Option<Name>> {
    text.as_deref().map(|text| view::name(field, text)).transpose()
}

fn within(field: &str, value: f64, range: std::ops::RangeInclusive<f64>) -> Result<f64> {
    if range.contains(&value) {
        return Ok(value);
    }
    let cause = format!("it must be from {} to {}", range.start(), range.end());
    Err(Error::field(field, &value.to_string(), cause))
}

#[ext(AssistantView)]
pub(crate) impl View<'_> {
    /// The name that stands for a request's user.
    fn user(&self, text: &str) -> Result<Name> {
        self.name_meant(&self.merges()?, &view::name("user_id", text)?)
    }

    fn optional_time(&self, field: &str, text: &Option<String>) -> Result<Option<Time>> {
        self.time(field, text.as_deref())
    }
}
