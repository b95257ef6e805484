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
mod rule_tests;
mod policy;
mod rules_run;
mod sandbox;
mod scenes;
