//! How a claim is read: under the declared predicate that it means, and from both ends of a relation.

use std::collections::{BTreeMap, HashMap};
use std::sync::OnceLock;

use crate::{Cardinality, Claim, Digest, Name, Ontology, Predicate, RecordedClaim};

/// Worked out from the declarations on first use, so it takes no part in comparing ontologies.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary(OnceLock<Words>);

impl PartialEq for Vocabulary {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default)]
struct Words {
    aliases: HashMap<Name, Name>,
    /// None where two predicates share a stem, which then means neither.
    stems: HashMap<String, Option<Name>>,
    inverses: HashMap<Name, Name>,
    /// What each sensitive word or pair, without its underscore, makes of an undeclared predicate.
    guards: HashMap<String, Predicate>,
    digest: Digest,
}

impl Ontology {
    fn words(&self) -> &Words {
        self.vocabulary
            .0
            .get_or_init(|| Words { guards: self.guards(), ..Words::of(&self.predicates) })
    }

    fn guards(&self) -> HashMap<String, Predicate> {
        let guard = |area: &Name| Predicate {
            sensitive: Some(true),
            life_area: Some(area.clone()),
            ..Predicate::default()
        };
        let lists = self.sensitive_words.iter();
        lists
            .flat_map(|(area, words)| words.iter().map(|it| (it.replace('_', ""), guard(area))))
            .collect()
    }

    /// By the first word of `written`, or run of up to three, that is sensitive. How it is split, as
    /// in `hb_a1c`, and a plural or a number at its end make no difference.
    pub(crate) fn guard_by_words(&self, written: &str) -> Option<&Predicate> {
        let guards = &self.words().guards;
        let find = |words: &str| {
            let singular =
                || guards.get(words.trim_end_matches(char::is_numeric).strip_suffix('s')?);
            guards
                .get(words)
                .or_else(|| guards.get(words.trim_end_matches(char::is_numeric)))
                .or_else(singular)
        };
        let mut words = written.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let mut run = String::with_capacity(written.len());
        loop {
            run.clear();
            for word in words.clone().take(3) {
                run.push_str(word);
                if let Some(guard) = find(&run) {
                    return Some(guard);
                }
            }
            words.next()?;
        }
    }

    /// The declared predicate of which `written` is an alias or a plain inflection. A declared one
    /// is never an alias.
    pub fn alias_of(&self, written: &str) -> Option<&Name> {
        if self.predicates.contains_key(written) {
            return None;
        }
        let Words { aliases, stems, .. } = self.words();
        aliases.get(written).or_else(|| {
            let stem = stem(written);
            let plain = || without_ing(&stem).into_iter().find_map(|it| stems.get(&it));
            stems.get(&stem).or_else(plain)?.as_ref()
        })
    }

    /// The predicate that facts have where claims have `written`.
    pub fn meant<'a>(&'a self, written: &'a Name) -> &'a Name {
        self.alias_of(written).unwrap_or(written)
    }

    /// The predicate that holds the other way round, which for a symmetric one is itself.
    pub fn inverse(&self, predicate: &str) -> Option<&Name> {
        let declared = self.alias_of(predicate).map_or(predicate, Name::as_str);
        self.words().inverses.get(declared)
    }

    /// Whether its object is a person, so that "me" there means the user.
    pub fn is_between_people(&self, predicate: &str) -> bool {
        let declared = self.predicate(predicate).between_people;
        declared.unwrap_or_else(|| self.inverse(predicate).is_some())
    }

