//! Small statistics. Each gives 0 for no values.

/// Scales a median absolute deviation to a normal distribution's standard deviation.
const NORMAL_MAD: f64 = 1.4826;

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + x));
    if count == 0.0 { 0.0 } else { sum / count }
}

pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut all: Vec<f64> = values.into_iter().collect();
    let Some(last) = all.len().checked_sub(1) else { return 0.0 };
    let place = share * last as f64;
    let (_, &mut low, above) = all.select_nth_unstable_by(place as usize, f64::total_cmp);
    match above.iter().copied().min_by(f64::total_cmp) {
        Some(high) if place.fract() > 0.0 => low + (high - low) * place.fract(),
        _ => low,
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

/// A standard deviation that outliers do not move.
pub fn spread(values: &[f64]) -> f64 {
    let centre = median(values.iter().copied());
    NORMAL_MAD * median(values.iter().map(|value| (value - centre).abs()))
}

/// The median of the five values around each. It follows a step and ignores one or two strays.
pub fn running_median(values: &[f64]) -> Vec<f64> {
    let width = values.len().min(5);
    let around = |index: usize| {
        let from = index.saturating_sub(2).min(values.len() - width);
        median(values[from..from + width].iter().copied())
    };
    (0..values.len()).map(around).collect()
}

/// The correlation of centred values with their successors.
pub fn autocorrelation(centred: &[f64]) -> f64 {
    let power: f64 = centred.iter().map(|value| value * value).sum();
    let shared: f64 = centred.windows(2).map(|pair| pair[0] * pair[1]).sum();
    if power > 0.0 { shared / power } else { 0.0 }
}

/// How many values with this lag-one correlation are worth one independent value.
pub fn redundancy(correlation: f64) -> f64 {
    (1.0 + correlation) / (1.0 - correlation)
}

/// Running totals from 0, so that any range's sum is one subtraction.
pub fn prefix_sums(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    let rest = values.into_iter().map(|value| {
        total += value;
        total
    });
    std::iter::once(0.0).chain(rest).collect()
}

/// Rounded, so that the last bits of a computation never decide a comparison or show in output.
pub fn rounded(value: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    if (value * scale).is_finite() { (value * scale).round() / scale + 0.0 } else { value }
}
