//! Judging an intent, and keeping what it changes.

use easy_ext::ext;
use lifeworld_architect::{
    Architect, Author, Decision, Intent, Judge, Noise, Stage, Story, Validator, Verdict,
};
use lifeworld_kernel::view::View;
use lifeworld_kernel::write::Writer;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ScenesView;
use super::validators::ValidatorsView;
use crate::{Error, Result, World};

/// How to judge an intent.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Act {
    /// Go ahead despite the objections of soft validators. Hard ones never yield.
    #[serde(rename = "override")]
    pub override_objections: bool,
    pub noise: Noise,
    /// Have the language model say how long an action with a verb takes.
    pub judge_durations: bool,
    /// Have the language model word what an agent calls a stranger.
    pub judge_aliases: bool,
}

setters!(Act {
    override_objections: bool,
    noise: Noise,
    judge_durations: bool,
    judge_aliases: bool
});

/// Everything in the ledger that a verdict depends on, other than what validators read outside
/// the scene.
#[derive(PartialEq)]
struct Situation {
    stage: Stage,
    story: Story,
    validators: Vec<Validator>,
}

impl World {
    /// Judges an intent by the rules, and applies its deltas in one transaction if it is valid.
    /// An action with no verb is refused; see [`World::act_with_judge`].
    pub fn act(&self, intent: &Intent, request: &Act) -> Result<Verdict> {
        self.act_alone(intent, request, None)
    }

    /// Like [`World::act`], with a judge for what rules cannot tell. Its answers are held to their
    /// schema and then to the same validators.
    pub fn act_with_judge(
        &self,
        intent: &Intent,
        request: &Act,
        judge: &dyn Judge,
    ) -> Result<Verdict> {
        // A judge may be slow, so it is first heard without keeping other writers waiting.
        let (seen, decision) = self.view()?.hear_intent(intent, request, Some(judge))?;
        if decision.outcome.is_none() {
            return Ok(decision.verdict);
        }
        let kept = self.write(|writer| match writer.view()?.situation()? == seen {
            true => writer.keep_turn(&seen.stage, decision).map(Some),
            false => Ok(None),
        })?;
        kept.map_or_else(|| self.act_alone(intent, request, Some(judge)), Ok)
    }

    /// Reads and writes under one lock, so that two intents never see the same state.
    fn act_alone(
        &self,
        intent: &Intent,
        request: &Act,
        judge: Option<&dyn Judge>,
    ) -> Result<Verdict> {
        self.write(|writer| {
            let (seen, decision) = writer.view()?.hear_intent(intent, request, judge)?;
            writer.keep_turn(&seen.stage, decision)
        })
    }
}

#[ext]
impl View<'_> {
    fn situation(&self) -> Result<Situation> {
        Ok(Situation {
            stage: self.stage(None)?,
            story: self.story()?,
            validators: self.validators()?,
        })
    }

    fn hear_intent(
        &self,
        intent: &Intent,
        request: &Act,
        judge: Option<&dyn Judge>,
    ) -> Result<(Situation, Decision)> {
        let seen = self.situation()?;
        let mut decision = self.with_rulebook(|rules| {
            let (noise, is_confirmed) = (request.noise, request.override_objections);
            Architect { rules, story: &seen.story, judge, noise, is_confirmed }
                .decide(&seen.stage, intent)
        })?;
        let Verdict { proposed_validators, warnings, .. } = &mut decision.verdict;
        proposed_validators.retain(|proposal| {
            let checked = match seen.validators.iter().any(|it| it.name == proposal.name) {
                true => Err(format!("it has the name of a loaded one, {}", proposal.name)),
                false => Author::Judge
                    .check(proposal, &seen.validators, &self.setup.installed, &self.setup.zone)
                    .map_err(|cause| cause.to_string()),
            };
            checked
                .map_err(|cause| {
                    warnings.push(format!("the judge's validator was dropped: {cause}"))
                })
                .is_ok()
        });
        Ok((seen, decision))
    }
}

#[ext]
impl Writer<'_> {
    fn keep_turn(&mut self, before: &Stage, decision: Decision) -> Result<Verdict> {
        if let Some((turn, after)) = &decision.outcome {
            let claims = before.claims_for(after, &turn.event());
            let claims = claims.map_err(|cause| {
                Error::input(format!("an effect's value cannot be kept: {cause}"))
            })?;
            self.add(turn)?;
            self.add_claims(&claims)?;
        }
        Ok(decision.verdict)
    }
}
