//! From an intent to its verdict: the judge if there is no verb, then validators, noise and deltas.

use std::collections::BTreeMap;

use lifeworld_core::Order as _;
use serde_json::json;

use crate::hearing::{Hearing, Plea, Rulebook};
use crate::judge::{self, Ruling};
use crate::noise::Dice;
use crate::{
    Delta, Error, Intent, IntentType, Judge, JudgeTopic, Noise, Scene, Stage, Story, Turn, Verdict,
    generators,
};

/// How many whims or mishaps are tried before giving up on one that the hard rules allow.
const MOST_THROWS: usize = 8;

pub struct Architect<'a, 'r> {
    pub rules: Rulebook<'r>,
    pub story: &'a Story,
    pub judge: Option<&'a dyn Judge>,
    pub noise: Noise,
    /// The actor has confirmed the intent, so objections do not stop it.
    pub is_confirmed: bool,
}

pub struct Decision {
    pub verdict: Verdict,
    /// For a valid verdict: its record, and the state that it leaves.
    pub outcome: Option<(Turn, Stage)>,
}

/// An action part of the way through its steps.
struct Progress {
    stage: Stage,
    verdict: Verdict,
    /// The minutes of the steps so far, and the last one's explanation.
    time: (u32, String),
    dice: Dice,
    is_overridden: bool,
}

impl Architect<'_, '_> {
    pub fn decide(&self, stage: &Stage, intent: &Intent) -> Result<Decision, Error> {
        self.noise.check()?;
        let intent = intent.normalised()?;
        let number = self.story.turns.last().map_or(1, |turn| turn.number + 1);
        let mut progress = Progress {
            stage: stage.clone(),
            verdict: Verdict::pending(stage.clock),
            time: (0, String::new()),
            dice: Dice::new(self.noise.seed, number, &intent),
            is_overridden: self.is_confirmed,
        };
        let is_valid = match intent.kind {
            IntentType::Action => self.act(&intent, &mut progress)?,
            _ => self.utter(&intent, &mut progress)?,
        };
        let Progress { stage: next, mut verdict, .. } = progress;
        if !is_valid {
            verdict.needs_confirmation =
                verdict.refusals.is_empty() && !verdict.objections.is_empty();
            verdict.reason = [&verdict.refusals[..], &verdict.objections].concat().join("; ");
            (verdict.deltas, verdict.witnesses, verdict.performed) = Default::default();
            return Ok(Decision { verdict, outcome: None });
        }
        verdict.witnesses.order();
        verdict.witnesses.dedup();
        let intent = verdict.performed.clone().unwrap_or(intent);
        let (witnesses, noise) = (verdict.witnesses.clone(), verdict.noise.clone());
        let turn = Turn { number, at: next.clock, intent, witnesses, noise };
        (verdict.is_valid, verdict.clock, verdict.event) =
            (true, next.clock, Some(turn.event().to_string()));
        Ok(Decision { verdict, outcome: Some((turn, next)) })
    }

    fn utter(
        &self,
        intent: &Intent,
        Progress { stage, verdict, .. }: &mut Progress,
    ) -> Result<bool, Error> {
        let hearing =
            self.rules.hear(stage, Plea { intent, is_overridden: false, mishap: None })?;
        verdict.witnesses = hearing.column("intent_witness")?;
        verdict.reason = format!("{} needs no validation", intent.kind.as_str());
        if verdict.witnesses.is_empty() {
            verdict
                .warnings
                .push(format!("there is no agent {}, so nobody remembers this", intent.actor_id));
        }
        Ok(true)
    }

