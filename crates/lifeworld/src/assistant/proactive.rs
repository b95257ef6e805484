//! Letting an agent speak first, or telling it why not.

use std::collections::BTreeMap;

use easy_ext::ext;
use lifeworld_core::policy::{Autonomy, PolicyScope, topic};
use lifeworld_core::{EntryKind, Envelope, Identity, Name, Time};
use lifeworld_kernel::AGENT;
use lifeworld_kernel::beliefs::canonical;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::feeds::Feed;
use lifeworld_kernel::view::{self, View};
use lifeworld_rules::Run;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::AssistantView;
use super::{optional_name, within};
use crate::policy::DecideWriter;
use crate::{Decision, Error, ErrorKind, Proposal, Reason, Result, World};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct ProactiveMessage {
    /// Whom it is for.
    pub user_id: String,
    /// The goal that it serves, which is its target for policy.
    pub goal_id: Option<String>,
    pub content: String,
    /// For the host. It comes back unread.
    #[serde(default)]
    pub metadata: BTreeMap<String, Value>,
    /// What it is about.
    #[serde(default)]
    pub life_areas: Vec<String>,
    /// For policy to test. The stock rules know `urgent`, and `requested` for what the user asked for.
    #[serde(default)]
    pub tags: Vec<String>,
    /// The host's measures of the relationship, from 0 to 1, which policy sees as scores. The stock
    /// rules read `closeness` and `trust`.
    #[serde(default)]
    pub relationship: BTreeMap<String, f64>,
    /// The most unrequested messages that the host wants in a day. It can only lower the limit.
    pub max_initiative: Option<u32>,
    /// Only tell what the decision would be.
    #[serde(default)]
    pub dry_run: bool,
}

