//! Telling a writer that a predicate is nearly, but not quite, a declared one.

use lifeworld_core::{Name, Ontology};
use lifeworld_formats::{nearest, quoted};

/// The declared predicate that an undeclared one looks like, itself or by an alias.
fn near_miss<'a>(ontology: &'a Ontology, written: &Name) -> Option<&'a Name> {
    if ontology.predicates.contains_key(ontology.meant(written)) {
        return None;
    }
    let names =
        || ontology.predicates.iter().flat_map(|(name, it)| it.aliases().iter().chain([name]));
    let found = nearest(written, names().map(Name::as_str))?;
    names().find(|it| **it == found).map(|it| ontology.meant(it))
}

pub(crate) fn warn_of_near_misses<'a>(
    ontology: &Ontology,
    written: impl IntoIterator<Item = &'a Name>,
) -> Vec<String> {
    let warning = |written: &Name| {
        let (declared, written) = (quoted(near_miss(ontology, written)?), quoted(written));
        Some(format!("{written} is not a declared predicate, and is kept apart from {declared}"))
    };
    written.into_iter().filter_map(warning).collect()
}