    /// Drops what earlier declarations say against a `new` one of `name`.
    pub(crate) fn make_way_for(&mut self, name: &Name, new: &Predicate) {
        // A predicate that stops being an alias stays as well guarded as it was.
        if let Some(old) =
            self.alias_of(name).map(|it| &self.predicates[it]).filter(|it| it.is_sensitive())
        {
            let guard = Predicate {
                sensitive: old.sensitive,
                life_area: old.life_area.clone(),
                ..Predicate::default()
            };
            self.predicates.insert(name.clone(), guard);
        }
        let redirects = new.symmetric.is_some() || new.inverse.is_some();
        let is_redirected =
            |it: &Name| redirects && (it == name || Some(it) == new.inverse.as_ref());
        for (other, old) in &mut self.predicates {
            old.aliases.iter_mut().for_each(|all| all.retain(|it| !new.aliases().contains(it)));
            if is_redirected(other) || old.inverse.as_ref().is_some_and(is_redirected) {
                (old.symmetric, old.inverse) = (None, None);
            }
        }
    }

    /// Declares each inverse, and hides it if its other half is hidden, since either gives both away.
    pub(crate) fn complete_inverses(&mut self) {
        let pairs = self
            .predicates
            .iter()
            .filter_map(|(name, it)| Some((name.clone(), it.inverse.clone()?)));
        for (one, other) in Vec::from_iter(pairs) {
            for (from, to) in [(&one, &other), (&other, &one)] {
                let from = self.predicates.entry(from.clone()).or_default().clone();
                let to = self.predicates.entry(to.clone()).or_default();
                if from.is_sensitive() && !to.is_sensitive() {
                    (to.sensitive, to.life_area) = (from.sensitive, from.life_area);
                }
            }
        }
        self.vocabulary = Vocabulary::default();
    }

    /// Changes whenever some claim might be read otherwise.
    pub fn readings_digest(&self) -> Digest {
        self.words().digest
    }

    /// Puts a claim under the predicate that it means, and gives the same claim as its object would
    /// state it, if the predicate has an inverse.
    pub fn read(&self, stored: &mut RecordedClaim) -> Option<RecordedClaim> {
        if let Some(declared) = self.alias_of(&stored.claim.predicate) {
            stored.claim.predicate = declared.clone();
        }
        let predicate = self.words().inverses.get(&stored.claim.predicate)?.clone();
        let (subject, object) = (stored.claim.object.clone(), stored.claim.subject.clone());
        let claim = Claim { subject, predicate, object, ..stored.claim.clone() };
        Some(RecordedClaim { id: stored.id.mirrored(), claim, ..stored.clone() })
    }

    /// Whether a statement under `predicate` may have rivals on its object's side that name a third
    /// party, as a marriage does. Then the claims on that side are needed to judge it.
    pub fn needs_other_side(&self, predicate: &str) -> bool {
        self.inverse(predicate)
            .is_some_and(|it| self.predicate(it).cardinality() != Cardinality::Many)
    }

    /// Every reading of claims that are as they were written.
    pub fn readings(&self, mut claims: Vec<RecordedClaim>) -> Vec<RecordedClaim> {
        let mirrored = Vec::from_iter(claims.iter_mut().filter_map(|it| self.read(it)));
        claims.extend(mirrored);
        claims
    }
}

impl Words {
    fn of(declared: &BTreeMap<Name, Predicate>) -> Self {
        let mut words = Self::default();
        // An inflection of `same_as` would merge names without being found where merges are kept.
        for (name, predicate) in declared.iter().filter(|it| *it.0 != crate::SAME_AS) {
            let aliases = predicate.aliases().iter().filter(|it| !declared.contains_key(*it));
            words.aliases.extend(aliases.clone().map(|alias| (alias.clone(), name.clone())));
            for written in aliases.chain([name]) {
                let meaning = words.stems.entry(stem(written)).or_insert(Some(name.clone()));
                meaning.take_if(|other| other != name);
            }
        }
        for (name, predicate) in declared {
            let inverse =
                predicate.inverse.as_ref().or((predicate.symmetric == Some(true)).then_some(name));
            if let Some(inverse) = inverse {
                words.inverses.insert(name.clone(), inverse.clone());
                words.inverses.insert(inverse.clone(), name.clone());
            }
            let digest = words.digest.text(name).text(inverse.map_or("", Name::as_str));
            words.digest = predicate.aliases().iter().fold(digest, |digest, it| digest.text(it));
        }
        words
    }
}

