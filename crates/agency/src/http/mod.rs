//! Asking a server for JSON, within a time and a size, with errors that give no secret away.

mod proxy;
mod url;

use std::fmt::{self, Display};
use std::io::{self, Read};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::{self, HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, AsSendBody};

pub use self::url::{Url, both_forms};

const MOST_REDIRECTS: usize = 5;
/// A server cannot ask to be left alone for longer.
const LONGEST_RETRY_AFTER: Duration = Duration::from_hours(24);

static AGENT: LazyLock<Agent> = LazyLock::new(|| {
    // This fails only if the host has chosen a provider already.
    #[allow(deprecated, reason = "ring builds in seconds, and needs no C toolchain beyond cc")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .http_status_as_error(false)
        // Each step of a redirect needs its own choice of proxy.
        .max_redirects(0)
        .user_agent(concat!("lifeworld/", env!("CARGO_PKG_VERSION")))
        // Polls are far apart, and a connection that the server has since closed would fail one.
        .max_idle_connections(0)
        .build()
        .new_agent()
});

/// It is not `Debug`, since its URL and headers may be secret.
pub struct Request {
    url: String,
    headers: Vec<(String, String)>,
    body: Option<String>,
    timeout: Duration,
    most_bytes: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// It quotes neither the request nor the reply.
    pub message: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
    /// That of an error reply, if it is JSON. It may repeat the request.
    pub body: Option<Value>,
}

impl Failure {
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), ..Self::default() }
    }

    pub fn timed_out(timeout: Duration) -> Self {
        Self::new(format!("no answer within {} ms", timeout.as_millis()))
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl Request {
    /// With ten seconds and a mebibyte to spend.
    pub fn get(url: &str) -> Self {
        let (timeout, most_bytes) = (Duration::from_secs(10), 1 << 20);
        Self { url: url.to_owned(), headers: Vec::new(), body: None, timeout, most_bytes }
    }

    pub fn post(url: &str, body: &Value) -> Self {
        Self { body: Some(body.to_string()), ..Self::get(url) }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    /// For all of it, from looking up the host to the last byte.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn most_bytes(self, most_bytes: u64) -> Self {
        Self { most_bytes, ..self }
    }

    /// Finds what can be wrong without sending it.
    pub fn check(&self) -> Result<(), Failure> {
        self.build(&self.url, ()).map(drop)
    }

    pub fn json(&self) -> Result<Value, Failure> {
        parse(&self.bytes()?)
    }

    /// The body of a reply that reports success.
    pub fn bytes(&self) -> Result<Vec<u8>, Failure> {
        let (head, body) = self.follow()?.into_parts();
        let bytes = read_at_most(body.into_reader(), self.most_bytes, |it| self.explain(it.into()));
        if head.status.is_success() {
            return bytes;
        }
        let hint =
            if head.status.is_redirection() { "; give the URL that it leads to" } else { "" };
        Err(Failure {
            message: format!("the server answered {}{hint}", head.status),
            status: Some(head.status.as_u16()),
            retry_after: retry_after(&head.headers),
            body: bytes.and_then(|bytes| parse(&bytes)).ok(),
        })
    }

    fn follow(&self) -> Result<http::Response<ureq::Body>, Failure> {
        // A redirect would hand the headers and the body to whichever host it names.
        let may_follow = self.headers.is_empty() && self.body.is_none();
        let (mut url, started) = (self.url.clone(), Instant::now());
        for _ in 0..=MOST_REDIRECTS {
            let left = self.timeout.saturating_sub(started.elapsed());
            let response = match &self.body {
                Some(body) => self.send(&url, body.as_str(), left)?,
                None => self.send(&url, (), left)?,
            };
            match response.headers().get("location").and_then(|it| it.to_str().ok()) {
                Some(location) if may_follow && response.status().is_redirection() => {
                    url = Url::split(&url).follow(location);
                }
                _ => return Ok(response),
            }
        }
        Err(Failure::new("its redirects lead nowhere"))
    }

    fn build<B>(&self, url: &str, body: B) -> Result<http::Request<B>, Failure> {
        let is_web =
            |uri: &Uri| matches!(uri.scheme_str(), Some("http" | "https")) && uri.host().is_some();
        let url = Url::split(url);
        let uri = url.without_login().parse().ok().filter(is_web).ok_or_else(|| {
            Failure::new("the URL must start with http:// or https://, and have no spaces")
        })?;
        let method = if self.body.is_some() { "POST" } else { "GET" };
        let mut request = http::Request::builder().method(method).uri::<Uri>(uri);
        for (name, value) in &self.headers {
            request = request.header(name, value.trim());
        }
        let json = || "application/json".to_owned();
        let usual = [
            ("content-type", self.body.as_ref().map(|_| json())),
            ("accept", Some(json())),
            ("authorization", url.basic_token().map(|token| format!("Basic {token}"))),
        ];
        for (name, value) in usual.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            if request.headers_ref().is_some_and(|headers| !headers.contains_key(name)) {
                request = request.header(name, value);
            }
        }
        request.body(body).map_err(|_| Failure::new("a header has a character that HTTP forbids"))
    }

    fn send(
        &self,
        url: &str,
        body: impl AsSendBody,
        timeout: Duration,
    ) -> Result<http::Response<ureq::Body>, Failure> {
        let request = self.build(url, body)?;
        let variable = |name: &str| Some(std::env::var_os(name)?.to_string_lossy().into_owned());
        let proxy = proxy::for_url(request.uri(), variable)?;
        let config = AGENT.configure_request(request).timeout_global(Some(timeout)).proxy(proxy);
        AGENT.run(config.build()).map_err(|cause| self.explain(cause))
    }

    /// In words of our own, since ureq's can quote the URL.
    fn explain(&self, cause: ureq::Error) -> Failure {
        use ureq::Error;
        let tls = |cause: &rustls::Error| match cause {
            rustls::Error::InvalidCertificate(_) => "the server's certificate is not valid",
            _ => "no secure connection could be made",
        };
        Failure::new(match &cause {
            Error::Timeout(_) => return Failure::timed_out(self.timeout),
            Error::Io(cause) => match cause.get_ref().and_then(|inner| inner.downcast_ref()) {
                Some(inner) => tls(inner),
                None if cause.to_string().contains("lookup") => "the host was not found",
                None => return Failure::new(format!("the connection failed: {}", cause.kind())),
            },
            Error::Rustls(cause) => tls(cause),
            Error::HostNotFound => "the host was not found",
            Error::Protocol(_) | Error::LargeResponseHeader(..) => "the reply is not valid HTTP",
            Error::ConnectProxyFailed(_) | Error::InvalidProxyUrl => {
                "the proxy let nothing through"
            }
            _ => "the connection failed",
        })
    }
}

