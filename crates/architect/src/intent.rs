//! What an agent means to do, say or think.

use std::collections::BTreeMap;

use lifeworld_core::Name;
use lifeworld_formats::{Problem, quoted, yaml};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::Error;

/// What an agent of a scene means to do, say or think.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Intent {
    #[serde(rename = "type")]
    pub kind: IntentType,
    pub actor_id: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    pub target_ids: Vec<String>,
    /// Free text, which those who perceive the intent remember.
    #[serde(default, deserialize_with = "null_as_empty")]
    pub content: String,
    /// A map, or a list of words and `name=value` pairs.
    #[serde(default, deserialize_with = "modifiers", skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "Option<Modifiers>")]
    pub modifiers: BTreeMap<String, String>,
    /// move, take, drop, give, set, wait, or one that a validator adds. An action without one
    /// goes to the judge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verb: Option<String>,
}

/// Only an action is validated, and only an action changes anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IntentType {
    Action,
    Dialogue,
    Monologue,
    Thought,
}

impl IntentType {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Action => "action",
            Self::Dialogue => "dialogue",
            Self::Monologue => "monologue",
            Self::Thought => "thought",
        }
    }
}

const MOST_PARTS: usize = 64;
/// Well under the limit on a name, since a modifier may become part of a claim.
const LONGEST_PART: usize = 16_384;

impl Intent {
    /// An intent in free text.
    pub fn new(kind: IntentType, actor: &str, content: &str) -> Self {
        let (actor_id, content) = (actor.to_owned(), content.to_owned());
        Self {
            kind,
            actor_id,
            target_ids: Vec::new(),
            content,
            modifiers: BTreeMap::new(),
            verb: None,
        }
    }

    /// An action with a verb, which rules alone can judge.
    pub fn action(actor: &str, verb: &str, targets: &[&str]) -> Self {
        let target_ids = targets.iter().map(|target| (*target).to_owned()).collect();
        Self { verb: Some(verb.to_owned()), target_ids, ..Self::new(IntentType::Action, actor, "") }
    }

    /// Adds a modifier, which is a word or a `name=value` pair.
    #[must_use]
    pub fn with(mut self, modifier: &str) -> Self {
        self.modifiers.extend([pair(modifier)]);
        self
    }

    /// From JSON or YAML, with a warning for each unknown key.
    #[doc(hidden)]
    pub fn parse(file: &str, text: &str) -> Result<(Self, Vec<Problem>), Problem> {
        const KEYS: [&str; 6] = ["type", "actorId", "targetIds", "content", "modifiers", "verb"];
        let node = yaml::parse(file, text)?;
        let warnings = node.unknown_keys(file, &KEYS);
        match node.read(file) {
            Ok(intent) => Ok((intent, warnings)),
            Err(mut problem) => {
                let example =
                    r#"{"type": "action", "actorId": "a", "verb": "take", "targetIds": ["key"]}"#;
                let hint = warnings
                    .first()
                    .map_or(format!("one looks like {example}"), |it| it.message.clone());
                problem.message = format!("not an intent: {}; {hint}", problem.message);
                Err(problem)
            }
        }
    }

    /// With every name in the form in which the ledger compares it.
    pub(crate) fn normalised(&self) -> Result<Self, Error> {
        if self.target_ids.len().max(self.modifiers.len()) > MOST_PARTS {
            return Err(Error::Input(format!(
                "an intent may have {MOST_PARTS} targets and modifiers at most"
            )));
        }
        let name = |field: &str, text: &str| match Name::new(text) {
            Ok(name) if name.len() <= LONGEST_PART => Ok(name.to_string()),
            Ok(_) => Err(Error::Input(format!(
                "the intent's {field} is longer than {LONGEST_PART} bytes"
            ))),
            Err(cause) => {
                Err(Error::Input(format!("the intent's {field} {}: {cause}", quoted(text))))
            }
        };
        let optional = |field, text: &str| {
            if text.trim().is_empty() { Ok(String::new()) } else { name(field, text) }
        };
        let modifier = |(key, value): (&String, &String)| {
            Ok((name("modifier", key)?, optional("modifier", value)?))
        };
        let verb = optional("verb", self.verb.as_deref().unwrap_or_default())?.to_lowercase();
        Ok(Self {
            kind: self.kind,
            actor_id: name("actorId", &self.actor_id)?,
            target_ids: self
                .target_ids
                .iter()
                .map(|it| name("target", it))
                .collect::<Result<_, _>>()?,
            content: optional("content", &self.content)?,
            modifiers: self.modifiers.iter().map(modifier).collect::<Result<_, Error>>()?,
            verb: (!verb.is_empty()).then_some(verb),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "modifiers must be a list of words or a map")]
enum Modifiers {
    List(Vec<String>),
    Map(BTreeMap<String, Value>),
}

fn pair(modifier: &str) -> (String, String) {
    let (name, value) = modifier.split_once('=').unwrap_or((modifier, ""));
    (name.to_owned(), value.to_owned())
}

pub(crate) fn modifiers<'de, D: Deserializer<'de>>(
    from: D,
) -> Result<BTreeMap<String, String>, D::Error> {
    let text = |value| match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    };
    Ok(match Option::deserialize(from)? {
        Some(Modifiers::List(words)) => words.iter().map(|word| pair(word)).collect(),
        Some(Modifiers::Map(map)) => {
            map.into_iter().map(|(name, value)| (name, text(value))).collect()
        }
        None => BTreeMap::new(),
    })
}

fn null_as_empty<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    from: D,
) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modifiers_are_a_list_or_a_map() {
        let expected = Intent::action("a", "wait", &[]).with("minutes=5").with("idly");
        for modifiers in [r#"["minutes=5", "idly"]"#, "{minutes: 5, idly: }"] {
            let text = format!(
                "{{type: action, actorId: ' a', verb: Wait, targetIds: null, modifiers: {modifiers}}}"
            );
            assert_eq!(Intent::parse("f", &text).unwrap().0.normalised().unwrap(), expected);
        }
    }

    #[test]
    fn a_misspelt_key_is_pointed_out() {
        let problem = Intent::parse("f", r#"{"type": "thought", "actor": "a"}"#).unwrap_err();
        assert!(problem.message.ends_with(r#"did you mean "actorId"?"#), "{problem}");
        let (_, warnings) = Intent::parse("f", "{type: action, actorId: a, targets: [b]}").unwrap();
        assert!(warnings[0].message.starts_with(r#"unknown key "targets""#));
    }
}
