//! End-to-end tests: each module drives the `lifeworld` command as a user would.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may panic too"
)]

mod authoring;
mod bad_input;
mod erasure;
mod faults;
mod main_job;
mod planning;
mod policy;
mod rules_run;
mod rule_tests;
mod sandbox;
mod scenes;
