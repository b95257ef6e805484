//! `mcp` and `serve`, each started in a sandbox and called as a client would.

mod access;
mod agency;
mod assistant;
mod clients;
mod events;
mod limits;
mod live;
mod memory;
mod operations;
mod table;
mod worlds;
