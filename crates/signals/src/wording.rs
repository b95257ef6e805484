//! Words for the sentences that describe habits and measures.

/// `Ada's`, or `my` for `me`.
pub fn possessive(name: &str) -> String {
    match name.to_lowercase().as_str() {
        "me" | "i" | "myself" => "my".to_owned(),
        "you" => "your".to_owned(),
        _ => format!("{name}'s"),
    }
}
