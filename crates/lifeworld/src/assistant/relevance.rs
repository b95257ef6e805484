//! Which facts bear on a message, by the words that they share. The word lists are English.

use std::collections::{BTreeMap, BTreeSet};

use easy_ext::ext;
use lifeworld_core::{Fact, Name, Standing};
use lifeworld_kernel::conclude::read;
use lifeworld_kernel::view::View;

use crate::Result;

const COMMON_WORDS: &str = "a about am an and any are as at be but by can could did do does for from \
    had has have he her him his how i if in is it its me my no not now of on or our s shall she \
    should so t that the their them they this to was we were what when where which who why will \
    with would you your";

/// The telling words of a text, without their endings.
#[derive(Default)]
pub(super) struct Words {
    stems: BTreeSet<String>,
    /// For scripts that put no spaces between words.
    unspaced: String,
}

fn stems(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase);
    let is_telling =
        |word: &String| !word.is_empty() && !COMMON_WORDS.split(' ').any(|common| common == word);
    words.filter(is_telling).map(|mut word| {
        for ending in ["s", "ing", "ed", "e"] {
            if word.ends_with(ending) && word.len() >= ending.len() + 3 {
                word.truncate(word.len() - ending.len());
            }
        }
        word
    })
}

fn is_unspaced(word: &str) -> bool {
    word.chars().any(|it| it >= '\u{2e80}' || ('\u{e00}'..'\u{1100}').contains(&it))
}

impl Words {
    pub fn of(text: &str) -> Self {
        let stems = BTreeSet::from_iter(stems(text));
        let unspaced =
            Vec::from_iter(stems.iter().map(String::as_str).filter(|it| is_unspaced(it)));
        Self { unspaced: unspaced.join(" "), stems }
    }

    fn has(&self, stem: &str) -> bool {
        self.stems.contains(stem) || is_unspaced(stem) && self.unspaced.contains(stem)
    }

    /// Whether `text` has any of these words.
    pub fn meet(&self, text: &str) -> bool {
        stems(text).any(|stem| self.has(&stem))
    }

    fn name(&self, name: &str) -> bool {
        self.meet(name) && stems(name).all(|stem| self.has(&stem))
    }
}

#[ext(RelevanceView)]
pub(crate) impl View<'_> {
    /// The uncontested facts, present or to come, that are about `user` or share words with
    /// `message`, the most relevant first. With neither, all of them by weight.
    fn relevant_facts(&self, user: Option<&Name>, message: &str) -> Result<Vec<Fact>> {
        let (ontology, words) = (&self.setup.ontology, self.words_meant_by(message)?);
        let takes_all = user.is_none() && message.trim().is_empty();
        let (mut found, mut uses, mut total) = (Vec::new(), BTreeMap::<String, f64>::new(), 0.0);
        self.for_each_fact(None, None, |fact| {
            let is_settled = fact.standing == Standing::Believed && !fact.contested;
            if !is_settled || fact.valid_to <= self.now || is_told_elsewhere(&fact.predicate) {
                return Ok(());
            }
            total += 1.0;
            let area = ontology.predicate(&fact.predicate).life_area.as_deref().unwrap_or("");
            let parts = [fact.subject.as_str(), &fact.predicate, &fact.object, area];
            let shared =
                BTreeSet::from_iter(parts.into_iter().flat_map(stems).filter(|it| words.has(it)));
            shared.iter().for_each(|stem| *uses.entry(stem.clone()).or_default() += 1.0);
            let is_users = user.is_some_and(|user| [&fact.subject, &fact.object].contains(&user));
            // A denial is worth its room only when it comes up.
            if !shared.is_empty() || (is_users || takes_all) && !fact.negated {
                found.push((fact, shared, is_users));
            }
            Ok(())
        })?;

        let scored = found.into_iter().map(|(fact, shared, is_users)| {
            // A rare word tells more.
            let rarity = |stem: &String| uses.get(stem).map_or(0.0, |n| 1.0 + (total / n).ln());
            let is_grave = ontology.predicate(&fact.predicate).is_high_impact();
            let nearness = f64::from(1 + u8::from(is_users) * (1 + u8::from(is_grave)));
            let score = nearness + 2.0 * shared.iter().map(rarity).sum::<f64>();
            (score * (1.0 + fact.weight(self.now, ontology)), fact)
        });
        let mut scored = Vec::from_iter(scored);
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(scored.into_iter().map(|(_, fact)| fact).collect())
    }
}

#[ext]
impl View<'_> {
    /// A message's own words, the names behind its aliases, and the life areas of its topics.
    fn words_meant_by(&self, message: &str) -> Result<Words> {
        let mut words = Words::of(message);
        let topics = self.evaluate(self.now, &["topic_area"])?;
        let mut meanings = read(&topics, "topic_area", |row| (row.name(0), row.name(1)))?;
        meanings.extend(self.merges()?);
        meanings.retain(|(said, _)| words.name(said));
        words.stems.extend(meanings.iter().flat_map(|(_, meant)| stems(meant)));
        Ok(words)
    }
}

/// Commitments are listed as open loops, and a scene is looked at through its own viewpoints.
fn is_told_elsewhere(predicate: &str) -> bool {
    matches!(predicate, "committed_to" | "follows_up") || predicate.starts_with("scene_")
}
