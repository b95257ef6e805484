//! Rounding a float to decimal digits.

/// The powers of ten that a float holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
    1e17, 1e18, 1e19, 1e20, 1e21, 1e22,
];
/// Below this, a float holds every half of a whole number exactly.
const HALVES_ARE_EXACT: f64 = (1u64 << 52) as f64;
/// Rounding to more digits than this changes no float.
const MOST_DIGITS: u32 = 330;

/// Rounds the exact binary value of `x` to `digits` decimal places, with ties to even.
#[inline]
pub fn round(x: f64, digits: u32) -> f64 {
    let Some(&power) = POWERS.get(digits as usize) else { return through_text(x, digits) };
    let scaled = x * power;
    if scaled.abs() >= HALVES_ARE_EXACT {
        return through_text(x, digits);
    }
    let mut whole = scaled.round_ties_even();
    if (scaled - whole).abs() == 0.5 {
        // The product's own rounding may have made this tie. Its error says which side is true.
        let error = x.mul_add(power, -scaled);
        if error != 0.0 {
            whole = scaled + 0.5_f64.copysign(error);
        }
    }
    whole / power
}

#[cold]
fn through_text(x: f64, digits: u32) -> f64 {
    format!("{x:.*}", digits.min(MOST_DIGITS) as usize).parse().unwrap_or(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apparent_ties_follow_the_binary_value() {
        assert_eq!(round(2.675, 2), 2.67);
        assert_eq!(round(0.125, 2), 0.12);
        assert_eq!(round(0.375, 2), 0.38);
        assert_eq!(round(-2.5, 0), -2.0);
        assert_eq!(round(1e300, 9), 1e300);
    }

    #[test]
    fn agrees_with_exact_decimal_printing() {
        for digits in [0, 1, 2, 6, 9] {
            for step in -4000..4000 {
                let x = f64::from(step * 5) / POWERS[digits as usize + 1];
                assert_eq!(round(x, digits), through_text(x, digits), "{x} to {digits}");
            }
        }
    }
}
