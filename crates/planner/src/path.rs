//! Paths into the world state, and reading and writing at them.

use std::fmt;

use serde_json::{Map, Value};

/// Keys separated by dots. A number indexes a list, `length` counts one, and `\.` is a dot in a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<String>);

/// Writing at a path makes a level of nesting for each key, and JSON is walked by recursion.
const MOST_KEYS: usize = 64;
const LONGEST_PADDED_LIST: usize = 100_000;

impl Path {
    /// The error says what is wrong with it.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut keys, mut key) = (Vec::new(), String::new());
        let mut letters = text.trim().chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '.' => keys.push(std::mem::take(&mut key)),
                '\\' => {
                    key.push(letters.next_if(|next| ['.', '\\'].contains(next)).unwrap_or('\\'))
                }
                _ => key.push(letter),
            }
        }
        keys.push(key);
        if keys.iter().any(String::is_empty) {
            Err("it has an empty key".to_owned())
        } else if keys.len() > MOST_KEYS {
            Err(format!("it has more than {MOST_KEYS} keys"))
        } else {
            Ok(Self(keys))
        }
    }

    pub(crate) fn of(keys: &[String]) -> Self {
        Self(keys.to_vec())
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }

    /// Whether one of the two is the other, or lies within it.
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }

    pub(crate) fn under(&self, key: &str) -> Self {
        Self(std::iter::once(key.to_owned()).chain(self.0.iter().cloned()).collect())
    }

    /// The value there, if there is one.
    pub fn get(&self, root: &Value) -> Option<Value> {
        let mut value = root;
        for (depth, key) in self.0.iter().enumerate() {
            value = match value {
                Value::Array(items) if key == "length" && depth + 1 == self.0.len() => {
                    return Some(items.len().into());
                }
                other => child(other, key)?,
            };
        }
        Some(value.clone())
    }

    /// Puts `new` there, making maps on the way, or with `None` takes the value away. Only its
    /// `length` resizes a list: a deleted item becomes null, and a write past the end does nothing.
    pub(crate) fn put(&self, root: &mut Value, new: Option<Value>) {
        let Some((last, parents)) = self.0.split_last() else { return };
        let mut value = root;
        for key in parents {
            if new.is_none() && child(value, key).is_none() {
                return;
            }
            let Some(next) = slot(value, key) else { return };
            value = next;
        }
        match (value, new) {
            (Value::Object(map), None) => drop(map.shift_remove(last)),
            (Value::Array(items), Some(Value::Number(length))) if last == "length" => {
                let longest = items.len().max(LONGEST_PADDED_LIST);
                items.resize((length.as_f64().unwrap_or(0.0) as usize).min(longest), Value::Null);
            }
            (value, new) if new.is_some() || value.is_array() => {
                if let Some(slot) = slot(value, last) {
                    *slot = new.unwrap_or_default();
                }
            }
            _ => {}
        }
    }

    /// The existing path most like this one: misspelt keys are corrected, and it ends where no
    /// key is close.
    pub fn nearest(&self, root: &Value) -> Option<Self> {
        let (mut found, mut value) = (Vec::new(), root);
        for key in &self.0 {
            let correction =
                || lifeworld_formats::nearest(key, value.as_object()?.keys().map(String::as_str));
            // Forgetting the `data` after a domain's name is the commonest slip.
            let within_data = || Some((vec!["data", key], child(child(value, "data")?, key)?));
            let direct = child(value, key).map(|next| (vec![key.as_str()], next));
            let corrected = || correction().and_then(|key| Some((vec![key], child(value, key)?)));
            let Some((keys, next)) = direct.or_else(within_data).or_else(corrected) else { break };
            found.extend(keys.into_iter().map(str::to_owned));
            value = next;
        }
        (!found.is_empty()).then_some(Self(found))
    }
}

fn index(key: &str) -> Option<usize> {
    key.parse().ok().filter(|index: &usize| index.to_string() == key)
}

fn child<'a>(value: &'a Value, key: &str) -> Option<&'a Value> {
    match value {
        Value::Array(items) => items.get(index(key)?),
        other => other.get(key),
    }
}

fn slot<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    if !value.is_array() && !value.is_object() {
        *value = Value::Object(Map::new());
    }
    match value {
        Value::Object(map) => Some(map.entry(key).or_insert(Value::Null)),
        list => list.get_mut(index(key)?),
    }
}

pub(crate) fn escape(key: &str) -> String {
    key.replace('\\', "\\\\").replace('.', "\\.")
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.iter().map(|key| escape(key)).collect::<Vec<_>>().join("."))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn path(text: &str) -> Path {
        Path::parse(text).unwrap()
    }

    #[test]
    fn reads_keys_indices_and_lengths() {
        let root = json!({"jobs": [{"age": 9}], "a.b": 1, "box": {"length": 7}});
        let read = ["jobs.0.age", "jobs.length", r"a\.b", "box.length", "a.b", "jobs.1", "jobs.00"]
            .map(|it| path(it).get(&root));
        assert_eq!(json!(read), json!([9, 1, 1, 7, null, null, null]));
        assert_eq!(path(r"a\.b.c").to_string(), r"a\.b.c");
        assert!(Path::parse("a..b").is_err());
    }

    #[test]
    fn writes_make_maps_and_leave_items_in_place() {
        let mut root = json!({"n": 1, "list": [1, 2], "gone": 0});
        for (at, new) in [
            ("n.deep.er", Some(2)),
            ("list.0", None),
            ("list.5", Some(1)),
            ("gone", None),
            ("no.such", None),
        ] {
            path(at).put(&mut root, new.map(Value::from));
        }
        assert_eq!(root, json!({"n": {"deep": {"er": 2}}, "list": [null, 2]}));
        path("list.length").put(&mut root, Some(json!(1)));
        assert_eq!(root["list"], json!([null]));
    }

    #[test]
    fn the_nearest_path_corrects_slips() {
        let root = json!({"domains": {"ci": {"data": {"successRate": 1}}}});
        let nearest = |text| path(text).nearest(&root).map(|found| found.to_string());
        assert_eq!(nearest("domain.ci.data.sucessRate").unwrap(), "domains.ci.data.successRate");
        assert_eq!(nearest("domains.ci.successRate").unwrap(), "domains.ci.data.successRate");
        assert_eq!(nearest("domains.ci.data.other.x").unwrap(), "domains.ci.data");
        assert_eq!(nearest("elsewhere"), None);
    }
}
