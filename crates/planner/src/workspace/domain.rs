//! Domains: where each part of the world state comes from. Their files may hold secrets.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use lifeworld_formats::yaml::Node;
use serde_json::Value;

use super::Place;
use super::fields::Fields;
use crate::Path;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Domain {
    pub name: String,
    pub source: Source,
    pub tick: Duration,
    pub timeout: Duration,
    /// How old its data may get.
    pub stale_after: Option<Duration>,
    /// Of a reply or a file.
    pub most_bytes: u64,
    pub priority: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Url(Endpoint),
    /// A spot price. `asset` is what the service calls it.
    Price {
        service: PriceService,
        asset: String,
        currency: String,
    },
    /// A JSON file. A relative path starts at the folder of `domains.yaml`.
    File(PathBuf),
    Value(Value),
    /// A map with the data of each source under its name.
    Aggregate(Vec<(String, Source)>),
    /// A map with the value at each path of the world state under its name.
    Derived(Vec<(String, Path)>),
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Endpoint {
    pub url: Secret,
    pub headers: Vec<(String, Secret)>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Coinbase,
    CoinGecko,
}

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PriceService {
    pub provider: Provider,
    pub base: Endpoint,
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

impl Endpoint {
    /// The URL is under `key`.
    pub(super) fn read(
        fields: &mut Fields,
        key: &'static str,
        usual: Option<&str>,
    ) -> Option<Self> {
        let headers = fields.read("headers", "a map from names to text", |node| {
            map_of(node, |it| it.scalar().map(Secret))
        });
        let url = Secret(fields.text(key).or(usual.map(str::to_owned))?);
        Some(Self { url, headers: headers.unwrap_or_default(), place: fields.place(key) })
    }
}

impl Provider {
    pub(super) const ALL: [Self; 2] = [Self::Coinbase, Self::CoinGecko];

    pub fn name(self) -> &'static str {
        match self {
            Self::Coinbase => "coinbase",
            Self::CoinGecko => "coingecko",
        }
    }

    /// Whether it can stand in a URL as the name of an asset or a currency.
    pub fn is_code(text: &str) -> bool {
        (1..=64).contains(&text.len())
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-' || it == b'_')
    }
}

impl PriceService {
    pub(super) fn read(fields: &mut Fields, provider: Provider) -> Option<Self> {
        let usual = match provider {
            Provider::Coinbase => "https://api.coinbase.com",
            Provider::CoinGecko => "https://api.coingecko.com",
        };
        Some(Self { provider, base: Endpoint::read(fields, "baseUrl", Some(usual))? })
    }
}

pub(super) fn code(fields: &mut Fields, key: &'static str) -> Option<String> {
    fields.read(key, "a code of letters, digits and hyphens", |node| {
        node.scalar().filter(|text| Provider::is_code(text))
    })
}

pub(super) fn currency(fields: &mut Fields) -> String {
    code(fields, "currency").map_or_else(|| "USD".to_owned(), |code| code.to_uppercase())
}

impl Domain {
    pub const TIMEOUT: Duration = Duration::from_secs(10);
    pub const MOST_BYTES: u64 = 1 << 20;

    pub(super) fn read(fields: &mut Fields, folder: &std::path::Path) -> Option<Self> {
        fields.secret = true;
        let name = fields.name("name");
        let (tick, interval) =
            (fields.milliseconds("tickMs", 1), fields.milliseconds("intervalMs", 1));
        let timeout = fields.milliseconds("timeoutMs", 1).unwrap_or(Self::TIMEOUT);
        let (stale_after, priority) =
            (fields.milliseconds("staleMs", 1), fields.number("priority"));
        let most_bytes = fields.count("maxBytes", 64 << 20);
        fields.get("description");
        let source = Source::read(fields, folder);
        fields.finish()?;
        Some(Self {
            name: name?,
            source: source?,
            tick: tick.or(interval).unwrap_or(Duration::from_secs(60)),
            timeout,
            stale_after,
            most_bytes: most_bytes.map_or(Self::MOST_BYTES, |bytes| bytes as u64),
            priority: priority.unwrap_or(0.0),
        })
    }
}

impl Source {
    fn read(fields: &mut Fields, folder: &std::path::Path) -> Option<Self> {
        const KINDS: [&str; 7] =
            ["url", "file", "value", "aggregate", "derived", "coinbase", "coingecko"];
        let given: Vec<&str> = KINDS.into_iter().filter(|key| fields.get(key).is_some()).collect();
        match given[..] {
            ["url"] => Endpoint::read(fields, "url", None).map(Self::Url),
            [key @ ("coinbase" | "coingecko")] => {
                let provider = Provider::ALL.into_iter().find(|it| it.name() == key)?;
                let (service, currency) = (PriceService::read(fields, provider), currency(fields));
                Some(Self::Price { asset: code(fields, key)?, service: service?, currency })
            }
            ["file"] => Some(Self::File(super::anchored(folder, &fields.text("file")?))),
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
