//! The values of `--timeout` and `--memory-limit`.

use std::time::Duration;

/// A positive number, times the worth of its unit.
fn amount(text: &str, worth: impl Fn(&str) -> Option<f64>) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let amount = number.trim().parse::<f64>().ok()? * worth(&unit.to_lowercase())?;
    (amount > 0.0).then_some(amount)
}

pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let worth = |unit: &str| match unit {
        "ms" => Some(0.001),
        "" | "s" => Some(1.0),
        "m" | "min" => Some(60.0),
        "h" => Some(3600.0),
        _ => None,
    };
    amount(text, worth)
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a positive length of time, such as 90, 500ms, 2m or 1h")
}

/// Units are powers of 1024. A bare number is refused, since it could mean bytes or megabytes.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let worth = |unit: &str| {
        let letter = unit.strip_suffix("ib").or(unit.strip_suffix('b')).unwrap_or(unit);
        let power = ["k", "m", "g", "t"].iter().position(|&known| known == letter)?;
        Some(1024f64.powi(power as i32 + 1))
    };
    amount(text, worth)
        .map(|bytes| bytes as usize)
        .ok_or("expected a size with a unit, such as 512M or 4G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_understood_and_nonsense_is_not() {
        assert_eq!(["1.5", "1500ms", "0.025m"].map(duration), [Ok(Duration::from_millis(1500)); 3]);
        assert_eq!(["512M", "0.5 GiB", "524288kb"].map(bytes), [Ok(512 << 20); 3]);
        assert!(
            ["", "0", "-1", "nan", "1e99", "3 weeks"].iter().all(|text| duration(text).is_err())
        );
        assert!(["512", "0G", "G", "1X"].iter().all(|text| bytes(text).is_err()));
    }
}
