//! Columns that were meant as one of ours, and would change what a row means if they were ignored.

use crate::quoted;
use crate::spelling::fold;

/// The optional columns without which a row says something else.
pub(super) const WEIGHTY: &str = "valid_from valid_to validity_interval observed_at confidence confidence_score \
    source negated confirmed sensitive life_area flags value_safety_flags end end_date unit observation_type \
    updated_at";

/// What other programs call them, folded.
const SYNONYMS: [(&str, &str); 7] = [
    ("valid_from", "from fromdate started startedat starttime effectivefrom date timestamp"),
    ("valid_to", "to todate ended endedat endtime effectiveto expires expiresat"),
    ("end", "to ended endedat endtime"),
    ("confidence", "probability certainty likelihood"),
    ("negated", "denied negative negation"),
    ("sensitive", "private confidential secret"),
    ("retracted", "deleted removed"),
];

/// Why a file with the unknown column `written` is refused, if that is a slip or another word for one
/// of `names`.
pub fn misspelling<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let folded = fold(written);
    let is_synonym = |name: &str| {
        let mut words = SYNONYMS.iter().filter(|it| it.0 == name).flat_map(|it| it.1.split(' '));
        words.any(|word| folded == word || folded.strip_prefix("is") == Some(word))
    };
    let meant = names.into_iter().find(|name| is_slip(&folded, &fold(name)) || is_synonym(name))?;
    Some(format!(
        "the column {} is unknown; did you mean \"{meant}\"? Correct it, or rename it if it is something else",
        quoted(written)
    ))
}

/// Stricter than a suggestion, since it refuses a file: `related` and `source_id` are no slips.
fn is_slip(written: &str, name: &str) -> bool {
    let sorted = |word: &str| {
        let mut letters = Vec::from_iter(word.chars());
        letters.sort_unstable();
        letters
    };
    let is_extended = written.starts_with(name) && written.len() > name.len() + 1;
    let is_shortened = written.len() >= 4 && name.starts_with(written);
    let is_close = || match (name.len(), lifeworld_spelling::edits(written, name)) {
        (..5, 1) => sorted(written) == sorted(name),
        (_, 1) | (9.., 2) => {
            name.len() < 9
                || written.chars().next() == name.chars().next()
                || written.ends_with(&name[1..])
        }
        _ => false,
    };
    written.strip_prefix("is") == Some(name)
        || is_shortened
        || written.len() < 40 && !is_extended && is_close()
}

#[test]
fn only_slips_are_refused() {
    let is_refused =
        |written: &str| misspelling(written, WEIGHTY.split(' ').chain(["retracted"])).is_some();
    for slip in "confidnece conf negatd is_negated sensitve senstive valid_too valid_form edn sorce retarcted".split(' ') {
        assert!(is_refused(slip), "{slip}");
    }
    for synonym in ["from", "To", "date", "probability", "is_private", "deleted"] {
        assert!(is_refused(synonym), "{synonym}");
    }
    for other in
        "related extracted source_id confirmed_by notes send pace created id status".split(' ')
    {
        assert!(!is_refused(other), "{other}");
    }
}
