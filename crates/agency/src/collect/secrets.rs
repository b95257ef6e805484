//! Endpoints with their variables filled in, and the credentials in them kept from coming back.

use std::time::Duration;

use lifeworld::ErrorKind;
use lifeworld_core::Order as _;
use lifeworld_planner::workspace::{Endpoint, Place, Secret};
use serde_json::Value;

use crate::http::{Request, Url, both_forms};
use crate::{Error, Result};

/// A header, parameter or variable with one of these in its name holds a credential.
const TELLTALES: [&str; 8] =
    ["auth", "cookie", "credential", "key", "pass", "secret", "sig", "token"];
/// Anything shorter turns up in data by chance.
const SHORTEST: usize = 6;
const BLOT: &str = "[secret]";

/// It is not `Debug`, so that it cannot be printed.
#[derive(Clone)]
pub struct Remote {
    url: String,
    headers: Vec<(String, String)>,
    /// The longest first.
    credentials: Vec<String>,
}

impl Remote {
    pub fn new(endpoint: &Endpoint) -> Result<Self> {
        let wrong = |cause: String| {
            let Place { file, line, .. } = &endpoint.place;
            Error::new(ErrorKind::Input, format!("{file}:{line}: {cause}"))
        };
        let named = std::cell::RefCell::new(Vec::new());
        let reveal = |secret: &Secret| {
            let variable = |name: &str| {
                let value = std::env::var(name).ok()?;
                named.borrow_mut().push((name.to_owned(), value.clone()));
                Some(value)
            };
            secret
                .reveal(variable)
                .map_err(|name| wrong(format!("the environment variable {name} is not set")))
        };
        let url = reveal(&endpoint.url)?;
        let headers = endpoint.headers.iter().map(|(name, it)| Ok((name.clone(), reveal(it)?)));
        let headers = headers.collect::<Result<Vec<_>>>()?;
        let credentials = credentials(&url, named.take().iter().chain(&headers));
        let remote = Self { url, headers, credentials };
        remote.get(Duration::ZERO).check().map_err(|cause| wrong(cause.message))?;
        Ok(remote)
    }

    pub fn get(&self, timeout: Duration) -> Request {
        self.complete(Request::get(&self.url), timeout)
    }

    /// Asks a route of an API whose paths start with `root`. The URL may end with that or not, and
    /// keeps its own query.
    pub fn get_route(&self, root: &str, route: &str, query: &str, timeout: Duration) -> Request {
        let url = Url::split(&self.url);
        let base = url.path.trim_end_matches('/');
        let path = format!("{}{root}{route}", base.strip_suffix(root).unwrap_or(base));
        self.complete(Request::get(&url.with(&path, query)), timeout)
    }

    pub fn post(&self, body: &Value, timeout: Duration) -> Request {
        self.complete(Request::post(&self.url, body), timeout)
    }

    fn complete(&self, request: Request, timeout: Duration) -> Request {
        let request = request.timeout(timeout);
        self.headers.iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    /// Some services repeat what they were sent.
    pub fn redact(&self, value: Value) -> Value {
        let blot = |text: String| {
            self.credentials.iter().fold(text, |text, secret| text.replace(secret, BLOT))
        };
        match value {
            _ if self.credentials.is_empty() => value,
            Value::String(text) => blot(text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.redact(item)).collect(),
            Value::Object(map) => {
                map.into_iter().map(|(key, value)| (blot(key), self.redact(value))).collect()
            }
            other => other,
        }
    }
}

fn credentials<'a>(url: &'a str, named: impl Iterator<Item = &'a (String, String)>) -> Vec<String> {
    let url = Url::split(url);
    let pairs = named.map(|(name, value)| (name.as_str(), value.trim())).chain(url.parameters());
    let telling =
        pairs.filter(|(name, _)| TELLTALES.iter().any(|it| name.to_lowercase().contains(it)));
    // The token of `Bearer TOKEN`, or the value of each cookie, may come back alone.
    let parts = |value: &'a str| {
        let last = |part: &'a str| part.trim().trim_end_matches('=').rsplit([' ', '=']).next();
        value.split(';').filter_map(last).chain([value])
    };
    let found = telling.flat_map(|(_, value)| parts(value)).flat_map(both_forms);
    let mut found = Vec::from_iter(found.chain(url.passwords()).filter(|it| it.len() >= SHORTEST));
    found.order_by_key(|text| std::cmp::Reverse(text.len()));
    found
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_are_blotted_out_and_the_rest_is_left() {
        let url = "https://me:open-sesame@example.org/v1?api_key=k3y-k3y&stage=production";
        let headers = [("Authorization", "Bearer t0ken-t0ken"), ("Accept", "application/json")]
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let credentials = credentials(url, headers.iter());
        let remote = Remote { url: url.to_owned(), headers: Vec::new(), credentials };
        assert_eq!(
            remote.redact(json!({"t0ken-t0ken": [url], "type": "application/json"})),
            json!({
                "[secret]": ["https://[secret]@example.org/v1?api_key=[secret]&stage=production"],
                "type": "application/json"
            })
        );
    }
}
