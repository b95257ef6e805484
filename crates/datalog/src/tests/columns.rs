//! Atoms that name their columns.

use super::{answers, program};

const STAYS: &str = r#"
.decl stay(who: symbol, city: symbol, count: number, min: number)
stay("ana", "Ghent", 2, 90). stay(city: "Leeds", min: 70, who: "ana", count: 1).
stay("ben", "Ghent", count: 3, min: 110).
.decl twice(n: number, of: number)
twice(count : stay(who: "ana"), count : { stay(city: "Leeds") })."#;

#[test]
fn a_named_column_is_found_and_the_rest_match_anything() {
    for (question, expected) in [
        (r#"stay(city: "Ghent", who: x)"#, "ana; ben"),
        (r#"stay(x, city: "Leeds")"#, "ana"),
        (r#"stay(min:, who: "ben")"#, "110"),
        (r#"stay(who:), !stay(who:, city: "Leeds")"#, "ben"),
        (r#"stay(count: 1 + 1, min: x)"#, "90"),
        (r#"stay(count: max(1, 3), who:)"#, "ben"),
        (r#"n = sum low : { stay(who: "ana", min: low) }"#, "160"),
        ("twice(n, of)", "2 1"),
    ] {
        assert_eq!(answers(program(STAYS), question), expected, "{question}");
    }
}
