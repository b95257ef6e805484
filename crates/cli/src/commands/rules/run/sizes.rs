//! The values of `--timeout` and `--memory-limit`.

use std::time::Duration;

use bytesize::ByteSize;
use jiff::SignedDuration;

/// A bare number is of seconds.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    let length = match text.parse::<f64>() {
        Ok(seconds) => SignedDuration::try_from_secs_f64(seconds),
        Err(_) => text.parse(),
    };
    let length = length.ok().filter(SignedDuration::is_positive);
    length
        .map(SignedDuration::unsigned_abs)
        .ok_or("expected a positive length of time, such as 90, 500ms, 2m or 1h")
}

/// A unit of one letter is a power of 1024. A bare number is refused, since it could mean bytes or
/// megabytes.
pub fn bytes(text: &str) -> Result<usize, &'static str> {
    let is_short = text.to_lowercase().ends_with(['k', 'm', 'g', 't']);
    let size = [text, if is_short { "iB" } else { "" }]
        .concat()
        .parse::<ByteSize>()
        .ok()
        .filter(|it| it.0 > 0 && text.ends_with(char::is_alphabetic));
    size.map(|it| it.0 as usize).ok_or("expected a size with a unit, such as 512M or 4G")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_understood_and_nonsense_is_not() {
        assert_eq!(["1.5", "1500ms", "0.025m"].map(duration), [Ok(Duration::from_millis(1500)); 3]);
        assert_eq!(["512M", "0.5 GiB", "524288k"].map(bytes), [Ok(512 << 20); 3]);
        assert_eq!(bytes("4GB"), Ok(4_000_000_000));
        assert!(
            ["", "0", "-1", "nan", "1e99", "3 weeks"].iter().all(|text| duration(text).is_err())
        );
        assert!(["512", "0G", "G", "1X"].iter().all(|text| bytes(text).is_err()));
    }
}
