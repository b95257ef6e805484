//! Finding prices, metrics and the user's state in conversation.
//!
//! A missed value is better than a false one. Patterns say what a statement of a value looks like,
//! and guards, which apply to every pattern, drop text that states nothing about the present.

mod guards;
mod stock;

use lifeworld_core::Name;
use regex::{Captures, Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

pub use self::stock::stock_patterns;

/// Longer text is a document or a log, not a message.
pub const LONGEST_TEXT: usize = 1 << 20;

/// What `{number}` stands for in a pattern. [`guards::ends_cleanly`] checks what follows it.
const NUMBER: &str = r"(?:[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+)(?:\.[0-9]+)?";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    /// A regular expression with a group `value`, and a group `entity` unless one is given.
    pub pattern: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entity: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub observation_type: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub life_area: Option<Name>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sensitive: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("pattern {pattern:?}: {cause}")]
pub struct PatternError {
    pattern: String,
    cause: String,
}

#[derive(Debug)]
pub struct Extracted<'a> {
    pub entity: Name,
    /// As written.
    pub value: &'a str,
    pub pattern: &'a Pattern,
}

pub struct Extractor(Vec<(Pattern, Regex)>);

impl Extractor {
    /// Where two patterns match one value, the earlier has it.
    pub fn new(patterns: impl IntoIterator<Item = Pattern>) -> Result<Self, PatternError> {
        let compiled = patterns.into_iter().map(|pattern| match compile(&pattern) {
            Ok(regex) => Ok((pattern, regex)),
            Err(cause) => Err(PatternError { pattern: pattern.pattern, cause }),
        });
        compiled.collect::<Result<_, _>>().map(Self)
    }

    /// In the order of the text. Of several values for one entity, only the last is current.
    pub fn extract<'a>(&'a self, text: &'a str) -> Vec<Extracted<'a>> {
        let mut found: Vec<_> = guards::statements(text).flat_map(|one| self.within(one)).collect();
        let mut seen = std::collections::BTreeSet::new();
        found.reverse();
        found.retain(|one| seen.insert((one.entity.clone(), &one.pattern.observation_type)));
        found.reverse();
        found
    }

    fn within<'a>(&'a self, sentence: &'a str) -> Vec<Extracted<'a>> {
        let mut by_place = std::collections::BTreeMap::new();
        for (pattern, regex) in &self.0 {
            for groups in regex.captures_iter(sentence) {
                if let Some((place, one)) = accept(pattern, &groups, sentence) {
                    by_place.entry(place).or_insert(one);
                }
            }
        }
        by_place.into_values().collect()
    }
}

fn compile(pattern: &Pattern) -> Result<Regex, String> {
    let source = pattern.pattern.replace("{number}", NUMBER);
    let regex = RegexBuilder::new(&source).build().map_err(|error| error.to_string())?;
    let has = |group| regex.capture_names().any(|name| name == Some(group));
    if !has("value") {
        return Err("it needs a group (?<value>…)".into());
    }
    if !has("entity") && pattern.entity.is_none() {
        return Err("it needs a group (?<entity>…), or an `entity` beside it".into());
    }
    Ok(regex)
}

fn accept<'a>(
    pattern: &'a Pattern,
    groups: &Captures<'a>,
    sentence: &str,
) -> Option<(usize, Extracted<'a>)> {
    let (whole, value) = (groups.get(0)?, groups.name("value").filter(|it| !it.is_empty())?);
    let entity = match &pattern.entity {
        Some(entity) => entity.clone(),
        None => Name::new(groups.name("entity")?.as_str()).ok()?,
    };
    let is_sound = guards::starts_cleanly(&sentence[..whole.start()])
        && guards::ends_cleanly(&sentence[value.end()..])
        && !(pattern.entity.is_none() && guards::is_common_capitals(&entity));
    is_sound.then_some((value.start(), Extracted { entity, value: value.as_str(), pattern }))
}

#[cfg(test)]
mod tests;
