//! A language model as the judge of a scene.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{LanguageModel, ModelQuestion};
use crate::{Act, Intent, Judge, JudgeQuestion, JudgeTopic, Result, SceneQuery, Verdict, World};
use lifeworld_kernel::Request;

const TURNS_RECALLED: usize = 10;

struct ModelJudge<'w> {
    world: &'w World,
    model: &'w dyn LanguageModel,
    request: &'w Act,
}

impl Judge for ModelJudge<'_> {
    fn answer(&self, question: &JudgeQuestion) -> Result<Value, String> {
        let (topic, turns) = match question.topic {
            JudgeTopic::Duration => ("duration", 0),
            JudgeTopic::Alias => ("alias", 0),
            _ => ("ruling", TURNS_RECALLED),
        };
        // The validators go on seeing all that the caller sees. Only what is sent is masked.
        let query = SceneQuery::default().turns(turns);
        let view = self.world.session.view_for(Request::AS_AGENT);
        let scene = view
            .and_then(|view| crate::scenes::look(&view, &query))
            .map_err(|it| it.to_string())?;
        let mut context = question.context.clone();
        if question.topic == JudgeTopic::Alias {
            let mut looks = scene.entities.iter().map(|entity| {
                let public = entity.attributes.iter().filter(|it| it.public);
                json!(BTreeMap::from_iter(public.map(|it| (&it.name, &it.value))))
            });
            if !looks.any(|it| it == context["attributes"]) {
                return Err("some of the stranger's looks are hidden from the model".to_owned());
            }
        } else {
            context["scene"] = serde_json::to_value(scene).map_err(|cause| cause.to_string())?;
        }
        let (instructions, schema) = (question.instructions, question.schema.clone());
        ModelQuestion { topic, instructions, context, schema }.ask(self.model)
    }

    fn answers(&self, topic: JudgeTopic) -> bool {
        match topic {
            JudgeTopic::Duration => self.request.judge_durations,
            JudgeTopic::Alias => self.request.judge_aliases,
            _ => topic == JudgeTopic::Action,
        }
    }
}

impl World {
    /// Like [`World::act_with_judge`], with the [language model](Self::set_language_model) as the
    /// judge. If there is none and the request does not ask for one, it is [`World::act`].
    pub fn act_with_model(&self, intent: &Intent, request: &Act) -> Result<Verdict> {
        if !self.has_language_model() && !request.judge_durations && !request.judge_aliases {
            return self.act(intent, request);
        }
        let judge = ModelJudge { world: self, model: &**self.model()?, request };
        self.act_with_judge(intent, request, &judge)
    }
}
