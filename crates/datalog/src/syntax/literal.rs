//! The values of numerals, durations and quoted text.

use super::ast::Constant;
use super::lexer::{Kind, starts_with_date, text_token};

const SECOND: i64 = 1_000_000;
/// The units of a duration, largest first, in microseconds.
pub const DURATION_UNITS: [(&str, i64); 7] = [
    ("w", 7 * 24 * 3600 * SECOND),
    ("d", 24 * 3600 * SECOND),
    ("h", 3600 * SECOND),
    ("m", 60 * SECOND),
    ("s", SECOND),
    ("ms", 1000),
    ("us", 1),
];

/// On failure, gives a hint.
pub(super) fn numeral(written: &str) -> Result<Constant, String> {
    if starts_with_date(written) {
        return Err(format!("a date goes in quotes: \"{written}\""));
    }
    let text = written.replace('_', "");
    let (digits, unsigned) = text.strip_suffix('u').map_or((&*text, false), |rest| (rest, true));
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (rest, 16),
        Some(("0b", rest)) => (rest, 2),
        _ => (digits, 10),
    };
    if !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)) {
        return match u64::from_str_radix(digits, radix) {
            Ok(value) if unsigned => Ok(Constant::Unsigned(value)),
            Ok(value) => Ok(Constant::Whole(value.into())),
            Err(_) => {
                Err("whole numbers have 64 bits; a larger one must be a float: `1e30`".into())
            }
        };
    }
    match text.parse::<f64>() {
        Ok(float) if float.is_finite() => Ok(Constant::Float(float)),
        Ok(_) => Err("the largest float is about 1.8e308".into()),
        Err(_) => duration(&text).map(Constant::Duration).ok_or_else(|| {
            "numbers look like `12`, `1.5` or `0xff`, and durations like `30d` or `1h30m`, \
             in w, d, h, m (minutes), s, ms or us"
                .into()
        }),
    }
}

/// A length of time such as `1h30m`, in microseconds.
pub fn duration(mut text: &str) -> Option<i64> {
    let mut total: i64 = 0;
    while !text.is_empty() {
        let (amount, rest) = text.split_at(text.find(char::is_alphabetic)?);
        let (unit, rest) = rest.split_at(rest.find(char::is_numeric).unwrap_or(rest.len()));
        let unit = if unit == "min" { "m" } else { unit };
        let &(_, size) = DURATION_UNITS.iter().find(|entry| entry.0 == unit)?;
        let (whole, fraction) = amount.split_at(amount.find('.').unwrap_or(amount.len()));
        let fraction: f64 = format!("0{fraction}").parse().ok()?;
        total = total
            .checked_add(whole.parse::<i64>().ok()?.checked_mul(size)?)?
            .checked_add((fraction * size as f64).round() as i64)?;
        text = rest;
    }
    Some(total)
}

/// `text` as a constant that reads back as exactly that text, whatever it holds.
pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r"))
}

/// The quoted text that `text` starts with, and what follows it.
pub(crate) fn leading_text(text: &str) -> Option<(String, &str)> {
    let (kind, length) = text.starts_with('"').then(|| text_token(text))?;
    (kind == Kind::Text).then(|| (unquote(&text[..length]), &text[length..]))
}

/// The text between the quotes. An unknown escape keeps its backslash, as a pattern needs.
pub(super) fn unquote(quoted: &str) -> String {
    let mut text = String::with_capacity(quoted.len());
    let mut chars = quoted[1..quoted.len() - 1].chars();
    while let Some(c) = chars.next() {
        if c != '\\' {
            text.push(c);
            continue;
        }
        match chars.next().unwrap_or('\\') {
            'n' => text.push('\n'),
            't' => text.push('\t'),
            'r' => text.push('\r'),
            'a' => text.push('\x07'),
            'b' => text.push('\x08'),
            'v' => text.push('\x0b'),
            'f' => text.push('\x0c'),
            plain @ ('"' | '\'' | '\\') => text.push(plain),
            other => text.extend(['\\', other]),
        }
    }
    text
}
