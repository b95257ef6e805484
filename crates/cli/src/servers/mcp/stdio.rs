//! One session on standard input and output, which leaves the world whole however it ends.

use std::sync::Arc;

use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::sync::Notify;

use super::Session;
use crate::context::Result;
use crate::servers::Service;

/// Returns when the client closes standard input, or on SIGINT, SIGTERM or SIGHUP.
pub fn serve(service: Service) -> Result<()> {
    let (runtime, service) = (crate::servers::runtime()?, Arc::new(service));
    let stop = Arc::new(Notify::new());
    let signal = stop.clone();
    ctrlc::set_handler(move || signal.notify_one())?;
    let session = Session::new(service.clone(), &service.role);
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = converse(session) => outcome,
            () = stop.notified() => Ok(()),
        }
    });
    runtime.block_on(service.close());
    // A read of standard input cannot be cancelled.
    runtime.shutdown_background();
    outcome
}

async fn converse(session: Session) -> Result<()> {
    let (input, output) = rmcp::transport::stdio();
    let transport =
        AsyncRwTransport::new(input, output).with_max_line_length(session.service.max_body());
    match rmcp::serve_server(session, transport).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => {
            Err("the client's first message was not `initialize`".into())
        }
        Err(error) => Err(error.into()),
    }
}
