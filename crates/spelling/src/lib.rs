//! Comparing names that people type. Every "did you mean" comes from here.
//!
//! Internal to lifeworld: only what the `lifeworld` crate exports is a stable interface.

/// Edit distance is quadratic, and nothing this long is a slip of the finger.
const LONGEST: usize = 200;

/// Only the letters and digits, in lower case: `Valid From` and `validFrom` are one name.
pub fn fold(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How many letters must be added, dropped, replaced or swapped to turn one name into the other,
/// once both are folded.
pub fn edits(one: &str, other: &str) -> usize {
    strsim::osa_distance(&fold(one), &fold(other))
}

/// The candidate that `written` most likely misspells or abbreviates, if any is close. Of equally
/// close ones it is the first in alphabetical order.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let own = Some(fold(written)).filter(|it| !it.is_empty() && written.len() <= LONGEST)?;
    let length = own.chars().count();
    let close = candidates.into_iter().filter(|it| it.len() <= LONGEST).filter_map(|candidate| {
        let other = fold(candidate);
        // Even the shortest name may have a letter too many.
        let allowed = (other.chars().count().max(length) / 3).max(usize::from(length > 1));
        let distance = strsim::osa_distance(&own, &other);
        let is_shortened = length >= 4 && other.starts_with(&own);
        (distance <= allowed || is_shortened).then_some((distance, candidate))
    });
    close.min().map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_close_names_are_suggested() {
        let suggest =
            |written| nearest(written, ["valid_from", "valid_to", "confidence", "p", "$"]);
        assert_eq!(suggest("Valid Form"), Some("valid_from"));
        assert_eq!(suggest("conf"), Some("confidence"));
        assert_eq!(suggest("pp"), Some("p"));
        assert_eq!(["notes", "q", "€"].map(suggest), [None; 3]);
    }

    #[test]
    fn the_order_of_the_candidates_decides_nothing() {
        assert_eq!(
            [["cart", "card"], ["card", "cart"]].map(|it| nearest("carr", it)),
            [Some("card"); 2]
        );
    }
}
