//! Comparing names that people type.

pub(crate) use lifeworld_spelling::fold;
pub use lifeworld_spelling::nearest;

/// The end of a message: `; did you mean "impact"?`, or nothing.
pub fn did_you_mean<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let suggest = |name| format!("; did you mean {}?", crate::quoted(name));
    nearest(written, candidates).map(suggest).unwrap_or_default()
}
