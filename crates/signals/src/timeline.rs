//! Observations sorted into series, and how each value compares with those before it.

use std::collections::BTreeMap;

use lifeworld_core::{Name, Observation, Zone};

use crate::Quantity;
use crate::lasting::Reading;
use crate::routine::days::{Day, local};
use crate::stats::{mean, median, quantile, rounded, spread};
use crate::tracker::{Aside, has_word, set_aside};

/// Observation types that say how a value came about, where any other says what it measures.
const GENERIC_TYPES: [&str; 4] = ["price", "metric", "state", "mention"];
/// How many values make the baseline of a trend.
const BASELINE: usize = 3;

/// The numeric observations of one measure of one entity in one unit, oldest first.
#[derive(Debug)]
pub struct Series<'a> {
    pub entity: &'a Name,
    /// Such as `weight`, when the observations' type names one; else empty.
    pub measure: &'a str,
    pub unit: String,
    pub points: Vec<(&'a Observation, f64)>,
    /// For each point, why it does not count, if it does not.
    pub asides: Vec<Option<Aside>>,
}

/// Oldest first, with ties in an order that does not depend on arrival.
pub fn in_order<'a>(all: impl IntoIterator<Item = &'a Observation>) -> Vec<&'a Observation> {
    let mut sorted: Vec<_> = all.into_iter().collect();
    sorted.sort_by_key(|&seen| {
        (&seen.entity, seen.timestamp, &seen.value, &seen.observation_type, &seen.source)
    });
    sorted
}

/// What it measures, such as `weight`, if its type names that; else empty.
pub fn measure(seen: &Observation) -> &str {
    seen.observation_type.as_deref().filter(|ty| !GENERIC_TYPES.contains(ty)).unwrap_or("")
}

/// The last reading of one measure of one entity.
pub struct Latest<'a> {
    pub measure: &'a str,
    pub seen: &'a Observation,
    /// If that is a number, the recent readings in its unit, which end with it.
    pub series: Option<Series<'a>>,
}

/// The last reading of each measure and the `window` before it, which are all that its state
/// depends on. By entity and measure, and then oldest first.
pub fn recent(all: &[Observation], window: usize) -> Vec<Vec<&Observation>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seen in in_order(all) {
        groups.entry((&seen.entity, measure(seen))).or_default().push(seen);
    }
    groups
        .into_values()
        .map(|mut own| own.split_off(own.len().saturating_sub(window + 1)))
        .collect()
}

/// By entity and measure.
pub fn latest<'a>(all: &'a [Observation], window: usize, zone: &Zone) -> Vec<Latest<'a>> {
    let recent = recent(all, window);
    let mut numeric = BTreeMap::<_, Vec<_>>::new();
    for one in series(recent.iter().flatten().copied(), zone) {
        numeric.entry((one.entity, one.measure)).or_default().push(one);
    }
    let groups = recent.iter().filter_map(|own| {
        let seen = *own.last()?;
        let ends_with_it = |one: &Series| one.points.last().is_some_and(|last| last.0 == seen);
        let mut units = numeric.remove(&(&seen.entity, measure(seen))).into_iter().flatten();
        Some(Latest { measure: measure(seen), seen, series: units.find(ends_with_it) })
    });
    groups.collect()
}

/// How a value compares with the values of its series just before it.
#[derive(Debug, PartialEq)]
pub struct Surprise {
    /// How many there are.
    pub earlier: usize,
    /// Its distance from their median, in their deviations, up to 100.
    pub deviations: f64,
    /// How many of them lay as far out on that side.
    pub as_far: usize,
}

/// Observations that are not numbers belong to no series.
pub fn series<'a>(all: impl IntoIterator<Item = &'a Observation>, zone: &Zone) -> Vec<Series<'a>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seen in in_order(all) {
        let Some(Quantity { value, unit }) = Quantity::parse(&seen.value) else { continue };
        groups.entry((&seen.entity, measure(seen), unit)).or_default().push((seen, value));
    }
    let series = |((entity, measure, unit), points): (_, Vec<_>)| {
        let asides = vec![None; points.len()];
        Series { entity, measure, unit, points, asides }
    };
    let mut all: Vec<Series<'a>> = groups.into_iter().map(series).collect();
    set_aside(&mut all, zone);
    all
}

impl Series<'_> {
    /// Whether its readings call themselves prices, or are sums of money that name no other measure.
    pub fn is_of_prices(&self) -> bool {
        let last_type = self.points.last().and_then(|it| it.0.observation_type.as_deref());
        last_type.is_some_and(|ty| has_word(ty, "price"))
            || self.measure.is_empty() && Quantity::is_currency(&self.unit)
    }

    /// The points that are not set aside.
    pub fn counted(&self) -> impl Iterator<Item = &(&Observation, f64)> {
        self.points.iter().zip(&self.asides).filter(|it| it.1.is_none()).map(|it| it.0)
    }

    /// The median value of each local day that has any.
    pub fn daily(&self, zone: &Zone) -> Vec<Reading> {
        let mut by_day: BTreeMap<Day, Vec<f64>> = BTreeMap::new();
        for (seen, value) in self.counted() {
            by_day.entry(local(seen.timestamp, zone).0).or_default().push(*value);
        }
        by_day.into_iter().map(|(day, values)| Reading { day, value: median(values) }).collect()
    }

    /// A value beside those that count among the `window` before it. `None` if it is set aside.
    pub fn at(&self, index: usize, window: usize) -> Option<Comparison> {
        let before = (index.saturating_sub(window)..index).filter(|&at| self.asides[at].is_none());
        let earlier = before.map(|at| self.points[at].1).collect();
        self.asides[index].is_none().then_some(Comparison { value: self.points[index].1, earlier })
    }

    pub fn last(&self, window: usize) -> Option<Comparison> {
        self.at(self.points.len().checked_sub(1)?, window)
    }
}

