//! Finding an entity's names inside longer text.

use lifeworld_core::{Entry, Name, RecordedClaim};
use serde_json::Value;

/// Matches whole words in any case, with `_` as a space.
pub(super) struct Mentions(Vec<String>);

impl Mentions {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a Name>) -> Self {
        Self(names.into_iter().map(|name| fold(name)).collect())
    }

    pub fn in_claim(&self, RecordedClaim { claim, .. }: &RecordedClaim) -> bool {
        let names = [&claim.subject, &claim.predicate, &claim.object, &claim.source];
        names.into_iter().chain(&claim.event).chain(&claim.flags).any(|name| self.in_text(name))
    }

    pub fn in_entry(&self, entry: &Entry) -> bool {
        !self.0.is_empty()
            && serde_json::from_str(&entry.body).is_ok_and(|body| self.in_json(&body))
    }

    pub fn in_text(&self, text: &str) -> bool {
        if self.0.is_empty() {
            return false;
        }
        // Scripts from Thai on mostly put no spaces between words.
        let joins = |letter: Option<char>| {
            letter.is_some_and(|it| {
                it.is_alphanumeric() && !('\u{e00}'..'\u{1e00}').contains(&it) && it < '\u{2e80}'
            })
        };
        let text = fold(text);
        let mut found = self.0.iter().flat_map(|name| text.match_indices(name.as_str()));
        found.any(|(start, name)| {
            !joins(text[..start].chars().next_back())
                && !joins(text[start + name.len()..].chars().next())
        })
    }

    fn in_json(&self, value: &Value) -> bool {
        match value {
            Value::String(text) => self.in_text(text),
            Value::Array(items) => items.iter().any(|item| self.in_json(item)),
            Value::Object(fields) => fields.values().any(|field| self.in_json(field)),
            Value::Null | Value::Bool(_) | Value::Number(_) => false,
        }
    }
}

fn fold(text: &str) -> String {
    Name::new(text).as_deref().unwrap_or(text).to_lowercase().replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mention_is_a_whole_word_in_any_case() {
        let mentions = Mentions::new(&["ann_lee", "Zoë", "田中"].map(Name::trusted));
        for text in ["Lunch with Ann Lee.", "ZOE\u{308}'s bike", "call-zoë", "昨日田中さんと"]
        {
            assert!(mentions.in_text(text), "{text}");
        }
        for text in ["Joann Lee", "Ann Leeds", "Zoe", ""] {
            assert!(!mentions.in_text(text), "{text}");
        }
    }
}
