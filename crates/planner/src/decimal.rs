//! Decimal arithmetic where binary floats would surprise: ten steps of 0.1 make exactly 1.

use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Decimal places that a cost keeps.
const PLACES: usize = 12;
const ONE: u128 = 10u128.pow(PLACES as u32);

/// What an action or a plan costs, exact to twelve decimal places.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cost(u128);

impl Cost {
    #[doc(hidden)]
    pub const ONE: Self = Self(ONE);
    /// The most that one action can cost.
    #[doc(hidden)]
    pub const MOST: Self = Self(ONE * 1_000_000_000_000);
    /// What [`Self::new`] accepts, for error messages.
    #[doc(hidden)]
    pub const RANGE: &str = "a number from 0 to 1e12";

    /// The cost of one action: the decimal that `number` is shortest written as.
    #[doc(hidden)]
    pub fn new(number: f64) -> Option<Self> {
        Self::of_any_size(number).filter(|_| number <= 1e12)
    }

    fn of_any_size(number: f64) -> Option<Self> {
        if !(0.0..1e24).contains(&number) {
            return None;
        }
        let mut text = number.abs().to_string();
        if text.split_once('.').is_some_and(|(_, fraction)| fraction.len() > PLACES) {
            text = format!("{number:.PLACES$}");
        }
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        format!("{whole}{fraction:0<PLACES$}").parse().ok().map(Self)
    }

    pub fn to_f64(self) -> f64 {
        self.to_string().parse().unwrap_or(f64::INFINITY)
    }

    /// The costs as whole multiples of the largest cost that divides them all.
    pub(crate) fn in_common_units(costs: &[Self]) -> impl Iterator<Item = u128> {
        let unit = costs.iter().fold(0, |mut a, &Self(mut b)| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        });
        costs.iter().map(move |cost| cost.0.checked_div(unit).unwrap_or(0))
    }
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        Self(costs.fold(0, |sum, cost| sum.saturating_add(cost.0)))
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{}.{:0PLACES$}", self.0 / ONE, self.0 % ONE);
        f.write_str(text.trim_end_matches('0').trim_end_matches('.'))
    }
}

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(self.0 / ONE) {
            Ok(whole) if self.0.is_multiple_of(ONE) => serializer.serialize_u64(whole),
            _ => serializer.serialize_f64(self.to_f64()),
        }
    }
}

impl<'de> Deserialize<'de> for Cost {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = f64::deserialize(deserializer)?;
        Self::of_any_size(number)
            .ok_or_else(|| serde::de::Error::custom(format!("{number} is not a cost")))
    }
}

impl JsonSchema for Cost {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Cost".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        f64::json_schema(generator)
    }
}

/// `a + b`, rounded to fifteen digits of the larger, which removes the error of binary fractions.
pub(crate) fn add(a: f64, b: f64) -> f64 {
    let (sum, size) = (a + b, a.abs().max(b.abs()));
    if (a.fract() == 0.0 && b.fract() == 0.0) || !(1e-8..1e14).contains(&size) {
        return sum;
    }
    let mut scale = 1.0;
    while size * scale < 1e14 {
        scale *= 10.0;
    }
    (sum * scale).round() / scale
}

/// A whole number is written without a point, so that 1 and 1.0 are the same JSON.
pub(crate) fn to_json(number: f64) -> serde_json::Value {
    let is_whole = number.fract() == 0.0 && number.abs() < 9e18;
    if is_whole { (number as i64).into() } else { number.clamp(f64::MIN, f64::MAX).into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_add_up_as_written() {
        let total = |numbers: &[f64]| numbers.iter().map(|&n| Cost::new(n).unwrap()).sum::<Cost>();
        assert_eq!(total(&[0.1, 0.2]), total(&[0.3]));
        assert_eq!(total(&[1e12, 1e-12]).to_string(), "1000000000000.000000000001");
        assert_eq!(total(&[1.0 / 3.0]).to_string(), "0.333333333333");
        assert_eq!(
            serde_json::to_string(&[total(&[2.5, 7.5]), total(&[0.25]), total(&[-0.0])]).unwrap(),
            "[10,0.25,0]"
        );
        assert_eq!([-1.0, f64::NAN, 2e12].map(Cost::new), [None; 3]);
    }

    #[test]
    fn steps_land_on_the_decimal() {
        assert_eq!((0..10).fold(0.0, |sum, _| add(sum, 0.1)), 1.0);
        assert_eq!(add(add(0.7, 0.1), 0.1), 0.9);
        assert_eq!(add(1000.3, -1000.0), 0.3);
        assert_eq!(add(f64::INFINITY, -0.5), f64::INFINITY);
    }
}
