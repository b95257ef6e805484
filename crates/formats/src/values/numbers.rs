//! Numbers with decimal commas, grouped digits and percent signs.

use std::borrow::Cow;

use crate::DecimalMark::{self, Comma, Point};

/// A share such as `0.9`, `0,9` or `90 %`. Nothing below 2 has grouped digits, so either mark
/// is decimal.
pub fn share(text: &str, in_percent: bool) -> Option<f64> {
    let percent = text.strip_suffix('%').or(in_percent.then_some(text));
    let number = match (percent, text.parse()) {
        (None, Ok(number)) => Ok(number),
        (None, Err(_)) => text.replace(',', ".").parse(),
        // Moving the point in the text keeps 57% the very same float as 0.57.
        (Some(hundredths), _) => (hundredths.trim_end().replace(',', ".") + "e-2").parse(),
    };
    number.ok().filter(|number: &f64| number.is_finite())
}

/// One number with a mark in it, and perhaps a currency or unit: `€ 1.234,50` or `72,5 kg`.
#[derive(Debug)]
pub struct Amount<'a> {
    before: &'a str,
    digits: &'a str,
    after: &'a str,
}

/// These group digits, and are never a decimal mark.
const GAPS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

impl<'a> Amount<'a> {
    pub fn find(text: &'a str) -> Option<Self> {
        const LONGEST_UNIT: usize = 12;
        let is_digit = |letter: char| letter.is_ascii_digit();
        let (start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
        let amount =
            Self { before: &text[..start], digits: &text[start..end], after: &text[end..] };
        let is_currency = amount.before.chars().count() <= 5
            && !amount.before.contains(|it: char| it.is_lowercase() || it == '.' || it == ',');
        let is_number =
            amount.digits.contains(['.', ',']) && (amount.fits(Point) || amount.fits(Comma));
        (is_currency && is_number && amount.after.len() <= LONGEST_UNIT).then_some(amount)
    }

    /// Whether it is a well-formed number when `mark` is the decimal one.
    pub fn fits(&self, mark: DecimalMark) -> bool {
        let (decimal, grouping) = if mark == Point { ('.', ',') } else { (',', '.') };
        let (whole, fraction) = self.digits.split_once(decimal).unwrap_or((self.digits, "0"));
        let all_digits =
            |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let groups = Vec::from_iter(whole.split(|it| it == grouping || GAPS.contains(&it)));
        let well_grouped = match groups.as_slice() {
            // In India the groups before the last have two digits.
            [first, middle @ .., last] => {
                first.len() <= 3
                    && !first.starts_with('0')
                    && middle.iter().all(|it| it.len() == 3 || (it.len() == 2 && mark == Point))
                    && last.len() == 3
            }
            _ => true,
        };
        let groups_one_way = !(whole.contains(grouping) && whole.contains(GAPS));
        well_grouped && groups_one_way && groups.into_iter().chain([fraction]).all(all_digits)
    }

    /// The mark that it can only have been written with. Points alone never show a comma, since
    /// 192.168.100.200 is no number.
    pub fn mark(&self) -> Option<DecimalMark> {
        match (self.fits(Point), self.fits(Comma)) {
            (true, false) => Some(Point),
            (false, true) if self.digits.contains(',') => Some(Comma),
            _ => None,
        }
    }

    pub fn is_in_dollars_or_pounds(&self) -> bool {
        matches!(self.before.trim_matches(['-', '+', ' ']), "$" | "US$" | "£")
    }

    /// With a decimal point and grouping commas, given that it is written the other way round.
    pub fn swapped(&self) -> String {
        let digits = self.digits.chars().filter(|it| !GAPS.contains(it)).map(|it| match it {
            ',' => '.',
            '.' => ',',
            digit => digit,
        });
        self.before.chars().chain(digits).chain(self.after.chars()).collect()
    }
}

/// A number that was typed in full-width digits, in ASCII. Any other text stays as it is.
pub fn narrowed(text: Cow<'_, str>) -> Cow<'_, str> {
    let narrow = |it: char| match it {
        '！'..='～' => char::from((it as u32 - 0xfee0) as u8),
        _ => it,
    };
    let narrowed = (!text.is_ascii()).then(|| String::from_iter(text.chars().map(narrow)));
    narrowed.filter(|it| has_unit(it).is_some()).map_or(text, Cow::Owned)
}

/// Whether a number has a unit or a currency. `None` if `text` is not one number.
pub fn has_unit(text: &str) -> Option<bool> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
    let (before, digits, after) = (&text[..start], &text[start..end], text[end..].trim_start());
    let is_number = digits.parse::<f64>().is_ok()
        || digits.chars().all(|it| is_digit(it) || ".,".contains(it) || GAPS.contains(&it));
    let currency = before.trim_matches(['-', '−', '+', '.', ' ']);
    let is_currency = currency.chars().count() <= 3 && !currency.contains(char::is_lowercase);
    let is_unit = after.len() <= 12 && !after.contains(' ');
    (is_number && is_currency && is_unit).then_some(!currency.is_empty() || !after.is_empty())
}

/// A number with a decimal point, if any, and perhaps grouped digits.
pub fn plain(text: &str) -> Option<f64> {
    let number = text.parse().or_else(|_| text.replace(',', "").replace(GAPS, "").parse());
    let is_sound = !text.contains(',') || Amount::find(text).is_some_and(|it| it.fits(Point));
    number.ok().filter(|number: &f64| is_sound && number.is_finite())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::tests::seeded;

    #[test]
    fn shares_are_exact_in_every_spelling() {
        for text in ["0.575", "0,575", ".575", "57.5%", "57,5 %", "5.75E-1"] {
            assert_eq!(share(text, false), Some(0.575), "{text}");
        }
        assert_eq!(share("1", true), Some(0.01));
        assert_eq!(["NaN", "inf", "high", "%"].map(|text| share(text, false)), [None; 4]);
    }

    #[test]
    fn an_amount_shows_its_mark_or_does_not() {
        let mark = |text| Amount::find(text).map(|amount| amount.mark());
        for text in ["72,5 kg", "€ 1.234,50", "0,125", "1 234,567", "-1234,567"] {
            assert_eq!(mark(text), Some(Some(Comma)), "{text}");
        }
        for text in ["$1,983.32", "1,234,567", "12,34,567", "0.125"] {
            assert_eq!(mark(text), Some(Some(Point)), "{text}");
        }
        for text in ["1,234", "1.234", "192.168.100.200"] {
            assert_eq!(mark(text), Some(None), "{text}");
        }
        for text in ["12", "1,2,3", "1.2.3", "slept 4,5 hours", "59.9, 10.7"] {
            assert_eq!(mark(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn swapping_marks_keeps_the_number(whole in "[1-9][0-9]{0,2}(\\.[0-9]{3}){0,3}", fraction in "[0-9]{1,4}") {
            let swapped = Amount::find(&format!("{whole},{fraction}")).unwrap().swapped();
            prop_assert_eq!(plain(&swapped), format!("{}.{fraction}", whole.replace('.', "")).parse().ok());
        }

        #[test]
        fn any_text_is_a_finite_number_or_none(text in "[0-9.,% '’€e+-]{0,12}") {
            let swapped = Amount::find(&text).map(|amount| amount.swapped());
            let numbers = [share(&text, false), plain(&text), swapped.and_then(|it| plain(&it))];
            prop_assert!(numbers.into_iter().flatten().all(f64::is_finite));
        }
    }
}
