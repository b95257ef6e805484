//! What a language model is to a world.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::schema;
use crate::{Error, ErrorKind, Result, World};

/// Answers questions in JSON. The crate `lifeworld-agency` has one for OpenAI-compatible servers.
pub trait LanguageModel: Send + Sync {
    /// What it proposes has the source `model:` and this name.
    fn name(&self) -> &str;

    /// JSON that should fit the question's schema, or why there is no answer. The caller checks it.
    fn answer(&self, question: &ModelQuestion) -> Result<Value, String>;
}

/// All that a [`LanguageModel`] is told for one answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelQuestion {
    /// `narration`, `claims`, `advice`, `ruling`, `duration` or `alias`.
    pub topic: &'static str,
    pub instructions: &'static str,
    /// What the question is about, masked.
    pub context: Value,
    /// The JSON Schema of the answer.
    pub schema: Value,
}

impl ModelQuestion {
    /// The answer, not yet checked.
    pub(super) fn ask(&self, model: &dyn LanguageModel) -> Result<Value, String> {
        let mut answer = model.answer(self)?;
        schema::drop_optional_nulls(&mut answer, &self.schema);
        Ok(answer)
    }

    pub(super) fn put<T: DeserializeOwned>(&self, model: &dyn LanguageModel) -> Result<T> {
        let failed = |what: &str, cause: String| {
            Error::new(ErrorKind::Model, format!("the model {:?} {what}: {cause}", model.name()))
        };
        let answer = self.ask(model).map_err(|cause| failed("gave no answer", cause))?;
        schema::check(&answer, &self.schema, "the answer")
            .and_then(|()| serde_json::from_value(answer).map_err(|cause| cause.to_string()))
            .map_err(|cause| failed("did not keep to the schema", cause))
    }
}

impl World {
    /// Everything sent to it is masked for the asking role or, if that is the owner, for the role `agent`.
    pub fn set_language_model(&mut self, model: Arc<dyn LanguageModel>) {
        self.language_model = Some(model);
    }

    pub fn has_language_model(&self) -> bool {
        self.language_model.is_some()
    }

    pub(super) fn model(&self) -> Result<&Arc<dyn LanguageModel>> {
        self.language_model.as_ref().ok_or_else(|| {
            Error::input("this needs a language model; name one with --llm and --llm-url")
        })
    }
}