/// All of `reader`, unless that is more than `most` bytes.
pub fn read_at_most(
    reader: impl Read,
    most: u64,
    explain: impl FnOnce(io::Error) -> Failure,
) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    reader.take(most.saturating_add(1)).read_to_end(&mut bytes).map_err(explain)?;
    if bytes.len() as u64 > most {
        return Err(Failure::new(format!("it is larger than {most} bytes")));
    }
    Ok(bytes)
}

pub fn parse(bytes: &[u8]) -> Result<Value, Failure> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
        .map_err(|cause| Failure::new(format!("it is not valid JSON: {cause}")))
}

/// A date is counted from the server's own `Date`, so that a wrong clock on either side is harmless.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let date = |name: &str| DateTimeParser::new().parse_timestamp(text(name)?).ok();
    let wait = text("retry-after")?.parse().ok().map(Duration::from_secs).or_else(|| {
        let now = date("date").or_else(|| Timestamp::try_from(SystemTime::now()).ok())?;
        Duration::try_from(date("retry-after")?.duration_since(now)).ok()
    });
    Some(wait?.min(LONGEST_RETRY_AFTER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date_and_at_most_a_day() {
        let seconds = |text: &str| {
            let mut headers = HeaderMap::new();
            headers.insert("date", "Mon, 01 Jun 2026 12:00:00 GMT".parse().unwrap());
            headers.insert("retry-after", text.parse().unwrap());
            retry_after(&headers).map(|wait| wait.as_secs())
        };
        assert_eq!(seconds("120"), Some(120));
        assert_eq!(seconds("Mon, 01 Jun 2026 12:05:00 GMT"), Some(300));
        assert_eq!(seconds("9999999999"), Some(86_400));
        assert_eq!(["soon", "-1", "Mon, 01 Jun 2026 11:00:00 GMT"].map(seconds), [None; 3]);
    }

    #[test]
    fn a_bad_request_is_not_quoted() {
        let bad_header = Request::get("http://localhost/").header("key", "hunter2\nx");
        for request in [Request::get("ftp://hunter2/"), Request::get("hunter2"), bad_header] {
            assert!(!request.check().unwrap_err().message.contains("hunter2"));
        }
    }
}
