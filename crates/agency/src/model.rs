//! A language model behind the chat API of OpenAI, which Ollama and llama.cpp also speak.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use lifeworld::{ErrorKind, LanguageModel, ModelQuestion};
use serde_json::{Value, json};

use crate::http::{Failure, Request, Url, both_forms};
use crate::{Error, Result};

const ROUTE: &str = "/chat/completions";
/// A model's thinking counts too.
const MOST_TOKENS: u32 = 16_384;
/// What servers call that limit, in the order of trying. Ollama ignores the second without a word,
/// and OpenAI's reasoning models refuse the first.
const LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// A shorter value in the URL's query, as in `v=1`, is no secret.
const SHORTEST_KEY: usize = 6;
const LONGEST_COMPLAINT: usize = 300;

/// One model on one server, for [`lifeworld::World::set_language_model`].
#[derive(Clone)]
pub struct ModelClient {
    name: String,
    url: String,
    key: Option<String>,
    timeout: Duration,
    refused: Arc<Refused>,
}

/// The parameters that the server has refused, which are not sent again.
#[derive(Default)]
struct Refused {
    /// How many of [`LIMITS`].
    limits: AtomicUsize,
    temperature: AtomicBool,
}

impl ModelClient {
    /// `url` is the API's base, such as `http://localhost:11434/v1`. Nothing is sent yet.
    pub fn new(url: &str, name: &str) -> Result<Self> {
        let refused = |message: String| Error::new(ErrorKind::Input, message);
        if name.trim().is_empty() {
            return Err(refused("the model's name is empty".to_owned()));
        }
        let url = Url::split(url);
        let base = url.path.trim_end_matches('/').trim_end_matches(ROUTE);
        let url = url.with(&format!("{base}{ROUTE}"), "");
        Request::get(&url).check().map_err(|cause| refused(format!("the model's URL: {cause}")))?;
        let (name, timeout) = (name.trim().to_owned(), Duration::from_mins(2));
        Ok(Self { name, url, key: None, timeout, refused: Arc::default() })
    }

    /// Sent as a bearer token, and never shown.
    #[must_use]
    pub fn key(self, key: &str) -> Self {
        Self { key: Some(key.trim().to_owned()).filter(|key| !key.is_empty()), ..self }
    }

    /// For one whole answer. Two minutes, by default.
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sends `question` with as many of the optional parameters as the server takes.
    fn ask(&self, question: &Value) -> Result<Value, Failure> {
        loop {
            let limits = self.refused.limits.load(Relaxed);
            let limit = LIMITS.get(limits).copied();
            let temperature =
                Some("temperature").filter(|_| !self.refused.temperature.load(Relaxed));
            let mut body = question.clone();
            limit.inspect(|name| body[name] = MOST_TOKENS.into());
            temperature.inspect(|name| body[name] = 0.into());
            let mut request = Request::post(&self.url, &body).timeout(self.timeout);
            if let Some(key) = &self.key {
                request = request.header("authorization", &format!("Bearer {key}"));
            }
            match request.json() {
                Err(failure) if limit.is_some_and(|name| blames(&failure, name)) => {
                    self.refused.limits.fetch_max(limits + 1, Relaxed);
                }
                // The server's own limit is what its context has left.
                Err(failure) if limit.is_some() && is_past_the_context(&failure) => {
                    self.refused.limits.store(LIMITS.len(), Relaxed);
                }
                Err(failure) if temperature.is_some_and(|name| blames(&failure, name)) => {
                    self.refused.temperature.store(true, Relaxed);
                }
                outcome => return outcome,
            }
        }
    }

    fn complaint(&self, failure: &Failure) -> String {
        // Some servers quote part of a key that they refuse.
        if failure.status == Some(401) {
            return format!("{failure}; check the key");
        }
        self.quoting(&failure.message, failure.body.as_ref().and_then(error_message))
    }

    /// Adds the server's own words, unless they repeat a secret.
    fn quoting(&self, what: &str, said: Option<&str>) -> String {
        let url = Url::split(&self.url);
        let values = url.parameters().filter(|it| it.1.len() >= SHORTEST_KEY);
        let values = values.flat_map(|(_, value)| both_forms(value));
        let mut secrets = values.chain(url.passwords()).chain(self.key.clone());
        match said.filter(|said| !secrets.any(|it| !it.is_empty() && said.contains(&it))) {
            Some(said) => {
                format!("{what}: {:?}", String::from_iter(said.chars().take(LONGEST_COMPLAINT)))
            }
            None => what.to_owned(),
        }
    }

    fn read_answer(&self, reply: &Value) -> Result<Value, String> {
        let choice = &reply["choices"][0];
        let message = &choice["message"];
        if let Some(refusal) = message["refusal"].as_str().filter(|it| !it.is_empty()) {
            return Err(self.quoting("it refused", Some(refusal)));
        }
        let content = match (choice["finish_reason"].as_str(), message["content"].as_str()) {
            (Some("length"), _) => Err("it ran out of tokens before it had finished"),
            (Some("content_filter"), _) => Err("the service's content filter stopped it"),
            (_, content) => content.ok_or("the reply holds no chat message"),
        };
        let content = content.map_err(|what| self.quoting(what, error_message(reply)))?;
        // Some servers leave the model's reasoning in, with or without the tag that opens it.
        let after_thought = content.split_once("</think>").map_or(content, |(_, rest)| rest);
        serde_json::from_str(content)
            .or_else(|_| serde_json::from_str(after_thought))
            .map_err(|_| self.quoting("what it wrote is not JSON", Some(after_thought.trim())))
    }
}

impl LanguageModel for ModelClient {
    fn name(&self) -> &str {
        &self.name
    }

    fn answer(&self, question: &ModelQuestion) -> Result<Value, String> {
        let ModelQuestion { topic, instructions, context, schema, .. } = question;
        // Servers use `response_format` to steer the sampling, and do not show it to the model.
        let system = format!("{instructions}\nAnswer with JSON only, by this schema:\n{schema}");
        let body = json!({
            "model": self.name,
            "messages": [
                {"role": "system", "content": system},
                {"role": "user", "content": context.to_string()},
            ],
            "response_format": {"type": "json_schema", "json_schema": {"name": topic, "schema": schema}},
            "stream": false,
        });
        self.read_answer(&self.ask(&body).map_err(|failure| self.complaint(&failure))?)
    }
}

impl fmt::Debug for ModelClient {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("ModelClient").field("name", &self.name).finish_non_exhaustive()
    }
}

/// Whether the server refused the request for this parameter.
fn blames(failure: &Failure, name: &str) -> bool {
    let names_it = |body: &Value| match body["error"]["param"].as_str() {
        Some(parameter) => parameter == name,
        None => error_message(body).is_some_and(|message| message.contains(name)),
    };
    matches!(failure.status, Some(400 | 422)) && failure.body.as_ref().is_some_and(names_it)
}

fn is_past_the_context(failure: &Failure) -> bool {
    let message = failure.body.as_ref().and_then(error_message).unwrap_or_default();
    failure.status == Some(400) && message.contains("context length")
}

/// Servers differ in where they put it.
fn error_message(body: &Value) -> Option<&str> {
    let places = ["/error/message", "/error", "/0/error/message", "/message", "/detail"];
    places.into_iter().find_map(|place| body.pointer(place)?.as_str())
}
