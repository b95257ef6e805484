//! The block of context that a host adds to its prompt.

use std::collections::BTreeSet;

use easy_ext::ext;
use lifeworld_core::{
    Cardinality, ConflictMember, Name, Order as _, Predicate, Standing, Status, Time,
};
use lifeworld_kernel::Request;
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::keys::{Keys, statement_of};
use lifeworld_kernel::names::Mirrors;
use lifeworld_kernel::view::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use super::layout::{Line, Section, fill, written};
use super::{AssistantView, OpenLoop, loops};
use crate::planning::PlanningView;
use crate::recall::{ALL_TIME, Hit, Item, RecallView, spans, statement, terms};
use crate::time::RoutinesView;
use crate::{Error, GoalStatus, RecalledKind, Result, World};

const USUAL_BUDGET: usize = 2000;
const LONGEST_MESSAGE: usize = 1 << 20;
/// How many results are recalled for the message, and how many of the user's latest facts follow.
const MOST_RECALLED: usize = 30;
const MOST_LATEST: usize = 30;
/// Where the user has no known name, so many of the newest high-impact claims about anyone are read.
const MOST_VITAL_OF_ANYONE: usize = 15;
/// A moment with less of the best one's score is not worth its room.
const LEAST_SHARE: f64 = 0.5;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DecoratePrompt {
    /// For the host. It comes back unread.
    pub request_id: Option<String>,
    /// Whom the agent is talking to.
    pub user_id: Option<String>,
    /// What they said, by which facts are chosen.
    pub message: String,
    /// The goal that the agent is pursuing.
    pub goal_id: Option<String>,
    /// The steps of its plan.
    pub plan: Vec<String>,
    /// The skill that it is using.
    pub skill: Option<String>,
    /// The block is never longer than this. By default, 2000 besides the high-impact facts.
    pub max_chars: Option<usize>,
}

setters!(DecoratePrompt {
    message: String, plan: Vec<String>;
    some request_id: String, user_id: String, goal_id: String, skill: String, max_chars: usize
});

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PromptContext {
    pub request_id: Option<String>,
    /// Empty if there is nothing to tell, or no room.
    pub text: String,
    /// The ids of the facts that it lists.
    pub facts: Vec<String>,
    /// How many more lines there was no room for. A larger `max_chars` gives them.
    pub left_out: usize,
}

impl World {
    /// What [`Self::recall`] finds for a message, with the user's high-impact facts, open conflicts
    /// and loops, goals and insights, as text for a prompt.
    ///
    /// It is always masked: for the asking role or, if that is the owner, for the role `agent`.
    pub fn decorate_prompt(&self, request: &DecoratePrompt) -> Result<PromptContext> {
        if request.message.len() > LONGEST_MESSAGE {
            return Err(Error::input(format!(
                "the message is longer than {LONGEST_MESSAGE} bytes"
            )));
        }
        let view = self.searchable_view(Request::AS_AGENT)?;
        let user = request.user_id.as_deref().map(|text| view.user(text)).transpose()?;
        let audience = Audience::new(&view, user.as_ref())?;
        let results = view.conclude(&["distressed", "open_loop"])?;

        let mut agenda = read(&results, "distressed", |row| row.name(0))?
            .into_iter()
            .filter(|name| user.as_ref().is_none_or(|user| user == name))
            .map(|name| format!("{name} seems to be in distress. Do not raise heavy topics."))
            .collect::<Vec<_>>();
        agenda.extend(request.intentions(&view.goals_if_any()?));

        let owners = if user.is_some() { &audience.names[..] } else { &[] };
        let mut open = loops::listed(&results, "open_loop", owners)?;
        open.retain(|it| it.kind != "conflict" && audience.may_hear(&it.description));
        let said = terms(&request.message);
        open.sort_by_cached_key(|it| !terms(&it.description).iter().any(|it| said.contains(it)));

        let insights = crate::time::insights(&view)?;
        let has_insights = !insights.states.is_empty() || !insights.drifts.is_empty();
        let insights = insights.text.lines().filter_map(|line| line.strip_prefix("- "));
        let insights = insights.filter(|line| has_insights && audience.may_hear(line));

        let known = view.known(&audience, user.as_ref(), &request.message)?;
        let mut sections = [
            Section::new("Always bear in mind:", usize::MAX, known.vital),
            Section::new("Agenda:", 3, agenda),
            Section::new("Facts:", 4, known.facts),
            Section::new("Said or seen:", 2, known.moments),
            Section::new("Routines:", 1, known.routines),
            Section::new("In dispute, so rely on neither side:", 1, known.disputes),
            Section::new("Open loops:", 1, open.iter().map(|it| view.reminder(it))),
            Section::new("[TEMPORAL INSIGHTS]", 1, insights.map(str::to_owned)),
            Section::new(
                "Not shared with you:",
                1,
                view.unshared_areas().into_iter().chain(audience.hint()),
            ),
        ];
        let budget = request.max_chars.unwrap_or(USUAL_BUDGET + sections[0].length());
        // The last section's first line is the same in every block, and so goes in second.
        fill(&mut sections, budget, &[0, 8]);
        Ok(PromptContext {
            request_id: request.request_id.clone(),
            text: written(&sections),
            facts: sections.iter().flat_map(Section::kept_facts).collect(),
            left_out: sections.iter().map(Section::left_out).sum(),
        })
    }
}

