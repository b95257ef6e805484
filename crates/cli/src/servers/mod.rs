//! The two servers. Each only carries JSON between its callers and the table of operations.

mod events;
pub mod http;
pub mod mcp;
mod pool;
mod service;
mod workers;

pub use self::service::{Service, ServiceOptions};

/// The role that sees everything.
pub const OWNER: &str = "owner";

/// Whether `listener` may be told what was worked out for `role`.
fn may_hear(listener: &str, role: &str) -> bool {
    listener == role || listener == OWNER
}

/// All real work is on the workers' threads, so one is enough for the connections.
fn runtime() -> std::io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
