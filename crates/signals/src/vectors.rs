//! Similarity without a model: sparse vectors whose dimensions have names, so that a match can say
//! what it shares. A text embedding, where there is one, stands in for the words.

use std::collections::BTreeMap;

use crate::stats::rounded;

const COMMON_WORDS: &str = "a about after all also an and any are as at be been but by can did do \
    for from had has have he her him his how i if in into is it its me my no not of on or our out \
    she so than that the their them then there they this to too up us was we were what when which \
    who will with would you your";
/// How much of an hour's activity also counts for each neighbouring hour.
const HOUR_BLUR: f64 = 0.5;
const MOST_SHARED: usize = 5;

/// A kind of evidence. Rarity aside, each kind that a profile has weighs the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Facet {
    Time,
    Weekdays,
    Neighbours,
    Feelings,
    Words,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Feature {
    pub facet: Facet,
    /// What a match says that it shares, such as `run`.
    pub label: String,
    pub hour: Option<u8>,
}

/// What is known of one day, entity or routine.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    amounts: BTreeMap<Feature, f64>,
    texts: Vec<String>,
    /// The meaning of [`Profile::text`], of length 1.
    pub embedding: Option<Vec<f32>>,
}

impl Profile {
    pub fn add(&mut self, facet: Facet, label: &str, hour: Option<u8>, amount: f64) {
        *self.amounts.entry(Feature { facet, label: label.to_owned(), hour }).or_default() +=
            amount;
    }

    /// Something done from a minute of the day, for so many minutes.
    pub fn add_hours(&mut self, label: &str, start: f64, minutes: f64) {
        let end = start + minutes.clamp(10.0, 24.0 * 60.0);
        for hour in (start / 60.0).floor() as i64..(end / 60.0).ceil() as i64 {
            let share = (end / 60.0).min(hour as f64 + 1.0) - (start / 60.0).max(hour as f64);
            for (offset, weight) in [(-1, HOUR_BLUR), (0, 1.0), (1, HOUR_BLUR)] {
                let hour = (hour + offset).rem_euclid(24) as u8;
                self.add(Facet::Time, label, Some(hour), share * weight);
            }
        }
    }

    pub fn add_text(&mut self, text: &str) {
        for word in text.to_lowercase().split(|letter: char| !letter.is_alphanumeric()) {
            let is_common = COMMON_WORDS.split_ascii_whitespace().any(|common| common == word);
            if word.len() > 1 && !is_common && word.contains(char::is_alphabetic) {
                self.add(Facet::Words, word, None, 1.0);
            }
        }
        self.texts.push(text.to_owned());
    }

    /// All its text, in an order that does not depend on arrival.
    pub fn text(&self) -> String {
        let distinct: std::collections::BTreeSet<_> = self.texts.iter().map(|it| &**it).collect();
        distinct.into_iter().collect::<Vec<_>>().join(". ")
    }
}

/// A profile weighted against the others of its index. It has length 1.
#[derive(Debug)]
pub struct Vector {
    weights: BTreeMap<Feature, f64>,
    pub embedding: Option<Vec<f32>>,
    /// The length of the part that the embedding stands in for.
    words: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Likeness {
    /// A cosine, from 0 to 1.
    pub score: f64,
    /// The labels that add most to it.
    pub shared: Vec<String>,
}

/// Weighs each amount by its square root and by its rarity among the profiles (TF-IDF).
pub fn index(profiles: Vec<Profile>) -> Vec<Vector> {
    let mut holders: BTreeMap<Feature, f64> = BTreeMap::new();
    for feature in profiles.iter().flat_map(|profile| profile.amounts.keys()) {
        *holders.entry(feature.clone()).or_default() += 1.0;
    }
    let count = profiles.len() as f64;
    let vector = |profile: Profile| {
        let mut weights = profile.amounts;
        weights.retain(|_, amount| *amount > 0.0);
        let mut totals: BTreeMap<Facet, f64> = BTreeMap::new();
        weights
            .iter()
            .for_each(|(feature, amount)| *totals.entry(feature.facet).or_default() += amount);
        for (feature, weight) in &mut weights {
            let rarity = ((count + 1.0) / holders[feature]).ln();
            *weight = (*weight / totals[&feature.facet]).sqrt() * rarity;
        }
        let length = |wanted: fn(&Feature) -> bool| {
            weights.iter().filter(|it| wanted(it.0)).map(|it| it.1 * it.1).sum::<f64>().sqrt()
        };
        let (whole, words) = (length(|_| true), length(|it| it.facet == Facet::Words));
        weights.values_mut().for_each(|weight| *weight /= whole);
        Vector {
            weights,
            embedding: profile.embedding.filter(|_| words > 0.0),
            words: words / whole,
        }
    };
    profiles.into_iter().map(vector).collect()
}

impl Vector {
    /// Each weight under a name such as `time:run@07`.
    pub fn dimensions(&self) -> BTreeMap<String, f64> {
        let named = |(feature, weight): (&Feature, &f64)| {
            let hour = feature.hour.map_or_else(String::new, |hour| format!("@{hour:02}"));
            let facet = format!("{:?}", feature.facet).to_lowercase();
            (format!("{facet}:{}{hour}", feature.label), rounded(*weight, 4))
        };
        self.weights.iter().map(named).collect()
    }

