//! Reading a value as written, such as `$67,663`, `-3.5%` or `72 kg`, as a number with a unit.

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub value: f64,
    /// In one spelling for each unit, and empty for a bare number. Units are never converted.
    pub unit: String,
}

const LONGEST_TEXT: usize = 64;

/// Each unit's own spelling, then others in lower case. These may touch their number.
const CURRENCIES: &[&[&str]] = &[
    &["$", "us$", "usd", "dollar", "dollars"],
    &["€", "eur", "euro", "euros"],
    &["£", "gbp"],
    &["¥", "jpy"],
    &["₹", "inr"],
    &["₩", "krw"],
    &["₿", "btc"],
    &["AUD", "a$"],
    &["BRL", "r$"],
    &["CAD", "c$", "ca$"],
    &["CHF"],
    &["CNY"],
    &["DKK"],
    &["NOK"],
    &["PLN"],
    &["SEK"],
    &["kr"],
];
const MEASURES: &[&[&str]] = &[
    &["%", "percent", "pct"],
    &["h", "hr", "hrs", "hour", "hours"],
    &["min", "mins", "minute", "minutes"],
    &["s", "sec", "secs", "second", "seconds"],
    &["ms"],
    &["kg", "kgs", "kilo", "kilos", "kilograms"],
    &["g", "gram", "grams"],
    &["mg"],
    &["lb", "lbs"],
    &["km", "kilometres", "kilometers"],
    &["m", "metres", "meters"],
    &["cm"],
    &["mm"],
    &["mi", "mile", "miles"],
    &["l", "litres", "liters"],
    &["ml"],
    &["°C", "℃"],
    &["°F", "℉"],
    &["°"],
    &["bpm"],
    &["kcal"],
    &["kWh"],
    &["MB"],
    &["GB"],
];
/// Words after a number that make it a time of day or part of a phrase.
const NOT_UNITS: &[&str] = &["am", "pm", "ago", "more", "less", "or", "and", "of", "to", "x"];

impl Quantity {
    /// `None` unless the whole text is one number, with at most one unit.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.len() > LONGEST_TEXT {
            return None;
        }
        let (outer_sign, text) = sign(text);
        let (prefix, text) = text.split_at(text.find(|c: char| "0123456789.-−+".contains(c))?);
        let currency = match prefix.trim_end() {
            "" => None,
            prefix => Some(spelling(CURRENCIES, prefix)?),
        };
        let (inner_sign, text) = sign(text);
        if outer_sign.is_some() && inner_sign.is_some() {
            return None;
        }
        let (digits, rest) = split_number(text);
        let (power, rest) = multiplier(rest, currency.is_some());
        // One parse, so that `0.09k` is exactly 90.
        let number = plain_decimal(digits)?;
        let value: f64 = match power {
            0 => number.parse().ok()?,
            _ => format!("{number}e{power}").parse().ok()?,
        };
        let unit = match (currency, rest.trim_start()) {
            (Some(currency), "") => currency.to_owned(),
            (Some(currency), per) if per.starts_with('/') => format!("{currency}{}", unit(per)?),
            (Some(currency), again) => {
                (spelling(CURRENCIES, again)? == currency).then(|| currency.to_owned())?
            }
            (None, _) => unit(rest)?,
        };
        let value = value * outer_sign.or(inner_sign).unwrap_or(1.0) + 0.0;
        value.is_finite().then_some(Self { value, unit })
    }

    pub fn is_currency(unit: &str) -> bool {
        spelling(CURRENCIES, unit).is_some()
    }

    /// For people: about four significant digits, with the unit where it is usually written.
    pub fn describe(value: f64, unit: &str) -> String {
        let decimals = (3.0 - value.abs().log10().floor()).clamp(0.0, 12.0);
        let number = crate::stats::rounded(value, decimals as i32);
        match unit {
            "$" | "€" | "£" | "¥" | "₹" if number < 0.0 => format!("-{unit}{}", -number),
            "$" | "€" | "£" | "¥" | "₹" => format!("{unit}{number}"),
            _ if unit.starts_with(char::is_alphabetic) => format!("{number} {unit}"),
            _ => format!("{number}{unit}"),
        }
    }
}

fn sign(text: &str) -> (Option<f64>, &str) {
    match (text.strip_prefix(['-', '−']), text.strip_prefix('+')) {
        (Some(rest), _) => (Some(-1.0), rest),
        (_, Some(rest)) => (Some(1.0), rest),
        _ => (None, text),
    }
}

