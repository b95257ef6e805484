//! Requests to calls, and their outcomes to responses.

use std::convert::Infallible;
use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use futures_util::StreamExt;
use lifeworld_formats::quoted;
use lifeworld_operations::{Failure, FailureKind, Object, Outcome};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::gate::Gate;
use super::holder::Holder;
use super::openapi;
use crate::servers::Service;
use crate::servers::events::{Event, Topics};

const JSON: &str = "application/json";

struct Server {
    /// One for each of the gate's tokens.
    holders: Vec<Arc<Holder>>,
    gate: Gate,
    stopping: watch::Receiver<bool>,
}

type Shared = State<Arc<Server>>;
type Admitted = Extension<Arc<Holder>>;

pub fn router(holders: Vec<Holder>, gate: Gate, stopping: watch::Receiver<bool>) -> Router {
    let holders = holders.into_iter().map(Arc::new).collect();
    let server = Arc::new(Server { holders, gate, stopping });
    let routes = Router::new()
        .route("/mcp", any(mcp))
        .route("/openapi.json", get(document))
        .route("/v1/events", get(events))
        .route("/v1/{operation}", post(call))
        .method_not_allowed_fallback(wrong_method)
        .fallback(nowhere)
        .with_state(server.clone());
    // Around the routing too, so that a stranger learns nothing of the routes.
    Router::new().fallback_service(routes).layer(from_fn_with_state(server, admit))
}