    pub fn compare(&self, other: &Self) -> Likeness {
        let meaning =
            self.embedding.as_ref().zip(other.embedding.as_ref()).map(|(ours, theirs)| {
                ours.iter().zip(theirs).map(|(a, b)| f64::from(a * b)).sum::<f64>().max(0.0)
            });
        let mut total = meaning.map_or(0.0, |meaning| meaning * self.words * other.words);
        let mut by_label: BTreeMap<&str, f64> = BTreeMap::new();
        for (feature, ours) in &self.weights {
            let Some(theirs) = other.weights.get(feature) else { continue };
            *by_label.entry(&feature.label).or_default() += ours * theirs;
            if meaning.is_none() || feature.facet != Facet::Words {
                total += ours * theirs;
            }
        }
        let mut labels: Vec<_> = by_label.into_iter().collect();
        labels.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut shared: Vec<_> = labels.iter().take(MOST_SHARED).map(|it| it.0.into()).collect();
        if shared.is_empty() && total > 0.0 {
            shared.push("the meaning of their text".to_owned());
        }
        Likeness { score: rounded(total, 4).min(1.0), shared }
    }

    /// The candidates that share anything with this, most alike first.
    pub fn rank<'a, Id>(
        &self,
        candidates: impl IntoIterator<Item = (Id, &'a Self)>,
    ) -> Vec<(Id, Likeness)> {
        let compared = candidates.into_iter().map(|(id, other)| (id, self.compare(other)));
        let mut ranked: Vec<_> = compared.filter(|(_, likeness)| likeness.score > 0.0).collect();
        ranked.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
        ranked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn day(activities: &[(&str, f64)], text: &str) -> Profile {
        let mut profile = Profile::default();
        activities.iter().for_each(|&(label, hour)| profile.add_hours(label, hour * 60.0, 45.0));
        profile.add_text(text);
        profile
    }

    #[test]
    fn nearer_hours_and_rarer_things_count_for_more() {
        let days = index(vec![
            day(&[("eat", 12.0), ("swim", 23.5)], ""),
            day(&[("drive", 8.0)], ""),
            day(&[("eat", 12.0), ("read", 23.5)], ""),
            day(&[("eat", 12.0), ("swim", 0.5)], ""),
            day(&[("eat", 12.0), ("swim", 23.5)], ""),
        ]);
        let ranked =
            days[0].rank(["unlike", "plain", "past midnight", "same"].into_iter().zip(&days[1..]));
        let order: Vec<_> = ranked.iter().map(|pair| pair.0).collect();
        assert_eq!(order, ["same", "past midnight", "plain"]);
        assert_eq!(ranked[0].1, Likeness { score: 1.0, shared: vec!["swim".into(), "eat".into()] });
    }

    #[test]
    fn an_embedding_stands_in_for_words() {
        let mut profiles = vec![day(&[], "The sofa"), day(&[], "the couch")];
        let plain = index(profiles.clone());
        assert_eq!(plain[0].compare(&plain[1]).score, 0.0);
        for (profile, embedding) in profiles.iter_mut().zip([[1.0, 0.0], [0.8, 0.6]]) {
            profile.embedding = Some(embedding.to_vec());
        }
        let embedded = index(profiles);
        assert_eq!(embedded[0].compare(&embedded[1]).score, 0.8);
    }
}