fn spelling(units: &[&[&'static str]], written: &str) -> Option<&'static str> {
    let is_it = |names: &&&[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(written));
    units.iter().find(is_it).map(|names| names[0])
}

fn is_group_mark(mark: char) -> bool {
    matches!(mark, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’')
}

/// Digits, the marks between them and an exponent; then the rest.
fn split_number(text: &str) -> (&str, &str) {
    let digit_next = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit());
    let ends_here = |&(index, letter): &(usize, char)| {
        let rest = &text[index + letter.len_utf8()..];
        match letter {
            '0'..='9' => false,
            'e' | 'E' => !digit_next(sign(rest).1),
            '-' | '+' => !text[..index].ends_with(['e', 'E']),
            _ => !((matches!(letter, '.' | ',') || is_group_mark(letter)) && digit_next(rest)),
        }
    };
    text.split_at(text.char_indices().find(ends_here).map_or(text.len(), |(index, _)| index))
}

/// Without grouping, and with a point. A comma is a decimal mark only where it cannot group.
fn plain_decimal(written: &str) -> Option<String> {
    let ungrouped = |whole: &str, mark: char| {
        let groups: Vec<&str> = whole.split(|c| c == mark || is_group_mark(c)).collect();
        let fits = match groups[..] {
            [] | [_] => true,
            // Pairs of digits in the middle are the Indian way.
            [first, ref middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle.iter().all(|g| g.len() == 3 || (g.len() == 2 && mark == ','))
                    && last.len() == 3
            }
        };
        (fits && !groups.concat().contains(['.', ','])).then(|| groups.concat())
    };
    [('.', ','), (',', '.')].into_iter().find_map(|(point, group)| {
        let (whole, fraction) = written.split_once(point).unwrap_or((written, ""));
        let whole = ungrouped(whole, group)?;
        let number = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") };
        number.parse::<f64>().is_ok().then_some(number)
    })
}

/// A power of ten. A small `m` is millions only for money.
fn multiplier(text: &str, is_money: bool) -> (i32, &str) {
    let word = text.trim_start();
    let (word, rest) = word.split_at(word.find(|c: char| !c.is_alphabetic()).unwrap_or(word.len()));
    match word {
        "k" | "K" | "thousand" => (3, rest),
        "M" | "mn" | "million" => (6, rest),
        "m" if is_money => (6, rest),
        "B" | "bn" | "billion" => (9, rest),
        "b" if is_money => (9, rest),
        "trillion" => (12, rest),
        "T" if is_money => (12, rest),
        _ => (0, text),
    }
}

/// A known unit, a scale such as `/10`, or one word that stands apart, such as `steps`.
fn unit(rest: &str) -> Option<String> {
    let written = rest.trim_start();
    if let Some(known) = spelling(MEASURES, written).or_else(|| spelling(CURRENCIES, written)) {
        return Some(known.to_owned());
    }
    let is_word = |word: &str| word.chars().all(|c| c.is_alphabetic() || c == '/');
    let lower = written.to_lowercase();
    let fits = match lower.strip_prefix('/') {
        Some(scale) => matches!(scale, "5" | "10" | "100") || (!scale.is_empty() && is_word(scale)),
        None if lower.is_empty() => true,
        None => written.len() < rest.len() && is_word(&lower) && !NOT_UNITS.contains(&&*lower),
    };
    fits.then_some(lower)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn numbers_are_read_with_their_units() {
        for (text, value, unit) in [
            ("$41,207", 41_207.0, "$"),
            ("-2.5%", -2.5, "%"),
            ("−$3", -3.0, "$"),
            ("$-3", -3.0, "$"),
            ("12k", 12_000.0, ""),
            ("$0.07k", 70.0, "$"),
            ("£1.2m", 1_200_000.0, "£"),
            ("USD 5 million", 5e6, "$"),
            ("$5 USD", 5.0, "$"),
            ("$20/month", 20.0, "$/month"),
            ("1.234,50 €", 1234.5, "€"),
            ("1 234 567", 1_234_567.0, ""),
            ("₹1,23,456", 123_456.0, "₹"),
            ("72,5kg", 72.5, "kg"),
            ("0,125", 0.125, ""),
            ("400m", 400.0, "m"),
            ("6 Hours", 6.0, "h"),
            ("9,000 steps", 9000.0, "steps"),
            ("7/10", 7.0, "/10"),
            (" +.5 ", 0.5, ""),
            ("1.5e-3", 0.0015, ""),
        ] {
            assert_eq!(
                Quantity::parse(text),
                Some(Quantity { value, unit: unit.into() }),
                "{text}"
            );
        }
    }

    #[test]
    fn other_text_is_not_a_number() {
        let texts = "|fine|ran 5 km|5 km with Ada|2026-03-01|07:30|7 am|3rd|1.2.3|12,34,5|5-6|--5|\
                     NaN|inf|1e999|$|$5 kg|€5 USD|120/80|555 12 34|v2|.|-";
        for text in texts.split('|') {
            assert_eq!(Quantity::parse(text), None, "{text}");
        }
    }

    #[test]
    fn quantities_are_described_briefly() {
        assert_eq!(Quantity::describe(72.4567, "kg"), "72.46 kg");
        assert_eq!(Quantity::describe(-41_207.3, "$"), "-$41207");
        assert_eq!(Quantity::describe(0.0, "%"), "0%");
    }

    proptest! {
        #[test]
        fn any_text_is_finite_or_refused(text in "[-−+$€0-9.,eEk %/’\u{a0}]{0,12}") {
            prop_assert!(Quantity::parse(&text).is_none_or(|read| read.value.is_finite()));
        }
    }
}
