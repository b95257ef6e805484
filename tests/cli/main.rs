//! End-to-end tests: each module drives the `lifeworld` command as a user would.

#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    reason = "helpers of tests may panic too"
)]

mod authoring;
mod bad_input;
mod batch;
mod compatibility;
mod contracts;
mod entities;
mod erasure;
mod faults;
mod fuzz;
mod help;
mod history;
mod hypotheses;
mod live;
mod main_job;
mod manual;
mod ordinary;
mod planning;
mod policy;
mod provenance;
mod relations;
mod report;
mod rule_tests;
mod rule_tools;
mod rules_run;
mod sandbox;
mod scenes;
mod servers;
mod time;
mod trackers;
mod untidy;
mod walkthroughs;
mod wording;
