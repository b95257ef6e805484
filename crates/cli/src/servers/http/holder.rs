//! What the holder of one token can reach.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::Response;
use futures_util::StreamExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use tokio::sync::watch;

use crate::servers::Service;
use crate::servers::mcp::Session;
use crate::servers::workers::lock;

const SESSION_HEADER: &str = "mcp-session-id";
/// A further one ends the oldest.
const MOST_SESSIONS: usize = 64;
/// A conversation can pause for hours, and many clients do not recover from a lost session.
const SESSION_LIFE: Duration = Duration::from_hours(24);

pub struct Holder {
    pub service: Arc<Service>,
    pub role: String,
    /// Each token has its own, so that a session's id is worth nothing with another.
    mcp: OnceLock<Mcp>,
}

struct Mcp {
    transport: StreamableHttpService<Session, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    /// The oldest first.
    begun: Mutex<VecDeque<SessionId>>,
}

impl Holder {
    pub fn new(service: Arc<Service>, role: &str) -> Self {
        Self { service, role: role.to_owned(), mcp: OnceLock::new() }
    }

    /// Answers a request of MCP's streamable HTTP transport.
    pub async fn mcp(&self, request: Request, mut stopping: watch::Receiver<bool>) -> Response {
        let mcp = self.mcp.get_or_init(|| self.start_mcp());
        let (is_new, method) =
            (!request.headers().contains_key(SESSION_HEADER), request.method().clone());
        let mut response = mcp.transport.handle(request).await.map(Body::new);
        // The Python client takes rmcp's 202 for a failure to end the session.
        if method == Method::DELETE && response.status() == StatusCode::ACCEPTED {
            *response.status_mut() = StatusCode::NO_CONTENT;
        }

        if is_new {
            let open = mcp.sessions.sessions.read().await;
            lock(&mcp.begun).retain(|id| open.contains_key(id));
        }
        let id = response.headers().get(SESSION_HEADER).and_then(|id| id.to_str().ok());
        let oldest = id.filter(|_| is_new).and_then(|id| {
            let mut begun = lock(&mcp.begun);
            begun.push_back(id.into());
            if begun.len() > MOST_SESSIONS { begun.pop_front() } else { None }
        });
        if let Some(oldest) = oldest {
            drop(mcp.sessions.close_session(&oldest).await);
        }
        if method != Method::GET {
            return response;
        }
        let stop = async move { drop(stopping.wait_for(|is_stopping| *is_stopping).await) };
        response.map(|body| Body::from_stream(body.into_data_stream().take_until(stop)))
    }

    fn start_mcp(&self) -> Mcp {
        let mut sessions = LocalSessionManager::default();
        sessions.session_config.keep_alive = Some(SESSION_LIFE);
        // Clients of the protocol's earlier versions take the empty event that this sends for bad JSON.
        sessions.session_config.sse_retry = None;
        let sessions = Arc::new(sessions);
        // The gate has checked the host and the origin.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_sse_retry(None)
            .with_max_request_body_bytes(self.service.max_body());
        let (service, role) = (self.service.clone(), self.role.clone());
        let session = move || Ok(Session::new(service.clone(), &role));
        let transport = StreamableHttpService::new(session, sessions.clone(), config);
        Mcp { transport, sessions, begun: Mutex::default() }
    }
}
