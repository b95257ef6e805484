//! Telling a writer that a predicate is nearly, but not quite, a declared one.

use std::collections::BTreeSet;

use lifeworld_core::{Name, Ontology};
use lifeworld_datalog::diagnostic::edits;
use lifeworld_formats::quoted;

/// They lead a predicate without saying what it is about.
const AUXILIARIES: [&str; 13] =
    ["is", "are", "am", "was", "were", "has", "have", "had", "been", "a", "an", "the", "currently"];
/// Without "by", which turns a relation round.
const PREPOSITIONS: [&str; 8] = ["at", "in", "on", "to", "of", "for", "with", "as"];
/// A predicate may have one slip for each so many letters. In fewer, one letter makes another word.
const LETTERS_A_SLIP: usize = 6;

/// The declared predicates that an undeclared one is most like, quoted and joined by "or".
pub(crate) fn near_miss(ontology: &Ontology, written: &Name) -> Option<String> {
    if ontology.predicates.contains_key(ontology.meant(written)) {
        return None;
    }
    let (written, mut found) = (words(written), Vec::new());
    for (name, declared) in &ontology.predicates {
        let spellings = declared.aliases().iter().chain([name]);
        found.extend(spellings.filter_map(|it| Some((distance(&written, &words(it))?, name))));
    }
    let least = found.iter().map(|it| it.0).min()?;
    let nearest = BTreeSet::from_iter(found.iter().filter(|it| it.0 == least).map(|it| it.1));
    Some(Vec::from_iter(nearest.into_iter().map(|it| quoted(it))).join(" or "))
}

fn words(predicate: &str) -> Vec<&str> {
    predicate.split('_').skip_while(|it| AUXILIARIES.contains(it)).collect()
}

/// Another tense is nearest, then another preposition, then slips of the finger. Edit distance alone
/// would take `is_liked` for `dislikes`, and `mentor_of` for `member_of`.
fn distance(written: &[&str], declared: &[&str]) -> Option<usize> {
    let have_same_roots = |left_out: &[&str]| {
        let [own, theirs] = [written, declared].map(|words| {
            Vec::from_iter(words.iter().filter(|it| !left_out.contains(it)).map(|it| root(it)))
        });
        !own.is_empty() && own == theirs
    };
    if have_same_roots(&[]) {
        return Some(0);
    }
    if have_same_roots(&PREPOSITIONS) {
        return Some(1);
    }
    let [own, theirs] = [written, declared].map(|words| words.concat());
    let [own_letters, letters] = [&own, &theirs].map(|it| BTreeSet::from_iter(it.chars()));
    // Swapping or doubling a letter seldom makes another word, however short this one is.
    let allowed = (theirs.len() / LETTERS_A_SLIP).max(usize::from(own_letters == letters));
    // A prefix such as "un" is no slip.
    let is_alike = own.chars().next() == theirs.chars().next() || own_letters == letters;
    (is_alike && own.len().abs_diff(theirs.len()) <= allowed)
        .then(|| edits(&own, &theirs))
        .filter(|&slips| slips <= allowed)
        .map(|slips| 1 + slips)
}

/// What `like`, `likes`, `liked` and `liking` have in common.
fn root(word: &str) -> &str {
    let without = |ending: &str| word.strip_suffix(ending).filter(|rest: &&str| rest.len() >= 3);
    ["ing", "ied", "ies", "ed", "es", "s", "e", "y"].into_iter().find_map(without).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_another_tense_preposition_or_slip_and_never_another_word() {
        let near = |written| near_miss(lifeworld_rules::stock_ontology(), &Name::trusted(written));
        for (written, meant) in [
            ("is_liked", r#""likes""#),
            ("was_disliked", r#""dislikes""#),
            ("lived_in", r#""lives_in""#),
            ("resided_in", r#""lives_in""#),
            ("studied", r#""studies""#),
            ("wroks_at", r#""works_at""#),
            ("lkies", r#""likes""#),
            ("sallary", r#""salary""#),
            ("alergic_to", r#""allergic_to""#),
            ("married", r#""married_to""#),
            ("born_at", r#""born_in" or "born_on""#),
        ] {
            assert_eq!(near(written).as_deref(), Some(meant), "{written}");
        }
        for written in
            ["likes", "live_in", "unlikes", "hikes", "pays", "mentor_of", "liked_by", "is"]
        {
            assert_eq!(near(written), None, "{written}");
        }
    }
}
