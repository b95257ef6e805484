//! Observations sorted into series, and how each value compares with those before it.

use std::collections::BTreeMap;

use lifeworld_core::{Name, Observation, Zone};

use crate::Quantity;
use crate::lasting::Reading;
use crate::routine::days::{Day, local};
use crate::stats::{mean, median, quantile, rounded, spread};

/// Observation types that say how a value came about, where any other says what it measures.
const GENERIC_TYPES: [&str; 4] = ["price", "metric", "state", "mention"];
/// How many values make the baseline of a trend.
const BASELINE: usize = 3;
/// How many values show what is usual for a series.
const USUAL: usize = 28;
/// With so many of a measure's latest readings, its state is what it would be with all of them.
pub const RECENT: usize = USUAL + 1;

/// The numeric observations of one measure of one entity in one unit, oldest first.
#[derive(Debug)]
pub struct Series<'a> {
    pub entity: &'a Name,
    /// Such as `weight`, when the observations' type names one; else empty.
    pub measure: &'a str,
    pub unit: String,
    pub points: Vec<(&'a Observation, f64)>,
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

/// The last [`RECENT`] readings of each measure, by entity and measure and then oldest first.
pub fn recent(all: &[Observation]) -> Vec<Vec<&Observation>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seen in in_order(all) {
        groups.entry((&seen.entity, measure(seen))).or_default().push(seen);
    }
    groups.into_values().map(|mut own| own.split_off(own.len().saturating_sub(RECENT))).collect()
}

/// By entity and measure.
pub fn latest(all: &[Observation]) -> Vec<Latest<'_>> {
    let groups = recent(all).into_iter().filter_map(|own| {
        let seen = *own.last()?;
        let ends_with_it = |one: &Series| one.points.last().is_some_and(|last| last.0 == seen);
        Some(Latest {
            measure: measure(seen),
            seen,
            series: series(own).into_iter().find(ends_with_it),
        })
    });
    groups.collect()
}

/// How a value compares with the values of its series just before it.
#[derive(Debug, PartialEq)]
pub struct Surprise {
    /// How many there are, up to 28.
    pub earlier: usize,
    /// Its distance from their median, in their deviations, up to 100.
    pub deviations: f64,
    /// How many of them lay as far out on that side.
    pub as_far: usize,
}

pub fn counts_steps(measure: &str) -> bool {
    measure.to_lowercase().split(['_', ' ']).any(|word| word == "steps")
}

/// The daily values of each series, without the days on which its device was not worn: those on
/// which the same source counted not one step of that entity's.
pub fn worn_days(all: &[Series], zone: &Zone) -> Vec<Vec<Reading>> {
    fn device<'a>(one: &Series<'a>) -> (&'a Name, Option<&'a Name>) {
        (one.entity, one.points.last().and_then(|it| it.0.source.as_ref()))
    }
    let mut steps = BTreeMap::new();
    for one in all.iter().filter(|one| counts_steps(one.measure)) {
        for (seen, count) in &one.points {
            *steps.entry((device(one), local(seen.timestamp, zone).0)).or_insert(0.0) += count;
        }
    }
    let worn = |one: &Series| {
        let mut days = one.daily(zone);
        days.retain(|it| steps.get(&(device(one), it.day)) != Some(&0.0));
        days
    };
    all.iter().map(worn).collect()
}

/// Observations that are not numbers belong to no series.
pub fn series<'a>(all: impl IntoIterator<Item = &'a Observation>) -> Vec<Series<'a>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for seen in in_order(all) {
        let Some(Quantity { value, unit }) = Quantity::parse(&seen.value) else { continue };
        groups.entry((&seen.entity, measure(seen), unit)).or_default().push((seen, value));
    }
    let series = |((entity, measure, unit), points)| Series { entity, measure, unit, points };
    groups.into_iter().map(series).collect()
}

impl Series<'_> {
    /// Whether its readings call themselves prices, or are sums of money that name no other measure.
    pub fn is_of_prices(&self) -> bool {
        let is_price = |ty: &str| ty.to_lowercase().split(['_', ' ']).any(|word| word == "price");
        let last_type = self.points.last().and_then(|it| it.0.observation_type.as_deref());
        last_type.is_some_and(is_price)
            || self.measure.is_empty() && Quantity::is_currency(&self.unit)
    }

    /// The median value of each local day that has any.
    pub fn daily(&self, zone: &Zone) -> Vec<Reading> {
        let mut by_day: BTreeMap<Day, Vec<f64>> = BTreeMap::new();
        for (seen, value) in &self.points {
            by_day.entry(local(seen.timestamp, zone).0).or_default().push(*value);
        }
        by_day.into_iter().map(|(day, values)| Reading { day, value: median(values) }).collect()
    }

    /// The percentage by which a value differs from the one before it.
    pub fn change(&self, index: usize) -> Option<f64> {
        percent(self.points[index].1, self.points[index.checked_sub(1)?].1)
    }

    /// The percentage by which a value differs from the mean of the three before it.
    pub fn lead(&self, index: usize) -> Option<f64> {
        let earlier = &self.points[index.checked_sub(BASELINE)?..index];
        percent(self.points[index].1, mean(earlier.iter().map(|point| point.1)))
    }

    fn earlier(&self, index: usize) -> Vec<f64> {
        self.points[index.saturating_sub(USUAL)..index].iter().map(|point| point.1).collect()
    }

    pub fn surprise(&self, index: usize) -> Surprise {
        let (value, earlier) = (self.points[index].1, self.earlier(index));
        let [low, usual, high] = [0.1, 0.5, 0.9].map(|it| quantile(earlier.iter().copied(), it));
        // The deciles serve where most values are equal, and the level where all are.
        let deviation = spread(&earlier).max((high - low) / 2.56).max(usual.abs() / 100.0);
        let is_as_far = |it: &&f64| if value > usual { **it >= value } else { **it <= value };
        Surprise {
            earlier: earlier.len(),
            deviations: ratio(value - usual, deviation),
            as_far: earlier.iter().filter(is_as_far).count(),
        }
    }

    /// The distance of [`Self::lead`] in units of the jitter from one earlier value to the next.
    pub fn lead_in_noise(&self, index: usize) -> f64 {
        let earlier = self.earlier(index);
        let steps = Vec::from_iter(earlier.windows(2).map(|pair| pair[1] - pair[0]));
        let drift = mean(steps.iter().copied());
        let jitter = mean(steps.iter().map(|step| (step - drift).powi(2) / 2.0)).sqrt();
        ratio(self.points[index].1 - mean(earlier.iter().rev().take(BASELINE).copied()), jitter)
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
        let [only] = &series(observations.iter().rev())[..] else { panic!("expected one series") };
        (only.change(values.len() - 1), only.lead(values.len() - 1))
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
        let all = series(&observations);
        let found: Vec<_> = all.iter().map(|s| (s.measure, &*s.unit, s.points.len())).collect();
        assert_eq!(found, [("", "", 1), ("", "$", 2), ("", "€", 1), ("purity", "", 1)]);
    }
}
