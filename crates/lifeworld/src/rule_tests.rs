//! Tests of your own rules, for your own test suite. They need no world.
//!
//! ```no_run
//! use lifeworld::rule_tests::{RuleProperty, RuleTests};
//!
//! let report = RuleTests::new("rules").run()?;
//! assert!(report.passed, "{report}");
//!
//! let mut property = RuleProperty::never("rules/bookings.dl", "double_booked");
//! property.cases = Some(2000);
//! let report = property.check()?;
//! assert!(report.passed, "{report}");
//! # Ok::<(), lifeworld::rule_tests::TestingError>(())
//! ```

pub use lifeworld_rules::testing::{
    Counterexample, PropertyOutcome, PropertyReport, RulePlace, RuleProperty, RuleTests,
    TestOutcome, TestReport, TestingError,
};
