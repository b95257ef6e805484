//! Who may call, and as which role.
//!
//! A page in the user's browser can reach loopback. Its `Origin` gives it away; and if it has made
//! a name of its own resolve to this machine, so does `Host`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use lifeworld_core::Name;
use lifeworld_formats::{Input, Problem, quoted};
use lifeworld_operations::{FailureKind, Outcome};
use subtle::ConstantTimeEq;

use crate::context::{Context, Result};

const VARIABLE: &str = "LIFEWORLD_TOKEN";
const SHORTEST_TOKEN: usize = 16;

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct GateOptions {
    /// A file with a role and its token on each line. LIFEWORLD_TOKEN gives one for the command's own role
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// A name by which callers reach this server; needs a token, and may be repeated
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// A site whose pages may call, such as http://localhost:5173; may be repeated
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    allow_origin: Vec<String>,
}

fn host_name(text: &str) -> std::result::Result<String, &'static str> {
    let is_plain = text.parse::<Authority>().is_ok_and(|it| it.host() == text);
    is_plain.then(|| text.to_owned()).ok_or("it must be a name alone, with no scheme or port")
}

fn origin(text: &str) -> std::result::Result<String, &'static str> {
    let text = text.trim_end_matches('/');
    let is_origin =
        text.split_once("://").is_some_and(|(_, rest)| rest.parse::<Authority>().is_ok());
    is_origin.then(|| text.to_owned()).ok_or("it must be like http://localhost:5173, with no path")
}

pub struct Gate {
    is_loopback: bool,
    options: GateOptions,
    /// With any, every request needs one.
    tokens: Vec<Token>,
}

struct Token {
    secret: String,
    /// None for the server's own.
    role: Option<String>,
}

impl Gate {
    pub fn new(context: &Context, options: &GateOptions, address: IpAddr) -> Result<Self> {
        let mut tokens = Vec::new();
        if let Some(secret) = std::env::var_os(VARIABLE) {
            add(&mut tokens, None, &secret.to_string_lossy())
                .map_err(|cause| format!("{VARIABLE}: {cause}"))?;
        }
        if let Some(path) = &options.tokens {
            read_tokens(path, &mut tokens)?;
            context.warn(is_exposed(path).then(|| {
                format!("other users can read {}; run `chmod 600` on it", path.display())
            }));
        }
        let is_loopback = address.is_loopback();
        if tokens.is_empty() && !(is_loopback && options.allow_host.is_empty()) {
            let flag =
                if is_loopback { "--allow-host".into() } else { format!("--host {address}") };
            let how = format!("give --tokens FILE or set {VARIABLE}");
            return Err(format!("{flag} lets other machines in, so it needs a token: {how}").into());
        }
        context.warn((!is_loopback).then_some(
            "tokens and answers cross the network unencrypted, unless a proxy or a tunnel adds TLS",
        ));
        Ok(Self { is_loopback, options: options.clone(), tokens })
    }

    pub fn needs_token(&self) -> bool {
        !self.tokens.is_empty()
    }

    pub fn check_host(&self, headers: &HeaderMap) -> Outcome<()> {
        let written = single(headers, HOST)?.map(text).unwrap_or_default();
        let authority = written.parse::<Authority>().ok().filter(|_| !written.contains('@'));
        let is_ours = authority.is_some_and(|authority| {
            let host = authority.host();
            match host.trim_start_matches('[').trim_end_matches(']').parse::<IpAddr>() {
                Ok(address) if address.is_loopback() || !self.is_loopback => true,
                _ => host.eq_ignore_ascii_case("localhost") || has(&self.options.allow_host, host),
            }
        });
        let message =
            || format!("the Host {} is not this server's; see --allow-host", quoted(written));
        is_ours.then_some(()).ok_or_else(|| FailureKind::Denied.because(message()))
    }

    /// The origin, if the request has one.
    pub fn check_origin(&self, headers: &HeaderMap) -> Outcome<Option<HeaderValue>> {
        match single(headers, ORIGIN)? {
            Some(origin) if !has(&self.options.allow_origin, text(origin)) => {
                let origin = quoted(text(origin));
                let message = format!("pages of {origin} may not call; see --allow-origin");
                Err(FailureKind::Denied.because(message))
            }
            origin => Ok(origin.cloned()),
        }
    }

    /// The role that the request's token carries. None for the server's own.
    pub fn role(&self, headers: &HeaderMap) -> Outcome<Option<&str>> {
        let refusal = |message| FailureKind::Unauthenticated.because(message);
        let credentials = single(headers, AUTHORIZATION)?.and_then(|it| text(it).split_once(' '));
        let secret =
            credentials.filter(|it| it.0.eq_ignore_ascii_case("bearer")).map(|it| it.1.trim());
        match secret {
            None if self.needs_token() => Err(refusal("send `Authorization: Bearer TOKEN`")),
            None => Ok(None),
            Some(secret) => {
                let fits = |token: &&Token| token.secret.as_bytes().ct_eq(secret.as_bytes()).into();
                let token = self.tokens.iter().find(fits);
                token.map(|it| it.role.as_deref()).ok_or_else(|| refusal("the token is not known"))
            }
        }
    }
}

fn single(headers: &HeaderMap, name: HeaderName) -> Outcome<Option<&HeaderValue>> {
    match headers.get_all(&name).iter().count() {
        0 | 1 => Ok(headers.get(name)),
        _ => Err(FailureKind::Input.because(format!("the header {name} is given twice"))),
    }
}

fn text(value: &HeaderValue) -> &str {
    value.to_str().unwrap_or_default()
}

fn has(list: &[String], text: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(text))
}

/// Its errors quote nothing of the file, since any word of it may be a secret.
fn read_tokens(path: &Path, tokens: &mut Vec<Token>) -> std::result::Result<(), Problem> {
    let (input, before) = (Input::open(path)?, tokens.len());
    for (number, line) in (1..).zip(input.text(None)?.lines()) {
        let added = match line.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(()),
            [first, ..] if first.starts_with('#') => Ok(()),
            [role, secret] => match Name::new(role) {
                Ok(role) => add(tokens, Some(role.to_string()), secret),
                Err(cause) => Err(format!("the role: {cause}")),
            },
            _ => Err("a line is a role, a space and a token".to_owned()),
        };
        added.map_err(|cause| Problem::new(input.name(), cause).on_line(number))?;
    }
    (tokens.len() > before)
        .then_some(())
        .ok_or_else(|| Problem::new(input.name(), "it has no token"))
}

fn add(
    tokens: &mut Vec<Token>,
    role: Option<String>,
    secret: &str,
) -> std::result::Result<(), String> {
    if secret.len() < SHORTEST_TOKEN || !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(format!(
            "a token is at least {SHORTEST_TOKEN} ASCII characters with no space; \
             `openssl rand -hex 32` makes one"
        ));
    }
    if tokens.iter().any(|token| token.secret == secret) {
        return Err("this token was given already, and can carry only one role".to_owned());
    }
    tokens.push(Token { secret: secret.to_owned(), role });
    Ok(())
}

#[cfg(unix)]
fn is_exposed(path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    path.metadata().is_ok_and(|metadata| metadata.mode() & 0o044 != 0)
}

#[cfg(not(unix))]
fn is_exposed(_: &Path) -> bool {
    false
}