/// One value, and the values of its series just before it.
pub struct Comparison {
    value: f64,
    /// Oldest first.
    pub earlier: Vec<f64>,
}

impl Comparison {
    /// The percentage by which it differs from the value before it.
    pub fn change(&self) -> Option<f64> {
        percent(self.value, *self.earlier.last()?)
    }

    /// The percentage by which it differs from the mean of the three before it.
    pub fn lead(&self) -> Option<f64> {
        percent(self.value, mean(*self.earlier.last_chunk::<BASELINE>()?))
    }

    /// The share of the earlier values that are higher.
    pub fn shortfall(&self) -> f64 {
        rounded(mean(self.earlier.iter().map(|&it| f64::from(it > self.value))), 3)
    }

    pub fn surprise(&self) -> Surprise {
        let (value, earlier) = (self.value, &self.earlier);
        let [low, usual, high] = [0.1, 0.5, 0.9].map(|it| quantile(earlier.iter().copied(), it));
        // The deciles serve where most values are equal, and the level where all are.
        let deviation = spread(earlier).max((high - low) / 2.56).max(usual.abs() / 100.0);
        let is_as_far = |it: &&f64| if value > usual { **it >= value } else { **it <= value };
        Surprise {
            earlier: earlier.len(),
            deviations: ratio(value - usual, deviation),
            as_far: earlier.iter().filter(is_as_far).count(),
        }
    }

    /// The distance of [`Self::lead`] in units of the jitter from one earlier value to the next.
    pub fn lead_in_noise(&self) -> f64 {
        let earlier = &self.earlier;
        let steps = Vec::from_iter(earlier.windows(2).map(|pair| pair[1] - pair[0]));
        let drift = mean(steps.iter().copied());
        let jitter = mean(steps.iter().map(|step| (step - drift).powi(2) / 2.0)).sqrt();
        ratio(self.value - mean(earlier.iter().rev().take(BASELINE).copied()), jitter)
    }
}

fn ratio(distance: f64, unit: f64) -> f64 {
    if distance == 0.0 { 0.0 } else { rounded((distance.abs() / unit).min(100.0), 3) }
}

/// Of the absolute baseline, so a rise is positive below zero too. No move from zero has one.
fn percent(value: f64, baseline: f64) -> Option<f64> {
    let percent = if value == baseline { 0.0 } else { (value - baseline) / baseline.abs() * 100.0 };
    percent.is_finite().then(|| rounded(percent, 9))
}

#[cfg(test)]
mod tests {
    use lifeworld_core::Time;

    use super::*;

    fn observed(values: &[&str]) -> Vec<Observation> {
        let observation = |(value, second): (&&str, i64)| Observation {
            entity: Name::trusted("gold"),
            value: value.to_string(),
            timestamp: Time::from_micros(second * Time::SECOND),
            observation_type: None,
            source: None,
            sensitive: false,
            life_area: None,
            edition: Default::default(),
        };
        values.iter().zip(0..).map(observation).collect()
    }

    fn last_moves(values: &[&str]) -> (Option<f64>, Option<f64>) {
        let observations = observed(values);
        let [only] = &series(observations.iter().rev(), &Zone::UTC)[..] else {
            panic!("expected one series")
        };
        let last = only.last(28).unwrap();
        (last.change(), last.lead())
    }

    #[test]
    fn a_move_is_a_share_of_the_absolute_baseline() {
        assert_eq!(last_moves(&["0.7", "0.7", "0.7", "0.707"]), (Some(1.0), Some(1.0)));
        assert_eq!(last_moves(&["9", "-30", "-10", "-20", "-15"]), (Some(25.0), Some(25.0)));
        assert_eq!(last_moves(&["4", "5", "4"]), (Some(-20.0), None));
        assert_eq!(last_moves(&["0", "0", "0", "3"]), (None, None));
        assert_eq!(last_moves(&["0", "0", "0", "0"]), (Some(0.0), Some(0.0)));
    }

    #[test]
    fn units_and_measures_are_never_mixed() {
        let mut observations = observed(&["$5", "€4", "5 USD", "sold 3", "7", "8"]);
        observations[0].observation_type = Some(Name::trusted("price"));
        observations[5].observation_type = Some(Name::trusted("purity"));
        let all = series(&observations, &Zone::UTC);
        let found: Vec<_> = all.iter().map(|s| (s.measure, &*s.unit, s.points.len())).collect();
        assert_eq!(found, [("", "", 1), ("", "$", 2), ("", "€", 1), ("purity", "", 1)]);
    }
}