    fn act(&self, intent: &Intent, progress: &mut Progress) -> Result<bool, Error> {
        progress.verdict.reason = "no rule stands against it".to_owned();
        let (mut steps, mut judged_time) = match intent.verb {
            Some(_) => (vec![intent.clone()], None),
            None => match self.ruling(intent, progress)? {
                Ok((steps, minutes)) => (steps, Some((minutes, progress.verdict.reason.clone()))),
                Err(reason) => {
                    progress.verdict.refusals.push(reason);
                    return Ok(false);
                }
            },
        };
        if progress.dice.comes_up("spontaneity", self.noise.spontaneity) {
            progress.is_overridden = true;
            progress
                .verdict
                .noise
                .push(format!("{} acts without a second thought", intent.actor_id));
            if let Some(whim) = self.whim(&steps[0], progress)? {
                progress
                    .verdict
                    .noise
                    .push(format!("{} does something else, on a whim", intent.actor_id));
                (steps, judged_time, progress.verdict.performed) =
                    (vec![whim.clone()], None, Some(whim));
            }
        }
        for (index, step) in steps.iter().enumerate() {
            if !self.step(step, index + 1 == steps.len(), progress)? {
                return Ok(false);
            }
        }
        let judged_time = judged_time.or_else(|| self.duration(&steps[0], progress));
        // The judge may take longer than the rules say, but never less.
        let by_rules = std::mem::take(&mut progress.time);
        let (minutes_to_advance, explanation) =
            judged_time.filter(|it| it.0 >= by_rules.0).unwrap_or(by_rules);
        let time = Delta::Time { minutes_to_advance, explanation };
        time.apply(&mut progress.stage);
        progress.verdict.deltas.insert(0, time);
        if progress.stage.clock.is_open() {
            progress.verdict.refusals.push("the clock cannot pass the year 9999".to_owned());
        }
        Ok(progress.verdict.refusals.is_empty())
    }

    /// The judge's steps, at least one, and minutes; or its reason to refuse.
    fn ruling(
        &self,
        intent: &Intent,
        progress: &mut Progress,
    ) -> Result<Result<(Vec<Intent>, u32), String>, Error> {
        let verbs = self.verbs(&progress.stage)?;
        let Some(judge) = self.judge_of(JudgeTopic::Action) else {
            return Ok(Err(format!(
                "an action with no verb needs a judge, and none is set up; give it a \"verb\" ({}), \
                 add a verb with a validator, or configure a language model",
                Vec::from_iter(verbs.into_keys()).join(", ")
            )));
        };
        let scene = Scene::objective(&progress.stage, self.story, 10);
        let ruling: Ruling =
            match judge::ask(judge, json!({"intent": intent, "scene": scene, "verbs": verbs})) {
                Ok(ruling) => ruling,
                Err(cause) => return Ok(Err(cause)),
            };
        progress.verdict.proposed_validators = ruling.validators;
        let reason = Some(ruling.reason).filter(|it| !it.trim().is_empty());
        progress.verdict.reason = reason.unwrap_or_else(|| "so the judge ruled".to_owned());
        if !ruling.is_valid {
            return Ok(Err(progress.verdict.reason.clone()));
        }
        let steps = ruling.steps.into_iter().map(|step| step.of(intent).normalised());
        Ok(match steps.collect::<Result<Vec<_>, _>>() {
            // Even an action that changes nothing must have an actor, and pass the validators.
            Ok(steps) if steps.is_empty() => {
                let idle = Intent {
                    content: intent.content.clone(),
                    ..Intent::action(&intent.actor_id, "wait", &[])
                };
                Ok((vec![idle], ruling.minutes_to_advance))
            }
            Ok(steps) => Ok((steps, ruling.minutes_to_advance)),
            Err(cause) => Err(format!("the judge's answer cannot be used: {cause}")),
        })
    }

    /// Each with the kinds of its targets.
    fn verbs(&self, stage: &Stage) -> Result<BTreeMap<String, Vec<String>>, Error> {
        let hearing = self.rules.ask(stage, &["verb", "verb_target"], |_| Ok(()))?;
        let mut verbs =
            BTreeMap::from_iter(hearing.column("verb")?.into_iter().map(|verb| (verb, Vec::new())));
        for [verb, position, kind] in hearing.rows("verb_target")? {
            verbs.entry(verb).and_modify(|targets| targets.push(format!("{position}: {kind}")));
        }
        Ok(verbs)
    }