/// Without what the present tense may add. A past tense keeps its ending, and so matches nothing.
fn stem(predicate: &str) -> String {
    let mut words = predicate.split('_').filter(|it| !matches!(*it, "a" | "an" | "the")).peekable();
    words.next_if(|it| matches!(*it, "is" | "are" | "am"));
    if predicate != "currently_in" && predicate != "is_currently_in" {
        words.next_if_eq(&"currently");
    }
    let mut stem = String::with_capacity(predicate.len());
    for word in words {
        match (word, word.strip_suffix("ies")) {
            ("has" | "have", _) => stem.push_str("has"),
            // Otherwise it would share its stem with `note`.
            ("not", _) => stem.push('!'),
            (_, Some(start)) if start.len() > 2 => stem.extend([start, "y"]),
            _ if word.len() <= 3 || word.ends_with("ss") => {
                stem.push_str(word.trim_end_matches('e'))
            }
            _ => stem.push_str(word.strip_suffix('s').unwrap_or(word).trim_end_matches('e')),
        }
        stem.push('_');
    }
    stem
}

/// `living_in` as `liv_in`, and `planning_to` also as `plan_to`.
fn without_ing(stem: &str) -> Vec<String> {
    let Some((verb, rest)) = stem.split_once("ing_").filter(|it| !it.0.contains('_')) else {
        return Vec::new();
    };
    let mut letters = verb.chars();
    let undoubled = letters.next_back().filter(|last| letters.as_str().ends_with(*last));
    let verbs = [Some(verb), undoubled.map(|_| letters.as_str())];
    verbs.into_iter().flatten().map(|verb| format!("{verb}_{rest}")).collect()
}

impl Claim {
    /// Files this claim under another subject and predicate, which it bears on without stating
    /// anything about them. Its object there is empty, as that of no statement is.
    pub fn lend_to(&mut self, subject: &Name, predicate: &Name) {
        self.lent = Some(Box::new([
            std::mem::replace(&mut self.subject, subject.clone()),
            std::mem::replace(&mut self.predicate, predicate.clone()),
            std::mem::replace(&mut self.object, Name::trusted("")),
        ]));
    }

    pub fn is_lent(&self) -> bool {
        self.lent.is_some()
    }

    /// Its own subject, predicate and object, even if it was lent.
    pub fn own_names(&self) -> [&str; 3] {
        match self.lent.as_deref() {
            Some(own) => own.each_ref().map(Name::as_str),
            None => [&self.subject, &self.predicate, &self.object],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_present_tense_finds_its_predicate_and_the_past_does_not() {
        let declared = r#"{"predicates": {"lives_in": {"aliases": ["resides_in", "stays_in"]},
            "stays_in": {}, "allergic_to": {}, "studies": {}, "has_pet": {}, "plans_to_visit": {},
            "friend_of": {}, "note": {}, "reading": {}, "currently_in": {}, "same_as": {}}}"#;
        let ontology: Ontology = serde_json::from_str(declared).unwrap();
        for (written, meant) in [
            ("live_in", "lives_in"),
            ("is_living_in", "lives_in"),
            ("currently_resides_in", "lives_in"),
            ("is_allergic_to", "allergic_to"),
            ("study", "studies"),
            ("is_studying", "studies"),
            ("have_pets", "has_pet"),
            ("planning_to_visit", "plans_to_visit"),
            ("is_a_friend_of", "friend_of"),
            ("is_reading", "reading"),
        ] {
            assert_eq!(ontology.alias_of(written).unwrap(), &meant);
        }
        for written in [
            "lived_in",
            "was_allergic_to",
            "studied",
            "had_pet",
            "stays_in",
            "read",
            "is_in",
            "is_not",
        ] {
            assert_eq!(ontology.alias_of(written), None, "{written}");
        }
    }
}
