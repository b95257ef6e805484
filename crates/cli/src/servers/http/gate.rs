//! Who may call.
//!
//! A page in the user's browser can reach loopback. Its `Origin` gives it away; and if it has made
//! a name of its own resolve to this machine, so does `Host`.

use std::net::IpAddr;
use std::path::PathBuf;

use axum::http::header::{AUTHORIZATION, HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use lifeworld_core::Name;
use lifeworld_formats::quoted;
use lifeworld_operations::{FailureKind, Outcome};

use super::tokens::{self, Grant, Tokens};
use crate::context::{Context, Result};

const VARIABLE: &str = "LIFEWORLD_TOKEN";

/// Whom a server is for.
#[derive(Clone, Copy)]
pub enum Audience {
    /// One world, where callers have this role unless `--as` or their token gives another.
    OneWorld(&'static str),
    ManyWorlds,
}

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct GateOptions {
    /// A file with a role and its token on each line [default: LIFEWORLD_TOKEN, or one that is made beside the world]
    #[arg(long, value_name = "FILE")]
    tokens: Option<PathBuf>,
    /// A name by which callers reach this server; may be repeated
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
    pub tokens: Tokens,
    /// The file of the token that was made for this server, if none was given.
    pub own_token: Option<PathBuf>,
}

impl Gate {
    pub fn new(
        context: &Context,
        options: &GateOptions,
        address: IpAddr,
        audience: Audience,
    ) -> Result<Self> {
        let (mut tokens, mut own_token) = (Tokens::default(), None);
        if let Some(path) = &options.tokens {
            tokens.read(path, matches!(audience, Audience::ManyWorlds))?;
            context.warn(tokens::is_exposed(path).then(|| {
                format!("other users have access to {}; run `chmod 600` on it", path.display())
            }));
        }
        if let Audience::OneWorld(usual) = audience {
            let grant = Grant { world: None, role: None };
            if let Some(secret) = std::env::var_os(VARIABLE) {
                let added = tokens.add(&secret.to_string_lossy(), grant);
                added.map_err(|cause| format!("{VARIABLE}: {cause}"))?;
            } else if options.tokens.is_none() {
                let role = Name::new(context.options.role.as_deref().unwrap_or(usual));
                let role = role.map_err(|cause| format!("--as: {cause}"))?;
                let (path, secret) = tokens::own(&context.options.world, &role)?;
                tokens.add(&secret, grant).map_err(|it| format!("{}: {it}", path.display()))?;
                own_token = Some(path);
            }
        }
        let is_loopback = address.is_loopback();
        context.warn((!is_loopback).then_some(
            "tokens and answers cross the network unencrypted, unless a proxy or a tunnel adds TLS",
        ));
        Ok(Self { is_loopback, options: options.clone(), tokens, own_token })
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

    /// The place of the request's token among the grants.
    pub fn check_token(&self, headers: &HeaderMap) -> Outcome<usize> {
        let refusal = |message| FailureKind::Unauthenticated.because(message);
        let credentials = single(headers, AUTHORIZATION)?.and_then(|it| text(it).split_once(' '));
        let secret =
            credentials.filter(|it| it.0.eq_ignore_ascii_case("bearer")).map(|it| it.1.trim());
        let secret = secret.ok_or_else(|| refusal("send `Authorization: Bearer TOKEN`"))?;
        self.tokens.find(secret).ok_or_else(|| refusal("the token is not known"))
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
