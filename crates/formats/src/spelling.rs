//! Comparing names that people type.

/// Only the letters and digits, in lower case: `Valid From` and `validFrom` are one name.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The candidate that `written` most likely misspells, if any is close.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // Edit distance is quadratic, and nothing this long is a slip of the finger.
    const LONGEST: usize = 200;
    if written.len() > LONGEST {
        return None;
    }
    let written = fold(written);
    let scored = candidates.into_iter().filter(|it| it.len() <= LONGEST).filter_map(|candidate| {
        let folded = fold(candidate);
        let distance = strsim::osa_distance(&written, &folded);
        let shortened = written.len() >= 4 && folded.starts_with(&written);
        (distance <= folded.len().max(written.len()) / 3 || shortened)
            .then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// The end of a message: `; did you mean "impact"?`, or nothing.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let suggest = |name| format!("; did you mean {}?", crate::quoted(name));
    nearest(written, candidates).map(suggest).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_names_are_suggested() {
        let suggest = |written| nearest(written, ["valid_from", "valid_to", "confidence"]);
        assert_eq!(suggest("Valid Form"), Some("valid_from"));
        assert_eq!(suggest("conf"), Some("confidence"));
        assert_eq!(suggest("notes"), None);
    }
}
