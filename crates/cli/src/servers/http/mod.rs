//! The operations over HTTP: `POST /v1/NAME`, an event stream, MCP, and an OpenAPI document.

mod gate;
mod holder;
mod openapi;
mod routes;
mod tokens;

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;

pub use self::gate::Audience;
use self::gate::{Gate, GateOptions};
use self::holder::Holder;
use super::Service;
use crate::context::{Context, Result};
use crate::output;

/// How many calls run at once.
pub const WORKERS: NonZeroUsize = NonZeroUsize::new(4).unwrap();
const CONNECTIONS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
/// For a request's headers, and so for an idle connection too.
const PATIENCE: Duration = Duration::from_secs(30);
/// For calls in progress, when the server stops.
const LAST_ORDERS: Duration = Duration::from_secs(5);

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct HttpOptions {
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", value_parser = address)]
    host: IpAddr,
    /// The most connections to serve at once; further ones wait
    #[arg(long, value_name = "N", default_value_t = CONNECTIONS)]
    max_connections: NonZeroUsize,
    #[command(flatten)]
    gate: GateOptions,
}

fn address(text: &str) -> std::result::Result<IpAddr, &'static str> {
    let text = if text == "localhost" { "127.0.0.1" } else { text };
    text.parse().map_err(|_| "it must be an IP address, such as 127.0.0.1 or ::1")
}

/// A port that is bound, so that a mistake in the options shows before anything else is started.
pub struct Listening {
    listener: std::net::TcpListener,
    gate: Gate,
    connections: usize,
}

/// A server on a thread of its own. Dropping it lets calls in progress end, and stops it.
pub struct Serving {
    stop: watch::Sender<bool>,
    thread: Option<JoinHandle<()>>,
}

impl HttpOptions {
    pub fn bind(&self, context: &Context, port: u16, audience: Audience) -> Result<Listening> {
        let (gate, address) = (
            Gate::new(context, &self.gate, self.host, audience)?,
            SocketAddr::new(self.host, port),
        );
        let listener = std::net::TcpListener::bind(address)
            .map_err(|cause| format!("cannot listen on {address}: {cause}"))?;
        listener.set_nonblocking(true)?;
        Ok(Listening { listener, gate, connections: self.max_connections.get() })
    }
}

impl Listening {
    pub fn serve(self, service: Service) -> Result<Serving> {
        let Self { listener, gate, connections } = self;
        let (runtime, address) = (super::runtime()?, listener.local_addr()?);
        let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
        let mut services = HashMap::new();
        let holders = Vec::from_iter(gate.tokens.grants().iter().map(|grant| {
            let own = || grant.world.as_ref().map_or(service.clone(), |it| service.of_world(it));
            let own = services.entry(grant.world.clone()).or_insert_with(|| Arc::new(own()));
            Holder::new(own.clone(), grant.role.as_deref().unwrap_or(&service.role))
        }));
        if let Some(path) = gate.own_token.as_ref().map(|path| path.display()) {
            let header = format!("-H \"Authorization: Bearer $(cat '{path}')\"");
            output::notice("note", &format!("every request needs the token in {path}, as in"));
            output::notice("note", &format!("  curl {header} http://{address}/openapi.json"));
        }

        let stop = watch::Sender::new(false);
        let (router, stopping) =
            (routes::router(holders, gate, stop.subscribe()), stop.subscribe());
        let serving = async move {
            let open = accept(listener, router, connections, stopping).await;
            services.values().for_each(|service| service.events.close());
            drop(tokio::time::timeout(LAST_ORDERS, open.join_all()).await);
            service.close().await;
        };
        let thread = std::thread::Builder::new()
            .name("http".to_owned())
            .spawn(move || runtime.block_on(serving))?;
        output::notice("note", &format!("listening on http://{address}"));
        Ok(Serving { stop, thread: Some(thread) })
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stop.send_replace(true);
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// In place of `axum::serve`, which bounds neither the connections nor the wait for headers.
/// Returns the connections that are still open when the server stops.
async fn accept(
    listener: TcpListener,
    router: Router,
    most: usize,
    mut stopping: watch::Receiver<bool>,
) -> JoinSet<()> {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            _ = stopping.changed() => return connections,
            Some(_) = connections.join_next() => {}
            accepted = listener.accept(), if connections.len() < most => match accepted {
                Ok((stream, _)) => {
                    connections.spawn(converse(stream, router.clone(), stopping.clone()));
                }
                // Most likely out of file descriptors, which closing connections will mend.
                Err(_) => tokio::time::sleep(Duration::from_millis(100)).await,
            },
        }
    }
}

async fn converse(stream: TcpStream, router: Router, mut stopping: watch::Receiver<bool>) {
    // Events are small, and should not wait for more.
    drop(stream.set_nodelay(true));
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = std::pin::pin!(connection);
    // A connection's errors are its client's to report.
    tokio::select! {
        _ = connection.as_mut() => return,
        _ = stopping.changed() => connection.as_mut().graceful_shutdown(),
    }
    drop(connection.await);
}
