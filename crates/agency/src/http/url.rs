//! The parts of a URL that can hold a secret, and joining URLs.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;

/// Up to the host, the login if there is one, the host with its port, the path, and the query.
pub struct Url<'a> {
    scheme: &'a str,
    login: Option<&'a str>,
    host: &'a str,
    pub path: &'a str,
    query: &'a str,
}

impl<'a> Url<'a> {
    pub fn split(url: &'a str) -> Self {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("", url));
        let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        let (login, host) =
            authority.rsplit_once('@').map_or((None, authority), |it| (Some(it.0), it.1));
        Self { scheme, login, host, path, query }
    }

    pub fn without_login(&self) -> String {
        Self { login: None, ..*self }.with(self.path, "")
    }

    /// With another path, and `more` added to the query.
    pub fn with(&self, path: &str, more: &str) -> String {
        let login = self.login.map(|login| format!("{login}@")).unwrap_or_default();
        let query = [more, self.query].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>();
        let mark = if query.is_empty() { "" } else { "?" };
        format!("{}://{login}{}{path}{mark}{}", self.scheme, self.host, query.join("&"))
    }

    /// Where a `Location` header leads. The login goes along only to the same server.
    pub fn follow(&self, location: &str) -> String {
        let here = Self { query: "", ..*self };
        let (path, query) = location.split_once('?').unwrap_or((location, ""));
        match path {
            _ if path.contains("://") => location.to_owned(),
            _ if path.starts_with("//") => format!("{}:{location}", self.scheme),
            _ if path.starts_with('/') => here.with(path, query),
            "" => here.with(self.path, query),
            _ => {
                let folder = self.path.rsplit_once('/').map_or("", |it| it.0);
                here.with(&format!("{folder}/{path}"), query)
            }
        }
    }

    /// The login, as the `Basic` scheme sends it.
    pub fn basic_token(&self) -> Option<String> {
        let login = self.login?;
        let colon = if login.contains(':') { "" } else { ":" };
        Some(BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&format!("{login}{colon}")))))
    }

    /// Each form in which a server might repeat the login.
    pub fn passwords(&self) -> Vec<String> {
        let Some(login) = self.login else { return Vec::new() };
        let password = login.split_once(':').map(|it| it.1).filter(|it| !it.is_empty());
        let written = [password.unwrap_or(login.trim_end_matches(':')), login];
        written.into_iter().flat_map(both_forms).chain(self.basic_token()).collect()
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        self.query.split('&').filter_map(|pair| pair.split_once('='))
    }
}

/// As it is written, and with its escapes decoded.
pub fn both_forms(text: &str) -> [String; 2] {
    [text.to_owned(), percent_decode_str(text).decode_utf8_lossy().into_owned()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_follows_a_redirect_only_to_its_own_server() {
        let url = Url::split("https://me:pw@a.test/v1/old?key=1");
        assert_eq!(url.follow("new?page=2"), "https://me:pw@a.test/v1/new?page=2");
        assert_eq!(url.follow("/new"), "https://me:pw@a.test/new");
        assert_eq!(url.follow("//b.test/new"), "https://b.test/new");
        assert_eq!(url.follow("http://b.test"), "http://b.test");
    }
}