setters!(ProactiveMessage {
    metadata: BTreeMap<String, Value>, life_areas: Vec<String>, tags: Vec<String>,
    relationship: BTreeMap<String, f64>, dry_run: bool;
    some goal_id: String, max_initiative: u32
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ProactiveOutcome {
    /// It was let through and counted, and the host should now deliver it.
    pub sent: bool,
    pub user_id: String,
    pub goal_id: Option<String>,
    pub content: String,
    pub metadata: BTreeMap<String, Value>,
    pub decision: Decision,
}

/// A message was let through. What it said is not kept, so it counts for every role alike.
#[derive(Serialize, Deserialize)]
struct Initiative {
    user: Name,
    goal: Option<Name>,
    at: Time,
    /// Tells apart those of one instant.
    number: usize,
    requested: bool,
}

impl EntryKind for Initiative {
    const KIND: &'static str = "proactive_message";
    const IDENTITY: Identity = Identity::Content;

    fn envelope(&self) -> Envelope {
        Envelope {
            key: self.user.to_string(),
            at: Some(self.at),
            entities: [&self.user].into_iter().chain(&self.goal).cloned().collect(),
            ..Envelope::default()
        }
    }
}

/// No setting makes the stock rules count a message for longer than this.
const LONGEST_COUNTED: i64 = 365 * Time::DAY;

pub(crate) const FEED: Feed = Feed {
    relations: &["proactive_sent"],
    fill: |demand, run| {
        let from = match demand.is_read_only_by(&["proactive_sent"], &["_sent_lately"]) {
            true => demand.at.plus(-LONGEST_COUNTED),
            false => Time::BEGINNING,
        };
        let (sent, merges) =
            (demand.view.entries_during::<Initiative>(from, Time::FOREVER)?, demand.view.merges()?);
        let rows = sent.iter().map(|stored| &stored.entry).zip(1_i64..).map(|(it, serial)| {
            let (user, goal) = (canonical(&merges, &it.user), it.goal.as_deref().unwrap_or(""));
            [user.into(), goal.into(), it.at.into(), serial.into(), it.requested.into()]
        });
        Ok(run.insert("proactive_sent", rows)?)
    },
};

impl ProactiveMessage {
    pub fn new(user_id: impl Into<String>, content: impl Into<String>) -> Self {
        Self { user_id: user_id.into(), content: content.into(), ..Self::default() }
    }

    /// As policy sees it. Only an agent speaks first, so the owner asks on an agent's behalf.
    fn proposal(&self, user: &Name, role: &str) -> Result<Proposal> {
        let spelt = |field, texts: &[String]| {
            let one = |text: &String| {
                topic(text).map(|it| it.to_string()).map_err(|it| Error::field(field, text, it))
            };
            texts.iter().map(one).collect::<Result<Vec<_>>>()
        };
        let mut scores = BTreeMap::new();
        for (name, &value) in &self.relationship {
            within(&format!("relationship.{name}"), value, 0.0..=1.0)?;
            scores.insert(name.to_lowercase(), value);
        }
        scores.extend(self.max_initiative.map(|most| ("max_initiative".to_owned(), most.into())));
        let goal = optional_name("goal_id", &self.goal_id)?;
        Ok(Proposal::new(PolicyScope::Message, goal.as_deref().unwrap_or_default())
            .role(role)
            .autonomy(Autonomy::Suggest)
            .contact(user.as_str())
            .entities([user.to_string()])
            .life_areas(spelt("life_areas", &self.life_areas)?)
            .tags([spelt("tags", &self.tags)?, vec!["proactive".to_owned()]].concat())
            .scores(scores))
    }
}

impl World {
    /// Judges a message by policy, consent, rate limits, the autonomy level, the relationship and
    /// the user's distress. If it may go it is counted, and two callers cannot both take the last turn.
    pub fn propose_proactive_message(
        &self,
        request: &ProactiveMessage,
    ) -> Result<ProactiveOutcome> {
        view::name("content", &request.content)?;
        let role = self.session.role.as_deref().unwrap_or(AGENT);
        let judge = |writer: &mut lifeworld_kernel::write::Writer| -> Result<Decision> {
            let view = writer.view()?;
            let user = view.user(&request.user_id)?;
            let proposal = request.proposal(&user, role)?;
            let (says, lapses): (Vec<_>, Vec<_>) = view.says_on(&proposal)?.into_iter().unzip();
            let mut decision =
                writer.permit(std::slice::from_ref(&proposal), &says)?.swap_remove(0);
            decision.retry_at = lapses.into_iter().fold(decision.retry_at, Option::max);
            if decision.is_allowed() {
                writer.add(&Initiative {
                    goal: optional_name("goal_id", &request.goal_id)?,
                    at: view.now,
                    number: view
                        .entries_during::<Initiative>(view.now, view.now)?
                        .iter()
                        .filter(|it| it.entry.user == user)
                        .count(),
                    requested: proposal.tags.iter().any(|tag| tag == "requested"),
                    user,
                })?;
            }
            Ok(decision)
        };
        let decision = if request.dry_run {
            judge(&mut self.session.begin_write()?)?
        } else {
            self.write(judge)?
        };
        let ProactiveMessage { user_id, goal_id, content, metadata, dry_run, .. } = request.clone();
        let sent = decision.is_allowed() && !dry_run;
        Ok(ProactiveOutcome { sent, user_id, goal_id, content, metadata, decision })
    }
}

#[ext]
impl View<'_> {
    /// Until when the user is in distress, by feelings that may be hidden from the role.
    fn unseen_distress(&self, proposal: &Proposal) -> Result<Option<Time>> {
        let Some(user) = proposal.contact.as_ref().filter(|_| !self.mask.hides_nothing()) else {
            return Ok(None);
        };
        let whole = self.session.view()?.unmasked();
        let user = whole.user(user)?;
        let results = whole.conclude_with(self.now, &["distressed"], |run| {
            Ok(run.insert("proactive_request", [[(&user).into(), "".into()]])?)
        })?;
        let all = read(&results, "distressed", |row| row.time(1).filter(|_| row.name(0) == user))?;
        Ok(all.into_iter().flatten().max())
    }

    /// What the rules for speaking first say, each with when it lapses.
    fn says_on(&self, proposal: &Proposal) -> Result<Vec<(Reason, Option<Time>)>> {
        let unseen = self.unseen_distress(proposal)?;
        let results = self.conclude_with(self.now, &["proactive_effect"], |run| {
            let user = proposal.contact.iter();
            let rows = user.zip(unseen).map(|(user, until)| [user.into(), until.into()]);
            run.insert("_distressed_unseen", rows)?;
            load(run, proposal)
        })?;
        let says = read(&results, "proactive_effect", |row| {
            let effect = row.text(1).parse().map_err(|cause| {
                let word = row.text(1);
                let message =
                    format!("a rule gives `proactive_effect` the effect {word:?}; {cause}");
                Error::new(ErrorKind::Rules, message)
            })?;
            Ok((Reason { rule: row.text(0), effect, message: row.text(2) }, row.time(3)))
        })?;
        says.into_iter().collect()
    }
}

fn load(run: &mut Run, proposal: &Proposal) -> Result<()> {
    let Proposal { contact, target, role, tags, life_areas, scores, .. } = proposal;
    run.insert("proactive_request", contact.iter().map(|user| [user.into(), target.into()]))?;
    for (key, values) in [("role", role.as_slice()), ("tag", tags), ("life_area", life_areas)] {
        run.insert("proactive_detail", values.iter().map(|value| [key.into(), value.into()]))?;
    }
    let scores = scores.iter().map(|(name, &value)| [name.into(), value.into()]);
    Ok(run.insert("proactive_score", scores)?)
}
