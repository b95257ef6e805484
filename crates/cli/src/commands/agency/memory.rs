use lifeworld::{CloseCommitment, CommitmentKind, NewCommitment, OpenLoopsQuery, PreferencesQuery};

use super::{Privacy, word};
use crate::context::{Context, Result};

/// List what is unfinished: commitments, follow-ups, tasks and questions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld agency loops --user Maren")]
pub struct Loops {
    /// Leave out those that are somebody else's
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
}

impl Loops {
    pub fn run(self, context: &Context) -> Result {
        let mut query = OpenLoopsQuery::default();
        query.user_id = self.user;
        let loops = context.open()?.open_loops(&query)?;
        context.print(&loops, |screen| {
            if loops.is_empty() {
                return screen.line("Nothing is open.");
            }
            let rows = Vec::from_iter(loops.iter().cloned().map(|it| {
                let (owner, urgency) = (it.owner.unwrap_or_default(), it.urgency.replace('_', " "));
                [it.kind, owner, it.description, screen.time(it.due), urgency]
            }));
            screen.table(&["kind", "owner", "description", "due", "urgency"], rows);
        })
    }
}

/// Record a commitment, a follow-up or a decision
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lifeworld agency commit Maren 'call the dentist' --due 2026-06-03"
)]
pub struct Commit {
    /// Who takes it on
    owner: String,
    /// What it is; these words are also its id
    description: String,
    /// commitment, follow_up or decision
    #[arg(long, value_parser = word::<CommitmentKind>, default_value = "commitment")]
    kind: CommitmentKind,
    /// When it is due
    #[arg(long, value_name = "TIME")]
    due: Option<String>,
    /// To whom it was promised
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    /// The event in which it was made
    #[arg(long, value_name = "ID")]
    event: Option<String>,
    #[command(flatten)]
    privacy: Privacy,
}

impl Commit {
    pub fn run(self, context: &Context) -> Result {
        let mut request = NewCommitment::new(self.owner, self.description)
            .kind(self.kind)
            .sensitive(self.privacy.sensitive);
        (request.due, request.to) = (self.due, self.to);
        (request.event, request.life_area) = (self.event, self.privacy.life_area);
        let reply = context.open_or_create()?.add_commitment(&request)?;
        context.print(&reply, |screen| screen.line("Recorded."))
    }
}

/// Close a commitment or a follow-up
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld agency close 'call the dentist'")]
pub struct Close {
    /// Its description
    id: String,
    /// Close it as cancelled instead of done
    #[arg(long)]
    cancelled: bool,
}

impl Close {
    pub fn run(self, context: &Context) -> Result {
        let request = CloseCommitment::new(self.id).cancelled(self.cancelled);
        let reply = context.open()?.close_commitment(&request)?;
        context.print(&reply, |screen| screen.line("Closed."))
    }
}

/// Show how preferences have changed
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lifeworld agency preferences --user Maren --days 365")]
pub struct Preferences {
    /// Only this person's
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// How far back to look [default: 90]
    #[arg(long, value_name = "N")]
    days: Option<u32>,
}

impl Preferences {
    pub fn run(self, context: &Context) -> Result {
        let mut query = PreferencesQuery::default();
        (query.user_id, query.days) = (self.user, self.days);
        let trends = context.open()?.preference_trends(&query)?;
        context.print(&trends, |screen| {
            if trends.is_empty() {
                return screen.line("No preferences are known.");
            }
            let rows = Vec::from_iter(trends.iter().map(|it| {
                let taste = format!("{} {} {}", it.subject, it.predicate, it.object);
                let [now, before] = [it.mentions, it.earlier_mentions].map(|it| it.to_string());
                [taste, it.trend.clone(), screen.time(it.at), now, before]
            }));
            screen.table(&["taste", "trend", "at", "mentions", "before"], rows);
        })
    }
}