    /// The first noise layer. An impossible intent stays refused, and does not become a whim.
    fn whim(&self, intent: &Intent, progress: &Progress) -> Result<Option<Intent>, Error> {
        if !progress.dice.comes_up("whim", self.noise.whim) {
            return Ok(None);
        }
        let hear = |intent: &Intent| {
            self.rules.hear(&progress.stage, Plea { intent, is_overridden: true, mishap: None })
        };
        let intended = hear(intent)?;
        let whims = if intended.is_valid() { intended.rows("whim")? } else { Vec::new() };
        for [verb, first, second] in progress.dice.shuffled(whims).iter().take(MOST_THROWS) {
            let targets =
                Vec::from_iter([first.as_str(), second].into_iter().filter(|it| !it.is_empty()));
            let whim = Intent::action(&intent.actor_id, verb, &targets);
            if (&whim.verb, &whim.target_ids) != (&intent.verb, &intent.target_ids)
                && hear(&whim)?.is_valid()
            {
                return Ok(Some(whim));
            }
        }
        Ok(None)
    }

    /// Judges one verb and applies its deltas, all but time. False if it does not go ahead.
    fn step(&self, intent: &Intent, is_last: bool, progress: &mut Progress) -> Result<bool, Error> {
        let plea = Plea { intent, is_overridden: progress.is_overridden, mishap: None };
        let mut hearing = self.rules.hear(&progress.stage, plea)?;
        progress.verdict.refusals.extend(hearing.column("intent_refused")?);
        progress.verdict.objections.extend(hearing.column("objection")?);
        if !hearing.is_valid() {
            return Ok(false);
        }
        if is_last && progress.dice.comes_up("mishap", self.noise.mishap) {
            match self.mishap(plea, hearing, progress)? {
                Some(changed) => hearing = changed,
                None => return Ok(false),
            }
        }
        let (minutes, explanation) = generators::time(&hearing)?;
        progress.time = (progress.time.0.saturating_add(minutes), explanation);
        progress.verdict.witnesses.extend(hearing.column("intent_witness")?);
        for generate in generators::CHANGES {
            let deltas = generate(&hearing, &progress.stage)?;
            progress.apply(deltas);
        }
        let aliases = generators::alias(&hearing, |target| self.alias(target, progress))?;
        progress.apply(aliases);
        Ok(true)
    }

    /// The second noise layer: the hearing with a mishap in it, or `None` if that fails the action.
    fn mishap<'h>(
        &'h self,
        plea: Plea,
        plain: Hearing<'h>,
        progress: &mut Progress,
    ) -> Result<Option<Hearing<'h>>, Error> {
        for [name, thing, description, fails] in
            progress.dice.shuffled(plain.rows("mishap")?).iter().take(MOST_THROWS)
        {
            if fails == "true" {
                progress.verdict.noise.push(description.clone());
                progress.verdict.refusals.push(description.clone());
                return Ok(None);
            }
            let changed =
                self.rules.hear(&progress.stage, Plea { mishap: Some([name, thing]), ..plea })?;
            if changed.is_valid() {
                progress.verdict.noise.push(description.clone());
                return Ok(Some(changed));
            }
        }
        Ok(Some(plain))
    }

    fn judge_of(&self, topic: JudgeTopic) -> Option<&dyn Judge> {
        self.judge.filter(|judge| judge.answers(topic))
    }

    fn duration(&self, intent: &Intent, progress: &mut Progress) -> Option<(u32, String)> {
        let judge = self.judge_of(JudgeTopic::Duration)?;
        let context =
            json!({"intent": intent, "scene": Scene::objective(&progress.stage, self.story, 0)});
        let answer = judge::ask::<judge::Duration>(judge, context)
            .map_err(|it| progress.verdict.warnings.push(it));
        answer.ok().map(|it| (it.minutes_to_advance, it.explanation))
    }

    fn alias(&self, target: &str, progress: &mut Progress) -> String {
        let stage = &progress.stage;
        let judged = self
            .judge_of(JudgeTopic::Alias)
            .filter(|_| stage.kind(target) == Some("agent"))
            .and_then(|judge| {
                let context =
                    json!({"attributes": BTreeMap::from_iter(stage.public_attributes(target))});
                judge::ask::<judge::Alias>(judge, context)
                    .map_err(|it| progress.verdict.warnings.push(it))
                    .ok()
            });
        judged.map_or_else(|| generators::description(stage, target), |it| it.alias.to_string())
    }
}

impl Progress {
    fn apply(&mut self, deltas: Vec<Delta>) {
        deltas.iter().for_each(|delta| delta.apply(&mut self.stage));
        self.verdict.deltas.extend(deltas);
    }
}
