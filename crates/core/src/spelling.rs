//! When two texts spell one name, number, amount or date, and which of them spells it best.

use std::ops::RangeInclusive;

use jiff::civil::Date;

/// Longer text is prose, and no name.
const LONGEST: usize = 240;

/// A longer word in capitals is shouted, and no acronym.
const LONGEST_ACRONYM: usize = 3;

const FIRST_PERSON: [&str; 5] = ["i", "me", "myself", "user", "the user"];

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Units whose case carries no meaning, as they are best written. `MB` and `Mb`, or `5m` and `5M`, are
/// different amounts.
const CASELESS_UNITS: [&str; 21] = [
    "kg", "lb", "lbs", "oz", "cm", "km", "mi", "ft", "mph", "kcal", "bpm", "min", "hr", "hrs",
    "kWh", "EUR", "USD", "GBP", "CHF", "CAD", "AUD",
];
const EXACT_UNITS: [&str; 20] = [
    "%", "g", "mg", "mcg", "µg", "m", "mm", "l", "ml", "h", "s", "ms", "°C", "°F", "W", "kW", "kB",
    "MB", "GB", "TB",
];

/// What all spellings of `text` have in common. None for a code, which has only one spelling.
pub fn form(text: &str) -> Option<String> {
    if text.len() > LONGEST {
        return None;
    }
    // Most codes end here, and a large ingest has millions.
    let mut letters = text.bytes().skip_while(u8::is_ascii_alphabetic);
    if text.starts_with(char::is_alphabetic) && letters.next().is_some_and(|it| it.is_ascii_digit())
    {
        return None;
    }
    amount(text).or_else(|| date(text)).or_else(|| words(text))
}

/// An id without the fraction that a data frame gives a whole number, once its column has a gap.
pub fn without_fraction(text: &str) -> &str {
    text.strip_suffix(".0").filter(|whole| is_digits(whole, 1..=LONGEST)).unwrap_or(text)
}

/// An id as it is once it has been taken for a number: also with no plus sign or leading zeros.
pub fn bare_id(text: &str) -> &str {
    let digits = without_fraction(text.strip_prefix('+').unwrap_or(text));
    if !is_digits(digits, 1..=LONGEST) {
        return text;
    }
    &digits[digits.find(|it| it != '0').unwrap_or(digits.len() - 1)..]
}

/// Whether it is one of the ways in which the user, or an assistant, refers to the user.
pub fn is_first_person(text: &str) -> bool {
    text.len() < 16 && words(text).is_some_and(|words| FIRST_PERSON.contains(&words.as_str()))
}

/// Among spellings of one form the lowest is the best, and code points break a tie.
pub fn rank(text: &str) -> i64 {
    let is_loose = text.contains("  ") || text.contains(|it: char| it.is_whitespace() && it != ' ');
    let (style, length) = if amount(text).is_some() {
        let unit = text.trim_start_matches(|it: char| !it.is_alphabetic());
        let is_miscased = caseless(unit).is_some_and(|best| best != unit);
        (i64::from(is_miscased), text.bytes().filter(u8::is_ascii_digit).count())
    } else if date(text).is_some_and(|iso| iso == text) {
        (0, 0)
    } else {
        let is_shouted = |word: &str| {
            word.chars().filter(|it| it.is_uppercase()).count() > LONGEST_ACRONYM
                && !word.contains(char::is_lowercase)
        };
        match (text.contains(char::is_uppercase), text.contains(char::is_lowercase)) {
            (true, true) => (1 + i64::from(text.split_whitespace().any(is_shouted)), 0),
            (true, false) => (3, 0),
            (false, _) => (4, 0),
        }
    };
    2 * (style * LONGEST as i64 + length as i64) + i64::from(is_loose)
}

/// The best spelling of a unit whose case carries no meaning.
fn caseless(unit: &str) -> Option<&'static str> {
    CASELESS_UNITS.into_iter().find(|it| it.eq_ignore_ascii_case(unit))
}

/// In lower case, with single spaces.
fn words(text: &str) -> Option<String> {
    let is_word = |word: &str| {
        let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
        let humps = word.chars().zip(word.chars().skip(1));
        let humps = humps.filter(|(a, b)| a.is_lowercase() && b.is_uppercase()).count();
        !is_mixed && humps < 2 && !word.contains(['/', '\\', '@', '_', '=', '#', '{', '"'])
    };
    let parts = Vec::from_iter(text.split_whitespace());
    // Upper case first, so that ß meets SS.
    (text.contains(char::is_alphabetic) && parts.iter().all(|word| is_word(word)))
        .then(|| parts.join(" ").to_uppercase().to_lowercase())
}

/// A number, with or without a unit or a currency.
fn amount(text: &str) -> Option<String> {
    let start = text.find(|it: char| it.is_ascii_digit() || it == '-')?;
    let end = text.rfind(|it: char| it.is_ascii_digit())? + 1;
    let number = number(text.get(start..end)?)?;
    let unit = match (text[..start].trim(), text[end..].trim()) {
        ("", "") => return Some(number),
        ("€", "") | ("", "€") => "eur".to_owned(),
        ("£", "") | ("", "£") => "gbp".to_owned(),
        (sign @ ("$" | "¥" | "₹"), "") | ("", sign @ ("$" | "¥" | "₹")) => sign.to_owned(),
        (code @ ("EUR" | "USD" | "GBP" | "CHF" | "CAD" | "AUD"), "") => code.to_lowercase(),
        ("", unit) if caseless(unit).is_some() => unit.to_lowercase(),
        ("", unit) if EXACT_UNITS.contains(&unit) => unit.to_owned(),
        _ => return None,
    };
    Some(format!("{number}\t{unit}"))
}