async fn admit(State(server): Shared, mut request: Request, next: Next) -> Response {
    let (gate, headers) = (&server.gate, request.headers());
    let origin = match gate.check_host(headers).and_then(|()| gate.check_origin(headers)) {
        Ok(origin) => origin,
        Err(failure) => return Refusal(failure).into_response(),
    };
    let mut response = match gate.check_token(headers) {
        // A browser asks first, and without the token.
        _ if origin.is_some() && request.method() == Method::OPTIONS => {
            let allowed = [
                (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
                (
                    header::ACCESS_CONTROL_ALLOW_HEADERS,
                    "authorization, content-type, last-event-id, mcp-method, mcp-name, \
                     mcp-protocol-version, mcp-session-id",
                ),
            ];
            (StatusCode::NO_CONTENT, allowed).into_response()
        }
        Ok(place) => {
            request.extensions_mut().insert(server.holders[place].clone());
            next.run(request).await
        }
        Err(failure) => Refusal(failure).into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    if let Some(origin) = origin {
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        let exposed = HeaderValue::from_static("mcp-session-id");
        headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    }
    response
}

async fn mcp(State(server): Shared, Extension(holder): Admitted, request: Request) -> Response {
    let (head, body) = request.into_parts();
    match read_in_time(body, &holder.service).await {
        Ok(body) => {
            holder.mcp(Request::from_parts(head, body.into()), server.stopping.clone()).await
        }
        Err(refusal) => refusal.into_response(),
    }
}

async fn call(Extension(holder): Admitted, request: Request) -> Result<Response, Refusal> {
    let Holder { service, role, .. } = &*holder;
    let operation = service.find(request.uri().path().trim_start_matches("/v1/"))?;
    let media_type = request.headers().get(header::CONTENT_TYPE).and_then(|it| it.to_str().ok());
    let media_type = media_type.and_then(|it| it.split(';').next());
    let is_json = media_type.is_some_and(|it| it.trim().eq_ignore_ascii_case(JSON));

    let body = match read_in_time(request.into_body(), service).await {
        Ok(body) => body,
        Err(refusal) => return Ok(refusal.into_response()),
    };
    if !is_json && !body.is_empty() {
        let failure = FailureKind::Input.because("send `Content-Type: application/json`");
        return Ok((StatusCode::UNSUPPORTED_MEDIA_TYPE, Refusal(failure)).into_response());
    }
    Ok(json_response(&service.call(role, operation, arguments(&body)?).await?))
}

async fn read_in_time(body: Body, service: &Service) -> Result<Vec<u8>, (StatusCode, Refusal)> {
    let limit = service.workers.time_limit;
    match tokio::time::timeout(limit, read(body, service.max_body())).await {
        Ok(read) => read.map_err(|failure| (status(failure.kind), failure.into())),
        Err(_) => {
            let message = format!("the body took over {limit:?} to come");
            Err((StatusCode::REQUEST_TIMEOUT, FailureKind::Timeout.because(message).into()))
        }
    }
}

async fn read(body: Body, most: usize) -> Outcome<Vec<u8>> {
    let (mut chunks, mut bytes, mut length) = (body.into_data_stream(), Vec::new(), 0);
    // Some more is read and dropped, since a client that is cut off while sending may miss the reply.
    while length <= most.saturating_mul(8)
        && let Some(chunk) = chunks.next().await
    {
        let broken = |cause| FailureKind::Input.because(format!("the body broke off: {cause}"));
        let chunk = chunk.map_err(broken)?;
        length += chunk.len();
        if length <= most {
            bytes.extend_from_slice(&chunk);
        }
    }
    let message = || format!("the body is over {most} bytes; see --max-body");
    (length <= most).then_some(bytes).ok_or_else(|| FailureKind::TooLarge.because(message()))
}

fn arguments(body: &[u8]) -> Outcome<Object> {
    match serde_json::from_slice(body) {
        Ok(Value::Object(arguments)) => Ok(arguments),
        Ok(_) => Err(FailureKind::Input.because("the body must be a JSON object of arguments")),
        Err(_) if body.is_empty() => Ok(Object::new()),
        Err(cause) => Err(FailureKind::Input.because(format!("the body is not JSON: {cause}"))),
    }
}

async fn events(Extension(holder): Admitted, request: Request) -> Result<Response, Refusal> {
    let id = |text: &str| {
        let wrong = |_| FailureKind::Input.because(format!("{} is no event's id", quoted(text)));
        text.parse::<u64>().map_err(wrong)
    };
    let (request, _) = request.into_parts();
    let (mut topics, mut after) = (Topics::default(), None);
    for pair in request.uri.query().unwrap_or_default().split('&').filter(|it| !it.is_empty()) {
        match pair.split_once('=') {
            Some(("topic", prefix)) => topics.add(prefix),
            Some(("after", text)) => after = Some(id(text)?),
            _ => {
                let message = format!("{} is neither topic=PREFIX nor after=ID", quoted(pair));
                return Err(FailureKind::Input.because(message).into());
            }
        }
    }
    // A client that reconnects by itself asks for the same URL again.
    if let Some(last) = request.headers.get("last-event-id").filter(|it| !it.is_empty()) {
        after = Some(id(last.to_str().unwrap_or_default())?);
    }

    let listener = holder.service.listen(&holder.role, topics, after).await?;
    let stream = futures_util::stream::unfold(listener, |mut listener| async move {
        let event = listener.next().await?;
        Some((Ok::<_, Infallible>(framed(&event)), listener))
    });
    Ok(Sse::new(stream).keep_alive(KeepAlive::default()).into_response())
}

fn framed(event: &Event) -> sse::Event {
    let frame =
        event.id.map_or_else(sse::Event::default, |id| sse::Event::default().id(id.to_string()));
    frame.data(serde_json::to_string(event).unwrap_or_default())
}

async fn document(Extension(holder): Admitted) -> Response {
    json_response(&openapi::document(&holder.service))
}

async fn nowhere() -> Refusal {
    FailureKind::NotFound.because("there is no such route; /openapi.json lists them").into()
}

async fn wrong_method(method: Method) -> Response {
    let message = format!("{method} is not for this route: operations take POST, and the rest GET");
    (StatusCode::METHOD_NOT_ALLOWED, Refusal(FailureKind::Input.because(message))).into_response()
}

fn json_response(body: &Value) -> Response {
    ([(header::CONTENT_TYPE, JSON)], format!("{body}\n")).into_response()
}

/// A failure as HTTP tells it.
struct Refusal(Failure);

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self(failure)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(failure) = self;
        let mut response = json_response(&json!({ "error": failure }));
        *response.status_mut() = status(failure.kind);
        if failure.kind == FailureKind::Unauthenticated {
            let scheme = HeaderValue::from_static("Bearer");
            response.headers_mut().insert(header::WWW_AUTHENTICATE, scheme);
        }
        response
    }
}

fn status(kind: FailureKind) -> StatusCode {
    match kind {
        FailureKind::Input => StatusCode::BAD_REQUEST,
        FailureKind::Unauthenticated => StatusCode::UNAUTHORIZED,
        FailureKind::Denied => StatusCode::FORBIDDEN,
        FailureKind::NotFound => StatusCode::NOT_FOUND,
        FailureKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        FailureKind::Rules => StatusCode::UNPROCESSABLE_ENTITY,
        FailureKind::Storage | FailureKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        FailureKind::Model => StatusCode::BAD_GATEWAY,
        FailureKind::Busy => StatusCode::SERVICE_UNAVAILABLE,
        FailureKind::Timeout => StatusCode::GATEWAY_TIMEOUT,
    }
}