impl DecoratePrompt {
    fn intentions(&self, goals: &[GoalStatus]) -> Vec<String> {
        let named = |id: &str| {
            let goal = goals.iter().find(|goal| goal.id == id);
            let description = goal.and_then(|goal| goal.description.as_ref());
            description.map_or_else(|| id.to_owned(), |description| format!("{id} ({description})"))
        };
        let mut lines =
            Vec::from_iter(self.goal_id.iter().map(|id| format!("Goal: {}", named(id))));
        lines.extend((!self.plan.is_empty()).then(|| format!("Plan: {}", self.plan.join("; "))));
        lines.extend(self.skill.iter().map(|skill| format!("Skill: {skill}")));
        let violated = goals.iter().filter(|goal| goal.violated);
        lines.extend(
            violated.map(|it| format!("Unmet: {}: {}", named(&it.id), it.reasons.join("; "))),
        );
        lines
    }
}

/// The lines that come from memory, each section's most important first.
#[derive(Default)]
struct Known {
    vital: Vec<Line>,
    facts: Vec<Line>,
    moments: Vec<Line>,
    routines: Vec<Line>,
    disputes: Vec<Line>,
}

#[ext]
impl View<'_> {
    fn known(&self, audience: &Audience, user: Option<&Name>, message: &str) -> Result<Known> {
        let admits = &|item: &Item| audience.admits(self, item);
        let declared = |wanted: fn(&Predicate) -> bool| {
            let declared = self.setup.ontology.predicates.iter().filter(|it| wanted(it.1));
            Vec::from_iter(declared.map(|it| it.0))
        };
        let high_impact = declared(Predicate::is_high_impact);
        let mut vital = self.vital_facts(audience, &high_impact)?;
        if audience.is_nameless() {
            vital.extend(self.standing_facts(audience, &[], &high_impact, MOST_VITAL_OF_ANYONE)?);
        }
        let vital_count = vital.len();
        let mut hits = vital;
        hits.extend(self.recall(message, user, ALL_TIME, MOST_RECALLED, admits)?);
        // Then who the user is, whatever they said.
        if !audience.names.is_empty() || message.trim().is_empty() {
            let is_lasting = |it: &Predicate| {
                it.cardinality() != Cardinality::Many && it.half_life_days() >= 365.0
            };
            hits.extend(self.standing_facts(
                audience,
                &audience.names,
                &declared(is_lasting),
                MOST_LATEST,
            )?);
            hits.extend(self.standing_facts(audience, &audience.names, &[], MOST_LATEST)?);
            let kept = self.routines()?.into_iter().filter(|it| it.status != "stopped");
            let theirs = kept.filter(|it| {
                audience.names.is_empty() || audience.is_user(&Name::trusted(&*it.subject))
            });
            hits.extend(theirs.map(|it| Hit::of_routine(self, &it)));
        }

        let is_moment =
            |it: &Hit| matches!(it.result.kind, RecalledKind::Event | RecalledKind::Turn);
        let least =
            hits.iter().find(|it| is_moment(it)).map_or(0.0, |it| LEAST_SHARE * it.result.score);
        hits.retain(|it| !is_moment(it) || it.result.score >= least);

        let (mut known, mut seen, mut disputes) =
            (Known::default(), BTreeSet::new(), BTreeSet::new());
        for (place, hit) in hits.iter().enumerate().filter(|it| seen.insert(&it.1.result.id)) {
            let lines = match (hit.result.kind, &hit.fact) {
                (_, Some(fact)) if fact.contested && fact.covers(self.now) => {
                    for dispute in self.disputes(fact)? {
                        if !disputes.insert(dispute.clone()) {
                            continue;
                        }
                        if place < vital_count {
                            known.vital.push(format!("In dispute: {dispute}").into());
                        } else {
                            known.disputes.push(dispute.into());
                        }
                    }
                    continue;
                }
                (_, Some(fact))
                    if matches!(fact.status(self.now), Status::Superseded | Status::Hypothesis) =>
                {
                    continue;
                }
                // It is listed as an open loop.
                (RecalledKind::Commitment, _) if !hit.result.ended => continue,
                (RecalledKind::Routine, _) if !audience.may_hear(&hit.result.text) => continue,
                (RecalledKind::Routine, _) => &mut known.routines,
                (RecalledKind::Event | RecalledKind::Turn, _) => &mut known.moments,
                _ if place < vital_count => &mut known.vital,
                _ => &mut known.facts,
            };
            let text = match hit.remarks.join(", ") {
                remarks if remarks.is_empty() => hit.result.text.clone(),
                remarks => format!("{} ({remarks})", hit.result.text),
            };
            lines.push(Line { text, fact: hit.fact.as_ref().map(|_| hit.result.id.clone()) });
        }
        Ok(known)
    }

    /// All that holds of the user under `predicates`, now or later, the last observed first.
    fn vital_facts(&self, audience: &Audience, predicates: &[&Name]) -> Result<Vec<Hit>> {
        let (keys, mut facts) = (Keys::new(self)?, Vec::new());
        for subject in BTreeSet::from_iter(audience.names.iter().map(|it| keys.name(it))) {
            for predicate in predicates {
                facts.extend(self.facts_since(&subject, predicate, self.now.plus(1))?);
            }
        }
        facts.retain(|it| it.standing == Standing::Believed && !it.negated);
        facts.order_by_key(|it| std::cmp::Reverse(it.last_observed));
        let (mut mirrors, mut seen, mut hits) = (Mirrors::new(&keys), BTreeSet::new(), Vec::new());
        for (subject, predicate, object, _) in facts.iter().map(statement_of) {
            // A relation is told the way round that it was written, as `recall` tells it.
            let statement = match keys.ontology.inverse(&predicate) {
                Some(inverse) if mirrors.is_image(&subject, &predicate, &object)? => {
                    (object, inverse.clone(), subject, false)
                }
                _ => (subject, predicate, object, false),
            };
            if seen.insert(statement.clone()) {
                for fact in spans(self, &statement, Some(self.now))?
                    .iter()
                    .filter(|it| it.valid_to > self.now)
                {
                    hits.push(Hit::of_fact(self, fact, &[])?);
                }
            }
        }
        Ok(hits)
    }

    /// What holds now or is to come, from the newest claims about `names` under `predicates`. An empty
    /// list stands for any.
    fn standing_facts(
        &self,
        audience: &Audience,
        names: &[Name],
        predicates: &[&Name],
        most: usize,
    ) -> Result<Vec<Hit>> {
        let admits = &|item: &Item| audience.admits(self, item);
        let (merges, mut seen, mut hits) = (self.merges()?, BTreeSet::new(), Vec::new());
        for stored in self.latest_claims(names, predicates, most, admits)? {
            let statement = statement(self, &merges, &stored.claim);
            let is_users = names.is_empty()
                || [&statement.0, &statement.2].iter().any(|it| audience.is_user(it));
            // A denial is worth its room only when it comes up.
            if is_users && !statement.3 && seen.insert(statement.clone()) {
                let spans = spans(self, &statement, Some(self.now))?;
                for fact in spans.iter().filter(|it| it.valid_to > self.now) {
                    hits.push(Hit::of_fact(self, fact, &[&stored])?);
                }
            }
        }
        Ok(hits)
    }

    /// The sides of the conflicts that `fact` is in: one line for each party that has any.
    fn disputes(&self, fact: &lifeworld_core::Fact) -> Result<Vec<String>> {
        let (own, mut lines) = (statement_of(fact), Vec::new());
        let turned = self.turned(&own);
        for (subject, predicate, object, _) in [&own].into_iter().chain(&turned) {
            let mut members = Vec::new();
            for rival in self.setup.ontology.rival_group(predicate) {
                members.extend(self.conflict_members(Some(subject), Some(&rival))?);
            }
            let is_open = |it: &ConflictMember| it.valid_from <= self.now && self.now < it.valid_to;
            members.retain(|it| is_open(it) && !self.is_mirror_image(it));
            let met =
                members.iter().filter(|it| it.predicate == *predicate && it.object == *object);
            let groups = BTreeSet::from_iter(met.map(|it| it.group().finish()));
            let sides =
                members.iter().filter(|it| groups.contains(&it.group().finish())).map(|it| {
                    crate::Statement::new(&*it.subject, &*it.predicate, &*it.object)
                        .negated(it.negated)
                        .to_string()
                });
            let sides = Vec::from_iter(BTreeSet::from_iter(sides));
            lines.extend((!sides.is_empty()).then(|| sides.join(", or ")));
        }
        Ok(lines)
    }

    /// It depends on the ontology and the role's consents alone, and not on what is stored.
    fn unshared_areas(&self) -> Option<String> {
        let ontology = &self.setup.ontology;
        let hidden =
            ontology.predicates.iter().filter(|it| !self.mask.shows_predicate(it.0, ontology));
        let areas =
            Vec::from_iter(BTreeSet::from_iter(hidden.filter_map(|it| it.1.life_area.as_deref())));
        (!areas.is_empty()).then(|| {
            format!(
                "Anything sensitive that others recorded on {}. If it matters, ask the user.",
                areas.join(", ")
            )
        })
    }

    fn reminder(&self, it: &OpenLoop) -> String {
        let owner = it.owner.as_ref().map_or_else(String::new, |owner| format!("{owner}: "));
        let when = it.due.map_or_else(String::new, |due: Time| {
            let lateness = if it.urgency == "overdue" { "overdue since" } else { "due" };
            format!(" ({lateness} {})", self.setup.zone.describe(due))
        });
        format!("{owner}{}{when}", it.description)
    }
}
