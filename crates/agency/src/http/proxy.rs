//! Which proxy the environment names for a URL, by curl's rules.
//!
//! ureq's own choice ignores the URL's scheme, and goes direct when it cannot read a variable.

use std::net::IpAddr;

use ureq::Proxy;
use ureq::http::Uri;

use super::Failure;

pub fn for_url(
    url: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Proxy>, Failure> {
    let first = |names: &[&'static str]| {
        let set = |name| Some((name, variable(name).filter(|it| !it.trim().is_empty())?));
        names.iter().copied().find_map(set)
    };
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    let is_exempt = first(&["no_proxy", "NO_PROXY"])
        .is_some_and(|(_, list)| list.split([',', ' ']).any(|entry| exempts(entry, &host)));
    let named = first(match url.scheme_str() {
        _ if is_loopback || is_exempt => &[],
        Some("https") => &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"],
        _ => &["http_proxy", "all_proxy", "ALL_PROXY", "HTTP_PROXY"],
    });
    let usable = |(name, value): (&str, String)| {
        // The value may hold a password.
        let refusal = format!("{name} names no HTTP or SOCKS proxy, so nothing was sent");
        Proxy::new(value.trim()).map_err(|_| Failure::new(refusal))
    };
    named.map(usable).transpose()
}

/// An entry of `no_proxy` is `*`, a domain with those under it, an address, or a range of them.
fn exempts(entry: &str, host: &str) -> bool {
    let Ok(address) = host.parse::<IpAddr>() else {
        let domain = entry.trim_matches('.').to_ascii_lowercase();
        let rest = host.trim_end_matches('.').strip_suffix(&domain).filter(|_| !domain.is_empty());
        return entry == "*" || rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    };
    let (network, length) = entry.split_once('/').unwrap_or((entry, ""));
    let (same, all) = match (network.trim_matches(['[', ']']).parse(), address) {
        (Ok(IpAddr::V4(a)), IpAddr::V4(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (Ok(IpAddr::V6(a)), IpAddr::V6(b)) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return entry == "*",
    };
    same >= length.parse().unwrap_or(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Only the choice is made: nothing is looked up or sent.
    fn chosen(url: &str, environment: &str) -> Result<String, String> {
        let variable = |name: &str| {
            let mut pairs = environment.split(';').filter_map(|it| it.split_once('='));
            pairs.find(|it| it.0 == name).map(|it| it.1.to_owned())
        };
        let proxy = for_url(&url.parse().unwrap(), variable).map_err(|it| it.message)?;
        Ok(proxy.map_or("direct".to_owned(), |it| format!("{} {}", it.protocol(), it.host())))
    }

    #[test]
    fn the_scheme_picks_the_variable() {
        let all = "ALL_PROXY=socks5h://all.test;https_proxy=secure.test:3128;HTTPS_PROXY=no.test";
        for (url, environment, expected) in [
            ("https://a.test", all, "HTTP secure.test"),
            ("http://a.test", all, "SOCKS5h all.test"),
            ("http://a.test", "HTTPS_PROXY=secure.test", "direct"),
            ("https://a.test", "https_proxy=;all_proxy=all.test", "HTTP all.test"),
            ("http://localhost:11434", all, "direct"),
        ] {
            assert_eq!(chosen(url, environment).unwrap(), expected, "{url} {environment}");
        }
    }

    #[test]
    fn no_proxy_takes_domains_addresses_and_ranges() {
        let environment = "all_proxy=p.test;NO_PROXY=home.test, .lan,192.0.2.0/25,2001:db8::1";
        let is_direct = |host| chosen(&format!("http://{host}"), environment).unwrap() == "direct";
        let exempt = ["home.test", "NAS.home.test", "lan", "192.0.2.9", "[2001:db8::1]"];
        assert_eq!(exempt.map(is_direct), [true; 5]);
        assert_eq!(["myhome.test", "192.0.2.200", "[2001:db8::2]"].map(is_direct), [false; 3]);
    }

    #[test]
    fn a_proxy_that_cannot_be_used_stops_the_request() {
        let refusal = chosen("https://a.test", "https_proxy=ftp://me:hunter2@p.test").unwrap_err();
        assert!(refusal.starts_with("https_proxy") && !refusal.contains("hunter2"), "{refusal}");
    }
}
