//! Domains: where each part of the world state comes from. Their files may hold secrets.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use lifeworld_formats::yaml::Node;
use serde_json::Value;

use super::fields::Fields;
use crate::Path;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Domain {
    pub name: String,
    pub source: Source,
    pub tick: Duration,
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Source {
    Url {
        url: Secret,
        headers: Vec<(String, Secret)>,
    },
    /// A JSON file. A relative path starts at the folder of `domains.yaml`.
    File(PathBuf),
    Value(Value),
    /// A map with the data of each source under its name.
    Aggregate(Vec<(String, Source)>),
    /// A map with the value at each path of the world state under its name.
    Derived(Vec<(String, Path)>),
}

/// Text that cannot be printed or serialised by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Secret(…)")
    }
}

impl Secret {
    /// The text with each `${NAME}` replaced by `variable(NAME)`. The error is a name with no value.
    pub fn reveal(&self, variable: impl Fn(&str) -> Option<String>) -> Result<String, String> {
        let (mut text, mut rest) = (String::new(), self.0.as_str());
        while let Some((before, after)) = rest.split_once("${") {
            text.push_str(before);
            let is_name = |name: &str| {
                !name.is_empty() && name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'_')
            };
            rest = match after.split_once('}').filter(|(name, _)| is_name(name)) {
                Some((name, after)) => {
                    text.push_str(&variable(name).ok_or(name)?);
                    after
                }
                None => {
                    text.push_str("${");
                    after
                }
            };
        }
        Ok(text + rest)
    }
}

impl Domain {
    pub(super) fn read(fields: &mut Fields, folder: &std::path::Path) -> Option<Self> {
        fields.secret = true;
        let name = fields.name("name");
        let (tick, interval) =
            (fields.milliseconds("tickMs", 1), fields.milliseconds("intervalMs", 1));
        let timeout = fields.milliseconds("timeoutMs", 1).unwrap_or(Duration::from_secs(10));
        fields.get("description");
        let source = Source::read(fields, folder);
        fields.finish()?;
        Some(Self {
            name: name?,
            source: source?,
            tick: tick.or(interval).unwrap_or(Duration::from_secs(60)),
            timeout,
        })
    }
}

impl Source {
    fn read(fields: &mut Fields, folder: &std::path::Path) -> Option<Self> {
        const KINDS: [&str; 5] = ["url", "file", "value", "aggregate", "derived"];
        let given: Vec<&str> = KINDS.into_iter().filter(|key| fields.get(key).is_some()).collect();
        match given[..] {
            ["url"] => {
                let headers = fields.read("headers", "a map from names to text", |node| {
                    map_of(node, |it| it.scalar().map(Secret))
                });
                Some(Self::Url {
                    url: Secret(fields.text("url")?),
                    headers: headers.unwrap_or_default(),
                })
            }
            ["file"] => Some(Self::File(folder.join(fields.text("file")?))),
            ["value"] => fields.json("value").map(Self::Value),
            ["aggregate"] => {
                let mut sources = Vec::new();
                for (key, node) in
                    fields.read("aggregate", "a map from names to sources", Node::entries)?
                {
                    let Some(mut fields) = fields.nested(node, "each source") else { continue };
                    sources.extend(
                        Self::read(&mut fields, folder).map(|source| (key.name.clone(), source)),
                    );
                    fields.finish();
                }
                Some(Self::Aggregate(sources))
            }
            ["derived"] => {
                let paths = |node| map_of(node, |it| Path::parse(&it.scalar()?).ok());
                fields.read("derived", "a map from names to paths", paths).map(Self::Derived)
            }
            _ => fields.fail(
                given.get(1).unwrap_or(&"url"),
                format!("a source needs exactly one of {}", KINDS.join(", ")),
            ),
        }
    }
}

fn map_of<T>(node: &Node, convert: impl Fn(&Node) -> Option<T>) -> Option<Vec<(String, T)>> {
    node.entries()?.iter().map(|(key, node)| Some((key.name.clone(), convert(node)?))).collect()
}