/// By its digits and not as a float, so that long numbers stay apart.
fn number(text: &str) -> Option<String> {
    let (sign, text) = text.strip_prefix('-').map_or(("", text), |rest| ("-", rest));
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let mut groups = whole.split([',', ' ', '\u{a0}', '\u{202f}']);
    let first = groups.next()?;
    let is_plain = first.len() == whole.len() && is_digits(first, 1..=LONGEST);
    let is_grouped =
        is_digits(first, 1..=3) && first != "0" && groups.all(|it| is_digits(it, 3..=3));
    // A leading zero marks a postcode, a telephone number or another code.
    let is_code = first.len() > 1 && first.starts_with('0');
    ((is_plain || is_grouped) && !is_code && is_digits(fraction, 1..=LONGEST)).then(|| {
        let whole = String::from_iter(whole.chars().filter(char::is_ascii_digit));
        format!("{sign}{whole}.{}", fraction.trim_end_matches('0'))
    })
}

fn is_digits(text: &str, length: RangeInclusive<usize>) -> bool {
    length.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// A day or a month in ISO form. `04/12/1990` is neither, since it can be read in two ways.
fn date(text: &str) -> Option<String> {
    if text.len() > 32 || text.bytes().filter(u8::is_ascii_digit).count() < 4 {
        return None;
    }
    let text = text.to_lowercase();
    let parts = text.split(|it: char| it.is_whitespace() || matches!(it, ',' | '-' | '/' | '.'));
    let parts = Vec::from_iter(parts.filter(|it| !matches!(*it, "" | "of")));
    let named = |text: &str| {
        let place = MONTHS.iter().position(|month| text.len() >= 3 && month.starts_with(text))?;
        Some(place as i8 + 1)
    };
    let small = |text: &str| {
        let digits = ["st", "nd", "rd", "th"].iter().find_map(|it| text.strip_suffix(it));
        Some(digits.unwrap_or(text)).filter(|it| is_digits(it, 1..=2))?.parse::<i8>().ok()
    };
    let is_year = |text: &str| is_digits(text, 4..=4);
    let (year, month, day) = match parts[..] {
        [year, month, day] if is_year(year) && !text.contains('.') => {
            (year, small(month).or(named(month))?, Some(small(day)?))
        }
        [day, month, year] if named(month).is_some() => (year, named(month)?, Some(small(day)?)),
        [month, day, year] => (year, named(month)?, Some(small(day)?)),
        [year, month] if is_year(year) && text == format!("{year}-{month}") && month.len() == 2 => {
            (year, small(month)?, None)
        }
        [month, year] => (year, named(month)?, None),
        _ => return None,
    };
    let year = Some(year).filter(|it| is_year(it))?;
    let date = Date::new(year.parse().ok()?, month, day.unwrap_or(1)).ok()?;
    Some(day.map_or_else(|| format!("{year}-{month:02}"), |_| date.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_thing_share_a_form_and_the_first_is_best() {
        for spellings in [
            &["Norvik Labs", "Norvik  Labs", "NORVIK LABS", "norvik labs"][..],
            &["Große Straße 12", "GROSSE STRASSE 12"],
            &["McDonald's", "mcdonald's"],
            &["52000", "52000.0", "52,000.00"],
            &["70 kg", "70 KG", "70 Kg", "70KG", "70.0kg"],
            &["70.0 kg", "70 KG"],
            &["5 kWh", "5 KWH", "5 kwh"],
            &["12 April 1990", "12 APRIL 1990", "12 april 1990"],
            &["John Smith", "JOHN Smith", "John SMITH", "John smith"],
            &["IBM Research", "Ibm Research"],
            &["€1,200", "1200.00 EUR", "1200 eur"],
            &["1990-04-12", "12 April 1990", "April 12th, 1990", "12 apr 1990", "1990/4/12"],
            &["1990-04", "April 1990"],
        ] {
            let best = spellings.iter().min_by_key(|it| (rank(it), **it));
            assert_eq!(best, spellings.first());
            for other in spellings {
                assert!(form(other).is_some() && form(other) == form(spellings[0]), "{other}");
            }
        }
    }

    #[test]
    fn codes_and_different_values_stay_apart() {
        for [one, other] in [
            ["aB3x", "Ab3X"],
            ["xKqZ", "xkqz"],
            ["01234", "1234"],
            ["+4420", "4420"],
            ["5 MB", "5 Mb"],
            ["5m", "5M"],
            ["70 kg", "70 lb"],
            ["1,5", "15"],
            ["520", "52"],
            ["9007199254740993", "9007199254740992"],
            ["04/12/1990", "1990-04-12"],
            ["31 April 1990", "1 May 1990"],
            ["docs/README", "docs/readme"],
        ] {
            assert!(form(one).is_none() || form(one) != form(other), "{one} and {other}");
        }
    }
}
